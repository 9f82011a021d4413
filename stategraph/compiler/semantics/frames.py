"""A function's code with its globals, and the frame in which a call of it begins."""

import sys
from inspect import CO_VARARGS, CO_VARKEYWORDS
from types import CodeType, FrameType, FunctionType
from typing import Any

from stategraph.compiler.recording.values import Dict, Frame, Missing, Seq, Value, make_sequence
from stategraph.compiler.refusal import SuspectedError
from stategraph.compiler.semantics.comparing import by_key
from stategraph.compiler.semantics.flow import flow_of

Namespace = dict[str, object]
_LIBRARIES = "stategraph.compiler.", "stategraph.model.", "numpy", "networkx"
_INERT = {"constant", "swap", "copy", "pop", "build_tuple"}
"""The steps with which a handler looks at an exception, or passes it on."""


class Body:
    """A code object, with the globals and the builtins that it sees."""

    def __init__(self, code: CodeType, names: Namespace, builtins: Namespace) -> None:
        self.code = code
        self.names = names
        self.builtins = builtins
        self.flow = flow_of(code, code.co_filename)
        self.size = self.flow.size
        module = str(names.get("__name__"))
        is_standard = module.partition(".")[0] in sys.stdlib_module_names
        is_library = is_standard or module.startswith(_LIBRARIES)
        is_from_dataclass = code.co_qualname.startswith("__create_fn__")
        self.is_users = not is_library and not is_from_dataclass
        """Whether a message may name its lines."""
        is_named = is_library and not module.startswith("stategraph")
        self.name = f"{module}.{code.co_name}" if is_named else None
        """What a message calls it, if it belongs to another library."""
        self.is_builtin = module.startswith("stategraph.compiler.semantics.library")
        """Whether it stands in for code that is written in C."""

    def dead(self, pc: int) -> list[int]:
        """The variables that no longer matter."""
        dead = self.flow.dead(pc)
        if dead[:1] == [0] and self.code.co_varnames[:1] == ("what",):
            return dead[1:]  # no step reads it, but `Control.place` does
        return dead

    def line_before(self, pc: int) -> int:
        """The line of the step that a frame at `pc` has last begun."""
        return self.flow.lines[max(pc - 1, 0)]

    def cleans_up(self, pc: int) -> bool:
        """Whether closing a generator that waits at this step would run any of its code."""
        steps = self.flow.steps
        handlers = self.flow.handlers
        while pc in handlers:
            pc = handlers[pc].target
            while steps[pc][0] != "raise":
                name, argument = steps[pc]
                if name == "match_exception":
                    pc = steps[pc + 1][1]  # the jump to the next `except`
                elif name in _INERT or (name == "load_global" and self._is_ordinary(argument)):
                    pc += 1
                else:
                    return True
        return False

    def _is_ordinary(self, name: str) -> bool:
        """Whether a name is that of an exception class that `GeneratorExit` does not match."""
        named = self.names.get(name, self.builtins.get(name))
        return isinstance(named, type) and issubclass(named, Exception)


class Bodies(dict[tuple[int, int], Body]):
    """One body for each code object and namespace, so that frames can be compared."""

    def of(self, code: CodeType, names: Namespace, builtins: Namespace) -> Body:
        if (key := (id(code), id(names))) not in self:
            self[key] = Body(code, names, builtins)
        return self[key]

    def frame(self, function: Value, arguments: list[Value], keywords: dict[str, Value]) -> Frame:
        """The frame for a call of a real function, or of a `Closure`."""
        if type(function) is FunctionType:
            builtins = getattr(function, "__builtins__")  # noqa: B009 (not all type stubs have it)
            body = self.of(function.__code__, function.__globals__, builtins)
            defaults = function.__defaults__
            keyword_defaults = function.__kwdefaults__
            cells = function.__closure__
        else:
            body = function.tag
            defaults, keyword_defaults, cells = function.items
        named = by_key(keyword_defaults) or {}
        variables = _bind(body.code, arguments, keywords, _listed(defaults), named)
        free = _listed(cells)  # CPython keeps the free variables last
        variables += [Missing] * (body.size - len(variables) - len(free)) + free
        return Frame(FrameType, variables, body)


def _listed(values: Value) -> list[Value]:
    return values.items if type(values) is Seq else list(values or ())


def _bind(
    code: CodeType,
    arguments: list[Value],
    keywords: dict[str, Value],
    defaults: list[Value],
    keyword_defaults: dict[object, Value],
) -> list[Value]:
    """The values of the parameters, in the order of the code's variables."""
    count = code.co_argcount
    takes_more = code.co_flags & CO_VARARGS
    takes_any_keyword = code.co_flags & CO_VARKEYWORDS
    is_simple = not (takes_more or takes_any_keyword or code.co_kwonlyargcount)
    if is_simple and len(arguments) == count and not keywords:
        return arguments[:]
    names = code.co_varnames[: count + code.co_kwonlyargcount]
    given = dict(zip(names[:count], arguments, strict=False))
    other_keywords = {}
    for name, value in keywords.items():
        if name not in names[code.co_posonlyargcount :]:
            other_keywords[name] = value
        elif name in given:
            raise _wrong_arguments(code)
        else:
            given[name] = value
    last_defaults = dict(zip(reversed(names[:count]), reversed(defaults), strict=False))
    bound: dict[Any, Value] = {**keyword_defaults, **last_defaults, **given}
    values = [bound.get(name, Missing) for name in names]
    if any(value is Missing for value in values):
        raise _wrong_arguments(code)
    if takes_more:
        values.append(make_sequence(tuple, arguments[count:]))
    elif len(arguments) > count:
        raise _wrong_arguments(code)
    if takes_any_keyword:
        values.append(Dict(dict, [tuple(other_keywords), *other_keywords.values()]))
    elif other_keywords:
        raise _wrong_arguments(code)
    return values


def _wrong_arguments(code: CodeType) -> SuspectedError:
    return SuspectedError(f"it calls {code.co_name} with arguments that do not fit")
