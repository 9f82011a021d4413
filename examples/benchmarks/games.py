"""`minimax` against a hand-written alpha-beta, and `game_values` against `explore`."""

import math
import time
from collections.abc import Callable, Iterator
from typing import Any

from harness import QUICK, judge, measure

import stategraph as sg
from stategraph.puzzles import kalah, tic_tac_toe


def dots_and_boxes(rows: int, columns: int) -> tuple[sg.Problem, Callable, Callable]:
    """A state is the drawn lines as bits, the maximiser's lead, and whether it is their turn."""
    across = (rows + 1) * columns
    count = across + rows * (columns + 1)
    boxes = []
    for top in range(rows * columns):
        left = across + top + top // columns
        boxes.append(1 << top | 1 << top + columns | 1 << left | 1 << left + 1)
    beside = [tuple(box for box in boxes if box >> line & 1) for line in range(count)]

    def moves(state: tuple[int, int, bool]) -> Iterator[tuple[int, tuple[int, int, bool]]]:
        lines, lead, is_max = state
        for line in range(count):
            if not lines >> line & 1:
                drawn = lines | 1 << line
                closed = 0
                for box in beside[line]:
                    closed += drawn & box == box
                if closed:
                    yield line, (drawn, lead + (closed if is_max else -closed), is_max)
                else:
                    yield line, (drawn, lead, not is_max)

    problem = sg.Problem((0, 0, True), successors=moves)
    return problem, lambda state: state[1], lambda state: "max" if state[2] else "min"


def connect_four(width: int, height: int, kind: type) -> tuple[sg.Problem, Callable, Callable]:
    """A state is a tuple or a list: the cells by columns, the mover's mark and the winner's."""
    cells = {(x, y): x * height + y for x in range(width) for y in range(height)}
    ways = (0, 1), (1, 0), (1, 1), (1, -1)
    spots = [[(x + n * a, y + n * b) for n in range(4)] for x, y in cells for a, b in ways]
    lines = [tuple(map(cells.get, line)) for line in spots if line[-1] in cells]
    through = [tuple(line for line in lines if cell in line) for cell in cells.values()]
    size = len(cells)

    def moves(state: Any) -> Iterator[tuple[int, Any]]:
        mark = state[size]
        for column in range(0 if state[size + 1] else width):
            for cell in range(column * height, (column + 1) * height):
                if not state[cell]:
                    board = list(state)
                    board[cell] = mark
                    board[size] = -mark
                    for a, b, c, d in through[cell]:
                        if board[a] == board[b] == board[c] == board[d]:
                            board[size + 1] = mark
                    yield column, kind(board)
                    break

    problem = sg.Problem(kind([0] * size + [1, 0]), successors=moves)
    return problem, lambda state: state[-1], lambda state: "max" if state[-2] > 0 else "min"


def built_in(game: Any) -> tuple[sg.Problem, Callable, Callable]:
    return game, game.score, game.player


SEARCHED = {  # each with its depth
    "tic-tac-toe": (lambda: built_in(tic_tac_toe()), 9),
    "Kalah": (lambda: built_in(kalah()), 10),
    "dots and boxes": (lambda: dots_and_boxes(3, 3), 8),
    "Connect Four, as tuples": (lambda: connect_four(7, 6, tuple), 9),
    "Connect Four, as lists": (lambda: connect_four(7, 6, list), 9),
}
SOLVED = {
    "Kalah": lambda: built_in(kalah(2, 2) if QUICK else kalah(4, 3)),
    "dots and boxes": lambda: dots_and_boxes(1, 2) if QUICK else dots_and_boxes(1, 6),
    "Connect Four": lambda: connect_four(2, 2, tuple) if QUICK else connect_four(5, 4, tuple),
}


def by_hand(name: str, depth: int) -> float:
    problem, score, player = SEARCHED[name][0]()
    successors = problem.successors

    def value(state: Any, alpha: float, beta: float, depth: int) -> float:
        if depth == 0:
            return score(state)
        is_max = player(state) == "max"
        best = None
        for _, child in successors(state):
            result = value(child, alpha, beta, depth - 1)
            if is_max:
                if best is None or result > best:
                    best = result
                    alpha = max(alpha, result)
            elif best is None or result < best:
                best = result
                beta = min(beta, result)
            if alpha >= beta:
                break
        return score(state) if best is None else best

    return value(problem.start, -math.inf, math.inf, depth)


def by_minimax(name: str, depth: int) -> float:
    problem, score, player = SEARCHED[name][0]()
    return sg.minimax(problem, score, depth=depth, player=player).value


def exploring_and_solving(name: str, by_score: bool) -> tuple[int, float, float]:
    problem, score, player = SOLVED[name]()
    began = time.perf_counter()
    graph = sg.explore(problem, compact=True)
    explored = time.perf_counter()
    if by_score:
        sg.game_values(graph, player=player, score=score)
    else:  # whoever cannot move loses
        sg.game_values(graph, lambda state: None, player=player)
    return len(graph), explored - began, time.perf_counter() - explored


def main() -> None:
    for name, (_, depth) in list(SEARCHED.items())[: 1 if QUICK else None]:
        print(name)
        theirs, ours = (measure(way, name, 2 if QUICK else depth) for way in (by_hand, by_minimax))
        assert ours.answer == theirs.answer
        judge("minimax, against alpha-beta by hand", ours.seconds, theirs.seconds, at_most=1.5)
    for name in list(SOLVED)[: 1 if QUICK else None]:
        for by_score in True, False:
            run = measure(exploring_and_solving, name, by_score, runs=2, quiet=True)
            states, exploring, solving = run.answer
            print(f"{name}: {states:,} states explored in {exploring:.2f} s")
            what = f"game_values {'with' if by_score else 'without'} a score, against explore"
            judge(what, solving, exploring, at_most=2)


if __name__ == "__main__":
    main()
