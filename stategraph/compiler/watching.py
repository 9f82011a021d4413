"""Notices a change to any object outside the state, and undoes it.

A rule that counts its calls or fills a cache is no function of the state alone, and would keep
stand-ins. The allowlist cannot see that, since the same operations change a rule's own lists.
"""

from collections import deque
from contextlib import suppress
from operator import is_
from types import MemberDescriptorType
from typing import Any


def attributes(thing: object) -> dict[str, object]:
    """The attributes that a rule can assign to."""
    found = dict(getattr(thing, "__dict__", {}))
    for base in type(thing).__mro__:
        for name, slot in vars(base).items() if "__slots__" in vars(base) else ():
            if type(slot) is MemberDescriptorType:
                with suppress(AttributeError):
                    found[name] = slot.__get__(thing)
    return {name: value for name, value in found.items() if not name.startswith("__")}


def _contents(thing: object) -> list[object]:
    if isinstance(thing, (list, set, deque)):
        return list(thing)
    mapping = thing if isinstance(thing, dict) else attributes(thing)
    return [*mapping, *mapping.values()]


def _restore(thing: Any, contents: list[Any]) -> None:
    if isinstance(thing, (list, set, deque)):
        thing.clear()
        (thing.update if isinstance(thing, set) else thing.extend)(contents)
        return
    half = len(contents) // 2
    mapping = dict(zip(contents[:half], contents[half:], strict=True))
    if isinstance(thing, dict):
        thing.clear()
        thing.update(mapping)
        return
    base: Any = type if isinstance(thing, type) else object
    for name in attributes(thing).keys() - mapping.keys():
        base.__delattr__(thing, name)
    for name, value in mapping.items():
        base.__setattr__(thing, name, value)


class Watch:
    def __init__(self) -> None:
        self._containers: list[tuple[object, list[object]]] = []
        self._objects: list[tuple[object, list[object]]] = []
        self.attributes_are_set = False
        """Only then need objects other than containers be looked at."""
        self.work = 0
        """About how many items have been compared."""

    def add(self, thing: object) -> None:
        is_container = isinstance(thing, (list, set, deque, dict))
        (self._containers if is_container else self._objects).append((thing, _contents(thing)))

    def undo(self) -> object:
        """Put everything back as it was, and return an object that had changed, or `None`."""
        changed = None
        for thing, before in self._containers + self._objects * self.attributes_are_set:
            self.work += 20 + len(before)
            now = _contents(thing)
            if len(now) != len(before) or not all(map(is_, now, before)):
                _restore(thing, before)
                changed = thing
        return changed
