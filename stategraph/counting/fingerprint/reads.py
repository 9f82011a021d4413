"""What a function reads from outside itself, by its bytecode."""

import dis
import os
import sys
from collections import ChainMap
from collections.abc import Iterator, Mapping
from types import CodeType, FunctionType, ModuleType

from stategraph.counting.fingerprint.libraries import package_of, reads_outside
from stategraph.counting.fingerprint.marks import Mentions, Named, Unreadable
from stategraph.model.equality import is_generated

_BOOKKEEPING = {
    *("__module__", "__firstlineno__", "__static_attributes__", "__dict__", "__weakref__"),
    *("__builtins__", "__cached__", "__file__", "__loader__", "__name__", "__package__"),
    *("__path__", "__spec__", "__slotnames__", "__warningregistry__"),
    *("__classdictcell__", "_abc_impl", "_value2member_map_", "_inverted_"),
}
"""What Python notes for itself in modules, classes and enums. It varies with where and how the
code was run."""
_NOTES = {"__doc__", "__annotations__", "__annotate__", "__annotate_func__"}
"""These are left out too, so code that reads them is `Unreadable`."""
LEFT_OUT = _BOOKKEEPING | _NOTES | {"__annotations_cache__"}

_FILLERS = "EXTENDED_ARG", "PUSH_NULL", "PRECALL"
_LOADS_GLOBAL = "LOAD_GLOBAL", "LOAD_NAME", "LOAD_FROM_DICT_OR_GLOBALS"
_LOADS_ATTRIBUTE = "LOAD_ATTR", "LOAD_METHOD"
_LOOK_AHEAD = 12  # steps


def variables(names: Mapping[str, object]) -> list[Named]:
    """Those of a module or a class, in a fixed order."""
    return [Named(name, names[name]) for name in sorted(names) if name not in LEFT_OUT]


def read_by(function: FunctionType) -> Iterator[object]:
    """The global variables and the imports that a function uses, with the names that it mentions.

    For ``module.name`` that is one attribute. Any other use of a module reads all that it holds.
    """
    builtins = getattr(function, "__builtins__")  # noqa: B009 (not all type stubs have it)
    names = ChainMap(function.__globals__, builtins)
    codes = [function.__code__]
    for code in codes:  # the list grows by the code of inner functions
        codes += [inner for inner in code.co_consts if isinstance(inner, CodeType)]
        if not is_generated(function):
            yield Mentions(code.co_names)
        steps = [step for step in dis.get_instructions(code) if step.opname not in _FILLERS]
        for at, step in enumerate(steps):
            name = step.argval
            if step.opname in _LOADS_GLOBAL and name in ("globals", "eval", "exec"):
                yield from variables(function.__globals__)
            if step.opname in _LOADS_GLOBAL and name in names:
                yield _followed(Named(name, names[name]), steps[at + 1 : at + _LOOK_AHEAD])
            elif step.opname in _LOADS_ATTRIBUTE and name in _NOTES:
                yield Named(name, Unreadable())
            elif step.opname == "IMPORT_NAME":
                # Its two arguments are the constants that are loaded just before.
                level = steps[at - 2].argval
                members = steps[at - 1].argval
                yield from _imported(function, name, members, level)


def _imported(
    function: FunctionType, name: str, members: tuple[str, ...] | None, level: int
) -> list[Named]:
    try:
        module = __import__(name, function.__globals__, None, members or (), level)
    except ImportError:  # as it will be for the function
        return []
    if not members:
        return [Named(name, module)]
    return [Named(f"{name}.{member}", _member(module, member)) for member in members]


def _followed(named: Named, steps: list[dis.Instruction]) -> Named:
    """The attribute of a module that the next steps take, or else the value itself."""
    name, value = named
    at = 0
    while isinstance(value, ModuleType) and steps[at].opname in _LOADS_ATTRIBUTE:
        name = f"{name}.{steps[at].argval}"
        value = _member(value, steps[at].argval)
        at += 1
    if value is os.environ or value is os.getenv:
        return _environment_variable(value, steps[at:]) or Named(name, Unreadable())
    return Named(name, value)


def _member(module: ModuleType, name: str) -> object:
    value = getattr(module, name, None)
    if module is sys and name in ("stdout", "stderr"):  # which a notebook or a test replaces
        return None
    if value is os.environ or value is os.getenv or not package_of(module.__name__):
        return value
    return Unreadable() if reads_outside(module.__name__, name) else value


def _environment_variable(source: object, steps: list[dis.Instruction]) -> Named | None:
    """The environment variable that these steps look up, if they spell its name out."""
    is_called = source is os.getenv
    if steps[0].opname in _LOADS_ATTRIBUTE and steps[0].argval == "get":
        is_called = True
        steps = steps[1:]
    name = steps[0].argval
    after = next(step for step in steps if step.opname not in ("LOAD_CONST", "LOAD_SMALL_INT"))
    is_subscript = after.opname == "BINARY_SUBSCR" or after.argrepr == "[]"
    is_look_up = after.opname == "CALL" if is_called else is_subscript
    if after is steps[0] or not is_look_up:
        return None
    return Named(name, os.environ.get(name))
