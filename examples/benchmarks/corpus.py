"""Twenty models in the styles that people write, made without regard to what compiles."""

import random
from dataclasses import dataclass, replace
from itertools import combinations, permutations
from typing import NamedTuple

import numpy as np

import stategraph as sg


def put(t, i, v):
    return t[:i] + (v,) + t[i + 1 :]


# TLA+ TwoPhase: frozen dataclass, frozensets, guarded Rules.  6^n + 4^n + 2^n states.
@dataclass(frozen=True)
class TwoPhase:
    rm: tuple
    tm: str
    prepared: frozenset
    msgs: frozenset


def two_phase(n):
    everyone = frozenset(range(n))
    rules = [
        sg.Rule(
            "TMCommit",
            lambda s: replace(s, tm="committed", msgs=s.msgs | {"Commit"}),
            when=lambda s: s.tm == "init" and s.prepared == everyone,
        ),
        sg.Rule(
            "TMAbort",
            lambda s: replace(s, tm="aborted", msgs=s.msgs | {"Abort"}),
            when=lambda s: s.tm == "init",
        ),
    ]
    for r in range(n):
        rules += [
            sg.Rule(
                f"TMRcvPrepared({r})",
                lambda s, r=r: replace(s, prepared=s.prepared | {r}),
                when=lambda s, r=r: s.tm == "init" and ("Prepared", r) in s.msgs,
            ),
            sg.Rule(
                f"RMPrepare({r})",
                lambda s, r=r: replace(
                    s, rm=put(s.rm, r, "prepared"), msgs=s.msgs | {("Prepared", r)}
                ),
                when=lambda s, r=r: s.rm[r] == "working",
            ),
            sg.Rule(
                f"RMChooseToAbort({r})",
                lambda s, r=r: replace(s, rm=put(s.rm, r, "aborted")),
                when=lambda s, r=r: s.rm[r] == "working",
            ),
            sg.Rule(
                f"RMRcvCommit({r})",
                lambda s, r=r: replace(s, rm=put(s.rm, r, "committed")),
                when=lambda s: "Commit" in s.msgs,
            ),
            sg.Rule(
                f"RMRcvAbort({r})",
                lambda s, r=r: replace(s, rm=put(s.rm, r, "aborted")),
                when=lambda s: "Abort" in s.msgs,
            ),
        ]
    return sg.Problem(TwoPhase(("working",) * n, "init", frozenset(), frozenset()), rules)


# Peterson's filter lock: dict of lists, changed in place.  n=2 is Baier & Katoen's 10 states.
def peterson(n):
    def process(i):
        def step(s):
            level, victim = s["level"], s["victim"]
            mine = level[i]
            if mine == n:  # leave the critical section
                level[i] = 0
                return s
            if mine > 0 and victim[mine] == i and any(level[k] >= mine for k in range(n) if k != i):
                return None  # wait
            level[i] = mine + 1
            if mine + 1 < n:
                victim[mine + 1] = i
            return s

        return step

    return sg.Problem(
        {"level": [0] * n, "victim": [0] * n}, {f"P{i}": process(i) for i in range(n)}
    )


# Dining philosophers (Model Checking Contest): pair of tuples.  3^n states.
def philosophers(n):
    def take(i, fork, before, after):
        def rule(s):
            phil, free = s
            if phil[i] == before and free[fork]:
                return put(phil, i, after), put(free, fork, False)

        return rule

    def release(i):
        def rule(s):
            phil, free = s
            if phil[i] == "eat":
                return put(phil, i, "think"), put(put(free, i, True), (i + 1) % n, True)

        return rule

    rules = {}
    for i in range(n):
        left, right = i, (i + 1) % n
        rules[f"{i} left first"] = take(i, left, "think", "left")
        rules[f"{i} right first"] = take(i, right, "think", "right")
        rules[f"{i} right second"] = take(i, right, "left", "eat")
        rules[f"{i} left second"] = take(i, left, "right", "eat")
        rules[f"{i} release"] = release(i)
    return sg.Problem((("think",) * n, (True,) * n), rules)


