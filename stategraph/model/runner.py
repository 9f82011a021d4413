"""The one place where a problem's functions are called."""

from collections.abc import Callable, Container, Hashable, Iterable, Iterator, Mapping
from functools import cached_property
from itertools import islice
from types import GeneratorType
from typing import TYPE_CHECKING, Any, NamedTuple, TypeAlias

from stategraph.errors import LimitError, ModelError, StateGraphError
from stategraph.model.board import Board
from stategraph.model.costs import Cost, as_number, check_cost
from stategraph.model.explicit import Explicit
from stategraph.model.freezing import ATOMS, State, as_node, freeze, fresh, is_plain
from stategraph.model.goals import GoalDoubt
from stategraph.model.rules import YIELDS, Rule, action_name
from stategraph.model.slips import forgets_to_return
from stategraph.model.solution import Move, Solution
from stategraph.model.text import brief, describe

if TYPE_CHECKING:
    from stategraph.model.problem import Problem

_MOST_MOVES = 5_000_000  # from one state
_NONE: frozenset[Any] = frozenset()

Child: TypeAlias = tuple[int, State, Hashable]
"""A move's number in `Runner.labels`, the state it leads to, and that state's key."""


class Label(NamedTuple):
    """What a move is, apart from its ends."""

    action: str
    cost: Cost


def failure(what: str, state: State, error: Exception) -> Exception:
    """The error to raise, from `error`, when a user's function fails."""
    if isinstance(error, MemoryError):
        return MemoryError()
    return ModelError(f"{what} failed on the state {brief(state)}: {type(error).__name__}: {error}")


class Caller:
    """Calls users' functions. The nodes of a written-out graph are never copied."""

    def __init__(self, explicit: bool = False) -> None:
        self.copy: Callable[[State], State] = (lambda state: state) if explicit else fresh

    def call(self, function: Callable[[State], Any], state: State, what: str) -> Any:
        copy = self.copy(state)
        try:
            return function(copy)
        except Exception as error:
            raise failure(what, state, error) from error

    def holds(self, predicate: Callable[[State], Any], state: State, what: str) -> bool:
        copy = self.copy(state)
        try:
            return _truth(predicate(copy))
        except Exception as error:
            raise failure(what, state, error) from error

    def shown(self, show: Callable[[State], Any] | None, state: State) -> str | Board:
        """What `show` gives for a state, or without one the state as text."""
        if show is None:
            return describe(state)
        result = self.call(show, state, "show")
        if result is None:
            raise ModelError(f"show returned None for {brief(state)}; return a str or a Board")
        return result if isinstance(result, (str, Board)) else describe(result)

    def estimate(self, heuristic: Any, state: State) -> Cost:
        """What a heuristic, a function or a mapping, gives for a state."""
        if callable(heuristic):
            copy = self.copy(state)
            try:
                value = heuristic(copy)
            except Exception as error:
                raise failure("heuristic", state, error) from error
            if type(value) is int:
                return value
        elif isinstance(heuristic, Mapping) and as_node(state) in heuristic:
            value = heuristic[as_node(state)]
        else:
            raise ModelError(f"the heuristic has no value for the state {brief(state)}")
        number = as_number(value)
        if number is None:
            raise ModelError(f"the heuristic gave {brief(value)} for {brief(state)}, not a number")
        return number


