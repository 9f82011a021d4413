"""A model file, run in the surroundings that ``python FILE`` gives it."""

import builtins
import multiprocessing
import sys
import traceback
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from types import ModuleType

import cloudpickle

import stategraph as sg

NAME = "__mp_main__"
"""multiprocessing's name for a script that is loaded without its main block. Under it, the
script's functions are found again in the processes that the script starts."""


class Script:
    def __init__(self, file: Path) -> None:
        self.file = file
        self._path = file.absolute()  # the file may change the working directory
        self._module = ModuleType(NAME)
        self.names: dict[str, object] = vars(self._module)
        self.names.update(__file__=str(self._path), __builtins__=builtins)

    @contextmanager
    def as_main(self) -> Iterator[None]:
        """Be the main program. That must last while its factory and its rules are called."""
        old_argv = sys.argv
        old_path = sys.path
        old_modules = {name: sys.modules[name] for name in ("__main__", NAME)}
        sys.argv = [str(self.file)]
        sys.path = [str(self._path.resolve().parent), *sys.path]
        sys.modules.update(dict.fromkeys(old_modules, self._module))
        cloudpickle.register_pickle_by_value(self._module)  # as it does with any main program
        try:
            yield
        finally:
            sys.argv = old_argv
            sys.path = old_path
            sys.modules.update(old_modules)

    def run(self) -> None:
        try:
            source = self._path.read_bytes()  # as bytes, so that a declared encoding counts
        except OSError as error:
            raise sg.ModelError(f"cannot read it: {error.strerror}") from None
        with user_errors():
            exec(compile(source, self._path, "exec", dont_inherit=True), self.names)

    def share_with_workers(self) -> None:
        """Forked workers inherit the module, so they need no copies of its classes."""
        if multiprocessing.get_start_method() == "fork":
            cloudpickle.unregister_pickle_by_value(self._module)

    def line_of(self, error: BaseException, problem: sg.Problem | None) -> str | None:
        """The innermost place that an error comes from, in this file or a module beside it."""
        for name, line in reversed(list(_places(error, problem))):
            file = Path(name or "")
            if line and file.is_file() and file.parent.samefile(self._path.parent):
                return f"{self.file.with_name(file.name)}, line {line}"
        return None


def _places(
    error: BaseException, problem: sg.Problem | None
) -> Iterator[tuple[str | None, int | None]]:
    """Files and lines, the most precise last."""
    # A rule that gave a wrong result is in no traceback, but the message names it.
    for rule in (problem and problem.rules) or ():
        code = getattr(rule.apply, "__code__", None)
        if code and f"rule {rule.name!r}" in str(error):
            yield code.co_filename, code.co_firstlineno
    cause: BaseException | None = error
    while cause is not None:
        for frame, line in traceback.walk_tb(cause.__traceback__):
            yield frame.f_code.co_filename, line
        if isinstance(cause, SyntaxError):
            yield cause.filename, cause.lineno
        cause = cause.__cause__


class Exited(sg.ModelError):
    """The user's code called `sys.exit`."""

    def __init__(self, *, failed: bool) -> None:
        super().__init__("it exits; put that under if __name__ == '__main__'")
        self.failed = failed


@contextmanager
def user_errors() -> Iterator[None]:
    """Make a `ModelError` of whatever the user's code raises."""
    try:
        yield
    except sg.StateGraphError:
        raise
    except SystemExit as error:
        raise Exited(failed=error.code not in (0, None)) from error
    except Exception as error:
        what = error.msg if isinstance(error, SyntaxError) else error
        raise sg.ModelError(f"{type(error).__name__}: {what}") from error
