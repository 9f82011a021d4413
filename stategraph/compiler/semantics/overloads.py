"""The table of all the builtins, methods and operators that compile.

A call compiles in one of two ways, and is otherwise refused:

- An *overload* stands in for the builtin. It takes only the arguments that its own signature does,
  and only of the types that its annotations name. The tests read the same signatures, and compare
  each way of calling each overload with CPython.
- If no overload takes the call and the builtin is `PURE`, CPython itself works it out.

An overload whose first parameter is the `Recorder` is run by the compiler. Any other is plain
Python, which the interpreter follows as it does the user's code. This one is for ``x[i] = y``::

    @implements(operator.setitem)
    def _set_at_index(r: Recorder, target: AList | ADeque, index: AnIndex, value: Anything, /): ...

A builtin's overloads are tried in the order in which their modules are imported.
"""

import bisect
import inspect
import math
import operator
from collections import Counter, defaultdict, deque
from collections.abc import Callable, Sequence
from fractions import Fraction
from types import BuiltinFunctionType, FunctionType, MethodDescriptorType
from typing import Annotated, Concatenate, Generic, ParamSpec, TypeVar

import numpy as np

from stategraph.caching import cached_property
from stategraph.compiler.recording.recorder import Keywords, Recorder
from stategraph.compiler.recording.values import (
    WORDS,
    Dyn,
    Missing,
    Pending,
    Value,
    Virtual,
    is_static,
)
from stategraph.compiler.refusal import unknown
from stategraph.compiler.semantics.argument_types import Names, names_in, names_of
from stategraph.compiler.semantics.introspection import class_of, narrow

F = TypeVar("F", bound=Callable[..., object])
P = ParamSpec("P")
T = TypeVar("T")
Called = Annotated[Value, "the builtin"]
"""For the parameter by which an overload for several builtins learns which one was called."""
Condition = Callable[..., bool]
_Checks = list[tuple[int, Names]]
"""The places of some arguments, each with the types that it may have."""


class Overload:
    """One implementation of a builtin. It may return `Missing`, to leave a call to the next."""

    def __init__(self, implementation: Callable[..., Value], condition: Condition | None) -> None:
        self.implementation = implementation
        self._condition = condition
        annotations = implementation.__annotations__.values()
        self._is_followed = Recorder not in annotations
        self._takes_builtin = Called in annotations
        self._checks: dict[tuple[int, tuple[str, ...]], _Checks | None] = {}

    @cached_property
    def signature(self) -> inspect.Signature:
        """The builtin's signature, as far as this overload stands in for it."""
        parameters = inspect.signature(self.implementation).parameters.values()
        return inspect.Signature([p for p in parameters if p.annotation not in (Recorder, Called)])

    def _bind(self, count: int, keywords: tuple[str, ...]) -> _Checks | None:
        """The checks for so many arguments and these keywords; `None` if it cannot take them."""
        # Each argument's place is passed for it, to see which parameter it comes to.
        named = {name: place for place, name in enumerate(keywords, count)}
        try:
            bound = self.signature.bind(*range(count), **named)
        except TypeError:
            return None
        types: dict[int, Names] = {}
        for name, places in bound.arguments.items():
            if isinstance(places, dict):
                places = places.values()
            elif isinstance(places, int):
                places = [places]
            types |= dict.fromkeys(places, names_in(self.signature.parameters[name].annotation))
        return [(place, types[place]) for place in sorted(types) if "anything" not in types[place]]

    def call(self, r: Recorder, builtin: Value, arguments: list[Value], named: Keywords) -> Value:
        """The result; or a `Pending` call; or `Missing` if it does not take these arguments."""
        call_shape = len(arguments), tuple(named)
        if call_shape not in self._checks:
            self._checks[call_shape] = self._bind(*call_shape)
        checks = self._checks[call_shape]
        if checks is None or (self._condition and not self._condition(r, *arguments, **named)):
            return Missing
        values = [*arguments, *named.values()]
        for place, wanted in checks:
            if type(values[place]) is Dyn:
                values[place] = narrow(r, values[place])
            if wanted.isdisjoint(names_of(class_of(r, values[place]))):
                return Missing
        if named:
            named = dict(zip(named, values[len(arguments) :], strict=True))
            del values[len(arguments) :]
        if self._takes_builtin:
            values.insert(0, builtin)
        if self._is_followed:
            return Pending(self.implementation, values, named)
        return self.implementation(r, *values, **named)


OVERLOADS: dict[object, list[Overload]] = {}
"""The overloads of each builtin, in the order in which they are tried."""


