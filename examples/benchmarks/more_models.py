"""More models, each in another style. They were written to find what the compiler lacks."""

import copy
from collections import deque, namedtuple
from dataclasses import dataclass, field, replace
from enum import Enum
from itertools import combinations
from typing import NamedTuple

import numpy as np

import stategraph as sg

STEPS = {"up": (-1, 0), "down": (1, 0), "left": (0, -1), "right": (0, 1)}


def numpy_sliding(columns):
    def successors(board):
        row, column = np.argwhere(board == 0)[0]
        for name, (dr, dc) in STEPS.items():
            r, c = row + dr, column + dc
            if 0 <= r < board.shape[0] and 0 <= c < board.shape[1]:
                new = board.copy()
                new[row, column], new[r, c] = new[r, c], 0
                yield name, new

    rows = 3 if columns == 3 else 2
    start = np.arange(rows * columns).reshape(rows, columns)
    return sg.Problem(start, successors=successors, goal=start[::-1].copy())


def nested_lists_sliding(size):
    def find_blank(board):
        for r, row in enumerate(board):
            for c, tile in enumerate(row):
                if tile is None:
                    return r, c

    def successors(board):
        moves = []
        r, c = find_blank(board)
        for name, (dr, dc) in STEPS.items():
            if 0 <= r + dr < size and 0 <= c + dc < size:
                new = copy.deepcopy(board)
                new[r][c], new[r + dr][c + dc] = new[r + dr][c + dc], None
                moves.append((name, new))
        return moves

    start = [[r * size + c or None for c in range(size)] for r in range(size)]
    return sg.Problem(start, successors=successors)


def list_hanoi(discs):
    def move(a, b):
        def rule(pegs):
            if not pegs[a] or (pegs[b] and pegs[b][-1] < pegs[a][-1]):
                return None
            pegs[b].append(pegs[a].pop())
            return pegs

        return rule

    rules = {f"{a} to {b}": move(a, b) for a in "ABC" for b in "ABC" if a != b}
    return sg.Problem(
        {"A": list(range(discs, 0, -1)), "B": [], "C": []},
        rules,
        goal=lambda p: len(p["C"]) == discs,
    )


def blocks_world(blocks):
    def successors(stacks):
        for i, source in enumerate(stacks):
            block, rest = source[-1], source[:-1]
            others = [s for j, s in enumerate(stacks) if j != i]
            if rest:
                yield f"{block} to table", tuple(sorted([*others, rest, (block,)]))
            for j, target in enumerate(others):
                new = others[:j] + [target + (block,)] + others[j + 1 :] + ([rest] if rest else [])
                yield f"{block} on {target[-1]}", tuple(sorted(new))

    return sg.Problem(tuple((b,) for b in "ABCDEFGHI"[:blocks]), successors=successors)


def three_stacks(blocks):
    def successors(state):
        result = []
        for i in range(3):
            for j in range(3):
                if i != j and state[i]:
                    new = [list(stack) for stack in state]
                    new[j].append(new[i].pop())
                    result.append((f"{i}>{j}", tuple(map(tuple, new))))
        return result

    return sg.Problem((tuple(range(blocks)), (), ()), successors=successors)


def set_sokoban(boxes):
    walls = {(r, c) for r in range(8) for c in range(8) if r in (0, 7) or c in (0, 7)} | {
        (3, 3),
        (4, 5),
    }
    targets = frozenset([(1, 1), (1, 6), (6, 1), (6, 6)][:boxes])

    def successors(state):
        (r, c), crates = state
        for name, (dr, dc) in STEPS.items():
            to = (r + dr, c + dc)
            if to in walls:
                continue
            if to in crates:
                beyond = (to[0] + dr, to[1] + dc)
                if beyond in walls or beyond in crates:
                    continue
                yield name, (to, crates - {to} | {beyond})
            else:
                yield name, (to, crates)

    start = (1, 3), frozenset([(2, 2), (2, 4), (5, 2), (4, 4)][:boxes])
    return sg.Problem(start, successors=successors, goal=lambda s: all(b in targets for b in s[1]))


