"""Every builtin that compiles, called in every way that its overloads take, against CPython.

The calls are made from the compiler's own table, so whatever is added there is tested here.
"""

import inspect
import itertools
import operator
import os
import random
import sys
from collections import Counter, deque
from collections.abc import Iterator
from functools import cache
from inspect import Parameter

import numpy as np
import pytest
from argument_samples import NAMES, PLAIN, SAMPLES, STATES, WIDE, WITH_METHODS
from differential import compare

from stategraph.compiler.recording.values import Missing
from stategraph.compiler.refusal import Refusal
from stategraph.compiler.semantics import functions, operators, overloads
from stategraph.compiler.semantics.argument_types import names_in, names_of
from stategraph.compiler.semantics.overloads import IN_PLACE, OVERLOADS, PURE

pytestmark = pytest.mark.filterwarnings("ignore")

EFFORT = int(os.environ.get("STATEGRAPH_FUZZ", "10")) / 10
"""Below 1, that share of the builtins is tested. Above it, each is tested so many times over."""
ROUNDS = max(int(EFFORT), 1)
SYNTAX = {
    **{function: f"{{}} {symbol} {{}}" for symbol, function in operators.SYMBOLS.items()},
    **{function: f"{symbol}{{}}" for symbol, function in operators.UNARY_SYMBOLS.items()},
    **{
        IN_PLACE[function]: f"{{0}}; result {symbol}= {{1}}"
        for symbol, function in operators.SYMBOLS.items()
        if function in IN_PLACE
    },
    operator.getitem: "{}[{}]",
    operator.setitem: "None; {}[{}] = {}",
    operator.delitem: "None; del {}[{}]",
    operator.contains: "{1} in {0}",
    operator.is_: "{} is {}",
    functions.NAMED_REPLACE: "{}._replace",
    functions.NAMED_MAKE: "{}._make",
}
TAKE_WIDE = {
    *(*overloads.ORDERS, *overloads.EQUALITIES, *overloads.UNARY, abs, int, bool, min, max, divmod),
    *(operator.add, operator.sub, operator.and_, operator.or_, operator.xor, operator.rshift),
    *(operator.floordiv, operator.mod, operator.getitem, int.bit_count, int.bit_length),
}
CHANGEABLE = "list", "deque", "set", "dict", "Counter", "defaultdict", "array", "in any order"
"""How the text of a result begins if it is a container, or was an iterator."""
SMALL = {"int": ["n % 2", "n - 2", "2"], "numpy integer": ["np.int64(n % 2)"]}
RARE_CALLS = {
    "_in_table": ["((1, (2, 1)), (0, (0, 0)))", "(a, (b, n))"],
    "_by_own_method": ["Named(word)"],
    "_log": ["LOG", "'%s'", "t"],
}
"""Arguments for the overloads that random ones seldom come to."""
ON_LARGE_TABLES = {"_in_copy"}
"""These overloads take only a table that has been copied, as all are in `test_tables`."""
KEYWORDS = ["x", "axis", "k", "rank"]
"""For a parameter that takes any keyword."""


def name_of(builtin):
    owner = getattr(builtin, "__module__", None) or "method"
    return f"{owner.lstrip('_')}.{builtin.__qualname__}"


@cache
def owner_of(builtin):
    """The class of which it is a method, if it is one."""
    if builtin in vars(Counter).values():
        return Counter
    if builtin in vars(NAMES["Fraction"]).values():
        return NAMES["Fraction"]
    return getattr(builtin, "__objclass__", None)


def value_of(sample):
    a, b, n, t, word, pair, cell = STATES[0]
    return eval(sample, {**NAMES, **locals(), "log": [], "x0": ()})


CLASSES = {sample: type(value_of(sample)) for sample in SAMPLES["anything"]}


