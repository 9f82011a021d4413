"""Pictures for a printed size: the most natural layout whose text can still be read there.

The natural picture is tried first, then ever tighter layouts, and then the same again with less
small print. Each is scaled to the page, and is taken if its smallest text then has 7 points. If
none does, the error names other options, each of which has been tried and does fit.
"""

import copy
import math
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from itertools import chain, islice
from typing import TypeVar

from stategraph.errors import Hint, RenderError, StateGraphError, option
from stategraph.render.layout.picture import MARGIN, Picture, PrintSize
from stategraph.render.layout.placement import BoxLayout
from stategraph.render.layout.strip import Strip
from stategraph.render.scenes.grids import GridScene
from stategraph.render.scenes.options import CM, DrawOptions, separated
from stategraph.render.scenes.scene import Scene
from stategraph.render.static import PictureMaker, StepMaker, captioned, grid_picture
from stategraph.render.writers.dot.caption import caption_block
from stategraph.render.writers.dot.picture import to_pydot, with_places
from stategraph.space.states import LazyList

LEAST_TEXT = 7  # points
_ROUNDING = 1.01  # for what Graphviz rounds
_BEYOND_A_GRID = 7 + 7j  # the sign of a start in a corner reaches so far
_TALLEST = 19 * CM  # the text of a page in LaTeX

Maker = TypeVar("Maker", bound=PictureMaker)
_Alternatives = Iterator[tuple[Hint, DrawOptions]]
"""Other options, each with how to ask for it."""


