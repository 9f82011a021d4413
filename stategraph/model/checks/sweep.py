"""A second pass over a whole space with no goal in it, for what its merges may have hidden.

Each key is visited again, through a state that differs from its first if one has been met, and else
through the first. A key is entered once for each kind of `Difference`. The pass looks only for what
would change the answer: a goal, or a key that the run has not seen.
"""

from collections import Counter, defaultdict, deque
from collections.abc import Callable, Hashable, Iterator, Mapping, Sequence
from typing import TypeAlias

from stategraph.errors import ModelError
from stategraph.model.checks.differences import Difference, difference
from stategraph.model.equality import has_only_attributes
from stategraph.model.freezing import State
from stategraph.model.rules import Child
from stategraph.model.uncompared import all_data, size_in_words

OtherMoves: TypeAlias = Callable[
    [State, Hashable, Mapping[Hashable, State], Callable[[State, State, Sequence[State]], object]],
    list[Child] | None,
]
"""Like `Runner.expand`, unseen by the checks. It gives `None` for a goal that is no first."""
Suspect: TypeAlias = tuple[State, State, Hashable]
"""A first state, another that seems to do more, and their key."""

_VISITS_A_KEY = 2
_MORE_VISITS = 1000
_TURN = 64  # visits
_STEPS_A_MEASURE = 4


def is_outgrowing(state: State, first: State) -> bool:
    """Rules that square a number or double a string must not be followed far."""
    size = _own_size(state)
    return size >= 1000 and size >= 4 * _own_size(first)


def _own_size(state: State) -> int:
    """Without the other states that it holds, such as its parent."""
    kind = type(state)
    if has_only_attributes(kind):
        state = [part for part in vars(state).values() if type(part) is not kind]
    return size_in_words(all_data(state))


def sweep(firsts: dict[Hashable, State], other_moves: OtherMoves) -> Iterator[Suspect]:
    """`firsts` has the state that the run has expanded for each key."""
    return _Sweep(firsts, other_moves).suspects()


class _Sweep:
    def __init__(self, firsts: dict[Hashable, State], other_moves: OtherMoves) -> None:
        self._firsts = firsts
        self._other_moves = other_moves
        self._waiting = defaultdict[Difference, deque[tuple[State, Hashable, int]]](deque)
        """Each state has its key, and the number of moves since it left the firsts."""
        self._entered = defaultdict[Difference, set[int]](set)
        """The ids of the firsts whose keys have been entered."""
        self._visited: set[int] = set()
        self._turns: Counter[Difference] = Counter()

    def suspects(self) -> Iterator[Suspect]:
        visits_left = _VISITS_A_KEY * len(self._firsts) + _MORE_VISITS
        for key, first in self._firsts.items():
            if id(first) not in self._visited:
                self._does_more(first, key, 0)
            while self._waiting and visits_left > 0:
                visits_left -= _TURN
                yield from self._turn()

    def _turn(self) -> Iterator[Suspect]:
        """Visit some states of the kind that has had the fewest turns."""
        kind = min(self._waiting, key=self._turns.__getitem__)
        self._turns[kind] += 1
        queue = self._waiting[kind]
        for _ in range(_TURN):
            if not queue:
                del self._waiting[kind]
                return
            state, key, steps = queue.popleft()
            first = self._firsts[key]
            if steps % _STEPS_A_MEASURE or not is_outgrowing(state, first):
                self._visited.add(id(first))
                if self._does_more(state, key, steps):
                    yield first, state, key

    def _does_more(self, state: State, key: Hashable, steps: int) -> bool:
        """Expand a state. The rules need not work on one that a run would not expand."""
        try:
            moves = self._other_moves(state, key, self._firsts, self._is_new)
        except ModelError:
            return False
        if moves is None:
            return True
        for _, child, child_key in moves:
            first = self._firsts.get(child_key)
            if first is None:
                return True
            kind = difference(child, first)
            if kind and id(first) not in self._entered[kind]:
                self._entered[kind].add(id(first))
                self._waiting[kind].append((child, child_key, steps + 1))
        return False

    def _is_new(self, first: State, child: State, move: Sequence[State]) -> object:
        kind = difference(child, first)
        return kind and id(first) not in self._entered[kind]
