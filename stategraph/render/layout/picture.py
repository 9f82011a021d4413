"""A layout with its caption and its scale: what every writer is given."""

import math
from dataclasses import dataclass
from typing import NamedTuple

from stategraph.render.geometry import Bounds
from stategraph.render.labels.caption import FONT_SIZE, Caption
from stategraph.render.layout.bars import BarLayout
from stategraph.render.layout.placement import BoxLayout, MarkLayout, PointLayout
from stategraph.render.scenes.scene import Scene

MARGIN = 2
"""Around a picture that has a printed size, in its own points."""


class PrintSize(NamedTuple):
    """How a picture goes on paper."""

    width: float
    """In points, once it is scaled."""
    scale: float


@dataclass(frozen=True, eq=False)
class Picture:
    layout: BoxLayout | PointLayout | BarLayout | MarkLayout
    scene: Scene
    """For bars, that of the path beside them, if any. Its roles may differ from those laid out."""
    caption: Caption
    printed: PrintSize | None = None
    frame: Bounds | None = None
    """The picture reaches this far, so that all of a series have one size."""

    @property
    def is_points(self) -> bool:
        return isinstance(self.layout, PointLayout)

    @property
    def boxes(self) -> BoxLayout | None:
        """The layout if it is boxes, or the path that is beside its bars."""
        if isinstance(self.layout, BarLayout):
            return self.layout.strip
        return self.layout if isinstance(self.layout, BoxLayout) else None

    @property
    def bounds(self) -> Bounds:
        return self.frame or self.layout.bounds

    @property
    def size(self) -> complex:
        """About how large it is, without its caption and before it is scaled."""
        if isinstance(self.layout, BoxLayout) and not self.layout.placed:
            return self.layout.size
        low, high = self.bounds
        return high - low

    @property
    def caption_scale(self) -> float:
        """How much larger a big picture's caption must be, to be read when the whole is in view."""
        if self.printed:
            # Points shrink freely, and their caption makes up for it. Graphviz's sizes are whole.
            scale = self.printed.scale if self.is_points else 1
            return math.ceil(8 / scale) / FONT_SIZE
        return round(min(max(1, self.size.real / 640, self.size.imag / 720), 3), 1)

    @property
    def caption_width(self) -> float:
        if self.printed:
            return self.printed.width / self.printed.scale - 2 * MARGIN - 18
        return min(max(self.size.real, 330 * self.caption_scale), 760 * self.caption_scale)
