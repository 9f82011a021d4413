"""A state space as arrays: what the engines make, and what every analysis reads."""

import dataclasses
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from stategraph.caching import cached_property
from stategraph.errors import LIMITS, Hint, LimitError, ModelError
from stategraph.model import Move, Solution
from stategraph.model.chance import left_to_chance, negative_cost
from stategraph.model.checks.returns import check_returns
from stategraph.model.costs import Cost
from stategraph.model.explicit import not_in_graph
from stategraph.model.freezing import State, T
from stategraph.model.rules import Label
from stategraph.model.text import brief, counted
from stategraph.resources import require_memory
from stategraph.space.decoder import Decoder
from stategraph.space.links import Ints, Links, Mask, distinct_below, mask_of, narrowed
from stategraph.space.provenance import Provenance
from stategraph.space.self_loops import SelfLoops
from stategraph.space.states import States, StateSet
from stategraph.space.target_labels import costs_of, run_labels

_BYTES_A_LOOP = 24  # at the peak of `with_self_loops`


@dataclass(frozen=True, eq=False)
class Arrays:
    """States are known by their number in `states`, and moves by their number in `moves`.

    A method whose name begins with ``need`` raises the error that a user should see, if the arrays
    lack what a question needs.
    """

    states: States
    moves: Links
    """Every move, in rule order. A label is a place in `table`."""
    table: Sequence[Label]
    goal: Mask
    expanded: Mask
    starts: list[int]
    provenance: Provenance
    known_depth: Ints | None = None
    """The `depth`, if an engine has found it already."""
    decoder: Decoder = dataclasses.field(default_factory=Decoder)
    left_out: SelfLoops | None = None
    """The moves that change nothing, unless they are among `moves`."""
    replay: Callable[[Solution, bool], None] | None = None
    """Checks a path with the real rules, if compiled ones have just made these arrays. A graph has
    none, since what its rules read may have changed."""
    compiles: bool = True
    """Whether a user's predicate may be compiled."""
    ignored: Sequence[Label] | None = None
    """The `table` as it was read, if its probabilities make no chain. A file keeps them."""

    def __len__(self) -> int:
        return len(self.states)

    @cached_property
    def depth(self) -> Ints:
        """The fewest moves from a start, or -1."""
        if self.known_depth is not None:
            return self.known_depth
        return self.moves.steps(self.starts)

    @cached_property
    def open(self) -> Mask:
        """The states that a limit left unexpanded, in whole or in part."""
        if self.provenance.goals_final:
            return ~(self.expanded | self.goal)
        return ~self.expanded

    @cached_property
    def truncated(self) -> bool:
        return self.provenance.universe_cut or bool(self.open.any())

    @property
    def has_goal(self) -> bool:
        """Whether a goal was set, though no state may meet it."""
        return self.provenance.has_goal or bool(self.goal.any())

    @cached_property
    def used_labels(self) -> list[int]:
        """The places in `table` that some move has."""
        return distinct_below(self.moves.labels, len(self.table))

    @cached_property
    def costs(self) -> list[Cost]:
        """The cost of each label."""
        return costs_of(self.table)

    @cached_property
    def has_negative_costs(self) -> bool:
        if all(label.cost >= 0 for label in run_labels(self.table)):
            return False
        return any(self.costs[label] < 0 for label in self.used_labels)

    @property
    def has_distances(self) -> bool:
        """Whether a cheapest path means anything."""
        may_hide_negative_costs = self.provenance.least_cost < 0 and self.truncated
        return not (self.provenance.chance or self.has_negative_costs or may_hide_negative_costs)

    def measurable(self) -> "Arrays":
        """For the best path: by cost if there are distances, and else by the number of moves."""
        return self if self.has_distances else self.at_unit_costs()

    def at_unit_costs(self) -> "Arrays":
        """The same moves with the same numbers, each certain and at a cost of 1."""
        table = [Label(label.action, 1) for label in self.table]
        provenance = dataclasses.replace(self.provenance, chance=None, least_cost=1)
        return dataclasses.replace(self, table=table, provenance=provenance)

    @cached_property
    def edges(self) -> Links:
        """The moves as networkx has them: one for each target, with the label of the cheapest."""
        return self.moves.cheapest(self.costs)

    @cached_property
    def edge_costs(self) -> set[tuple[type, Cost]]:
        """The costs that `edges` have, each with its type, which keeps 1 and 1.0 apart."""
        labels = distinct_below(self.edges.labels, len(self.table))
        costs = list(map(self.costs.__getitem__, labels))
        return set(zip(map(type, costs), costs, strict=True))

    @cached_property
    def actions(self) -> tuple[list[str], Ints]:
        """The distinct actions in `table`, and the place among them of each label's."""
        places: dict[str, int] = {}
        of_label = [places.setdefault(label.action, len(places)) for label in self.table]
        return list(places), np.array(of_label, np.min_scalar_type(len(places)))

    def with_starts(self, starts: Iterable[int]) -> "Arrays":
        return dataclasses.replace(self, starts=list(dict.fromkeys(starts)), known_depth=None)

    def with_goals(self, goal: Mask) -> "Arrays":
        provenance = dataclasses.replace(self.provenance, has_goal=True)
        return dataclasses.replace(self, goal=goal, provenance=provenance)

    def with_self_loops(self, among: Mask | None = None) -> "Arrays":
        """List the self-loops that were left out, of all states or some, after the other moves."""
        if self.left_out is None:
            return self
        size = _BYTES_A_LOOP * self.left_out.total
        require_memory(size, "listing the moves that change nothing", "pass ", LIMITS)
        loops = self.left_out.links(self.everything() if among is None else among)
        moves = self.moves.followed_by(loops.relabelled(narrowed(loops.labels + len(self.table))))
        table = [*self.table, *self.left_out.table]
        return dataclasses.replace(self, moves=moves, table=table, left_out=None)

    def where(
        self, predicate: Callable[[State], object], what: str, among: Mask | None = None
    ) -> Mask:
        """Marks the states, of all or of those `among`, for which a user's predicate is true."""
        if among is None:
            among = self.everything()
        if among.any() and (marks := self.tested(predicate)) is not None:
            marks = marks & among
        else:
            marks = among.copy()
            nodes = self.states.take(np.flatnonzero(among))
            answers = (self.decoder.holds(predicate, node, what) for node in nodes)
            marks[among] = np.fromiter(answers, np.bool_)
        if not marks.any():
            check_returns(self.decoder.problem, predicate, what)
        return marks

    def values(self, function: Callable[[State], T], what: str) -> list[T]:
        """What a user's function gives for each state."""
        are_nodes = self.decoder.states_are_nodes
        states = self.states if are_nodes else self.own_states(np.arange(len(self)))
        return list(self.decoder.caller.each(function, states, what, are_frozen=are_nodes))

    def tested(self, predicate: Callable[[State], object]) -> Mask | None:
        """Marks the states for which a predicate is true, if it can be compiled."""
        return self.states.tested(predicate) if self.compiles else None

    def own_states(self, numbers: Ints) -> Iterator[State]:
        """The states with these numbers in the user's own types. They may be the graph's own."""
        return self.states.take_own(numbers, self.decoder.thaw)

    def find(self, state: State) -> int | None:
        """The number of the node that stands for a state."""
        return self.decoder.locate(state, self.states.find)

    def number(self, state: State, what: str = "state") -> int:
        """Like `find`, but a state that is not in the graph is a `ModelError`."""
        number = self.find(state)
        if number is None:
            raise not_in_graph(state, what, self.states)
        return number

    def marking(self, numbers: Ints | list[int]) -> Mask:
        """Marks the states with these numbers."""
        return mask_of(numbers, len(self))

    def everything(self) -> Mask:
        """Marks all the states."""
        return np.ones(len(self), np.bool_)

    def subset(self, members: Mask) -> StateSet:
        """The marked states, as a set for the user."""
        return self.set_of(np.flatnonzero(members))

    def set_of(self, numbers: Ints) -> StateSet:
        """The states with these numbers, which must rise, as a set for the user."""
        return StateSet(self.states, self.find, numbers)

    def move(self, number: int) -> Move:
        """A move between nodes."""
        source = int(np.searchsorted(self.moves.offsets, number, side="right")) - 1
        action, cost = self.table[self.moves.labels[number]]
        return Move(self.states[source], action, self.states[self.moves.targets[number]], cost)

    def moves_from(self, number: int) -> list[Move]:
        """Every move from a state, between nodes."""
        source = self.states[number]
        targets = self.neighbours(number)
        return [Move(source, action, target, cost) for target, (action, cost) in targets]

    def neighbours(self, number: int) -> Iterator[tuple[State, Label]]:
        """The target's node and the label of each move from a state."""
        targets, labels = self._row(self.moves, number)
        return zip(self.states.take(targets), labels, strict=True)

    def labelled(self, links: Links, number: int) -> Iterator[tuple[int, Label]]:
        """The target and the label of each link from a state, in `moves` or in their reverse."""
        targets, labels = self._row(links, number)
        return zip(targets.tolist(), labels, strict=True)

    def _row(self, links: Links, number: int) -> tuple[Ints, Iterator[Label]]:
        row = slice(links.offsets[number], links.offsets[number + 1])
        return links.targets[row], map(self.table.__getitem__, links.labels[row].tolist())

    def need_starts(self) -> list[int]:
        if not self.starts:
            raise ModelError("this graph has no start; pass ", Hint("start=", "--start"))
        return self.starts

    def need_goals(self) -> Ints:
        if not self.has_goal:
            raise ModelError(
                "this graph has no goal; pass ",
                Hint("goal=", "--goal"),
                ", or give the Problem one",
            )
        return np.flatnonzero(self.goal)

    def need_no_chance(self, asker: str) -> None:
        """For an answer that would let the player choose the dice."""
        if self.provenance.chance:
            raise left_to_chance(asker, "some of these moves are left to chance")

    def need_sound_probabilities(self) -> None:
        """For an answer that rests on them."""
        if self.provenance.chance_fault:
            raise ModelError(self.provenance.chance_fault)

    def need_plain_moves(self, asker: str) -> None:
        """For an answer that rests on distances."""
        self.need_no_chance(asker)
        if self.has_negative_costs:
            is_negative = np.array(self.costs) < 0
            source, action, _, cost = self.move(int(is_negative[self.moves.labels].argmax()))
            raise negative_cost(asker, f"{action!r} from {brief(source)}", cost)

    def need_self_loops(self, question: str) -> None:
        """For an answer that the moves which change nothing could change."""
        if self.provenance.self_loops_lost:
            raise ModelError(
                f"{question} depends on the moves that change nothing, and this graph was saved by "
                "a version of stategraph that did not keep them; explore the problem again"
            )

    def need_whole(self, question: str) -> None:
        """For an answer that any unexpanded state could change."""
        if self.truncated:
            raise self.unknown(question)

    def need_expanded(self, states: Mask, question: str) -> None:
        """For an answer that further moves from these states could change."""
        if self.open[states].any():
            raise self.unknown(question)

    def unknown(self, question: str) -> LimitError:
        """The error for a question that truncation leaves open."""
        final = Hint(", or drop expand_goals=False", ", or drop --final-goals")
        return LimitError(
            f"{question} cannot be known: the graph is truncated at {counted(len(self), 'state')}, "
            f"with {int(self.open.sum()):,} not expanded. Raise or drop ",
            Hint(
                "max_states, max_depth and max_seconds",
                "--max-states, --max-depth and --max-seconds",
            ),
            final if self.provenance.goals_final else "",
        )
