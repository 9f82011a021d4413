"""Families of models with chance, each written twice: as rules, and in PRISM's language."""

from collections.abc import Callable
from itertools import product
from typing import NamedTuple

import stategraph as sg

WAYS = ("N", 0, 1), ("E", 1, 0), ("S", 0, -1), ("W", -1, 0)


class Model(NamedTuple):
    problem: sg.Problem
    ask: Callable[[sg.StateGraph], float]
    prism: str
    formula: str


def least_cost(graph: sg.StateGraph) -> float:
    return sg.expected_cost(graph).value


def best_chance(graph: sg.StateGraph) -> float:
    return sg.reach_probability(graph).value


def _program(
    kind: str, variables: list[str], commands: list[str], goal: str, cost: str = "true:1;"
):
    body = "\n".join([*variables, *commands])
    return f'{kind}\nmodule m\n{body}\nendmodule\nlabel "goal" = {goal};\nrewards\n{cost}\nendrewards\n'


def _either(*outcomes: tuple[object, str]) -> str:
    return " + ".join(f"{probability}:{update}" for probability, update in outcomes) + ";"


def grid(n: int) -> Model:
    """A square with scattered walls, on which a step slips to each side one time in ten."""

    def go(x, y, dx, dy):
        a, b = x + dx, y + dy
        return (a, b) if 0 <= a < n and 0 <= b < n and (3 * a + 5 * b) % 17 != 7 else (x, y)

    def moves(cell):
        x, y = cell
        for name, i, j in WAYS:
            ahead, left, right = go(x, y, i, j), go(x, y, j, i), go(x, y, -j, -i)
            yield name, sg.Chance([(0.8, ahead), (0.1, left), (0.1, right)])

    def update(dx, dy):
        name, by = ("x", dx) if dx else ("y", dy)
        is_free = f"{name}+{by}>=0 & {name}+{by}<{n} & mod(3*x+5*y+{17 + 3 * dx + 5 * dy},17)!=7"
        return f"({name}'=({is_free})?{name}+{by}:{name})"

    goal = f"x={n - 1} & y={n - 1}"
    commands = [
        f"[{name}] !({goal}) -> "
        + _either((0.8, update(i, j)), (0.1, update(j, i)), (0.1, update(-j, -i)))
        for name, i, j in WAYS
    ]
    variables = [f"{name}:[0..{n - 1}] init 0;" for name in "xy"]
    problem = sg.Problem((0, 0), successors=moves, goal=(n - 1, n - 1))
    return Model(
        problem, least_cost, _program("mdp", variables, commands, goal), 'Rmin=? [F "goal"]'
    )


def lake(n: int) -> Model:
    """FrozenLake, with holes from a formula."""

    def go(x, y, dx, dy):
        return min(max(x + dx, 0), n - 1), min(max(y + dy, 0), n - 1)

    def moves(cell):
        x, y = cell
        if (7 * x * x + 13 * y * y + 3 * x * y + x) % 101 < 95:
            for name, i, j in WAYS:
                yield name, sg.Chance.uniform([go(x, y, i, j), go(x, y, j, i), go(x, y, -j, -i)])

    def update(dx, dy):
        name, by = ("x", dx) if dx else ("y", dy)
        return "1/3", f"({name}'=min(max({name}+{by},0),{n - 1}))"

    goal = f"x={n - 1} & y={n - 1}"
    commands = [
        f"[{name}] !({goal}) & mod(7*x*x+13*y*y+3*x*y+x,101)<95 -> "
        + _either(update(i, j), update(j, i), update(-j, -i))
        for name, i, j in WAYS
    ]
    variables = [f"{name}:[0..{n - 1}] init 0;" for name in "xy"]
    problem = sg.Problem((0, 0), successors=moves, goal=(n - 1, n - 1))
    return Model(
        problem, best_chance, _program("mdp", variables, commands, goal), 'Pmax=? [F "goal"]'
    )


def pig(n: int) -> Model:
    """Solitaire Pig up to n points. A turn costs 1 at its first roll."""

    def moves(state):
        bank, pot = state
        rolls = [(1 / 6, (n, 0) if bank + pot + k >= n else (bank, pot + k)) for k in range(2, 7)]
        yield "roll", sg.Chance([(1 / 6, (bank, 0)), *rolls]), 0 if pot else 1
        if pot:
            yield "hold", (bank + pot, 0), 0

    rolls = [("1/6", f"(b'=b+p+{k}>={n}?{n}:b) & (p'=b+p+{k}>={n}?0:p+{k})") for k in range(2, 7)]
    commands = [
        f"[roll] b<{n} -> " + _either(("1/6", "(p'=0)"), *rolls),
        f"[hold] p>0 & b+p<{n} -> (b'=b+p) & (p'=0);",
    ]
    variables = [f"{name}:[0..{n}] init 0;" for name in "bp"]
    prism = _program("mdp", variables, commands, f"b={n}", "[roll] p=0:1;")
    problem = sg.Problem((0, 0), successors=moves, goal=(n, 0))
    return Model(problem, least_cost, prism, 'Rmin=? [F "goal"]')


