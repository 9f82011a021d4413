"""The states and moves that a picture highlights, with the caption's sentence on them."""

from collections.abc import Callable
from typing import NamedTuple

from stategraph.analysis.solved_games import SolvedGame
from stategraph.errors import RenderOptionError
from stategraph.model import Solution
from stategraph.model.freezing import State
from stategraph.model.text import brief, counted
from stategraph.render.scenes import game_notes
from stategraph.render.scenes.paths import describe_loop
from stategraph.render.style.text import short_cost
from stategraph.space.arrays import Arrays
from stategraph.space.optimal import Optimal


class Highlight(NamedTuple):
    nodes: list[int]
    path: list[int]
    """The moves, in order."""
    name: str = "highlighted"
    """What the legend calls it."""
    sentence: str = ""


NO_HIGHLIGHT = Highlight([], [])


def optimal_solution(arrays: Arrays, optimal: Optimal) -> Highlight:
    if not optimal.found:
        sentence = "No goal can be reached." if optimal.certain else "No goal has been reached."
        return Highlight([], [], "solution", sentence)
    path = next(optimal.paths())
    best = "An optimal solution" if optimal.certain else "The best solution found"
    sentence = f"{best} has {describe_length(arrays, path.moves)}."
    return Highlight(arrays.moves.along(path).tolist(), path.moves, "solution", sentence)


def best_play(arrays: Arrays, game: SolvedGame) -> Highlight:
    """The best play from a game's only start."""
    [start] = arrays.starts
    path = game.best_play(start)
    result = game_notes.result(game, start)
    nodes = arrays.moves.along(path).tolist() if path.moves else []
    return Highlight(nodes, path.moves, "best play", f"With best play, {result}.")


def given_solution(
    arrays: Arrays, solution: Solution, start: int, moves_to: Callable[[int, State], list[int]]
) -> Highlight:
    """Follows a user's path from the node `start`. `moves_to` leads from a node to a state."""
    nodes = [int(start)]
    path = []
    for source, action, target, _ in solution.moves:
        moves = moves_to(nodes[-1], target)
        if not moves:
            raise RenderOptionError(
                f"the highlighted move {action!r} from {brief(source)} is not in the graph; "
                "highlight only the states that are"
            )
        # Under a key, the graph may know this move by another action.
        named = (move for move in moves if arrays.table[arrays.moves.labels[move]].action == action)
        path.append(next(named, moves[0]))
        nodes.append(int(arrays.moves.targets[path[-1]]))
    if solution.loop is not None:
        return Highlight(nodes, path, "run", f"The run shown has {describe_loop(solution)}")
    name = "solution" if arrays.goal[nodes[-1]] else "path"
    return Highlight(nodes, path, name, f"The {name} shown has {describe_length(arrays, path)}.")


def describe_length(arrays: Arrays, path: list[int]) -> str:
    """Such as "3 moves", or "3 moves and costs 7"."""
    costs = [arrays.table[label].cost for label in arrays.moves.labels[path]]
    moves = counted(len(costs), "move")
    if all(cost == 1 for cost in costs):
        return moves
    return f"{moves} and costs {short_cost(sum(costs))}"
