"""Save, then load, is the identity."""

import json
import os
import pickle
import random
import subprocess
import sys
from collections import Counter, OrderedDict, defaultdict, deque
from dataclasses import dataclass, field, make_dataclass
from datetime import date, datetime
from decimal import Decimal
from enum import Enum, Flag, IntEnum
from fractions import Fraction
from pathlib import Path

import networkx as nx
import numpy as np
import pytest
from file_cases import (
    AWKWARD_TEXTS,
    CLASSES,
    Boat,
    Point,
    Shelf,
    Side,
    chain,
    facts,
    left_out,
    moves,
    packed_sample,
    sample,
    written,
)

import stategraph as sg
from stategraph.formats.native.metadata import VERSION
from stategraph.puzzles import hanoi, jugs, sliding
from stategraph.space.packing import PackedStates

SAMPLES = Path(__file__).parent / "samples"


@pytest.fixture(params=["json", "npz"])
def path(request, tmp_path):
    return tmp_path / f"graph.{request.param}"


def again(graph, path, classes=CLASSES):
    sg.save(graph, path)
    return sg.load(path, classes=classes)


def random_value(rng, depth, hashable=False):
    leaves = [rng.randint(-3, 3), rng.random(), True, None, b"\xff", Fraction(1, 3), Side.LEFT]
    leaves += [rng.choice(AWKWARD_TEXTS), 2**70, float("inf"), Decimal("1.10"), 1j, range(3)]
    if not depth or rng.random() < 0.3:
        return rng.choice(leaves)

    def some(hashable=hashable):
        return [random_value(rng, depth - 1, hashable) for _ in range(rng.randint(0, 3))]

    makers = [
        lambda: tuple(some()),
        lambda: frozenset(some(True)),
        lambda: Point(tuple(some()), 0),
        lambda: Boat(Side.RIGHT, tuple(some())),
    ]
    if not hashable:
        makers += [some, lambda: set(some(True)), lambda: Shelf(some()), lambda: deque(some())]
        makers += [lambda: dict(zip(some(True), some(), strict=False)), lambda: {"$set": some()}]
        makers += [lambda: {"a": some()}, lambda: OrderedDict(a=some()), lambda: Counter("aab")]
    return rng.choice(makers)()


def random_graph(rng):
    states = list({sg.freeze(s): s for s in ((random_value(rng, 3),) for _ in range(8))}.values())
    costs = [0, 1, 1.0, 2.5, Fraction(2, 3), 10**30]
    table = {
        sg.freeze(state): [
            (rng.choice(AWKWARD_TEXTS), rng.choice(states), rng.choice(costs))
            for _ in range(rng.randint(0, 5))
        ]
        for state in states
    }
    goals = rng.sample(list(table), rng.randint(0, 2))
    problem = sg.Problem(
        states[0],
        successors=lambda state: table[sg.freeze(state)],
        goal=rng.choice([None, lambda state: sg.freeze(state) in goals]),
    )
    return sg.explore(
        problem,
        max_states=rng.choice([None, None, 4]),
        expand_goals=rng.random() < 0.7,
        self_loops=rng.random() < 0.5,
        universe=rng.choice([None, states]),
        compact=rng.random() < 0.3,
    )


@pytest.mark.parametrize("seed", range(60))
def test_a_random_graph_comes_back_the_same(seed, path):
    rng = random.Random(seed)
    graph = random_graph(rng)
    if not nx.is_frozen(graph) and rng.random() < 0.6:
        for data in [graph.graph, *graph.nodes.values(), *graph.edges.values()]:
            name = rng.choice(["id", "state", "moves", "attributes", "source", "$x", "x", 1])
            data[name] = random_value(rng, 2)
    loaded = again(graph, path)
    assert facts(loaded) == facts(graph)
    assert moves(loaded) == moves(graph)


@pytest.mark.parametrize("seed", range(20))
def test_stand_ins_are_saved_as_what_they_stand_for(seed, path):
    graph = random_graph(random.Random(seed))
    bare = again(graph, path, classes=[])
    assert moves(again(bare, path)) == moves(graph)


def test_nested_states_and_awkward_names_stay_equal_and_distinct(path):
    states = [((0, 1), frozenset({2})), 1, *AWKWARD_TEXTS, 10**1500, 0, ()]
    assert list(again(chain(states), path)) == states


def test_an_edited_graph_comes_back_as_it_stands(path):
    graph = sg.explore(jugs())
    graph.remove_node((4, 0))
    graph.add_edge((0, 0), "new")
    graph.add_node("alone", when=datetime(2020, 1, 2, 3), day=date(2020, 1, 2))
    graph.edges[(0, 0), (0, 3)]["weight"] = 1.0
    loaded = again(graph, path)
    assert dict(loaded.nodes(data=True)) == dict(graph.nodes(data=True))
    assert list(loaded.edges(data=True)) == list(graph.edges(data=True))
    assert moves(loaded) == moves(graph)
    assert sg.analyze(loaded).to_dict() == sg.analyze(graph).to_dict()


