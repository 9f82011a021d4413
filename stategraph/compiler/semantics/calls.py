"""What calling a value means. Functions that are written in Python are left to the interpreter."""

import enum
import functools
import operator
from abc import ABCMeta
from collections import Counter
from inspect import isabstract
from types import (
    BuiltinFunctionType,
    FunctionType,
    MethodDescriptorType,
    MethodType,
    MethodWrapperType,
    ModuleType,
    WrapperDescriptorType,
)

from stategraph.compiler.recording import purity
from stategraph.compiler.recording.recorder import Keywords, Recorder
from stategraph.compiler.recording.values import (
    Closure,
    Dyn,
    ExceptionObject,
    Method,
    Missing,
    Object,
    Pending,
    Value,
    Virtual,
    make_sequence,
)
from stategraph.compiler.refusal import SuspectedError, unknown
from stategraph.compiler.semantics import (
    changing,
    containers,
    copying,
    functions,
    membership,
    objects,
)
from stategraph.compiler.semantics.introspection import class_of
from stategraph.compiler.semantics.library import support
from stategraph.compiler.semantics.overloads import OVERLOADS, PURE, Intrinsic, apply
from stategraph.compiler.switch import is_compiling

_REGISTERING = changing, copying, membership
"""These modules are imported only for the overloads that they add to the table."""
_DESCRIPTORS = MethodDescriptorType, WrapperDescriptorType
_READ_ARGUMENTS = SyntaxError, UnicodeError, BaseExceptionGroup
"""These exceptions check their arguments. `OSError` even picks a subclass by them."""
_OPERATORS = {
    "__getitem__": operator.getitem,
    "__setitem__": operator.setitem,
    "__delitem__": operator.delitem,
    "__contains__": operator.contains,
    "__len__": len,
}
"""The special methods of builtins that may be called by name."""
_OF_NAMED_TUPLES: dict[object, Value] = {
    method.__code__: method for method in (functions.NAMED_REPLACE, functions.NAMED_MAKE)
}
"""Each named tuple has its own functions, which share their code."""


def call(r: Recorder, function: Value, arguments: list[Value], keywords: Keywords) -> Value:
    """The result; or a `Pending` call; or `Missing` if the function itself is to be followed."""
    kind = type(function)
    if kind is Intrinsic:
        return function.function(r, *arguments, **keywords)
    if kind is Dyn:
        return Pending(r.specialize(function), arguments, keywords)
    if kind is Method:
        return Pending(function.tag, [function.items[0], *arguments], keywords)
    if kind is Closure:
        return Missing
    if own := purity.user_defined(class_of(r, function), "__call__"):
        return Pending(own, [function, *arguments], keywords)
    if isinstance(function, Virtual) or not callable(function):
        raise SuspectedError(f"it calls a {class_of(r, function).__name__}")
    if kind is MethodType:
        return Pending(function.__func__, [function.__self__, *arguments], keywords)
    if kind is FunctionType:
        return _call_function(r, function, arguments, keywords)
    if kind in _DESCRIPTORS:
        return _call_method(r, function, arguments, keywords)
    # Looking it up in the tables hashes it, which must not run the user's code.
    can_be_listed = kind.__hash__ is not None and "__hash__" not in purity.class_traits(kind)
    if can_be_listed and (function in OVERLOADS or function in PURE):
        return apply(r, function, arguments, keywords)
    if isinstance(function, type):
        return _construct(r, function, arguments, keywords)
    return _call_object(r, function, arguments, keywords)


def _call_function(
    r: Recorder, function: FunctionType, arguments: list[Value], keywords: Keywords
) -> Value:
    """A function that is written in Python. Most are followed."""
    if function is is_compiling:
        return True
    module = function.__globals__.get("__name__")
    if module == "collections":
        function = _OF_NAMED_TUPLES.get(function.__code__, function)
    if function in OVERLOADS or function in PURE:
        return apply(r, function, arguments, keywords)
    if module == "fractions":  # such as the property `numerator`
        return r.pure(function, *arguments, named=keywords)
    if function in vars(Counter).values():
        raise unknown(f"the method {function.__name__} of a Counter")
    return Missing


