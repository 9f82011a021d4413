"""CPython's bytecode as the interpreter's own steps. All that differs between versions is here.

A step has the name of one of the interpreter's methods. The stack is as deep as CPython's, so that
its table of exception handlers holds. An opcode that is not known is refused when it is reached.
A version that is not known never comes here, since an opcode may keep its name and change its work.
"""

import dis
import sys
from collections.abc import Callable, Iterable
from functools import lru_cache
from inspect import CO_ASYNC_GENERATOR, CO_COROUTINE
from types import CodeType
from typing import Any, NamedTuple

from stategraph.compiler.recording.values import Missing

Step = tuple[str, Any]
_VERSION = sys.version_info[:2]


class _NoBuiltin:
    """Python looks for `any` and the like, to run a loop of its own in their place. It does not
    find this, so it calls them, and the library's loops are the ones that know of sets."""


_COMMON = AssertionError, NotImplementedError, *[_NoBuiltin] * 5, None, "", True, False, -1
_INTRINSICS: dict[str, list[Step]] = {
    "INTRINSIC_LIST_TO_TUPLE": [("to_tuple", None)],
    "INTRINSIC_UNARY_POSITIVE": [("unary", "+")],
    "INTRINSIC_STOPITERATION_ERROR": [],
}
_NULL: Step = "constant", Missing
_POP: Step = "pop", None
_SWAP: Step = "swap", 2
_HAS_INDEX = _VERSION >= (3, 15)
"""Whether an iterator takes two places on the stack. We keep it in the upper one."""


def _common_constant(i: dis.Instruction) -> list[Step]:
    number = i.arg or 0
    return [("constant", _COMMON[number]) if number < len(_COMMON) else ("unknown", i.argrepr)]


def _binary(i: dis.Instruction) -> list[Step]:
    if i.argrepr == "[]":
        return [("get_item", None)]
    return [("in_place", i.argrepr[:-1]) if i.argrepr[-1] == "=" else ("binary", i.argrepr)]


def _compare(i: dis.Instruction) -> list[Step]:
    return [("binary", i.argval), *[("to_bool", None)] * i.argrepr.startswith("bool")]


def _make_function(i: dis.Instruction) -> list[Step]:
    flags = [flag for flag in (8, 4, 2, 1) if (i.arg or 0) & flag]
    return [("make_function", None), *(("complete_function", flag) for flag in flags)]


def _format_value(i: dis.Instruction) -> list[Step]:
    convert, has_spec = i.argval
    swap = [_SWAP] * has_spec
    converting = [*swap, ("convert", convert), *swap] if convert else []
    return [*converting, *[("constant", "")] * (not has_spec), ("format", None)]


def _both(first: str, second: str) -> Callable[[dis.Instruction], list[Step]]:
    return lambda i: [(first, (i.arg or 0) >> 4), (second, (i.arg or 0) & 15)]


def _all(names: str, steps: list[Step]) -> dict[str, Callable[[dis.Instruction], list[Step]]]:
    return dict.fromkeys(names.split(), lambda _: steps)


def _with_argument(**steps: str) -> dict[str, Callable[[dis.Instruction], list[Step]]]:
    return {name: lambda i, step=step: [(step, i.arg)] for name, step in steps.items()}  # type: ignore[misc]


def _with_value(**steps: str) -> dict[str, Callable[[dis.Instruction], list[Step]]]:
    return {name: lambda i, step=step: [(step, i.argval)] for name, step in steps.items()}  # type: ignore[misc]


