"""Stand-ins for the cells of a state, which note what a rule asks of them.

``==`` and ``!=`` are *tests*: the rule learns only yes or no. Any other use *pins* the cell: the
rule learns its value, and Python computes with that as usual.
"""

import operator
from collections import Counter
from collections.abc import Callable, Sequence
from enum import Enum, Flag
from types import NoneType
from typing import Any, Literal, NamedTuple

_MOST_TESTS = 200  # of one cell, as by ``in range(10**6)``


def is_cell_type(kind: type) -> bool:
    """Whether a value of this type is told from all others by ``==`` and by being a bool or not."""
    if not issubclass(kind, Enum):
        return kind in (int, str, bool, NoneType)
    own = [base for base in kind.__mro__ if base not in (Enum, object)]
    plain = all(issubclass(base, Enum) and base is not Flag for base in own)
    return plain and not any({"__eq__", "__ne__", "__hash__"} & vars(base).keys() for base in own)


class Question(NamedTuple):
    """What is this cell? Does it equal this value? Is it the same as this other cell?"""

    kind: Literal["pin", "equals", "same"]
    cell: int
    other: Any = None

    def answer(self, values: Sequence[Any]) -> Any:
        value = values[self.cell]
        if self.kind == "pin":
            return type(value), value
        return value == (values[self.other] if self.kind == "same" else self.other)


class Tape:
    """The questions asked about one state, in order, with their answers."""

    def __init__(self, values: Sequence[Any]) -> None:
        self.values = values
        self.answers: dict[Question, Any] = {}
        self.pinned: set[int] = set()
        self._tests: Counter[int] = Counter()

    def copy(self) -> "Tape":
        tape = Tape(self.values)
        tape.answers, tape.pinned = self.answers.copy(), self.pinned.copy()
        return tape

    def ask(self, question: Question) -> Any:
        if question.kind == "pin":
            self.pinned.add(question.cell)
        return self.answers.setdefault(question, question.answer(self.values))

    def pin(self, cell: int) -> Any:
        return self.ask(Question("pin", cell))[1]

    def equals(self, cell: int, other: Any) -> Any:
        if type(other) is Cell:
            second = place_of(other)
            if second not in self.pinned and cell not in self.pinned:
                return cell == second or self.ask(Question("same", *sorted((cell, second))))
            if second not in self.pinned:
                cell, second = second, cell
            other = self.values[second]
        if cell in self.pinned or not is_cell_type(type(other)):
            return self.pin(cell) == other
        self._tests[cell] += 1
        if self._tests[cell] > _MOST_TESTS:
            self.pin(cell)
            raise RuntimeError("run again, with the cell's real value")
        return self.ask(Question("equals", cell, other))


class Cell:
    """A stand-in. Even its attributes are its value's, so its own are read through their slots."""

    __slots__ = ("place", "tape")

    def __init__(self, tape: Tape, place: int) -> None:
        object.__setattr__(self, "tape", tape)
        object.__setattr__(self, "place", place)

    def __eq__(self, other: object) -> Any:
        return _tape_of(self).equals(place_of(self), other)

    def __ne__(self, other: object) -> Any:
        if type(other) is Cell or is_cell_type(type(other)):
            return not self == other
        return pinned(self) != other

    def __hash__(self) -> int:
        return hash(pinned(self))

    def __getattribute__(self, name: str) -> Any:
        return (lambda memo: self) if name == "__deepcopy__" else getattr(pinned(self), name)

    def __setattr__(self, name: str, value: object) -> None:
        raise AttributeError(f"the attribute {name!r} of a cell is set")

    def __copy__(self) -> "Cell":
        return self


_tape_of: Callable[[Cell], Tape] = vars(Cell)["tape"].__get__
place_of: Callable[[Cell], int] = vars(Cell)["place"].__get__


def pinned(value: Any) -> Any:
    """A stand-in's value, which pins it; anything else as it is."""
    return _tape_of(value).pin(place_of(value)) if type(value) is Cell else value


def _pinning(operation: Callable[..., Any], order: int = 1) -> Callable[..., Any]:
    return lambda *operands: operation(*map(pinned, operands[::order]))


for _name in "add sub mul truediv floordiv mod pow lshift rshift and or xor".split():  # noqa: SIM905
    setattr(Cell, f"__{_name}__", _pinning(getattr(operator, f"__{_name}__")))
    setattr(Cell, f"__r{_name}__", _pinning(getattr(operator, f"__{_name}__"), -1))
for _name in "lt le gt ge neg pos abs invert index getitem contains".split():  # noqa: SIM905
    setattr(Cell, f"__{_name}__", _pinning(getattr(operator, _name)))
for _builtin in (bool, int, float, str, repr, format, len, iter, reversed, round, divmod):
    setattr(Cell, f"__{_builtin.__name__}__", _pinning(_builtin))
setattr(Cell, "__rdivmod__", _pinning(divmod, -1))  # noqa: B010
