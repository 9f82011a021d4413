"""A layout with its caption and its scale: what every writer is given."""

import math
from dataclasses import dataclass
from typing import NamedTuple

from stategraph.render.labels.caption import SIZE, Caption
from stategraph.render.layout.bars import BarLayout
from stategraph.render.layout.placement import BoxLayout, PointLayout
from stategraph.render.scenes.scene import Scene

AnyLayout = BoxLayout | PointLayout | BarLayout

MARGIN = 2
"""Around a picture that has a printed size, in its own points."""


class Print(NamedTuple):
    """How a picture goes on paper."""

    width: float
    """In points, once it is scaled."""
    scale: float


@dataclass(frozen=True, eq=False)
class Picture:
    layout: AnyLayout
    scene: Scene | None
    """For bars, that of the path beside them. Its roles may differ from those laid out."""
    caption: Caption
    printed: Print | None = None
    frame: tuple[complex, complex] | None = None
    """Two corners that the picture reaches to, so that all of a series have one size."""

    @property
    def size(self) -> complex:
        """About how large it is, without its caption and before it is scaled."""
        if isinstance(self.layout, BoxLayout) and not self.layout.placed:
            return self.layout.size
        low, high = self.frame or self.layout.bounds
        return high - low

    @property
    def lettering(self) -> float:
        """How much larger a big picture's caption must be, to be read when the whole is in view."""
        if self.printed:
            # Points shrink freely, and their caption makes up for it. Graphviz's sizes are whole.
            is_points = isinstance(self.layout, PointLayout)
            return math.ceil(8 / (self.printed.scale if is_points else 1)) / SIZE
        return round(min(max(1, self.size.real / 640, self.size.imag / 720), 3), 1)

    @property
    def caption_width(self) -> float:
        if self.printed:
            return self.printed.width / self.printed.scale - 2 * MARGIN - 18
        return min(max(self.size.real, 330 * self.lettering), 760 * self.lettering)
