"""The values that the interpreter computes with.

A value is *static*, an ordinary Python object that is the same for every state on this path; or a
`Dyn`, which a register holds; or a `Virtual`, whose structure is static and whose items are values.
Only nodes may be changed. A static list belongs to the world outside the rule.
"""

from collections import defaultdict, deque
from collections.abc import Callable, Iterable
from typing import Any, Final, NamedTuple, TypeAlias

import numpy as np

from stategraph.compiler.refusal import Refusal, set_order
from stategraph.model.equality import assemble
from stategraph.space.links import Ints

Value: TypeAlias = Any
"""A static object, a `Dyn` or a `Virtual`."""

WORDS: Final = frozenset(
    {int, bool, np.bool_, *(np.dtype(c).type for c in np.typecodes["AllInteger"])}
)
"""The types whose values a register holds as they are. For any other it holds a code."""
LIMB = 60  # bits
UNMARKED, SEALED, INPUT_STATE, UNORDERED = range(4)
"""A node's mark: it must not be changed or, if it is an iterator, go on; it is the state itself;
it goes through a set."""
VIEWS: tuple[type, ...] = type({}.keys()), type({}.values()), type({}.items())
"""The classes of a dict's keys, values and items."""
ITERATOR = type(iter(()))
"""The class that every `Cursor` stands for."""


class Char:
    """The kind of a string of one character."""


class Foreign:
    """The kind of an object outside the rule, whose code goes by its identity."""


class Missing:
    """As a value: that of an unbound variable, or of an argument that was not given."""


class Symbolic:
    __slots__ = ()


class Dyn(Symbolic):
    """`kind` is the value's type, or `Char`, or `Foreign`, or `object` if the type varies."""

    __slots__ = "kind", "register"

    def __init__(self, register: int, kind: type) -> None:
        self.register = register
        self.kind = kind


class Virtual(Symbolic):
    """`cls` is the class of the object that it stands for, and `tag` is what else is static."""

    __slots__ = "cls", "items", "mark", "tag"

    def __init__(
        self, cls: type, items: list[Value], tag: Any = None, mark: int = UNMARKED
    ) -> None:
        self.cls = cls
        self.items = items
        self.tag = tag
        self.mark = mark

    def become(self, other: "Virtual") -> None:
        """Stand for the same object in another way, for all that refer to this node."""
        self.__class__ = type(other)
        self.items = other.items
        self.tag = other.tag

    def build(self, items: list[Value]) -> object:
        """The real object, given its real items."""
        raise Refusal(
            f"it keeps a {self.cls.__name__}, or hands one to a builtin that the compiler cannot "
            "follow",
            "Write that as a loop or a comprehension",
        )


class Seq(Virtual):
    """A tuple, a named tuple or a string; or the three numbers of a slice or a range."""

    __slots__ = ()

    def build(self, items: list[Value]) -> object:
        if self.cls is str:
            return "".join(items)
        return self.cls(*items) if self.cls in (slice, range) else tuple.__new__(self.cls, items)


class Wide(Virtual):
    """A whole number in several registers. See `semantics.wide`."""

    __slots__ = ()

    def build(self, items: list[Value]) -> object:
        return sum(limb << LIMB * place for place, limb in enumerate(items))


def limb_of(number: int, place: int, count: int) -> int:
    """One of the items of a `Wide` that has so many."""
    return number >> LIMB * place & (-1 if place == count - 1 else (1 << LIMB) - 1)


class List(Virtual):
    """A list or a deque. The tag says where it was made, if it may become a `HeapList`."""

    __slots__ = ()

    def build(self, items: list[Value]) -> object:
        return self.cls(items)


class HeapList(Virtual):
    """A list or a deque in the heap. Its items are its start, its end, and the end of its room."""

    __slots__ = ()


class Boxed(Virtual):
    """A list, a deque or a dict of values that cannot change. Its item is its `contents`."""

    __slots__ = ()

    def build(self, items: list[Value]) -> object:
        return from_contents(self.cls, items[0])


class Bag(Virtual):
    """A list or a tuple in the order of some set. Its item is a list in the compiler's order."""

    __slots__ = ()

    def build(self, items: list[Value]) -> object:
        raise set_order()


class Set(Virtual):
    """A set or a frozenset. Its items are words of bits, and its tag gives their members."""

    __slots__ = ()

    def build(self, items: list[Value]) -> object:
        return self.cls(self.tag.members(items))


class Dict(Virtual):
    """Its items are the tuple of keys, then the values. The tag is a defaultdict's factory."""

    __slots__ = ()

    def build(self, items: list[Value]) -> object:
        pairs = dict(zip(items[0], items[1:], strict=True))
        return defaultdict(self.tag, pairs) if self.cls is defaultdict else self.cls(pairs)


class View(Virtual):
    """What a dict's `keys`, `values` or `items` gives, as the tag says. Its item is the dict."""

    __slots__ = ()

    def build(self, items: list[Value]) -> object:
        return getattr(items[0], self.tag)()


