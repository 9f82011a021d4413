"""Which row of an edge list is its header, and which columns hold the ends of its edges.

A header that names both ends in English settles it. Any other table is read by position, and is
given the header that it would have had.
"""

import re
from itertools import chain, combinations

from stategraph.errors import FormatError
from stategraph.formats.tables.cell_text import folded, heading
from stategraph.formats.tables.cost_columns import COST, COUNTER, NO_COST, have_outputs
from stategraph.formats.tables.numerals import are_amounts, is_amount
from stategraph.formats.tables.spreadsheet import Row, Spreadsheet, Table
from stategraph.model.text import brief, counted

_NOUN = "(nodes?|state|vertex|city|town|station|place|id|nodeid|name)"
_FROM = "source|from|src|origin|start|parent|current"
_TO = "target|to|dst|dest|destination|end|child|next"

# For each role, the names that count first, and those that count if no column has one of them.
SOURCE = (
    "source|from|src",
    f"origin|start|parent|tail|u|state|node|({_FROM}){_NOUN}|{_NOUN}[1a]",
    f"({_NOUN}|[nv])({_FROM})",
)
TARGET = (
    "target|to|dst|dest|destination",
    f"end|child|head|v|next|successor|neighbou?r[0-9]*|({_TO}){_NOUN}|{_NOUN}[2b]",
    f"({_NOUN}|[nv])({_TO})",
)
ACTION = ("action", "label|move|rule|operator|event|transition|input|symbol")
_TRANSLATED = (
    "von|quelle|de|desde|orige[nm]|origine|départ|asal",
    "nach|ziel|para|hasta|destino|destinazione|vers|arrivée|tujuan",
)
_ENDS = (*SOURCE, _TRANSLATED[0]), (*TARGET, _TRANSLATED[1])
_ROLE = re.compile("|".join([*chain(*_ENDS), *ACTION, COST.pattern, "h|heuristic"]))
_EITHER_END = re.compile("u|v|node|state|head|tail")
_LIKE_STATES = re.compile(
    f"[uvwh]|start|end|next|source|target|dest|de|para|{_NOUN}[12ab]|{ACTION[1]}"
)

ONE_EDGE_A_ROW = "give each edge a row of its own, such as A,B,5"
_NAME_THEM = "name the columns on the first line, such as from,to,cost"
_PLAIN = re.compile(r"[\w .'’-]+")
_NO_NAME = re.compile(  # what stands in place of a number, and so is no column's name
    r"(?is)\W*(\d.*|n/?a|nan|null|none|zero|one|two|three|four|five|six|seven|eight|nine|ten|)"
)
_NUMERAL = re.compile(r"(?![^\W\d][\w -]*\Z).*\d")  # has a digit, and is no name such as q1
_SERIAL = re.compile(r"(?<=\w{3}) ?\d+\Z|(?<=\w{3})( \w|[A-Z])\Z")
_SEPARATORS = re.compile(r"[\s,;|]+")
_ARROWS = {"->", "-->", "=>", "→"}


def names_both_ends(cells: list[str]) -> bool:
    named = all(any(_is_end(end, cell) for cell in cells) for end in (0, 1))
    return named and not any(map(is_amount, cells))


def names_only_roles(cells: list[str]) -> bool:
    """Whether a row reads as a header, and not as an edge between states such as u and v."""
    names = {heading(cell) for cell in cells if cell}
    roles = len(names) > 1 and all(map(_ROLE.fullmatch, names))
    return roles and not all(map(_LIKE_STATES.fullmatch, names))


def edge_table(sheet: Spreadsheet) -> Table:
    """The edges, under a header that names their ends."""
    rows = sheet.rows
    _check_it_is_no_matrix(rows)
    first, is_header = _beginning(sheet)
    table = sheet.under(first) if is_header else _without_header(sheet, first)
    ends = _ends(table)
    _check_titles(rows[:first], table, ends)
    names = [heading(table.header.cells[end]) for end in ends]
    if first != sheet.header or not is_header or any(map(re.fullmatch, _TRANSLATED, names)):
        table = table._replace(header=table.header._replace(cells=_roles(table, ends)))
    if is_header is None:
        raise _header_or_edge(rows[first])
    return table


def _is_end(end: int, cell: str) -> bool:
    return bool(re.fullmatch("|".join(_ENDS[end]), heading(cell)))


