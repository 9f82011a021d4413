"""The steps of a search, and the table of them."""

from bisect import bisect_right
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from itertools import accumulate, groupby, islice
from typing import Generic, overload

from stategraph.errors import Hint, LimitError, check_limit, option
from stategraph.model.costs import Cost
from stategraph.model.freezing import S
from stategraph.space.decoder import Decoder
from stategraph.traversal.columns import LISTS, ColumnName, Columns, Entries, checked_names
from stategraph.traversal.history import History
from stategraph.traversal.loop import Search
from stategraph.traversal.node import Node
from stategraph.traversal.strategies import Strategy
from stategraph.traversal.tables import StepTable
from stategraph.traversal.tabular import Tabular, emptied

Blank = bool | Iterable[ColumnName]

MOST_ENTRIES = 2_000_000
"""The most entries in a table. Open and closed lists make it grow as the square of the steps."""

_PRINTED_ENTRIES = 20_000
_PRINTED_IN_A_CELL = 8


@dataclass(frozen=True)
class Step(Generic[S]):
    """The removal of one node from the frontier: a row of a `Trace`.

    Attributes
    ----------
    number
        From 1. It starts again in each round of iddfs and idastar.
    node
        The node that was removed.

    Examples
    --------
    >>> import stategraph as sg
    >>> problem = sg.Problem.from_graph({"S": ["A", "B"], "B": ["G"]}, "S", "G")
    >>> step = sg.bfs(problem, trace=True).trace[1]
    >>> step.number, [node.state for node in step.frontier], [node.state for node in step.closed]
    (2, ['A', 'B'], ['S'])
    """

    number: int
    node: Node[S]
    _history: History = field(repr=False)

    @property
    def frontier(self) -> list[Node[S]]:
        """The nodes that were waiting, this step's first."""
        return self._history.frontier(self.number)[0]

    @property
    def closed(self) -> list[Node[S]]:
        """The nodes removed before this step and not since reopened, in order."""
        return self._history.closed(self.number)[0]

    @property
    def bound(self) -> Cost | None:
        """The round's bound on depth in iddfs, or on f in idastar."""
        return self._history.bound


@dataclass(frozen=True, eq=False, repr=False)
class Trace(Sequence[Step[S]], Tabular[ColumnName]):
    """The steps of a search: a sequence of `Step`. A slice is a trace too.

    A search with ``trace=True`` makes one. It prints as a table, and the ``to_`` methods give that
    table in other forms.

    Examples
    --------
    >>> import stategraph as sg
    >>> problem = sg.Problem.from_graph({"S": ["A", "B"], "B": ["G"]}, "S", "G")
    >>> print(sg.bfs(problem, trace=True).trace.to_text(entries="reversed"))
    Step    Node    Open    Closed
    ------  ------  ------  --------
    1       S       S
    2       AS      AS, BS  S
    3       BS      BS      S, A
    4       GBS     GBS     S, A, B
    """

    _histories: list[History]
    _firsts: list[int]
    """The index of each round's first step among the steps of all rounds."""
    _range: range
    """The indices of the steps that this trace, or slice of one, has."""
    _strategy: Strategy
    _decoder: Decoder

    @classmethod
    def _of(cls, search: Search, decoder: Decoder) -> "Trace":
        histories = search.histories or []
        *firsts, size = accumulate((len(history.steps) for history in histories), initial=0)
        return cls(histories, firsts, range(size), search.strategy, decoder)

    def __len__(self) -> int:
        return len(self._range)

    @overload
    def __getitem__(self, place: int) -> Step[S]: ...
    @overload
    def __getitem__(self, place: slice) -> "Trace[S]": ...
    def __getitem__(self, place: int | slice) -> "Step[S] | Trace[S]":
        if isinstance(place, slice):
            return replace(self, _range=self._range[place])
        index = self._range[place]
        round_number = bisect_right(self._firsts, index) - 1
        history = self._histories[round_number]
        within_round = index - self._firsts[round_number]
        return Step(within_round + 1, history.steps[within_round], history)

    @property
    def order(self) -> list[S]:
        """The states, in the order in which their nodes were removed from the frontier."""
        return [self._decoder.state(step.node.state) for step in self]

    def to_line(self, *, entries: Entries = "states") -> str:
        """The order of removal as one line. A bar separates the rounds of iddfs and idastar.

        Parameters
        ----------
        entries
            As for `to_text`.

        Returns
        -------
        str
            The nodes, separated by commas.

        Raises
        ------
        LimitError
            If it would have more than 2 million entries.

        Examples
        --------
        >>> import stategraph as sg
        >>> problem = sg.Problem.from_graph({"S": ["A", "G"]}, "S", "G")
        >>> sg.search(problem, "iddfs", trace=True).trace.to_line()
        'S | S, A, G'
        """
        cells = (row[0] for row in self._table(entries, None, ["node"]).rows)
        rounds = groupby(self, lambda step: step._history)
        lengths = [len(list(steps)) for _, steps in rounds]
        return " | ".join(", ".join(islice(cells, length)) for length in lengths)

    def _shortened(self) -> StepTable | None:
        if not self._exceeds(_PRINTED_ENTRIES, "states", None):
            return None
        return self[: self._SHOWN_STEPS]._table("states", _PRINTED_IN_A_CELL)

    def _exceeds(self, most: int, entries: Entries, max_entries: int | None) -> bool:
        """Whether the table would have more entries than that, by a quick estimate."""
        most_listed = 2 * check_limit("max_entries", max_entries, 0)  # open and closed
        total = 0
        for step in self:
            count = 1 + min(int(step._history.sizes[step.number - 1]), most_listed)
            if entries in ("paths", "reversed"):
                count *= 1 + step.node.depth // 4  # an entry for every four states of a path
            total += count
            if total > most:
                return True
        return False

    def _table(
        self,
        entries: Entries,
        max_entries: int | None,
        names: Iterable[ColumnName] | None = None,
        blank: Blank = False,
        *,
        unbroken: bool = False,
    ) -> StepTable:
        to_empty = blank if isinstance(blank, bool) else checked_names("blank", blank)
        # The open list would give away the values that a worksheet asks for.
        priority = self._strategy.measures[-1:]
        hides_priority = (
            isinstance(to_empty, list) and priority in to_empty and "open" not in to_empty
        )
        columns = Columns(
            self._strategy,
            self._histories,
            self._decoder,
            entries,
            check_limit("max_entries", max_entries, 0),
            unbroken=unbroken,
            shows_priority=not hides_priority,
        ).chosen(names)
        has_lists = any(column.name in LISTS for column in columns)
        if self._exceeds(MOST_ENTRIES, entries, max_entries if has_lists else 0):
            raise LimitError(
                f"a table of these {len(self):,} steps would pass {MOST_ENTRIES:,} entries; "
                "take fewer steps (",
                Hint("trace[:100], or ", ""),
                option("max_states"),
                "), or pass ",
                option("max_entries"),
            )
        rows = [[column.cell(step._history, step.number) for column in columns] for step in self]
        places = emptied([column.name for column in columns], to_empty)
        return StepTable([column.heading for column in columns], rows, places)
