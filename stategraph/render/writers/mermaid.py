"""A scene as a Mermaid flowchart. Mermaid takes no positions, so it lays the graph out itself."""

import json
import re

from stategraph.errors import Hint, RenderError
from stategraph.model import Board
from stategraph.render.labels.boxes import box_colors, tags
from stategraph.render.labels.changes import Run
from stategraph.render.labels.moves import Arrow, MoveLabels
from stategraph.render.labels.states import StateLabels
from stategraph.render.layout.bars import BarLayout
from stategraph.render.layout.picture import Picture
from stategraph.render.layout.placement import BoxLayout
from stategraph.render.scenes.scene import Role, Scene
from stategraph.render.style import palette
from stategraph.render.style.text import printable

# Mermaid's own limits, which a site such as GitHub does not let a page raise.
_MOST_EDGES = 500
_MOST_LETTERS = 50_000
_CLASSES = Role.START | Role.GOAL | Role.MARKED | Role.OPEN | Role.FOCUS | Role.STRUCK | Role.ASIDE
_LINKS = {(False, True): "-->", (True, True): "<-->", (False, False): "---"}
_FULL_WIDTH = {"<": "\uff1c", "&": "\uff06", "\\": "\uff3c"}
_LESS = Hint("view='solutions' or around= a state", "--view solutions or --around a state")


def to_mermaid(picture: Picture) -> str:
    scene = picture.scene
    layout = picture.layout
    if (
        scene is None
        or isinstance(layout, BarLayout)
        or max(len(scene), len(scene.lines.tails)) > _MOST_EDGES
    ):
        raise _too_large()
    shown = list(map(scene.show, range(len(scene))))
    states = StateLabels(
        [str(x) if isinstance(x, Board) else x for x in shown], follows=scene.follows
    )
    states.art |= any(isinstance(x, Board) and len(x.rows) > 1 for x in shown)
    labels = layout.labels if isinstance(layout, BoxLayout) else MoveLabels(scene)
    drawn = [node for node in range(len(scene)) if Role.HIDDEN not in scene.role(node)]
    if isinstance(layout, BoxLayout) and layout.placed:
        drawn = [node for node in drawn if node in layout.placed.places]
    ends = scene.lines[:2]
    arrows = [a for a in labels.arrows if all(end[a.line] in drawn for end in ends)]
    lines = [f'n{node}("{_words(scene, states, node)}")' for node in drawn]
    lines += [_link(scene, labels, arrow) for arrow in arrows]
    lines += _styles(scene, drawn, art=states.art)
    if taken := [str(n) for n, arrow in enumerate(arrows) if scene.path[arrow.moves].any()]:
        lines.append(f"linkStyle {','.join(taken)} stroke:{palette.PATH},stroke-width:3px")
    words = [picture.caption.title, " ".join(picture.caption.sentences)]
    title = _title(": ".join(filter(None, words)))
    text = f"---\ntitle: {title}\n---\n" * any(words)
    text += (
        "\n    ".join([f"flowchart {'LR' if scene.follows and len(scene) <= 5 else 'TD'}", *lines])
        + "\n"
    )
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

    above = " ".join(filter(None, [tags(scene, node), *scene.head(node).split()]))
    state = "<br>".join(map(line, states.runs(node))) or "#160;"
    parts = [f"<i>{_escaped(above)}</i>"] * bool(above)
    parts.append(f"<s>{state}</s>" if Role.STRUCK in scene.role(node) else state)
    return "<br>".join(parts + [_escaped(note) for note in scene.foot(node).split("\n") if note])


def _link(scene: Scene, labels: MoveLabels, arrow: Arrow) -> str:
    tail, head = (ends[arrow.line] for ends in scene.lines[:2])
    heads = labels.heads(arrow)
    if heads == (True, False):
        tail, head, heads = head, tail, (False, True)
    text = "<br>".join(_escaped(line) for part in arrow.texts for line in part.split("\n"))
    return f"n{tail} {_LINKS[heads]}" + f'|"{text}"|' * bool(text) + f" n{head}"


def _styles(scene: Scene, nodes: list[int], *, art: bool) -> list[str]:
    """A class for each look, named after its roles."""
    looks: dict[tuple[str, str], list[str]] = {}
    for node in nodes:
        role = scene.role(node) & _CLASSES
        (fill, border, pen) = box_colors(scene, node)
        name = "_".join(str(part.name).lower() for part in role) or "plain"
        name += f"_{scene.coloring.shades[node]}" if scene.coloring else ""
        look = f"fill:{fill},color:{palette.ink_on(fill)},stroke:{border}"
        look += f",stroke-width:{4 if Role.GOAL in role else round(1.2 * pen)}px"
        look += ",stroke-dasharray:5" * (Role.OPEN in role) + ",font-family:monospace" * art
        looks.setdefault((name, look), []).append(f"n{node}")
    return [
        line
        for (name, look), members in looks.items()
        for line in (f"classDef {name}_state {look}", f"class {','.join(members)} {name}_state")
    ]
