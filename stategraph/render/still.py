"""From a graph, a tree or a path to its still picture, at its natural size."""

import dataclasses
from collections.abc import Sequence

import numpy as np

from stategraph.caching import cached_property
from stategraph.errors import RenderError
from stategraph.render.labels.caption import Caption, Key, box_keys, point_keys
from stategraph.render.layout.arranging import Arranger
from stategraph.render.layout.bars import BarLayout, DepthBars
from stategraph.render.layout.picture import Picture, Print
from stategraph.render.layout.placement import BoxLayout, PointLayout
from stategraph.render.layout.strip import Strip
from stategraph.render.layout.strokes import Placed
from stategraph.render.scenes import views
from stategraph.render.scenes.graphs import DrawnGraph
from stategraph.render.scenes.options import DROP_VIEW, DrawOptions
from stategraph.render.scenes.paths import path_scene
from stategraph.render.scenes.scene import Role, Scene
from stategraph.render.scenes.trees import DrawnTree
from stategraph.render.style.fonts import text_width
from stategraph.space.states import LazyList

MOST_UNASKED = 17_000  # nodes plus lines; it keeps an SVG under 5 MB


def captioned(
    layout: BoxLayout | PointLayout, scene: Scene, options: DrawOptions, legend: Scene | None = None
) -> Picture:
    """The picture of `scene`, with a legend for all that `legend` has."""
    legend = scene if legend is None else legend
    if isinstance(layout, PointLayout):
        scene = dataclasses.replace(scene, coloring=scene.coloring or scene.shading())
        keys = point_keys(legend)
        omissions = layout.omissions(scene)
    else:
        changes = any(map(layout.boxes.states.changed_cells, range(len(scene))))
        keys = box_keys(legend, changes=changes)
        omissions = layout.omissions(scene)
    sentences = [*scene.caption, *omissions]
    return Picture(layout, scene, Caption.of(options, scene.title, sentences, keys, scene.coloring))


