"""Checkpoints that other versions made, and others whose states cannot be vouched for."""

import pickle
import shutil
import sqlite3
import sys
from contextlib import closing
from pathlib import Path

import networkx as nx
import pytest
from census_tools import PANCAKES_7, check, pancakes
from checkpoint_cases import LAYERS, corner, walk

import stategraph as sg
from stategraph.compiler import portable
from stategraph.counting import census as count
from stategraph.counting import checkpoint
from stategraph.counting.fingerprint import libraries
from stategraph.puzzles import hanoi

pytestmark = pytest.mark.usefixtures("tiny")

SAMPLES = Path(__file__).parent / "samples"
RELEASED = [f"0.2.0/{e}-{end}" for e in ("python", "compiled") for end in ("depth-6", "finished")]


@pytest.fixture
def file(tmp_path):
    return tmp_path / "count.checkpoint"


@pytest.fixture
def resumed(monkeypatch):
    """For each census, the depth from which it went on."""
    depths, load = [], checkpoint.Checkpoint.load

    def noting(self):
        saved = load(self)
        depths.append(saved[0].depth if saved else 0)
        return saved

    monkeypatch.setattr(checkpoint.Checkpoint, "load", noting)
    return depths


def copy(sample, file):
    return shutil.copyfile(SAMPLES / f"{sample}.checkpoint", file).read_bytes()


def edit(file, statement):
    with closing(sqlite3.connect(file)) as opened, opened:
        opened.execute(statement)


@pytest.mark.slow
@pytest.mark.parametrize("sample", RELEASED)
def test_a_released_checkpoint_is_replaced_only_on_getting_as_far(sample, file, resumed, caplog):
    before = copy(sample, file)
    options = {"checkpoint": file, "engine": sample[6:].partition("-")[0]}
    for depth in 2, 5:
        assert sg.census(walk(), max_depth=depth, **options).layers == LAYERS[: depth + 1]
        assert file.read_bytes() == before
    assert "is counted again and checked, since an earlier version" in caplog.text
    assert check(walk(), **options).layers == check(walk(), **options).layers == LAYERS
    assert resumed == [0, 2, 5, 8]
    assert list(file.parent.iterdir()) == [file]


@pytest.mark.slow
@pytest.mark.parametrize("sample", RELEASED)
def test_a_released_checkpoint_needs_none_of_the_classes_that_it_names(sample, file, monkeypatch):
    assert b"stategraph.engines.layers.checkpoint" in copy(sample, file)
    monkeypatch.delattr(pickle, "loads")
    monkeypatch.delattr("stategraph.engines.shipping._Unpickler")
    assert sg.census(walk(), checkpoint=file).layers == LAYERS


@pytest.mark.slow
@pytest.mark.parametrize("sample", RELEASED)
@pytest.mark.parametrize(
    ("other", "options", "difference"),
    [
        (walk(6), {}, "states at depth 5 is 4, and these rules give 6"),
        (walk(6), {"max_depth": 5}, "states at depth 5 is 4, and these rules give 6"),
        (walk(1), {}, "states at depth 1 is 2, and these rules give 0"),
        (walk().replace(goal=lambda w: w.place["x"] == 3), {}, "goals at depth 3 is 0"),
    ],
)
def test_a_released_checkpoint_of_other_rules_is_kept(sample, other, options, difference, file):
    before = copy(sample, file)
    with pytest.raises(sg.ModelError, match=f"is of other rules.*{difference}"):
        sg.census(other, checkpoint=file, **options)
    assert file.read_bytes() == before
    assert list(file.parent.iterdir()) == [file]


def test_the_draft_of_other_rules_is_not_resumed(file, resumed):
    copy(RELEASED[0], file)
    sg.census(walk(6), checkpoint=file, max_depth=4, engine="python")
    assert sg.census(walk(), checkpoint=file).layers == LAYERS
    assert resumed == [0, 0]


@pytest.mark.skipif(sys.version_info[:2] != (3, 11), reason="another Python counts them again")
@pytest.mark.parametrize("engine", ["python", "compiled"])
def test_a_checkpoint_in_the_present_format_is_resumed(engine, file, resumed):
    """If a change must break this, it must raise `FORMAT` too."""
    assert b"stategraph" not in copy(f"format-1/{engine}-depth-6", file)
    assert check(corner(), checkpoint=file, engine=engine).layers == LAYERS
    assert resumed == [6]


