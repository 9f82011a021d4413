"""The named strategies, each a frontier with its usual way of pruning."""

from collections.abc import Callable
from functools import partial
from operator import attrgetter
from typing import Literal, NamedTuple

from stategraph.errors import OptionError, check_choice
from stategraph.model.text import brief
from stategraph.traversal.frontiers import Frontier, Priority, Queue, Stack
from stategraph.traversal.pruning import Policy, Prune

StrategyName = Literal["bfs", "dfs", "ucs", "greedy", "astar", "iddfs", "idastar"]
GoalTest = Literal["expand", "generate"]
Ties = Literal["oldest", "newest"]

MEASURES = {"g": "cost", "h": "h", "f": "f"}
"""The attribute of a node that holds each."""


class Strategy(NamedTuple):
    name: str
    frontier: Callable[[], Frontier]
    prune: Prune
    measures: str = ""
    """Which of g, h and f matter. The last one sets the order."""
    bound: str | None = None
    """What is bounded, if the search is repeated with a rising bound."""
    policy: Callable[[], Policy] | None = None
    """A way of pruning that has no name, in place of `prune`."""


STRATEGIES = {
    strategy.name: strategy
    for strategy in [
        Strategy("bfs", Queue, "seen"),
        Strategy("dfs", Stack, "expanded"),
        Strategy("ucs", partial(Priority, attrgetter("cost")), "best", "g"),
        Strategy("greedy", partial(Priority, attrgetter("h")), "seen", "h"),
        Strategy("astar", partial(Priority, attrgetter("f")), "best", "ghf"),
        Strategy("iddfs", Stack, "path", bound="depth"),
        Strategy("idastar", Stack, "path", "ghf", bound="f"),
    ]
}


def as_strategy(strategy: StrategyName | Frontier) -> Strategy:
    if isinstance(strategy, str):
        check_choice("strategy", strategy, STRATEGIES)
        return STRATEGIES[strategy]
    if isinstance(strategy, type):
        raise OptionError(f"the strategy is a class; pass {strategy.__name__}()")
    if not isinstance(strategy, Frontier) or isinstance(strategy, set):
        raise OptionError(
            f"strategy must be one of {', '.join(STRATEGIES)}, or a frontier with add(nodes), "
            f"pop(), __len__ and __iter__, not {brief(strategy)}"
        )
    if len(strategy):
        raise OptionError("the frontier still holds nodes; pass a new one to each search")
    return Strategy(type(strategy).__name__, lambda: strategy, "seen")
