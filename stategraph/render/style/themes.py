"""The colours and conventions of a whole picture."""

from dataclasses import dataclass, replace
from typing import Literal

from stategraph.render.style import palette

ThemeName = Literal["default", "automaton", "markov", "print", "dark"]


@dataclass(frozen=True)
class Theme:
    paper: str = palette.WHITE
    ink: str = palette.INK
    soft: str = palette.SOFT
    """For small print."""
    line: str = palette.LINE
    faint: str = palette.FAINT
    plain: str = palette.PLAIN
    """For a point that has no colour of its own."""
    is_markov: bool = False
    """The arrows of a chain have bare probabilities."""
    path: str = palette.PATH
    path_ink: str = palette.PATH_INK
    path_fill: str = palette.PATH_FILL
    start: str = palette.START
    start_fill: str = palette.START_FILL
    goal: str = palette.GOAL
    goal_fill: str = palette.GOAL_FILL
    is_grey: bool = False
    is_automaton: bool = False
    """States are circles, an arrow marks the start, and each direction has an arrow of its own."""

    @property
    def is_dark(self) -> bool:
        return palette.lightness(self.paper) < 0.5

    def toned(self, color: str) -> str:
        """Any colour, as this theme can show it."""
        return palette.grey(color) if self.is_grey else color

    def adapted(self, color: str) -> str:
        """A colour that was chosen for white paper, as it must be to stand out from this one."""
        if self.is_dark and palette.lightness(color) < 0.5:
            return palette.mixed(color, palette.WHITE, 0.5 - palette.lightness(color))
        return self.toned(color)


_BLACK = "#000000"
_IN_BLACK = Theme(
    ink=_BLACK,
    soft=_BLACK,
    line=_BLACK,
    start=_BLACK,
    start_fill=palette.WHITE,
    goal=_BLACK,
    goal_fill=palette.WHITE,
)

THEMES: dict[ThemeName, Theme] = {
    "default": Theme(),
    "automaton": replace(_IN_BLACK, is_automaton=True),
    "markov": replace(_IN_BLACK, is_automaton=True, is_markov=True),
    "print": replace(
        _IN_BLACK,
        plain=palette.LINE,
        path=_BLACK,
        path_ink=_BLACK,
        path_fill=palette.WHITE,
        is_grey=True,
    ),
    "dark": Theme(
        paper="#1e1f24",
        ink="#f2f2f2",
        soft="#c3c5cc",
        line="#9a9da6",
        faint="#55585f",
        plain="#77aadd",
        path="#ff9d42",
        path_ink="#ffb470",
        path_fill="#45321f",
        start="#56b4e9",
        start_fill="#213a4d",
        goal="#44cc9c",
        goal_fill="#1f4036",
    ),
}
