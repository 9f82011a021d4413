"""The key that an ``__eq__`` of the kind ``f(self) == f(other)`` implies.

It reads the method's steps, with the source of an expression in place of each value. Both objects
are written alike in it, so two sides are *twins* if they have one source and each reads only one of
the objects. The method must give `True` just when all the twins that it compares are equal. Their
sources then make a function of one state, which compiles like any other key.

Python takes two objects for one only if their hashes are equal too. So the key also holds what
``__hash__`` hashes, unless that is plainly a part of it.
"""

from collections.abc import Callable
from dataclasses import dataclass
from types import FunctionType, NoneType
from typing import NamedTuple

from stategraph.compiler.recording.purity import in_class
from stategraph.compiler.recording.values import Missing, Value
from stategraph.compiler.semantics.bytecode import decode
from stategraph.model.freezing import State

_STATE = "_state_"
_LITERALS = int, str, bool, NoneType
_BRANCHES = {
    "jump_if": True,
    "jump_if_or_pop": True,
    "jump_unless": False,
    "jump_unless_or_pop": False,
}
"""For each, the truth value on which it jumps."""


class _Unreadable(Exception):
    """The method does something else."""


class _Term(NamedTuple):
    source: str
    reads: frozenset[int] = frozenset()
    """The parameters that it depends on."""
    value: Value = Missing
    """If that is the same for all objects of the class."""
    if_equal: bool | None = None
    """If it compares the twins in `source`: what it is when they are equal."""


def _known(value: Value) -> _Term:
    return _Term(f"({value!r})", value=value)  # or ``(-1) ** n`` would lose its brackets


def _made_of(template: str, *parts: _Term) -> _Term:
    if any(part.if_equal is not None for part in parts):
        raise _Unreadable
    reads = frozenset[int]().union(*(part.reads for part in parts))
    return _Term(template.format(*(part.source for part in parts)), reads)


def _tuple_of(sources: list[str]) -> str:
    return f"({''.join(f'{source}, ' for source in sources)})"


class _Reader:
    """One method of a class, called on distinct objects of just that class."""

    def __init__(self, cls: type, name: str) -> None:
        method = in_class(cls, name)
        if type(method) is not FunctionType or method.__code__.co_cellvars:
            raise _Unreadable
        self.code = method.__code__
        self._cls = cls
        self._steps = decode(self.code)[0]
        cells = (cell.cell_contents for cell in method.__closure__ or ())
        free = dict(zip(self.code.co_freevars, cells, strict=True))
        self.names = getattr(method, "__builtins__") | method.__globals__ | free  # noqa: B009

    def begin(self, count: int) -> list[_Term]:
        """The frame for a call on so many objects: its variables, which its stack will follow."""
        if self.code.co_argcount != count:
            raise _Unreadable
        frame = [_Term(_STATE, frozenset([place])) for place in range(count)]
        frame += [_known(Missing)] * (self.code.co_nlocals - count)
        return frame + [self._named(name) for name in self.code.co_freevars]

    def _named(self, name: str) -> _Term:
        return _Term(name, value=self.names.get(name, Missing))

    def run(self, pc: int, frame: list[_Term]) -> int:
        """Take the steps up to a branch or a return, and give the number of that."""
        while True:
            name, argument = self._steps[pc]
            if name == "return" or name in _BRANCHES:
                return pc
            if name == "jump" and argument > pc:
                pc = argument
                continue
            if not self._shuffle(frame, name, argument):
                frame.append(self._result(frame, name, argument))
            pc += 1

    def _shuffle(self, frame: list[_Term], name: str, argument: int) -> bool:
        """Take a step that only moves values, if it is one."""
        if name in ("load", "load_cell"):
            frame.append(frame[argument])
        elif name == "copy":
            frame.append(frame[-argument])
        elif name == "store":
            frame[argument] = frame.pop()
        elif name in ("pop", "to_bool") and frame[-1].value is not Missing:
            top = frame.pop()
            frame += [_known(bool(top.value))] if name == "to_bool" else []
        else:
            return name == "to_bool" and frame[-1].if_equal is not None
        return True

    def _result(self, frame: list[_Term], name: str, argument: Value) -> _Term:
        def pop(count: int) -> list[_Term]:
            return [frame.pop() for _ in range(count)][::-1]

        match name:
            case "constant" if argument is Missing or type(argument) in _LITERALS:
                return _known(argument)
            case "load_global":
                return self._named(argument)
            case "get_attribute":
                term = _made_of(f"{{}}.{argument}", owner := frame.pop())
                is_class = owner.source == _STATE and argument == "__class__"
                return term._replace(value=self._cls) if is_class else term
            case "get_item":
                return _made_of("{}[{}]", *pop(2))
            case "build_tuple":
                return _made_of(_tuple_of(["{}"] * argument), *pop(argument))
            case "call":
                null = _known(Missing).source
                return self._call(*(term for term in pop(argument + 2) if term.source != null))
            case "negate":
                return _negated(frame.pop())
            case "identical":
                return _negated(_identical(*pop(2))) if argument else _identical(*pop(2))
            case "binary":
                return _binary(argument, *pop(2))
        raise _Unreadable

    def _call(self, function: _Term, *arguments: _Term) -> _Term:
        term = _made_of("{}" + _tuple_of(["{}"] * len(arguments)), function, *arguments)
        if not arguments or arguments[0].source != _STATE:
            return term
        if function.value is type:
            return term._replace(value=self._cls)
        if function.value is isinstance and isinstance(arguments[1].value, type):
            return _known(issubclass(self._cls, arguments[1].value))
        return term

    def compared(self, pc: int, frame: list[_Term]) -> list[str] | None:
        """The twins that must be equal for `True` from this step on; `None` if it gives `False`."""
        pc = self.run(pc, frame)
        name, target = self._steps[pc]
        top = frame[-1]
        if name == "return":
            if top.if_equal:
                return [top.source]
            if type(top.value) is not bool:
                raise _Unreadable
            return [] if top.value else None

        def go_on(truth: bool) -> list[str] | None:
            *rest, last = [_known(truth) if term is top else term for term in frame]
            jumps = truth is _BRANCHES[name]
            if jumps and target < pc:
                raise _Unreadable
            kept = [last] if jumps and name.endswith("or_pop") else []
            return self.compared(target if jumps else pc + 1, rest + kept)

        if type(top.value) is bool:
            return go_on(top.value)
        if top.if_equal is None or go_on(not top.if_equal) is not None:
            raise _Unreadable
        later = go_on(top.if_equal)
        return None if later is None else [top.source, *later]

    def only_result(self) -> str:
        """The source of what a method of one object gives, if it has no branch."""
        frame = self.begin(1)
        if self._steps[self.run(0, frame)][0] != "return":
            raise _Unreadable
        return frame[-1].source


