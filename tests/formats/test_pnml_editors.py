"""What editors add to plain nets: special arcs, capacities, timings and subprocesses."""

import random

import pytest
from file_cases import written

import stategraph as sg


def load(folder, body, around=""):
    text = f'<pnml><net id="n">{body}</net>{around}</pnml>'
    return sg.load_pnml(written(folder, "net.xml", text))


def place(name, tokens=0, labels=""):
    marking = f"<initialMarking><text>{tokens}</text></initialMarking>"
    return f'<place id="{name}">{marking}{labels}</place>'


def arc(source, target, labels=""):
    return f'<arc source="{source}" target="{target}">{labels}</arc>'


def step(source, name, target, labels=""):
    transition = f'<transition id="{name}">{labels}</transition>'
    return transition + arc(source, name) + arc(name, target)


def firings(net, **options):
    graph = sg.explore(net, **options)
    return {
        (tuple(marking.values()), move.action, tuple(move.target.values()))
        for marking in graph
        for move in graph.moves(marking)
    }


def inscribed(form):
    return f"<inscription>{form}</inscription>"


TOKEN = "<value><token/></value>"
PAIR = f"<multiarc>{TOKEN}{TOKEN}</multiarc>"
TWO = inscribed("<text>2</text>")
# What is left of 0, 1 and 2 tokens in the place after a firing; None if nothing can fire
INHIBITS, INHIBITS_AT_TWO = [0, None, None], [0, 1, None]
READS, READS_TWO = [None, 1, 2], [None, None, 2]
RESETS = [0, 0, 0]


@pytest.mark.parametrize(
    ("special", "left"),
    [
        (arc("p", "t", inscribed("<value/>") + '<type value="inhibitor"/>'), INHIBITS),
        (arc("p", "t", "<arctype><text>inhibitor</text></arctype>"), INHIBITS),
        (arc("p", "t", TWO + '<type value="inhibitor"/>'), INHIBITS_AT_TWO),
        ('<arc source="p" target="t" type="inhibitor"/>', INHIBITS),
        ('<arc source="p" target="t" type="tapnInhibitor" weight="2"/>', INHIBITS_AT_TWO),
        ('<inhibitorArc source="p" target="t" inscription="[0,inf)"/>', INHIBITS),
        (
            arc("p", "t", inscribed(f"<inhibitor><annotation>{PAIR}</annotation></inhibitor>")),
            INHIBITS_AT_TWO,
        ),
        (arc("p", "t", '<type value="test"/>'), READS),
        (arc("p", "t", TWO + "<arctype><text>read</text></arctype>"), READS_TWO),
        (arc("p", "t", inscribed(f"<test>{PAIR}</test>")), READS_TWO),
        (arc("p", "t", "<arctype><text>reset</text></arctype>"), RESETS),
        (arc("t", "p", "<type><text>reset</text></type>"), RESETS),
        (arc("p", "t", inscribed("<flush>all</flush>")), RESETS),
    ],
)
def test_special_arcs_as_each_editor_spells_them(special, left, tmp_path):
    net = load(tmp_path, place("p") + place("a", 1) + place("b") + step("a", "t", "b") + special)
    for tokens, after in enumerate(left):
        fired = set() if after is None else {((tokens, 1, 0), "t", (after, 0, 1))}
        assert firings(net.replace(start={"p": tokens, "a": 1, "b": 0})) == fired


def fired_by_the_book(marking, arcs, capacities):
    after = list(marking)
    for kind in "normal", "reset", "output":
        for _, p, weight in (each for each in arcs if each[0] == kind):
            after[p] = {"normal": after[p] - weight, "reset": 0, "output": after[p] + weight}[kind]
            if after[p] < 0:
                return None
    lacking = any(marking[p] < weight for kind, p, weight in arcs if kind == "read")
    inhibited = any(marking[p] >= weight for kind, p, weight in arcs if kind == "inhibitor")
    overfull = any(tokens > most for tokens, most in zip(after, capacities, strict=True))
    return None if lacking or inhibited or overfull else tuple(after)


