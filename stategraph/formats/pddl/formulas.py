"""Conditions with variables, in which only atoms are negated."""

from collections.abc import Iterator
from typing import NamedTuple, TypeAlias

Parameters: TypeAlias = tuple[tuple[str, str], ...]
"""Variables, each with its type. ``(either a b)`` is the type ``"a|b"``."""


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


def required(formula: Formula) -> Iterator[Literal]:
    """Literals that hold whenever the formula does."""
    if isinstance(formula, Literal):
        yield formula
    elif formula.every and not formula.parameters:
        for part in formula.parts:
            yield from required(part)


def fact(name: str, objects: tuple[str, ...]) -> str:
    """A fact or an action as PDDL writes it."""
    return f"({' '.join((name, *objects))})"
