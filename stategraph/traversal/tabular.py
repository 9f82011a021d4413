"""What every trace offers: its table, in the forms that a course needs."""

from abc import abstractmethod
from collections.abc import Iterable, Sized
from typing import Generic, TypeVar

from stategraph.errors import OptionError
from stategraph.traversal.columns import Entries
from stategraph.traversal.latex_table import latex_table
from stategraph.traversal.tables import StepTable

Name = TypeVar("Name", bound=str)
"""That of a column."""


class Tabular(Sized, Generic[Name]):
    _SHOWN_STEPS = 50
    """How many are printed of a table that is too long for that."""

    @abstractmethod
    def _table(
        self,
        entries: Entries,
        max_entries: int | None,
        names: Iterable[Name] | None = None,
        blank: bool | Iterable[Name] = False,
        *,
        unbroken: bool = False,
    ) -> StepTable:
        """With `unbroken`, short entries may be kept on one line."""

    @abstractmethod
    def _shortened(self) -> StepTable | None:
        """The table of the first steps, if the whole is too long to print."""

    def to_text(
        self,
        *,
        entries: Entries = "states",
        max_entries: int | None = None,
        columns: Iterable[Name] | None = None,
        blank: bool | Iterable[Name] = False,
    ) -> str:
        """The table for a terminal.

        Parameters
        ----------
        entries
            How nodes are written: as ``"states"``; as ``"numbers"`` (S0, S1 and so on, as in the
            tree); as ``"paths"``; or ``"reversed"``, for paths with the last state first.
        max_entries
            Shortens each list in a cell.
        columns
            Which to show, in order: ``"step"``, ``"node"``, ``"state"``, ``"g"``, ``"h"``,
            ``"f"``, ``"open"``, ``"closed"`` and ``"discarded"``; for iddfs and idastar
            ``"bound"``; and for bidirectional ``"side"`` and ``"best"``. A `MinimaxTrace` has
            others.
        blank
            For a worksheet: `True` empties all columns but the steps. Or name those to empty.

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
        return self._table(entries, max_entries, columns, blank).text()

    def to_markdown(
        self,
        *,
        entries: Entries = "states",
        max_entries: int | None = None,
        columns: Iterable[Name] | None = None,
        blank: bool | Iterable[Name] = False,
    ) -> str:
        """The table in Markdown.

        Parameters
        ----------
        entries, max_entries, columns, blank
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
        return self._table(entries, max_entries, columns, blank).markdown()

    def to_csv(
        self,
        *,
        entries: Entries = "states",
        max_entries: int | None = None,
        columns: Iterable[Name] | None = None,
        blank: bool | Iterable[Name] = False,
    ) -> str:
        """The table as CSV. Text that a spreadsheet would run gets a leading apostrophe.

        Parameters
        ----------
        entries, max_entries, columns, blank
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
        return self._table(entries, max_entries, columns, blank).csv()

    def to_latex(
        self,
        *,
        entries: Entries = "states",
        max_entries: int | None = None,
        columns: Iterable[Name] | None = None,
        blank: bool | Iterable[Name] = False,
        longtable: bool = False,
    ) -> str:
        """The table as a LaTeX ``tabular``, which needs no package.

        Parameters
        ----------
        entries, max_entries, columns, blank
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
        table = self._table(entries, max_entries, columns, blank, unbroken=True)
        return latex_table(table, "longtable" if longtable else "tabular")

    def __str__(self) -> str:
        table, note = self._preview()
        return f"{table.text()}\n{note}" if note else table.text()

    __repr__ = __str__

    def _repr_html_(self) -> str:
        table, note = self._preview()
        return f"{table.html()}<p>{note}</p>" if note else table.html()

    def _preview(self) -> tuple[StepTable, str]:
        table = self._shortened()
        if table is None:
            return self._table("states", None), ""
        count = f"{len(table.rows)} of {len(self):,} steps"
        return table, f"Shortened: {count}. to_text() gives the whole table."


def emptied(shown: list[str], blank: bool | Iterable[str]) -> frozenset[int]:
    """The places, among the columns that are `shown`, of those to leave empty."""
    if isinstance(blank, bool):
        blank = [name for name in shown if blank and name != "step"]
    if absent := [name for name in blank if name not in shown]:
        raise OptionError(f"blank names {absent[0]!r}, but the columns are {', '.join(shown)}")
    return frozenset(place for place, name in enumerate(shown) if name in blank)
