"""Keeping a run's states safe from the user's functions, with as few copies as they allow.

A function may edit the state that it is handed, or keep a state that it has given and edit that
later. The run must come out as if every call had had a copy. Most functions edit nothing, so a
`Custody` trusts them, and then verifies:

1. The first mutable states are on *trial*. They are copied for every call, and a `Ledger` shows
   which of the copies were edited. That sets the `Care` for the rest of the run.
2. From then on, a state that is not copied is noted in the ledger. It is checked between
   rules, after its expansion, and again before the run gives any answer or error.
3. If one was edited after all, the edits are undone, and `with_least_care` runs it all again with
   more care.

A run that cannot begin again takes all care from the start. `Linked` states allow only step 2.
"""

from collections.abc import Callable, Iterable
from enum import IntEnum
from functools import partial

import numpy as np

from stategraph.caching import cached_property
from stategraph.errors import TOO_DEEP, ModelError
from stategraph.model.copying import (
    Copier,
    copier,
    copy_state,
    copy_together,
    is_unshared,
    with_attributes,
)
from stategraph.model.equality import has_only_attributes
from stategraph.model.freezing import ATOMS, State, T, are_immutable
from stategraph.model.ledger import Edited, Ledger
from stategraph.model.records import Record, is_intact, parts_in

Lender = Callable[[State], State]
"""Gives what a function is handed in place of a state."""

_TRIAL_STATES = 8
_TRIAL_ITEMS = 5000  # in all the copies; large states end the trial sooner
_SMALL = 64  # items in a record
BATCH = 512  # states that are presumed immutable
_MOST_NOTES = 1 << 14  # in a run that forgets its states


class Care(IntEnum):
    """What is copied."""

    NONE = 0
    """Nothing, since the states are immutable."""
    NOTES = 1
    """Nothing, but the states are noted in the ledger."""
    RULES = 2
    """The argument of a rule or of `successors`, but for its links and shared parts."""
    TESTS = 3
    """That of the goal, `forbid` and the heuristic; and a rule's, unless the trial clears it."""
    ALL = 4
    """Every argument and every result, whole."""


