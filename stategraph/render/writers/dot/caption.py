"""What stands under a picture: its title, its legend, and what it leaves out."""

import textwrap
from collections.abc import Iterable, Sequence

from stategraph.render.labels import markup
from stategraph.render.labels.markup import Block
from stategraph.render.scenes.coloring import Coloring
from stategraph.render.style import palette
from stategraph.render.style.text import fitted, printable

_SIZE = 9


def key(sign: str, color: str, meaning: str, scale: float) -> Block:
    """An entry of the legend."""
    return _entry(markup.text(sign, (_SIZE + 2) * scale, color, style="b"), meaning, scale)


def frame_key(style: str, color: str, meaning: str, scale: float) -> Block:
    """An entry for boxes whose border is ``"bold"``, ``"dashed"`` or ``"double"``."""
    width, height = round(16 * scale), round(11 * scale)

    def frame(inner: str, inset: int) -> str:
        dashes = ' style="dashed"' * (style == "dashed")
        look = f'border="{1 + (style == "bold")}" color="{color}"{dashes}'
        size = f'fixedsize="true" width="{width - inset}" height="{height - inset}"'
        bare = f'cellborder="0" cellpadding="0" cellspacing="{int(bool(inner))}"'
        return f"<table {look} {size} {bare}><tr><td>{inner}</td></tr></table>"

    html = frame(frame("", 4) if style == "double" else "", 0)
    return _entry(Block(html, width + 3, height), meaning, scale)


def _entry(mark: Block, meaning: str, scale: float) -> Block:
    label = markup.text(fitted(meaning, 40, 1)[0], _SIZE * scale, palette.SOFT)
    return markup.table([[markup.cell(mark, mark.width + 4 * scale), markup.cell(label)]])


def color_keys(coloring: Coloring | None, scale: float) -> list[Block]:
    if coloring is None:
        return []

    def label(text: str) -> Block:
        block = markup.text(fitted(text, 50, 1)[0], _SIZE * scale, palette.SOFT)
        return markup.cell(block, block.width + 6 * scale)

    cells = [label(coloring.title + ":")]
    if coloring.scale:
        colors = coloring.colors[:-1]
        step = scale * min(14, 96 / len(colors))
        cells.append(label(coloring.scale[0]))
        cells += [markup.cell(markup.EMPTY, step, bgcolor=color) for color in colors]
        cells += [label(coloring.scale[1])] * (len(colors) > 1)
    return [markup.table([cells]), *name_keys(coloring, scale)]


def name_keys(coloring: Coloring, scale: float) -> list[Block]:
    """An entry for each named colour that is used."""
    return [key("■", coloring.colors[shade], name, scale) for shade, name in coloring.used_names()]


def caption(
    title: str, keys: Sequence[Block], sentences: Iterable[str], width: float, scale: float
) -> Block:
    """A caption for a picture of about this width."""
    width = min(max(width, 330 * scale), 760 * scale)
    columns = int(width / (0.54 * _SIZE * scale))
    heading = fitted(title, int(columns * 0.66), 3)[0]
    lines = [""]
    for sentence in map(printable, sentences):  # lines break between sentences if they can
        joined = f"{lines[-1]} {sentence}".strip()
        lines[-1:] = (
            [joined] if len(joined) <= columns else [lines[-1], *textwrap.wrap(sentence, columns)]
        )
    rows: list[list[Block]] = [[]]
    for entry in keys:
        entry = markup.cell(markup.rigid(entry), entry.width + 14 * scale)
        if rows[-1] and sum(part.width for part in rows[-1]) + entry.width > width:
            rows.append([])
        rows[-1].append(entry)
    parts = [
        *(markup.rigid(markup.table([row])) for row in rows),
        markup.text(heading, 11 * scale, style="b"),
        markup.text(list(filter(None, lines)), _SIZE * scale, palette.SOFT),
    ]
    if not any(part.height for part in parts):
        return markup.EMPTY
    return markup.stack([Block("", width, 8 * scale), *parts], gap=round(5 * scale))


def scale_for(width: float, height: float) -> float:
    """How much larger a big picture's caption must be, to be read when the whole is in view."""
    return round(min(max(1, width / 640, height / 720), 3), 1)
