"""A scene as a Mermaid flowchart. Mermaid takes no positions, so it lays the graph out itself."""

import json
import re
from collections.abc import Iterator

from stategraph.errors import Hint, RenderError
from stategraph.model import Board
from stategraph.render.labels.boxes import box_colors, tags
from stategraph.render.labels.changes import Run
from stategraph.render.labels.moves import Arrow, MoveLabels
from stategraph.render.labels.states import StateLabels
from stategraph.render.layout.bars import BarLayout
from stategraph.render.layout.picture import Picture
from stategraph.render.scenes.scene import Role, Scene
from stategraph.render.style import palette
from stategraph.render.style.text import printable

# Mermaid's own limits, which a site such as GitHub does not let a page raise.
_MOST_EDGES = 500
_MOST_LETTERS = 50_000
_CLASSES = Role.START | Role.GOAL | Role.MARKED | Role.OPEN | Role.FOCUS | Role.STRUCK | Role.ASIDE
_LINKS = "---", "-->", "<-->"  # by their number of arrowheads
_FULL_WIDTH = {"<": "\uff1c", "&": "\uff06", "\\": "\uff3c"}
_LESS = Hint("view='solutions' or around= a state", "--view solutions or --around a state")


def to_mermaid(picture: Picture) -> str:
    scene = picture.scene
    is_bars = isinstance(picture.layout, BarLayout)
    if is_bars or max(len(scene), len(scene.lines.tails)) > _MOST_EDGES:
        raise _too_large()
    # Mermaid has no tables, so a board is written as text.
    shown = list(map(scene.show, range(len(scene))))
    states = StateLabels(list(map(str, shown)), is_path=scene.is_path)
    states.is_art |= any(isinstance(x, Board) and len(x.rows) > 1 for x in shown)
    boxes = picture.boxes
    labels = boxes.labels if boxes else MoveLabels(scene)
    # A step of a solution places only one node, and a step of a search hides some.
    placed = boxes.placed.places if boxes and boxes.placed else range(len(scene))
    nodes = [node for node in placed if Role.HIDDEN not in scene.role(node)]
    arrows = [x for x in labels.arrows if all(end in nodes for end in scene.lines.ends_of(x.line))]

    lines = ["flowchart LR" if scene.is_path and len(scene) <= 5 else "flowchart TD"]
    lines += [f'n{node}("{_words(scene, states, node)}")' for node in nodes]
    lines += [_link(scene, labels, arrow) for arrow in arrows]
    lines += _styles(scene, nodes, monospace=states.is_art)
    if on_path := [str(n) for n, arrow in enumerate(arrows) if scene.path[arrow.moves].any()]:
        lines.append(f"linkStyle {','.join(on_path)} stroke:{palette.PATH},stroke-width:3px")
    text = "\n    ".join(lines) + "\n"
    caption = picture.caption
    if title := ": ".join(filter(None, [caption.title, " ".join(caption.sentences)])):
        text = f"---\ntitle: {_title(title)}\n---\n{text}"
    if len(arrows) > _MOST_EDGES or len(text) > _MOST_LETTERS:
        raise _too_large()
    return text


def _too_large() -> RenderError:
    return RenderError(
        f"Mermaid draws graphs of at most {_MOST_EDGES} edges and {_MOST_LETTERS:,} characters, "
        "and no bars; save this as .svg, or draw a part with ",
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


def _words(scene: Scene, states: StateLabels, node: int) -> str:
    def line(runs: list[Run]) -> str:
        return "".join(f"<b>{_escaped(run)}</b>" if mark else _escaped(run) for run, mark in runs)

    above = " ".join(filter(None, [tags(scene, node), *scene.header(node).split()]))
    state = "<br>".join(map(line, states.runs(node))) or "#160;"
    parts = [f"<i>{_escaped(above)}</i>"] if above else []
    parts.append(f"<s>{state}</s>" if Role.STRUCK in scene.role(node) else state)
    parts += [_escaped(note) for note in scene.footer(node).split("\n") if note]
    return "<br>".join(parts)


def _link(scene: Scene, labels: MoveLabels, arrow: Arrow) -> str:
    tail, head = scene.lines.ends_of(arrow.line)
    if arrow.way < 0:  # Mermaid has no arrow that points back
        tail, head = head, tail
    link = _LINKS[sum(labels.arrowheads(arrow))]
    if text := "<br>".join(_escaped(line) for part in arrow.texts for line in part.split("\n")):
        link += f'|"{text}"|'
    return f"n{tail} {link} n{head}"


def _styles(scene: Scene, nodes: list[int], *, monospace: bool) -> Iterator[str]:
    """A class for each look, named after its roles."""
    looks: dict[tuple[str, str], list[str]] = {}
    for node in nodes:
        role = scene.role(node) & _CLASSES
        name = "_".join(str(part.name).lower() for part in role) or "plain"
        if scene.coloring:
            name += f"_{scene.coloring.shades[node]}"
        fill, border, pen = box_colors(scene, node)
        width = 4 if Role.GOAL in role else round(1.2 * pen)  # there is no double border
        look = f"fill:{fill},color:{palette.ink_on(fill)},stroke:{border},stroke-width:{width}px"
        if Role.OPEN in role:
            look += ",stroke-dasharray:5"
        if monospace:
            look += ",font-family:monospace"
        looks.setdefault((name, look), []).append(f"n{node}")
    for (name, look), members in looks.items():
        yield f"classDef {name}_state {look}"
        yield f"class {','.join(members)} {name}_state"
