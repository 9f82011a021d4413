"""The one place where a problem's rules are run.

An `Expander` gives the moves from a state, in four ways:

             self-loops   forbidden moves   shown to the checks
`candidates`   if kept          yes                 yes
`expand`       if kept          no                  yes
`every_move`     yes            no                  yes
`moves`        if kept          no                  no

Self-loops are kept if `Expander.self_loops` says so. `labels.py` numbers the actions, and
`checks.monitor` decides which states the checks on the model see.
"""

from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping, Sequence
from itertools import islice
from types import NoneType
from typing import TypeAlias
from weakref import proxy

from stategraph.errors import LimitError, ModelError, StateGraphError
from stategraph.model.any_of import Goals
from stategraph.model.caller import Caller, truth
from stategraph.model.chance import Outcome, Outcomes
from stategraph.model.checks.differences import check_goal_met
from stategraph.model.checks.monitor import Monitor
from stategraph.model.checks.signs import check_result, check_unchanged
from stategraph.model.copying import Copier
from stategraph.model.custody import BATCH, Care, Custody, Linked
from stategraph.model.definition import Definition
from stategraph.model.freezing import State, freeze, is_immutable
from stategraph.model.labels import Labeller
from stategraph.model.neighbors import Neighbors
from stategraph.model.objects import ObjectMoves
from stategraph.model.recognition import Marker, recogniser
from stategraph.model.rules import ITERATORS, NO_MOVES, Child, Rule, given_moves
from stategraph.model.solution import Move
from stategraph.model.text import brief

Known: TypeAlias = Mapping[Hashable, State]
"""For some keys, a *rival*: anything but `None` that stands for the state which the run has."""
IsWanted: TypeAlias = Callable[[State, State, Sequence[State]], object]
"""Whether a child is wanted although it has a rival. It takes both, and the move as given."""

MOST_MOVES = 5_000_000  # from one state
_NO_KEYS: Known = {}


