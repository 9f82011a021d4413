"""A caption as the label of a graph."""

from stategraph.render.labels import markup
from stategraph.render.labels.caption import FONT_SIZE, LegendEntry, in_rows
from stategraph.render.labels.markup import Block
from stategraph.render.layout.picture import Picture
from stategraph.render.scenes.coloring import Coloring
from stategraph.render.scenes.scene import Role
from stategraph.render.style.text import one_row
from stategraph.render.writers.dot.points import signs


def caption_block(picture: Picture) -> Block:
    caption = picture.caption
    width = picture.caption_width
    scale = picture.caption_scale
    theme = picture.scene.theme
    entries = [_entry(entry, picture) for entry in caption.legend]
    if caption.coloring and caption.coloring.title:
        entries += _color_scale(caption.coloring, scale, width, theme.soft)
    entries += [_entry(entry, picture) for entry in caption.color_entries]
    gap = (7 if picture.printed else 12) * scale
    cells = [markup.cell(markup.rigid(entry), entry.width + gap) for entry in entries]
    rows = in_rows(cells, lambda cell: cell.width, width)
    heading, lines = caption.lines(width / scale)
    parts = [
        *(markup.rigid(markup.table([row])) for row in rows),
        markup.text(heading, 11 * scale, theme.ink, style="b"),
        markup.text(lines, FONT_SIZE * scale, theme.soft),
    ]
    if not any(part.height for part in parts):
        return markup.EMPTY
    if picture.printed:
        return markup.stack(parts, gap=round(2 * scale))
    # Only the pictures of a series need one width, whatever their captions say.
    spacer = Block("", width if picture.frame and picture.size.real > 200 else 1, 8 * scale)
    return markup.stack([spacer, *parts], gap=round(5 * scale))


def _entry(entry: LegendEntry, picture: Picture) -> Block:
    scale = picture.caption_scale
    meaning, role, sign, color = entry
    theme = picture.scene.theme
    frames = {
        Role.MARKED: ("bold", theme.path),
        Role.FOCUS: ("bold", theme.ink),
        Role.GOAL: ("double", theme.goal),
        Role.OPEN: ("dashed", theme.soft),
    }
    if role and not picture.is_points:
        mark = _frame(*frames[role], max(scale, 1))
    else:
        if role:
            sign, color, _ = signs(theme)[role]
        mark = markup.text(sign, (FONT_SIZE + 2) * scale, color or theme.soft, style="b")
    label = markup.text(one_row(meaning, 40), FONT_SIZE * scale, theme.soft)
    return markup.table([[markup.cell(mark, mark.width + 4 * scale), markup.cell(label)]])


def _frame(style: str, color: str, scale: float) -> Block:
    """A box whose border is ``"bold"``, ``"dashed"`` or ``"double"``."""
    width = round(16 * scale)
    height = round(11 * scale)
    look = f'border="{2 if style == "bold" else 1}" color="{color}"'
    if style == "dashed":
        look += ' style="dashed"'

    def table(inner: str = "", inset: int = 0) -> str:
        size = f'fixedsize="true" width="{width - inset}" height="{height - inset}"'
        bare = f'cellborder="0" cellpadding="0" cellspacing="{1 if inner else 0}"'
        return f"<table {look} {size} {bare}><tr><td>{inner}</td></tr></table>"

    html = table(table(inset=4)) if style == "double" else table()
    return Block(html, width + 3, height)


def _color_scale(coloring: Coloring, scale: float, width: float, ink: str) -> list[Block]:
    """A colouring's title and its scale, as one entry if they fit a line."""

    def label(text: str) -> Block:
        block = markup.text(one_row(text, 50), FONT_SIZE * scale, ink)
        return markup.cell(block, block.width + 6 * scale)

    title = label(coloring.title + ":")
    cells = []
    if coloring.scale:
        colors = coloring.ramp
        step = scale * min(14, min(96, width / scale - 48) / len(colors))
        cells.append(label(coloring.scale[0]))
        cells += [markup.cell(markup.EMPTY, step, bgcolor=color) for color in colors]
        if len(colors) > 1:
            cells.append(label(coloring.scale[1]))
    whole = markup.table([[title, *cells]])
    fits = whole.width + 10 * scale <= width or not cells
    return [whole] if fits else [markup.table([[title]]), markup.table([cells])]
