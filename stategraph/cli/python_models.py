"""Problems from Python: a user's file, or a function that takes ``--set`` arguments."""

import ast
import inspect
import re
import runpy
import sys
import warnings
from collections.abc import Callable
from contextlib import suppress
from enum import Enum
from pathlib import Path
from typing import Any

from stategraph.errors import ModelError, StateGraphError
from stategraph.model import Problem
from stategraph.model.freezing import State
from stategraph.model.text import brief, nearest
from stategraph.space.shape import OtherShape, Shape

_MODULE = "__model__"  # not "__main__", so that a file's own main block stays out of it


def typed_value(text: str) -> Any:
    """What a Python literal means; any other text as it is, ``007`` and ``1_0`` too."""
    try:
        with warnings.catch_warnings(action="ignore"):
            value = ast.literal_eval({"true": "True", "false": "False"}.get(text, text))
    except (ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
        return text
    keeps_its_digits = type(value) is not int or str(value) == text.strip()
    return value if keeps_its_digits and value is not ... else text


def from_file(file: Path, name: str | None) -> Problem | Callable[..., Any]:
    """Run a file as Python would, and pick the problem in it, or the function that makes one."""
    sys.path.insert(0, str(file.resolve().parent))
    arguments, sys.argv = sys.argv, [str(file)]
    try:
        names = _users(runpy.run_path, str(file), run_name=_MODULE)
    finally:
        sys.argv = arguments
    if name is not None:
        if name not in names:
            raise ModelError(f"nothing is called {name!r}{nearest(name, names)}")
        if not (isinstance(names[name], Problem) or callable(names[name])):
            raise ModelError(f"{name} is {brief(names[name])}, not a Problem or a function")
        return names[name]  # type: ignore[no-any-return]
    found = {name: value for name, value in names.items() if isinstance(value, Problem)}
    found = found or {name: value for name, value in names.items() if _makes_problem(name, value)}
    if not found:
        raise ModelError(
            "it defines no Problem outside of a main block; "
            f"to use a function that returns one, name it, as in {file}:make"
        )
    if "problem" not in found and len(set(found.values())) > 1:
        raise ModelError(
            f"it defines {', '.join(found)}; pick one, as in {file}:{next(iter(found))}"
        )
    return found.get("problem", next(iter(found.values())))


def _makes_problem(name: str, value: Any) -> bool:
    if not inspect.isfunction(value) or value.__module__ != _MODULE or name.startswith("_"):
        return False
    returns = str(value.__annotations__.get("return"))
    builds = "Problem" in value.__code__.co_names and name != "main"
    return name == "problem" or "Problem" in returns or builds


def made(maker: Any, settings: dict[str, Any], ends: dict[str, str]) -> Problem:
    """The problem for these ``--set`` values. `ends` may hold the text of a start and a goal."""
    if isinstance(maker, Problem):
        if settings:
            raise ModelError("--set needs a function that returns a Problem, not a Problem itself")
        return _with_ends(maker, ends)
    name, signature = getattr(maker, "__name__", "the function"), inspect.signature(maker)
    taken = {end: typed_value(text) for end, text in ends.items() if end in signature.parameters}
    try:
        signature.bind(**settings | taken)
    except TypeError as error:
        known = ", ".join(signature.parameters) or "nothing"
        raise ModelError(f"{name}: {error}; with --set NAME=VALUE it takes {known}") from None
    problem = _users(maker, **settings | taken)
    if not isinstance(problem, Problem):
        raise ModelError(f"{name} returned {brief(problem)}, not a Problem")
    return _with_ends(problem, {end: text for end, text in ends.items() if end not in taken})


def _with_ends(problem: Problem, ends: dict[str, str]) -> Problem:
    return problem.replace(**{end: _like(problem.start, text, end) for end, text in ends.items()})


def _like(start: State, text: str, end: str) -> State:
    """What was typed, in the type of the problem's start."""
    value = typed_value(text)
    if isinstance(start, str):
        return value if isinstance(value, str) else text
    if isinstance(start, frozenset | set) and isinstance(value, set | list | tuple):
        return type(start)(value)
    with suppress(OtherShape, KeyError):
        shape = Shape.of(start)
        if isinstance(value, dict) or (shape.kind is None and not isinstance(start, Enum)):
            return value
        if not isinstance(value, tuple | list):  # such as AAB, 0,L or 1203
            value = list(map(typed_value, re.split(r"[\s,]+", text.strip())))
            value = list(map(typed_value, text)) if len(value) < shape.size else value
        cells = Shape.of(value).cells(value)
        if len(cells) == shape.size:
            return shape.build(list(map(_cell_like, shape.cells(start), cells)))
        if type(start) in (tuple, list):
            return type(start)(value)
    raise ModelError(f"--{end} {text} does not look like a state; the start is {brief(start)}")


def _cell_like(known: Any, typed: Any) -> Any:
    if isinstance(known, Enum):
        return type(known)[typed]
    return type(known)(typed) if type(known) in (str, bool) and type(typed) is int else typed


def _users(function: Callable[..., Any], /, *arguments: Any, **options: Any) -> Any:
    try:
        return function(*arguments, **options)
    except StateGraphError:
        raise
    except SystemExit as error:
        raise ModelError("it exits; put that under if __name__ == '__main__'") from error
    except Exception as error:
        what = error.msg if isinstance(error, SyntaxError) else error
        raise ModelError(f"{type(error).__name__}: {what}") from error
