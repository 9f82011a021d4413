"""Which row of an edge list is its header, and which columns hold the ends of its edges.

A header that names both ends settles it. Any other table is read by position, and is given the
header that it would have had.
"""

import re
from collections.abc import Sequence
from itertools import chain

from stategraph.errors import FormatError
from stategraph.formats.cost_names import COST, COUNTER, NO_COST
from stategraph.formats.numerals import are_amounts, is_amount
from stategraph.formats.tables import Row, Sheet, Table, folded, heading
from stategraph.model.text import brief, counted

_NOUN = "(nodes?|state|vertex|city|town|station|place|id|nodeid|name)"
_FROM = "source|from|src|origin|start|parent|current"
_TO = "target|to|dst|dest|destination|end|child|next"

# For each role, the names that count first, and those that count if no column has one of them.
SOURCE = (
    "source|from|src",
    f"origin|start|parent|tail|u|state|node|({_FROM}){_NOUN}|{_NOUN}[1a]",
    f"({_NOUN}|[nv])({_FROM})|von|quelle|de|desde|orige[nm]|origine|départ|asal",
)
TARGET = (
    "target|to|dst|dest|destination",
    f"end|child|head|v|next|successor|neighbou?r[0-9]*|({_TO}){_NOUN}|{_NOUN}[2b]",
    f"({_NOUN}|[nv])({_TO})|nach|ziel|para|hasta|destino|destinazione|vers|arrivée|tujuan",
)
ACTION = ("action", "label|move|rule|operator|event|transition|input|symbol")
_ENDS = re.compile("|".join(SOURCE)), re.compile("|".join(TARGET))
_ROLE = re.compile("|".join([*SOURCE, *TARGET, *ACTION, COST.pattern, "h|heuristic"]))
_LIKE_STATES = re.compile(
    f"[uvwh]|start|end|next|source|target|dest|de|para|{_NOUN}[12ab]|{ACTION[1]}"
)

ONE_EDGE_A_ROW = "give each edge a row of its own, such as A,B,5"
_NAME_THEM = "name the columns on the first line, such as from,to,cost"
_PLAIN = re.compile(r"[\w .'’-]+")
_NO_VALUE = re.compile(r"\W*(\d.*|n/?a|nan|null|none|)", re.IGNORECASE | re.DOTALL)
_NUMERAL = re.compile(r"(?![^\W\d][\w -]*\Z).*\d")  # has a digit, and is no name such as q1
_SERIAL = re.compile(r"(?<=\w{3}) ?\d+\Z|(?<=\w{3})( \w|[A-Z])\Z")
_SEPARATORS = re.compile(r"[\s,;|]+")
_ARROWS = {"->", "-->", "=>", "→"}


def names_both_ends(cells: list[str]) -> bool:
    found = list(map(heading, cells))
    named = all(any(map(end.fullmatch, found)) for end in _ENDS)
    return named and not any(map(is_amount, cells))


def names_only_roles(cells: list[str]) -> bool:
    """Whether a row reads as a header, and not as an edge between states such as u and v."""
    names = {heading(cell) for cell in cells if cell}
    roles = len(names) > 1 and all(map(_ROLE.fullmatch, names))
    return roles and not all(map(_LIKE_STATES.fullmatch, names))


def edge_table(sheet: Sheet) -> Table:
    """The edges, under a header that names their ends."""
    _check_it_is_no_matrix(sheet.rows)
    if sheet.header is None or _is_an_edge(sheet, sheet.header):
        return _by_position(sheet)
    table = sheet.under(sheet.header)
    if titles := sheet.rows[: sheet.header]:
        ends = [table.column("source", *SOURCE) or 0, table.column("target", *TARGET) or 0]
        _check_titles(titles, table, ends)
    return table


def _filled(row: Row) -> list[str]:
    return list(filter(None, row.cells))


def _cells(rows: Sequence[Row], place: int) -> list[str]:
    return [cells[place] if place < len(cells) else "" for _, cells in rows]


def _heads_numbers(row: Row, below: list[Row]) -> bool:
    """Whether a word in the row stands above a column of numbers."""
    words = (place for place, cell in enumerate(row.cells) if not _NO_VALUE.fullmatch(cell))
    return any(are_amounts(_cells(below[:100], place)) for place in words)


def _recurs(row: Row, rows: list[Row]) -> bool:
    """Whether a cell of the row is also in another, as a state's name usually is."""
    own = set(_filled(row))
    return any(not own.isdisjoint(cells) for _, cells in rows if cells != row.cells)


def _stems(rows: list[Row]) -> set[str]:
    """The names in the first rows, with "Room 1" and "Room B" as "Room"."""
    return {_SERIAL.sub("", cell) for row in rows[:100] for cell in _filled(row)}


