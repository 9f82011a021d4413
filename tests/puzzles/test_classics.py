from collections import Counter

import pytest

import stategraph as sg
from stategraph import puzzles
from stategraph.puzzles import blocks, hanoi, jugs, lights_out, pocket_cube, sliding


def layers(problem, **options):
    return sg.analyze(sg.explore(problem, compact=True, **options)).layers


@pytest.mark.parametrize(
    ("problem", "states", "edges"),
    [
        (puzzles.farmer(), 10, 20),
        (jugs(), 14, 50),
        (puzzles.romania(), 20, 46),
        (puzzles.missionaries(), 16, 34),
        (puzzles.pegs(), 3016, 10_306),
        (lights_out(3), 512, 512 * 9),
        (lights_out(4), 4096, 4096 * 16),
        (sliding(), 181_440, 483_840),
        *((hanoi(n), 3**n, 3 * (3**n - 1)) for n in range(1, 6)),
    ],
    ids=lambda value: getattr(value, "name", value),
)
def test_known_sizes(problem, states, edges):
    graph = sg.explore(problem, compact=True)
    assert (len(graph), graph.number_of_edges()) == (states, edges)


def test_the_layers_of_the_eight_puzzle():
    known = "1 2 4 8 16 20 39 62 116 152 286 396 748 1024 1893 2512 4485 5638 9529 10878 16993"
    known += " 17110 23952 20224 24047 15578 14560 6274 3910 760 221 2"
    assert list(layers(sliding())) == list(map(int, known.split()))


@pytest.mark.slow
@pytest.mark.parametrize(("columns", "states", "depth"), [(3, 360, 21), (5, 1_814_400, 55)])
def test_sliding_puzzles_of_two_rows(columns, states, depth):
    found = layers(sliding(2, columns))
    assert (sum(found), len(found) - 1) == (states, depth)


@pytest.mark.slow
def test_the_layers_of_the_pocket_cube():
    graph = sg.explore(pocket_cube(), compact=True)
    known = [1, 9, 54, 321, 1847, 9992, 50136, 227536, 870072, 1887748, 623800, 2644]
    assert Counter(graph._arrays.depth.tolist()) == dict(enumerate(known))
    assert (graph.engine, len(graph.goals)) == ("compiled", 1)


def test_a_turn_of_the_cube_is_clockwise():
    cube = pocket_cube("U")
    assert "".join(cube.show(cube.start).rows[2]) == "GGRRBBOO"


@pytest.mark.slow
def test_hanoi_with_three_and_four_pegs():
    assert [len(sg.bfs(hanoi(n)).solution) for n in range(1, 7)] == [1, 3, 7, 15, 31, 63]
    moves = [len(next(sg.solutions(hanoi(n, 4), optimal=True))) for n in range(1, 9)]
    assert moves == [1, 3, 5, 9, 13, 17, 25, 33]


@pytest.mark.slow
def test_the_blocks_world():
    sizes = [len(sg.explore(blocks(n), compact=True)) for n in range(1, 8)]
    assert sizes == [1, 3, 13, 73, 501, 4051, 37633]


@pytest.mark.parametrize("size", [(2, 2), (2, 3), (3, 2), (2, 4), (3, 3)])
def test_the_default_sliding_puzzle_of_any_size_can_be_solved(size):
    assert sg.search(sliding(*size), "astar").status == "solved"


@pytest.mark.parametrize(
    "start",
    ["123/405", "1 2 3\r\n4 _ 5\r\n", "1,2,3;4,0,5", [[1, 2, 3], [4, 0, 5]], ["123", "405"]],
)
def test_a_sliding_position_can_be_written_in_many_ways(start):
    problem = sliding(start=start)
    assert (problem.start, problem.name) == ((1, 2, 3, 4, 0, 5), "2x3 sliding puzzle")


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: sliding(start="123456788"), "each of 0 to 8 once"),
        (lambda: sliding(start="123450"), "give rows and columns"),
        (lambda: sliding(start="12/345"), "rows of 2 tiles"),
        (lambda: sliding(start="12x0"), "start"),
        (lambda: sliding(2, 2, goal="123456780"), "goal must hold"),
        (lambda: hanoi("three"), "discs must be a whole number"),
        (lambda: jugs((4, 0)), "each of sizes"),
        (lambda: jugs(goal=(1, 2, 3)), "one for each"),
        (lambda: blocks(start="AB A"), "each block once"),
        (lambda: blocks(goal="ABD"), "the start's blocks"),
        (lambda: lights_out(2, start="10/2."), "light 3"),
        (lambda: lights_out(start="1001"), "has 4 lights"),
        (lambda: pocket_cube("R L"), "turn 2"),
        (lambda: puzzles.pegs(empty=16), "from 1 to 15"),
        (lambda: puzzles.romania(goal="Bucarest"), "did you mean 'Bucharest'"),
        (lambda: puzzles.romania(start=["Arad"]), "the start"),
        (lambda: puzzles.klotski(metric="step"), "steps or slides"),
        (lambda: puzzles.sokoban(metric="push"), "moves or pushes"),
        (lambda: puzzles.sokoban(level=2), "not among the levels"),
        (lambda: puzzles.rush_hour("AA"), "36 characters"),
    ],
)
def test_a_malformed_puzzle_says_what_is_wrong(make, message):
    with pytest.raises(sg.ModelError, match=message) as caught:
        make()
    assert isinstance(caught.value, ValueError)
