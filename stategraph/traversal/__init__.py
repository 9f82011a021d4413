"""Searches: one loop, the frontiers and pruning policies that steer it, traces and trees."""

from stategraph.traversal.adversarial.searching import MinimaxResult, minimax
from stategraph.traversal.adversarial.trace import MinimaxTrace
from stategraph.traversal.adversarial.tree import GameTree
from stategraph.traversal.frontiers import Frontier
from stategraph.traversal.listing import solutions
from stategraph.traversal.node import Node
from stategraph.traversal.result import SearchResult
from stategraph.traversal.searching import bfs, dfs, search, search_tree, traverse
from stategraph.traversal.solving import solve
from stategraph.traversal.trace import Step, Trace
from stategraph.traversal.tree import SearchTree

__all__ = [
    "Frontier",
    "GameTree",
    "MinimaxResult",
    "MinimaxTrace",
    "Node",
    "SearchResult",
    "SearchTree",
    "Step",
    "Trace",
    "bfs",
    "dfs",
    "minimax",
    "search",
    "search_tree",
    "solutions",
    "solve",
    "traverse",
]
