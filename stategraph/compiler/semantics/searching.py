"""x"""

from collections.abc import Sequence

from stategraph.compiler.recording.recorder import Recorder
from stategraph.compiler.recording.values import Value
from stategraph.compiler.semantics.comparing import all_equal, equal
from stategraph.compiler.semantics.introspection import class_of
from stategraph.compiler.semantics.protocols import as_bool, branch_on, items
from stategraph.compiler.semantics.scalars import every, less_than, negate, plus, select


def matches(r: Recorder, held: Sequence[Value], wanted: Value) -> list[Value]:
    return [all_equal(r, [item], [wanted]) for item in held]


def first_of(r: Recorder, tests: Sequence[Value], places: Sequence[int] | None = None) -> Value:
    """The place of the first true test, or -1."""
    found: Value = -1
    for place, test in reversed(list(zip(places or range(len(tests)), tests, strict=True))):
        found = select(r, test, place, found)
    return found


def count_of(r: Recorder, tests: Sequence[Value]) -> Value:
    total: Value = 0
    for test in tests:
        total = plus(r, total, test)
    return total


def occurrences(r: Recorder, text: Value, part: Value) -> list[Value]:
    """For each place in a string, whether `part` begins there."""
    chars = items(r, text)
    wanted = items(r, part)
    return [
        every(r, (equal(r, chars[at + step], char) for step, char in enumerate(wanted)))
        for at in range(len(chars) - len(wanted) + 1)
    ]


def search(r: Recorder, held: Value, wanted: Value, start: Value, end: Value, last: bool) -> Value:
    """What a string's `find` or `rfind` gives, and the like for other sequences."""
    if class_of(r, held) is str:
        tests = occurrences(r, held, wanted)
        size = len(items(r, wanted))
    else:
        tests = matches(r, items(r, held), wanted)
        size = 1
    whole = len(items(r, held))
    if start is None or branch_on(r, less_than(r, start, 0), stable=True):
        start = slice(r.specialize(start), None).indices(whole)[0]
    places = range(min(len(tests), slice(r.specialize(end)).indices(whole)[1] - size + 1))
    tests = [every(r, [negate(r, as_bool(r, less_than(r, at, start))), tests[at]]) for at in places]
    return first_of(r, tests[::-1], places[::-1]) if last else first_of(r, tests)
