"""Charts of a graph, by matplotlib."""

import os
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

import numpy as np

from stategraph.analysis.goals import distance_to_goal
from stategraph.analysis.structure import component_labels, degree_arrays
from stategraph.errors import RenderError, RenderOptionError, check_choice
from stategraph.files import replacing
from stategraph.model.freezing import State
from stategraph.model.text import counted
from stategraph.render.diagram import format_of
from stategraph.render.labels import markup
from stategraph.render.scenes.graphs import arrays_of
from stategraph.render.style import palette
from stategraph.space.arrays import Arrays
from stategraph.space.links import Ints

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_MOST_BARS = 200
Chart = Callable[["Axes"], str]
"""Draws on axes, and returns a note on what it left out."""


def plot(
    graph: Any, kind: str, *, ax: "Axes | None" = None, start: State = None, goal: Any = None
) -> "Axes":
    """Chart a graph's ``"layers"``, ``"degrees"``, ``"goal_distances"`` or ``"components"``.

    It draws on `ax`, or else on a new pyplot figure, and returns the axes. Of a truncated graph
    only the layers can be charted; the rest would be guesses, and are a `LimitError`.

    Examples
    --------
    >>> from matplotlib.figure import Figure
    >>> from stategraph.puzzles import farmer
    >>> ax = plot(farmer(), "layers", ax=Figure().subplots())
    >>> [int(bar.get_height()) for bar in ax.patches]
    [1, 1, 1, 2, 2, 1, 1, 1]
    """
    from matplotlib.ticker import MaxNLocator, StrMethodFormatter

    check_choice("kind", kind, KINDS, RenderOptionError)
    arrays = arrays_of(graph, start, goal)
    if arrays.truncated and kind != "layers":
        raise arrays.unknown(f"the {kind.replace('_', ' ')}")
    chart = KINDS[kind](arrays)  # any error comes before a figure is opened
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
    lines = [*markup.fitted(str(arrays.provenance.name or ""), 60, 2)[0], chart(ax)]
    ax.set_title("\n".join(filter(None, lines)), loc="left", fontsize=10, parse_math=False)
    return ax


def save_plot(graph: Any, kind: str, path: str | os.PathLike[str], **options: Any) -> None:
    """Write a `plot` as ``.svg``, ``.png`` or ``.pdf``. It needs no display."""
    from matplotlib.figure import Figure

    ending = format_of(path, ("svg", "png", "pdf"))
    figure = Figure(figsize=(6.4, 3.8), layout="constrained")
    plot(graph, kind, ax=figure.subplots(), **options)
    with replacing(path, RenderError) as scratch:
        figure.savefig(scratch, format=ending, dpi=150)


def _histogram(ax: "Axes", values: Ints, across: str) -> None:
    """A bar for each whole value, or for each of some equal spans."""
    ax.set_xlabel(across)
    if len(values) and (values % 1 == 0).all() and values.max() < _MOST_BARS:
        counts = np.bincount(values.astype(np.int32))
        ax.bar(np.arange(len(counts)), counts, 0.85, color=palette.PLAIN)
    elif len(values):
        least = (values.max() or 1) / 60
        spans = 10 ** np.floor(np.log10(least)) * np.array([1, 2, 5, 10])
        span = spans[spans >= least][0]
        whole = bool((values % 1 == 0).all())
        counts = np.bincount(np.floor(values / span + 1e-9).astype(np.int32))
        ax.bar(
            np.arange(len(counts)) * span, counts, 0.85 * span, align="edge", color=palette.PLAIN
        )
        ax.set_xlabel(f"{across}, in spans of {span:,g}")
        ax.locator_params(axis="x", integer=whole)


def _layers(arrays: Arrays) -> Chart:
    arrays.need_start()
    depths = arrays.depth[arrays.depth >= 0]
    notes = []
    if len(waiting := arrays.depth[arrays.open & (arrays.depth >= 0)]):
        notes.append(f"Truncated: depths beyond {waiting.min():,} may hold more.")
    if len(depths) < len(arrays):
        notes.append(f"Left out: {len(arrays) - len(depths):,} with no depth.")

    def chart(ax: "Axes") -> str:
        _histogram(ax, depths, "depth (moves from the start)")
        return " ".join(notes)

    return chart


def _goal_distances(arrays: Arrays) -> Chart:
    distances = distance_to_goal(arrays)
    finite = distances[np.isfinite(distances)]

    def chart(ax: "Axes") -> str:
        _histogram(ax, finite, "distance to a goal (least cost)")
        doomed = len(distances) - len(finite)
        return f"Left out: {doomed:,} doomed, of {len(distances):,}." if doomed else ""

    return chart


def _degrees(arrays: Arrays) -> Chart:
    both = zip(
        degree_arrays(arrays), ("in", "out"), ("#004488", "#eecc66"), (-0.2, 0.2), strict=True
    )

    def chart(ax: "Axes") -> str:
        for degrees, name, color, shift in both:
            values, counts = np.unique(degrees, return_counts=True)
            look: dict[str, Any] = {"color": color, "edgecolor": palette.INK, "linewidth": 0.4}
            ax.bar(values + shift, counts, 0.4, label=f"{name}-degree", **look)
        ax.set_xlabel("degree (edges)")
        ax.margins(y=0.18)
        ax.legend(frameon=False, ncols=2, loc="upper right")
        return ""

    return chart


def _components(arrays: Arrays) -> Chart:
    sizes = np.bincount(component_labels(arrays))
    shown = sizes[:50]

    def chart(ax: "Axes") -> str:
        ax.bar(np.arange(1, len(shown) + 1), shown, 0.85, color=palette.PLAIN)
        ax.set(xlabel="strong components, largest first", xlim=(0.3, max(len(shown), 4) + 0.7))
        rest = f", of at most {sizes[50]:,} each." if len(sizes) > 50 else ""
        return rest and f"Left out: {counted(len(sizes) - 50, 'more component')}{rest}"

    return chart


KINDS = {
    "layers": _layers,
    "degrees": _degrees,
    "goal_distances": _goal_distances,
    "components": _components,
}
