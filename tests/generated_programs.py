"""Random programs, over every kind of state that compiles and much that must not.

In a template, ``<int>`` stands for a random expression of that sort.
"""

import re

PRELUDE = """
import copy, functools, itertools, math, operator
from collections import Counter, defaultdict, deque, namedtuple
from dataclasses import dataclass, replace
from enum import Enum
from fractions import Fraction
import numpy as np
from stategraph import Problem, Rule

class Color(Enum):
    RED, GREEN, BLUE = range(3)
    def turned(self): return Color((self.value + 1) % 3)

Spot = namedtuple("Spot", "x y")

@dataclass(frozen=True)
class Piece:
    at: int
    name: str = "a"
    def moved(self, by=1, **more): return replace(self, at=(self.at + by) % 3, **more)
    @property
    def even(self): return self.at % 2 == 0

TABLE, ROWS = {0: "a", 1: None, 2: 5, "a": 1}, [[0, 2], [1], [], [2, 1, 0]]
NEAR = {0: {0, 8}, 1: frozenset([8, 0]), 2: frozenset([0, 8])}

def evens(items):
    for item in items:
        if item % 2 == 0: yield item
def both(first, *rest, last=0, **named):
    yield first
    yield from rest
    yield last + len(named)
def place(items, wanted):
    try: return items.index(wanted)
    except ValueError: return -1
def depth(n): return 0 if n <= 0 else 1 + depth(n - 2)
"""
VARIABLES = {
    "i": ("int", ["0", "1", "2"]),
    "j": ("int", ["0", "3"]),
    "h": ("bits", ["5", "1 << 63", "(1 << 100) - 3", "-(1 << 61)"]),
    "b": ("bool", ["False", "True"]),
    "o": ("any", ["None", "0", "'a'"]),
    "e": ("color", ["Color.RED"]),
    "k": ("piece", ["Piece(0)"]),
    "w": ("str", ["'abca'", "'aa.b'"]),
    "v": ("str", ["''", "'ab'"]),
    "t": ("tuple", ["(0, 1, 2)", "(1, 0, 0, 2, 3)"]),
    "u": ("tuple", ["()", "(2,)"]),
    "l": ("list", ["[0, 1, 2]", "[1]"]),
    "g": ("grid", ["[[0, 1], [2, 0]]"]),
    "s": ("set", ["frozenset()", "frozenset({0, 8})"]),
    "m": ("pairs", ["{(0, 1)}", "set()"]),
    "d": ("dict", ["{'a': 0, 'b': 1}", "{0: 1}"]),
    "q": ("deque", ["deque([0, 1])"]),
    "a": ("array", ["np.array([[0, 1], [2, 3]])", "np.array([[1, 0], [0, 0]], np.int8)"]),
}
EXPRESSIONS = {
    "int": """
        0; 1; 2; 3; -1; <int> + <int>; <int> - <int>; <int> * <int>; <int> // 2; <int> % 3; -<int>
        7 // <int>; <int> % -3; <int> & <int>; <int> | 4; <int> ^ <int>; ~<int>; 1 << <int> % 5
        <int> >> 1; <int> ** 2; abs(<int>); min(<int>, <int>); max(<int>, <int>, 1); +<int>
        (<int>).bit_count(); (<int>).bit_length(); divmod(<int>, 3)[<bool>]; int(<bool>)
        <int> if <bool> else <int>; <int> or <int>; <bool> + <bool>; len(<str>); len(<ints>)
        len(<set>); len(<pairs>); len(<dict>); sum(<ints>); sum(<set>); max(<ints>, default=0)
        min(<set>, default=1); max(<ints>, key=lambda x: x % 2, default=0); (<tuple>)[<int>]
        (<list> + [0])[-1]; (<tuple>).count(<int>); (<str>).count(<str>); (<str>).find(<str>)
        (<str>).rfind('a', <int>); (<str>).find('a', <int>, <int>); place(<list>, <int>)
        place(<str>, <char>); (<grid>)[<int> % 2][<bool>]; (<dict>).get(<any>, 2); (<color>).value
        sum((<dict>).values()); sum(x * y for x, y in <pairs>); (<piece>).at; depth(<int> % 5)
        sum(x for x in <ints> if <bool>); next(evens(<ints>), 1); int((<array>).sum())
        ord(<char>) % 3
        int((<array>)[<int> % 2, 0]); int(np.count_nonzero(<array> > 0)); len(ROWS[<int> % 4])
        Spot(<int>, y=<int>).y; functools.reduce(operator.xor, <ints>, 0); Counter(<str>)['a']
        math.gcd(<int>, 6); round(<int> / 2); next(iter(NEAR[<int> % 3])); (<int> << 61) // 2**60
        (<bits>).bit_count(); (<bits>).bit_length(); bin(<bits>).count('1'); <bits> & 7; <bits> % 5
        (lambda x, y=<int>: x - y)(<int>); sum(n * x for n, x in enumerate(<ints>, 1))
    """,
    "bool": """
        True; <int> == <int>; <int> < <int>; <int> >= <int>; 0 <= <int> < 2; not <bool>; <int> != 1
        <bool> and <bool>; <bool> or <bool>; <any> == <any>; <any> is None; <any> is not True
        <str> == <str>; <str> < <str>; <tuple> == <tuple>; <tuple> <= <tuple>; <list> != <list>
        <list> > <list>; <list> == <tuple>; <int> in <ints>; <any> in <tuple>; <str> in <str>
        <int> in <set>; (<int>, <int>) in <pairs>; <any> not in <dict>; <int> in range(<int>)
        <set> <= <set>; <set> > <set>; <set> == <set>; (<set>).isdisjoint(<ints>); bool(<any>)
        bool(<str>); not <list>; not <set>; any(x > <int> for x in <ints>); all(<ints>)
        all(x % 2 for x in <set>); any(x == y for x, y in <pairs>); <color> is Color.RED
        <color> == <color>; <piece> == <piece>; (<piece>).even; isinstance(<any>, int)
        type(<any>) is str; (<str>).startswith(<str>, <int>); (<str>).endswith(('a', <str>))
        bool((<array> >= <int>).all()); np.array_equal(<array>, <array>); <dict> == <dict>
        <bits> == <bits>; <bits> < <bits>; <bits> >= <int>; not <bits>; <bits> in (1 << 63, 5)
        <grid> == <grid>; <any> == 1.0; <int> in evens(<ints>); (<char>).isalpha()
    """,
    "any": """
        None; <int>; <bool>; <char>; <color>; TABLE.get(<int>); TABLE.get(<any>, 0); <any> or <any>
        <any> if <bool> else <any>; (<int>, <bool>); (None, 'b', 1)[<int> % 3]; <int> / 2; <piece>
    """,
    "bits": """
        <int>; 1 << <int> * 29 % 130; <bits> | <bits>; <bits> & <bits>
        <bits> ^ 1 << <int> * 31 % 99
        ~<bits>; -<bits>; <bits> & -<bits>; <bits> >> <int> * 23 % 70; (<bits> << 61) % 2**125
        <bits> << <int> % 3 & 2**120 - 1; <bits> & <bits> - 1; (<bits> >> 1) + (<bits> >> 2)
        max(<bits>, <bits>); (0, 1 << 70, 3)[<int> % 3]; <bits> if <bool> else 2**64
    """,
    "color": "Color.BLUE; (<color>).turned(); Color(<int> % 3); list(Color)[<int> % 3]",
    "piece": "Piece(<int> % 3); (<piece>).moved(); (<piece>).moved(by=<int>, name=<char>)",
    "char": "'a'; 'b'; '.'; 'ab.'[<int> % 3]; (<str> + 'a')[0]; ('b' + <str>)[-1]",
    "str": """
        <char>; 'ab'; ''; <str> + <str>; (<str>)[<int>:]; (<str>)[:<int>]; (<str>)[::-1]; <char> * 2
        (<str>).replace(<char>, <char>); (<str>).replace('ab', <str>, 1); ''.join(sorted(<str>))
        '.'.join(reversed(<str>)); (<str>).strip('a'); (<str>).rstrip(<char>); f'{i}{w[:1]}'
        ''.join(c if c != 'a' else <char> for c in <str>); min(<str>, <str>)
        (<str>).upper().lower()
        (<str>).split('.')[0]; (<str>).translate({97: 'b', 98: None}); str(<int>); f'{o!r:.2}'
        (<color>).name[:1]; '%d' % <int>
    """,
    "ints": """
        <tuple>; <list>; <tuple>; range(<int> % 4); range(<int> % 3, -1, -1); sorted(<set>)
        ROWS[<int> % 4]; NEAR[<int> % 3]; <deque>; <set>
    """,
    "tuple": """
        (<int>, <int>); <tuple> + (<int>,); (<tuple>)[1:] + (<tuple>)[:1]; (<tuple>)[<int>:]
        (<tuple>)[::-1]; tuple(<ints>); (*<ints>, <int>); tuple(sorted(<ints>)); (<int>,) * 2
        tuple(x for x in <ints> if x != <int>); tuple(map(abs, <ints>)); min(<tuple>, <tuple>)
        tuple(map(operator.add, <ints>, <ints>)); tuple(both(<int>, *<tuple>, last=<int>, z=0))
        max(itertools.combinations(<ints>, 2), default=()); tuple(itertools.chain(<ints>, [1]))
        tuple(itertools.islice(<ints>, <int> % 3, 4, 2)); tuple(itertools.accumulate(<ints>))
        tuple(itertools.compress(<ints>, <ints>)); max(itertools.permutations((<tuple>)[:3]))
        Spot(<int>, <int>)._replace(x=<int>); operator.itemgetter(1, 0)(<tuple> + (0, 1))
    """,
    "list": """
        [<int>]; list(<ints>); [x + 1 for x in <ints>]; [x for x in <ints> if x < <int>]
        (<list>)[:]
        <list> + <list>; sorted(<ints>, reverse=<bool>); sorted(<ints>, key=lambda x: x % 2)
        list(reversed(<list>)); [x - y for x, y in zip(<ints>, <ints>)]; list(filter(None, <ints>))
        (<array>)[0].tolist(); list((<dict>).values()); [y for row in <grid> for y in row]
        (<grid>)[<bool>]; [x for it in [reversed(<tuple>)] for _ in 'ab' for x in it]
    """,
    "grid": """
        [list(row) for row in zip(*<grid>)]; copy.deepcopy(<grid>); (<grid>)[::-1]; [[<int>, 0]] * 2
        [[(x + <int>) % 3 for x in row] for row in <grid>]; (<array>).tolist()
    """,
    "set": """
        frozenset({<int>}); <set> | {<int> % 9}; <set> - {<int>}; <set> ^ <set>; <set> & <set>
        frozenset(<ints>); frozenset(x // 2 for x in <set>); (<set>).union(<ints>); <set> | NEAR[1]
        frozenset(x for x, _ in <pairs>); frozenset(NEAR[<int> % 3])
        (<set>).difference(<ints>, [0])
    """,
    "pairs": """
        {(<int> % 3, <int> % 2)}; <pairs> | <pairs>; {(y, x) for x, y in <pairs>}; <pairs> - <pairs>
        set(enumerate(<tuple>)); (<pairs>).copy(); {(x % 2, y) for x in <set> for y in (0, 1)}
    """,
    "dict": """
        {**<dict>, 'a': <int> % 3}; dict(<dict>, b=<int> % 2); {<int> % 3: 1, 0: 2}; (<dict>).copy()
        {y % 3: n for n, y in enumerate(<ints>)}; {x: (y + 1) % 3 for x, y in (<dict>).items()}
        <dict> | {0: <int> % 2}; dict(Counter(<tuple>))
    """,
    "deque": "deque(<ints>); (<deque>).copy()",
    "array": """
        (<array> + <int>) % 3; (<array>).T; np.roll(<array>, <int>); (<array>)[::-1]; <array> * 100
        np.rot90(<array>); (<array>).copy(); np.where(<array> > 1, 0, <array>); abs(<array> - 2)
        np.array(<grid>); <array> ^ (<array> == 0); (<array> + (<array>).sum(axis=0)) % 2
    """,
}
CHANGES = {
    "i": "i += 1; i, j = j, i; i = min(i + 1, 3)",
    "l": """
        l.append(<int>); l.pop(); l[<int> % len(l)] = <int>; l.reverse(); l.sort(); l += <tuple>
        l.insert(<int>, 0); l.remove(<int>); del l[:1]; l[1:2] = <ints>; l.extend(evens(<tuple>))
        i = l.pop(0); l[0], l[-1] = l[-1], l[0]; alias = l\\nalias *= 2; j, *l = l + [0]
    """,
    "g": "g[<bool>][<int> % 2] = <int> % 3; g[0], g[1] = g[1], g[0]; g[0].reverse(); g[1] = g[0]",
    "m": "m.add((<int> % 2, 1)); m.discard((0, <int>)); m ^= <pairs>; m.remove((0, 1)); m.pop()",
    "d": """
        d['a'] = <int> % 3; d[<int> % 2] = 1; d.pop(0, 0); d['b'] += 1
        d.update(a=2); d.setdefault(1, 0)
    """,
    "q": "q.append(<int>); i = q.popleft(); q.rotate(<int>); q.appendleft(1); q.clear()",
    "a": "a[<int> % 2, <int> % 2] = <int> % 4; a[0] = a[1]; a[:, 0] ^= 1; a %= 2; a[a > 1] = 0",
    "w": "w = w[:i % 4] + <char> + w[i % 4 + 1:]; w = w[1:] + w[0]",
    "t": "t = t[:i % 3] + (<int> % 3,) + t[i % 3 + 1:]; t = t[1:] + t[:1]",
    "u": "u += (<int> % 2,); u = u[:-1]",
}
BLOCKS = [
    "if <bool>:\n{0}",
    "if <bool>:\n{0}\nelse:\n{1}",
    "if <bool>:\n  return None",
    "for x in tuple(<ints>)[:2]:\n  j = x\n{0}",
    "for x in <ints>:\n  if x == <int>:\n    break\n  j += x\nelse:\n{0}",
    "n = <int> % 3\nwhile n:\n  n -= 1\n{0}",
    "try:\n{0}\nexcept (LookupError, ValueError):\n{1}\nfinally:\n  b = not b",
    "match <tuple>:\n  case (0, x, *_):\n    i = x\n  case ():\n    i = 1",
]
# How the variables become a state, and how the state `z` gives them back.
HOLDERS = [
    ("", "({0},)", "{0}, = z"),
    ("", "[{0}]", "{0}, = z"),
    ("", "dict(zip('{1}', [{0}]))", "{0}, = z.values()"),
    ("State = namedtuple('State', '{0}')", "State({0})", "{0}, = z"),
    ("@dataclass\nclass State:\n{2}", "State({0})", "{0}, = {3},"),
    ("@dataclass(frozen=True)\nclass State:\n{2}", "State({0})", "{0}, = {3},"),
]


