"""The steps of `bytecode`, on one frame's variables and stack.

Each method does what the opcode of a like name does in CPython, as the manual of `dis` tells.
"""

import operator
import types
from collections.abc import Callable, Sequence
from types import FunctionType

from stategraph.compiler.recording import heap_lists
from stategraph.compiler.recording.recorder import Function, Keywords
from stategraph.compiler.recording.values import (
    UNMARKED,
    Bag,
    Cell,
    Closure,
    Dict,
    Dyn,
    ExceptionObject,
    Foreign,
    Frame,
    HeapList,
    List,
    Method,
    Missing,
    Pending,
    Raised,
    Set,
    Value,
    Virtual,
    is_word,
    make_sequence,
)
from stategraph.compiler.refusal import SuspectedError, outside, set_order, unknown
from stategraph.compiler.semantics import (
    calls,
    comparing,
    containers,
    iteration,
    objects,
    operators,
    sets,
    tables,
)
from stategraph.compiler.semantics.control import Control
from stategraph.compiler.semantics.introspection import class_of, is_iterator, make_static
from stategraph.compiler.semantics.library import support
from stategraph.compiler.semantics.overloads import IN_PLACE, apply, evaluate
from stategraph.compiler.semantics.protocols import as_bool, branch_on, expand, items, length
from stategraph.compiler.semantics.scalars import negate

_PARTS = {1: 0, 2: 1, 8: 2}
"""The place in a `Closure` of the part that each of CPython's flags names."""
_LAZY_IMPORT = getattr(types, "LazyImportType", None)
"""From Python 3.15 on, what a global name holds until its first use."""
_COUNT_ONES = [("get_attribute", "count"), ("constant", Missing), ("constant", "1"), ("call", 1)]
"""After `bin`, the usual way to count bits. The memo would need an entry for each number."""


def _pop(frame: Frame, count: int) -> list[Value]:
    """Pop so many values, and return them with the deepest first."""
    cut = len(frame.items) - count
    taken = frame.items[cut:]
    del frame.items[cut:]
    return taken


