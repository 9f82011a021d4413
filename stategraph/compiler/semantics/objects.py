"""Getting and setting attributes, by Python's rules for descriptors."""

import dataclasses
import enum
from collections.abc import Callable
from functools import cached_property, lru_cache
from types import (
    ClassMethodDescriptorType,
    FunctionType,
    GetSetDescriptorType,
    MemberDescriptorType,
    MethodDescriptorType,
    MethodType,
    ModuleType,
    WrapperDescriptorType,
)

from stategraph.compiler.recording import purity
from stategraph.compiler.recording.purity import in_class
from stategraph.compiler.recording.recorder import Keywords, Recorder
from stategraph.compiler.recording.values import (
    Array,
    Closure,
    Cursor,
    Dyn,
    Foreign,
    Frame,
    Method,
    Missing,
    Object,
    Pending,
    Raised,
    Seq,
    Super,
    Value,
    Virtual,
    readable,
)
from stategraph.compiler.refusal import Place, Refusal, SuspectedError, outside, unknown
from stategraph.compiler.semantics import tables
from stategraph.compiler.semantics.argument_types import AnInstance, Anything, AStr
from stategraph.compiler.semantics.containers import call_on_items
from stategraph.compiler.semantics.introspection import class_of, make_static, narrow, user_method
from stategraph.compiler.semantics.overloads import evaluate, implements

_FIELD = type(vars(Place)["what"])  # the descriptor of any named tuple's field
_DATA = MemberDescriptorType, GetSetDescriptorType, _FIELD
_BUILT_IN = MethodDescriptorType, WrapperDescriptorType
CACHED = type(lru_cache(len))
"""The class of a function under `lru_cache` or `cache`."""
STAND_INS = Cursor, Frame, Closure, Method
"""These stand for objects of several classes, such as `map` and `partial`, under one of them."""
_OF_ARRAYS: dict[str, Callable[[Array], Value]] = {
    "shape": lambda array: array.shape,
    "dtype": lambda array: array.dtype,
    "ndim": lambda array: len(array.shape),
    "size": lambda array: array.places.size,
    "T": lambda array: array.at(array.places.T),
}


def bound(function: object, value: Value) -> Method:
    return Method(MethodType, [value], function)


@implements(getattr)
def _get_by_name(r: Recorder, value: Anything, name: AStr, /) -> Value:
    return get_attribute(r, value, make_static(r, name))


def get_attribute(r: Recorder, value: Value, name: str) -> Value:
    """``getattr(value, name)``, or the `Pending` call of a property."""
    if type(value) is Object and name in value.tag and in_class(value.cls, name) is Missing:
        return readable(value.items[value.tag.index(name)])  # the commonest case, done quickly
    if type(value) is Super:
        return _of_super(r, value, name)
    value = narrow(r, value)
    cls = class_of(r, value)
    if type(value) in STAND_INS:
        raise unknown(f"the attribute {name} of an iterator or a function")
    is_foreign = type(value) is Dyn and value.kind is Foreign and cls.__module__ != "builtins"
    if (is_foreign and not tables.has_attribute_in_column(r, value, name)) or issubclass(cls, type):
        value = r.specialize(value)
    if isinstance(value, ModuleType):
        return getattr(value, name)
    if isinstance(value, type):
        return _of_class(r, value, name)
    return _of_instance(r, value, cls, name)


def _of_instance(r: Recorder, value: Value, cls: type, name: str) -> Value:
    if purity.class_traits(cls) & {"__getattr__", "__getattribute__"}:
        raise unknown(f"the __getattr__ of class {cls.__name__}")
    member = in_class(cls, name)
    if type(member) is property:
        return Pending(member.fget, [value], {})
    if name == "__class__":
        return cls
    if isinstance(member, enum.property) and name in ("name", "value"):
        return r.pure(getattr, value, name)
    if hasattr(type(member), "__set__") and type(member) not in _DATA:
        raise unknown(f"the descriptor {cls.__name__}.{name}")
    if isinstance(value, Virtual):
        return _of_virtual(value, name, member)
    if type(value) is Dyn:
        is_its_own = not hasattr(type(member), "__get__")
    else:
        is_its_own = member is Missing or name in getattr(value, "__dict__", ())
    if is_its_own or type(member) in _DATA:
        return r.pure(getattr, value, name)
    return _from_class(member, cls, name, value)


def _of_virtual(virtual: Virtual, name: str, member: Value) -> Value:
    """`member` is what its class has under that name."""
    if type(virtual) is Object and name in virtual.tag:
        return readable(virtual.items[virtual.tag.index(name)])
    if type(virtual) is Seq and type(member) is _FIELD:
        return virtual.items[member.__reduce__()[1][0]]  # a field pickles as its place
    if type(virtual) is Array and name in _OF_ARRAYS:
        return _OF_ARRAYS[name](virtual)
    is_empty_slot = type(virtual) is Object and type(member) is MemberDescriptorType
    if member is Missing or is_empty_slot:
        raise Raised(AttributeError)
    if type(member) in _DATA:
        raise unknown(f"the attribute {name} of a {virtual.cls.__name__}")
    return _from_class(member, virtual.cls, name, virtual)


