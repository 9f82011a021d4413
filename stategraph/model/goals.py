"""Telling a goal that is out of reach from one that was written wrongly."""

from collections.abc import Hashable, Iterable, Iterator, Mapping
from itertools import chain, islice, permutations, takewhile
from typing import Any

from stategraph.errors import ModelError
from stategraph.model.bytecode import constants
from stategraph.model.definition import Definition
from stategraph.model.equality import items
from stategraph.model.freezing import ATOMS, FrozenDict, State, fields_of, is_sequence
from stategraph.model.kinds import kind_of
from stategraph.model.text import brief
from stategraph.model.trials import Trials

_MOST_TRIED = 500  # states
_MOST_DOUBTED = 16  # goals


def _inside(twin: object) -> Iterable[object]:
    if (fields := fields_of(twin)) is not None:
        return fields.values()
    if isinstance(twin, dict):
        return twin.values()
    return items(twin) if isinstance(twin, (tuple, frozenset, list, set)) else ()


def _parts_by_level(twin: object) -> Iterator[list[object]]:
    parts = [twin]
    while parts:
        yield parts
        wholes = (whole for whole in parts if type(whole) not in ATOMS)
        parts = [part for whole in wholes for part in _inside(whole) if part is not None]


def _levels(twin: object) -> Iterator[set[object]]:
    """The kinds of value at each level of nesting."""
    return (set(map(kind_of, parts)) for parts in _parts_by_level(twin))


def _outline(twin: Any) -> object:
    if isinstance(twin, FrozenDict):
        return frozenset(twin)
    return tuple.__len__(twin) if is_sequence(type(twin)) else None


class GoalDoubt:
    """Watches a run's states for signs that a goal state is written as they are.

    At every level of nesting, the goal must have some kind of value that states have there. And it
    must have their length or their keys, unless they differ among themselves in that way. A goal
    that fails is still let be if the rules could make its like from some other start.
    """

    def __init__(
        self, problem: Definition | None, goal: State, goal_key: Hashable, start_key: Hashable
    ) -> None:
        self._problem = problem
        self._goal = goal
        self._goal_key = goal_key
        self._start_key = start_key
        self._wanted = list(_levels(goal_key))
        self._met: list[set[object]] = [set() for _ in self._wanted]
        self._moved = self._outline_fits = self.settled = False
        self.see(start_key)
        if isinstance(goal, set) and not isinstance(start_key, frozenset) and self._holds_states():
            self.check()

    def see(self, key: Hashable) -> None:
        self._moved = self._moved or key != self._start_key
        outline = _outline(key)
        self._outline_fits |= outline == _outline(self._goal_key)
        self._outline_fits |= outline != _outline(self._start_key)
        for met, kinds in zip(self._met, _levels(key), strict=False):
            met |= kinds
        self.settled = self._outline_fits and not any(map(set.isdisjoint, self._met, self._wanted))

    def see_all(self, keys: Iterable[Hashable]) -> None:
        for key in takewhile(lambda _: not self.settled, keys):
            self.see(key)

    def check(self) -> None:
        """Raise a `ModelError` if, with every state seen, something speaks against the goal."""
        if _clash(self._met, self._wanted):
            if self._is_named_by_a_rule():
                return
        elif self._outline_fits or not self._moved or self._may_take_its_outline():
            return
        if self._holds_states():
            raise ModelError(
                f"the goal {brief(self._goal)} is a collection of states; "
                "for several goals, write goal=AnyOf(*goals)"
            )
        raise ModelError(
            f"the goal {brief(self._goal)} is of a kind that no state has: states look like "
            f"{brief(self._start_key)}. Write it the same way, or pass a predicate"
        )

    def _holds_states(self) -> bool:
        parts = _inside(self._goal_key) if isinstance(self._goal_key, (tuple, frozenset)) else ()
        clashes = [_clash(self._met, _levels(part)) for part in parts]
        return bool(clashes) and not any(clashes)

    def _is_named_by_a_rule(self) -> bool:
        """Whether a move that was never made could bring the odd values in, such as ``"won"``."""
        named = set() if self._problem is None else _named(self._problem)
        levels = zip(self._met, self._wanted, _parts_by_level(self._goal_key), strict=False)
        odd = [parts for met, wanted, parts in levels if met and met.isdisjoint(wanted)]
        return all(type(part) in ATOMS and part in named for part in chain(*odd))

    def _may_take_its_outline(self) -> bool:
        """Whether the rules could change a state's length or keys, though here they never did."""
        problem = self._problem
        wanted = _outline(self._goal_key)
        usual = _outline(self._start_key)
        if not wanted or problem is None:
            return not wanted
        if isinstance(wanted, frozenset) and isinstance(usual, frozenset):
            if wanted < usual:
                return False  # it names only the parts that matter, and a goal state needs them all
            if wanted - usual <= _named(problem):
                return True
        if _unused(problem):
            return True
        start = problem.start
        trials = Trials(problem)
        if type(start) not in (tuple, list):
            return False
        places = islice(permutations(range(len(start)), 2), _MOST_TRIED)
        variants = (type(start)([*start[:i], start[j], *start[i + 1 :]]) for i, j in places)
        children = (child for state in variants for _, child in trials.moves(state))
        return any(type(child) in (tuple, list) and len(child) != len(start) for child in children)


def doubts_about(
    problem: Definition | None, goals: Mapping[Hashable, State], start_key: Hashable
) -> list[GoalDoubt]:
    """Those that the start leaves open. Of many goals, which code has made, the first will do."""
    first = islice(goals.items(), _MOST_DOUBTED)
    doubts = (GoalDoubt(problem, goal, key, start_key) for key, goal in first)
    return [doubt for doubt in doubts if not doubt.settled]


def _named(problem: Definition) -> set[object]:
    """The plain values in the code of the moves that may never have been made."""
    functions = [problem.successors] if problem.rules is None else _unused(problem)
    return {
        value for function in functions for value in constants(function) if type(value) in ATOMS
    }


def _unused(problem: Definition) -> list[object]:
    """The functions of the rules that move none of the first states."""
    unused = {rule.name: rule.apply for rule in problem.rules or ()}
    trials = Trials(problem)
    states = [problem.start]
    keys = set()
    for state in takewhile(lambda _: unused, islice(states, _MOST_TRIED)):
        own = trials.key(state)
        for action, child in trials.moves(state):
            if (key := trials.key(child)) is None:
                continue
            if key not in {own}:
                unused.pop(str(action), None)
            if key not in keys and not trials.holds(problem.forbid, child):
                keys.add(key)
                states.append(child)
    return list(unused.values())


def _clash(met: Iterable[set[object]], wanted: Iterable[set[object]]) -> bool:
    return any(kinds and kinds.isdisjoint(other) for kinds, other in zip(met, wanted, strict=False))
