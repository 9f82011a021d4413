"""Which columns of an edge list hold the ends, the costs and the actions.

The user's options count first, then the headings, and last what the cells hold.
"""

import re
from itertools import chain
from typing import NamedTuple

from stategraph.errors import FormatError, Hint, OptionError, option
from stategraph.formats.file_costs import NO_COST, ROW_NUMBER, find_costs, have_outputs
from stategraph.formats.numerals import is_amount
from stategraph.formats.options import Column, ReadOptions
from stategraph.formats.tables.spreadsheet import Table, matching
from stategraph.model.costs import COST_NAME, NO_WEIGHT, plain_name
from stategraph.model.text import brief

ONE_EDGE_A_ROW = "give each edge a row of its own, such as A,B,5"
_NAME_THE_ENDS = (
    "name the two ends with ",
    Hint("columns=(source, target)", "--columns SOURCE,TARGET"),
)

_NOUN = "(nodes?|state|vertex|city|town|station|place|id|nodeid|name)"
_FROM = "source|from|src|origin|start|parent|current"
_TO = "target|to|dst|dest|destination|end|child|next"

# The headings of each role. A later pattern counts only if no column fits an earlier one.
_SOURCE = (
    "source|from|src",
    f"origin|start|parent|tail|u|state|node|({_FROM}){_NOUN}|{_NOUN}[1a]",
    f"({_NOUN}|[nv])({_FROM})",
    "von|quelle|de|desde|orige[nm]|origine|départ|asal",
)
_TARGET = (
    "target|to|dst|dest|destination",
    f"end|child|head|v|next|successor|neighbou?r[0-9]*|({_TO}){_NOUN}|{_NOUN}[2b]",
    f"({_NOUN}|[nv])({_TO})",
    "nach|ziel|para|hasta|destino|destinazione|vers|arrivée|tujuan",
)
_ACTION = "action", "label|move|rule|operator|event|transition|input|symbol"
_EITHER_END = "u", "v", "node", "state", "head", "tail"
_KNOWN_HEADING = re.compile(
    "|".join([*_SOURCE, *_TARGET, *_ACTION, COST_NAME.pattern, NO_COST.pattern])
    + "|h|heuristic|probability"
)

_NUMERAL = re.compile(r"(?![^\W\d][\w -]*\Z).*\d")  # has a digit, and is no name such as q1
_PLAIN_NAME = re.compile(r"[\w .'’-]+")
_ENDS_IN_NUMBER = re.compile(r".* [\d.]+")
_ARROWS = {"->", "-->", "=>", "→"}


class Roles(NamedTuple):
    """The positions of the columns that have a meaning, beside the ends."""

    cost: int | None
    action: int | None
    direction: int | None
    """Gephi's ``Type``, which is Directed or Undirected."""
    attributes: dict[int, str]


def named_ends(headings: list[str]) -> tuple[int, int] | None:
    """The columns of the source and the target, if these headings name both."""
    sources = matching(headings, _SOURCE)
    targets = matching(headings, _TARGET)
    if sources and targets:
        return sources[0], targets[0]
    names = list(map(plain_name, headings))
    for source, name in enumerate(names):
        noun = name.removeprefix("from")
        # from_stop and to_stop are ends, but from_date and to_date are not.
        is_data = NO_COST.fullmatch(noun) or COST_NAME.fullmatch(noun)
        if noun != name and "to" + noun in names and not is_data:
            return source, names.index("to" + noun)
    return None


def names_usual_ends(headings: list[str]) -> bool:
    """Whether the ends have headings such as from and to, which states hardly ever have."""
    return _names_both(headings, _SOURCE[:1], _TARGET[:1])


def _names_both(headings: list[str], source: tuple[str, ...], target: tuple[str, ...]) -> bool:
    return bool(matching(headings, source) and matching(headings, target))