def _of_class(r: Recorder, cls: type, name: str) -> Value:
    member = in_class(cls, name)
    if member is Missing or isinstance(member, (cls, enum.property, *_BUILT_IN)):
        is_worked_out = type(in_class(type(cls), name)) is property and name != "__members__"
        if is_worked_out or purity.class_traits(type(cls)) - {purity.OPAQUE}:
            raise unknown(f"the metaclass {type(cls).__name__}")
        return call_on_items(getattr, cls, name)
    return _from_class(member, cls, name, Missing)


def _from_class(member: Value, cls: type, name: str, value: Value) -> Value:
    """What a member of a class is, seen from `value` or, if that is `Missing`, from the class."""
    if type(member) in (FunctionType, CACHED, *_BUILT_IN):
        return member if value is Missing else bound(member, value)
    if type(member) is classmethod:
        return bound(member.__func__, cls)
    if type(member) is staticmethod:
        return member.__func__
    if not hasattr(type(member), "__get__"):
        return member
    if type(member) is ClassMethodDescriptorType:
        return getattr(cls, name)
    if isinstance(member, cached_property):
        raise Refusal(f"it uses the cache of {name}", "Make that a plain property")
    raise unknown(f"the descriptor {cls.__name__}.{name}")


def new_super(r: Recorder, arguments: list[Value], keywords: Keywords) -> Super:
    """``super(cls, value)``. `bytecode` gives a bare ``super()`` these arguments."""
    if len(arguments) != 2 or keywords:
        raise unknown("super in this way")
    cls, value = arguments
    return Super(super, [value], r.specialize(cls))


def _of_super(r: Recorder, proxy: Super, name: str) -> Value:
    [value] = proxy.items
    is_class = issubclass(class_of(r, value), type)
    cls = r.specialize(value) if is_class else class_of(r, value)
    later = cls.__mro__[cls.__mro__.index(proxy.tag) + 1 :] if proxy.tag in cls.__mro__ else ()
    member = next((vars(base)[name] for base in later if name in vars(base)), Missing)
    if member is Missing or name == "__class__":
        raise unknown(f"super().{name}")
    if type(member) is property and not is_class:
        return Pending(member.fget, [value], {})
    return _from_class(member, cls, name, Missing if is_class else value)


@implements(setattr)
def set_attribute(r: Recorder, value: Anything, name: AStr, new: Anything, /) -> None:
    if type(value) is not Object or in_class(value.cls, "__setattr__") is object.__setattr__:
        _set_directly(r, value, name, new)
    elif method := user_method(r, value, "__setattr__"):
        r.invoke(method, value, name, new)
    else:
        raise SuspectedError(f"it changes a frozen {value.cls.__name__}")


@implements(object.__setattr__)
def _set_directly(r: Recorder, value: Anything, name: AStr, new: Anything, /) -> None:
    name = make_static(r, name)
    if type(value) is not Object:
        raise outside(f"the attribute {name} of a {class_of(r, value).__name__}")
    member = in_class(value.cls, name)
    is_slot = type(member) is MemberDescriptorType
    has_dict = value.cls.__dictoffset__ != 0
    if type(member) is property:
        r.invoke(member.fset, value, new)
    elif not is_slot and (hasattr(member, "__set__") or not has_dict):
        raise unknown(f"the descriptor {value.cls.__name__}.{name}")
    elif name in value.tag:
        r.writing(value)
        value.items[value.tag.index(name)] = new
    else:
        if not r.is_constructing(value):
            r.writing(value)
        value.tag = (*value.tag, name)
        value.items = [*value.items, new]


@implements(dataclasses.replace)
def _replace(r: Recorder, value: AnInstance, /, **changes: Anything) -> Value:
    cls = class_of(r, value)
    fields = cls.__dataclass_fields__.values()  # type: ignore[attr-defined]
    if any(not field.init for field in fields) or len(fields) != len(dataclasses.fields(cls)):
        raise unknown("dataclasses.replace on a class with InitVar, ClassVar or init=False")
    kept = {f.name: evaluate(r, getattr, value, f.name) for f in fields if f.name not in changes}
    return Pending(cls, [], kept | changes)


def is_named_tuple(cls: type) -> bool:
    """Whether it is one whose objects are made as `namedtuple` makes them."""
    maker = next(base for base in cls.__mro__ if "__new__" in vars(base))
    is_as_made = "_fields" in vars(maker) and not purity.user_defined(cls, "__init__")
    return issubclass(cls, tuple) and is_as_made


def holds_only_attributes(cls: type) -> bool:
    """Whether its objects are nothing but their attributes."""
    is_special = purity.class_traits(cls) & {purity.OPAQUE, "__del__"}
    return not is_special and in_class(cls, "__new__") is object.__new__ and cls is not object
