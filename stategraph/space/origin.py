"""What a graph remembers of the problem that it came from."""

import dataclasses
from collections.abc import Callable, Hashable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from stategraph.errors import ModelError
from stategraph.model import Board, Problem
from stategraph.model.costs import Cost
from stategraph.model.freezing import State, T, look_up
from stategraph.model.runner import Caller, Runner


class Originals(dict[Any, State]):
    """The states that differ from their nodes. Called with a node, it gives the state."""

    def __call__(self, node: Hashable) -> State:
        return self.get(node, node)


@dataclass(frozen=True, eq=False)
class Origin:
    """All but `problem` and `classes` survives a pickle."""

    problem: Problem | None = None
    name: str | None = None
    engine: str | None = None
    rules: tuple[str, ...] | None = None
    """The rules' names, unless the moves came from `successors` or a written-out graph."""
    has_goal: bool = False
    goals_final: bool = False
    """Goals were left unexpanded on purpose."""
    universe_cut: bool = False
    """A limit kept out some of the universe."""
    keyed: bool = False
    """Each node stands for a class of states."""
    least_cost: Cost = 0
    """No move costs less, not even one from a state that was never expanded."""
    thaw: Callable[[Hashable], State] = field(default_factory=Originals)
    """Gives a node's state in the user's own type."""
    classes: Mapping[Hashable, Hashable] = field(default_factory=dict)
    """The node for each key."""

    def __reduce__(self) -> tuple[Any, ...]:
        bare = dataclasses.replace(self, problem=None, classes={})
        return Origin, tuple(getattr(bare, part.name) for part in dataclasses.fields(self))

    def __deepcopy__(self, memo: object) -> "Origin":
        return self

    @cached_property
    def caller(self) -> Caller:
        """Calls a user's function on a state from `thaw`."""
        return Runner(self.problem) if self.problem else Caller(explicit=self.engine is None)

    def need_problem(self, purpose: str) -> Problem:
        if self.problem is None:
            raise ModelError(
                f"{purpose} needs the rules, and this graph has none (a pickled or loaded graph "
                "leaves them behind); explore the problem again"
            )
        return self.problem

    def locate(self, state: State, find: Callable[[Hashable], T | None]) -> T | None:
        """What `find` gives for the node that stands for a state."""
        found = look_up(state, find)
        if found is not None or not self.keyed:
            return found
        key = Runner(self.need_problem("finding the class of a state")).identity(state)
        return find(self.classes[key]) if key in self.classes else None

    def shown(self, node: Hashable, show: Callable[[State], Any] | None = None) -> str | Board:
        """A node by `show`, else by the problem's `show`, else as text."""
        show = show or (self.problem.show if self.problem else None)
        return self.caller.shown(show, self.thaw(node))