class Expander(Caller):
    """Tests states and gives their successors. `Runner` adds the beginning and the end of a run."""

    def __init__(
        self, problem: Definition, *, self_loops: bool, custody: Custody, asker: str | None = None
    ) -> None:
        """An `asker`, such as "a search", can take neither chance nor negative costs."""
        super().__init__(problem, custody=custody)
        self.asker = asker
        if asker and self.explicit:
            self.explicit.need_plain_moves(asker)
        if self.linked:
            self.custody = Linked(self.linked)
        self.problem = problem
        self.self_loops = self_loops or problem._keeps_self_loops or self.explicit is not None
        self._restores_loops = self_loops  # those that an explored graph has left out
        self.open: set[Hashable] = set()  # expanded nodes of a truncated graph
        self._keyless = problem.key is None
        self._remembers = False
        """Whether `identify` may keep something for each state."""

        states, self.goal_test = Goals.of(problem.goal)
        self.goal_states = {self.identity(state): state for state in states}
        """By their keys."""
        self.goal_name: str = getattr(self.goal_test, "stands_for", "goal")
        """What messages call the test, which may wrap another function of the user's."""

        self.labeller = Labeller(problem, asker)
        self.labels = self.labeller.labels
        self.rules = [
            (rule, rule.when, rule.apply, self._fixed_label(rule)) for rule in problem.rules or ()
        ]
        """Each with its condition, its function, and its label unless its cost is a function."""
        self.successors: Callable[[State], State] | None = _quickest(problem.successors)
        self.usual_type: type = NoneType
        """That of the children which `identify` takes. At first it is one that no child has."""
        self.identify: Marker | None = None
        """Gives a child's key quickly, or raises. It is `None` where a child is its own key."""
        self._surprises = 0

        # With no cycle, a run's states are freed as it ends, and cost the collector nothing.
        self.monitor = Monitor(proxy(self), problem, self.labels)
        self.checks = self.monitor.checks

    def _learn(self, example: State) -> None:
        """Make ready to `identify` children like this one."""
        key = self.problem.key
        self.usual_type = type(example)
        if key is None:
            is_node = self.explicit is not None
            self.identify = None if is_node else recogniser(example, remembers=self._remembers)
            return
        custody = self.custody
        recognise = recogniser(key(self.copy(example)), remembers=self._remembers)

        def identify(child: State) -> Hashable:
            own = key(child if custody.adopt else custody.for_key(child))  # type: ignore[misc]
            return recognise(own) if recognise else own

        self.identify = key if custody.adopt and not recognise else identify

    # Goals and moves

    def is_goal(self, state: State, key: Hashable) -> bool:
        if self.checks.wants_states:
            self.checks.see_key(key)
        if self.goal_states and key in self.goal_states:
            if self._keyless and not self.explicit:
                check_goal_met(self.problem.start, self.goal_states[key], state)
            return True
        test = self.goal_test
        if test is None:
            return False
        # This is `holds`, without the call that a search would pay for at each node.
        lend = self.custody.for_tests
        given = lend(state) if lend else state
        try:
            met = test(given)
            return met is not False and truth(met)
        except Exception as error:
            raise self.failure(self.goal_name, state, error) from error

    def candidates(
        self,
        state: State,
        key: Hashable,
        known: Known = _NO_KEYS,
        is_wanted: IsWanted | None = None,
    ) -> list[Child]:
        """The moves from a state, in rule order. Those to `known` keys may be left out."""
        monitor = self.monitor
        if monitor.unwatched:
            monitor.unwatched -= 1
            return self._generate(state, key, self.self_loops, known, is_wanted)
        moves = self._generate(state, key, True)
        monitor.watch(state, key, moves)
        if known and not is_wanted:
            return [move for move in moves if move[2] not in known]
        return moves if self.self_loops else [move for move in moves if move[2] != key]

    @property
    def expand(self) -> Callable[..., list[Child]]:
        """Like `candidates`, but without the moves that `forbid` blocks."""
        if self.problem.forbid is None:
            return self.candidates
        return lambda *arguments: self._allowed(self.candidates(*arguments))

    def every_move(self, state: State, key: Hashable) -> list[Child]:
        """What `expand` gives, and the self-loops too."""
        moves = self._generate(state, key, True)
        self.monitor.watch(state, key, moves)
        return self._allowed(moves)

    def moves(self, state: State, key: Hashable, *, every: bool = False) -> list[Child]:
        """What `expand` gives, or else `every_move`, unseen by the checks."""
        return self._allowed(self._generate(state, key, every or self.self_loops))

    def as_move(self, source: State, child: Child) -> Move:
        """A move in the form that a user sees."""
        label, target, _ = child
        action, cost = self.labels[label].leading_to(target)
        return Move(source, action, target, cost)

    def left_out(self, node: Hashable) -> list[int]:
        """The labels of the self-loops that a graph remembers, unless they come as moves."""
        if self.explicit is None or self._restores_loops:
            return []
        return [self.labeller.number(*label) for label in self.explicit.left_out(node)]

    def _allowed(self, moves: list[Child]) -> list[Child]:
        if self.problem.forbid is None:
            return moves
        allowed = []
        for move in moves:
            if self.rejects(*move[:2]):
                self.custody.drop(move[1])
            else:
                allowed.append(move)
        return allowed

    def rejects(self, label: int, child: State) -> bool:
        """Whether `forbid` blocks a move. To block an outcome would leave a gap in the odds."""
        if not self.forbidden(child):
            return False
        if type(outcome := self.labels[label]) is Outcome:
            raise ModelError(
                f"forbid rejects {brief(child)}, which is an outcome of {outcome.action!r}. Chance "
                "cannot be forbidden: leave the move out, or let that state be a dead end"
            )
        return True

    # Running the rules

    # One function, because a search spends its time here, and would pay for a call at each move.
    def _generate(  # noqa: C901
        self,
        state: State,
        key: Hashable,
        self_loops: bool,
        known: Known = _NO_KEYS,
        is_wanted: IsWanted | None = None,
    ) -> list[Child]:
        """Run the rules. A child that is not wanted is neither labelled nor taken into custody."""
        custody = self.custody
        adopt = custody.adopt
        lender = custody.for_rules
        identify = self.identify
        usual = self.usual_type if adopt or known else None  # or else it would only be done twice
        labeller = self.labeller
        moves = []
        given: Iterable[Sequence[State]]
        rest = NO_MOVES
        try:
            if not self.successors:
                given = self._by_rules(state, lender(state) if lender else None)
            elif lender:
                given = self.given(state, lender(state))
            else:
                given = self.successors(custody.ledger.lend(state) if custody.watches else state)
            if self.successors and type(given) is not list:  # it may be endless
                rest = given if type(given) in ITERATORS else iter(given_moves(given, state))
                given = islice(rest, MOST_MOVES)
            for move in given:
                try:
                    child = move[1]
                    child_key = None
                    if type(child) is usual:
                        child_key = identify(child) if identify else child
                        rival = known.get(child_key)
                        if rival is not None and not (is_wanted and is_wanted(rival, child, move)):
                            if labeller.has_numbered_pairs:  # a check on the model needs them all
                                labeller.of_move(move, state)
                            continue
                except Exception:  # the slow way will tell whether that is a fault
                    child_key = None
                is_plain = child_key is not None and type(move) is tuple and len(move) == 2
                label = labeller.of_name.get(move[0]) if is_plain and type(move[0]) is str else None
                if label is None and (label := labeller.of_move(move, state)) is None:
                    continue
                if adopt and child_key is not None:
                    adopt(child)
                elif isinstance(move[1], Outcomes):
                    outcomes = self._outcomes(move[1], label, state)
                    moves += [each for each in outcomes if self_loops or known or each[2] != key]
                    continue
                else:
                    child, child_key = self.received(move[1], label, state, child_key)
                if self_loops or known or child_key != key:  # a run knows its own state
                    moves.append((label, child, child_key))
            for _ in rest:
                raise too_many_moves(state)
        except StateGraphError:
            raise
        except Exception as error:
            if self.problem.successors is None:
                raise
            raise self.failure("successors", state, error) from error
        if custody.watches:
            self.release(state, key)
        elif len(custody.presumed) >= BATCH:
            custody.check_presumed()
        return self._with_what_graph_knows(state, key, moves) if self.explicit else moves

    def _outcomes(self, given: Outcomes, label: int, state: State) -> Iterator[Child]:
        for own, child in zip(*self.labeller.of_chance(label, given, state), strict=True):
            if own is not None:
                yield own, *self.received(child, own, state)

    def given(self, state: State, copy: Copier | None) -> Iterator[Sequence[State]]:
        """The moves from a state, in the form in which `successors` gives them.

        Each function is handed what `copy` makes or, without that, the state itself.
        """
        if self.successors is None:
            return self._by_rules(state, copy)
        successors = self.problem.successors
        if type(successors) is ObjectMoves:
            return successors.moves(state, copy)
        return iter(given_moves(self.successors(copy() if copy else state), state))

    def _by_rules(self, state: State, copy: Copier | None) -> Iterator[Sequence[State]]:
        for rule, when, apply, label in self.rules:
            try:
                met = when is None or when(copy() if copy else state)
                if met is not True and (met is False or not truth(met)):
                    continue
                given = copy() if copy else state
                child = apply(given)
            except Exception as error:
                raise self.failure(f"rule {rule.name!r}", state, error) from error
            if child is None:
                if given is not state and self.monitor.is_busy:  # compiled code would not see it
                    check_unchanged(self.problem, rule, state, given)
            elif type(rule.cost) is int and rule.cost == 1:
                yield rule.name, child
            elif label is None:
                yield rule.name, child, self.price(rule, state, copy() if copy else state)
            else:
                yield rule.name, child, rule.cost

    def _with_what_graph_knows(self, node: State, key: Hashable, moves: list[Child]) -> list[Child]:
        assert self.explicit
        if self.explicit.is_open(node):
            self.open.add(key)
        if self._restores_loops:
            loops = self.explicit.left_out(node)
            moves += [(self.labeller.number(*label), node, key) for label in loops]
        return moves

    def received(
        self, child: State, label: int, state: State, quick_key: Hashable = None
    ) -> tuple[State, Hashable]:
        """The run's own state for a child, and its key. This is the slow way, for any child."""
        if self.explicit:
            return child, self.identity(child)
        if type(child) is not type(state):
            if child is None or isinstance(child, Outcomes):
                raise ModelError(
                    f"an outcome of {self.labels[label].action!r} from {brief(state)} is "
                    f"{brief(child)}, which cannot be a state"
                )
            rule = None if self.problem.rules is None else self.labels[label].action
            check_result(self.problem, rule, state, child)
        own = self.custody.receive(child)
        if quick_key is not None and self._keyless and is_immutable(quick_key):
            return own, quick_key
        is_own_key = own is child and self.custody.care is Care.ALL  # or else it would be a copy
        key = own if is_own_key and self._keyless else self.identity(own)
        if self.custody.adopt:  # `identify` has failed, so the states may have taken another shape
            self._surprises += 1
            if self._surprises.bit_count() == 1 and type(own) is not bool:
                self._learn(own)
        return own, key

    def release(self, state: State, key: Hashable) -> None:
        """A mutable state has been expanded. It may raise `Edited`."""
        custody = self.custody
        if not custody.adopt:
            custody.release(state)
            if not custody.is_on_trial:
                self._learn(state)
            return
        # `key` was called on the state before that was noted, and may have edited it.
        if not self._keyless:
            try:
                is_same = self.identify(state) == key  # type: ignore[misc]
            except Exception:  # it is not of the usual shape
                is_same = False
            if is_same is not True and self.identity(state) != key:
                raise custody.ledger.edited()
        elif custody.ledger.has_odd_class and self.identity(state) not in {key}:
            raise custody.ledger.edited()  # its quick key was no frozen state
        custody.release(state)

    def _fixed_label(self, rule: Rule) -> int | None:
        return None if callable(rule.cost) else self.labeller.number(rule.name, rule.cost)

    def price(self, rule: Rule, state: State, given: State) -> State:
        """What a rule's cost, which is a function, is for a state. It is handed `given`."""
        assert callable(rule.cost)
        try:
            return rule.cost(given)
        except Exception as error:
            raise self.failure(f"the cost of rule {rule.name!r}", state, error) from error

    def check_own_key(self, state: State, key: Hashable) -> None:
        """For a mutable state. If it was trusted to be immutable, its hash may have misled us."""
        if key is state and self._keyless and freeze(state) is not state:
            raise ModelError(
                f"the state {brief(state)} holds an object whose hash differs between equal "
                "objects, or that holds a list; give its class a __hash__ that agrees with its "
                "__eq__"
            )


def _quickest(successors: State) -> State:
    """The function to call on a state that needs no further copy."""
    return successors.moves if type(successors) in (ObjectMoves, Neighbors) else successors


def too_many_moves(state: State) -> LimitError:
    return LimitError(
        f"successors gave more than {MOST_MOVES:,} moves from {brief(state)}; "
        "a state's moves must come to an end"
    )
