"""The text in a cell: escaped for a spreadsheet, or reduced so that spellings compare equal."""

import re
import unicodedata

from stategraph.formats.state_names import Escapes, unescape

INVISIBLE = "\u200b\u200e\u200f\u2060\ufeff"
RULE = re.compile(r"[:-]{6,}|```(csv|tsv|txt|text)?|END ?OF ?INPUT")
"""A line that holds no data: a rule or a fence from Markdown, or the end of an exercise."""

# Spaces at either end would be trimmed, and a reader that splits at ";" would start a new cell.
# The row of a lone state must not pass for a rule either.
_ESCAPES = Escapes(
    rf"\A[\s{INVISIBLE}]|[\s{INVISIBLE}]\Z|(?<=[;\t])[=+@-]|\A(?=(?:{RULE.pattern})\Z)[^-]"
)
_FORMULA = re.compile(r"'*(?:[=+@#-]|\Z)")
_NEGATIVE = re.compile(r"-[0-9]+(\.[0-9]+)?")


def to_cell(text: str) -> str:
    """Text that a spreadsheet will not run, and that `from_cell` gives back.

    >>> to_cell("=1+1")
    "'=1+1"
    """
    risky = _FORMULA.match(text) and not _NEGATIVE.fullmatch(text)
    return ("'" if risky else "") + _ESCAPES.escape(text)


def from_cell(cell: str) -> str:
    return unescape(cell[1:] if cell[:1] == "'" and _FORMULA.match(cell, 1) else cell)


def folded(name: str) -> str:
    """What is left of a name without its letter case, its spacing and its form of accents."""
    return unicodedata.normalize("NFKC", " ".join(name.split())).casefold()
