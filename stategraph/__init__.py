"""State spaces from production rules: generate, search, analyse and draw them."""

from stategraph.errors import FormatError, LimitError, ModelError, RenderError, StateGraphError
from stategraph.model import Board, Move, Problem, Rule, Solution, freeze
from stategraph.space import StateGraph, explore

__all__ = [
    "Board",
    "FormatError",
    "LimitError",
    "ModelError",
    "Move",
    "Problem",
    "RenderError",
    "Rule",
    "Solution",
    "StateGraph",
    "StateGraphError",
    "explore",
    "freeze",
]
