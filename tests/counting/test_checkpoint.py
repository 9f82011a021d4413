import functools
import json
import os
import re
import signal
import sqlite3
import subprocess
import sys
import threading
import types
from dataclasses import dataclass

import corpus
import more_models
import numpy as np
import pytest
from census_tools import PANCAKES_7, check, pancakes

import stategraph as sg
from stategraph.counting import census as count
from stategraph.puzzles import hanoi

pytestmark = pytest.mark.usefixtures("tiny")


@pytest.fixture
def file(tmp_path):
    return tmp_path / "count.checkpoint"


@pytest.fixture
def added(monkeypatch):
    """The first depth of each addition to a tally."""
    depths, add = [], count.Tally.add
    monkeypatch.setattr(count.Tally, "add", lambda t, d, n: (depths.append(d), add(t, d, n)))
    return depths


@pytest.mark.slow
@pytest.mark.parametrize("wide", [3, 2000, 10**9])
@pytest.mark.parametrize(
    "engines", ["auto auto", "python python", "compiled python", "python auto"]
)
def test_a_census_goes_on_from_its_last_layer(engines, wide, file, added, monkeypatch):
    monkeypatch.setattr(count, "WIDE_MOVES", wide)
    first, later = engines.split()
    check(pancakes(7), max_depth=3, checkpoint=file, engine=first)
    for saved, limits in (3, {"max_states": 3000}), (5, {"max_depth": 7}), (7, {}), (8, {}):
        added.clear()
        census = check(pancakes(7), checkpoint=file, engine=later, **limits)
        assert min(added[1:]) == saved  # the first addition is that of the file
    assert census.layers == PANCAKES_7
    assert check(pancakes(7), checkpoint=file, max_depth=2).layers == PANCAKES_7[:3]
    assert check(pancakes(7), checkpoint=file, max_states=200).layers == PANCAKES_7[:4]


@pytest.mark.slow
@pytest.mark.parametrize("module", [corpus, more_models], ids=["corpus", "more"])
def test_models_as_people_write_them(module, tmp_path, caplog):
    for make, (size, _) in module.SIZES.items():
        for most in 100, 600:
            check(make(size), max_states=most, checkpoint=tmp_path / make.__name__)
        assert not caplog.messages  # so it was not counted again
        assert b"stategraph" not in (tmp_path / make.__name__).read_bytes()


@pytest.mark.slow
@pytest.mark.parametrize("wide", [3, 10**9])
@pytest.mark.parametrize("odd", [10**15, "text", 0.5j, np.zeros(1).view], ids=type)
def test_what_only_states_after_the_checkpoint_do(odd, wide, file, monkeypatch):
    monkeypatch.setattr(count, "WIDE_MOVES", wide)
    rules = {
        f"{i}": lambda s, i=i: (*s[:i], s[i] + 1, *s[i + 1 :]) if s[i] < 5 else None
        for i in range(3)
    }
    rules["late"] = lambda s: (
        (*s[:-1], odd if not callable(odd) else len(odd())) if s[0] == s[1] == 4 else None
    )
    for limits in {"max_depth": 6}, {"max_depth": 12}, {}:
        check(sg.Problem((0,) * 9, rules), checkpoint=file, **limits)


def test_classes_that_are_made_anew_are_recognised(file):
    def model():
        @dataclass(frozen=True)
        class Wheel:
            turns: int

        turns = [lambda s, n=n: Wheel(s.turns * n % 101) for n in (2, 3)]
        return sg.Problem(Wheel(1), turns, Wheel(100))

    for engine in "python", "compiled":
        check(model(), max_depth=5, checkpoint=f"{file}{engine}", engine=engine)
        assert check(model(), checkpoint=f"{file}{engine}", engine=engine).states == 100


