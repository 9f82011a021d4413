"""Runs that stay among some states for good: a path to an end, or a path with a loop."""

import dataclasses
from collections import deque
from collections.abc import Callable, Hashable
from typing import TypeAlias

import numpy as np

from stategraph.analysis.steps import with_every_move
from stategraph.analysis.structure import loop_mask, require_room
from stategraph.errors import ModelError, option
from stategraph.model.checks import check_returns
from stategraph.model.text import brief
from stategraph.space.arrays import Arrays
from stategraph.space.links import Ints, Links, Mask, Path

Fair: TypeAlias = bool | Callable[[str], Hashable]

_FREE = 0
"""The process of the moves that nothing forces to be made."""


class Staying:
    """The fair runs that keep to the states `within`. None of them rests on an unexpanded state."""

    def __init__(self, arrays: Arrays, within: Mask, fair: Fair) -> None:
        known = within & ~arrays.open
        if not fair and arrays.left_out is not None:  # a state's first self-loop will do
            arrays = dataclasses.replace(arrays, left_out=arrays.left_out.firsts())
        self.arrays = arrays = with_every_move(arrays, known)
        """Those whose moves a run is made of."""
        require_room(arrays, 48)
        moves = arrays.moves
        self._kept = moves.leaving(known) & within[moves.targets]
        self.links = moves.where(self._kept)
        self._process = _processes(arrays, fair)
        self._component = self.links.components()[1]
        sizes = np.bincount(self._component)
        loops = sizes > 1
        loops[self._component[loop_mask(arrays) & known]] = True
        if fair and loops.any():
            loops[self._unfair(sizes, loops)] = False
        self._looping = loops[self._component]
        self._last = self._looping | known & (np.diff(moves.offsets) == 0)

    def _unfair(self, sizes: Ints, loops: Mask) -> Ints:
        """Of the components with `loops`, those in which some process can move in every state,
        but only to leave.

        In any other, the loop through all its moves is weakly fair.
        """
        from scipy.sparse import csc_array, csr_array

        size = len(self.arrays)
        width = int(self._process.max()) + 1
        places = np.ones(size, np.int32), self._component, np.arange(size + 1, dtype=np.int32)
        members = csc_array(places, shape=(len(sizes), size)).tocsr()

        def pairs(links: Links, processes: Ints, least: Ints) -> Ints:
            """Each component and process such that it has `least` states where that can move."""
            parts = np.ones(len(links), np.bool_), processes, links.offsets.astype(np.int32)
            able = csr_array(parts, shape=(size, width))
            able.sum_duplicates()
            counts = (members @ able).tocoo()
            enough = (counts.data >= least[counts.row]) & (counts.col != _FREE)
            return np.asarray(counts.row[enough].astype(np.int64) * width + counts.col[enough])

        moves = self.arrays.moves
        owed = pairs(moves, self._process[moves.labels], np.where(loops, sizes, sizes + 1))
        if len(owed):
            links = self.links
            component = self._component
            is_inner = links.leaving(component) == component[links.targets]
            taken = pairs(links, self._process[links.labels] * is_inner, np.ones_like(sizes))
            owed = np.setdiff1d(owed, taken, assume_unique=True)
        return owed // width

    def origins(self) -> Mask:
        """Marks the states from which there is such a run."""
        if not self._last.any():
            return self.arrays.marking([])
        return self.links.reversed.reach(np.flatnonzero(self._last))

    def run(self, sources: list[int]) -> tuple[Path, list[int]] | None:
        """The shortest way to an end or into a loop, and then the loop's moves, if any."""
        path = self.links.shortest(sources, self._last)
        if path is None:
            return None
        entry = int(self.links.along(path)[-1])
        numbers = np.flatnonzero(self._kept)
        loop = self._loop(entry) if self._looping[entry] else []
        return Path(path.start, numbers[path.moves].tolist()), numbers[loop].tolist()

    def _loop(self, entry: int) -> list[int]:
        """Go on until each process has moved or been unable to, and then return."""
        links = self.links
        loop = list[int]()
        state = entry
        owed = self._able(entry)
        while owed:
            loop += self._settling(state, owed)
            state = int(links.targets[loop[-1]])
            owed = owed & self._able(state) - {self._process.item(links.labels[loop[-1]])}
        if loop and state == entry:
            return loop
        onward = links.targets[links.row(state)]
        back = links.shortest(onward, self.arrays.marking([entry]))
        assert back
        return [*loop, links.row(state)[onward.tolist().index(back.start)], *back.moves]

    def _able(self, state: int) -> set[int]:
        labels = self.arrays.moves.labels[self.arrays.moves.row(state)]
        return set(self._process[labels].tolist()) - {_FREE}

    def _settling(self, first: int, owed: set[int]) -> list[int]:
        """The fewest moves within a component after which one of the processes is owed no more."""
        links = self.links
        component = self._component
        queue = deque([first])
        came: dict[int, tuple[int, int]] = {}
        while True:
            for link in links.row(state := queue.popleft()):
                target = links.targets.item(link)
                if component[target] != component[first]:
                    continue
                is_new = target != first and target not in came
                if self._process.item(links.labels[link]) in owed or (
                    is_new and owed - self._able(target)
                ):
                    way = [link]
                    while state != first:
                        state, link = came[state]
                        way.append(link)
                    return way[::-1]
                if is_new:
                    came[target] = state, link
                    queue.append(target)


def _processes(arrays: Arrays, fair: Fair) -> Ints:
    """The number of each label's process."""
    processes = np.full(len(arrays.table), _FREE, np.int32)
    numbers: dict[Hashable, int] = {None: _FREE}
    for label in arrays.used_labels if fair else ():
        action = arrays.table[label].action
        try:
            process = fair(action) if callable(fair) else action
            processes[label] = numbers.setdefault(process, len(numbers))
        except Exception as error:
            fault = f" failed on the action {brief(action)}: {type(error).__name__}: {error}"
            raise ModelError(option("fair"), fault) from error
    if (processes == _FREE).all():
        check_returns(arrays.decoder.problem, fair, "fair")
    return processes
