"""Static pictures at their natural size: a scene, its layout and its caption, joined."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from stategraph.caching import cached_property
from stategraph.errors import RenderError
from stategraph.render.labels.caption import Caption, box_legend, point_legend
from stategraph.render.labels.outcomes import with_dots, with_probabilities
from stategraph.render.layout.arranging import Arranger, textbook_layouts
from stategraph.render.layout.bars import BarLayout, DepthBars
from stategraph.render.layout.maps import Maps
from stategraph.render.layout.picture import Picture, PrintSize
from stategraph.render.layout.placement import BoxLayout, PointLayout
from stategraph.render.layout.strip import Strip
from stategraph.render.layout.strokes import Placed
from stategraph.render.scenes import views
from stategraph.render.scenes.game_timeline import GameTimeline
from stategraph.render.scenes.game_trees import DrawnGameTree
from stategraph.render.scenes.graph_colors import by_status, coloring_of
from stategraph.render.scenes.graphs import DrawnGraph
from stategraph.render.scenes.grids import GridScene
from stategraph.render.scenes.options import DROP_VIEW, DrawOptions
from stategraph.render.scenes.paths import interval_of, path_scene, unconnected_scene
from stategraph.render.scenes.scene import Role, Scene
from stategraph.render.scenes.styling import styled
from stategraph.render.scenes.timeline import Timeline
from stategraph.render.scenes.trees import DrawnTree
from stategraph.render.style.fonts import text_width
from stategraph.render.style.formulas import in_unicode
from stategraph.space.states import LazyList

MOST_UNASKED = 17_000
"""With more nodes plus lines, the default picture is bars. This keeps an SVG under 5 MB."""


def captioned(
    layout: BoxLayout | PointLayout,
    scene: Scene,
    options: DrawOptions,
    legend_of: Scene | None = None,
) -> Picture:
    """The picture of `scene`. Its legend may be that of another scene."""
    if legend_of is None:
        legend_of = scene
    if isinstance(layout, PointLayout):
        if scene.coloring is None and not any(style.fill for style in scene.node_styles):
            default = scene.default_coloring()
            scene = replace(scene, coloring=default and default.in_theme(scene.theme))
        legend = point_legend(legend_of)
    else:
        marks_changes = any(map(layout.boxes.states.changed_tiles, range(len(scene))))
        legend = box_legend(legend_of, marks_changes=marks_changes)
    sentences = [*scene.caption, *layout.omissions(scene)]
    caption = Caption.of(options, scene.title, sentences, legend, scene.coloring)
    return Picture(layout, scene, caption)


@dataclass
class PictureMaker:
    """Makes the picture of a graph or a tree.

    It keeps the scene and the arranger, since `printing` tries many layouts of the same scene.
    """

    drawn: DrawnGraph

    @cached_property
    def natural(self) -> Picture:
        """The picture when no size is asked for."""
        if self.scene is None:
            return self.bars()
        if self.drawn.options.view == "points" and len(self.scene):
            return self.picture(self.arranger.as_points())
        if self.scene.chance and (picture := self._as_in_textbooks()):
            return picture
        return self.picture(self.arranger.arrange())

    @cached_property
    def scene(self) -> Scene | None:
        """That of the view that was asked for, or `None` if the picture is to be bars."""
        view = self._view
        return with_probabilities(view) if view is not None and view.chance else view

    @cached_property
    def _view(self) -> Scene | None:
        options = self.drawn.options
        if options.view == "layers":
            return None
        may_be_bars = options.view == "auto" and options.layout == "auto" and options.around is None
        may_be_bars &= not options.needs_states
        is_color_asked = options.color is not options.values
        most = MOST_UNASKED if may_be_bars and not is_color_asked else views.MOST_ELEMENTS
        try:
            return views.scene_of(self.drawn, most)
        except views.ViewTooLarge as error:
            if may_be_bars:
                return None
            raise views.refusal(self.drawn, error) from None

    def _as_in_textbooks(self) -> Picture | None:
        """The first arrangement of a scene with chance in which every arrow has its own words.

        It takes the place of the usual scene and arranger.
        """
        assert self.scene is not None
        assert self._view is not None
        options = self.drawn.options
        dotted = with_dots(self._view)
        for scene, name in textbook_layouts(self.scene, dotted, options):
            arranger = Arranger(scene, name, labelled=options.labels)
            layout = arranger.arrange()
            if isinstance(layout, PointLayout) or layout.labels.written != options.labels:
                continue
            if name != options.layout and layout.routing and layout.routing.hides_a_line:
                continue
            self.scene = scene
            self.arranger = arranger
            return self.picture(layout)
        return None

    @cached_property
    def arranger(self) -> Arranger:
        assert self.scene is not None
        options = self.drawn.options
        return Arranger(self.scene, options.layout, labelled=options.labels)

    def picture(self, layout: BoxLayout | PointLayout) -> Picture:
        """The scene in one of its layouts."""
        assert self.scene is not None
        return self._captioned(layout, self.scene)

    def _captioned(
        self, layout: BoxLayout | PointLayout, scene: Scene, legend_of: Scene | None = None
    ) -> Picture:
        picture = captioned(layout, scene, self.drawn.options, legend_of)
        if self.drawn.brevity:
            return replace(picture, caption=picture.caption.with_inline_title())
        return picture

    def bars(self, room: complex | None = None) -> Picture:
        """The layers view. Unless it was asked for or must fit a `room`, the path is beside it."""
        drawn = self.drawn
        options = drawn.options
        arrays = drawn.arrays
        asked = coloring_of(drawn, np.arange(len(arrays)), options.color)
        colors = (asked or by_status(drawn)).in_theme(options.look)
        bars = DepthBars(arrays.depth if arrays.starts else drawn.depths, colors, arrays.goal, room)
        nouns = "classes" if arrays.decoder.keyed else f"{drawn.noun}s"
        sentences = [*drawn.summary(), bars.sentence(nouns)]
        if not arrays.starts:
            sentences.append("There is no start, so depth counts from the graph's sources.")
        strip = None
        scene = styled(unconnected_scene(), options)
        legend = []
        path = drawn.highlight.path
        if path and options.view == "auto" and room is None and not drawn.is_bidirectional:
            labels = [arrays.table[label] for label in arrays.moves.labels[path]]
            solved = bool(arrays.goal[drawn.highlight.nodes[-1]])
            scene, stops = path_scene(labels, drawn.show_on_path(), solved=solved, most=36)
            scene = styled(scene, options)
            interval = interval_of(stops)
            strip = Strip(scene, labelled=options.labels).in_shape(1, corner=bars.size.real + 24)
            thinned = f", one board in {interval:,}" if interval > 1 else ""
            sentences.append(f"Beside them is the {drawn.highlight.name}{thinned}.")
            sentences += strip.omissions(scene)
            legend = captioned(strip, scene, options).caption.legend
        explained = colors if asked or len(colors.used_names()) > 1 else None
        caption = Caption.of(options, drawn.title, sentences, legend, explained)
        return Picture(BarLayout(bars, strip), scene, caption)


@dataclass
class StepMaker(PictureMaker):
    """Makes the pictures of a search, step by step. Its `picture` is that of the last step."""

    drawn: DrawnTree | DrawnGameTree

    def __post_init__(self) -> None:
        if self.scene is None or len(self.scene) < len(self.drawn.arrays):
            raise RenderError("steps need the whole tree; ", DROP_VIEW, ", or limit the search")
        self._timeline: Timeline | GameTimeline
        if isinstance(self.drawn, DrawnTree):
            self._timeline = Timeline(self.drawn)
        else:
            self._timeline = GameTimeline(self.drawn, self.scene)
            self.scene = self._timeline.widest()
        self._whole = self.scene

    def picture(self, layout: BoxLayout | PointLayout) -> Picture:
        return self._step(layout, self._timeline.last_step)

    def _step(self, layout: BoxLayout | PointLayout, number: int) -> Picture:
        # Every step has the same legend, with all the roles that any of them may show.
        roles = self._whole.roles | (Role.FOCUS | Role.OPEN).value
        legend_of = replace(self._whole, roles=roles, focus_name="this step")
        scene = self._timeline.scene_at(self._whole, number)
        if scene.is_game and isinstance(layout, BoxLayout):
            layout = layout.reworded(scene)
        return self._captioned(layout, scene, legend_of)

    def steps(self, last: Picture) -> Sequence[Picture]:
        """The pictures that lead up to that of the last step, all of its size."""
        layout = last.layout
        assert isinstance(layout, BoxLayout | PointLayout)
        frame = layout.bounds if isinstance(layout, PointLayout) or layout.placed else None

        def step(number: int) -> Picture:
            return replace(self._step(layout, number), printed=last.printed, frame=frame)

        return LazyList(self._timeline.last_step + 1, step)


def grid_picture(grid: GridScene, room: complex | None = None, step: int | None = None) -> Picture:
    """The grid view, in a `room` if it has a printed size. A search may be at an earlier `step`."""
    options = grid.options
    maps = Maps(grid, grid.panels if step is None else grid.panels_after(step), room)
    sentences = [*grid.summary(), *maps.omissions()]
    if step is not None:
        sentences = [f"Step {step:,} of {grid.last_step:,}." if step else "The start."]
    caption = Caption.of(options, grid.first.title, sentences, maps.legend(), grid.coloring)
    return Picture(maps.layout(), replace(unconnected_scene(), theme=options.look), caption)


def strip_steps(strip: Picture, options: DrawOptions) -> Sequence[Picture]:
    """A picture for each state of a strip, with the move that led to it."""
    layout = strip.layout
    scene = strip.scene
    assert isinstance(layout, BoxLayout)
    captions = [""] * (len(scene.moves) + 1)
    for arrow in layout.labels.arrows:
        for text, moves in arrow.texts.items():
            for move in moves:
                captions[move + 1] = in_unicode(text).replace("\n", " ")
    if len(captions) > len(scene):  # the last move closes a loop
        captions[-1] = f"{captions[-1]}, and round again".lstrip(", ")
    # All have one size, which holds the largest box and the longest caption.
    sizes = layout.boxes.rooms
    corner = complex(sizes.real.max(), sizes.imag.max()) / 2 + 2 + 2j
    longest = max(text_width(line, 10) for line in (*captions, options.title or ""))
    width = max(2 * corner.real + 12, min(longest, 300) + 28)
    printed = strip.printed or PrintSize(width, scale=1)

    def step(number: int) -> Picture:
        node = int(scene.moves.targets[number - 1]) if number else 0
        alone = layout.at(Placed({node: 0j}, []), scene)
        caption = Caption.of(options, scene.title, [captions[number]], [], None)
        return Picture(alone, scene, caption, printed, frame=(-corner, corner))

    return LazyList(len(captions), step)
