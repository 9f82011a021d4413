"""Which columns of an edge list hold the ends, the costs and the actions.

The user's options count first, then the headings, and last what the cells hold. Headings are
compared as `plain_name` spells them. A table without a header has blank ones.
"""

import re
from collections.abc import Collection, Sequence
from typing import NamedTuple, TypeAlias

from stategraph.errors import Hint, OptionError, option
from stategraph.formats.file_costs import (
    NO_COST,
    ROW_NUMBER,
    check_are_no_inputs,
    costs_or_not,
    find_costs,
    have_outputs,
)
from stategraph.formats.numerals import are_amounts, are_probabilities, is_amount
from stategraph.formats.options import Column, ReadOptions
from stategraph.formats.tables.spreadsheet import Row, Table, matching
from stategraph.model.costs import COST_NAME, is_cost_name, plain_name
from stategraph.model.text import brief

Ends: TypeAlias = tuple[int, int]
"""The positions of the source's column and the target's."""

ONE_EDGE_A_ROW = "give each edge a row of its own, such as A,B,5"
IF_NO_EDGE_LIST = f"If it is an adjacency matrix or a list of neighbours, {ONE_EDGE_A_ROW}"
_NAME_THE_ENDS = (
    "name the two ends with ",
    Hint("columns=(source, target)", "--columns SOURCE,TARGET (for trace, --file-columns)"),
)

_NOUN = "(nodes?|state|vertex|city|town|station|place|id|nodeid|name)"
_FROM = "source|from|src|origin|start|parent|current"
_TO = "target|to|dst|dest|destination|end|child|next"

# The headings of each role. A later pattern counts only if no column fits an earlier one.
# For the ends, the first pattern has the usual words, and the last has those of other languages.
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
    probability: int | None
    direction: int | None
    """Gephi's ``Type``, which is Directed or Undirected."""
    attributes: dict[int, str]


def named_ends(headings: list[str]) -> Ends | None:
    """The ends, if these headings name both."""
    sources = matching(headings, *_SOURCE)
    targets = matching(headings, *_TARGET)
    if sources and targets:
        return sources[0], targets[0]
    names = list(map(plain_name, headings))
    for source, name in enumerate(names):
        noun = name.removeprefix("from")
        # from_stop and to_stop are ends, but from_date and to_date are not.
        is_data = NO_COST.fullmatch(noun) or is_cost_name(noun)
        if noun != name and "to" + noun in names and not is_data:
            return source, names.index("to" + noun)
    return None


def names_usual_ends(headings: list[str]) -> bool:
    """Whether the ends have headings such as from and to, which states hardly ever have."""
    return bool(matching(headings, _SOURCE[0]) and matching(headings, _TARGET[0]))


def find_ends(table: Table, columns: Sequence[Column] | None) -> Ends:
    """The user's `columns`, else those with the headings of ends, else the likeliest."""
    if columns is not None:
        source, target = (_position(table, column, "columns") for column in columns)
        if source == target:
            raise OptionError(option("columns"), " must be two different columns")
        return source, target
    ends = named_ends(table.header.cells)
    if _is_matrix(table, has_named_ends=ends is not None):
        raise table.fault(
            f"it looks like an adjacency matrix; {ONE_EDGE_A_ROW}. If it has that already, ",
            *_NAME_THE_ENDS,
        )
    if ends:
        # These raise an error if two headings fit equally well.
        table.column("source", *_SOURCE, fix=_NAME_THE_ENDS)
        table.column("target", *_TARGET, fix=_NAME_THE_ENDS)
        return ends
    names = list(map(plain_name, table.header.cells))
    left, right = _ends_by_cells(table, names)
    # One heading may show that the target comes first, unless it would suit either end.
    pair = [names[end] if names[end] not in _EITHER_END else "" for end in (left, right)]
    if matching(pair, *_TARGET) == [0] or matching(pair, *_SOURCE) == [1]:
        return right, left
    return left, right


def _position(table: Table, column: Column, name_of_option: str) -> int:
    headings = table.header.cells
    if type(column) is int and 0 <= column < len(headings):
        return column
    if isinstance(column, str) and headings.count(column) == 1:
        return headings.index(column)
    known = brief(headings) if any(headings) else f"numbered from 0 to {len(headings) - 1}"
    raise OptionError(
        option(name_of_option), f" names {brief(column)}, which is not one column. They are {known}"
    )


def _ends_by_cells(table: Table, names: list[str]) -> Ends:
    """The first two columns that share a name, or else the first two if they are alike."""
    # In v,w,cost the w is an end. Only from the third column on does such a heading mean a cost.
    columns = [
        column
        for column, name in enumerate(names)
        if any(table.cells(column))
        and name not in ("action", "probability")
        and (column < 2 or not is_cost_name(name))
    ]
    if table.has_header and len(columns) > 2 and ROW_NUMBER.fullmatch(names[columns[0]]):
        del columns[0]
        if [names[column] for column in columns[:2]] in (["x", "y"], ["lat", "lon"]):
            columns = []  # it is a table of nodes
    values = [table.distinct(column) for column in columns[:3]]
    pair = _likely_pair(values, table.has_header) if len(values) > 1 else None
    if pair is None or _are_nodes_with_data(values[pair[0]], values[pair[1]]):
        raise table.fault(
            f"no two columns look like the ends of edges in every row. {IF_NO_EDGE_LIST}; if not, ",
            *_NAME_THE_ENDS,
        )
    return columns[pair[0]], columns[pair[1]]