KILLED = """
import json, os, signal, sys
from dataclasses import dataclass
import stategraph as sg
from stategraph.counting import census as count, checkpoint_file
count.WIDE_MOVES, count._SAVING_SHARE = 3, 1e9
NAMES = {"ann", "bob", "cy", "di", "ed", "flo", "gil"}

@dataclass(frozen=True)
class Queue:
    names: tuple
    served: frozenset = frozenset()

def moves(queue):
    for k in range(2, len(NAMES) + 1):
        names = queue.names[:k][::-1] + queue.names[k:]
        yield k, Queue(names, frozenset(names[:2]))

def write(self, kind, value, write=checkpoint_file.CheckpointFile._write):
    if kind == "head":
        depth = json.loads(value)[0]
        print(depth, flush=True)
        if depth >= int(sys.argv[3]):
            os.kill(os.getpid(), signal.SIGKILL)
    return write(self, kind, value)

checkpoint_file.CheckpointFile._write = write
problem = sg.Problem(Queue(tuple(sorted(NAMES)), frozenset(["ann", "bob"])), successors=moves)
print(sg.census(problem, engine=sys.argv[2], checkpoint=sys.argv[1]).layers)
"""


@pytest.mark.slow
@pytest.mark.parametrize("engine", ["python", "compiled"])
def test_a_run_that_is_killed_while_it_saves_resumes_in_another_process(engine, file):
    def run(killed_at, source):
        command = [sys.executable, "-c", source, file, engine, str(killed_at)]
        variables = os.environ | {"PYTHONHASHSEED": str(killed_at)}
        done = subprocess.run(command, env=variables, capture_output=True, text=True)
        return done.returncode, list(map(json.loads, done.stdout.splitlines())), done.stderr

    status, saved, errors = run(7, KILLED)
    assert (status, saved[-2:]) == (-signal.SIGKILL, [6, 7]), errors
    assert run(99, "# A comment is no change.\n\n" + KILLED) == (0, [7, 8, PANCAKES_7], "")


SOURCE = """
import math
import numpy as np
import stategraph as sg
SIZE, WALLS, TABLE = 50, {13, 14}, np.arange(5)
class Rules:
    step = 3
    def move(self, n):
        return (n + self.step) % SIZE
def helper(n, rare=40):
    return None if n in WALLS or n == rare else (n + int(TABLE[1])) % SIZE
def made(by):
    return lambda n: by * n % SIZE
problem = sg.Problem(0, [Rules().move, lambda n: helper(n), made(7), lambda n: other.twice(n)], 9)
"""


def model(source, factor=2):
    other = types.ModuleType("other")
    exec(f"def twice(n): return {factor} * n % 50", vars(other))
    exec(source, names := {"other": other, "__name__": "model"})
    return names["problem"]


@pytest.mark.slow
@pytest.mark.parametrize(
    "change",
    [
        *("50,→51,", "14}→15}", "arange(5)→arange(6)", "step = 3→step = 4", "rare=40→rare=41"),
        *("made(7)→made(9)", "n == rare→n >= rare", "], 9)→], 8)", "Problem(0→Problem(1"),
    ],
)
def test_a_checkpoint_of_other_rules_is_refused_and_kept(change, file):
    sg.census(model(SOURCE), checkpoint=file, max_depth=2)
    before = file.read_bytes()
    for problem, options in [
        (model(SOURCE.replace(*change.split("→"))), {}),
        (model(SOURCE, 4), {}),
        (model(SOURCE), {"expand_goals": False}),
    ]:
        with pytest.raises(sg.ModelError, match=r"count\.checkpoint is of other rules"):
            sg.census(problem, checkpoint=file, **options)
    assert file.read_bytes() == before
    check(model(SOURCE).replace(name="new", show=str), checkpoint=file)


