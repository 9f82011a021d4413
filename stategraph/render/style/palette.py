"""Colours. Each pair that must be told apart also differs in lightness, or goes with a shape."""

from functools import cache

import numpy as np

from stategraph.dependencies import require
from stategraph.errors import RenderError
from stategraph.model.text import brief

WHITE = "#ffffff"
INK = "#1a1a1a"
SOFT = "#595959"
LINE = "#808080"
FAINT = "#c4c4c4"
NONE = "#e6c9cd"
"""For states that a colouring has no value for."""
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


@cache
def ramp(steps: int) -> tuple[str, ...]:
    """Viridis, from dark to light, short of the yellow that is lost on white paper."""
    require("matplotlib", "drawing", RenderError)
    from matplotlib import colormaps
    from matplotlib.colors import to_hex

    return tuple(map(to_hex, colormaps["viridis"](np.linspace(0.03, 0.86, steps))))


def as_hex(color: object) -> str:
    """A colour that a user named."""
    require("matplotlib", "drawing", RenderError)
    from matplotlib.colors import to_hex

    try:
        return WHITE if color == "none" else to_hex(color)  # type: ignore[arg-type]
    except (ValueError, TypeError):
        raise RenderError(
            f"{brief(color)} in a Board's colors is not a colour; "
            "use a CSS name such as 'gold', or '#rrggbb'"
        ) from None


def lightness(color: str) -> float:
    """From 0 for black to 1 for white."""
    red, green, blue = bytes.fromhex(color[1:7])
    return (0.299 * red + 0.587 * green + 0.114 * blue) / 255


def ink_on(fill: str) -> str:
    """The colour for text on this ground."""
    return INK if lightness(fill) > 0.5 else WHITE


def faded(color: str) -> str:
    """One part of the colour to two of white."""
    return "#" + bytes((part + 2 * 255) // 3 for part in bytes.fromhex(color[1:7])).hex()
