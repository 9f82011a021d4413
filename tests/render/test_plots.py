from typing import get_args

import networkx as nx
import pytest
from matplotlib import pyplot
from matplotlib.figure import Figure
from picture_tools import counting

import stategraph as sg
from stategraph import puzzles
from stategraph.render.plots import PlotKind, save_plot


def plotted(graph, kind, **options):
    ax = sg.plot(graph, kind, ax=Figure().subplots(), **options)
    return [bar.get_height() for bar in ax.patches], ax.get_title("left")


@pytest.mark.parametrize(
    ("kind", "heights"),
    [
        ("layers", [1, 1, 1, 2, 2, 1, 1, 1]),
        ("degrees", [2, 6, 2, 2, 6, 2]),
        ("goal_distances", [1, 1, 1, 2, 2, 1, 1, 1]),
        ("components", [10]),
    ],
)
def test_the_bars_are_the_farmers_figures(kind, heights):
    assert plotted(sg.explore(puzzles.farmer()), kind)[0] == heights


@pytest.mark.parametrize("kind", get_args(PlotKind))
def test_a_plot_makes_its_own_figure_with_labelled_axes(kind):
    pyplot.switch_backend("agg")
    options = {"steps": 3, "policy": "random"} if kind == "distribution" else {}
    ax = sg.plot(puzzles.jugs(), kind, **options)
    pyplot.close(ax.figure)
    assert ax.get_xlabel()
    assert ax.get_ylabel() == ("probability" if options else "states")


def test_what_a_plot_leaves_out_is_in_its_title():
    graph = sg.explore(puzzles.pegs(), compact=True)
    heights, title = plotted(graph, "goal_distances")
    assert sum(heights) == 3016 - 2247
    assert "2,247 doomed" in title
    assert "2,966 more components" in plotted(graph, "components")[1]


@pytest.mark.parametrize("weight", [1, 0.1])
def test_many_or_fractional_values_are_grouped_and_all_counted(weight):
    graph = nx.DiGraph()
    nx.add_path(graph, range(1000), weight=weight)
    heights, _ = plotted(graph, "goal_distances", goal=999)
    assert sum(heights) == 1000
    assert len(heights) < 100


def test_of_a_truncated_graph_only_the_layers_are_plotted():
    graph = sg.explore(counting(), max_states=5)
    assert "Truncated" in plotted(graph, "layers")[1]
    for kind in ("degrees", "goal_distances", "components"):
        with pytest.raises(sg.LimitError, match="cannot be known"):
            plotted(graph, kind)


def test_a_plot_is_saved_without_pyplot_and_a_name_is_no_formula(tmp_path):
    figures = pyplot.get_fignums()
    save_plot(puzzles.farmer().replace(name="$\\bad$"), "layers", tmp_path / "x.png")
    assert (tmp_path / "x.png").read_bytes().startswith(b"\x89PNG")
    assert pyplot.get_fignums() == figures


def test_several_axes_are_refused():
    with pytest.raises(ValueError, match="one matplotlib Axes"):
        sg.plot(puzzles.farmer(), "layers", ax=Figure().subplots(2))


def test_a_bad_kind_or_format_is_refused(tmp_path):
    with pytest.raises(sg.RenderError, match="layers, degrees"):
        sg.plot(puzzles.farmer(), "pie")
    with pytest.raises(sg.RenderError, match=r"\.svg, \.png, \.pdf$"):
        save_plot(puzzles.farmer(), "layers", tmp_path / "x.html")


def test_large_distances_are_counted_in_round_spans():
    ax = sg.plot(puzzles.romania(), "goal_distances", ax=Figure().subplots())
    assert ax.get_xlabel().endswith("in spans of 10")
