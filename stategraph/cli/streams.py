"""Results go to stdout and all else to stderr, whatever the model does and wherever they lead."""

import functools
import io
import os
import sys
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, redirect_stdout, suppress
from typing import TextIO, TypeAlias

import click

Say: TypeAlias = Callable[..., None]


def set_encodings() -> None:
    """A terminal keeps its own encoding. A file or a pipe gets UTF-8, also on Windows."""
    for stream in sys.stdout, sys.stderr:
        if isinstance(stream, io.TextIOWrapper):
            encoding = stream.encoding if stream.isatty() else "utf-8"
            stream.reconfigure(encoding=encoding, errors="backslashreplace")


@contextmanager
def printing() -> Iterator[None]:
    """Make a message of a failure to print, unless the reader has merely gone away."""
    try:
        yield
    except BrokenPipeError:
        raise
    except OSError as error:
        raise click.ClickException(f"cannot write the output: {error.strerror or error}") from error


@contextmanager
def results_apart() -> Iterator[Say]:
    """Give a function that prints results. What anything else prints goes to stderr."""
    with ExitStack() as end:
        results = sys.stdout
        others = sys.stderr
        if sys.stdout and sys.stderr and sys.stdout is sys.__stdout__:
            # Workers, child programs and C libraries write to the descriptor itself. The model
            # gets a stream of its own over that, which it is free to rewrap or to close.
            results = _like(results, os.dup(1))
            end.callback(os.close, results.fileno())
            end.callback(os.dup2, results.fileno(), 1)
            end.callback(flush, results)
            os.dup2(2, 1)
            others = _like(others, 1)
        with redirect_stdout(others):
            try:
                yield functools.partial(_say, file=results)
            finally:
                flush(sys.stdout)


def _say(text: object, *, file: TextIO | None, end: str = "\n") -> None:
    with printing():
        if file is None:
            raise OSError("it is closed")
        print(text, file=file, end=end, flush=True)


def _like(stream: TextIO, descriptor: int) -> TextIO:
    return open(descriptor, "w", 1, stream.encoding, stream.errors, closefd=False)


def flush(stream: TextIO | None) -> None:
    """Drop what cannot be written. Python would try again at exit, and change the status."""
    if stream is not None:
        with suppress(OSError, ValueError):  # the latter if it is closed
            try:
                stream.flush()
            except OSError:
                stream.close()
