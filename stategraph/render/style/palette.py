"""Colours. Each pair that must be told apart also differs in lightness, or goes with a shape."""

import math
import re
from functools import cache

import numpy as np

from stategraph.dependencies import require
from stategraph.errors import RenderError

WHITE = "#ffffff"
INK = "#1a1a1a"
SOFT = "#595959"
LINE = "#808080"
FAINT = "#c4c4c4"
NONE = "#e6c9cd"
"""For states that a colouring has no value for."""
INFINITE = {math.inf: "#fff3a0", -math.inf: "#000000"}
"""Beyond the light end of a scale, and beyond its dark end."""
NONE_RIM = "#b5838b"
PATH = "#d55e00"
PATH_INK = "#a84400"
PATH_FILL = "#fdeadb"
START = "#0072b2"
START_FILL = "#dcebf7"
GOAL = "#007a58"
GOAL_FILL = "#d8f0e3"
PLAIN = "#4477aa"
WINNABLE = "#004488"
DOOMED = "#ee99aa"
CATEGORIES = ("#6699cc", "#eecc66", "#004488", "#ee99aa", "#994455", "#997700")
"""Paul Tol's medium-contrast scheme, made for colour-blind readers and greyscale print."""
ATTRACTORS = ("#004488", "#997700", "#994455", "#117733")
"""Dark, so that each has a pale tint."""
UNSETTLED = "#ececec"
GAME = (WINNABLE, DOOMED, "#eecc66")
"""A win, a loss and a draw."""
A_COLOR = "a CSS name such as 'gold', or '#rrggbb'"


@cache
def ramp(steps: int) -> tuple[str, ...]:
    """Viridis, from dark to light, short of the yellow that is lost on white paper."""
    require("matplotlib", "drawing", RenderError)
    from matplotlib import colormaps
    from matplotlib.colors import to_hex

    return tuple(map(to_hex, colormaps["viridis"](np.linspace(0.03, 0.86, steps))))


def as_hex(color: object, paper: str = WHITE) -> str | None:
    """A colour that a user named, as it looks on this paper; `None` if it is no colour."""
    require("matplotlib", "drawing", RenderError)
    from matplotlib.colors import to_hex, to_rgba

    try:
        *_, opacity = parts = to_rgba(color)  # type: ignore[arg-type]
    except (ValueError, TypeError):
        return None
    return mixed(paper, to_hex(parts), opacity)


def is_color_name(value: object) -> bool:
    """Whether it is a name from CSS, or ``#rrggbb``. matplotlib takes more, such as "b"."""
    from matplotlib.colors import CSS4_COLORS

    if not isinstance(value, str):
        return False
    return value.lower() in CSS4_COLORS or bool(re.fullmatch("#[0-9a-fA-F]{6}", value))


def lightness(color: str) -> float:
    """From 0 for black to 1 for white."""
    red, green, blue = bytes.fromhex(color[1:7])
    return (0.299 * red + 0.587 * green + 0.114 * blue) / 255


def ink_on(fill: str) -> str:
    """The colour for text on this ground."""
    return INK if lightness(fill) > 0.5 else WHITE


def mixed(color: str, other: str, share: float) -> str:
    """A colour with this share of another."""
    parts = zip(bytes.fromhex(color[1:7]), bytes.fromhex(other[1:7]), strict=True)
    return "#" + bytes(int(a + share * (b - a) + 1e-6) for a, b in parts).hex()


def faded(color: str) -> str:
    """One part of the colour to two of white."""
    return mixed(color, WHITE, 2 / 3)


def grey(color: str) -> str:
    return mixed("#000000", WHITE, lightness(color))