@pytest.mark.parametrize("seed", range(20))
def test_random_nets_fire_by_the_book_in_both_engines(seed, tmp_path):
    pick = random.Random(seed)
    capacities = [pick.randint(1, 4) for _ in range(3)]
    start = tuple(pick.randint(0, most) for most in capacities)
    kinds = "normal", "normal", "output", "output", "output", "read", "inhibitor", "reset"
    transitions = {
        name: [(pick.choice(kinds), pick.randrange(3), pick.choice([1, 1, 2])) for _ in range(3)]
        for name in "stuvwxyz"
    }
    body = "".join(place(p, start[p], f"<capacity>{capacities[p]}</capacity>") for p in range(3))
    for name, arcs in transitions.items():
        body += f'<transition id="{name}"/>'
        for kind, p, weight in arcs:
            labels = inscribed(f"<text>{weight}</text>")
            if kind == "output":
                body += arc(name, p, labels)
            else:
                body += arc(p, name, f'{labels}<type value="{kind}"/>')

    reached = [start]
    expected = set()
    for marking in reached:
        for name, arcs in transitions.items():
            if after := fired_by_the_book(marking, arcs, capacities):
                expected.add((marking, name, after))
                reached += [after] * (after not in reached)
    net = load(tmp_path, body)
    assert firings(net, engine="python") == expected
    if seed < 4:
        assert firings(net, engine="compiled") == expected


def pipe(timed, priority=1, rate="0.5"):
    values = {"timed": timed, "priority": priority, "rate": rate}
    return "".join(f"<{name}><value>{value}</value></{name}>" for name, value in values.items())


def prom(**properties):
    listed = "".join(f'<property key="{k}">{value}</property>' for k, value in properties.items())
    return f'<toolspecific tool="StochasticPetriNet">{listed}</toolspecific>'


def race(folder, first, second):
    body = place("a", 1) + place("b") + step("a", "s", "b", first) + step("a", "t", "b", second)
    return load(folder, body + '<definition id="mu" expression="2e-3"/>')


@pytest.mark.parametrize(
    ("first", "second"),
    [
        (pipe("true"), pipe("true", priority=3, rate="mu")),
        (pipe("false", priority=2), pipe("false", priority=2)),
        (
            prom(distributionType="EXPONENTIAL"),
            prom(distributionType="UNIFORM", distributionParameters="0.0;9.0"),
        ),
    ],
)
def test_transitions_that_are_timed_alike_all_fire(first, second, tmp_path):
    assert firings(race(tmp_path, first, second)) == {((1, 0), name, (0, 1)) for name in "st"}


@pytest.mark.parametrize(
    ("first", "second", "said"),
    [
        (pipe("true"), pipe("false"), "'s' is timed and the transition 't' is immediate"),
        (pipe("false"), pipe("false", priority=2), "'t' is immediate with the priority '2'"),
        (prom(distributionType="EXPONENTIAL"), prom(distributionType="IMMEDIATE"), "immediate"),
        (prom(distributionType="UNIFORM", distributionParameters="0.5;9.0"), "", "'UNIFORM'"),
    ],
)
def test_a_timing_that_keeps_a_transition_from_firing_is_refused(first, second, said, tmp_path):
    with pytest.raises(sg.FormatError, match=said):
        race(tmp_path, first, second)


def test_a_net_as_tapaal_saves_it(tmp_path):
    dots = "<type><text>dot</text></type><hlinitialMarking><text>5'dot</text></hlinitialMarking>"
    body = f"""<place id="a" name="oil" initialMarking="5" invariant="&lt; inf">{dots}</place>
        <place id="b" name="gas" initialMarking="0" invariant="&lt; inf" displayName="true"/>
        <transition id="t" name="burn" urgent="false" distribution="constant" value="1.0"/>
        <arc source="a" target="t" type="timed" inscription="[0,inf)" weight="Batch"/>
        <arc source="t" target="b" type="normal" inscription="1" weight="2"/>"""
    around = '<constant name="Batch" value="3"/><feature isColored="false" isStochastic="false"/>'
    assert firings(load(tmp_path, body, around)) == {((5, 0), "burn", (2, 2))}
    for feature, said in ("isColored", "coloured tokens"), ("isStochastic", "a timing"):
        with pytest.raises(sg.FormatError, match=said):
            load(tmp_path, body, around.replace(f'{feature}="false"', f'{feature}="true"'))


