"""A table of text in each output format. Whatever a cell holds stays text."""

import csv
import io
import re
from dataclasses import dataclass
from operator import add

_LATEX = {
    **{sign: "\\" + sign for sign in "#$%&_{}"},
    **{sign: "{" + sign + "}" for sign in "[]*"},  # which could be options of the \\ before them
    "\\": r"\textbackslash{}",
    "^": r"\textasciicircum{}",
    "~": r"\textasciitilde{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    '"': r"\texttt{\char34}",
    "`": r"\`{}",
    "'": "'{}",  # no ligatures
    "-": "-{}",
    "→": r"$\rightarrow$",
    "←": r"$\leftarrow$",
    "●": r"$\bullet$",
    "○": r"$\circ$",
}
# pdfLaTeX stops at a character that it has no font for, so there its code stands in.
_LETTER_MACRO = (
    r"\providecommand{\sgletter}[2]{\ifdefined\Umathchar#1\else"
    r"\ifcsname u8:\detokenize{#1}\endcsname{\fontencoding{T1}\selectfont#1}"
    r"\else[U+#2]\fi\fi}"
)
_LATEX_WIDTH, _LATEX_GAP = 66, 2.5  # in characters: across a page, and between columns


@dataclass(frozen=True)
class StepTable:
    """Cells of one line each."""

    header: list[str]
    rows: list[list[str]]

    def _tabulated(self, style: str) -> str:
        from tabulate import tabulate

        return str(tabulate(self.rows, self.header, style, disable_numparse=True))

    def text(self) -> str:
        return self._tabulated("simple")

    def html(self) -> str:
        return self._tabulated("html")

    def markdown(self) -> str:
        special = re.compile(r"[\\`*_\[\]<>|&~$]")
        rows = [[special.sub(r"\\\g<0>", cell) for cell in row] for row in self.rows]
        return StepTable(self.header, rows)._tabulated("github")

    def csv(self) -> str:
        # Some spreadsheets begin a new cell at each semicolon.
        formula = re.compile(r"(?:^(?!-?\d+(\.\d+)?$)|(?<=;))(?=[\s\"]*[=+\-@])")
        out = io.StringIO()
        writer = csv.writer(out, lineterminator="\n")
        writer.writerow(self.header)
        writer.writerows([formula.sub("'", cell) for cell in row] for row in self.rows)
        return out.getvalue()

    def latex(self, environment: str) -> str:
        shares = self._shares()
        columns = (rf"p{{\dimexpr{s:.2f}\linewidth-2\tabcolsep}}" if s else "l" for s in shares)
        ragged = [r"\raggedright " if share else "" for share in shares]
        end = r" \tabularnewline" if any(shares) else r" \\"  # \raggedright redefines the latter
        lines = [
            " & ".join(map(add, ragged, map(_latex, row))) + end
            for row in [self.header, *self.rows]
        ]
        # TeX reads lines of limited length, and takes a line break for a space.
        head, *body = (line if len(line) < 500 else line.replace(", ", ",\n") for line in lines)
        begin = rf"\begin{{{environment}}}{{{''.join(columns)}}}"
        text = "\n".join(
            [begin, r"\hline", head, r"\hline", *body, r"\hline", rf"\end{{{environment}}}"]
        )
        return f"{_LETTER_MACRO}\n{text}" if r"\sgletter{" in text else text

    def _shares(self) -> list[float]:
        """Each column's share of the page's width, or 0 for one that keeps its natural width."""
        columns = list(zip(self.header, *self.rows, strict=True))
        widths = [max(map(len, column)) + _LATEX_GAP for column in columns]
        if sum(widths) <= _LATEX_WIDTH:
            return [0] * len(widths)
        # Each gets its longest word, and the longer ones get more of what is left.
        least = [max(map(len, " ".join(column).split())) + _LATEX_GAP for column in columns]
        wants = [(width - word) ** 0.5 for width, word in zip(widths, least, strict=True)]
        spare = max(_LATEX_WIDTH - sum(least), 0) / (sum(wants) or 1)
        return [
            (word + want * spare) / _LATEX_WIDTH if want else 0
            for word, want in zip(least, wants, strict=True)
        ]


def _latex(text: str) -> str:
    return "".join(
        _LATEX.get(c) or (c if c.isascii() else rf"\sgletter{{{c}}}{{{ord(c):04X}}}") for c in text
    )
