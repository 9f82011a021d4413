"""What calling a value means. Functions that are written in Python are left to the interpreter."""

import bisect
import copy
import dataclasses
import enum
import math
import operator
from abc import ABCMeta
from collections import Counter, defaultdict, deque
from collections.abc import Callable
from fractions import Fraction
from functools import partial
from inspect import isabstract
from types import (
    BuiltinFunctionType,
    FunctionType,
    MethodDescriptorType,
    MethodType,
    MethodWrapperType,
    ModuleType,
    UnionType,
    WrapperDescriptorType,
)

import numpy as np

from stategraph.compiler.machine import instructions as op
from stategraph.compiler.recording import purity
from stategraph.compiler.recording.recorder import Keywords, Recorder
from stategraph.compiler.recording.values import (
    WORDS,
    Array,
    Boxed,
    Closure,
    Dict,
    Dyn,
    List,
    Method,
    Missing,
    Node,
    Object,
    Pending,
    Pile,
    Raised,
    Seq,
    Set,
    Thrown,
    Value,
    View,
    Wide,
    is_static,
    is_word,
    make,
)
from stategraph.compiler.refusal import Refusal, outside, unknown
from stategraph.compiler.semantics import (
    arrays,
    basics,
    comparing,
    containers,
    iteration,
    library,
    objects,
    operators,
    sets,
    wide,
)
from stategraph.compiler.semantics.basics import Intrinsic, class_of, is_iterator, items, narrow
from stategraph.compiler.switch import is_compiling
from stategraph.model.freezing import fresh

_PURE = {
    *(
        abs,
        ascii,
        bin,
        bytes,
        chr,
        complex,
        float,
        format,
        hex,
        int,
        oct,
        ord,
        pow,
        repr,
        round,
        str,
    ),
    *(
        Fraction,
        operator.itemgetter,
        operator.attrgetter,
        str.maketrans,
        dict.fromkeys,
        int.from_bytes,
    ),
    *(bisect.bisect_left, bisect.bisect_right),
    *(function for function in vars(math).values() if type(function) is BuiltinFunctionType),
}
_CONSTANT = (
    str,
    bytes,
    int,
    float,
    complex,
    tuple,
    frozenset,
    range,
    slice,
    Fraction,
    np.integer,
    np.bool_,
)
_CHANGING = {
    *("append", "appendleft", "extend", "extendleft", "insert", "pop", "popleft", "popitem"),
    *("remove", "reverse", "rotate", "clear", "sort", "update", "setdefault", "subtract"),
    *("__setitem__", "__delitem__", *sets.WRITERS),
}
_READING = {
    *("index", "count", "copy", "get", "keys", "values", "items", "most_common", "total"),
    *sets.READERS,
}
_SPECIAL: dict[str, Callable[..., Value]] = {
    "__getitem__": containers.get_item,
    "__contains__": operators.contains,
    "__len__": basics.length,
    "__setattr__": objects.set_directly,
}


def call(r: Recorder, function: Value, arguments: list[Value], keywords: Keywords) -> Value:
    """The result; or a `Pending` call; or `Missing` if the function itself is to be followed."""
    kind = type(function)
    if kind is Intrinsic:
        return function.function(r, *arguments, **keywords)
    if kind is Dyn:
        return Pending(r.pin(function), arguments, keywords)
    if kind is Method:
        if type(function.tag) is str:
            return method(r, function.items[0], function.tag, arguments, keywords)
        return Pending(function.tag, [function.items[0], *arguments], keywords)
    if kind is Closure:
        return Missing
    if kind is BuiltinFunctionType and function in _NATIVE:
        return _NATIVE[function](r, *arguments, **keywords)
    if own := purity.written(class_of(r, function), "__call__"):
        return Pending(own, [function, *arguments], keywords)
    if isinstance(function, Node):
        return Missing
    if kind is MethodType:
        return Pending(function.__func__, [function.__self__, *arguments], keywords)
    if kind.__hash__ is None or "__hash__" in purity.class_traits(kind):
        raise Raised(TypeError)
    if function in _NATIVE:
        return _NATIVE[function](r, *arguments, **keywords)
    if function in library.LAZY:
        return Pending(library.LAZY[function], arguments, keywords)
    if function in library.EAGER:
        return _eager(r, function, arguments, keywords)
    if function in _PURE or (isinstance(function, type) and function in WORDS):
        return r.pure(function, *arguments, named=keywords)
    if kind is FunctionType:
        is_own = function.__globals__.get("__name__") not in ("collections", "fractions")
        return Missing if is_own else _of_library(r, function, arguments, keywords)
    if isinstance(function, type):
        return _construct(r, function, arguments, keywords)
    return _call_object(r, function, arguments, keywords)


