"""A table of text in each output format. Whatever a cell holds stays text."""

import csv
import io
import re
from dataclasses import dataclass

from stategraph import latex

_LINE, _GAP = 62, 2.5  # in characters: across a slide or a narrow page, and between columns
_SMALL_LINE = 84  # the same in small type
_EM = 0.55  # the width of a letter, with a little to spare
# Beamer would take a brace at the start of a frame for its subtitle.
_SMALL = r"\begingroup\ifdim\paperheight<12cm\scriptsize\else\footnotesize\fi\tabcolsep=3pt"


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
        """A table that is too wide for a line gets smaller type, and its long cells wrap."""
        columns = list(zip(self.header, *self.rows, strict=True))
        more = [2 * (place in self.blank) for place in range(len(columns))]  # for handwriting
        widths = [max(map(len, column)) + room for column, room in zip(columns, more, strict=True)]
        words = [_longest_word(column) + room for column, room in zip(columns, more, strict=True)]
        wide = sum(widths) + _GAP * len(widths) > _LINE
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

        body, rule = list(map(line, self._filled())), "|" * bool(self.blank)
        edge = rule or "@{}" * wide
        if self.blank:
            strut = r"\rule[-1.5em]{0pt}{2.6em}" if wide else r"\rule[-0.6em]{0pt}{1.9em}"
            body = [row.removesuffix(end) + strut + end + r"\hline" for row in body]
        elif any(ragged):  # so that rows of several lines stand apart
            body = [row + r"\noalign{\vskip2pt}" for row in body]
        begin = rf"\begin{{{environment}}}{{{edge}{rule.join(kinds)}{edge}}}"
        lines = [begin, r"\hline", line(self.header), r"\hline", *body]
        lines += [r"\hline"] * (not self.blank) + [rf"\end{{{environment}}}" + r"\endgroup" * wide]
        return latex.with_macros("\n".join([_SMALL] * wide + lines))


def _longest_word(column: tuple[str, ...]) -> int:
    return max(map(len, " ".join(column).split(" ")))


def _wrapping(widths: list[int], words: list[int], *, ruled: bool) -> list[str]:
    """Columns that share the line. Each gets its longest word, and long ones more of the rest."""
    gaps = 1.6 * len(widths)
    if sum(widths) + gaps <= _SMALL_LINE - 12:
        return ["l"] * len(widths)
    wants = [
        (width - word) ** 0.9 * (width - word > 3)
        for width, word in zip(widths, words, strict=True)
    ]
    fixed = sum(width for width, want in zip(widths, wants, strict=True) if not want)
    least = sum(word for word, want in zip(words, wants, strict=True) if want)
    spare = max(_SMALL_LINE - gaps - fixed - least, 0) / (sum(wants) or 1)
    shares = [(word + want * spare) * bool(want) for word, want in zip(words, wants, strict=True)]
    gaps = 2 * len(widths) + (1 if ruled else -2)
    rest = rf"\linewidth-{_EM * fixed + 0.2:.1f}em-{gaps}\tabcolsep"
    return [
        rf"p{{\dimexpr({rest})*{int(100 * share / sum(shares))}/100}}" if share else "l"
        for share in shares
    ]
