"""What typed text means in Python: an argument, a Petri net's marking, or a condition."""

import ast
import builtins
import functools
import inspect
import re
from collections.abc import Callable, Mapping

import click

import stategraph as sg
from stategraph.cli.messages import did_you_mean

Condition = Callable[[object], object]

_PIECE = re.compile(r"""\B'[^']*'|"[^"]*"|.""", re.DOTALL)
"""A quoted string, or one character. The apostrophe in O'Hare opens no string."""
_PLACE_WITH_COUNT = re.compile(r"(.*?)\s*[=×]\s*([0-9]+)")


def typed_argument(text: str, default: object) -> object:
    """What was typed for a parameter. If its default is a tuple or a list, commas part items.

    >>> [typed_argument(text, (0, 0)) for text in ("a, 2", "a", "(a,b),(c,d)", "'a,b'")]
    [('a', 2), ('a',), (('a', 'b'), ('c', 'd')), 'a,b']
    """
    value: object = sg.parse_state(text)
    is_bare = value == text or type(value) in (int, float)  # no quotes or brackets give its type
    if not (is_bare and isinstance(default, tuple | list)):
        return value
    items = _items(text.strip())
    return list(items) if isinstance(default, list) else items


def _items(text: str) -> tuple[object, ...]:
    """Split at the commas that are outside all brackets and quotes."""
    parts = [""]
    depth = 0
    for piece in _PIECE.findall(text):
        if piece in ("(", "[", "{"):
            depth += 1
        elif piece in (")", "]", "}"):
            depth -= 1
        if piece == "," and depth == 0:
            parts.append("")
        else:
            parts[-1] += piece
    has_comma = len(parts) > 1
    if not parts[-1].strip():
        parts.pop()
    items = tuple(_item(part.strip()) for part in parts)
    if not has_comma and items and isinstance(items[0], tuple):  # brackets around the whole
        return items[0]
    return items


def _item(text: str) -> object:
    value: object = sg.parse_state(text)
    is_bracketed = text[:1] + text[-1:] in ("()", "[]")
    return _items(text[1:-1]) if is_bracketed and value == text else value


def typed_tree(text: str) -> list[object]:
    """Nested lists of numbers.

    >>> typed_tree("[[3, -1.5], 2]")
    [[3, -1.5], 2]
    """
    tree: object = sg.parse_state(text.strip())
    if not isinstance(tree, list):
        raise click.UsageError(
            f"{text!r} is not nested lists of numbers, such as '[[3, 12], [2, 4]]'; "
            "write a tree with chance nodes in a Python file"
        )
    return tree


def typed_marking(option: str, text: str, places: Mapping[str, int]) -> dict[str, int]:
    """A marking of a Petri net, typed as it prints. A place that is left out is empty.

    >>> typed_marking("--goal", "b, c=2", {"a": 1, "b": 0, "c": 0})
    {'a': 0, 'b': 1, 'c': 2}
    """
    marking = dict.fromkeys(places, 0)
    for place in filter(None, map(str.strip, text.split(","))):
        tokens = 1
        if place not in places and (match := _PLACE_WITH_COUNT.fullmatch(place)):
            place = match[1]
            tokens = int(match[2])
        if place not in places:
            hint = did_you_mean(place, places) or "; write a marking as p,q=2"
            raise click.UsageError(f"{option} names {place!r}, which is no place{hint}")
        marking[place] += tokens
    return marking


def typed_condition(
    option: str, text: str, example: object, names: Mapping[str, object]
) -> Condition:
    """The name of a function among the `names` of the model's file, or an expression.

    In an expression, ``state`` is the state, and the fields or keys that the `example` has go by
    their own names.

    >>> marking = {"a": 1, "b": 1}
    >>> typed_condition("--always", "a + state['b'] < LIMIT", marking, {"LIMIT": 3})(marking)
    True
    """
    text = text.strip()
    fields = {"state": "state", **_fields(example)}
    if callable(function := names.get(text)) and text not in fields:
        return function
    try:
        tree = ast.parse(text, option, "eval")
    except (SyntaxError, ValueError) as error:
        raise click.UsageError(f"{option} {text!r} is no expression: {error.args[0]}") from None
    if isinstance(tree.body, ast.Lambda):
        raise click.UsageError(f"{option} takes an expression about state, without a lambda")

    free = _free_names(tree)
    for name in free:
        if name not in (*fields, *names, *vars(builtins)):
            hint = did_you_mean(name, [*fields, *names]) or "; the state is called state"
            raise click.UsageError(f"{option} {text!r} has the unknown name {name!r}{hint}")
    used = {name: fields[name] for name in free if name in fields}
    if not used and not isinstance(tree.body, ast.Constant):
        raise click.UsageError(
            f"{option} {text!r} does not use the state; write f(state) to call a function"
        )

    # A real function, which the compiler can compile. For "a < 3" on a dict it is
    # lambda state: (lambda a: (a < 3))(state['a'])
    inner = f"lambda {', '.join(used)}: ({ast.unparse(tree)})"
    source = f"lambda state: ({inner})({', '.join(used.values())})"
    condition: Condition = eval(compile(source, option, "eval"), dict(names))
    return condition


def _free_names(expression: ast.Expression) -> list[str]:
    """The names that it reads, less those that it binds itself, as a comprehension does."""
    nodes = list(ast.walk(expression))
    names = [node for node in nodes if isinstance(node, ast.Name)]
    bound = {name.id for name in names if not isinstance(name.ctx, ast.Load)}
    bound |= {node.arg for node in nodes if isinstance(node, ast.arg)}
    return [name.id for name in names if name.id not in bound]


def _fields(state: object) -> dict[str, str]:
    """The code that reads each key or field of a state."""
    if isinstance(state, Mapping):
        return {key: f"state[{key!r}]" for key in state if type(key) is str}
    return {name: f"state.{name}" for name in dir(state) if _is_field(name, type(state))}


def _is_field(name: str, cls: type) -> bool:
    """Methods and computed attributes, such as an int's ``real``, must not hide other names."""
    member = getattr(cls, name, None)
    is_computed = isinstance(member, property | functools.cached_property)
    is_builtin = name.startswith("__") or inspect.isgetsetdescriptor(member)
    return not (callable(member) or is_computed or is_builtin)
