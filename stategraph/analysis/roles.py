"""Which actions a solution cannot do without, and which it cannot use."""

from typing import Literal

import numpy as np

from stategraph.analysis.goals import in_play_mask
from stategraph.analysis.moves import changing, without_key
from stategraph.analysis.paths import Bottlenecks
from stategraph.analysis.structure import require_room
from stategraph.engines.sources import Source, to_arrays
from stategraph.model.definition import Goal, Start
from stategraph.model.freezing import S
from stategraph.space.arrays import Arrays
from stategraph.space.links import Links, Mask, distinct_below, first_places
from stategraph.space.optimal import Optimal

ActionRole = Literal["needed", "optional", "useless"]

_QUESTION = "the roles of the actions"
_FEW = 8  # actions, which are quicker to try one by one


def action_roles(
    graph: Source[S],
    *,
    optimal: bool = False,
    start: Start[S] | None = None,
    goal: Goal[S] | None = None,
) -> dict[str, ActionRole]:
    """Whether each action is in every solution, in some, or in none.

    A solution may take any detour, so an action that can be undone is seldom useless.

    Parameters
    ----------
    graph, start, goal
        As for `analyze`.
    optimal
        Count only the optimal solutions. A model with chance or negative costs has none.

    Returns
    -------
    dict
        From each rule's name, and each other action that changes a state, to ``"needed"``,
        ``"optional"`` or ``"useless"``. With no solution, all are useless.

    Raises
    ------
    ModelError
        If there is no start or no goal, or the graph was explored with a ``key``. A problem is
        explored without its key.
    LimitError
        If an unexpanded state could hide a solution.

    Examples
    --------
    >>> import stategraph as sg
    >>> rules = {"add 2": lambda n: n + 2, "add 3": lambda n: n + 3, "add 4": lambda n: n + 4,
    ...          "add 6": lambda n: n + 6}
    >>> action_roles(sg.Problem(0, rules, goal=7, forbid=lambda n: n > 7))
    {'add 2': 'optional', 'add 3': 'needed', 'add 4': 'optional', 'add 6': 'useless'}
    """
    asker = "action_roles(optimal=True)" if optimal else None
    arrays = to_arrays(without_key(graph, "action_roles"), start, goal, asker=asker)
    arrays.need_goals()
    require_room(arrays, 32)
    names, action_of_label = arrays.actions
    moves = changing(arrays)
    useful, starts = _optimal_moves(arrays) if optimal else _useful_moves(arrays, moves)
    useful = useful.relabelled(action_of_label[useful.labels])
    roles: dict[str, ActionRole] = dict.fromkeys(arrays.provenance.rules or (), "useless")
    # In order of their first moves, since a graph's table of labels may be in any order.
    first_move = first_places(action_of_label[moves.labels], len(names))
    for action in np.argsort(first_move)[: np.count_nonzero(first_move < len(moves))].tolist():
        roles[names[action]] = "useless"
    for action in distinct_below(useful.labels, len(names)):
        roles[names[action]] = "optional"
    for action in _needed(useful, starts, arrays.goal):
        roles[names[action]] = "needed"
    return roles


def _useful_moves(arrays: Arrays, moves: Links) -> tuple[Links, list[int]]:
    """The moves that are in some solution, and the starts."""
    in_play = in_play_mask(arrays, _QUESTION)
    is_useful = moves.leaving(in_play) & (in_play | arrays.goal)[moves.targets]
    return moves.where(is_useful), arrays.starts


def _optimal_moves(arrays: Arrays) -> tuple[Links, list[int]]:
    """The moves that are in some optimal solution, and the starts of those."""
    best = Optimal(arrays, arrays.goal)
    if not best.complete:
        raise arrays.unknown(_QUESTION)
    return best.links.relabelled(arrays.moves.labels[best.links.labels]), best.starts


def _needed(links: Links, starts: list[int], goals: Mask) -> set[int]:
    """The labels that every path has. Each path that is found rules out all that it lacks."""
    if (path := links.shortest(starts, goals)) is None:
        return set()
    candidates = set(links.labels[path.moves].tolist())
    needed = set[int]()
    if len(candidates) > _FEW:
        local, needed = _into_one_state(links, starts, goals)
        candidates -= local
    while candidates:
        label = candidates.pop()
        if path := links.disabling(links.labels == label).shortest(starts, goals):
            candidates &= set(links.labels[path.moves].tolist())
        else:
            needed.add(label)
    return needed


def _into_one_state(links: Links, starts: list[int], goals: Mask) -> tuple[set[int], set[int]]:
    """The labels whose links all have one target, as on a map, and those of them that are needed.

    Each such label gets a new state, through which its links go on to their target. The label is
    needed if that state is a bottleneck, so one search decides them all.
    """
    target_of = np.full(int(links.labels.max()) + 1, -1, np.int32)
    target_of[links.labels] = links.targets
    has_other_target = target_of[links.labels] != links.targets
    target_of[links.labels[has_other_target]] = -1
    is_local = target_of >= 0
    local = np.flatnonzero(is_local)
    if not len(local):
        return set(), set()
    new_state = links.size + np.cumsum(is_local, dtype=np.int32) - 1
    targets = np.where(is_local[links.labels], new_state[links.labels], links.targets)
    targets = np.append(targets, target_of[local])
    offsets = np.append(links.offsets, len(links) + 1 + np.arange(len(local)))
    ends = np.append(goals, np.zeros(len(local), np.bool_))
    passed = Bottlenecks(Links(offsets, targets, targets), starts, ends).states
    needed = local[passed[passed >= links.size] - links.size]
    return set(local.tolist()), set(needed.tolist())
