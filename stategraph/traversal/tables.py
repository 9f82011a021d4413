"""A table of text in each output format. Whatever a cell holds stays text."""

import csv
import io
import re
from dataclasses import dataclass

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
_LATEX_WIDTH = 72  # characters that fit across a page


@dataclass(frozen=True)
class Table:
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
        return Table(self.header, rows)._tabulated("github")

    def csv(self) -> str:
        formula = re.compile(r"(?!-?\d+(\.\d+)?$)\s*[=+\-@]")
        out = io.StringIO()
        writer = csv.writer(out, lineterminator="\n")
        writer.writerow(self.header)
        writer.writerows(["'" * bool(formula.match(c)) + c for c in row] for row in self.rows)
        return out.getvalue()

    def latex(self, environment: str) -> str:
        lines = [" & ".join(map(_latex, row)) + r" \\" for row in [self.header, *self.rows]]
        # TeX reads lines of limited length, and takes a line break for a space.
        lines = [line if len(line) < 500 else line.replace(", ", ",\n") for line in lines]
        begin, end = rf"\begin{{{environment}}}{{{self._columns()}}}", rf"\end{{{environment}}}"
        text = "\n".join([begin, r"\hline", lines[0], r"\hline", *lines[1:], r"\hline", end])
        return f"{_LETTER_MACRO}\n{text}" if r"\sgletter{" in text else text

    def _columns(self) -> str:
        """Natural widths if they fit the page. Otherwise the wide columns share what is left."""
        widths = [max(map(len, column)) for column in zip(self.header, *self.rows, strict=True)]
        if sum(widths) + 2 * len(widths) <= _LATEX_WIDTH:
            return "l" * len(widths)
        narrow = sum(width + 2 for width in widths if width <= 14)
        roots = [width**0.5 * (width > 14) for width in widths]
        shares = [max(1 - narrow / _LATEX_WIDTH, 0.3) * root / (sum(roots) or 1) for root in roots]
        return "".join(
            rf"p{{\dimexpr{share:.2f}\linewidth-2\tabcolsep}}" if share else "l" for share in shares
        )


def _latex(text: str) -> str:
    return "".join(
        _LATEX.get(c) or (c if c.isascii() else rf"\sgletter{{{c}}}{{{ord(c):04X}}}") for c in text
    )
