"""Pieces of text that several commands print."""

import difflib
import textwrap
from collections.abc import Iterable
from numbers import Real

import stategraph as sg


def did_you_mean(wanted: str, known: Iterable[str]) -> str:
    """The end of a message that suggests the nearest names, or nothing if none is near.

    >>> did_you_mean("hanio", ["hanoi", "jugs"])
    "; did you mean 'hanoi'?"
    """
    names = {name.casefold(): repr(name) for name in known}
    close = difflib.get_close_matches(wanted.casefold(), names)
    return f"; did you mean {' or '.join(names[name] for name in close)}?" if close else ""


def number_text(number: float | Real) -> str:
    """Without the noise of floating point: 0.1 + 0.2 reads 0.3."""
    return f"{number:.12g}" if isinstance(number, float) else str(number)


def length_of(path: sg.Solution) -> str:
    return "1 move" if len(path) == 1 else f"{len(path):,} moves"


def with_start(path: sg.Solution) -> str:
    """The start, and under it the numbered moves."""
    start = str(path.show(path.start))
    if "\n" not in start:
        return f"Start: {start}\n{path}"
    indent = " " * (len(str(len(path))) + 4)  # as the boards under it have
    return f"Start:\n{textwrap.indent(start, indent)}\n{path}"