def consensus(n: int, k: int = 2) -> Model:
    """Aspnes and Herlihy's shared coin, for n processes: the most steps that it can take."""
    flip, add, subtract, look, heads, tails = range(6)
    edge = k * n

    def moves(state):
        total = state[n]
        for i in range(n):
            left, right = state[:i], state[i + 1 : n]
            if state[i] == flip:
                sides = (*left, add, *right, total), (*left, subtract, *right, total)
                yield i, sg.Chance([(0.5, sides[0]), (0.5, sides[1])]), 1
            elif state[i] in (add, subtract):
                yield i, (*left, look, *right, total + (1 if state[i] == add else -1)), 1
            elif state[i] == look:
                then = heads if total >= edge else tails if total <= -edge else flip
                yield i, (*left, then, *right, total), 1

    commands = []
    for i in range(n):
        commands += [
            f"[] s{i}={flip} -> " + _either((0.5, f"(s{i}'={add})"), (0.5, f"(s{i}'={subtract})")),
            f"[] s{i}={add} -> (s{i}'={look}) & (t'=t+1);",
            f"[] s{i}={subtract} -> (s{i}'={look}) & (t'=t-1);",
            f"[] s{i}={look} -> (s{i}'=t>={edge}?{heads}:(t<={-edge}?{tails}:{flip}));",
        ]
    variables = [f"s{i}:[0..5] init 0;" for i in range(n)]
    variables.append(f"t:[{-edge - n}..{edge + n}] init 0;")
    goal = " & ".join(f"s{i}>={heads}" for i in range(n))
    problem = sg.Problem((flip,) * n + (0,), successors=moves, goal=lambda s: min(s[:n]) >= heads)
    return Model(
        problem,
        lambda graph: sg.expected_cost(graph, policy="worst").value,
        _program("mdp", variables, commands, goal),
        'Rmax=? [F "goal"]',
    )


def herman(n: int) -> Model:
    """Herman's ring, from the start at which every process holds a token."""

    def moves(ring):
        options = [(0, 1) if ring[i] == ring[i - 1] else (ring[i - 1],) for i in range(n)]
        yield "step", sg.Chance.uniform(product(*options))

    def is_stable(ring):
        return sum(ring[i] == ring[i - 1] for i in range(n)) == 1

    modules = [
        f"module p{i}\nx{i}:[0..1] init 0;\n"
        f"[step] x{i}=x{(i - 1) % n} -> 0.5:(x{i}'=0) + 0.5:(x{i}'=1);\n"
        f"[step] x{i}!=x{(i - 1) % n} -> (x{i}'=x{(i - 1) % n});\nendmodule\n"
        for i in range(n)
    ]
    tokens = "+".join(f"(x{i}=x{(i - 1) % n}?1:0)" for i in range(n))
    prism = f'dtmc\n{"".join(modules)}label "goal" = {tokens}=1;\nrewards\ntrue:1;\nendrewards\n'
    problem = sg.Problem((0,) * n, successors=moves, goal=is_stable)
    return Model(problem, least_cost, prism, 'R=? [F "goal"]')