def implements(
    *builtins: object, when: Condition | None = None, first: bool = False
) -> Callable[[F], F]:
    """Add an overload for some builtins, after the others or else `first`.

    `when` is given the recorder and the arguments, and may turn them down.
    """

    def add(implementation: F) -> F:
        overload = Overload(implementation, when)
        for builtin in builtins:
            known = OVERLOADS.setdefault(builtin, [])
            known.insert(0 if first else len(known), overload)
        return implementation

    return add


def methods(names: str, *classes: type) -> list[object]:
    """The methods of these names that each class has."""
    return [getattr(cls, name) for cls in classes for name in names.split() if hasattr(cls, name)]


def _public_methods(*classes: type) -> list[object]:
    return [
        member
        for cls in classes
        for name, member in vars(cls).items()
        if name[0] != "_" and type(member) in (MethodDescriptorType, FunctionType)
    ]


ARITHMETIC = (
    *(operator.add, operator.sub, operator.mul, operator.floordiv, operator.mod, operator.pow),
    *(operator.lshift, operator.rshift, operator.and_, operator.or_, operator.xor),
)
ORDERS = operator.lt, operator.le, operator.gt, operator.ge
EQUALITIES = operator.eq, operator.ne
BINARY = *ARITHMETIC, operator.truediv, operator.matmul, *ORDERS, *EQUALITIES
UNARY = operator.neg, operator.pos, operator.invert
IN_PLACE = {
    function: getattr(operator, f"i{function.__name__.rstrip('_')}")
    for function in (*ARITHMETIC, operator.truediv, operator.matmul)
}
WITHOUT_ASSIGNMENT = {in_place: function for function, in_place in IN_PLACE.items()}
_SET_READERS = "union intersection difference symmetric_difference issubset issuperset isdisjoint"

PURE: frozenset[object] = frozenset(
    {
        *(*BINARY, *UNARY, operator.contains, operator.index, abs, divmod, pow, round),
        *(ascii, bin, chr, format, hex, oct, ord, repr),
        *(*WORDS, bytes, complex, float, str, Fraction),
        *(all, any, max, min, sorted, sum, tuple, list, set, frozenset, dict, Counter),
        *(operator.itemgetter, operator.attrgetter, bisect.bisect_left, bisect.bisect_right),
        *(str.maketrans, dict.fromkeys, int.from_bytes),
        *(function for function in vars(math).values() if type(function) is BuiltinFunctionType),
        *_public_methods(str, bytes, int, float, complex, Fraction, tuple, frozenset, range, slice),
        *methods("item tolist astype bit_count sum any all min max", np.generic, np.integer),
        *methods("index count copy", list, deque),
        *methods("get keys values items copy most_common total", dict, defaultdict, Counter),
        *methods(f"copy {_SET_READERS}", set),
    }
)
"""These change nothing, and their results depend on their arguments alone."""


def apply(
    r: Recorder, builtin: Value, arguments: Sequence[Value], named: Keywords | None = None
) -> Value:
    """What a builtin gives, or the `Pending` call that will give it."""
    given = list(map(r.fold, arguments))
    named = named or {}
    for overload in OVERLOADS.get(builtin, ()):
        if (result := overload.call(r, builtin, given, named)) is not Missing:
            return result
    if builtin in PURE:
        return r.pure(builtin, *given, named=named)
    types = [class_of(r, argument).__name__ for argument in given]
    types += [f"{name}={class_of(r, argument).__name__}" for name, argument in named.items()]
    raise unknown(f"{builtin.__qualname__}({', '.join(types)})")


def evaluate(r: Recorder, builtin: Value, *arguments: Value) -> Value:
    """Like `apply`, but a call is followed to its end."""
    result = apply(r, builtin, arguments)
    return r.invoke(result.function, *result.arguments) if type(result) is Pending else result


def varies(r: Recorder, /, *arguments: Value) -> bool:
    """The condition for an overload that leaves static arguments to CPython."""
    return not is_static(*arguments)


def is_virtual(r: Recorder, first: Value, /, *more: Value, **named: Value) -> bool:
    """The condition for an overload of a method that needs to see inside its object."""
    return isinstance(first, Virtual)


class Intrinsic(Generic[P, T]):
    """A function that interpreted code calls, and that is given the recorder and the values."""

    def __init__(self, function: Callable[Concatenate[Recorder, P], T]) -> None:
        self.function = function

    def __call__(self, *arguments: P.args, **keywords: P.kwargs) -> T:
        raise TypeError("only the interpreter calls an intrinsic")