# Kanban Petri net: marking tuple, pre/post lists.  160, 4600, 58400, 454475.
def kanban(n):
    places = [f"{p}{c}" for c in "1234" for p in ("kan", "m", "back", "out")]
    at = {p: i for i, p in enumerate(places)}
    net = {
        "in1": (["kan1"], ["m1"]),
        "out4": (["out4"], ["kan4"]),
        "sync1_23": (["out1", "kan2", "kan3"], ["kan1", "m2", "m3"]),
        "sync23_4": (["out2", "out3", "kan4"], ["kan2", "kan3", "m4"]),
    }
    for c in "1234":
        net["redo" + c] = (["m" + c], ["back" + c])
        net["back" + c] = (["back" + c], ["m" + c])
        net["ok" + c] = (["m" + c], ["out" + c])

    def transition(pre, post):
        pre, post = [at[p] for p in pre], [at[p] for p in post]

        def fire(marking):
            if all(marking[p] > 0 for p in pre):
                m = list(marking)
                for p in pre:
                    m[p] -= 1
                for p in post:
                    m[p] += 1
                return tuple(m)

        return fire

    start = tuple(n if p.startswith("kan") else 0 for p in places)
    return sg.Problem(start, {t: transition(*arcs) for t, arcs in net.items()})


# Asynchronous Boolean network (ring of repressors): dict gene -> bool.  2^n - 1 states.
def gene_network(n):
    genes = [f"g{i}" for i in range(n)]
    logic = {g: (lambda s, r=genes[i - 1]: not s[r]) for i, g in enumerate(genes)}
    rules = {g: (lambda s, g=g, f=f: {**s, g: f(s)}) for g, f in logic.items()}
    return sg.Problem(dict.fromkeys(genes, False), rules)


# Michaelis-Menten counts: numpy vector and stoichiometry.  (n+1)(n+2)/2 states.
def enzyme(n):
    stoichiometry = {
        "bind": np.array([-1, -1, 1, 0]),
        "unbind": np.array([1, 1, -1, 0]),
        "convert": np.array([1, 0, -1, 1]),
    }

    def reaction(change):
        def fire(x):
            y = x + change
            return y if (y >= 0).all() else None

        return fire

    return sg.Problem(np.array([n, n, 0, 0]), {r: reaction(v) for r, v in stoichiometry.items()})


def lines(rows, cols, k):
    return [
        [(r + i * dr, c + i * dc) for i in range(k)]
        for r in range(rows)
        for c in range(cols)
        for dr, dc in ((0, 1), (1, 0), (1, 1), (1, -1))
        if 0 <= r + (k - 1) * dr < rows and 0 <= c + (k - 1) * dc < cols
    ]


# Tic-tac-toe on 3 x cols: string, successors.  5478; 111973.
def tictactoe(cols):
    wins = [[r * cols + c for r, c in line] for line in lines(3, cols, 3)]

    def won(b):
        return any(b[i] == b[j] == b[k] != "." for i, j, k in wins)

    def moves(b):
        if won(b):
            return
        mark = "X" if b.count("X") == b.count("O") else "O"
        for i, cell in enumerate(b):
            if cell == ".":
                yield f"{mark}{i}", b[:i] + mark + b[i + 1 :]

    return sg.Problem("." * (3 * cols), successors=moves, goal=won)


# Connect four, 4 wide and `height` high: tuple of growing columns.  Tromp: 12031; 161029.
def connect_four(height, width=4):
    fours = lines(width, height, 4)

    def won(cols):
        return any(
            all(r < len(cols[c]) for c, r in line) and len({cols[c][r] for c, r in line}) == 1
            for line in fours
        )

    def moves(cols):
        if not won(cols):
            player = sum(map(len, cols)) % 2
            for c in range(width):
                if len(cols[c]) < height:
                    yield c, put(cols, c, cols[c] + (player,))

    return sg.Problem(((),) * width, successors=moves)


# Nim on heaps 1..n: tuple, successors.  (n+1)! states.
def nim(n):
    def moves(heaps):
        for i, heap in enumerate(heaps):
            for take in range(1, heap + 1):
                yield f"take {take} from {i}", put(heaps, i, heap - take)

    return sg.Problem(tuple(range(1, n + 1)), successors=moves, goal=(0,) * n)


# n queens: growing tuple.  Knuth's backtrack tree: 2057 for 8, 166926 for 11.
def queens(n):
    def place(col):
        def rule(qs):
            row = len(qs)
            if row < n and all(c != col and abs(c - col) != row - r for r, c in enumerate(qs)):
                return qs + (col,)

        return rule

    return sg.Problem((), {f"column {c}": place(c) for c in range(n)}, goal=lambda qs: len(qs) == n)


