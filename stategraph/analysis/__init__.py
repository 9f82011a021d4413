"""Questions about a state space: what can be reached, what can be won, what is lost, and why."""

from stategraph.analysis.chance.at_random import RandomPlay, random_play
from stategraph.analysis.chance.distributions import distribution, long_run
from stategraph.analysis.chance.expectation import Expectation
from stategraph.analysis.chance.questions import expected_cost, expected_reward, reach_probability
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
    "Expectation",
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
    "distribution",
    "doomed",
    "expected_cost",
    "expected_reward",
    "explain",
    "fatal_moves",
    "game_values",
    "goal_distances",
    "json_data",
    "long_run",
    "quotient",
    "random_play",
    "reach_probability",
    "reachable",
    "unreachable",
]
