"""The names of a run's actions. To write one out takes longer than most moves do, so it is kept."""

import marshal
from collections.abc import Hashable

from stategraph.model.equality import has_only_attributes
from stategraph.model.freezing import ATOMS, State, are_immutable, is_immutable
from stategraph.model.rules import action_name

_MOST_OBJECTS = 20_000
"""So many are known by their identity. Any more are likely to be made anew for each move."""


class ActionNames:
    def __init__(self) -> None:
        self._by_spelling: dict[Hashable, str] = {}
        self._by_id: dict[int, tuple[State, dict[str, State] | None, str]] = {}
        """An object, the attributes that it had unless it is immutable, and its name."""
        self._holds_objects = False
        """An action has held one, as a pair of enums does. `marshal` is slow to refuse those."""

    def of(self, action: State) -> str:
        """What `action_name` gives."""
        kind = type(action)
        if kind is not tuple and kind is not int and (known := self._by_id.get(id(action))):
            _, named, name = known
            if named is None or named == action.__dict__:
                return name
        spelling = action if kind is int else self._spelling(action)
        if known_name := self._by_spelling.get(spelling):
            return known_name
        name = action_name(action)
        if spelling is not None:
            self._by_spelling[spelling] = name
        if kind is not tuple and kind is not int and len(self._by_id) < _MOST_OBJECTS:
            self._keep(action, name)
        return name

    def _keep(self, action: State, name: str) -> None:
        if is_immutable(action):
            self._by_id[id(action)] = action, None, name
        elif has_only_attributes(type(action)) and are_immutable(vars(action).values()):
            self._by_id[id(action)] = action, dict(vars(action)), name

    def _spelling(self, action: State) -> Hashable:
        """What tells an action from others, even (1, 2) from (True, 2); `None` if that is slow."""
        kind = type(action)
        if kind is tuple or kind is list or kind in ATOMS:
            held = action
        elif has_only_attributes(kind):
            held = *vars(action), *vars(action).values()
        elif isinstance(action, tuple) and not kind.__dictoffset__:
            held = tuple(tuple.__iter__(action))
        else:
            return None
        if self._holds_objects and type(held) is tuple:
            kinds = tuple(map(type, held))
            if ATOMS.issuperset(kinds) and float not in kinds:  # 0.0 is equal to -0.0
                return kind, held, *kinds
        try:
            return kind, marshal.dumps(held, 2)  # type: ignore[return-value]
        except ValueError:
            self._holds_objects = True
            return None
