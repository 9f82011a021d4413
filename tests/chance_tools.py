"""Models with chance, and a slow solver that tries every policy."""

import itertools
import random
from fractions import Fraction
from math import inf

import networkx as nx

import stategraph as sg

UNDEFINED = "undefined"


def of_table(table, start=0, goal=None, kind=sg.Chance, **more):
    """A table has, for each state, a list of (action, outcomes, cost)."""

    def moves(state):
        for action, outcomes, cost in table.get(state, ()):
            yield action, kind(outcomes), cost

    return sg.Problem(start, successors=moves, goal=goal, **more)


def in_floats(table):
    return {
        state: [(a, [(float(p), t) for p, t in outcomes], float(c)) for a, outcomes, c in moves]
        for state, moves in table.items()
    }


def random_table(seed, costs, size=5, most_moves=3):
    """With end components, free loops and tiny probabilities. The last state is the goal."""
    dice = random.Random(seed)
    weights = dice.choice([(1, 2, 3), (1, 1, 10**6), (1, 10**12, 10**12), (1, 10**30)])
    table = {}
    for state in range(size):
        table[state] = []
        for action in "abc"[: dice.randint(state % 3 != 2, most_moves)]:
            targets = dice.choices(range(size + 1), k=dice.choice([1, 1, 2, 3]))
            odds = dice.choices(weights, k=len(targets))
            outcomes = [(Fraction(w, sum(odds)), t) for w, t in zip(odds, targets, strict=True)]
            table[state].append((action, outcomes, dice.choice(costs)))
    return table


def every_policy(table):
    playing = [state for state in table if table[state]]
    for moves in itertools.product(*(table[state] for state in playing)):
        yield dict(zip(playing, moves, strict=True))


def linear(rows, constants):
    """Solves x = constants + rows x by Gauss and Jordan. x is 0 outside the rows."""
    states = list(rows)
    matrix = [
        [Fraction(s == t) - sum(p for p, u in rows[s] if u == t) for t in states] + [constants[s]]
        for s in states
    ]
    for i, pivot in enumerate(matrix):
        pivot[:] = [x / pivot[i] for x in pivot]
        for row in matrix:
            if row is not pivot and row[i]:
                row[:] = [x - row[i] * y for x, y in zip(row, pivot, strict=True)]
    return {state: row[-1] for state, row in zip(states, matrix, strict=True)}


def chain_values(chain, states, goal, kind, discount=1):
    """The value of each state, where `chain` has one move for some of them."""
    rows = {s: [(discount * p, t) for p, t in outcomes] for s, (_, outcomes, _) in chain.items()}
    costs = {state: move[2] for state, move in chain.items()}
    values = dict.fromkeys(states, 0)
    if discount < 1:
        return values | linear(rows, costs)
    graph = nx.DiGraph((s, t) for s in rows for _, t in rows[s])
    graph.add_nodes_from(states)
    if kind == "probability":
        wins = {s: sum(p for p, t in rows[s] if t == goal) for s in nx.ancestors(graph, goal)}
        return values | linear({s: rows[s] for s in wins}, wins) | {goal: 1}
    for end in nx.attracting_components(graph):
        signs = {(costs.get(s, 0) > 0) - (costs.get(s, 0) < 0) for s in end} - {0}
        if kind == "cost":
            total = 0 if end == {goal} else inf
        else:
            total = UNDEFINED if len(signs) == 2 else signs.pop() * inf if signs else 0
        for state in end:
            rows.pop(state, None)
        for state in end | nx.ancestors(graph, min(end)) if total else ():
            values[state] = total if values[state] in (0, total) else UNDEFINED
    return values | linear({s: row for s, row in rows.items() if not values[s]}, costs)


def ruin(size=10, start=5, win=Fraction(2, 5), goal=None):
    def moves(cash):
        if 0 < cash < size:
            yield "bet", sg.Chance([(win, cash + 1), (1 - win, cash - 1)])

    return sg.Problem(start, successors=moves, goal=size if goal is None else goal)


def haddad(size, goal):
    """Haddad and Monmege's chain, on which value iteration stops far from the answer."""

    def moves(at):
        if at == 0:
            yield "pick", sg.Chance([(Fraction(7, 10), -1), (Fraction(3, 10), 1)])
        elif abs(at) < size:
            yield "climb", sg.Chance.uniform([at + (1 if at > 0 else -1), 0])

    return sg.Problem(0, successors=moves, goal=goal)


def slippery(size, holes=(), slip=0.1, sideways_only=True):
    """A square whose far corner is the goal. A step may slip, and a hole is a dead end."""

    def moves(cell):
        x, y = cell

        def go(dx, dy):
            return min(max(x + dx, 0), size - 1), min(max(y + dy, 0), size - 1)

        if cell not in holes:
            for name, dx, dy in ("N", 0, 1), ("E", 1, 0), ("S", 0, -1), ("W", -1, 0):
                slips = [go(dy, dx), go(-dy, -dx)] + ([] if sideways_only else [go(-dx, -dy)])
                outcomes = [(1 - len(slips) * slip, go(dx, dy))] + [(slip, to) for to in slips]
                yield name, sg.Chance(outcomes)

    return sg.Problem((0, 0), successors=moves, goal=(size - 1, size - 1))


def tandem(room):
    """Two queues, one after the other, in continuous time."""

    def moves(state):
        first, is_slow, second = state
        if first < room:
            yield "arrive", sg.Rates([(4 * room, (first + 1, is_slow, second))]), 0
        if first and not is_slow:
            yield "stall", sg.Rates([(Fraction(1, 5), (first, 1, second))]), 0
        if first and second < room:
            rate = 2 if is_slow else Fraction(9, 5)
            yield "pass on", sg.Rates([(rate, (first - 1, 0, second + 1))]), 0
        if second:
            yield "leave", sg.Rates([(4, (first, is_slow, second - 1))]), 0

    return sg.Problem((0, 0, 0), successors=moves)
