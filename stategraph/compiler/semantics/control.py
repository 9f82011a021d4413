"""Runs frames: calls, generators, exceptions and joins. `Interpreter` adds the other steps.

Every call is inlined: it pushes a `Frame`, and a generator is a frame that is pushed again for each
item. The frames are virtual objects, so a join can flatten them like any other values. `follow`
runs steps until the path has branched enough to be worth joining, and then asks `Joins` for the
code that goes on from there.

Only CPython knows the order of a set. So a loop through one compiles only if no order could give
another result. Its iterator is marked `UNORDERED`, and while that is on a stack, these are refused:
changing an object, raising an exception, advancing an iterator from outside the loop, and yielding
to a loop for which the order matters. But it may add to a set or a list that it does not read.
"""

from collections.abc import Callable, Hashable, Iterator
from contextlib import contextmanager
from functools import lru_cache
from itertools import takewhile
from types import CodeType, GeneratorType

from stategraph.compiler import budgets
from stategraph.compiler.budgets import Stopwatch
from stategraph.compiler.machine import instructions as op
from stategraph.compiler.machine.program import Program
from stategraph.compiler.recording.codes import Codes
from stategraph.compiler.recording.joins import Joins
from stategraph.compiler.recording.recorder import Recorder
from stategraph.compiler.recording.snapshots import flatten
from stategraph.compiler.recording.trace import Block
from stategraph.compiler.recording.values import (
    SEALED,
    UNMARKED,
    UNORDERED,
    Bag,
    Cursor,
    ExceptionObject,
    Frame,
    List,
    Missing,
    MustDrain,
    Pending,
    Raised,
    Resumable,
    Value,
    Virtual,
)
from stategraph.compiler.refusal import (
    Place,
    Rebuild,
    Refusal,
    SuspectedError,
    Unfinished,
    set_order,
    unknown,
)
from stategraph.compiler.semantics import calls, iteration
from stategraph.compiler.semantics.bytecode import LOOP_HEADS
from stategraph.compiler.semantics.flow import Flow
from stategraph.compiler.semantics.frames import Bodies
from stategraph.compiler.semantics.introspection import is_iterator
from stategraph.compiler.semantics.library import aggregates, support
from stategraph.compiler.semantics.protocols import branch_on, length
from stategraph.compiler.semantics.scalars import less_than
from stategraph.errors import StateGraphError

_DEEPEST = 100  # calls

Action = Callable[["Control", Frame, Value], None]


@lru_cache(1024)
def _actions(interpreter: type, flow: Flow) -> list[tuple[Action, Value, int]]:
    """For each step: the interpreter's method, its argument, and its `Flow.forks_to_join`."""
    steps = zip(flow.steps, flow.forks_to_join, strict=True)
    return [(getattr(interpreter, f"do_{name}"), value, forks) for (name, value), forks in steps]


