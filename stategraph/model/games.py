"""What a game for two adds to a problem: whose turn it is, and how play has ended."""

import math
from abc import abstractmethod
from collections.abc import Callable
from typing import ClassVar, Literal, SupportsFloat, TypeAlias

from stategraph.errors import ModelError
from stategraph.model.costs import Cost, as_number, cost_text
from stategraph.model.freezing import S, State
from stategraph.model.problem import Problem
from stategraph.model.text import brief

Side = Literal["max", "min"]
Value = Literal["win", "loss", "draw"]
Player: TypeAlias = Callable[[S], Side | str]
Score: TypeAlias = Callable[[S], SupportsFloat]
Outcome: TypeAlias = Callable[[S], Value | str | None]

MAX, MIN, CHANCE = range(3)
TURNS = "max", "min", "chance"
SIDES: dict[object, int] = {"max": MAX, "min": MIN}


class GameProblem(Problem[S]):
    """A built-in game. A question about it takes its functions, unless it is given others.

    One that is won or lost, and not played for points, also has an ``outcome``.
    """

    side_names: ClassVar[tuple[str, str]]
    """What the game calls the maximiser and the minimiser."""

    @staticmethod
    @abstractmethod
    def player(state: State, /) -> Side: ...

    @staticmethod
    @abstractmethod
    def score(state: State, /) -> int:
        """The maximiser's lead, so that its sign says who has won."""


def checked_side(given: object, state: State) -> int:
    """What `player` gave for a state, as `MAX` or `MIN`."""
    if not (isinstance(given, str) and given in SIDES):
        raise ModelError(f"player gave {brief(given)} for {brief(state)}; return 'max' or 'min'")
    return SIDES[given]


def checked_score(given: object, state: State) -> Cost:
    """What `score` gave for a state, as a number. It may be infinite."""
    number = as_number(given)
    if number is None:
        raise ModelError(
            f"score gave {brief(given)} for {brief(state)}; "
            "return a number, which is higher where the state is better for the maximiser"
        )
    return number


def score_text(score: Cost, write: Callable[[Cost], str] = cost_text) -> str:
    """A score as it is written in tables and pictures.

    >>> score_text(-math.inf), score_text(0.1 + 0.2)
    ('-∞', '0.3')
    """
    if abs(score) == math.inf:
        return "∞" if score > 0 else "-∞"
    return write(score)
