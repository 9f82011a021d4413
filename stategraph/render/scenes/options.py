"""The options of `draw`, checked."""

from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from numbers import Integral
from typing import Literal, SupportsFloat, TypeAlias, get_args

from stategraph.errors import Hint, ModelError, RenderOptionError, check_choice, option
from stategraph.model import Solution
from stategraph.model.definition import Show
from stategraph.model.freezing import S, State
from stategraph.model.rules import check_function

View = Literal["auto", "full", "solutions", "components", "layers"]
LayoutName = Literal["auto", "layered", "force", "radial"]
ColorName = Literal["depth", "goal_distance", "component"]
Layout: TypeAlias = LayoutName | Callable[[S], Collection[SupportsFloat]]
Color: TypeAlias = ColorName | Callable[[S], object]
Highlighted: TypeAlias = Literal["solution"] | Solution[S] | Iterable[S]

DROP_VIEW = Hint("drop view and around", "drop --view and --around")
DRAW_A_TREE = Hint("draw sg.search(problem, trace=True)", "use --tree")


@dataclass(frozen=True, eq=False)
class DrawOptions:
    view: View
    layout: Layout
    highlight: Highlighted | None
    color: Color | None
    show: Show | None
    around: State
    radius: int
    pruned: bool
    title: str | None

    def __post_init__(self) -> None:
        check_choice("view", self.view, get_args(View), RenderOptionError)
        _check_name("layout", self.layout, get_args(LayoutName))
        if self.color is not None:
            _check_name("color", self.color, get_args(ColorName))
        with blaming_the_option():
            check_function(self.show, "show")
        if not isinstance(self.radius, Integral) or self.radius < 0:
            fault = f" must be a whole number, 0 or more, not {self.radius!r}"
            raise RenderOptionError(option("radius"), fault)
        view = option("view", self.view)
        if self.around is not None and self.view not in ("auto", "full"):
            fault = " each pick what is drawn; drop one"
            raise RenderOptionError(option("around"), " and ", view, fault)
        if self.view == "layers" and self.layout not in ("auto", "layered"):
            fault = " is a chart of bars, which takes no "
            raise RenderOptionError(view, fault, option("layout"), "; drop it")

    def heading(self, name: object) -> str:
        return str((name or "") if self.title is None else self.title)


def _check_name(name: str, value: object, names: Sequence[str]) -> None:
    if not callable(value):
        check_choice(f"{name}, unless it is a function,", value, names, RenderOptionError)


@contextmanager
def blaming_the_option(*advice: str) -> Iterator[None]:
    """Around a check of the model's that is given the value of a picture's option."""
    try:
        yield
    except ModelError as error:
        raise RenderOptionError(*error.parts, *advice) from error
