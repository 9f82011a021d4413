"""The summary of a state space, as text, as HTML and as plain data."""

import dataclasses
import html
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from decimal import Decimal
from functools import partial
from typing import Any, Generic, Literal

from stategraph.analysis.json_data import json_data
from stategraph.model import Solution
from stategraph.model.costs import Cost, cost_text
from stategraph.model.freezing import S, State, T
from stategraph.model.text import counted, one_line

_WIDTH = 100
_MOST_ITEMS = 60
_BREAK = "\x1f"  # stands for the space between two items of a list


@dataclass(frozen=True, repr=False, kw_only=True)
class Report(Generic[S]):
    """What `analyze` found. A field is `None` if it does not apply or a limit left it unknown.

    Attributes
    ----------
    states, edges, moves, starts, layers
        Counts of what the graph holds; `layers` has the states at each depth.
    in_degrees, out_degrees
        For each degree, in edges, the number of states that have it.
    components, strongly_connected, connected, acyclic
        The number of strong components; whether it is one; whether the graph is in one piece
        if direction is ignored; whether it has no cycle.
    goals, solvable, solution, optimal_solutions
        The number of goals; whether the start leads to one; the first optimal solution in rule
        order; and how many there are.
    dead_ends, doomed
        The number of each.
    deadlocks
        The number of dead ends that have no move at all, not even one that changes nothing.
    dead_end_path
        A `Solution` of the fewest moves from the start to a dead end, if it leads to one.
    hardest, hardest_cost
        The first state that is farthest from any goal, among those not doomed, and how far.
    unused_rules
        The names of the rules that make no move, not even one that changes nothing.
    chance
        If the model has any: ``"chain"``, ``"decisions"`` if a state has several moves to choose
        from, or ``"rates"`` for continuous time.
    recurrent_classes, periods, absorbing_states
        With chance, the size of each class that play never leaves, largest first; the period of
        each, except for rates; and how many are one state. Play stays at a goal or a dead end.
        With decisions, they are those of a player who picks moves at random.
    transient_states, transient_classes
        The number of all other states, and of their strong components.
    chance_fault
        Why the probabilities on the edges make no chain. They are then ignored.
    classes, goals_final
        Whether each state stands for all with its key; whether goals were left unexpanded.

    Examples
    --------
    >>> import stategraph as sg
    >>> from stategraph.puzzles import farmer
    >>> report = sg.analyze(farmer())
    >>> report.states, report.solvable, report.optimal_solutions
    (10, True, 2)
    """

    name: str | None = None
    states: int
    edges: int
    moves: int
    starts: int = 1
    truncated: bool
    layers: list[int] | None = None
    in_degrees: dict[int, int] | None = None
    out_degrees: dict[int, int] | None = None
    components: int | None = None
    strongly_connected: bool | None = None
    connected: bool | None = None
    acyclic: bool | None = None
    goals: int | None = None
    solvable: bool | None = None
    solution: Solution[S] | None = None
    optimal_solutions: int | None = None
    dead_ends: int | None = None
    deadlocks: int | None = None
    dead_end_path: Solution[S] | None = None
    doomed: int | None = None
    hardest: S | None = None
    hardest_cost: Cost | None = None
    unused_rules: list[str] | None = None
    chance: Literal["chain", "decisions", "rates"] | None = None
    transient_states: int | None = None
    transient_classes: int | None = None
    recurrent_classes: list[int] | None = None
    periods: list[int] | None = None
    absorbing_states: int | None = None
    chance_fault: str | None = None
    classes: bool = False
    goals_final: bool = False
    _unknown: frozenset[str] = field(default=frozenset(), compare=False)
    _self_loops_lost: bool = field(default=False, compare=False)
    _has_negative_costs: bool = field(default=False, compare=False)
    _hardest_shown: str = field(default="", compare=False)

    def to_dict(self) -> dict[str, Any]:
        """The fields as data that `json.dumps` accepts, whatever the states and costs are.

        Returns
        -------
        dict
            From each field's name to its value.

        Examples
        --------
        >>> import stategraph as sg
        >>> sg.analyze(sg.Problem((0, 1), [lambda s: s[::-1]], (1, 0))).to_dict()["solution"]
        {'actions': ['rule'], 'states': [[0, 1], [1, 0]], 'cost': 1}
        """
        data = {}
        for part in dataclasses.fields(self):
            if part.compare:
                value = getattr(self, part.name)
                is_histogram = part.name.endswith("_degrees") and value is not None
                # `json_data` would turn the degrees into strings.
                data[part.name] = dict(value) if is_histogram else json_data(value)
        return data

    def __str__(self) -> str:
        rows = list(self._rows())
        indent = max(len(label) for label, _ in rows) + 2
        lines = [self.name] if self.name else []
        for label, text in rows:
            first, *rest = "\n".join(_wrap(text, _WIDTH - indent)).split("\n")
            lines += [label.ljust(indent) + first, *(" " * indent + line for line in rest)]
        return "\n".join([*lines, *self._notes()])

    __repr__ = __str__

    def _repr_html_(self) -> str:
        cell = '<{0} style="text-align: left; vertical-align: top; {1}">{2}</{0}>'.format
        parts = [cell("caption", "", html.escape(self.name))] if self.name else []
        for label, text in self._rows():
            style = "white-space: pre; font-family: monospace" if "\n" in text else ""
            value = cell("td", style, html.escape(text.replace(_BREAK, " ")))
            parts.append(f"<tr>{cell('th', '', label)}{value}</tr>")
        notes = "".join(f"<p>{html.escape(note, quote=False)}</p>" for note in self._notes())
        # Without these classes, a notebook reads the text between two boxes, $ and $, as TeX.
        return f'<table class="tex2jax_ignore mathjax_ignore">{"".join(parts)}</table>{notes}'

    def _rows(self) -> Iterator[tuple[str, str]]:
        """The label and the text of each line."""
        found = " found" if self.truncated else ""
        yield "states", _number(self.states) + (" classes" if self.classes else "") + found
        if self.starts > 1:
            yield "starts", _number(self.starts)
        yield "edges", _number(self.edges) + found
        yield "moves", _number(self.moves) + found
        if self.layers is not None:
            yield "layers", _text(self.layers) + (" (as found)" if self.truncated else "")
        special: dict[str, Callable[[Any], str]] = {
            "solution": partial(self._route, "a goal"),
            "dead_end_path": partial(self._route, "a dead end"),
            "hardest": self._hardest,
            "chance": _KINDS_OF_CHANCE.__getitem__,
            "recurrent_classes": _class_sizes,
        }
        for name, label in _LABELS.items():
            if name in self._unknown:
                yield label, "unknown"
            elif (value := getattr(self, name)) is not None:
                yield label, special.get(name, _text)(value)

    def _route(self, end: str, path: Solution) -> str:
        start = one_line(str(path.show(path.start))) if self.starts > 1 else ""
        if not path.moves:
            return f"the start {start} is {end}" if start else f"the start is {end}"
        cost = "" if path.cost == len(path) else f" at cost {cost_text(path.cost)}"
        origin = f" from {start}" if start else ""
        return f"{counted(len(path), 'move')}{cost}{origin}: {_listed(path.actions, str, ';')}"

    def _hardest(self, _: State) -> str:
        shown = str(self._hardest_shown)
        cost = cost_text(self.hardest_cost or 0)
        if "\n" in shown:
            return f"at cost {cost} from a goal\n{shown}"
        return f"{shown}, at cost {cost} from a goal"

    def _notes(self) -> Iterator[str]:
        if self.truncated:
            yield "The graph is truncated: a limit stopped the exploration."
        if self.classes:
            yield "Counts are of classes: states with equal keys are one."
        if self.classes and self.unused_rules:
            yield "Rules were tried on one state of each class; an unused one may apply to others."
        if self.goals_final:
            yield "Goals are final: they were not expanded."
        if self.chance == "decisions" and self.recurrent_classes:
            yield "The transient and recurrent classes are those of a player who moves at random."
        if self.chance_fault:
            yield f"The probabilities are ignored: {self.chance_fault}."
        if self._has_negative_costs and self.solvable and not self.chance:
            yield "Some costs are negative, so no solution is given as optimal."
        if self._self_loops_lost:
            yield "An older file lacks the moves that change nothing: explore again for deadlocks."


