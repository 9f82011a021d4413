"""Calling the functions of a problem that only look at a state. `Expander` adds the rules."""

from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping, Sequence
from functools import partial
from itertools import chain, islice, pairwise
from operator import length_hint
from types import GeneratorType

from stategraph.errors import ModelError
from stategraph.model.board import Board
from stategraph.model.copying import copy_path, copy_state
from stategraph.model.costs import Cost, as_number
from stategraph.model.custody import ALL_COPIES, NO_COPIES, Custody, Lender
from stategraph.model.definition import Definition, Heuristic
from stategraph.model.explicit import Explicit
from stategraph.model.freezing import State, T, are_immutable, freeze, node_in
from stategraph.model.shown import Illustration, shown_as
from stategraph.model.solution import Move, Solution
from stategraph.model.text import brief, describe

_BATCH = 4096
_FORMS = (
    ". If that is not one of your states: a rule returns one state or None, successors= yields "
    "(action, state) or (action, state, cost), and Problem.from_neighbors takes a function that "
    "gives states, or with weighted=True (state, cost)"
)
_SEVERAL_STARTS = ". If that is several starts, write start=AnyOf(*starts)"


class Caller:
    """Calls users' functions on states that they cannot harm, and names them if they fail.

    The nodes of a written-out graph are never copied, nor are those of a graph of `linked` objects.
    Without a problem, `copies` says which.
    """

    def __init__(
        self, problem: Definition | None, *, copies: bool = True, custody: Custody = ALL_COPIES
    ) -> None:
        self._problem = problem
        moves = problem and problem.successors
        self.explicit = moves if isinstance(moves, Explicit) else None
        self._key = problem.key if problem else None
        self.linked = problem._linked if problem else None
        copies = copies and not self.explicit and not self.linked
        self.copy: Lender = copy_state if copies else _itself
        self.custody = custody if copies else NO_COPIES

    def failure(self, what: str, state: State, error: Exception) -> Exception:
        """The error to raise, from `error`, when a user's function fails."""
        if isinstance(error, MemoryError):
            return MemoryError()
        cause = f"{type(error).__name__}: {error}{self._hint(state)}"
        return ModelError(f"{what} failed on the state {brief(state)}: {cause}")

    def _hint(self, state: State) -> str:
        """A function that fails may have been handed something that was never meant as a state."""
        if self._problem is None or self.explicit:
            return ""
        if brief(state) != brief(self._problem.start):
            return _FORMS
        return _SEVERAL_STARTS if isinstance(state, (list, set)) else ""

    def call(self, function: Callable[[State], T], state: State, what: str) -> T:
        return self._call(function, self.custody.for_tests, state, what)

    def each(
        self,
        function: Callable[[State], T],
        states: Iterable[State],
        what: str,
        *,
        are_frozen: bool = False,
    ) -> Iterator[T]:
        """Like `call` on each of many states, at little more than the function's own cost."""

        def values(batch: list[State]) -> list[T]:
            is_safe = are_frozen or self.copy is _itself or are_immutable(batch)
            given = iter(batch if is_safe else list(map(self.copy, batch)))
            try:
                return [function(state) for state in given]
            except Exception as error:
                raise self.failure(what, batch[-1 - length_hint(given)], error) from error

        rest = iter(states)
        return chain.from_iterable(map(values, iter(lambda: list(islice(rest, _BATCH)), [])))

    def _call(
        self, function: Callable[[State], T], lend: Lender | None, state: State, what: str
    ) -> T:
        given = lend(state) if lend else state
        try:
            return function(given)
        except Exception as error:
            raise self.failure(what, state, error) from error

    def holds(self, predicate: Callable[[State], object], state: State, what: str) -> bool:
        lend = self.custody.for_tests
        given = lend(state) if lend else state
        try:
            answer = predicate(given)
            return answer is not False and truth(answer)
        except Exception as error:
            raise self.failure(what, state, error) from error

    def shown(
        self, show: Callable[[State], object] | None, state: State
    ) -> str | Board | Illustration:
        """What `show` gives for a state, or the problem's own, or else the state as text."""
        show = show or (self._problem.show if self._problem else None)
        if show is None:
            return describe(state)
        result = self.call(show, state, "show")
        if result is None:
            wanted = "a str, a Board or a picture"
            raise ModelError(f"show returned None for {brief(state)}; return {wanted}")
        return shown_as(result, state)

    def estimate(self, heuristic: Heuristic | None, state: State) -> Cost:
        """What a heuristic, a function or a mapping, gives for a state."""
        if callable(heuristic):
            lend = self.custody.for_tests
            given = lend(state) if lend else state
            try:
                value = heuristic(given)
            except Exception as error:
                raise self.failure("heuristic", state, error) from error
            if type(value) is int or (type(value) is float and value == value):  # not NaN
                return value
        elif not isinstance(heuristic, Mapping) or (node := node_in(heuristic, state)) is None:
            hint = self._hint(state)
            raise ModelError(f"the heuristic has no value for the state {brief(state)}{hint}")
        else:
            value = heuristic[node]
        number = as_number(value)
        if number is None:
            raise ModelError(f"the heuristic gave {brief(value)} for {brief(state)}, not a number")
        return number

    def identity(self, state: State) -> Hashable:
        """The state's key, which tells it from others: ``freeze`` of it, or of ``key(state)``."""
        if self._key is None:
            return state if self.explicit else freeze(state)
        key = self._call(self._key, self.custody.for_key, state, "key")
        if key is None:
            raise ModelError(f"key returned None for {brief(state)}; end it with a 'return'")
        return freeze(key)

    def forbidden(self, state: State) -> bool:
        forbid = self._problem.forbid if self._problem else None
        return forbid is not None and self.holds(forbid, state, "forbid")

    def solution(self, start: State, moves: list[Move], *, solved: bool) -> Solution:
        show = partial(self.shown, None) if self._problem and self._problem.show else describe
        return Solution(start, moves, show=show, solved=solved)

    def solution_along(
        self, states: Sequence[State], labels: Iterable[tuple[str, Cost]], *, solved: bool
    ) -> Solution:
        """The solution through copies of these states, by the actions and costs between them."""
        own = states if self.copy is _itself else copy_path(states)
        steps = zip(pairwise(own), labels, strict=True)
        moves = [Move(source, action, target, cost) for (source, target), (action, cost) in steps]
        return self.solution(own[0], moves, solved=solved)


def _itself(state: T) -> T:
    return state


def truth(answer: object) -> bool:
    if type(answer) is GeneratorType:
        raise TypeError("it returned a generator, which is always true; use all() or any()")
    return bool(answer)
