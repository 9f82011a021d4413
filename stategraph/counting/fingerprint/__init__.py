"""A hash of a model's code and of all the data that it can reach, the same in every process.

File names, line numbers and comments do not count. Libraries are known by their names and versions.

The walk here is like a garbage collector's: it begins at the model, and follows all that each value
holds or may read. Each value adds a text to the hash of the variable through which it was first
reached, so a message can name what has changed. Saved checkpoints hold these hashes. Any change to
the texts or to their order therefore needs a new `checkpoint_file.FORMAT`.

``parts``      what each kind of value holds
``reads``      what a function reads from its module and from others
``libraries``  which code is known by its name, and which may read data from outside
``marks``      how those tell the walk here of names, unreadable data and the like
"""

import hashlib
from collections import defaultdict, deque
from decimal import Decimal
from types import CodeType, FunctionType, NoneType
from typing import NamedTuple

from stategraph.counting.fingerprint.libraries import versions
from stategraph.counting.fingerprint.marks import (
    DYNAMIC,
    ClassOf,
    Dormant,
    Incidental,
    Library,
    Mentions,
    Named,
    Unreadable,
)
from stategraph.counting.fingerprint.parts import parts

_WRITTEN_OUT = {NoneType, bool, float, complex, str, bytes, Decimal, range, type(...)}


class Fingerprint(NamedTuple):
    hashes: dict[str, str]
    """By the names of what the rules reach. If one differs, the rules are others."""
    incidental: dict[str, str]
    """The same for the order of dicts and the like. If one differs, the rules may be others."""
    unreadable: list[str]
    """The names that lead to data which could change without changing a hash."""
    versions: dict[str, str]
    """Of the tools that the hashes depend on."""
    definitions: dict[str, object]
    """The classes and functions that were met, by keys that are the same in every process."""


def fingerprint(model: object) -> Fingerprint:
    walk = _Walk()
    hashes = walk.hash([Named("", model)])
    incidental = walk.hash(walk.incidental)
    # The keys are hashed, so that a checkpoint holds none of the package's names.
    definitions = {
        hashlib.sha256(f"{name} {number}".encode()).hexdigest()[:16]: definition
        for name, namesakes in walk.definitions.items()
        for number, definition in enumerate(namesakes)
    }
    return Fingerprint(
        hashes, incidental, list(walk.unreadable), versions(walk.packages), definitions
    )


class _Walk:
    """A breadth-first search over values, so that a long chain of objects needs no deep stack."""

    def __init__(self) -> None:
        self.incidental: list[Named] = []
        self.unreadable: dict[str, None] = {}
        self.packages: set[str] = set()
        self.definitions: dict[str, list[object]] = defaultdict(list)
        self._met: dict[int, tuple[str, object]] = {}
        """For the id of each object, where it was met. Holding the object keeps its id its own."""
        self._mentioned: set[object] = set()
        self._hashes: dict[str, hashlib._Hash] = {}
        self._waiting: deque[tuple[str, object]] = deque()
        self._dormant: list[tuple[str, Dormant]] = []
        self._is_in_use = True
        """Whether the rules may use the values that are waiting."""

    def hash(self, roots: list[Named]) -> dict[str, str]:
        """The hashes, by name, of all that these lead to and that has not been met."""
        self._hashes = {}
        self._is_in_use = True
        self._waiting += roots
        while self._waiting:
            name, value = self._waiting.popleft()
            if name not in self._hashes:
                self._hashes[name] = hashlib.sha256(ascii(name).encode())
            text = self._visit(name, value)
            self._hashes[name].update(f"{text}\0".encode(errors="surrogatepass"))
            if not self._waiting:
                self._wake()
        return {name: each.hexdigest() for name, each in self._hashes.items()}

    def _wake(self) -> None:
        """Queue the dormant values that have been mentioned, or else those that never will be."""
        dormant = self._dormant
        self._dormant = []
        is_dynamic = not DYNAMIC.isdisjoint(self._mentioned)
        for name, part in dormant:
            if is_dynamic or not self._mentioned.isdisjoint(part.triggers):
                self._waiting.append((name, part.value))
            else:
                self._dormant.append((name, part))
        if not self._waiting:
            self._is_in_use = False
            self._waiting += [(name, part.value) for name, part in self._dormant]
            self._dormant = []

    def _visit(self, name: str, value: object) -> str:
        """Queue a value's parts, and return the text that stands for the value itself."""
        if type(value) is int:
            return hex(value)  # which, unlike `repr`, takes any size
        if type(value) in _WRITTEN_OUT:
            return repr(value)
        if type(value) is Named:
            self._waiting.append(value)
            return value.name
        if type(value) is ClassOf:
            return self._open(name, value.cls)
        if type(value) is Dormant:
            self._dormant.append((name, value))
        elif type(value) is Incidental:
            self.incidental.append(Named(name, value.value))
            return ""
        elif type(value) is Mentions:
            self._mentioned.update(value.triggers)
        elif type(value) is Library:
            self.packages.add(value.package)
        elif type(value) is Unreadable:
            if self._is_in_use:
                self.unreadable[name] = None
        else:
            if isinstance(value, type):
                # Code that can reach a class can call its constructors.
                self._mentioned.update(map(id, value.__mro__))
            return self._open(name, value)
        return "mark"

    def _open(self, name: str, value: object) -> str:
        """The same as `_visit`, for a value that is no mark and has parts."""
        if id(value) in self._met:
            return self._met[id(value)][0]
        if type(value) not in (tuple, frozenset, CodeType):  # which Python shares at will
            reference = f"as in {name} at {self._hashes[name].hexdigest()}"
            self._met[id(value)] = reference, value
        if isinstance(value, (type, FunctionType)):
            self.definitions[value.__qualname__].append(value)
        held = parts(value)
        self._waiting += [(name, part) for part in held]
        return f"{type(value).__name__} of {len(held)}"
