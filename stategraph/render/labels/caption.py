"""What stands under a picture: its legend, its title, and sentences on what it leaves out."""

import textwrap
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from typing import NamedTuple, TypeVar

from stategraph.render.scenes.coloring import Coloring
from stategraph.render.scenes.options import DrawOptions
from stategraph.render.scenes.scene import Role, Scene
from stategraph.render.style.fonts import text_width
from stategraph.render.style.text import fitted, printable

FONT_SIZE = 9
T = TypeVar("T")


class LegendEntry(NamedTuple):
    """It shows how a role is drawn, or else a sign."""

    meaning: str
    role: Role | None = None
    sign: str = ""
    color: str | None = None
    """Only for a sign that is there for its colour."""


@dataclass(frozen=True)
class Caption:
    title: str
    sentences: list[str]
    legend: list[LegendEntry]
    coloring: Coloring | None
    """Its title and scale go after the `legend`, and before the `color_entries`."""

    @classmethod
    def of(
        cls,
        options: DrawOptions,
        name: str,
        sentences: list[str],
        legend: list[LegendEntry],
        coloring: Coloring | None,
    ) -> "Caption":
        """As much of it as the options ask for. `name` is the problem's."""
        if options.caption is not True:
            name = ""
            sentences = options.caption.splitlines() if options.caption else []
        if not options.legend:
            legend = []
        if not options.legend or (coloring and coloring.is_literal):
            coloring = None
        return cls(options.heading(name), sentences, legend, coloring)

    def with_inline_title(self) -> "Caption":
        """The same with the title as its first words, which saves a line."""
        if not (self.title and self.sentences) or len(self.title) > 40:
            return self
        return replace(self, title="", sentences=[f"{self.title}.", *self.sentences])

    def lines(self, width: float) -> tuple[list[str], list[str]]:
        """Those of the title and of the sentences. A line ends with a sentence if it can."""
        text = " ".join(self.sentences)[:4000] or "n"
        letter_width = 1.07 * text_width(text, FONT_SIZE) / len(text) + 0.1
        columns = max(int(width / letter_width), 12)
        lines = [""]
        for sentence in map(printable, self.sentences):
            joined = f"{lines[-1]} {sentence}".strip()
            if len(joined) <= columns:
                lines[-1] = joined
            else:
                lines += textwrap.wrap(sentence, columns)
        heading, _ = fitted(self.title, max(int(width / 7.4), 12), 3)  # its letters are 7.4 wide
        return list(filter(None, heading)), list(filter(None, lines))

    @property
    def color_entries(self) -> list[LegendEntry]:
        if self.coloring is None:
            return []
        colors = self.coloring.colors
        return [LegendEntry(name, None, "■", colors[n]) for n, name in self.coloring.used_names()]


def in_rows(entries: Iterable[T], width_of: Callable[[T], float], width: float) -> list[list[T]]:
    """The entries of a legend, wrapped as words are."""
    rows: list[list[T]] = []
    for entry in entries:
        if not rows or sum(map(width_of, [*rows[-1], entry])) > width:
            rows.append([])
        rows[-1].append(entry)
    return rows


def box_legend(scene: Scene, *, marks_changes: bool) -> list[LegendEntry]:
    names = {Role.MARKED: scene.path_name, Role.FOCUS: scene.focus_name}
    if scene.is_search:  # other boxes say these things in words
        names |= {Role.GOAL: "goal", Role.OPEN: scene.open_name}
    entries = [LegendEntry(name, role) for role, name in names.items() if scene.having(role).any()]
    if marks_changes:
        entries.append(LegendEntry("changed by the move", Role.MARKED))
    entries += _policy_legend(scene)
    if scene.dots and not scene.theme.is_markov:
        entries.append(LegendEntry("chance", sign="●"))
    return entries + [LegendEntry(meaning, sign=sign) for sign, meaning in scene.signs.items()]


def point_legend(scene: Scene) -> list[LegendEntry]:
    both = scene.having(Role.START) & scene.having(Role.GOAL)  # it has the sign of the start
    names = {
        Role.FOCUS: scene.focus_name,
        Role.START: "start and goal" if both.any() else "start",
        Role.GOAL: "goal",
        Role.STRUCK: "pruned or discarded",
        Role.OPEN: scene.open_name,
        Role.DEAD: "dead end",
    }
    if not (scene.having(Role.GOAL) & ~both).any():
        del names[Role.GOAL]
    entries = [LegendEntry(name, role) for role, name in names.items() if scene.having(role).any()]
    if scene.having(Role.MARKED).any():
        sign = "━" if scene.path.any() else "●"
        entries.insert(0, LegendEntry(scene.path_name, None, sign, scene.theme.path))
    return entries + _policy_legend(scene)


def _policy_legend(scene: Scene) -> list[LegendEntry]:
    return [LegendEntry("policy", None, "━", scene.theme.path)] if scene.has_policy else []
