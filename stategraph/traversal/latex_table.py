"""A search's table as LaTeX that fits a paper's column or a slide, with no package.

Only TeX knows how wide the line is. So the widths of the cells are estimated here, in digits, and
a wide table carries the tests and the sums with which TeX sets its type and shares out the line.
"""

from collections.abc import Iterable
from typing import NamedTuple

from stategraph import latex
from stategraph.traversal.tables import StepTable

# Widths, in digits.
_PAPER_COLUMN = 42
_SLIDE = 62
_GAP = 2.5  # between columns
_HANDWRITING = 2  # more, in a blank column
_CROWDED = 110  # a table in which much must wrap
_PAST_ANY_LINE = 200

_EM = 0.54  # the width of a digit, with a little to spare
_LONGEST_SOURCE_LINE = 500  # characters
_SMALL_TYPE = r"\ifdim\paperheight<12cm\scriptsize\else\footnotesize\fi\tabcolsep=3pt"
_NATURAL = "l"
"""The type of a column that is as wide as its cells. Any other is a paragraph column."""


class _Size(NamedTuple):
    """How wide a column is."""

    widest_cell: float
    widest_word: float


def latex_table(table: StepTable, environment: str) -> str:
    """Where a table is too wide for the line, it gets smaller type and its long cells wrap."""
    columns = zip(table.header, *table.rows, strict=True)
    sizes = [_size(cells, is_blank=place in table.blank) for place, cells in enumerate(columns)]
    text_width = sum(size.widest_cell for size in sizes)
    width = text_width + _GAP * len(sizes)
    is_wide = width > _PAPER_COLUMN
    is_worksheet = bool(table.blank)

    types = _sharing_line(sizes, is_ruled=is_worksheet) if is_wide else [_NATURAL] * len(sizes)
    for place in table.blank:
        if types[place] == _NATURAL:  # which would shrink, with nothing in it
            types[place] = f"p{{{_EM * sizes[place].widest_cell:.1f}em}}"

    if is_worksheet:
        preamble = f"|{'|'.join(types)}|"
    elif is_wide:
        preamble = f"@{{}}{''.join(types)}@{{}}"
    else:
        preamble = "".join(types)
    lines = [
        rf"\begin{{{environment}}}{{{preamble}}}",
        *_rows(table, types, is_tall=width > _SLIDE),
        rf"\end{{{environment}}}",
    ]
    if is_wide:
        lines.insert(0, _fitting(environment, text_width, len(sizes)))
        lines[-1] += r"\endgroup"
    return latex.with_macros("\n".join(lines))


def _rows(table: StepTable, types: list[str], *, is_tall: bool) -> list[str]:
    """The header and the body, with their rules."""
    wraps = any(kind != _NATURAL for kind in types)
    end = r" \tabularnewline" if wraps else r" \\"  # \raggedright redefines the latter
    header = [r"\hline", _row(table.header, types, end), r"\hline"]
    if table.blank:
        strut = r"\rule[-1.5em]{0pt}{2.6em}" if is_tall else r"\rule[-0.6em]{0pt}{1.9em}"
        body = [_row(row, types, end).removesuffix(end) for row in table.filled()]
        return header + [rf"{row}{strut}{end}\hline" for row in body]
    gap = r"\noalign{\vskip2pt}" if wraps else ""  # so that rows of several lines stand apart
    body = [_row(row, types, end) + gap for row in table.filled()]
    return [*header, *body, r"\hline"]


def _row(cells: list[str], types: list[str], end: str) -> str:
    written = [
        text if kind == _NATURAL else rf"\raggedright {text}"
        for text, kind in zip(map(latex.escaped, cells), types, strict=True)
    ]
    line = " & ".join(written) + end
    # TeX reads lines of limited length, and takes a line break for a space.
    return line if len(line) < _LONGEST_SOURCE_LINE else line.replace(", ", ",\n")


def _fitting(environment: str, text_width: float, columns: int) -> str:
    """What comes before a wide table: smaller type, and a line no longer than the table needs."""
    width = text_width + _GAP * columns
    code = r"\noindent" if environment == "tabular" else ""
    code += r"\begingroup"  # Beamer would take a brace at the start of a frame for its subtitle
    code += _SMALL_TYPE if width > _SLIDE else rf"\ifdim\linewidth<10cm{_SMALL_TYPE}\fi"
    if width < _PAST_ANY_LINE:
        needed = rf"\dimexpr{_EM * text_width + 1:.1f}em+{2 * columns}\tabcolsep\relax"
        code += rf"\ifdim\linewidth>{needed}\linewidth={needed}\fi"
    return code


def _sharing_line(sizes: list[_Size], *, is_ruled: bool) -> list[str]:
    """The types of columns that fill the line.

    Each gets its widest word, and those that wrap share the rest by how much more they want.
    """
    wants = [size.widest_cell - size.widest_word for size in sizes]
    wants = [want if want > 3 else 0 for want in wants]  # to save less, wrapping is not worth it
    if sum(size.widest_cell for size in sizes) > _CROWDED:
        wants = [want**1.5 for want in wants]  # the longest lists gain the most from room
    least_widths = [
        size.widest_word if want else size.widest_cell
        for size, want in zip(sizes, wants, strict=True)
    ]
    taken = _EM * sum(least_widths) + 0.2
    paddings = 2 * len(sizes)
    if is_ruled:
        taken += 0.5
        paddings += 1
    else:
        paddings -= 2  # none at the table's edges
    rest = rf"\linewidth-{taken:.1f}em-{paddings}\tabcolsep"

    def paragraph(least: float, want: float) -> str:
        percent = int(100 * want / sum(wants))
        return rf"p{{\dimexpr{_EM * least:.1f}em+({rest})*{percent}/100}}"

    return [
        paragraph(least, want) if want else _NATURAL
        for least, want in zip(least_widths, wants, strict=True)
    ]


def _size(cells: tuple[str, ...], *, is_blank: bool) -> _Size:
    extra = _HANDWRITING if is_blank else 0
    words = " ".join(cells).split(" ")
    widest_word = min(_widest(words), _SLIDE)  # a wider one sticks out
    return _Size(_widest(cells) + extra, widest_word + extra)


def _widest(texts: Iterable[str]) -> float:
    return max(sum(map(_character_width, text)) for text in texts)


def _character_width(character: str) -> float:
    if character.isupper():
        return 1.45
    return 0.65 if character in "fijlrt,.() \xa0" else 1
