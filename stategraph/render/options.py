"""The options of `draw`, checked."""

from collections.abc import Callable
from dataclasses import dataclass
from numbers import Integral
from typing import Any

from stategraph.errors import RenderError, check_choice
from stategraph.model.freezing import State
from stategraph.model.rules import check_function
from stategraph.render.arranging import LAYOUTS, Layout

VIEWS = ("auto", "full", "solutions", "components", "layers")
COLORS = ("depth", "goal_distance", "component")


@dataclass(frozen=True, eq=False)
class Options:
    view: str
    layout: Layout
    highlight: Any
    color: str | Callable[[State], Any] | None
    show: Callable[[State], Any] | None
    around: State
    radius: int
    pruned: bool
    title: str | None

    def __post_init__(self) -> None:
        check_choice("view", self.view, VIEWS, RenderError)
        if not callable(self.layout):
            check_choice("layout, unless it is a function,", self.layout, LAYOUTS, RenderError)
        if self.color is not None and not callable(self.color):
            check_choice("color, unless it is a function,", self.color, COLORS, RenderError)
        check_function(self.show, "show")
        if not isinstance(self.radius, Integral) or self.radius < 0:
            raise RenderError(f"radius must be a whole number, 0 or more, not {self.radius!r}")
        if self.around is not None and self.view not in ("auto", "full"):
            raise RenderError(f"around and view={self.view!r} each pick what is drawn; drop one")
        if self.view == "layers" and self.layout not in ("auto", "layered"):
            raise RenderError("view='layers' is a chart of bars, which takes no layout; drop it")

    def heading(self, name: object) -> str:
        return str((name or "") if self.title is None else self.title)
