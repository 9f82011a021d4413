"""Attributes, new objects, and copies."""

import enum
from collections import Counter, defaultdict, deque
from collections.abc import Callable
from functools import cached_property, lru_cache
from types import (
    BuiltinFunctionType,
    FunctionType,
    GetSetDescriptorType,
    MemberDescriptorType,
    MethodDescriptorType,
    MethodType,
    ModuleType,
    WrapperDescriptorType,
)

import numpy as np

from stategraph.compiler.recording import purity
from stategraph.compiler.recording.codes import is_plain
from stategraph.compiler.recording.recorder import Recorder
from stategraph.compiler.recording.values import (
    Array,
    Bag,
    Boxed,
    Dict,
    Dyn,
    Foreign,
    List,
    Method,
    Missing,
    Node,
    Object,
    Pending,
    Raised,
    Seq,
    Set,
    Value,
    Wide,
    make,
)
from stategraph.compiler.refusal import Place, Refusal, outside, unknown
from stategraph.compiler.semantics import arrays
from stategraph.compiler.semantics.basics import class_of, items, narrow, own_method, unbox
from stategraph.model.equality import attributes

_FIELD = type(vars(Place)["what"])  # that of a named tuple
_DATA = MemberDescriptorType, GetSetDescriptorType, _FIELD
_BUILT_IN = MethodDescriptorType, WrapperDescriptorType
_OF_ARRAYS: dict[str, Callable[[Array], Value]] = {
    "shape": lambda array: array.tag[1],
    "dtype": lambda array: array.tag[0],
    "ndim": lambda array: len(array.tag[1]),
    "size": lambda array: len(array.tag[2]),
    "T": lambda array: array.at(array.places.T),
}


def in_class(cls: type, name: str) -> Value:
    return next((vars(base)[name] for base in cls.__mro__ if name in vars(base)), Missing)


def bound(function: object, value: Value) -> Method:
    return Method(MethodType, [value], function)


def get_attribute(r: Recorder, value: Value, name: str) -> Value:
    if type(value) is Object and name in value.tag and in_class(value.cls, name) is Missing:
        return value.items[value.tag.index(name)]
    value = narrow(r, value)
    cls = class_of(r, value)
    if type(value) is Dyn and value.kind is Foreign and cls.__module__ != "builtins":
        value = r.pin(value)
    if isinstance(value, ModuleType):
        return getattr(value, name)
    if isinstance(value, type):
        return _of_class(r, value, name)
    if name == "__class__":
        return cls
    if purity.class_traits(cls) & {"__getattr__", "__getattribute__"}:
        raise unknown(f"the __getattr__ of class {cls.__name__}")
    if type(value) is Array and name in _OF_ARRAYS:
        return _OF_ARRAYS[name](value)
    member = in_class(cls, name)
    if isinstance(member, property):
        return Pending(member.fget, [value], {})
    if type(value) is Object and name in value.tag:
        return value.items[value.tag.index(name)]
    if type(value) is Seq and type(member) is _FIELD:
        return value.items[value.cls._fields.index(name)]  # type: ignore[attr-defined]
    if type(value) is Dyn:
        is_held = name in getattr(cls, "__dataclass_fields__", ()) or member is Missing
    else:
        is_held = not isinstance(value, Node) and name in getattr(value, "__dict__", ())
    of_enum = isinstance(member, enum.property) and name in ("name", "value")
    if is_held or of_enum or (type(member) in _DATA and type(value) is not Object):
        if isinstance(value, Node):
            raise unknown(f"the attribute {name} of a {cls.__name__}")
        return r.pure(getattr, value, name)
    if member is Missing or type(member) in _DATA:
        raise Raised(AttributeError)
    return _from_class(member, cls, name, value)


def _of_class(r: Recorder, cls: type, name: str) -> Value:
    member = in_class(cls, name)
    if member is Missing or isinstance(member, (cls, enum.property, *_BUILT_IN)):
        if purity.class_traits(type(cls)) - {purity.OPAQUE}:
            raise unknown(f"the metaclass {type(cls).__name__}")
        return getattr(cls, name)
    return _from_class(member, cls, name, Missing)


