"""The frame in which a call of a Python function begins."""

import sys
from inspect import CO_VARARGS, CO_VARKEYWORDS
from types import CodeType, FrameType, FunctionType

from stategraph.compiler.recording.values import Dict, Frame, Missing, Seq, Value, make_sequence
from stategraph.compiler.refusal import SuspectedError
from stategraph.compiler.semantics.bytecode import bytecode_of
from stategraph.compiler.semantics.comparing import by_key

Namespace = dict[str, object]
_LIBRARIES = "stategraph.compiler.", "stategraph.model.", "numpy", "networkx"
_INERT = {"constant", "swap", "copy", "pop", "build_tuple"}
"""The steps with which a handler looks at an exception, or passes it on."""


class Body:
    """Code, with the names that it sees."""

    def __init__(self, code: CodeType, names: Namespace, builtins: Namespace) -> None:
        self.code = code
        self.names = names
        self.builtins = builtins
        self.bytecode = bytecode_of(code, code.co_filename)
        self.size = self.bytecode.size
        module = str(names.get("__name__"))
        is_library = (
            module.startswith(_LIBRARIES) or module.partition(".")[0] in sys.stdlib_module_names
        )
        self.is_users = not is_library and not code.co_qualname.startswith("__create_fn__")
        """Whether a message may name its lines."""
        is_named = is_library and not module.startswith("stategraph")
        self.name = f"{module}.{code.co_name}" if is_named else None
        """That by which a message knows a function of another library."""
        self.is_builtin = module.startswith("stategraph.compiler.semantics.library")
        """Whether it stands in for code that is written in C."""

    def dead(self, pc: int) -> list[int]:
        """The variables that no longer matter. See `Control.place` for the one that always does."""
        dead = self.bytecode.dead(pc)
        return dead[1:] if dead and not dead[0] and self.code.co_varnames[:1] == ("what",) else dead

    def cleans_up(self, pc: int) -> bool:
        """Whether closing a generator that waits at this step would run any of its code."""
        steps = self.bytecode.steps
        handlers = self.bytecode.handlers
        while pc in handlers:
            pc = handlers[pc].target
            while steps[pc][0] != "throw":
                name, argument = steps[pc]
                if name == "is_caught":
                    pc = steps[pc + 1][1]  # the jump to the next `except`
                elif name in _INERT or (name == "load_global" and self._is_ordinary(argument)):
                    pc += 1
                else:
                    return True
        return False

    def _is_ordinary(self, name: str) -> bool:
        """Whether a name is that of an exception which does not catch `GeneratorExit`."""
        named = self.names.get(name, self.builtins.get(name))
        return isinstance(named, type) and issubclass(named, Exception)


class Bodies(dict[tuple[int, int], Body]):
    """One body for each code object and namespace, so that frames can be compared."""

    def of(self, code: CodeType, names: Namespace, builtins: Namespace) -> Body:
        if (key := (id(code), id(names))) not in self:
            self[key] = Body(code, names, builtins)
        return self[key]

    def frame(self, function: Value, arguments: list[Value], keywords: dict[str, Value]) -> Frame:
        if type(function) is FunctionType:
            builtins = getattr(function, "__builtins__")  # noqa: B009 (not all type stubs have it)
            body = self.of(function.__code__, function.__globals__, builtins)
            defaults = function.__defaults__
            named = function.__kwdefaults__
            cells = function.__closure__
        else:
            body = function.tag
            (defaults, named, cells) = function.items
        variables = _bind(body.code, arguments, keywords, _listed(defaults), by_key(named) or {})
        shared = _listed(cells)
        variables += [Missing] * (body.size - len(variables) - len(shared)) + shared
        return Frame(FrameType, variables, body)


def _listed(values: Value) -> list[Value]:
    return values.items if type(values) is Seq else list(values or ())


def _bind(
    code: CodeType,
    arguments: list[Value],
    keywords: dict[str, Value],
    defaults: list[Value],
    named: dict[object, Value],
) -> list[Value]:
    """The values of the parameters."""
    count = code.co_argcount
    starred = code.co_flags & (CO_VARARGS | CO_VARKEYWORDS)
    if len(arguments) == count and not (keywords or starred or code.co_kwonlyargcount):
        return arguments[:]
    names = code.co_varnames[: count + code.co_kwonlyargcount]
    values = [*arguments[:count], *[Missing] * len(names)][: len(names)]
    others = {}
    values[count:] = [Missing] * code.co_kwonlyargcount
    for name, value in keywords.items():
        if name not in names[code.co_posonlyargcount :]:
            others[name] = value
        elif values[place := names.index(name)] is Missing:
            values[place] = value
        else:
            raise _wrong_arguments(code)
    usual = named | dict(zip(reversed(names[:count]), reversed(defaults), strict=False))
    values = [usual.get(n, v) if v is Missing else v for n, v in zip(names, values, strict=True)]
    spare = (arguments[count:] and not starred & CO_VARARGS) or (
        others and not starred & CO_VARKEYWORDS
    )
    if spare or any(value is Missing for value in values):
        raise _wrong_arguments(code)
    if starred & CO_VARARGS:
        values.append(make_sequence(tuple, arguments[count:]))
    if starred & CO_VARKEYWORDS:
        values.append(Dict(dict, [tuple(others), *others.values()]))
    return values


def _wrong_arguments(code: CodeType) -> SuspectedError:
    return SuspectedError(f"it calls {code.co_name} with arguments that do not fit")
