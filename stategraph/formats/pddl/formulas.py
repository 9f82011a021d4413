"""Conditions with variables, in which only atoms are negated."""

from collections.abc import Iterator
from typing import NamedTuple, TypeAlias

Parameters: TypeAlias = tuple[tuple[str, str], ...]
"""Variables, each with its type. ``(either a b)`` is the type ``"a|b"``. No two lists of a task
share a variable."""


class Literal(NamedTuple):
    name: str
    terms: tuple[str, ...]
    """Objects, and variables, which begin with "?"."""
    positive: bool = True


class Junction(NamedTuple):
    """All of the parts, or any of them, for every or for some value of the parameters."""

    every: bool
    parts: tuple["Formula", ...]
    parameters: Parameters = ()


Formula: TypeAlias = Literal | Junction
TRUE = Junction(True, ())


def literals(formula: Formula) -> Iterator[Literal]:
    if isinstance(formula, Literal):
        yield formula
    else:
        for part in formula.parts:
            yield from literals(part)


def variables_in(terms: tuple[str, ...]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(term for term in terms if term[0] == "?"))


def negated(formula: Formula) -> Formula:
    if isinstance(formula, Literal):
        return formula._replace(positive=not formula.positive)
    return Junction(not formula.every, tuple(map(negated, formula.parts)), formula.parameters)


def fact(name: str, objects: tuple[str, ...]) -> str:
    """A fact or an action as PDDL writes it."""
    return f"({' '.join((name, *objects))})"
