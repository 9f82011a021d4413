"""A user's text, made printable and cut to size."""

import re
import textwrap
from functools import partial

_UNPRINTABLE = re.compile("[\x00-\x09\x0b-\x1f\x7f-\x9f\u2028\u2029\ud800-\udfff\ufffe\uffff]")


def printable(text: str) -> str:
    """Text with what XML cannot hold spelled out as in Python."""
    text = text.replace("\r\n", "\n").expandtabs(4)
    return _UNPRINTABLE.sub(lambda found: repr(found[0])[1:-1], text)


def fitted(text: str, columns: int, rows: int) -> tuple[list[str], bool]:
    """Text as at most `rows` lines of `columns` letters, and whether some had to be cut."""
    most = 2 * columns * rows  # more can never fit, so a huge text is not wrapped
    lines = []
    for line in printable(text[:most]).split("\n"):
        lines += [line] if len(line) <= columns else _wrapped(line, columns)
    if len(lines) <= rows and len(text) <= most:
        return lines or [""], False
    *whole, last = lines[:rows] or [""]
    return [*whole, last[: columns - 1] + "…"], True


def one_row(text: str, columns: int) -> str:
    """Text cut to one line of at most `columns` letters."""
    [line], _ = fitted(text, columns, 1)
    return line


def _wrapped(line: str, columns: int) -> list[str]:
    """Lines of about one length, in which a key stays with its value."""
    glued = line.replace(": ", ":\0")  # a printable line has no such letter
    wrap = partial(textwrap.wrap, glued, break_on_hyphens=False)
    count = len(wrap(columns))
    # The narrowest width that breaks no word and needs no more lines gives the most even lines.
    least = max([len(line) // (count or 1), *map(len, glued.split())])
    widths = range(min(least, columns), columns + 1)
    even = next(parts for parts in map(wrap, widths) if len(parts) <= count)
    return [part.replace("\0", " ") for part in even]
