"""Puzzles whose rules only move values: random small ones, and the 15-puzzle in many styles."""

import random
from dataclasses import dataclass, replace
from fractions import Fraction

import numpy as np

import stategraph as sg

BLANK = 0
COSTS = [
    (1,),
    (1,),
    (1, 2, 3),
    (Fraction(1, 2), Fraction(4, 3)),
    (0.1, 2**0.5, 0.3),
    (0, 1),
    (7, 100),
]


def shifting(order, blank_at=None):
    def rule(state):
        if blank_at is not None and state.index(BLANK) not in blank_at:
            return None
        return tuple(state[cell] for cell in order)

    return rule


def random_puzzle(seed):
    """It may have a blank, repeated values, costs, one-way moves, and several ends."""
    rng = random.Random(seed)
    size, costs, has_blank = rng.randint(4, 7), rng.choice(COSTS), rng.random() < 0.6
    values = (
        list(range(1, size + 1))
        if rng.random() < 0.6
        else [1, 2, *rng.choices([1, 2, 3], k=size - 2)]
    )
    values[-1] = BLANK if has_blank else values[-1]
    rules = []
    for number in range(rng.randint(2, 4)):
        cells, order = rng.sample(range(size), rng.randint(2, 4)), list(range(size))
        for cell, source in zip(cells, cells[1:] + cells[:1], strict=True):
            order[cell] = source
        where = tuple(rng.sample(range(size), size - rng.randint(0, 2))) if has_blank else None
        rules.append(sg.Rule(f"m{number}", shifting(order, where), cost=rng.choice(costs)))
        if rng.random() < 0.5:
            back = [order.index(cell) for cell in range(size)]
            rules.append(sg.Rule(f"b{number}", shifting(back), cost=rng.choice(costs)))
    starts, goals = (
        [tuple(rng.sample(values, size)) for _ in range(rng.choice([1, 1, 2]))] for _ in "sg"
    )
    if rng.random() < 0.5:
        goals[0] = rng.choice(list(sg.explore(sg.Problem(starts[0], rules))))
    forbid = (lambda s: s[0] == BLANK) if rng.random() < 0.2 and all(s[0] for s in starts) else None
    return sg.Problem(sg.AnyOf(*starts), rules, sg.AnyOf(*goals), forbid=forbid)


def pancakes(stack):
    rules = {f"flip {k}": lambda s, k=k: s[:k][::-1] + s[k:] for k in range(2, len(stack) + 1)}
    return sg.Problem(tuple(stack), rules, tuple(sorted(stack)))


def top_spin(ring):
    rules = {
        "left": lambda s: s[1:] + s[:1],
        "right": lambda s: s[-1:] + s[:-1],
        "turn": lambda s: s[3::-1] + s[4:],
    }
    return sg.Problem(tuple(ring), rules, tuple(sorted(ring)))


def rubiks_cube(colours=False):
    """48 stickers, each at a point in space. A face turns all that lie beyond its inner edge."""
    span = -2, 0, 2
    points = [
        p
        for a in span
        for b in span
        for c in (-3, 3)
        if a or b
        for p in ((a, b, c), (b, c, a), (c, a, b))
    ]

    def turn(axis, side):
        def turned(p):
            q = list(p)
            if p[axis] * side > 0:
                q[axis - 1], q[axis - 2] = p[axis - 2], -p[axis - 1]
            return tuple(q)

        return shifting([points.index(turned(p)) for p in points])

    faces = [str([n // 3 * (abs(n) == 3) for n in p]) for p in points]
    return sg.Problem(
        tuple(faces if colours else range(48)),
        [turn(axis, side) for axis in range(3) for side in (1, -1)],
    )


WAYS = {"up": (-1, 0), "down": (1, 0), "left": (0, -1), "right": (0, 1)}
SOLVED = (*range(1, 16), 0)


def beside(at):
    for name, (down, right) in WAYS.items():
        row, column = at // 4 + down, at % 4 + right
        if 0 <= row < 4 and 0 <= column < 4:
            yield name, 4 * row + column


def swapped(cells, a, b):
    cells = list(cells)
    cells[a], cells[b] = cells[b], cells[a]
    return cells


def as_tuple(tiles):
    def moves(s):
        for name, to in beside(s.index(0)):
            yield name, tuple(swapped(s, s.index(0), to))

    return sg.Problem(tuple(tiles), goal=SOLVED, successors=moves)


def named_by_tile(tiles):
    def moves(s):
        blank = next(at for at, tile in enumerate(s) if not tile)
        return [(f"slide {s[to]}", swapped(s, blank, to)) for _, to in beside(blank)]

    return sg.Problem(list(tiles), goal=lambda s: s == list(SOLVED), successors=moves)


def as_text(tiles):
    def moves(s):
        for name, to in beside(s.find("_")):
            yield name, "".join(swapped(s, s.find("_"), to))

    start, goal = ("".join("_ABCDEFGHIJKLMNO"[tile] for tile in each) for each in (tiles, SOLVED))
    return sg.Problem(start, goal=goal, successors=moves)


def as_rows(tiles):
    def slide(down, right):
        def rule(rows):
            for r in range(4):
                for c in range(4):
                    if rows[r][c] is None and 0 <= r + down < 4 and 0 <= c + right < 4:
                        rows[r][c], rows[r + down][c + right] = rows[r + down][c + right], None
                        return rows
            return None

        return rule

    start, goal = (
        [[t or None for t in each[at : at + 4]] for at in (0, 4, 8, 12)] for each in (tiles, SOLVED)
    )
    return sg.Problem(start, {name: slide(*way) for name, way in WAYS.items()}, goal)


def as_tuple_of_rows(tiles):
    def nested(cells):
        return tuple(tuple(cells[at : at + 4]) for at in (0, 4, 8, 12))

    def moves(rows):
        cells = [tile for row in rows for tile in row]
        for name, to in beside(cells.index(0)):
            yield name, nested(swapped(cells, cells.index(0), to))

    return sg.Problem(nested(tiles), goal=nested(SOLVED), successors=moves)


@dataclass(frozen=True)
class Board:
    tiles: tuple
    blank: int
    name: str = "fifteen"
    width: int = 4


def with_its_blank(tiles):
    def moves(board):
        for name, to in beside(board.blank):
            yield name, replace(board, tiles=tuple(swapped(board.tiles, board.blank, to)), blank=to)

    return sg.Problem(Board(tuple(tiles), tiles.index(0)), goal=Board(SOLVED, 15), successors=moves)


def as_array(tiles):
    def moves(grid):
        row, column = np.argwhere(grid == 0)[0]
        for name, to in beside(4 * int(row) + int(column)):
            after = grid.copy()
            after[row, column], after[to // 4, to % 4] = grid[to // 4, to % 4], 0
            yield name, after

    return sg.Problem(np.reshape(tiles, (4, 4)), goal=np.reshape(SOLVED, (4, 4)), successors=moves)


STYLES = [as_tuple, named_by_tile, as_text, as_rows, as_tuple_of_rows, with_its_blank, as_array]
