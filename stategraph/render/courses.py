"""The chart of a distribution over time."""

from typing import TYPE_CHECKING

import numpy as np

from stategraph.analysis.chance.distributions import course
from stategraph.analysis.chance.policies import GivenPolicy
from stategraph.engines.sources import Source
from stategraph.errors import check_limit
from stategraph.model.definition import Goal
from stategraph.model.freezing import State
from stategraph.model.text import describe
from stategraph.render.style import palette
from stategraph.render.style.formulas import in_unicode
from stategraph.render.style.text import one_row

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_MOST_PARTS = 200
_MOST_MARKED_STEPS = 40
_MARKERS = "os^vDP"  # one for each of the palette's categories


class Course:
    """A line for each of the states in which play spends most of the time, and one for the rest."""

    def __init__(
        self,
        source: Source,
        steps: int | None,
        time: float | None,
        policy: GivenPolicy | None,
        start: State,
        goal: Goal | None,
    ) -> None:
        parts = _MOST_PARTS
        if steps is not None:
            parts = min(check_limit("steps", steps, 0), parts)
        found = course(source, steps, time, policy, start, goal, exact=False, parts=parts)
        self.arrays = found[0].arrays
        self._shares = [each.shares for each in found]
        self._has_steps = steps is not None
        parts = len(found) - 1
        self._moments = np.linspace(0, float(time or 0), parts + 1)
        self.note = ""
        if steps:
            self._moments = np.array([steps * part // parts for part in range(parts + 1)], float)
            if parts < steps:
                self.note = f"Only {parts} of the steps are drawn, so a period may not show."

    def draw(self, ax: "Axes") -> None:
        from matplotlib.ticker import AutoLocator, ScalarFormatter

        totals = np.zeros(len(self.arrays))
        for shares in self._shares:
            totals += shares
        likeliest = np.argsort(-totals, kind="stable")[: np.count_nonzero(totals)]
        named, others = np.split(likeliest, [len(palette.CATEGORIES)])
        has_markers = self._has_steps and len(self._moments) <= _MOST_MARKED_STEPS + 1
        lines = []
        names = []
        for state, color, marker in zip(named, palette.CATEGORIES, _MARKERS, strict=False):
            heights = [shares[state] for shares in self._shares]
            lines += ax.plot(self._moments, heights, marker * has_markers + "-", c=color, ms=4)
            names.append(self._name(state))
        if len(others):
            heights = [shares[others].sum() for shares in self._shares]
            lines += ax.plot(self._moments, heights, "--", c=palette.SOFT)
            names.append(f"{len(others):,} others" if len(others) > 1 else self._name(others[0]))
        for line in lines:
            line.set_clip_on(False)  # or the axis would halve a line at 0
        legend = ax.legend(lines, [""] * len(lines), loc=(1.02, 0.25), frameon=False)
        # A name is set late, since matplotlib would read "$" and a leading "_" in it.
        for text, name in zip(legend.get_texts(), names, strict=True):
            text.set(text=name, parse_math=False)
        ax.set(xlabel="steps" if self._has_steps else "time", ylabel="probability", ylim=(0, 1.02))
        ax.yaxis.set(major_locator=AutoLocator(), major_formatter=ScalarFormatter())
        if not self._has_steps:
            ax.xaxis.set_major_locator(AutoLocator())

    def _name(self, number: int) -> str:
        """What the problem's `show` gives, if that is a line of text."""
        decoder = self.arrays.decoder
        state = decoder.thaw(self.arrays.states[number])
        shown = decoder.caller.shown(None, state)
        if not isinstance(shown, str) or "\n" in shown:
            shown = describe(state)
        return one_row(in_unicode(shown), 28)