class Still:
    """The pictures of a graph or a tree. With `stepped`, they are to show a search's course."""

    def __init__(self, drawn: DrawnGraph, *, stepped: bool = False) -> None:
        self.drawn = drawn
        self.options = drawn.options
        self.is_stepped = stepped
        if stepped and (self.scene is None or len(self.scene) < len(drawn.arrays)):
            raise RenderError("steps need the whole tree; ", DROP_VIEW, ", or limit the search")

    def terser(self) -> "Still | None":
        drawn = self.drawn.terser()
        return Still(drawn, stepped=self.is_stepped) if drawn else None

    @cached_property
    def scene(self) -> Scene | None:
        """`None` for the bars of the layers view."""
        options = self.options
        if options.view == "layers":
            return None
        free = options.view == "auto" and options.layout == "auto" and options.around is None
        most = MOST_UNASKED if free and options.color is None else views.MOST
        try:
            return views.scene_of(self.drawn, most)
        except views.ViewTooLarge as error:
            if free:
                return None
            raise views.refusal(self.drawn, error) from None

    @cached_property
    def arranger(self) -> Arranger:
        assert self.scene is not None
        return Arranger(self.scene, self.options.layout, labelled=self.options.labels)

    @cached_property
    def natural(self) -> Picture:
        if self.scene is None:
            return self.bars()
        as_points = self.options.view == "points" and len(self.scene)
        return self.picture(self.arranger.as_points() if as_points else self.arranger.arrange())

    def picture(self, layout: BoxLayout | PointLayout) -> Picture:
        """For a search's course, that of its last step."""
        assert self.scene is not None
        if not self.is_stepped:
            return self._captioned(layout, self.scene, self.scene)
        assert isinstance(self.drawn, DrawnTree)
        return self._step(layout, self.drawn.last_step)

    def _step(self, layout: BoxLayout | PointLayout, number: int) -> Picture:
        drawn = self.drawn
        scene = self.scene
        assert isinstance(drawn, DrawnTree) and scene is not None
        roles = scene.roles | (Role.FOCUS | Role.OPEN).value
        legend = dataclasses.replace(scene, roles=roles, focus_name="this step")
        return self._captioned(layout, drawn.at_step(scene, number), legend)

    def _captioned(self, layout: BoxLayout | PointLayout, scene: Scene, legend: Scene) -> Picture:
        picture = captioned(layout, scene, self.options, legend)
        caption = picture.caption.run_in() if self.drawn.terse else picture.caption
        return dataclasses.replace(picture, caption=caption)

    def steps(self, last: Picture) -> Sequence[Picture]:
        """The pictures that lead up to that of the last step, all of its size."""
        layout = last.layout
        assert isinstance(self.drawn, DrawnTree) and not isinstance(layout, BarLayout)
        frame = layout.bounds if isinstance(layout, PointLayout) or layout.placed else None

        def step(number: int) -> Picture:
            return dataclasses.replace(
                self._step(layout, number), printed=last.printed, frame=frame
            )

        return LazyList(self.drawn.last_step + 1, step)

    def bars(self, room: complex | None = None) -> Picture:
        """The layers view. Unless it was asked for or must fit a `room`, the path is beside it."""
        drawn = self.drawn
        options = self.options
        arrays = drawn.arrays
        path = drawn.highlight.path
        depths = arrays.depth if arrays.starts else drawn.depths
        asked = drawn.coloring(np.arange(len(arrays)), options.color)
        colors = asked or views.by_status(drawn)
        bars = DepthBars(depths, colors, arrays.goal, *[room] if room else [])
        nouns = "nodes" if drawn.search else "classes" if arrays.decoder.keyed else "states"
        sentences = [*drawn.summary(), bars.sentence(nouns)]
        if not arrays.starts:
            sentences.append("There is no start, so depth counts from the graph's sources.")
        strip = None
        scene = None
        keys = list[Key]()
        if path and options.view == "auto" and not (room or drawn.two_sided):
            labels = [arrays.table[label] for label in arrays.moves.labels[path]]
            solved = bool(arrays.goal[arrays.moves.targets[path[-1]]])
            scene, stride = path_scene(labels, drawn.shown_on_path(), goal=solved, most=36)
            strip = Strip(scene, labelled=options.labels).in_shape(1, bars.size.real + 24)
            some = f", one board in {stride:,}" * (stride > 1)
            sentences += [f"Beside them is the {drawn.highlight.name}{some}."]
            sentences += strip.omissions(scene)
            keys = captioned(strip, scene, options).caption.keys
        legend = colors if asked or len(colors.used_names()) > 1 else None
        caption = Caption.of(options, drawn.title, sentences, keys, legend)
        return Picture(BarLayout(bars, strip), scene, caption)


def boards_one_by_one(strip: Picture, options: DrawOptions) -> Sequence[Picture]:
    """A picture for each state of a strip, with the move that led to it."""
    layout = strip.layout
    scene = strip.scene
    assert isinstance(layout, BoxLayout) and scene is not None
    sizes = layout.boxes.sizes
    corner = complex(sizes.real.max(), sizes.imag.max()) / 2 + 2 + 2j
    moves = [""] * max(len(scene.moves) + 1, len(scene))
    for arrow in layout.labels.arrows:
        for text, numbers in arrow.texts.items():
            for number in numbers:
                moves[number + 1] = text.replace("\n", " ")
    if len(moves) > len(scene):
        moves[-1] = f"{moves[-1]}, and round again".lstrip(", ")
    words = max(text_width(line, 10) for line in (*moves, options.title or ""))
    printed = strip.printed or Print(max(2 * corner.real + 12, min(words, 300) + 28), 1)

    def board(step: int) -> Picture:
        node = int(scene.moves.targets[step - 1]) if step else 0
        caption = Caption.of(options, scene.title, [moves[step]], [], None)
        return Picture(
            layout.at(Placed({node: 0j}, [])), scene, caption, printed, (-corner, corner)
        )

    return LazyList(len(moves), board)
