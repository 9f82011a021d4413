"""A search tree as it stood after each step."""

import dataclasses

import numpy as np

from stategraph.model.text import one_line
from stategraph.render.scenes.scene import Role, Scene, roles
from stategraph.render.scenes.trees import NO_NUMBERS, DrawnTree


class Timeline:
    """The steps at which things happen to each node. They run on from one round to the next."""

    def __init__(self, drawn: DrawnTree) -> None:
        self._drawn = drawn
        order = drawn.column("order")
        self.before = drawn.earlier_rounds(order)
        """The last step of the rounds before its own."""
        # The root of a later round appears with that round's first step.
        self.born = self.before + np.maximum(drawn.column("born"), self.before > 0)
        self.order = np.where(order > 0, self.before + order, 0)
        """The step that took it from the frontier, or 0."""
        self.dropped = self.before + drawn.column("dropped")
        self.last_step = int(self.order.max(initial=0))

    def scene_at(self, scene: Scene, step: int) -> Scene:
        """The scene of the whole tree after a step. Only the last step shows the solution."""
        drawn = self._drawn
        is_last = step == self.last_step
        order = np.where(self.order > 0, self.order, np.inf)
        struck = scene.having(Role.STRUCK) & (self.dropped <= step)
        waiting = scene.having(Role.OPEN)
        if not is_last:
            waiting = waiting | ((order > step) & ~struck)
        lasting = Role.START | Role.GOAL | Role.BACKWARD
        if is_last or not drawn.highlight.path:
            lasting |= Role.MARKED
        now = roles(OPEN=waiting, FOCUS=order == step, STRUCK=struck, HIDDEN=self.born > step)
        taken = "".join(f": {self._name(node)}" for node in np.flatnonzero(order == step).tolist())
        return dataclasses.replace(
            scene,
            roles=(scene.roles & int(lasting)) | now,
            path=scene.path & is_last,
            header=lambda node: drawn.header(node, step - self.before[node]),
            footer=lambda node: "\n".join(drawn.notes(node, step - self.before[node])),
            caption=(f"Step {step} of {self.last_step}{taken}." if step else "The start.",),
        )

    def _name(self, node: int) -> str:
        """What a caption calls a node."""
        drawn = self._drawn
        if drawn.brevity < NO_NUMBERS:
            return f"S{drawn.nodes[node].name}"
        shown = drawn.show(node)
        if isinstance(shown, str) and 0 < len(shown) <= 24:
            return one_line(shown)
        return "the bold node"
