"""Writing values as text: piece by piece, so that the memo need not know each whole."""

import logging

from stategraph.compiler.recording import purity
from stategraph.compiler.recording.recorder import Recorder
from stategraph.compiler.recording.values import Dict, Dyn, HeapList, List, Missing, Seq, Value
from stategraph.compiler.refusal import SuspectedError, outside
from stategraph.compiler.semantics.argument_types import (
    AList,
    AnInt,
    Anything,
    APlainDict,
    AStr,
    ATuple,
)
from stategraph.compiler.semantics.introspection import class_of, narrow, user_method
from stategraph.compiler.semantics.overloads import Called, implements

_FALLING_BACK = ["__format__", "__str__", "__repr__"]
"""What `object` has for each of these calls the next."""


def _has_one_type(r: Recorder, value: Value) -> bool:
    """Otherwise the memo writes it, with no branch on its type."""
    return type(value) is not Dyn or value.kind is not object


@implements(str, repr, format, when=_has_one_type, first=True)
def _by_own_method(r: Recorder, builtin: Called, value: Anything, /) -> Value:
    for name in _FALLING_BACK[_FALLING_BACK.index(f"__{builtin.__name__}__") :]:
        if method := user_method(r, value, name):
            spec = [""] if name == "__format__" else []
            text = narrow(r, r.invoke(method, value, *spec))
            if class_of(r, text) is not str:
                raise SuspectedError(f"its {name} gives something other than a string")
            return text
        if purity.in_class(class_of(r, value), name) is not vars(object)[name]:
            break
    return Missing


@implements(str, format, when=_has_one_type)
def _itself(r: Recorder, text: AStr, /) -> Value:
    return text


@implements(str, repr, format, when=lambda r, number: type(number) is Dyn and number.kind is int)
def _digits(r: Recorder, number: AnInt, /) -> Value:
    return r.pure(repr, number, result=str)  # it cannot fail, so it needs no branch


def _is_taken_apart(r: Recorder, value: Value) -> bool:
    return type(value) in (Seq, List, HeapList, Dict) and value.cls in (tuple, list, dict)


@implements(str, repr, format, when=_is_taken_apart)
def _sequence(items: ATuple | AList, /) -> Value:
    inside = ", ".join([repr(item) for item in items])
    if type(items) is list:
        return f"[{inside}]"
    return f"({inside},)" if len(items) == 1 else f"({inside})"


@implements(str, repr, format, when=_is_taken_apart)
def _dict(table: APlainDict, /) -> Value:
    inside = ", ".join([f"{key!r}: {value!r}" for key, value in table.items()])
    return f"{{{inside}}}"


@implements(logging.Logger.debug, logging.Logger.info)
def _log(r: Recorder, method: Called, log: Anything, message: Anything, /, *more: Anything) -> None:
    """A logger whose level is higher does nothing at all."""
    log = r.specialize(log)
    level = logging.DEBUG if method.__name__ == "debug" else logging.INFO
    if type(log) not in (logging.Logger, logging.RootLogger) or log.isEnabledFor(level):
        raise outside("a log")


@implements(logging.debug, logging.info)
def _log_to_root(r: Recorder, function: Called, message: Anything, /, *more: Anything) -> None:
    if not logging.root.handlers:  # it would add one
        raise outside("a log")
    _log(r, function, logging.root, message)
