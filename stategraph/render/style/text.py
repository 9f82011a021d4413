"""A user's text, made printable and cut to size."""

import math
import re
import textwrap
from decimal import Decimal
from fractions import Fraction

from stategraph.model.costs import Cost, cost_text
from stategraph.model.games import score_text
from stategraph.model.shown import Math

MOST_CELLS = 40
"""Along a side of a board. A picture leaves out the rest."""
NEARLY_ONE = "≈1"
_UNPRINTABLE = re.compile("[\x00-\x09\x0b-\x1f\x7f-\x9f\u2028\u2029\ud800-\udfff\ufffe\uffff]")


class _LongWordWrapper(textwrap.TextWrapper):
    """Breaks a line after a sign, as in "open(door,|outer)", sooner than within a word."""

    wordsep_simple_re = re.compile(r"( +|(?<=[,;+/|_])(?=[^ ]))")


def short_cost(cost: Cost) -> str:
    """A cost as pictures write it: whole if that is short, and else to about four digits.

    >>> short_cost(1 / 3), short_cost(140.25), short_cost(98765.4321)
    ('0.3333', '140.25', '98765.4')
    """
    text = cost_text(cost)
    if not isinstance(cost, float) or text == f"{cost:.6g}":
        return text
    whole_digits = len(f"{abs(cost):.0f}")
    return f"{cost:.{min(max(4, whole_digits + 1), 12)}g}"


def short_score(score: Cost) -> str:
    """The same for a game's score, which may be infinite."""
    return score_text(score, short_cost)


def short_value(value: Cost) -> str:
    """A probability, a rate or an expected value. It reads 0 or 1 only if it is that.

    >>> [short_value(x) for x in (Fraction(1, 6), 1 / 6, 0.99994, 1 - 1e-9, 1e-9, 12.54523)]
    ['1/6', '0.167', '0.9999', '≈1', '1e-9', '12.55']
    """
    if abs(value) == math.inf:
        return short_score(value)
    if not isinstance(value, float):
        exact = Fraction(value)
        if max(abs(exact.numerator), exact.denominator) < 100_000:
            return str(exact)
        if not 1e-300 < abs(exact) < 1e300:  # which no float holds
            return f"{Decimal(exact.numerator) / exact.denominator:.3g}"
    if float(value) == 1 and value != 1:
        return NEARLY_ONE
    return _short_float(float(value)).replace("e-0", "e-")


def _short_float(number: float) -> str:
    """Whole if that is short. Otherwise rounded, but never to 1."""
    if cost_text(number) == f"{number:.4g}" and (number == 1 or cost_text(number) != "1"):
        return cost_text(number)
    if 999.5 <= abs(number) < 1e9:
        return f"{number:.0f}"
    digits = 4 if abs(number) >= 1 else 3
    texts = (f"{number:#.{digits + more}g}" for more in range(4))
    return next((text for text in texts if float(text) != 1), NEARLY_ONE)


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


def cut_to_fit(text: str, columns: int, rows: int) -> tuple[str, bool]:
    """Like `fitted`, with the lines joined. A formula stays whole, and stays a formula."""
    if isinstance(text, Math) or (len(text) <= 1 and text.isprintable()):
        return text, False
    lines, cut = fitted(text, columns, rows)
    return "\n".join(lines), cut


def in_a_box(text: str) -> tuple[str, bool]:
    """A state's text as its box shows it, and whether some had to be cut."""
    if "\n" in text:  # its author has chosen the lines
        return cut_to_fit(text.strip("\n"), columns=80, rows=24)
    return cut_to_fit(text, columns=36, rows=12)


def one_row(text: str, columns: int) -> str:
    """Text cut to one line of at most `columns` letters."""
    line, _ = cut_to_fit(text, columns, 1)
    return line


def _wrapped(line: str, columns: int) -> list[str]:
    """Lines of about one length, in which a key stays with its value."""
    glued = line.replace(": ", ":\0")  # a printable line has no such letter
    words = glued.split()
    wrapper = textwrap.TextWrapper
    if max(map(len, words), default=0) > columns:
        wrapper = _LongWordWrapper
        words = wrapper.wordsep_simple_re.split(glued)

    def wrap(width: int) -> list[str]:
        return wrapper(width, break_on_hyphens=False).wrap(glued)

    count = len(wrap(columns))
    # The narrowest width that breaks no word and needs no more lines gives the most even lines.
    least = max([len(line) // (count or 1), *map(len, words)])
    widths = range(min(least, columns), columns + 1)
    even = next(parts for parts in map(wrap, widths) if len(parts) <= count)
    return [part.replace("\0", " ") for part in even]
