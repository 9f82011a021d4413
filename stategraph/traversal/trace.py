"""The steps of a search, and the table of them."""

from bisect import bisect_right
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cache
from itertools import accumulate
from typing import Generic, Literal, get_args, overload

from stategraph.errors import Hint, LimitError, check_choice, option
from stategraph.limits import check_limit
from stategraph.model import Board
from stategraph.model.board import cell_words
from stategraph.model.costs import Cost, cost_text
from stategraph.model.freezing import S
from stategraph.space.decoder import Decoder
from stategraph.traversal.history import History
from stategraph.traversal.loop import Search
from stategraph.traversal.node import Node
from stategraph.traversal.strategies import MEASURES, Strategy
from stategraph.traversal.tables import StepTable

Entries = Literal["states", "numbers", "paths", "reversed"]
ENTRIES: tuple[Entries, ...] = get_args(Entries)
MOST_ENTRIES = 2_000_000
"""The most entries in a table. Open and closed lists make it grow as the square of the steps."""

_PRINTED_ENTRIES, _PRINTED_STEPS, _PRINTED_IN_A_CELL = 20_000, 50, 8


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
class Trace(Sequence[Step[S]]):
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
    _range: range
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
        which = bisect_right(self._firsts, self._range[place]) - 1
        history, at = self._histories[which], self._range[place] - self._firsts[which]
        return Step(at + 1, history.steps[at], history)

    def to_text(self, *, entries: Entries = "states", max_entries: int | None = None) -> str:
        """The table for a terminal.

        Parameters
        ----------
        entries
            How nodes are written: as ``"states"``; as ``"numbers"`` (S0, S1 and so on, as in the
            tree); as ``"paths"``; or ``"reversed"``, for paths with the last state first.
        max_entries
            Shortens each open and closed list.

        Returns
        -------
        str
            The table.

        Raises
        ------
        LimitError
            If it would have more than 2 million entries.

        Examples
        --------
        >>> import stategraph as sg
        >>> trace = sg.bfs(sg.Problem.from_graph({"S": ["G"]}, "S", "G"), trace=True).trace
        >>> print(trace.to_text(entries="paths"))
        Step    Node    Open    Closed
        ------  ------  ------  --------
        1       S       S
        2       SG      SG      S
        """
        return self._table(entries, max_entries).text()

    def to_markdown(self, *, entries: Entries = "states", max_entries: int | None = None) -> str:
        """The table in Markdown.

        Parameters
        ----------
        entries, max_entries
            As for `to_text`.

        Returns
        -------
        str
            The table.

        Raises
        ------
        LimitError
            If it would have more than 2 million entries.

        Examples
        --------
        >>> import stategraph as sg
        >>> trace = sg.bfs(sg.Problem.from_graph({"S": ["G"]}, "S", "G"), trace=True).trace
        >>> print(trace.to_markdown())
        | Step ...| Node ...| Open ...| Closed ...|
        ...
        """
        return self._table(entries, max_entries).markdown()

    def to_csv(self, *, entries: Entries = "states", max_entries: int | None = None) -> str:
        """The table as CSV. Text that a spreadsheet would run gets a leading apostrophe.

        Parameters
        ----------
        entries, max_entries
            As for `to_text`.

        Returns
        -------
        str
            The table.

        Raises
        ------
        LimitError
            If it would have more than 2 million entries.

        Examples
        --------
        >>> import stategraph as sg
        >>> trace = sg.bfs(sg.Problem.from_graph({"S": ["G"]}, "S", "G"), trace=True).trace
        >>> print(trace.to_csv())
        Step,Node,Open,Closed
        1,S,S,
        2,G,G,S
        """
        return self._table(entries, max_entries).csv()

    def to_latex(
        self,
        *,
        entries: Entries = "states",
        max_entries: int | None = None,
        longtable: bool = False,
    ) -> str:
        """The table as a LaTeX ``tabular``, which needs no package.

        Parameters
        ----------
        entries, max_entries
            As for `to_text`.
        longtable
            Give a ``longtable``, which breaks across pages and needs that package.

        Returns
        -------
        str
            The table.

        Raises
        ------
        LimitError
            If it would have more than 2 million entries.

        Examples
        --------
        >>> import stategraph as sg
        >>> trace = sg.bfs(sg.Problem.from_graph({"S": ["G"]}, "S", "G"), trace=True).trace
        >>> print(trace.to_latex())
        \\begin{tabular}...
        """
        return self._table(entries, max_entries).latex("longtable" if longtable else "tabular")

    def __str__(self) -> str:
        table, note = self._preview()
        return table.text() + (note and "\n" + note)

    __repr__ = __str__

    def _repr_html_(self) -> str:
        table, note = self._preview()
        return table.html() + (note and f"<p>{note}</p>")

    def _preview(self) -> tuple[StepTable, str]:
        if not self._exceeds(_PRINTED_ENTRIES, "states", None):
            return self._table("states", None), ""
        shown = self[:_PRINTED_STEPS]
        note = f"Shortened: {len(shown)} of {len(self):,} steps. to_text() gives the whole table."
        return shown._table("states", _PRINTED_IN_A_CELL), note

    def _exceeds(self, most: int, entries: Entries, max_entries: int | None) -> bool:
        cap, paths = check_limit("max_entries", max_entries, 0), entries in ("paths", "reversed")
        sizes = (
            (1 + min(int(step._history.sizes[step.number - 1]), 2 * cap))
            * (1 + paths * step.node.depth // 4)
            for step in self
        )
        return any(total > most for total in accumulate(sizes))

    def _table(self, entries: Entries, max_entries: int | None) -> StepTable:
        check_choice("entries", entries, ENTRIES)
        if self._exceeds(MOST_ENTRIES, entries, max_entries):
            raise LimitError(
                f"a table of these {len(self):,} steps would pass {MOST_ENTRIES:,} entries; "
                "take fewer steps (",
                Hint("trace[:100], or ", ""),
                option("max_states"),
                "), or pass ",
                option("max_entries"),
            )
        measures, bound = self._strategy.measures, self._strategy.bound
        header = [*([f"Bound on {bound}"] if bound else []), "Step", "Node"]
        header += ["State"] * (entries == "numbers")
        header += [*measures, f"Open ({measures[-1]})" if measures else "Open", "Closed"]
        return StepTable(
            header, list(self._rows(entries, check_limit("max_entries", max_entries, 0)))
        )

    def _rows(self, entries: Entries, cap: int) -> Iterator[list[str]]:
        state = cache(lambda node: _one_line(self._decoder.shown(node.state)))
        entry = cache(_namer(entries, state))
        closed = entry if entries == "numbers" else state
        measures = [MEASURES[name] for name in self._strategy.measures]

        def waiting(node: Node) -> str:
            order = measures and f" ({cost_text(getattr(node, measures[-1]))})"
            return entry(node) + (order or "")

        for step in self:
            row = [] if step.bound is None else [cost_text(step.bound)]
            row += [str(step.number), entry(step.node)]
            row += [state(step.node)] * (entries == "numbers")
            row += [cost_text(getattr(step.node, measure)) for measure in measures]
            row.append(_listed(*step._history.frontier(step.number, cap), waiting))
            yield [*row, _listed(*step._history.closed(step.number, cap), closed)]


def _namer(entries: Entries, state: Callable[[Node], str]) -> Callable[[Node], str]:
    def path(node: Node) -> str:
        names = list(map(state, node.lineage()))
        arrow = " → " if entries == "paths" else " ← "
        letters = all(len(name) == 1 and name.isalpha() for name in names)
        return ("" if letters else arrow).join(names if entries == "paths" else names[::-1])

    if entries == "numbers":
        return lambda node: f"S{node.number}"
    return state if entries == "states" else path


def _listed(nodes: list[Node], size: int, name: Callable[[Node], str]) -> str:
    more = [f"... ({size - len(nodes):,} more)"] if size > len(nodes) else []
    return ", ".join([*map(name, nodes), *more])


def _one_line(shown: str | Board) -> str:
    if isinstance(shown, Board):
        rows = cell_words(shown)
        tight = all(len(cell) == 1 for row in rows for cell in row)
        shown = "/".join(map("".join, rows)) if tight else " / ".join(map(" ".join, rows))
    text = " / ".join(line.strip() for line in shown.splitlines())
    return text if text.isprintable() else "".join(_visible(letter) for letter in text)


def _visible(letter: str) -> str:
    return letter if letter.isprintable() else ascii(letter)[1:-1]
