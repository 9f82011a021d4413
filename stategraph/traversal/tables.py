"""A table of text in each output format. Whatever a cell holds stays text."""

import csv
import io
import re
from dataclasses import dataclass

from stategraph import latex

# In characters: across a column of a paper, across a slide, and between columns.
_COLUMN = 42
_LINE = 62
_GAP = 2.5
_EM = 0.54  # the width of a digit, with a little to spare
_SMALL = r"\ifdim\paperheight<12cm\scriptsize\else\footnotesize\fi\tabcolsep=3pt"


@dataclass(frozen=True)
class StepTable:
    """Cells of one line each."""

    header: list[str]
    rows: list[list[str]]
    blank: frozenset[int] = frozenset()
    """The columns to leave empty. They keep the room that their answers take."""

    def _filled(self, filler: str = "") -> list[list[str]]:
        return [
            [filler * len(cell) if place in self.blank else cell for place, cell in enumerate(row)]
            for row in self.rows
        ]

    def _tabulated(self, style: str) -> str:
        from tabulate import tabulate

        # tabulate strips spaces, so a character that no cell holds keeps the room.
        text = str(tabulate(self._filled("\ue000"), self.header, style, disable_numparse=True))
        return text.replace("\ue000", " ")

    def text(self) -> str:
        return self._tabulated("simple")

    def html(self) -> str:
        return self._tabulated("html")

    def markdown(self) -> str:
        special = re.compile(r"[\\`*_\[\]<>|&~$]")
        rows = [[special.sub(r"\\\g<0>", cell) for cell in row] for row in self.rows]
        return StepTable(self.header, rows, self.blank)._tabulated("github")

    def csv(self) -> str:
        # Some spreadsheets begin a new cell at each semicolon.
        formula = re.compile(r"(?:^(?!-?\d+(\.\d+)?$)|(?<=;))(?=[\s\"]*[=+\-@])")
        out = io.StringIO()
        writer = csv.writer(out, lineterminator="\n")
        writer.writerow(self.header)
        writer.writerows([formula.sub("'", cell) for cell in row] for row in self._filled())
        return out.getvalue()

    def latex(self, environment: str) -> str:
        """Where a table is too wide for the line, it gets smaller type and its long cells wrap."""
        columns = list(zip(self.header, *self.rows, strict=True))
        more = [2 * (place in self.blank) for place in range(len(columns))]  # for handwriting
        widths = [
            max(map(_length, column)) + room for column, room in zip(columns, more, strict=True)
        ]
        words = [_longest_word(column) + room for column, room in zip(columns, more, strict=True)]
        natural = sum(widths) + _GAP * len(widths)
        wide = natural > _COLUMN
        kinds = _wrapping(widths, words, ruled=bool(self.blank)) if wide else ["l"] * len(widths)
        for place in self.blank:
            if kinds[place] == "l":
                kinds[place] = f"p{{{_EM * widths[place]:.1f}em}}"
        ragged = [r"\raggedright " * (kind != "l") for kind in kinds]
        end = r" \tabularnewline" if any(ragged) else r" \\"  # \raggedright redefines the latter

        def line(row: list[str]) -> str:
            cells = map(latex.escaped, row)
            text = " & ".join(map(str.__add__, ragged, cells)) + end
            # TeX reads lines of limited length, and takes a line break for a space.
            return text if len(text) < 500 else text.replace(", ", ",\n")

        body = list(map(line, self._filled()))
        rule = "|" * bool(self.blank)
        edge = rule or "@{}" * wide
        if self.blank:
            strut = (
                r"\rule[-1.5em]{0pt}{2.6em}" if natural > _LINE else r"\rule[-0.6em]{0pt}{1.9em}"
            )
            body = [row.removesuffix(end) + strut + end + r"\hline" for row in body]
        elif any(ragged):  # so that rows of several lines stand apart
            body = [row + r"\noalign{\vskip2pt}" for row in body]
        begin = rf"\begin{{{environment}}}{{{edge}{rule.join(kinds)}{edge}}}"
        lines = [begin, r"\hline", line(self.header), r"\hline", *body]
        lines += [r"\hline"] * (not self.blank) + [rf"\end{{{environment}}}" + r"\endgroup" * wide]
        flush = r"\noindent" * (environment == "tabular")
        # Beamer would take a brace at the start of a frame for its subtitle.
        small = _SMALL if natural > _LINE else rf"\ifdim\linewidth<10cm{_SMALL}\fi"
        most = rf"\dimexpr{_EM * sum(widths) + 1:.1f}em+{2 * len(widths)}\tabcolsep\relax"
        room = rf"\ifdim\linewidth>{most}\linewidth={most}\fi" * (natural < 200)
        return latex.with_macros("\n".join([rf"{flush}\begingroup{small}{room}"] * wide + lines))


def _length(text: str) -> float:
    """About how many digits would be as wide."""
    return sum(1.45 if c.isupper() else 0.65 if c in "fijlrt,.() \xa0" else 1 for c in text)


def _longest_word(column: tuple[str, ...]) -> float:
    return min(max(map(_length, " ".join(column).split(" "))), _LINE)  # a longer one sticks out


def _wrapping(widths: list[float], words: list[float], *, ruled: bool) -> list[str]:
    """Columns that share the line. Each gets its longest word, and long ones more of the rest."""
    wants = [(width - word) * (width - word > 3) for width, word in zip(widths, words, strict=True)]
    if sum(widths) > 110:  # much must wrap, and the longest lists gain the most from room
        wants = [want**1.5 for want in wants]
    least = [
        word if want else width for width, word, want in zip(widths, words, wants, strict=True)
    ]
    gaps = 2 * len(widths) + (1 if ruled else -2)
    rest = rf"\linewidth-{_EM * sum(least) + 0.2 + 0.5 * ruled:.1f}em-{gaps}\tabcolsep"
    return [
        rf"p{{\dimexpr{_EM * size:.1f}em+({rest})*{int(100 * want / sum(wants))}/100}}"
        if want
        else "l"
        for size, want in zip(least, wants, strict=True)
    ]
