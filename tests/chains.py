"""Small models with chance, for the tests of graphs, files and analyses."""

from fractions import Fraction

import stategraph as sg

THIRD = Fraction(1, 3)


def walk(size=4, goal=None):
    """A chain with exact probabilities, an outcome that stays, and an end with no move."""

    def moves(n):
        if n < size:
            yield "step", sg.Chance([(THIRD, n), (2 * THIRD, n + 1)])

    return sg.Problem(0, successors=moves, goal=goal)


def casino():
    """Decisions with parallel outcomes, negative costs, floats, and a plain move that stays."""

    def moves(state):
        if state == "in":
            yield "wait", "in", 2
            yield "bold", sg.Chance([(0.25, "won", -8), (0.25, "won", -4), (0.5, "lost")])
            yield "shy", sg.Chance([(THIRD, "won"), (2 * THIRD, "in")]), Fraction(-1, 2)
        if state == "won":
            yield "again", "in"

    return sg.Problem("in", successors=moves, goal="won")


def queue():
    """Rates, of which two lead to one state."""

    def moves(n):
        if n < 2:
            yield "arrive", sg.Rates({n + 1: 2})
        if n > 0:
            yield "serve", sg.Rates({n - 1: THIRD}), n
            yield "give up", sg.Rates({n - 1: 0.5, n: 7}), 0

    return sg.Problem(0, successors=moves)


def rebates():
    """Negative costs with no chance. The cheapest way to the goal is the longest."""
    rules = [sg.Rule("one", lambda n: n + 1, cost=-1), sg.Rule("two", lambda n: n + 2, cost=3)]
    return sg.Problem(0, rules, goal=4, forbid=lambda n: n > 5)


def all_outcomes(graph):
    return {state: graph.outcomes(state) for state in graph}