class Runner(Caller):
    """One run over a problem: gives successors, and remembers what reveals a slip in the model.

    A state's *key* is what tells it from others: its twin, or the twin of ``key(state)``.
    """

    def __init__(self, problem: "Problem", *, self_loops: bool = False) -> None:
        self.problem = problem
        self.explicit = problem.successors if isinstance(problem.successors, Explicit) else None
        super().__init__(self.explicit is not None)
        self.self_loops = self_loops or self.explicit is not None
        self.labels: list[Label] = []
        self.returned: set[str] = set()  # rules that gave a state
        self.changed: set[str] = set()  # rules that changed their copy, and gave None
        self.open: set[Hashable] = set()  # expanded nodes of a truncated graph
        self._numbers: dict[tuple[str, Cost, type], int] = {}
        self._rules: list[tuple[Rule, Callable[[State], State], Any]] = [
            (rule, _with_condition(rule), None if callable(c) else self.label(rule.name, c))
            for rule in problem.rules or ()
            for c in [rule.cost]
        ]
        self._keyless = problem.key is None
        self._predicate = problem.goal if callable(problem.goal) else None
        self.doubt: GoalDoubt | None = None
        self.goal_key: Hashable = None

    def begin(self) -> tuple[State, Hashable]:
        """Check the start and the goal, and return the start with its key."""
        start, goal = self.copy(self.problem.start), self.problem.goal
        key = self.identity(start)
        if self.forbidden(start):
            raise ModelError(f"the start {brief(start)} is forbidden; change start or forbid")
        if goal is not None and not callable(goal):
            self.goal_key = self.identity(goal)
            doubt = GoalDoubt(goal, self.goal_key, key) if self.explicit is None else None
            self.doubt = None if doubt is None or doubt.settled else doubt
        return start, key

    def finish(self) -> None:
        """Raise a `ModelError` for a slip that shows only once every state has been tried."""
        for rule in self.problem.rules or ():
            if rule.name in self.changed - self.returned:
                raise ModelError(
                    f"rule {rule.name!r} changes its state but never returns one; "
                    "end it with 'return state', and change nothing where it does not apply"
                )
        problem = self.problem
        functions = [("goal", problem.goal, True), ("forbid", problem.forbid, True)]
        for rule in problem.rules or ():
            functions += [(f"rule {rule.name!r}", rule.apply, False)]
            functions += [(f"when of rule {rule.name!r}", rule.when, True)]
        for what, function, predicate in functions:
            if forgets_to_return(function, predicate=predicate):
                raise ModelError(f"{what} can only return None; end it with a 'return'")
        if self.doubt:
            self.doubt.check()

    def identity(self, state: State) -> Hashable:
        """The state's key."""
        if self.problem.key is None:
            return as_node(state) if self.explicit else freeze(state)
        key = self.call(self.problem.key, state, "key")
        if key is None:
            raise ModelError(f"key returned None for {brief(state)}; end it with a 'return'")
        return freeze(key)

    def label(self, action: str, cost: Cost) -> int:
        """The number, in `labels`, of moves with this action and cost."""
        number = self._numbers.setdefault((action, cost, type(cost)), len(self.labels))
        if number == len(self.labels):
            self.labels.append(Label(action, cost))
        return number

    def is_goal(self, state: State, key: Hashable) -> bool:
        if self._predicate is not None:
            return self.holds(self._predicate, state, "goal")
        if self.doubt:
            self.doubt.see(key)
            if self.doubt.settled:
                self.doubt = None
        return self.goal_key is not None and key == self.goal_key

    def forbidden(self, state: State) -> bool:
        return self.problem.forbid is not None and self.holds(self.problem.forbid, state, "forbid")

    def solution(self, start: State, moves: list[Move]) -> Solution:
        return Solution(start, moves, show=lambda state: self.shown(self.problem.show, state))

    @cached_property
    def expand(self) -> Callable[..., list[Child]]:
        """Like `candidates`, but without the moves that `forbid` blocks."""
        if self.problem.forbid is None:
            return self.candidates
        return lambda *parent: [c for c in self.candidates(*parent) if not self.forbidden(c[1])]

    def candidates(self, state: State, key: Hashable, known: Container[Any] = _NONE) -> list[Child]:
        """The moves from a state, in rule order. Those to `known` keys may be left out."""
        if self.problem.rules is None:
            return self._successors(state, key)
        kind = type(state)
        flat = kind is tuple and ATOMS.issuperset(map(type, state))
        if not (self._keyless and (flat or is_plain(state))):
            moves = (self.apply(rule, state, key) for rule in self.problem.rules)
            return [move for move in moves if move and (self.self_loops or move[2] != key)]
        # What `apply` does, for the usual state that needs no copy and no twin.
        children = []
        for rule, function, label in self._rules:
            try:
                child = function(state)
            except Exception as error:
                raise failure(f"rule {rule.name!r}", state, error) from error
            if child is None:
                continue
            try:
                if child in known:
                    continue
                usual = type(child) is kind
            except TypeError:  # it cannot be hashed
                usual = False
            child_key = child
            if not usual:
                child, child_key = self._received(child, rule)
            if label is None:
                label = self._priced(rule, state)
            if child_key != key or self.self_loops:
                children.append((label, child, child_key))
        return children

    def apply(self, rule: Rule, state: State, key: Hashable) -> Child | None:
        """The move that one rule makes from a state, even if it is a self-loop or forbidden."""
        what = f"rule {rule.name!r}"
        if rule.when is not None and not self.holds(rule.when, state, what):
            return None
        copy = self.copy(state)
        try:
            child = rule.apply(copy)
        except Exception as error:
            raise failure(what, state, error) from error
        if child is not None:
            child, child_key = self._received(child, rule)
            return self._priced(rule, state), child, child_key
        if copy is not state and rule.name not in self.returned and self._differ(copy, state, key):
            self.changed.add(rule.name)
        return None

    def _differ(self, copy: State, state: State, key: Hashable) -> bool:
        try:
            return freeze(copy) != (key if self._keyless else freeze(state))
        except ModelError:  # an object that only `key` can compare
            return self.identity(copy) != key

    def _received(self, child: State, rule: Rule) -> tuple[State, Hashable]:
        if isinstance(child, GeneratorType):
            raise ModelError(f"rule {rule.name!r} returned a generator; {YIELDS}")
        self.returned.add(rule.name)
        child = self.copy(child)  # the rule may keep the object, and change it later
        return child, self.identity(child)

    def _priced(self, rule: Rule, state: State) -> int:
        if not callable(rule.cost):
            return self.label(rule.name, rule.cost)
        cost = self.call(rule.cost, state, f"the cost of rule {rule.name!r}")
        return self._checked_label(rule.name, cost, state)

    def _checked_label(self, action: str, cost: Any, state: State) -> int:
        if type(cost) is not int or cost < 0:
            cost = check_cost(cost, f"the cost of {action!r} from {brief(state)}")
        return self.label(action, cost)

    def _successors(self, state: State, key: Hashable) -> list[Child]:
        if self.explicit and self.explicit.is_open(state):
            self.open.add(key)
        moves = list(islice(self.yielded(state), _MOST_MOVES + 1))
        if len(moves) > _MOST_MOVES:
            raise LimitError(
                f"successors gave more than {_MOST_MOVES:,} moves from {brief(state)}; "
                "a state's moves must come to an end"
            )
        return moves if self.self_loops else [move for move in moves if move[2] != key]

    def yielded(self, state: State) -> Iterator[Child]:
        """The moves that `successors` makes from a state, self-loops and forbidden ones too."""
        assert self.problem.successors
        try:
            items = self.problem.successors(self.copy(state))
            for item in checked_iterable(items, state):
                if not isinstance(item, (tuple, list)) or not 2 <= len(item) <= 3:
                    raise ModelError(
                        f"successors gave {brief(item)} for {brief(state)}; "
                        "yield (action, state) or (action, state, cost)"
                    )
                if (child := item[1]) is None:
                    continue
                cost = item[2] if len(item) == 3 else 1
                label = self._checked_label(action_name(item[0]), cost, state)
                if self._keyless and is_plain(child):
                    yield label, child, child
                else:
                    child = self.copy(child)  # a generator may undo its change after the yield
                    yield label, child, self.identity(child)
        except StateGraphError:
            raise
        except Exception as error:
            raise failure("successors", state, error) from error


def _truth(answer: object) -> bool:
    if type(answer) is GeneratorType:
        raise TypeError("it returned a generator, which is always true; use all() or any()")
    return bool(answer)


def _with_condition(rule: Rule) -> Callable[[State], State]:
    when, apply = rule.when, rule.apply
    return (
        apply
        if when is None
        else lambda state: apply(state) if (met := when(state)) and _truth(met) else None
    )


def checked_iterable(items: Any, state: State) -> Iterable[Any]:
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
            "yield (action, state) pairs, or return a list of them"
        )
    return items
