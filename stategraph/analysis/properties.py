"""Counterexamples in a space that has been explored, in whole or in part.

Each function gives a run, or `None` if the property holds. It raises a `LimitError` if an
unexpanded state could change that answer.
"""

import dataclasses
from collections.abc import Iterable

import numpy as np

from stategraph.analysis.goals import dead_end_mask, deadlock_mask, path_to_any
from stategraph.analysis.liveness import Fair, Lasso, RunsWithin
from stategraph.analysis.structure import reached_mask, require_room
from stategraph.engines.solutions import solution_of
from stategraph.model import Solution
from stategraph.model.any_of import Predicate
from stategraph.model.freezing import State
from stategraph.model.replay import Disagreement
from stategraph.space.arrays import Arrays
from stategraph.space.distances import Measure
from stategraph.space.links import Mask, Path
from stategraph.space.optimal import Optimal


def to_dead_end(arrays: Arrays) -> Solution | None:
    return _to_any(arrays, dead_end_mask(arrays), "whether there is a dead end")


def to_deadlock(arrays: Arrays) -> Solution | None:
    question = "whether there is a deadlock"
    run = _to_any(arrays, deadlock_mask(arrays), question)
    if run:
        arrays.need_self_loops(question)
    return run


def _to_any(arrays: Arrays, ends: Mask, question: str) -> Solution | None:
    if path := path_to_any(arrays, ends):
        return solution_of(arrays, path)
    arrays.need_expanded(reached_mask(arrays), question)
    return None


def against_always(condition: Predicate, arrays: Arrays) -> Solution | None:
    path = to_nearest(arrays, _breaking(arrays, condition))
    if path:
        _confirm(arrays, condition, "always", path.states[-1:], holds=False)
    return path


def to_nearest(arrays: Arrays, broken: Mask, *, by_cost: bool = True) -> Solution | None:
    """The best path to a state that breaks a condition, `by_cost` if there are distances."""
    require_room(arrays, 16)
    optimal = Optimal(arrays.measurable() if by_cost else arrays.at_unit_costs(), broken)
    path = solution_of(arrays, next(optimal.paths())) if optimal.found else None
    if not optimal.certain:
        found = "a state breaks the condition, but the best path to one"
        error = arrays.unknown(found if path else "whether the condition always holds")
        error.path = path
        raise error
    return path


def _breaking(arrays: Arrays, condition: Predicate) -> Mask:
    """Marks some states that break the condition, among them all the nearest."""
    numbers = np.flatnonzero(reached_mask(arrays))
    holding = arrays.tested(condition)
    if holding is not None:
        return ~holding
    # Calls in Python are slow. Where all moves cost the same, stop after the first layer at fault.
    depth = arrays.depth
    numbers = numbers[np.argsort(depth[numbers], kind="stable")]
    is_uniform = Measure(arrays.measurable()).uniform
    last_layer = len(arrays)
    broken = []
    for number, node in zip(numbers.data, arrays.states.take(numbers), strict=True):
        if depth.item(number) > last_layer:
            break
        if not arrays.decoder.holds(condition, node, "always"):
            broken.append(number)
            if is_uniform:
                last_layer = depth.item(number)
    return arrays.marking(broken)


def against_eventually(condition: Predicate, fair: Fair, arrays: Arrays) -> Solution | None:
    question = "whether every run meets the condition"
    lacking = _lacking(arrays, condition, "eventually")
    runs = RunsWithin(arrays, lacking, fair)
    starts = [start for start in arrays.starts if lacking[start]]
    lasso = runs.run(starts)
    if starts and not _is_unconditional(lasso, fair):
        arrays.need_self_loops(question)
    if lasso:
        run = _as_solution(runs.arrays, *lasso)
        _confirm(arrays, condition, "eventually", run.states, holds=False)
        return run
    if arrays.truncated:
        arrays.need_expanded(runs.links.reach(starts), question)
    return None


def against_leads_to(
    cause: Predicate, effect: Predicate, fair: Fair, arrays: Arrays
) -> Solution | None:
    question = "whether the one condition always leads to the other"
    lacking = _lacking(arrays, effect, "leads_to")
    runs = RunsWithin(arrays, lacking, fair)
    to_cause = path_to_any(runs.arrays, arrays.where(cause, "leads_to", runs.origins()))
    if to_cause is None:
        if arrays.provenance.self_loops_lost and arrays.where(cause, "leads_to", lacking).any():
            arrays.need_self_loops(question)
        arrays.need_expanded(reached_mask(arrays), question)
        return None
    lasso = runs.run([int(runs.arrays.moves.along(to_cause)[-1])])
    assert lasso
    if not _is_unconditional(lasso, fair):
        arrays.need_self_loops(question)
    stem = Path(to_cause.start, to_cause.moves + lasso.stem.moves)
    run = _as_solution(runs.arrays, stem, lasso.loop)
    from_cause = run.states[len(to_cause.moves) :]
    _confirm(arrays, cause, "leads_to", from_cause[:1], holds=True)
    _confirm(arrays, effect, "leads_to", from_cause, holds=False)
    return run


def _lacking(arrays: Arrays, condition: Predicate, what: str) -> Mask:
    """Marks the reachable states in which the condition is false."""
    reached = reached_mask(arrays)
    return reached & ~arrays.where(condition, what, reached)


def _is_unconditional(lasso: Lasso | None, fair: Fair) -> bool:
    """Whether a run stands whatever other moves there are. One that ends, or is fair, may not."""
    return lasso is not None and bool(lasso.loop) and not fair


def _as_solution(arrays: Arrays, stem: Path, loop: list[int]) -> Solution:
    run = solution_of(arrays, Path(stem.start, stem.moves + loop))
    return dataclasses.replace(run, loop=len(stem.moves)) if loop else run


def _confirm(
    arrays: Arrays, condition: Predicate, what: str, states: Iterable[State], *, holds: bool
) -> None:
    """Ask the real condition about the states of a counterexample, if it may have been compiled."""
    if arrays.compiles and arrays.provenance.engine == "compiled":
        for state in states:
            if arrays.decoder.caller.holds(condition, state, what) != holds:
                raise Disagreement(state)
