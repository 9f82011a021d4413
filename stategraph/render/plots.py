"""Charts of a graph, by matplotlib."""

from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING, Literal, get_args

import numpy as np

from stategraph.analysis.chance.policies import GivenPolicy
from stategraph.analysis.goals import distance_to_goal
from stategraph.analysis.structure import component_labels, degree_arrays
from stategraph.engines.sources import Source
from stategraph.errors import RenderError, RenderOptionError, check_choice, option
from stategraph.files import FileName, replacing
from stategraph.model.definition import Goal, Start
from stategraph.model.freezing import S
from stategraph.model.text import brief, counted
from stategraph.render.courses import Course
from stategraph.render.diagram import format_of
from stategraph.render.geometry import Floats
from stategraph.render.scenes.sources import arrays_of
from stategraph.render.style import palette
from stategraph.render.style.text import fitted
from stategraph.render.writers.dot.graphviz import ImageFormat
from stategraph.space.arrays import Arrays

if TYPE_CHECKING:
    from matplotlib.axes import Axes

PlotKind = Literal["layers", "degrees", "goal_distances", "components", "distribution"]

_MOST_BARS = 200
Chart = tuple[Callable[["Axes"], None], str]
"""A function that draws on axes, and a note on what it leaves out."""


def plot(
    graph: Source[S],
    kind: PlotKind,
    *,
    steps: int | None = None,
    time: float | None = None,
    policy: GivenPolicy[S] | None = None,
    ax: "Axes | None" = None,
    start: Start[S] | None = None,
    goal: Goal[S] | None = None,
) -> "Axes":
    """Chart how a graph's states are distributed, with matplotlib.

    Parameters
    ----------
    graph
        A `Problem`, which is explored first; a `StateGraph`; or any networkx graph.
    kind
        What the bars count: the states at each depth (``"layers"``), with each in-degree and
        out-degree (``"degrees"``), at each least cost to a goal (``"goal_distances"``), or in
        each of the 50 largest strong components (``"components"``). ``"distribution"`` has lines
        instead: the probabilities of the likeliest states over time, and the sum of the others.
    steps, time, policy
        For ``"distribution"``, as for the function `distribution`.
    ax
        The axes to draw on. By default, those of a new pyplot figure.
    start, goal
        For a networkx graph, or in place of those of a problem or a `StateGraph`.

    Returns
    -------
    matplotlib.axes.Axes
        The axes, whose title says what the chart leaves out.

    Raises
    ------
    RenderError
        If `kind` or `ax` is not one of the above. It is also a `ValueError`.
    ModelError
        If the chart needs a start or a goal, and the graph has none; or as for `distribution`.
    LimitError
        If the graph is truncated and `kind` is not ``"layers"``, since the bars would be
        guesses; or if a problem has too many states to explore.

    Examples
    --------
    >>> from matplotlib.figure import Figure
    >>> import stategraph as sg
    >>> from stategraph.puzzles import farmer
    >>> ax = sg.plot(farmer(), "layers", ax=Figure().subplots())
    >>> [int(bar.get_height()) for bar in ax.patches]
    [1, 1, 1, 2, 2, 1, 1, 1]
    """
    from matplotlib.ticker import MaxNLocator, StrMethodFormatter

    check_choice("kind", kind, get_args(PlotKind), RenderOptionError)
    if ax is not None and not hasattr(ax, "bar"):
        raise RenderOptionError(f"ax must be one matplotlib Axes, not {brief(ax)}")
    # Any error comes before a figure is opened.
    if kind == "distribution":
        course = Course(graph, steps, time, policy, start, goal)
        arrays = course.arrays
        chart: Callable[[Axes], None] = course.draw
        note = course.note
    else:
        for name, value in {"steps": steps, "time": time, "policy": policy}.items():
            if value is not None:
                raise RenderOptionError(option(name), " applies only to a plot of the distribution")
        arrays = arrays_of(graph, start, goal)
        if arrays.truncated and kind != "layers":
            raise arrays.unknown(f"the {kind.replace('_', ' ')}")
        chart, note = _CHARTS[kind](arrays)
    if ax is None:
        from matplotlib import pyplot

        ax = pyplot.subplots(figsize=(6.4, 3.8), layout="constrained")[1]
    ax.set_ylabel("classes of states" if arrays.decoder.keyed else "states")
    ax.yaxis.set_major_locator(MaxNLocator("auto", integer=True, steps=[1, 2, 5, 10]))
    ax.yaxis.set_major_formatter(StrMethodFormatter("{x:,.0f}"))
    ax.xaxis.set_major_locator(MaxNLocator(integer=True, min_n_ticks=1, steps=[1, 2, 5, 10]))
    ax.spines[["top", "right"]].set_visible(False)
    ax.grid(axis="y", color="#e6e6e6")
    ax.set_axisbelow(True)
    chart(ax)
    lines = [*fitted(str(arrays.provenance.name or ""), 60, 2)[0], note]
    ax.set_title("\n".join(filter(None, lines)), loc="left", fontsize=10, parse_math=False)
    return ax


