"""Proves, from the compiled rules, that they only move some values and never ask about them.

The method is abstract interpretation with refinement:

1. Guess. A random walk suggests *pools*: sets of cells among which values only change places. At
   first, every value in a pool is taken for a piece, and hidden.
2. Run the compiled rules on each abstract state, with its pieces unknown. If no branch depends on a
   piece, and each piece is only copied to another cell of its pool, then the moves are the same
   permutations for every arrangement.
3. Refine. Where the rules do depend on a hidden cell, stop hiding the values for which they answer
   differently from most, such as the blank, and go back to step 2.

A wrong guess can only make the proof fail. Goals that a predicate gives are then listed by
backtracking, with the same abstract runs.
"""

import random
from collections import Counter
from collections.abc import Hashable, Iterator, Sequence
from contextlib import suppress
from itertools import chain, islice
from typing import NamedTuple, TypeAlias

import numpy as np

from stategraph.compiler import budgets, routines
from stategraph.compiler.abstract import DependsOnUnknown, Varying, Word, run_abstractly
from stategraph.compiler.compilation import Compilation
from stategraph.compiler.compiled import Compiled, Outgrown
from stategraph.compiler.forms import Fixed, Form, Leaf
from stategraph.compiler.machine import instructions as op
from stategraph.compiler.packing import Sample
from stategraph.compiler.refusal import Place, Refusal
from stategraph.errors import LimitError, ModelError
from stategraph.guard import Guard
from stategraph.model.checks.repeats import remembering
from stategraph.model.freezing import State
from stategraph.model.runner import Runner
from stategraph.model.text import brief
from stategraph.model.uncompared import size_in_words
from stategraph.permutations.puzzle import Piece, Position, Puzzle, Transition, Unfit
from stategraph.space.links import Ints

_MOST_ABSTRACT_STATES = 3000
_MOST_ENDS = 64  # starts, or goals
_MOST_PLACES = 255  # so that a place fits in a byte
_MOST_TRIALS = 5000  # of a goal's predicate
_MOST_SECONDS = 20
_SHORT_WALK = 100  # moves
_LONG_WALK = 1500

_AbstractState: TypeAlias = tuple[int | None, ...]
"""The word in each cell, or `None` where that is hidden."""


class _NothingHidden(Unfit):
    """No piece is left. Other pools might do better."""


class _Pool(NamedTuple):
    """Some cells among which values only change places, and the words that are still hidden."""

    cells: list[int]
    words: tuple[int, ...]


class _Move(NamedTuple):
    labels: set[int]
    """It has one of these, depending on the pieces."""
    child: list[int]
    """The cells that it makes of the example of its abstract state."""
    permutation: bytes


def as_puzzle(runner: Runner, guard: Guard) -> Puzzle:
    """`runner` must keep self-loops. It may raise `Unfit` or a `Refusal`."""
    if runner.explicit:
        raise Unfit("it is a written-out graph")
    if runner.problem.key is not None:
        raise Unfit("it has a key")
    starts = list(runner.begin().values())
    if len(starts) > _MOST_ENDS:
        raise Unfit(f"it has more than {_MOST_ENDS} starts")
    guard = guard.part(seconds=_MOST_SECONDS)
    with suppress(_NothingHidden):  # a short walk may have missed a part of the board
        return _prove(runner, starts, _SHORT_WALK, guard)
    return _prove(runner, starts, _LONG_WALK, guard)


def _prove(runner: Runner, starts: list[State], walk_length: int, guard: Guard) -> Puzzle:
    states = [*starts, *_random_walk(runner, starts[0], walk_length, guard)]
    compilation = Compilation(runner, budgets.FORCED)
    sample = compilation.begin(states, list(map(runner.identity, states)))
    return compilation.retrying(lambda rules: _Prover(rules, sample, len(starts), guard).puzzle())


