"""Evidence from running the problem's own functions again, beyond the states that were found."""

import random
from collections.abc import Hashable, Iterator
from contextlib import suppress

import numpy as np

from stategraph.analysis.explanation.phrases import listed
from stategraph.engines.exploration import explore_arrays
from stategraph.engines.options import RunOptions
from stategraph.errors import LimitError, ModelError
from stategraph.guard import Guard, Limits
from stategraph.model import AnyOf, Move
from stategraph.model.any_of import members_of
from stategraph.model.caller import Caller
from stategraph.model.definition import Definition
from stategraph.model.merges import size_in_words
from stategraph.model.runner import Child, Runner
from stategraph.model.text import brief, counted
from stategraph.space.arrays import Arrays
from stategraph.space.links import Ints

_MOST_STEPS = 20_000
_LONGEST_WALK = 2_000
_MOST_SCANNED = 100_000


def far_keys(arrays: Arrays, problem: Definition, unexpanded: Ints, guard: Guard) -> list[Hashable]:
    """The keys met on seeded random walks from unexpanded states.

    Much that holds near the start fails farther off, and a walk gets there in few steps.
    """
    runner = Runner(problem)
    choose = random.Random(0).choice
    most = _most_size_in_words(arrays)
    keys = []
    children: list[Child] = []
    with suppress(ModelError, LimitError):  # the rules need not work beyond the user's limit
        for step in range(min(max(20 * len(arrays), _LONGEST_WALK), _MOST_STEPS)):
            if guard.expired():
                break
            if children and step % _LONGEST_WALK:
                _, state, key = choose(children)
                keys.append(key)
            else:
                state = arrays.decoder.thaw(arrays.states[choose(unexpanded)])
                key = runner.identity(state)
            children = runner.expand(state, key) if size_in_words(key) <= most else []
    return keys


def _most_size_in_words(arrays: Arrays) -> int:
    """Rules that square a number or double a string must be stopped after a few steps."""
    return 200 + 4 * max(
        size_in_words(arrays.states[0]), size_in_words(arrays.states[len(arrays) - 1])
    )


def forbidden_goal(problem: Definition) -> Iterator[str]:
    for goal in filter(lambda member: not callable(member), members_of(problem.goal)):
        with suppress(ModelError):  # `forbid` need only work on what the rules make
            if Caller(problem).forbidden(goal):
                named = f" {brief(goal)}" * isinstance(problem.goal, AnyOf)
                yield f"The goal{named} is itself forbidden."


def blocked_moves(arrays: Arrays, problem: Definition) -> list[Move]:
    """The moves that `forbid` blocks, from as many states as can be tried quickly."""
    if problem.forbid is None:
        return []
    runner = Runner(problem)
    blocked = []
    for node in arrays.states.take(np.flatnonzero(arrays.depth >= 0)[:_MOST_SCANNED]):
        state = arrays.decoder.thaw(node)
        for label, child, _ in runner.candidates(state, runner.identity(state)):
            if runner.forbidden(child):
                action, cost = runner.labels[label]
                blocked.append(Move(runner.copy(state), action, child, cost))
    return blocked


def closed_ways(arrays: Arrays, problem: Definition, blocked: list[Move]) -> Iterator[str]:
    """That `forbid` is to blame, if the goal can be reached without it."""
    if not blocked or (length := _moves_without_forbid(arrays, problem)) is None:
        return
    count = ("at least " if len(arrays) > _MOST_SCANNED else "") + counted(len(blocked), "move")
    last = blocked[:-4:-1][::-1]  # those farthest from the start
    shown = (f"{move.action!r} from {brief(move.source)} to {brief(move.target)}" for move in last)
    yield (
        f"forbid closes every way: without it the goal is {counted(length, 'move')} away, but it "
        f"blocks {count} out of the reachable states{', such as' if blocked[3:] else ':'} "
        f"{listed(shown)}."
    )


def _moves_without_forbid(arrays: Arrays, problem: Definition) -> int | None:
    most = _most_size_in_words(arrays)
    relaxed = problem.replace(forbid=lambda state: size_in_words(state) > most)
    limits = Limits(min(20_000 + 4 * len(arrays), _MOST_SCANNED), stop_at_goal=True)
    try:
        found = explore_arrays(relaxed, Guard(limits), RunOptions(engine="python", progress=False))
    except (ModelError, LimitError):  # the rules need not work on forbidden states
        return None
    return int(found.depth[found.goal].min()) if found.goal.any() else None
