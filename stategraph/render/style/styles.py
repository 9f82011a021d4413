"""What a user asks of one node or one edge."""

from collections.abc import Mapping
from typing import Literal, NamedTuple, get_args

from stategraph.errors import RenderOptionError
from stategraph.model.costs import as_number
from stategraph.model.text import brief, describe, nearest
from stategraph.render.style import palette
from stategraph.render.style.themes import Theme

_OfferedShape = Literal["box", "circle", "double circle", "ellipse", "diamond", "none"]
Shape = Literal[_OfferedShape, "triangle", "invtriangle", "dot"]
"""The triangles are only for a game's tree, and the dot is where chance decides."""
Dashes = Literal["solid", "dashed", "dotted"]

_COLORS = "fill", "color", "text_color"
_CHOICES = {"line": get_args(Dashes), "shape": get_args(_OfferedShape)}
_MOST_WIDTH = 20  # points


class Style(NamedTuple):
    """`None` leaves a thing as it would be."""

    fill: str | None = None
    color: str | None = None
    text_color: str | None = None
    line: Dashes | None = None
    width: float | None = None
    label: str | None = None
    shape: Shape | None = None
    note: str | None = None

    @property
    def has_stroke(self) -> bool:
        """Whether it says anything of a line."""
        return (self.color, self.line, self.width) != (None, None, None)

    def over(self, other: "Style") -> "Style":
        """This style, with the other's values where it has none."""
        return other._replace(**{key: x for key, x in self._asdict().items() if x is not None})


NO_STYLE = Style()
NODE_KEYS = Style._fields
EDGE_KEYS = tuple(key for key in NODE_KEYS if key not in ("shape", "note"))


def style_of(given: object, keys: tuple[str, ...], theme: Theme) -> Style:
    """What a style function gave, checked. An error's text goes on from "it gave"."""
    if not isinstance(given, Mapping):
        raise RenderOptionError(
            f"{brief(given)}; return a dict such as {{'color': 'red'}}, or None"
        )
    for key in given:
        if key not in keys:
            hint = nearest(key, keys) or f"; the keys are {', '.join(keys)}"
            raise RenderOptionError(f"the unknown key {brief(key)}{hint}")
    values = {key: _checked(key, value, theme) for key, value in given.items() if value is not None}
    return Style(**values)  # type: ignore[arg-type]


def _checked(key: str, value: object, theme: Theme) -> str | float:
    if key in _COLORS:
        if color := palette.as_hex(value, theme.paper):
            return theme.toned(color)
        wanted = palette.A_COLOR
    elif key in _CHOICES:
        if isinstance(value, str) and value in _CHOICES[key]:
            return value
        wanted = "one of " + ", ".join(map(repr, _CHOICES[key]))
    elif key == "width":
        number = as_number(value)
        if number is not None and 0 <= number <= _MOST_WIDTH:
            return round(float(number), 2)
        wanted = f"a number of points from 0 to {_MOST_WIDTH}"
    else:
        return value if isinstance(value, str) else describe(value)
    raise RenderOptionError(f"{brief(value)} as its {key}; use {wanted}")
