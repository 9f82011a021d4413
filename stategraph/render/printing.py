"""Pictures for a printed size: the most natural layout whose text can still be read there."""

import copy
import dataclasses
import math
import re
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress

from stategraph.errors import Hint, RenderError, StateGraphError, option
from stategraph.render.layout.picture import MARGIN, Picture, Print
from stategraph.render.layout.placement import BoxLayout, PointLayout
from stategraph.render.layout.strip import Strip
from stategraph.render.scenes.options import CM, DrawOptions
from stategraph.render.scenes.scene import Scene
from stategraph.render.still import Still, captioned
from stategraph.render.writers.dot.caption import caption_block
from stategraph.render.writers.dot.picture import to_pydot, with_places

LEAST_TEXT = 7  # points
_SAFELY = 1.01  # for what Graphviz rounds
_TALLEST = 19 * CM  # the text of a page in LaTeX


class Page:
    """The room that the options give, and the nearest miss among the pictures tried in it."""

    def __init__(self, width: float, height: float | None) -> None:
        self.width, self.height = width, height or max(_TALLEST, 1.3 * width)
        # Text may grow where the picture is wider than a page's text, as on a slide or a poster.
        self._most_scale = max(1, width / (14.5 * CM))
        self._nearest = 0.0

    def room(self, text: float = 8) -> complex:
        """For a picture whose smallest text has this size, and a short caption."""
        return complex(self.width, self.height) * text / (_SAFELY * LEAST_TEXT) - 4 * MARGIN - 20j

    def first(self, pictures: Iterable[Picture]) -> Picture | None:
        return next(filter(None, map(self._printed, pictures)), None)

    def _printed(self, picture: Picture) -> Picture | None:
        """The picture at the largest scale that fits, if its text can then be read."""
        picture = with_places(picture)
        is_points = isinstance(picture.layout, PointLayout)
        size = picture.size + (2 * MARGIN + 2) * (1 + 1j)  # Graphviz rounds sizes up

        def at(scale: float) -> Picture:
            return dataclasses.replace(picture, printed=Print(self.width, scale))

        def fits(scale: float) -> bool:  # the caption wraps anew at each scale
            below = caption_block(at(scale))
            wide = below.width + 16 + 2 * MARGIN  # Graphviz pads a label by 16 and by 8
            high = size.imag + (below.height + 8) * bool(below.height)
            return scale * wide <= self.width and scale * high <= self.height

        sizes = re.findall(r'<font point-size="(\d+)', to_pydot(at(1)).to_string())
        text = min(map(int, sizes), default=10)
        least = 0 if is_points else _SAFELY * LEAST_TEXT / text
        most = max(self._most_scale * (1 + is_points), least)
        most = min(self.width / size.real, self.height / size.imag, most)
        scales = (most * 0.99**step for step in (*range(30), *range(30, 150, 10)))
        if (scale := next(filter(fits, scales), None)) is None:
            return None
        self._nearest = max(self._nearest, scale * text * (not is_points) / _SAFELY)
        return at(scale) if scale >= least else None

    def refusal(self, options: DrawOptions, ways: list[Hint]) -> RenderError:
        high = f" by {self.height / CM:.3g}" * (options.height is not None)
        parts = [part for way in ways for part in (", or with ", way)][1:]
        text = f"{math.floor(10 * self._nearest) / 10:g} pt" if self._nearest else "too small"
        return RenderError(
            f"at {self.width / CM:.3g}{high} cm the text of this picture would be {text}, and "
            f"it needs {LEAST_TEXT} pt to be read",
            *([". It fits with ", *parts] if parts else ["; give it more room, or a shorter show"]),
        )

    def wider(self, options: DrawOptions, fits: Callable[[DrawOptions], object]) -> list[Hint]:
        """The options for about the least room that `fits`, if any does."""

        def at(centimetres: int) -> DrawOptions:
            height = options.height and math.ceil(options.height * centimetres / self.width) * CM
            return dataclasses.replace(options, width=centimetres * CM, height=height)

        low = int(self.width / CM)
        more = LEAST_TEXT / (self._nearest or 1)
        tries = (math.ceil(each * self.width / CM) + 1 for each in (more, 1.5 * more, 2.5 * more))
        if (high := next((size for size in tries if size <= 200 and fits(at(size))), None)) is None:
            return []
        while high - low > max(1, high // 15):
            middle = (low + high) // 2
            low, high = (low, middle) if fits(at(middle)) else (middle, high)
        return [_size(at(high))]


def _size(options: DrawOptions) -> Hint:
    lengths = {"width": options.width, "height": options.height}.items()
    hints = [option(name, f"{points / CM:.0f}cm") for name, points in lengths if points]
    return Hint(", ".join(hints), " ".join(h.command for h in hints))


def _page(options: DrawOptions) -> Page:
    assert options.width
    return Page(options.width, options.height)


def printed(still: Still) -> tuple[Still, Picture]:
    """The picture, with the `Still` that made it, which may be a terser one."""
    options = still.options
    page = _page(options)
    slide = [Page(page.width, 0.75 * page.width)] * (still.is_stepped and options.height is None)
    for each in (*slide, page):
        if found := _fit(still, each):
            return found
    ways = [hint for hint, other in _smaller(still) if _fits(still, other)][:3]
    raise page.refusal(options, ways + page.wider(options, lambda other: _fits(still, other)))


def _fit(first: Still, page: Page) -> tuple[Still, Picture] | None:
    still: Still | None = first
    natural = first.natural.layout
    while still:
        pictures: list[Iterable[Picture]] = [[first.natural]] * (still is first)
        if still.scene is None:
            pictures.append(still.bars(page.room() - below) for below in (50j, 100j, 160j))
        elif isinstance(natural, BoxLayout):
            layouts = still.arranger.within(page.room(), labelled=natural.labels.written)
            pictures.append(map(still.picture, filter(None, layouts)))
        if found := page.first(picture for some in pictures for picture in some):
            return still, found
        still = still.terser()
    return None


def _roomier(options: DrawOptions) -> Iterator[tuple[Hint, DrawOptions]]:
    """Other options that leave more room at the same width, each with how to ask for it."""
    if options.height is None:
        yield option("height", "24cm"), dataclasses.replace(options, height=24 * CM)
    if options.caption is not False or options.legend:
        bare = dataclasses.replace(options, caption=False, legend=False)
        yield Hint("caption=False, legend=False", "--no-caption --no-legend"), bare


def _smaller(still: Still) -> Iterator[tuple[Hint, DrawOptions]]:
    """The same, and then those that show less."""
    options = still.options
    drawn = still.drawn
    yield from _roomier(options)
    if not isinstance(options.layout, str):
        yield option("layout", "force"), dataclasses.replace(options, layout="force")
    if still.is_stepped:
        return
    whole = dataclasses.replace(options, around=None, view="auto")
    if options.view != "solutions":
        yield option("view", "solutions"), dataclasses.replace(whole, view="solutions")
    if options.around is not None and options.radius > 1:
        yield Hint("radius=1", "--radius 1"), dataclasses.replace(options, radius=1)
    if options.labels:
        yield Hint("labels=False", "--no-labels"), dataclasses.replace(options, labels=False)
    yield option("view", "points"), dataclasses.replace(options, view="points")
    if isinstance(options.layout, str) and not drawn.search:
        yield option("view", "layers"), dataclasses.replace(whole, view="layers", layout="auto")


def _fits(still: Still, options: DrawOptions) -> bool:
    drawn = copy.copy(still.drawn)
    drawn.options = options
    with suppress(StateGraphError):
        return bool(_fit(Still(drawn, stepped=still.is_stepped), _page(options)))
    return False


def printed_strip(scene: Scene, options: DrawOptions) -> Picture:
    """Rows of as many boards as fit. They shrink only to get three across, or to fit."""
    strip = Strip(scene, labelled=options.labels, tight=True)

    def fit(page: Page) -> Picture | None:
        widths = (page.room(text).real - 4 for text in (7, 8, 9))
        counts = sorted(set(map(strip.columns_in, widths)), key=lambda n: n if n > 2 else 99 - n)
        return page.first(captioned(strip.in_columns(n), scene, options) for n in counts)

    if found := fit(page := _page(options)):
        return found
    ways = [hint for hint, other in _roomier(options) if fit(_page(other))]
    raise page.refusal(options, ways + page.wider(options, lambda other: fit(_page(other))))
