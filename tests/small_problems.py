"""Small problems that many tests use, and brute-force answers for them."""

import random

import networkx as nx

import stategraph as sg

SIX = {"S": ["A", "B"], "A": ["C", "D"], "B": ["D", "G"], "D": ["C", "G"]}


def six_states():
    return sg.Problem.from_graph(SIX, "S", "G")


def counter(goal=None):
    """An endless chain."""
    return sg.Problem(0, {"next": lambda n: n + 1}, goal)


def ring(size, goal=None):
    return sg.Problem(0, {"next": lambda n: (n + 1) % size}, goal)


def add_or_double(goal=4):
    rules = [sg.Rule("add 2", lambda n: n + 2), sg.Rule("double", lambda n: 2 * n, cost=5)]
    return sg.Problem(2, rules, goal, forbid=lambda n: n > 4)


def three_bits(**options):
    def flip(i):
        return lambda bits: (*bits[:i], 1 - bits[i], *bits[i + 1 :])

    return sg.Problem((0, 0, 0), {f"flip {i}": flip(i) for i in range(3)}, (1, 1, 1), **options)


def random_problem(seed, costs=(0, 1, 1, 2, 5)):
    """A multigraph with loops, its goals, and the problem of walking it from 0."""
    rng = random.Random(seed)
    size = rng.randint(1, 8)
    graph = nx.MultiDiGraph()
    graph.add_nodes_from(range(size))
    for number in range(rng.randint(size - 1, 2 * size + 2)):
        ends = rng.randrange(size), rng.randrange(size)
        graph.add_edge(*ends, weight=rng.choice(costs), action=f"m{number}")
    goals = set(rng.sample(range(size), min(size, rng.choice([0, 1, 1, 2]))))
    return graph, goals, sg.Problem.from_graph(graph, 0, lambda state: state in goals)


def every_solution(graph, goals):
    """(cost, moves, actions) of each loop-free solution from 0, best first."""
    found = []

    def extend(path, cost, actions):
        if path[-1] in goals:
            found.append((cost, len(actions), actions))
            return
        for _, target, edge in graph.out_edges(path[-1], data=True):
            if target not in path:
                extend([*path, target], cost + edge["weight"], [*actions, edge["action"]])

    extend([0], 0, [])
    return sorted(found)


def random_system(seed, most=6, actions=("a1", "a2", "b1", "c1"), costs=(1,)):
    """Moves as (source, action, target, cost), with loops and parallel ones; starts; and goals."""
    rng = random.Random(seed)
    size = rng.randint(1, most)
    drawn = (
        (rng.randrange(size), rng.choice(actions), rng.randrange(size))
        for _ in range(rng.randint(size, 2 * size))
    )
    moves = [(*move, rng.choice(costs)) for move in dict.fromkeys(drawn)]
    starts, goals = (rng.sample(range(size), min(size, rng.choice([1, 2, 3]))) for _ in range(2))
    return moves, starts, goals


def problem_of(moves, starts, goals=()):
    def successors(state):
        return [move[1:] for move in moves if move[0] == state]

    goal = sg.AnyOf(*goals) if goals else None
    return sg.Problem(sg.AnyOf(*starts), goal=goal, successors=successors)


def in_every_mode(problem):
    """The problem, and its graph in each form. Some of these keep self-loops."""
    looped = sg.explore(problem, self_loops=True)
    written = sg.Problem.from_graph(looped, sg.AnyOf(*looped.starts)).replace(
        goal=lambda state: state in looped.goals
    )
    return problem, sg.explore(problem), looped, sg.explore(problem, compact=True), written


def closure(moves, first, keep=lambda state: True):
    """The states that some lead to, by way of those to keep."""
    found = set(filter(keep, first))
    while more := {t for s, _, t, _ in moves if s in found and keep(t)} - found:
        found |= more
    return found