def _call_object(r: Recorder, function: Value, arguments: list[Value], keywords: Keywords) -> Value:
    kind = type(function)
    if kind is partial:
        return Pending(function.func, [*function.args, *arguments], function.keywords | keywords)
    if kind is operator.itemgetter:
        found = [containers.get_item(r, arguments[0], key) for key in function.__reduce__()[1]]
        return found[0] if len(found) == 1 else make(tuple, found)
    if kind is operator.attrgetter:
        return Pending(library.get_attributes, [function.__reduce__()[1], *arguments], {})
    if kind in (MethodDescriptorType, WrapperDescriptorType):
        if not issubclass(class_of(r, arguments[0]), function.__objclass__):
            raise Raised(TypeError)
        return method(r, arguments[0], function.__name__, arguments[1:], keywords)
    owner = (
        getattr(function, "__self__", None)
        if kind in (BuiltinFunctionType, MethodWrapperType)
        else None
    )
    if owner is not None and not isinstance(owner, (ModuleType, type)):
        return method(r, owner, function.__name__, arguments, keywords)
    if hasattr(function, "cache_info"):
        raise objects.cached(function.__name__)
    raise unknown(getattr(function, "__name__", f"a {kind.__name__} as a function"))


def _eager(r: Recorder, function: Value, arguments: list[Value], keywords: Keywords) -> Value:
    first, *others = *(arguments or [()]), *keywords.values()
    first = r.fold(first)
    if basics.own_method(r, first, "__iter__") or basics.own_method(r, first, "__getitem__"):
        return Pending(library.EAGER[function], arguments, keywords)
    if not others and not is_iterator(first):
        if function in (set, frozenset) and (function is set or not is_static(first)):
            return Set(function, sets.words_of(r, first), r.codes)
        if (
            function is tuple
            and type(first) in (Dyn, Boxed)
            and class_of(r, first) in (tuple, list, deque)
        ):
            return first.items[0] if type(first) is Boxed else r.pure(tuple, first)
        if function is list and type(first) is Boxed and first.cls in (list, deque):
            return Boxed(list, first.items[:])
        if (
            function in (tuple, list)
            and type(first) in (Seq, List, Array)
            and first.cls is not range
        ):
            return make(function, items(r, first))
    is_whole = not isinstance(first, Node) or type(first) is Boxed
    if type(first) is Dyn and (is_word(first) or class_of(r, first) is frozenset):
        is_whole, arguments = False, [first if is_word(first) else r.new_set(first), *arguments[1:]]
    if is_whole and all(is_static(other) and not callable(other) for other in others):
        return r.pure(function, *arguments, named=keywords)
    return Pending(library.EAGER[function], arguments, keywords)