def _check_time(guard: Guard) -> None:
    if guard.expired():
        raise Unfit("the proof takes too long")


def _random_walk(runner: Runner, start: State, length: int, guard: Guard) -> Iterator[State]:
    """It is seeded, and prefers new states. At a dead end it goes back to the start."""
    choose = random.Random(0).choice
    state = start
    most_words = 200 + 4 * size_in_words(start)
    seen = set()
    for _ in range(length):
        _check_time(guard)
        try:
            key = runner.identity(state)
            runner.is_goal(state, key)  # for the checks on the goal
            moves = [
                (child, other) for _, child, other in runner.expand(state, key) if other != key
            ]
            keys_again = {other for _, _, other in runner.moves(state, key) if other != key}
        except (ModelError, LimitError) as error:  # a search might end before it comes here
            raise Unfit(str(error)) from None
        # Rules that remember states would hide the walk's from the search that follows it.
        if keys_again != {other for _, other in moves}:
            raise remembering(f"the rules gave other moves when asked again about {brief(state)}")
        seen.add(key)
        unseen = [child for child, other in moves if other not in seen]
        children = unseen or [child for child, _ in moves]
        state = choose(children) if children else start
        if size_in_words(state) > most_words:
            raise Unfit("its states keep growing")
        yield state


def _likely_pools(form: Form, first: int, rows: Ints) -> tuple[list[list[int]], list[int]]:
    """The smallest parts of a form that hold the same values in all rows, and its other cells.

    The form's cells begin at `first`. Only cells that hold one plain value each are considered.
    """
    if type(form) is not Fixed:
        is_plain = type(form) is Leaf and not form.boxed
        return [], [first] if is_plain else []
    pools = list[list[int]]()
    others = list[int]()
    for part in form.parts:
        part_pools, part_others = _likely_pools(part, first, rows)
        pools += part_pools
        others += part_others
        first += len(part.cells())
    values = np.sort(rows[:, others], axis=1)
    if len(others) > 1 and (values == values[0]).all():
        return [*pools, others], []
    return pools, others


