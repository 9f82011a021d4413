"""The tally of each layer, and the result that is made of those."""

import textwrap
from array import array
from collections.abc import Hashable, Sequence
from dataclasses import dataclass, field
from typing import Generic

import numpy as np

from stategraph.engines.engine import EXPANDED, GOAL
from stategraph.model.freezing import S, State
from stategraph.model.runner import Child, Runner
from stategraph.model.text import counted
from stategraph.space.links import Ints
from stategraph.space.provenance import EngineName

STATES, GOALS, MOVES, DEAD_ENDS, OPEN, COLUMNS = range(6)
"""The numbers of a layer. A state is open if a limit kept it from being expanded."""

_MOST_LAYERS = 60  # that are printed


def deal_with(
    runner: Runner, state: State, key: Hashable, deeper: bool, goals_final: bool
) -> tuple[int, list[Child]]:
    """A state's flags and its moves, by the real rules."""
    is_goal = runner.is_goal(state, key)
    if not deeper or (is_goal and goals_final):
        return GOAL * is_goal, []
    return GOAL * is_goal + EXPANDED, runner.moves(state, key)


def columns(flags: Ints, moves: Ints, leaving: Ints, *, goals_final: bool) -> list[Ints]:
    """For each state, its share of each of a layer's numbers. `leaving` counts no self-loops."""
    is_open = (flags == 0) if goals_final else (flags < EXPANDED)
    return [np.ones_like(flags), flags & GOAL, moves, (flags == EXPANDED) & (leaving == 0), is_open]


class Tally:
    """The numbers of the first layers. Those of the last one may be incomplete."""

    def __init__(self, numbers: bytes = b"") -> None:
        self.numbers = array("q", numbers)
        self.states, _, self.moves, _, _ = self.table().sum(axis=0).tolist()

    def __len__(self) -> int:
        return len(self.numbers) // COLUMNS

    def table(self, first: int = 0, end: int | None = None) -> Ints:
        """A row for each of these layers."""
        end = len(self) if end is None else end
        return np.array(self.numbers[first * COLUMNS : end * COLUMNS]).reshape(-1, COLUMNS)

    def add(self, depth: int, table: Ints) -> None:
        """Add to the layers from this depth on, which is that of the last one or the next."""
        self.states += int(table[:, STATES].sum())
        self.moves += int(table[:, MOVES].sum())
        table = table.copy()
        table[0] += self.table(depth).sum(axis=0)
        self.numbers[depth * COLUMNS :] = array("q", table.tobytes())

    def cut(self, layers: int) -> None:
        """Keep only so many."""
        dropped = self.table(layers).sum(axis=0).tolist()
        self.states, self.moves = self.states - dropped[STATES], self.moves - dropped[MOVES]
        del self.numbers[layers * COLUMNS :]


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
        least = "at least " * self.truncated
        depth = len(self.layers) - 1
        totals = {"states": self.states, "moves": self.moves, "goals": self.goals}
        totals["dead ends"] = self.dead_ends
        rows = {name: [f"{least}{n:,}"] for name, n in totals.items() if n is not None}
        sizes = list(map(str, self.layers[: _MOST_LAYERS + 1]))
        if len(self.layers) > _MOST_LAYERS:
            sizes[-11:] = [
                f"... {depth + 6 - len(sizes) + 1:,} more ...",
                *map(str, self.layers[-5:]),
            ]
        rows["layers"] = textwrap.wrap(" ".join(sizes), 88)
        rows["farthest"] = [f"unknown, at depth {depth:,} or more"]
        if not self.truncated:
            such = ", such as" * (self.layers[-1] > len(self._shown))
            rows["farthest"] = [f"{counted(self.layers[-1], 'state')} at depth {depth:,}{such}"]
            rows["farthest"] += self._shown
        lines = [self.name] if self.name else []
        for name, texts in rows.items():
            lines += [f"{'' if at else name:<11}{text}" for at, text in enumerate(texts)]
        if self.truncated:
            lines.append(f"A limit stopped the count. The layers up to depth {depth:,} are whole.")
        if self.classes:
            lines.append("Counts are of classes: states with equal keys are one.")
        return "\n".join(lines)

    __repr__ = __str__
