"""Reading a file as a graph, or as the problem of walking it."""

import dataclasses
import os
from collections.abc import Callable, Hashable, Iterable, Sequence
from pathlib import Path

from stategraph.engines.sources import Source
from stategraph.errors import FormatError, Hint, ModelError, OptionError, option
from stategraph.files import FileName
from stategraph.formats.file_graph import FileGraph
from stategraph.formats.foreign import aut, dot, gexf, graphml, pnml
from stategraph.formats.native import json_file, npz_file
from stategraph.formats.options import Column, ReadOptions, classes_by_name
from stategraph.formats.reading import reading
from stategraph.formats.tables import edge_list, state_tables
from stategraph.formats.typed_states import finder_of
from stategraph.model import AnyOf, Problem
from stategraph.model.costs import Cost
from stategraph.model.definition import Goal
from stategraph.model.freezing import S, State
from stategraph.space.graph import StateGraph
from stategraph.space.outcomes import with_every_choice
from stategraph.space.positions import positions

_READERS: dict[str, Callable[[Path, ReadOptions], FileGraph]] = {
    ".json": json_file.read,
    ".npz": npz_file.read,
    ".csv": edge_list.read,
    ".tsv": edge_list.read,
    ".txt": edge_list.read,
    ".graphml": graphml.read,
    ".gexf": gexf.read,
    ".dot": dot.read,
    ".gv": dot.read,
    ".aut": aut.read,
}
READABLE = tuple(_READERS)
"""The extensions that `load` knows."""

_HINTS = {
    **dict.fromkeys([".xlsx", ".xls", ".ods"], "; save the sheet as CSV UTF-8"),
    **dict.fromkeys(pnml.EXTENSIONS, "; a Petri net is read by load_pnml(path)"),
    ".pddl": "; PDDL is read by load_pddl(domain, problem)",
}


def load(
    path: FileName,
    *,
    start: State = None,
    goal: Goal | None = None,
    undirected: bool = False,
    self_loops: bool = False,
    weight: Column | None = None,
    columns: Sequence[Column] | None = None,
    header: bool | None = None,
    classes: Iterable[type] = (),
) -> StateGraph:
    """Read the whole graph in a file. The extension picks the format, and no code is run.

    Parameters
    ----------
    path
        A file that `save` wrote, an edge list (``.csv``, ``.tsv``, ``.txt``), or another tool's
        graph (``.graphml``, ``.gexf``, ``.dot``, ``.gv``, ``.aut``, node-link ``.json``).
    start, goal
        In place of those that the file holds. Each is a state, or the text of one as you would
        type it, or `AnyOf` several. `goal` may also be a predicate.
    undirected
        Let every move be made both ways. A Markov chain refuses that.
    self_loops
        Make edges of the moves that change nothing, where a saved graph only remembers them.
    weight
        The attribute or the column that holds the costs, or `False` to let every move cost 1. By
        default it is the one with a name such as ``cost``, ``weight``, ``km`` or ``time``.
    columns
        The columns of an edge list that hold the source and the target. Here and in `weight`, a
        column is a heading, or a position from 0.
    header
        Whether the first row of an edge list is a header. By default the rows must show it.
    classes
        The dataclasses, enums and named tuples in a saved graph. Those that are not passed are
        replaced by read-only stand-ins with the same names.

    Returns
    -------
    StateGraph
        Every state in the file, whether or not the start leads to it. It has no rules. If the
        edges have ``probability``, it is a Markov chain or, with ``action``, a decision process.

    Raises
    ------
    FormatError
        If the file cannot be read, is damaged, or could mean more than one graph.
    ModelError
        If the start or the goal is not in the graph. If an option does not fit the file, or
        `classes` holds anything but classes, the error is also a `ValueError`.
    LimitError
        If memory runs short.

    Examples
    --------
    >>> import stategraph as sg, pathlib, tempfile
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     roads = pathlib.Path(folder, "roads.csv")
    ...     _ = roads.write_text("from,to,km\\nA,B,5\\nB,C,2\\n")
    ...     graph = sg.load(roads, start="B")
    >>> list(graph.edges(data="weight")), set(sg.unreachable(graph))
    ([('A', 'B', 5), ('B', 'C', 2)], {'A'})
    """
    options = ReadOptions(classes_by_name(classes), weight, columns, header)
    graph = _read(path, start, goal, undirected, options)
    if self_loops:
        graph.arrays.need_self_loops("a graph with its self-loops")
        graph = dataclasses.replace(graph, arrays=with_every_choice(graph.arrays))
    return graph.to_graph()


