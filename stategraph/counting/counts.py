"""The tally of each layer, and the result that is made of those."""

import textwrap
from array import array
from collections.abc import Hashable, Sequence
from dataclasses import dataclass, field
from typing import Generic

import numpy as np

from stategraph.engines.engine import EXPANDED, GOAL
from stategraph.model.chance import Outcome
from stategraph.model.freezing import S, State
from stategraph.model.rules import Child, Label
from stategraph.model.runner import Runner
from stategraph.model.text import counted
from stategraph.space.links import Ints
from stategraph.space.provenance import EngineName

STATES, GOALS, MOVES, DEAD_ENDS, OPEN, COLUMNS = range(6)
"""The columns of a layer's counts. A state is open if a limit kept it from being expanded."""

_MOST_LAYERS = 60  # that are printed in full


class MetChance(Exception):
    """The counters take outcomes as they come. Only a graph merges those that are alike."""


def has_chance(labels: Sequence[Label]) -> bool:
    return Outcome in map(type, labels)


def visit(
    runner: Runner, state: State, key: Hashable, deeper: bool, goals_final: bool
) -> tuple[int, list[Child]]:
    """A state's flags and its moves, by the real rules. It is expanded only if `deeper`."""
    is_goal = runner.is_goal(state, key)
    flags = GOAL if is_goal else 0
    if not deeper or (is_goal and goals_final):
        return flags, []
    return flags | EXPANDED, runner.moves(state, key)


def counts_by_state(flags: Ints, moves: Ints, leaving: Ints, *, goals_final: bool) -> list[Ints]:
    """For each column, what each state adds to it. `leaving` is `moves` without the self-loops."""
    is_dead_end = (flags == EXPANDED) & (leaving == 0)
    # A final goal is not expanded either, but it is not open.
    is_open = flags == 0 if goals_final else flags < EXPANDED
    return [np.ones_like(flags), flags & GOAL, moves, is_dead_end, is_open]


class Tally:
    """The counts of each layer so far. Those of the last one may be incomplete."""

    def __init__(self, numbers: bytes = b"") -> None:
        # Unlike numpy's, this array grows cheaply, and there may be millions of layers.
        self._numbers = array("q", numbers)
        self.states, _, self.moves, _, _ = self.table().sum(axis=0).tolist()

    def __len__(self) -> int:
        return len(self._numbers) // COLUMNS

    def table(self, first: int = 0, end: int | None = None) -> Ints:
        """A copy of the counts of these layers, with a row for each."""
        if end is None:
            end = len(self)
        return np.array(self._numbers[first * COLUMNS : end * COLUMNS]).reshape(-1, COLUMNS)

    def add(self, depth: int, table: Ints) -> None:
        """Add to the layers from this depth on, which is that of the last layer or of the next."""
        self.states += int(table[:, STATES].sum())
        self.moves += int(table[:, MOVES].sum())
        table = table.copy()
        table[0] += self.table(depth).sum(axis=0)
        self._numbers[depth * COLUMNS :] = array("q", table.tobytes())

    def truncate(self, layers: int) -> None:
        """Keep only so many layers."""
        dropped = self.table(layers).sum(axis=0).tolist()
        self.states -= dropped[STATES]
        self.moves -= dropped[MOVES]
        del self._numbers[layers * COLUMNS :]


@dataclass(frozen=True, repr=False, kw_only=True)
class Census(Generic[S]):
    """What `census` counted.

    Attributes
    ----------
    layers
        The number of states at each depth. Each is exact, even if the census is truncated.
    states, moves, goals, dead_ends
        The number of each, as `analyze` counts them. `goals` is `None` if there is no goal.
    farthest
        Up to ten of the deepest states. It is `None` if the census is truncated.
    truncated
        Whether a limit ended the count. Then `states` and `goals` are those in `layers`, and
        `moves` and `dead_ends` those of all its layers but the last.
    classes
        Whether each state stands for all with its key.
    engine, why_python
        What ran the rules, and the reason if that was Python.

    Examples
    --------
    >>> import stategraph as sg
    >>> print(sg.census(sg.Problem(0, {"add 3": lambda n: (n + 3) % 4}, goal=2)))
    states     4
    moves      4
    goals      1
    dead ends  0
    layers     1 1 1 1
    farthest   1 state at depth 3
               1
    """

    name: str | None
    layers: list[int]
    states: int
    moves: int
    goals: int | None
    dead_ends: int
    farthest: list[S] | None
    truncated: bool
    classes: bool
    engine: EngineName = field(compare=False)
    why_python: str | None = field(compare=False)
    _shown: Sequence[str] = field(compare=False)

    def __str__(self) -> str:
        depth = len(self.layers) - 1
        lines = [self.name] if self.name else []
        prefix = "at least " if self.truncated else ""
        totals = {
            "states": self.states,
            "moves": self.moves,
            "goals": self.goals,
            "dead ends": self.dead_ends,
        }
        for heading, total in totals.items():
            if total is not None:
                lines += _headed(heading, f"{prefix}{total:,}")
        lines += _headed("layers", *textwrap.wrap(_shortened(self.layers), 88))
        if self.truncated:
            lines += _headed("farthest", f"unknown, at depth {depth:,} or more")
            lines.append(f"A limit stopped the count. The layers up to depth {depth:,} are whole.")
        else:
            farthest = f"{counted(self.layers[-1], 'state')} at depth {depth:,}"
            if self.layers[-1] > len(self._shown):
                farthest += ", such as"
            lines += _headed("farthest", farthest, *self._shown)
        if self.classes:
            lines.append("Counts are of classes: states with equal keys are one.")
        return "\n".join(lines)

    __repr__ = __str__


def _headed(heading: str, first: str, *others: str) -> list[str]:
    return [f"{heading:<11}{first}", *(" " * 11 + text for text in others)]


def _shortened(sizes: list[int]) -> str:
    shown: Sequence[int | str] = sizes
    if len(sizes) > _MOST_LAYERS:
        shown = [*sizes[:50], f"... {len(sizes) - 55:,} more ...", *sizes[-5:]]
    return " ".join(map(str, shown))