def find_ends(table: Table, options: ReadOptions) -> tuple[int, int]:
    """The columns of the source and the target."""
    if options.columns is not None:
        source, target = (_position(table, column, "columns") for column in options.columns)
        if source == target:
            raise OptionError(option("columns"), " must be two different columns")
        return source, target
    names = list(map(plain_name, table.header.cells))
    if ends := named_ends(table.header.cells):
        # These raise an error if two headings fit equally well.
        table.column("source", *_SOURCE, fix=_NAME_THE_ENDS)
        table.column("target", *_TARGET, fix=_NAME_THE_ENDS)
        return ends
    left, right = _ends_by_cells(table, names)
    # One heading may show that the target comes first, unless it would suit either end.
    pair = [names[end] if names[end] not in _EITHER_END else "" for end in (left, right)]
    backwards = matching(pair, _TARGET) == [0] or matching(pair, _SOURCE) == [1]
    return (right, left) if backwards else (left, right)


def _position(table: Table, column: Column, name_of_option: str) -> int:
    headings = table.header.cells
    if column in range(len(headings)):
        return int(column)
    if isinstance(column, str) and headings.count(column) == 1:
        return headings.index(column)
    known = brief(headings) if any(headings) else f"numbered from 0 to {len(headings) - 1}"
    raise OptionError(
        option(name_of_option), f" names {column!r}, which is not one column. They are {known}"
    )


def _ends_by_cells(table: Table, names: list[str]) -> tuple[int, int]:
    """The first two columns that share a name, or else the first two if they are alike."""
    columns = [
        column
        for column, name in enumerate(names)
        if any(table.cells(column)) and (column < 2 or not COST_NAME.fullmatch(name))
    ]
    has_header = any(table.header.cells)
    if has_header and len(columns) > 2 and ROW_NUMBER.fullmatch(names[columns[0]]):
        del columns[0]
        if [names[column] for column in columns[:2]] in (["x", "y"], ["lat", "lon"]):
            columns = []  # it is a table of nodes
    values = [set(table.cells(column)) - {""} for column in columns[:3]]
    pair = _likely_pair(values, has_header) if len(values) > 1 else None
    if pair is None or _are_nodes_with_data(values[pair[0]], values[pair[1]]):
        raise FormatError(
            f"line {table.header.line}: no two columns look like the ends of edges in every row. "
            f"If it is a matrix or a list of neighbours, {ONE_EDGE_A_ROW}; if not, ",
            *_NAME_THE_ENDS,
        )
    return columns[pair[0]], columns[pair[1]]


def _likely_pair(values: list[set[str]], has_header: bool) -> tuple[int, int] | None:
    """Which two of these two or three columns hold states."""
    first, second, third = [*values, set()][:3]
    first_is_numeric = any(map(_NUMERAL.match, first))
    second_is_numeric = any(map(_NUMERAL.match, second))
    if first & second:
        return 0, 1
    # A cost may equal a state's number by chance, so the third column must share a word.
    if first & third and not first_is_numeric:
        return 0, 2
    # Without a header, a first column of words could be states with two neighbours each.
    if second & third and not second_is_numeric and (has_header or first_is_numeric):
        return 1, 2
    # No path has two moves, so there is only the look of the names to go by. If each row ends
    # with a space and a number, the commas may be within names, and the number a cost.
    if all(map(_ENDS_IN_NUMBER.fullmatch, values[-1])):
        return None
    is_plain = str.isdecimal if first_is_numeric else _PLAIN_NAME.fullmatch
    if first_is_numeric == second_is_numeric and all(map(is_plain, chain(first, second))):
        return 0, 1
    return None


def _are_nodes_with_data(sources: set[str], targets: set[str]) -> bool:
    """Numbers of a kind that no source is, whole or not, are coordinates or estimates."""
    kinds = {cell.isdecimal() for cell in sources if is_amount(cell)}
    return sum(cell.isdecimal() not in kinds and is_amount(cell) for cell in targets) > 1


