"""`census` and threads, on 11 pancakes. The cluster needs Dask.

counting.py                  against CayleyPy too, where that is installed
counting.py --against DIR    `explore` is also timed in that checkout
counting.py --huge           12 pancakes and English peg solitaire; takes a quarter of an hour
"""

import logging
import os
import subprocess
import sys
from collections.abc import Callable
from importlib.util import find_spec

from harness import QUICK, Run, judge, measure, peak_megabytes, timed

import stategraph as sg

SIZE = 6 if QUICK else 11


def pancakes(size: int) -> sg.Problem:
    rules = {f"flip {k}": lambda s, k=k: s[:k][::-1] + s[k:] for k in range(2, size + 1)}
    return sg.Problem(tuple(range(size)), rules)


def english_pegs() -> sg.Problem:
    holes = [(r, c) for r in range(7) for c in range(7) if 2 <= r <= 4 or 2 <= c <= 4]
    bit = {hole: 1 << number for number, hole in enumerate(holes)}

    def jump(pegs: int, gap: int) -> Callable[[int], int | None]:
        return lambda board: board ^ pegs ^ gap if board & (pegs | gap) == pegs else None

    rules = {
        f"{r, c} to {to}": jump(bit[r, c] | bit[r + down, c + right], bit[to])
        for r, c in holes
        for down, right in [(0, 1), (0, -1), (1, 0), (-1, 0)]
        if (to := (r + 2 * down, c + 2 * right)) in bit
    }
    return sg.Problem(sum(bit.values()) - bit[3, 3], rules, bit[3, 3])


def census(size: int, threads: int) -> list[int]:
    return sg.census(pancakes(size), threads=threads).layers


def explore(size: int, threads: int) -> int:
    return len(sg.explore(pancakes(size), compact=True, threads=threads))


def pegs() -> tuple[int, int]:
    counted = sg.census(english_pegs())
    return counted.states, counted.moves


def cayleypy() -> Run:
    import torch
    from cayleypy import CayleyGraph, PermutationGroups

    torch.set_num_threads(1)
    graph = CayleyGraph(PermutationGroups.pancake(SIZE), device="cpu")
    run = timed(graph.bfs)
    return run._replace(answer=run.answer.layer_sizes)


def other_explore(folder: str) -> float:
    work = f"sg.explore(counting.pancakes({SIZE}), compact=True)"
    code = f"import counting, stategraph as sg; print(counting.timed(lambda: {work}).seconds)"
    paths = os.pathsep.join([os.path.abspath(folder), os.path.dirname(os.path.abspath(__file__))])
    command, variables = [sys.executable, "-P", "-c", code], os.environ | {"PYTHONPATH": paths}
    return min(float(subprocess.check_output(command, env=variables)) for _ in range(2))


def on_cluster(size: int, megabytes: float) -> tuple[float, float, list[int]]:
    """On two workers with so much memory together. Gives seconds, their peak, and the layers."""
    from distributed import Client, LocalCluster

    def accounts(dask_worker: object) -> tuple[float, float, float]:
        totals = dask_worker.digests_total.items()
        spilled = sum(size for key, size in totals if key[-2:] == ("disk-write", "bytes"))
        return peak_megabytes(), dask_worker.transfer_outgoing_bytes_total / 1e6, spilled / 1e6

    with (
        LocalCluster(
            n_workers=2,
            threads_per_worker=1,
            memory_limit=int(megabytes * 1e6 / 2),
            dashboard_address=None,
            scheduler_kwargs={"dashboard": False, "dashboard_address": "127.0.0.1:0"},
            silence_logs=logging.CRITICAL,
        ) as cluster,
        Client(cluster) as client,
    ):
        seconds, _, counted = timed(lambda: sg.census(pancakes(size), client=client))
        peak, sent, spilled = map(sum, zip(*client.run(accounts).values(), strict=True))
        print(
            f"  two workers with {megabytes:,.0f} MB: {seconds:.1f} s, {peak:,.0f} MB at the peak, "
            f"{sent:,.0f} MB sent, {spilled:,.0f} MB spilled, {cluster.scheduler.n_tasks:,} tasks"
        )
    return seconds, peak, counted.layers


def main() -> None:
    measure(census, SIZE - 1, 1, runs=1, quiet=True)  # so that the kernels are stored
    growth = SIZE * (SIZE - 1) / (SIZE - 2)  # of the moves, from one pancake fewer
    runs = {}
    for work, least in (census, 1.7), (explore, 1.4):
        small, one, two = (
            measure(work, *given, runs=2) for given in [(SIZE - 1, 1), (SIZE, 1), (SIZE, 2)]
        )
        assert one.answer == two.answer
        judge(f"{work.__name__}, speed of two threads", one.seconds, two.seconds, at_least=least)
        judge("time for ten times the moves", 10 * one.seconds / growth, small.seconds, at_most=14)
        runs[work] = one, two
    one, two = runs[census]
    judge("census, bytes a state", one.megabytes * 1e6, sum(one.answer), at_most=24)
    if "--against" in sys.argv:
        seconds = other_explore(sys.argv[sys.argv.index("--against") + 1])
        judge(
            f"speed over the other explore's ({seconds:.1f} s)", seconds, one.seconds, at_least=1.7
        )
    if find_spec("cayleypy"):
        seconds, _, layers = measure(cayleypy, runs=1, quiet=True).answer
        assert layers == one.answer
        judge(f"speed over CayleyPy's ({seconds:.1f} s)", seconds, one.seconds, at_least=3)
    if find_spec("distributed") and not QUICK:
        seconds, peak, layers = measure(on_cluster, SIZE, 16_000, runs=1, quiet=True).answer
        judge("two workers, time over two threads'", seconds, two.seconds, at_most=4)
        assert (
            layers
            == one.answer
            == measure(on_cluster, SIZE, peak / 2, runs=1, quiet=True).answer[2]
        )


def huge() -> None:
    print("English peg solitaire, states and moves:", measure(pegs, runs=1).answer)
    layers = measure(census, 12, 2, runs=1).answer
    print("12 pancakes:", *layers)
    half = 8 * sum(layers) / 2e6  # of the bare states
    assert measure(on_cluster, 12, half, runs=1, quiet=True).answer[2] == layers


if __name__ == "__main__":
    huge() if "--huge" in sys.argv else main()
