"""The reasons why an explored space holds no goal: its invariants, and what ``forbid`` blocks.

On a truncated space an invariant is only a conjecture. Random walks then add states from farther
off to the table, and the finders are told how many rows are `early`: see `values.missing_values`.
For a whole space, `early` is `None`.
"""

import random
from collections.abc import Hashable, Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import chain, islice

import numpy as np

from stategraph.analysis.explanation import groups, values
from stategraph.analysis.explanation.cells import Column, bits_of, cells_of
from stategraph.analysis.explanation.parity import parities
from stategraph.analysis.explanation.phrases import listed
from stategraph.analysis.explanation.sums import MODULI, weighted_sums
from stategraph.analysis.structure import require_room
from stategraph.engines.exploration import explore_arrays
from stategraph.engines.options import RunOptions
from stategraph.errors import LimitError, ModelError
from stategraph.guard import Guard, Limits
from stategraph.model import AnyOf, Move
from stategraph.model.any_of import Goals
from stategraph.model.caller import Caller
from stategraph.model.definition import Definition
from stategraph.model.rules import Child
from stategraph.model.runner import Runner
from stategraph.model.text import brief, counted
from stategraph.model.uncompared import size_in_words
from stategraph.space.arrays import Arrays
from stategraph.space.links import Ints, Mask

_MOST_GOALS = 8
"""So many goal states get reasons of their own. More are treated as a predicate is."""
_MOST_STEPS = 20_000
_LONGEST_WALK = 2_000
_MOST_SCANNED = 100_000


def invariants(
    arrays: Arrays, problem: Definition | None, reached: Mask, guard: Guard
) -> Iterator[str]:
    """What all the `reached` states have in common, and a goal state lacks."""
    if problem is None or (caller := Caller(problem)).explicit:
        return  # the nodes of a written-out graph are names, whose patterns mean nothing
    require_room(arrays, 0, 200)
    nodes: Sequence[Hashable] = arrays.states
    start = arrays.starts[0]
    if start != 0 or not reached.all():  # the table's first row must be the start
        others = np.flatnonzero(reached & ~arrays.marking([start]))
        nodes = list(arrays.states.take(np.append(start, others)))
    name = "state"
    if arrays.decoder.keyed:  # a key is true of its whole class, and the class's first state is not
        name = "key(state)"
        nodes = [caller.identity(arrays.decoder.thaw(node)) for node in nodes]
    far = []
    early = None
    unexpanded = np.flatnonzero(arrays.open & reached)
    if len(unexpanded):
        far = _far_keys(arrays, problem, unexpanded, guard)
        early = (len(nodes) + 1) // 2
    goals, test = Goals.of(problem.goal)
    if test or not 0 < len(goals) <= _MOST_GOALS:
        yield from _in_common(cells_of(name, nodes, far, goal=False), early)
        return
    for goal in goals:
        cells = cells_of(name, nodes, [*far, caller.identity(goal)], goal=True)
        prefix = f"For the goal {brief(goal)}: " if len(goals) > 1 else ""
        for reason in _against_goal(cells, early):
            yield prefix + reason


def _against_goal(cells: list[Column], early: int | None) -> list[str]:
    """The best reason of each kind, the simplest kind first."""
    if early is not None and any(c.is_constant and c.wanted != c.seen[0] for c in cells):
        return []  # the run has not come near enough to the goal to tell chance from law
    parts, tallies, conserved = _classify(cells)
    constant = [cell for cell in tallies if cell.is_constant]
    reasons = _first(values.missing_values(parts + constant, early))
    if changed := _first(groups.conserved_values(conserved)):
        return reasons + changed
    remainder = _first(values.remainders(parts + tallies))
    parity = _first(parities(conserved, parts))
    # A permutation's values are labels. If their order gives a reason, their sums are chance.
    moduli = (0,) if parity else (0, *MODULI)
    sums = (weighted_sums(some, (modulus,)) for modulus in moduli for some in (tallies, parts))
    deeper = remainder + _first(chain.from_iterable(sums)) + parity
    reasons += deeper or _first(weighted_sums(_bits(parts), (0, 2)))
    # That a count is never the goal's often says no more than that the goal is never reached.
    return reasons or _first(values.missing_values(tallies, early))


