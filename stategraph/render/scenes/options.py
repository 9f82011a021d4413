"""The options of `draw`, checked."""

import re
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from numbers import Integral
from typing import Literal, SupportsFloat, TypeAlias, get_args

from stategraph.analysis.games import Referee
from stategraph.errors import Hint, ModelError, RenderOptionError, check_choice, option
from stategraph.model import Move, Solution
from stategraph.model.definition import Heuristic, Show
from stategraph.model.freezing import S, State
from stategraph.model.rules import check_function
from stategraph.model.text import brief
from stategraph.render.style.themes import THEMES, Theme, ThemeName

View = Literal["auto", "full", "solutions", "components", "points", "layers", "grid"]
Direction = Literal["down", "right", "up", "left"]
LayoutName = Literal["auto", "layered", "force", "radial"]
ColorName = Literal["depth", "goal_distance", "component", "doomed", "game", "attractor"]
Place: TypeAlias = Collection[SupportsFloat]
OwnLayout: TypeAlias = Callable[[S], Place] | Mapping[S, Place]
Layout: TypeAlias = LayoutName | OwnLayout[S]
OfState: TypeAlias = Callable[[S], object] | Mapping[S, object]
Color: TypeAlias = ColorName | OfState[S]
Highlighted: TypeAlias = Literal["auto", "solution"] | Solution[S] | Iterable[S]
NodeStyle: TypeAlias = Callable[[S], Mapping[str, object] | None]
EdgeStyle: TypeAlias = Callable[[Move[S]], Mapping[str, object] | None]
Group: TypeAlias = Callable[[S], object]

MOVELESS_VIEWS = "layers", "components"
"""Those that show no single move."""
DROP_VIEW = Hint("drop view and around", "drop --view and --around")
DRAW_A_TREE = Hint("draw sg.search(problem, trace=True)", "use --tree")
NEEDS_CELLS = (
    option("view", "grid"),
    " needs a ",
    option("layout"),
    ", from each state to its (column, row)",
)

CM = 72 / 2.54  # points
_POINTS = {"cm": CM, "mm": 72 / 25.4, "in": 72, "pt": 72 / 72.27}  # "pt" is TeX's point
_LENGTH = re.compile(r"\s*([0-9]+(?:[.,][0-9]*)?|\.[0-9]+)\s*(cm|mm|in|pt)\s*", re.IGNORECASE)


