"""Runs that stay among some states for good: a path to an end, or a path with a loop (a lasso).

Such a run is a counterexample to ``eventually`` or ``leads_to``. A loop lies within one strong
component of those states. It is weakly fair if each process moves in it, or is disabled somewhere
on it. So a component has a fair loop unless some process is enabled in all its states, and only by
moves that leave it.
"""

import dataclasses
from collections import deque
from collections.abc import Callable, Hashable
from typing import NamedTuple, TypeAlias

import numpy as np

from stategraph.analysis.moves import with_every_move
from stategraph.analysis.structure import require_room
from stategraph.errors import ModelError, option
from stategraph.model.checks.returns import check_returns
from stategraph.model.text import brief
from stategraph.space.arrays import Arrays
from stategraph.space.links import Ints, Links, Mask, Path

Fair: TypeAlias = bool | Callable[[str], Hashable]

_FREE = 0
"""The process of the moves that nothing forces to be made."""


class Lasso(NamedTuple):
    """A run. It ends after the stem if the loop has no moves."""

    stem: Path
    loop: list[int]


class RunsWithin:
    """The fair runs that keep to the states `within`. None of them rests on an unexpanded state."""

    def __init__(self, arrays: Arrays, within: Mask, fair: Fair) -> None:
        known = within & ~arrays.open
        if not fair and arrays.left_out is not None:  # a state's first self-loop will do
            arrays = dataclasses.replace(arrays, left_out=arrays.left_out.firsts())
        self.arrays = arrays = with_every_move(arrays, known)
        """With the self-loops listed. A run's moves are numbered as they are here."""
        require_room(arrays, 48)
        moves = arrays.moves
        self._kept = moves.leaving(known) & within[moves.targets]
        self.links = moves.where(self._kept)
        self._process = _processes(arrays, fair)
        self._component = self.links.components()[1]
        sizes = np.bincount(self._component)
        has_loop = sizes > 1
        has_loop[self._component[arrays.moves.looping() & known]] = True
        if fair and has_loop.any():
            has_loop[self._unfair(sizes, has_loop)] = False
        self._is_on_loop = has_loop[self._component]
        has_no_move = known & (moves.degrees() == 0)
        self._ends_stem = self._is_on_loop | has_no_move

    def _unfair(self, sizes: Ints, has_loop: Mask) -> Ints:
        """The components with a loop in which some process is always enabled, but only to leave."""
        from scipy.sparse import csc_array, csr_array

        size = len(self.arrays)
        width = int(self._process.max()) + 1
        # A matrix with a row for each component, which marks its states
        columns = np.ones(size, np.int32), self._component, np.arange(size + 1, dtype=np.int32)
        members = csc_array(columns, shape=(len(sizes), size)).tocsr()

        def pairs(links: Links, processes: Ints, least: Ints) -> Ints:
            """Each component and process such that the process has links in `least` of its states.

            A pair is given as ``component * width + process``.
            """
            rows = np.ones(len(links), np.bool_), processes, links.offsets.astype(np.int32)
            enabled = csr_array(rows, shape=(size, width))
            enabled.sum_duplicates()
            counts = (members @ enabled).tocoo()
            enough = (counts.data >= least[counts.row]) & (counts.col != _FREE)
            return np.asarray(counts.row[enough].astype(np.int64) * width + counts.col[enough])

        moves = self.arrays.moves
        # To ask for more states than it has rules out a component with no loop.
        starved = pairs(moves, self._process[moves.labels], np.where(has_loop, sizes, sizes + 1))
        if len(starved):
            links = self.links
            is_inner = links.leaving(self._component) == self._component[links.targets]
            inner_processes = np.where(is_inner, self._process[links.labels], _FREE)
            moving_inside = pairs(links, inner_processes, np.ones_like(sizes))
            starved = np.setdiff1d(starved, moving_inside, assume_unique=True)
        return starved // width

    def origins(self) -> Mask:
        """Marks the states from which there is such a run."""
        if not self._ends_stem.any():
            return self.arrays.marking([])
        return self.links.reversed.reach(np.flatnonzero(self._ends_stem))

    def run(self, sources: list[int]) -> Lasso | None:
        """The shortest way to an end or into a loop, and then the loop's moves, if any."""
        path = self.links.shortest(sources, self._ends_stem)
        if path is None:
            return None
        entry = int(self.links.along(path)[-1])
        numbers = np.flatnonzero(self._kept)  # of each link, among all the moves
        loop = self._loop(entry) if self._is_on_loop[entry] else []
        return Lasso(Path(path.start, numbers[path.moves].tolist()), numbers[loop].tolist())

    def _loop(self, entry: int) -> list[int]:
        """A fair loop: go on until each process has moved or been disabled, and then return."""
        links = self.links
        loop = list[int]()
        state = entry
        waiting = self._enabled(entry)
        while waiting:
            loop += self._way_to_serve(state, waiting)
            state = int(links.targets[loop[-1]])
            waiting &= self._enabled(state)
            waiting.discard(self._process.item(links.labels[loop[-1]]))
        if loop and state == entry:
            return loop
        onward = links.targets[links.row(state)]
        back = links.shortest(onward, self.arrays.marking([entry]))
        assert back
        return [*loop, links.row(state)[onward.tolist().index(back.start)], *back.moves]

    def _enabled(self, state: int) -> set[int]:
        """The processes that can move in a state."""
        labels = self.arrays.moves.labels[self.arrays.moves.row(state)]
        return set(self._process[labels].tolist()) - {_FREE}

    def _way_to_serve(self, first: int, waiting: set[int]) -> list[int]:
        """The fewest moves within a component after which one of these has moved or is disabled."""
        links = self.links
        component = self._component
        queue = deque([first])
        parents: dict[int, tuple[int, int]] = {}  # the state and the link that led to each
        while True:
            state = queue.popleft()
            for link in links.row(state):
                target = links.targets.item(link)
                if component[target] != component[first]:
                    continue
                is_new = target != first and target not in parents
                has_moved = self._process.item(links.labels[link]) in waiting
                if has_moved or (is_new and not waiting <= self._enabled(target)):
                    way = [link]
                    while state != first:
                        state, link = parents[state]
                        way.append(link)
                    return way[::-1]
                if is_new:
                    parents[target] = state, link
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
