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

from stategraph.compiler import allowed
from stategraph.compiler.refusal import Place, Refusal
from stategraph.compiler.watching import Watch, attributes
from stategraph.model.freezing import FrozenDict

_INLINED = [repr(all), repr(any), "tuple"]  # Python asks by `is` whether a name is still these
MOST_OBJECTS = 1_000_000
_COLLECTIONS = allowed.CONTAINER_TYPES | {tuple, frozenset, FrozenDict}
_METACLASSES = type, enum.EnumType, ABCMeta
_TEXT_MAKERS = set(map(id, [str, repr, format]))
_TEXT_METHODS = "__str__", "__repr__", "__format__"
_IMMUTABLE_TYPE = 1 << 8  # in `__flags__`: a class that is written in C


def is_generated(method: object) -> bool:
    """Whether dataclasses, namedtuple or enum put this method into a class."""
    if type(method) is not FunctionType:
        return False
    code = method.__code__
    return (
        code.co_filename in allowed.GENERATING_FILES
        or code.co_qualname.startswith("__create_fn__.")
        or "_tuple_new" in method.__globals__
    )


class TooManyObjects(Refusal):
    """More objects are in reach than it would pay to vet and to watch."""


class Vetting:
    """Raises `Refusal` at the first thing that is not known to be safe.

    Of an object, class or module, only the special methods and the attributes that some vetted code
    names can be reached. So a state's ``draw`` method may do as it likes.
    """

    def __init__(self, most: int = MOST_OBJECTS) -> None:
        self.watch = Watch()
        self.uses_is_none = self.may_write = False
        self._most, self._count = most, 0
        self._seen: dict[int, object] = {}
        self._classes: set[type] = set()
        self._waiting: list[tuple[object, Place]] = []
        self._names = set(allowed.IMPLICIT_ATTRIBUTES)
        self._unnamed: dict[str, list[tuple[object, Place]]] = defaultdict(list)

    def check(self, thing: Any, place: Place) -> None:
        self._waiting.append((thing, place))
        while self._waiting:
            thing, place = self._waiting.pop()
            if id(thing) in _TEXT_MAKERS or (type(thing) is str and "%" in thing):
                self.makes_text()
            known = id(thing) in self._seen or id(thing) in allowed.CALLABLES
            if not known and type(thing) not in allowed.CONSTANT_TYPES:
                self._count += 1 + (len(thing) if type(thing) in _COLLECTIONS else 0)
                if self._count > self._most:
                    raise TooManyObjects(place, f"it reaches more than {self._most:,} objects")
                self._seen[id(thing)] = thing
                self._waiting.extend([(part, place) for part in self._parts(thing, place)])

    def makes_text(self) -> None:
        """Note that objects may be turned into text, which runs methods of theirs."""
        for name in _TEXT_METHODS:
            self._use(name)

    def _parts(self, thing: Any, place: Place) -> Iterable[Any]:
        """The objects that this one leads to."""
        kind = type(thing)
        if kind in allowed.CONTAINER_TYPES:
            self.watch.add(thing)
        if kind in (dict, FrozenDict, defaultdict):
            return [*thing, *thing.values(), getattr(thing, "default_factory", None)]
        if kind in _COLLECTIONS:
            return list(thing)
        if kind is FunctionType:
            return self._function(thing, place.at(thing.__code__))
        if kind is ModuleType and "__getattr__" not in vars(thing):
            self._namespace(thing, place)
            return []
        if kind in _METACLASSES:
            return [*self._members(thing, place), *self._constructors(thing)]
        if (wrapped := _wrapped(thing)) is not None:
            self.may_write |= getattr(thing, "__name__", None) in allowed.WRITING_METHODS
            return wrapped
        if kind.__flags__ & _IMMUTABLE_TYPE or kind.__module__ == "functools":
            raise Refusal(place, f"it uses {_name(thing)}")
        if attributes(thing) or hasattr(thing, "__dict__"):
            self._namespace(thing, place)
        if _can_make_more(kind):
            return [kind, *(thing if isinstance(thing, tuple) else ())]
        return list(self._members(kind, place))

    def _namespace(self, thing: object, place: Place) -> None:
        self.watch.add(thing)
        for name, value in attributes(thing).items():
            if not (isinstance(thing, type) and is_generated(getattr(value, "__func__", value))):
                self._if_named(name, value, place)

    def _if_named(self, name: str, value: object, place: Place) -> None:
        (self._waiting if name in self._names else self._unnamed[name]).append((value, place))

    def _use(self, name: str) -> None:
        self._names.add(name)
        self._waiting.extend(self._unnamed.pop(name, ()))

    def _members(self, kind: type, place: Place) -> Iterator[object]:
        """What an instance leads to through its class."""
        own = [base for base in kind.__mro__ if base not in allowed.BASES]
        if type(kind) not in _METACLASSES or any(b.__flags__ & _IMMUTABLE_TYPE for b in own):
            raise Refusal(place, f"it uses {_name(kind)}")
        for base in (base for base in own if base not in self._classes):
            self._classes.add(base)
            self._namespace(base, place)
            for name, method in _special_methods(base):
                if name in _TEXT_METHODS:
                    self._if_named(name, method, place)
                elif name != "__init__":
                    yield method

    def _constructors(self, kind: type) -> Iterator[object]:
        """What making an instance leads to."""
        for base in (base for base in kind.__mro__ if base not in allowed.BASES):
            yield dict(_special_methods(base)).get("__init__")
        if issubclass(kind, tuple):
            yield getattr(kind.__new__, "__defaults__", None)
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
            self._waiting.extend((text, place) for text in code.co_consts if type(text) is str)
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
        self.watch.attributes_are_set |= name == "STORE_ATTR"
        self.may_write |= not allowed.WRITING.isdisjoint([name, step.argrepr])
        if name.startswith(("FORMAT_", "CONVERT_")):
            self.makes_text()
        if name in allowed.ATTRIBUTE_OPERATIONS:
            if not allowed.is_allowed_attribute(step.argval):
                raise Refusal(here, f"it uses the attribute {step.argval}")
            self._use(step.argval)
            self.may_write |= step.argval in allowed.WRITING_METHODS


def _special_methods(kind: type) -> Iterator[tuple[str, object]]:
    """Those that the class's author wrote."""
    for name, value in vars(kind).items():
        if not name.startswith("__") or name.startswith("__annotate"):
            continue
        if is_generated(method := getattr(value, "__func__", value)):
            value = vars(method).get("__wrapped__")
        if (callable(value) or hasattr(value, "__get__")) and not is_generated(value):
            yield name, value


def _can_make_more(kind: type) -> bool:
    """Whether an instance can lead to a call of its class, as by ``replace``."""
    members = (value for base in kind.__mro__[:-1] for value in vars(base).values())
    special = dataclasses.is_dataclass(kind) or issubclass(kind, (tuple, enum.Enum))
    return special or any(type(value) is classmethod for value in members)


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


def _name(thing: object) -> str:
    name = getattr(thing, "__name__", None)
    if type(thing).__module__ == "functools" or not isinstance(name, str):
        return f"an object of class {type(thing).__name__}"
    return name