class Custody:
    """The lenders are `None` where a function gets the state itself, with nothing to note."""

    for_rules: Callable[[State], Copier] | None
    """Gives a function that makes an argument for each of a state's rules."""
    for_tests: Lender | None
    for_key: Lender | None
    adopt: Callable[[State], object] | None
    """Takes a new child as it is. If this is `None`, a child must go through `receive`."""

    def __init__(self, least: Care = Care.ALL) -> None:
        self._least = least
        self.has_several_calls = False
        """An expansion hands its state to more than one function."""
        self.forgets = False
        """The run keeps few of its states, so the ledger must not keep them all."""
        self.prefers_notes = False
        """The run has no quick way to copy states, so it checks even the small ones."""
        self.before_repeat: Callable[[], None] | None = None
        """Is called when the run has been given up, and is about to begin again."""
        self.presumed: list[State] = []
        """The states that have been taken for immutable, and have yet to be checked."""
        self._lent: list[State] = []
        self._trial: list[tuple[Care, Record]] | None = None
        """The record of each copy, with the care that an edit to it calls for."""
        self._released = self._next_review = 0
        self._take(Care.ALL)

    def begin(
        self, starts: Iterable[State], has_several_calls: bool, before_repeat: Callable[[], None]
    ) -> None:
        """Until this is called, it takes all care."""
        if self._least is Care.ALL:
            return
        self.has_several_calls = has_several_calls
        self.before_repeat = before_repeat
        if self._least is Care.NONE and are_immutable(list(starts)):
            self._take(Care.NONE)
        else:
            self._begin_trial()

    def _take(self, care: Care) -> None:
        self.care = care
        self.watches = Care.NONE < care < Care.ALL
        """Whether `release` must follow each expansion."""
        if care is Care.NONE:
            self.for_rules = self.for_tests = self.for_key = None
            self.adopt = self.presumed.append
        elif care is Care.ALL:
            self.for_rules = copier
            self.for_tests = self.for_key = copy_state
            self.adopt = None
        else:
            self.for_rules = self._copier if care >= Care.RULES else self._without_copies()
            self.for_tests = self._copy if care is Care.TESTS else self.ledger.lend
            self.for_key = self.ledger.lend
            self.adopt = self.ledger.note

    @cached_property
    def ledger(self) -> Ledger:
        return Ledger()

    def check_presumed(self) -> None:
        """To look at a `BATCH` of states at once is far quicker than one by one."""
        try:
            if not are_immutable(self.presumed):
                raise Edited
        except RecursionError:
            raise ModelError(TOO_DEEP) from None
        self.presumed.clear()

    def receive(self, child: State) -> State:
        """The run's own state, for one that a function has given."""
        if self.care is Care.NONE:
            if are_immutable([child]):
                return child
            self._begin_trial()
        if self._trial is not None:
            self.ledger.open.pop(id(child), None)  # a rule may edit its copy, and give that back
            self._trial.append((Care.ALL, self.ledger.note(child)))
        elif self.care is not Care.ALL:
            self.ledger.note(child)
            return child
        return copy_state(child)

    def drop(self, child: State) -> None:
        """The run does not keep this child after all."""
        if self.adopt and self.watches and not self.ledger.close(child, keep=False):
            raise self.ledger.edited()

    def release(self, state: State) -> None:
        """A state has been expanded."""
        self._released += 1
        if self._trial is not None:
            size = sum(len(record) for _, record in self._trial)
            if self._released >= _TRIAL_STATES or size > _TRIAL_ITEMS:
                self._end_trial(self._trial)
            return
        if self._lent:
            self._take_back_copies()
        if not self.ledger.close(state):
            raise self.ledger.edited()
        if self._released >= self._next_review:
            self._review()

    def _review(self) -> None:
        """Do what is due ever more seldom."""
        ledger = self.ledger
        self._next_review = self._released + (BATCH if self.forgets else self._released)
        if ledger.is_blind:
            raise ledger.edited()
        if self.forgets and len(ledger.open) + len(ledger.closed) > _MOST_NOTES:
            self.verify()
            ledger.clear()

    def verify(self) -> None:
        """Raise `Edited` unless all that the run has done so far stands."""
        if self.presumed:
            self.check_presumed()
        if self.adopt and self.watches and not self.ledger.is_intact():
            raise self.ledger.edited()

    def end(self) -> None:
        """Any later call gets a copy, since the run can no longer begin again."""
        self._least = Care.ALL
        self._trial = None
        self.before_repeat = None
        if ledger := vars(self).pop("ledger", None):
            ledger.clear()  # its records are in a cycle with it, and would wait for the collector
        self._take(Care.ALL)

    # The trial

    @property
    def is_on_trial(self) -> bool:
        return self._trial is not None

    def _begin_trial(self) -> None:
        self._take(Care.ALL)
        self._trial = []
        self._released = 0
        self.watches = True
        self.for_rules = lambda state: partial(self._on_trial, Care.RULES, state)
        self.for_tests = partial(self._on_trial, Care.TESTS)
        self.for_key = partial(self._on_trial, Care.ALL)

    def _on_trial(self, care: Care, state: State) -> State:
        copy = copy_state(state)
        if self._trial is not None:
            self._trial.append((care, self.ledger.note(copy)))
        return copy

    def _end_trial(self, trial: list[tuple[Care, Record]]) -> None:
        needed = [care for care, record in trial if not is_intact(record)]
        is_handed_often = self.has_several_calls or Care.RULES in needed
        prefers_copies = is_handed_often and not self.prefers_notes and _are_quick_to_copy(trial)
        if self.ledger.is_blind or prefers_copies:
            needed.append(Care.ALL)
        self._trial = None
        self.ledger = Ledger(learns=True)
        self._take(max(self._least, Care.NOTES, *needed))
        if self.care is Care.TESTS and self._least < Care.TESTS and Care.RULES not in needed:
            self.for_rules = self._without_copies()

    def _without_copies(self) -> Callable[[State], Copier] | None:
        """One rule might undo another's edit, so then a state is checked before each call."""
        return self.ledger.checker if self.has_several_calls else None

    # Copies that keep their links

    def _copier(self, state: State) -> Copier:
        copy = _copier_within(self.ledger.lend(state), self.ledger)
        check = self.ledger.checker(state) if self.ledger.holds_shared(state) else None

        def lend() -> State:
            if check:  # the copies have its shared parts too
                check()
            made = copy()
            self.ledger.expect(made)
            self._lent.append(made)
            return made

        return lend

    def _copy(self, state: State) -> State:
        return _copier_within(self.ledger.lend(state), self.ledger)()

    def _take_back_copies(self) -> None:
        """A copy that a child holds as its parent must stay as the rules have left it."""
        ledger = self.ledger
        for copy in self._lent:
            if ledger.forget_expected(copy) and (ledger.links or id(copy) in ledger.stops):
                ledger.note(copy)
                ledger.close(copy)
        self._lent.clear()


