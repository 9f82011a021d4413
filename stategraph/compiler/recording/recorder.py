"""The memo: tables of Python's own results, for all that is not arithmetic.

`Recorder.pure` records a call of a pure function, such as ``word.upper()``, as a `LOOK_UP` in a
table. When the VM misses an entry, `Recorder.fill` decodes the registers, lets Python make the
call, and interns the result. So strings, tuples and tables keep Python's exact meaning.

An entry also has an `Outcome`: the type of the result, or the exception that the call raised. The
path branches on that, so the code that follows knows which it has.
"""

import operator
from collections import Counter, deque
from collections.abc import Callable, Hashable, Sequence
from contextlib import AbstractContextManager, nullcontext
from typing import Any, NamedTuple

import numpy as np

from stategraph.compiler.machine import instructions as op
from stategraph.compiler.machine.layout import Layout
from stategraph.compiler.machine.program import Program
from stategraph.compiler.recording import heap_lists, purity, shelves
from stategraph.compiler.recording.codes import (
    Codes,
    NotInternable,
    Static,
    bits_of,
    is_internable,
    word_in,
    word_of,
)
from stategraph.compiler.recording.purity import HOLDS_SET, NONE, OPAQUE, REORDERED_SET, Traits
from stategraph.compiler.recording.snapshots import flatten, unflatten
from stategraph.compiler.recording.tables import LEAST_ROW, Keyed, Pattern, Tables, mark_of
from stategraph.compiler.recording.trace import Trace
from stategraph.compiler.recording.values import (
    LIMB,
    UNCODED,
    Boxed,
    Dict,
    Dyn,
    Foreign,
    HeapList,
    List,
    Object,
    Raised,
    Resumable,
    Set,
    Value,
    Wide,
    contents,
    is_constant,
    is_static,
    limb_of,
    materialize,
)
from stategraph.compiler.refusal import Place, Rebuild, Refusal
from stategraph.errors import StateGraphError
from stategraph.model.equality import equality

Function = Callable[..., object]
Keywords = dict[str, Value]

_FIRST_KEYED = 1 << 40  # the number of a table in the memo, beyond all those of functions
_CONTAINERS = list, deque, dict, Counter, set
_COPIED = list, tuple, str, dict, set, frozenset, deque, np.ndarray
_READERS = purity.get_item, purity.get_char, operator.contains, dict.get
_SIMPLE = frozenset({int, str, bool, type(None)})
_PASSED_ON = Refusal, Rebuild, StateGraphError, MemoryError, RecursionError
"""The exceptions that are no outcome of a call, and so must not reach the user's handlers."""


class Outcome(NamedTuple):
    """What a call gave: a `Dyn` of some kind, a `Virtual` of some class, or `Raised`."""

    representation: type
    cls: type


class Missed(NamedTuple):
    """A container that the memo is asked about."""

    mark: Hashable
    """See `mark_of`."""
    size: int
    shelved: set[type]
    """The classes of its first entries, if those belong on shelves."""


class Table(NamedTuple):
    """A part of the memo: one function, some of whose arguments vary."""

    function: Function
    arguments: list[Value]
    """Each `Dyn` in them has its place in `kinds` as its register."""
    keywords: tuple[str, ...]
    """The names of the last arguments."""
    kinds: list[type]
    result: type | None
    """The kind of every result, where that is known."""
    traits: Traits
    copies: bool
    """The arguments hold mutable virtual objects, of which the function sees only copies."""
    place: Place


