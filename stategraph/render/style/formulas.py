"""Mathematics where LaTeX is not at hand: as an image, or in Unicode. mathtext reads the source."""

import re
import unicodedata
from collections.abc import Iterator
from contextlib import contextmanager
from functools import lru_cache
from itertools import groupby
from typing import TYPE_CHECKING

from stategraph.errors import RenderError
from stategraph.model.shown import Math
from stategraph.render.style.images import Image

if TYPE_CHECKING:
    from matplotlib.font_manager import FontProperties

_LARGER = 1.25  # Computer Modern is smaller than DejaVu at one size
_MISSING = "¤"  # what mathtext sets for a letter that it does not have
_SEGMENTS = {1: "M", 2: "L", 3: "Q", 4: "C", 79: "Z"}  # SVG's, by matplotlib's codes
_SCRIPTS = {
    "_": dict(
        zip("0123456789+−=()aehijklmnoprstuvx", "₀₁₂₃₄₅₆₇₈₉₊₋₌₍₎ₐₑₕᵢⱼₖₗₘₙₒₚᵣₛₜᵤᵥₓ", strict=True)
    ),
    "^": dict(zip("0123456789+−=()in′*∗", "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁼⁽⁾ⁱⁿ′**", strict=True)),
}


_SYNONYMS = {  # everyday LaTeX that mathtext knows only by another name
    "le": r"\leq", "ge": r"\geq", "land": r"\wedge", "lor": r"\vee", "lnot": r"\neg",
    "gets": r"\leftarrow", "iff": r"\Longleftrightarrow", "implies": r"\Longrightarrow",
    "Box": "□", "texttt": r"\mathtt", "textrm": r"\mathrm", "textit": r"\mathit",
    "textbf": r"\mathbf", "textsf": r"\mathsf", "&": "&",
}  # fmt: skip
_COMMAND = re.compile(r"\\([A-Za-z]+|.)")


@contextmanager
def _reading(formula: str) -> Iterator[str]:
    """Gives the source for mathtext, and names the formula if that is refused."""
    fault = f"sg.Math({str(formula)!r}) cannot be set"
    if "$" in _COMMAND.sub("", formula):
        raise RenderError(f"{fault}: leave out the dollar signs")
    try:
        yield "$" + _COMMAND.sub(lambda found: _SYNONYMS.get(found[1], found[0]), formula) + "$"
    except ValueError as error:
        cause = str(error).strip().splitlines()[-1]
        if "Expected end of text" in cause:  # which is all that mathtext says of these
            cause = "check its braces, write % and # after a backslash, and keep it to one line"
        raise RenderError(f"{fault}: {cause}") from error


def _font(size: float, family: str) -> "FontProperties":
    from matplotlib.font_manager import FontProperties

    return FontProperties(size=size, math_fontfamily=family)


@lru_cache(maxsize=4096)
def typeset(formula: Math, size: float, color: str) -> tuple[Image, complex]:
    """Its outlines and their size. The baseline is where that of a line of text would be."""
    from matplotlib.textpath import TextPath

    text = in_unicode(formula)
    with _reading(formula) as source:
        path = TextPath((0, 0), source, prop=_font(_LARGER * size, "cm"), usetex=False)
    ink = path.get_extents()
    above = max(0.95 * size, ink.y1)
    below = max(0.3 * size, -ink.y0)
    width = ink.width + 1
    height = above + below
    commands = [
        _SEGMENTS[int(code)]
        + " ".join(f"{number:.2f}" for number in numbers if code != path.CLOSEPOLY)
        for numbers, code in path.iter_segments(simplify=False)
    ]
    view = f"{ink.x0 - 0.5:.2f} {-above:.2f} {width:.2f} {height:.2f}"
    svg = (
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="{view}">'
        f'<path transform="scale(1 -1)" fill="{color}" d="{"".join(commands)}"/></svg>'
    )
    return Image("svg+xml", svg.encode(), text), complex(width, height)


def in_unicode(text: str) -> str:
    r"""Text as it is, and a formula as nearly as letters can show it.

    >>> in_unicode(Math(r"q_{10}")), in_unicode(Math(r"\varepsilon")), in_unicode("q_0")
    ('q₁₀', 'ε', 'q_0')
    >>> in_unicode(Math("q'")) == "q\u2032", in_unicode(Math(r"\bar{x}_{acc}")) == "x\u0304_acc"
    (True, True)
    """
    return _spelt(text) if isinstance(text, Math) else text


@lru_cache(maxsize=4096)
def _spelt(formula: Math) -> str:
    from matplotlib.mathtext import MathTextParser

    if not formula.strip():
        return ""
    with _reading(formula) as source:
        source = re.sub(r"\\math(cal|scr|frak)\b", r"\\mathrm", source)  # whose codes are private
        # In DejaVu, unlike Computer Modern, a glyph's code is that of Unicode.
        *_, glyphs, rules = MathTextParser("path").parse(source, prop=_font(10, "dejavusans"))
    # A row of letters has no form for a fraction, a root, a line on top, or a script on a script.
    if rules or any(size < 6 for _, size, *_ in glyphs):
        return str(formula)
    letters = []
    for font, size, code, *_, height in glyphs:
        letter = chr(code)
        if font.family_name == "cmsy10":  # the one glyph that DejaVu's mathematics borrows
            letter = "′"
        if letter == _MISSING and _MISSING not in formula:
            raise RenderError(f"sg.Math({str(formula)!r}) has a letter that its fonts lack")
        script = "^" if height > 1 else "_"
        letters.append(("" if size == 10 or unicodedata.combining(letter) else script, letter))
    runs = groupby(letters, key=lambda letter: letter[0])
    text = "".join(_in_script(sign, [letter for _, letter in run]) for sign, run in runs)
    return re.sub("([\u0300-\u036f\u20d0-\u20ff])(.)", r"\2\1", text)  # an accent is set first


def _in_script(sign: str, letters: list[str]) -> str:
    """Unicode has only some letters raised or lowered. Others keep their sign, as in "q_acc"."""
    small = _SCRIPTS.get(sign, {})
    if all(letter in small for letter in letters):
        return "".join(small[letter] for letter in letters)
    text = "".join(letters)
    return sign + (text if not sign or text.isalnum() or len(text) == 1 else f"({text})")
