"""Shallow and deep copies, of virtual objects and of static ones from outside the rule."""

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
    Text,
    Unread,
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
from stategraph.model.copying import copy_state
from stategraph.model.equality import attributes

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
def _copy_state(r: Recorder, state: Anything, /) -> Value:
    return deep_copy(r, state, unshare=True)


def deep_copy(r: Recorder, value: Value, *, unshare: bool = False) -> Value:
    """``copy.deepcopy``.

    With `unshare` it is `copy_state`: an object that a list, a dict or a tuple holds twice is
    copied twice.
    """
    copies: dict[int, tuple[Value, Value]] = {}  # the original stays alive, and keeps its id

    def copied(part: Value) -> Value:
        if type(part) is Dyn and part.kind is not Foreign:
            return part
        part = r.specialize(part)  # an object from outside goes by its id, not its register
        if unshare and class_of(r, part) not in (list, dict, tuple):
            return deep_copy(r, part)
        if unshare or id(part) not in copies:
            copies[id(part)] = _copy(r, part, copied), part
        return copies[id(part)][0]

    return copied(value)


def _copy(r: Recorder, value: Value, inner: Callable[[Value], Value]) -> Value:
    """A copy of one level, with `inner` applied to each part."""
    if type(value) is Dyn and value.kind is Foreign:
        value = r.specialize(value)
    if type(value) in (Dyn, Text, Wide, Unread) or (
        not isinstance(value, Virtual) and is_internable(value)
    ):
        return value
    cls = class_of(r, value)
    if purity.class_traits(cls) & _COPYING:
        raise unknown(f"the way in which class {cls.__name__} copies itself")
    if cls is np.ndarray:
        return arrays.copy_of(r, value)
    if not isinstance(value, Virtual):
        return _copy_static(r, value, inner)
    if type(value) in (Boxed, Set):  # all that these hold is immutable
        return type(value)(cls, value.items[:], value.tag)
    expand(r, value)
    if type(value) not in (Seq, List, Dict, Object, Bag):
        raise unknown(f"a copy of a {cls.__name__}")
    tag = None if type(value) is List else value.tag  # a list's says where the original was made
    return type(value)(cls, list(map(inner, value.items)), tag)


def _copy_static(r: Recorder, value: Value, inner: Callable[[Value], Value]) -> Value:
    cls = type(value)
    if cls in (list, tuple) or (cls is deque and value.maxlen is None) or is_named_tuple(cls):
        return make_sequence(cls, map(inner, items(r, value)))
    if cls in (dict, Counter, defaultdict):
        factory = getattr(value, "default_factory", None)
        return Dict(cls, [tuple(value), *map(inner, value.values())], factory)
    if cls is set:
        return r.new_set(value)
    if isinstance(value, (FunctionType, BuiltinFunctionType, type, range)):
        return value
    if holds_only_attributes(cls):
        named = attributes(value)
        return Object(cls, list(map(inner, named.values())), tuple(named))
    raise unknown(f"a copy of a {cls.__name__}")