class Interpreter(Control):
    """`Control` finds these methods by the names of the steps."""

    def pure(
        self,
        function: Function,
        *arguments: Value,
        result: type | None = None,
        named: Keywords | None = None,
    ) -> Value:
        """A shelf's columns come before the memo."""
        if arguments and type(arguments[0]) is Dyn and arguments[0].kind is Foreign and not named:
            value = tables.from_shelf(self, function, *map(self.fold, arguments))
            if value is not Missing:
                return value
        return super().pure(function, *arguments, result=result, named=named)

    def do_unknown(self, frame: Frame, feature: str) -> None:
        raise unknown(feature)

    def do_constant(self, frame: Frame, value: Value) -> None:
        frame.items.append(value)

    def do_pop(self, frame: Frame, _: None) -> None:
        # `Flow` does not see a `break` that leads to no `return`, but only to a `raise`.
        if self._has_met_sets and frame.body.is_users and self.is_in_any_order(frame, depth=1):
            raise set_order()
        frame.items.pop()

    def do_copy(self, frame: Frame, depth: int) -> None:
        frame.items.append(frame.items[-depth])

    def do_swap(self, frame: Frame, depth: int) -> None:
        frame.items[-1], frame.items[-depth] = frame.items[-depth], frame.items[-1]

    # Variables

    def do_load(self, frame: Frame, variable: int) -> None:
        if (value := frame.items[variable]) is Missing:
            raise SuspectedError("it reads a variable that has no value")
        frame.items.append(value)

    def do_store(self, frame: Frame, variable: int) -> None:
        frame.items[variable] = frame.items.pop()

    def do_load_and_clear(self, frame: Frame, variable: int) -> None:
        frame.items.append(frame.items[variable])
        frame.items[variable] = Missing

    def do_make_cell(self, frame: Frame, variable: int) -> None:
        frame.items[variable] = Cell(Cell, [frame.items[variable]])

    def do_load_cell(self, frame: Frame, variable: int) -> None:
        cell = frame.items[variable]
        value = cell.items[0] if type(cell) is Cell else cell.cell_contents
        if value is Missing:
            raise SuspectedError("it reads a variable that has no value")
        frame.items.append(value)

    def do_store_cell(self, frame: Frame, variable: int) -> None:
        cell = frame.items[variable]
        free = frame.body.code.co_freevars
        if type(cell) is not Cell:
            raise outside(f"the variable {free[variable - frame.body.size]}")
        # A store in a function's own cell is like one in any variable, which `Flow` has checked.
        is_nonlocal = variable >= frame.body.size - len(free)
        if is_nonlocal or cell.mark != UNMARKED:
            self.writing(cell)
        cell.items[0] = frame.items.pop()

    def do_load_global(self, frame: Frame, name: str) -> None:
        body = frame.body
        if name not in body.names and name not in body.builtins:
            raise SuspectedError(f"the name {name} is not defined")
        value = body.names[name] if name in body.names else body.builtins[name]
        if type(value) is _LAZY_IMPORT:
            raise unknown(f"the lazy import of {name}")
        frame.items.append(value)

    def do_store_global(self, frame: Frame, name: str) -> None:
        raise outside(f"the global variable {name}")

    # Operators

    def do_binary(self, frame: Frame, symbol: str) -> None:
        a, b = _pop(frame, 2)
        frame.items.append(operators.binary(self, operators.SYMBOLS[symbol], a, b))

    def do_in_place(self, frame: Frame, symbol: str) -> None:
        a, b = _pop(frame, 2)
        function = operators.SYMBOLS[symbol]
        is_in_any_order = frame.pc - 1 in frame.body.flow.sums and self.is_in_any_order(frame)
        if is_in_any_order and not {class_of(self, a), class_of(self, b)} <= {int, bool}:
            raise set_order()
        if is_word(a):  # the commonest case, done quickly
            frame.items.append(operators.binary(self, function, a, b))
        else:
            frame.items.append(evaluate(self, IN_PLACE[function], a, b))

    def do_unary(self, frame: Frame, symbol: str) -> None:
        frame.items.append(evaluate(self, operators.UNARY_SYMBOLS[symbol], frame.items.pop()))

    def do_to_bool(self, frame: Frame, _: None) -> None:
        frame.items.append(as_bool(self, frame.items.pop()))

    def do_negate(self, frame: Frame, _: None) -> None:
        frame.items.append(negate(self, as_bool(self, frame.items.pop())))

    def do_identical(self, frame: Frame, negated: int) -> None:
        answer = comparing.identical(self, *_pop(frame, 2))
        frame.items.append(negate(self, answer) if negated else answer)

    def do_contains(self, frame: Frame, _: None) -> None:
        wanted, container = _pop(frame, 2)
        self.deliver(frame, apply(self, operator.contains, [container, wanted]))

    def do_get_item(self, frame: Frame, _: None) -> None:
        frame.items.append(containers.get_item(self, *_pop(frame, 2)))

    def do_set_item(self, frame: Frame, _: None) -> None:
        value, container, index = _pop(frame, 3)
        self.deliver(frame, apply(self, operator.setitem, [container, index, value]))

    def do_delete_item(self, frame: Frame, _: None) -> None:
        evaluate(self, operator.delitem, *_pop(frame, 2))

    def do_get_attribute(self, frame: Frame, name: str) -> None:
        self.deliver(frame, objects.get_attribute(self, frame.items.pop(), name))

    def do_set_attribute(self, frame: Frame, name: str) -> None:
        new, value = _pop(frame, 2)
        objects.set_attribute(self, value, name, new)

    def do_get_length(self, frame: Frame, _: None) -> None:
        frame.items.append(length(self, frame.items[-1]))

    def do_is_sequence(self, frame: Frame, _: None) -> None:
        cls = class_of(self, frame.items[-1])
        is_text = issubclass(cls, (str, bytes, bytearray))
        frame.items.append(issubclass(cls, Sequence) and not is_text)

    def do_convert(self, frame: Frame, function: Callable[..., str]) -> None:
        frame.items.append(evaluate(self, function, frame.items.pop()))

    def do_format(self, frame: Frame, _: None) -> None:
        value, spec = _pop(frame, 2)
        arguments = [value] if spec == "" else [value, spec]
        frame.items.append(evaluate(self, format, *arguments))

    # Displays and comprehensions

    def do_build_tuple(self, frame: Frame, count: int) -> None:
        frame.items.append(make_sequence(tuple, _pop(frame, count)))

    def do_build_list(self, frame: Frame, count: int) -> None:
        # A list that begins nearly empty is likely to grow, so it may move to the heap.
        site = self.site() if count < 2 else None
        frame.items.append(List(list, _pop(frame, count), site))

    def do_build_set(self, frame: Frame, count: int) -> None:
        words = sets.words_of(self, List(list, _pop(frame, count)))
        frame.items.append(Set(set, words, self.codes))

    def do_build_dict(self, frame: Frame, count: int) -> None:
        parts = _pop(frame, 2 * count)
        table = Dict(dict, [()])
        for key, value in zip(parts[::2], parts[1::2], strict=True):
            containers.insert(self, table, key, value)
        frame.items.append(table)

    def do_build_const_key_dict(self, frame: Frame, count: int) -> None:
        *values, keys = _pop(frame, count + 1)
        frame.items += [part for pair in zip(keys, values, strict=True) for part in pair]
        self.do_build_dict(frame, count)

    def do_build_slice(self, frame: Frame, count: int) -> None:
        bounds = list(map(self.fold, _pop(frame, count)))
        if count == 2:
            bounds.append(None)
        frame.items.append(make_sequence(slice, bounds))

    def do_build_string(self, frame: Frame, count: int) -> None:
        frame.items.append(containers.join(self, "", List(list, _pop(frame, count))))

    def do_to_tuple(self, frame: Frame, _: None) -> None:
        frame.items.append(support.as_class.function(self, tuple, frame.items.pop()))

    def do_list_append(self, frame: Frame, depth: int) -> None:
        item = frame.items.pop()
        self._append(frame.items[-depth], [item], self.is_in_any_order(frame, depth))

    def do_list_extend(self, frame: Frame, depth: int) -> None:
        more = frame.items.pop()
        needs_loop = type(more) in (Set, Bag, HeapList) or is_iterator(more)
        if needs_loop and depth == 1:  # a comprehension's list lies deeper
            self.deliver(frame, Pending(support.extended, [frame.items.pop(), more], {}))
        else:
            in_any_order = self.is_in_any_order(frame, depth)
            self._append(frame.items[-depth], items(self, more), in_any_order)

    def _append(self, target: Virtual, more: list[Value], in_any_order: bool) -> None:
        """Add items to a list that is being built. In a loop through a set, it becomes a `Bag`."""
        if in_any_order and type(target) is not Bag:
            target.become(Bag(list, [type(target)(list, target.items, target.tag)]))
        if type(target) is Bag:
            target = target.items[0]
        for item in more:
            if type(target) is HeapList:
                heap_lists.append(self, target, item)
            else:
                target.items.append(item)

    def do_set_add(self, frame: Frame, depth: int) -> None:
        member = frame.items.pop()
        sets.include(self, frame.items[-depth], member)

    def do_set_update(self, frame: Frame, depth: int) -> None:
        more = sets.words_of(self, frame.items.pop())
        target = frame.items[-depth]
        target.items = sets.combine(self, operator.or_, target.items, more)

    def do_dict_add(self, frame: Frame, depth: int) -> None:
        key, value = _pop(frame, 2)
        if self.is_in_any_order(frame, depth):
            raise set_order()
        containers.insert(self, frame.items[-depth], key, value)

    def do_dict_update(self, frame: Frame, depth: int) -> None:
        more = frame.items.pop()
        if self.is_in_any_order(frame, depth):
            raise set_order()
        containers.merge(self, frame.items[-depth], more)

    def do_dict_merge(self, frame: Frame, depth: int) -> None:
        table = frame.items[-1 - depth]
        size = len(table.items) + len(items(self, frame.items[-1]))
        self.do_dict_update(frame, depth)
        if len(table.items) != size:
            raise SuspectedError("it gives a keyword argument twice")

    def do_unpack(self, frame: Frame, count: int) -> None:
        if is_iterator(frame.items[-1]):
            frame.pc -= 1  # this step is taken again, on a list
            self.deliver(frame, Pending(support.first_items, [frame.items.pop(), count + 1], {}))
            return
        values = items(self, frame.items.pop())
        if len(values) != count:
            raise Raised(ValueError)
        frame.items += values[::-1]

    def do_unpack_starred(self, frame: Frame, counts: int) -> None:
        values = items(self, frame.items.pop())
        after, before = divmod(counts, 256)  # the names after the star, and before it
        end = len(values) - after
        if end < before:
            raise Raised(ValueError)
        starred = List(list, values[before:end])
        frame.items += reversed([*values[:before], starred, *values[end:]])

    # Jumps

    def do_jump(self, frame: Frame, target: int) -> None:
        frame.pc = target

    def do_jump_if(self, frame: Frame, target: int) -> None:
        self.branch(frame, target if branch_on(self, frame.items.pop()) else frame.pc)

    def do_jump_unless(self, frame: Frame, target: int) -> None:
        self.branch(frame, frame.pc if branch_on(self, frame.items.pop()) else target)

    def do_jump_if_or_pop(self, frame: Frame, target: int, wanted: bool = True) -> None:
        value = frame.items.pop()
        if branch_on(self, value) is wanted:
            frame.items.append(self.fold(value))
            frame.pc = target

    def do_jump_unless_or_pop(self, frame: Frame, target: int) -> None:
        self.do_jump_if_or_pop(frame, target, False)

    def do_get_iterator(self, frame: Frame, _: None) -> None:
        frame.items.append(iteration.iterate(self, frame.items.pop()))

    def do_raise(self, frame: Frame, count: int) -> None:
        if not count:
            raise unknown("a bare raise")
        error, *cause = map(self.specialize, _pop(frame, count))
        if any(each is not None and type(each) is not ExceptionObject for each in cause):
            raise unknown("raise ... from something other than None or an exception")
        if isinstance(error, type) and issubclass(error, BaseException):
            error = calls.exception(error)
        if not issubclass(cls := class_of(self, error), BaseException):
            raise SuspectedError(f"it throws a {cls.__name__}, which is no exception")
        raise Raised(cls)

    def do_match_exception(self, frame: Frame, _: None) -> None:
        caught = make_static(self, frame.items.pop())
        classes = caught if type(caught) is tuple else (caught,)
        if not all(isinstance(cls, type) and issubclass(cls, BaseException) for cls in classes):
            raise SuspectedError("it catches something that is no exception")
        # Unlike `issubclass`, an `except` goes by inheritance alone.
        frame.items.append(any(cls in frame.items[-1].cls.__mro__ for cls in classes))

    # Calls

    def do_make_function(self, frame: Frame, _: None) -> None:
        body = self.bodies.of(frame.items.pop(), frame.body.names, frame.body.builtins)
        frame.items.append(Closure(FunctionType, [None, None, None], body))

    def do_set_function_attribute(self, frame: Frame, flag: int) -> None:
        part = frame.items.pop(-2)
        if flag in _PARTS:
            frame.items[-1].items[_PARTS[flag]] = part

    def do_keyword_names(self, frame: Frame, _: None) -> None:
        frame.items[-1] = _Names(frame.items[-1])

    def do_call(self, frame: Frame, count: int) -> None:
        names = frame.items.pop() if type(frame.items[-1]) is _Names else ()
        # Which of the two places below the arguments has the NULL depends on the version.
        function, *arguments = [part for part in _pop(frame, count + 2) if part is not Missing]
        if function is bin and frame.body.flow.steps[frame.pc : frame.pc + 4] == _COUNT_ONES:
            function = support.count_ones
            frame.pc += len(_COUNT_ONES)
        is_adding = type(function) is Method and len(arguments) == 1 and not names
        if is_adding and self.is_in_any_order(frame) and self._gather(frame, function, *arguments):
            frame.items.append(None)
            return
        cut = len(arguments) - len(names)
        keywords = dict(zip(names, arguments[cut:], strict=True)) if names else {}
        self.deliver(frame, Pending(function, arguments[:cut], keywords))

    def _gather(self, frame: Frame, method: Method, item: Value) -> bool:
        """Call `add` or `append` in a loop through a set as a comprehension would, if it is one."""
        [target] = method.items
        is_set = method.tag is set.add and type(target) is Set
        is_list = method.tag is list.append and type(target) in (List, HeapList, Bag)
        if not (is_set or is_list) or not self.may_gather(frame, target):
            return False
        if is_set:
            sets.include(self, target, item)
        else:
            self._append(target, [item], in_any_order=True)
        return True

    def do_call_starred(self, frame: Frame, _: None) -> None:
        first, second, arguments, named = _pop(frame, 4)  # one of the first two is NULL
        keywords = {}
        if named is not Missing:
            expand(self, named)
            keywords = dict(zip(make_static(self, named.keys), named.values, strict=True))
            if not all(type(name) is str for name in keywords):
                raise SuspectedError("it gives a keyword that is no string")
        function = second if first is Missing else first
        self.deliver(frame, Pending(function, items(self, arguments), keywords))


class _Names(tuple[str, ...]):
    """The names of a call's last arguments, which wait on the stack for `do_call`."""
