"""Reading pictures back, as Graphviz really drew them."""

import json
import random
import re
import shutil
import subprocess
from itertools import combinations
from xml.etree import ElementTree

import networkx as nx
import numpy as np
import pytest

import stategraph as sg
from stategraph.puzzles import sliding
from stategraph.render.writers.dot.graphviz import render

SVG = "{http://www.w3.org/2000/svg}"
ORANGE = "#d55e00"


def textbook_puzzle():
    return sliding(start="283/104/765", goal="123/804/765")


def bits(count):
    rules = {f"flip {i}": lambda s, i=i: (*s[:i], 1 - s[i], *s[i + 1 :]) for i in range(count)}
    return sg.Problem((0,) * count, rules, (1,) * count)


def counting(goal=-1):
    return sg.Problem(0, {"add 1": lambda n: n + 1}, goal)


def svg_texts(svg, kind):
    """The text in each node or edge of an SVG, which must be well formed."""
    groups = (g for g in ElementTree.fromstring(svg).iter(f"{SVG}g") if g.get("class") == kind)
    return [
        "".join(t.text or "" for t in g.iter(f"{SVG}text")).replace("\xa0", " ") for g in groups
    ]


def _texts(item):
    return [op["text"] for op in item.get("_ldraw_", []) if op.get("op") == "T"]  # images have none


def _place(text):
    return complex(*map(float, text.split(",")))


class Drawn:
    """A diagram after layout. Nodes and edges are dicts of attributes, with their `texts`."""

    def __init__(self, thing, **options):
        diagram = thing if isinstance(thing, sg.Diagram) else sg.draw(thing, **options)
        graph = json.loads(render(diagram.dot, "json"))
        objects = graph.get("objects", [])
        self.covers = [_place(x["pos"]) for x in objects if re.fullmatch(r"ncover\d+", x["name"])]
        self.outlines = [x for x in objects if re.fullmatch(r"ncover\d+_\d+", x["name"])]
        self.everything = [
            item for item in objects if "pos" in item and "ncover" not in item["name"]
        ]
        edges = graph.get("edges", [])
        self.edges = [edge for edge in edges if "ncover" not in objects[edge["tail"]]["name"]]
        helpers = " ".join(objects[edge["tail"]]["name"] for edge in edges)
        self.lines_over = list(map(int, re.findall(r"ncover(\d+)_", helpers)))
        self.marks = [x for x in objects if re.fullmatch(r"ncover[a-z]+\d*_\d+", x["name"])]
        for item in self.everything + self.marks + self.edges:
            item["texts"] = _texts(item)
        for node in self.everything + self.marks:
            node["at"] = _place(node["pos"])
        for edge in self.edges:
            edge["ends"] = objects[edge["tail"]], objects[edge["head"]]
        self.nodes = [node for node in self.everything if node["name"][1:].isdigit()]
        self.nodes.sort(key=lambda node: int(node["name"][1:]))
        self.caption = " ".join(_texts(graph))
        self.size = complex(*map(float, graph["bb"].split(",")[2:]))

    def node(self, text):
        [found] = [node for node in self.nodes if text in node["texts"]]
        return found

    def marked(self):
        return [node["texts"][-1] for node in self.nodes if node.get("color") == ORANGE]

    def overlaps(self):
        """The pairs of nodes and edge labels that lie on one another."""
        boxes = [
            (node["name"], node["at"], 72 * complex(float(node["width"]), float(node["height"])))
            for node in self.everything
        ]
        for edge in self.edges:
            if words := [op for op in edge.get("_ldraw_", []) if op["op"] == "T"]:
                size = complex(max(op["width"] for op in words), 10 * len(words))
                boxes.append((edge["texts"], _place(edge["lp"]), size))
        return [
            (a, b)
            for (a, p, s), (b, q, t) in combinations(boxes, 2)
            if abs((p - q).real) < (s + t).real / 2 - 1 and abs((p - q).imag) < (s + t).imag / 2 - 1
        ]

    def crossed(self):
        """The nodes and labels that some other line is seen to run through."""
        found, t = [], np.linspace(0, 1, 80)[:, None]
        for edge in self.edges:
            [points] = [op["points"] for op in edge["_draw_"] if op["op"] == "b"]
            p = np.array(points) @ [1, 1j]
            a, b, c, d = p[:-1:3], p[1::3], p[2::3], p[3::3]
            ink = a * (1 - t) ** 3 + 3 * t * (1 - t) * (b * (1 - t) + c * t) + d * t**3
            boxes = [
                (n["texts"], n["at"], 36 * float(n["width"]) - 3, 36 * float(n["height"]) - 3)
                for n in self.everything
                if n not in edge["ends"]
            ]
            for other in self.edges:
                if other is not edge and other["texts"] and _place(other["lp"]) not in self.covers:
                    for op in (op for op in other["_ldraw_"] if op["op"] == "T"):
                        half = op["width"] / 2
                        boxes.append((op["text"], complex(*op["pt"]) + half + 3j, half, 3.5))
            for name, at, w, h in boxes:
                if ((abs((ink - at).real) < w) & (abs((ink - at).imag) < h)).any():
                    found.append(name)
        return found

    def ratio(self):
        return max(self.size.real / self.size.imag, self.size.imag / self.size.real)


