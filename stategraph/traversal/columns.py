"""The columns of a search's table: which there are, and what each says about a step."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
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

_LONGEST_UNBROKEN = 22  # characters

_Cell = Callable[[History, int], str]
"""The text for a round and the number of a step."""


class Column(NamedTuple):
    name: ColumnName
    heading: str
    cell: _Cell


class Columns:
    """The columns of one search. `most` is the most entries in a list.

    With `unbroken`, no-break spaces keep each short entry on one line. Without `shows_priority`,
    the open list leaves out the values that order it.
    """

    def __init__(
        self,
        strategy: Strategy,
        histories: list[History],
        decoder: Decoder,
        entries: Entries,
        most: int,
        *,
        unbroken: bool,
        shows_priority: bool,
    ) -> None:
        check_choice("entries", entries, ENTRIES)
        self._strategy = strategy
        self._histories = histories
        self._entries = entries
        self._most = most
        self._unbroken = unbroken
        self._priority = strategy.measures[-1:] if shows_priority else ""
        self._is_two_sided = strategy.name == "bidirectional"
        # A node is written once for each step that it spends on a list.
        self._state = cache(lambda node: one_line(decoder.printed(node.state)))
        self._entry = cache(self._write_entry)
        self._discards = cache(_discards_by_step)

    def chosen(self, names: Iterable[ColumnName] | None) -> list[Column]:
        """The columns with these names, or else the usual ones."""
        offered = list(self._offered())
        wanted = self._usual() if names is None else checked_names("columns", names)
        if not wanted:
            raise OptionError("columns is empty; name at least one")
        known = dict.fromkeys(column.name for column in offered)
        for name in wanted:
            if name not in known:
                raise OptionError(
                    f"this search ({self._strategy.name}) has no column {name!r}; "
                    f"it has {', '.join(known)}"
                )
        # A name stands for two columns where the search has two sides.
        return [column for name in wanted for column in offered if column.name == name]

    def _usual(self) -> list[str]:
        strategy = self._strategy
        is_shown = {
            "bound": strategy.bound is not None,
            "step": True,
            "side": self._is_two_sided,
            "node": True,
            "state": self._entries == "numbers",
            **{name: name in strategy.measures for name in MEASURES},
            "open": True,
            "closed": strategy.prune not in ("none", "path") and not self._is_two_sided,
            "discarded": any(history.discarded for history in self._histories),
            "best": self._is_two_sided,
        }
        return [name for name in is_shown if is_shown[name]]

    def _offered(self) -> Iterator[Column]:
        yield Column("step", "Step", lambda history, step: str(step))
        if bounded := self._strategy.bound:
            yield Column("bound", f"Bound on {bounded}", _bound)
        yield self._about_node("node", "Node", self._entry)
        yield self._about_node("state", "State", self._state)
        has_h = self._histories[0].nodes[0].h is not None
        measures: list[ColumnName] = ["g", "h", "f"] if has_h else ["g"]
        for name in measures:
            yield self._about_node(name, name, partial(_measure, name))
        if self._is_two_sided:
            yield from self._lists(" from start", backward=False)
            yield from self._lists(" from goal", backward=True)
            yield self._about_node("side", "From", _side)
            yield Column("best", "Best", self._best)
        else:
            yield from self._lists("", backward=None)
            yield Column("discarded", "Discarded", self._discarded)

    def _about_node(self, name: ColumnName, heading: str, write: Callable[[Node], str]) -> Column:
        """A column about the node that each step removes."""

        def cell(history: History, step: int) -> str:
            return self._kept_together(write(history.steps[step - 1]))

        return Column(name, heading, cell)

    def _lists(self, side: str, backward: bool | None) -> Iterator[Column]:
        write_closed = self._entry if self._entries == "numbers" else self._state

        def open_list(history: History, step: int) -> str:
            return self._listed(*history.frontier(step, self._most, backward), self._waiting)

        def closed_list(history: History, step: int) -> str:
            return self._listed(*history.closed(step, self._most, backward), write_closed)

        priority = f" ({self._priority})" if self._priority else ""
        yield Column("open", f"Open{side}{priority}", open_list)
        yield Column("closed", f"Closed{side}", closed_list)

    def _discarded(self, history: History, step: int) -> str:
        nodes = self._discards(history)[step]
        return self._listed(nodes[: self._most], len(nodes), self._waiting)

    def _best(self, history: History, step: int) -> str:
        """The best meeting once the step is done."""
        steps = [at for at in history.meetings if at <= step]
        if not steps:
            return ""
        meeting = history.meetings[steps[-1]]
        return f"{self._state(meeting.ahead)} ({cost_text(meeting.cost)})"

    def _listed(self, first: list[Node], size: int, write: Callable[[Node], str]) -> str:
        entries = [self._kept_together(write(node)) for node in first]
        if size > len(first):
            entries.append(f"... ({size - len(first):,} more)")
        return ", ".join(entries)

    def _write_entry(self, node: Node) -> str:
        if self._entries == "states":
            return self._state(node)
        if self._entries == "numbers":
            return f"S{node.number}"
        names = list(map(self._state, node.lineage()))
        is_reversed = self._entries == "reversed"
        if is_reversed:
            names.reverse()
        if all(len(name) == 1 and name.isalpha() for name in names):
            return "".join(names)
        # An arrow points the way of its move, which for a backward node is toward the root.
        arrow = " → " if is_reversed == node.backward else " ← "
        return arrow.join(names)

    def _waiting(self, node: Node) -> str:
        if not self._priority:
            return self._entry(node)
        gap = "\xa0" if self._unbroken else " "
        return f"{self._entry(node)}{gap}({_measure(self._priority, node)})"

    def _kept_together(self, entry: str) -> str:
        if not self._unbroken or len(entry) > _LONGEST_UNBROKEN:
            return entry
        text, _, _priority = entry.partition("\xa0")
        is_name = text.replace(" ", "").isalpha()  # such as Rimnicu Vilcea, which may well wrap
        return entry if is_name else entry.replace(" ", "\xa0")


def checked_names(
    option: str, names: Iterable[str], known: tuple[str, ...] = get_args(ColumnName)
) -> list[str]:
    if isinstance(names, str) or not isinstance(names, Iterable):
        raise OptionError(f"{option} takes a list such as ['step', 'node'], not {brief(names)}")
    names = [name.lower() if isinstance(name, str) else name for name in names]
    for name in names:
        check_choice(f"each of {option}", name, known)
    return names


def _measure(name: str, node: Node) -> str:
    return cost_text(getattr(node, MEASURES[name]))


def _bound(history: History, step: int) -> str:
    return cost_text(history.bound or 0)


def _side(node: Node) -> str:
    return "goal" if node.backward else "start"


def _discards_by_step(history: History) -> dict[int, list[Node]]:
    nodes = defaultdict(list)
    for number, step in sorted(history.discarded.items()):
        nodes[step].append(history.nodes[number])
    return nodes
