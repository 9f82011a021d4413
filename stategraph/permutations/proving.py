"""Proves, from the compiled rules, that they only move some values and never ask about them."""

from collections import Counter
from collections.abc import Hashable, Iterator, Sequence
from contextlib import suppress
from typing import NamedTuple, TypeAlias

import numpy as np

from stategraph.compiler import budgets, routines
from stategraph.compiler.abstract import DependsOnUnknown, Varying, Word, run_abstractly
from stategraph.compiler.compilation import Compilation
from stategraph.compiler.compiled import Compiled, Outgrown
from stategraph.compiler.machine import instructions as op
from stategraph.compiler.packing import Sample
from stategraph.compiler.refusal import Place, Refusal
from stategraph.errors import ModelError
from stategraph.guard import Guard
from stategraph.model.freezing import State
from stategraph.model.runner import Runner
from stategraph.model.text import brief
from stategraph.permutations.puzzle import Kind, Position, Puzzle, Shift, Unfit
from stategraph.permutations.sampling import check_time, likely_pools, walk

MOST_SKELETONS = 3000
MOST_ENDS = 64  # starts, or goals
_MOST_PLACES = 255
_WALKS = 100, 1500  # moves
_MOST_TRIALS = 5000  # of a goal's predicate
_PATIENCE = 20  # seconds

_Skeleton: TypeAlias = tuple[int | None, ...]


class _Asks(Unfit):
    """No value is left hidden."""


class _Pool(NamedTuple):
    """Some cells among which values only change places, and the words that are still hidden."""

    cells: list[int]
    words: tuple[int, ...]


def as_puzzle(runner: Runner, guard: Guard) -> Puzzle:
    """`runner` must keep self-loops. It may raise `Unfit` or a `Refusal`."""
    problem = runner.problem
    if problem.key is not None or runner.explicit:
        raise Unfit("it is a written-out graph" if runner.explicit else "it has a key")
    starts = list(runner.begin().values())
    if len(starts) > MOST_ENDS:
        raise Unfit(f"it has more than {MOST_ENDS} starts")
    guard = guard.part(seconds=_PATIENCE)
    with suppress(_Asks):  # a short walk may have missed a part of the board
        return _proved(runner, starts, _WALKS[0], guard)
    return _proved(runner, starts, _WALKS[1], guard)


def _proved(runner: Runner, starts: list[State], moves: int, guard: Guard) -> Puzzle:
    states = [*starts, *walk(runner, starts[0], moves, guard)]
    compilation = Compilation(runner, budgets.FORCED)
    sample = compilation.begin(states, list(map(runner.identity, states)))
    return compilation.retrying(lambda compiled: _Prover(compiled, sample, starts, guard).puzzle())


