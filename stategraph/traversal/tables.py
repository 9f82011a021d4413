"""A table of text, as plain text, HTML, Markdown and CSV. Whatever a cell holds stays text."""

import csv
import io
import re
from dataclasses import dataclass

_MARKDOWN_SPECIAL = re.compile(r"[\\`*_\[\]<>|&~$]")

# The place before text that a spreadsheet would run: at the start of a cell that is not a number,
# or after a semicolon, where some spreadsheets begin a new cell.
_BEFORE_FORMULA = re.compile(r"(?:^(?!-?\d+(\.\d+)?$)|(?<=;))(?=[\s\"]*[=+\-@])")


@dataclass(frozen=True)
class StepTable:
    """Cells of one line each."""

    header: list[str]
    rows: list[list[str]]
    blank: frozenset[int] = frozenset()
    """The columns to leave empty. They keep the room that their answers take."""

    def filled(self, filler: str = "") -> list[list[str]]:
        """The rows, with the filler for each character of a blank column."""
        return [
            [filler * len(cell) if place in self.blank else cell for place, cell in enumerate(row)]
            for row in self.rows
        ]

    def _tabulated(self, style: str) -> str:
        from tabulate import tabulate

        # tabulate strips spaces, so a character that no cell holds keeps the room.
        text = str(tabulate(self.filled("\ue000"), self.header, style, disable_numparse=True))
        return text.replace("\ue000", " ")

    def text(self) -> str:
        return self._tabulated("simple")

    def html(self) -> str:
        return self._tabulated("html")

    def markdown(self) -> str:
        rows = [[_MARKDOWN_SPECIAL.sub(r"\\\g<0>", cell) for cell in row] for row in self.rows]
        return StepTable(self.header, rows, self.blank)._tabulated("github")

    def csv(self) -> str:
        out = io.StringIO()
        writer = csv.writer(out, lineterminator="\n")
        writer.writerow(self.header)
        writer.writerows([_BEFORE_FORMULA.sub("'", cell) for cell in row] for row in self.filled())
        return out.getvalue()
