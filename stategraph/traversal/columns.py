"""The columns of a search's table: which there are, and what each says about a step."""

from collections import defaultdict
from collections.abc import Callable, Iterable
from functools import cache, partial
from typing import Literal, NamedTuple, get_args

from stategraph.errors import OptionError, check_choice
from stategraph.model.costs import cost_text
from stategraph.model.text import brief, one_line
from stategraph.space.decoder import Decoder
from stategraph.traversal.history import History
from stategraph.traversal.node import Node
from stategraph.traversal.strategies import MEASURES, Strategy

Entries = Literal["states", "numbers", "paths", "reversed"]
ColumnName = Literal[
    "bound", "step", "side", "node", "state", "g", "h", "f", "open", "closed", "discarded", "best"
]
ENTRIES: tuple[Entries, ...] = get_args(Entries)
LISTS = "open", "closed"
"""The columns that make a table grow as the square of its steps."""

_Cell = Callable[[History, int], str]
_Lister = Callable[[History, int, int, bool | None], tuple[list[Node], int]]


class Column(NamedTuple):
    name: ColumnName
    heading: str
    cell: _Cell
    """The text for a round and the number of a step."""


class Columns:
    """Those of one search. `most` is the most entries in a list.

    With `glued`, no-break spaces keep each short entry on one line. With `bare`, a list does not
    show the values that order it.
    """

    def __init__(
        self,
        strategy: Strategy,
        histories: list[History],
        decoder: Decoder,
        entries: Entries,
        most: int,
        *,
        glued: bool = False,
        bare: bool = False,
    ) -> None:
        self._glued = glued
        self._order = "" if bare else strategy.measures[-1:]
        check_choice("entries", entries, ENTRIES)
        self._strategy = strategy
        self._histories = histories
        self._entries = entries
        self._most = most
        self._two_sided = strategy.name == "bidirectional"
        self._state = cache(lambda node: one_line(str(decoder.shown(node.state))))
        self.entry = cache(self._entry)
        """How a node is written."""

    def chosen(self, names: Iterable[ColumnName] | None) -> list[Column]:
        """The columns with these names, or else the usual ones."""
        offered = self._offered()
        wanted = self._usual() if names is None else checked_names("columns", names)
        if not wanted:
            raise OptionError("columns is empty; name at least one")
        for name in wanted:
            if all(column.name != name for column in offered):
                known = ", ".join(dict.fromkeys(column.name for column in offered))
                raise OptionError(
                    f"this search ({self._strategy.name}) has no column {name!r}; it has {known}"
                )
        return [column for name in wanted for column in offered if column.name == name]

    def _usual(self) -> list[str]:
        strategy = self._strategy
        discards = any(past.discarded for past in self._histories)
        names = ["bound"] * bool(strategy.bound) + ["step"] + ["side"] * self._two_sided
        names += ["node"] + ["state"] * (self._entries == "numbers")
        names += [name for name in MEASURES if name in strategy.measures] + ["open"]
        if self._two_sided:
            return [*names, "best"]
        return (
            names + ["closed"] * (strategy.prune not in ("none", "path")) + ["discarded"] * discards
        )

    def _offered(self) -> list[Column]:
        def of_node(write: Callable[[Node], str]) -> _Cell:
            return lambda history, step: self._whole(write(history.steps[step - 1]))

        strategy = self._strategy
        informed = self._histories[0].nodes[0].h is not None
        found = [Column("step", "Step", lambda _, step: str(step))]
        if strategy.bound:
            heading = f"Bound on {strategy.bound}"
            found.append(Column("bound", heading, lambda past, _: cost_text(past.bound or 0)))
        found.append(Column("node", "Node", of_node(self.entry)))
        found.append(Column("state", "State", of_node(self._state)))
        sums: list[ColumnName] = ["g", "h", "f"] if informed else ["g"]
        found += [Column(name, name, of_node(partial(_measure, name))) for name in sums]
        order = self._order and f" ({self._order})"
        closed = self.entry if self._entries == "numbers" else self._state
        sides = {" from start": False, " from goal": True} if self._two_sided else {"": None}
        for words, side in sides.items():
            waiting = partial(self._list, History.frontier, side, self._waiting)
            found.append(Column("open", f"Open{words}{order}", waiting))
            done = partial(self._list, History.closed, side, closed)
            found.append(Column("closed", f"Closed{words}", done))
        if self._two_sided:
            side_of = of_node(lambda node: "goal" if node.backward else "start")
            return [*found, Column("side", "From", side_of), Column("best", "Best", self._best)]
        discarded = partial(self._list, partial(_discarded, cache(_by_step)), None, self._waiting)
        return [*found, Column("discarded", "Discarded", discarded)]

    def _entry(self, node: Node) -> str:
        if self._entries in ("states", "numbers"):
            return self._state(node) if self._entries == "states" else f"S{node.number}"
        names = list(map(self._state, node.lineage()))
        onward = self._entries == "paths"
        letters = all(len(name) == 1 and name.isalpha() for name in names)
        arrow = " → " if onward != node.backward else " ← "
        return ("" if letters else arrow).join(names if onward else names[::-1])

    def _waiting(self, node: Node) -> str:
        gap = "\xa0" if self._glued else " "
        return self.entry(node) + (self._order and f"{gap}({_measure(self._order, node)})")

    def _whole(self, entry: str) -> str:
        is_name = entry.partition("\xa0")[0].replace(" ", "").isalpha()  # which may well wrap
        return (
            entry.replace(" ", "\xa0")
            if self._glued and len(entry) <= 22 and not is_name
            else entry
        )

    def _list(
        self,
        lister: _Lister,
        side: bool | None,
        write: Callable[[Node], str],
        history: History,
        step: int,
    ) -> str:
        nodes, size = lister(history, step, self._most, side)
        more = [f"... ({size - len(nodes):,} more)"] if size > len(nodes) else []
        return ", ".join([*(self._whole(write(node)) for node in nodes), *more])

    def _best(self, history: History, step: int) -> str:
        """The best meeting once the step is done."""
        steps = [at for at in history.meetings if at <= step]
        if not steps:
            return ""
        meeting = history.meetings[steps[-1]]
        return f"{self._state(meeting.ahead)} ({cost_text(meeting.cost)})"


def checked_names(option: str, names: Iterable[str]) -> list[str]:
    if isinstance(names, str) or not isinstance(names, Iterable):
        raise OptionError(f"{option} takes a list such as ['node', 'open'], not {brief(names)}")
    names = [name.lower() if isinstance(name, str) else name for name in names]
    for name in names:
        check_choice(f"each of {option}", name, get_args(ColumnName))
    return names


def _measure(name: str, node: Node) -> str:
    return cost_text(getattr(node, MEASURES[name]))


def _by_step(history: History) -> dict[int, list[Node]]:
    nodes = defaultdict(list)
    for number, step in sorted(history.discarded.items()):
        nodes[step].append(history.nodes[number])
    return nodes


def _discarded(
    by_step: Callable[[History], dict[int, list[Node]]],
    history: History,
    step: int,
    most: int,
    side: bool | None,
) -> tuple[list[Node], int]:
    nodes = by_step(history)[step]
    return nodes[:most], len(nodes)
