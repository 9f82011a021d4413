"""Planning tasks in PDDL.

`parsing` has plado read the files; `schemas` checks the result and flattens it; `reachability`
finds the instances that matter by `matching` conditions to facts; `grounding` builds the `task`.
"""

import os
from importlib.util import find_spec

from stategraph.errors import FormatError
from stategraph.formats.reading import FileName, read_text, reading
from stategraph.model import Problem


def load_pddl(domain: FileName, problem: FileName) -> Problem:
    """Read a classical planning task. It needs the extra ``pddl``.

    A state is a frozenset of the facts that hold and can change, such as ``"(on a b)"``, and an
    action reads as in a plan file, such as ``"(stack a b)"``. Under
    ``(:metric minimize (total-cost))`` an action costs what it adds to that; otherwise 1.

    Typing, negation, disjunction, quantifiers, equality, conditional effects and derived
    predicates are supported. Anything else is a `FormatError` that names it.
    """
    if find_spec("plado") is None:
        raise FormatError(
            f"reading {os.fspath(problem)} needs the extra pddl: pip install 'stategraph[pddl]'"
        )
    from stategraph.formats.pddl import grounding, parsing, schemas

    with reading(domain) as path:
        model = schemas.Domain(parsing.parse(read_text(path), "domain"))
    with reading(problem) as path:
        instance = schemas.Instance(model, parsing.parse(read_text(path), "problem"))
        task = grounding.ground(instance)
    return Problem(
        task.start, None, task.is_goal, successors=task.successors, show=task.show, name=task.name
    )
