"""From a graph's nodes to the user's own states, and back."""

from collections.abc import Callable, Hashable, Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field

from stategraph.caching import cached_property
from stategraph.errors import ModelError
from stategraph.model.caller import Caller
from stategraph.model.definition import Definition
from stategraph.model.freezing import State, T, freeze, look_up

Thaw = Callable[[Hashable], State]


class Originals(dict[Hashable, State]):
    """The states that differ from their nodes. Called with a node, it gives the state."""

    def __call__(self, node: Hashable) -> State:
        return self.get(node, node) if self else node  # an empty dict spares the hashing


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
    """Turns nodes into the user's states, and finds the node of a state.

    The default is that of a written-out graph, whose nodes are its states.
    """

    problem: Definition | None = None
    thaw: Thaw = field(default_factory=Originals)
    """Gives a node's state in the user's own type. It may be the graph's own object, so call the
    user's functions on it through `caller`, which copies it."""
    keyed: bool = False
    """Each node stands for a class of states."""
    classes: Mapping[Hashable, Hashable] = field(default_factory=dict)
    """The node for each key."""
    copies: bool = False
    """The states came from the rules of a problem that is no longer at hand."""

    def __reduce__(self) -> tuple[object, ...]:
        return Decoder, (None, self.thaw, self.keyed, {}, self.from_rules)

    def __deepcopy__(self, memo: object) -> "Decoder":
        return self

    @property
    def from_rules(self) -> bool:
        """Whether a problem made the states, be it still at hand or not."""
        return self.copies or self.problem is not None

    @property
    def states_are_nodes(self) -> bool:
        """Whether each state is its own node, and so cannot be changed."""
        return type(self.thaw) is Originals and not self.thaw

    @cached_property
    def caller(self) -> Caller:
        return Caller(self.problem, copies=self.from_rules)

    def need_problem(self, purpose: str) -> Definition:
        """The problem, or an error that says what it was wanted for."""
        if self.problem is None:
            raise ModelError(
                f"{purpose} needs the rules, and this graph has none (a pickled, loaded or "
                "relabelled graph leaves them behind); explore the problem again"
            )
        return self.problem

    def locate(self, state: State, find: Callable[[Hashable], T | None]) -> T | None:
        """What `find` gives for the node that stands for a state."""
        found = look_up(state, find)
        if found is not None:
            return found
        if not self.keyed:
            node = look_up(state, self._outdated.get)
            return None if node is None else find(node)
        self.need_problem("finding the class of a state")
        key = self.caller.identity(state)
        return find(self.classes[key]) if key in self.classes else None

    @cached_property
    def _outdated(self) -> dict[Hashable, Hashable]:
        """The nodes whose states no longer freeze to them, by what those freeze to now.

        A class's equality may have changed since the graph was pickled or saved.
        """
        nodes = {}
        if self.copies and type(self.thaw) is Originals:
            for node, state in self.thaw.items():
                with suppress(ModelError):
                    if (frozen := freeze(state)) != node:
                        nodes[frozen] = node
        return nodes

    def state(self, node: Hashable) -> State:
        """A node's state, as a copy that the user may keep."""
        return self.caller.copy(self.thaw(node))

    def holds(self, predicate: Callable[[State], object], node: Hashable, what: str) -> bool:
        return self.caller.holds(predicate, self.thaw(node), what)

    def printed(self, node: Hashable) -> str:
        """A node as text: by the problem's `show`, if it has one."""
        return str(self.caller.shown(None, self.thaw(node)))
