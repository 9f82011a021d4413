"""From a graph's nodes to the user's own states, and back."""

from collections.abc import Callable, Hashable, Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field

from stategraph.caching import cached_property
from stategraph.errors import ModelError
from stategraph.model import Board
from stategraph.model.caller import Caller
from stategraph.model.definition import Definition
from stategraph.model.freezing import State, T, freeze, look_up

Thaw = Callable[[Hashable], State]


class Originals(dict[Hashable, State]):
    """The states that differ from their nodes. Called with a node, it gives the state."""

    def __call__(self, node: Hashable) -> State:
        return self.get(node, node) if self else node


@dataclass(frozen=True, eq=False)
class Rebuilt:
    """Like `Originals`, but each state is made when it is asked for."""

    nodes: Iterable[Hashable]
    state_of: Thaw

    def __call__(self, node: Hashable) -> State:
        return self.state_of(node)

    def items(self) -> Iterable[tuple[Hashable, State]]:
        return ((node, self.state_of(node)) for node in self.nodes)

    def __reduce__(self) -> tuple[object, ...]:
        return Originals, (list(self.items()),)


@dataclass(frozen=True, eq=False)
class Decoder:
    """By default, that of a written-out graph, whose nodes are its states."""

    problem: Definition | None = None
    thaw: Thaw = field(default_factory=Originals)
    """Gives a node's state in the user's own type. Hand it to their functions by `caller`."""
    keyed: bool = False
    """Each node stands for a class of states."""
    classes: Mapping[Hashable, Hashable] = field(default_factory=dict)
    """The node for each key."""
    copies: bool = False
    """Where there is no problem to tell: the states came from rules, so functions get copies."""

    def __reduce__(self) -> tuple[object, ...]:
        return Decoder, (None, self.thaw, self.keyed, {}, self.from_rules)

    def __deepcopy__(self, memo: object) -> "Decoder":
        return self

    @property
    def from_rules(self) -> bool:
        """Whether a problem made the states, be it still at hand or not."""
        return self.copies or self.problem is not None

    @cached_property
    def caller(self) -> Caller:
        return Caller(self.problem, copies=self.from_rules)

    def need_problem(self, purpose: str) -> Definition:
        if self.problem is None:
            raise ModelError(
                f"{purpose} needs the rules, and this graph has none (a pickled, loaded or "
                "relabelled graph leaves them behind); explore the problem again"
            )
        return self.problem

    def locate(self, state: State, find: Callable[[Hashable], T | None]) -> T | None:
        """What `find` gives for the node that stands for a state."""
        found = look_up(state, find)
        if found is None and not self.keyed and (node := look_up(state, self._outdated.get)):
            return find(node)
        if found is not None or not self.keyed:
            return found
        self.need_problem("finding the class of a state")
        key = self.caller.identity(state)
        return find(self.classes[key]) if key in self.classes else None

    @cached_property
    def _outdated(self) -> dict[Hashable, Hashable]:
        """The nodes of a pickle or a file whose states now have other twins, by those twins."""
        nodes = {}
        for node, state in (
            self.thaw.items() if self.copies and type(self.thaw) is Originals else ()
        ):
            with suppress(ModelError):
                if (twin := freeze(state)) != node:
                    nodes[twin] = node
        return nodes

    def state(self, node: Hashable) -> State:
        """A node's state, as a copy that the user may keep."""
        return self.caller.copy(self.thaw(node))

    def holds(self, predicate: Callable[[State], object], node: Hashable, what: str) -> bool:
        return self.caller.holds(predicate, self.thaw(node), what)

    def shown(self, node: Hashable, show: Callable[[State], object] | None = None) -> str | Board:
        """A node by `show`, else by the problem's `show`, else as text."""
        return self.caller.shown(show, self.thaw(node))
