"""Whether a heuristic is admissible and consistent, with the worst evidence if it is not."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from math import inf
from typing import Generic, NamedTuple

import numpy as np

from stategraph.analysis.goals import measured_distances
from stategraph.analysis.json_data import json_data
from stategraph.analysis.structure import require_room
from stategraph.engines.sources import Source, to_arrays
from stategraph.errors import ModelError
from stategraph.model import Move
from stategraph.model.costs import TOLERANCE, Cost, cost_text
from stategraph.model.definition import Goal, Heuristic, Start
from stategraph.model.freezing import S
from stategraph.model.text import brief
from stategraph.space.arrays import Arrays
from stategraph.space.links import Ints
from stategraph.space.states import LazyList

_CHUNK = 1 << 20


class Overestimate(NamedTuple, Generic[S]):
    """A state whose estimate is more than the cost of a path from it to a goal."""

    state: S
    estimate: Cost
    distance: Cost

    def __str__(self) -> str:
        said = f"h = {cost_text(self.estimate)} at {brief(self.state)}"
        return f"{said}, but a goal can be reached at cost {cost_text(self.distance)}"


class Drop(NamedTuple, Generic[S]):
    """A move along which the estimate falls by more than the move costs."""

    move: Move[S]
    before: Cost
    after: Cost

    def __str__(self) -> str:
        source, action, target, cost = self.move
        return (
            f"h falls from {cost_text(self.before)} at {brief(source)} to {cost_text(self.after)} "
            f"at {brief(target)}, but the move {action!r} costs {cost_text(cost)}"
        )


@dataclass(frozen=True)
class HeuristicCheck(Generic[S]):
    """What `check_heuristic` found. It prints as two verdicts.

    Attributes
    ----------
    admissible, consistent
        The verdicts. `admissible` is `None` if a limit left it unknown.
    overestimate
        The worst witness against `admissible`, with its ``state``, ``estimate`` and ``distance``.
        Among equals, it is the nearest to a goal.
    inconsistency
        The worst witness against `consistent`: a ``move`` with the estimates ``before`` and
        ``after`` it, or else a goal with an estimate above 0.
    overestimates, inconsistencies
        Every witness of each kind, the worst first. The goals come after the moves.

    Examples
    --------
    >>> import networkx as nx
    >>> check = check_heuristic(nx.DiGraph(["SG"]), {"S": 5, "G": 0}, goal="G")
    >>> check.admissible, check.overestimate.state
    (False, 'S')
    """

    admissible: bool | None
    consistent: bool
    overestimate: Overestimate[S] | None
    inconsistency: Drop[S] | Overestimate[S] | None
    classes: bool = field(default=False, repr=False)
    overestimates: Sequence[Overestimate[S]] = field(default=(), repr=False, compare=False)
    inconsistencies: Sequence[Drop[S] | Overestimate[S]] = field(
        default=(), repr=False, compare=False
    )

    def __str__(self) -> str:
        lines = [
            f"admissible  {_verdict(self.admissible, self.overestimate)}",
            f"consistent  {_verdict(self.consistent, self.inconsistency)}",
        ]
        if self.classes:
            lines.append("One state of each class was checked.")
        return "\n".join(lines)

    def to_dict(self) -> dict[str, object]:
        """The verdicts and every witness, as data that `json.dumps` accepts.

        Returns
        -------
        dict
            With ``admissible``, ``consistent``, ``overestimates`` and ``inconsistencies``.

        Examples
        --------
        >>> import networkx as nx
        >>> check = check_heuristic(nx.DiGraph(["SG"]), {"S": 5, "G": 0}, goal="G")
        >>> check.to_dict()["overestimates"]
        [{'state': 'S', 'estimate': 5, 'distance': 1}]
        """
        return {
            "admissible": self.admissible,
            "consistent": self.consistent,
            "overestimates": list(map(_as_data, self.overestimates)),
            "inconsistencies": list(map(_as_data, self.inconsistencies)),
        }


def _as_data(witness: Drop | Overestimate) -> object:
    if isinstance(witness, Overestimate):
        return json_data(witness._asdict())
    return json_data({**witness.move._asdict(), "before": witness.before, "after": witness.after})


def _verdict(holds: bool | None, witness: object) -> str:
    if holds is None:
        return "unknown"
    return "yes" if holds else f"no: {witness}"


def check_heuristic(
    graph: Source[S],
    heuristic: Heuristic[S] | None = None,
    *,
    start: Start[S] | None = None,
    goal: Goal[S] | None = None,
) -> HeuristicCheck[S]:
    """Test a heuristic, by default the problem's own, on every state and every move.

    It is admissible if it never exceeds the least cost to a goal. It is consistent if it falls
    along no move by more than the move's cost, and is not above 0 at a goal.

    Parameters
    ----------
    graph, start, goal
        As for `analyze`.
    heuristic
        A function of the state, or a mapping from states.

    Returns
    -------
    HeuristicCheck
        The two verdicts, and the worst evidence against each.

    Raises
    ------
    ModelError
        If there is no goal or no heuristic, or the heuristic gives no number.
    LimitError
        If the graph is truncated and shows no fault. It can refute, but not confirm.

    Examples
    --------
    >>> import networkx as nx
    >>> roads = nx.DiGraph()
    >>> roads.add_weighted_edges_from([("S", "A", 1), ("S", "B", 3), ("A", "B", 1), ("B", "G", 3)])
    >>> print(check_heuristic(roads, {"S": 0, "A": 4, "B": 0, "G": 0}, goal="G"))
    admissible  yes
    consistent  no: h falls from 4 at 'A' to 0 at 'B', but the move 'B' costs 1
    """
    arrays = to_arrays(graph, start, goal, asker="check_heuristic")
    arrays.need_goals()
    decoder = arrays.decoder
    if heuristic is None and decoder.problem is not None:
        heuristic = decoder.problem.heuristic
    if heuristic is None:
        raise ModelError("there is no heuristic to check; pass one, or give the Problem one")
    require_room(arrays, 12, 100)
    values = [decoder.caller.estimate(heuristic, decoder.thaw(node)) for node in arrays.states]
    estimates = _as_array(values)
    overestimates = _overestimates(arrays, values, estimates)
    inconsistencies = _inconsistencies(arrays, values, estimates)
    overestimate = next(iter(overestimates), None)
    # A consistent heuristic is admissible, so an overestimate refutes both.
    inconsistency = next(iter(inconsistencies), overestimate)
    if not inconsistency:
        arrays.need_whole("whether the heuristic is admissible and consistent")
    is_unknown = arrays.truncated and not overestimate
    return HeuristicCheck(
        admissible=None if is_unknown else not overestimate,
        consistent=not inconsistency,
        overestimate=overestimate,
        inconsistency=inconsistency,
        classes=decoder.keyed,
        overestimates=overestimates,
        inconsistencies=inconsistencies,
    )


def _as_array(numbers: Sequence[Cost]) -> Ints:
    """Floats if any finite number is one; else a type in which sums are exact."""
    distinct = set(zip(numbers, map(type, numbers), strict=True))
    if any(kind is float and -inf < number < inf for number, kind in distinct):
        return np.array(numbers, np.float64)
    small = all(kind is int and -(2**61) < number < 2**61 for number, kind in distinct)
    return np.array(numbers, np.int64 if small else object)


def _excess(estimates: Ints, bounds: Ints) -> Ints:
    """By how much each estimate is above its bound, or 0 if by no more than rounding."""
    above = np.flatnonzero(estimates > bounds)
    if np.float64 in (estimates.dtype, bounds.dtype):
        pair = estimates[above].astype(float), bounds[above].astype(float)
        above = above[~np.isclose(*pair, rtol=TOLERANCE, atol=0)]
    excess = np.zeros(len(estimates), np.result_type(estimates, bounds))
    excess[above] = estimates[above] - bounds[above]
    return excess


def _overestimates(arrays: Arrays, values: list[Cost], estimates: Ints) -> LazyList[Overestimate]:
    """The worst first, and among equals the nearest to a goal."""
    measure, distances = measured_distances(arrays)
    winnable = np.flatnonzero(distances < np.inf)
    # There are few distinct distances, so only those are turned into exact costs.
    levels, level_of = np.unique(distances[winnable], return_inverse=True)
    costs = list(map(measure.cost, levels))
    excess = _excess(estimates[winnable], _as_array(costs)[level_of])
    places = np.flatnonzero(excess)
    places = places[np.argsort(level_of[places], kind="stable")]
    places = _largest_first(places, excess[places])
    numbers = winnable[places]
    level_of = level_of[places]

    def witness(rank: int) -> Overestimate:
        number = numbers[rank]
        return Overestimate(arrays.states[number], values[number], costs[level_of[rank]])

    return LazyList(len(numbers), witness)


def _inconsistencies(
    arrays: Arrays, values: list[Cost], estimates: Ints
) -> LazyList[Drop | Overestimate]:
    """The moves at fault and then the goals, each with the worst first."""
    moves = _largest_first(*_drops(arrays, estimates))
    goals = np.flatnonzero(arrays.goal & (estimates > 0))
    goals = _largest_first(goals, estimates[goals])

    def witness(rank: int) -> Drop | Overestimate:
        if rank >= len(moves):
            goal = goals[rank - len(moves)]
            return Overestimate(arrays.states[goal], values[goal], 0)
        move = moves[rank]
        before = values[arrays.moves.sources[move]]
        after = values[arrays.moves.targets[move]]
        return Drop(arrays.move(move), before, after)

    return LazyList(len(moves) + len(goals), witness)


def _drops(arrays: Arrays, estimates: Ints) -> tuple[Ints, Ints]:
    """The moves along which the estimate falls by more than their cost, and by how much more."""
    moves = arrays.moves
    costs = _as_array(arrays.costs)
    if np.float64 in (costs.dtype, estimates.dtype):
        costs = costs.astype(float)
        estimates = estimates.astype(float)
    faulty = [np.zeros(0, int)]
    excesses = [np.zeros(0, int)]
    for first in range(0, len(moves), _CHUNK):  # in chunks, to bound the memory
        chunk = slice(first, first + _CHUNK)
        bounds = costs[moves.labels[chunk]] + estimates[moves.targets[chunk]]
        excess = _excess(estimates[moves.sources[chunk]], bounds)
        faulty.append(first + np.flatnonzero(excess))
        excesses.append(excess[excess != 0])
    return np.concatenate(faulty), np.concatenate(excesses)


def _largest_first(numbers: Ints, sizes: Ints) -> Ints:
    return numbers[np.argsort(-sizes, kind="stable")]
