"""Problems that are written as an object with `actions` and `result`."""

import inspect
import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from operator import itemgetter
from typing import NamedTuple

import numpy as np

from stategraph.errors import ModelError
from stategraph.model.copying import Copier, copier, copy_state
from stategraph.model.costs import Cost, as_number, cheaper
from stategraph.model.definition import Changes
from stategraph.model.freezing import State
from stategraph.model.text import brief, in_fixed_order

_SO_FAR = 1024  # a cost so far, with which to see that `path_cost` only adds to it
_PLAIN_NUMBERS = int, float, np.number
_COSTS = "action_cost", "step_cost", "cost", "get_cost", "path_cost"


def _method(source: object, *names: str) -> Callable[..., State] | None:
    """Of the methods with these names, the one from the most derived class."""
    for holder in (source, *type(source).__mro__):
        for name in names:
            if name in getattr(holder, "__dict__", ()) and callable(getattr(source, name)):
                return getattr(source, name)  # type: ignore[no-any-return]
    return None


def _places(cost: Callable[..., State]) -> tuple[int, ...]:
    """Which of the state (0), the action (1) and the result (2) a cost method takes."""
    names = list(inspect.signature(cost).parameters)
    if len(names) > 2:
        return 0, 1, 2
    is_action = [bool(re.fullmatch(r"_?(a|act|action|move|op|operator)", name)) for name in names]
    if len(names) == 2 and re.search(r"next|new|result|succ|child|to$|2$", names[1]):
        return 0, 2
    if names and not any(is_action):
        raise ModelError(f"write {cost.__name__} with the parameters (state, action, result)")
    return tuple(map(int, is_action))


def _picker(places: tuple[int, ...]) -> Callable[[tuple[State, ...]], tuple[State, ...]]:
    """A function that gives the tuple of the items at these places."""
    if len(places) > 1:
        return itemgetter(*places)
    return itemgetter(slice(places[0], places[0] + 1) if places else slice(0))


class ObjectMoves:
    """The object's moves, as `successors`."""

    def __init__(self, source: object) -> None:
        if isinstance(source, type):
            raise ModelError(f"{source.__name__} is a class; pass {source.__name__}(...)")
        actions = _method(source, "actions")
        result = _method(source, "result")
        if actions is None or result is None:
            raise ModelError(
                "from_object takes an object with the methods actions(state) and "
                f"result(state, action), and {type(source).__name__} lacks one"
            )
        self.actions = actions
        self._result = result
        self._is_over = _method(source, "terminal_test", "is_terminal")
        """A game's `actions` may well go on listing moves after it has ended."""
        self._cost = _method(source, *_COSTS)
        self._is_path_cost = self._cost is not None and self._cost == _method(source, "path_cost")
        places = () if self._cost is None or self._is_path_cost else _places(self._cost)
        self._arguments = _picker(places)
        # Without a method, a number under one of those names is the cost of every move.
        numbers = (as_number(getattr(source, name, None)) for name in _COSTS[:-1])
        self._fixed = next((number for number in numbers if number is not None), 1)
        others = [name for name in dir(source) if "cost" in name.lower() and _method(source, name)]
        if self._cost is None and others:
            raise ModelError(
                f"if {others[0]} gives the cost of a move, name it action_cost(state, action, "
                "result); if not, add an action_cost that returns 1"
            )

    def __call__(self, state: State) -> Iterator[tuple[object, State, Cost]]:
        return self.moves(state, copier(state))

    def moves(
        self, state: State, copy: Copier | None = None
    ) -> Iterator[tuple[object, State, Cost]]:
        """Each method gets what `copy` makes or, without that, the state itself."""
        if self._is_over is not None and self._is_over(copy() if copy else state):
            return
        result = self._result
        cost_of = self._cost
        cost = self._fixed
        actions = self.actions(copy() if copy else state)
        if not isinstance(actions, list):
            actions = _in_order(actions, state)
        for action in actions:
            child = result(copy() if copy else state, action)
            if child is None:
                raise ModelError(
                    f"result returned None for {brief(state)} and the action {brief(action)}; "
                    "return the next state"
                )
            if cost_of is not None:
                source = copy() if copy else state
                target = copy_state(child) if copy else child
                if self._is_path_cost:
                    cost = cost_of(0, source, action, target)
                    later = cost_of(_SO_FAR, source, action, target)
                    if not isinstance(cost, _PLAIN_NUMBERS) or later != cost + _SO_FAR:
                        _check_adds(cost, later, action, state)
                else:
                    cost = cost_of(*self._arguments((source, action, target)))
            yield action, child, cost


def _in_order(actions: Iterable[object], state: State) -> Iterable[object]:
    if not isinstance(actions, (set, Iterable)):
        raise ModelError(f"actions returned {brief(actions)} for {brief(state)}; return a list")
    return in_fixed_order(actions)


def _check_adds(cost: State, later: State, action: object, state: State) -> None:
    """For what `path_cost` has made of 0, and of `_SO_FAR`."""
    is_number = type(cost) is int or as_number(cost) is not None
    if is_number and later != cost + _SO_FAR:
        low, high = sorted([cost + _SO_FAR, later])
        if cheaper(low, high):  # by more than rounding
            raise ModelError(
                f"path_cost must add a move's own cost to the cost so far, but for "
                f"{brief(action)} from {brief(state)} it makes 0 into {brief(cost)} and "
                f"{_SO_FAR} into {brief(later)}"
            )


class _StateHolder(NamedTuple):
    state: State


@dataclass(frozen=True)
class _OfNode:
    """A heuristic that takes a search node, as aima-python's ``h`` does."""

    estimate: Callable[[_StateHolder], Cost]

    def __call__(self, state: State) -> Cost:
        return self.estimate(_StateHolder(state))


def arguments_of(source: object, overrides: Changes[State]) -> Changes[State]:
    """`Problem`'s arguments. What is overridden is not looked for, so the object may lack it."""
    arguments = overrides.copy()
    if overrides.get("rules") is None and overrides.get("successors") is None:
        arguments["successors"] = ObjectMoves(source)
    if "start" not in overrides:
        arguments["start"] = _start_of(source)
    if "goal" not in overrides:
        arguments["goal"] = _goal_of(source)
    if "heuristic" not in overrides:
        arguments["heuristic"] = _heuristic_of(source)
    arguments.setdefault("show", _method(source, "state_representation"))
    return arguments


def _start_of(source: object) -> State:
    for name in ("initial", "initial_state"):
        if (start := getattr(source, name, None)) is not None:
            return start() if inspect.ismethod(start) else start
    raise ModelError(f"{type(source).__name__} has no start; name it initial, or pass start=")


def _goal_of(source: object) -> State:
    """A predicate, a state, or `None`."""
    test = _method(source, "goal_test", "is_goal")
    goal = getattr(source, "goal", getattr(source, "goal_state", None))
    if test is None:
        return goal
    # aima-python's own test compares with `goal`, which is `None` in a problem that has none.
    inherited = getattr(test, "__qualname__", "").startswith("Problem.")
    return None if inherited and hasattr(source, "goal") and goal is None else test


def _heuristic_of(source: object) -> Callable[[State], Cost] | None:
    estimate = _method(source, "heuristic", "h")
    if estimate is None or estimate != getattr(source, "h", None):
        return estimate
    parameter = next(iter(inspect.signature(estimate).parameters), "")
    return _OfNode(estimate) if "node" in parameter.lower() else estimate