_LABELS = {
    "in_degrees": "in-degrees",
    "out_degrees": "out-degrees",
    "components": "strong components",
    "strongly_connected": "strongly connected",
    "connected": "connected",
    "acyclic": "acyclic",
    "chance": "chance",
    "transient_states": "transient states",
    "transient_classes": "transient classes",
    "recurrent_classes": "recurrent classes",
    "periods": "periods",
    "absorbing_states": "absorbing states",
    "goals": "goals",
    "solvable": "solvable",
    "solution": "solution",
    "optimal_solutions": "optimal solutions",
    "dead_ends": "dead ends",
    "deadlocks": "deadlocks",
    "dead_end_path": "nearest dead end",
    "doomed": "doomed",
    "hardest": "hardest state",
    "unused_rules": "unused rules",
}
_KINDS_OF_CHANCE = {
    "chain": "a Markov chain",
    "decisions": "a Markov decision process",
    "rates": "a Markov chain in continuous time",
}


def _class_sizes(sizes: list[int]) -> str:
    if len(sizes) == 1:
        return f"1, of {counted(sizes[0], 'state')}"
    return f"{_number(len(sizes))}, of sizes {_text(sizes)}"


def _wrap(text: str, width: int) -> list[str]:
    """Lines that end between a list's items, and not inside one."""
    lines = [""]
    for item in text.split(_BREAK):
        if lines[-1] and len(lines[-1]) + len(item) >= width:
            lines.append("")
        lines[-1] += f" {item}" if lines[-1] else item
    return lines


def _number(count: int) -> str:
    return f"{count:,}" if count < 10**45 else f"about {Decimal(count):.3e}"


def _listed(items: Sequence[T], text: Callable[[T], str], mark: str = ",") -> str:
    """The items with a mark between them. The middle of a long list is left out."""
    separator = mark + _BREAK
    if len(items) <= _MOST_ITEMS:
        return separator.join(map(text, items)) or "none"
    head = items[: _MOST_ITEMS - 10]
    tail = items[-5:]
    gap = f"... {len(items) - len(head) - len(tail):,} more ..."
    return separator.join([*map(text, head), gap, *map(text, tail)])


def _text(value: Any) -> str:
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, int):
        return _number(value)
    if isinstance(value, dict):
        return _listed(list(value), lambda degree: f"{degree} ({counted(value[degree], 'state')})")
    are_numbers = value and isinstance(value[0], int)
    return _listed(value, str, "" if are_numbers else ",")