def _negated(term: _Term) -> _Term:
    if term.if_equal is not None:
        return term._replace(if_equal=not term.if_equal)
    if type(term.value) is not bool:
        raise _Unreadable
    return _known(not term.value)


def _identical(a: _Term, b: _Term) -> _Term:
    if a.value is not Missing and b.value is not Missing:
        return _known(a.value is b.value)
    if a.source == _STATE and a != b and (b.source == _STATE or b.value is None):
        return _known(False)
    raise _Unreadable


def _binary(symbol: str, a: _Term, b: _Term) -> _Term:
    if symbol not in ("==", "!="):
        return _made_of(f"({{}} {symbol} {{}})", a, b)
    if type(a.value) is type(b.value) is type and Missing not in (a.value, b.value):
        return _known((a.value is b.value) == (symbol == "=="))
    both = _made_of("", a, b).reads
    if a.source != b.source or len(both) < 2 or a.reads & b.reads or not (a.reads and b.reads):
        raise _Unreadable
    return _Term(a.source, if_equal=symbol == "==")


@dataclass
class _Hashed:
    """Takes the place of `hash`. It has no arithmetic, which could hide a difference."""

    value: object


def _is_hashed_plainly(cls: type, parts: list[str]) -> bool:
    """Whether ``__hash__`` hashes one of these, or their tuple."""
    try:
        reader = _Reader(cls, "__hash__")
        source = reader.only_result()
    except _Unreadable:
        return False
    # A function that one source names might be another in the other method's module.
    is_one_module = reader.code.co_filename == in_class(cls, "__eq__").__code__.co_filename
    plain = [f"hash{_tuple_of([part])}" for part in (*parts, _tuple_of(parts))]
    return is_one_module and reader.names["hash"] is hash and source in plain


def _what_is_hashed(cls: type) -> Callable[[State], object]:
    method = in_class(cls, "__hash__")
    if type(method) is not FunctionType:
        raise _Unreadable
    names = {"hash": _Hashed} | method.__globals__
    unhashed = FunctionType(method.__code__, names, None, method.__defaults__, method.__closure__)

    def hashed(state: State) -> object:
        found = unhashed(state)
        return found.value if type(found) is _Hashed else found

    return hashed


def implied_key(cls: type) -> Callable[[State], tuple[object, object]] | None:
    """A function that gives what ``==`` compares in an object, and what else its hash reads."""
    try:
        reader = _Reader(cls, "__eq__")
        parts = reader.compared(0, reader.begin(2))
        if not parts:
            return None
        is_plain = _is_hashed_plainly(cls, parts)
        reader.names["_hashed_"] = (lambda state: None) if is_plain else _what_is_hashed(cls)
    except _Unreadable:
        return None
    # The blank lines let a refusal name the method's own line.
    above = "\n" * (reader.code.co_firstlineno - 1)
    source = f"{above}lambda {_STATE}: ({_tuple_of(parts)}, _hashed_({_STATE}))"
    key: FunctionType = eval(compile(source, reader.code.co_filename, "eval"), reader.names)
    return key
