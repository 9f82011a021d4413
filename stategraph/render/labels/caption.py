"""What stands under a picture: its legend, its title, and sentences on what it leaves out."""

import textwrap
from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import NamedTuple

from stategraph.render.scenes.coloring import Coloring
from stategraph.render.scenes.options import DrawOptions
from stategraph.render.scenes.scene import Role, Scene
from stategraph.render.style import palette
from stategraph.render.style.fonts import text_width
from stategraph.render.style.text import fitted, printable

SIZE = 9


class Key(NamedTuple):
    """An entry of the legend. It shows how a role is drawn, or else a sign."""

    meaning: str
    role: Role | None = None
    sign: str = ""
    color: str = palette.SOFT


@dataclass(frozen=True)
class Caption:
    title: str
    sentences: list[str]
    keys: list[Key]
    scale: Coloring | None
    """The colouring, whose title and scale go before the keys of its named colours."""

    @classmethod
    def of(
        cls,
        options: DrawOptions,
        name: str,
        sentences: Iterable[str],
        keys: list[Key],
        colors: Coloring | None,
    ) -> "Caption":
        """As much of it as the options ask for. `name` is the problem's."""
        own = options.caption
        title = options.heading(name * (own is True))
        sentences = own.splitlines() if isinstance(own, str) else list(sentences) * own
        return cls(title, sentences, keys * options.legend, colors if options.legend else None)

    def run_in(self) -> "Caption":
        """The same with the title as its first words, which saves a line."""
        if not (self.title and self.sentences) or len(self.title) > 40:
            return self
        return replace(self, title="", sentences=[f"{self.title}.", *self.sentences])

    def lines(self, width: float) -> tuple[list[str], list[str]]:
        """Those of the title and of the sentences. A line ends with a sentence if it can."""
        text = " ".join(self.sentences)[:4000] or "n"
        columns = max(int(width / (1.07 * text_width(text, SIZE) / len(text) + 0.1)), 12)
        lines = [""]
        for sentence in map(printable, self.sentences):
            joined = f"{lines[-1]} {sentence}".strip()
            wrapped = [lines[-1], *textwrap.wrap(sentence, columns)]
            lines[-1:] = [joined] if len(joined) <= columns else wrapped
        heading = fitted(self.title, max(int(width / 7.4), 12), 3)[0]
        return list(filter(None, heading)), list(filter(None, lines))

    @property
    def color_keys(self) -> list[Key]:
        named = self.scale.used_names() if self.scale else []
        return [
            Key(name, None, "■", self.scale.colors[shade]) for shade, name in named if self.scale
        ]


def box_keys(scene: Scene, *, changes: bool) -> list[Key]:
    names = {Role.MARKED: scene.path_name, Role.FOCUS: scene.focus_name}
    if scene.search:  # other boxes say these things in words
        names |= {Role.GOAL: "goal", Role.OPEN: scene.open_name}
    keys = [Key(name, role) for role, name in names.items() if scene.having(role).any()]
    keys += [Key("changed by the move", Role.MARKED)] * changes
    return keys + [Key(meaning, None, sign) for sign, meaning in scene.keys]


def point_keys(scene: Scene) -> list[Key]:
    both = scene.having(Role.START) & scene.having(Role.GOAL)  # it has the sign of the start
    names = {
        Role.FOCUS: scene.focus_name,
        Role.START: "start and goal" if both.any() else "start",
        Role.GOAL: "goal",
        Role.STRUCK: "pruned or discarded",
        Role.OPEN: scene.open_name,
        Role.DEAD: "dead end",
    }
    sign = "━" if scene.path.any() else "●"
    keys = [Key(scene.path_name, None, sign, palette.PATH)] * int(scene.having(Role.MARKED).any())
    for role, name in names.items():
        if (scene.having(role) & ~(both & (role == Role.GOAL))).any():
            keys.append(Key(name, role))
    return keys
