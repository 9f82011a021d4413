"""Planning tasks in PDDL.

`parsing` has plado read the files, and `schemas` checks the result and flattens it into `formulas`.
`grounding` finds the actions that can apply, by `matching` their conditions to facts. It builds the
`task`, which is all that runs during a search.
"""

import os

from stategraph.dependencies import require
from stategraph.errors import FormatError
from stategraph.files import FileName
from stategraph.formats.reading import read_text, reading
from stategraph.model import Problem


def load_pddl(domain: FileName, problem: FileName) -> Problem[frozenset[str]]:
    """Read a classical planning task. It needs plado: ``pip install plado``.

    A state is a frozenset of the facts that hold and can change, such as ``"(on a b)"``, and an
    action reads as in a plan file, such as ``"(stack a b)"``. Under
    ``(:metric minimize (total-cost))`` an action costs what it adds to that; otherwise 1.

    Typing, negation, disjunction, quantifiers, equality, conditional effects and derived
    predicates are supported.

    Parameters
    ----------
    domain, problem
        The paths of the two files.

    Returns
    -------
    Problem
        The task, with its actions in the order of the domain. It has no heuristic.

    Raises
    ------
    FormatError
        If a file cannot be read, has a fault, or uses a feature that is not supported, which the
        message names. Also if plado is not installed.
    LimitError
        If the task has more than a million ground actions, rules and effects.

    Examples
    --------
    >>> import stategraph as sg, pathlib, tempfile
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     domain, task = pathlib.Path(folder, "lamps.pddl"), pathlib.Path(folder, "hall.pddl")
    ...     _ = domain.write_text('''(define (domain lamps) (:predicates (lit ?x))
    ...         (:action light :parameters (?x) :effect (lit ?x)))''')
    ...     _ = task.write_text('''(define (problem hall) (:domain lamps)
    ...         (:objects a b) (:init (lit a)) (:goal (and (lit a) (lit b))))''')
    ...     problem = sg.load_pddl(domain, task)
    >>> sg.bfs(problem).solution.actions
    ['(light b)']
    """
    require("plado", f"reading {os.fspath(problem)}", FormatError)
    from stategraph.formats.pddl import grounding, parsing, schemas

    with reading(domain) as path:
        model = schemas.Domain(parsing.parse(read_text(path), "domain"))
    with reading(problem) as path:
        instance = schemas.Instance(model, parsing.parse(read_text(path), "problem"))
        return grounding.ground(instance)
