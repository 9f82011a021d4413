"""What is written on a line: every move that it stands for, in both directions."""

import cmath
import math
from typing import NamedTuple

from stategraph.model.costs import cost_text
from stategraph.render.labels import markup
from stategraph.render.labels.markup import Block
from stategraph.render.scenes.scene import Role, Scene
from stategraph.render.style import palette
from stategraph.render.style.text import fitted

_ARROWS = "→↗↑↖←↙↓↘"
_MOST = 8


class _MoveText(NamedTuple):
    text: str
    way: int
    """1 from the line's tail, -1 from its head, and 0 if that needs no saying."""
    moves: list[int]


class MoveLabels:
    """The labels of a scene's lines."""

    def __init__(self, scene: Scene) -> None:
        self.cut = False
        """Whether some label was too long to show whole."""
        lines, labels = scene.lines, [scene.table[label] for label in scene.moves.labels]
        priced = any(label.cost != 1 for label in labels)
        pruned = scene.having(Role.STRUCK)[scene.moves.targets]  # 1 stands for a cost not recorded
        ways: list[tuple[dict[str, list[int]], ...]] = [({}, {}) for _ in lines.tails]
        for move, (action, cost) in enumerate(labels):
            if priced and not (pruned[move] and cost == 1):
                action = f"{action} ({cost_text(cost)})" if action else cost_text(cost)
            side = ways[lines.of_move[move]][0 if lines.onward[move] else 1]
            side.setdefault(action, []).append(move)
        self._parts = [self._merged(*sides) for sides in ways]

    def _merged(self, onward: dict[str, list[int]], back: dict[str, list[int]]) -> list[_MoveText]:
        both = int(bool(onward and back))
        parts = [
            _MoveText(text, 0 if text in back else both, moves + back.get(text, []))
            for text, moves in onward.items()
        ]
        parts += [
            _MoveText(text, -both, moves) for text, moves in back.items() if text not in onward
        ]
        if len(parts) > _MOST:
            rest = [move for part in parts[_MOST - 1 :] for move in part.moves]
            parts[_MOST - 1 :] = [_MoveText(f"and {len(parts) - _MOST + 1} more", 0, rest)]
            self.cut = True
        fits = [fitted(part.text, 28, 3) for part in parts]
        self.cut |= any(cut for _, cut in fits)
        texts = ("\n".join(lines) for lines, _ in fits)
        return [part._replace(text=text) for part, text in zip(parts, texts, strict=True) if text]

    def block(self, scene: Scene, line: int, direction: complex, fill: str = "") -> Block:
        """A line's label, given the direction from its tail to its head."""
        blocks = []
        for text, way, moves in self._parts[line]:
            arrow = _ARROWS[round(cmath.phase(direction * way) * 4 / math.pi) % 8] + " "
            color = palette.PATH_INK if scene.path[moves].any() else palette.SOFT
            blocks.append(markup.text((arrow * abs(way) + text).split("\n"), 9, color))
        if not blocks:
            return markup.EMPTY
        label = markup.stack(blocks, align="left")
        margin = markup.cell(markup.EMPTY, 2 if fill else 5)  # it lies on its line, or beside it
        return markup.table([[margin, markup.cell(label, label.width + 1)]], fill=fill)
