"""Questions about a state space: what can be reached, what can be won, what is lost, and why."""

from stategraph.analysis.explanation import Explanation, explain
from stategraph.analysis.goals import dead_ends, doomed, fatal_moves, goal_distances
from stategraph.analysis.heuristics import HeuristicCheck, check_heuristic
from stategraph.analysis.paths import bottlenecks, counterexample
from stategraph.analysis.report import Report
from stategraph.analysis.structure import components, degrees, reachable, unreachable
from stategraph.analysis.summary import analyze

__all__ = [
    "Explanation",
    "HeuristicCheck",
    "Report",
    "analyze",
    "bottlenecks",
    "check_heuristic",
    "components",
    "counterexample",
    "dead_ends",
    "degrees",
    "doomed",
    "explain",
    "fatal_moves",
    "goal_distances",
    "reachable",
    "unreachable",
]