def set_pegs(columns):
    holes = {(r, c) for r in range(4) for c in range(columns)}

    def jumps(pegs):
        for r, c in sorted(pegs):
            for dr, dc in STEPS.values():
                over, to = (r + dr, c + dc), (r + 2 * dr, c + 2 * dc)
                if over in pegs and to in holes and to not in pegs:
                    yield ((r, c), to), (pegs - {(r, c), over}) | {to}

    return sg.Problem(
        frozenset(holes - {(0, 1)}), successors=jumps, goal=lambda pegs: len(pegs) == 1
    )


def knights_tour(columns):
    jumps = [(1, 2), (2, 1), (-1, 2), (-2, 1), (1, -2), (2, -1), (-1, -2), (-2, -1)]

    def successors(state):
        (x, y), seen = state
        return [
            (f"to {x + dx},{y + dy}", ((x + dx, y + dy), seen | {(x + dx, y + dy)}))
            for dx, dy in jumps
            if 0 <= x + dx < 5 and 0 <= y + dy < columns and (x + dx, y + dy) not in seen
        ]

    return sg.Problem(
        ((0, 0), frozenset({(0, 0)})),
        successors=successors,
        goal=lambda s: len(s[1]) == 5 * columns,
    )


def game_2048(limit):
    def slide(row):
        tiles, merged = [t for t in row if t], []
        while tiles:
            tile = tiles.pop(0)
            if tiles and tiles[0] == tile:
                tile += tiles.pop(0)
            merged.append(tile)
        return tuple(merged + [0] * (len(row) - len(merged)))

    def turn(board):
        return tuple(zip(*board[::-1]))

    def successors(board):
        if max(max(row) for row in board) >= limit:
            return
        for quarter in range(4):
            moved = board
            for _ in range(quarter):
                moved = turn(moved)
            moved = tuple(slide(row) for row in moved)
            for _ in range(-quarter % 4):
                moved = turn(moved)
            if moved != board:
                r, c = next((r, c) for r in range(3) for c in range(3) if not moved[r][c])
                rows = [list(row) for row in moved]
                rows[r][c] = 2
                yield "LDRU"[quarter], tuple(tuple(row) for row in rows)

    return sg.Problem(((2, 0, 0), (0, 0, 0), (0, 0, 2)), successors=successors)


class Light(Enum):
    RED = "red"
    GREEN = "green"
    AMBER = "amber"

    def following(self):
        return {Light.RED: Light.GREEN, Light.GREEN: Light.AMBER, Light.AMBER: Light.RED}[self]


@dataclass
class Junction:
    lights: list
    queues: list = field(default_factory=lambda: [0, 0, 0, 0])
    crossing: int | None = None

    @property
    def busy(self):
        return sum(light is not Light.RED for light in self.lights) > 1

    def arrive(self, road, most):
        if self.queues[road] < most:
            self.queues[road] += 1
            return self

    def switch(self, road):
        self.lights[road] = self.lights[road].following()
        return None if self.busy else self

    def enter(self, road):
        if self.crossing is None and self.lights[road] == Light.GREEN and self.queues[road]:
            self.queues[road] -= 1
            self.crossing = road
            return self

    def clear(self):
        if self.crossing is not None:
            self.crossing = None
            return self


def junction(most):
    rules = {"clear": Junction.clear}
    for road in range(4):
        rules[f"arrive {road}"] = lambda j, road=road: j.arrive(road, most)
        rules[f"switch {road}"] = lambda j, road=road: j.switch(road)
        rules[f"enter {road}"] = lambda j, road=road: j.enter(road)
    return sg.Problem(Junction([Light.RED] * 4), rules)


Link = namedtuple("Link", "sent got data acks")


def alternating_bit(room):
    def successors(s):
        if len(s.data) < room:
            yield "send", s._replace(data=s.data + (s.sent,))
        if len(s.acks) < room:
            yield "ack", s._replace(acks=s.acks + (s.got,))
        if s.data:
            head, *rest = s.data
            yield "receive", s._replace(got=head, data=tuple(rest))
        if s.acks:
            sent = (s.sent + 1) % 4 if s.acks[0] == s.sent else s.sent
            yield "hear", s._replace(sent=sent, acks=s.acks[1:])
        for i in range(len(s.data)):
            yield "lose", s._replace(data=s.data[:i] + s.data[i + 1 :])

    return sg.Problem(Link(0, 3, (), ()), successors=successors)


