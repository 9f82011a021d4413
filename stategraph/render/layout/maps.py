"""The panels of a grid view as marks: cells, walls, a path, arrows and words."""

import math
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import pairwise

import numpy as np

from stategraph.render.labels import markup
from stategraph.render.labels.caption import LegendEntry
from stategraph.render.layout.marks import Line, Mark, Patch, Raster, Text
from stategraph.render.layout.placement import MarkLayout
from stategraph.render.scenes.grids import MOST_MARKED, GridScene, Panel
from stategraph.render.scenes.mappings import Lookup
from stategraph.render.style import palette
from stategraph.render.style.formulas import in_unicode
from stategraph.render.style.images import Image
from stategraph.render.style.styles import NO_STYLE, Style
from stategraph.render.style.text import cut_to_fit, one_row
from stategraph.space.links import Mask

_NATURAL = 620 + 620j  # the room for a picture that has no printed size
_MOST_CELL = 32
_MOST_VALUED_CELL = 58  # for a value, with a policy's arrow above it
_LEAST_AIMED_CELL = 26  # that has room for both
_LEAST_AIMED_PIXELS = 7  # along a cell of an image that has an arrow
_GAP = 14  # between panels
_HEADING = 27  # the height of a panel's title and subtitle
_LEAST_HEADED = 130  # the width that those need
_FONT_SIZE = 8
_MOST_ENDS = 200  # starts, or goals, that are marked in one map
_MOST_CORNERS = 4000  # of a path that is a line; a longer one is painted into its cells
_PIXELS = 1500  # along the longer side of a map that is an image, or one for each cell