_STEPS: dict[str, Callable[[dis.Instruction], list[Step]]] = {
    **_all("RESUME NOP NOT_TAKEN PRECALL EXTENDED_ARG COPY_FREE_VARS", []),
    **_all("POP_TOP POP_EXCEPT", [_POP]),
    **_all("GET_ITER GET_YIELD_FROM_ITER", [("get_iterator", None), *[_NULL, _SWAP] * _HAS_INDEX]),
    **_all("POP_ITER", [_POP, _POP] if _HAS_INDEX else [_POP]),
    **_all("END_SEND", [_SWAP, _POP] if _HAS_INDEX else []),
    **_all("END_FOR", [_NULL] * (_VERSION >= (3, 13))),  # the next opcode pops the iterator
    **_all("RERAISE CLEANUP_THROW", [("throw", 1)]),
    **_all("PUSH_NULL", [_NULL]),
    **_all("LOAD_ASSERTION_ERROR", [("constant", AssertionError)]),
    **_all("BINARY_SLICE", [("build_slice", 2), ("get_item", None)]),
    **_all("STORE_SLICE", [("build_slice", 2), ("set_item", None), _POP]),
    **_all("STORE_SUBSCR", [("set_item", None), _POP]),
    **_all("UNARY_NEGATIVE", [("unary", "-")]),
    **_all("UNARY_POSITIVE", [("unary", "+")]),
    **_all("UNARY_INVERT", [("unary", "~")]),
    **_all("FORMAT_SIMPLE", [("constant", ""), ("format", None)]),
    **_all("PUSH_EXC_INFO", [("constant", None), _SWAP]),
    **_with_argument(
        LOAD_FAST="load",
        LOAD_FAST_CHECK="load",
        LOAD_FAST_BORROW="load",
        LOAD_CLOSURE="load",
        LOAD_FAST_AND_CLEAR="set_aside",
        STORE_FAST="store",
        MAKE_CELL="make_cell",
        LOAD_DEREF="load_shared",
        STORE_DEREF="store_shared",
        COPY="copy",
        SWAP="swap",
        BINARY_SUBSCR="get_item",
        DELETE_SUBSCR="delete_item",
        IS_OP="identical",
        UNARY_NOT="negate",
        TO_BOOL="to_bool",
        BUILD_TUPLE="build_tuple",
        BUILD_LIST="build_list",
        BUILD_SET="build_set",
        BUILD_MAP="build_dict",
        BUILD_CONST_KEY_MAP="build_keyed",
        BUILD_SLICE="build_slice",
        BUILD_STRING="build_string",
        LIST_APPEND="list_append",
        LIST_EXTEND="list_extend",
        LIST_TO_TUPLE="to_tuple",
        SET_ADD="set_add",
        SET_UPDATE="set_update",
        MAP_ADD="dict_add",
        DICT_UPDATE="dict_update",
        DICT_MERGE="dict_merge",
        UNPACK_SEQUENCE="unpack",
        UNPACK_EX="unpack_starred",
        FORMAT_WITH_SPEC="format",
        CALL="call",
        SET_FUNCTION_ATTRIBUTE="complete_function",
        RETURN_VALUE="leave",
        RETURN_GENERATOR="become_generator",
        YIELD_VALUE="give",
        RAISE_VARARGS="throw",
        CHECK_EXC_MATCH="is_caught",
        GET_LEN="get_length",
        MATCH_SEQUENCE="is_sequence",
    ),
    **_with_value(
        LOAD_CONST="constant",
        LOAD_SMALL_INT="constant",
        STORE_ATTR="set_attribute",
        STORE_GLOBAL="store_global",
        CONVERT_VALUE="convert",
        JUMP="jump",
        JUMP_NO_INTERRUPT="jump",
        POP_JUMP_IF_TRUE="jump_if",
        POP_JUMP_IF_FALSE="jump_unless",
        JUMP_IF_TRUE_OR_POP="keep_if",
        JUMP_IF_FALSE_OR_POP="keep_unless",
        FOR_ITER="next",
    ),
    "LOAD_FAST_LOAD_FAST": _both("load", "load"),
    "LOAD_FAST_BORROW_LOAD_FAST_BORROW": _both("load", "load"),
    "STORE_FAST_LOAD_FAST": _both("store", "load"),
    "STORE_FAST_STORE_FAST": _both("store", "store"),
    "DELETE_FAST": lambda i: [("load", i.arg), _POP, _NULL, ("store", i.arg)],
    "CONTAINS_OP": lambda i: [("contains", None), *[("negate", None)] * bool(i.arg)],
    "LOAD_COMMON_CONSTANT": _common_constant,
    "RETURN_CONST": lambda i: [("constant", i.argval), ("leave", None)],
    "LOAD_GLOBAL": lambda i: [*[_NULL] * ((i.arg or 0) & 1), ("load_global", i.argval)],
    "LOAD_METHOD": lambda i: [("get_attribute", i.argval), _NULL],
    "LOAD_ATTR": lambda i: [
        ("get_attribute", i.argval),
        *[_NULL] * (_VERSION >= (3, 12) and (i.arg or 0) & 1),
    ],
    "CALL_KW": lambda i: [("name_arguments", None), ("call", i.arg)],
    "CALL_FUNCTION_EX": lambda i: [
        *[_NULL] * (_VERSION < (3, 14) and not (i.arg or 0) & 1),
        ("call_starred", None),
    ],
    "CALL_INTRINSIC_1": lambda i: _INTRINSICS.get(i.argrepr, [("unknown", i.argrepr)]),
    "POP_JUMP_IF_NONE": lambda i: [("constant", None), ("identical", 0), ("jump_if", i.argval)],
    "POP_JUMP_IF_NOT_NONE": lambda i: [("constant", None), ("identical", 1), ("jump_if", i.argval)],
    "SEND": lambda i: [_POP, ("delegate", i.argval)],
    "BINARY_OP": _binary,
    "COMPARE_OP": _compare,
    "MAKE_FUNCTION": _make_function,
    "FORMAT_VALUE": _format_value,
}
_FEATURES = {
    "IMPORT_NAME": "an import inside a function",
    "MATCH_CLASS": "a class pattern",
    "MATCH_MAPPING": "a mapping pattern",
    "BEFORE_WITH": "a with statement",
    "LOAD_SPECIAL": "a with statement",
    "LOAD_SUPER_ATTR": "super",
    "LOAD_BUILD_CLASS": "a class statement",
}
_JUMPS = {"jump", "jump_if", "jump_unless", "keep_if", "keep_unless", "next", "delegate"}
_ENDS = {"jump", "leave", "throw", "unknown"}
_USES = {"load", "set_aside", "make_cell", "load_shared", "store_shared"}