def ruin(n: int) -> Model:
    """The expected length of a gambler's play, who wins two bets in five."""

    def moves(cash):
        yield "bet", sg.Chance([(0.4, cash + 1), (0.6, cash - 1)])

    commands = [f"[] c>0 & c<{n} -> 0.4:(c'=c+1) + 0.6:(c'=c-1);"]
    prism = _program("dtmc", [f"c:[0..{n}] init {n // 2};"], commands, f"c=0 | c={n}")
    problem = sg.Problem(n // 2, successors=moves, goal=sg.AnyOf(0, n))
    return Model(problem, least_cost, prism, 'R=? [F "goal"]')


def tandem(c: int) -> Model:
    """Two queues in continuous time: the mean number of customers in the long run."""

    def moves(state):
        first, slow, second = state
        rates = []
        if first < c:
            rates.append((4.0 * c, (first + 1, slow, second)))
        if first and not slow:
            rates.append((0.2, (first, 1, second)))
        if first and second < c:
            rates.append((2.0 if slow else 1.8, (first - 1, 0, second + 1)))
        if second:
            rates.append((4.0, (first, slow, second - 1)))
        yield "race", sg.Rates(rates)

    def customers(graph):
        return sum(share * (state[0] + state[2]) for state, share in sg.long_run(graph).items())

    commands = [
        f"[] a<{c} -> {4 * c}:(a'=a+1);",
        "[] a>0 & s=0 -> 0.2:(s'=1);",
        f"[] a>0 & b<{c} -> (s=1?2:1.8):(a'=a-1) & (s'=0) & (b'=b+1);",
        "[] b>0 -> 4:(b'=b-1);",
    ]
    variables = [f"a:[0..{c}] init 0;", "s:[0..1] init 0;", f"b:[0..{c}] init 0;"]
    prism = _program("ctmc", variables, commands, "false", "true:a+b;")
    return Model(sg.Problem((0, 0, 0), successors=moves), customers, prism, "R=? [S]")


def cards(n: int) -> Model:
    """Collecting n cards, of which the k-th is k times as common as the first."""
    total = n * (n + 1) // 2

    def moves(owned):
        yield "buy", sg.Chance([((k + 1) / total, owned | 1 << k) for k in range(n)])

    goal = " & ".join(f"c{k}" for k in range(n))
    buy = _either(*((f"{k + 1}/{total}", f"(c{k}'=true)") for k in range(n)))
    variables = [f"c{k}:bool init false;" for k in range(n)]
    prism = _program("dtmc", variables, [f"[] !({goal}) -> {buy}"], goal)
    return Model(
        sg.Problem(0, successors=moves, goal=2**n - 1), least_cost, prism, 'R=? [F "goal"]'
    )


def server(n: int) -> Model:
    """One server picks which of three queues to serve, until all are empty."""
    arriving, served = (0.05, 0.1, 0.15), (0.7, 0.6, 0.5)

    def changed(queues, i, by):
        return (*queues[:i], min(queues[i] + by, n), *queues[i + 1 :])

    def moves(queues):
        arrivals = [(arriving[i], changed(queues, i, 1)) for i in range(3)]
        for i in range(3):
            if queues[i]:
                own = [(served[i], changed(queues, i, -1)), (0.7 - served[i], queues)]
                yield f"serve {i}", sg.Chance(arrivals + own)

    arrivals = [(arriving[i], f"(q{i}'=min(q{i}+1,{n}))") for i in range(3)]
    commands = [
        f"[] q{i}>0 -> "
        + _either(*arrivals, (served[i], f"(q{i}'=q{i}-1)"), (f"(0.7-{served[i]})", "true"))
        for i in range(3)
    ]
    variables = [f"q{i}:[0..{n}] init {n};" for i in range(3)]
    prism = _program("mdp", variables, commands, "q0+q1+q2=0")
    problem = sg.Problem((n, n, n), successors=moves, goal=(0, 0, 0))
    return Model(problem, least_cost, prism, 'Rmin=? [F "goal"]')


def duel(n: int) -> Model:
    """Two fighters with n points each. The first may strike hard, strike surely, or rest."""
    ways = ("hard", 0.4, 3, 0), ("sure", 0.9, 1, 0), ("rest", 0.5, 0, 3)

    def moves(state):
        own, other = state
        if own > 0:
            for name, odds, harm, healing in ways:
                after = min(own + healing, n), max(other - harm, 0)
                hit = (0.6 * odds, (max(after[0] - 2, 0), after[1])), (0.4 * odds, after)
                missed = (0.6 * (1 - odds), (max(own - 2, 0), other)), (0.4 * (1 - odds), state)
                yield name, sg.Chance([*hit, *missed])

    commands = [
        f"[{name}] a>0 & b>0 -> "
        + _either(
            (f"0.6*{odds}", f"(a'=max(min(a+{healing},{n})-2,0)) & (b'=max(b-{harm},0))"),
            (f"0.4*{odds}", f"(a'=min(a+{healing},{n})) & (b'=max(b-{harm},0))"),
            (f"0.6*(1-{odds})", "(a'=max(a-2,0))"),
            (f"0.4*(1-{odds})", "true"),
        )
        for name, odds, harm, healing in ways
    ]
    variables = [f"{name}:[0..{n}] init {n};" for name in "ab"]
    problem = sg.Problem((n, n), successors=moves, goal=lambda state: state[1] == 0)
    return Model(
        problem, best_chance, _program("mdp", variables, commands, "b=0"), 'Pmax=? [F "goal"]'
    )


FAMILIES: dict[Callable[[int], Model], tuple[int, ...]] = {
    grid: (100, 320, 1000),
    lake: (100, 320, 1000),
    pig: (150, 450, 1400),
    consensus: (4, 5, 6),
    herman: (13, 15),
    ruin: (10_000, 100_000, 1_000_000),
    tandem: (70, 220, 700),
    cards: (14, 17, 20),
    server: (21, 46, 99),
    duel: (100, 320, 1000),
}
"""With the sizes that give about ten thousand, a hundred thousand and a million states."""
