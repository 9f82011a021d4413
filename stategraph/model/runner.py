"""The one place where a problem's rules are run.

A `Runner` gives the moves from a state, in four ways:

             self-loops   forbidden moves   shown to the checks
`candidates`   if kept          yes                 yes
`expand`       if kept          no                  yes
`every_move`     yes            no                  yes
`moves`        if kept          no                  no

Self-loops are kept if `Runner.self_loops` says so. `labels.py` numbers the actions, and
`checks.monitor` decides which states the checks on the model see.
"""

from collections.abc import Callable, Container, Hashable, Iterator, Sequence
from itertools import islice
from types import NoneType

from stategraph.caching import cached_property
from stategraph.errors import LimitError, ModelError, StateGraphError
from stategraph.model.any_of import Goals
from stategraph.model.caller import Caller, truth
from stategraph.model.checks.merges import Behaviour, Examine, MergeCheck, Successor, check_goal_met
from stategraph.model.checks.monitor import Monitor
from stategraph.model.checks.signs import check_result, check_unchanged
from stategraph.model.definition import Definition
from stategraph.model.freezing import ATOMS, State, freeze, is_immutable
from stategraph.model.labels import Labeller
from stategraph.model.rules import Child, Rule, given_moves
from stategraph.model.solution import Move
from stategraph.model.text import brief

MOST_MOVES = 5_000_000  # from one state
_NO_KEYS: frozenset[Hashable] = frozenset()