@dataclass(frozen=True, eq=False)
class DrawOptions:
    """The arguments of `draw` that go by the same names."""

    view: View
    layout: Layout
    highlight: Highlighted | None
    color: ColorName | Callable[[State], object] | None
    show: Show | None
    around: State
    radius: int
    pruned: bool
    blank: bool
    title: str | None
    caption: bool | str
    legend: bool
    labels: bool
    estimates: bool | Heuristic | None
    width: float | None
    """In points, as is `height`."""
    height: float | None
    referee: Referee
    """It has `outcome`, `player` and `score`."""
    self_loops: bool
    theme: ThemeName
    direction: Direction | None
    node_style: NodeStyle | None
    edge_style: EdgeStyle | None
    group: Group | None
    policy: Callable[[State], object] | None
    values: Callable[[State], object] | None = None
    """Those of a result, which are written in the states."""

    def __post_init__(self) -> None:
        check_choice("view", self.view, get_args(View), RenderOptionError)
        if not isinstance(self.layout, Mapping):
            _check_name("layout", self.layout, get_args(LayoutName), " or a mapping")
        _check_kind("caption", self.caption, (bool, str), "True, False or a string")
        for name in ("legend", "labels", "self_loops", "blank"):
            _check_kind(name, getattr(self, name), (bool,), "True or False")
        if self.estimates is not None and not callable(self.estimates):
            _check_kind("estimates", self.estimates, (bool, Mapping), "True, False or a heuristic")
        if self.height is not None and self.width is None:
            raise RenderOptionError(option("height"), " needs ", option("width"))
        if self.color is not None:
            _check_name("color", self.color, get_args(ColorName), " or a mapping")
        for name, function in self.referee._asdict().items():
            if function is not None and self.color != "game":
                raise RenderOptionError(option(name), " needs ", option("color", "game"))
        with blaming_the_option():
            for name in ("show", "node_style", "edge_style", "group"):
                check_function(getattr(self, name), name)
        if not isinstance(self.radius, Integral) or self.radius < 0:
            fault = f" must be a whole number, 0 or more, not {self.radius!r}"
            raise RenderOptionError(option("radius"), fault)
        check_choice("theme", self.theme, get_args(ThemeName), RenderOptionError)
        if self.direction is not None:
            check_choice("direction", self.direction, get_args(Direction), RenderOptionError)
        if not (self.policy is None or callable(self.policy)):
            _check_kind("policy", self.policy, (), "a mapping or a function from state to action")
        self._check_view()

    def _check_view(self) -> None:
        view = option("view", self.view)
        if self.around is not None and self.view not in ("auto", "full", "points"):
            fault = " each pick what is drawn; drop one"
            raise RenderOptionError(option("around"), " and ", view, fault)
        if self.view in MOVELESS_VIEWS:
            self.refuse(["policy"], view, " is a summary")
        if self.view == "layers":
            unused = "direction", "node_style", "edge_style", "group"
            self.refuse(unused, view, " is a chart of bars")
            if not self.is_in_rows:
                fault = " is a chart of bars, which takes no "
                raise RenderOptionError(view, fault, option("layout"), "; drop it")
        if self.view == "grid":
            self.refuse(("direction", "group"), view, " is a map of cells")
            if self.estimates:
                fault = " does not write estimates; pass the heuristic as "
                raise RenderOptionError(view, fault, option("color"))
            if isinstance(self.layout, str) and self.layout != "auto":
                raise RenderOptionError(*NEEDS_CELLS)
        if self.direction and not self.is_in_rows:
            fault = " is that of rows, and this "
            raise RenderOptionError(option("direction"), fault, option("layout"), " has none")

    def refuse(self, names: Sequence[str], *what: str) -> None:
        """An error if one of these options is set, since `what` is drawn has no use for it."""
        for name in names:
            if getattr(self, name) is not None:
                raise RenderOptionError(*what, ", which takes no ", option(name), "; drop it")

    @property
    def is_in_rows(self) -> bool:
        """Whether the layout may put the states in rows."""
        return self.layout in ("auto", "layered")

    @property
    def look(self) -> Theme:
        return THEMES[self.theme]

    @property
    def flow(self) -> Direction | None:
        """The direction that was asked for, or else that of the theme."""
        return self.direction or ("right" if self.look.is_automaton and self.is_in_rows else None)

    @property
    def needs_states(self) -> bool:
        """Whether it asks for something that a chart of bars cannot show."""
        is_policy_asked = self.policy is not None and self.values is None
        return self.styles_states or is_policy_asked or self.direction is not None

    @property
    def is_about_values(self) -> bool:
        """Whether the picture is of a result, or of a policy."""
        return bool(self.policy or self.values)

    @property
    def styles_states(self) -> bool:
        """Whether some option calls a function to style states, or the moves between them."""
        return bool(self.node_style or self.edge_style or self.group)

    def heading(self, name: str) -> str:
        """The title that was asked for, or else the problem's name."""
        return name if self.title is None else str(self.title)


def _check_name(name: str, value: object, names: Sequence[str], more: str = "") -> None:
    if not callable(value):
        check_choice(f"{name}, unless it is a function{more},", value, names, RenderOptionError)


def _check_kind(name: str, value: object, kinds: tuple[type, ...], wanted: str) -> None:
    if not isinstance(value, kinds):
        raise RenderOptionError(option(name), f" must be {wanted}, not {brief(value)}")


def in_points(name: str, length: str | None) -> float | None:
    """The value of the option `name` in PostScript points, which are 1/72 inch.

    >>> in_points("width", "2in"), round(in_points("width", "8,5 cm"))
    (144.0, 241)
    """
    if length is None:
        return None
    if not isinstance(length, str) or not (match := _LENGTH.fullmatch(length)):
        fault = f" is a length in cm, mm, in or pt, such as '12cm', not {brief(length)}"
        raise RenderOptionError(option(name), fault)
    points = float(match[1].replace(",", ".")) * _POINTS[match[2].lower()]
    if not 1 <= round(points / CM, 6) <= 200:
        raise RenderOptionError(option(name), f" must be from 1 to 200 cm, not {length}")
    return points


def separated(hints: Sequence[Hint], separator: str) -> list[str]:
    """Like `str.join`, but each hint stays a part of its own in an error's message."""
    return [part for hint in hints for part in (separator, hint)][1:]


@contextmanager
def blaming_the_option(*advice: str) -> Iterator[None]:
    """Turns a `ModelError` into an error in a picture's option, which is where the fault is."""
    try:
        yield
    except ModelError as error:
        raise RenderOptionError(*error.parts, *advice) from error
