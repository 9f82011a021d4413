"""A game as minimax asks about it, be it a problem or nested lists.

Moves are asked for one at a time, since alpha-beta needs few of them. So the generator of a state's
moves waits while the tree below one of them is searched. `Expander.expand` would list them all.

A state is in `Custody` from when its moves are asked for until its tree has been searched. No rule
is run on a leaf at the limit of depth, so that needs none: what it shares with its parent is
checked there.
"""

from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Callable, Collection, Hashable, Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import count, islice
from typing import NamedTuple

import numpy as np

from stategraph.errors import LimitError, ModelError, option
from stategraph.model import Chance, Problem, Rates
from stategraph.model.caller import Caller
from stategraph.model.chance import Outcomes, Probability, checked_probabilities
from stategraph.model.checks.signs import check_result
from stategraph.model.costs import Cost, as_number, cost_text
from stategraph.model.custody import ALL_COPIES, Care, Custody
from stategraph.model.expander import MOST_MOVES, too_many_moves
from stategraph.model.freezing import ATOMS, State, T, as_node
from stategraph.model.games import Player, Score, checked_score, checked_side
from stategraph.model.rules import Label
from stategraph.model.runner import Runner
from stategraph.model.text import brief
from stategraph.space.decoder import Decoder

Given = Sequence[State]
"""A move as `successors` gives it, or an outcome. Its second item is where it leads."""
Step = tuple[State, Given, State]
"""A state, one of its moves, and the search's own state after that."""

_TRIED_STATES = 3  # along the first line of play


class Lottery(Chance[State]):
    """A `Chance` that has been checked. Each outcome is a probability above 0, and a state."""

    __slots__ = ()

    def __repr__(self) -> str:
        return repr(Chance(self.outcomes))


class Shortcuts(NamedTuple):
    """What the loop calls for each node: the user's own functions, where custody allows."""

    moves: Callable[[State], Iterable[Given]]
    score: Callable[[State], State]
    """The loop checks what it gives."""
    player: Player | None
    usual: Collection[type] = ()
    """A child of these classes needs no `Rules.child`, unless it equals its parent."""
    forbid: Callable[[State], object] | None = None
    adopt: Callable[[State], object] | None = None
    """Takes a state into custody as it is, before its moves are asked for."""
    copy: Callable[[State], State] | None = None
    """Gives the search's own copy of a usual child, if it needs one."""
    release: Callable[[State], object] | None = None
    """Is told of a state once the tree below it has been searched."""


class Rules(ABC):
    start: State
    decoder: Decoder
    may_transpose = False
    """Whether different moves may lead to one state."""

    def __init__(self, caller: Caller, score: Score, player: Player | None) -> None:
        self.caller = caller
        self._score = score
        self._player = player

    @abstractmethod
    def moves(self, state: State) -> Iterable[Given]:
        """Those of a state that is no `Lottery`."""

    @abstractmethod
    def child(self, move: Given, state: State) -> State | None:
        """The search's own state or `Lottery` after a move, or `None` if that is no move."""

    @abstractmethod
    def shortcuts(self) -> Shortcuts:
        """They may change as the search goes on, but old ones stay right."""

    @abstractmethod
    def identity(self, state: State) -> Hashable:
        """What a state shares with its repetitions."""

    @abstractmethod
    def label(self, move: Given, state: State) -> Label:
        """A move's action and cost."""

    def action(self, move: Given, state: State) -> str:
        """A move's name, or an outcome's probability."""
        if type(state) is Lottery:
            return cost_text(move[0])
        return self.label(move, state).action

    def score(self, state: State) -> Cost:
        return checked_score(self.caller.call(self._score, state, "score"), state)

    def turn(self, state: State, depth: int) -> int:
        """`MAX` or `MIN`."""
        if self._player is None:
            return depth % 2
        return checked_side(self.caller.call(self._player, state, "player"), state)

    def children(
        self, state: State, moves: Iterable[Given] | None = None
    ) -> Iterator[tuple[Given, State]]:
        """Each of a state's moves with where it leads. `moves` may be the last few."""
        try:
            if moves is None:
                moves = state.outcomes if type(state) is Lottery else self.moves(state)
            rest = iter(moves)
            for move in islice(rest, MOST_MOVES):
                if (child := self.child(move, state)) is not None:
                    yield move, child
            for _ in rest:
                raise too_many_moves(state)
        except (ModelError, LimitError):
            raise
        except Exception as error:
            raise self.caller.failure("successors", state, error) from error

    def check_line(self, line: list[Step]) -> None:  # noqa: B027
        """Raise `Edited` if a state on the best line has changed since it was searched."""