def ways_to_call(signature, rng):
    """Each is a list of arguments: their keyword or `None`, and the types that they may have."""
    choices = []
    for parameter in signature.parameters.values():
        types = sorted(names_in(parameter.annotation))
        by_place = [(None, types)]
        by_name = [(parameter.name, types)]
        ways = {
            Parameter.POSITIONAL_ONLY: [by_place],
            Parameter.POSITIONAL_OR_KEYWORD: [by_place, by_name],
            Parameter.KEYWORD_ONLY: [by_name],
            Parameter.VAR_POSITIONAL: [[], by_place, by_place * 2],
            Parameter.VAR_KEYWORD: [[], [(rng.choice(KEYWORDS), types)]],
        }[parameter.kind]
        choices.append([*ways, []] if parameter.default is not Parameter.empty else ways)
    for parts in itertools.product(*choices):
        # An argument can go by its place only if all those before it have.
        by_place = [bool(part) and part[0][0] is None for part in parts]
        if by_place == sorted(by_place, reverse=True):
            yield [argument for part in parts for argument in part]


@cache
def samples_for(builtin, place, name):
    if builtin is itertools.product and name in SMALL:  # or `repeat` makes millions of rows
        return SMALL[name]
    owner = owner_of(builtin) if place == 0 else None
    return [sample for sample in SAMPLES[name] if not owner or issubclass(CLASSES[sample], owner)]


def drawn(builtin, place, types, rng):
    pools = [samples for name in types if (samples := samples_for(builtin, place, name))]
    if types == ["anything"] and not (place == 0 and owner_of(builtin)):
        pools = [*pools, *pools, PLAIN, PLAIN, WITH_METHODS]
    if builtin in TAKE_WIDE and {"int", "anything"} & set(types):
        pools.append(WIDE)
    return rng.choice(rng.choice(pools))


@cache
def arity(builtin):
    return len(inspect.signature(builtin).parameters)


def written(builtin, keywords, rng):
    """The call, in the form in which a user might write it."""
    arguments = [f"{keyword}=x{n}" if keyword else f"x{n}" for n, keyword in enumerate(keywords)]
    form = SYNTAX.get(builtin, "")
    if "._" in form:
        return f"{form.format('x0')}({', '.join(arguments[1:])})"
    fits = form and len(arguments) == arity(builtin)
    if fits and not any(keywords) and rng.random() < 0.8:
        return form.format(*arguments)
    if owner_of(builtin) and arguments and not keywords[0] and rng.random() < 0.5:
        return f"x0.{builtin.__name__}({', '.join(arguments[1:])})"
    call = f"builtin({', '.join(arguments)})"
    return f"islice({call}, 4)" if builtin is itertools.count else call  # which has no end


def meddle(value):
    """Change a container, to show what shares it or is still reading it."""
    if isinstance(value, (list, deque)):
        value.append(9)
        value[0] = 8
    elif isinstance(value, set):
        value.add(9)
    elif isinstance(value, dict):
        value[1] = 9
    elif isinstance(value, np.ndarray):
        value[...] = 1


def rest(value):
    """What an iterator has left."""
    if not isinstance(value, Iterator):
        return value
    try:
        return [item for item in value]  # noqa: C416
    except Exception as error:
        return type(error)


def check_call(builtin, keywords, samples, rng):
    """Return whether it compiled."""
    given = [f"x{n}" for n in range(len(samples))]
    names = {"builtin": builtin, "meddle": meddle, "rest": rest, "Iterator": Iterator}
    names["islice"] = itertools.islice
    call = written(builtin, keywords, rng)

    def compared(*afterwards):
        lines = [
            *(f"{name} = {sample}" for name, sample in zip(given, samples, strict=True)),
            "try:",
            f"    result = {call}",
            "    log.append('called')",
            *(f"    {line}" for line in afterwards),
            "except Exception as error:",
            "    result = type(error)",
        ]
        return compare(lines, [f"rest({name})" for name in ("result", *given)] + ["log"], names)

    found = compared()
    if isinstance(found, Refusal):
        return False
    if found[0][0].startswith(CHANGEABLE) and given:
        compared(
            "if isinstance(result, Iterator):",
            "    first = next(result, None)",
            "    log.append('one taken')",
            f"    meddle({rng.choice(given)})",
            "    result = first, rest(result)",
            "else:",
            "    meddle(result)",
        )
    return True


