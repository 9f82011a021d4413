"""Finding an item or a substring. Every place is tested, so that there is no branch."""

from collections.abc import Sequence

from stategraph.compiler.recording.recorder import Recorder
from stategraph.compiler.recording.values import Value
from stategraph.compiler.semantics.comparing import all_equal, equal
from stategraph.compiler.semantics.introspection import class_of
from stategraph.compiler.semantics.protocols import as_bool, branch_on, items
from stategraph.compiler.semantics.scalars import every, less_than, negate, select


def matches(r: Recorder, sequence: Sequence[Value], wanted: Value) -> list[Value]:
    """For each item, whether it is equal to the wanted one."""
    return [all_equal(r, [item], [wanted]) for item in sequence]


def first_of(r: Recorder, tests: Sequence[Value], places: Sequence[int] | None = None) -> Value:
    """The place of the first true test, or -1."""
    found: Value = -1
    for place, test in reversed(list(zip(places or range(len(tests)), tests, strict=True))):
        found = select(r, test, place, found)
    return found


def occurrences(r: Recorder, text: Value, part: Value) -> list[Value]:
    """For each place in a string, whether `part` begins there."""
    chars = items(r, text)
    wanted = items(r, part)
    return [
        every(r, (equal(r, chars[at + step], char) for step, char in enumerate(wanted)))
        for at in range(len(chars) - len(wanted) + 1)
    ]


def search(
    r: Recorder, sequence: Value, wanted: Value, start: Value, end: Value, last: bool
) -> Value:
    """What a string's `find` or `rfind` gives, and the like for other sequences."""
    if class_of(r, sequence) is str:
        tests = occurrences(r, sequence, wanted)
        size = len(items(r, wanted))
    else:
        tests = matches(r, items(r, sequence), wanted)
        size = 1
    total = len(items(r, sequence))
    if start is None or branch_on(r, less_than(r, start, 0), stable=True):
        start, _, _ = slice(r.specialize(start), None).indices(total)
    _, end, _ = slice(r.specialize(end)).indices(total)
    places = range(min(len(tests), end - size + 1))
    tests = [every(r, [negate(r, as_bool(r, less_than(r, at, start))), tests[at]]) for at in places]
    return first_of(r, tests[::-1], places[::-1]) if last else first_of(r, tests)