# Triangular peg solitaire from a corner: int bitboard.  Bell: 3016; 291987.
def pegs(side):
    holes = [(r, c) for r in range(side) for c in range(r + 1)]
    bit = {h: 1 << i for i, h in enumerate(holes)}
    rules = {}
    for r, c in holes:
        for dr, dc in ((0, 1), (0, -1), (1, 0), (-1, 0), (1, 1), (-1, -1)):
            to = (r + 2 * dr, c + 2 * dc)
            if to in bit:
                need, land = bit[r, c] | bit[r + dr, c + dc], bit[to]
                rules[f"{r, c}->{to}"] = lambda b, need=need, land=land: (
                    b ^ need ^ land if b & need == need and not b & land else None
                )
    return sg.Problem((1 << len(holes)) - 2, rules, goal=lambda b: b.bit_count() == 1)


# Hanoi: tuple of stacks.  3^n states.
def hanoi(n):
    def move(a, b):
        def rule(s):
            if s[a] and (not s[b] or s[a][-1] < s[b][-1]):
                t = list(s)
                t[a], t[b] = s[a][:-1], s[b] + (s[a][-1],)
                return tuple(t)

        return rule

    tower = tuple(range(n, 0, -1))
    return sg.Problem(
        (tower, (), ()),
        {f"{a}->{b}": move(a, b) for a, b in permutations(range(3), 2)},
        goal=((), (), tower),
    )


# Pancakes: tuple, slices.  n! states.
def pancake(n):
    return sg.Problem(
        tuple(range(n)), {f"flip {k}": lambda s, k=k: s[:k][::-1] + s[k:] for k in range(2, n + 1)}
    )


# TopSpin(n, 4): tuple, slices.  n! for even n, n!/2 for odd n.
def topspin(n):
    return sg.Problem(
        tuple(range(n)),
        {
            "left": lambda s: s[1:] + s[:1],
            "right": lambda s: s[-1:] + s[:-1],
            "spin": lambda s: s[3::-1] + s[4:],
        },
    )


# String rewriting ab -> ba anywhere in a^n b^n: string, successors.  C(2n, n) states.
def rewriting(n):
    def rewrites(word):
        i = word.find("ab")
        while i >= 0:
            yield f"at {i}", word[:i] + "ba" + word[i + 2 :]
            i = word.find("ab", i + 1)

    return sg.Problem("a" * n + "b" * n, successors=rewrites, goal="b" * n + "a" * n)


# Water sort, three spare tubes: tuple of strings, key=sorted.  No published count.
def water_sort(colours, spare=3):
    units = list("ABCDEFGHIJKLMNOP"[:colours] * 4)
    random.Random(1).shuffle(units)
    start = tuple("".join(units[i : i + 4]) for i in range(0, len(units), 4)) + ("",) * spare

    def pours(tubes):
        for a, src in enumerate(tubes):
            if not src:
                continue
            run = len(src) - len(src.rstrip(src[-1]))
            for b, dst in enumerate(tubes):
                if a != b and len(dst) < 4 and (not dst or dst[-1] == src[-1]):
                    k = min(run, 4 - len(dst))
                    yield f"{a}->{b}", put(put(tubes, a, src[:-k]), b, dst + src[-k:])

    return sg.Problem(
        start,
        successors=pours,
        key=lambda tubes: tuple(sorted(tubes)),
        goal=lambda tubes: all(not t or t == t[0] * 4 for t in tubes),
    )


# n x n room, 8 keys, a door that wants them all: NamedTuple with a frozenset.
class Walker(NamedTuple):
    x: int
    y: int
    keys: frozenset


