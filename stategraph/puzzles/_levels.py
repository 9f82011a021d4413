"""One Sokoban level, read from its rows in the XSB notation."""

import os
import re
from dataclasses import dataclass
from itertools import product

from stategraph.puzzles._collection import LevelText, find_level
from stategraph.puzzles._grids import Square, joined

MOST_SIDE = 200
_SYNONYMS = str.maketrans("-_\u00a0pPbB", "   @+$*")


@dataclass(frozen=True)
class Level:
    title: str
    height: int
    width: int
    walls: frozenset[Square]
    floor: frozenset[Square]
    """Where the player could walk if there were no boxes."""
    targets: frozenset[Square]
    boxes: frozenset[Square]
    player: Square


def read_level(levels: str | os.PathLike[str], level: int | str | None) -> Level:
    """A level of some text or a file, or a `FormatError` that says what is wrong and where."""
    entry = find_level(levels, level)
    lines, rows = zip(*_rows(entry), strict=True)
    margin = min((len(row) - len(row.lstrip()) for row in rows if row.strip()), default=0)
    rows = tuple(row[margin:] for row in rows)
    height = len(rows)
    width = max(map(len, rows))
    marks = {(r, c): mark for r, row in enumerate(rows) for c, mark in enumerate(row)}

    def cells(wanted: str) -> frozenset[Square]:
        return frozenset(cell for cell, mark in marks.items() if mark in wanted)

    walls, targets, boxes, players = cells("#"), cells(".*+"), cells("$*"), sorted(cells("@+"))
    if not players:
        raise entry.fault(lines[0], "there is no player; write @, or + on a target")
    if len(players) > 1:
        raise entry.fault(lines[players[1][0]], "there is a second player; write one @ or +")
    floor = joined(players[0], set(product(range(height), range(width))) - walls)
    if gaps := sorted(c for c in floor if c[0] in (0, height - 1) or c[1] in (0, width - 1)):
        row, column = min(gaps, key=lambda gap: gap not in marks)
        edge = f"the edge, in column {margin + column + 1}"
        raise entry.fault(lines[row], f"the wall is open: the player can walk to {edge}")
    if len(boxes) != len(targets) or not boxes:
        raise entry.fault(
            lines[0],
            f"the boxes ($ or *) number {len(boxes)} and the targets (. * or +) {len(targets)}; "
            "a level needs as many of each, and at least one",
        )
    return Level(entry.title, height, width, walls, frozenset(floor), targets, boxes, players[0])


def _rows(entry: LevelText) -> list[tuple[int, str]]:
    """Each row with its line's number. ``3#`` stands for ``###``, and ``|`` ends a row."""
    rows = []
    # Tabs do no harm where every line begins with as many.
    indent = min(len(line) - len(line.lstrip("\t")) for _, line in entry.lines)
    for number, line in entry.lines:
        line = " " * indent + line[indent:].translate(_SYNONYMS).rstrip()
        if bad := re.search(r"[^#@+$*. |0-9]|[0-9]+(?=\||$)|[0-9]{4}", line):
            what = "a tab, whose width is unknown" if bad[0] == "\t" else repr(bad[0])
            raise entry.fault(
                number,
                f"column {bad.start() + 1} has {what}; a level is made of # (wall), @ (player), "
                "$ (box), . (target), * (box on a target), + (player on a target) and spaces",
            )
        for row in line.removesuffix("|").split("|"):
            row = re.sub(r"(\d+)(.)", lambda run: int(run[1]) * run[2], row[: 4 * MOST_SIDE + 1])
            rows.append((number, row))
            if max(len(row), len(rows)) > MOST_SIDE:
                raise entry.fault(number, f"a level has at most {MOST_SIDE} rows and columns")
    return rows
