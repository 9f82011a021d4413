# ruff: noqa: C416 (a comprehension here is how `list` is defined)
"""What the library needs from the compiler, and what the interpreter needs from the library."""

import functools
import itertools

from stategraph.compiler.recording import purity
from stategraph.compiler.recording.recorder import Recorder
from stategraph.compiler.recording.snapshots import flatten
from stategraph.compiler.recording.values import (
    SEALED,
    UNMARKED,
    UNORDERED,
    Bag,
    Boxed,
    Closure,
    Dyn,
    Frame,
    Object,
    Resumable,
    Value,
    Virtual,
    is_constant,
    is_static,
    is_word,
    make_sequence,
)
from stategraph.compiler.refusal import SuspectedError, set_order, unknown
from stategraph.compiler.semantics import protocols, scalars
from stategraph.compiler.semantics.argument_types import AFunction, Anything, AStr
from stategraph.compiler.semantics.containers import check_is_key
from stategraph.compiler.semantics.introspection import class_of, has_user_iteration
from stategraph.compiler.semantics.overloads import Intrinsic, implements
from stategraph.compiler.semantics.protocols import as_bool
from stategraph.model.copying import copier, copy_state


class Nothing:
    """Like `Missing`, for library code, which would take `Missing` for an unbound variable."""


select = Intrinsic(scalars.select)


@Intrinsic
def specialize(r: Recorder, value: Value) -> Value:
    return r.specialize(value)


@Intrinsic
def by_memo(r: Recorder, builtin: Value, /, *arguments: Value, **named: Value) -> Value:
    """Let CPython work a call out, or raise its exception."""
    return r.pure(builtin, *arguments, named=named)


@Intrinsic
def refuse(r: Recorder, what: str) -> None:
    raise unknown(what)


@Intrinsic
def refuse_order(r: Recorder) -> None:
    raise set_order()


@Intrinsic
def is_unordered(r: Recorder, iterator: Value) -> bool:
    return bool(iterator.mark == UNORDERED)


@Intrinsic
def truth(r: Recorder, answer: Value) -> Value:
    """Whether a predicate's answer is true. A generator is taken for a mistake."""
    if type(answer) is Frame:
        raise SuspectedError("it gives an iterator, which is always true")
    return as_bool(r, answer)


@Intrinsic
def as_class(r: Recorder, cls: type, container: Value) -> Value:
    """A new list, set or dict as one of a related class."""
    if cls is tuple and type(container) is not Bag:
        return make_sequence(tuple, protocols.items(r, container))
    container.cls = cls
    return container


def needs_inlining(r: Recorder, first: Value = (), /, *more: Value, **named: Value) -> bool:
    """The condition for following a builtin that the memo could also be asked about as a whole."""
    if any(callable(other) or not is_static(other) for other in (*more, *named.values())):
        return True
    if has_user_iteration(r, first):
        return True
    if type(first) is Dyn:
        return is_word(first) or class_of(r, first) is frozenset
    return isinstance(first, Virtual) and type(first) is not Boxed


# For the interpreter


@Intrinsic
def _refill(r: Recorder, generator: Frame, container: Value) -> None:
    generator.items = [container]


def drain(generator: Value) -> None:
    """See `MustDrain`. It leaves nothing on its caller's stack."""
    _refill(generator, [item for item in generator])


def first_items(iterator: Value, count: int) -> Value:
    """As many as unpacking takes, which is one more than it needs."""
    return [item for item in itertools.islice(iterator, count)]


def extended(first: Value, more: Value) -> Value:
    """``[*first, *more]``."""
    return [item for part in (first, more) for item in part]


def count_ones(number: Value) -> Value:
    """``bin(number).count("1")``."""
    return number.bit_count() if type(number) is int else by_memo(bin, number).count("1")


@Intrinsic
def _blank(r: Recorder, cls: type) -> Object:
    return Object(cls, [], ())


def construct(cls: Value, /, *arguments: Value, **keywords: Value) -> Value:
    """What calling one of the user's classes does."""
    instance = _blank(cls)
    if cls.__init__(instance, *arguments, **keywords) is not None:
        refuse("an __init__ that returns something")
    return instance


def new_tuple(cls: Value, items: Value = (), /) -> Value:
    """``tuple.__new__``."""
    return _as_kind_of_tuple(specialize(cls), tuple(items))


@Intrinsic
def _as_kind_of_tuple(r: Recorder, cls: Value, items: Value) -> Value:
    if not isinstance(cls, type) or purity.builtin_base(cls) is not tuple:
        raise SuspectedError("it makes a tuple of a class that is none")
    if "__del__" in purity.class_traits(cls):
        raise unknown(f"the class {cls.__name__}")
    return make_sequence(cls, protocols.items(r, items))


# Functions and attributes


def call_uncached(function: Value, /, *arguments: Value, **named: Value) -> Value:
    """What a function under `lru_cache` gives. It changes nothing, or it would not compile."""
    _check_are_keys((*arguments, *named.values()))
    return sealed(function(*arguments, **named))


@Intrinsic
def _check_are_keys(r: Recorder, arguments: Value) -> None:
    """A cache takes equal arguments for the same, which must then give the same result."""
    for argument in protocols.items(r, arguments):
        check_is_key(r, argument)


@Intrinsic
def sealed(r: Recorder, result: Value) -> Value:
    """For an object to which a change would last, as to one that a cache gives again and again."""
    for virtual in flatten([result], r.codes).virtuals:
        if isinstance(virtual, (Resumable, Closure)):
            raise unknown("a cache of iterators or of functions")
        if virtual.mark == UNMARKED and not is_constant(virtual):
            virtual.mark = SEALED
    return result


def get_attributes(names: Value, value: Value, /) -> Value:
    """What an `attrgetter` does."""
    found = [functools.reduce(getattr, name.split("."), value) for name in names]
    return found[0] if len(found) == 1 else tuple(found)


@implements(getattr)
def _attribute_or(value: Anything, name: AStr, default: Anything, /) -> Value:
    try:
        return getattr(value, name)
    except AttributeError:
        return default


@implements(hasattr)
def _has_attribute(value: Anything, name: AStr, /) -> Value:
    return getattr(value, name, Nothing) is not Nothing


@Intrinsic
def check_has_no_placeholder(r: Recorder, arguments: Value) -> None:
    """From Python 3.14 on, `partial` can leave gaps among its arguments."""
    placeholder = getattr(functools, "Placeholder", Nothing)
    if any(argument is placeholder for argument in protocols.items(r, arguments)):
        raise unknown("functools.Placeholder")


@implements(functools.partial)
def _partial(function: AFunction, /, *first: Anything, **named: Anything) -> Value:
    check_has_no_placeholder(first)
    return lambda *rest, **more: function(*first, *rest, **{**named, **more})


@implements(copier)
def _copier(state: Anything, /) -> Value:
    return lambda: copy_state(state)