def _possible(chance: Outcomes, where: Callable[[], str]) -> list[tuple[Probability, State]]:
    """The outcomes whose probability is above 0."""
    if isinstance(chance, Rates):
        raise ModelError(f"{where()} gives Rates, but a game has no time; give a Chance")
    probabilities = checked_probabilities(chance, where)
    states = (outcome[1] for outcome in chance.outcomes)
    return [outcome for outcome in zip(probabilities, states, strict=True) if outcome[0]]


class ListRules(Rules):
    """A state is a list, whose moves are its indices, or else a leaf."""

    def __init__(self, tree: State, score: Score | None, player: Player | None) -> None:
        super().__init__(Caller(None, copies=False), score or _own_value, player)
        self.decoder = Decoder()
        self.start = self.child((0, tree), [tree])

    def moves(self, state: State) -> Iterable[Given]:
        if type(state) is int or not isinstance(state, (list, tuple)):
            return []
        if not state:
            raise ModelError("the tree holds an empty list; write a leaf as a number")
        return zip(count(), state)

    def child(self, move: Given, state: State) -> State:
        child = move[1]
        if child is None:
            raise ModelError(f"{brief(state)} holds None; write a leaf as a number")
        if isinstance(child, Outcomes):
            # Equal leaves are different places in the tree, so they are not merged.
            return Lottery(_possible(child, lambda: brief(child)))
        return child.tolist() if isinstance(child, np.ndarray) else child

    def shortcuts(self) -> Shortcuts:
        return Shortcuts(self.moves, self._score, self._player, usual={list, tuple, int, float})

    def identity(self, state: State) -> Hashable:
        return id(state)

    def label(self, move: Given, state: State) -> Label:
        return Label(str(move[0]), 1)


def _own_value(leaf: State) -> Cost:
    if type(leaf) is int:
        return leaf
    if isinstance(leaf, (list, tuple)):
        fault = " stops the search above the leaves, so it needs a "
        raise ModelError(option("depth"), fault, option("score"), " that takes a list")
    if (number := as_number(leaf)) is None:
        raise ModelError(f"the leaf {brief(leaf)} is no number; write one, or pass a score")
    return number