@pytest.fixture
def reached(monkeypatch):
    """The overloads that have taken a call, each with its builtin."""
    taken, call = set(), overloads.Overload.call

    def noting(overload, r, builtin, *arguments):
        was_known = (overload, builtin) in taken
        taken.add((overload, builtin))  # it has taken the call if it raises, too
        result = call(overload, r, builtin, *arguments)
        if result is Missing and not was_known:
            taken.discard((overload, builtin))
        return result

    monkeypatch.setattr(overloads.Overload, "call", noting)
    return taken


def calls_for(builtin, overload, rng):
    """Each way to call it comes once, and so does each type for each of its parameters."""
    ways = list(ways_to_call(overload.signature, rng))
    longest = [way for way in ways if len(way) == max(map(len, ways))]
    yield from ways
    for place, (_, types) in enumerate(longest[0]):
        for name in types * (4 if types == ["anything"] else 1):
            way = rng.choice(longest)[:]
            if samples_for(builtin, place, name) and name in way[place][1]:
                way[place] = way[place][0], [name]
                yield way


def tries_for(way):
    """To find arguments with which a call compiles, and comes to the overload."""
    return 1 if all(types == ["anything"] for _, types in way) else 3


def chosen(builtins):
    """Each version of Python has its own share of them, and its own arguments."""
    listed = sorted(builtins, key=name_of)
    return random.Random(sys.version_info.minor).sample(listed, int(len(listed) * min(EFFORT, 1)))


def seeded(builtin):
    return random.Random(f"{name_of(builtin)} {sys.version_info.minor}")


@pytest.mark.slow
@pytest.mark.parametrize("builtin", chosen(OVERLOADS), ids=name_of)
def test_each_overload_does_what_cpython_does(builtin, reached):
    rng = seeded(builtin)
    for overload in OVERLOADS[builtin]:
        if overload.implementation.__name__ in ON_LARGE_TABLES:
            continue

        def is_tested(way, overload=overload):
            reached.clear()
            samples = [drawn(builtin, place, types, rng) for place, (_, types) in enumerate(way)]
            if len(samples) > 1 and way[0][1] == way[1][1] and rng.random() < 0.1:
                samples[1] = "x0"  # one object twice
            compiles = check_call(builtin, [keyword for keyword, _ in way], samples, rng)
            return compiles and (overload, builtin) in reached

        ways = [way for _ in range(ROUNDS) for way in calls_for(builtin, overload, rng)]
        tested = [any(is_tested(way) for _ in range(tries_for(way))) for way in ways]
        if rare := RARE_CALLS.get(overload.implementation.__name__):
            reached.clear()
            assert check_call(builtin, [None] * len(rare), rare, rng)
            tested.append((overload, builtin) in reached)
        further = (is_tested(rng.choice(ways)) for _ in range(1000))
        assert any(tested) or any(further), f"no call tests {overload.implementation.__name__}"


@pytest.mark.slow
@pytest.mark.parametrize("builtin", chosen(PURE | set(OVERLOADS)), ids=name_of)
def test_any_other_call_is_refused_or_left_to_cpython(builtin):
    """With arguments of any type, and in any number."""
    rng = seeded(builtin)
    for keywords in ([None], [None] * 2, [None] * 3, [None, rng.choice(KEYWORDS)]) * ROUNDS:
        if samples_for(builtin, 0, "anything"):
            samples = [drawn(builtin, place, ["anything"], rng) for place in range(len(keywords))]
            check_call(builtin, keywords, samples, rng)


def test_each_sample_has_the_type_that_it_stands_for():
    for name in SAMPLES.keys() - {"anything"}:
        for sample in SAMPLES[name]:
            assert name in names_of(CLASSES[sample]), sample
