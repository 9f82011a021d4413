"""The *drivers*: the Python that each routine is recorded from. Only the interpreter runs them.

They call the user's functions as `Runner` does. Where that would report a mistake in the model,
they raise any exception: it ends as a `SuspectedError`, and Python then finds the mistake itself.

The first variable of each is named `what`, and tells refusals which of the user's functions is
running. The second is a `Row`.
"""

from collections.abc import Callable, Iterable, Mapping
from copy import deepcopy

from numpy import float64

from stategraph.compiler.recording.values import Value
from stategraph.compiler.semantics.library.support import refuse_order, sealed, truth
from stategraph.model.chance import Outcomes, is_one
from stategraph.model.freezing import State

Function = Callable[[State], Value]
RuleParts = tuple[str, str, Function, Function | None, Value]
"""What a message calls a rule; then its name, its function, its condition and its cost."""


def by_rules(what: str, row: Value, rules: Iterable[RuleParts], forbid: Function | None) -> None:
    """Put out the children that the rules give."""
    at = row.begin()
    for what, name, apply, when, cost in rules:  # noqa: B007
        if when is None or truth(when(row.state(at))):
            child = apply(row.state(at))
            if child is not None:
                price = cost(row.state(at)) if callable(cost) else cost
                if isinstance(child, Outcomes):
                    _by_chance(row, at, child, name, price, forbid)
                else:
                    row.move(at, child, name, price)


def by_successors(what: str, row: Value, successors: Function, forbid: Function | None) -> None:
    """Put out the children that a ``successors`` function gives."""
    at = row.begin()
    moves = successors(row.state(at))
    if isinstance(moves, (set, frozenset)):
        refuse_order()
    for move in moves.items() if isinstance(moves, Mapping) else moves:
        if not isinstance(move, (tuple, list)) or not 2 <= len(move) <= 3:
            raise TypeError
        if isinstance(move[1], Outcomes):
            _by_chance(row, at, move[1], move[0], move[2] if len(move) == 3 else 1, forbid)
        elif move[1] is not None:
            row.move(at, move[1], move[0], move[2] if len(move) == 3 else 1)


def _by_chance(
    row: Value, at: Value, given: Outcomes, action: Value, cost: Value, forbid: Function | None
) -> None:
    total: Value = 0
    is_first = True
    for outcome in given.outcomes:
        if not isinstance(outcome, (tuple, list)) or not 2 <= len(outcome) <= 3:
            raise TypeError
        if outcome[0] != 0:
            if outcome[1] is None or (forbid is not None and truth(forbid(deepcopy(outcome[1])))):
                raise TypeError
            own_cost = outcome[2] if len(outcome) == 3 else cost
            row.outcome(at, outcome[1], action, own_cost, outcome[0], given.field, is_first)
            total = total + outcome[0]
            is_first = False
    if given.field == "probability" and not is_one(total):
        raise TypeError


def admit(what: str, row: Value, key: Function | None, forbid: Function | None) -> None:
    """Put out a child with the cells of its key, unless it is forbidden."""
    at = row.begin()
    identity = row.state(at) if key is None else key(row.state(at))
    if identity is None:
        raise TypeError
    what = "forbid"
    if forbid is None or not truth(forbid(row.state(at))):
        what = "key"  # noqa: F841
        row.keep(at, identity)


def without_edits(key: Function) -> Function:
    """Python gives ``__eq__`` and ``__hash__`` the state itself, which would keep their edits."""
    return lambda state: key(sealed(state))


def test(what: str, row: Value, predicate: Function) -> None:
    """Put out the rows for which a predicate holds."""
    at = row.begin()
    if truth(predicate(row.state(at))):
        row.answer(at, True, bool)


def estimate(what: str, row: Value, heuristic: Function) -> None:
    """Put out every row with a whole number."""
    at = row.begin()
    h = heuristic(row.state(at))
    if type(h) is not int:
        raise TypeError
    row.answer(at, h, int)


def estimate_as_float(what: str, row: Value, heuristic: Function) -> None:
    """Put out every row with a float."""
    at = row.begin()
    h = heuristic(row.state(at))
    if type(h) is int or type(h) is float64:
        h = float(h)
    if type(h) is not float or h != h:
        raise TypeError
    row.answer(at, h, float)


def evaluate(what: str, row: Value, function: Function) -> None:
    """Put out every row with the code of a value."""
    at = row.begin()
    row.answer(at, function(row.state(at)), object)