def save_plot(
    graph: Source[S],
    kind: PlotKind,
    path: FileName,
    *,
    steps: int | None = None,
    time: float | None = None,
    policy: GivenPolicy[S] | None = None,
    start: Start[S] | None = None,
    goal: Goal[S] | None = None,
) -> None:
    """Write a `plot` to a file. It needs no display.

    Parameters
    ----------
    graph, kind, steps, time, policy, start, goal
        As for `plot`.
    path
        Its extension picks the format: ``.svg``, ``.png`` or ``.pdf``.

    Raises
    ------
    RenderError
        If the extension is another, or the file cannot be written. The errors of `plot` apply too.

    Examples
    --------
    >>> import os, tempfile
    >>> from stategraph.puzzles import farmer
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     save_plot(farmer(), "degrees", os.path.join(folder, "degrees.svg"))
    ...     os.listdir(folder)
    ['degrees.svg']
    """
    from matplotlib.figure import Figure

    ending = format_of(path, get_args(ImageFormat))
    figure = Figure(figsize=(6.4, 3.8), layout="constrained")
    ax = figure.subplots()
    plot(graph, kind, steps=steps, time=time, policy=policy, ax=ax, start=start, goal=goal)
    with replacing(path, RenderError) as scratch:
        figure.savefig(scratch, format=ending, dpi=150)


def _histogram(values: Floats, across: str, ax: "Axes") -> None:
    """A bar for each whole value, or for each of some equal spans."""
    ax.set_xlabel(across)
    whole = bool((values % 1 == 0).all())
    if len(values) and whole and values.max() < _MOST_BARS:
        counts = np.bincount(values.astype(np.int32))
        ax.bar(np.arange(len(counts)), counts, 0.85, color=palette.PLAIN)
    elif len(values):
        # A round span that gives at most 60 bars.
        least = (values.max() or 1) / 60
        spans = 10 ** np.floor(np.log10(least)) * np.array([1, 2, 5, 10])
        span = spans[spans >= least][0]
        counts = np.bincount(np.floor(values / span + 1e-9).astype(np.int32))
        ax.bar(
            np.arange(len(counts)) * span, counts, 0.85 * span, align="edge", color=palette.PLAIN
        )
        ax.set_xlabel(f"{across}, in spans of {span:,g}")
        ax.locator_params(axis="x", integer=whole)


def _layers(arrays: Arrays) -> Chart:
    arrays.need_starts()
    depths = arrays.depth[arrays.depth >= 0]
    notes = []
    waiting = arrays.depth[arrays.open & (arrays.depth >= 0)]
    if len(waiting):
        notes.append(f"Truncated: depths beyond {waiting.min():,} may hold more.")
    if len(depths) < len(arrays):
        notes.append(f"Left out: {len(arrays) - len(depths):,} with no depth.")
    return partial(_histogram, depths, "depth (moves from the start)"), " ".join(notes)


def _goal_distances(arrays: Arrays) -> Chart:
    distances = distance_to_goal(arrays)
    finite = distances[np.isfinite(distances)]
    doomed = len(distances) - len(finite)
    note = f"Left out: {doomed:,} doomed, of {len(distances):,}." if doomed else ""
    return partial(_histogram, finite, "distance to a goal (least cost)"), note


def _degrees(arrays: Arrays) -> Chart:
    sides = ("in-degree", "#004488", -0.2), ("out-degree", "#eecc66", 0.2)
    both = zip(degree_arrays(arrays), sides, strict=True)

    def chart(ax: "Axes") -> None:
        for degrees, (name, color, shift) in both:
            values, counts = np.unique(degrees, return_counts=True)
            ax.bar(values + shift, counts, 0.4, label=name, color=color, ec=palette.INK, lw=0.4)
        ax.set_xlabel("degree (edges)")
        ax.margins(y=0.18)
        ax.legend(frameon=False, ncols=2, loc="upper right")

    return chart, ""


def _components(arrays: Arrays) -> Chart:
    sizes = np.bincount(component_labels(arrays))
    shown, rest = np.split(sizes, [50])

    def chart(ax: "Axes") -> None:
        ax.bar(np.arange(1, len(shown) + 1), shown, 0.85, color=palette.PLAIN)
        ax.set(xlabel="strong components, largest first", xlim=(0.3, max(len(shown), 4) + 0.7))

    if not len(rest):
        return chart, ""
    return chart, f"Left out: {counted(len(rest), 'more component')}, of at most {rest[0]:,} each."


_CHARTS: dict[PlotKind, Callable[[Arrays], Chart]] = {
    "layers": _layers,
    "degrees": _degrees,
    "goal_distances": _goal_distances,
    "components": _components,
}