def _is_an_edge(sheet: Sheet, place: int) -> bool:
    """Whether the row that seems to name both ends joins states with such names, as u,v may."""
    row, above, below = sheet.rows[place], sheet.rows[:place], sheet.rows[place + 1 :]
    usual = {"source", "target"} <= set(map(heading, row.cells))
    if (usual and not above) or names_only_roles(row.cells) or _heads_numbers(row, below):
        return False
    if not _recurs(row, sheet.rows) and _stems([row]).isdisjoint(_stems(below)):
        return False
    if not any(len(_filled(other)) == len(_filled(row)) for other in above):
        raise _header_or_edge(row)
    return True


def _header_or_edge(row: Row) -> FormatError:
    return FormatError(
        f"line {row.line}: {brief(', '.join(_filled(row)))} could be a header or an edge. If it "
        "is the header, name the ends from and to; if it is an edge, put such a header above it"
    )


def _check_titles(titles: list[Row], table: Table, ends: list[int]) -> None:
    """What is passed over as a title may not be an edge between the table's states."""
    states = {cells[end] for _, cells in table.rows for end in ends}
    for row in titles:
        words = _SEPARATORS.split(" ".join(_filled(row)))
        whole = len(_filled(row)) == len(_filled(table.header))
        if (whole and not states.isdisjoint(_cells([row], end)[0] for end in ends)) or (
            states.issuperset(words[:2]) and not words[0].isdecimal()
        ):
            raise FormatError(
                f"line {row.line} names states, but is not a row of the table below it. "
                f"Delete it or, if it holds edges, {ONE_EDGE_A_ROW}"
            )


def _check_it_is_no_matrix(rows: list[Row]) -> None:
    """A matrix has its rows' names above its columns, or only bits, or a diagonal of zeros."""
    size = len(rows[-1].cells) if rows else 0
    for count in (size, size - 1) if size > 2 and len(rows) <= size + 3 else ():
        body, above = rows[-count:], [row.cells for row in rows[-count - 1 : -count]]
        top = above[0] if above else [""]
        is_edge = len(top) == size and is_amount(top[0])
        if is_edge or names_both_ends(top if count == size else top[:2]):
            continue
        values = [cell for _, cells in body for cell in cells[size - count :]]
        if count < size:
            fits = list(filter(None, top))[-count:] == _cells(body, 0)
        else:
            fits = set(values) == {"0", "1"} or set(values[:: size + 1]) <= {"", "0", "0.0"}
        if fits and len(values) == count**2 and are_amounts(values):
            raise FormatError(
                f"it looks like an adjacency matrix; {ONE_EDGE_A_ROW}, under the header "
                "from,to,cost"
            )


def _by_position(sheet: Sheet) -> Table:
    rows = sheet.rows
    first = next((n for n, row in enumerate(rows) if len(_filled(row)) > 1), None)
    if first is None:
        raise FormatError(f"no line has both a source and a target; {ONE_EDGE_A_ROW}")
    first += _counts_the_edges(rows[first], rows[first + 1 :])
    # Shorter lines are a title only above a header. Above an edge they may be edges too.
    wide = next(n for n, row in enumerate(rows) if len(_filled(row)) >= len(_filled(rows[-1])))
    first = wide if wide > first and _is_header(rows[wide], rows[wide + 1 :]) else first
    is_header = _is_header(rows[first], rows[first + 1 :])
    if not is_header:
        _check_rows_are_alike(rows[first:])
    table = sheet.under(first) if is_header else sheet.without_header(first)
    columns = {p: cells for p in range(len(table.header.cells)) if any(cells := table.cells(p))}
    headings = {p: heading(table.header.cells[p]) if is_header else None for p in columns}
    ends = _ends(columns, headings, rows[first].line)
    if _ENDS[1].fullmatch(headings[ends[0]] or "") or _ENDS[0].fullmatch(headings[ends[1]] or ""):
        ends.reverse()  # the header names one end, and not where it usually is
    _check_titles(rows[:first], table, ends)
    names = _names(columns, headings, ends, rows[first].line)
    if is_header is None:
        raise _header_or_edge(rows[first])
    cells = [names.get(place, cell) for place, cell in enumerate(table.header.cells)]
    return table._replace(header=table.header._replace(cells=cells))


def _counts_the_edges(row: Row, below: list[Row]) -> bool:
    """Whether a row gives the numbers of nodes and of edges, as exercises often begin."""
    counts = [int(cell) for cell in row.cells if cell.isdecimal() and len(cell) < 12]
    if len(counts) != len(_filled(row)) or len(below) not in counts:
        return False
    if len(counts) < len(_filled(below[0]) if below else ()):
        return True
    counts.remove(len(below))
    states = {cell for edge in below for cell in _filled(edge)[:2]}
    if len(states) > 2 and counts[0] in (len(states), len(states) + 1):
        raise FormatError(
            f"line {row.line} could be an edge, or the numbers of nodes and edges. Delete it or, "
            f"if it is an edge, {_NAME_THEM}"
        )
    return False


