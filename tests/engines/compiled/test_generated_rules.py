"""Both engines on random programs, over every shape of state and kind of cell."""

import os
import random

import pytest
from both_engines import outcome

import stategraph as sg

PRELUDE = """
from collections import namedtuple
from dataclasses import dataclass
from enum import Enum
from fractions import Fraction

Color = Enum("Color", "RED GREEN BLUE")
Pair = namedtuple("Pair", "head tail")

@dataclass
class Loose:
    head: object
    tail: list

@dataclass(frozen=True)
class Fixed:
    head: object
    tail: tuple
"""
# How a list of cells `c` becomes a state, and how the state `s` gives them back.
SHAPES = [
    ("tuple(c)", "list(s)"),
    ("list(c)", "s"),
    ("Pair(c[0], tuple(c[1:]))", "[s.head, *s.tail]"),
    ("{'head': c[0], 'tail': c[1:]}", "[s['head']] + s['tail']"),
    ("Loose(c[0], c[1:])", "[s.head, *s.tail]"),
    ("Fixed(c[0], tuple(c[1:]))", "[s.head, *s.tail]"),
    ("[(c[0],), [tuple(c[1:])]]", "[*s[0], *s[1][0]]"),
]
VALUES = [
    ["0", "1", "2"],
    ["0", "1", "True", "False"],
    ["0", "1", "None", "'a'"],
    ["'a'", "'b'", "''"],
    ["Color.RED", "Color.GREEN", "None", "1"],
    [str(n) for n in range(-3, 40)],
]
CONDITIONS = [
    *("{a} == {v}", "{v} != {a}", "{a} == {b}", "{a} in ({v}, {b})", "{a} in {{{v}, {w}}}"),
    *("{a}", "not {a} and {b}", "{a} is None", "{a} is not None", "c[:2] == c[-2:]"),
    *("c.count({v}) > 1", "str({a}) < str({b})", "all(x != {v} for x in c[:3])", "{a} == 1.0"),
    *("len(set(c[:3])) == 2", "{a} == 99"),
]
CHANGES = [
    *("{a}, {b} = {b}, {a}", "{a} = {v}", "{a} = {b}", "c = c[1:] + c[:1]", "c.reverse()"),
    *("{a} = {a} == {b}", "{a} = {b} or {v}", "{a} = {{{v}: {w}}}.get({b}, {a})"),
    *("c[:3] = sorted(c[:3], key=repr)", "c[c.index({a}) - 1] = {v}", "{a} = not {a}"),
]
ARITHMETIC = ["{a} = ({a} + {b}) % 37", "{a} = max({a}, {b})", "{a} = abs({a} - 2) // 2"]


def program(rng):
    size, values = rng.choice([3, 4, 5, 23, 40]), rng.choice(VALUES)
    pack, unpack = rng.choice(SHAPES)
    changes = CHANGES + ARITHMETIC * (3 * (values[-1][-1].isdigit() and "None" not in values))

    def one_of(templates):
        a, b = (f"c[{rng.choice([0, 1, 2, -1, rng.randrange(size)])}]" for _ in "ab")
        return rng.choice(templates).format(a=a, b=b, v=rng.choice(values), w=rng.choice(values))

    def cells():
        return f"pack([{', '.join(rng.choices(values[: rng.choice([2, 99])], k=size))}])"

    def predicate():
        return f"lambda s: (lambda c: {one_of(CONDITIONS)} and {one_of(CONDITIONS)})({unpack})"

    lines, rules = [PRELUDE, f"def pack(c): return {pack}"], []
    for number in range(rng.randint(1, 5)):
        lines += [f"def rule{number}(s):", f"  c = {unpack}"]
        for _ in range(rng.randint(1, 3)):
            body = "return None" if rng.random() < 0.2 else one_of(changes)
            lines.append(f"  if {one_of([*CONDITIONS, *['True'] * 8])}: {body}")
        lines.append("  return pack(c)")
        cost = rng.choice(["1", "0.5", "Fraction(1, 3)", f"lambda s: len(str({unpack}[1]))"])
        when = rng.choice(["None", "None", predicate()])
        rules.append(f"Rule('r{number}', rule{number}, when={when}, cost={cost})")
    functions = ", ".join(f"rule{number}" for number in range(len(rules)))
    lines += [
        "def successors(s):",
        f"  for n, rule in enumerate([{functions}]):",
        f"    yield (n, {unpack}[0]) if n % 2 else 'even', rule(pack({unpack})), n",
    ]
    moves = rng.choice([f"rules=[{', '.join(rules)}]"] * 2 + ["successors=successors"])
    goal, forbid = rng.choice(["None", cells(), predicate()]), rng.choice(["None", predicate()])
    lines.append(f"problem = Problem({cells()}, goal={goal}, forbid={forbid}, {moves})")
    lines.append(f"universe = {rng.choice(['None', 'None', f'[{cells()}, {cells()}]'])}")
    return "\n".join(lines)


@pytest.mark.parametrize("batch", range(int(os.environ.get("STATEGRAPH_FUZZ", "10"))))
@pytest.mark.usefixtures("eager")
def test_both_engines_give_the_identical_graph(batch):
    compared = 0
    for seed in range(30 * batch, 30 * batch + 30):
        rng = random.Random(seed)
        source, made = program(rng), {"Problem": sg.Problem, "Rule": sg.Rule, "__name__": __name__}
        exec(source, made)
        options = {
            "max_states": rng.choice([1, 7, 60, 400, 400]),
            "max_depth": rng.choice([None, None, 0, 3]),
            "expand_goals": rng.random() < 0.7,
            "self_loops": rng.random() < 0.3,
            "universe": made["universe"],
        }
        wanted = outcome(made["problem"], engine="python", **options)
        assert outcome(made["problem"], **options) == wanted, source
        compiled = outcome(made["problem"], engine="compiled", compact=seed % 2, **options)
        assert compiled == wanted, source
        compared += not isinstance(wanted, str)
    assert compared >= 10  # the others have faults, which both must report alike
