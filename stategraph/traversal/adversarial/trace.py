"""The table of alpha and beta."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Literal, get_args, overload

from stategraph.errors import OptionError, check_choice, check_limit
from stategraph.model.costs import Cost
from stategraph.model.freezing import S
from stategraph.model.games import score_text
from stategraph.model.text import one_line
from stategraph.traversal.adversarial.tree import GameNode, GameStep, GameTree
from stategraph.traversal.columns import Entries, checked_names
from stategraph.traversal.tables import StepTable
from stategraph.traversal.tabular import Tabular, emptied

GameColumnName = Literal[
    "step", "node", "player", "child", "result", "value", "alpha", "beta", "pruned"
]
_NAMES: tuple[GameColumnName, ...] = get_args(GameColumnName)
_WINDOW = "alpha", "beta", "pruned"  # these mean nothing to a search that does not prune
_PRINTED_STEPS = 1000


@dataclass(frozen=True, eq=False, repr=False)
class MinimaxTrace(Sequence[GameStep[S]], Tabular[GameColumnName]):
    """The steps of a `minimax` search with ``trace=True``. A slice is a trace too.

    In each step the search enters a node that has moves, or a child gives such a node its result.
    A step has the ``node``, that ``child``, and then the node's ``value``, ``alpha`` and ``beta``,
    and the children that are ``pruned``.

    It prints as a table, and the ``to_`` methods give that in other forms. Their `columns` are
    ``"step"``, ``"node"``, ``"player"``, ``"child"``, ``"result"``, ``"value"``, ``"alpha"``,
    ``"beta"`` and ``"pruned"``. Their `entries` are ``"states"``, or ``"paths"`` for the moves
    from the start.

    Examples
    --------
    >>> import stategraph as sg
    >>> trace = sg.minimax([[3], [2, 4]], trace=True).trace
    >>> print(trace[3:].to_csv(columns=["node", "child", "alpha", "beta", "pruned"]))
    Node,Child,Alpha,Beta,Pruned
    A,B,3,∞,
    C,,3,∞,
    C,2,3,2,4
    A,C,3,∞,
    """

    _tree: GameTree[S]
    _steps: list[GameStep[S]]

    def __len__(self) -> int:
        return len(self._steps)

    @overload
    def __getitem__(self, place: int) -> GameStep[S]: ...
    @overload
    def __getitem__(self, place: slice) -> "MinimaxTrace[S]": ...
    def __getitem__(self, place: int | slice) -> "GameStep[S] | MinimaxTrace[S]":
        if isinstance(place, slice):
            return replace(self, _steps=self._steps[place])
        return self._steps[place]

    def _shortened(self) -> StepTable | None:
        if len(self) <= _PRINTED_STEPS:
            return None
        return self[: self._SHOWN_STEPS]._table("states", None)

    def _table(
        self,
        entries: Entries,
        max_entries: int | None,
        names: Iterable[GameColumnName] | None = None,
        blank: bool | Iterable[GameColumnName] = False,
        *,
        unbroken: bool = False,
    ) -> StepTable:
        check_choice("entries", entries, ("states", "paths"))
        most = check_limit("max_entries", max_entries, 0)
        if names is None:
            shown: list[str] = [x for x in _NAMES if self._tree._prunes or x not in _WINDOW]
        elif not (shown := checked_names("columns", names, _NAMES)):
            raise OptionError("columns is empty; name at least one")
        if not isinstance(blank, bool):
            blank = checked_names("blank", blank, _NAMES)  # type: ignore[assignment]
        write = _path if entries == "paths" else self._name
        cells = (_cells(step, write, most) for step in self._steps)
        rows = [[row[name] for name in shown] for row in cells]
        return StepTable([name.title() for name in shown], rows, emptied(shown, blank))

    def _name(self, node: GameNode) -> str:
        """A node on one line: its letter, its state, or the move that is left to chance."""
        tree = self._tree
        if node in tree._letters:
            return tree._letters[node]
        return one_line(node.action if node.is_chance else tree._rules.decoder.printed(node.state))


def _path(node: GameNode) -> str:
    actions = []
    while node.parent:
        actions.append(one_line(node.action))
        node = node.parent
    return " > ".join(reversed(actions)) or "start"


def _cells(step: GameStep, write: Callable[[GameNode], str], most: int) -> dict[str, str]:
    node = step.node
    child = step.child
    pruned = list(map(write, step.pruned[:most]))
    if len(step.pruned) > most:
        pruned.append(f"... ({len(step.pruned):,} in all)")
    return {
        "step": str(step.number),
        "node": write(node),
        "player": node.player or "",
        "child": write(child) if child else "",
        "result": _number(child.value if child else None),
        "value": _number(step.value),
        "alpha": _number(None if node.is_chance else step.alpha),
        "beta": _number(None if node.is_chance else step.beta),
        "pruned": ", ".join(pruned),
    }


def _number(value: Cost | None) -> str:
    return "" if value is None else score_text(value)
