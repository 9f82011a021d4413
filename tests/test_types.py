"""What mypy says of a user's program."""

import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

import stategraph as sg

pytestmark = pytest.mark.slow

PROGRAM = """
from collections.abc import Iterator
from typing import assert_type
import networkx as nx  # type: ignore[import-untyped, unused-ignore]
import stategraph as sg
from stategraph.puzzles import farmer, hanoi, klotski, sokoban

p = sg.Problem(1, {"double": lambda n: 2 * n if n < 9 else None}, goal=8)
graph = sg.explore(p)
assert_type(p, sg.Problem[int])
assert_type(graph, sg.StateGraph[int])
assert_type(sg.bfs(p), sg.SearchResult[int])
assert_type(sg.search(graph, "astar"), sg.SearchResult[int])
assert_type(sg.analyze(graph), sg.Report[int])
assert_type(sg.explain(p), sg.Explanation[int])
assert_type(next(sg.traverse(p)).state, int)
assert_type(sg.fatal_moves(graph)[0], sg.Move[int])
solution = next(sg.solutions(p.replace(goal=lambda n: n > 3)))
assert_type(solution[0].target, int)
sg.bfs(nx.DiGraph(), start="a", goal="b")
sg.draw(solution), sg.draw(graph, view="layers"), sg.draw(farmer())
sg.bfs(sg.Problem.from_graph({"S": {"G": 1}}, "S", "G", heuristic={"S": 0}))
sg.Problem((0, 0), [sg.Rule("swap", lambda s: (s[1], s[0]), cost=2)], forbid=lambda s: s[0] > 1)

def moves(word: str) -> Iterator[tuple[str, str]]:
    yield "grow", word + "a"

bare: sg.Problem = sg.Problem("", successors=moves)

assert_type(sg.bfs(sg.Problem(0, [lambda n: n + 1], lambda n: n > 2)), sg.SearchResult[int])
sg.draw(sg.Problem((0, 0), {"swap": lambda s: (s[1], s[0])}, goal=lambda s: s[0] > 2))
sg.draw(p, "p.svg", layout=lambda n: (n, n % 2), color=lambda n: n.bit_length())
sg.draw(p, around=2, highlight=[1, 2], show=lambda n: "x" * n)
sg.plot(graph, "layers").set_title("depths")
sg.save(graph, "a.json", goal=lambda n: n > 3)
sg.save(nx.DiGraph(), "a.csv", start="a", goal="b")
assert_type(sg.load_pddl("d.pddl", "p.pddl"), sg.Problem[frozenset[str]])
assert_type(hanoi(), sg.Problem[tuple[str, ...]])
assert_type(klotski(metric="slides"), sg.Problem[str])

sg.draw(42)  # wrong
sg.draw(p, view="ful")  # wrong
sg.draw(p, show=lambda n: n.upper())  # wrong
sg.plot(p, "pie")  # wrong
sg.save(42, "a.json")  # wrong
sokoban(metric="push")  # wrong
sg.analyze(42)  # wrong
sg.search(p, "astra")  # wrong
sg.bfs(p, max_dept=3)  # wrong
solution.states[0].upper()  # wrong
sg.explore(p, engine="fast")  # wrong
sg.search(p, prune="all")  # wrong
p.replace(strat=2)  # wrong
p.replace(start="one")  # wrong
"""


def test_mypy_finds_the_wrong_lines_and_no_others(tmp_path):
    (tmp_path / "program.py").write_text(PROGRAM)
    command = [sys.executable, "-m", "mypy", "--strict", "--follow-imports=silent", "program.py"]
    environment = os.environ | {"MYPYPATH": str(Path(sg.__file__).parents[1])}
    said = subprocess.run(command, cwd=tmp_path, env=environment, capture_output=True, text=True)
    found = set(map(int, re.findall(r"^program.py:(\d+): error", said.stdout, re.MULTILINE)))
    lines = enumerate(PROGRAM.splitlines(), 1)
    assert found == {number for number, line in lines if line.endswith("# wrong")}, said.stdout
