"""``.aut``: a labelled transition system, as mCRL2 and CADP have it. States are numbers."""

import re
from pathlib import Path

import numpy as np

from stategraph.errors import FormatError, Hint
from stategraph.formats.file_graph import FileGraph, FileGraphBuilder
from stategraph.formats.options import ReadOptions
from stategraph.formats.reading import read_text
from stategraph.formats.state_names import Escapes, unescape
from stategraph.model.rules import Label
from stategraph.model.text import brief, counted
from stategraph.resources import DEFAULT_LIMIT, require_memory

UNEXPANDED = "(not expanded)"
"""The label of a self-loop on each state that a limit cut off, lest it pass for a deadlock."""

_ESCAPES = Escapes(r'["\n]|\A\((?=not expanded\)\Z)')
_NUMBER = r"\s*(\d{1,18})\s*"
_HEADER = re.compile(rf"des\s*\({_NUMBER},{_NUMBER},{_NUMBER}\)", re.IGNORECASE)
_MOVE = re.compile(rf"\({_NUMBER},(.*),{_NUMBER}\)")


def write(graph: FileGraph, path: Path) -> None:
    arrays = graph.arrays
    if arrays.provenance.chance:
        raise FormatError("an .aut file would lose the graph's probabilities; use .json or .csv")
    if len(arrays.starts) != 1:
        fault = f"holds one start, not {len(arrays.starts):,}" if arrays.starts else "needs a start"
        raise FormatError(f"an .aut file {fault}; name one with ", Hint("start=", "--start"))
    labels = {action: _ESCAPES.escape(action) for action, _ in arrays.table}
    cut_off = np.flatnonzero(arrays.open).tolist()
    with path.open("w", encoding="utf-8", newline="\n") as file:
        file.write(f"des ({arrays.starts[0]},{len(arrays.moves) + len(cut_off)},{len(arrays)})\n")
        file.writelines(
            f'({source},"{labels[label.action]}",{target})\n'
            for source, target, label in graph.moves()
        )
        file.writelines(f'({state},"{UNEXPANDED}",{state})\n' for state in cut_off)


def read(path: Path, options: ReadOptions) -> FileGraph:
    options.refuse_weight("an .aut file has no costs")
    numbered = enumerate(map(str.strip, re.split("\r\n?|\n", read_text(path))), 1)
    (line, text), *rows = (row for row in numbered if row[1])
    if not (header := _HEADER.fullmatch(text)):
        raise FormatError(f"line {line}: expected des (start, moves, states), not {brief(text)}")
    start, moves, size = map(int, header.groups())
    if len(rows) != moves:
        fault = "it is cut off: " if len(rows) < moves else ""
        raise FormatError(f"{fault}its header promises {counted(moves, 'move')}, not {len(rows):,}")
    if size > moves + DEFAULT_LIMIT:
        raise FormatError(f"its header promises over {DEFAULT_LIMIT:,} more states than moves")
    if start >= size:
        raise FormatError(f"line {line}: the start {start} is not among its {size:,} states")
    require_memory(1000 * size, f"reading {path}", "use a smaller file")
    builder = FileGraphBuilder(range(size))
    for line, text in rows:
        source, label, target = _move(line, text, size)
        if label == UNEXPANDED and source == target:
            builder.nodes[source] = {"expanded": False}
        else:
            builder.add_move(source, target, Label(unescape(label), 1))
    return builder.build([start], {})


def _move(line: int, text: str, size: int) -> tuple[int, str, int]:
    if not (move := _MOVE.fullmatch(text)):
        raise FormatError(f'line {line}: expected (source, "action", target), not {brief(text)}')
    source = int(move[1])
    label = move[2].strip()
    target = int(move[3])
    if (last := max(source, target)) >= size:
        raise FormatError(f"line {line}: the state {last} is not among its {size:,} states")
    quoted = len(label) > 1 and label[0] == label[-1] == '"'
    return source, label[1:-1] if quoted else label, target
