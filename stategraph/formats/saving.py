"""Writing a graph in the format that a file's extension names."""

import os
from collections.abc import Callable
from pathlib import Path

from stategraph.engines.sources import Source
from stategraph.errors import FormatError
from stategraph.files import FileName, replacing
from stategraph.formats.file_graph import FileGraph
from stategraph.formats.foreign import aut, dot, xml_writing
from stategraph.formats.native import json_file, npz_file
from stategraph.formats.reading import TOO_DEEP, as_path
from stategraph.formats.tables import edge_list
from stategraph.model.definition import Goal, Start
from stategraph.model.freezing import S
from stategraph.resources import collector_paused

_WRITERS: dict[str, Callable[[FileGraph, Path], None]] = {
    ".json": json_file.write,
    ".npz": npz_file.write,
    ".graphml": xml_writing.write_graphml,
    ".gexf": xml_writing.write_gexf,
    ".csv": edge_list.write,
    ".tsv": lambda graph, path: edge_list.write(graph, path, delimiter="\t"),
    ".dot": dot.write,
    ".aut": aut.write,
}
_NATIVE = ".json", ".npz"
_WITH_ATTRIBUTES = *_NATIVE, ".graphml", ".gexf"
WRITABLE = tuple(_WRITERS)
"""The extensions that `save` knows."""


def save(
    graph: Source[S], path: FileName, *, start: Start[S] | None = None, goal: Goal[S] | None = None
) -> None:
    """Write a graph to a file, whole or not at all. The extension picks the format.

    ``.json`` and ``.npz`` keep all but the rules. ``.graphml``, ``.gexf``, ``.csv``, ``.tsv``,
    ``.dot`` and ``.aut`` are for other tools, and hold states as distinct names or numbers. All
    keep the starts and the goals, except ``.aut``, which holds one start and no goals. Only the
    first two remember the moves that change nothing, where a graph leaves those out, and only they
    hold rates. All but ``.aut`` hold probabilities.

    Parameters
    ----------
    graph
        A `StateGraph`, any networkx graph, or a `Problem`, which is explored. It is not changed.
    path
        The file to write. One that exists is replaced, unless it is write-protected.
    start, goal
        In place of the graph's own. A goal is a state or a predicate. A problem is explored from
        this start; a graph is saved whole.

    Raises
    ------
    FormatError
        If the extension names no format, the format cannot hold the graph, or the file cannot be
        written.
    ModelError
        If the start or the goal is not in the graph, or the problem has a fault.
    LimitError
        If a problem is too large to explore, or memory runs short.

    Examples
    --------
    >>> import stategraph as sg, tempfile
    >>> graph = sg.explore(sg.Problem((0, 1), {"swap": lambda s: s[::-1]}))
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     sg.save(graph, f"{folder}/swap.json")
    ...     list(sg.load(f"{folder}/swap.json"))
    [(0, 1), (1, 0)]
    """
    if isinstance(graph, (str, os.PathLike)):
        raise FormatError("save takes the graph first: save(graph, path)")
    suffix = as_path(path).suffix.lower()
    prefix = f"cannot write {os.fspath(path)}"
    if suffix not in _WRITERS:
        hint = "; for a picture, use draw" if suffix in (".svg", ".png", ".pdf", ".html") else ""
        raise FormatError(f"{prefix}: end its name with one of {', '.join(WRITABLE)}{hint}")
    with replacing(path, FormatError) as scratch, collector_paused():
        try:
            saved = FileGraph.of(graph, start, goal, edge_data=suffix in _WITH_ATTRIBUTES)
            _WRITERS[suffix](saved if suffix in _NATIVE else saved.for_export(), scratch)
        except FormatError as error:
            raise FormatError(f"{prefix}: ", *error.parts) from None
        except RecursionError:
            raise FormatError(f"{prefix}: {TOO_DEEP}") from None
        except (ValueError, OverflowError) as error:  # a number too long for text or for a float
            raise FormatError(f"{prefix}: {error}") from error