def maze(n):
    keys = {(1 + 2 * (i % 3), 1 + 2 * (i // 3)): k for i, k in enumerate("abcdefgh")}
    door = (n - 1, n - 1)

    def walk(dx, dy):
        def rule(s):
            x, y = s.x + dx, s.y + dy
            if not (0 <= x < n and 0 <= y < n) or ((x, y) == door and len(s.keys) < len(keys)):
                return None
            return Walker(x, y, s.keys | {keys[x, y]} if (x, y) in keys else s.keys)

        return rule

    return sg.Problem(
        Walker(0, 0, frozenset()),
        {"N": walk(0, -1), "S": walk(0, 1), "W": walk(-1, 0), "E": walk(1, 0)},
        goal=lambda s: (s.x, s.y) == door,
    )


# AoC 2016 day 11: floors as frozensets, forbid.  Size 2 is the example (11 moves).
def elevators(pairs):
    floors = [set(), set(), set(), set()]
    floors[0] |= {"aM", "bM"}
    floors[1] |= {"aG"}
    floors[2] |= {"bG"}
    if pairs > 2:
        floors = [{e + k for e in "abcdefg"[:pairs] for k in "GM"}, set(), set(), set()]

    def fried(state):
        return any(
            any(i[1] == "G" for i in f) and any(i[1] == "M" and i[0] + "G" not in f for i in f)
            for f in state[1]
        )

    def rides(state):
        lift, fl = state
        here = sorted(fl[lift])
        for load in [*combinations(here, 1), *combinations(here, 2)]:
            for to in (lift - 1, lift + 1):
                if 0 <= to < 4:
                    yield (
                        (load, to),
                        (to, put(put(fl, lift, fl[lift].difference(load)), to, fl[to].union(load))),
                    )

    return sg.Problem(
        (0, tuple(map(frozenset, floors))),
        successors=rides,
        forbid=fried,
        goal=lambda s: not any(s[1][:3]),
    )


# AoC 2021 day 23: hallway string and rooms, costs.  Published costs: 12521 (2), 44169 (4).
def amphipods(depth):
    rooms = {2: ("BA", "CD", "BC", "DA"), 4: ("BDDA", "CCBD", "BBAC", "DACA")}[depth]
    energy = dict(A=1, B=10, C=100, D=1000)

    def clear(hall, a, b):
        return all(hall[i] == "." for i in range(min(a, b), max(a, b) + 1) if i != a)

    def moves(state):
        hall, rs = state
        for h, pod in enumerate(hall):
            if pod != ".":
                r = "ABCD".index(pod)
                if set(rs[r]) <= {pod} and clear(hall, h, 2 + 2 * r):
                    steps = abs(h - 2 - 2 * r) + depth - len(rs[r])
                    yield (
                        f"{h} home",
                        (hall[:h] + "." + hall[h + 1 :], put(rs, r, pod + rs[r])),
                        steps * energy[pod],
                    )
        for r, room in enumerate(rs):
            if set(room) - {"ABCD"[r]}:
                for h in (0, 1, 3, 5, 7, 9, 10):
                    if clear(hall, 2 + 2 * r, h):
                        steps = abs(h - 2 - 2 * r) + depth - len(room) + 1
                        yield (
                            f"room {r} to {h}",
                            (hall[:h] + room[0] + hall[h + 1 :], put(rs, r, room[1:])),
                            steps * energy[room[0]],
                        )

    return sg.Problem(
        ("." * 11, rooms), successors=moves, goal=("." * 11, tuple(p * depth for p in "ABCD"))
    )


# Knapsack as a DP graph over (item, load), weights 1..n; skipping costs the item's value.
def knapsack(n):
    weight = list(range(1, n + 1))
    value = [random.Random(i).randint(1, 100) for i in range(n)]
    capacity = n * n // 4
    return sg.Problem(
        (0, 0),
        [
            sg.Rule(
                "take",
                lambda s: (s[0] + 1, s[1] + weight[s[0]]),
                when=lambda s: s[0] < n and s[1] + weight[s[0]] <= capacity,
                cost=0,
            ),
            sg.Rule(
                "skip",
                lambda s: (s[0] + 1, s[1]),
                when=lambda s: s[0] < n,
                cost=lambda s: value[s[0]],
            ),
        ],
        goal=lambda s: s[0] == n,
    )


SIZES = {
    two_phase: (3, 7),
    peterson: (3, 6),
    philosophers: (5, 12),
    kanban: (1, 4),
    gene_network: (8, 18),
    enzyme: (20, 700),
    tictactoe: (3, 4),
    connect_four: (2, 4),
    nim: (5, 8),
    queens: (6, 11),
    pegs: (5, 6),
    hanoi: (6, 12),
    pancake: (6, 9),
    topspin: (6, 9),
    rewriting: (5, 11),
    water_sort: (3, 8),
    maze: (6, 40),
    elevators: (2, 5),
    amphipods: (2, 4),
    knapsack: (20, 130),
}
"""A small size and a large one for each model."""
