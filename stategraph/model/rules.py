"""Production rules, and the forms in which people write them."""

import dataclasses
import inspect
from collections import Counter
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass
from functools import partial
from types import GeneratorType
from typing import Any, Generic, NamedTuple, Protocol, TypeAlias

from stategraph.errors import ModelError
from stategraph.model.costs import Cost, check_cost
from stategraph.model.freezing import S, State
from stategraph.model.text import brief, describe

ITERATORS = {GeneratorType, zip}
_IN_ORDER = {*ITERATORS, list, tuple, type({}.items())}
"""What `successors` may return that needs no further look."""
NO_MOVES: Iterator[Sequence[State]] = iter(())

FORM = "yield (action, state) or (action, state, cost)"
YIELDS = (
    "a rule returns one state, or None. For a function that yields (action, state) pairs, "
    "use Problem(start, successors=function); for one that lists states, Problem.from_neighbors"
)
AFTER_TARGET = "\0target"
"""Within a run, the action of any move that is named after its target. See `Label.leading_to`."""


class Label(NamedTuple):
    """What a move is, apart from its ends."""

    action: str
    cost: Cost

    def leading_to(self, target: State) -> "Label":
        """The label as a user sees it, on a move to this state."""
        return Label(describe(target), self.cost) if self.action == AFTER_TARGET else self


Child: TypeAlias = tuple[int, State, Hashable]
"""A move's number in `Runner.labels`, the state it leads to, and that state's key."""


@dataclass(frozen=True)
class Rule(Generic[S]):
    """A production rule.

    Parameters
    ----------
    name
        The action of the moves that it makes.
    apply
        Returns the next state, or `None` where the rule does not apply.
    when
        If given, the rule is tried only on states for which this is true.
    cost
        A number, or a function of the state before the move.

    Raises
    ------
    ModelError
        If `apply` or `when` is no function, or the cost is not finite.

    Examples
    --------
    >>> Rule("halve", lambda n: n // 2, when=lambda n: n % 2 == 0, cost=2).name
    'halve'
    """

    name: str
    apply: Callable[[S], S | None]
    _: KW_ONLY
    when: Callable[[S], object] | None = None
    cost: Cost | Callable[[S], Cost] = 1

    def __post_init__(self) -> None:
        if callable(self.name):
            raise ModelError("a Rule takes its name first: Rule(name, function)")
        object.__setattr__(self, "name", action_name(self.name))
        what = f"rule {self.name!r}"
        if not callable(self.apply):
            raise ModelError(f"{what} must be a function of the state, not {brief(self.apply)}")
        if inspect.isgeneratorfunction(self.apply):
            raise ModelError(f"{what} yields; {YIELDS}")
        check_function(self.when, f"when of {what}")
        if not callable(self.cost):
            object.__setattr__(self, "cost", check_cost(self.cost, f"the cost of {what}"))


class RuleObject(Protocol[S]):
    """A rule as an object. It may also have `can_apply`, `cost` and `name`."""

    def apply(self, state: S, /) -> S | None: ...


AnyRule: TypeAlias = Rule[S] | RuleObject[S] | Callable[[S], S | None]
Rules: TypeAlias = Mapping[Any, AnyRule[S]] | Iterable[AnyRule[S]]


def action_name(action: object) -> str:
    if type(action) is str:
        return action
    return _function_name(action) if inspect.isroutine(action) else describe(action)


def given_moves(given: object, state: State) -> Iterable[Any]:
    """What `successors` returned for a state, as its items in a fixed order."""
    if type(given) in _IN_ORDER:
        return given  # type: ignore[return-value]
    if isinstance(given, Mapping):
        return given.items()
    if isinstance(given, (set, frozenset)):
        return sorted(given, key=describe)
    if not isinstance(given, Iterable):
        raise ModelError(
            f"successors returned {brief(given)} for {brief(state)}; "
            f"{FORM}, or return a list of those"
        )
    return given


def check_function(function: object, what: str) -> None:
    """Raise a `ModelError` unless `function` is `None` or can return an answer."""
    if function is None:
        return
    if not callable(function):
        raise ModelError(f"{what} must be a function of the state, not {brief(function)}")
    if inspect.isgeneratorfunction(function) or inspect.iscoroutinefunction(function):
        raise ModelError(f"{what} must return its answer, not yield or await it")


def as_rules(rules: Rules[S]) -> tuple[Rule[S], ...]:
    """Every form of `Problem`'s `rules` as `Rule`s with distinct names."""
    if isinstance(rules, Mapping):
        found = [_as_rule(rule, action_name(name)) for name, rule in rules.items()]
    elif isinstance(rules, (set, frozenset)):
        raise ModelError("rules is a set, which has no order; use a list")
    elif isinstance(rules, Iterable) and not isinstance(rules, str):
        found = [_as_rule(rule) for rule in rules]
    else:
        raise ModelError(
            "rules must be a list of rules or a mapping of name to function; "
            "put a single rule in a list, and pass a function that yields moves as successors="
        )
    return tuple(_numbered(found))


def _as_rule(rule: Any, name: str | None = None) -> Rule:
    if isinstance(rule, Rule):
        return rule if name is None else dataclasses.replace(rule, name=name)
    if hasattr(rule, "apply"):
        if isinstance(rule, type) and inspect.isfunction(inspect.getattr_static(rule, "apply")):
            raise ModelError(f"rule {rule.__name__} is a class; pass {rule.__name__}()")
        kind = rule if isinstance(rule, type) else type(rule)
        return Rule(
            name or getattr(rule, "name", None) or kind.__name__,
            rule.apply,
            when=getattr(rule, "can_apply", None),
            cost=getattr(rule, "cost", 1),
        )
    if name is None and not callable(rule):
        raise ModelError(
            f"{brief(rule)} is no rule; give a function, a Rule, "
            "or an object with can_apply(state) and apply(state)"
        )
    return Rule(_function_name(rule) if name is None else name, rule)


def _function_name(function: object) -> str:
    if isinstance(function, partial):
        return _function_name(function.func)
    name: str = getattr(function, "__name__", type(function).__name__)
    return "rule" if name == "<lambda>" else name


def _numbered(rules: list[Rule]) -> Iterable[Rule]:
    """Rules that share a name get a number after it, one that makes no other rule's name."""
    uses = Counter(rule.name for rule in rules)
    last: Counter[str] = Counter()
    for rule in rules:
        if uses[rule.name] == 1:
            yield rule
            continue
        last[rule.name] += 1
        while f"{rule.name} {last[rule.name]}" in uses:
            last[rule.name] += 1
        yield dataclasses.replace(rule, name=f"{rule.name} {last[rule.name]}")
