"""The command line. It uses only what a user's script could: the public names of `stategraph`.

`commands` declares each command, and `arguments` the options that they share. Those make a `Model`
(`models`), which loads the problem, and a `Run` (`running`), which explores or searches it.
`solving`, `checking`, `games` and `drawing` are the bodies of the longer commands.
"""

import sys
import traceback
from collections.abc import Sequence
from contextlib import suppress
from typing import NoReturn

import click

import stategraph as sg
from stategraph.cli import streams
from stategraph.cli.commands import program
from stategraph.cli.status import BAD_INPUT, BROKEN_PIPE, FAULT, INTERRUPTED, LIMIT
from stategraph.options import command_line_message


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
    except (sg.LimitError, MemoryError) as error:
        return _fail(command_line_message(error), LIMIT)
    except (sg.StateGraphError, ModuleNotFoundError) as error:
        return _fail(command_line_message(error), BAD_INPUT)
    except KeyboardInterrupt as interrupt:
        return _fail(command_line_message(interrupt), INTERRUPTED)
    except BrokenPipeError:  # as under `head`
        return BROKEN_PIPE
    except Exception:  # Python's own status for this, 1, would say that there is no solution
        return _fail(f"internal error\n{traceback.format_exc().rstrip()}", FAULT)


def _fail(message: str, status: int) -> int:
    with suppress(OSError, ValueError):  # with stderr full or closed, the status must tell
        click.echo(f"stategraph: {message}", err=True)
    return status
