"""CPython's bytecode as the interpreter's own steps. All that differs between versions is here.

A step is a name and an argument. The interpreter runs ``("load", 2)`` with its method `do_load`.
The stack is as deep as CPython's, so that its table of exception handlers holds. `Missing` stands
for the NULL that CPython pushes for a call.

An opcode that is not known is refused when it is reached. A version that is not known never comes
here, since an opcode may keep its name and change its work.
"""

import dis
import sys
from collections.abc import Callable
from inspect import CO_ASYNC_GENERATOR, CO_COROUTINE
from types import CodeType
from typing import Any, NamedTuple

from stategraph.compiler.recording.values import Missing

Step = tuple[str, Any]
_Translation = Callable[[dis.Instruction], list[Step]]
_VERSION = sys.version_info[:2]


class _NoBuiltin:
    """Takes the place of `any`, `all` and the like among the common constants.

    From 3.14 on, Python tests whether a function is one of those, to run an inlined loop instead.
    Here that test fails, so the function is called. Only the library's loops know of sets.
    """


_COMMON = AssertionError, NotImplementedError, *[_NoBuiltin] * 5, None, "", True, False, -1
"""The operands of ``LOAD_COMMON_CONSTANT``, in CPython's order."""
_INTRINSICS: dict[str, list[Step]] = {
    "INTRINSIC_LIST_TO_TUPLE": [("to_tuple", None)],
    "INTRINSIC_UNARY_POSITIVE": [("unary", "+")],
    "INTRINSIC_STOPITERATION_ERROR": [],
}
_NULL: Step = "constant", Missing
_POP: Step = "pop", None
_SWAP: Step = "swap", 2
_GET_ITERATOR: Step = "get_iterator", None
_HAS_INDEX = _VERSION >= (3, 15)
"""Whether an iterator takes two places on the stack. We keep it in the upper one."""


def _when(condition: object, *steps: Step) -> list[Step]:
    return list(steps) if condition else []


def _low_bit(i: dis.Instruction) -> int:
    return (i.arg or 0) & 1


def _common_constant(i: dis.Instruction) -> list[Step]:
    number = i.arg or 0
    return [("constant", _COMMON[number]) if number < len(_COMMON) else ("unknown", i.argrepr)]


def _binary(i: dis.Instruction) -> list[Step]:
    if i.argrepr == "[]":
        return [("get_item", None)]
    if i.argrepr.endswith("="):
        return [("in_place", i.argrepr[:-1])]
    return [("binary", i.argrepr)]


def _compare(i: dis.Instruction) -> list[Step]:
    return [("binary", i.argval), *_when(i.argrepr.startswith("bool"), ("to_bool", None))]


def _make_function(i: dis.Instruction) -> list[Step]:
    # Before 3.13, the flags say what lies below the code: cells, annotations and the two defaults.
    flags = [flag for flag in (8, 4, 2, 1) if (i.arg or 0) & flag]
    return [("make_function", None), *(("set_function_attribute", flag) for flag in flags)]


def _format_value(i: dis.Instruction) -> list[Step]:
    convert, has_spec = i.argval
    if has_spec:  # it lies above the value
        return [*_when(convert, _SWAP, ("convert", convert), _SWAP), ("format", None)]
    return [*_when(convert, ("convert", convert)), ("constant", ""), ("format", None)]


def _both(first: str, second: str) -> _Translation:
    """For a superinstruction, which has the number of a variable in each half of its byte."""
    return lambda i: [(first, (i.arg or 0) >> 4), (second, (i.arg or 0) & 15)]


def _all(names: str, steps: list[Step]) -> dict[str, _Translation]:
    """For opcodes whose steps are always the same."""
    return dict.fromkeys(names.split(), lambda _: steps)


def _with_argument(**steps: str) -> dict[str, _Translation]:
    """For opcodes that are one step, which takes their raw argument."""
    return {name: lambda i, step=step: [(step, i.arg)] for name, step in steps.items()}  # type: ignore[misc]


def _with_value(**steps: str) -> dict[str, _Translation]:
    """For opcodes that are one step, which takes their argument as `dis` resolves it."""
    return {name: lambda i, step=step: [(step, i.argval)] for name, step in steps.items()}  # type: ignore[misc]