class Recorder(Trace):
    """A trace with a memo. The interpreter overrides the methods that need its frames."""

    def __init__(self, codes: Codes, program: Program) -> None:
        super().__init__(codes, program)
        self.first_members = len(codes.universe)
        """How many values the sets were known to draw on, before anything was recorded."""
        self._tables: list[Table] = []
        self._numbers: dict[Hashable, int] = {}
        """The number of each table, which is one more than its place in `_tables`."""
        self._outcomes: dict[Outcome, int] = {}
        self._results: dict[Hashable, object] = {}
        """Those of static calls. A replay must get the same object, or shapes would differ."""
        self.tables = Tables(codes, program, lambda kind: self._number(Outcome(Dyn, kind)))
        self._keyed: dict[tuple[Pattern, bool], Keyed] = {}

    def keyed(self, pattern: Pattern, with_values: bool) -> Keyed:
        """The way to look up such keys in the tables that have been copied."""
        number = _FIRST_KEYED + len(self._keyed)
        return self._keyed.setdefault((pattern, with_values), Keyed(pattern, number, with_values))

    def _number(self, outcome: Outcome) -> int:
        return self._outcomes.setdefault(outcome, len(self._outcomes))

    def invoke(self, function: Value, *arguments: Value) -> Value:
        """Follow a call to its end, with no joins on the way."""
        raise Refusal("it calls a method")

    def writing(self, virtual: Value) -> None:
        """Refuse, unless this object may be changed now."""

    def reshaping(self, virtual: Value) -> None:
        """Note that items are about to be added to a container, or taken from it."""

    def new_iterator(self, iterator: Resumable) -> None:
        """Note where an iterator was made."""

    def is_constructing(self, virtual: Value) -> bool:
        """Whether this object's ``__init__`` is running."""
        return False

    def speculating(self, *operands: Value) -> AbstractContextManager[None]:
        """For work on these values that CPython might skip, or do in another order.

        It is refused if it raises an exception, or changes anything that they hold.
        """
        return nullcontext()

    def register(self, value: Value, kind: type = int) -> int:
        if kind is object and type(value) is Dyn and value.kind in UNCODED:  # it needs a code
            value = self.pure(purity.same, value, result=object)
        return super().register(value, kind)

    def handle(self, event: int) -> None:
        """Also fill in the memo."""
        if event != op.MISS:
            return super().handle(event)
        program = self.program
        _, _, number, listed = op.operands(program.code, program.machine.pc)
        words = list(map(program.registers.__getitem__, listed))
        table = self.table(number)
        try:
            return program.remember(number, words, *self.fill(table, words))
        except Refusal as refusal:
            raise refusal.at(table.place) from None

    def missed_container(self) -> Missed | None:
        """The container, if it is an item of one that the VM has missed."""
        _, _, number, listed = op.operands(self.program.code, self.program.machine.pc)
        table = self.table(number)
        container = table.arguments[0] if table.function in _READERS else None
        kind = None
        if type(container) is Dyn:
            kind = container.kind
            container = self.codes.decode(self.program.registers[listed[container.register]], kind)
        if not isinstance(container, _COPIED) or "__len__" in purity.class_traits(type(container)):
            return None
        size = container.size if isinstance(container, np.ndarray) else len(container)
        is_indexed = table.function is not operator.contains and not isinstance(container, dict)
        if is_indexed and size < LEAST_ROW:
            return None
        is_read = table.function is not operator.contains
        shelved = shelves.classes_in(container) if is_read else set()
        return Missed(mark_of(container, kind), size, shelved)

    def table(self, number: int) -> Table:
        return self._tables[number - 1]

    def pure(
        self,
        function: Function,
        *arguments: Value,
        result: type | None = None,
        named: Keywords | None = None,
    ) -> Value:
        """Call a function that has no effects: now, or else through the memo.

        If `result` is given, the call is known to give a value of that kind.
        """
        keywords = named or {}
        given = list(map(self.fold, (*arguments, *keywords.values())))
        names = tuple(keywords)
        if is_static(*given):
            return self._call_now(function, given, names, result)
        shape, leaves, virtuals = flatten(given, self.codes, whole=True)
        if heap_list := next((virtual for virtual in virtuals if type(virtual) is HeapList), None):
            heap_lists.move_to_registers(self, heap_list)
            return self.pure(function, *arguments, result=result, named=named)
        # Calls that differ only in their registers share a table.
        varying: dict[tuple[int, type], int] = {}
        tokens: list[int | Static] = [
            varying.setdefault((leaf.register, leaf.kind), len(varying))
            if type(leaf) is Dyn
            else self.codes.static(leaf)
            for leaf in map(self.fold, leaves)
        ]
        kinds = [kind for _, kind in varying]
        key = function, shape, names, result, *tokens, *kinds
        if key not in self._numbers:
            blanks = [t.value if isinstance(t, Static) else Dyn(t, kinds[t]) for t in tokens]
            template = unflatten(shape, blanks)
            found = _traits(function, [*shape, *tokens])
            copies = not all(map(is_constant, virtuals))
            table = Table(function, template, names, kinds, result, found, copies, self.place())
            self._tables.append(table)
            self._numbers[key] = len(self._tables)
        listed = [register for register, _ in varying]
        register = self.instruction(op.LOOK_UP, self.program.zero, self._numbers[key], listed)
        if result:
            return Dyn(register, result)
        return self.by_outcome(register, Dyn(register + 1, int))

    def by_outcome(self, register: int, outcome: Value) -> Value:
        """Branch on the number of an outcome, and return a register's value in that form."""
        number = self.specialize(outcome, stable=True)
        representation, cls = list(self._outcomes)[number]
        if representation is Raised:
            raise Raised(cls)
        if representation is Boxed:
            return Boxed(cls, [Dyn(register, tuple)])
        if representation is Wide:
            whole = Dyn(register, object)
            count = self.codes.limbs
            limbs = [self.pure(limb_of, whole, at, count, result=int) for at in range(count)]
            return Wide(int, limbs)
        if representation is Set:
            return self.new_set(Dyn(register, frozenset))
        return None if cls is type(None) else Dyn(register, cls)

    def new_set(self, members: Value, *, stored: bool = True) -> Set:
        """A virtual set with the members of a static value or a `Dyn`."""
        places = range(self.codes.set_words)
        if type(members) in (set, frozenset):
            bits = bits_of(members, self.codes, stored)
            return Set(set, [word_in(bits, place) for place in places], self.codes)
        words = [self.pure(word_of, members, self.codes, at, stored, result=int) for at in places]
        return Set(set, words, self.codes)

    def _call(
        self, function: Function, arguments: list[Any], keywords: tuple[str, ...], found: Traits
    ) -> Any:
        """Let Python make a call, unless the traits `found` in its arguments forbid that."""
        purity.check_adds_no_key(function, arguments)
        if found:
            purity.check_call(function, found, arguments)
        try:
            if not keywords:
                return function(*arguments)
            named = dict(zip(keywords, arguments[-len(keywords) :], strict=True))
            return function(*arguments[: -len(keywords)], **named)
        except _PASSED_ON:
            raise
        except Exception as error:
            raise Raised(type(error)) from None

    def _call_now(
        self,
        function: Function,
        arguments: list[Value],
        keywords: tuple[str, ...],
        result: type | None,
    ) -> Value:
        """Fold a call on static arguments. A new container becomes virtual, so it may change."""
        statics = [None if type(a) in _SIMPLE else self.codes.static(a) for a in arguments]
        found = _traits_of_statics(function, statics) if any(statics) else NONE
        try:
            value = self._call(function, arguments, keywords, found)
        except Raised as raised:
            raise (raised.speculation_failed() if result else raised) from None
        if type(value) in _SIMPLE or result or purity.may_return_existing(function, arguments):
            return value
        _check_is_no_nan(value)
        if _can_be_virtual(value):
            if isinstance(value, dict):
                return Dict(type(value), [tuple(value), *value.values()])
            return self.new_set(value) if type(value) is set else List(type(value), list(value))
        if type(value) is tuple:
            return value
        key = function, keywords, *map(self.codes.static, arguments)
        return self._results.setdefault(key, value)

    def fill(self, table: Table, words: list[int]) -> tuple[int, int]:
        """The result of a call, and the number of its outcome."""
        codes = self.codes
        found = table.traits
        if codes.traits:
            found = found.union(*map(codes.traits_of, words, table.kinds))
        values = list(map(codes.decode, words, table.kinds))
        arguments = [
            values[a.register] if type(a) is Dyn else materialize(a, lambda x: values[x.register])
            for a in table.arguments
        ]
        if Foreign in table.kinds:
            first = table.arguments[0]
            for place, kind in enumerate(table.kinds):
                if kind is Foreign:
                    static = codes.static(values[place], is_counted=False)
                    is_first = type(first) is Dyn and first.register == place
                    found |= static.traits_as_first(table.function) if is_first else static.traits
        try:
            value = self._call(table.function, arguments, table.keywords, found)
            if table.result:
                return codes.encode(value, table.result), 0
            word, outcome = self._encoded(value, table, arguments, REORDERED_SET in found)
        except Raised as raised:
            if table.result:
                raise raised.speculation_failed() from None
            word = 0
            outcome = Outcome(Raised, raised.cls)
        except NotInternable:
            raise _changeable(value) from None
        return word, self._number(outcome)

    def _encoded(
        self, value: Any, table: Table, arguments: list[object], reordered: bool
    ) -> tuple[int, Outcome]:
        """The word and the outcome for a result. Its sets may have been `reordered`."""
        kind = type(value)
        encode = self.codes.encode
        if kind is int and not -op.BIG <= value < op.BIG:
            if value.bit_length() > LIMB * self.codes.limbs:
                self.codes.widen()
            return encode(value, object), Outcome(Wide, int)
        if kind in _SIMPLE or (kind is tuple and _SIMPLE.issuperset(map(type, value))):
            return encode(value, kind), Outcome(Dyn, kind)
        # A set that Python has made from the very same objects keeps its order, as a foreign one.
        if is_internable(value) and (reordered or HOLDS_SET not in purity.traits(value)):
            return encode(value, kind), Outcome(Dyn, kind)
        is_new = not purity.may_return_existing(table.function, arguments)
        if is_new:
            _check_is_no_nan(value)
        if is_new and kind is set:
            return encode(frozenset(value), frozenset), Outcome(Set, set)
        if is_new and _can_be_virtual(value) and is_internable(items := contents(value)):
            return encode(items, tuple), Outcome(Boxed, kind)
        # What is left is kept by its identity, which is wrong for a part of a mere copy.
        if (
            table.copies
            or reordered
            or (OPAQUE in purity.class_traits(kind) and not callable(value))
        ):
            raise _changeable(value)
        return encode(value, Foreign), Outcome(Dyn, Foreign)


