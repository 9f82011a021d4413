"""A scene as a Mermaid flowchart. Mermaid takes no positions, so it lays the graph out itself."""

import json
import re
from collections.abc import Iterator

from stategraph.errors import Hint, RenderError
from stategraph.model import Board
from stategraph.render.labels.boxes import CIRCLES, box_look, tags
from stategraph.render.labels.changes import Run
from stategraph.render.labels.moves import Arrow, MoveLabels, arrow_look, text_color
from stategraph.render.labels.states import StateLabels
from stategraph.render.layout.bars import BarLayout
from stategraph.render.layout.picture import Picture
from stategraph.render.layout.placement import MarkLayout
from stategraph.render.scenes.scene import Role, Scene
from stategraph.render.style.formulas import in_unicode
from stategraph.render.style.styles import NO_STYLE, Dashes, Style
from stategraph.render.style.text import one_row, printable

# Mermaid's own limits, which a site such as GitHub does not let a page raise.
_MOST_EDGES = 500
_MOST_LETTERS = 50_000
_CLASSES = Role.START | Role.GOAL | Role.MARKED | Role.OPEN | Role.FOCUS | Role.STRUCK | Role.ASIDE
_LINKS = "---", "-->", "<-->"  # by their number of arrowheads
_DIRECTIONS = {"down": "TD", "right": "LR", "up": "BT", "left": "RL"}
_SHAPES = {
    "box": '("%s")',
    "circle": '(("%s"))',
    "double circle": '((("%s")))',
    "ellipse": '(["%s"])',
    "diamond": '{"%s"}',
    "triangle": '[/"%s"\\]',  # Mermaid's nearest are trapezoids
    "invtriangle": '[\\"%s"/]',
    "dot": '(("%s"))',
    "none": '["%s"]',
}
_DASHES = {"solid": "", "dashed": ",stroke-dasharray:5", "dotted": ",stroke-dasharray:2"}
_FULL_WIDTH = {"<": "\uff1c", "&": "\uff06", "\\": "\uff3c"}
_LESS = Hint("view='solutions' or around= a state", "--view solutions or --around a state")


def to_mermaid(picture: Picture) -> str:
    scene = picture.scene
    is_chart = isinstance(picture.layout, BarLayout | MarkLayout)
    if is_chart or max(len(scene), len(scene.lines.tails)) > _MOST_EDGES:
        raise _too_large()
    # Mermaid has no tables and keeps no images, so those are written as text.
    shown = list(map(scene.show, range(len(scene))))
    texts = [in_unicode(each) if isinstance(each, str) else str(each) for each in shown]
    states = StateLabels(texts, scene.theme, is_path=scene.is_path)
    states.is_art |= any(isinstance(x, Board) and len(x.rows) > 1 for x in shown)
    boxes = picture.boxes
    labels = boxes.labels if boxes else MoveLabels(scene)
    # A step of a solution places only one node, and a step of a search hides some.
    placed = boxes.placed.places if boxes and boxes.placed else range(len(scene))
    nodes = [node for node in placed if Role.HIDDEN not in scene.role(node)]
    arrows = [x for x in labels.arrows if all(end in nodes for end in scene.lines.ends_of(x.line))]

    direction = scene.direction or ("right" if scene.is_path and len(scene) <= 5 else "down")
    lines = [f"flowchart {_DIRECTIONS[direction]}"]
    lines += [_node(scene, states, node) for node in nodes]
    lines += _frames(scene, nodes)
    lines += [_link(scene, labels, arrow) for arrow in arrows]
    lines += _start_arrows(scene, nodes)
    lines += _styles(scene, nodes, monospace=states.is_art)
    lines += _link_styles(scene, arrows)
    text = "\n    ".join(lines) + "\n"
    caption = picture.caption
    settings = ["config:", "  theme: dark"] if scene.theme.is_dark else []
    if title := ": ".join(filter(None, [caption.title, " ".join(caption.sentences)])):
        settings.insert(0, f"title: {_title(title)}")
    if settings:
        text = "\n".join(["---", *settings, "---", text])
    if len(arrows) > _MOST_EDGES or len(text) > _MOST_LETTERS:
        raise _too_large()
    return text


def _too_large() -> RenderError:
    return RenderError(
        f"Mermaid draws graphs of at most {_MOST_EDGES} edges and {_MOST_LETTERS:,} characters, "
        "and no bars or grids; save this as .svg, or draw a part with ",
        _LESS,
    )


def _title(text: str) -> str:
    """No escape works here in every version, so what would begin markup is written full-width."""
    line = printable(text).replace("\n", " ")[:400]
    return json.dumps(re.sub(r"<|&(?=#?\w+;)|\\(?=n)", lambda c: _FULL_WIDTH[c[0]], line))


