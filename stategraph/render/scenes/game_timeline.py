"""A game's tree as it stood after each step of minimax. What is yet to be visited is dashed."""

import math
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from stategraph.errors import RenderError, option
from stategraph.model.games import MAX, TURNS
from stategraph.render.scenes.game_trees import DrawnGameTree
from stategraph.render.scenes.scene import Role, Scene
from stategraph.render.scenes.styling import node_styles, with_node_styles
from stategraph.render.style.text import short_score
from stategraph.traversal.adversarial.tree import MOST_WHOLE, GameNode, GameStep, bounds


class _Look(NamedTuple):
    """What a step may change in a node."""

    role: Role = Role.OPEN
    value: str = ""
    window: str = ""
    """Its alpha and its beta."""


class GameTimeline:
    def __init__(self, drawn: DrawnGameTree, scene: Scene) -> None:
        options = drawn.options
        if options.blank:
            raise RenderError("steps show the answers, so they do not go with ", option("blank"))
        if not drawn.has_boxes:
            fault = f"steps need a tree of at most {MOST_WHOLE} nodes; pass a smaller "
            raise RenderError(fault, option("depth"))
        self._drawn = drawn
        self._scene = scene
        self._steps = drawn.tree._steps
        self.last_step = len(self._steps)
        states = map(drawn.state, range(len(scene)))
        self._styles = node_styles(options, states) if options.node_style else []
        leaves = (node for node in drawn.nodes if not node.children)
        looks = dict.fromkeys(drawn.nodes, _Look())
        looks |= {leaf: _Look(value=drawn.final_value(leaf)) for leaf in leaves}
        self._looks = [list(looks.values())]
        """Those of all the nodes, after each number of steps."""
        for step in self._steps:
            self._take(step, looks)
            self._looks.append(list(looks.values()))

    def _take(self, step: GameStep, looks: dict[GameNode, _Look]) -> None:
        node = step.node
        value = window = ""
        if self._drawn.tree._prunes and not node.is_chance:
            window = f"α={short_score(step.alpha)}\nβ={short_score(step.beta)}"
        if step.child:
            looks[step.child] = looks[step.child]._replace(role=Role(0))
            searched = node.children[: node.children.index(step.child) + 1]
            is_done = bool(step.pruned) or searched == node.children
            value = self._drawn.final_value(node) if is_done else _bound(node, searched)
        looks[node] = _Look(Role(0), value, window)
        for cut in step.pruned:
            for unseen in cut.walk():
                looks[unseen] = looks[unseen]._replace(role=Role.STRUCK)

    def widest(self) -> Scene:
        """The scene with the longest words that any step writes at each node, for the layout."""
        widest = []
        for looks in zip(*self._looks, strict=True):
            value = max((look.value for look in looks), key=len)
            window = max((look.window for look in looks), key=len)
            widest.append(_Look(value=value, window=window))
        return self._worded(self._scene, widest)

    def scene_at(self, scene: Scene, number: int) -> Scene:
        """The scene after a step. Only the last step shows the best line."""
        looks = self._looks[number]
        is_last = number == self.last_step
        roles = np.array([look.role.value for look in looks], np.uint16)
        if is_last:
            roles |= scene.roles & Role.MARKED.value
        if number:
            roles[self._drawn.numbers[self._steps[number - 1].node]] |= Role.FOCUS.value
        scene = replace(scene, roles=roles, path=scene.path & is_last)
        return replace(self._worded(scene, looks), caption=(self._sentence(number),))

    def _worded(self, scene: Scene, looks: list[_Look]) -> Scene:
        values = [look.value for look in looks]
        windows = [look.window for look in looks]
        scene = self._drawn.with_words(scene, self._drawn.nodes, values, windows)
        return with_node_styles(scene, self._styles) if self._styles else scene

    def _sentence(self, number: int) -> str:
        if not number:
            return "The start."
        step = self._steps[number - 1]
        event = f"the search enters a {step.node.player} node"
        if step.child:
            assert step.child.value is not None
            event = f"a child gives {short_score(step.child.value)}"
        if step.pruned:
            event += ", and the rest are pruned"
        return f"Step {number} of {self.last_step}: {event}."


def _bound(node: GameNode, searched: list[GameNode]) -> str:
    """What some of its children show a node to be worth."""
    if node.is_chance:
        return ""
    low, high = bounds(node, searched)
    sign, bound = ("≥", low) if node.player == TURNS[MAX] else ("≤", high)
    return "" if abs(bound) == math.inf else sign + short_score(bound)
