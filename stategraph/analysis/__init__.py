"""Questions about a state space: what can be reached, what can be won, what is lost, and why."""

from stategraph.analysis.chance import RandomPlay, random_play
from stategraph.analysis.checking import Checker, counterexample
from stategraph.analysis.explanation import Explanation, explain
from stategraph.analysis.games import game_values
from stategraph.analysis.goals import dead_ends, doomed, fatal_moves, goal_distances
from stategraph.analysis.heuristics import HeuristicCheck, check_heuristic
from stategraph.analysis.json_data import json_data
from stategraph.analysis.paths import bottlenecks
from stategraph.analysis.quotients import quotient
from stategraph.analysis.report import Report
from stategraph.analysis.roles import action_roles
from stategraph.analysis.settling import Attractor, attractors
from stategraph.analysis.structure import components, degrees, reachable, unreachable
from stategraph.analysis.summary import analyze

__all__ = [
    "Attractor",
    "Checker",
    "Explanation",
    "HeuristicCheck",
    "RandomPlay",
    "Report",
    "action_roles",
    "analyze",
    "attractors",
    "bottlenecks",
    "check_heuristic",
    "components",
    "counterexample",
    "dead_ends",
    "degrees",
    "doomed",
    "explain",
    "fatal_moves",
    "game_values",
    "goal_distances",
    "json_data",
    "quotient",
    "random_play",
    "reachable",
    "unreachable",
]