def _listed(text):
    return [part.strip().replace("\\n", "\n") for part in re.split("[;\n]", text) if part.strip()]


def _indented(text):
    return "\n".join("  " + line for line in text.splitlines())


class Writer:
    def __init__(self, rng):
        self.rng, self.kept = rng, rng.sample(sorted(VARIABLES), rng.randint(1, 4))
        prelude, self.pack, self.unpack = (
            part.format(
                ", ".join(self.kept),
                "".join(self.kept),
                "\n".join(f"  {name}: object" for name in self.kept),
                ", ".join(f"z.{name}" for name in self.kept),
            )
            for part in rng.choice(HOLDERS)
        )
        self.lines = [PRELUDE, prelude]
        self.starts = {name: rng.choice(values) for name, (_, values) in VARIABLES.items()}

    def filled(self, template, depth):
        return re.sub(r"<([a-z]+)>", lambda found: self.expression(found[1], depth), template)

    def expression(self, sort, depth):
        names = [name for name, (own, _) in VARIABLES.items() if own == sort]
        kept = [name for name in names if name in self.kept]
        if names and (depth <= 0 or self.rng.random() < (0.5 if kept else 0.1)):
            return self.rng.choice(kept or names)
        templates = _listed(EXPRESSIONS[sort])
        useful = [t for t in templates if any(f"<{VARIABLES[n][0]}>" in t for n in self.kept)]
        pool = useful if useful and self.rng.random() < 0.6 else templates
        return f"({self.filled(self.rng.choice(pool if depth >= 0 else templates[:2]), depth - 1)})"

    def statement(self, depth):
        rng = self.rng
        if depth and rng.random() < 0.4:
            inner = [_indented(self.statement(depth - 1)) for _ in range(2)]
            head, *rest = re.split(r"\{([01])\}", rng.choice(BLOCKS))
            parts = [inner[int(p)] if n % 2 == 0 else self.filled(p, 1) for n, p in enumerate(rest)]
            return self.filled(head, 1) + "".join(parts)
        name = rng.choice(self.kept)
        if name in CHANGES and rng.random() < 0.6:
            return self.filled(rng.choice(_listed(CHANGES[name])), 1)
        sort = VARIABLES[name][0]
        value = self.filled(rng.choice(_listed(EXPRESSIONS[sort])), rng.randint(0, 2))
        if sort in ("list", "grid", "pairs", "dict", "deque", "array") and rng.random() < 0.7:
            value = f"copy.deepcopy({value})" if sort != "pairs" else value
        return f"{name} = ({value}){' % 7' * (sort == 'int')}"

    def function(self, name, body, otherwise):
        """Most go on past an error, so that a program is seldom cut short by one."""
        used = [n for n in VARIABLES if n not in self.kept and re.search(rf"\b{n}\b", body)]
        head = [self.unpack, *(f"{n} = {self.starts[n]}" for n in used)]
        if self.rng.random() < 0.9:
            errors = "LookupError, ValueError, ZeroDivisionError"
            body = f"try:\n{_indented(body)}\nexcept ({errors}):\n  return {otherwise}"
        self.lines.append(f"def {name}(z):\n" + _indented("\n".join([*head, body])))
        return name

    def rule(self, number):
        body = [self.statement(2) for _ in range(self.rng.randint(1, 3))]
        sized = [name for name in self.kept if name in "wvtuldq"]
        body += [f"if len({name}) > 5: return None" for name in sized]
        return self.function(f"rule{number}", "\n".join([*body, f"return {self.pack}"]), None)

    def question(self, name, sort, chance, form="{}", otherwise=False):
        if self.rng.random() > chance:
            return None
        return self.function(name, "return " + form.format(self.expression(sort, 2)), otherwise)

    def state(self):
        values = (f"{name}={self.rng.choice(VARIABLES[name][1])}" for name in self.kept)
        return f"(lambda {', '.join(values)}: {self.pack})()"

    def successors(self, rules):
        action = self.question(
            "action", self.rng.choice(["str", "tuple", "color"]), 0.4, otherwise=()
        )
        move = f"({f'{action}(copy.deepcopy(z))' if action else 'str(n)'}, child, n % 3)"
        loop = f"for n, rule in enumerate([{', '.join(rules)}])"
        made = "(child := rule(copy.deepcopy(z))) is not None"
        body = self.rng.choice(
            [
                f"{loop}:\n  if {made}:\n    yield {move}",
                f"moves = []\n{loop}:\n  if {made}:\n    moves.append({move})\nreturn moves",
                f"return [{move} {loop} if {made}]",
                f"return {{f'r{{n}}': rule(copy.deepcopy(z)) {loop}}}",
            ]
        )
        self.lines.append(f"def successors(z):\n{_indented(body)}")
        return "successors=successors"

    def program(self):
        rng = self.rng
        rules = [self.rule(number) for number in range(rng.randint(1, 4))]
        if rng.random() < 0.4:
            moves = self.successors(rules)
        else:
            costs = ["1", "0.5", "Fraction(1, 3)"]
            made = [
                f"Rule('{rule}', {rule}, when={self.question(f'when_{rule}', 'bool', 0.2)}, cost="
                f"{self.question(f'cost_{rule}', 'int', 0.2, 'abs({})', 1) or rng.choice(costs)})"
                for rule in rules
            ]
            moves = f"rules=[{', '.join(made)}]"
        goal = self.question("goal", "bool", 0.4) or rng.choice([None, self.state()])
        start = self.state()
        forbid = self.question("forbidden", "bool", 0.2)
        forbid = forbid and f"lambda z: forbidden(z) and forbidden({start}) is False"
        key = self.function("key", f"return {', '.join(self.kept[::-1])},", 0)
        sort = rng.choice(["int", "str", "tuple", "any"])
        self.lines += [
            f"problem = Problem({start}, goal={goal}, forbid={forbid}, {moves},",
            f"  key={rng.choice([None, None, None, key])},",
            f"  heuristic={self.question('estimate', sort, 1)})",
            f"universe = {rng.choice([None, None, None, f'[{self.state()}, {self.state()}]'])}",
        ]
        return "\n".join(self.lines)