class Object(Virtual):
    """An object of one of the user's classes. The tag has the names of its attributes."""

    __slots__ = ()

    def build(self, items: list[Value]) -> object:
        return assemble(self.cls, dict(zip(self.tag, items, strict=True)))


class Array(Virtual):
    """Its item is a list that its views share. The tag is the dtype, the shape and the places."""

    __slots__ = ()

    @classmethod
    def of(cls, dtype: np.dtype[np.generic], shape: tuple[int, ...], cells: list[Value]) -> "Array":
        return cls(np.ndarray, [List(list, cells)], (dtype, shape, tuple(range(len(cells)))))

    @property
    def places(self) -> Ints:
        return np.array(self.tag[2], np.intp).reshape(self.tag[1])

    @property
    def cells(self) -> list[Value]:
        return list(map(self.items[0].items.__getitem__, self.tag[2]))

    def at(self, places: Ints) -> Value:
        """The view of some places, or the number at one."""
        if not isinstance(places, np.ndarray):
            return self.items[0].items[places]
        tag = self.tag[0], places.shape, tuple(places.ravel().tolist())
        return Array(np.ndarray, self.items[:], tag, self.mark)

    def build(self, items: list[Value]) -> object:
        return np.asarray(np.array(items[0], self.tag[0])[self.places])


class Cell(Virtual):
    """A variable that inner functions share."""

    __slots__ = ()


class Closure(Virtual):
    """A function made by a rule. Its items are its defaults, those for keywords, and its cells."""

    __slots__ = ()


class Method(Virtual):
    """Its item is the object, and its tag the function."""

    __slots__ = ()


class Resumable(Virtual):
    """Something that has come so far, and can go on.

    `pc` is a frame's next instruction, or -1 at its end. `set_loops` is the number of loops through
    sets inside which it was made.
    """

    __slots__ = "pc", "set_loops"

    def __init__(
        self, cls: type, items: list[Value], tag: Any = None, mark: int = UNMARKED
    ) -> None:
        super().__init__(cls, items, tag, mark)
        self.pc = self.set_loops = 0


class Cursor(Resumable):
    """An iterator. See `semantics.iteration`."""

    __slots__ = ()


class ExceptionObject(Virtual):
    """An exception, of which only the class is known."""

    __slots__ = ()


class Frame(Resumable):
    """A call or a generator. Its items are its variables, then its stack. Its tag is its code."""

    __slots__ = ()


class Pending(NamedTuple):
    """In place of a result: the call that will give it."""

    function: Value
    arguments: list[Value]
    keywords: dict[str, Value]


class Raised(Exception):
    """The code that is being followed raises an exception of this class, which it may catch.

    So it must be one that CPython raises too: one that CPython has just raised on these values, or
    that the user's code raises, or one for a missing item, a zero divisor or the like, which the
    tests compare. Where the compiler only takes the code to be wrong, it raises a `SuspectedError`.
    """

    def __init__(self, cls: type) -> None:
        self.cls = cls

    def out_of_turn(self) -> Refusal:
        """For one that was met in work which CPython might skip, or do in another order."""
        return Refusal(
            f"a builtin meets a {self.cls.__name__}, and only Python knows how far it would get",
            "Give it values that it can take, such as items that can all be compared",
        )


class MustDrain(Exception):
    """An instruction needs all the items of a generator. It is tried again once they are there."""

    def __init__(self, generator: Frame) -> None:
        self.generator = generator


def is_static(*values: Value) -> bool:
    for value in values:  # noqa: SIM110 (a third of the time)
        if isinstance(value, Symbolic):
            return False
    return True


def is_word(value: Value) -> bool:
    return (value.kind if type(value) is Dyn else type(value)) in WORDS


def is_constant(value: Value) -> bool:
    """Whether a rule can change nothing in it."""
    if type(value) is Object:
        frozen = getattr(getattr(value.cls, "__dataclass_params__", None), "frozen", False)
        return frozen and all(map(is_constant, value.items))
    if type(value) is Seq:
        return all(map(is_constant, value.items))
    return not isinstance(value, Virtual) or value.cls in (frozenset, int)


def make_sequence(cls: type, items: Iterable[Value]) -> Value:
    """A sequence of this class, which is static if it can be."""
    held = list(items)
    if cls is list or cls is deque:
        return List(cls, held)
    if cls is str and len(held) == 1:
        return held[0]
    virtual = Seq(cls, held)
    return virtual.build(held) if is_static(*held) else virtual


def contents(container: Iterable[object]) -> tuple[object, ...]:
    """What stands for a list, a deque or a dict in a `Boxed`."""
    return tuple(container.items() if isinstance(container, dict) else container)


def from_contents(cls: type, held: Any) -> object:
    return cls(dict(held) if issubclass(cls, dict) else held)


def materialize(value: Value, read: Callable[[Dyn], object]) -> Any:
    """The object that a value stands for, with a copy for each node."""
    if type(value) is Dyn:
        return read(value)
    if isinstance(value, Virtual):
        if type(value) in (Cell, Closure, Method, Cursor, Frame):
            value.build([])
        return value.build([materialize(item, read) for item in value.items])
    return value