def test_a_subgraph_without_the_start_has_none(path):
    graph = sg.explore(jugs())
    loaded = again(graph.subgraph(list(graph)[1:]), path)
    assert (len(loaded), loaded.start) == (13, None)


def test_an_empty_graph_comes_back_empty(path):
    assert len(again(sg.StateGraph(), path)) == 0


def test_any_networkx_graph_can_be_saved(path):
    graph = nx.MultiGraph([("a", "b", {"weight": 2}), ("a", "b", {"weight": 3})])
    graph.nodes["a"]["pos"] = (1, 2)
    loaded = again(graph, path)
    assert [move.cost for move in loaded.moves("b")] == [2, 3]
    assert loaded.nodes["a"]["pos"] == (1, 2)
    graph.add_edge("a", "b", colour="red")
    with pytest.raises(sg.FormatError, match="parallel edges from 'a' to 'b' differ"):
        sg.save(graph, path)


def test_solutions_of_a_loaded_graph_are_in_the_users_own_type(path):
    states = [np.array([[0, 1]]), np.array([[1, 0]], np.uint8)]
    last = sg.analyze(again(chain(states), path)).solution.states[-1]
    assert (last.dtype, last.tolist()) == (np.uint8, [[1, 0]])


def test_a_state_that_only_its_twin_can_hold_is_saved_as_that(path):
    assert list(again(chain([defaultdict(int, a=1), 2]), path)) == [{"a": 1}, 2]


def test_a_graph_of_classes_still_says_so(path):
    flips = [lambda s, i=i: [bit ^ (i == n) for n, bit in enumerate(s)] for i in range(3)]
    graph = sg.explore(sg.Problem([0, 0, 0], flips, [1, 1, 1], key=sorted))
    assert facts(again(graph, path)) == facts(graph)


def test_without_the_classes_states_keep_their_names(path):
    graph = chain([Point(1, 2), Boat(Side.LEFT, (1,)), Shelf([3])])
    point, boat, shelf = loaded = again(graph, path, classes=[])
    assert (point, point.y, repr(point)) == ((1, 2), 2, "Point(x=1, y=2)")
    assert (repr(boat), boat.side.value) == ("Boat(side=Side.LEFT, load=(1,))", "l")
    assert shelf.books == (3,)
    assert list(map(loaded.node, sg.analyze(loaded).solution.states)) == list(loaded)
    assert list(loaded) == list(sg.load(path)) == list(pickle.loads(pickle.dumps(loaded)))


def test_flags_and_int_enums_come_back_as_members(path):
    Door, Size = Flag("Door", "A B"), IntEnum("Size", "S M")
    states = [Door(0), Door.A | Door.B, Size.M]
    loaded = again(chain(states), path, classes=[Door, Size])
    assert all(a is b for a, b in zip(loaded, states, strict=True))


def test_a_dataclass_is_rebuilt_without_running_it(path):
    @dataclass(frozen=True)
    class Doubled:
        n: int
        note: str = field(default="", compare=False)

        def __post_init__(self):
            object.__setattr__(self, "n", 2 * self.n)
            object.__setattr__(self, "derived", -self.n)

    [state] = again(chain([Doubled(2, "x")]), path, classes=[Doubled])
    assert (type(state), state.n, state.note, state.derived) == (Doubled, 4, "x", -4)


@pytest.mark.parametrize(
    "other", [make_dataclass("Boat", ["mast"]), Enum("Side", "UP"), type("Point", (), {})]
)
def test_a_class_that_does_not_match_the_file_is_refused(other, path):
    with pytest.raises(sg.FormatError, match=f"its {other.__name__} is .* unlike the class passed"):
        again(chain([(Point(0, 0), Boat(Side.LEFT, ()))]), path, classes=[other])


def test_two_classes_of_one_name_are_not_merged(path):
    with pytest.raises(sg.FormatError, match="two classes are named Side"):
        sg.save(chain([Side.LEFT, Enum("Side", "LEFT").LEFT]), path)


def test_a_failed_save_leaves_the_old_file_whole(path):
    path.write_text("old")
    graph = chain([1, 2])
    graph.nodes[2]["handle"] = object()
    with pytest.raises(sg.FormatError, match=rf"cannot write .*{path.name}.*class object"):
        sg.save(graph, path)
    assert (path.read_text(), os.listdir(path.parent)) == ("old", [path.name])


def test_nesting_is_limited_alike_in_writing_and_reading(path):
    state = 0
    for _ in range(100):
        state = (state,)
    assert list(again(chain([state]), path)) == [state]
    with pytest.raises(sg.FormatError, match="more than 100 levels"):
        sg.save(chain([(state,)]), path)