def _from_class(member: Value, cls: type, name: str, value: Value) -> Value:
    """What a member of a class is, seen from `value` or, if that is `Missing`, from the class."""
    if type(member) in _BUILT_IN:
        return bound(name, value)
    if type(member) is FunctionType:
        return member if value is Missing else bound(member, value)
    if type(member) is classmethod:
        return bound(member.__func__, cls)
    if type(member) is staticmethod:
        return member.__func__
    if not hasattr(type(member), "__get__"):
        return member
    if type(member) is type(vars(dict)["fromkeys"]):
        return getattr(cls, name)
    if isinstance(member, (cached_property, type(lru_cache(bound)))):
        raise cached(name)
    raise unknown(f"the descriptor {cls.__name__}.{name}")


def cached(name: str) -> Refusal:
    return Refusal(f"it uses the cache of {name}", "Remove the cache: the compiler keeps its own")


def set_attribute(r: Recorder, value: Value, name: str, new: Value) -> None:
    if type(value) is Object and in_class(value.cls, "__setattr__") is not object.__setattr__:
        if method := own_method(r, value, "__setattr__"):
            r.invoke(method, value, name, new)
            return
        raise Raised(AttributeError)  # it is frozen
    set_directly(r, value, name, new)


def set_directly(r: Recorder, value: Value, name: str, new: Value) -> None:
    """``object.__setattr__``."""
    if type(value) is not Object:
        raise outside(f"the attribute {name} of a {class_of(r, value).__name__}")
    member = in_class(value.cls, name)
    if isinstance(member, property):
        r.invoke(member.fset, value, new)
    elif hasattr(member, "__set__") != (type(member) is MemberDescriptorType) or not (
        value.cls.__dictoffset__ or type(member) is MemberDescriptorType
    ):
        raise unknown(f"the descriptor {value.cls.__name__}.{name}")
    elif name in value.tag or value.mark:
        r.writing(value)
        value.items[value.tag.index(name)] = new
    else:
        value.tag, value.items = (*value.tag, name), [*value.items, new]


def shallow_copy(r: Recorder, value: Value) -> Value:
    """``copy.copy``."""
    return _copy(r, value, lambda part: part)


def deep_copy(r: Recorder, value: Value, *, apart: bool = False) -> Value:
    """``copy.deepcopy``. With `apart`, what is one object in lists and dicts becomes several."""
    copies: dict[int, tuple[Value, Value]] = {}

    def copied(part: Value) -> Value:
        if type(part) is Dyn and part.kind is not Foreign:
            return part
        if apart and class_of(r, part) not in (list, dict, tuple):
            return deep_copy(r, part)
        if apart or id(part) not in copies:
            copies[id(part)] = _copy(r, part, copied), part
        return copies[id(part)][0]

    return copied(value)


def _copy(r: Recorder, value: Value, inner: Callable[[Value], Value]) -> Value:
    value = r.pin(value) if type(value) is Dyn and value.kind is Foreign else value
    if type(value) in (Dyn, Wide) or (not isinstance(value, Node) and is_plain(value)):
        return value
    cls = class_of(r, value)
    if purity.class_traits(cls) & {
        "__copy__",
        "__deepcopy__",
        "__reduce__",
        "__reduce_ex__",
        "__getstate__",
        "__setstate__",
    }:
        raise unknown(f"the way in which class {cls.__name__} copies itself")
    if cls is np.ndarray:
        return arrays.METHODS["copy"](r, value)
    if type(value) in (Boxed, Set):
        return type(value)(cls, value.items[:], value.tag)
    if isinstance(value, Node):
        unbox(r, value)
        if type(value) in (Seq, List, Dict, Object, Bag):
            tag = None if type(value) is List else value.tag
            return type(value)(cls, list(map(inner, value.items)), tag)
    elif cls in (list, tuple) or (cls is deque and value.maxlen is None) or hasattr(cls, "_fields"):
        return make(cls, map(inner, items(r, value)))
    elif cls in (dict, Counter, defaultdict):
        held = [tuple(value), *map(inner, value.values())]
        return Dict(cls, held, getattr(value, "default_factory", None))
    elif cls is set:
        return r.new_set(value)
    elif isinstance(value, (FunctionType, BuiltinFunctionType, type, range)):
        return value
    elif not purity.class_traits(cls) & {purity.OPAQUE} and not isinstance(
        value, (frozenset, tuple, dict, list)
    ):
        named = attributes(value)
        return Object(cls, list(map(inner, named.values())), tuple(named))
    raise unknown(f"a copy of a {cls.__name__}")
