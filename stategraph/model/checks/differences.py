"""Where two states that count as one differ: quickly for the merge check, in full for messages."""

import dataclasses
import inspect
from collections.abc import Collection, Iterator

from stategraph.errors import ModelError
from stategraph.model.equality import attributes, equality, has_only_attributes, named_parts
from stategraph.model.freezing import ATOMS, State, are_flat, is_bare_tuple
from stategraph.model.parts import parts
from stategraph.model.text import brief
from stategraph.model.uncompared import all_data, may_hold_uncompared

_SETS = set, frozenset

Difference = tuple[bool, ...]
"""Which of their parts differ. It is empty if none does."""


def difference(a: State, b: State) -> Difference:
    """It goes by all that the states hold, whatever their ``==`` says."""
    kind = type(a)
    ours: Collection[State]
    theirs: Collection[State]
    if a is b:
        return ()
    if kind is type(b) and (kind is tuple or kind is list):
        ours, theirs = a, b
    elif kind is type(b) and kind is dict:
        ours, theirs = (*a, *a.values()), (*b, *b.values())
    elif kind is type(b) and has_only_attributes(kind):
        ours, theirs = a.__dict__.values(), b.__dict__.values()
    else:
        return (True,) if _differ(a, b, (None, None)) else ()
    if len(ours) != len(theirs):
        return (True,)
    owners = a, b
    places = [x is not y and _differ(x, y, owners) for x, y in zip(ours, theirs)]  # noqa: B905
    return tuple(places) if True in places else ()


def _differ(x: State, y: State, owners: tuple[State, State], depth: int = 4) -> bool:
    """For a part of each of two states."""
    kind = type(x)
    if kind in ATOMS:
        return type(y) not in ATOMS or bool(x != y)
    if kind is type(owners[0]) and has_only_attributes(kind):
        return True  # they are links to two other states
    if kind is type(y) and depth:
        if kind is list or kind is tuple or is_bare_tuple(kind):
            return _rows_differ(x, y, owners, depth - 1)
        if kind in _SETS:
            return _sets_differ(x, y, owners)
        if kind is dict and ATOMS.issuperset(map(type, x)) and [*x] == [*y]:
            return _rows_differ([*x.values()], [*y.values()], owners, depth - 1)
    return all_data(x, owner=owners[0]) != all_data(y, owner=owners[1])


def _rows_differ(xs: State, ys: State, owners: tuple[State, State], depth: int) -> bool:
    if len(xs) != len(ys):
        return True
    for x, y in zip(xs, ys):  # noqa: B905, SIM110 (`any` takes twice as long)
        if x is not y and _differ(x, y, owners, depth):  # most are the very same objects
            return True
    return False


def _sets_differ(x: State, y: State, owners: tuple[State, State]) -> bool:
    if len(x) != len(y) or are_flat([*x, *y]):
        return bool(x != y)
    ours, theirs = (dict(zip(map(id, each), each, strict=True)) for each in (x, y))
    only_ours = {all_data(ours[each], owner=owners[0]) for each in ours.keys() - theirs}
    only_theirs = {all_data(theirs[each], owner=owners[1]) for each in theirs.keys() - ours}
    return only_ours != only_theirs


def _attributes_within(
    state: State, path: str = "", depth: int = 4
) -> Iterator[tuple[str, State, bool]]:
    """Each attribute of the objects in a state: its path, its value, and whether it is declared."""
    if type(state) in ATOMS or not depth:
        return
    inside = parts(state)
    if inside.kind in ("sequence", "mapping"):
        for place, part in inside.by_name().items():
            if type(part) not in ATOMS:
                yield from _attributes_within(part, f"{path}[{brief(place)}]", depth - 1)
    fields = getattr(type(state), "__dataclass_fields__", ())
    for name, part in (named_parts(state) | attributes(state)).items():
        yield f"{path}.{name}", part, name in fields or not _can_be_given(type(state), name)
        yield from _attributes_within(part, f"{path}.{name}", depth - 1)


def _can_be_given(kind: type, name: str) -> bool:
    """Whether an attribute that is no field is still the user's to set, not just worked out."""
    if equality(kind).by != "fields":
        return False
    arguments = inspect.signature(kind).parameters.keys()
    return hasattr(kind, name) or not arguments <= {
        field.name for field in dataclasses.fields(kind)
    }


def _by_text(a: State, b: State, *, declared: bool = True) -> dict[str, tuple[State, State]]:
    """The attributes in which two states differ, as far as their text shows."""

    def by_path(state: State) -> dict[str, State]:
        found = _attributes_within(state)
        return {path: value for path, value, is_declared in found if declared or not is_declared}

    ours = by_path(a)
    theirs = by_path(b)
    pairs = {path: (ours.get(path), theirs.get(path)) for path in ours | theirs}
    return {path: pair for path, pair in pairs.items() if brief(pair[0]) != brief(pair[1])}


def in_full(state: State, other: State) -> str:
    """A state with what tells it from another that prints alike."""
    held = [f"{p.lstrip('.')}={brief(v)}" for p, (v, _) in _by_text(state, other).items()]
    return brief(state) + (f" (with {', '.join(held[:3])})" if held else "")


def check_goal_met(start: State, goal: State, state: State) -> None:
    """Refuse a state that equals the goal, but differs in data that is in no field."""
    if not may_hold_uncompared(goal):
        return
    given = _by_text(goal, start, declared=False)
    for path, (wanted, held) in _by_text(goal, state, declared=False).items():
        if path in given and wanted is not None and held is not None:
            raise ModelError(
                f"the state {in_full(state, goal)} and the goal {in_full(goal, state)} are equal "
                f"by ==, because {path.rpartition('.')[2]} is not a field of their dataclass. "
                "Declare it as one; if it does not matter, with field(compare=False)"
            )
