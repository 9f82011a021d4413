"""The one place where a problem's rules are run."""

import marshal
from collections.abc import Callable, Container, Hashable, Iterable, Iterator, Mapping, Sequence
from itertools import islice
from types import GeneratorType, NoneType
from typing import Any, TypeAlias

from stategraph.caching import cached_property
from stategraph.errors import LimitError, ModelError, StateGraphError
from stategraph.model import conventions
from stategraph.model.any_of import Goals
from stategraph.model.caller import Caller, truth
from stategraph.model.checks import Checks, check_is_own_twin
from stategraph.model.costs import Cost, as_number, check_cost
from stategraph.model.definition import Definition
from stategraph.model.freezing import ATOMS, State, freeze, is_immutable
from stategraph.model.merges import (
    Behaviour,
    Examine,
    MergeCheck,
    Successor,
    all_data,
    check_goal_met,
    may_hide,
    opened,
)
from stategraph.model.repeats import RepeatCheck
from stategraph.model.rules import Label, Rule, action_name
from stategraph.model.text import brief, describe

MOST_MOVES = 5_000_000  # from one state
_COSTS = int, float
_NONE: frozenset[Hashable] = frozenset()
# While no state has been seen to hide anything, the watch on moves thins out.
_ALL_WATCHED = 32
_MOST_UNWATCHED = 255

Child: TypeAlias = tuple[int, State, Hashable]
"""A move's number in `Runner.labels`, the state it leads to, and that state's key."""


