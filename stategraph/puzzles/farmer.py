"""The farmer, the fox, the goose and the grain."""

import textwrap
from typing import NamedTuple

from stategraph import Board, Problem, Rule


class Crossed(NamedTuple):
    """Who is on the far bank."""

    farmer: bool = False
    fox: bool = False
    goose: bool = False
    grain: bool = False


def farmer() -> Problem[Crossed]:
    """Ferry a fox, a goose and a bag of grain across a river, one at a time.

    Without the farmer, the fox eats the goose, and the goose eats the grain.

    Returns
    -------
    Problem
        A state is a named tuple that says who is on the far bank. A move is named for the farmer's
        passenger.

    Examples
    --------
    >>> len(farmer().replay(["goose", "alone", "fox", "goose", "grain", "alone", "goose"]))
    7
    """
    rules = [
        _cross("fox", "farmer", "fox"),
        _cross("goose", "farmer", "goose"),
        _cross("grain", "farmer", "grain"),
        _cross("alone", "farmer"),
    ]
    goal = Crossed(True, True, True, True)
    name = "Farmer, fox, goose and grain"
    return Problem(Crossed(), rules, goal, forbid=_eaten, show=_show, name=name)


def _cross(name: str, *boat: str) -> Rule[Crossed]:
    return Rule(
        name,
        lambda state: state._replace(**dict.fromkeys(boat, not state.farmer)),
        when=lambda state: all(getattr(state, who) == state.farmer for who in boat),
    )


def _eaten(state: Crossed) -> bool:
    return state.goose != state.farmer and state.goose in (state.fox, state.grain)


def _show(state: Crossed) -> Board:
    """The two banks, with the river between them."""
    banks = []
    for far in (False, True):
        names = [who for who, at in state._asdict().items() if at == far]
        banks.append(textwrap.fill(" ".join(names), width=12))
    return Board([[banks[0], "~", banks[1]]], colors={"~": "#8FC3E8"})
