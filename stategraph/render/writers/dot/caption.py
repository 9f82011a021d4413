"""A caption as the label of a graph."""

from stategraph.render.labels import markup
from stategraph.render.labels.caption import SIZE, Key
from stategraph.render.labels.markup import Block
from stategraph.render.layout.picture import Picture
from stategraph.render.layout.placement import PointLayout
from stategraph.render.scenes.coloring import Coloring
from stategraph.render.scenes.scene import Role
from stategraph.render.style import palette
from stategraph.render.style.text import fitted
from stategraph.render.writers.dot.points import MARKS

_FRAMES = {
    Role.MARKED: ("bold", palette.PATH),
    Role.FOCUS: ("bold", palette.INK),
    Role.GOAL: ("double", palette.GOAL),
    Role.OPEN: ("dashed", palette.SOFT),
}


def caption_block(picture: Picture) -> Block:
    caption = picture.caption
    width = picture.caption_width
    scale = picture.lettering
    as_points = isinstance(picture.layout, PointLayout)
    entries = [_entry(key, scale, as_points=as_points) for key in caption.keys]
    if caption.scale and caption.scale.title:
        entries += _scale(caption.scale, scale, width)
    entries += [_entry(key, scale, as_points=as_points) for key in caption.color_keys]
    rows: list[list[Block]] = [[]]
    for entry in entries:
        entry = markup.cell(
            markup.rigid(entry), entry.width + (7 if picture.printed else 12) * scale
        )
        if rows[-1] and sum(part.width for part in rows[-1]) + entry.width > width:
            rows.append([])
        rows[-1].append(entry)
    heading, lines = caption.lines(width / scale)
    parts = [
        *(markup.rigid(markup.table([row])) for row in rows),
        markup.text(heading, 11 * scale, style="b"),
        markup.text(lines, SIZE * scale, palette.SOFT),
    ]
    if not any(part.height for part in parts):
        return markup.EMPTY
    if picture.printed:
        return markup.stack(parts, gap=round(2 * scale))
    # Only the pictures of a series need one width, whatever their captions say.
    spacer = Block("", width if picture.frame and picture.size.real > 200 else 1, 8 * scale)
    return markup.stack([spacer, *parts], gap=round(5 * scale))


def _entry(key: Key, scale: float, *, as_points: bool) -> Block:
    sign = key.sign
    color = key.color
    if key.role and as_points:
        sign, color = MARKS[key.role][:2]
    mark = markup.text(sign, (SIZE + 2) * scale, color, style="b")
    if key.role and not as_points:
        mark = _frame(*_FRAMES[key.role], max(scale, 1))
    label = markup.text(fitted(key.meaning, 40, 1)[0], SIZE * scale, palette.SOFT)
    return markup.table([[markup.cell(mark, mark.width + 4 * scale), markup.cell(label)]])


def _frame(style: str, color: str, scale: float) -> Block:
    """A box whose border is ``"bold"``, ``"dashed"`` or ``"double"``."""
    width, height = round(16 * scale), round(11 * scale)

    def frame(inner: str, inset: int) -> str:
        dashes = ' style="dashed"' * (style == "dashed")
        look = f'border="{1 + (style == "bold")}" color="{color}"{dashes}'
        size = f'fixedsize="true" width="{width - inset}" height="{height - inset}"'
        bare = f'cellborder="0" cellpadding="0" cellspacing="{int(bool(inner))}"'
        return f"<table {look} {size} {bare}><tr><td>{inner}</td></tr></table>"

    return Block(frame(frame("", 4) if style == "double" else "", 0), width + 3, height)


def _scale(coloring: Coloring, scale: float, width: float) -> list[Block]:
    """A colouring's title and its scale, as one entry if they fit a line."""

    def label(text: str) -> Block:
        block = markup.text(fitted(text, 50, 1)[0], SIZE * scale, palette.SOFT)
        return markup.cell(block, block.width + 6 * scale)

    title = label(coloring.title + ":")
    cells = []
    if coloring.scale:
        colors = coloring.colors[:-1]
        step = scale * min(14, min(96, width / scale - 48) / len(colors))
        cells.append(label(coloring.scale[0]))
        cells += [markup.cell(markup.EMPTY, step, bgcolor=color) for color in colors]
        cells += [label(coloring.scale[1])] * (len(colors) > 1)
    whole = markup.table([[title, *cells]])
    fits = whole.width + 10 * scale <= width or not cells
    return [whole] if fits else [markup.table([[title]]), markup.table([cells])]