def _likely_pair(values: list[set[str]], has_header: bool) -> Ends | None:
    """Which two of these two or three columns hold states."""
    first, second, third = [*values, set()][:3]
    if first & second:
        return 0, 1
    first_is_numeric = any(map(_NUMERAL.match, first))
    second_is_numeric = any(map(_NUMERAL.match, second))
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
    if first_is_numeric == second_is_numeric and all(map(is_plain, first | second)):
        return 0, 1
    return None


def _are_nodes_with_data(sources: set[str], targets: set[str]) -> bool:
    """Numbers of a kind that no source is, whole or not, are coordinates or estimates."""
    kinds = {cell.isdecimal() for cell in sources if is_amount(cell)}
    return sum(cell.isdecimal() not in kinds and is_amount(cell) for cell in targets) > 1


def _is_matrix(table: Table, *, has_named_ends: bool) -> bool:
    """A matrix has its rows' names above its columns, or only bits, or a diagonal of zeros."""
    size = len(table.rows)
    headings = table.header.cells
    has_row_names = size > 1 and table.cells(0) == headings[1:]
    is_square = size > 2 and size == len(headings) and not has_named_ends
    if not has_row_names and not is_square:
        return False
    values = [cell for row in table.rows for cell in row.cells[-size:]]
    diagonal = set(values[:: size + 1])
    fits = has_row_names or set(values) == {"0", "1"} or diagonal <= {"", "0", "0.0"}
    return fits and are_amounts(values)


def find_roles(table: Table, ends: Ends, options: ReadOptions) -> Roles:
    """What the columns beside the ends mean."""
    cost = None
    if options.weight is not None and options.weight is not False:
        cost = _position(table, options.weight, "weight")
        if cost in ends:
            raise OptionError(option("weight"), " names a column that holds the ends of the edges")
    probability = _probability_column(table, (*ends, cost))
    headings = _completed_headings(table, ends, (cost, probability), options)
    table = table._replace(header=Row(table.header.line, headings))
    action = table.column("action", *_ACTION)
    if options.weight is None:
        cost = _cost_column(table, action)
    attributes = {
        column: heading
        for column, heading in enumerate(headings)
        if heading and column not in (cost, action)
    }
    direction = table.column("type", "type")
    return Roles(cost, None if action == cost else action, probability, direction, attributes)


def _probability_column(table: Table, taken: Collection[int | None]) -> int | None:
    column = table.column("probability", "probability")
    if column is None or column in taken:
        return None
    return column if are_probabilities(table.cells(column)) else None


def _cost_column(table: Table, action: int | None) -> int | None:
    columns: dict[str, int] = {}
    label = None
    for column, heading in enumerate(table.header.cells):
        name = f"{heading} (column {column})" if heading in columns else heading
        if column == action and plain_name(heading) == "label":
            label = name
        if heading and (column != action or name == label):
            columns[name] = column
    found = find_costs({name: table.cells(column) for name, column in columns.items()}, label)
    return None if found is None else columns[found]


def _completed_headings(
    table: Table, ends: Ends, taken: Collection[int | None], options: ReadOptions
) -> list[str]:
    """The headings of the columns that have no role yet, and blanks for the others.

    A heading that is missing or unknown gives way to the role that the column's cells show.
    """
    written = table.header.cells
    # Beside ends that are named in English, a cost is expected to be named in English too.
    is_english = matching(written, *_SOURCE[:-1]) and matching(written, *_TARGET[:-1])
    headings = [""] * len(written)
    for column, heading in enumerate(written):
        if column in (*ends, *taken):
            continue
        if is_english or (table.has_header and _KNOWN_HEADING.fullmatch(plain_name(heading))):
            role = None
        elif any(map(_NUMERAL.match, table.distinct(column))):
            role = _role_of_numbers(table, column, ends, headings, options)
        else:
            role = _role_of_words(table, column, ends, headings, options)
        headings[column] = role or heading
    return headings


def _role_of_numbers(
    table: Table, column: int, ends: Ends, roles: list[str], options: ReadOptions
) -> str | None:
    """`roles` has those of the columns to the left."""
    cells = table.cells(column)
    if column < min(ends):
        counting = list(map(str, range(len(cells) + 1)))
        if cells in (counting[:-1], counting[1:]):
            return "id"
    # An automaton's rows read q0,1,q1 or, for a Mealy machine, q0,q1,1/2.
    could_be_inputs = min(ends) < column < max(ends) or (len(roles) == 3 and have_outputs(cells))
    if options.weight is not None:
        return "label" if could_be_inputs and not table.has_header else None
    if any(map(is_cost_name, table.header.cells)):
        return None
    if "cost" in roles:
        raise table.fault(
            f"more than one column could hold the costs, such as the numbers in column {column}, "
            "counting from 0. ",
            *costs_or_not(column),
        )
    if could_be_inputs:
        check_are_no_inputs(column, cells)
        if not are_amounts(cells):
            return "label"
    return "cost"


def _role_of_words(
    table: Table, column: int, ends: Ends, roles: list[str], options: ReadOptions
) -> str | None:
    """`roles` has those of the columns to the left."""
    words = table.distinct(column)
    if words <= _ARROWS:
        return None
    if {word.lower() for word in words} <= {"directed", "undirected"}:
        return "type"
    # A user who has named the ends needs no warning that other columns look like ends too.
    ends_are_guessed = options.columns is None
    if ends_are_guessed and column > max(ends) and any(words & table.distinct(e) for e in ends):
        raise table.fault(
            f"it looks like a list of neighbours; {ONE_EDGE_A_ROW}, or ", *_NAME_THE_ENDS
        )
    if table.has_header:
        return None
    if "action" not in roles and any(map(plain_name, words)):
        return "action"
    if ends_are_guessed:
        raise table.fault(
            f"the column with {brief(min(words))} has no clear role. To pass over it, ",
            *_NAME_THE_ENDS,
        )
    return None
