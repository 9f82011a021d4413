"""Problems from Python: a user's file, or a function that takes ``--set`` arguments."""

import inspect
import reprlib
import sys
from collections.abc import Callable
from typing import Any

import stategraph as sg
from stategraph.cli.messages import did_you_mean
from stategraph.cli.script import NAME, Exited, Script, user_errors
from stategraph.cli.values import typed_argument

Factory = Callable[..., object]
Tree = list | tuple | sg.Chance  # type: ignore[type-arg]
"""A game's tree, for ``minimax``."""
Ends = dict[str, tuple[str, ...]]
"""The texts of ``--start`` and of ``--goal``, where there are any."""


def from_file(script: Script, name: str | None) -> sg.Problem | Factory | Tree:
    """Run a file, and pick the problem in it, the function that makes one, or a named tree."""
    names = script.names
    try:
        script.run()
    except Exited as exited:  # a file may end so, once it has made its model
        has_model = name in names if name else _candidates(names)
        if exited.failed or not has_model:
            raise
    name = _only_candidate(script) if name is None else name
    if name not in names:
        raise sg.ModelError(f"nothing is called {name!r}{did_you_mean(name, names)}")
    model = names[name]
    if isinstance(model, sg.Problem | Tree) or callable(model):
        return model
    raise no_model(name, model)


def no_model(name: str | None, value: object) -> sg.ModelError:
    return sg.ModelError(f"{name} is {reprlib.repr(value)}, not a Problem or a function")


def _only_candidate(script: Script) -> str:
    names = script.names
    found = _candidates(names)
    if not found:
        raise sg.ModelError(
            "it defines no Problem outside of a main block. If a function returns one, name it, as "
            f"in {script.file}:NAME. For an object with actions and result, write "
            "problem = Problem.from_object(...)"
        )
    if "problem" in found:
        return "problem"
    if any(names[name] is not names[found[0]] for name in found):
        raise sg.ModelError(
            f"it defines {', '.join(found)}; pick one, as in {script.file}:{found[0]}"
        )
    return found[0]


def _candidates(names: dict[str, object]) -> list[str]:
    """The names of the file's problems, or else of its functions that are said to return one."""
    problems = [name for name, value in names.items() if isinstance(value, sg.Problem)]
    return problems or [name for name, value in names.items() if _is_factory(name, value)]


def _is_factory(name: str, value: object) -> bool:
    if name.startswith("_") or getattr(value, "__module__", None) != NAME:  # private, or imported
        return False
    if not (callable(value) and inspect.isfunction(inspect.unwrap(value))):
        return False
    return name == "problem" or "Problem" in str(_signature(value).return_annotation)


def _signature(function: Factory) -> inspect.Signature:
    if sys.version_info >= (3, 14):  # annotations are lazy, and may name what was never imported
        from annotationlib import Format

        return inspect.signature(function, annotation_format=Format.STRING)
    return inspect.signature(function)


def build(model: sg.Problem | Factory, settings: dict[str, str], ends: Ends) -> sg.Problem:
    """The problem for the texts of ``--set``, ``--start`` and ``--goal``.

    A function with a parameter ``start`` or ``goal`` is passed that text, since its other parts,
    such as the heuristic, may depend on it.
    """
    if isinstance(model, sg.Problem):
        if settings:
            raise sg.ModelError("--set needs a function that returns a Problem, not a Problem")
        return _with_ends(model, ends)
    parameters = _signature(model).parameters
    defaults = {name: parameter.default for name, parameter in parameters.items()}
    arguments = {name: typed_argument(text, defaults.get(name)) for name, text in settings.items()}
    for end in filter(defaults.__contains__, ends):
        if len(ends[end]) > 1:
            problems = [build(model, settings, ends | {end: (text,)}) for text in ends[end]]
            return _join_starts(problems) if end == "start" else _join_goals(problems)
        [text] = ends[end]
        # With no comma, 1203 is a whole state, and not the one item of a tuple.
        arguments[end] = typed_argument(text, defaults[end] if "," in text else None)
    other_ends = {end: texts for end, texts in ends.items() if end not in defaults}
    return _with_ends(_call(model, arguments), other_ends)


def _call(factory: Factory, arguments: dict[str, object]) -> sg.Problem:
    name = getattr(factory, "__name__", "the function")
    signature = _signature(factory)
    try:
        signature.bind(**arguments)
    except TypeError as error:
        known = ", ".join(signature.parameters) or "nothing"
        raise sg.ModelError(f"{name}: {error}; with --set NAME=VALUE it takes {known}") from None
    with user_errors():
        problem = factory(**arguments)
    if not isinstance(problem, sg.Problem):
        raise sg.ModelError(f"{name} returned {reprlib.repr(problem)}, not a Problem")
    return problem


def _with_ends(problem: sg.Problem, ends: Ends) -> sg.Problem:
    changes: dict[str, Any] = {end: sg.parse_state(sg.AnyOf(*ends[end]), problem) for end in ends}
    return problem.replace(**changes)


def _join_starts(problems: list[sg.Problem]) -> sg.Problem:
    """One problem for those that a function made, each for another start."""
    if len({sg.freeze(_goal_states(problem)) for problem in problems}) > 1:
        raise sg.ModelError("each --start comes with another goal; choose one with --goal")
    starts = [start for problem in problems for start in problem.starts]
    return problems[0].replace(start=sg.AnyOf(*starts))


def _join_goals(problems: list[sg.Problem]) -> sg.Problem:
    """One problem for those that a function made, each for another goal."""
    if len({sg.freeze(problem.starts) for problem in problems}) > 1:
        raise sg.ModelError("each --goal comes with another start; choose one with --start")
    goal = sg.AnyOf(*(problem.goal for problem in problems))
    if any(problem.heuristic is None for problem in problems):
        return problems[0].replace(goal=goal, heuristic=None)
    # Each heuristic is for its own goal, so only the least estimate is safe.
    return problems[0].replace(
        goal=goal, heuristic=lambda state: min(problem.estimate(state) for problem in problems)
    )


def _goal_states(problem: sg.Problem) -> list[object]:
    """The goals that are given as states, and not by a predicate."""
    if problem.goal is None:
        return []
    return [goal for goal in sg.AnyOf(problem.goal) if not callable(goal)]
