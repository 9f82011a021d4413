"""What a board, a solution, a search and a graph show in a notebook. Each is quick at any size."""

import html
from collections.abc import Callable
from dataclasses import replace

from stategraph.errors import StateGraphError
from stategraph.model import Board, Solution
from stategraph.model.display import Bundle, bundle
from stategraph.model.text import counted
from stategraph.render.diagram import Diagram
from stategraph.render.drawing import draw
from stategraph.render.style.text import MOST_CELLS
from stategraph.space import StateGraph
from stategraph.traversal import MinimaxResult, SearchResult

_MOST_NODES = 60  # of a graph or a tree that is drawn unasked
_MOST_EDGES = 150
_MOST_BOARDS = 30


def _illustrated(text: str, diagram: Callable[[], Diagram] | None, hint: str = "") -> Bundle:
    """Some words, with a picture below them if there is one, and else with a hint."""
    try:
        picture = diagram()._repr_svg_() if diagram else ""
    except StateGraphError as error:  # the words are still worth showing
        picture = ""
        hint = f"It cannot be drawn: {error}"
    # Without these classes, a notebook reads the text between two signs $ as TeX.
    words = f"<p>{html.escape(text)}{'' if picture else ' ' + html.escape(hint)}</p>"
    page = f'<div class="tex2jax_ignore mathjax_ignore">{words}{picture}</div>'
    return {"text/plain": text, "text/html": page}


def _strip(solution: Solution) -> Diagram:
    """The beginning of a long one, so that its length costs nothing."""
    if len(solution) <= _MOST_BOARDS:
        return draw(solution, caption=False)
    first = replace(solution, moves=solution[:_MOST_BOARDS], solved=False, loop=None)
    return draw(first, caption=f"The first {_MOST_BOARDS} of {counted(len(solution), 'move')}.")


@bundle.register
def _of_board(board: Board) -> Bundle:
    corner = Board(row[:MOST_CELLS] for row in board.rows[:MOST_CELLS])
    text = str(corner) if corner.rows == board.rows else f"{corner}\n..."
    try:
        return {"text/plain": text, "image/svg+xml": draw(board)._repr_svg_()}
    except StateGraphError as error:
        return {"text/plain": f"{text}\nIt cannot be drawn: {error}"}


@bundle.register
def _of_solution(solution: Solution) -> Bundle:
    actions = [move.action for move in solution[:_MOST_BOARDS]]
    if len(solution) > _MOST_BOARDS:
        actions.append("...")
    text = f"{counted(len(solution), 'move')}: {', '.join(actions)}" if actions else "No moves."
    return _illustrated(text, lambda: _strip(solution))


@bundle.register
def _of_result(result: SearchResult) -> Bundle:
    tree = result.tree
    solution = result.solution
    if tree is not None and len(tree) <= _MOST_NODES:
        return _illustrated(str(result), lambda: draw(tree))
    return _illustrated(str(result), (lambda: _strip(solution)) if solution else None)


@bundle.register
def _of_minimax(result: MinimaxResult) -> Bundle:
    is_small = result.tree is not None and result.visited <= _MOST_NODES
    return _illustrated(str(result), lambda: draw(result) if is_small else _strip(result.line))


@bundle.register
def _of_graph(graph: StateGraph) -> Bundle:
    is_small = len(graph) <= _MOST_NODES and graph.number_of_edges() <= _MOST_EDGES
    hint = "sg.draw(graph) draws it, and sg.analyze(graph) tells more."
    return _illustrated(repr(graph), (lambda: draw(graph)) if is_small else None, hint)