def _call_method(r: Recorder, method: Value, arguments: list[Value], keywords: Keywords) -> Value:
    """A method that is written in C."""
    name = method.__name__
    if not arguments or not issubclass(cls := class_of(r, arguments[0]), method.__objclass__):
        raise SuspectedError(f"it calls {method.__qualname__} on something else")
    if method is object.__init__ and len(arguments) == 1 and not keywords:
        return None
    if name in _OPERATORS and purity.in_class(cls, name) is method:
        return apply(r, _OPERATORS[name], arguments, keywords)
    if method not in OVERLOADS and method not in PURE:
        raise unknown(f"the method {name} of a {cls.__name__}")
    return apply(r, method, arguments, keywords)


def _call_object(r: Recorder, function: Value, arguments: list[Value], keywords: Keywords) -> Value:
    """Any other callable: a `partial`, a getter, or a bound method of a builtin."""
    kind = type(function)
    if kind is BuiltinFunctionType and function == tuple.__new__ and not keywords:
        return Pending(support.new_tuple, arguments, {})
    if kind is functools.partial:
        support.check_has_no_placeholder.function(r, function.args)
        return Pending(function.func, [*function.args, *arguments], function.keywords | keywords)
    if kind is operator.itemgetter:
        _, keys = function.__reduce__()  # the only way to see a getter's arguments
        if len(arguments) != 1 or keywords:
            raise SuspectedError("it calls an itemgetter with other than one argument")
        found = [containers.get_item(r, arguments[0], key) for key in keys]
        return found[0] if len(found) == 1 else make_sequence(tuple, found)
    if kind is operator.attrgetter:
        return Pending(support.get_attributes, [function.__reduce__()[1], *arguments], keywords)
    if kind in (BuiltinFunctionType, MethodWrapperType):
        owner = function.__self__
        method = purity.in_class(type(owner), function.__name__)
        if not isinstance(owner, (ModuleType, type)) and type(method) in _DESCRIPTORS:
            return Pending(method, [owner, *arguments], keywords)
    if kind is objects.CACHED:
        return Pending(support.call_uncached, [function.__wrapped__, *arguments], keywords)
    raise unknown(getattr(function, "__name__", f"a {kind.__name__} as a function"))


def _construct(r: Recorder, cls: type, arguments: list[Value], keywords: Keywords) -> Value:
    if cls is super:
        return objects.new_super(r, arguments, keywords)
    if issubclass(cls, enum.Enum):
        if _is_looked_up(cls) and len(arguments) == 1 and not keywords:
            return r.pure(cls, *arguments)
    elif issubclass(cls, BaseException):
        if not keywords:
            return exception(cls)
    elif type(cls) in (type, ABCMeta) and not isabstract(cls):
        if objects.is_named_tuple(cls):
            made = containers.call_on_items(cls, *arguments, **keywords)
            return make_sequence(cls, tuple.__iter__(made))
        if purity.builtin_base(cls) is tuple and cls.__init__ is object.__init__:
            return Pending(cls.__new__, [cls, *arguments], keywords)
        if objects.holds_only_attributes(cls) or cls is object:
            if type(cls.__init__) is FunctionType:
                return Pending(support.construct, [cls, *arguments], keywords)
            if not arguments and not keywords:
                return Object(cls, [], ())
    raise unknown(f"the class {cls.__name__}")


def _is_looked_up(cls: type[enum.Enum]) -> bool:
    """Whether finding the member for a value runs none of the user's code."""
    missing = purity.in_class(cls, "_missing_").__func__
    return not purity.user_defined(cls, "__new__") and missing.__module__ == "enum"


def exception(cls: type[BaseException]) -> ExceptionObject:
    """An exception, whatever its arguments."""
    reads_arguments = cls is OSError or issubclass(cls, _READ_ARGUMENTS)
    if reads_arguments or any(purity.user_defined(cls, name) for name in ("__new__", "__init__")):
        raise unknown(f"the class {cls.__name__}")
    return ExceptionObject(cls, [])