def printed_size(diagram):
    """The width and height of a diagram's SVG, and the size of its smallest text, in points."""
    svg = render(diagram.dot, "svg").decode()
    width, height = map(float, re.search(r'width="([\d.]+)pt" height="([\d.]+)pt"', svg).groups())
    scale = float(re.search(r"scale\(([\d.]+)", svg)[1])
    return width, height, scale * min(map(float, re.findall(r'font-size="([\d.]+)"', svg)))


def exam():
    roads = {"S": {"A": 6, "C": 2}, "A": {"C": 3, "G": 4}, "C": {"D": 1}, "X": {"Y": 2}}
    graph = nx.Graph([(a, b, {"weight": w}) for a in roads for b, w in roads[a].items()])
    return sg.Problem.from_graph(
        graph, "S", "G", heuristic={"S": 7, "A": 4, "C": 5, "D": 9, "G": 0}
    )


def maze(seed, size=19):
    """A walker on so many connected cells of a board of 9 by 10."""
    rng, floor = random.Random(seed), [(4, 4)]
    ways = {"up": (-1, 0), "down": (1, 0), "left": (0, -1), "right": (0, 1)}
    while len(floor) < size:
        (r, c), (dr, dc) = (
            rng.choice(floor[-4:] if rng.random() < 0.9 else floor),
            rng.choice([*ways.values()]),
        )
        if 0 < r + dr < 8 and 0 < c + dc < 9 and (r + dr, c + dc) not in floor:
            floor.append((r + dr, c + dc))

    def step(dr, dc):
        return lambda at: to if (to := (at[0] + dr, at[1] + dc)) in floor else None

    def show(at):
        rows = [
            ["@" if (r, c) == at else " #"[(r, c) not in floor] for c in range(10)]
            for r in range(9)
        ]
        return sg.Board(rows, colors={"#": "grey"}, labels={"#": ""})

    return sg.Problem(
        floor[0], {name: step(*way) for name, way in ways.items()}, floor[-1], show=show
    )


needs_latex = pytest.mark.skipif(
    not shutil.which("kpsewhich")
    or subprocess.run(["kpsewhich", "beamer.cls"], capture_output=True).returncode,
    reason="pdflatex with TikZ and Beamer is not installed",
)


def pdflatex(folder, source):
    """Compiles a document, which must fit its pages, and gives LaTeX's log."""
    (folder / "document.tex").write_text(source, encoding="utf-8")
    command = ["pdflatex", "-interaction=nonstopmode", "-halt-on-error", "document.tex"]
    run = subprocess.run(command, cwd=folder, capture_output=True, text=True, errors="replace")
    assert run.returncode == 0, run.stdout[-1000:]
    assert "Overfull" not in run.stdout
    return run.stdout
