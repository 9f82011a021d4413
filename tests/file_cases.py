"""Graphs and comparisons that the tests of file formats share."""

from collections import namedtuple
from dataclasses import dataclass
from enum import Enum
from fractions import Fraction

import networkx as nx

import stategraph as sg
from stategraph.model.text import literal

Point = namedtuple("Point", "x y")


class Side(Enum):
    LEFT = "l"
    RIGHT = "r"


@dataclass(frozen=True)
class Boat:
    side: Side
    load: tuple


@dataclass
class Shelf:
    books: list


CLASSES = [Point, Side, Boat, Shelf]

AWKWARD_TEXTS = [
    *("a:b", "a:c", 'q"', "1", "node", "<b>&", "a\\", "", " ", " a", "a ", "a", "A", "a,b", "a;b"),
    *("=1+1", "+1", "-1", "-x", "@a", "'=1", "''", "'", "'a", "a;=1", "\t=1", "\r=1", "# c", "a|b"),
    *("two\nlines", "a\r\nb", "a\rb", "\n", "a\tb", "\x00", "\x1b[0m", "\ud800", "\uffff", "\x85"),
    *("_x0041_", "_x0041\n", "_x005F_x0041_", "\ufeffa", "é", "e\u0301", "状态", "🙂", "\u2028"),
    *("source", "]]>", "&amp;", "(not expanded)", "007", "1.50", "true", "None", "1 (int)"),
]


def chain(states, actions=None):
    """The graph that leads through the states in turn, to the last as its goal."""
    actions = actions or ["next"] * len(states)
    following = dict(zip(map(sg.freeze, states), zip(actions, states[1:])))  # noqa: B905

    def successors(state):
        return [following[sg.freeze(state)]] if sg.freeze(state) in following else []

    last = sg.freeze(states[-1])
    return sg.explore(
        sg.Problem(states[0], successors=successors, goal=lambda s: sg.freeze(s) == last)
    )


def facts(graph):
    """All that can be seen of a graph, in a form that tells types apart."""
    provenance, decoder = graph._source._provenance, graph._source._decoder
    return {
        "nodes": [(literal(n), type(n).__name__, dict(d)) for n, d in graph.nodes(data=True)],
        "edges": [(literal(s), literal(t), dict(d)) for s, t, d in graph.edges(data=True)],
        "moves": [literal(move) for node in graph for move in graph.moves(node)],
        "own": [literal(decoder.thaw(node)) for node in graph],
        "marks": (literal(graph.starts), list(map(literal, graph.goals)), graph.truncated),
        "graph": graph.graph,
        "keyed": decoder.keyed,
        "provenance": [
            getattr(provenance, name)
            for name in ("engine", "rules", "has_goal", "goals_final", "least_cost")
        ],
    }


def moves(graph):
    return [tuple(move) for node in graph for move in graph.moves(node)]


def left_out(graph):
    """The self-loops that a graph remembers, for each node that has any."""
    return {node: loops for node in graph if (loops := graph._successors().left_out(node))}


def written(folder, name, text):
    path = folder / name
    path.write_bytes(text if isinstance(text, bytes) else text.encode())
    return path


def sample(version=1):
    """What tests/formats/samples/listed-*.* hold: something of everything."""

    def cross(state):
        boat = state["boat"]
        state["boat"] = Boat(Side.LEFT if boat.side is Side.RIGHT else Side.RIGHT, boat.load)
        return state

    def step(state):
        return state | {"at": Point(state["at"].x + 1, 0.5)}

    start = {"at": Point(0, 0.5), "boat": Boat(Side.LEFT, ("é", None)), "held": Shelf([{1, 2}])}
    rules = [cross, sg.Rule("run", step, cost=2.5), sg.Rule("walk", step, cost=Fraction(1, 3))]
    problem = sg.Problem(start, rules, lambda s: s["at"].x == 1, name="sample")
    if version > 2:
        problem = problem.replace(rules=[*rules, sg.Rule("rest", lambda s: s, cost=Fraction(1, 2))])
    problem = problem if version == 1 else problem.replace(start=sg.AnyOf(start, step(start)))
    graph = sg.explore(problem, max_depth=2, engine="python")
    graph.graph["author"] = ("a", ["b"])
    graph.nodes[graph.start].update({"id": 7, "colour": "red"})
    nx.set_edge_attributes(graph, {next(iter(graph.edges)): {"source": b"\x01", 3: None}})
    return graph


def packed_sample(version=1):
    """What tests/formats/samples/packed-*.npz hold: enough states of one shape to be packed."""
    rules = {
        "right": lambda s: [min(s[0] + 1, 31), s[1], s[2]],
        "up": lambda s: [s[0], min(s[1] + 1, 31), (s[1] % 2 == 0, "x")],
    }
    problem = sg.Problem([0, 0, (False, "x")], rules, lambda s: s[0] == s[1] == 31)
    if version > 1:
        problem = problem.replace(start=sg.AnyOf(problem.start, [0, 5, (True, "x")]))
    return sg.explore(problem, compact=True, engine="python")
