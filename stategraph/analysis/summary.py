"""Everything at once: from a graph to its `Report`."""

import dataclasses
from typing import Any

import numpy as np

from stategraph.analysis.goals import (
    dead_end_mask,
    deadlock_mask,
    doomed_mask,
    measured_distances,
    path_to_any,
)
from stategraph.analysis.report import Report
from stategraph.analysis.settling import attractor_labels, periods
from stategraph.analysis.structure import (
    degree_arrays,
    find_components,
    require_room,
)
from stategraph.engines.solutions import solution_of
from stategraph.engines.sources import Source, to_arrays
from stategraph.errors import ModelError
from stategraph.model.definition import Goal, Start
from stategraph.model.freezing import S
from stategraph.resources import collector_paused
from stategraph.space.arrays import Arrays
from stategraph.space.links import Ints, Path
from stategraph.space.optimal import Optimal
from stategraph.space.outcomes import choice_counts

Facts = dict[str, Any]
"""Some of a report's fields. One that does not apply is left out, and one that a limit leaves open
is `_UNKNOWN`."""

_UNKNOWN = object()


def analyze(
    graph: Source[S], *, start: Start[S] | None = None, goal: Goal[S] | None = None
) -> Report[S]:
    """Summarise a graph: its size, its shape, its solutions and its traps.

    Parameters
    ----------
    graph
        A `StateGraph`, any networkx graph, or a `Problem`, which is explored.
    start, goal
        In place of the graph's own. A goal is a state or a predicate, and either may be `AnyOf`
        several. A problem is explored from this start.

    Returns
    -------
    Report
        It states nothing that a limit left open: such a field is `None`, and prints as "unknown".
        With chance or negative costs, it leaves out the solution and all that needs distances.

    Raises
    ------
    ModelError
        If `graph` is no graph or problem, or `start` is not in the graph.
    LimitError
        If memory runs short.

    Examples
    --------
    >>> import stategraph as sg
    >>> rules = {"add 1": lambda n: n + 1 if n < 4 else None, "add 2": lambda n: min(n + 2, 5)}
    >>> report = analyze(sg.explore(sg.Problem(0, rules, goal=3)))
    >>> report.states, report.optimal_solutions, report.doomed, report.solution.actions
    (6, 2, 2, ['add 1', 'add 2'])
    """
    arrays = to_arrays(graph, start, goal)
    provenance = arrays.provenance
    require_room(arrays, 32)
    with collector_paused():
        facts = _shape(arrays) | _deadlocks(arrays) | _unused_rules(arrays)
        if provenance.chance:
            facts |= _chance(arrays) | _classes(arrays)
        if arrays.starts:
            facts["layers"] = np.bincount(arrays.depth + 1)[1:].tolist()  # without depth -1
            facts["dead_end_path"] = _dead_end_path(arrays)
        if arrays.has_goal:
            facts |= _traps(arrays)
        if arrays.has_goal and arrays.starts:
            facts |= _solutions(arrays)
    unknown = frozenset(name for name, value in facts.items() if value is _UNKNOWN)
    return Report(
        name=provenance.name,
        states=len(arrays),
        edges=len(arrays.moves.distinct),
        moves=len(arrays.moves),
        starts=len(arrays.starts),
        truncated=arrays.truncated,
        classes=arrays.decoder.keyed,
        goals_final=provenance.goals_final and arrays.has_goal,
        chance_fault=provenance.chance_fault,
        _unknown=unknown,
        _has_negative_costs=arrays.has_negative_costs,
        _self_loops_lost=provenance.self_loops_lost,
        **{name: value for name, value in facts.items() if name not in unknown},
    )


def _histogram(degrees: Ints) -> dict[int, int]:
    counts = np.bincount(degrees)
    return {degree: counts.item(degree) for degree in np.flatnonzero(counts).tolist()}


def _shape(arrays: Arrays) -> Facts:
    count, _ = find_components(arrays)
    acyclic = count == len(arrays) and not arrays.moves.looping().any()
    if arrays.truncated:
        names = "in_degrees out_degrees components strongly_connected connected dead_ends"
        # A cycle in a part is a cycle in the whole.
        return dict.fromkeys(names.split(), _UNKNOWN) | {"acyclic": _UNKNOWN if acyclic else False}
    inward, outward = degree_arrays(arrays)
    # If one start leads to all the states, there is no need to search for weak components.
    rooted = len(arrays.starts) == 1 and bool(arrays.depth.min() == 0)
    return {
        "in_degrees": _histogram(inward),
        "out_degrees": _histogram(outward),
        "components": count,
        "strongly_connected": count == 1,
        "connected": count == 1 or rooted or find_components(arrays, "weak")[0] == 1,
        "acyclic": acyclic,
        "dead_ends": int(dead_end_mask(arrays).sum()),
    }


