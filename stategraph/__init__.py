"""State spaces from production rules: generate, search, analyse and draw them."""

from stategraph import migration
from stategraph.analysis import (
    Explanation,
    HeuristicCheck,
    Report,
    analyze,
    bottlenecks,
    check_heuristic,
    components,
    counterexample,
    dead_ends,
    degrees,
    doomed,
    explain,
    fatal_moves,
    goal_distances,
    reachable,
    unreachable,
)
from stategraph.engines import explore
from stategraph.errors import (
    FormatError,
    LimitError,
    ModelError,
    ReadOnlyError,
    RenderError,
    StateGraphError,
)
from stategraph.formats import load, load_heuristic, load_pddl, load_problem, save
from stategraph.model import Board, Move, Problem, Rule, Solution, freeze
from stategraph.render import Diagram, draw, plot
from stategraph.space import StateGraph
from stategraph.traversal import (
    Frontier,
    Node,
    SearchResult,
    SearchTree,
    Step,
    Trace,
    bfs,
    dfs,
    search,
    search_tree,
    solutions,
    traverse,
)

__version__ = "0.2.0.dev0"

migration.serve_old_names()

__all__ = [
    "Board",
    "Diagram",
    "Explanation",
    "FormatError",
    "Frontier",
    "HeuristicCheck",
    "LimitError",
    "ModelError",
    "Move",
    "Node",
    "Problem",
    "ReadOnlyError",
    "RenderError",
    "Report",
    "Rule",
    "SearchResult",
    "SearchTree",
    "Solution",
    "StateGraph",
    "StateGraphError",
    "Step",
    "Trace",
    "analyze",
    "bfs",
    "bottlenecks",
    "check_heuristic",
    "components",
    "counterexample",
    "dead_ends",
    "degrees",
    "dfs",
    "doomed",
    "draw",
    "explain",
    "explore",
    "fatal_moves",
    "freeze",
    "goal_distances",
    "load",
    "load_heuristic",
    "load_pddl",
    "load_problem",
    "plot",
    "reachable",
    "save",
    "search",
    "search_tree",
    "solutions",
    "traverse",
    "unreachable",
]
