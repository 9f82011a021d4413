"""What a user writes: problems, rules and boards; and what comes back: moves and solutions."""

from stategraph.model.any_of import AnyOf
from stategraph.model.board import Board
from stategraph.model.chance import Chance, Rates
from stategraph.model.freezing import freeze
from stategraph.model.problem import Problem
from stategraph.model.rules import Rule
from stategraph.model.shown import Math
from stategraph.model.solution import Move, Solution

__all__ = [
    "AnyOf",
    "Board",
    "Chance",
    "Math",
    "Move",
    "Problem",
    "Rates",
    "Rule",
    "Solution",
    "freeze",
]