def _is_header(row: Row, below: list[Row]) -> bool | None:
    """Whether the first row is a header in words that we do not know; `None` if it may be."""
    filled = _filled(row)
    if below and filled == list(map(str, range(len(filled)))):  # as pandas numbers its columns
        indexed = not row.cells[0] and bool(below[0].cells[0])
        return indexed or not any(map(is_amount, _filled(below[0])[:2]))
    if any(map(is_amount, filled)):
        return False
    if not below:
        return None if max(map(len, filled)) > 2 else False
    if _recurs(row, below):
        named = any(COST.fullmatch(heading(cell)) for cell in filled[2:])
        return named and _heads_numbers(row, below)
    own, others = _stems([row]), _stems(below)
    known = any(_ROLE.fullmatch(n) and not _LIKE_STATES.fullmatch(n) for n in map(heading, own))
    # Such as Spot1,Spot2 above other names, or words above single letters
    unlike = len(own) < len(set(filled)) or max(map(len, others)) == 1 < min(map(len, own))
    return _heads_numbers(row, below) or (own.isdisjoint(others) and (known or unlike)) or None


def _check_rows_are_alike(rows: list[Row]) -> None:
    width = len(_filled(rows[0]))
    for row in rows:
        if (count := len(_filled(row))) != width:
            raise FormatError(
                f"line {row.line} has {counted(count, 'cell')}, and line {rows[0].line} has "
                f"{width}. If it is a list of neighbours, {ONE_EDGE_A_ROW}; if not, keep only the "
                "edges, and put quotes round a name that holds the delimiter"
            )


def _ends(columns: dict[int, list[str]], headings: dict[int, str | None], line: int) -> list[int]:
    """The first two columns, unless another two near the front are those that share names."""
    places = [p for p in columns if not COST.fullmatch(headings[p] or "") or p < 2]
    if len(places) > 2 and (name := headings[places[0]]) is not None and COUNTER.fullmatch(name):
        of_nodes = [headings[place] for place in places[1:3]] in (["x", "y"], ["lat", "lon"])
        places = [] if of_nodes else places[1:]
    names = [set(columns[place]) - {""} for place in places[:3]]
    numeric = [any(map(_NUMERAL.match, cells)) for cells in names]
    pairs = [(0, 1)] if len(names) > 1 else []
    if len(names) > 2:  # a cost may equal a state's number by chance, but not a word
        pairs += [(0, 2)] * (not numeric[0] or not numeric[1])
        pairs += [(1, 2)] * (not numeric[1] and (numeric[0] or headings[places[0]] is not None))
    for a, b in pairs:
        if names[a] & names[b]:
            return [places[a], places[b]]
    # Where no path has two moves, the names must at least be plain, and of one kind.
    if pairs and numeric[0] == numeric[1]:
        fits = str.isdecimal if numeric[0] else _PLAIN.fullmatch
        if all(map(fits, chain(*names[:2]))):
            return places[:2]
    raise FormatError(
        f"line {line}: no two columns look like the ends of edges. If it is a matrix or a list of "
        f"neighbours, {ONE_EDGE_A_ROW}; if not, {_NAME_THEM}"
    )


def _names(
    columns: dict[int, list[str]], headings: dict[int, str | None], ends: list[int], line: int
) -> dict[int, str]:
    """The roles of the columns that the header, if there is one, does not explain."""
    states = {*columns[ends[0]], *columns[ends[1]]} - {""}
    names = dict(zip(ends, ("source", "target"), strict=True))
    has_costs = any(COST.fullmatch(name or "") for p, name in headings.items() if p not in ends)
    left, right = sorted(ends)
    for place, cells in columns.items():
        name, values = headings[place], set(cells) - {""}
        known = name is not None and (_ROLE.fullmatch(name) or NO_COST.fullmatch(name))
        if place in ends or known or values <= _ARROWS:
            continue
        numbers = any(map(_NUMERAL.match, values))
        counts = (list(map(str, range(first, first + len(cells)))) for first in (0, 1))
        if place < left and cells in counts:
            names[place] = "id"
        elif numbers and not has_costs and "cost" not in names.values():
            names[place] = "label" if left < place < right else "cost"
        elif not numbers and place > right and not states.isdisjoint(values):
            raise FormatError(f"line {line}: it looks like a list of neighbours; {ONE_EDGE_A_ROW}")
        elif set(map(folded, values)) <= {"directed", "undirected"}:
            names[place] = "type"
        elif not numbers and "action" not in names.values() and any(map(heading, values)):
            names[place] = "action" if name is None or place < right else name
        elif name is None or (numbers and not has_costs):
            raise FormatError(f"line {line}: column {place + 1} has no clear role; {_NAME_THEM}")
    return names
