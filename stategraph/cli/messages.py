"""The library's messages, put for someone at a command line."""

import traceback
from pathlib import Path

from stategraph.cli.script import Script
from stategraph.errors import Hint, StateGraphError
from stategraph.model import Problem


def for_command_line(error: StateGraphError) -> str:
    """An error's message, with the command line's options in place of Python's keywords."""
    return "".join(part.command if isinstance(part, Hint) else part for part in error.parts)


def line_of(error: BaseException, script: Script, problem: Problem | None) -> str | None:
    """Where an error comes from, if that is the user's file or a module beside it."""
    rules = problem.rules or () if problem else ()
    named = (rule.apply for rule in rules if f"rule {rule.name!r}" in str(error))
    codes = filter(None, (getattr(function, "__code__", None) for function in named))
    places: list[tuple[str | None, int | None]] = [(c.co_filename, c.co_firstlineno) for c in codes]
    cause: BaseException | None = error
    while cause is not None:
        places += [
            (frame.f_code.co_filename, n) for frame, n in traceback.walk_tb(cause.__traceback__)
        ]
        if isinstance(cause, SyntaxError):
            places.append((cause.filename, cause.lineno))
        cause = cause.__cause__
    for name, line in reversed(places):
        file = Path(name or "")
        if line and file.is_file() and file.parent.samefile(script.path.parent):
            return f"{script.file.with_name(file.name)}, line {line}"
    return None
