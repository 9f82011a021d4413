"""Move pruning: an automaton that keeps IDA* from sequences of moves that others make redundant.

The idea is Taylor and Korf's. A breadth-first search tries short sequences from every abstract
state. A sequence is pruned if one that is shorter, or as long and earlier in rule order, has the
same effect at no more cost. So the first optimal solution is never pruned. The automaton then
recognises the pruned sequences within any path, as in Aho and Corasick's search for strings.
"""

from itertools import accumulate
from typing import NamedTuple

import numpy as np

from stategraph.permutations.canonical import CanonicalPuzzle
from stategraph.space.links import Ints

_MOST_TRIED = 60_000  # sequences
_PRUNED = -1


class _Sequence(NamedTuple):
    """A node of the trie of sequences. The first three fields are its effect."""

    source: int
    target: int
    where: bytes
    cost: int
    parent: int
    suffix: int
    """The failure link: the longest other sequence that this one ends with."""


def automaton(puzzle: CanonicalPuzzle) -> tuple[Ints, Ints]:
    """The `offsets` and `edges` of a `Deepening`. Its first states are the abstract states."""
    sequences, successors, prefixes = _try_sequences(puzzle)
    # Only a prefix of a pruned sequence needs a state. Any other is as good as its suffix.
    own_states = {number: state for state, number in enumerate(sorted(prefixes))}
    states = list[int]()
    for number, sequence in enumerate(sequences):
        states.append(own_states[number] if number in own_states else states[sequence.suffix])
    first_moves = [0, *accumulate(map(len, puzzle.transitions))]
    offsets = [0]
    edges = []
    for number in own_states:
        for move, successor in enumerate(successors[number], first_moves[sequences[number].target]):
            if successor != _PRUNED:
                edges.append((states[successor], move))
        offsets.append(len(edges))
    return np.array(offsets, np.int64), np.array(edges, np.int64)


def _try_sequences(puzzle: CanonicalPuzzle) -> tuple[list[_Sequence], list[list[int]], set[int]]:
    """The sequences that are kept, what each move makes of each, and the prefixes of pruned ones.

    A move makes `_PRUNED`, or else the longest kept sequence that the result ends with.
    """
    root_count = len(puzzle.transitions)
    sequences = [_Sequence(n, n, places, 0, -1, -1) for n, places in enumerate(puzzle.piece_places)]
    least_costs = {sequence[:3]: 0 for sequence in sequences}
    most_kept = root_count + _MOST_TRIED // max(1, *map(len, puzzle.transitions))
    successors: list[list[int]] = []
    prefixes = set(range(root_count))
    for number, (source, last, where, cost_so_far, _, suffix) in enumerate(sequences):
        row = []
        for move, (target, permutation, cost) in enumerate(puzzle.transitions[last]):
            successor = target if number < root_count else successors[suffix][move]
            if successor != _PRUNED:  # or else it ends with a pruned sequence already
                effect = source, target, where.translate(permutation)
                total = cost_so_far + int(cost)
                if effect in least_costs and least_costs[effect] <= total:
                    successor = _PRUNED
                    prefix = number
                    while prefix not in prefixes:
                        prefixes.add(prefix)
                        prefix = sequences[prefix].parent
                elif len(sequences) < most_kept:
                    least_costs[effect] = total
                    sequences.append(_Sequence(*effect, total, number, successor))
                    successor = len(sequences) - 1
            row.append(successor)
        successors.append(row)
    return sequences, successors, prefixes
