"""Control flow and liveness: what can be known of a function's steps before they run."""

from collections import Counter, defaultdict
from functools import lru_cache
from types import CodeType

from stategraph.caching import cached_property
from stategraph.compiler.semantics.bytecode import JUMPS, LOOP_HEADS, decode

_TERMINATORS = {"jump", "return", "raise", "unknown"}
_USES = {"load", "load_and_clear", "make_cell", "load_cell", "store_cell"}
"""The steps that read a variable. To store in a cell, the cell itself must be read."""
_ADDING = ("in_place", "+"), ("in_place", "-")


class Flow:
    """The steps of one code object, with their analyses. A set of variables is a mask of bits."""

    def __init__(self, code: CodeType) -> None:
        self.steps, self.lines, self.handlers = decode(code)
        self.size = len({*code.co_varnames, *code.co_cellvars}) + len(code.co_freevars)
        """The number of variables."""
        self.forks_to_join = [0] * len(self.steps)
        """For each step that a jump leads to: after how many branches paths are to join there.

        A loop's head joins after one, or the loop might be unrolled for ever. Elsewhere one branch
        is allowed, which copies a little code and keeps more values static.
        """
        for pc, (name, target) in enumerate(self.steps):
            if name in JUMPS and self.forks_to_join[target] != 1:
                self.forks_to_join[target] = 1 if target <= pc else 2
        self._dead: dict[int, list[int]] = {-1: []}
        self._order_free: dict[int, bool] = {}
        self.sums: set[int] = set()
        """The additions that `is_order_free` has let pass. They must be of whole numbers."""

    def dead(self, pc: int) -> list[int]:
        """The variables that will not be read again before they are assigned."""
        if pc not in self._dead:
            needed = self._needed[pc]
            self._dead[pc] = [place for place in range(self.size) if not needed >> place & 1]
        return self._dead[pc]

    @cached_property
    def _needed(self) -> list[int]:
        """The variables that a frame needs while it waits at each step."""
        live = self._liveness({"store"})
        needed = live[:]
        # A frame that waits for a call is past that step, which may yet end its loop, or raise.
        for pc, (name, target) in enumerate(self.steps):
            if name in LOOP_HEADS:
                needed[pc + 1] |= live[target]
            if pc in self.handlers:
                needed[pc + 1] |= live[self.handlers[pc].target]
        return needed

    def _successors(self, pc: int) -> list[int]:
        name, target = self.steps[pc]
        following = [] if name in _TERMINATORS else [pc + 1]
        return [*following, target] if name in JUMPS else following

    def _liveness(self, assigning: set[str]) -> list[int]:
        """The variables that are live before each step, by backward iteration to a fixed point."""
        live = [0] * (len(self.steps) + 1)
        changed = True
        while changed:
            changed = False
            for pc in reversed(range(len(self.steps))):
                name, variable = self.steps[pc]
                now = 0
                for after in self._successors(pc):
                    now |= live[after]
                if name in assigning:
                    now &= ~(1 << variable)
                elif name in _USES:
                    now |= 1 << variable
                if pc in self.handlers:
                    now |= live[self.handlers[pc].target]
                changed = changed or now != live[pc]
                live[pc] = now
        return live

    def is_order_free(self, head: int) -> bool:
        """Whether the loop at `head` has no early exit, and carries only totals between rounds."""
        if head not in self._order_free:
            body = [head + 1]
            for pc in body:  # which grows, to all that is reached without passing the head
                body += [to for to in self._successors(pc) if to != head and to not in body]
            steps = [self.steps[pc] for pc in body]
            assigning = {"store", "store_cell"}
            assigned = {variable for name, variable in steps if name in assigning}
            # From 3.12 on, an inner comprehension saves its variables, and restores them after.
            assigned -= {variable for name, variable in steps if name == "load_and_clear"}
            assigned -= self._totals(body)
            live = self._liveness(assigning)[head]
            carries = any(live >> variable & 1 for variable in assigned)
            # After a `break`, the code either returns, or enters the loop anew from an outer one.
            exits = head - 1 in body or any(name == "return" for name, _ in steps)
            self._order_free[head] = not exits and not carries
        return self._order_free[head]

    def _totals(self, body: list[int]) -> set[int]:
        """The variables that a loop only adds to or takes from, as in ``total += size``."""
        uses = Counter(self.steps[pc] for pc in body if self.steps[pc][0] in ("load", "store"))
        additions = defaultdict(list)
        for pc in body:
            if self.steps[pc] in _ADDING and self.steps[pc + 1][0] == "store":
                additions[self.steps[pc + 1][1]].append(pc)
        totals = {
            variable
            for variable, places in additions.items()
            if uses["load", variable] == uses["store", variable] == len(places)
        }
        self.sums.update(pc for variable in totals for pc in additions[variable])
        return totals


@lru_cache(1024)
def flow_of(code: CodeType, file: str) -> Flow:
    """Code objects from different files may be equal, so the `file` is part of the key."""
    return Flow(code)
