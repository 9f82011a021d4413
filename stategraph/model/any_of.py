"""Several starts, or several goals."""

from collections.abc import Callable, Iterable, Iterator
from typing import Generic, NamedTuple, TypeAlias

from stategraph.errors import ModelError
from stategraph.model.freezing import S, State
from stategraph.model.text import brief

Predicate: TypeAlias = Callable[[S], object]


class AnyOf(Generic[S]):
    """Several starts, or several goals. Pass it wherever one is taken.

    A path may begin at any of the starts, which are all at depth 0, and a solution may end at any
    of the goals.

    Parameters
    ----------
    *members
        States. Goals may also be predicates. For a collection, write ``AnyOf(*states)``.

    Raises
    ------
    ModelError
        If there are none, or one is `None` or an iterator.

    Examples
    --------
    >>> import stategraph as sg
    >>> problem = sg.Problem(AnyOf(1, 10), {"double": lambda n: 2 * n}, goal=AnyOf(16, 40))
    >>> sg.bfs(problem).solution.states
    [10, 20, 40]
    """

    def __init__(self, *members: "S | Predicate[S] | AnyOf[S]") -> None:
        self._members: tuple[State, ...] = tuple(m for given in members for m in members_of(given))
        if not members:
            raise ModelError("AnyOf needs at least one state")
        if any(member is None for member in members):
            raise ModelError("AnyOf holds None, which cannot be a state")
        if len(members) == 1 and isinstance(members[0], (Iterator, range)):
            raise ModelError("AnyOf takes each state as an argument; write AnyOf(*states)")

    def __iter__(self) -> Iterator[S]:
        return iter(self._members)

    def __len__(self) -> int:
        return len(self._members)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, AnyOf) and self._members == other._members

    def __repr__(self) -> str:
        shown = list(map(brief, self._members[:10]))
        if len(shown) < len(self):
            shown.append(f"... ({len(self):,} in all)")
        return f"AnyOf({', '.join(shown)})"


def members_of(given: State) -> tuple[State, ...]:
    """What a start or a goal consists of. `None` consists of nothing."""
    if given is None:
        return ()
    return given._members if isinstance(given, AnyOf) else (given,)


def any_of(members: Iterable[State]) -> State:
    """The reverse of `members_of`."""
    held = tuple(members)
    if not held:
        return None
    return held[0] if len(held) == 1 else AnyOf(*held)


class Goals(NamedTuple):
    """A goal, taken apart. A state meets it if it is one of `states`, or passes `test`."""

    states: tuple[State, ...]
    test: Predicate | None

    @classmethod
    def of(cls, goal: object) -> "Goals":
        tests = tuple(filter(callable, members_of(goal)))

        def any_test(state: State) -> object:
            for test in tests:
                if met := test(state):
                    return met
            return False

        states = tuple(member for member in members_of(goal) if not callable(member))
        if not tests:
            return cls(states, None)
        return cls(states, tests[0] if len(tests) == 1 else any_test)
