"""Finding a goal that is not written as the states are, so that no state could equal it."""

from collections import Counter
from collections.abc import Collection, Hashable, Iterator, Mapping, Sequence
from enum import Enum
from itertools import chain, islice, takewhile

from stategraph.errors import ModelError
from stategraph.model.checks import SAMPLED_STATES, mistake
from stategraph.model.definition import Definition
from stategraph.model.freezing import State
from stategraph.model.kinds import kind_of, levels
from stategraph.model.parts import parts
from stategraph.model.text import brief

_MOST_GOALS = 16  # Code has made a longer list of goals, so the first few stand for the rest.


def _kinds(frozen: Hashable) -> Iterator[set[object]]:
    return (set(map(kind_of, values)) for values in levels(frozen))


def _outline(frozen: Hashable) -> frozenset[Hashable] | int | None:
    """The keys of a mapping, or the length of a sequence."""
    kind, names, _ = parts(frozen)
    if kind == "mapping":
        return frozenset(names)
    return len(names) if kind == "sequence" else None


class GoalShape:
    """Compares a goal state with the states of a run, all by their keys.

    At each level of nesting, the goal must have some kind of value that states have there. And it
    must have their outline, unless they differ among themselves in that.
    """

    def __init__(self, goal: State, key: Hashable, start: Hashable) -> None:
        self._goal = goal
        self._key = key
        self._start = start
        self._wanted = list(_kinds(key))
        self._met: list[set[object]] = [set() for _ in self._wanted]
        self._has_moved = False
        self._start_items = Counter(start) if type(start) is tuple else None
        self._only_rearranges = self._start_items is not None
        """Every state so far has the start's items."""
        self._outline_fits = False
        self.fits = False
        self.see(start)
        # A set is the usual way to write several goals. Say so now, as the space may be endless.
        if isinstance(goal, set) and not isinstance(start, frozenset) and self._holds_states():
            raise self._refusal()

    def see(self, key: Hashable) -> None:
        self._has_moved |= key != self._start
        if self._only_rearranges:
            self._only_rearranges = type(key) is tuple and Counter(key) == self._start_items
        outline = _outline(key)
        self._outline_fits |= outline == _outline(self._key) or outline != _outline(self._start)
        for met, kinds in zip(self._met, _kinds(key), strict=False):
            met |= kinds
        self.fits = self._outline_fits and not any(map(set.isdisjoint, self._met, self._wanted))

    def check(
        self, problem: Definition | None, actions: Collection[str], *, is_small: bool
    ) -> None:
        """For a goal that does not fit, when every state has been seen.

        A move that was never made might have led to such a state. `actions` are those known to
        have been made, and only `rules` can be told from them.
        """
        rules = problem.rules if problem else ()
        has_unused_rule = any(rule.name not in actions for rule in rules or ())
        may_have_unused_move = has_unused_rule or rules is None
        wanted = _outline(self._key)
        usual = _outline(self._start)
        if odd := self._odd_values(self._key):
            is_plausible = may_have_unused_move and all(map(self._is_word, odd))
        elif self._outline_fits or not self._has_moved or not wanted:
            is_plausible = True
        elif isinstance(wanted, int) and isinstance(usual, int):
            # Rules that reorder items often remove some. Among many states, one would have done so.
            may_shrink = self._only_rearranges and is_small
            is_plausible = has_unused_rule or (wanted < usual and may_shrink)
        else:
            has_all_keys = (
                isinstance(wanted, frozenset) and isinstance(usual, frozenset) and wanted > usual
            )
            is_plausible = may_have_unused_move and has_all_keys
        if not is_plausible:
            raise self._refusal()

    def _odd_values(self, frozen: Hashable) -> list[State]:
        """Those at the first level where the states have values, but none of the same kinds."""
        for met, values in zip(self._met, levels(frozen), strict=False):
            if met and met.isdisjoint(map(kind_of, values)):
                return values
        return []

    def _is_word(self, value: State) -> bool:
        """Whether it could mark the end, as ``"won"`` does, and is not a state spelt out."""
        if isinstance(value, str) and value.isalpha():
            return not set(value) <= set(chain(*levels(self._start)))
        return isinstance(value, Enum)

    def _holds_states(self) -> bool:
        kind, _, members = parts(self._key)
        is_collection = kind in ("sequence", "set") and bool(members)
        return is_collection and not any(map(self._odd_values, members))

    def _refusal(self) -> ModelError:
        goal = brief(self._goal)
        if self._holds_states():
            return mistake(
                f"the goal {goal} looks like a collection of states. For several goals, write "
                f"goal=AnyOf(*goals); for one, write it like the state {brief(self._start)}"
            )
        return mistake(
            f"the goal {goal} is of a kind that no state has: states look like "
            f"{brief(self._start)}. Write it the same way, or pass a predicate"
        )


def unusual_goals(goals: Mapping[Hashable, State], start: Hashable) -> list[GoalShape]:
    some = islice(goals.items(), _MOST_GOALS)
    shapes = (GoalShape(goal, key, start) for key, goal in some if not _is_plainly_like(key, start))
    return [shape for shape in shapes if not shape.fits]


def _is_plainly_like(key: Hashable, start: Hashable) -> bool:
    """The usual case, which a tiny problem should not pay more for than for its search."""
    if type(key) is not tuple or type(start) is not tuple:
        return type(key) is type(start) is int
    return len(key) == len(start) and set(map(type, key + start)) in ({int}, {str})


def check_absent_goals(
    problem: Definition | None,
    goals: Mapping[Hashable, State],
    keys: Sequence[Hashable],
    actions: Collection[str],
) -> None:
    """For goals, given by their keys, that a whole graph with these states and actions lacks."""
    if problem is not None and not problem.check:
        return
    for goal in unusual_goals(goals, keys[0]):
        for key in takewhile(lambda _: not goal.fits, keys):  # noqa: B023
            goal.see(key)
        if not goal.fits:
            goal.check(problem, actions, is_small=len(keys) < SAMPLED_STATES)