class Runner(Caller):
    """One run over a problem: gives successors, and checks the model as it goes.

    With `checked`, the run is one whose answer rests on the states' keys, so its merges are
    checked: by `examine`, if that is given, or else here.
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
        self.labels: list[Label] = []
        self.open: set[Hashable] = set()  # expanded nodes of a truncated graph
        self.checks = Checks(problem)
        states, self.goal_test = Goals.of(problem.goal)
        self.goal_states = {self.identity(state): state for state in states}
        """By their keys."""
        self.goal_name: str = getattr(self.goal_test, "stands_for", "goal")
        """What messages call the test, which may wrap another function of the user's."""
        self._numbers: dict[tuple[str, Cost, type], int] = {}
        self._names: dict[bytes, str] = {}
        self._rules: list[tuple[Rule, Callable[[State], State], int | None]] = [
            (rule, _with_condition(rule), None if callable(c) else self.label(rule.name, c))
            for rule in problem.rules or ()
            for c in [rule.cost]
        ]
        self._keyless = problem.key is None
        self._on_workers = examine
        self._repeats = RepeatCheck(self, problem)
        self._merges: MergeCheck | None = None
        if checked and not (self.explicit and self._keyless):
            self._merges = MergeCheck(
                examine or self._examine, keyed=not self._keyless, goal=self.goal_name
            )
        self.is_hiding = not self._keyless  # states may hold more than their keys
        self.is_trusting = checked  # that a plain state's children of the same type are plain
        self.reports_merges = False
        """The caller tells objects apart by all their attributes, and calls `merged`."""
        self._watched = 0
        self._has_begun = False
        self.unwatched = 0
        """How many of the next states the checks need not see."""

    def begin(self) -> dict[Hashable, State]:
        """Check the starts and the goals, and return the distinct starts by their keys."""
        starts: dict[Hashable, State] = {}
        for start in map(self.copy, self.problem.starts):
            key = self.identity(start)
            if self.forbidden(start):
                raise ModelError(f"the start {brief(start)} is forbidden; change start or forbid")
            if (first := starts.setdefault(key, start)) is not start:
                self.meet(first, key)
                self.meet(start, key)
        if not (self.explicit or self._has_begun):
            self.checks.begin(starts, self.goal_states)
        self._has_begun = True
        return starts

    def finish(
        self, states: int, purpose: conventions.Purpose, *, complete: bool, solved: bool
    ) -> None:
        """End a run over so many states, with a `ModelError` for a slip that shows only now."""
        unsolved = complete and not solved and self.problem.goal is not None
        if complete or not self._on_workers:  # or it would wait for work that is not needed
            self.check_repeats(thorough=unsolved)
        if self._merges:
            self._merges.finish(thorough=unsolved)
        if self.goal_name != "goal":  # a condition that is never met is no sign of a slip
            purpose = "moves"
            unsolved = False
        self.checks.check(states, len(self.labels), purpose, complete=complete, unsolved=unsolved)

    def check_repeats(self, *, thorough: bool) -> None:
        """Raise a `ModelError` if the rules now give other moves than they did."""
        examine = self._on_workers or self._ask_again
        self._repeats.finish(examine, thorough=thorough, is_costly=self._on_workers is not None)

    def _ask_again(self, states: Sequence[tuple[State, Hashable]]) -> Iterator[Behaviour | None]:
        """Like `_examine`, but the goal is not tested."""
        spare = self._spare_runner
        for state, key in states:
            if self.forbidden(state):
                yield None
                continue
            moves = spare.moves(state, key)
            yield Behaviour(False, [Successor(*spare.labels[n], *child) for n, *child in moves])

    def label(self, action: str, cost: Cost) -> int:
        """The number, in `labels`, of moves with this action and cost."""
        number = self._numbers.setdefault((action, cost, type(cost)), len(self.labels))
        if number == len(self.labels):
            self.labels.append(Label(action, cost))
        return number

    def label_of_move(self, move: Any, state: State) -> int | None:
        """That of something that `successors` gave; `None` if it leads to no state."""
        if not isinstance(move, (tuple, list)) or not 2 <= len(move) <= 3:
            raise ModelError(
                f"successors gave {brief(move)} for {brief(state)}; {conventions.FORM}"
            )
        if move[1] is None:
            return None
        return self.label_of(move[0], move[2] if len(move) == 3 else 1, len(move) == 2, state)

    def label_of(self, action: object, cost: State, is_pair: bool, state: State = None) -> int:
        """`is_pair` says that the move came with no cost."""
        if type(action) is not str:
            if is_pair and type(action) is not tuple:
                self.checks.numbered.see(action, object() if state is None else state)
            action = self._name(action)
        known = self._numbers.get((action, cost, kind)) if (kind := type(cost)) in _COSTS else None
        return self._checked_label(action, cost, state) if known is None else known

    def _name(self, action: State) -> str:
        try:  # unlike the action itself, this tells (1, 2) from (True, 2)
            spelling = marshal.dumps(action, 2) if type(action) in (int, tuple) else None
        except ValueError:
            spelling = None
        if spelling is None:
            return action_name(action)
        return self._names.get(spelling) or self._names.setdefault(spelling, action_name(action))

    def check_twin(self, state: State, key: Hashable) -> None:
        """For a state that is not plain."""
        if key is state and self._keyless:
            check_is_own_twin(state)

    @property
    def is_checking(self) -> bool:
        """Whether the checks on the model still need to see each state's moves."""
        is_merging = not self._keyless and self._merges is not None and not self._merges.over
        return is_merging or self._watched < _ALL_WATCHED

    def moves(self, state: State, key: Hashable, *, every: bool = False) -> list[Child]:
        """What `expand` gives, or else `every_move`, unseen by the checks."""
        made = self.candidates(state, key, _NONE, True)
        loops = every or self.self_loops
        return [m for m in made if (loops or m[2] != key) and not self.forbidden(m[1])]

    def every_move(self, state: State, key: Hashable) -> list[Child]:
        """What `expand` gives, and the self-loops too."""
        moves = self.watch(state, key, self.candidates(state, key, _NONE, True))
        if self.problem.forbid is None:
            return moves
        return [move for move in moves if not self.forbidden(move[1])]

    def left_out(self, node: Hashable) -> list[int]:
        """The labels of the self-loops that a graph remembers, unless they come as moves."""
        if self.explicit is None or self._restores_loops:
            return []
        return [self.label(*move) for move in self.explicit.left_out(node)]

    def is_goal(self, state: State, key: Hashable) -> bool:
        if self.checks.doubts:
            self.checks.see_key(key)
        if self.goal_states and key in self.goal_states:
            if self._keyless and not self.explicit:
                check_goal_met(self.problem.start, self.goal_states[key], state)
            return True
        return self.goal_test is not None and self.holds(self.goal_test, state, self.goal_name)

    @cached_property
    def expand(self) -> Callable[..., list[Child]]:
        """Like `candidates`, but without the moves that `forbid` blocks."""
        if self.problem.forbid is None:
            return self.candidates
        return lambda *parent: [c for c in self.candidates(*parent) if not self.forbidden(c[1])]

    def watch(self, state: State, key: Hashable, moves: list[Child]) -> list[Child]:
        """Show the checks all of a state's moves, if they are due, and return those moves."""
        if self.unwatched:
            self.unwatched -= 1
            return moves
        if not self.is_hiding or self._watched < _ALL_WATCHED:
            self.checks.see_moves((self.labels[move[0]].action, move[1]) for move in moves)
        self._watched += 1
        met = (state, *[move[1] for move in moves])
        if not self.is_hiding and may_hide(tuple(map(opened, met)) if self.reports_merges else met):
            self.is_hiding = True
            if not all(child is not own or is_immutable(own) for _, child, own in moves):
                self.is_trusting = False
                moves = [(label, child, self.identity(child)) for label, child, _ in moves]
        if not self.explicit:
            self._repeats.see(state, key, moves)
        if self._merges is None or self._merges.over:
            self.unwatched = 1 << 29
        elif self.is_hiding:
            self._merges.meet([(state, key), *[move[1:] for move in moves]])
        else:
            self.unwatched = min(max(self._watched - _ALL_WATCHED, 0), _MOST_UNWATCHED)
        return moves

    def merged(self, state: State, first: State, key: Hashable) -> None:
        """Begin to check merges, if this state holds something else than the first of its key."""
        if self._merges and not self._merges.over and all_data(state) != all_data(first):
            self.is_hiding = True
            self.unwatched = 0
            self._merges.meet([(first, key), (state, key)])

    def meet(self, state: State, key: Hashable) -> None:
        """Have a state that no move led to checked against others of its key."""
        if self._merges and not self._merges.over and (self.is_hiding or may_hide(state)):
            self._merges.meet([(state, key)])

    def _examine(self, states: Sequence[tuple[State, Hashable]]) -> Iterator[Behaviour | None]:
        return (
            self._spare_runner.behaviour(state, key, self._spare_runner.steps)
            for state, key in states
        )

    @cached_property
    def _spare_runner(self) -> "Runner":
        """For the states that the run itself does not expand, whose moves must leave no trace."""
        return Runner(self.problem, self_loops=True)

    def steps(self, state: State, key: Hashable) -> list[Successor]:
        return [Successor(*self.labels[label], *child) for label, *child in self.expand(state, key)]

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

    def candidates(
        self, state: State, key: Hashable, known: Container[Hashable] = _NONE, every: bool = False
    ) -> list[Child]:
        """The moves from a state, in rule order. Those to `known` keys may be left out.

        With `every`, self-loops are kept, and the checks are not shown the moves.
        """
        if self.unwatched and not every:
            self.unwatched -= 1
        elif not every:
            moves = self.watch(state, key, self.candidates(state, key, _NONE, True))
            return moves if self.self_loops else _leaving(key, moves)
        loops = every or self.self_loops
        if self.problem.rules is None:
            moves = self._successors(state, key)
            return moves if loops else _leaving(key, moves)
        kind = type(state)
        flat = kind is tuple and ATOMS.issuperset(map(type, state))
        if not (self._keyless and (flat or is_immutable(state))):
            return self._applied(state, key, loops)
        # What `apply` does, for the usual state that needs no copy and no twin.
        children = []
        empty = () if kind is tuple else ""
        if not self.is_trusting:
            kind = NoneType
        for rule, function, label in self._rules:
            try:
                child = function(state)
            except Exception as error:
                raise self.failure(f"rule {rule.name!r}", state, error) from error
            if child is None:
                continue
            try:
                usual = type(child) is kind and child is not empty
                if usual and child in known:
                    continue
            except TypeError:  # it cannot be hashed
                usual = False
            child_key = child
            if not usual:
                child, child_key = self.received(child, rule, state)
            if label is None:
                label = self.priced(rule, state, None)
            if child_key != key or loops:
                children.append((label, child, child_key))
        return children

    def _applied(self, state: State, key: Hashable, loops: bool) -> list[Child]:
        self.check_twin(state, key)
        made = (self.apply(rule, state, key) for rule in self.problem.rules or ())
        return [move for move in made if move and (loops or move[2] != key)]

    def apply(self, rule: Rule, state: State, key: Hashable) -> Child | None:
        """The move that one rule makes from a state, even if it is a self-loop or forbidden."""
        what = f"rule {rule.name!r}"
        if rule.when is not None and not self.holds(rule.when, state, what):
            return None
        copy = self.copy(state)
        try:
            child = rule.apply(copy)
        except Exception as error:
            raise self.failure(what, state, error) from error
        if child is not None:
            child, child_key = self.received(child, rule, state)
            return self.priced(rule, state, lambda: self.copy(state)), child, child_key
        if copy is not state:
            self.checks.check_unchanged(rule, state, copy)
        return None

    def received(self, child: State, rule: Rule | None, state: State) -> tuple[State, Hashable]:
        if type(child) is not type(state) or conventions.is_empty(child):
            conventions.check_result(self.problem, rule, state, child)
        child = self.copy(child)  # the function may keep the object, and change it later
        return child, freeze(child) if self._keyless and not self.explicit else self.identity(child)

    def priced(self, rule: Rule, state: State, copy: Callable[[], State] | None) -> int:
        """The label of a rule's move from a state. `copy` copies a state that can be changed."""
        cost = rule.cost
        try:
            cost = cost(copy() if copy else state) if callable(cost) else cost
        except Exception as error:
            raise self.failure(f"the cost of rule {rule.name!r}", state, error) from error
        return self._checked_label(rule.name, cost, state)

    def _checked_label(self, action: str, cost: State, state: State) -> int:
        known = self._numbers.get((action, cost, kind)) if (kind := type(cost)) in _COSTS else None
        if known is not None:
            return known
        if kind is int and cost >= 0:
            return self.label(action, cost)
        form = (
            ""
            if self.problem.rules or as_number(cost) is not None
            else f" (successors must {conventions.FORM})"
        )
        checked = check_cost(cost, lambda: f"the cost of {action!r} from {brief(state)}{form}")
        return self.label(action, checked)

    def _successors(self, state: State, key: Hashable) -> list[Child]:
        if self.explicit and self.explicit.is_open(state):
            self.open.add(key)
        moves = list(islice(self.yielded(state), MOST_MOVES + 1))
        if len(moves) > MOST_MOVES:
            raise too_many_moves(state)
        if self.explicit and self._restores_loops:
            moves += [(self.label(*move), state, key) for move in self.explicit.left_out(state)]
        return moves

    def yielded(self, state: State) -> Iterator[Child]:
        """The moves that `successors` makes from a state, self-loops and forbidden ones too."""
        assert self.problem.successors
        first = self.checks.record_of_yield()
        try:
            items = self.problem.successors(copy := self.copy(state))
            if first is not None and type(items) is list and not self.explicit:
                conventions.check_copied(items, copy, state)
            for item in checked_iterable(items, state):
                if (label := self.label_of_move(item, state)) is None:
                    continue
                child = item[1]
                if self.explicit or (self._keyless and child is not False and is_immutable(child)):
                    child_key = child if self._keyless else self.identity(child)
                else:
                    child, child_key = self.received(child, None, state)
                if first is not None:
                    first.append((item[0], child, *item[2:]))
                yield label, child, child_key
        except StateGraphError:
            raise
        except Exception as error:
            raise self.failure("successors", state, error) from error


def too_many_moves(state: State) -> LimitError:
    return LimitError(
        f"successors gave more than {MOST_MOVES:,} moves from {brief(state)}; "
        "a state's moves must come to an end"
    )


def _leaving(key: Hashable, moves: list[Child]) -> list[Child]:
    return [move for move in moves if move[2] != key]


def _with_condition(rule: Rule) -> Callable[[State], State]:
    when = rule.when
    apply = rule.apply
    return (
        apply
        if when is None
        else lambda state: apply(state) if (met := when(state)) and truth(met) else None
    )


def checked_iterable(items: object, state: State) -> Iterable[Any]:
    """What `successors` returned, as its items in a fixed order."""
    if type(items) is GeneratorType:
        return items
    if isinstance(items, Mapping):
        return items.items()
    if isinstance(items, (set, frozenset)):
        return sorted(items, key=describe)
    if not isinstance(items, Iterable):
        raise ModelError(
            f"successors returned {brief(items)} for {brief(state)}; "
            f"{conventions.FORM}, or return a list of those"
        )
    return items
