"""A Markov chain or a decision process as sparse matrices, for other tools to solve.

Play stays at a goal and at a state with no move, and costs nothing there.
"""

from typing import TYPE_CHECKING, TypeAlias

import numpy as np

from stategraph.errors import ModelError
from stategraph.model.text import brief
from stategraph.resources import require_memory
from stategraph.space.arrays import Arrays
from stategraph.space.links import Floats, Ints
from stategraph.space.outcomes import (
    choice_counts,
    first_outcomes,
    probabilities,
    same_action_twice,
)

if TYPE_CHECKING:
    from scipy.sparse import csr_array

Decisions: TypeAlias = dict[str, tuple["csr_array", Floats]]
"""For each action, its transition matrix and its expected cost in each state."""

_BYTES_A_ROW = 32  # of each action's matrix and costs


def transition_matrix(arrays: Arrays) -> "csr_array":
    """That of a chain. In continuous time it is the generator."""
    _need_every_move(arrays)
    is_decision = choice_counts(arrays) > 1
    if is_decision.any():
        state = brief(arrays.states[int(is_decision.argmax())])
        raise ModelError(
            f"{state} has several moves to choose from, so there is no one transition matrix; "
            'to_scipy("decisions") gives one for each action'
        )
    arrays = arrays.with_self_loops()
    moves = arrays.moves
    is_played = ~moves.leaving(arrays.goal)
    is_generator = arrays.provenance.chance == "rate"
    if is_generator:
        is_played &= moves.sources != moves.targets
    sources = moves.sources[is_played]
    values = probabilities(arrays)[is_played]
    totals = np.bincount(sources, values, len(arrays))
    diagonal = -totals if is_generator else totals == 0
    return _matrix(sources, moves.targets[is_played], values, diagonal.astype(np.float64))


def decision_matrices(arrays: Arrays) -> Decisions:
    """A state that lacks an action stays where it is, at an infinite cost."""
    _need_every_move(arrays)
    if arrays.provenance.chance == "rate":
        raise ModelError('rates race, and leave nothing to decide; use to_scipy("transitions")')
    is_over = choice_counts(arrays) == 0
    arrays = arrays.with_self_loops()
    names, action_of_label = arrays.actions
    size = len(arrays)
    require_memory(_BYTES_A_ROW * size * len(names), "a matrix for each action", "use to_pandas")
    moves = arrays.moves
    # Outcomes that have names of their own go under the name of the first.
    firsts = first_outcomes(arrays)
    actions = action_of_label[moves.labels[firsts]][np.cumsum(firsts) - 1]
    odds = probabilities(arrays)
    costs = np.array(arrays.costs, np.float64)[moves.labels]
    is_played = ~moves.leaving(arrays.goal)
    decisions: Decisions = {}
    for action, name in enumerate(names):
        own = np.flatnonzero((actions == action) & is_played)
        if not len(own):
            continue
        sources = moves.sources[own]
        totals = np.bincount(sources, odds[own], size)
        if totals.max().round() > 1:
            raise same_action_twice(arrays.states[int(totals.argmax())], name)
        stays = totals == 0
        expected = np.bincount(sources, odds[own] * costs[own], size).astype(np.float64)
        expected[stays & ~is_over] = np.inf
        matrix = _matrix(sources, moves.targets[own], odds[own], stays.astype(np.float64))
        decisions[name] = matrix, expected
    return decisions


def _need_every_move(arrays: Arrays) -> None:
    arrays.need_sound_probabilities()
    arrays.need_whole("a transition matrix")
    arrays.need_self_loops("a transition matrix")


def _matrix(sources: Ints, targets: Ints, values: Floats, diagonal: Floats) -> "csr_array":
    """Entries in one place add up."""
    from scipy.sparse import csr_array, diags_array

    size = len(diagonal)
    return csr_array((values, (sources, targets)), (size, size)) + diags_array(diagonal)