def _are_quick_to_copy(trial: list[tuple[Care, Record]]) -> bool:
    """A few small lists, dicts or arrays are copied in less time than it takes to check them."""
    classes = [[type(part) for part in parts_in(record)] for _, record in trial]
    are_small = all(len(record) <= _SMALL for _, record in trial)
    are_alike = len(set(map(len, classes))) == 1  # as they are not if each holds its parent
    return are_small and are_alike and all(map({list, dict, np.ndarray}.issuperset, classes))


def _copier_within(state: State, ledger: Ledger) -> Copier:
    """Like `copier`, but the attributes that are links or shared parts are not copied."""
    kind = type(state)
    stops = ledger.stops
    if not (stops or ledger.links) or not has_only_attributes(kind):
        return copier(state)
    named = vars(state)
    own = {
        name: part
        for name, part in named.items()
        if type(part) not in ATOMS and name not in ledger.links and id(part) not in stops
    }
    copy_own = copier(own) if is_unshared(own) else partial(_deep_copy, own)
    return lambda: with_attributes(kind, named | copy_own())


def _deep_copy(parts: dict[str, State]) -> dict[str, State]:
    return copy_together([parts])[0]  # type: ignore[no-any-return]


class _Itself(Custody):
    """For the nodes of a written-out graph, which are never copied."""

    def _take(self, care: Care) -> None:
        super()._take(Care.NONE)
        self.adopt = id  # which does nothing

    def receive(self, child: State) -> State:
        return child


class Linked(Custody):
    """For states that are too deeply linked to be copied. An edit to one is an error."""

    def __init__(self, linked: type) -> None:
        super().__init__()
        self.ledger = Ledger(learns=True, linked=linked)
        self._take(Care.NOTES)

    def begin(
        self, starts: Iterable[State], has_several_calls: bool, before_repeat: Callable[[], None]
    ) -> None:
        self.has_several_calls = has_several_calls
        self._take(Care.NOTES)


ALL_COPIES = Custody()
NO_COPIES: Custody = _Itself()


def with_least_care(run: Callable[[Custody], T]) -> T:
    """What a run gives in the least `Care` under which none of its states is edited."""
    least = Care.NONE
    while True:
        custody = Custody(least)
        try:
            try:
                answer = run(custody)
            except Exception:
                custody.verify()  # an edit may have caused it
                raise
            custody.verify()
        except Edited:
            least = _after(least, custody.care)
            custody.ledger.restore()  # a rule may have given the user's own objects as states
        else:
            custody.end()
            return answer
        before_repeat = custody.before_repeat
        custody.end()
        if before_repeat:
            before_repeat()


def _after(least: Care, care: Care) -> Care:
    """The care for the next run. Nothing tells which function has made a late edit."""
    if care is Care.NONE:
        return Care.NOTES
    return Care.TESTS if least < Care.TESTS and care < Care.ALL else Care.ALL
