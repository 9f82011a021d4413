"""What a row means: the forms and the layout that fit a sample of states.

A row has the cells of a state. Where those do not say which states are the same, as under a `key`,
the cells of the key follow them, and rows are compared by these alone.
"""

import re
from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import chain
from typing import NamedTuple

import numpy as np

from stategraph.compiler.equivalence import prove_equality
from stategraph.compiler.forms import Form, FormMismatch, Implied, Leaf, is_literal
from stategraph.compiler.guessing import Guesser, is_compared_by_parts
from stategraph.compiler.hashing import hash_sees_more
from stategraph.compiler.machine.instructions import SET_BITS
from stategraph.compiler.machine.layout import Layout
from stategraph.compiler.recording.codes import Codes
from stategraph.compiler.recording.purity import builtin_base
from stategraph.compiler.recording.recorder import Evaluator
from stategraph.compiler.refusal import Place, Rebuild, Refusal
from stategraph.model.equality import compares_all, equality
from stategraph.model.freezing import State
from stategraph.model.runner import Runner
from stategraph.space.links import Ints

_CHUNK = 1 << 12  # rows that are built into states at once
_WHOLE_WORD = [-1 << 63], [(1 << 63) - 1]
_MEASURED = 48  # states of the sample that are packed, for the ranges of their cells


@dataclass
class Sample:
    """All that is known before a program is recorded. The first state is the start."""

    states: list[State]
    keys: list[Hashable]
    """The keys of some of the states, as `Runner.identity` gives them."""
    codes: Codes = field(default_factory=Codes)

    def learn(self, rebuild: Rebuild) -> None:
        self.states += rebuild.states
        self.keys += rebuild.keys


class Packing(NamedTuple):
    """All that says what a row means."""

    form: Form
    key_form: Form | None
    exact: bool
    """Whether two states are equal just if their cells are."""
    codes: Codes
    layout: Layout
    goals: Ints
    """The cells of each goal state that fits. Those that are not compared are 0."""


def unpacked(form: Form, codes: Codes, layout: Layout, rows: Ints) -> Iterator[State]:
    """The states in some rows."""
    chunks = (layout.unpack(rows[at : at + _CHUNK]) for at in range(0, len(rows), _CHUNK))
    built = (form.build(codes, iter(cells.T.tolist()), len(cells)) for cells in chunks)
    return chain.from_iterable(built)


def guess_packing(runner: Runner, sample: Sample) -> Packing:
    """It may raise a `Refusal` or a `Rebuild`."""
    if runner.explicit:
        raise Refusal("it is a written-out graph, which has no rules to compile")
    if runner.linked:
        raise Refusal("its states are linked to one another", "Use their names as states")
    form, key_form, exact = _guess_forms(sample, keyed=runner.problem.key is not None)
    evaluator = Evaluator(sample.codes)
    cells = form.cells()
    ranges = _measure(evaluator, form, sample.states, as_key=False)
    first_compared = 0
    if key_form:
        first_compared = len(cells)
        cells += key_form.cells()
        ranges = np.hstack([ranges, _measure(evaluator, key_form, sample.keys, as_key=True)])
    goals = [
        [0] * first_compared + goal
        for key in runner.goal_states
        if (goal := _goal_cells(evaluator, key_form or form, key)) is not None
    ]
    ranges = _ranges([*ranges.tolist(), *goals])
    ranges[:, [kind is float for _, kind in cells]] = _WHOLE_WORD
    layout = Layout(ranges, first_compared, _families(cells))
    goal_rows = np.array(goals, np.int64).reshape(len(goals), len(cells))
    return Packing(form, key_form, exact, sample.codes, layout, goal_rows)


def _guess_forms(sample: Sample, *, keyed: bool) -> tuple[Form, Form | None, bool]:
    codes = sample.codes
    needs_proof = not keyed and _has_intricate_equality(sample.states)
    of_states = Guesser(codes, keyed=keyed or needs_proof, frozen=False)
    form = of_states.form("state", sample.states)
    if type(form) is Leaf and form.cls is object:
        raise Refusal("its states differ in type", "Give all states one type, the start too")
    exact = of_states.exact and not codes.ambiguous
    members = of_states.members
    key_form: Form | None = None
    if needs_proof:
        of_keys = Guesser(codes, keyed=False, frozen=False)
        of_keys.splits_stacks = of_states.splits_stacks
        form, key_form = prove_equality(codes, form, sample.states, of_keys)
        members |= of_keys.members
        exact = False
    elif keyed or not exact:
        of_keys = Guesser(codes, keyed=keyed, frozen=True)
        of_keys.has_counters = of_states.has_counters
        of_keys.splits_stacks = of_states.splits_stacks
        key_form = of_keys.form("key" if keyed else "state", sample.keys)
        members |= of_keys.members
    may_merge = not keyed and type(key_form) is not Implied
    if may_merge and hash_sees_more(form, sample.states, ambiguous=codes.ambiguous):
        raise Refusal(
            "a hash tells equal states apart, by their text or by the order of a set or a dict",
            "Hash tuples and frozensets",
        )
    # Sets get room for a quarter more members, since running out of bits means a `Rebuild`.
    codes.set_words = max(codes.set_words, 1 + len(members) * 5 // 4 // SET_BITS)
    return form, key_form, exact


def _has_intricate_equality(states: Sequence[State]) -> bool:
    """Whether they are objects whose own ``==`` and hash do more than compare some attributes."""
    start = states[0]
    how = equality(type(start))
    if how.by != "method" or how.hash != "own" or builtin_base(type(start)) is not object:
        return False
    return not compares_all(start) and not is_compared_by_parts(states)


def _measure(evaluator: Evaluator, form: Form, values: Sequence[State], *, as_key: bool) -> Ints:
    """The ranges of the cells, in an even spread of the values and in the latest ones."""
    chosen = [*values[:: len(values) // _MEASURED + 1], *values[-8:]]
    try:
        return _ranges([form.store(evaluator, value, as_key) for value in chosen])
    except FormMismatch as mismatch:
        raise mismatch.refusal() from None


def _ranges(rows: list[list[int]]) -> Ints:
    """The least and the greatest number in each cell. Every range holds 0."""
    cells = np.array(rows, np.int64)
    return np.array([cells.min(axis=0, initial=0), cells.max(axis=0, initial=0)])


def _goal_cells(evaluator: Evaluator, form: Form, key: Hashable) -> list[int] | None:
    """`None` if no state that fits the form can be this goal."""
    try:
        return form.store(evaluator, key, as_key=True)
    except FormMismatch:
        if is_literal(key):
            return None
    raise Refusal(
        "it is not built as the states are",
        "Give it the types and the attributes that the start has",
    ).at(Place("the goal"))


def _families(cells: list[tuple[str, type]]) -> list[list[int]]:
    """The larger groups of cells whose paths differ only in indices, such as a board's squares."""
    families: dict[tuple[str, type], list[int]] = {}
    for cell, (path, kind) in enumerate(cells):
        without_indices = re.sub(r"\[[^]]*\]", "", path)
        families.setdefault((without_indices, kind), []).append(cell)
    return [family for family in families.values() if len(family) > 4]