def lights_grid(size):
    def press(r, c):
        near = {(r, c)} | {(r + dr, c + dc) for dr, dc in STEPS.values()}
        return lambda grid: tuple(
            tuple(not on if (i, j) in near else on for j, on in enumerate(row))
            for i, row in enumerate(grid)
        )

    rules = {f"press {r},{c}": press(r, c) for r in range(3) for c in range(size)}
    return sg.Problem(((False,) * size,) * 3, rules, goal=lambda grid: all(map(all, grid)))


def jugs(scale):
    sizes = (8 * scale + 1, 5 * scale + 2, 3 * scale, 7)

    def successors(levels):
        for i, size in enumerate(sizes):
            yield f"fill {i}", levels[:i] + (size,) + levels[i + 1 :], size - levels[i]
            yield f"empty {i}", levels[:i] + (0,) + levels[i + 1 :], 1
            for j in range(len(sizes)):
                amount = min(levels[i], sizes[j] - levels[j])
                if i != j and amount:
                    new = list(levels)
                    new[i] -= amount
                    new[j] += amount
                    yield f"pour {i} into {j}", tuple(new), amount

    return sg.Problem((0,) * 4, successors=successors, goal=lambda levels: 4 in levels)


def bridge(people):
    times = dict(zip("ABCDEFGHIJKLMNOP", range(1, people + 1)))
    everyone = frozenset(times)

    def successors(state):
        near, torch = state
        side = near if torch == "near" else everyone - near
        for count in (1, 2):
            for group in combinations(sorted(side), count):
                left = near - set(group) if torch == "near" else near | set(group)
                yield (
                    "+".join(group),
                    (left, "far" if torch == "near" else "near"),
                    max(times[p] for p in group),
                )

    return sg.Problem((everyone, "near"), successors=successors, goal=lambda s: not s[0])


def frogs(each):
    def successors(row):
        for old, new in [("T_", "_T"), ("_F", "F_"), ("TF_", "_FT"), ("_TF", "FT_")]:
            for i in range(len(row)):
                if row.startswith(old, i):
                    yield f"{old} at {i}", row[:i] + new + row[i + len(old) :]

    return sg.Problem(
        "T" * each + "___" + "F" * each, successors=successors, goal="F" * each + "___" + "T" * each
    )


def miu(longest):
    def successors(word):
        out = []
        if word.endswith("I"):
            out.append(("add U", word + "U"))
        out.append(("double", "M" + word[1:] * 2))
        for i in range(len(word)):
            if word[i : i + 3] == "III":
                out.append(("III to U", word[:i] + "U" + word[i + 3 :]))
            if word[i : i + 2] == "UU":
                out.append(("drop UU", word[:i] + word[i + 2 :]))
        return [(name, new) for name, new in out if len(new) <= longest]

    return sg.Problem("MI", successors=successors, goal="MU")


def bit_connect(height):
    width, stride = 4, height + 1

    def won(bits):
        for shift in (1, stride, stride - 1, stride + 1):
            pairs = bits & (bits >> shift)
            if pairs & (pairs >> 2 * shift):
                return True
        return False

    def successors(state):
        mine, mask = state
        if won(mine ^ mask):
            return
        for column in range(width):
            if not mask & 1 << (height - 1 + column * stride):
                yield f"column {column}", (mine ^ mask, mask | (mask + (1 << column * stride)))

    return sg.Problem(
        (0, 0), successors=successors, goal=lambda s: bin(s[1]).count("1") == width * height
    )


