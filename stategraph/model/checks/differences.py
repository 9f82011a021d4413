"""Where two states that count as one differ: quickly for the merge check, in full for messages."""

import dataclasses
import inspect
from collections.abc import Collection, Iterator

from stategraph.errors import ModelError
from stategraph.model.equality import attributes, equality, has_only_attributes, named_parts
from stategraph.model.freezing import ATOMS, State, is_bare_tuple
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
    places = [x is not y and _differ(x, y, (a, b)) for x, y in zip(ours, theirs, strict=False)]
    return tuple(places) if True in places else ()


def _differ(x: State, y: State, owners: tuple[State, State], depth: int = 4) -> bool:
    """For a part of each of two states."""
    kind = type(x)
    if kind in ATOMS:
        return type(y) not in ATOMS or bool(x != y)
    if kind is type(owners[0]) and has_only_attributes(kind):
        return True  # they are links to two other states
    is_row = kind is list or is_bare_tuple(kind)
    if kind is type(y) and (is_row or kind in _SETS) and depth and len(x) == len(y):
        if ATOMS.issuperset(map(type, x)) and ATOMS.issuperset(map(type, y)):
            return bool(x != y)
        # Most of their members may be the very same objects.
        if is_row:
            pairs = zip(x, y, strict=True)
            return any(_differ(a, b, owners, depth - 1) for a, b in pairs if a is not b)
        ours, theirs = (dict(zip(map(id, each), each, strict=True)) for each in (x, y))
        x = frozenset(all_data(ours[each], owner=owners[0]) for each in ours.keys() - theirs)
        y = frozenset(all_data(theirs[each], owner=owners[1]) for each in theirs.keys() - ours)
        return bool(x != y)
    return all_data(x, owner=owners[0]) != all_data(y, owner=owners[1])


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