@pytest.mark.parametrize(
    ("limit", "named"),
    [
        ("len(PATTERN.pattern)", "PATTERN"),
        ("config.N", r"config\.N"),
        ("getattr(config, 'N')", "N"),
        ("MODULES['m'].N", "N"),
        ("globals()['N']", "N"),
        ("int(os.environ['LIMIT'])", "LIMIT"),
    ],
)
def test_the_data_that_has_changed_is_named(limit, named, file, monkeypatch):
    def model(n):
        config = types.ModuleType("config")
        config.N = n
        monkeypatch.setenv("LIMIT", str(n))
        names = {"os": os, "config": config, "__name__": "model"}
        names |= {"N": n} if "globals" in limit else {"MODULES": {"m": config}}
        names |= {"PATTERN": re.compile("a" * n)} if "PATTERN" in limit else {}
        return sg.Problem(0, [eval(f"lambda n: n + 1 if n < {limit} else None", names)])

    sg.census(model(20), checkpoint=file, max_depth=3)
    with pytest.raises(sg.ModelError, match=rf"something has changed in {named}\. Undo"):
        sg.census(model(30), checkpoint=file)
    monkeypatch.setenv("JOB", "another")
    assert sg.census(model(20), checkpoint=file).states == 21


def test_rules_that_read_a_changed_file_are_refused(file, tmp_path):
    (data := tmp_path / "step").write_text("2")
    problem = sg.Problem(0, [lambda n: (n + int(data.read_text())) % 20])
    sg.census(problem, checkpoint=file, max_depth=3)
    data.write_text("3")
    with pytest.raises(sg.ModelError, match="of other rules"):
        sg.census(problem, checkpoint=file)


def test_rules_that_fill_a_cache_are_the_same_rules(file, caplog):
    def cached():
        memo, lock = {}, threading.Lock()
        half = functools.cache(lambda n: n // 2)
        return sg.Problem(99, [lambda n: lock and memo.setdefault(n, half(n))])

    problem = cached()
    for depth, same in (2, problem), (4, problem), (9, cached()):
        census = sg.census(same, checkpoint=file, max_depth=depth)
    assert census.states == 8
    assert not caplog.messages


def test_other_files_are_refused_and_kept(tmp_path):
    (tmp_path / "notes.txt").write_text("my notes " * 99)
    (tmp_path / "x").write_text("x")
    with sqlite3.connect(tmp_path / "shop.db") as shop:
        shop.execute("CREATE TABLE blobs (price)")
    shop.close()
    for name in "notes.txt", "x", "shop.db":
        before = (tmp_path / name).read_bytes()
        with pytest.raises(sg.FormatError, match="it holds something else"):
            sg.census(hanoi(2), checkpoint=tmp_path / name)
        assert (tmp_path / name).read_bytes() == before
    for path in tmp_path, tmp_path / "missing" / "file":
        with pytest.raises(sg.FormatError, match="folder"):
            sg.census(hanoi(2), checkpoint=path)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("damage", "message"),
    [
        ("UPDATE blobs SET crc = 1 WHERE rowid = (SELECT max(rowid) - 1 FROM blobs)", "damaged"),
        ("DELETE FROM blobs WHERE rowid = (SELECT max(rowid) - 1 FROM blobs)", "damaged"),
        ("DELETE FROM blobs WHERE kind = 'tally'", "damaged"),
        ("DELETE FROM about", "damaged"),
        ("PRAGMA user_version = 99", "its format, 99, is that of a later version"),
    ],
)
def test_a_damaged_or_foreign_checkpoint_is_refused(damage, message, file):
    sg.census(pancakes(7), checkpoint=file, max_depth=5, engine="compiled")
    with sqlite3.connect(file) as opened:
        opened.execute(damage)
    opened.close()
    with pytest.raises(sg.FormatError, match=message):
        sg.census(pancakes(7), checkpoint=file)


def test_two_runs_cannot_share_a_checkpoint(file):
    problem = sg.Problem(0, [lambda n: sg.census(hanoi(2), checkpoint=str(file)).states])
    with pytest.raises(sg.StateGraphError, match="another census is using it"):
        sg.census(problem, checkpoint=file)
