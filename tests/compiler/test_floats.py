"""Floats in registers and in rows. Every result must have CPython's own bits."""

import math
import random
from collections import Counter
from dataclasses import dataclass, field

import pytest
from both_engines import outcome

import stategraph as sg
from stategraph.compiler import routines
from stategraph.compiler.compiled import Compiled
from stategraph.compiler.machine import instructions as op
from stategraph.compiler.machine import libm
from stategraph.compiler.packing import Sample
from stategraph.compiler.refusal import Refusal
from stategraph.model.runner import Runner

EDGES = [0.0, -0.0, 1.0, -1.0, 2.0, 0.5, -2.5, 3.5, 5e-324, 1e-170, 2.0**53, -1e308, math.inf]
WHOLES = [0, 1, -3, 2**53, 2**53 + 1, -(2**61) - 1]
EXPRESSIONS = [
    *("x + y", "x - n", "x * y + x", "x / y", "n / 3", "7 / n", "x // y", "x % y", "n % y"),
    *("-x", "abs(x)", "x**2", "x**y", "n**0.5", "math.pow(n, y)", "math.sqrt(x)", "float(n)"),
    *("x < y", "x >= n", "x == n", "n != 2.0**53", "not x", "min(x, n)", "max(x, y, 0)"),
    *("int(x)", "round(x)", "math.floor(x)", "math.ceil(x)", "tuple(sorted([x, y, n]))"),
    *("math.hypot(x, y)", "math.hypot(n, 7, x)", "math.dist((x, n), [y, 1])"),
    *("math.sin(x) * math.cos(n)", "math.atan2(x, y)", "math.exp(x)", "math.log(x)"),
    *("math.radians(x)", "math.degrees(x)", "sum(z for z in (n, x, 0.1, y, 3, -x))"),
]


def ordinary(count):
    dice = random.Random(0)
    return [
        (dice.uniform(0, 9), dice.uniform(0.1, 9) * 10 ** dice.randint(-2, 1), dice.randint(1, 999))
        for _ in range(count)
    ]


def tried(expression):
    """It as a function of ``(x, y, n)``, which gives an exception's class."""
    source = f"""def function(state):
    x, y, n = state
    try:
        return {expression}
    except (ArithmeticError, ValueError, TypeError) as error:
        return type(error)"""
    namespace = {"math": math}
    exec(source, namespace)
    return namespace["function"]


def compile_for(states):
    known = [*states, *((0.0, 0.0, n) for n in WHOLES)]  # the last states set the cells' ranges
    sample = Sample(known, known[:])
    sample.codes.ambiguous = True  # as 1 and 1.0 would soon make them
    return Compiled(Runner(sg.Problem(states[0], [lambda state: None])), sample)


@pytest.mark.parametrize("expression", EXPRESSIONS)
def test_floats_are_cpythons_in_the_vm_and_in_machine_code(expression):
    function = tried(expression)
    dice = random.Random(expression)
    edges = [(x, y, dice.choice(WHOLES)) for x in EDGES for y in EDGES]
    states = ordinary(100) + [(-x, y, n) for x, y, n in ordinary(50)]
    # A NaN is refused, and so may be a number that needs several registers.
    states += [s for s in edges if "nan" not in repr(function(s))]
    states = [s for s in states if type(function(s)) is not int or abs(function(s)) < op.BIG]
    compiled = compile_for(states)
    rows = compiled.pack(states)
    wanted = [repr(function(state)) for state in states]
    assert list(map(repr, compiled.values(function, "it", rows))) == wanted
    compiled.program.translate(compiled.routine(function, "it", routines.evaluate), 1)
    assert list(map(repr, compiled.values(function, "it", rows))) == wanted


def misses(expression, states):
    """How often the machine stops, to work out an expression as an estimate."""
    compiled = compile_for(states)
    function = tried(expression)
    events = Counter()
    routine = compiled.routine(function, "it", routines.estimate_as_float)
    rows = compiled.pack(states)
    output = compiled.program.run(routine, rows, lambda e: events.update([e]) or compiled.learn(e))
    assert output.words.view(float).tolist() == list(map(function, states))
    return events[op.MISS]


@pytest.mark.parametrize(
    "expression",
    [
        "math.hypot(x, n) + math.dist((x, y), (n, 2)) + (x**2 + n**2) ** 0.5",
        "max(x, n) + (math.sqrt(2) - 1) * min(abs(y), n) + n / 7 + x % y + x // y + int(y)",
        "sum(math.sin(z) for z in (x, y, n) if z > 1)",
    ],
)
def test_the_usual_estimates_need_no_help_from_python(expression):
    assert misses(expression, ordinary(1000)) < 20


def test_python_stands_in_for_a_function_that_the_c_library_lacks():
    place = libm.FUNCTIONS.index(math.sin)
    address = libm.ADDRESSES[place]
    libm.ADDRESSES[place] = 0
    try:
        assert misses("math.sin(x)", ordinary(50)) > 40
    finally:
        libm.ADDRESSES[place] = address


def test_a_nan_is_refused():
    states = [*ordinary(20), (math.inf, math.inf, 0)]
    compiled = compile_for(states)
    with pytest.raises(Refusal, match="NaN"):
        compiled.values(tried("x - y < 0"), "it", compiled.pack(states))


@dataclass(frozen=True)
class Node:
    x: int
    y: int
    g: float = field(default=0, compare=False)


def walk(node):
    for dx, dy in (1, 0), (0, 1), (1, 1):
        if node.x < 25 and node.y < 25:
            g = node.g + math.hypot(dx * node.y, dy)
            yield f"{dx}{dy}", Node(node.x + dx, node.y + dy, g)


def drift(state):
    """It comes to 0.0 and to -0.0 late, and those are one state."""
    x, steps = state
    if steps < 400:
        yield "on", (x + 0.37, steps + 1)
    if steps == 399:
        yield "stop", (x * 0.0, 500)
        yield "turn", (x * -0.0, 500)


@pytest.mark.parametrize(
    "problem",
    [
        sg.Problem(Node(0, 0), successors=walk),
        sg.Problem((0.5, 0), successors=drift),
        sg.Problem((0, 0), successors=drift),
        sg.Problem(0.0, [lambda x: x + 0.25 if x < 99 else None], 50),
    ],
    ids=["a cost so far", "zeros", "a whole start", "a whole goal"],
)
def test_states_that_hold_floats(problem):
    assert outcome(problem, engine="compiled") == outcome(problem, engine="python")


@pytest.mark.parametrize("constant", [100.0, -1.0, -0.0, math.inf])
def test_a_rule_may_set_a_float_to_a_constant(constant):
    def moves(state):
        step, _ = state
        if step < 1500:
            yield "drive", (step + 1, step / 7 if step < 1499 else constant)

    problem = sg.Problem((0, 0.5), successors=moves)
    graph = sg.explore(problem, engine="compiled")
    assert repr(list(graph)[-1]) == repr((1500, constant))


@dataclass(frozen=True)
class Gauge:
    step: int
    level: float

    def __hash__(self):
        return hash(f"{self.step}: {self.level}")


def test_a_hash_of_text_tells_a_late_whole_number_from_its_float():
    def moves(gauge):
        if gauge.step < 3000:
            yield "on", Gauge(gauge.step + 1, gauge.step / 7)
        elif gauge.step == 3000:
            yield "whole", Gauge(3001, 1)
            yield "float", Gauge(3001, 1.0)

    problem = sg.Problem(Gauge(0, 0.5), successors=moves)
    assert len(sg.explore(problem, engine="python")) == 3003
    assert "tells equal states apart" in outcome(problem, engine="compiled")