class _Prover:
    """A state is given here as its *cells*: the compiler's word for each of its leaves."""

    def __init__(self, compiled: Compiled, sample: Sample, start_count: int, guard: Guard) -> None:
        """The sample begins with the starts."""
        _check_time(guard)
        if compiled.key_form:
            raise Unfit("its states are not compared cell by cell")
        self._compiled = compiled
        self._runner = compiled.runner
        self._guard = guard
        self._names, self._types = zip(*compiled.form.cells(), strict=True)
        rows = np.array(list(map(compiled.cells_of, sample.states)))
        self._starts: list[list[int]] = rows[:start_count].tolist()
        self._pools = [
            _Pool(cells, tuple(dict.fromkeys(rows[0, cells].tolist())))
            for cells in _likely_pools(compiled.form, 0, rows)[0]
            if (rows[:, cells] != rows[0, cells]).any()
        ]
        if not self._pools:
            raise Unfit("it has no cells among which values only change places")
        if any(len({self._types[cell] for cell in pool.cells}) > 1 for pool in self._pools):
            raise _NothingHidden(
                "the values that it moves differ in type, or each has several parts"
            )
        self._visible_values: list[Hashable] = []
        self._last_test: Place | None = None
        """Where the user's code last asked about a hidden value."""
        self._has_exact_costs = True

    # Refinement

    def puzzle(self) -> Puzzle:
        """Each pass either succeeds or reveals a value, so the loop ends."""
        while True:
            self._number_places()
            try:
                if puzzle := self._explore():
                    return puzzle
            except DependsOnUnknown as test:
                self._refine(test)

    def _number_places(self) -> None:
        # Where only one value is left hidden in a pool, it is known after all.
        self._reveal({(n, words[0]) for n, (_, words) in enumerate(self._pools) if len(words) == 1})
        self._pools = [pool for pool in self._pools if pool.words]
        if not self._pools:
            where = (
                f" ({self._last_test.where})" if self._last_test and self._last_test.code else ""
            )
            raise _NothingHidden(
                f"its moves, or their names, depend on the values that they move{where}"
            )
        self._pool_of = {cell: n for n, pool in enumerate(self._pools) for cell in pool.cells}
        self._place_of = {cell: place for place, cell in enumerate(sorted(self._pool_of))}
        if len(self._place_of) > _MOST_PLACES:
            raise Unfit(f"its values move among more than {_MOST_PLACES} cells")

    def _refine(self, test: DependsOnUnknown) -> None:
        """Keep hidden only the values that give the test its commonest answer."""
        pool = self._pool_of[test.word.cell]
        usual, _ = test.word.commonest
        answers = zip(self._pools[pool].words, test.word.results, strict=True)
        self._reveal({(pool, word) for word, answer in answers if answer != usual})
        self._last_test = test.place or self._last_test

    def _reveal(self, pieces: set[Piece]) -> None:
        self._visible_values += map(self._value_of, sorted(pieces))
        self._pools = [
            _Pool(cells, tuple(word for word in words if (number, word) not in pieces))
            for number, (cells, words) in enumerate(self._pools)
        ]

    # Between cells, abstract states and positions

    def _hidden_words(self, cell: int) -> tuple[int, ...]:
        return self._pools[self._pool_of[cell]].words if cell in self._pool_of else ()

    def _abstract(self, cells: Sequence[int]) -> _AbstractState:
        return tuple(
            None if word in self._hidden_words(cell) else word for cell, word in enumerate(cells)
        )

    def _pieces_in(self, cells: Sequence[int]) -> tuple[Piece, ...]:
        return tuple(
            (self._pool_of[cell], cells[cell])
            for cell in self._place_of
            if cells[cell] in self._hidden_words(cell)
        )

    def _has_all_pieces(self, cells: Sequence[int]) -> bool:
        return Counter(self._pieces_in(cells)) == self._piece_counts

    def _position(self, cells: Sequence[int] | None) -> Position | None:
        """`None` if the abstract state was never met, or the pieces are not the start's."""
        if cells is None or not self._has_all_pieces(cells):
            return None
        number = self._numbers.get(self._abstract(cells))
        return None if number is None else Position(number, self._pieces_in(cells))

    def _state_of(self, position: Position) -> State:
        abstract = list(self._numbers)[position.abstract_state]
        words = (word for _, word in position.pieces)
        return self._compiled.state_of([next(words) if word is None else word for word in abstract])

    def _value_of(self, piece: Piece) -> Hashable:
        pool, word = piece
        value: Hashable = self._compiled.codes.decode(word, self._types[self._pools[pool].cells[0]])
        return value

    # The moves

    def _explore(self) -> Puzzle | None:
        """A breadth-first search of the abstract states. `None` if it has revealed a value."""
        start = self._starts[0]
        self._numbers = {self._abstract(start): 0}
        self._piece_counts = Counter(self._pieces_in(start))
        examples = [start]  # a real state for each abstract one
        transitions = []
        # A piece is redundant if the abstract state always tells where it is. That is so for a
        # blank whose index the state also stores.
        redundant = set()
        if len(self._starts) == 1:
            redundant = {piece for piece, count in self._piece_counts.items() if count == 1}
        for example in examples:
            _check_time(self._guard)
            row = []
            for labels, child, permutation in self._moves(example):
                target = self._numbers.setdefault(self._abstract(child), len(examples))
                if target == len(examples):
                    examples.append(child)
                for cell, pool in self._pool_of.items():
                    if child[cell] != examples[target][cell]:
                        redundant.discard((pool, child[cell]))
                costs = {self._runner.labels[label].cost for label in labels}
                self._has_exact_costs &= len(costs) == 1
                row.append(Transition(target, permutation, min(costs)))
            transitions.append(row)
            if len(examples) > _MOST_ABSTRACT_STATES:
                raise Unfit(
                    f"with its pieces hidden, it still has over {_MOST_ABSTRACT_STATES:,} states"
                )
        if redundant:
            self._reveal(redundant)
            return None
        return self._finish(transitions)

    def _finish(self, transitions: list[list[Transition]]) -> Puzzle:
        starts = list(filter(None, map(self._position, self._starts)))
        if len(starts) < len(self._starts):
            raise Unfit("its starts have different pieces")
        goals, why_absent = self._goals()
        return Puzzle(
            places=[self._names[cell] for cell in self._place_of],
            piece_places=[
                bytes(place for cell, place in self._place_of.items() if abstract[cell] is None)
                for abstract in self._numbers
            ],
            transitions=transitions,
            has_exact_costs=self._has_exact_costs,
            starts=starts,
            goals=goals,
            why_absent=why_absent,
            visible_values=self._visible_values,
            visible_part=self._describe_visible_part(),
            value_of=self._value_of,
            position_of=lambda state: self._position(self._compiled.cells_like(state)),
            state_of=self._state_of,
        )

    def _describe_visible_part(self) -> str:
        boards = {tuple(abstract[cell] for cell in self._place_of) for abstract in self._numbers}
        visible = {
            (self._pool_of[cell], word)
            for board in boards
            for cell, word in zip(self._place_of, board, strict=True)
            if word is not None
        }
        names = sorted({brief(self._value_of(each)) for each in visible})
        differ_elsewhere = len(boards) < len(self._numbers)
        if differ_elsewhere or not 0 < len(names) <= 3:
            return "the rest of the state"
        noun = "position" if len(names) == 1 else "positions"
        return f"the {noun} of {' and '.join(names)}"

    def _run(
        self, routine: int, abstract: _AbstractState, example: list[int]
    ) -> list[tuple[Word, list[Word]]]:
        """Run a routine on an abstract state. It is first recorded, on a real example of that."""
        compiled = self._compiled
        row = np.array([example])
        while True:
            layout = compiled.program.layout
            try:
                if overflow := layout.first_overflow(row):
                    raise Outgrown(*overflow)
                compiled.program.run(routine, layout.pack(row), self._learn)
                break
            except Outgrown as outgrown:
                compiled.widen(np.zeros((0, layout.words), np.int64), outgrown)
        words: list[Word] = [
            Varying(cell, self._hidden_words(cell)) if word is None else word
            for cell, word in enumerate(abstract)
        ]
        return run_abstractly(compiled, routine, words)

    def _learn(self, event: int) -> bool:
        _check_time(self._guard)
        return self._compiled.learn(event)

    def _moves(self, example: list[int]) -> list[_Move]:
        """The moves from the abstract state of an example."""
        abstract = self._abstract(example)
        moves = []
        for label, child in self._run(op.CHILDREN, abstract, example):
            if isinstance(label, Varying) and label.mixed:
                raise DependsOnUnknown(label)
            if self._runner.problem.forbid and not run_abstractly(self._compiled, op.ADMIT, child):
                continue
            labels = set(label.results) if isinstance(label, Varying) else {label}
            cells = [example[word.cell] if isinstance(word, Varying) else word for word in child]
            moves.append(_Move(labels, cells, self._permutation(abstract, child)))
        self._compare(example, moves)
        return moves

    def _permutation(self, parent: _AbstractState, child: list[Word]) -> bytes:
        """Where a move takes the pieces. It raises if the move does anything else with them."""
        permutation = bytearray(range(256))
        sources = []
        for cell, word in enumerate(child):
            hidden = self._hidden_words(cell)
            if isinstance(word, Varying):
                is_same_pool = self._pool_of[word.cell] == self._pool_of.get(cell)
                if word.mixed or not is_same_pool or word.results != hidden:  # it is no plain copy
                    raise DependsOnUnknown(word)
                permutation[self._place_of[word.cell]] = self._place_of[cell]
                sources.append(word.cell)
            elif word in hidden:  # the rule names this value, which is as good as testing for it
                raise DependsOnUnknown(Varying(cell, tuple(int(each == word) for each in hidden)))
        if sorted(sources) != [cell for cell, word in enumerate(parent) if word is None]:
            raise Unfit("a move copies or removes a value")
        return bytes(permutation)

    def _compare(self, example: list[int], moves: list[_Move]) -> None:
        """As a safety net, the real rules must make these moves from the example."""
        runner = self._runner
        state_of = self._compiled.state_of
        try:
            state = state_of(example)
            real = runner.moves(state, runner.identity(state))
        except ModelError as error:
            raise Unfit(str(error)) from None
        if len(real) != len(moves) or any(
            label not in move.labels or key != runner.identity(state_of(move.child))
            for (label, _, key), move in zip(real, moves, strict=True)
        ):
            raise Unfit(f"the compiled rules and the real ones differ at {brief(state)}")

    # The goals

    def _goals(self) -> tuple[list[Position] | None, list[str]]:
        """See `Puzzle.goals` and `Puzzle.why_absent`."""
        runner = self._runner
        goals = []
        why_absent = []
        for key, state in runner.goal_states.items():
            cells = self._compiled.cells_like(key)
            if position := self._position(cells):
                goals.append(position)
            else:
                why_absent.append(self._why_absent(state, cells))
        if runner.goal_test:
            self._trials_left = _MOST_TRIALS
            try:
                routine = self._compiled.routine(runner.goal_test, "goal", routines.test)
                found = chain.from_iterable(
                    self._completions(routine, abstract, self._piece_counts)
                    for abstract in self._numbers
                )
                goals += islice(filter(None, map(self._position, found)), _MOST_ENDS + 1)
            except (Unfit, Refusal, ModelError):
                return None, []
        return (goals, why_absent) if len(goals) <= _MOST_ENDS else (None, [])

    def _why_absent(self, goal: State, cells: list[int] | None) -> str:
        if cells is None or not self._has_all_pieces(cells):
            return f"The moves only rearrange the start's values, and {brief(goal)} has others."
        moving = brief(list(dict.fromkeys(map(self._value_of, sorted(self._piece_counts)))))
        return f"Even with the values {moving} left aside, no moves lead to {brief(goal)}."

    def _completions(
        self, routine: int, partial: _AbstractState, unplaced: Counter[Piece]
    ) -> Iterator[list[int]]:
        """The ways to make a goal of a partial state, by putting in the pieces that it lacks.

        The predicate is run abstractly. If it fails whatever the hidden cells hold, there is no
        way. Otherwise each piece is tried in the cell that it asked about.
        """
        self._trials_left -= 1
        if self._trials_left < 0:
            raise Unfit("its goals cannot be listed")
        spare_words = list[list[int]]([] for _ in self._pools)
        for pool, word in unplaced.elements():
            spare_words[pool].append(word)
        example = [
            spare_words[self._pool_of[cell]].pop() if word is None else word
            for cell, word in enumerate(partial)
        ]
        try:
            is_goal = bool(self._run(routine, partial, example))
        except DependsOnUnknown as test:
            cell = test.word.cell
        else:
            assert self._runner.goal_test
            state = self._compiled.state_of(example)
            if is_goal != self._runner.holds(self._runner.goal_test, state, "goal"):
                raise Unfit("the compiled goal and the real one differ")
            if not is_goal:
                return
            if None not in partial:
                yield example
                return
            cell = partial.index(None)
        for pool, word in unplaced:
            if pool == self._pool_of[cell]:
                fuller = *partial[:cell], word, *partial[cell + 1 :]
                yield from self._completions(routine, fuller, unplaced - Counter([(pool, word)]))
