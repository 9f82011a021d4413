"""Questions about a state space: what can be reached, what can be won, what is lost, and why."""

from stategraph.analysis.goals import dead_ends, doomed, fatal_moves, goal_distances
from stategraph.analysis.structure import components, degrees, reachable, unreachable

__all__ = [
    "components",
    "dead_ends",
    "degrees",
    "doomed",
    "fatal_moves",
    "goal_distances",
    "reachable",
    "unreachable",
]