class Handler(NamedTuple):
    target: int
    depth: int
    lasti: bool


class Bytecode:
    """The steps of one code object, and what can be known of them beforehand."""

    def __init__(self, code: CodeType) -> None:
        self.code = code
        self.size = len({*code.co_varnames, *code.co_cellvars}) + len(code.co_freevars)
        self.steps: list[Step] = []
        self.lines: list[int] = []
        listing = dis.Bytecode(code)
        at = {}
        line = code.co_firstlineno
        if code.co_flags & (CO_COROUTINE | CO_ASYNC_GENERATOR):
            self.steps = [("unknown", "async")]
            self.lines = [line]
        for i in listing:
            at[i.offset] = len(self.steps)
            name = i.opname.replace("_FORWARD", "").replace("_BACKWARD", "")
            if name == "KW_NAMES":
                steps = [("constant", code.co_consts[i.arg or 0]), ("name_arguments", None)]
            elif name in _STEPS:
                steps = _STEPS[name](i)
            else:
                steps = [("unknown", _FEATURES.get(name, f"Python's instruction {name}"))]
            line = (i.positions and i.positions.lineno) or line
            self.steps += steps
            self.lines += [line] * len(steps)
        self.steps = [(name, at[a] if name in _JUMPS else a) for name, a in self.steps]
        self.handlers = {
            pc: Handler(at[entry.target], entry.depth, entry.lasti)
            for entry in listing.exception_entries  # type: ignore[attr-defined]
            for pc in range(at[entry.start], at.get(entry.end, len(self.steps)))
        }
        self.forks_to_join = [0] * len(self.steps)
        """For each step that a jump leads to: after how many branches paths are to join there."""
        for pc, (name, target) in enumerate(self.steps):
            if name in _JUMPS and self.forks_to_join[target] != 1:
                self.forks_to_join[target] = 1 if target <= pc else 2
        live = self._liveness({"store"})
        needed = live[:]
        for pc, (name, target) in enumerate(self.steps):  # a frame may wait just after this step
            needed[pc + 1] |= live[target] if name in ("next", "delegate") else 0
            needed[pc + 1] |= live[self.handlers[pc].target] if pc in self.handlers else 0
        self._dead = [[k for k in range(self.size) if not bits >> k & 1] for bits in needed]
        self._free: dict[int, bool] = {}

    def dead(self, pc: int) -> list[int]:
        """The variables that will not be read again before they are assigned."""
        return self._dead[pc] if pc >= 0 else []

    def _following(self, pc: int) -> Iterable[int]:
        name, target = self.steps[pc]
        return [*[pc + 1] * (name not in _ENDS), *[target] * (name in _JUMPS)]

    def _liveness(self, assigning: set[str]) -> list[int]:
        live = [0] * (len(self.steps) + 1)
        changed = True
        while changed:
            changed = False
            for pc in reversed(range(len(self.steps))):
                (name, variable), now = self.steps[pc], 0
                for after in self._following(pc):
                    now |= live[after]
                if name in assigning:
                    now &= ~(1 << variable)
                elif name in _USES:
                    now |= 1 << variable
                if pc in self.handlers:
                    now |= live[self.handlers[pc].target]
                changed = changed or now != live[pc]
                live[pc] = now
        return live

    def is_order_free(self, head: int) -> bool:
        """Whether the loop at `head` goes through all its items, and no round leaves a variable
        for a later one."""
        if head not in self._free:
            body = [head + 1]
            for pc in body:
                body += [
                    after for after in self._following(pc) if after != head and after not in body
                ]
            steps = [self.steps[pc] for pc in body]
            assigning = {"store", "store_shared"}
            assigned = {a for name, a in steps if name in assigning}
            assigned -= {a for name, a in steps if name == "set_aside"}
            live = self._liveness(assigning)[head]
            left = head - 1 in body or any(name == "leave" for name, _ in steps)
            self._free[head] = not left and not any(live >> variable & 1 for variable in assigned)
        return self._free[head]


@lru_cache(1024)
def bytecode_of(code: CodeType, file: str) -> Bytecode:
    """Code objects from different files may be equal, so the `file` is part of the key."""
    return Bytecode(code)