def snakes(folder, token=TOKEN, taken="<variable>x</variable>", given="<variable>x</variable>"):
    item = f"<item>{token}<multiplicity>2</multiplicity></item>"
    marking = f"<initialMarking><multiset>{item}</multiset></initialMarking>"
    body = f'<place id="a"><type domain="universal"/>{marking}</place><place id="b"/>'
    body += '<transition id="t"/>' + arc("a", "t", inscribed(taken))
    return load(folder, body + arc("t", "b", inscribed(given)))


def test_black_tokens_as_snakes_saves_them(tmp_path):
    assert firings(snakes(tmp_path)) == {((2, 0), "t", (1, 1)), ((1, 1), "t", (0, 2))}


@pytest.mark.parametrize(
    ("change", "said"),
    [
        ({"token": '<value><object type="int">7</object></value>'}, "<value><object>"),
        ({"given": "<expression>x+1</expression>"}, "<expression>"),
        ({"given": "<flush>x</flush>"}, "a transition as its source"),
        ({"taken": "<flush>x</flush>"}, "the variable 'x'"),
        ({"taken": f"<multiarc><test>{TOKEN}</test></multiarc>"}, "<test>"),
        (
            {"taken": "<inhibitor><condition><expression>x</expression></condition></inhibitor>"},
            "a condition",
        ),
    ],
)
def test_data_in_a_net_from_snakes_is_refused(change, said, tmp_path):
    with pytest.raises(sg.FormatError, match=said):
        snakes(tmp_path, **change)


def subprocess(name, body):
    return f'<page id="{name}"><net>{body}</net></page>'


ORDER = place("in", 1) + place("out") + step("in", "sub", "out")


def test_a_subprocess_takes_the_place_of_its_transition(tmp_path):
    deeper = subprocess("send", place("mid") + place("out") + step("mid", "post", "out"))
    inner = place("in", 1) + place("mid") + place("out")
    inner += step("in", "pack", "mid") + step("mid", "send", "out") + deeper
    net = load(tmp_path, ORDER + subprocess("sub", inner))
    assert net.start == {"in": 1, "out": 0, "mid": 0}
    assert firings(net) == {((1, 0, 0), "pack", (0, 0, 1)), ((0, 0, 1), "post", (0, 1, 0))}


def test_a_subprocess_that_is_not_drawn_yet_stays_a_transition(tmp_path):
    net = load(tmp_path, ORDER + subprocess("sub", place("in") + place("out")))
    assert firings(net) == {((1, 0), "sub", (0, 1))}


def test_a_subprocess_that_does_not_fit_its_transition_is_refused(tmp_path):
    inner = place("in") + place("elsewhere") + step("in", "pack", "elsewhere")
    with pytest.raises(sg.FormatError, match="'sub' lacks a place"):
        load(tmp_path, ORDER + subprocess("sub", inner))
    with pytest.raises(sg.FormatError, match="a weight or a type, and a subprocess"):
        load(tmp_path, ORDER + arc("in", "sub", TWO) + subprocess("sub", inner))


def test_a_final_marking_on_the_places_is_the_goal(tmp_path):
    body = place("a", 1) + place("b", 0, "<finalMarking><text>1</text></finalMarking>")
    assert sg.bfs(load(tmp_path, body + step("a", "t", "b"))).solution.actions == ["t"]


def test_a_firing_that_changes_nothing_is_a_move(tmp_path):
    net = load(tmp_path, place("on", 1) + step("on", "serve", "on"))
    assert firings(net) == {((1,), "serve", (1,))}
    assert not sg.analyze(net).unused_rules


def test_load_says_what_reads_a_net(tmp_path):
    with pytest.raises(sg.FormatError, match="load_pnml"):
        sg.load(written(tmp_path, "net.xml", "<pnml/>"))
