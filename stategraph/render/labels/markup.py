"""Graphviz's HTML-like labels, as blocks whose sizes are known before Graphviz runs.

All of a user's text reaches DOT through `text`, which escapes it. The size of text is an
estimate with a little to spare, since Graphviz measures it again with the fonts that it finds.
"""

import math
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from stategraph.render.labels.changes import Run
from stategraph.render.style.fonts import MONO, text_width
from stategraph.render.style.palette import INK, PATH_INK

# Graphviz expands \N and its kin even here, and takes a bare ] for the end of a CDATA section.
_ESCAPES = str.maketrans(
    {"&": "&amp;", "<": "&lt;", ">": "&gt;", '"': "&quot;", "\\": "\\\\", "]": "&#93;"}
)


class Block(NamedTuple):
    html: str
    width: float
    height: float


EMPTY = Block("", 0, 0)


def text(
    lines: str | Sequence[str], size: float = 10, color: str = INK, *, style: str = ""
) -> Block:
    """Printable lines. `style` has letters of: b bold, i italic, s struck, m monospace."""
    lines = [lines] if isinstance(lines, str) else lines
    if not any(lines):
        return EMPTY
    html = _line_break(style).join(line.translate(_ESCAPES) or " " for line in lines)
    if len(lines) > 1:  # a break aligns the line before it, so the last needs one too
        html += _line_break(style)
    for tag in "bis":
        if tag in style:
            html = f"<{tag}>{html}</{tag}>"
    face = f' face="{MONO}"' if "m" in style else ""
    width = max(text_width(line, size, mono="m" in style, bold="b" in style) for line in lines)
    html = f'<font point-size="{round(size, 2):g}" color="{color}"{face}>{html}</font>'
    return Block(html, math.ceil(1.04 * width + 1), math.ceil(1.25 * size * len(lines)))


def marked_text(lines: Sequence[Sequence[Run]], size: float, color: str, *, style: str) -> Block:
    """Like `text`, with the marked runs bold and in the colour of a solution."""

    def run_block(run: str, is_marked: bool) -> Block:
        run = run.replace(" ", "\xa0")  # Graphviz drops the spaces at the ends of a run
        if is_marked:
            return text(run, size, PATH_INK, style=style + "b")
        return text(run, size, color, style=style)

    blocks = [[run_block(*run) for run in line or [(" ", False)]] for line in lines]
    html = "".join("".join(run.html for run in line) + _line_break(style) for line in blocks)
    width = max(sum(run.width - 1 for run in line) for line in blocks) + 1
    return Block(html, width, math.ceil(1.25 * size * len(lines)))


def _line_break(style: str) -> str:
    return '<br align="left"/>' if "m" in style else "<br/>"


def cell(block: Block, width: float = 0, height: float = 0, **attributes: str) -> Block:
    """A table cell that holds a block, and is at least this large."""
    width = math.ceil(max(width, block.width))
    height = math.ceil(max(height, block.height))
    more = "".join(f' {name}="{value}"' for name, value in attributes.items())
    return Block(f'<td width="{width}" height="{height}"{more}>{block.html}</td>', width, height)


def table(rows: Iterable[Sequence[Block]], spacing: int = 0, fill: str = "") -> Block:
    """Rows of cells, whose columns line up."""
    rows = [row for row in rows if row]
    if not rows:
        return EMPTY
    html = "".join(f"<tr>{''.join(part.html for part in row)}</tr>" for row in rows)
    paint = f' bgcolor="{fill}"' if fill else ""
    return Block(
        f'<table border="0" cellpadding="0" cellspacing="{spacing}"{paint}>{html}</table>',
        max(sum(part.width + spacing for part in row) for row in rows) + spacing,
        sum(max(part.height for part in row) + spacing for row in rows) + spacing,
    )


def stack(blocks: Iterable[Block], gap: int = 0) -> Block:
    """Blocks one above another."""
    return table([cell(b, 0, b.height + gap, align="center")] for b in blocks if b.height)


def rigid(block: Block) -> Block:
    """A table that keeps its size in a wider cell, where Graphviz would stretch it."""
    size = f'<table fixedsize="true" width="{block.width:g}" height="{block.height:g}"'
    return block._replace(html=block.html.replace("<table", size, 1))


def label(block: Block) -> str:
    """The value of a ``label`` attribute."""
    return f"<{block.html}>" if block.html else '""'
