"""The allowlist: all that a compiled rule may do.

Nothing here can tell a stand-in from its value without asking it or raising an exception, and
nothing keeps state of its own. Left out on purpose: ``is`` (but for ``is None``), ``type``,
``isinstance``, ``getattr``, class patterns, ``try``, ``with``, imports, and assignment to globals.
"""

import builtins
import collections
import copy
import dataclasses
import enum
import functools
import itertools
import math
import operator
import reprlib
import typing
from abc import ABC
from fractions import Fraction
from types import (
    EllipsisType,
    GetSetDescriptorType,
    MemberDescriptorType,
    ModuleType,
    NoneType,
)


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


def _from(module: ModuleType, names: str) -> list[object]:
    return [getattr(module, name) for name in names.split()]


NONE_JUMPS = _words("""
    POP_JUMP_IF_NONE POP_JUMP_IF_NOT_NONE POP_JUMP_FORWARD_IF_NONE POP_JUMP_FORWARD_IF_NOT_NONE
    POP_JUMP_BACKWARD_IF_NONE POP_JUMP_BACKWARD_IF_NOT_NONE
""")
ATTRIBUTE_OPERATIONS = _words("LOAD_ATTR LOAD_METHOD STORE_ATTR")

# The bytecode of every supported version of Python. `try` and `with` need PUSH_EXC_INFO.
OPERATIONS = (
    NONE_JUMPS
    | ATTRIBUTE_OPERATIONS
    | _words("""
    NOP RESUME EXTENDED_ARG NOT_TAKEN POP_TOP PUSH_NULL COPY SWAP
    LOAD_CONST LOAD_SMALL_INT LOAD_COMMON_CONSTANT LOAD_GLOBAL
    LOAD_FAST LOAD_FAST_CHECK LOAD_FAST_AND_CLEAR LOAD_FAST_LOAD_FAST
    LOAD_FAST_BORROW LOAD_FAST_BORROW_LOAD_FAST_BORROW
    STORE_FAST STORE_FAST_LOAD_FAST STORE_FAST_STORE_FAST DELETE_FAST
    LOAD_CLOSURE LOAD_DEREF STORE_DEREF MAKE_CELL COPY_FREE_VARS
    MAKE_FUNCTION SET_FUNCTION_ATTRIBUTE PRECALL CALL CALL_KW KW_NAMES CALL_FUNCTION_EX
    CALL_INTRINSIC_1 RETURN_VALUE RETURN_CONST LOAD_ASSERTION_ERROR RAISE_VARARGS RERAISE
    UNARY_POSITIVE UNARY_NEGATIVE UNARY_NOT UNARY_INVERT TO_BOOL BINARY_OP COMPARE_OP CONTAINS_OP
    BINARY_SUBSCR BINARY_SLICE STORE_SUBSCR STORE_SLICE DELETE_SUBSCR BUILD_SLICE
    BUILD_TUPLE BUILD_LIST BUILD_SET BUILD_MAP BUILD_CONST_KEY_MAP UNPACK_SEQUENCE UNPACK_EX
    LIST_APPEND LIST_EXTEND LIST_TO_TUPLE SET_ADD SET_UPDATE MAP_ADD DICT_UPDATE DICT_MERGE
    BUILD_STRING FORMAT_VALUE FORMAT_SIMPLE FORMAT_WITH_SPEC CONVERT_VALUE
    JUMP_FORWARD JUMP_BACKWARD JUMP_BACKWARD_NO_INTERRUPT JUMP_IF_FALSE_OR_POP JUMP_IF_TRUE_OR_POP
    POP_JUMP_IF_FALSE POP_JUMP_IF_TRUE POP_JUMP_FORWARD_IF_FALSE POP_JUMP_FORWARD_IF_TRUE
    POP_JUMP_BACKWARD_IF_FALSE POP_JUMP_BACKWARD_IF_TRUE GET_ITER FOR_ITER END_FOR POP_ITER
    RETURN_GENERATOR YIELD_VALUE GET_YIELD_FROM_ITER SEND END_SEND CLEANUP_THROW
    MATCH_SEQUENCE MATCH_MAPPING MATCH_KEYS GET_LEN
""")
)

WRITING = _words("STORE_ATTR STORE_SUBSCR STORE_SLICE DELETE_SUBSCR ^= |= &= -= *=")
WRITING_METHODS = _words("""
    clear discard pop popitem popleft remove reverse rotate sort append appendleft extend extendleft
    update difference_update intersection_update symmetric_difference_update
""")
"""Without these, code can make no change that it could later undo."""

CONSTRUCTS = {
    "IS_OP": "'is' (or case True or False) on something other than None; use ==",
    "MATCH_CLASS": "a class pattern",
    "PUSH_EXC_INFO": "try or with",
    "BEFORE_WITH": "with",
    "IMPORT_NAME": "import",
    "STORE_GLOBAL": "assignment to a global",
    "LOAD_BUILD_CLASS": "a class definition",
}
"""What people call some of the operations that are left out."""


def is_allowed_attribute(name: str) -> bool:
    """Special attributes, frames and format strings would lead to objects that were not vetted."""
    if name in ("__getitem__", "__contains__"):
        return True
    return not name.startswith(("__", "gi_")) and name not in ("format", "format_map", "mro")


IMPLICIT_ATTRIBUTES = _words("keys items _missing_ _make _name_ _value_")
"""Trusted code looks these up on users' objects."""

CONSTANT_TYPES = frozenset(
    [int, str, bool, float, bytes, NoneType, EllipsisType, range, Fraction, object]
)
CONTAINER_TYPES = frozenset([list, set, dict, collections.defaultdict, collections.deque])
DESCRIPTOR_TYPES = frozenset(
    [MemberDescriptorType, GetSetDescriptorType, type(collections.namedtuple("T", "x").x)]  # type: ignore[attr-defined]
)
BASES = frozenset([object, tuple, int, str, ABC, typing.Generic])
BASES |= frozenset(_from(enum, "Enum ReprEnum IntEnum StrEnum"))

CALLABLES = {
    id(callable_): callable_
    for callable_ in [
        *_from(builtins, "bool dict float frozenset int list range set slice str tuple"),
        *_from(builtins, "abs bin chr divmod format ord pow repr round len iter next"),
        *_from(builtins, "all any enumerate filter map max min reversed sorted sum zip"),
        *_from(builtins, "Exception AssertionError IndexError KeyError NotImplementedError"),
        *_from(builtins, "RuntimeError TypeError ValueError"),
        *_from(itertools, "chain combinations combinations_with_replacement compress cycle"),
        *_from(itertools, "dropwhile filterfalse groupby islice pairwise permutations product"),
        *_from(itertools, "repeat starmap takewhile zip_longest"),
        *_from(operator, "add sub mul floordiv mod neg and_ or_ xor not_ eq ne lt le gt ge"),
        *_from(operator, "getitem contains index itemgetter"),
        *(value for value in vars(math).values() if type(value) is type(math.sqrt)),
        *(copy.copy, copy.deepcopy, dataclasses.replace, functools.partial, functools.reduce),
        *(collections.deque, collections.defaultdict, Fraction),
    ]
}

GENERATING_FILES = frozenset(
    function.__code__.co_filename
    for function in (
        collections.namedtuple,
        dataclasses.replace,
        enum.unique,
        reprlib.recursive_repr,
    )
)
"""The methods that these files put into users' classes are trusted."""
