"""A model file, run in the surroundings that ``python FILE`` gives it."""

import builtins
import multiprocessing
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from types import ModuleType

import cloudpickle

from stategraph.errors import ModelError, StateGraphError

NAME = "__mp_main__"
"""multiprocessing's name for a script that is loaded without its main block. Under it, the
script's functions are found again in the processes that the script starts."""


class Script:
    def __init__(self, file: Path) -> None:
        self.file = file
        self.path = file.absolute()  # the file may change the working directory
        self.module = ModuleType(NAME)
        vars(self.module).update(__file__=str(self.path), __builtins__=builtins)

    @contextmanager
    def as_main(self) -> Iterator[None]:
        """Be the main program. That must last while its factory and its rules are called."""
        before = sys.argv, sys.path, {name: sys.modules[name] for name in ("__main__", NAME)}
        sys.argv, sys.path = [str(self.file)], [str(self.path.resolve().parent), *sys.path]
        sys.modules.update(dict.fromkeys(before[2], self.module))
        cloudpickle.register_pickle_by_value(self.module)  # as it does with any main program
        try:
            yield
        finally:
            sys.argv, sys.path, modules = before
            sys.modules.update(modules)

    def run(self) -> None:
        try:
            source = self.path.read_bytes()  # as bytes, so that a declared encoding counts
        except OSError as error:
            raise ModelError(f"cannot read it: {error.strerror}") from None
        with users_faults():
            exec(compile(source, self.path, "exec", dont_inherit=True), vars(self.module))

    def share_with_workers(self) -> None:
        """Forked workers inherit the module, so they need no copies of its classes."""
        if multiprocessing.get_start_method() == "fork":
            cloudpickle.unregister_pickle_by_value(self.module)


class Exited(ModelError):
    """The user's code called `sys.exit`."""

    def __init__(self, *, failed: bool) -> None:
        super().__init__("it exits; put that under if __name__ == '__main__'")
        self.failed = failed


@contextmanager
def users_faults() -> Iterator[None]:
    try:
        yield
    except StateGraphError:
        raise
    except SystemExit as error:
        raise Exited(failed=error.code not in (0, None)) from error
    except Exception as error:
        what = error.msg if isinstance(error, SyntaxError) else error
        raise ModelError(f"{type(error).__name__}: {what}") from error
