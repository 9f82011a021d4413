"""The command line: arguments and printing."""

import sys
import traceback
from collections.abc import Sequence
from contextlib import suppress
from typing import NoReturn

import click

from stategraph.cli import streams
from stategraph.cli.commands import program
from stategraph.cli.messages import for_command_line
from stategraph.cli.status import BAD_INPUT, BROKEN_PIPE, FAULT, INTERRUPTED, LIMIT
from stategraph.dependencies import missing
from stategraph.errors import LimitError, StateGraphError


def main(arguments: Sequence[str] | None = None) -> NoReturn:
    """Run the program, and exit with its status."""
    streams.set_encodings()
    status = _run(list(sys.argv[1:] if arguments is None else arguments))
    streams.flush(sys.stdout)
    streams.flush(sys.stderr)
    sys.exit(status)


def _run(arguments: list[str]) -> int:
    try:
        with program.make_context("stategraph", arguments or ["--help"]) as context:
            return int(program.invoke(context) or 0)
    except click.exceptions.Exit as done:
        return done.exit_code
    except click.ClickException as error:
        return _fail(error.format_message(), BAD_INPUT)
    except StateGraphError as error:
        return _fail(for_command_line(error), LIMIT if isinstance(error, LimitError) else BAD_INPUT)
    except ModuleNotFoundError as error:
        return _fail(missing((error.name or "").partition(".")[0], "this command"), BAD_INPUT)
    except MemoryError:
        return _fail("memory ran out; pass --max-states or --max-depth", LIMIT)
    except KeyboardInterrupt as interrupt:
        notes = [
            note for note in getattr(interrupt, "__notes__", ()) if "interrupted()" not in note
        ]
        return _fail(". ".join(["interrupted", *notes]), INTERRUPTED)
    except BrokenPipeError:  # as under `head`
        return BROKEN_PIPE
    except Exception:  # Python's own status for this, 1, would say that there is no solution
        return _fail(f"internal error\n{traceback.format_exc().rstrip()}", FAULT)


def _fail(message: str, status: int) -> int:
    with suppress(OSError, ValueError):  # with stderr full or closed, the status must tell
        click.echo(f"stategraph: {message}", err=True)
    return status