_STEPS: dict[str, _Translation] = {
    **_all("RESUME NOP NOT_TAKEN PRECALL EXTENDED_ARG COPY_FREE_VARS", []),
    **_all("POP_TOP POP_EXCEPT", [_POP]),
    **_all("GET_ITER GET_YIELD_FROM_ITER", [_GET_ITERATOR, *_when(_HAS_INDEX, _NULL, _SWAP)]),
    **_all("POP_ITER", [_POP, *_when(_HAS_INDEX, _POP)]),
    **_all("END_SEND", _when(_HAS_INDEX, _SWAP, _POP)),
    **_all("END_FOR", _when(_VERSION >= (3, 13), _NULL)),  # the next opcode pops the iterator
    **_all("RERAISE CLEANUP_THROW", [("raise", 1)]),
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
        LOAD_FAST_AND_CLEAR="load_and_clear",
        STORE_FAST="store",
        MAKE_CELL="make_cell",
        LOAD_DEREF="load_cell",
        STORE_DEREF="store_cell",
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
        BUILD_CONST_KEY_MAP="build_const_key_dict",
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
        SET_FUNCTION_ATTRIBUTE="set_function_attribute",
        RETURN_VALUE="return",
        RETURN_GENERATOR="return_generator",
        YIELD_VALUE="yield",
        RAISE_VARARGS="raise",
        CHECK_EXC_MATCH="match_exception",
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
        JUMP_IF_TRUE_OR_POP="jump_if_or_pop",
        JUMP_IF_FALSE_OR_POP="jump_unless_or_pop",
        FOR_ITER="next",
    ),
    "LOAD_FAST_LOAD_FAST": _both("load", "load"),
    "LOAD_FAST_BORROW_LOAD_FAST_BORROW": _both("load", "load"),
    "STORE_FAST_LOAD_FAST": _both("store", "load"),
    "STORE_FAST_STORE_FAST": _both("store", "store"),
    "DELETE_FAST": lambda i: [("load", i.arg), _POP, _NULL, ("store", i.arg)],
    "CONTAINS_OP": lambda i: [("contains", None), *_when(i.arg, ("negate", None))],
    "LOAD_COMMON_CONSTANT": _common_constant,
    "RETURN_CONST": lambda i: [("constant", i.argval), ("return", None)],
    "LOAD_GLOBAL": lambda i: [*_when(_low_bit(i), _NULL), ("load_global", i.argval)],
    "LOAD_METHOD": lambda i: [("get_attribute", i.argval), _NULL],
    "LOAD_ATTR": lambda i: [
        ("get_attribute", i.argval),
        *_when(_VERSION >= (3, 12) and _low_bit(i), _NULL),  # it loads a method
    ],
    "LOAD_SUPER_ATTR": lambda i: [
        *(_NULL, ("swap", 3), _SWAP),  # which puts a NULL below the class and the object
        *(("call", 2), ("get_attribute", i.argval)),
        *_when(_low_bit(i), _NULL),
    ],
    "CALL_KW": lambda i: [("keyword_names", None), ("call", i.arg)],
    "CALL_FUNCTION_EX": lambda i: [
        *_when(_VERSION < (3, 14) and not _low_bit(i), _NULL),  # for the keywords
        ("call_starred", None),
    ],
    "CALL_INTRINSIC_1": lambda i: _INTRINSICS.get(i.argrepr, [("unknown", i.argrepr)]),
    "POP_JUMP_IF_NONE": lambda i: [("constant", None), ("identical", 0), ("jump_if", i.argval)],
    "POP_JUMP_IF_NOT_NONE": lambda i: [("constant", None), ("identical", 1), ("jump_if", i.argval)],
    "SEND": lambda i: [_POP, ("yield_from", i.argval)],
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
    "LOAD_BUILD_CLASS": "a class statement",
}
"""What a refusal calls the opcodes that users are likeliest to meet."""
LOOP_HEADS = {"next", "yield_from"}
JUMPS = {"jump", "jump_if", "jump_unless", "jump_if_or_pop", "jump_unless_or_pop", *LOOP_HEADS}
"""The steps whose argument is the number of another step."""


class Handler(NamedTuple):
    """An entry of CPython's exception table."""

    target: int
    depth: int
    """The stack is cut to this depth before the jump."""
    lasti: bool
    """Whether CPython then pushes the place of the instruction that raised."""


def decode(code: CodeType) -> tuple[list[Step], list[int], dict[int, Handler]]:
    """The steps of some code, the line of each, and the handler of each step that has one."""
    steps: list[Step] = []
    lines: list[int] = []
    line = code.co_firstlineno
    if code.co_flags & (CO_COROUTINE | CO_ASYNC_GENERATOR):
        steps.append(("unknown", "async"))
        lines.append(line)
    listing = dis.Bytecode(code)
    step_at = {}
    for instruction in listing:
        step_at[instruction.offset] = len(steps)
        translated = _translate(instruction, code)
        if translated == [("call", 0)] and steps[-1] == ("load_global", "super"):
            translated = _bare_super(code)
        line = (instruction.positions and instruction.positions.lineno) or line
        steps += translated
        lines += [line] * len(translated)
    steps = [(name, step_at[value] if name in JUMPS else value) for name, value in steps]
    handlers = {
        pc: Handler(step_at[entry.target], entry.depth, entry.lasti)
        for entry in listing.exception_entries  # type: ignore[attr-defined]
        for pc in range(step_at[entry.start], step_at.get(entry.end, len(steps)))
    }
    return steps, lines, handlers


def _bare_super(code: CodeType) -> list[Step]:
    """Python 3.11's ``super()`` reads its caller's frame. Here it is given what it would find."""
    if "__class__" not in code.co_freevars or not code.co_argcount:
        return [("unknown", "super outside a method")]
    cells = [name for name in code.co_cellvars if name not in code.co_varnames]
    variables = [*code.co_varnames, *cells, *code.co_freevars]
    load_first = "load_cell" if variables[0] in code.co_cellvars else "load"
    return [("load_cell", variables.index("__class__")), (load_first, 0), ("call", 2)]


def _translate(i: dis.Instruction, code: CodeType) -> list[Step]:
    name = i.opname.replace("_FORWARD", "").replace("_BACKWARD", "")
    if name == "KW_NAMES":  # `dis` does not resolve its argument in 3.11
        return [("constant", code.co_consts[i.arg or 0]), ("keyword_names", None)]
    if name in _STEPS:
        return _STEPS[name](i)
    return [("unknown", _FEATURES.get(name, f"Python's instruction {name}"))]
