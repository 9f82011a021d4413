"""What a function's bytecode says about the values that it can give."""

import dis
import inspect
import re
from collections import ChainMap, Counter
from collections.abc import Iterator, Mapping
from contextlib import suppress
from functools import lru_cache, partial
from types import CodeType, FunctionType, NoneType
from typing import NamedTuple

from stategraph.dependencies import is_known_python

_PURE = ("BINARY_OP", "BUILD_TUPLE", "BUILD_LIST", "COMPARE_OP", "CONTAINS_OP", "IS_OP")
_NAMES = ("LOAD_GLOBAL", "LOAD_DEREF", "LOAD_FAST", "LOAD_ATTR", "LOAD_METHOD")
_EMPTY: dict[str, object] = {"BUILD_LIST": [], "BUILD_MAP": {}}
_LITERALS = {repr(value): value for value in (None, "", True, False, -1)}
_IN_PLACE = {
    *("append", "appendleft", "extend", "extendleft", "insert", "remove", "reverse", "rotate"),
    *("sort", "add", "discard", "update", "difference_update", "intersection_update", "clear"),
    *("symmetric_difference_update", "subtract", "fill", "shuffle", "setattr", "__setitem__"),
}


class Returns(NamedTuple):
    """The ways in which a function can end."""

    values: list[object]
    """What it returns that is written out, or that a global or enclosed name holds."""
    calls: list[str]
    """The names of the functions and methods whose results it returns."""
    computes: bool
    """It can return something else."""


def _function(callee: object) -> FunctionType | None:
    """The Python function that a call of this runs, if we can read it."""
    if not is_known_python():
        return None
    while isinstance(callee, partial):
        callee = callee.func
    if not inspect.isroutine(callee) and not isinstance(callee, type):
        callee = getattr(type(callee), "__call__", None)  # noqa: B004
    callee = getattr(callee, "__func__", callee)
    return callee if type(callee) is FunctionType else None


@lru_cache(maxsize=256)
def _steps(code: CodeType) -> list[dis.Instruction]:
    steps = []
    for step in dis.get_instructions(code):
        if "FAST" in step.opname and type(step.argval) is tuple:  # two in one, from Python 3.13
            names = re.findall("(?:LOAD|STORE)_FAST", step.opname)
            for name, value in zip(names, step.argval, strict=True):
                steps.append(step._replace(opname=name, opcode=dis.opmap[name], argval=value))
        elif step.opname == "LOAD_COMMON_CONSTANT" and step.argrepr in _LITERALS:  # from 3.15
            steps.append(step._replace(opname="LOAD_CONST", argval=_LITERALS[step.argrepr]))
        elif step.opname != "EXTENDED_ARG":
            steps.append(step)
    return steps


def _outer_names(function: FunctionType) -> Mapping[str, object]:
    enclosed = {}
    for name, cell in zip(function.__code__.co_freevars, function.__closure__ or (), strict=True):
        with suppress(ValueError):  # it has not been assigned yet
            enclosed[name] = cell.cell_contents
    return ChainMap(enclosed, function.__globals__)


def _sources(steps: list[dis.Instruction], at: int) -> Iterator[int]:
    """The places of the steps that can come just before this one, other than plain jumps."""
    before = [n for n, s in enumerate(steps) if "JUMP" in s.opname and s.argval == steps[at].offset]
    if not steps[at - 1].opname.startswith(("JUMP_FORWARD", "JUMP_BACKWARD", "RETURN")):
        before.append(at - 1)
    for place in before:
        yield from _sources(steps, place) if steps[place].opname == "JUMP_FORWARD" else [place]


def _begins(step: dis.Instruction) -> tuple[int | None, int | None] | None:
    return step.positions and (step.positions.lineno, step.positions.col_offset)


@lru_cache(maxsize=256)
def _results(code: CodeType) -> list[int]:
    """The places of the steps that make what is returned."""
    steps = _steps(code)
    ends = (at for at, step in enumerate(steps) if step.opname == "RETURN_VALUE")
    direct = [at for at, step in enumerate(steps) if step.opname == "RETURN_CONST"]
    return direct + [source for end in ends for source in _sources(steps, end)]


def returns(callee: object) -> Returns:
    if (function := _function(callee)) is None:
        return Returns([], [], True)
    steps = _steps(function.__code__)
    outer = _outer_names(function)
    values = []
    calls = []
    computes = False
    for at in _results(function.__code__):
        step = steps[at]
        if step.opname in ("LOAD_CONST", "LOAD_SMALL_INT", "RETURN_CONST"):
            values.append(step.argval)
        elif step.opname in _EMPTY and not step.arg:
            values.append(_EMPTY[step.opname])
        elif step.opname in ("LOAD_GLOBAL", "LOAD_DEREF") and step.argval in outer:
            values.append(outer[step.argval])
        elif step.opname in ("CALL", "CALL_KW", "CALL_FUNCTION_EX"):
            loads = (s for s in reversed(steps[:at]) if s.opname.startswith(_NAMES))
            calls.append(next((str(s.argval) for s in loads if _begins(s) == _begins(step)), ""))
        else:
            computes = True
    return Returns(values, calls, computes)


