"""The named strategies, each a frontier with its usual way of pruning."""

from collections.abc import Callable
from functools import partial
from operator import attrgetter
from typing import Literal, NamedTuple

from stategraph.errors import Hint, OptionError, check_choice, check_limit, option
from stategraph.model.costs import rounded
from stategraph.model.text import brief
from stategraph.traversal.frontiers import (
    Beam,
    BestChild,
    Frontier,
    Order,
    Queue,
    Rank,
    SortedStack,
    Stack,
    TwoSided,
    by_priority,
)
from stategraph.traversal.node import Node
from stategraph.traversal.pruning import Policy, Prune, cheapest

StrategyName = Literal[
    "bfs",
    "dfs",
    "ucs",
    "greedy",
    "astar",
    "iddfs",
    "idastar",
    "beam",
    "hill_climbing",
    "bidirectional",
]
GoalTest = Literal["expand", "generate"]

MEASURES = {"g": "cost", "h": "h", "f": "f"}
"""The attribute of a node that holds each."""

_WIDTH = Hint("width", "--beam-width")


class Strategy(NamedTuple):
    name: str
    frontier: Callable[[Order], Frontier]
    """Makes an empty frontier, given the order of nodes that tie."""
    prune: Prune
    measures: str = ""
    """Which of g, h and f matter. The last one sets the order."""
    bound: Literal["depth", "f"] | None = None
    """What is bounded, if the search is repeated with a rising bound."""
    policy: Callable[[], Policy] | None = None
    """A way of pruning that has no name, in place of `prune`."""
    ranks: bool = False
    """The frontier sorts nodes by a priority, and so breaks ties itself."""


def _queue(ties: Order) -> Frontier:
    return Queue()


def _stack(ties: Order) -> Frontier:
    return Stack()


def _by(attribute: str) -> Callable[[Order], Frontier]:
    return partial(by_priority, attrgetter(attribute))


def _f(node: Node) -> Rank:
    return node.cost + node.h  # type: ignore[operator]


STRATEGIES = {
    strategy.name: strategy
    for strategy in [
        Strategy("bfs", _queue, "seen"),
        Strategy("dfs", _stack, "expanded"),
        Strategy("ucs", _by("cost"), "best", "g", ranks=True),
        Strategy("greedy", _by("h"), "seen", "h", ranks=True),
        Strategy("astar", partial(by_priority, _f), "best", "ghf", ranks=True),
        Strategy("iddfs", _stack, "path", bound="depth"),
        Strategy("idastar", _stack, "path", "ghf", bound="f"),
        Strategy("beam", partial(Beam, 1), "seen", "h", ranks=True),  # see `as_strategy`
        Strategy("hill_climbing", BestChild, "expanded", "h", ranks=True),
        Strategy("bidirectional", TwoSided, "best", "g", ranks=True),
    ]
}


def _cost_then_moves(node: Node) -> Rank:
    return rounded(node.cost), node.depth


BY_COST_THEN_MOVES = STRATEGIES["ucs"]._replace(
    frontier=partial(by_priority, _cost_then_moves), policy=partial(cheapest, then_shortest=True)
)
"""For `solve`. Of the cheapest solutions, it finds one with the fewest moves."""


def as_strategy(
    strategy: StrategyName | Frontier, width: int | None = None, backtrack: bool = False
) -> Strategy:
    if width is not None and strategy != "beam":
        raise OptionError(_WIDTH, " applies only to beam")
    if backtrack and strategy != "hill_climbing":
        raise OptionError(option("backtrack"), " applies only to hill_climbing")
    if not isinstance(strategy, str):
        return _of_frontier(strategy)
    check_choice("strategy", strategy, STRATEGIES)
    named = STRATEGIES[strategy]
    if strategy == "beam":
        if width is None:
            raise OptionError("beam needs ", _WIDTH, ", the number of nodes to keep at each depth")
        return named._replace(frontier=partial(Beam, check_limit("width", width, 1)))
    if backtrack:
        return named._replace(frontier=SortedStack)
    return named


def _of_frontier(frontier: Frontier) -> Strategy:
    if isinstance(frontier, type):
        made = f"{frontier.__name__}()"
        way = Hint(f"pass {made}", f"write frontier = {made} in the file, and name that")
        raise OptionError("the strategy is a class; ", way)
    if not isinstance(frontier, Frontier) or isinstance(frontier, set):
        raise OptionError(
            f"strategy must be one of {', '.join(STRATEGIES)}, or a frontier with add(nodes), "
            f"pop(), __len__ and __iter__, not {brief(frontier)}"
        )
    if len(frontier):
        raise OptionError("the frontier still holds nodes; pass a new one to each search")
    measures = getattr(frontier, "measures", "")
    # Each letter must be known, and come only once.
    if not isinstance(measures, str) or len(MEASURES.keys() & measures) != len(measures):
        raise OptionError(
            f"a frontier's measures are some of the letters 'ghf', not {brief(measures)}"
        )
    return Strategy(type(frontier).__name__, lambda ties: frontier, "seen", measures)
