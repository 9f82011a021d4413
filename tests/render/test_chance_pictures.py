import math
import pickle
from fractions import Fraction

import networkx as nx
import pytest
from matplotlib.figure import Figure
from picture_tools import ORANGE

import stategraph as sg
from stategraph.puzzles import grid_world
from stategraph.render.layout.marks import Line, Raster, Text
from stategraph.render.style.text import short_value

EITHER = sg.Chance({"cool": 0.5, "warm": 0.5})
RACING = {
    "cool": [("slow", "cool", 1), ("fast", EITHER, 2)],
    "warm": [("slow", EITHER, 1), ("fast", "burnt", -10)],
    "burnt": [],
}
WAYS = {0: (-1, 0), 1: (0, 1), 2: (1, 0), 3: (0, -1)}  # as in FrozenLake, with row 0 on top


def racing():
    return sg.Problem("cool", successors=lambda state: RACING[state])


def ruin():
    def bet(n):
        return sg.Chance({n + 1: Fraction(1, 3), n - 1: Fraction(2, 3)}) if 0 < n < 3 else None

    return sg.Problem(1, [bet], goal=3)


def lake(side=4, holes=(5, 7, 11, 12)):
    def after(state, action):
        across, down = WAYS[action % 4]
        row = min(max(state // side + down, 0), side - 1)
        return row * side + min(max(state % side + across, 0), side - 1)

    def moves(state):
        for action in () if state in holes else WAYS:
            yield action, sg.Chance.uniform(after(state, action + turn) for turn in (-1, 0, 1)), 1

    return sg.Problem(0, successors=moves, goal=side**2 - 1)


def picture(thing, **options):
    return sg.draw(thing, **options)._picture()


def arrows(thing, color=None, **options):
    """Each as (source, words, target), or only those of one colour. A dot is a full stop."""
    scene = picture(thing, **options).scene
    names = [scene.show(node) or "." for node in range(len(scene))]
    moves = zip(scene.moves.sources, scene.moves.labels, scene.moves.targets, strict=True)
    return sorted(
        (names[source], scene.table[label].action, names[target])
        for move, (source, label, target) in enumerate(moves)
        if color in (None, scene.move_style(move).color)
    )


def on_grid(thing, **options):
    """The ways of the arrows, and the words, both in reading order."""
    marks = picture(thing, view="grid", **options).layout.marks

    def place(middle):
        return -round(middle.imag, 1), middle.real

    lines = [x.points for x in marks if isinstance(x, Line) and x.arrowhead]
    signs = {1: ">", -1: "<", 1j: "^", -1j: "v"}
    lines.sort(key=lambda ends: place(sum(ends) / 2))
    ways = "".join(signs[(end - start) / abs(end - start)] for start, end in lines)
    texts = [x for x in marks if isinstance(x, Text) and not x.bold]
    return ways, [
        x.words for x in sorted(texts, key=lambda x: (-x.middle.imag // 58, x.middle.real))
    ]


@pytest.mark.parametrize(
    ("value", "text"),
    [
        (Fraction(1, 6), "1/6"),
        (0.1 + 0.2, "0.3"),
        (0.66027, "0.660"),
        (0.99996, "0.99996"),
        (1 - 1e-16, "≈1"),
        (1 - Fraction(1, 10**40), "≈1"),
        (1e-9, "1e-9"),
        (Fraction(1, 10**400), "1e-400"),
        (999.97, "1000"),
        (1572862.3, "1572862"),
        (-math.inf, "-∞"),
    ],
)
def test_a_short_value_never_passes_for_0_or_1(value, text):
    assert short_value(value) == text


def test_a_chain_has_probabilities_and_no_solution():
    assert arrows(ruin()) == [
        ("1", "1/3", "2"),
        ("1", "2/3", "0"),
        ("2", "1/3", "3"),
        ("2", "2/3", "1"),
    ]
    assert ORANGE not in sg.draw(ruin()).dot
    assert picture(ruin(), view="points").caption.coloring.title == "depth"


def test_only_a_certain_move_reads_1():
    chain = nx.DiGraph()
    chain.add_weighted_edges_from([(0, 0, 1.0), (0, 1, 1e-20), (1, 1, 1)], weight="probability")
    assert arrows(chain) == [("0", "1e-20", "1"), ("0", "≈1", "0"), ("1", "1", "1")]


def test_equal_probabilities_both_ways_are_two_arrows():
    flip = sg.Problem(0, {"toss": lambda _: sg.Chance.uniform([0, 1])})
    assert len(picture(flip).layout.labels.arrows) == 4


def test_the_markov_theme_names_rates_only_if_two_would_be_taken_for_one():
    def race(second):
        moves = [("a", sg.Rates({1: 2})), ("b", sg.Rates({second: 2}))]
        return sg.Problem(0, successors=lambda n: [] if n else moves)

    assert arrows(race(2)) == [("0", "a: 2", "1"), ("0", "b: 2", "2")]
    assert arrows(race(2), theme="markov") == [("0", "2", "1"), ("0", "2", "2")]
    assert arrows(race(1), theme="markov") == [("0", "a: 2", "1"), ("0", "b: 2", "1")]


@pytest.mark.parametrize(
    "options",
    [{}, {"theme": "markov"}, {"layout": {"cool": (0, 0), "warm": (1, 0), "burnt": (2, 0)}}],
)
def test_a_decided_move_passes_a_dot_unless_it_is_certain(options):
    assert arrows(racing(), **options) == [
        *[(".", "0.5", "cool")] * 2,
        *[(".", "0.5", "warm")] * 2,
        ("cool", "fast (2)", "."),
        ("cool", "slow (1)", "cool"),
        ("warm", "fast (-10)", "burnt"),
        ("warm", "slow (1)", "."),
    ]


def test_costs_that_differ_stand_at_the_outcomes():
    moves = [("stay", 0), ("go", sg.Chance([(0.25, 1, 5), (0.75, 2, 0)]))]
    found = arrows(sg.Problem(0, successors=lambda n: [] if n else moves))
    assert found[:3] == [(".", "0.25 (5)", "1"), (".", "0.75 (0)", "2"), ("0", "go", ".")]


def test_points_and_crowded_pictures_have_no_dots():
    assert len(picture(racing(), view="points").scene) == 3
    assert ("(1, 1)", "up: 4/5 (-1/25)", "(1, 2)") in arrows(grid_world(), labels=False)


def test_a_part_keeps_the_dot_of_a_move_whose_other_outcome_is_left_out():
    found = arrows(racing(), around="burnt", radius=1)
    assert found == [
        (".", "0.5", "warm"),
        ("warm", "fast (-10)", "burnt"),
        ("warm", "slow (1)", "."),
    ]


def test_style_functions_see_only_states_and_their_moves():
    seen = []
    options = {
        "node_style": seen.append,
        "group": len,
        "edge_style": lambda move: {"color": "red"} if move.cost == 2 else None,
    }
    red = arrows(racing(), "#ff0000", **options)
    assert red == [(".", "0.5", "cool"), (".", "0.5", "warm"), ("cool", "fast (2)", ".")]
    assert seen == ["cool", "warm", "burnt"]


def test_a_result_has_its_values_and_its_policy_in_each_writer():
    best = sg.expected_reward(racing(), discount=0.9)
    marked = [words for source, words, _ in arrows(best, ORANGE) if source != "."]
    assert marked == ["fast (2)", "slow (1)"]
    diagram = sg.draw(best)
    for source in diagram.dot, diagram.tikz, diagram.mermaid.replace("#46;", "."):
        assert "14.5" in source
        assert "The expected reward is 15.5 at the start." in source


def test_with_steps_the_policy_is_that_of_the_first_step():
    last = sg.expected_reward(racing(), steps=1, policy="worst")
    assert arrows(last, ORANGE) == [("cool", "slow (1)", "cool"), ("warm", "fast (-10)", "burnt")]
    assert "with 1 step left" in sg.draw(last).dot


def test_negative_costs_have_no_solution_but_may_have_a_policy():
    problem = sg.Problem(0, successors=lambda n: [] if n else [("a", 1, -2), ("b", 2, 3)], goal=2)
    assert ORANGE not in sg.draw(problem).dot
    assert arrows(problem, ORANGE, policy={0: "a"}) == [("0", "a", "1")]


def test_a_mapping_colours_infinite_and_missing_values_apart():
    values = {0: math.inf, 1: Fraction(1, 2), 2: 2}
    coloring = picture(ruin(), color=values).caption.coloring
    assert coloring.scale == ("0.5", "2")
    assert [name for _, name in coloring.used_names()] == ["∞", "none"]
    shares = picture(ruin(), color=sg.long_run(ruin())).caption.coloring
    assert (shares.title, shares.scale, shares.used_names()) == ("probability", ("0", "0.8571"), [])


@pytest.mark.parametrize("exact", [False, True])
def test_the_figure_of_russell_and_norvig(exact):
    ways, words = on_grid(sg.expected_reward(grid_world(), exact=exact))
    assert ways == ">>>^^^<<<"
    assert " ".join(words) == "0.812 0.868 0.918 +1 0.762 0.660 -1 0.705 0.655 0.611 0.388"


def test_an_arrow_points_into_the_wall_that_a_careful_policy_aims_at():
    ways, _ = on_grid(sg.expected_reward(grid_world(step_reward=-0.01)))
    assert ways == ">>>^<^<<v"


def test_a_policy_alone_has_its_arrows_and_no_numbers():
    assert on_grid(grid_world(), policy={(1, 1): "left", (1, 3): "up"}) == ("^<", [])


def test_on_ice_an_arrow_points_between_the_slips():
    best = sg.reach_probability(lake())
    ways, _ = on_grid(best, layout=lambda n: (n % 4, n // 4))
    assert ways == "".join("<v>^"[int(best.policy[n])] for n in sorted(best.policy))


def test_a_state_with_no_cell_is_named_and_two_exits_have_no_wall_between_them():
    moves = {0: [("go", sg.Chance.uniform([1, 2]))], 1: [("exit", "end")], 2: [("exit", "end")]}
    problem = sg.Problem(0, successors=lambda state: moves.get(state, []))
    assert (
        "Not on the map: 'end'."
        in picture(problem, view="grid", layout=lambda n: (n + 1, 0)).caption.sentences
    )
    marks = picture(sg.expected_reward(grid_world()), view="grid").layout.marks
    assert all(mark.arrowhead for mark in marks if isinstance(mark, Line))


def test_a_large_grid_has_its_arrows_in_its_image():
    def image(action):
        options = {"layout": lambda n: (n % 51, n // 51), "policy": lambda _: action}
        marks = picture(graph, view="grid", **options).layout.marks
        return next(mark.image for mark in marks if isinstance(mark, Raster))

    graph = sg.explore(lake(51, holes=()))
    assert image(0) != image(2)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"view": "solutions"}, "view='solutions' needs distances"),
        ({"color": "goal_distance"}, "color='goal_distance' needs distances"),
        ({"highlight": "solution"}, "highlight='solution' needs distances"),
        ({"policy": {1: "fold"}}, r"gives the action 'fold' for 1, whose actions are \['bet'\]"),
        ({"policy": "best"}, "policy must be a mapping or a function"),
        ({"policy": {"1": "bet"}}, "policy is a mapping that has none of the graph's states"),
        ({"color": {"1": 2}}, "color is a mapping that has none of the graph's states"),
        ({"policy": {1: "bet"}, "view": "layers"}, "takes no policy"),
        ({"view": "grid"}, "needs a layout"),
    ],
)
def test_what_cannot_be_drawn_is_refused_by_name(options, message):
    with pytest.raises(sg.RenderError, match=message):
        sg.draw(ruin(), **options)


def test_a_result_takes_no_second_policy_and_needs_its_graph():
    result = sg.reach_probability(ruin())
    with pytest.raises(sg.RenderError, match="its own policy"):
        sg.draw(result, policy={1: "bet"})
    with pytest.raises(sg.RenderError, match="has lost its graph"):
        sg.draw(pickle.loads(pickle.dumps(result)))


def lines_of(problem, **options):
    ax = sg.plot(problem, "distribution", ax=Figure().subplots(), **options)
    names = [text.get_text() for text in ax.get_legend().get_texts()]
    return dict(zip(names, ax.lines, strict=True))


def test_the_plot_of_a_distribution_sums_the_unlikely_states():
    walk = sg.Problem(0, {"step": lambda n: sg.Chance.uniform([n - 1, n + 1])})
    lines = lines_of(walk, steps=4)
    assert list(lines["0"].get_ydata()) == [1, 0, 0.5, 0, 0.375]
    assert list(lines)[-1] == "3 others"
    assert sum(line.get_ydata() for line in lines.values()) == pytest.approx([1] * 5)


def test_the_plot_of_a_distribution_in_time():
    decay = sg.Problem("_$a$", {"decay": lambda s: None if s == "b" else sg.Rates({"b": 2})})
    times, shares = lines_of(decay, time=1.5)["_$a$"].get_data()
    assert times[-1] == 1.5
    assert shares == pytest.approx([math.exp(-2 * time) for time in times])


def test_only_a_distribution_takes_steps():
    with pytest.raises(ValueError, match="steps applies only to a plot of the distribution"):
        sg.plot(ruin(), "layers", steps=3)
