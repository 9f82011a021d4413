"""Which of two nodes comes first, when the strategy leaves that open."""

import re
import unicodedata
from collections.abc import Callable
from dataclasses import dataclass
from decimal import Decimal
from functools import partial
from typing import Literal, NamedTuple, TypeAlias, get_args

from stategraph.errors import ModelError, OptionError, check_choice
from stategraph.model.freezing import S
from stategraph.model.text import brief
from stategraph.space.decoder import Decoder
from stategraph.traversal.frontiers import Order, Rank, newest_first, oldest_first
from stategraph.traversal.node import Node
from stategraph.traversal.strategies import Strategy

TieName = Literal["oldest", "newest", "alphabetical", "paths"]
Ties: TypeAlias = TieName | Callable[[Node[S]], object]

_STROKED = str.maketrans("øłđħı", "oldhi")  # which Unicode does not take apart
# A minus sign or a decimal point counts only in a number that stands alone, unlike that of "a-1".
_NUMBER = re.compile(r"((?<![\w-])-?[0-9]+(?:\.[0-9]+)?|[0-9]+)")


class TieBreak(NamedTuple):
    rank: Order = oldest_first
    """Orders nodes of equal priority. No two nodes have the same rank."""
    siblings: Order | None = None
    """Orders a node's children before they are generated, in place of rule order."""
    is_own: bool = False
    """It is the user's function, which may read h."""


OLDEST = TieBreak()
NEWEST = TieBreak(newest_first)


def tie_break(ties: Ties, strategy: Strategy, decoder: Decoder) -> TieBreak:
    """`decoder` knows how the states are written."""
    if callable(ties):
        key = partial(_own_key, ties)
        # Sorting the children too would renumber them, and the function may read their numbers.
        siblings = None if strategy.ranks else key
        return TieBreak(partial(_then_oldest, key), siblings, is_own=True)
    check_choice("ties, unless it is a function,", ties, get_args(TieName))
    if ties == "oldest":
        return OLDEST
    if ties == "newest":
        if not strategy.ranks:
            raise OptionError(
                f"{strategy.name} gives nodes no priority, so ties cannot be 'newest'; "
                "it can be 'alphabetical', which orders each node's children"
            )
        return NEWEST
    by_name = partial(_by_name, decoder)
    order = partial(_by_path, by_name) if ties == "paths" else by_name
    return TieBreak(partial(_then_oldest, order), siblings=by_name)


def _then_oldest(key: Order, node: Node) -> Rank:
    return key(node), node.number


def _by_path(by_name: Order, node: Node) -> Rank:
    return list(map(by_name, node.lineage()))


def _by_name(decoder: Decoder, node: Node) -> Rank:
    return alphabetical(decoder.printed(node.state))


def alphabetical(text: str) -> Rank:
    """A sort key that passes over case and accents, and takes digits as a number.

    >>> sorted(["b", "Éa", "s10", "C", "s9", "f"], key=alphabetical)
    ['b', 'C', 'Éa', 'f', 's9', 's10']
    """
    letters = unicodedata.normalize("NFKD", text.casefold().translate(_STROKED))
    unaccented = "".join(letter for letter in letters if not unicodedata.combining(letter))
    parts: list[str | Decimal] = list(_NUMBER.split(unaccented))
    parts[1::2] = map(Decimal, parts[1::2])  # the split leaves the numbers at the odd places
    return parts, text


@dataclass(slots=True, eq=False)
class _OwnKey:
    """What the user's function gave, which is blamed if it cannot be sorted."""

    value: Rank

    def __eq__(self, other: object) -> bool:
        assert isinstance(other, _OwnKey)
        return not (self < other or other < self)

    def __lt__(self, other: "_OwnKey") -> bool:
        try:
            return bool(self.value < other.value)
        except (TypeError, ValueError) as error:
            both = f"{brief(self.value)} and {brief(other.value)}"
            raise ModelError(f"ties gave {both}, which cannot be put in order") from error


def _own_key(function: Callable[[Node], object], node: Node) -> _OwnKey:
    try:
        return _OwnKey(function(node))
    except Exception as error:
        raise ModelError(
            f"ties failed on the node of {brief(node.state)}: {type(error).__name__}: {error}. "
            "It is given a Node, whose state is node.state"
        ) from error
