"""Reading a file as a graph, or as the problem of walking it."""

import os
from collections.abc import Callable, Hashable, Iterable
from pathlib import Path
from typing import Any

import numpy as np

from stategraph.errors import FormatError, ModelError
from stategraph.formats.file_graph import FileGraph
from stategraph.formats.foreign import aut, dot, gexf, graphml
from stategraph.formats.native import json_file, npz_file
from stategraph.formats.native.stand_ins import ClassResolver
from stategraph.formats.reading import FileName, as_path, reading
from stategraph.formats.state_names import Finder
from stategraph.formats.tables import edge_list, heuristic_table
from stategraph.limits import collector_paused
from stategraph.model import Problem
from stategraph.model.costs import Cost
from stategraph.model.freezing import State
from stategraph.space.graph import StateGraph

_SAVED: dict[str, Callable[[Path, ClassResolver], FileGraph]] = {
    ".json": json_file.read,
    ".npz": npz_file.read,
}
_IMPORTED: dict[str, Callable[[Path], FileGraph]] = {
    ".csv": edge_list.read,
    ".tsv": edge_list.read,
    ".txt": edge_list.read,
    ".graphml": graphml.read,
    ".gexf": gexf.read,
    ".dot": dot.read,
    ".gv": dot.read,
    ".aut": aut.read,
}
READABLE = (*_SAVED, *_IMPORTED)
"""The extensions that `load` knows."""

_HINTS = dict.fromkeys([".xlsx", ".xls", ".ods"], "; save the sheet as CSV UTF-8") | {
    ".pddl": "; PDDL is read by load_pddl(domain, problem)"
}


def load(
    path: FileName,
    *,
    start: State = None,
    goal: Any = None,
    undirected: bool = False,
    classes: Iterable[type] = (),
) -> StateGraph:
    """Read the whole graph in a file. The extension picks the format, and no code is run.

    A ``.npz`` file gives a compact graph, unless it holds attributes of nodes or edges.

    Parameters
    ----------
    start, goal
        In place of those that the file holds. Each is a state, or the text of one as you would
        type it. `goal` may also be a predicate.
    undirected
        Let every move be made both ways.
    classes
        The dataclasses, enums and named tuples in a saved graph. Those that are not passed are
        replaced by read-only stand-ins with the same names.
    """
    return _as_graph(_read(path, start, goal, undirected, classes), path)


def load_problem(
    path: FileName,
    *,
    start: State = None,
    goal: Any = None,
    undirected: bool = False,
    heuristic: FileName | None = None,
    classes: Iterable[type] = (),
) -> Problem:
    """The problem of walking the graph in a file.

    `heuristic` is the path of a table for `load_heuristic`. The rest is as for `load`.
    """
    contents = _read(path, start, goal, undirected, classes)
    arrays = contents.arrays
    if arrays.start is None:
        raise ModelError(
            f"{os.fspath(path)} does not say which state is the start; name one with --start "
            "(in Python, start=)"
        )
    if arrays.decoder.keyed:
        raise ModelError(
            f"each state in {os.fspath(path)} stands for all with its key, and without the rules a "
            "walk through them may not be one that can be made. Search the problem itself, or "
            "take the file whole: with load, or a command with no strategy and no limits"
        )
    goals = list(arrays.subset(arrays.goal))
    wanted = goals[0] if len(goals) == 1 else frozenset(goals).__contains__
    return Problem.from_graph(
        _as_graph(contents, path),
        arrays.states[arrays.start],
        wanted if arrays.has_goal else None,
        heuristic=None if heuristic is None else _read_heuristic(heuristic, contents),
    )


def load_heuristic(path: FileName, graph: Any) -> dict[Hashable, Cost]:
    """Read a table with a state and its heuristic value in each row, for the nodes of a graph.

    Every node needs a row, except the goals, whose value is otherwise 0.
    """
    return _read_heuristic(path, FileGraph.of(graph, edge_attributes=False))


def _read_heuristic(path: FileName, contents: FileGraph) -> dict[Hashable, Cost]:
    with reading(path) as file:
        return heuristic_table.read(file, contents)


def _as_graph(contents: FileGraph, path: FileName) -> StateGraph:
    return contents.to_graph(compact=as_path(path).suffix.lower() == ".npz")


def _read(
    path: FileName, start: State, goal: Any, undirected: bool, classes: Iterable[type]
) -> FileGraph:
    known = ClassResolver(classes)
    with reading(path) as file:
        suffix = file.suffix.lower()
        if suffix not in READABLE:
            raise FormatError(
                f"its name must end with one of {', '.join(READABLE)}{_HINTS.get(suffix, '')}"
            )
        contents = _SAVED[suffix](file, known) if suffix in _SAVED else _IMPORTED[suffix](file)
    with collector_paused():
        contents = contents.both_ways() if undirected else contents
    return contents if start is None and goal is None else _marked(contents, start, goal)


def _marked(contents: FileGraph, start: State, goal: Any) -> FileGraph:
    arrays, finder = contents.arrays, Finder(contents.arrays, contents.nodes)
    first = None if start is None else finder.number(start, "start")
    if goal is None:
        return contents.marked(first, None)
    if callable(goal):
        return contents.marked(first, arrays.where(goal, "goal"))
    return contents.marked(first, np.arange(len(arrays)) == finder.number(goal, "goal"))
