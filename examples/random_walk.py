"""How long does the Tower of Hanoi take if every move is chosen at random?

The expected number of moves t is 0 at a goal, and elsewhere 1 more than the mean of t over the
state's successors. That is one sparse linear system, which has a solution if no state is doomed.
"""

import numpy as np
from scipy.sparse import diags_array, eye_array
from scipy.sparse.linalg import spsolve

import stategraph as sg
from stategraph.puzzles import hanoi


def expected_moves(graph: sg.StateGraph) -> float:
    """From the start to a goal, for a walk that takes each edge from a state equally often."""
    if sg.doomed(graph):
        raise ValueError("the walk may never reach a goal")
    edges, states = graph.to_scipy()
    edges.data[:] = 1  # the entries were costs
    goals = graph.goals
    rest = [row for row, state in enumerate(states) if state not in goals]
    leaving = edges[rest]
    steps = diags_array(1 / leaving.sum(axis=1)) @ leaving[:, rest]
    times = np.zeros(len(states))
    times[rest] = spsolve((eye_array(len(rest)) - steps).tocsc(), np.ones(len(rest)))
    return float(times[states.index(graph.start)])


if __name__ == "__main__":
    print("discs  fewest moves  at random")
    for discs in range(1, 7):
        graph = sg.explore(hanoi(discs=discs))
        print(
            f"{discs:5}  {sg.goal_distances(graph)[graph.start]:12}  {expected_moves(graph):9,.1f}"
        )
