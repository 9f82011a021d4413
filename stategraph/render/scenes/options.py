"""The options of `draw`, checked."""

from collections.abc import Callable
from dataclasses import dataclass
from numbers import Integral
from typing import Any

from stategraph.errors import RenderOptionError, check_choice, option
from stategraph.model.freezing import State
from stategraph.model.rules import check_function
from stategraph.render.layout.arranging import LAYOUTS, Layout

VIEWS = ("auto", "full", "solutions", "components", "layers")
COLORS = ("depth", "goal_distance", "component")


@dataclass(frozen=True, eq=False)
class DrawOptions:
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
        check_choice("view", self.view, VIEWS, RenderOptionError)
        if not callable(self.layout):
            check_choice(
                "layout, unless it is a function,", self.layout, LAYOUTS, RenderOptionError
            )
        if self.color is not None and not callable(self.color):
            check_choice("color, unless it is a function,", self.color, COLORS, RenderOptionError)
        check_function(self.show, "show")
        if not isinstance(self.radius, Integral) or self.radius < 0:
            raise RenderOptionError(
                f"radius must be a whole number, 0 or more, not {self.radius!r}"
            )
        if self.around is not None and self.view not in ("auto", "full"):
            raise RenderOptionError(
                option("around"),
                " and ",
                option("view", self.view),
                " each pick what is drawn; drop one",
            )
        if self.view == "layers" and self.layout not in ("auto", "layered"):
            raise RenderOptionError(
                option("view", "layers"), " is a chart of bars, which takes no layout; drop it"
            )

    def heading(self, name: object) -> str:
        return str((name or "") if self.title is None else self.title)
