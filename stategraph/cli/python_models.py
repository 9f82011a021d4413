"""Problems from Python: a user's file, or a function that takes ``--set`` arguments."""

import inspect
import sys
from collections.abc import Callable, Sized
from functools import partial

from stategraph.cli.script import NAME, Exited, Script, users_faults
from stategraph.cli.values import typed_argument, typed_state
from stategraph.errors import ModelError
from stategraph.model import AnyOf, Problem, freeze
from stategraph.model.any_of import Goals, any_of
from stategraph.model.caller import Caller
from stategraph.model.text import brief, nearest

Maker = Problem | Callable[..., object]
Ends = dict[str, tuple[str, ...]]
"""The texts of ``--start`` and of ``--goal``, where there are any."""


def from_file(script: Script, name: str | None) -> Maker:
    """Run a file, and pick the problem in it, or the function that makes one."""
    names = vars(script.module)
    try:
        script.run()
    except Exited as end:  # a file may end so, once it has made its model
        if end.failed or not (name in names if name else _makers(names)):
            raise
    if name is not None:
        if name not in names:
            raise ModelError(f"nothing is called {name!r}{nearest(name, names)}")
        maker: Maker = names[name]
        if not (isinstance(maker, Problem) or callable(maker)):
            raise ModelError(f"{name} is {brief(maker)}, not a Problem or a function")
        return maker
    if not (found := _makers(names)):
        raise ModelError(
            "it defines no Problem outside of a main block; "
            f"to use a function that returns one, name it, as in {script.file}:make. "
            "For an object with actions and result, write problem = Problem.from_object(...)"
        )
    if "problem" not in found and len(set(found.values())) > 1:
        raise ModelError(
            f"it defines {', '.join(found)}; pick one, as in {script.file}:{next(iter(found))}"
        )
    return found.get("problem", next(iter(found.values())))


def _makers(names: dict[str, object]) -> dict[str, Maker]:
    problems: dict[str, Maker] = {k: v for k, v in names.items() if isinstance(v, Problem)}
    return problems or {k: v for k, v in names.items() if callable(v) and _makes_problem(k, v)}


def _makes_problem(name: str, value: Callable[..., object]) -> bool:
    if name.startswith("_") or getattr(value, "__module__", None) != NAME:
        return False
    function = inspect.unwrap(value)
    if not inspect.isfunction(function):
        return False
    returns = str(_signature(function).return_annotation)
    builds = "Problem" in function.__code__.co_names and name != "main"
    return name == "problem" or "Problem" in returns or builds


def _signature(function: Callable[..., object]) -> inspect.Signature:
    if sys.version_info >= (3, 14):  # annotations are lazy, and may name what was never imported
        from annotationlib import Format

        return inspect.signature(function, annotation_format=Format.STRING)
    return inspect.signature(function)


def made(maker: Maker, settings: dict[str, str], ends: Ends) -> Problem:
    """The problem for the texts of ``--set``."""
    if isinstance(maker, Problem):
        if settings:
            raise ModelError("--set needs a function that returns a Problem, not a Problem itself")
        return _with_ends(maker, ends)
    name = getattr(maker, "__name__", "the function")
    signature = _signature(maker)
    defaults = {key: parameter.default for key, parameter in signature.parameters.items()}
    arguments = {key: typed_argument(text, defaults.get(key)) for key, text in settings.items()}
    for end in ends.keys() & defaults:  # with no comma, 1203 is a whole state and not one cell
        text, *others = ends[end]
        if others:
            return _joined(end, [made(maker, settings, ends | {end: (t,)}) for t in ends[end]])
        arguments[end] = typed_argument(text, defaults[end] if "," in text else None)
    try:
        signature.bind(**arguments)
    except TypeError as error:
        known = ", ".join(signature.parameters) or "nothing"
        raise ModelError(f"{name}: {error}; with --set NAME=VALUE it takes {known}") from None
    with users_faults():
        problem = maker(**arguments)
    if not isinstance(problem, Problem):
        raise ModelError(f"{name} returned {brief(problem)}, not a Problem")
    return _with_ends(problem, {end: text for end, text in ends.items() if end not in defaults})


def _joined(end: str, problems: list[Problem]) -> Problem:
    """One problem for those that a function made, each for another start or goal."""
    first = problems[0]
    if end == "start":
        goals = {freeze(Goals.of(each.goal).states) for each in problems}
        joined = first.replace(start=AnyOf(*(s for each in problems for s in each.starts)))
        return _unless_several(goals, joined, "start", "goal")
    joined = first.replace(goal=AnyOf(*(each.goal for each in problems)), heuristic=None)
    if all(each.heuristic is not None for each in problems):  # each is for its own goal
        estimates = [partial(Caller(each).estimate, each.heuristic) for each in problems]
        joined = joined.replace(heuristic=lambda state: min(h(state) for h in estimates))
    return _unless_several({freeze(each.starts) for each in problems}, joined, "goal", "start")


def _unless_several(others: Sized, joined: Problem, end: str, other: str) -> Problem:
    if len(others) > 1:
        raise ModelError(f"each --{end} comes with another {other}; choose one with --{other}")
    return joined


def _with_ends(problem: Problem, ends: Ends) -> Problem:
    states = {end: any_of(typed_state(problem.start, t, end) for t in ends[end]) for end in ends}
    return problem.replace(**states)
