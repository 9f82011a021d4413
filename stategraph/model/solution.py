"""Moves, and solutions made of them."""

import textwrap
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from typing import Generic, NamedTuple, overload

from stategraph.errors import ModelError
from stategraph.model.costs import Cost
from stategraph.model.display import Bundle, bundle
from stategraph.model.freezing import S, as_node
from stategraph.model.text import brief, counted, describe


class Move(NamedTuple, Generic[S]):
    """One application of a rule.

    Parameters
    ----------
    source
        The state before the move.
    action
        The move's name.
    target
        The state after it.
    cost
        What it costs.

    Examples
    --------
    >>> source, action, target, cost = Move(1, "double", 2, 1)
    >>> action, target
    ('double', 2)
    """

    source: S
    action: str
    target: S
    cost: Cost


@dataclass(frozen=True, eq=False, repr=False)
class Solution(Generic[S]):
    """A sequence of moves from a start. It is always truthy, also with no moves.

    Its length is its number of moves, and indexing or iterating gives them. It prints as numbered
    moves.

    Parameters
    ----------
    start
        The first state.
    moves
        The moves, in order.
    show
        Gives text, a `Board` or a picture for a state, when the solution is printed or drawn.
    solved
        The last state is a goal. That is so for what a search finds, and `Problem.replay` tests it.
    loop
        In a run that goes on for ever, the index in `states` to which the last state is equal.
        The moves from there on repeat. Otherwise `None`.

    Examples
    --------
    >>> solution = Solution(1, [Move(1, "double", 2, 1), Move(2, "add 3", 5, 1)])
    >>> solution.states, solution.actions, solution.cost, solution[-1].target
    ([1, 2, 5], ['double', 'add 3'], 2, 5)
    >>> print(solution)
    1. double  2
    2. add 3   5
    """

    start: S
    moves: list[Move[S]]
    show: Callable[[S], object] = field(default=describe, kw_only=True)
    solved: bool = field(default=False, kw_only=True)
    loop: int | None = field(default=None, kw_only=True)

    @property
    def states(self) -> list[S]:
        """The start, then the state after each move."""
        return [self.start, *(move.target for move in self.moves)]

    @property
    def actions(self) -> list[str]:
        """The name of each move."""
        return [move.action for move in self.moves]

    @property
    def cost(self) -> Cost:
        """The sum of the moves' costs."""
        return sum(move.cost for move in self.moves)

    @overload
    def __getitem__(self, place: int) -> Move[S]: ...
    @overload
    def __getitem__(self, place: slice) -> list[Move[S]]: ...
    def __getitem__(self, place: int | slice) -> Move[S] | list[Move[S]]:
        return self.moves[place]

    def __bool__(self) -> bool:
        return True

    def __len__(self) -> int:
        return len(self.moves)

    def __iter__(self) -> Iterator[Move[S]]:
        return iter(self.moves)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Solution) and self._identity() == other._identity()

    def __hash__(self) -> int:
        return hash(self._identity())

    def _identity(self) -> tuple[object, ...]:
        steps = ((move.action, as_node(move.target), move.cost) for move in self.moves)
        return as_node(self.start), self.loop, *steps

    def __reduce__(self) -> tuple[object, ...]:
        # `show` is left out, since it is often a lambda.
        return Solution, (self.start, self.moves), {"solved": self.solved, "loop": self.loop}

    def _repr_mimebundle_(self, **_: object) -> Bundle:
        return bundle(self)

    def __repr__(self) -> str:
        loop = "" if self.loop is None else f", loop={self.loop}"
        return f"Solution(actions={self.actions!r}, cost={self.cost!r}{loop})"

    def __str__(self) -> str:
        if not self.moves:
            return "(no moves)"
        digits = len(str(len(self.moves)))
        width = max(map(len, self.actions))
        lines = []
        for number, move in enumerate(self.moves, 1):
            head = f"{number:>{digits}}. {move.action:<{width}}"
            shown = str(self.show(move.target))
            if "\n" in shown:
                lines += [head.rstrip(), textwrap.indent(shown, " " * (digits + 4))]
            elif shown == move.action:  # as in a graph whose edges have no names
                lines.append(head.rstrip())
            else:
                lines.append(f"{head}  {shown.strip()}")
        if self.loop is not None:
            lines.append(self._about_loop(self.loop))
        return "\n".join(lines)

    def _about_loop(self, loop: int) -> str:
        idle = idle_moves(self)
        if loop == len(self) - 1:
            return f"Move {len(self)} changes nothing, and repeats for ever."
        moves = f"Moves {loop + 1} to {len(self)}"
        if len(idle) == len(self) - loop:
            return f"{moves} change nothing, and repeat for ever."
        if not idle:
            return f"{moves} repeat for ever."
        which = f"Move {idle[0]} changes" if len(idle) == 1 else f"{len(idle):,} of them change"
        return f"{moves} repeat for ever. {which} nothing."


def idle_moves(run: Solution) -> list[int]:
    """The numbers, from 1, of the moves in a run's loop that leave the state as it is."""
    repeated = [] if run.loop is None else list(enumerate(run.moves, 1))[run.loop :]
    return [number for number, move in repeated if as_node(move.source) == as_node(move.target)]


def add_path(error: ModelError, path: Solution) -> None:
    """Let the error of a function that failed at the end of a path name that path."""
    if error.path is None and path.moves:
        last = brief(path.moves[-1].target)
        count = counted(len(path), "move")
        actions = path.actions
        if len(actions) > 24:
            actions = [*actions[:12], "...", *actions[-12:]]
        said = f". The path to {last} has {count} from {brief(path.start)}: {'; '.join(actions)}"
        error.parts = (*error.parts, said)
        error.args = (f"{error}{said}",)
    error.path = error.path or path
