"""Guesses, from a random walk, among which cells the values only change places."""

import random
from collections.abc import Iterator

import numpy as np

from stategraph.compiler.forms import Fixed, Form, Leaf
from stategraph.errors import LimitError, ModelError
from stategraph.guard import Guard
from stategraph.model.freezing import State
from stategraph.model.merges import size_in_words
from stategraph.model.repeats import remembering
from stategraph.model.runner import Runner
from stategraph.model.text import brief
from stategraph.permutations.puzzle import Unfit
from stategraph.space.links import Ints


def check_time(guard: Guard) -> None:
    if guard.expired():
        raise Unfit("the proof takes too long")


def walk(runner: Runner, start: State, length: int, guard: Guard) -> Iterator[State]:
    """A seeded random one, which prefers new states. Where it is stuck, it begins again."""
    choose = random.Random(0).choice
    state = start
    most = 200 + 4 * size_in_words(start)
    seen = set()
    for _ in range(length):
        check_time(guard)
        try:
            runner.is_goal(state, key := runner.identity(state))  # for the checks on the goal
            moves = [move for move in runner.expand(state, key) if move[2] != key]
            again = {move[2] for move in runner.moves(state, key)} - {key}
        except (ModelError, LimitError) as error:  # a search might end before it comes here
            raise Unfit(str(error)) from None
        if again != {move[2] for move in moves}:  # then the walk has spoilt the run that follows it
            raise remembering(f"the rules gave other moves when asked again about {brief(state)}")
        seen.add(key)
        moves = [move for move in moves if move[2] not in seen] or moves
        yield (state := choose(moves)[1] if moves else start)
        if size_in_words(state) > most:
            raise Unfit("its states keep growing")


def likely_pools(form: Form, rows: Ints) -> list[list[int]]:
    """`rows` has the cells of the walk's states."""
    return [cells for cells in _pools(form, 0, rows)[0] if (rows[:, cells] != rows[0, cells]).any()]


def _pools(form: Form, first: int, rows: Ints) -> tuple[list[list[int]], list[int]]:
    """The smallest parts whose values are the same in all these rows, and the other leaves."""
    if type(form) is not Fixed:
        return [], [first] * (type(form) is Leaf and not form.boxed)
    pools = list[list[int]]()
    loose = list[int]()
    for part in form.parts:
        found, others = _pools(part, first, rows)
        pools = pools + found
        loose = loose + others
        first = first + len(part.cells())
    held = np.sort(rows[:, loose], axis=1)
    return ([*pools, loose], []) if len(loose) > 1 and (held == held[0]).all() else (pools, loose)