def _filled(row: Row) -> list[str]:
    return list(filter(None, row.cells))


def _cells(rows: list[Row], place: int) -> list[str]:
    return [cells[place] if place < len(cells) else "" for _, cells in rows]


def _beginning(sheet: Spreadsheet) -> tuple[int, bool | None]:
    """The place of the table's first row, and whether that is a header."""
    rows = sheet.rows
    named = sheet.header
    if named is not None:
        if _is_header(rows, named):
            return named, True
        if all(len(_filled(row)) != len(_filled(rows[named])) for row in rows[:named]):
            raise _header_or_edge(rows[named])
    widths = [len(_filled(row)) for row in rows]
    if max(widths, default=0) < 2:
        raise FormatError(f"no line has both a source and a target; {ONE_EDGE_A_ROW}")
    first = next(n for n, width in enumerate(widths) if width > 1)
    first += _counts_the_edges(rows[first], rows[first + 1 :])
    # Shorter lines are a title only above a header. Above an edge they may be edges too.
    wide = next(n for n, width in enumerate(widths) if width >= widths[-1])
    if wide > first and _is_header(rows, wide):
        return wide, True
    return first, _is_header(rows, first)


def _is_header(rows: list[Row], place: int) -> bool | None:
    """Whether a row is a header rather than an edge; `None` if it may be either."""
    row = rows[place]
    below = rows[place + 1 : place + 101]
    cells = _filled(row)
    if below and cells == list(map(str, range(len(cells)))):  # as pandas numbers its columns
        indexed = not row.cells[0] and bool(below[0].cells[0])
        return indexed or not any(map(is_amount, _filled(below[0])[:2]))
    if any(map(is_amount, cells)):
        return False
    named = names_both_ends(cells)
    words = [cell for p, cell in enumerate(row.cells) if are_amounts(_cells(below, p))]
    words = [cell for cell in words if not _NO_NAME.fullmatch(cell)]
    usual = not place and {"source", "target"} <= set(map(heading, cells))
    if usual or names_only_roles(cells) or any(named or COST.fullmatch(heading(w)) for w in words):
        return True
    if any(not set(cells).isdisjoint(other) for _, other in rows if other != row.cells):
        return False
    own = _stems([row])
    others = _stems(below)
    if named:
        return own.isdisjoint(others) or None
    if not below:
        return None if max(map(len, cells)) > 2 else False
    letters = {name.isupper() for name in others if len(name) == 1 and name.isalpha()}
    alike = all(len(name) == 1 and name.isupper() in letters for name in cells[:2])
    if alike and max(map(len, words), default=0) != 1:  # X,Y,far above A,B,1, but not x,y,z
        return None
    known = any(_ROLE.fullmatch(n) and not _LIKE_STATES.fullmatch(n) for n in map(heading, own))
    numbered = cells[0][-1] + cells[1][-1] in ("12", "AB")
    # Such as Spot1,Spot2 above other names, or words above single letters
    unlike = numbered and len(own) < len(set(cells))
    if max(map(len, others)) == 1 < min(map(len, own)):
        unlike = numbered or not any(name[-1].isdecimal() for name in cells)
    return bool(words) or (own.isdisjoint(others) and (known or unlike)) or None


def _stems(rows: list[Row]) -> set[str]:
    """The names in the rows, with "Room 1" and "Room B" as "Room"."""
    return {_SERIAL.sub("", cell) for row in rows for cell in _filled(row)}


def _header_or_edge(row: Row) -> FormatError:
    return FormatError(
        f"line {row.line}: {brief(', '.join(_filled(row)))} could be a header or an edge. If it "
        "is the header, name the ends from and to; if it is an edge, put such a header above it"
    )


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


def _check_titles(titles: list[Row], table: Table, ends: list[int]) -> None:
    """What is passed over as a title may not be an edge between the table's states."""
    states = {cell for end in ends for cell in table.cells(end)} if titles else set()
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
        body = rows[-count:]
        above = [row.cells for row in rows[-count - 1 : -count]]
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


def _without_header(sheet: Spreadsheet, first: int) -> Table:
    top, *rows = sheet.rows[first:]
    width = len(_filled(top))
    for row in rows:
        if (count := len(_filled(row))) != width:
            raise FormatError(
                f"line {row.line} has {counted(count, 'cell')}, and line {top.line} has {width}. "
                f"If it is a list of neighbours, {ONE_EDGE_A_ROW}; if not, keep only the edges, "
                "and put quotes round a name that holds the delimiter"
            )
    return sheet.without_header(first)


