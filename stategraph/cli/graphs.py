"""The graph that ``analyze``, ``draw`` and ``export`` work on."""

import dataclasses

import stategraph as sg
from stategraph.analysis.games import Outcome
from stategraph.cli.models import Invocation
from stategraph.formats.file_graph import FileGraph


def asked_graph(
    model: Invocation,
    *,
    self_loops: bool = False,
    final_goals: bool = False,
    outcome: Outcome | None = None,
) -> sg.StateGraph:
    """With `self_loops`, those that a saved graph has left out become edges too."""
    graph = model.graph(self_loops=self_loops, final_goals=final_goals, outcome=outcome)
    if not self_loops:
        return graph
    saved = FileGraph.of(graph)
    saved.arrays.need_self_loops("a graph with --self-loops")
    if saved.arrays.left_out is None:
        return graph
    return dataclasses.replace(saved, arrays=saved.arrays.with_self_loops()).to_graph(compact=True)
