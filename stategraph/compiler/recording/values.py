"""The values that the interpreter computes with. The words are those of partial evaluation.

- A *static* value is an ordinary Python object, the same for every state on this path.
- A *dynamic* value, a `Dyn`, is in a register. Only its kind is known while recording.
- A *virtual* object, a `Virtual`, exists only while recording. Its structure is static, and its
  items are values again. So the program allocates nothing for it.

In ``[state[0], 5]`` the list is virtual, its first item is dynamic, and its second is static.

A rule may change only virtual objects. A static list belongs to the world outside the rule.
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
"""The types whose values a register holds as they are."""
UNCODED: Final = WORDS | {float}
"""For a float it holds the bits, and for any other type a code."""
LIMB = 60  # bits

# The marks that a `Virtual` may have.
UNMARKED = 0
SEALED = 1
"""It must not be changed or, if it is an iterator, advanced."""
INPUT_STATE = 2
"""It is the state that the routine was given, and nothing in it can change."""
UNORDERED = 3
"""It is an iterator whose order is a set's, which only CPython knows."""

VIEWS: tuple[type, ...] = type({}.keys()), type({}.values()), type({}.items())
"""The classes of a dict's keys, values and items."""
ITERATOR = type(iter(()))
"""The class that every `Cursor` stands for."""


class Char:
    """The kind of a string of one character."""


class Foreign:
    """The kind of an object outside the rule, which is interned by its identity."""


class Missing:
    """Stands for an unbound variable, an argument that was not given, or no result."""


class Symbolic:
    """Any value that is not static."""

    __slots__ = ()


class Dyn(Symbolic):
    """A value in a register. `kind` is its type, `Char`, `Foreign`, or `object` if that varies."""

    __slots__ = "kind", "register"

    def __init__(self, register: int, kind: type) -> None:
        self.register = register
        self.kind = kind


class Virtual(Symbolic):
    """An object of class `cls` that exists only while recording.

    Every subclass keeps its values in `items`, and anything else that is static in `tag`. So one
    walk serves them all, and an object can change its subclass in place.
    """

    __slots__ = "cls", "items", "mark", "tag"
    tag: Any

    def __init__(
        self, cls: type, items: list[Value], tag: Any = None, mark: int = UNMARKED
    ) -> None:
        self.cls = cls
        self.items = items
        self.tag = tag
        self.mark = mark

    def become(self, other: "Virtual") -> None:
        """Change how the object is represented, for all that refer to it."""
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
        if self.cls in (slice, range):
            return self.cls(*items)
        return tuple.__new__(self.cls, items)


class Text(Virtual):
    """A string in the pieces that it was joined from. To split those would branch on lengths."""

    __slots__ = ()

    def build(self, items: list[Value]) -> object:
        return "".join(items)


class Wide(Virtual):
    """A whole number in several registers. See `semantics.wide`."""

    __slots__ = ()

    def build(self, items: list[Value]) -> object:
        return sum(limb << LIMB * place for place, limb in enumerate(items))


def limb_of(number: int, place: int, count: int) -> int:
    """One of the `count` limbs of a number. The last keeps the sign."""
    shifted = number >> LIMB * place
    return shifted if place == count - 1 else shifted & (1 << LIMB) - 1


class List(Virtual):
    """A list or a deque. The tag says where it was made, if it may become a `HeapList`."""

    __slots__ = ()

    def build(self, items: list[Value]) -> object:
        return self.cls(items)


class HeapList(Virtual):
    """A list or a deque in the heap. Its items are its start, its end, and the end of its room."""

    __slots__ = ()


class Boxed(Virtual):
    """A list, a deque or a dict of immutable values. Its item is the code of its `contents`."""

    __slots__ = ()

    def build(self, items: list[Value]) -> object:
        return from_contents(self.cls, items[0])


class Bag(Virtual):
    """A list or a tuple in the order of some set. Its item is a list in the compiler's order."""

    __slots__ = ()

    def build(self, items: list[Value]) -> object:
        raise set_order()


class Set(Virtual):
    """A set or a frozenset. Its items are words of bits, and its tag is the `Codes`."""

    __slots__ = ()

    def build(self, items: list[Value]) -> object:
        return self.cls(self.tag.members(items))


class Dict(Virtual):
    """Its items are the tuple of keys, then the values. The tag is a defaultdict's factory."""

    __slots__ = ()

    @property
    def keys(self) -> Value:
        return self.items[0]

    @property
    def values(self) -> list[Value]:
        return self.items[1:]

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


class Unread(Virtual):
    """The parent that a state holds, for which a row has no cells. The tag is the attribute."""

    __slots__ = ()

    def refusal(self) -> Refusal:
        return Refusal(
            f"it looks at the earlier state that state.{self.tag} holds",
            "Keep in the state itself all that the moves depend on",
        )

    def build(self, items: list[Value]) -> object:
        raise self.refusal()


def readable(value: Value) -> Value:
    """An attribute's value, as it leaves its object."""
    if type(value) is Unread:
        raise value.refusal()
    return value


