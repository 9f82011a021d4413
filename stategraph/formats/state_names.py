"""States as distinct names, and typed names as states."""

import ast
import re
import unicodedata
import warnings
from collections.abc import Hashable, Iterable, Mapping
from contextlib import suppress
from itertools import chain

from stategraph.caching import cached_property
from stategraph.errors import ModelError
from stategraph.model.explicit import not_in_graph
from stategraph.model.freezing import State, as_node, look_up
from stategraph.model.text import describe, literal
from stategraph.space.arrays import Arrays

_ESCAPED = re.compile(r"_x([0-9A-F]{4})_")


def distinct_names(nodes: Iterable[Hashable]) -> list[str]:
    """A name for each node. A string is its own name, and other states give way to it.

    >>> distinct_names([1, "1", (1, 2)])
    ['1 (int)', '1', '(1, 2)']
    """
    nodes = list(nodes)
    taken = {node for node in nodes if type(node) is str}
    clashes: dict[str, int] = {}
    names = []
    for node in nodes:
        if type(node) is str:
            names.append(node)
            continue
        name = text = describe(node)
        while name in taken:
            count = clashes[text] = clashes.get(text, 0) + 1
            serial = f" {count}" if count > 1 else ""
            name = f"{text} ({type(node).__name__}{serial})"
        taken.add(name)
        names.append(name)
    return names


class Escapes:
    """Writes the characters that a format cannot hold as ``_xHHHH_``, as Office's XML does.

    >>> Escapes('"').escape('say "a"')
    'say _x0022_a_x0022_'
    """

    def __init__(self, unfit: str) -> None:
        """`unfit` is a pattern for the characters that this format cannot hold."""
        # Text that looks like an escape, control characters, and what is no character to XML
        always = r"_(?=x[0-9A-F]{4})|[\x00-\x08\x0b-\x1f\ud800-\udfff\ufffe\uffff]"
        self._unfit = re.compile(f"{always}|{unfit}" if unfit else always)

    def escape(self, text: str) -> str:
        return self._unfit.sub(lambda match: f"_x{ord(match[0]):04X}_", text)


def unescape(text: str) -> str:
    return _ESCAPED.sub(lambda match: chr(int(match[1], 16)), text) if "_x" in text else text


class Finder:
    """Finds the node that someone means by a state, or by what they typed for one."""

    def __init__(self, arrays: Arrays, attributes: Mapping[int, Mapping[str, object]]) -> None:
        self._states = arrays.states
        self._attributes = attributes

    def number(self, wanted: State, what: str) -> int:
        """Like `find`, but a miss is a `ModelError` with the nearest names."""
        number = self.find(wanted)
        if number is None:
            raise not_in_graph(wanted, what, self._states)
        return number

    def find(self, wanted: State) -> int | None:
        """The node that equals `wanted`, else the one that it spells, else one that prints so."""
        if (number := look_up(wanted, self._states.find)) is not None:
            return number
        readings = [wanted]
        if isinstance(wanted, str):
            with suppress(ModelError):
                readings.append(as_node(parse_literal(wanted.strip(), wanted)))
        numbers = chain(
            map(self._states.find, readings[1:]),
            (self._by_text.get(_squeezed(describe(reading))) for reading in readings),
        )
        return next((number for number in numbers if number is not None), None)

    @cached_property
    def _by_text(self) -> dict[str, int | None]:
        """Names without their spaces; `None` where several nodes share one."""
        aliases = (
            (str(data[name]), number)
            for number, data in self._attributes.items()
            for name in ("id", "label", "name")
            if name in data
        )
        numbers = range(len(self._states))
        literals = zip(map(literal, self._states), numbers, strict=True)
        names = zip(distinct_names(self._states), numbers, strict=True)
        found: dict[str, int | None] = {}
        for spellings in (aliases, literals, names):  # the later ones win
            found |= by_spelling((_squeezed(text), number) for text, number in spellings)
        return found


def by_spelling(spellings: Iterable[tuple[str, int]]) -> dict[str, int | None]:
    """The number of the node that each text spells, or `None` where several nodes share one."""
    found: dict[str, int | None] = {}
    for text, number in spellings:
        if found.setdefault(text, number) != number:
            found[text] = None
    return found


def parse_literal(text: str, default: State) -> State:
    """The value that the text spells in Python, or else `default`. No code is run."""
    try:
        with warnings.catch_warnings(action="ignore"):  # such as for an unknown escape
            return ast.literal_eval(text)
    except (ValueError, SyntaxError, TypeError, MemoryError, RecursionError):
        return default


def _squeezed(text: str) -> str:
    return unicodedata.normalize("NFC", "".join(text.split()))