def _in_common(cells: list[Column], early: int | None) -> list[str]:
    """With no goal state to tell which facts matter: a few of each kind."""
    parts, tallies, conserved = _classify(cells)
    outer = groups.outermost(conserved)
    permuted = {cell for group in outer for cell in group.cells}
    free = [cell for cell in parts if cell not in permuted]
    sizes = [cell for cell in tallies if cell.within]
    # The items of a collection of constant size add up to it. Leave one out, not to say so twice.
    last = {cell.within: cell for cell in free if not cell.is_constant}
    implied = {last.get(size.within) for size in sizes if size.is_constant}
    summed = [cell for cell in free if cell not in implied]
    sums = chain(*(weighted_sums(some, (0, *MODULI)) for some in (sizes, summed)))
    return [
        *values.shared_values(free + tallies, complete=early is None),
        *_first(groups.confined_values(outer if early is None else []), 4),
        *_first(groups.conserved_values(outer), 3),
        *_first(values.remainders(free + tallies), 4),
        *(_first(sums, 4) or _first(weighted_sums(_bits(free), (0, 2)), 4)),
        *_first(parities(outer, parts), 2),
    ]


def _first(reasons: Iterable[str], count: int = 1) -> list[str]:
    return list(islice(reasons, count))


def _bits(cells: list[Column]) -> list[Column]:
    return [bit for cell in cells[:8] for bit in bits_of(cell)]


def _classify(cells: list[Column]) -> tuple[list[Column], list[Column], list[groups.Group]]:
    """The cells that are parts of the state, those that count, and the conserved groups."""
    found = groups.groups_of(cells)
    tallies = [*(cell for cell in cells if cell.tally), *groups.tallies(found)]
    parts = [cell for cell in cells if not cell.tally]
    return parts, tallies, [group for group in found if group.conserved]


# Evidence from running the rules again, beyond the states that were found


def _far_keys(
    arrays: Arrays, problem: Definition, unexpanded: Ints, guard: Guard
) -> list[Hashable]:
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
            else:  # begin a new walk
                state = arrays.decoder.thaw(arrays.states[choose(unexpanded)])
                key = runner.identity(state)
            children = runner.expand(state, key) if size_in_words(key) <= most else []
    return keys


def _most_size_in_words(arrays: Arrays) -> int:
    """Rules that square a number or double a string must be stopped after a few steps."""
    first_and_last = arrays.states[0], arrays.states[len(arrays) - 1]
    return 200 + 4 * max(map(size_in_words, first_and_last))


def forbidden_goal(problem: Definition) -> Iterator[str]:
    """A reason for each goal state that ``forbid`` rules out."""
    goals, _ = Goals.of(problem.goal)
    for goal in goals:
        with suppress(ModelError):  # `forbid` need only work on what the rules make
            if Caller(problem).forbidden(goal):
                named = f" {brief(goal)}" if isinstance(problem.goal, AnyOf) else ""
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
                action, cost = runner.labels[label].leading_to(child)
                blocked.append(Move(runner.copy(state), action, child, cost))
    return blocked


def closed_ways(arrays: Arrays, problem: Definition, blocked: list[Move]) -> Iterator[str]:
    """That `forbid` is to blame, if the goal can be reached without it."""
    if not blocked or (length := _moves_without_forbid(arrays, problem)) is None:
        return
    count = counted(len(blocked), "move")
    if len(arrays) > _MOST_SCANNED:
        count = f"at least {count}"
    shown = blocked[-3:]  # those farthest from the start
    lead = ", such as" if len(shown) < len(blocked) else ":"
    moves = (f"{move.action!r} from {brief(move.source)} to {brief(move.target)}" for move in shown)
    yield (
        f"forbid closes every way: without it the goal is {counted(length, 'move')} away, but it "
        f"blocks {count} out of the reachable states{lead} {listed(moves)}."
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
