"""Runs frames: calls, generators, exceptions and joins. `Interpreter` adds the other steps."""

import time
from collections.abc import Callable, Hashable
from itertools import takewhile
from types import CodeType, FrameType

from stategraph.compiler.machine import instructions as op
from stategraph.compiler.machine.program import Program
from stategraph.compiler.recording.codes import Codes
from stategraph.compiler.recording.joins import Joins
from stategraph.compiler.recording.recorder import Recorder
from stategraph.compiler.recording.trace import Block
from stategraph.compiler.recording.values import (
    OPEN,
    UNORDERED,
    Cursor,
    Frame,
    Missing,
    Node,
    Pending,
    Raised,
    Thrown,
    Undrained,
    Value,
)
from stategraph.compiler.refusal import Fault, Place, Rebuild, Refusal, set_order, unknown
from stategraph.compiler.semantics import basics, calls, iteration, library
from stategraph.compiler.semantics.frames import Bodies, Body
from stategraph.errors import StateGraphError

_DEEPEST = 100  # calls
_LONGEST = 5.0  # seconds that one recording may take

Action = Callable[[Frame, Value], None]


class Control(Recorder):
    """A step is a method that takes the frame, whose `pc` is past it, and the step's argument."""

    def __init__(self, codes: Codes, program: Program) -> None:
        super().__init__(codes, program)
        self.frames: list[Frame] = []
        self.bodies = Bodies()
        self.last_line: tuple[CodeType | None, int | None] = None, None
        """Where the user's code last gave a result."""
        self._joins = Joins(self)
        self._actions: dict[Body, list[tuple[Action, Value, int]]] = {}
        self._returned = False
        self._deadline = 0.0
        self._has_met_sets = False

    def follow(self, block: Block, *, written: bool) -> None:
        """Record the state's path from a block on, until it ends or comes to known code."""
        self._deadline = time.perf_counter() + _LONGEST
        try:
            while True:
                self.frames = self.enter(block, written=written)
                if self._run(0):
                    self.instruction(op.END, self.program.zero, self.program.zero)
                    return
                new, written = self._joins.join(self.frames), False
                if new is None:
                    return
                block = new
        except Refusal as refusal:
            called = takewhile(lambda frame: not frame.tag.is_users, reversed(self.frames))
            names = [frame.tag.name for frame in called if frame.tag.name]
            raise (unknown(names[-1]) if names else refusal).at(self.place()) from None
        except (Rebuild, StateGraphError, MemoryError):
            raise
        except Exception as error:  # such as a builtin's arguments in a form that is not foreseen
            unforeseen = unknown(f"something that the compiler cannot follow ({error!r})")
            raise unforeseen.at(self.place()) from error

    def place(self) -> Place:
        """The first variable of the first frame says which of the problem's functions runs."""
        frames = self.frames
        if not frames:
            return Place()
        what = frames[0].items[0]
        for frame in reversed(frames):
            if frame.tag.is_users:
                return Place(what, frame.tag.code, frame.tag.bytecode.lines[max(frame.pc - 1, 0)])
        return Place(what, *self.last_line)

    def site(self) -> Hashable:
        """The place in the code, with all the calls that led there."""
        return tuple((frame.tag, frame.pc) for frame in self.frames)

    def _run(self, floor: int) -> bool:
        """Run until only `floor` frames are left. Return false at a place to join, if that is 0."""
        frames = self.frames
        while len(frames) > floor:
            frame = frames[-1]
            actions = self._actions.get(frame.tag) or self._actions_of(frame.tag)
            if self._returned and self.forks > 1 and not floor:
                self._returned = False
                return False
            self._returned = False
            try:
                depth = len(frames)
                while len(frames) == depth:
                    action, argument, forks = actions[frame.pc]
                    if forks:
                        self._look_at_clock()
                        if self.forks >= forks and not floor:
                            return False
                    before = frame.items[:]
                    frame.pc += 1
                    action(frame, argument)
            except Raised as raised:
                self._unwind(raised, floor)
            except Undrained as undrained:
                frame.items[:], frame.pc = before, frame.pc - 1
                frames.append(self.bodies.frame(library.drain, [undrained.generator], {}))
        return True

    def _look_at_clock(self) -> None:
        if time.perf_counter() > self._deadline:
            raise Refusal("a loop runs too long", "Work it out before exploring, as a table")

    def _actions_of(self, body: Body) -> list[tuple[Action, Value, int]]:
        steps = zip(body.bytecode.steps, body.bytecode.forks_to_join, strict=True)
        self._actions[body] = [
            (getattr(self, f"do_{name}"), a, forks) for (name, a), forks in steps
        ]
        return self._actions[body]

    def deliver(self, frame: Frame, result: Value) -> None:
        """Put a result on the stack, or begin the call that will give it."""
        while type(result) is Pending:
            pending, result = result, calls.call(self, *result)
            if result is Missing:
                result = self.bodies.frame(*pending)
                if result.cls is FrameType:
                    return self._push(result)
        return frame.items.append(result)

    def _push(self, frame: Frame) -> None:
        if len(self.frames) > _DEEPEST:
            raise Refusal("its calls go too deep", "Write the recursion as a loop")
        self.frames.append(frame)

    def invoke(self, function: Value, *arguments: Value) -> Value:
        frame, floor = self.frames[-1], len(self.frames)
        self.deliver(frame, Pending(function, list(arguments), {}))
        self._run(floor)
        self._returned = False
        return frame.items.pop()

    def do_leave(self, frame: Frame, _: None) -> None:
        self._note_line(frame)
        self.frames.pop()
        result = frame.items.pop()
        if frame.cls is not FrameType:
            frame.items, frame.pc = [], -1
            self._end_loop(self.frames[-1], result)
        elif self.frames and frame.tag.code is not library.drain.__code__:
            self.frames[-1].items.append(result)
            self._returned = not isinstance(result, Node)

    def _note_line(self, frame: Frame) -> None:
        if frame.tag.is_users:
            self.last_line = frame.tag.code, frame.tag.bytecode.lines[frame.pc - 1]

    def do_give(self, frame: Frame, _: None) -> None:
        item, frame.items[-1] = frame.items[-1], None
        if self._has_met_sets and self.is_in_any_order(frame):
            frame.mark = UNORDERED
        self._note_line(frame)
        self.frames.pop()
        if frame.mark == UNORDERED and not self._is_order_free(self.frames[-1]):
            self.frames.append(frame)
            raise set_order()
        self.frames[-1].items.append(item)

    def do_next(self, frame: Frame, _: int) -> None:
        iterator = frame.items[-1]
        if not basics.is_iterator(iterator):
            raise Raised(TypeError)
        if type(iterator) is Frame:
            if any(iterator is running for running in self.frames):
                raise Raised(ValueError)
            return self._end_loop(frame) if iterator.pc < 0 else self._push(iterator)
        if iterator.mark == UNORDERED:
            self._has_met_sets = True
            if not self._is_order_free(frame):
                self._put_in_order(iterator)
        item = iteration.step(self, iterator)
        return self._end_loop(frame) if item is Missing else frame.items.append(item)

    do_delegate = do_next

    def _is_order_free(self, frame: Frame) -> bool:
        if frame is self.frames[0]:  # it puts out the moves, in order
            return False
        return frame.tag.code in library.ORDER_FREE or frame.tag.bytecode.is_order_free(
            frame.pc - 1
        )

    def _put_in_order(self, cursor: Cursor) -> None:
        """One item has only one order."""
        for held in cursor.items[:1]:
            if not basics.holds(self, basics.below(self, basics.length(self, held), 2), True):
                raise set_order()
        cursor.mark = OPEN

    def _end_loop(self, frame: Frame, result: Value = None) -> None:
        name, frame.pc = frame.tag.bytecode.steps[frame.pc - 1]
        frame.items[-1:] = [result] * (name == "delegate")

    def is_in_any_order(self, frame: Frame, depth: int = 0) -> bool:
        """Whether a frame is in a loop through a set; with `depth`, one so near the stack's top."""
        stack = frame.items[-depth if depth else frame.tag.size :]
        return any(isinstance(value, Node) and value.mark == UNORDERED for value in stack)

    def writing(self, node: Value) -> None:
        if node.mark != OPEN:
            raise Refusal(
                f"it changes a {node.cls.__name__} that is held elsewhere too",
                "Change it before you add it to a list, or change a copy",
            )
        if self._has_met_sets and any(map(self.is_in_any_order, self.frames)):
            raise set_order()

    def _unwind(self, raised: Raised, floor: int) -> None:
        place = self.place()
        while len(self.frames) > floor:
            frame = self.frames[-1]
            if self.is_in_any_order(frame):
                raise set_order().at(place)  # another order might meet another exception
            if handler := frame.tag.bytecode.handlers.get(frame.pc - 1):
                frame.items[frame.tag.size + handler.depth :] = [None] * handler.lasti
                frame.items.append(Thrown(raised.cls, []))
                frame.pc = handler.target
                return
            if frame.cls is not FrameType and issubclass(raised.cls, StopIteration):
                raised = Raised(RuntimeError)
            frame.items, frame.pc = [], -1
            self.frames.pop()
        raise raised if floor else Fault(f"it raises {raised.cls.__name__}").at(place)