class Control(Recorder):
    """A step is a method that takes the frame, whose `pc` is past it, and the step's argument."""

    def __init__(self, codes: Codes, program: Program) -> None:
        super().__init__(codes, program)
        self.frames: list[Frame] = []
        self.bodies = Bodies()
        self.last_line: tuple[CodeType | None, int | None] = None, None
        """Where the user's code last gave a result."""
        self._joins = Joins(self)
        self._returned = False
        """A call has just given a result that is not virtual, which is a good place to join."""
        self._recording = Stopwatch()
        self.check_recording: Callable[[float], None] | None = None
        """Is told now and then how many seconds the path at hand has taken."""
        self._has_met_sets = False
        """Until some loop goes through a set, the checks on order are skipped."""
        self._unclosed = List(list, [])
        """The generators that wait inside a `try`, and would do something if they were closed."""
        self._iterated: set[type] = set()
        """The classes of the containers that cursors have gone through."""
        self._read_only: set[Virtual] = set()
        """See `speculating`."""

    def entry_block(self, function: Value, arguments: list[Value]) -> Block:
        """The block, beginning at the next instruction, in which a routine calls its driver."""
        frame = self.bodies.frame(function, arguments, {})
        shape, leaves, _ = flatten([List(list, []), frame], self.codes)
        return Block(self.program.top, shape, leaves)

    def follow(self, block: Block, *, replay: bool) -> None:
        """Record the state's path from a block on, until it ends or comes to known code."""
        self._recording = Stopwatch()
        try:
            while True:
                self._unclosed, *self.frames = self.enter(block, replay=replay)
                what = self.frames[0].items[0]
                if self._run(0):
                    self._check_all_closed(what)
                    self.instruction(op.END, self.program.zero, self.program.zero)
                    return
                new = self._joins.join([self._unclosed, *self.frames])
                if new is None:  # it has jumped to known code
                    return
                block = new
                replay = False
        except Refusal as refusal:
            # Inside a library, blame the function that the user called, and not its insides.
            called = takewhile(lambda frame: not frame.body.is_users, reversed(self.frames))
            names = [frame.body.name for frame in called if frame.body.name]
            raise (unknown(names[-1]) if names else refusal).at(self.place()) from None
        except Unfinished as unfinished:
            unfinished.refusal.at(self.place())
            raise
        except (Rebuild, StateGraphError, MemoryError):
            raise
        except Exception as error:  # such as a builtin's arguments in a form that is not foreseen
            unforeseen = unknown(f"something that the compiler cannot follow ({error!r})")
            raise unforeseen.at(self.place()) from error

    def _check_all_closed(self, what: str) -> None:
        """CPython closes a generator as soon as nothing refers to it, and we cannot tell when."""
        for generator in self._unclosed.items:
            line = generator.body.line_before(generator.pc)
            raise Refusal(
                "it leaves a generator waiting inside a try that would clean up after it",
                "Go through all of that generator's items",
            ).at(Place(what, generator.body.code, line))

    def place(self) -> Place:
        """The first variable of the first frame says which of the problem's functions runs."""
        frames = self.frames
        if not frames:
            return Place()
        what = frames[0].items[0]
        for frame in reversed(frames):
            if frame.body.is_users:
                return Place(what, frame.body.code, frame.body.line_before(frame.pc))
        return Place(what, *self.last_line)

    def site(self) -> Hashable:
        """The place in the code, with all the calls that led there."""
        return tuple((frame.body, frame.pc) for frame in self.frames)

    def _run(self, floor: int) -> bool:
        """Run until only `floor` frames are left, and return true.

        If `floor` is 0, it stops at any place to join, and returns false. Otherwise a function of
        the compiler's is waiting for the result, and its own variables could not be flattened.
        """
        frames = self.frames
        interpreter: type = type(self)
        while len(frames) > floor:
            frame = frames[-1]
            actions = _actions(interpreter, frame.body.flow)
            if self._returned and self.forks > 1 and not floor:
                self._returned = False
                return False
            self._returned = False
            try:
                depth = len(frames)
                while len(frames) == depth:
                    action, argument, forks = actions[frame.pc]
                    if forks:
                        self._check_time()
                        if self.forks >= forks and not floor:
                            return False
                    before = frame.items[:]
                    frame.pc += 1
                    action(self, frame, argument)
            except Raised as raised:
                self._unwind(raised, floor)
            except MustDrain as must_drain:
                # Take the step back. It is run again once the generator's items are collected.
                frame.items[:] = before
                frame.pc -= 1
                frames.append(self.bodies.frame(support.drain, [must_drain.generator], {}))
        return True

    def _check_time(self) -> None:
        seconds = self._recording.seconds
        if self.check_recording:
            self.check_recording(seconds)
        if seconds > budgets.LONGEST_RECORDING:
            raise Refusal("a loop runs too long", "Work it out before exploring, as a table")

    def deliver(self, frame: Frame, result: Value) -> None:
        """Put a result on the stack, or begin the call that will give it."""
        while type(result) is Pending:
            pending = result
            result = calls.call(self, *result)
            if result is Missing:
                return self._push(self.bodies.frame(*pending))
        return frame.items.append(result)

    def _push(self, frame: Frame) -> None:
        if len(self.frames) > _DEEPEST:
            raise Refusal("its calls go too deep", "Write the recursion as a loop")
        self.frames.append(frame)

    def invoke(self, function: Value, *arguments: Value) -> Value:
        frame = self.frames[-1]
        floor = len(self.frames)
        self.deliver(frame, Pending(function, list(arguments), {}))
        self._run(floor)
        self._returned = False
        return frame.items.pop()

    def do_return_generator(self, frame: Frame, _: None) -> None:
        self.frames.pop()
        frame.cls = GeneratorType
        frame.items.append(None)  # what its first `next` sends
        self.new_iterator(frame)
        self.frames[-1].items.append(frame)

    def do_return(self, frame: Frame, _: None) -> None:
        self._note_line(frame)
        self.frames.pop()
        result = frame.items.pop()
        if frame.cls is GeneratorType:
            frame.items = []
            frame.pc = -1
            self._end_loop(self.frames[-1], result)
        elif self.frames and frame.body.code is not support.drain.__code__:
            self.frames[-1].items.append(result)
            self._returned = not isinstance(result, Virtual)

    def _note_line(self, frame: Frame) -> None:
        if frame.body.is_users:
            self.last_line = frame.body.code, frame.body.line_before(frame.pc)

    def do_yield(self, frame: Frame, _: None) -> None:
        item = frame.items[-1]
        frame.items[-1] = None  # what the next `next` sends
        if self._has_met_sets and self.is_in_any_order(frame):
            frame.mark = UNORDERED
        if frame.body.cleans_up(frame.pc - 1):
            self._unclosed.items.append(frame)
        self._note_line(frame)
        self.frames.pop()
        if frame.mark == UNORDERED and not self._is_order_free(self.frames[-1], frame):
            self.frames.append(frame)  # so that the refusal names its line
            raise set_order()
        self.frames[-1].items.append(item)

    def do_next(self, frame: Frame, _: int) -> None:
        iterator = frame.items[-1]
        if not is_iterator(iterator):
            raise SuspectedError("a generator expression is given something other than an iterator")
        self._check_can_go_on(iterator)
        if type(iterator) is Frame:
            self._resume(frame, iterator)
            return
        if iterator.mark == UNORDERED:
            self._has_met_sets = True
            if not self._is_order_free(frame, iterator):
                self._put_in_order(iterator)
        item = iteration.step(self, iterator)
        if item is not Missing:
            frame.items.append(item)
        elif iterator.pc:  # see `branch`
            frame.items[-1] = None
            frame.pc = iterator.pc
        else:
            self._end_loop(frame)

    do_yield_from = do_next

    def branch(self, frame: Frame, to: int) -> None:
        """Go on at a step. A loop through a set is left only after all its rounds.

        So no member is missed that might raise an exception, in an order that put it first.
        """
        leaving = frame.body.flow.exits.get((frame.pc - 1, to))
        if leaving and _is_unordered(cursor := frame.items[-1]):
            to, cursor.pc = leaving
        elif leaving and not is_iterator(frame.items[-1]) and self.is_in_any_order(frame):
            raise set_order()  # a value of this round is on the stack, as in a `match`
        frame.pc = to

    def may_gather(self, frame: Frame, target: Value) -> bool:
        """Whether a loop through a set may add to a container: if nothing in it can read that."""
        if target.mark != UNMARKED or target in self._read_only:
            return False
        variables = frame.items[: frame.body.size]
        holders = [place for place, value in enumerate(variables) if value is target]
        if len(holders) != 1 or not frame.body.flow.only_gathers(holders[0], frame.pc - 1):
            return False
        shape, _, virtuals = flatten(self.frames, self.codes)
        own = [target, *target.items] if type(target) is Bag else [target]
        # In a shape, an object's number stands for each alias of it.
        return not any(number in shape for number, each in enumerate(virtuals) if each in own)

    def _check_can_go_on(self, iterator: Resumable) -> None:
        if iterator.mark == SEALED:
            raise iteration.cannot_go_on()
        if not self._has_met_sets:
            return
        # `any` takes all of a set's members here, and in CPython may leave some.
        is_spent = iterator.mark == UNORDERED and not iterator.items
        # One that was made outside a loop through a set would pair its items with the members.
        if is_spent or iterator.set_loops < self._set_loops():
            raise set_order()

    def _resume(self, frame: Frame, generator: Frame) -> None:
        if any(generator is running for running in self.frames):
            raise SuspectedError("a generator asks itself for an item")
        if generator in self._unclosed.items:
            self._unclosed.items.remove(generator)
        if generator.pc < 0:
            self._end_loop(frame)
        else:
            self._push(generator)

    def _set_loops(self) -> int:
        """How many loops through sets are in the middle of a round."""
        count = 0
        for frame in self.frames:
            stack = frame.items[frame.body.size :]
            name, _ = frame.body.flow.steps[frame.pc - 1]
            if name in LOOP_HEADS:  # the loop on top is between two rounds
                del stack[-1:]
            count += sum(map(_is_unordered, stack))
        return count

    def new_iterator(self, iterator: Resumable) -> None:
        if self._has_met_sets:
            iterator.set_loops = self._set_loops()
        if type(iterator) is Cursor and isinstance(
            source := iteration.source_of(iterator), Virtual
        ):
            self._iterated.add(source.cls)

    def _is_order_free(self, frame: Frame, iterator: Resumable) -> bool:
        """Whether the loop that a frame waits in would give the same result in any order."""
        if frame is self.frames[0]:  # it puts out the moves, in order
            return False
        body = frame.body
        if body.code in aggregates.ORDER_FREE:
            return True
        flow: Flow = body.flow
        return flow.is_order_free(frame.pc - 1, may_leave=type(iterator) is Cursor)

    def _put_in_order(self, cursor: Cursor) -> None:
        """Refuse, unless the cursor has at most one item, which has only one order."""
        for container in cursor.items[:1]:
            if not branch_on(self, less_than(self, length(self, container), 2), stable=True):
                raise set_order()
        cursor.mark = UNMARKED

    def _end_loop(self, frame: Frame, result: Value = None) -> None:
        """Drop the iterator, and jump past the loop. A ``yield from`` leaves its result."""
        name, frame.pc = frame.body.flow.steps[frame.pc - 1]
        frame.items.pop()
        if name == "yield_from":
            frame.items.append(result)

    def is_in_any_order(self, frame: Frame, depth: int = 0) -> bool:
        """Whether a frame is in a loop through a set; with `depth`, one so near the stack's top."""
        stack = frame.items[-depth:] if depth else frame.items[frame.body.size :]
        return any(map(_is_unordered, stack))

    def writing(self, virtual: Value) -> None:
        if virtual.mark != UNMARKED:
            raise Refusal(
                f"it changes a {virtual.cls.__name__} that is held elsewhere too",
                "Change it before you add it to a list, or change a copy",
            )
        if self._has_met_sets and any(map(self.is_in_any_order, self.frames)):
            raise set_order()
        if virtual in self._read_only:
            raise Refusal(
                f"it changes a {virtual.cls.__name__} in code that a builtin may or may not call",
                "Make that change in a loop of your own",
            )

    def reshaping(self, virtual: Value) -> None:
        if virtual.cls is list or virtual.cls not in self._iterated:  # a list's cursors go by place
            return
        for cursor in flatten(self.frames, self.codes).virtuals:
            if type(cursor) is Cursor and iteration.source_of(cursor) is virtual:
                cursor.mark = SEALED

    def is_constructing(self, virtual: Value) -> bool:
        return any(
            frame.body.code is support.construct.__code__ and any(x is virtual for x in frame.items)
            for frame in self.frames
        )

    @contextmanager
    def speculating(self, *operands: Value) -> Iterator[None]:
        reached = flatten(operands, self.codes).virtuals
        before = self._read_only
        self._read_only = before | set(reached)
        try:
            yield
        except Raised as raised:
            raise raised.speculation_failed() from None
        finally:
            self._read_only = before
        for iterator in reached:  # CPython may have taken fewer of its items
            if isinstance(iterator, Resumable):
                iterator.mark = SEALED

    def _unwind(self, raised: Raised, floor: int) -> None:
        """Pop frames until one has a handler for the exception, and jump to that."""
        place = self.place()
        while len(self.frames) > floor:
            frame = self.frames[-1]
            if self.is_in_any_order(frame):
                raise set_order().at(place)  # another order might meet another exception
            if handler := frame.body.flow.handlers.get(frame.pc - 1):
                del frame.items[frame.body.size + handler.depth :]
                if handler.lasti:
                    frame.items.append(None)
                frame.items.append(ExceptionObject(raised.cls, []))
                frame.pc = handler.target
                return
            if frame.cls is GeneratorType:
                raised = _out_of_generator(frame, raised)
            frame.items = []
            frame.pc = -1
            self.frames.pop()
        if floor:
            raise raised
        raise SuspectedError(f"it raises {raised.cls.__name__}").at(place)


def _is_unordered(value: Value) -> bool:
    return isinstance(value, Virtual) and value.mark == UNORDERED


def _out_of_generator(generator: Frame, raised: Raised) -> Raised:
    """What an exception becomes as it leaves a generator."""
    is_stop = issubclass(raised.cls, StopIteration)
    if not generator.body.is_builtin:
        return Raised(RuntimeError) if is_stop else raised
    # An iterator such as `map` is no generator in CPython. It takes StopIteration for its end, and
    # it can go on after any exception.
    if is_stop:
        raise unknown("a StopIteration inside an iterator such as map")
    generator.mark = SEALED
    return raised
