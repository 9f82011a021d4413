"""Showing the merge check what a compiled run has merged: rows with one key, but other cells."""

from collections.abc import Hashable, ItemsView, Iterator, Mapping
from contextlib import suppress

import numpy as np

from stategraph.caching import cached_property
from stategraph.compiler.compiled import Compiled, Outgrown
from stategraph.compiler.machine.influence import have_influence
from stategraph.compiler.packing import unpacked
from stategraph.compiler.refusal import Rebuild, Refusal, compiling
from stategraph.model.freezing import State
from stategraph.space.links import Ints

_ALL_UP_TO = 1 << 13  # states
_THEN_ONE_IN = 17
_CHUNK = 1 << 16  # states that are expanded at once
_MOST_PAIRS = 200
_MULTIPLIER = 0x9E3779B97F4A7C15 - (1 << 64)


def show_merges(
    compiled: Compiled, rows: Ints, expanded: Ints, *, thorough: bool, has_universe: bool = False
) -> None:
    """`expanded` has the numbers of those rows. Unless `thorough`, some stand for the others."""
    monitor = compiled.runner.monitor
    if not (monitor.merges and monitor.has_uncompared_data and compiled.key_form):
        return
    if not thorough and len(expanded) > _ALL_UP_TO:
        expanded = np.union1d(expanded[:_ALL_UP_TO], expanded[::_THEN_ONE_IN])
    pairs = None
    with suppress(Refusal, Rebuild, Outgrown), compiling(Outgrown):
        pairs, differing = _merged(compiled, rows, expanded)
    monitor.merges.kept = _Firsts(compiled, rows)
    if pairs is None:
        return
    # Further roots may be merged too, which no move shows.
    may_prove = thorough and not has_universe and len(compiled.runner.problem.starts) == 1
    may_matter = differing and (not may_prove or have_influence(compiled.program, differing))
    if thorough and not may_matter:
        monitor.merges = None  # the states that the key has merged are proved to behave alike
        return
    for first, second in pairs[:: len(pairs) // _MOST_PAIRS + 1]:
        state = compiled.unpack(first)
        monitor.merges.meet_pair(state, compiled.unpack(second), compiled.runner.identity(state))


def _merged(compiled: Compiled, rows: Ints, expanded: Ints) -> tuple[Ints, list[int]]:
    """Some pairs of a row and a child that has its key, and the cells in which any such differ."""
    layout = compiled.program.layout
    cut = layout.first_compared
    hashes = _hashes(rows[:, cut:])
    order = np.argsort(hashes)
    hashes = hashes[order]
    found = [np.zeros((0, 2, rows.shape[1]), np.int64)]
    bits = np.zeros(rows.shape[1], np.int64)
    for at in range(0, len(expanded), _CHUNK):
        children = compiled.children(rows[expanded[at : at + _CHUNK]]).rows
        places = hashes.searchsorted(_hashes(children[:, cut:])).clip(max=len(rows) - 1)
        firsts = rows[order[places]]
        is_same = firsts == children
        is_merged = is_same[:, cut:].all(axis=1) & ~is_same.all(axis=1)
        pairs = np.stack([firsts[is_merged], children[is_merged]], axis=1)
        found.append(pairs[:: len(pairs) // _MOST_PAIRS + 1])
        bits |= np.bitwise_or.reduce(pairs[:, 0] ^ pairs[:, 1], axis=0)
    differing = np.flatnonzero(layout.unpack(bits) != layout.unpack(0 * bits))
    return np.concatenate(found), differing.tolist()


def _hashes(words: Ints) -> Ints:
    mixed = words[:, 0]
    for word in words.T[1:]:
        mixed = mixed * _MULTIPLIER
        mixed = mixed ^ mixed >> 29 ^ word
    return mixed


class _Firsts(Mapping[Hashable, State]):
    """The state for each key. It has none until a sweep asks for them all."""

    def __init__(self, compiled: Compiled, rows: Ints) -> None:
        self._compiled = compiled
        self._rows = rows

    @cached_property
    def _states(self) -> dict[Hashable, State]:
        compiled = self._compiled
        states = unpacked(compiled.form, compiled.codes, compiled.program.layout, self._rows)
        return {compiled.runner.identity(state): state for state in states}

    def __getitem__(self, key: Hashable) -> State:
        return vars(self).get("_states", {})[key]

    def __iter__(self) -> Iterator[Hashable]:
        return iter(self._states)

    def __len__(self) -> int:
        return len(self._rows)

    def items(self) -> ItemsView[Hashable, State]:
        return self._states.items()