def _escaped(text: str) -> str:
    """Mermaid reads Markdown, HTML, icons and formulas in a label, but not in its own codes."""
    safe = re.sub(r"[^\w ,()=+]|_|^[+\d](?=\d*[) ])", lambda c: f"#{ord(c[0])};", printable(text))
    safe = re.sub("^ | $|(?<= ) ", "#160;", safe)
    # It takes a whole line for a directive if "direction LR" or the like is anywhere in it.
    return safe.replace("direction ", "direction#32;") or "#160;"


def _lines(text: str) -> str:
    return "<br>".join(map(_escaped, in_unicode(text).split("\n")))


def _node(scene: Scene, states: StateLabels, node: int) -> str:
    shape = scene.shape(node)
    if shape == "circle" and Role.GOAL in scene.role(node):
        shape = "double circle"
    return f"n{node}" + _SHAPES[shape] % _words(scene, states, node)


def _frames(scene: Scene, nodes: list[int]) -> Iterator[str]:
    if scene.groups is None:
        return
    for group, name in enumerate(scene.groups.names):
        if members := [f"n{node}" for node in nodes if scene.groups.of_node[node] == group]:
            yield f'subgraph group{group}["{_lines(one_row(name, 40))}"]'
            yield from (f"    {member}" for member in members)
            yield "end"
            yield f"style group{group} fill:none,stroke:{scene.theme.line}"


def _start_arrows(scene: Scene, nodes: list[int]) -> Iterator[str]:
    """An automaton's arrow into a start comes from a node that cannot be seen."""
    for node in nodes:
        if scene.theme.is_automaton and Role.START in scene.role(node):
            yield f'before{node}[" "] --> n{node}'
            yield f"style before{node} fill:none,stroke:none"


def _words(scene: Scene, states: StateLabels, node: int) -> str:
    def line(runs: list[Run]) -> str:
        return "".join(f"<b>{_escaped(run)}</b>" if mark else _escaped(run) for run, mark in runs)

    above = " ".join(filter(None, [tags(scene, node), *scene.header(node).split()]))
    state = "<br>".join(map(line, states.runs(node))) or "#160;"
    parts = [f"<i>{_escaped(above)}</i>"] if above else []
    parts.append(f"<s>{state}</s>" if Role.STRUCK in scene.role(node) else state)
    parts += [_escaped(note) for note in scene.footer(node).split("\n") if note]
    if note := scene.node_style(node).note:  # nothing can stand beside a node
        parts.append(f"<i>{_lines(note)}</i>")
    return "<br>".join(parts)


def _link(scene: Scene, labels: MoveLabels, arrow: Arrow) -> str:
    tail, head = scene.lines.ends_of(arrow.line)
    if arrow.way < 0:  # Mermaid has no arrow that points back
        tail, head = head, tail
    link = _LINKS[sum(labels.arrowheads(arrow))]
    if text := "<br>".join(map(_lines, arrow.texts)):
        link += f'|"{text}"|'
    return f"n{tail} {link} n{head}"


def _stroke(color: str, width: float, line: Dashes) -> str:
    return f"stroke:{color},stroke-width:{width:g}px{_DASHES[line]}"


def _styles(scene: Scene, nodes: list[int], *, monospace: bool) -> Iterator[str]:
    """A class for each look, named after its roles."""
    looks: dict[tuple[str, str], list[str]] = {}
    own: dict[Style, int] = {}
    for node in nodes:
        role = scene.role(node) & _CLASSES
        name = "_".join(str(part.name).lower() for part in role) or "plain"
        if scene.coloring:
            name += f"_{scene.coloring.shades[node]}"
        style = scene.node_style(node)._replace(label=None, note=None)
        if style != NO_STYLE:
            name += f"_own{own.setdefault(style, len(own))}"
        fill, border, width, line, ink, _ = box_look(scene, node)
        if style.width is None:  # only a circle has a double border
            is_bold = Role.GOAL in role and scene.shape(node) not in (*CIRCLES, "none")
            width = 4 if is_bold else round(1.2 * width)
        look = f"fill:{fill},color:{ink},{_stroke(border, width, line)}"
        if monospace:
            look += ",font-family:monospace"
        looks.setdefault((name, look), []).append(f"n{node}")
    for (name, look), members in looks.items():
        yield f"classDef {name}_state {look}"
        yield f"class {','.join(members)} {name}_state"


def _link_styles(scene: Scene, arrows: list[Arrow]) -> Iterator[str]:
    """Mermaid knows links by their numbers."""
    looks: dict[str, list[str]] = {}
    for number, arrow in enumerate(arrows):
        is_styled = any(scene.move_style(move) != NO_STYLE for move in arrow.moves)
        if is_styled or scene.path[arrow.moves].any():
            color, width, line = arrow_look(scene, arrow)
            look = _stroke(color, round(1.5 * width, 1), line)
            if is_styled:
                look += f",color:{text_color(scene, arrow.moves)}"
            looks.setdefault(look, []).append(str(number))
    return (f"linkStyle {','.join(numbers)} {look}" for look, numbers in looks.items())