def countdown(limit):
    rules = [
        sg.Rule("double", lambda n: 2 * n, when=lambda n: 2 * n <= limit),
        sg.Rule("third", lambda n: (n - 1) // 3, when=lambda n: n % 3 == 1 and n > 1),
        sg.Rule("add 7", lambda n: (n + 7) % limit, cost=2),
        sg.Rule(
            "digits", lambda n: n + sum(int(d) for d in str(n % 1000)) if n < limit - 30 else None
        ),
    ]
    return sg.Problem(1, rules, goal=lambda n: n == limit - 1)


class Car(NamedTuple):
    row: int
    column: int
    length: int
    across: bool

    def cells(self):
        return [
            (self.row, self.column + i) if self.across else (self.row + i, self.column)
            for i in range(self.length)
        ]


def car_park(count):
    cars = (
        Car(2, 0, 2, True),
        Car(0, 0, 2, True),
        Car(0, 3, 2, False),
        Car(4, 1, 2, False),
        Car(5, 3, 2, True),
        Car(3, 3, 2, True),
        Car(0, 5, 2, False),
        Car(3, 0, 2, False),
        Car(1, 0, 2, True),
        Car(4, 3, 2, True),
    )[:count]

    def successors(state):
        taken = {cell for car in state for cell in car.cells()}
        for i, car in enumerate(state):
            for step in (-1, 1):
                moved = (
                    car._replace(column=car.column + step)
                    if car.across
                    else car._replace(row=car.row + step)
                )
                fresh = set(moved.cells()) - set(car.cells())
                if all(0 <= r < 6 and 0 <= c < 6 for r, c in fresh) and not fresh & taken:
                    yield (i, step), state[:i] + (moved,) + state[i + 1 :]

    return sg.Problem(cars, successors=successors, goal=lambda s: s[0].column == 4)


def crafting(most):
    recipes = {
        "chop": ({}, {"log": 1}),
        "saw": ({"log": 1}, {"plank": 4}),
        "whittle": ({"plank": 2}, {"stick": 4}),
        "mine": ({}, {"stone": 1}),
        "axe": ({"stick": 2, "stone": 3}, {"axe": 1}),
    }

    def craft(needs, gives):
        def rule(bag):
            if any(bag[item] < n for item, n in needs.items()):
                return None
            for item, n in needs.items():
                bag[item] -= n
            for item, n in gives.items():
                bag[item] += n
            return bag if max(bag.values()) <= most else None

        return rule

    start = dict.fromkeys(["log", "plank", "stick", "stone", "axe"], 0)
    return sg.Problem(
        start, {name: craft(*r) for name, r in recipes.items()}, goal=lambda b: b["axe"] >= 2
    )


class Mancala:
    def __init__(self, seeds):
        self.initial = ((seeds,) * 3 + (0,)) * 2, 0

    def actions(self, state):
        pits, player = state
        return [i for i in range(4 * player, 4 * player + 3) if pits[i]]

    def result(self, state, action):
        pits, player = list(state[0]), state[1]
        seeds, pits[action], at = pits[action], 0, action
        while seeds:
            at = (at + 1) % 8
            if at != 7 - 4 * player:
                pits[at] += 1
                seeds -= 1
        return tuple(pits), player if at == 4 * player + 3 else 1 - player

    def action_cost(self, state, action, result):
        return state[0][action]

    def goal_test(self, state):
        return not self.actions(state)


def mancala(seeds):
    return sg.Problem.from_object(Mancala(seeds))


def snake(length):
    def successors(body):
        r, c = body[0]
        for name, (dr, dc) in STEPS.items():
            head = (r + dr, c + dc)
            if 0 <= head[0] < 6 and 0 <= head[1] < 6 and head not in body[:-1]:
                yield name, (head,) + body[:-1]

    cells = [(r, c if r % 2 == 0 else 5 - c) for r in range(6) for c in range(6)]
    return sg.Problem(tuple(reversed(cells[:length])), successors=successors)


def symmetric_tictactoe(columns):
    def canonical(board):
        rows = [board[r * columns : (r + 1) * columns] for r in range(3)]
        images = [rows, rows[::-1], [r[::-1] for r in rows], [r[::-1] for r in rows[::-1]]]
        return min("".join(image) for image in images)

    def successors(board):
        mark = "XO"[board.count(" ") % 2]
        for i in range(len(board)):
            if board[i] == " ":
                cells = list(board)
                cells[i] = mark
                yield f"{mark} at {divmod(i, columns)}", "".join(cells)

    return sg.Problem(" " * 3 * columns, successors=successors, key=canonical)


@dataclass(frozen=True)
class Robot:
    x: int
    y: int
    facing: str = "N"
    battery: int = 0

    def ahead(self):
        dx, dy = {"N": (0, 1), "E": (1, 0), "S": (0, -1), "W": (-1, 0)}[self.facing]
        return replace(self, x=self.x + dx, y=self.y + dy, battery=self.battery - 1)

    def turned(self, by):
        return replace(self, facing="NESW"[("NESW".index(self.facing) + by) % 4])


def robot(size):
    floor = [["#" if (x * 7 + y * 13) % 11 == 5 else "." for x in range(size)] for y in range(size)]

    def crashed(r):
        try:
            return r.x < 0 or r.y < 0 or r.battery < 0 or floor[r.y][r.x] == "#"
        except IndexError:
            return True

    rules = {
        "ahead": Robot.ahead,
        "left": lambda r: r.turned(-1),
        "right": lambda r: r.turned(1),
        "charge": lambda r: replace(r, battery=size) if r.x % 9 == r.y % 9 == 0 else None,
    }
    return sg.Problem(Robot(0, 0), rules, forbid=crashed)


def sparse_board(pieces):
    def successors(board):
        for square in sorted(board):
            for step in (1, 2):
                to = (square + step) % 14
                if to not in board:
                    new = dict(board)
                    new[to] = new.pop(square)
                    yield f"{board[square]} +{step}", new

    return sg.Problem(dict(enumerate("abcde"[:pieces])), successors=successors)


def flood_sokoban(boxes):
    size = 6

    def reachable(player, crates):
        seen, todo = {player}, deque([player])
        while todo:
            r, c = todo.popleft()
            for dr, dc in STEPS.values():
                cell = (r + dr, c + dc)
                if (
                    0 <= cell[0] < size
                    and 0 <= cell[1] < size
                    and cell not in crates
                    and cell not in seen
                ):
                    seen.add(cell)
                    todo.append(cell)
        return seen

    def pushes(state):
        player, crates = state
        room = reachable(player, crates)
        for r, c in sorted(crates):
            for name, (dr, dc) in STEPS.items():
                to = (r + dr, c + dc)
                if (
                    (r - dr, c - dc) in room
                    and 0 <= to[0] < size
                    and 0 <= to[1] < size
                    and to not in crates
                ):
                    moved = crates - {(r, c)} | {to}
                    yield name, (min(reachable((r, c), moved)), moved)

    return sg.Problem(
        ((0, 0), frozenset([(1, 1), (2, 3), (3, 2), (4, 4)][:boxes])), successors=pushes
    )


def numpy_life(size):
    def toggle(r):
        def rule(grid):
            grid[r] = np.roll(grid[r], 1)
            return grid

        return rule

    def flip(grid):
        grid[:, 0] ^= 1
        return grid

    rules = {f"roll {r}": toggle(r) for r in range(3)} | {
        "flip": flip,
        "mirror": lambda g: np.fliplr(g).copy(),
    }
    return sg.Problem(np.zeros((3, size), np.int8), rules, goal=lambda g: g.sum() == g.size)


def unsorted_pegs(columns):
    holes = {(r, c) for r in range(4) for c in range(columns)}

    def jumps(pegs):
        for r, c in pegs:
            for dr, dc in STEPS.values():
                over, to = (r + dr, c + dc), (r + 2 * dr, c + 2 * dc)
                if over in pegs and to in holes and to not in pegs:
                    yield ((r, c), to), (pegs - {(r, c), over}) | {to}

    return sg.Problem(frozenset(holes - {(0, 1)}), successors=jumps)


SIZES = {
    numpy_sliding: (2, 3),
    nested_lists_sliding: (2, 3),
    list_hanoi: (4, 11),
    blocks_world: (4, 8),
    three_stacks: (3, 7),
    set_sokoban: (1, 4),
    set_pegs: (4, 6),
    knights_tour: (3, 5),
    game_2048: (8, 64),
    junction: (1, 8),
    alternating_bit: (2, 24),
    lights_grid: (2, 6),
    jugs: (1, 9),
    bridge: (4, 16),
    frogs: (2, 7),
    miu: (8, 26),
    bit_connect: (2, 5),
    countdown: (500, 1000000),
    car_park: (3, 10),
    crafting: (4, 20),
    mancala: (1, 4),
    snake: (4, 12),
    symmetric_tictactoe: (2, 4),
    robot: (8, 60),
    sparse_board: (2, 5),
    flood_sokoban: (1, 4),
    numpy_life: (2, 7),
    unsorted_pegs: (4, 6),
}