class Runner(Caller):
    """One run over a problem: gives successors, and checks the model as it goes.

    With `checked`, the run is one whose answer rests on the states' keys, so its merges are
    checked: by `examine` on workers, if that is given, or else here.
    """

    def __init__(
        self,
        problem: Definition,
        *,
        self_loops: bool = False,
        checked: bool = False,
        examine: Examine | None = None,
    ) -> None:
        super().__init__(problem)
        self.problem = problem
        self.self_loops = self_loops or problem._keeps_self_loops or self.explicit is not None
        self._restores_loops = self_loops  # those that an explored graph has left out
        self.open: set[Hashable] = set()  # expanded nodes of a truncated graph
        self._keyless = problem.key is None

        states, self.goal_test = Goals.of(problem.goal)
        self.goal_states = {self.identity(state): state for state in states}
        """By their keys."""
        self.goal_name: str = getattr(self.goal_test, "stands_for", "goal")
        """What messages call the test, which may wrap another function of the user's."""

        self.labeller = Labeller(problem)
        self.labels = self.labeller.labels
        self._rules = [
            (rule, _with_condition(rule), self.fixed_label(rule)) for rule in problem.rules or ()
        ]

        self._examine_on_workers = examine
        merges = None
        if checked and not (self.explicit and self._keyless):
            merges = MergeCheck(
                examine or self._examine, keyed=not self._keyless, goal=self.goal_name
            )
        self.monitor = Monitor(self, problem, self.labels, merges)
        self.checks = self.monitor.checks
        self._has_begun = False

    # The beginning and the end of a run

    def begin(self) -> dict[Hashable, State]:
        """Check the starts and the goals, and return the distinct starts by their keys."""
        starts: dict[Hashable, State] = {}
        for start in map(self.copy, self.problem.starts):
            key = self.identity(start)
            if self.forbidden(start):
                raise ModelError(f"the start {brief(start)} is forbidden; change start or forbid")
            first = starts.setdefault(key, start)
            if first is not start:
                self.monitor.see_root(first, key)
                self.monitor.see_root(start, key)
        if not self._has_begun:
            self.checks.begin(starts, self.goal_states)
        self._has_begun = True
        return starts

    def finish(self, *, by_cost: bool, complete: bool, solved: bool) -> None:
        """End a run, with a `ModelError` for a mistake in the model that shows only now.

        `by_cost` says that a path to a goal would be chosen by its cost, and `complete` that the
        run has seen the whole space.
        """
        found_nothing = complete and not solved
        is_unsolvable = found_nothing and self.problem.goal is not None
        if complete or not self._examine_on_workers:  # or it would wait for work that is not needed
            self.check_repeats(thorough=is_unsolvable)
        if self.monitor.merges:
            self.monitor.merges.finish(thorough=is_unsolvable)
        # Another test than the goal may well never hold, as when an invariant is never broken.
        is_own_goal = self.goal_name == "goal"
        self.checks.finish(
            by_cost=by_cost and solved and is_own_goal,
            complete=complete,
            unsolved=found_nothing and is_own_goal,
        )

    # Goals and moves

    def is_goal(self, state: State, key: Hashable) -> bool:
        if self.checks.wants_states:
            self.checks.see_key(key)
        if self.goal_states and key in self.goal_states:
            if self._keyless and not self.explicit:
                check_goal_met(self.problem.start, self.goal_states[key], state)
            return True
        return self.goal_test is not None and self.holds(self.goal_test, state, self.goal_name)

    def candidates(
        self, state: State, key: Hashable, known: Container[Hashable] = _NO_KEYS
    ) -> list[Child]:
        """The moves from a state, in rule order. Those to `known` keys may be left out."""
        monitor = self.monitor
        if monitor.unwatched:
            monitor.unwatched -= 1
            return self._generate(state, key, known, self.self_loops)
        moves = monitor.watch(state, key, self._generate(state, key, _NO_KEYS, True))
        return moves if self.self_loops else _leaving(key, moves)

    @cached_property
    def expand(self) -> Callable[..., list[Child]]:
        """Like `candidates`, but without the moves that `forbid` blocks."""
        if self.problem.forbid is None:
            return self.candidates
        return lambda *arguments: self._allowed(self.candidates(*arguments))

    def every_move(self, state: State, key: Hashable) -> list[Child]:
        """What `expand` gives, and the self-loops too."""
        moves = self._generate(state, key, _NO_KEYS, True)
        return self._allowed(self.monitor.watch(state, key, moves))

    def moves(self, state: State, key: Hashable, *, every: bool = False) -> list[Child]:
        """What `expand` gives, or else `every_move`, unseen by the checks."""
        return self._allowed(self._generate(state, key, _NO_KEYS, every or self.self_loops))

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
        return [move for move in moves if not self.forbidden(move[1])]

    # Running the rules

    def _generate(
        self, state: State, key: Hashable, known: Container[Hashable], self_loops: bool
    ) -> list[Child]:
        """Run the rules. The loop is for the usual state, which is immutable and its own key."""
        kind = type(state)
        is_usual = self._keyless and self.problem.rules is not None
        if not is_usual or not (
            (kind is tuple and ATOMS.issuperset(map(type, state))) or is_immutable(state)
        ):
            moves = self._generate_with_copies(state, key)
            return moves if self_loops else _leaving(key, moves)
        if not self.monitor.trusts_children:
            kind = NoneType  # which no child has
        moves = []
        for rule, function, label in self._rules:
            try:
                child = function(state)
            except Exception as error:
                raise self.failure(f"rule {rule.name!r}", state, error) from error
            if child is None:
                continue
            is_own_key = type(child) is kind
            try:
                if is_own_key and child in known:
                    continue
            except TypeError:  # it cannot be hashed
                is_own_key = False
            child_key = child
            if not is_own_key:
                child, child_key = self.received(child, rule, state)
            if label is None:
                label = self.priced(rule, state, state)
            if self_loops or child_key != key:
                moves.append((label, child, child_key))
        return moves

    def _generate_with_copies(self, state: State, key: Hashable) -> list[Child]:
        """All the moves from any state, self-loops and forbidden ones too."""
        if self.problem.rules is not None:
            self.check_own_key(state, key)
            return [move for rule in self.problem.rules if (move := self._apply(rule, state))]
        moves = list(islice(self._successors(state), MOST_MOVES + 1))
        if len(moves) > MOST_MOVES:
            raise too_many_moves(state)
        if self.explicit and self.explicit.is_open(state):
            self.open.add(key)
        if self.explicit and self._restores_loops:
            loops = self.explicit.left_out(state)
            moves += [(self.labeller.number(*label), state, key) for label in loops]
        return moves

    def _apply(self, rule: Rule, state: State) -> Child | None:
        what = f"rule {rule.name!r}"
        if rule.when is not None and not self.holds(rule.when, state, what):
            return None
        copy = self.copy(state)
        try:
            child = rule.apply(copy)
        except Exception as error:
            raise self.failure(what, state, error) from error
        if child is None:
            if copy is not state and self.monitor.is_busy:  # later, compiled code would not see it
                check_unchanged(self.problem, rule, state, copy)
            return None
        child, child_key = self.received(child, rule, state)
        if callable(rule.cost):
            return self.priced(rule, state, self.copy(state)), child, child_key
        return self.labeller.number(rule.name, rule.cost), child, child_key

    def _successors(self, state: State) -> Iterator[Child]:
        assert self.problem.successors
        label_of = self.labeller.of_move
        try:
            for move in given_moves(self.problem.successors(self.copy(state)), state):
                label = label_of(move, state)
                if label is None:
                    continue
                child = move[1]
                if self.explicit:
                    yield label, child, child if self._keyless else self.identity(child)
                elif self._keyless and type(child) is not bool and is_immutable(child):
                    yield label, child, child
                else:
                    yield label, *self.received(child, None, state)
        except StateGraphError:
            raise
        except Exception as error:
            raise self.failure("successors", state, error) from error

    def received(self, child: State, rule: Rule | None, state: State) -> tuple[State, Hashable]:
        """Our own copy of what a rule, or else `successors`, gave for a state, and its key."""
        if type(child) is not type(state):
            check_result(self.problem, rule, state, child)
        child = self.copy(child)  # the function may keep the object, and change it later
        return child, freeze(child) if self._keyless else self.identity(child)

    def fixed_label(self, rule: Rule) -> int | None:
        """The label of all a rule's moves, or `None` if its cost is a function."""
        return None if callable(rule.cost) else self.labeller.number(rule.name, rule.cost)

    def priced(self, rule: Rule, state: State, copy: State) -> int:
        """The label of a move by a rule whose cost is a function, which is handed the `copy`."""
        assert callable(rule.cost)
        try:
            cost = rule.cost(copy)
        except Exception as error:
            raise self.failure(f"the cost of rule {rule.name!r}", state, error) from error
        return self.labeller.of_action(rule.name, cost, state)

    def check_own_key(self, state: State, key: Hashable) -> None:
        """For a mutable state. If it was trusted to be immutable, its hash may have misled us."""
        if key is state and self._keyless and freeze(state) is not state:
            raise ModelError(
                f"the state {brief(state)} holds an object whose hash differs between equal "
                "objects, or that holds a list; give its class a __hash__ that agrees with its "
                "__eq__"
            )

    # Running them again, for the checks

    def check_repeats(self, *, thorough: bool) -> None:
        """Raise a `ModelError` if the rules now give other moves than they did."""
        on_workers = self._examine_on_workers
        examine = on_workers or self._ask_again
        self.monitor.repeats.finish(examine, thorough=thorough, is_costly=on_workers is not None)

    @cached_property
    def _spare(self) -> "Runner":
        """For the states that the run itself does not expand, whose moves must leave no trace."""
        return Runner(self.problem, self_loops=True)

    def _examine(self, states: Sequence[tuple[State, Hashable]]) -> Iterator[Behaviour | None]:
        spare = self._spare
        return (spare.behaviour(state, key, spare._steps) for state, key in states)

    def _ask_again(self, states: Sequence[tuple[State, Hashable]]) -> Iterator[Behaviour | None]:
        """Like `_examine`, but the goal is not tested."""
        for state, key in states:
            yield (
                None if self.forbidden(state) else Behaviour(False, self._spare._steps(state, key))
            )

    def _steps(self, state: State, key: Hashable) -> list[Successor]:
        return [Successor(*self.labels[label], *child) for label, *child in self.moves(state, key)]

    def behaviour(
        self,
        state: State,
        key: Hashable,
        steps: Callable[[State, Hashable], list[Successor] | None],
    ) -> Behaviour | None:
        """See `merges.Examine`. The rules need not work on states that a run would not expand."""
        try:
            if self.forbidden(state):
                return None
            if self.is_goal(state, key):
                return Behaviour(True, [])
            found = steps(state, key)
        except ModelError:
            return None
        return None if found is None else Behaviour(False, found)


def too_many_moves(state: State) -> LimitError:
    return LimitError(
        f"successors gave more than {MOST_MOVES:,} moves from {brief(state)}; "
        "a state's moves must come to an end"
    )


def _leaving(key: Hashable, moves: list[Child]) -> list[Child]:
    return [move for move in moves if move[2] != key]


def _with_condition(rule: Rule) -> Callable[[State], State]:
    """The rule as one function, for immutable states."""
    when = rule.when
    apply = rule.apply
    if when is None:
        return apply
    return lambda state: apply(state) if (met := when(state)) and truth(met) else None