class ProblemRules(Rules):
    """With `is_eager`, all the moves of a state are listed before one of them is followed."""

    may_transpose = True

    def __init__(
        self,
        problem: Problem,
        score: Score,
        player: Player | None,
        custody: Custody = ALL_COPIES,
        *,
        is_eager: bool = False,
    ) -> None:
        self._problem = problem
        self._is_eager = is_eager
        self._runner = runner = Runner(problem, custody=custody)
        super().__init__(runner, score, player)
        self.decoder = Decoder(problem)
        self._careful = Caller(problem)
        """For states that are not in custody."""
        self.start, *_ = runner.begin().values()
        runner.keep_little()
        self._usual: set[type] = set()

    def moves(self, state: State) -> Iterable[Given]:
        runner = self._runner
        if runner.explicit and runner.explicit.is_open(state):
            raise LimitError(
                f"the value cannot be known: the graph is truncated at {brief(state)}, which was "
                "not expanded. Pass the Problem itself"
            )
        lender = runner.custody.for_rules
        moves = runner.given(state, lender(state) if lender else None)
        if self._is_eager:
            return [(move[0], child, *move[2:]) for move, child in self.children(state, moves)]
        return moves

    def child(self, move: Given, state: State) -> State | None:
        is_outcome = type(state) is Lottery
        if not is_outcome and self._runner.labeller.of_move(move, state) is None:
            return None
        child = move[1]
        if isinstance(child, Outcomes):
            return self._lottery(move, state)
        if not is_outcome:
            if type(child) is not type(state) and not self._runner.explicit:
                rule = None if self._problem.rules is None else move[0]
                check_result(self._problem, rule, state, child)
            if self._is_unchanged(child, state) or self._careful.forbidden(child):
                return None
        self._usual.add(type(child))
        custody = self._runner.custody
        if custody.adopt is None:
            return custody.receive(child)
        if not custody.watches:  # the states have been immutable so far
            custody.adopt(child)
            custody.check_presumed()
        return child

    def _is_unchanged(self, child: State, state: State) -> bool:
        is_same = self.identity(child) == self.identity(state)
        if is_same and self._problem.key is not None:
            is_same = _are_equal(child, state)
        custody = self._runner.custody
        if is_same and custody.adopt and custody.watches:
            # A generator may have made the move on the state itself, and mean to take it back.
            custody.ledger.checker(state)()
        return is_same

    def _lottery(self, move: Given, state: State) -> Lottery:
        """The outcomes of a move, of which equal ones are merged."""

        def where() -> str:
            return f"{self.action(move, state)!r} from {brief(state)}"

        merged: dict[Hashable, tuple[Probability, State]] = {}
        is_trusted = self._runner.custody.adopt is not None
        for probability, outcome in _possible(move[1], where):
            if outcome is None or isinstance(outcome, Outcomes):
                raise ModelError(f"{where()} has the outcome {brief(outcome)}, which is no state")
            if self._careful.forbidden(outcome):
                raise ModelError(
                    f"{where()} has the outcome {brief(outcome)}, which is forbidden; "
                    "leave it out, or leave the whole move out"
                )
            key = self.identity(outcome)
            if key in merged:
                merged[key] = merged[key][0] + probability, merged[key][1]
            else:
                merged[key] = probability, outcome if is_trusted else self._careful.copy(outcome)
        return Lottery(list(merged.values()))

    def shortcuts(self) -> Shortcuts:
        runner = self._runner
        custody = runner.custody
        custody.check_presumed()
        moves: Callable[[State], Iterable[Given]] = self.moves
        if runner.successors and not (custody.for_rules or runner.explicit or self._is_eager):
            moves = runner.successors
        score = self._score
        player = self._player
        if custody.care >= Care.TESTS:
            score = self._on_copies(score)
            player = player and self._on_copies(player)
        forbid = self._problem.forbid
        usual = frozenset(self._usual)
        # `forbid` is handed a child that is not yet in custody, so it must be unable to change it.
        if custody.is_on_trial or (forbid and custody.care is not Care.NONE):
            usual = frozenset()
        adopt = custody.adopt
        if custody.is_on_trial:  # which may end before the loop asks again
            adopt = self._adopt_after_trial
        elif not custody.watches and usual <= ATOMS:
            adopt = None
        copy = None if custody.adopt else custody.receive
        release = None
        if custody.watches:
            release = custody.drop if custody.care is Care.NOTES else custody.release
        return Shortcuts(moves, score, player, usual, forbid, adopt, copy, release)

    def _adopt_after_trial(self, state: State) -> None:
        if adopt := self._runner.custody.adopt:
            adopt(state)

    def _on_copies(self, function: Callable[[State], T]) -> Callable[[State], T]:
        custody = self._runner.custody
        return lambda state: function(custody.for_tests(state) if custody.for_tests else state)

    def identity(self, state: State) -> Hashable:
        return self._careful.identity(state)

    def label(self, move: Given, state: State) -> Label:
        number = self._runner.labeller.of_move(move, state)
        assert number is not None
        return self._runner.labels[number].leading_to(move[1])

    def check_line(self, line: list[Step]) -> None:
        custody = self._runner.custody
        if not (custody.adopt and custody.watches):
            return
        # The ledger forgets a state once it has been searched, so the moves are made again.
        rules = ProblemRules(self._problem, self._score, self._player)
        for state, move, child in line:
            made = (rules._summary(*each, state) for each in rules.children(state))
            if rules._summary(move, child, state) not in made:
                raise custody.ledger.edited()

    def _summary(self, move: Given, child: State, state: State) -> tuple[str, Hashable]:
        """What is equal for two moves that are the same."""
        if type(child) is Lottery:
            outcomes = ((outcome[0], self.identity(outcome[1])) for outcome in child.outcomes)
            return self.action(move, state), frozenset(outcomes)
        return self.action(move, state), self.identity(child)

    def can_wait(self, most_depth: int) -> bool:
        """Whether the first states' moves stay the same if those of others are made in between.

        They do not if `successors` sets up one shared board, and then yields from it.
        """
        state = self.start
        for _ in range(min(_TRIED_STATES, most_depth - 1)):
            found = Counter[Hashable]()
            try:
                listed = list(self.children(state))
                for move, child in self.children(state):
                    found[self._summary(move, child, state)] += 1
                    next(self.children(_first_state(child)), None)
            except (ModelError, LimitError):  # if that is no sign of it, the search will meet it
                return False
            if found != Counter(self._summary(*each, state) for each in listed):
                return False
            if not listed:
                break
            state = _first_state(listed[0][1])
        return True


def _first_state(child: State) -> State:
    return child.outcomes[0][1] if type(child) is Lottery else child


def _are_equal(first: State, second: State) -> bool:
    """As `game_values` compares two states of one class."""
    with suppress(ModelError):
        return as_node(first) == as_node(second)
    return first is second
