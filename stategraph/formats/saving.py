"""Writing a graph in the format that a file's extension names."""

import os
from collections.abc import Callable
from pathlib import Path
from typing import Any

from stategraph.errors import FormatError
from stategraph.files import replacing
from stategraph.formats.file_graph import FileGraph
from stategraph.formats.foreign import aut, dot, xml_writing
from stategraph.formats.native import json_file, npz_file
from stategraph.formats.reading import TOO_DEEP, FileName, as_path
from stategraph.formats.tables import edge_list
from stategraph.limits import collector_paused

_WRITERS: dict[str, Callable[[FileGraph, Path], None]] = {
    ".json": json_file.write,
    ".npz": npz_file.write,
    ".graphml": xml_writing.write_graphml,
    ".gexf": xml_writing.write_gexf,
    ".csv": edge_list.write,
    ".tsv": lambda contents, path: edge_list.write(contents, path, delimiter="\t"),
    ".dot": dot.write,
    ".aut": aut.write,
}
_WITH_ATTRIBUTES = ".json", ".npz", ".graphml", ".gexf"
WRITABLE = tuple(_WRITERS)
"""The extensions that `save` knows."""


def check_writable(path: FileName) -> str:
    """The extension of a file to be saved; a `FormatError` if it names no format."""
    suffix = as_path(path).suffix.lower()
    if suffix not in _WRITERS:
        hint = "; for a picture, use draw" if suffix in (".svg", ".png", ".pdf", ".html") else ""
        raise FormatError(
            f"cannot write {os.fspath(path)}: end its name with one of {', '.join(WRITABLE)}{hint}"
        )
    return suffix


def save(graph: Any, path: FileName) -> None:
    """Write a graph to a file, whole or not at all. The extension picks the format.

    ``.json`` and ``.npz`` keep all but the rules. ``.graphml``, ``.gexf``, ``.csv``, ``.tsv``,
    ``.dot`` and ``.aut`` are for other tools, and hold states as distinct names or numbers.

    Parameters
    ----------
    graph
        A `StateGraph`, any networkx graph, or a problem, which is explored.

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
    suffix, prefix = check_writable(path), f"cannot write {os.fspath(path)}"
    with replacing(path, FormatError) as scratch, collector_paused():
        try:
            contents = FileGraph.of(graph, edge_attributes=suffix in _WITH_ATTRIBUTES)
            _WRITERS[suffix](contents, scratch)
        except FormatError as error:
            raise FormatError(f"{prefix}: {error}") from None
        except RecursionError:
            raise FormatError(f"{prefix}: {TOO_DEEP}") from None
        except (ValueError, OverflowError) as error:  # a number too long for text or for a float
            raise FormatError(f"{prefix}: {error}") from error