@pytest.mark.slow
@pytest.mark.parametrize("wide", [3, 10**9])
def test_another_python_counts_again(wide, file, resumed, monkeypatch):
    monkeypatch.setattr(count, "WIDE_MOVES", wide)
    sg.census(pancakes(7), checkpoint=file, max_depth=5, engine="compiled")
    edit(file, "UPDATE about SET json = replace(json, 'cpython-3', 'cpython-2')")
    for depth in 3, 6, None:
        census = check(pancakes(7), checkpoint=file, max_depth=depth, engine="compiled")
    assert census.layers == PANCAKES_7
    assert resumed == [0, 0, 3, 6]


def test_only_rules_that_use_the_packages_code_are_counted_again_when_it_changes(
    tmp_path, resumed, monkeypatch
):
    for source in "before", "after":
        monkeypatch.setattr(libraries, "_own_source", source.upper)
        check(corner(), checkpoint=tmp_path / "own", engine="python")
        check(hanoi(3), checkpoint=tmp_path / "puzzle", engine="python")
    assert resumed == [0, 0, 8, 0]


def test_rows_that_this_compiler_would_read_otherwise_are_counted_again(file, resumed, monkeypatch):
    sg.census(corner(), checkpoint=file, max_depth=4, engine="compiled")
    monkeypatch.setattr(portable.Codes, "bit_to_hold", lambda codes, value: 7)
    assert check(corner(), checkpoint=file, engine="python").layers == LAYERS
    assert resumed == [0, 0]


def test_rules_that_read_a_file_never_give_a_stale_count(file, tmp_path, caplog):
    wall = tmp_path / "wall"
    problem = sg.Problem(0, [lambda n: n + 1 if n < int(wall.read_text()) else None])
    wall.write_text("30")
    sg.census(problem, checkpoint=file, max_depth=20, engine="python")
    assert "could change unnoticed" in caplog.text
    before = file.read_bytes()
    wall.write_text("10")
    with pytest.raises(sg.ModelError, match="is of other rules"):
        sg.census(problem, checkpoint=file)
    assert file.read_bytes() == before
    wall.write_text("25")
    assert sg.census(problem, checkpoint=file).states == 26


def test_a_dict_in_another_order_is_counted_again(file, resumed, caplog):
    limits = {"near": 20, "far": 30}
    problem = sg.Problem(0, [lambda n: n + 1 if n < next(iter(limits.values())) else None])
    sg.census(problem, checkpoint=file, max_depth=10, engine="python")
    limits["near"] = limits.pop("near")
    assert sg.census(problem, checkpoint=file, engine="python").states == 31
    assert resumed == [0, 0]
    assert "the order of a dict" in caplog.text


def test_a_written_out_graph_is_known_by_its_edges(file, resumed):
    def census(edges, **limits):
        problem = sg.Problem.from_graph(nx.DiGraph(edges), 0)
        return sg.census(problem, checkpoint=file, engine="python", **limits)

    edges = [(n, n + 1) for n in range(9)]
    census(edges, max_depth=4)
    assert census(edges[::-1]).states == 10
    assert resumed == [0, 4]
    with pytest.raises(sg.ModelError, match="something has changed in the rules"):
        census([*edges, (7, 70)])


def test_a_state_may_hold_one_of_the_models_functions(file):
    def up(n):
        return (n + 1) % 5, down

    def down(n):
        return (n + 2) % 5, up

    problem = sg.Problem((0, up), [lambda state: state[1](state[0])])
    sg.census(problem, checkpoint=file, max_depth=3, engine="python")
    assert sg.census(problem, checkpoint=file, max_depth=50).states == 10


def test_an_sqlite_without_sqlite_schema_will_do(file, monkeypatch):
    statements, connect = [], sqlite3.connect

    def tracing(*arguments, **options):
        connection = connect(*arguments, **options)
        connection.set_trace_callback(statements.append)
        return connection

    monkeypatch.setattr(sqlite3, "connect", tracing)
    sg.census(corner(), checkpoint=file)
    assert statements and not any("sqlite_schema" in statement for statement in statements)