def _may_lack_moves(arrays: Arrays) -> bool:
    return arrays.truncated or arrays.provenance.self_loops_lost


def _deadlocks(arrays: Arrays) -> Facts:
    return {"deadlocks": _UNKNOWN if _may_lack_moves(arrays) else int(deadlock_mask(arrays).sum())}


def _unused_rules(arrays: Arrays) -> Facts:
    if arrays.provenance.rules is None:
        return {}
    used = {arrays.table[label].action for label in arrays.used_labels}
    if loops := arrays.left_out:
        used.update(loops.table[label].action for label in loops.used_labels())
    unused = [name for name in arrays.provenance.rules if name not in used]
    return {"unused_rules": _UNKNOWN if unused and _may_lack_moves(arrays) else unused}


def _chance(arrays: Arrays) -> Facts:
    if arrays.provenance.chance == "rate":
        return {"chance": "rates"}
    if (choice_counts(arrays) > 1).any():
        return {"chance": "decisions"}
    return {"chance": _UNKNOWN if arrays.truncated else "chain"}


def _classes(arrays: Arrays) -> Facts:
    """The communicating classes, when each move is made now and then, and play stays at a goal."""
    has_periods = arrays.provenance.chance != "rate"
    if arrays.truncated:
        names = ["transient_states", "transient_classes", "recurrent_classes", "absorbing_states"]
        return dict.fromkeys([*names, "periods"] if has_periods else names, _UNKNOWN)
    moves = arrays.moves
    played = dataclasses.replace(arrays, moves=moves.disabling(moves.leaving(arrays.goal)))
    labels = attractor_labels(played)
    sizes = np.bincount(labels[labels >= 0])
    return {
        "transient_states": int((labels < 0).sum()),
        "transient_classes": find_components(played)[0] - len(sizes),
        "recurrent_classes": sizes.tolist(),
        "absorbing_states": int((sizes == 1).sum()),
        "periods": periods(played, labels).tolist() if has_periods else None,
    }


def _traps(arrays: Arrays) -> Facts:
    if arrays.truncated:
        by_distance = ["hardest", "hardest_cost"] if arrays.has_distances else []
        return dict.fromkeys(["goals", "doomed", *by_distance], _UNKNOWN)
    if not arrays.goal.any():
        return {"goals": 0, "doomed": len(arrays)}
    if not arrays.has_distances:
        return {"goals": int(arrays.goal.sum()), "doomed": int(doomed_mask(arrays).sum())}
    measure, distances = measured_distances(arrays)
    winnable = distances < np.inf
    hardest = int(measure.same(distances, distances[winnable].max()).argmax())
    return {
        "goals": int(arrays.goal.sum()),
        "doomed": int((~winnable).sum()),
        "hardest": arrays.decoder.state(arrays.states[hardest]),
        "hardest_cost": measure.cost(distances[hardest]),
        "_hardest_shown": arrays.decoder.printed(arrays.states[hardest]),
    }


def _solutions(arrays: Arrays) -> Facts:
    if not arrays.has_distances:
        reached = arrays.depth >= 0
        found = bool(arrays.goal[reached].any())
        return {"solvable": _UNKNOWN if not found and arrays.open[reached].any() else found}
    optimal = Optimal(arrays, arrays.goal)
    count = optimal.count() if optimal.complete else _UNKNOWN
    if not optimal.certain:
        solvable = optimal.found or _UNKNOWN
        return {"solvable": solvable, "solution": _UNKNOWN, "optimal_solutions": count}
    solution = _solution(arrays, next(optimal.paths(), None))
    return {"solvable": optimal.found, "solution": solution, "optimal_solutions": count}


def _dead_end_path(arrays: Arrays) -> object:
    path = path_to_any(arrays, dead_end_mask(arrays))
    # An unexpanded state that is nearer might be a dead end itself.
    open_depths = arrays.depth[arrays.open & (arrays.depth >= 0)]
    if len(open_depths) and (path is None or open_depths.min() < len(path.moves)):
        return _UNKNOWN
    return _solution(arrays, path)


def _solution(arrays: Arrays, path: Path | None) -> object:
    """The path as a `Solution`. Among classes that takes the rules, which a loaded graph lacks."""
    try:
        return path and solution_of(arrays, path)
    except ModelError:
        if arrays.decoder.problem is None:
            return _UNKNOWN
        raise