class Evaluator(Recorder):
    """A recorder for static values alone. It calls each function at once, and records nothing."""

    def __init__(self, codes: Codes) -> None:
        super().__init__(codes, Program(Layout(np.zeros((2, 0), np.int64), 0)))

    def pure(
        self,
        function: Function,
        *arguments: Value,
        result: type | None = None,
        named: Keywords | None = None,
    ) -> Value:
        return function(*arguments, **(named or {}))


def _traits_of_statics(function: Function, tokens: Sequence[Hashable]) -> Traits:
    """The first token is that of the function's first argument."""
    first, *rest = tokens
    found = first.traits_as_first(function) if type(first) is Static else NONE
    return found.union(*[token.traits for token in rest if type(token) is Static])


def _traits(function: Function, tokens: list[Hashable]) -> Traits:
    """The traits of the static values and the virtual objects in a shape."""
    found = _traits_of_statics(function, tokens)
    for kind, cls, *_ in (token for token in tokens if type(token) is tuple):
        found |= purity.class_traits(cls) - {OPAQUE}
        if kind is Set:
            found |= {HOLDS_SET, REORDERED_SET}
        elif (
            kind is Object and equality(cls).by != "fields" and not purity.may_take_copies(function)
        ):
            raise Refusal(
                f"it hands an object of class {cls.__name__} to a builtin",
                "Make that class a dataclass",
            )
    return found


def _can_be_virtual(value: object) -> bool:
    return type(value) in _CONTAINERS and getattr(value, "maxlen", None) is None


def _check_is_no_nan(result: object) -> None:
    """Containers find NaN by its identity, and the memo would give one object for many."""
    if isinstance(result, (float, complex, np.floating)) and result != result:
        raise Refusal("it works out a NaN", "Use None for a missing number")


def _changeable(value: object) -> Refusal:
    return Refusal(
        f"a {type(value).__name__} that is or holds something changeable is handled as one value",
        "Use tuples and frozensets in it",
    )