def _ends(table: Table) -> list[int]:
    """The columns that are named so, else the first two that share a name, else the first two."""
    header = table.header.cells
    if names_both_ends(header):
        return [table.column("source", *_ENDS[0]) or 0, table.column("target", *_ENDS[1]) or 0]
    places = [p for p in range(len(header)) if any(table.cells(p))]
    places = [p for p in places if p < 2 or not COST.fullmatch(heading(header[p]))]
    headed = any(header)
    if headed and len(places) > 2 and COUNTER.fullmatch(heading(header[places[0]])):
        of_nodes = [heading(header[place]) for place in places[1:3]] in (["x", "y"], ["lat", "lon"])
        places = [] if of_nodes else places[1:]
    names = [set(table.cells(place)) - {""} for place in places[:3]]
    numeric = [any(map(_NUMERAL.match, cells)) for cells in names]
    pairs = [(a, b) for a, b in combinations(range(len(names)), 2) if names[a] & names[b]]
    # A cost may equal a state's number by chance, and a state may be the neighbour of two others.
    pairs = [(a, b) for a, b in pairs if b == 1 or not numeric[a]]
    pairs = [(a, b) for a, b in pairs if a == 0 or headed or numeric[0]]
    if len(names) > 1 and numeric[0] == numeric[1]:  # no path need have two moves
        plain = str.isdecimal if numeric[0] else _PLAIN.fullmatch
        pairs += [(0, 1)] * all(map(plain, chain(*names[:2])))
    if not pairs or _has_data_of_nodes(*(names[n] for n in pairs[0])):
        raise FormatError(
            f"line {table.header.line}: no two columns look like the ends of edges in every row. "
            f"If it is a matrix or a list of neighbours, {ONE_EDGE_A_ROW}; if not, keep only the "
            f"edges, and {_NAME_THEM}"
        )
    ends = [places[n] for n in pairs[0]]
    # One name may show that the target comes first, unless it would suit either end.
    left, right = ("" if _EITHER_END.fullmatch(heading(header[p])) else header[p] for p in ends)
    backwards = _is_end(1, left) + _is_end(0, right) > _is_end(0, left) + _is_end(1, right)
    return ends[::-1] if backwards else ends


def _has_data_of_nodes(sources: set[str], targets: set[str]) -> bool:
    """Numbers of a kind that no source is, whole or not, are coordinates or estimates."""
    kinds = {cell.isdecimal() for cell in sources if is_amount(cell)}
    return sum(cell.isdecimal() not in kinds and is_amount(cell) for cell in targets) > 1


def _roles(table: Table, ends: list[int]) -> list[str]:
    """The header, with a role for each column that it does not explain."""
    names = list(table.header.cells)
    line = table.header.line
    headed = any(names)
    (left, right) = sorted(ends)
    names[ends[0]] = "source"
    names[ends[1]] = "target"
    states = {*table.cells(left), *table.cells(right)} - {""}
    has_costs = any(COST.fullmatch(heading(name)) for name in names)
    for place, name in enumerate(map(heading, table.header.cells)):
        values = set(cells := table.cells(place)) - {""}
        known = headed and (_ROLE.fullmatch(name) or NO_COST.fullmatch(name))
        if place in ends or known or values <= _ARROWS:
            continue
        numbers = any(map(_NUMERAL.match, values))
        counts = (list(map(str, range(first, first + len(cells)))) for first in (0, 1))
        if place < left and cells in counts:
            names[place] = "id"
        elif numbers and not has_costs and "cost" not in names:
            could_be_mealy = len(names) == 3 and have_outputs(cells)
            names[place] = "label" if left < place < right or could_be_mealy else "cost"
        elif not numbers and place > right and not states.isdisjoint(values):
            raise FormatError(f"line {line}: it looks like a list of neighbours; {ONE_EDGE_A_ROW}")
        elif set(map(folded, values)) <= {"directed", "undirected"}:
            names[place] = "type"
        elif not numbers and "action" not in names and any(map(heading, values)):
            names[place] = names[place] if headed and place > right else "action"
        elif not headed or (numbers and not has_costs):
            raise FormatError(f"line {line}: column {place + 1} has no clear role; {_NAME_THEM}")
    return names
