"""A condition that was typed: the name of a function, or an expression about the state."""

import ast
import builtins
from collections.abc import Mapping

import click

from stategraph.model.any_of import Predicate
from stategraph.model.equality import attributes
from stategraph.model.freezing import State, fields_of
from stategraph.model.text import nearest

_STATE = "state"


def condition(option: str, text: str, example: State, names: Mapping[str, object]) -> Predicate:
    """In an expression, ``state`` is the state, and its fields or keys go by their own names.

    `names` are those of the model's file.

    >>> marking = {"a": 1, "b": 1}
    >>> condition("--always", "a + state['b'] < LIMIT", marking, {"LIMIT": 3})(marking)
    True
    """
    parts = _parts(example)
    if callable(function := names.get(text.strip())) and text.strip() not in parts:
        return function
    try:
        tree = ast.parse(text.strip(), option, "eval")
    except (SyntaxError, ValueError) as error:
        raise click.UsageError(f"{option} {text!r} is no expression: {error.args[0]}") from None
    if isinstance(tree.body, ast.Lambda):
        raise click.UsageError(f"{option} takes an expression about {_STATE}, without a lambda")
    nodes = list(ast.walk(tree))
    own = {n.id for n in nodes if isinstance(n, ast.Name) and not isinstance(n.ctx, ast.Load)}
    own |= {node.arg for node in nodes if isinstance(node, ast.arg)}
    used = [node.id for node in nodes if isinstance(node, ast.Name) and node.id not in own]
    for name in used:
        if name not in (_STATE, *parts, *names, *vars(builtins)):
            hint = nearest(name, [_STATE, *parts, *names]) or f"; the state is called {_STATE}"
            raise click.UsageError(f"{option} {text!r} has the unknown name {name!r}{hint}")
    if not any(name == _STATE or name in parts for name in used) and not isinstance(
        tree.body, ast.Constant
    ):
        raise click.UsageError(
            f"{option} {text!r} does not use the state; write f({_STATE}) to call a function"
        )
    fields = {name: parts[name] for name in used if name in parts}
    values = ", ".join([_STATE * (_STATE not in fields), *fields.values()]).lstrip(", ")
    arguments = ", ".join([_STATE * (_STATE not in fields), *fields]).lstrip(", ")
    source = f"lambda {_STATE}: (lambda {arguments}: ({ast.unparse(tree)}))({values})"
    made: Predicate = eval(compile(source, option, "eval"), dict(names))
    return made


def _parts(state: State) -> dict[str, str]:
    """The code that reads each named part of a state."""
    if isinstance(state, Mapping):
        return {key: f"{_STATE}[{key!r}]" for key in state if type(key) is str}
    names = getattr(state, "_fields", None) or fields_of(state) or attributes(state)
    return {name: f"{_STATE}.{name}" for name in names}
