"""The types of the arguments that an overload takes, as annotations for its parameters.

An annotation lists the names of some types. The tests have sample values under the same names.
"""

from collections import Counter, defaultdict, deque
from functools import cache
from types import EllipsisType, NoneType
from typing import Annotated, Union, get_args, get_origin

import numpy as np

from stategraph.compiler.recording import purity
from stategraph.compiler.recording.values import VIEWS, Value
from stategraph.model.equality import remembered

Names = frozenset[str]

Anything = Annotated[Value, "anything"]
AnInt = Annotated[Value, "int"]
ABool = Annotated[Value, "bool"]
ANumpyInteger = Annotated[Value, "numpy integer"]
AFloat = Annotated[Value, "float"]
AStr = Annotated[Value, "str"]
ATuple = Annotated[Value, "tuple", "named tuple"]
AList = Annotated[Value, "list"]
ADeque = Annotated[Value, "deque"]
ARange = Annotated[Value, "range"]
ASlice = Annotated[Value, "slice"]
APlainDict = Annotated[Value, "dict"]
ACounter = Annotated[Value, "Counter"]
ADefaultDict = Annotated[Value, "defaultdict"]
AView = Annotated[Value, "dict view"]
AMutableSet = Annotated[Value, "set"]
AnArray = Annotated[Value, "numpy array"]
AnIterator = Annotated[Value, "iterator"]
AnInstance = Annotated[Value, "instance"]
"""An object of a class that is written in Python, and extends no builtin."""
AFunction = Annotated[Value, "function"]
AClass = Annotated[Value, "class"]

AWhole = Annotated[Value, "int", "bool", "numpy integer", "numpy bool"]
AnIndex = Annotated[Value, "int", "bool", "numpy integer", "int subclass"]
ASet = Annotated[Value, "set", "frozenset"]
ADict = Annotated[Value, "dict", "Counter", "defaultdict", "dict subclass"]
ADtype = Annotated[Value, "dtype", "class", "str"]
AnOtherIterable = Annotated[Value, "other iterable"]
ASequence = AStr | ATuple | AList | ADeque | ARange
ACollection = ASequence | ASet | ADict | AView
AnIterable = ACollection | AnArray | AnIterator | AnOtherIterable

_BUILTINS: dict[type, str] = {
    **{cls: cls.__name__ for cls in (int, bool, float, str, range, slice)},
    **{cls: cls.__name__ for cls in (tuple, list, deque, set, frozenset)},
    **{cls: cls.__name__ for cls in (dict, Counter, defaultdict)},
    **dict.fromkeys(VIEWS, "dict view"),
    NoneType: "None",
    EllipsisType: "ellipsis",
    np.bool_: "numpy bool",
    np.ndarray: "numpy array",
}
READING = frozenset({"__getitem__", "__iter__", "__len__", "__contains__", "__reversed__"})


@cache
def names_in(annotation: object) -> Names:
    """The types that an annotation allows.

    >>> sorted(names_in(ASet | None))
    ['None', 'frozenset', 'set']
    """
    if annotation is NoneType:
        return frozenset({"None"})
    if get_origin(annotation) is Union:
        return frozenset().union(*map(names_in, get_args(annotation)))
    if get_origin(annotation) is not Annotated:
        raise TypeError(f"{annotation} does not say which types an overload takes")
    return frozenset(get_args(annotation)[1:])


@remembered
def names_of(cls: type) -> Names:
    """The types as which an object of this class counts."""
    if cls in _BUILTINS:
        return frozenset({_BUILTINS[cls]})
    reads_as_its_base = purity.class_traits(cls).isdisjoint(READING)
    if issubclass(cls, tuple) and reads_as_its_base:
        return frozenset({"named tuple"})
    if issubclass(cls, dict) and reads_as_its_base:
        return frozenset({"dict subclass"})
    if purity.builtin_base(cls) is cls and hasattr(cls, "__next__"):
        return frozenset({"iterator"})
    members = {name for base in cls.__mro__ for name in vars(base)}
    tests = {
        "numpy integer": issubclass(cls, np.integer),
        "int subclass": issubclass(cls, int),
        "dtype": issubclass(cls, np.dtype),
        "class": issubclass(cls, type),
        "instance": purity.builtin_base(cls) is object,
        "function": "__call__" in members,
        "other iterable": "__iter__" in members,
    }
    return frozenset(name for name, holds in tests.items() if holds)


def is_a(cls: type, annotation: object) -> bool:
    """Whether an annotation allows the objects of a class."""
    return not names_of(cls).isdisjoint(names_in(annotation))
