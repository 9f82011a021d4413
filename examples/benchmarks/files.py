"""Saving and loading a large compact graph, and reading other tools' files."""

import random
import tempfile
from pathlib import Path

import networkx as nx
from harness import QUICK, judge, measure, timed

import stategraph as sg
from stategraph.formats import WRITABLE
from stategraph.puzzles import sliding

EDGES = 500 if QUICK else 100_000


def explore_puzzle() -> sg.StateGraph:
    return sg.explore(sliding(rows=2, columns=3 if QUICK else 5), compact=True)


def explore_save_and_load(path: Path) -> tuple[float, float, float]:
    explored = timed(explore_puzzle)
    saved, loaded = timed(sg.save, explored.answer, path), timed(sg.load, path)
    assert len(loaded.answer) == len(explored.answer)
    return explored.seconds, saved.seconds, loaded.seconds


def write_files(folder: Path, edges: int) -> None:
    """One random graph with named states, in every format."""
    rng, graph = random.Random(0), nx.gnm_random_graph(edges // 4, edges, seed=0, directed=True)
    for _, _, data in graph.edges(data=True):
        data.update(action=rng.choice(["left", "right", "wait"]), weight=rng.randint(1, 99))
    sg.save(nx.relabel_nodes(graph, "state {}".format), folder / "no-start.npz")
    started = sg.load(folder / "no-start.npz", start="state 0")
    for suffix in WRITABLE:
        sg.save(started, folder / f"{edges}{suffix}")


def reading_time(folder: Path, edges: int, suffix: str) -> float:
    runs = [timed(sg.load, folder / f"{edges}{suffix}") for _ in range(2)]
    assert runs[0].answer.number_of_edges() == edges
    return min(run.seconds for run in runs)


def main(folder: Path) -> None:
    print("The 2x5 sliding puzzle as a compact graph, in .npz")
    exploring, saving, loading = measure(explore_save_and_load, folder / "sliding.npz").answer
    print(f"  explore {exploring:.2f} s, save {saving:.2f} s, load {loading:.2f} s")
    judge("time to save, against exploring", saving, exploring, at_most=2)
    judge("time to load, against exploring", loading, exploring, at_most=2)

    print(f"Reading {EDGES // 10:,} and {EDGES:,} edges")
    for edges in (EDGES // 10, EDGES):
        write_files(folder, edges)
    for suffix in WRITABLE:
        few, many = (reading_time(folder, edges, suffix) for edges in (EDGES // 10, EDGES))
        judge(f"{suffix} takes {many:.2f} s; against a tenth of the edges", many, few, at_most=15)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as name:
        main(Path(name))
