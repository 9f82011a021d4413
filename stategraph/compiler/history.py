"""What compiling has lost on each set of rules, so that many small problems try it only once.

Rules are known by their code. Problems that share it, such as the levels of one game, may still
differ in their states and tables. So a loss only puts the next attempt off, and never rules it out.
"""

from dataclasses import dataclass
from functools import lru_cache, partial
from types import MethodType

from stategraph.model.definition import Definition
from stategraph.model.neighbors import Neighbors
from stategraph.model.objects import ObjectMoves


@dataclass
class History:
    seconds_lost: float = 0
    reason: str = ""
    """Why the last attempt that lost time did so."""


def history_of(problem: Definition) -> History:
    functions = [rule.apply for rule in problem.rules] if problem.rules else [problem.successors]
    return _history(frozenset(map(_code_of, functions)))


@lru_cache(maxsize=256)
def _history(codes: frozenset[object]) -> History:
    return History()


forget_histories = _history.cache_clear


def _code_of(function: object) -> object:
    """It holds none of the user's data, and stays the same for each closure of a function."""
    if isinstance(function, Neighbors):
        return _code_of(function.function)
    if isinstance(function, ObjectMoves):
        return _code_of(function.actions)
    if isinstance(function, partial):
        return _code_of(function.func)
    if isinstance(function, MethodType):
        return _code_of(function.__func__)
    # Equal code from another place may call other functions under the same names.
    code = getattr(getattr(function, "__wrapped__", function), "__code__", None)
    return type(function) if code is None else (code, code.co_filename)