@pytest.mark.slow
@pytest.mark.parametrize("name", ["listed-{}.json", "listed-{}.npz", "packed-{}.npz"])
@pytest.mark.parametrize("version", range(1, VERSION + 1))
def test_the_sample_of_every_version_opens(name, version):
    loaded = sg.load(SAMPLES / name.format(version), classes=CLASSES)
    graph = (packed_sample if "packed" in name else sample)(version)
    assert facts(loaded) == facts(graph)
    assert version < 3 or left_out(loaded) == left_out(graph) != {}


@pytest.mark.slow
@pytest.mark.parametrize("engine", ["python", "compiled"])
@pytest.mark.parametrize("problem", [hanoi(discs=7), sliding()], ids=["hanoi", "sliding"])
def test_npz_loads_as_an_editable_graph_of_packed_states(problem, engine, tmp_path):
    graph = sg.explore(problem, compact=True, engine=engine, max_states=2500)
    loaded = again(graph, tmp_path / "a.npz")
    assert not nx.is_frozen(loaded)
    assert isinstance(loaded._arrays.states, PackedStates)
    assert facts(loaded) == facts(graph) == facts(again(loaded, tmp_path / "b.npz"))


@pytest.mark.slow
@pytest.mark.parametrize(
    "make",
    [
        lambda n: n,
        lambda n: (n % 2 == 0, n // 2, 1),
        lambda n: (n, *range(30)),
        lambda n: {"at": Point(n // 40, n % 40), "boat": Boat(Side.LEFT, ("a",))},
        lambda n: Shelf([n, None]),
        lambda n: (n, 1.0 if n % 2 else 1),
        lambda n: (n,) * (1 + n % 2),
        lambda n: [n] if n % 2 else (n,),
        lambda n: {"a": n, "b": 0} if n % 2 else {"b": 0, "a": n},
    ],
)
def test_many_states_keep_their_types_whether_or_not_they_pack(make, tmp_path):
    graph, path = chain([make(n) for n in range(1001)]), tmp_path / "a.npz"
    assert facts(again(graph, path)) == facts(graph)
    bare = sg.load(path)
    assert all(node in bare for node in bare)
    assert list(again(bare, path)) == list(again(bare, tmp_path / "b.json")) == list(graph)


@pytest.mark.parametrize("size", [2, 3, 4, 5, 9, 40])
def test_rows_whose_packing_grew_during_the_run_come_back_the_same(size, path):
    rules = {
        "count": lambda s: [s[0] + 1, s[1], s[2]] if s[0] < size else None,
        "flag": lambda s: [s[0], s[0] > 2, Side.RIGHT],
    }
    graph = sg.explore(sg.Problem([0, 0, Side.LEFT], rules), compact=True, engine="compiled")
    assert facts(again(graph, path)) == facts(graph)


def test_networkx_reads_our_json(tmp_path):
    graph = chain([1, "1", (0, frozenset({2}))])
    graph.nodes[1]["pos"] = [0.5, float("nan")]
    sg.save(graph, tmp_path / "a.json")
    data = json.loads((tmp_path / "a.json").read_text(), parse_constant=pytest.fail)
    theirs = nx.node_link_graph(data, edges="edges")
    assert list(theirs.edges(data="weight")) == [("1 (int)", "1", 1), ("1", "(0, {2})", 1)]


def test_we_read_the_json_of_networkx_and_of_d3(tmp_path):
    theirs = nx.Graph([((0, 1), "b", {"weight": 2})])
    path = written(tmp_path, "a.json", json.dumps(nx.node_link_data(theirs, edges="links")))
    assert moves(sg.load(path)) == [((0, 1), "b", "b", 2), ("b", "(0, 1)", (0, 1), 2)]
    d3 = '{"nodes": [{"name": "a"}, {"name": "b"}], "links": [{"source": 0, "target": 1}]}'
    graph = sg.load(written(tmp_path, "b.json", d3))
    assert list(graph.edges) == [("a", "b"), ("b", "a")]


@pytest.mark.slow
def test_files_do_not_depend_on_the_hash_seed(tmp_path):
    script = (
        "import stategraph as sg, stategraph.formats, sys\n"
        "problem = sg.Problem(frozenset('abcd'), {'drop': lambda s: s - {min(s, default=0)}})\n"
        "for end in sg.formats.WRITABLE: sg.save(problem, sys.argv[1] + end)"
    )
    for seed in "12":
        command = [sys.executable, "-c", script, str(tmp_path / seed)]
        subprocess.run(command, env=os.environ | {"PYTHONHASHSEED": seed}, check=True)
    first, second = ([p.read_bytes() for p in sorted(tmp_path.glob(f"{s}.*"))] for s in "12")
    assert len(first) == 8 and first == second


def test_a_deque_keeps_its_maxlen(path):
    graph = chain([deque([1], 2), deque([1, 2]), deque(maxlen=0)])
    graph.graph["recent"] = deque("ab", 2)
    loaded = again(graph, path)
    assert [state.maxlen for state in sg.analyze(loaded).solution.states] == [2, None, 0]
    assert loaded.graph["recent"].maxlen == 2
