"""Telling a function that lacks its ``return`` from one that means the `None` that it gives."""

import ast
import inspect
import linecache
from functools import lru_cache, partial
from tokenize import TokenError
from types import CodeType

from stategraph.model.checks import mistake
from stategraph.model.definition import Definition


def check_returns(problem: Definition | None, function: object, what: str) -> None:
    """For a function that a whole run never saw give anything, or a predicate that never held."""
    if (problem is None or problem.check) and returns_value(function) is False:
        raise mistake(f"{what} can only return None; end it with a 'return'")


def returns_value(function: object) -> bool | None:
    """Whether a function's source returns a value somewhere. `None` for a lambda, or no source.

    This is the one look at a user's code. It spares a function whose `None`s were meant.
    """
    while isinstance(function, partial):
        function = function.func
    if callable(function) and not inspect.isroutine(function):
        function = type(function).__call__
    code = getattr(function, "__code__", None)
    if not isinstance(code, CodeType) or code.co_name == "<lambda>":
        return None
    return _source_returns_value(code)


@lru_cache(maxsize=256)
def _source_returns_value(code: CodeType) -> bool | None:
    # `inspect.getsource` would first go through every loaded module, which outlasts a small run.
    linecache.checkcache(code.co_filename)
    lines = linecache.getlines(code.co_filename)[code.co_firstlineno - 1 :]
    try:
        source = "".join(inspect.getblock(lines))
        # An indented definition parses as the body of an `if`.
        tree = ast.parse(f"if True:\n{source}" if source[:1].isspace() else source)
    except (SyntaxError, TokenError):
        return None
    nodes = list(ast.walk(tree))
    if not any(isinstance(node, ast.FunctionDef) and node.name == code.co_name for node in nodes):
        return None  # there is no file, or it has been edited since it was run
    returned = [node.value for node in nodes if isinstance(node, ast.Return) and node.value]
    return any(not (isinstance(value, ast.Constant) and value.value is None) for value in returned)
