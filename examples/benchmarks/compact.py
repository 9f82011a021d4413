"""Compact graphs and the compiled engine. Loading the compiler is counted."""

import shutil
import subprocess
import tempfile
import time
from pathlib import Path

import rivals
from harness import QUICK, judge, measure

import stategraph as sg
from stategraph.puzzles import hanoi, pocket_cube, rush_hour, sliding, sokoban

COLUMNS = 3 if QUICK else 5
SLIDING = sliding(2, COLUMNS)
CUBE = hanoi(4) if QUICK else pocket_cube()
PROBLEMS = {"2x5": SLIDING, "cube": CUBE, "3x4": sliding(3, 4)}
JAM = "JJ.CKK..FCLLAAF..H.DD.BHM.EEB.MII..."
LEVEL = "#########|#.  #  .#|# $   $ #|#  #@#  #|# $   $ #|#.  #  .#|#########"
DOMAIN = """(define (domain ferry) (:predicates (at ?x ?p) (boat ?p) (aboard ?x) (empty) (port ?p))
  (:action sail :parameters (?a ?b) :precondition (and (boat ?a) (port ?b))
    :effect (and (not (boat ?a)) (boat ?b)))
  (:action board :parameters (?x ?p) :precondition (and (at ?x ?p) (boat ?p) (empty))
    :effect (and (not (at ?x ?p)) (not (empty)) (aboard ?x)))
  (:action land :parameters (?x ?p) :precondition (and (aboard ?x) (boat ?p))
    :effect (and (at ?x ?p) (empty) (not (aboard ?x)))))"""


def ferry() -> sg.Problem:
    cars = [f"c{n}" for n in range(9)]
    task = f"""(define (problem nine) (:domain ferry) (:objects p q r {" ".join(cars)})
      (:init (port p) (port q) (port r) (boat p) (empty) {" ".join(f"(at {c} p)" for c in cars)})
      (:goal (and {" ".join(f"(at {c} r)" for c in cars)})))"""
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "domain").write_text(DOMAIN)
        Path(folder, "task").write_text(task)
        return sg.load_pddl(Path(folder, "domain"), Path(folder, "task"))


MAKERS = {
    "Rush Hour": lambda: rush_hour(JAM),
    "Sokoban": lambda: sokoban(LEVEL),
    "PDDL": ferry,
}


def by_engine(name: str, engine: str) -> int:
    most = 2000 if QUICK else None
    return len(sg.explore(MAKERS[name](), compact=True, engine=engine, max_states=most))


def networkx_loop(name: str) -> int:
    return rivals.networkx_loop(PROBLEMS[name])


def nographs(name: str) -> int:
    return rivals.nographs_count(PROBLEMS[name])


def auto(name: str, max_states: int | None = None) -> int:
    return len(sg.explore(PROBLEMS[name], compact=True, max_states=max_states))


def kernel_alone() -> float:
    """With the compiler loaded, and on one thread as the C program is."""
    sg.explore(sliding(2, 2), engine="compiled")
    began = time.perf_counter()
    sg.explore(SLIDING, compact=True, engine="compiled", threads=1)
    return time.perf_counter() - began


def c_seconds(compiler: str, states: int) -> float:
    with tempfile.TemporaryDirectory() as folder:
        source, program = Path(__file__).with_name("sliding.c"), Path(folder, "sliding")
        subprocess.run([compiler, "-O3", f"-DCOLUMNS={COLUMNS}", source, "-o", program], check=True)
        runs = [subprocess.check_output([program]).split() for _ in range(5)]
    assert all(int(found) == states for found, _ in runs)
    seconds = min(float(seconds) for _, seconds in runs)
    print(f"  {'sliding.c':<28}{seconds:8.2f} s")
    return seconds


def main() -> None:
    measure(auto, "2x5", runs=1)  # so that the kernels are stored
    print("2x5 sliding puzzle")
    loop, rival = measure(networkx_loop, "2x5", runs=1), measure(nographs, "2x5")
    ours = measure(auto, "2x5")
    assert loop.answer == rival.answer == ours.answer
    judge("speed over the loop's", loop.seconds, ours.seconds, at_least=20)
    judge("memory over the loop's", ours.megabytes, loop.megabytes, at_most=0.1)
    judge("speed over NoGraphs'", rival.seconds, ours.seconds, at_least=3)
    if compiler := shutil.which("cc"):
        kernel = min(measure(kernel_alone, runs=1).answer for _ in range(1 if QUICK else 3))
        judge(
            "time over C's, compiler loaded", kernel, c_seconds(compiler, ours.answer), at_most=1.5
        )

    print("Pocket cube")
    rival, ours = measure(nographs, "cube", runs=1), measure(auto, "cube")
    assert rival.answer == ours.answer
    judge("speed over NoGraphs'", rival.seconds, ours.seconds, at_least=8)
    judge("bytes a state", ours.megabytes * 1e6, ours.answer, at_most=130)

    for name in MAKERS:
        python, ours = measure(by_engine, name, "python", runs=1), measure(by_engine, name, "auto")
        assert python.answer == ours.answer
        what = f"{name}, {ours.answer:,} states, speed over the Python engine's"
        judge(what, python.seconds, ours.seconds, at_least=5)

    print("Ten times the states, of the 3x4 sliding puzzle")
    size = 100 if QUICK else 5_000_000
    small, large = measure(auto, "3x4", size), measure(auto, "3x4", 10 * size, runs=1)
    judge("time", large.seconds, small.seconds, at_most=15)
    judge("memory", large.megabytes, small.megabytes, at_most=12)


if __name__ == "__main__":
    main()
