"""The fonts of pictures, and how wide text is in them."""

import unicodedata
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING

from stategraph.dependencies import require
from stategraph.errors import RenderError

if TYPE_CHECKING:
    from matplotlib.ft2font import FT2Font

# Where an SVG's reader lacks DejaVu, the second name has nearly the same widths.
SANS = "DejaVu Sans,Verdana,sans-serif"
MONO = "DejaVu Sans Mono,Menlo,Consolas,monospace"


def font_folder() -> Path:
    require("matplotlib", "drawing", RenderError)
    import matplotlib

    return Path(matplotlib.get_data_path(), "fonts", "ttf")


def text_width(line: str, size: float, *, mono: bool = False, bold: bool = False) -> float:
    """The width of one line, in points."""
    file = "DejaVuSans-Bold" if bold else "DejaVuSans"
    if mono:
        file = "DejaVuSansMono"
    return size * sum(_advance(file, letter) for letter in line)


@cache
def _font(file: str) -> "FT2Font":
    path = font_folder() / f"{file}.ttf"  # first, for its clear error if matplotlib is missing
    from matplotlib.ft2font import FT2Font

    font = FT2Font(str(path))
    font.set_size(100, 72)
    return font


@cache
def _advance(file: str, letter: str) -> float:
    """A letter's width in ems. For one that some other font must supply, a generous guess."""
    font = _font(file)
    if unicodedata.combining(letter):
        return 0
    if not font.get_char_index(ord(letter)):
        return 1.25 if ord(letter) > 0xFFFF else 1
    # FreeType gives 16.16 fixed-point pixels, and an em is 100 of those here.
    return float(font.load_char(ord(letter)).linearHoriAdvance) / 65536 / 100