class Maps:
    """All the panels of a scene, in the rows and columns that make them largest in a room."""

    def __init__(self, scene: GridScene, panels: Sequence[Panel], room: complex | None) -> None:
        self.scene = scene
        self._panels = panels
        self._theme = scene.options.look
        self._heading = _HEADING if any(panel.title for panel in panels) else 0
        options = scene.options
        self.has_values = options.is_about_values or isinstance(options.color, Lookup)
        """The middle of a cell is for its value and its arrow, so other marks keep to its rim."""
        room = room or _NATURAL
        cells = {columns: self._cell_in(room, columns) for columns in range(1, len(panels) + 1)}
        # Maps are easier to compare side by side, which is worth somewhat smaller cells.
        good = [n for n, cell in cells.items() if cell >= 0.7 * max(cells.values())]
        self._columns = min(good, key=lambda n: (-len(panels) % n, abs(n**2 - 1.5 * len(panels))))
        self.cell = cells[self._columns]
        """The length of a cell's side."""
        self.size = self.cell * complex(scene.extent.columns, scene.extent.rows)
        """That of one map."""
        self.are_shapes = len(panels) * len(scene.extent) <= MOST_MARKED
        """Each cell is a shape of its own. Otherwise a map is one image."""
        self.pixels = _PIXELS // max(scene.extent.rows, scene.extent.columns)
        """Along a cell of such an image."""
        has_room = self.are_shapes or self.pixels >= _LEAST_AIMED_PIXELS
        self.aims = scene.aims if has_room else {}
        self._lacks_aims = scene.has_policy and not has_room
        self.font_size = 10 if self.has_values and self.cell > 50 else _FONT_SIZE
        self._words = [self._own_words(panel) for panel in panels]
        self.has_words = self.are_shapes and self._words_fit()
        self.has_corners = self.has_values and self.are_shapes and self.cell >= _LEAST_AIMED_CELL
        """A start or a goal is a letter in the corner of its cell."""

    def _cell_in(self, room: complex, columns: int) -> float:
        extent = self.scene.extent
        rows = math.ceil(len(self._panels) / columns)
        width = (room.real + _GAP) / columns - _GAP
        height = (room.imag + _GAP) / rows - _GAP - self._heading
        if self._heading and columns > 1 and width < _LEAST_HEADED:
            return 0
        most = _MOST_VALUED_CELL if self.has_values else _MOST_CELL
        return max(min(width / extent.columns, height / extent.rows, most), 0.001)

    @staticmethod
    def _own_words(panel: Panel) -> dict[int, str]:
        words = dict(panel.words)
        for cell, style in panel.styles.items():
            label = words.get(cell, "") if style.label is None else style.label
            if style.note and label:
                label = f"{in_unicode(label)}\n{in_unicode(style.note)}"
            words[cell] = label or style.note or ""
        return {cell: cut_to_fit(text, 12, 2)[0] for cell, text in words.items() if text}

    def _words_fit(self) -> bool:
        # A later step of a search has the longest number, and all steps must look alike.
        texts = {text for words in self._words for text in words.values()}
        if self.scene.first.is_search and self.scene.options.labels:
            texts.add(str(self.scene.last_step))
        sizes = [markup.text(text, self.font_size).size for text in texts]
        if self.aims:  # which take the upper half
            sizes = [size + 1j * max(size.imag, _LEAST_AIMED_CELL / 2) for size in sizes]
        return bool(sizes) and all(max(x.real + 1, x.imag + 3) <= self.cell for x in sizes)

    def layout(self) -> MarkLayout:
        marks: list[Mark] = []
        width = max(self.size.real, _LEAST_HEADED if self._heading else 0)
        for number, panel in enumerate(self._panels):
            row, column = divmod(number, self._columns)
            corner = complex(
                column * (width + _GAP), -row * (self.size.imag + self._heading + _GAP)
            )
            marks += _PanelMarks(self, panel, corner).marks(self._words[number])
        return MarkLayout(marks)

    def legend(self) -> list[LegendEntry]:
        """That of the last step serves for all."""
        panels = self.scene.panels
        theme = self._theme
        name = self.scene.first.highlight.name if len(panels) == 1 else "solution"
        entries = {
            "starts": LegendEntry("start", sign="S"),
            "goals": LegendEntry("goal", sign="G"),
            "path": LegendEntry(name, None, "━", theme.path),
            "marked": LegendEntry("highlighted", None, "■", theme.path),
        }
        if self.has_words and not self.has_values:
            entries["starts"] = LegendEntry("start", None, "○", theme.ink)
            entries["goals"] = LegendEntry("goal", None, "◎", theme.ink)
        if self.are_shapes:
            entries["exits"] = LegendEntry("final cell", sign="□")
        used = [x for part, x in entries.items() if any(getattr(each, part) for each in panels)]
        if any(self.aims.values()):
            used.append(LegendEntry("policy", sign="→"))
        if not all(self.aims.values()):
            used.append(LegendEntry("policy's move has no direction", sign="●"))
        return used

    def omissions(self) -> list[str]:
        options = self.scene.options
        styles = (style for panel in self._panels for style in panel.styles.values())
        is_asked = options.show or (options.values and options.labels)
        is_asked = is_asked or any(style.label or style.note for style in styles)
        sentences = (
            ["The cells are too small for words."] if is_asked and not self.has_words else []
        )
        if self._lacks_aims:
            sentences.append("The cells are too small for the policy's arrows.")
        for ends in "starts", "goals":
            if any(len(getattr(panel, ends)) > _MOST_ENDS for panel in self._panels):
                sentences.append(f"The {ends} are too many to mark.")
        return sentences


