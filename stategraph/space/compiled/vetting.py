"""Checks a function, and every object that it can reach, against the allowlist."""

import dataclasses
import dis
import enum
from abc import ABCMeta
from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import partial
from operator import itemgetter
from types import (
    BuiltinMethodType,
    CodeType,
    FunctionType,
    MethodDescriptorType,
    MethodType,
    MethodWrapperType,
    ModuleType,
    WrapperDescriptorType,
)
from typing import Any

from stategraph.model.freezing import FrozenDict
from stategraph.space.compiled import allowed
from stategraph.space.compiled.refusal import Place, Refusal
from stategraph.space.compiled.watching import Watch, attributes

_INLINED = [repr(all), repr(any), "tuple"]  # Python asks by `is` whether a name is still these
_MOST_OBJECTS = 1_000_000
_IMMUTABLE_TYPE = 1 << 8  # in `__flags__`: a class that is written in C


def is_generated(method: Any) -> bool:
    """Whether dataclasses, namedtuple or enum put this method into a class."""
    if type(method) is not FunctionType:
        return False
    code = method.__code__
    return (
        code.co_filename in allowed.GENERATING_FILES
        or code.co_qualname.startswith("__create_fn__.")
        or "_tuple_new" in method.__globals__
    )


class Vetting:
    """Raises `Refusal` at the first thing that is not known to be safe.

    Of a class or a module, only the special methods and the attributes that some vetted code names
    can be reached. So a state's ``draw`` method may do as it likes.
    """

    def __init__(self) -> None:
        self.watch = Watch()
        self.uses_is_none = False
        self._seen: dict[int, Any] = {}
        self._waiting: list[tuple[Any, Place]] = []
        self._names = set(allowed.IMPLICIT_ATTRIBUTES)
        self._unnamed: dict[str, list[tuple[Any, Place]]] = defaultdict(list)
        self._count = 0

    def check(self, thing: Any, place: Place) -> None:
        self._waiting.append((thing, place))
        while self._waiting:
            thing, place = self._waiting.pop()
            self._count += 1
            if self._count > _MOST_OBJECTS:
                raise Refusal(place, f"it reaches more than {_MOST_OBJECTS:,} objects")
            known = id(thing) in self._seen or id(thing) in allowed.CALLABLES
            if not known and type(thing) not in allowed.CONSTANT_TYPES:
                self._seen[id(thing)] = thing
                self._waiting.extend([(part, place) for part in self._parts(thing, place)])

    def _parts(self, thing: Any, place: Place) -> Iterable[Any]:
        """The objects that this one leads to."""
        kind = type(thing)
        if kind in allowed.CONTAINER_TYPES:
            self.watch.add(thing)
        if kind in (dict, FrozenDict, defaultdict):
            return [*thing, *thing.values(), getattr(thing, "default_factory", None)]
        if kind in (tuple, frozenset) or kind in allowed.CONTAINER_TYPES:
            return list(thing)
        if kind is FunctionType:
            return self._function(thing, place.at(thing.__code__))
        if kind is ModuleType and "__getattr__" not in vars(thing):
            self._namespace(thing, place)
            return []
        if kind in (type, enum.EnumType, ABCMeta):
            return self._class(thing, place)
        if (wrapped := _wrapped(thing)) is not None:
            return wrapped
        if kind.__flags__ & _IMMUTABLE_TYPE or kind.__module__ == "functools":
            raise Refusal(place, f"it uses {_name(thing)}")
        if attributes(thing) or hasattr(thing, "__dict__"):
            self.watch.add(thing)
        return [kind, *attributes(thing).values(), *(thing if isinstance(thing, tuple) else ())]

    def _namespace(self, thing: Any, place: Place) -> None:
        self.watch.add(thing)
        for name, value in attributes(thing).items():
            if not (isinstance(thing, type) and is_generated(getattr(value, "__func__", value))):
                (self._waiting if name in self._names else self._unnamed[name]).append(
                    (value, place)
                )

    def _use(self, name: str) -> None:
        self._names.add(name)
        self._waiting.extend(self._unnamed.pop(name, ()))

    def _class(self, kind: type, place: Place) -> Iterator[Any]:
        own = [base for base in kind.__mro__ if base not in allowed.BASES]
        if any(base.__flags__ & _IMMUTABLE_TYPE for base in own):
            raise Refusal(place, f"it uses {_name(kind)}")
        yield from own
        self._namespace(kind, place)
        for name, value in vars(kind).items():
            method = getattr(value, "__func__", value)
            if is_generated(method):
                yield method.__defaults__ if name == "__new__" else None
                yield None if is_generated(inner := vars(method).get("__wrapped__")) else inner
            elif name.startswith("__") and (callable(value) or hasattr(value, "__get__")):
                yield None if name.startswith("__annotate") else value
        if dataclasses.is_dataclass(kind):
            for field in dataclasses.fields(kind):
                self._use(field.name)
                given = field.default, field.default_factory
                yield from (part for part in given if part is not dataclasses.MISSING)
        if issubclass(kind, enum.Enum):
            yield from kind

    def _function(self, function: FunctionType, place: Place) -> list[Any]:
        cells = dict(zip(function.__code__.co_freevars, function.__closure__ or (), strict=True))
        codes = [function.__code__]
        for code in codes:
            codes.extend(inner for inner in code.co_consts if type(inner) is CodeType)
            before = None
            for step in dis.get_instructions(code):
                here = place.at(code, step.positions and step.positions.lineno)
                self._instruction(step, before, here)
                if step.opname == "STORE_DEREF" and step.argval in cells:
                    raise Refusal(here, f"it assigns to the nonlocal {step.argval!r}")
                if step.opname == "LOAD_GLOBAL" or (
                    step.opname == "LOAD_DEREF" and step.argval in cells
                ):
                    self._waiting.append((_look_up(step, function, cells, here), here))
                before = step
        self.watch.add(function)
        return [function.__defaults__, function.__kwdefaults__, *attributes(function).values()]

    def _instruction(
        self, step: dis.Instruction, before: dis.Instruction | None, here: Place
    ) -> None:
        name = step.opname
        if name == "IS_OP" and before and not step.is_jump_target:
            if before.opname == "LOAD_CONST" and before.argval is None:
                name = "POP_JUMP_IF_NONE"
            elif before.opname == "LOAD_COMMON_CONSTANT" and before.argrepr in _INLINED:
                return
        if name not in allowed.OPERATIONS:
            raise Refusal(here, f"it uses {allowed.CONSTRUCTS.get(name, f'the operation {name}')}")
        self.uses_is_none |= name in allowed.NONE_JUMPS
        if name in allowed.ATTRIBUTE_OPERATIONS:
            if not allowed.is_allowed_attribute(step.argval):
                raise Refusal(here, f"it uses the attribute {step.argval}")
            self._use(step.argval)


