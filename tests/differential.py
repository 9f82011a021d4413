"""Runs a few lines on some states, compiled and in CPython, with no cross-check in between."""

import ast
from collections import deque
from collections.abc import Iterator
from functools import cache
from unittest import mock

import numpy as np
from argument_samples import NAMES, STATES
from both_engines import exactly

import stategraph as sg
from stategraph.compiler.compiled import Compiled, Outgrown
from stategraph.compiler.packing import Sample
from stategraph.compiler.recording import purity, recorder
from stategraph.compiler.recording.values import Bag
from stategraph.compiler.refusal import Rebuild, Refusal
from stategraph.compiler.semantics import objects
from stategraph.compiler.semantics.overloads import Intrinsic
from stategraph.model.runner import Runner
from stategraph.resources import collector_paused

_RUNNER = Runner(sg.Problem(STATES[0], [lambda state: None]))
_ANY_ORDER = "in any order: "


def _text(value):
    return (
        "something that runs" if callable(value) and not isinstance(value, type) else exactly(value)
    )


def _text_in_any_order(items, cls):
    return f"{_ANY_ORDER}{cls.__name__}{sorted(map(exactly, items))}"


def _show_in_python(value):
    """Where the compiler knows that it does not know the order, either of these will do."""
    if isinstance(value, Iterator):
        return {"something that runs"}
    is_ordered = type(value) in (list, tuple, deque)
    return {_text(value), is_ordered and _text_in_any_order(value, type(value))}


@Intrinsic
def _show_compiled(r, value):
    if type(value) in objects.STAND_INS:
        return "something that runs"
    # The memo is let loose on any object here, since all that it does is to write it down.
    with (
        mock.patch.object(recorder, "_traits", lambda *call: purity.NONE),
        mock.patch.object(purity, "check_call", lambda *call: None),
    ):
        if type(value) is Bag:
            return r.pure(_text_in_any_order, value.items[0], value.cls, result=str)
        return r.pure(_text, value, result=str)


purity._CALLED[_text] = purity._CALLED[_text_in_any_order] = purity.NONE


@cache
def _packed():
    compiled = Compiled(_RUNNER, Sample(STATES[:], STATES[:]))
    return compiled.packing, compiled.pack(STATES)


@collector_paused()  # a case leaves cycles, which are cheapest to collect while they are young
def _compiled_values(function):
    packing, rows = _packed()
    packing = packing._replace(codes=packing.codes.reopened())
    while True:
        try:
            return Compiled(_RUNNER, packing).values(function, "the case", rows)
        except Rebuild:  # the codes have learnt what they needed
            continue
        except Outgrown:
            raise AssertionError("a function makes no rows") from None


def compare(lines, shown, names=None):
    """Return the refusal, or else assert that the expressions in `shown` come out as in CPython.

    The result is then the text of each of those, for each state.
    """
    source = "\n    ".join(
        [
            "def case(state):",
            "a, b, n, t, word, pair, cell = state",
            "log = []",
            *lines,
            f"return {', '.join(f'show({expression})' for expression in shown)},",
        ]
    )
    code = compile(source, "case.py", "exec")

    def case(show):
        namespace = {**NAMES, **(names or {}), "show": show, "__name__": "case"}
        exec(code, namespace)
        return namespace["case"]

    in_python = case(_show_in_python)
    with np.errstate(all="ignore"):
        try:
            found = _compiled_values(case(_show_compiled))
        except Refusal as refusal:
            return refusal
        for state, texts in zip(STATES, found, strict=True):
            wanted = in_python(state)
            for expression, text, allowed in zip(shown, texts, wanted, strict=True):
                assert text in allowed, (
                    f"{expression} is {text}, not {allowed}, for {state}:\n{source}"
                )
    return found


def compare_lines(text, names=None):
    """For statements and a last expression. An exception's class takes the place of its value."""
    *statements, last = ast.parse(text).body
    lines = [line for each in statements for line in ast.unparse(each).splitlines()]
    tried = [f"    {line}" for line in (*lines, f"result = {ast.unparse(last)}")]
    handler = ["except Exception as error:", "    result = type(error)"]
    return compare(["try:", *tried, *handler], ["result", "log"], names)
