"""Which actions a solution cannot do without, and which it cannot use."""

from typing import Literal

import numpy as np

from stategraph.analysis.goals import in_play_mask
from stategraph.analysis.paths import Bottlenecks
from stategraph.analysis.steps import changing, without_key
from stategraph.analysis.structure import require_room
from stategraph.engines.sources import Source, to_arrays
from stategraph.model.definition import Goal, Start
from stategraph.model.freezing import S
from stategraph.space.arrays import Arrays
from stategraph.space.links import Ints, Links, Mask
from stategraph.space.optimal import Optimal

ActionRole = Literal["needed", "optional", "useless"]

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
        Count only the optimal solutions.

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
    arrays = to_arrays(without_key(graph, "action_roles"), start, goal)
    arrays.need_goals()
    require_room(arrays, 32)
    (names, of_label), moves = arrays.actions, changing(arrays)
    links, starts = _optimal_moves(arrays) if optimal else _useful_moves(arrays, moves)
    actions = of_label[links.labels]
    found = (names[place] for place in _distinct(of_label[moves.labels], len(names)))
    roles: dict[str, ActionRole] = dict.fromkeys(
        [*(arrays.provenance.rules or ()), *found], "useless"
    )
    roles.update((names[place], "optional") for place in _distinct(actions, len(names)))
    needed = _needed(Links(links.offsets, links.targets, actions), starts, arrays.goal)
    roles.update((names[place], "needed") for place in needed)
    return roles


def _distinct(numbers: Ints, size: int) -> list[int]:
    held = np.zeros(size, np.bool_)
    held[numbers] = True
    return list(np.flatnonzero(held).tolist())


def _useful_moves(arrays: Arrays, moves: Links) -> tuple[Links, list[int]]:
    in_play = in_play_mask(arrays, "the roles of the actions")
    return moves.where(
        moves.leaving(in_play) & (in_play | arrays.goal)[moves.targets]
    ), arrays.starts


def _optimal_moves(arrays: Arrays) -> tuple[Links, list[int]]:
    best = Optimal(arrays, arrays.goal)
    if not best.complete:
        raise arrays.unknown("the roles of the actions")
    links = best.links
    return Links(links.offsets, links.targets, arrays.moves.labels[links.labels]), best.starts


def _needed(links: Links, starts: list[int], goals: Mask) -> set[int]:
    """The labels that every path has. Each path that is found rules out all that it lacks."""
    if (path := links.shortest(starts, goals)) is None:
        return set()
    doubtful = set(links.labels[path.moves].tolist())
    needed = set[int]()
    if len(doubtful) > _FEW:
        local, needed = _into_one_state(links, starts, goals)
        doubtful -= local
    while doubtful:
        label = doubtful.pop()
        # A link that leads back to its source is as good as gone, and keeps its number.
        targets = np.where(links.labels == label, links.sources, links.targets)
        if path := Links(links.offsets, targets, links.labels).shortest(starts, goals):
            doubtful &= set(links.labels[path.moves].tolist())
        else:
            needed.add(label)
    return needed


def _into_one_state(links: Links, starts: list[int], goals: Mask) -> tuple[set[int], set[int]]:
    """The labels whose links all have one target, as on a map, and those of them that are needed.

    Each gets a state of its own before that target, and is needed if that is a bottleneck.
    """
    target = np.full(int(links.labels.max()) + 1, -1, np.int32)
    target[links.labels] = links.targets
    target[links.labels[target[links.labels] != links.targets]] = -1
    local = np.flatnonzero(target >= 0)
    if not len(local):
        return set(), set()
    target_of_own = target[local]
    own = links.size + np.cumsum(target >= 0, dtype=np.int32) - 1
    targets = np.where(target[links.labels] >= 0, own[links.labels], links.targets)
    targets = np.append(targets, target_of_own)
    offsets = np.append(links.offsets, len(links) + 1 + np.arange(len(local)))
    ends = np.append(goals, np.zeros(len(local), np.bool_))
    passed = Bottlenecks(Links(offsets, targets, targets), starts, ends).states
    return set(local.tolist()), set(local[passed[passed >= links.size] - links.size].tolist())