def _look_up(step: dis.Instruction, function: Any, cells: dict[str, Any], here: Place) -> Any:
    name = step.argval
    try:
        if step.opname == "LOAD_DEREF":
            return cells[name].cell_contents
        return (function.__globals__ if name in function.__globals__ else function.__builtins__)[
            name
        ]
    except (KeyError, ValueError):
        raise Refusal(here, f"the name {name!r} is not defined") from None


def _wrapped(thing: Any) -> Iterable[Any] | None:
    """What one of Python's own wrappers holds; `None` for anything else."""
    kind = type(thing)
    if kind is MethodType:
        return None if is_generated(thing.__func__) else [thing.__func__, thing.__self__]
    if kind in (staticmethod, classmethod):
        return [thing.__func__]
    if kind in (property, enum.property):
        return [thing.fget, thing.fset]
    if kind is partial:
        return [thing.func, thing.args, thing.keywords]
    if kind is itemgetter:
        return [thing.__reduce__()[1]]
    if kind in allowed.DESCRIPTOR_TYPES:
        return []
    if kind in (BuiltinMethodType, MethodWrapperType, MethodDescriptorType, WrapperDescriptorType):
        owner = thing.__self__ if hasattr(thing, "__self__") else thing.__objclass__
        plain = (
            type(owner) in (str, tuple, frozenset, dict, list, set)
            or id(owner) in allowed.CALLABLES
        )
        return [owner] if plain and allowed.is_allowed_attribute(thing.__name__) else None
    return None


def _name(thing: Any) -> str:
    name = getattr(thing, "__name__", None)
    if type(thing).__module__ == "functools" or not isinstance(name, str):
        return f"an object of class {type(thing).__name__}"
    return name