class Array(Virtual):
    """A numpy array. Its item is the buffer: a `List` of cells, which its views share.

    The tag is the dtype, the shape, and the place in the buffer of each of the array's own cells.
    """

    __slots__ = ()

    @classmethod
    def of(cls, dtype: np.dtype[np.generic], shape: tuple[int, ...], cells: list[Value]) -> "Array":
        return cls(np.ndarray, [List(list, cells)], (dtype, shape, tuple(range(len(cells)))))

    @property
    def buffer(self) -> List:
        return self.items[0]  # type: ignore[no-any-return]

    @property
    def dtype(self) -> np.dtype[np.generic]:
        return self.tag[0]  # type: ignore[no-any-return]

    @property
    def shape(self) -> tuple[int, ...]:
        return self.tag[1]  # type: ignore[no-any-return]

    @property
    def places(self) -> Ints:
        return np.array(self.tag[2], np.intp).reshape(self.shape)

    @property
    def cells(self) -> list[Value]:
        return list(map(self.buffer.items.__getitem__, self.tag[2]))

    def at(self, places: Ints) -> Value:
        """The view of some places, or the number at one."""
        if not isinstance(places, np.ndarray):
            return self.buffer.items[places]
        tag = self.dtype, places.shape, tuple(places.ravel().tolist())
        return Array(np.ndarray, [self.buffer], tag, self.mark)

    def build(self, items: list[Value]) -> object:
        return np.asarray(np.array(items[0], self.dtype)[self.places])


class Cell(Virtual):
    """A variable that inner functions share."""

    __slots__ = ()


class Closure(Virtual):
    """A function made by a rule. Its items are its defaults, those for keywords, and its cells."""

    __slots__ = ()


class Method(Virtual):
    """A bound method. Its item is the object, and its tag is the function."""

    __slots__ = ()


class Super(Virtual):
    """What `super` gives. Its item is the object or the class, and its tag the class to skip."""

    __slots__ = ()


class Resumable(Virtual):
    """A frame or an iterator.

    `pc` is a frame's next step, or -1 at its end; or the step by which a cursor's loop is to be
    left. `set_loops` is the number of loops through sets inside which it was made.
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
    """A call or a generator. Its items are its variables, then its stack."""

    __slots__ = ()

    body = vars(Virtual)["tag"]  # another name for that slot, with none of a property's cost
    """Its code, as a `semantics.frames.Body`."""


class Pending(NamedTuple):
    """In place of a result: the call that will give it. The interpreter runs it as a tail call."""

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

    def speculation_failed(self) -> Refusal:
        """The refusal for one that was met in work which CPython might skip, or do later."""
        return Refusal(
            f"a builtin meets a {self.cls.__name__}, and only Python knows how far it would get",
            "Give it values that it can take, such as items that can all be compared",
        )


class MustDrain(Exception):
    """A step needs all the items of a generator. It is tried again once they are collected."""

    def __init__(self, generator: Frame) -> None:
        self.generator = generator


def is_static(*values: Value) -> bool:
    for value in values:  # noqa: SIM110 (it takes a third of the time that `all` does)
        if isinstance(value, Symbolic):
            return False
    return True


def is_word(value: Value) -> bool:
    """Whether it is a whole number or a truth value, which a register holds as it is."""
    return (value.kind if type(value) is Dyn else type(value)) in WORDS


def is_frozen(cls: type) -> bool:
    """Whether it is a frozen dataclass."""
    return getattr(getattr(cls, "__dataclass_params__", None), "frozen", False)


def is_constant(value: Value) -> bool:
    """Whether a rule can change nothing in it."""
    if type(value) is Seq or (type(value) is Object and is_frozen(value.cls)):
        return all(map(is_constant, value.items))
    return not isinstance(value, Virtual) or value.cls in (frozenset, int, str)


def make_sequence(cls: type, items: Iterable[Value]) -> Value:
    """A sequence of this class, which is static if it can be."""
    elements = list(items)
    if cls is list or cls is deque:
        return List(cls, elements)
    if cls is str and len(elements) == 1:
        return elements[0]
    virtual = Seq(cls, elements)
    return virtual.build(elements) if is_static(*elements) else virtual


def contents(container: Iterable[object]) -> tuple[object, ...]:
    """What stands for a list, a deque or a dict in a `Boxed`."""
    return tuple(container.items() if isinstance(container, dict) else container)


def from_contents(cls: type, items: Any) -> object:
    return cls(dict(items) if issubclass(cls, dict) else items)


def materialize(value: Value, read: Callable[[Dyn], object]) -> Any:
    """The real object that a value stands for. Each virtual object is built anew."""
    if type(value) is Dyn:
        return read(value)
    if isinstance(value, Virtual):
        if type(value) in (Cell, Closure, Method, Cursor, Frame):
            value.build([])  # which refuses, before the walk can run round a cycle
        return value.build([materialize(item, read) for item in value.items])
    return value
