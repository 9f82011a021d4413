"""The state that someone means by a line of text."""

import re
from collections.abc import Hashable, Sequence
from contextlib import suppress
from enum import Enum
from typing import overload

import networkx as nx

from stategraph.engines.sources import Source, to_arrays
from stategraph.errors import ModelError, OptionError
from stategraph.formats.state_names import Finder, parse_literal
from stategraph.model import AnyOf, Problem
from stategraph.model.any_of import members_of
from stategraph.model.freezing import S, State, as_node
from stategraph.model.text import brief
from stategraph.space.shape import OtherShape, Shape


@overload
def parse_state(text: str, source: Source[S] | list[S] | None = None) -> S: ...
@overload
def parse_state(text: AnyOf[str], source: Source[S] | list[S] | None = None) -> AnyOf[S]: ...
def parse_state(text: str | AnyOf[str], source: Source | list[State] | None = None) -> State:
    """Read a state as someone would type it. No code is run.

    Parameters
    ----------
    text
        A Python literal, or the state's values with commas or spaces between them. Single
        characters need nothing between them. It may be `AnyOf` several texts.
    source
        For a `Problem`, the state gets the type and the shape of the start. For a graph or a list
        of states, it is the node that the text names, also as it prints. With none, a literal is
        read as one, and other text stays as it is.

    Returns
    -------
    state
        Or `AnyOf` several, if `text` was that.

    Raises
    ------
    ModelError
        If the text does not fit the start, or names no node.

    Examples
    --------
    >>> import stategraph as sg
    >>> problem = sg.Problem([[0, 0], "A"], [])
    >>> parse_state("1 2 B", problem), parse_state("12B", problem)
    ([[1, 2], 'B'], [[1, 2], 'B'])
    >>> parse_state("(1, 2)"), parse_state("007")
    ((1, 2), '007')
    """
    texts = members_of(text)
    if not texts or not all(isinstance(each, str) for each in texts):
        raise OptionError(f"parse_state takes a str, not {brief(text)}")
    if source is None:
        states = [_literal(each) for each in texts]
    elif isinstance(source, Problem):
        states = [_like(source.start, each) for each in texts]
    else:
        finder, nodes = finder_of(source)
        states = [nodes[finder.number(each, "state")] for each in texts]
    return AnyOf(*states) if isinstance(text, AnyOf) else states[0]


def finder_of(source: Source | list[State]) -> tuple[Finder, Sequence[Hashable]]:
    """What gives the number of the node that a text names, and the nodes by number."""
    graph = nx.empty_graph(map(as_node, source)) if isinstance(source, list) else source
    arrays = to_arrays(graph)
    return Finder(arrays, {}), arrays.states


def _literal(text: str) -> State:
    """What a Python literal means; any other text as it is, ``007`` and ``1_0`` too."""
    value = parse_literal({"true": "True", "false": "False"}.get(text, text), text)
    keeps_its_digits = type(value) is not int or str(value) == text.strip()
    return value if keeps_its_digits and value is not ... else text


def _like(start: State, text: str) -> State:
    """What was typed, in the type of the start."""
    value = _literal(text)
    if isinstance(start, str):
        return value if isinstance(value, str) else text
    if isinstance(start, frozenset | set) and isinstance(value, set | list | tuple):
        return type(start)(value)
    shape = Shape.of(start)
    is_one_value = shape.kind is None and not isinstance(start, Enum)
    if is_one_value or isinstance(value, dict):
        return value
    if not isinstance(value, tuple | list):  # such as 0,L or AAB or 1203
        words = re.split(r"[\s,]+", text.strip())
        value = list(map(_literal, words if len(words) >= shape.size else text))
    with suppress(OtherShape, KeyError):  # the latter for a name that an enum lacks
        cells = Shape.of(value).cells(value)
        if len(cells) == shape.size:
            return shape.build(list(map(_cell_like, shape.cells(start), cells)))
        if type(start) in (tuple, list):  # whose length may vary from state to state
            return type(start)(value)
    raise ModelError(f"{text!r} does not look like a state; the start is {brief(start)}")


def _cell_like(known: State, typed: State) -> State:
    if isinstance(known, Enum):
        return type(known)[typed]
    if type(known) in (str, bool) and type(typed) is int:
        return type(known)(typed)
    return typed