def only_returns_none(callee: object, state_class: type = NoneType, depth: int = 5) -> bool:
    """Whether that is certain, also through the helpers and the state's methods that it calls."""
    found = returns(callee)
    function = _function(callee)
    if function is None or found.computes or any(value is not None for value in found.values):
        return False
    owner = getattr(callee, "__self__", callee)

    def gives_none(name: str) -> bool:
        helpers = [getattr(kind, name, None) for kind in (state_class, type(owner))]
        helpers = [h for h in (*helpers, _outer_names(function).get(name)) if _function(h)]
        if not helpers:
            return name in _IN_PLACE
        return depth > 0 and all(only_returns_none(h, state_class, depth - 1) for h in helpers)

    return bool(found.values or found.calls) and all(map(gives_none, found.calls))


def forgets_to_return(callee: object, *, predicate: bool) -> bool:
    """Whether a function works something out, and yet can only return `None`.

    A rule that just makes calls is let be: it may be there to watch the states go by.
    """
    function = _function(callee)
    if function is None or not _works(function.__code__, predicate):
        return False
    return not returns(callee).calls and only_returns_none(callee)


@lru_cache(maxsize=256)
def _works(code: CodeType, predicate: bool) -> bool:
    steps = _steps(code)
    return any(
        step.opname.startswith("STORE_FAST")
        or (step.opname == "POP_TOP" and (predicate or steps[at - 1].opname in _PURE))
        for at, step in enumerate(steps)
    )


def constants(callee: object) -> list[object]:
    """The values that a function writes out, or takes from global and enclosed names."""
    if (function := _function(callee)) is None:
        return []
    code = function.__code__
    outer = _outer_names(function)
    named = [outer[name] for name in code.co_names + code.co_freevars if name in outer]
    found = [*code.co_consts, *(function.__defaults__ or ()), *named]
    return found + [part for whole in found if type(whole) is tuple for part in whole]


class PairHead(NamedTuple):
    """The first item of a pair that a function builds."""

    name: str
    """The variable that it begins with."""
    bare: bool
    """It is just that variable."""
    used: bool
    """The function also reads that variable elsewhere, or counts, as it does with actions."""


def pair_heads(callee: object) -> list[PairHead]:
    """For the pairs that a function yields or lists, or else for those of the helpers it names."""
    if (function := _function(callee)) is None:
        return []
    owner = type(getattr(callee, "__self__", callee))
    methods = [getattr(owner, name, None) for name in function.__code__.co_names]
    helpers = filter(None, map(_function, constants(function) + methods))
    if "enumerate" in function.__code__.co_names and not any(_heads(function)):
        return [PairHead("", bare=True, used=True)]
    return list(_heads(function)) or [head for helper in helpers for head in _heads(helper)]


def _heads(function: FunctionType) -> Iterator[PairHead]:
    codes = [function.__code__]
    for code in codes:
        codes += [inner for inner in code.co_consts if type(inner) is CodeType]
    reads = Counter(_read(step) for code in codes for step in _steps(code))
    counts = any("enumerate" in code.co_names for code in codes)
    for steps in map(_steps, codes):
        for at in (at for at in range(len(steps)) if _builds_a_move(steps, at)):
            first = _start_of_values(steps, at, 2)
            name = _read(steps[first])
            bare = bool(name) and _start_of_values(steps, at, 1) == first + 1
            yield PairHead(name, bare, counts or reads[name] > 1)


def _read(step: dis.Instruction) -> str:
    """The name of the variable that a step reads, or nothing."""
    reads = step.opname.startswith(("LOAD_FAST", "LOAD_DEREF", "LOAD_GLOBAL"))
    return step.argval if reads and not step.opname.endswith("_AND_CLEAR") else ""


def _builds_a_move(steps: list[dis.Instruction], at: int) -> bool:
    taken = ("YIELD_VALUE", "LIST_APPEND", "SET_ADD", "PRECALL", "CALL", "BUILD_LIST")
    is_pair = steps[at].opname == "BUILD_TUPLE" and steps[at].arg == 2
    return steps[at].opname == "MAP_ADD" or (is_pair and steps[at + 1].opname in taken)


def _start_of_values(steps: list[dis.Instruction], end: int, count: int) -> int:
    """The place of the first of the steps before `end` that leave so many values."""
    while count > 0 and end > 0:
        end -= 1
        count -= dis.stack_effect(steps[end].opcode, steps[end].arg)
    return end