def _construct(r: Recorder, cls: type, arguments: list[Value], keywords: Keywords) -> Value:
    if issubclass(cls, enum.Enum) and not purity.written(cls, "__new__"):
        if "_missing_" not in vars(cls) and len(arguments) == 1:
            return r.pure(cls, *arguments)
    elif issubclass(cls, BaseException) and not purity.written(cls, "__init__"):
        return Thrown(cls, [])
    elif type(cls) not in (type, ABCMeta) or isabstract(cls):
        pass
    elif issubclass(cls, tuple) and not purity.written(cls, "__init__"):
        if "_fields" in vars(next(base for base in cls.__mro__ if "__new__" in vars(base))):
            return make(cls, tuple.__iter__(containers.checked(cls, *arguments, **keywords)))
    elif (
        not purity.class_traits(cls) & {purity.OPAQUE, "__del__"}
        and objects.in_class(cls, "__new__") is object.__new__
    ):
        if type(cls.__init__) is FunctionType:  # type: ignore[misc]
            return Pending(library.construct, [cls, *arguments], keywords)
        return Object(cls, [], ())
    raise unknown(f"the class {cls.__name__}")


def method(
    r: Recorder, held: Value, name: str, arguments: list[Value], keywords: Keywords
) -> Value:
    """Call a method that is written in C."""
    held = r.fold(held)
    cls, kind = class_of(r, held), type(held)
    if name in _SPECIAL:
        return _SPECIAL[name](r, held, *arguments)
    if cls is np.ndarray and name in arrays.METHODS:
        return arrays.METHODS[name](r, held, *arguments, **keywords)
    if name in _CHANGING and not issubclass(cls, _CONSTANT):
        if not isinstance(held, Node):
            raise outside(f"a {cls.__name__}")
        if kind is Set:
            return sets.WRITERS[name](r, held, *arguments)
        if name in library.WRITERS:
            return Pending(library.WRITERS[name], [held, *arguments], keywords)
        return containers.change(r, held, name, *arguments)
    if name in sets.READERS and cls in (set, frozenset) and not is_static(held, *arguments):
        return sets.READERS[name](r, Set(cls, sets.words_of(r, held), r.codes), *arguments)
    if kind in (List, Pile, Boxed, Dict) and name == "copy":
        return containers.copy_of(r, held)
    if kind in (Dict, Boxed) and name in ("keys", "values", "items"):
        return View(type(getattr({}, name)()), [held], name)
    if name == "get" and issubclass(cls, dict):
        return containers.get(r, held, *arguments)
    if name == "join" and cls is str and isinstance(arguments[0], Node):
        return containers.join(r, held, *arguments)
    if kind in (Seq, List, Pile) and name in library.METHODS and cls is not range:
        return Pending(library.METHODS[name], [held, *arguments], keywords)
    if kind is Wide and name in ("bit_count", "bit_length"):
        return (wide.bit_count if name == "bit_count" else wide.bit_length)(r, held)
    if kind is Dyn and cls is int and name in ("bit_count", "bit_length"):
        return r.compute(op.BIT_COUNT if name == "bit_count" else op.BIT_LENGTH, held)
    is_reading = name in _READING and cls in (list, dict, set, deque, Counter, defaultdict)
    if name[0] == "_" or not (is_reading or issubclass(cls, _CONSTANT)):
        raise unknown(f"the method {name} of a {cls.__name__}")
    return r.pure(getattr(cls, name), held, *arguments, named=keywords)


def _is_instance(r: Recorder, value: Value, classes: Value) -> bool:
    for cls in classes if type(classes) is tuple else [classes]:
        if type(cls) not in (type, ABCMeta, enum.EnumType, UnionType):
            raise unknown(f"isinstance with {getattr(cls, '__name__', 'such a class')}")
    return issubclass(class_of(r, value), classes)


def _type(r: Recorder, value: Value) -> type:
    if is_iterator(value):
        raise unknown("the type of an iterator")
    return class_of(r, value)


def _int(r: Recorder, *arguments: Value, **keywords: Value) -> Value:
    if len(arguments) == 1 and type(arguments[0]) is Wide:
        return arguments[0]
    if len(arguments) == 1 and not keywords and is_word(value := narrow(r, arguments[0])):
        return basics.cast(r, value, int)
    return r.pure(int, *arguments, named=keywords)


