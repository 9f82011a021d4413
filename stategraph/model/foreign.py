"""Finding out whether the rules put the user's own objects into states.

A rule may return an entry of a table, or a new state that holds a global map. The run keeps that
object, and its ledger sees any edit until the end. But a graph outlives the run, and needs copies.
"""

from contextlib import suppress
from itertools import islice

from stategraph.model.copying import copier
from stategraph.model.freezing import State, is_immutable
from stategraph.model.ledger import Ledger
from stategraph.model.records import parts_in
from stategraph.model.runner import Runner

MOST_CHILDREN = 16  # that are looked at, of one state


def has_foreign_parts(runner: Runner, state: State, children: list[State]) -> bool:
    """Whether the rules give a mutable part of these children again, for a copy of the state."""
    with suppress(Exception):  # the run has had its answer from this state
        moves = islice(runner.given(state, copier(state)), MOST_CHILDREN)
        again = _parts([move[1] for move in moves])
        common = again.keys() & _parts(children).keys()
        return not all(is_immutable(again[address]) for address in common)
    return False


def _parts(states: list[State]) -> dict[int, State]:
    return {id(part): part for part in parts_in(Ledger().note(states))}
