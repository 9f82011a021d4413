"""How rules and states travel between processes.

cloudpickle carries lambdas and a script's classes by value. Such a class must come back as itself,
not as a copy, so both sides number the classes and functions that have crossed, and from then on
send only the numbers.
"""

import io
import pickle
import traceback
from collections.abc import Callable, Sequence
from functools import lru_cache
from types import FunctionType
from typing import Any, NamedTuple, NoReturn

import cloudpickle

from stategraph.errors import ModelError, StateGraphError


class WorkerTraceback(Exception):
    """The cause of an error that only a worker met, as text."""


class Failure(NamedTuple):
    """An error that a worker met."""

    message: str
    traceback: str

    @classmethod
    def of(cls, error: StateGraphError) -> "Failure":
        return cls(str(error), "".join(traceback.format_exception(error)))

    def repeat(self, call: Callable[[], object]) -> NoReturn:
        """Fail again here, so that the error has its own cause and traceback."""
        try:
            call()
        except StateGraphError as error:
            if str(error) == self.message:
                raise
        raise ModelError(f"on a worker, {self.message}") from WorkerTraceback(self.traceback)


@lru_cache(maxsize=1)
def load_model(run: str, data: bytes) -> tuple[Any, list[object]]:
    """`load`, once for each run, so that the rules' own caches last from task to task."""
    return load(data, [])


class _Pickler(cloudpickle.Pickler):  # type: ignore[misc]
    """Writes a number for each shared class or function, and notes the others that it meets."""

    def __init__(self, file: io.BytesIO, shared: Sequence[object]) -> None:
        super().__init__(file)
        self.numbers = {id(item): number for number, item in enumerate(shared)}
        self.met: list[object] = []

    def persistent_id(self, item: object) -> int | None:
        return self.numbers.get(id(item))

    def reducer_override(self, item: object) -> object:
        if isinstance(item, (type, FunctionType)):
            self.met.append(item)
        return super().reducer_override(item)


def dump(value: object, shared: list[object]) -> tuple[bytes, list[object]]:
    """The pickle of a value, and the classes and functions that its reader will then share."""
    file = io.BytesIO()
    pickler = _Pickler(file, shared)
    try:
        pickler.dump(value)
        # The pickler's memo lasts, so this second pickle only refers to objects in the first.
        met = list(pickler.met)
        pickler.dump(met)
    except Exception as error:
        raise ModelError(
            f"the rules or a state cannot be sent to another process ({error}); open files, "
            "locks and connections inside the rule, or use a ThreadPoolExecutor"
        ) from error
    return file.getvalue(), shared + met


class _Unpickler(pickle.Unpickler):
    def __init__(self, data: bytes, shared: Sequence[object]) -> None:
        super().__init__(io.BytesIO(data))
        self.shared = shared

    def persistent_load(self, number: int) -> object:
        return self.shared[number]


def load(data: bytes, shared: list[object]) -> tuple[Any, list[object]]:
    """The inverse of `dump`: the value, and what is shared from then on."""
    unpickler = _Unpickler(data, shared)
    try:
        return unpickler.load(), shared + unpickler.load()
    except Exception as error:
        raise ModelError(
            f"the rules or a state cannot be rebuilt in another process ({error}); install their "
            "module on the workers, or call cloudpickle.register_pickle_by_value(module)"
        ) from error