def load_problem(
    path: FileName,
    *,
    start: State = None,
    goal: Goal | None = None,
    undirected: bool = False,
    weight: Column | None = None,
    columns: Sequence[Column] | None = None,
    header: bool | None = None,
    heuristic: FileName | None = None,
    classes: Iterable[type] = (),
) -> Problem:
    """The problem of walking the graph in a file.

    Parameters
    ----------
    path, start, goal, undirected, weight, columns, header, classes
        As for `load`.
    heuristic
        The path of a table for `load_heuristic`.

    Returns
    -------
    Problem
        Its states are the graph's nodes, and their moves come in the order of the file.

    Raises
    ------
    FormatError, LimitError
        As for `load` and `load_heuristic`.
    ModelError
        As for `load`. Also if neither the file nor `start` gives a start, or if the graph was
        explored with a ``key``, since a walk through its states may not be one that can be made.

    Examples
    --------
    >>> import stategraph as sg, pathlib, tempfile
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     roads = pathlib.Path(folder, "roads.csv")
    ...     _ = roads.write_text("from,to,km\\nA,B,5\\nB,C,2\\nA,C,9\\n")
    ...     problem = sg.load_problem(roads, start="C", goal="A", undirected=True)
    >>> sg.search(problem, "ucs").solution.states
    ['C', 'B', 'A']
    """
    options = ReadOptions(classes_by_name(classes), weight, columns, header)
    graph = _read(path, start, goal, undirected, options)
    arrays = graph.arrays
    if not arrays.starts:
        raise ModelError(
            f"{os.fspath(path)} does not say which state is the start; name one with ",
            Hint("start=", "--start"),
        )
    if arrays.decoder.keyed:
        raise ModelError(
            f"each state in {os.fspath(path)} stands for all with its key, and without the rules a "
            "walk through them may not be one that can be made. Search the problem itself, or "
            "take the file whole: with load, or a command with no strategy and no limits"
        )
    goals = list(arrays.subset(arrays.goal))
    wanted = AnyOf(*goals) if goals else frozenset().__contains__
    return Problem.from_graph(
        graph.to_graph(),
        AnyOf(*map(arrays.states.__getitem__, arrays.starts)),
        wanted if arrays.has_goal else None,
        heuristic=None if heuristic is None else _read_heuristic(heuristic, graph),
    )


def load_heuristic(path: FileName, graph: Source[S]) -> dict[S, Cost]:
    """Read a table with a state and its heuristic value in each row, for the nodes of a graph.

    Every node needs a row, except the goals, whose value is otherwise 0.

    Parameters
    ----------
    path
        A table of two columns, or one with a header such as ``state,h``.
    graph
        A `StateGraph`, any networkx graph, or a `Problem`, which is explored.

    Returns
    -------
    dict
        The value for each node, which a `Problem` takes as its heuristic.

    Raises
    ------
    FormatError
        If the file cannot be read, lacks a node, or gives one two values.

    Examples
    --------
    >>> import stategraph as sg, pathlib, tempfile
    >>> graph = sg.explore(sg.Problem.from_graph({"A": ["B"], "B": ["C"]}, "A", "C"))
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     table = pathlib.Path(folder, "h.csv")
    ...     _ = table.write_text("state,h\\nA,2\\nB,1\\n")
    ...     sg.load_heuristic(table, graph)
    {'A': 2, 'B': 1, 'C': 0}
    """
    return _read_heuristic(path, FileGraph.of(graph, edge_data=False))


def load_positions(
    path: FileName, graph: Source[S] | list[S]
) -> dict[Hashable, tuple[float, float]]:
    """Read a place for each state, which `draw` takes as its ``layout``.

    Parameters
    ----------
    path
        A table with the header ``state,x,y``, or a graph's file whose nodes each have a ``pos``.
    graph
        A graph, a `Problem`, which is explored, or a list of states.

    Returns
    -------
    dict
        From node to ``(x, y)``. A name in the file that is no node's stays as it is.

    Raises
    ------
    FormatError
        If the file cannot be read, or lacks a place.

    Examples
    --------
    >>> import stategraph as sg, pathlib, tempfile
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     table = pathlib.Path(folder, "places.csv")
    ...     _ = table.write_text("state,x,y\\n0,0,0\\n1,2,0.5\\n")
    ...     sg.load_positions(table, sg.Problem(0, [lambda n: 1 - n]))
    {0: (0.0, 0.0), 1: (2.0, 0.5)}
    """
    named = _read_positions(path)
    finder, nodes = finder_of(graph)
    places = {}
    for name, place in named.items():
        number = finder.find(name)
        places[name if number is None else nodes[number]] = place
    return places


def _read_positions(path: FileName) -> dict[Hashable, tuple[float, float]]:
    with reading(path) as file:
        if _READERS.get(file.suffix.lower()) is edge_list.read:
            return dict[Hashable, tuple[float, float]](state_tables.read_positions(file).items())
    if not (places := positions(load(path))):
        raise FormatError(f'not every node in {os.fspath(path)} has a pos, such as "1,2"')
    return places


def _read_heuristic(path: FileName, graph: FileGraph) -> dict[State, Cost]:
    with reading(path) as file:
        return state_tables.read_heuristic(file, graph)


def _read(
    path: FileName, start: State, goal: Goal | None, undirected: bool, options: ReadOptions
) -> FileGraph:
    with reading(path) as file:
        suffix = file.suffix.lower()
        if suffix not in READABLE:
            raise FormatError(
                f"its name must end with one of {', '.join(READABLE)}{_HINTS.get(suffix, '')}"
            )
        read = _READERS[suffix]
        for name in ("columns", "header"):
            if read is not edge_list.read and getattr(options, name) is not None:
                raise OptionError(option(name), " is only for edge lists (.csv, .tsv and .txt)")
        graph = read(file, options)
        if undirected:
            graph = graph.both_ways()
    if start is None and goal is None:
        return graph
    return graph.with_ends(start, goal)