def find_roles(table: Table, ends: tuple[int, int], options: ReadOptions) -> Roles:
    """What the columns beside the ends mean."""
    headings = {
        column: heading for column, heading in enumerate(table.header.cells) if column not in ends
    }
    cost = None
    if options.weight is not None and options.weight is not False:
        cost = _position(table, options.weight, "weight")
        if cost in ends:
            raise OptionError(option("weight"), " names a column that holds the ends of the edges")
        del headings[cost]
    # Beside ends that are named in English, a cost is expected to be named in English too.
    if not _names_both(table.header.cells, _SOURCE[:-1], _TARGET[:-1]):
        headings = _inferred_headings(table, headings, ends, options)
    renamed = table.with_headings(headings)
    action = renamed.column("action", *_ACTION)
    if options.weight is None:
        cost = _cost_column(table, headings, action)
    attributes = {
        column: heading
        for column, heading in headings.items()
        if heading and column not in (cost, action)
    }
    return Roles(
        cost, None if action == cost else action, renamed.column("type", "type"), attributes
    )


def _cost_column(table: Table, headings: dict[int, str], action: int | None) -> int | None:
    has_labels = action is not None and plain_name(headings[action]) == "label"
    columns: dict[str, int] = {}
    label = None
    for column, heading in headings.items():
        name = f"{heading} (column {column})" if heading in columns else heading
        if column == action and has_labels:
            label = name
        if column != action or has_labels:
            columns[name] = column
    found = find_costs(columns, lambda name: table.cells(columns[name]), label)
    return None if found is None else columns[found]


def _inferred_headings(
    table: Table, headings: dict[int, str], ends: tuple[int, int], options: ReadOptions
) -> dict[int, str]:
    """The headings, with a role for each column that has none, or none that we know."""
    inferred = dict(headings)
    has_header = any(table.header.cells)
    for column, heading in headings.items():
        if has_header and _KNOWN_HEADING.fullmatch(plain_name(heading)):
            continue
        if any(map(_NUMERAL.match, set(table.cells(column)))):
            role = _role_of_numbers(table, column, ends, inferred, options)
        else:
            role = _role_of_words(table, column, ends, inferred, options)
        inferred[column] = role or heading
    return inferred


def _role_of_numbers(
    table: Table, column: int, ends: tuple[int, int], headings: dict[int, str], options: ReadOptions
) -> str | None:
    cells = table.cells(column)
    if column < min(ends):
        counting = list(map(str, range(len(cells) + 1)))
        if cells in (counting[:-1], counting[1:]):
            return "id"
    is_between_ends = min(ends) < column < max(ends)
    could_be_actions = is_between_ends or (len(headings) == 1 and have_outputs(cells))
    if options.weight is not None:
        return "label" if could_be_actions and not headings[column] else None
    if any(COST_NAME.fullmatch(plain_name(heading)) for heading in table.header.cells):
        return None
    if "cost" in headings.values():
        raise FormatError(
            f"line {table.header.line}: more than one column could hold the costs. Choose one by "
            "its heading or its position from 0, as with ",
            Hint(f"weight={column}", f"--weight {column}"),
            ", or none with ",
            NO_WEIGHT,
        )
    return "label" if could_be_actions else "cost"


def _role_of_words(
    table: Table, column: int, ends: tuple[int, int], headings: dict[int, str], options: ReadOptions
) -> str | None:
    words = set(table.cells(column)) - {""}
    if words <= _ARROWS:
        return None
    if {word.lower() for word in words} <= {"directed", "undirected"}:
        return "type"
    is_guessed = options.columns is None
    if is_guessed and column > max(ends) and any(words.intersection(table.cells(e)) for e in ends):
        raise FormatError(
            f"line {table.header.line}: it looks like a list of neighbours; {ONE_EDGE_A_ROW}, or ",
            *_NAME_THE_ENDS,
        )
    if headings[column]:
        return None
    if "action" not in headings.values() and any(map(plain_name, words)):
        return "action"
    if is_guessed:
        raise FormatError(
            f"line {table.header.line}: the column with {brief(min(words))} has no clear role. To "
            "pass over it, ",
            *_NAME_THE_ENDS,
        )
    return None
