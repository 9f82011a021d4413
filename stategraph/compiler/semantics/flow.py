"""Control flow and liveness: what can be known of a function's steps before they run."""

from collections import Counter, defaultdict
from functools import lru_cache
from types import CodeType

from stategraph.caching import cached_property
from stategraph.compiler.semantics.bytecode import JUMPS, LOOP_HEADS, decode

_TERMINATORS = {"jump", "return", "raise", "unknown"}
_USES = {"load", "load_and_clear", "make_cell", "load_cell", "store_cell"}
"""The steps that read a variable. To store in a cell, the cell itself must be read."""
_TESTS = "jump_if", "jump_unless"
_GATHERING = {("get_attribute", "add"), ("get_attribute", "append")}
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
        self._leaving: set[int] = set()
        self.exits: dict[tuple[int, int], tuple[int, int]] = {}
        """For each edge that leaves an order-free loop early: its head, and where that leads."""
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

    def is_order_free(self, head: int, *, may_leave: bool) -> bool:
        """Whether the loop at `head` carries only totals between rounds.

        If it `may_leave` early, it must do the same afterwards whichever round it has left in.
        """
        if head not in self._order_free:
            self._order_free[head] = self._is_order_free(head)
        return self._order_free[head] and (may_leave or head not in self._leaving)

    def _is_order_free(self, head: int) -> bool:
        body, exits = self._loop(head)
        steps = [self.steps[pc] for pc in body]
        assigning = {"store", "store_cell"}
        lasting = [self.steps[pc] for pc in set(body) - self._undone_stores(body)]
        assigned = {variable for name, variable in lasting if name in assigning}
        live = self._liveness(assigning)
        if any(live[head] >> variable & 1 for variable in assigned - self._totals(body)):
            return False
        if not exits:
            return True
        inner = [pc for pc in body if self.steps[pc][0] in LOOP_HEADS]
        nested = {pc for each in inner for pc in self._loop(each)[0]}
        are_plain = all(self.steps[pc][0] in _TESTS and pc not in nested for pc, _ in exits)
        # A cell may be read by an inner function, which liveness does not see.
        shows_rounds = any(name in ("yield", "yield_from", "store_cell") for name, _ in steps)
        shows_round = any(live[to] >> variable & 1 for _, to in exits for variable in assigned)
        target = exits[0][1]
        are_alike = all(self._do_the_same(target, to) for _, to in exits)
        if not are_plain or shows_rounds or shows_round or not are_alike:
            return False
        self._leaving.add(head)
        self.exits |= dict.fromkeys(exits, (head, target))
        return True

    def _undone_stores(self, body: list[int]) -> set[int]:
        """From 3.12 on, an inner comprehension saves its variables, and restores them after."""
        undone = set()
        for start in body:
            name, variable = self.steps[start]
            if name != "load_and_clear":
                continue
            end = next(target for kind, target in self.steps[start:] if kind in LOOP_HEADS)
            restoring = self.steps.index(("store", variable), end)
            stores = ("store", variable), ("store_cell", variable)
            undone |= {pc for pc in range(start, restoring + 1) if self.steps[pc] in stores}
        return undone

    def _reached(self, start: int, head: int) -> list[int]:
        """The steps that can be reached without passing a loop's head, or entering it anew."""
        found = [] if start == head else [start]
        for pc in found:  # which grows
            following = [] if pc == head - 1 else self._successors(pc)
            found += [to for to in following if to != head and to not in found]
        return found

    def _loop(self, head: int) -> tuple[list[int], list[tuple[int, int]]]:
        """The steps of a round, and the edges by which a `break` or a `return` leaves them."""
        reached = self._reached(head + 1, head)
        ends = {pc for pc in reached if pc == head - 1 or self.steps[pc][0] == "return"}
        within = [pc for pc in reached if pc != head - 1]
        leaving = self._leading_to(ends, within) - self._leading_to({head}, within)
        body = [pc for pc in reached if pc not in leaving]
        edges = [(head, head + 1), *((pc, to) for pc in body for to in self._successors(pc))]
        return body, [(pc, to) for pc, to in edges if to in leaving]

    def _leading_to(self, goals: set[int], within: list[int]) -> set[int]:
        found = set(goals)
        size = 0
        while size < len(found):
            size = len(found)
            for pc in reversed(within):
                if not found.isdisjoint(self._successors(pc)):
                    found.add(pc)
        return found

    def _do_the_same(self, a: int, b: int) -> bool:
        """Whether two steps are one, or begin the same ``return True`` or the like."""
        if a == b:
            return True
        is_same = repr(self.steps[a]) == repr(self.steps[b])  # since 1 is equal to True
        name = self.steps[a][0]
        if not is_same or name not in ("pop", "constant", "return"):
            return False
        return name == "return" or self._do_the_same(a + 1, b + 1)

    def only_gathers(self, variable: int, pc: int) -> bool:
        """Whether the order-free loops round a step only add to what a variable holds."""
        for head in [head for head, is_free in self._order_free.items() if is_free]:
            body = self._loop(head)[0]
            uses = {self.steps[at + 1] for at in body if self.steps[at] == ("load", variable)}
            if pc in body and (head in self._leaving or not uses <= _GATHERING):
                return False
        return True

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