class _PanelMarks:
    def __init__(self, maps: Maps, panel: Panel, corner: complex) -> None:
        self._maps = maps
        self._panel = panel
        self._corner = corner
        self._cell = maps.cell
        self._theme = maps.scene.options.look
        self._extent = maps.scene.extent
        self._wall_color = maps.scene.wall_color

    def _middle(self, cell: int) -> complex:
        row, column = divmod(cell, self._extent.columns)
        return self._corner + self._cell * complex(column + 0.5, -row - 0.5)

    def _ink(self, cell: int) -> str:
        return palette.ink_on(self._panel.colors[self._panel.shades[cell]])

    def marks(self, words: dict[int, str]) -> Iterator[Mark]:
        maps = self._maps
        panel = self._panel
        middle = self._corner + maps.size.conjugate() / 2
        top = complex(middle.real, self._corner.imag)
        if panel.title:
            yield Text(top + 20j, one_row(panel.title, 24), 10, self._theme.ink, bold=True)
            yield Text(top + 8j, panel.subtitle, _FONT_SIZE, self._theme.soft)
        corners = _corners(panel.path)
        if maps.are_shapes:
            yield from self._cells()
            yield from self._walls()
            yield from self._policy()
        else:
            painted = panel.path if len(corners) > _MOST_CORNERS else []
            yield Raster(middle, maps.size, self._image([*painted, *panel.marked]))
        yield Patch(middle, maps.size, border=self._theme.line)
        if maps.has_words:
            for first, second in pairwise(panel.path):
                yield from self._arrow(first, second, Style(color=self._theme.path, width=1.8))
        elif 1 < len(corners) <= _MOST_CORNERS:
            yield from self._path(list(map(self._middle, corners)))
        for (first, second), style in panel.arrows:
            yield from self._arrow(first, second, style)
        yield from self._ends(panel.starts, "S", self._theme.start)
        yield from self._ends(panel.goals, "G", self._theme.goal)
        for cell, text in words.items() if maps.has_words else ():
            own = panel.styles.get(cell, NO_STYLE).text_color
            ink = own or self._ink(cell)
            lower = 0.27j * self._cell if cell in maps.aims else 0
            yield Text(self._middle(cell) - lower, text, maps.font_size, ink)

    def _policy(self) -> Iterator[Mark]:
        """A frame in each exit, and the arrows."""
        for cell in self._panel.exits:
            size = 0.86 * self._cell * (1 + 1j)
            yield Patch(self._middle(cell), size, None, self._ink(cell), min(self._cell / 30, 0.8))
        has_words = self._maps.has_words
        length = (0.4 if has_words else 0.62) * self._cell
        for cell, aim in self._maps.aims.items():
            middle = self._middle(cell) + 0.15j * self._cell * has_words
            if aim:
                ends = [middle - aim * length / 2, middle + aim * length / 2]
                yield Line(ends, self._ink(cell), length / 16, arrowhead=0.4 * length)
            else:
                yield Patch(middle, length / 4 * (1 + 1j), self._ink(cell), is_round=True)

    def _cells(self) -> Iterator[Mark]:
        panel = self._panel
        size = self._cell * (1 + 1j)
        for cell, shade in enumerate(panel.shades.tolist()):
            fill = panel.colors[shade]
            seam = fill if fill == self._wall_color else palette.mixed(fill, palette.LINE, 0.25)
            yield Patch(self._middle(cell), size, fill, seam, width=0.3)
        outlined = panel.styles | dict.fromkeys(
            panel.marked, Style(color=self._theme.path, width=2)
        )
        for cell, style in outlined.items():
            if style.has_stroke:
                width = 1.2 if style.width is None else style.width
                look = style.color or self._theme.ink, width, style.line or "solid"
                yield Patch(self._middle(cell), size - width * (1 + 1j), None, *look)
        if not self._maps.has_words:
            for ends in panel.branches.tolist():
                if ends[0] != ends[1]:
                    yield Line(list(map(self._middle, ends)), palette.SOFT, self._cell / 25)

    def _walls(self) -> Iterator[Line]:
        width = min(max(self._cell / 9, 0.8), 2.2)
        half = self._cell / 2
        for walls, side in zip(self._panel.walls or (), (1, -1j), strict=False):
            along = (half + width / 2) * side * 1j
            for cell in np.flatnonzero(walls).tolist():
                middle = self._middle(cell) + half * side
                yield Line([middle - along, middle + along], self._wall_color, width)

    def _image(self, in_path_color: list[int]) -> Image:
        from PIL import Image as pillow

        panel = self._panel
        extent = self._extent
        colors = [*panel.colors, self._theme.path, palette.INK, self._wall_color]
        shades = panel.shades.astype(np.min_scalar_type(len(colors)))
        shades[in_path_color] = len(panel.colors)
        has_walls = panel.walls is not None and any(map(np.any, panel.walls))
        times = max(self._maps.pixels, 3 if has_walls else 1)
        shades = shades.reshape(extent.rows, -1).repeat(times, axis=0).repeat(times, axis=1)
        for cell, aim in self._maps.aims.items():
            top, left = (times * place for place in divmod(cell, extent.columns))
            shades[top : top + times, left : left + times][_aim_pixels(aim, times)] = (
                len(colors) - 2
            )
        if panel.walls and has_walls:
            shades[_wall_pixels(*panel.walls, times)] = len(colors) - 1
        table = np.array([list(bytes.fromhex(color[1:])) for color in colors], np.uint8)
        if shades.dtype != np.uint8:
            return Image.of_pixels(pillow.fromarray(table[shades]))
        pixels = pillow.fromarray(shades)
        pixels.putpalette(table.tobytes())
        return Image.of_pixels(pixels)

    def _path(self, points: list[complex]) -> Iterator[Line]:
        """A pale casing parts it from a ground of any colour."""
        width = min(max(self._cell / 4, 1.1), 3)
        yield Line(points, palette.WHITE, 1.7 * width)
        yield Line(points, self._theme.path, width)

    def _arrow(self, first: int, second: int, style: Style) -> Iterator[Mark]:
        """It leaves the middles of its cells free for words."""
        if first == second:
            return
        start, end = self._middle(first), self._middle(second)
        way = (end - start) / abs(end - start)
        spare = (0.3 if self._maps.has_words else 0.15) * self._cell * way
        color = style.color or self._ink(first)
        width = min(1 if style.width is None else style.width, max(self._cell / 8, 1))
        head = min(0.25 * self._cell, 6)
        yield Line([start + spare, end - spare], color, width, style.line or "solid", head)
        if style.label:
            beside = (start + end) / 2 + 7j * way
            yield Text(beside, one_row(style.label, 12), _FONT_SIZE, style.text_color or color)

    def _ends(self, cells: list[int], letter: str, color: str) -> Iterator[Mark]:
        """A letter in a cell's corner, a ring round its words, or else a disc with a letter."""
        for cell in cells if len(cells) <= _MOST_ENDS else ():
            middle = self._middle(cell)
            if self._maps.has_corners:
                corner = middle + (0.43 * self._cell - 5) * (-1 + 1j)
                yield Text(corner, letter, _FONT_SIZE, self._ink(cell), bold=True)
            elif self._maps.has_words and not self._maps.has_values:
                for gap in (2, 6) if letter == "G" else (2,):
                    size = (self._cell - gap) * (1 + 1j)
                    yield Patch(middle, size, None, self._ink(cell), is_round=True)
            else:
                size = max(0.85 * self._cell, 12) * (1 + 1j)
                yield Patch(middle, size, color, palette.WHITE, is_round=True)
                yield Text(middle, letter, _FONT_SIZE, palette.ink_on(color), bold=True)


def _corners(path: list[int]) -> list[int]:
    """The ends of a path, and the cells at which it turns."""
    cells = np.array(path, int)
    cells = cells[np.diff(cells, prepend=-1) != 0]
    turns = np.flatnonzero(np.diff(cells, n=2)) + 1
    return [*cells[:1].tolist(), *cells[turns].tolist(), *cells[1:][-1:].tolist()]


@lru_cache(maxsize=64)
def _aim_pixels(aim: complex, side: int) -> Mask:
    """An arrowhead in a square of pixels, or a dot if the aim is 0."""
    across = np.linspace(-1, 1, side)
    places = across - 1j * across[:, None]
    if not aim:
        return np.asarray(np.abs(places) < 0.35)
    turned = places / aim
    return np.asarray((turned.real > -0.6) & (np.abs(turned.imag) < 0.42 * (0.85 - turned.real)))


def _wall_pixels(right: Mask, below: Mask, times: int) -> Mask:
    """A wall takes the last pixels of its cell, which is so many `times` as wide as a pixel."""
    edge = np.zeros((times, times), np.bool_)
    edge[:, -max(times // 6, 1) :] = True
    return np.asarray(np.kron(right, edge) | np.kron(below, edge.T))
