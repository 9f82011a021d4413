"""x"""

import copy
from collections import Counter, defaultdict, deque
from collections.abc import Callable
from types import BuiltinFunctionType, FunctionType

import numpy as np

from stategraph.compiler.recording import purity
from stategraph.compiler.recording.codes import is_internable
from stategraph.compiler.recording.recorder import Recorder
from stategraph.compiler.recording.values import (
    Bag,
    Boxed,
    Dict,
    Dyn,
    Foreign,
    List,
    Object,
    Seq,
    Set,
    Value,
    Virtual,
    Wide,
    make_sequence,
)
from stategraph.compiler.refusal import unknown
from stategraph.compiler.semantics import arrays
from stategraph.compiler.semantics.argument_types import Anything
from stategraph.compiler.semantics.introspection import class_of
from stategraph.compiler.semantics.objects import holds_only_attributes, is_named_tuple
from stategraph.compiler.semantics.overloads import implements
from stategraph.compiler.semantics.protocols import expand, items
from stategraph.model.equality import attributes
from stategraph.model.freezing import copy_state

_COPYING = frozenset(
    {"__copy__", "__deepcopy__", "__reduce__", "__reduce_ex__", "__getstate__", "__setstate__"}
)


@implements(copy.copy)
def _shallow_copy(r: Recorder, value: Anything, /) -> Value:
    return _copy(r, value, lambda part: part)


@implements(copy.deepcopy)
def _deep_copy(r: Recorder, value: Anything, /) -> Value:
    return deep_copy(r, value)


@implements(copy_state)
def _fresh(r: Recorder, state: Anything, /) -> Value:
    return deep_copy(r, state, apart=True)


def deep_copy(r: Recorder, value: Value, *, apart: bool = False) -> Value:
    """``copy.deepcopy``. With `apart`, what is one object in lists and dicts becomes several."""
    copies: dict[int, tuple[Value, Value]] = {}

    def copied(part: Value) -> Value:
        if type(part) is Dyn and part.kind is not Foreign:
            return part
        part = r.specialize(
            part
        )  # an object from outside is known by what it is, not by its register
        if apart and class_of(r, part) not in (list, dict, tuple):
            return deep_copy(r, part)
        if apart or id(part) not in copies:
            copies[id(part)] = _copy(r, part, copied), part
        return copies[id(part)][0]

    return copied(value)


def _copy(r: Recorder, value: Value, inner: Callable[[Value], Value]) -> Value:
    value = r.specialize(value) if type(value) is Dyn and value.kind is Foreign else value
    if type(value) in (Dyn, Wide) or (not isinstance(value, Virtual) and is_internable(value)):
        return value
    cls = class_of(r, value)
    if purity.class_traits(cls) & _COPYING:
        raise unknown(f"the way in which class {cls.__name__} copies itself")
    if cls is np.ndarray:
        return arrays.copy_of(r, value)
    if type(value) in (Boxed, Set):
        return type(value)(cls, value.items[:], value.tag)
    if isinstance(value, Virtual):
        expand(r, value)
        if type(value) in (Seq, List, Dict, Object, Bag):
            tag = None if type(value) is List else value.tag
            return type(value)(cls, list(map(inner, value.items)), tag)
    elif cls in (list, tuple) or (cls is deque and value.maxlen is None) or is_named_tuple(cls):
        return make_sequence(cls, map(inner, items(r, value)))
    elif cls in (dict, Counter, defaultdict):
        held = [tuple(value), *map(inner, value.values())]
        return Dict(cls, held, getattr(value, "default_factory", None))
    elif cls is set:
        return r.new_set(value)
    elif isinstance(value, (FunctionType, BuiltinFunctionType, type, range)):
        return value
    elif holds_only_attributes(cls):
        named = attributes(value)
        return Object(cls, list(map(inner, named.values())), tuple(named))
    raise unknown(f"a copy of a {cls.__name__}")