def to_text(r: Recorder, function: Callable[..., str], value: Value, *more: Value) -> Value:
    """`str`, `repr`, `ascii` or `format`."""
    is_text = type(value) is not Dyn or value.kind is not object
    if function in (str, format) and more in ((), ("",)) and is_text and class_of(r, value) is str:
        return value
    return r.pure(function, value, *more)


def _range(r: Recorder, *given: Value) -> Value:
    numbers = [containers.whole(r, number) for number in given]
    start, stop, step = [*[0] * (len(given) == 1), *numbers, 1][:3]
    if not (step := r.pin(step)):
        raise Raised(ValueError)
    return make(range, [r.fold(start), r.fold(stop), step])


def _replace(r: Recorder, value: Value, /, **changes: Value) -> Value:
    """That of `dataclasses`."""
    cls = class_of(r, value)
    fields = cls.__dataclass_fields__.values()  # type: ignore[attr-defined]
    if any(not field.init for field in fields) or len(fields) != len(dataclasses.fields(cls)):
        raise unknown("dataclasses.replace on a class with InitVar, ClassVar or init=False")
    kept = {
        f.name: objects.get_attribute(r, value, f.name) for f in fields if f.name not in changes
    }
    return Pending(cls, [], kept | changes)


def _of_library(r: Recorder, function: Value, arguments: list[Value], keywords: Keywords) -> Value:
    """The methods of named tuples and counters that are written in Python."""
    if function.__name__ == "_replace":
        cls, held = class_of(r, arguments[0]), items(r, arguments[0])
        changed = containers.checked(function, tuple.__new__(cls, held), **keywords)
        return make(cls, tuple.__iter__(changed))
    if function.__name__ == "_make":
        return Pending(arguments[0], items(r, arguments[1]), {})
    return method(r, arguments[0], function.__name__, arguments[1:], keywords)


def _attribute(r: Recorder, value: Value, name: Value, default: Value = Missing) -> Value:
    try:
        return objects.get_attribute(r, value, basics.static(r, name))
    except Raised as raised:
        if default is Missing or raised.cls is not AttributeError:
            raise
        return default


def _default_dict(r: Recorder, factory: Value = None, given: Value = ()) -> Value:
    if not is_static(factory):
        raise Refusal("it makes a defaultdict with a function of its own", "Use a dict, and get")
    basics.unbox(r, table := r.invoke(dict, given))
    return Dict(defaultdict, table.items, factory)


def _operator(function: basics.Operator) -> Callable[..., Value]:
    return lambda r, a, b: operators.binary(r, function, a, b)


_NATIVE: dict[object, Callable[..., Value]] = {
    **arrays.FUNCTIONS,
    **{function: _operator(function) for function in operators.BINARY.values()},
    len: basics.length,
    bool: lambda r, value=False: basics.as_bool(r, value),
    int: _int,
    str: lambda r, value="": to_text(r, str, value),
    abs: lambda r, value: arrays.absolute(r, narrow(r, value)),
    iter: iteration.iterate,
    range: _range,
    slice: lambda r, *given: make(slice, [*[None] * (len(given) == 1), *given, None][:3]),
    type: _type,
    callable: lambda r, value: objects.in_class(class_of(r, value), "__call__") is not Missing,
    isinstance: _is_instance,
    getattr: _attribute,
    setattr: lambda r, value, name, new: objects.set_attribute(
        r, value, basics.static(r, name), new
    ),
    defaultdict: _default_dict,
    operator.getitem: containers.get_item,
    operator.not_: lambda r, value: basics.negate(r, basics.as_bool(r, value)),
    operator.is_: comparing.identical,
    copy.copy: objects.shallow_copy,
    copy.deepcopy: objects.deep_copy,
    fresh: partial(objects.deep_copy, apart=True),
    dataclasses.replace: _replace,
    is_compiling: lambda r: True,
}