class Page:
    """The room that the options give, and the nearest miss among the pictures tried in it."""

    def __init__(self, options: DrawOptions) -> None:
        assert options.width
        self._options = options
        self.width = options.width
        self.height = options.height or max(_TALLEST, 1.3 * self.width)
        self._largest_text = 0.0

    def room(self, text: float = 8) -> complex:
        """The unscaled size of a picture with a short caption, whose smallest text is `text`."""
        return complex(self.width, self.height) * text / (_ROUNDING * LEAST_TEXT) - 4 * MARGIN - 20j

    def first_that_fits(self, pictures: Iterable[Picture]) -> Picture | None:
        return next(filter(None, map(self._scaled, pictures)), None)

    def _scaled(self, picture: Picture) -> Picture | None:
        """The picture at the largest scale that fits, if its text can then be read."""
        picture = with_places(picture)
        size = picture.size + (2 * MARGIN + 2) * (1 + 1j)  # Graphviz rounds sizes up

        def at(scale: float) -> Picture:
            return replace(picture, printed=PrintSize(self.width, scale))

        def fits(scale: float) -> bool:
            caption = caption_block(at(scale))  # it wraps anew at each scale
            # Graphviz pads a label by 16 across and 8 down.
            width = caption.width + 16 + 2 * MARGIN
            height = size.imag + (caption.height + 8 if caption.height else 0)
            return scale * width <= self.width and scale * height <= self.height

        # Text may grow where the picture is wider than a page's text, as on a slide or a poster.
        most = max(1, self.width / (14.5 * CM))
        if picture.is_points:  # the only text is the caption's, which makes up for any scale
            text = 0
            least = 0.0
            most *= 2
        else:
            font_sizes = re.findall(r'<font point-size="(\d+)', to_pydot(at(1)).to_string())
            text = min(map(int, font_sizes), default=10)
            least = _ROUNDING * LEAST_TEXT / text
        most = min(self.width / size.real, self.height / size.imag, max(most, least))
        scales = (most * 0.99**step for step in (*range(30), *range(30, 150, 10)))
        scale = next(filter(fits, scales), None)
        if scale is None:
            return None
        self._largest_text = max(self._largest_text, scale * text / _ROUNDING)
        return at(scale) if scale >= least else None

    def refusal(self, others: Iterable[Hint], fit: Callable[["Page"], object]) -> RenderError:
        """The error when nothing fits. It names three of the `others` that do, and a size."""
        ways = list(islice(others, 3))
        if wider := self._least_that_fits(lambda options: fit(Page(options))):
            ways.append(_size_hint(wider))
        size = f"{self.width / CM:.3g}"
        if self._options.height is not None:
            size += f" by {self.height / CM:.3g}"
        text = "too small"
        if self._largest_text:
            text = f"{math.floor(10 * self._largest_text) / 10:g} pt"
        fault = (
            f"at {size} cm the text of this picture would be {text}, and it needs {LEAST_TEXT} pt "
            "to be read"
        )
        if not ways:
            return RenderError(fault, "; give it more room, or a shorter show")
        return RenderError(fault, ". It fits with ", *separated(ways, ", or with "))

    def _least_that_fits(self, fits: Callable[[DrawOptions], object]) -> DrawOptions | None:
        """The options for about the least page of this shape that `fits`, if any does."""
        options = self._options

        def at(centimetres: int) -> DrawOptions:
            height = options.height and math.ceil(options.height * centimetres / self.width) * CM
            return replace(options, width=centimetres * CM, height=height)

        # Guess a width that is enough from the nearest miss, and then bisect.
        growth = LEAST_TEXT / (self._largest_text or 1)
        guesses = (math.ceil(spare * growth * self.width / CM) + 1 for spare in (1, 1.5, 2.5))
        high = next((width for width in guesses if width <= 200 and fits(at(width))), None)
        if high is None:
            return None
        low = int(self.width / CM)
        while high - low > max(1, high // 15):
            middle = (low + high) // 2
            if fits(at(middle)):
                high = middle
            else:
                low = middle
        return at(high)


def _size_hint(options: DrawOptions) -> Hint:
    lengths = {"width": options.width, "height": options.height}
    hints = [option(name, f"{points / CM:.0f}cm") for name, points in lengths.items() if points]
    return Hint(", ".join(hints), " ".join(hint.command for hint in hints))


def sized(maker: Maker) -> tuple[Maker, Picture]:
    """The picture, at its printed size if it has one, and its maker, which may be a briefer one."""
    options = maker.drawn.options
    if options.width is None:
        return maker, maker.natural
    page = Page(options)
    is_stepped = isinstance(maker, StepMaker)
    if is_stepped and options.height is None:
        slide = Page(replace(options, height=0.75 * page.width))
        if found := _fit(maker, slide):
            return found
    if found := _fit(maker, page):
        return found

    def fits(other: DrawOptions) -> object:
        drawn = copy.copy(maker.drawn)
        drawn.options = other
        with suppress(StateGraphError):
            return _fit(replace(maker, drawn=drawn), Page(other))
        return None

    others = (hint for hint, other in _smaller(maker) if fits(other))
    raise page.refusal(others, partial(_fit, maker))


def _fit(maker: Maker, page: Page) -> tuple[Maker, Picture] | None:
    natural = maker.natural
    found = page.first_that_fits(chain([natural], _tighter(maker, natural, page.room())))
    while not found and (briefer := maker.drawn.briefer()):
        maker = replace(maker, drawn=briefer)
        found = page.first_that_fits(_tighter(maker, natural, page.room()))
    return (maker, found) if found else None


def _tighter(maker: PictureMaker, natural: Picture, room: complex) -> Iterator[Picture]:
    """Pictures that aim at this room, with all that the `natural` one shows."""
    if maker.scene is None:
        for caption_height in (50j, 100j, 160j):
            yield maker.bars(room - caption_height)
    elif isinstance(natural.layout, BoxLayout):
        layouts = maker.arranger.within(room, natural.layout)
        yield from map(maker.picture, filter(None, layouts))


def _roomier(options: DrawOptions) -> _Alternatives:
    """Those that leave more room at the same width."""
    if options.height is None:
        yield option("height", "24cm"), replace(options, height=24 * CM)
    if options.caption is not False or options.legend:
        bare = replace(options, caption=False, legend=False)
        yield Hint("caption=False, legend=False", "--no-caption --no-legend"), bare


def _smaller(maker: PictureMaker) -> _Alternatives:
    """The same, and then those that show less."""
    options = maker.drawn.options
    has_own_places = not isinstance(options.layout, str)
    yield from _roomier(options)
    if has_own_places:
        yield option("layout", "force"), replace(options, layout="force")
    if isinstance(maker, StepMaker):  # steps need the whole tree
        return
    whole = replace(options, around=None, view="auto")
    if options.view != "solutions":
        yield option("view", "solutions"), replace(whole, view="solutions")
    if options.around is not None and options.radius > 1:
        yield Hint("radius=1", "--radius 1"), replace(options, radius=1)
    if options.labels:
        yield Hint("labels=False", "--no-labels"), replace(options, labels=False)
    yield option("view", "points"), replace(options, view="points")
    if not (has_own_places or maker.drawn.is_search or options.needs_states):
        yield option("view", "layers"), replace(whole, view="layers", layout="auto")


def sized_grid(grid: GridScene) -> tuple[Picture, Sequence[Picture]]:
    """The grid view, at its printed size if it has one, and that of each step of its searches."""
    room = None
    if grid.options.width is None:
        last = grid_picture(grid)
    else:
        room, last = _printed_grid(grid)

    def step(number: int) -> Picture:
        return replace(grid_picture(grid, room, number), printed=last.printed, frame=last.bounds)

    return last, LazyList(grid.last_step + 1, step)


def _printed_grid(grid: GridScene) -> tuple[complex, Picture]:
    def fit(page: Page) -> tuple[complex, Picture] | None:
        for caption_height in (30j, 70j, 130j):
            room = page.room() - caption_height - 2 * _BEYOND_A_GRID
            if found := page.first_that_fits([grid_picture(grid, room)]):
                return room, found
        return None

    page = Page(grid.options)
    if found := fit(page):
        return found
    raise page.refusal([], fit)


def printed_strip(scene: Scene, options: DrawOptions) -> Picture:
    """Rows of as many boards as fit. They shrink only to get three across, or to fit."""
    strip = Strip(scene, labelled=options.labels, tight=True)

    def fit(page: Page) -> Picture | None:
        counts = sorted({strip.columns_in(page.room(text).real - 4) for text in (7, 8, 9)})
        best_first = [n for n in counts if n >= 3] + [n for n in (2, 1) if n in counts]
        layouts = map(strip.in_columns, best_first)
        return page.first_that_fits(captioned(layout, scene, options) for layout in layouts)

    page = Page(options)
    if found := fit(page):
        return found
    raise page.refusal((hint for hint, other in _roomier(options) if fit(Page(other))), fit)