class _Prover:
    def __init__(
        self, compiled: Compiled, sample: Sample, starts: list[State], guard: Guard
    ) -> None:
        self._runner = compiled.runner
        self._guard = guard
        check_time(self._guard)
        self._compiled = compiled
        if compiled.key_form:
            raise Unfit("its states are not compared cell by cell")
        self._names, self._kinds = zip(*compiled.form.cells(), strict=True)
        rows = np.array(list(map(compiled.cells_of, sample.states)))
        self._starts: list[list[int]] = rows[: len(starts)].tolist()
        pools = likely_pools(compiled.form, rows)
        if not pools:
            raise Unfit("it has no cells among which values only change places")
        first = self._starts[0]
        self._pools = [
            _Pool(cells, tuple({first[cell]: None for cell in cells})) for cells in pools
        ]
        if any(len({self._kinds[cell] for cell in cells}) > 1 for cells in pools):
            raise _Asks("the values that it moves differ in type, or each has several parts")
        self._asked: list[Hashable] = []
        self._blamed: Place | None = None
        self._has_exact_costs = True

    def puzzle(self) -> Puzzle:
        while True:
            self._show(
                {(n, pool.words[0]) for n, pool in enumerate(self._pools) if len(pool.words) == 1}
            )
            self._pools = [pool for pool in self._pools if pool.words]
            self._pool_of = {cell: n for n, pool in enumerate(self._pools) for cell in pool.cells}
            self._place = {cell: place for place, cell in enumerate(sorted(self._pool_of))}
            if not self._pools:
                where = f" ({self._blamed.where})" if self._blamed and self._blamed.code else ""
                raise _Asks(
                    f"its moves, or their names, depend on the values that they move{where}"
                )
            if len(self._place) > _MOST_PLACES:
                raise Unfit(f"its values move among more than {_MOST_PLACES} cells")
            try:
                if puzzle := self._explored():
                    return puzzle
            except DependsOnUnknown as asked:
                self._reveal(asked)

    def _reveal(self, asked: DependsOnUnknown) -> None:
        """Hide only the values that give the commonest answer."""
        number = self._pool_of[asked.word.cell]
        usual = asked.word.commonest[0]
        answers = zip(self._pools[number].words, asked.word.results, strict=True)
        self._show({(number, word) for word, answer in answers if answer != usual})
        self._blamed = asked.place or self._blamed

    def _show(self, kinds: set[Kind]) -> None:
        self._asked += map(self._value, sorted(kinds))
        self._pools = [
            pool._replace(words=tuple(word for word in pool.words if (number, word) not in kinds))
            for number, pool in enumerate(self._pools)
        ]

    def _value(self, kind: Kind) -> Hashable:
        value: Hashable = self._compiled.codes.decode(
            kind[1], self._kinds[self._pools[kind[0]].cells[0]]
        )
        return value

    def _is_hidden(self, cell: int, word: int) -> bool:
        return cell in self._pool_of and word in self._pools[self._pool_of[cell]].words

    def _skeleton(self, cells: Sequence[int]) -> _Skeleton:
        return tuple(None if self._is_hidden(at, word) else word for at, word in enumerate(cells))

    def _hiding(self, skeleton: _Skeleton) -> list[Word]:
        return [
            Varying(cell, self._pools[self._pool_of[cell]].words) if word is None else word
            for cell, word in enumerate(skeleton)
        ]

    def _record(self, routine: int, cells: Sequence[int]) -> None:
        compiled = self._compiled
        row = np.array([cells])
        while True:
            layout = compiled.program.layout
            try:
                if overflow := layout.first_overflow(row):
                    raise Outgrown(*overflow)
                compiled.program.run(routine, layout.pack(row), self._learn)
                return
            except Outgrown as outgrown:
                compiled.widen(np.zeros((0, layout.words), np.int64), outgrown)

    def _learn(self, event: int) -> bool:
        check_time(self._guard)
        return self._compiled.learn(event)

    def _explored(self) -> Puzzle | None:
        """`None` if fewer values are now hidden, so that it must begin again."""
        examples = [self._starts[0]]
        shifts = []
        self._numbers = numbers = {self._skeleton(examples[0]): 0}
        counts = Counter(self._kinds_in(examples[0]))
        steady = {kind for kind in counts if counts[kind] == len(self._starts) == 1}
        for cells in examples:
            check_time(self._guard)
            moves = list(self._moves(cells))
            self._compare(cells, moves)
            shifts.append(list[Shift]())
            for label, child, goes in moves:
                target = numbers.setdefault(self._skeleton(child), len(numbers))
                examples += [child] * (target == len(examples))
                steady -= {
                    (self._pool_of[c], child[c])
                    for c in self._place
                    if child[c] != examples[target][c]
                }
                costs = {self._runner.labels[each].cost for each in label}
                self._has_exact_costs &= len(costs) == 1
                shifts[-1].append(Shift(target, goes, min(costs)))
            if len(examples) > MOST_SKELETONS:
                raise Unfit(f"with its pieces hidden, it still has over {MOST_SKELETONS:,} states")
        if steady:  # their places follow from the skeleton, as a blank's does from its stored index
            self._show(steady)
            return None
        self._pieces, self._rest = self._kinds_in(examples[0]), self._rest_in_words()
        starts = [position for cells in self._starts if (position := self._position(cells))]
        if len(starts) < len(self._starts):
            raise Unfit("its starts have different pieces")
        goals, absent = self._goals(examples)
        return Puzzle(
            [self._names[cell] for cell in self._place],
            [bytes(p for cell, p in self._place.items() if each[cell] is None) for each in numbers],
            shifts,
            starts,
            goals,
            self._has_exact_costs,
            self._asked,
            self._rest,
            self._value,
            self._position_of,
            self._state_of,
            absent,
        )

    def _rest_in_words(self) -> str:
        seen = {tuple(skeleton[cell] for cell in self._place) for skeleton in self._numbers}
        kinds = {
            (self._pool_of[c], w): None
            for each in seen
            for c, w in zip(self._place, each, strict=True)
            if w is not None
        }
        named = sorted({brief(self._value(kind)) for kind in kinds})
        if len(seen) < len(self._numbers) or not 0 < len(named) <= 3:
            return "the rest of the state"
        return f"the position{'s' * (len(named) > 1)} of {' and '.join(named)}"

    def _moves(self, cells: list[int]) -> Iterator[tuple[set[int], list[int], bytes]]:
        """The labels that each move may have, its result from these cells, and where pieces go."""
        skeleton = self._skeleton(cells)
        compiled = self._compiled
        self._record(op.CHILDREN, cells)
        for label, child in run_abstractly(compiled, op.CHILDREN, self._hiding(skeleton)):
            if isinstance(label, Varying) and label.mixed:
                raise DependsOnUnknown(label)
            if not self._runner.problem.forbid or run_abstractly(compiled, op.ADMIT, child):
                labels = set(label.results) if isinstance(label, Varying) else {label}
                real = [cells[word.cell] if isinstance(word, Varying) else word for word in child]
                yield labels, real, self._goes(skeleton, child)

    def _goes(self, skeleton: _Skeleton, child: list[Word]) -> bytes:
        goes = bytearray(range(256))
        moved = []
        for cell, word in enumerate(child):
            pool = self._pools[self._pool_of[cell]] if cell in self._pool_of else None
            if isinstance(word, Varying):
                is_same_pool = self._pool_of[word.cell] == self._pool_of.get(cell)
                if word.mixed or not pool or not is_same_pool or word.results != pool.words:
                    raise DependsOnUnknown(word)
                goes[self._place[word.cell]] = self._place[cell]
                moved.append(word.cell)
            elif pool and word in pool.words:  # the rule names this value
                raise DependsOnUnknown(
                    Varying(cell, tuple(int(other == word) for other in pool.words))
                )
        if sorted(moved) != [cell for cell, word in enumerate(skeleton) if word is None]:
            raise Unfit("a move copies or removes a value")
        return bytes(goes)

    def _compare(self, cells: list[int], moves: list[tuple[set[int], list[int], bytes]]) -> None:
        """As a net, the real rules must make these moves from the one state that stands for all."""
        runner = self._runner
        build = self._compiled.state_of
        try:
            real = runner.moves(state := build(cells), runner.identity(state))
        except ModelError as error:
            raise Unfit(str(error)) from None
        if len(real) != len(moves) or any(
            label not in labels or key != runner.identity(build(child))
            for (label, _, key), (labels, child, _) in zip(real, moves, strict=True)
        ):
            raise Unfit(f"the compiled rules and the real ones differ at {brief(state)}")

    def _kinds_in(self, cells: Sequence[int]) -> tuple[Kind, ...]:
        return tuple(
            (self._pool_of[c], cells[c]) for c in self._place if self._is_hidden(c, cells[c])
        )

    def _position(self, cells: Sequence[int]) -> Position | None:
        number = self._numbers.get(self._skeleton(cells))
        kinds = self._kinds_in(cells)
        return (
            None
            if number is None or sorted(kinds) != sorted(self._pieces)
            else Position(number, kinds)
        )

    def _position_of(self, state: State) -> Position | None:
        cells = self._compiled.cells_like(state)
        return None if cells is None else self._position(cells)

    def _state_of(self, position: Position) -> State:
        skeleton = list(self._numbers)[position.skeleton]
        words = (word for _, word in position.kinds)
        return self._compiled.state_of([next(words) if word is None else word for word in skeleton])

    def _goals(self, examples: list[list[int]]) -> tuple[list[Position] | None, list[str]]:
        runner = self._runner
        goals = []
        absent = []
        for key, state in runner.goal_states.items():
            cells = self._compiled.cells_like(key)
            if cells and (position := self._position(cells)):
                goals.append(position)
            else:
                absent.append(self._why_absent(state, cells))
        if runner.goal_test:
            self._trials = _MOST_TRIALS
            try:
                routine = self._compiled.routine(runner.goal_test, "goal", routines.test)
                for cells in examples:
                    found = self._passing(routine, self._skeleton(cells), Counter(self._pieces))
                    for position in filter(None, map(self._position, found)):
                        goals.append(position)
                        if len(goals) > MOST_ENDS:
                            return None, []
            except (Unfit, Refusal, ModelError):
                return None, []
        return (goals, absent) if len(goals) <= MOST_ENDS else (None, [])

    def _why_absent(self, goal: State, cells: list[int] | None) -> str:
        if cells is None or sorted(self._kinds_in(cells)) != sorted(self._pieces):
            return f"The moves only rearrange the start's values, and {brief(goal)} has others."
        moving = brief(list(dict.fromkeys(map(self._value, sorted(self._pieces)))))
        return f"Even with the values {moving} left aside, no moves lead to {brief(goal)}."

    def _passes(self, cells: list[int]) -> bool:
        runner = self._runner
        assert runner.goal_test
        return runner.holds(runner.goal_test, self._compiled.state_of(cells), "goal")

    def _passing(
        self, routine: int, partial: _Skeleton, left: Counter[Kind]
    ) -> Iterator[list[int]]:
        """The ways to put the pieces that are `left` into a partial state so that it is a goal."""
        self._trials -= 1
        if self._trials < 0:
            raise Unfit("its goals cannot be listed")
        spare = [
            [word for pool, word in left.elements() if pool == n] for n in range(len(self._pools))
        ]
        example = [spare[self._pool_of[c]].pop() if w is None else w for c, w in enumerate(partial)]
        self._record(routine, example)
        try:
            passes = bool(run_abstractly(self._compiled, routine, self._hiding(partial)))
            if passes != self._passes(example):
                raise Unfit("the compiled goal and the real one differ")
            if not passes:
                return
            if None not in partial:
                yield example
                return
            cell = partial.index(None)
        except DependsOnUnknown as asked:
            cell = asked.word.cell
        for kind in (kind for kind in +left if kind[0] == self._pool_of[cell]):
            fuller = *partial[:cell], kind[1], *partial[cell + 1 :]
            yield from self._passing(routine, fuller, left - Counter([kind]))
