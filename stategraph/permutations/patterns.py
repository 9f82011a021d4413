"""`pattern_database`: a heuristic that is derived from the rules."""

import math
from collections.abc import Hashable, Iterable
from functools import partial
from typing import TYPE_CHECKING, Generic

from stategraph.engines.exploration import check_problem
from stategraph.errors import LimitError, ModelError, OptionError
from stategraph.guard import Guard
from stategraph.model import Problem
from stategraph.model.costs import Cost
from stategraph.model.freezing import S
from stategraph.model.text import brief
from stategraph.permutations.analysis import PermutationAnalysis
from stategraph.permutations.canonical import Numbering
from stategraph.permutations.puzzle import Puzzle, Unfit

if TYPE_CHECKING:
    from stategraph.permutations.databases import Databases

_WORK = 60_000_000  # moves, for groups that the user leaves to us


class PatternDatabase(Generic[S]):
    """An admissible heuristic, from `pattern_database`. Call it with a state.

    It gives infinity where it shows that no goal can be reached, and 0 for a state that is unlike
    all that the start leads to.

    Attributes
    ----------
    groups
        The values in each group.
    additive
        Whether the groups' distances are added. Otherwise the greatest counts.

    Examples
    --------
    >>> from stategraph.puzzles import sliding
    >>> pattern_database(sliding(), [1, 2, 3, 4], [5, 6, 7, 8])
    <PatternDatabase: the sum for [1, 2, 3, 4], [5, 6, 7, 8]>
    """

    def __init__(self, puzzle: Puzzle, numbering: Numbering, databases: "Databases") -> None:
        self._puzzle = puzzle
        self._numbering = numbering
        self._databases = databases
        values = list(map(puzzle.value_of, numbering.pieces))
        self.groups = [
            list(dict.fromkeys(values[piece] for piece in pattern))
            for pattern in databases.patterns
        ]
        self.additive = databases.is_additive

    def __call__(self, state: S) -> Cost:
        position = self._puzzle.position_of(state)
        units = self._databases.estimate(self._numbering.arranged(position)) if position else 0
        return math.inf if units is None else units * self._databases.puzzle.unit

    def __repr__(self) -> str:
        how = "sum" if self.additive else "greatest"
        return f"<PatternDatabase: the {how} for {', '.join(map(brief, self.groups))}>"


def pattern_database(problem: Problem[S], *groups: Iterable[Hashable]) -> PatternDatabase[S]:
    """An admissible heuristic, for rules that only move most values about.

    For each group, it tabulates the cost of solving the puzzle when the values outside the group
    cannot be told apart. Values that the rules ask about, such as the blank, are never hidden.

    Parameters
    ----------
    problem
        Its goal is a state, a few states, or a predicate that only a few states meet.
    *groups
        Each is a collection of the values in a state's cells. With none, groups are chosen whose
        tables take a second or two to fill.

    Returns
    -------
    PatternDatabase
        A function of the state. It adds the groups' costs if they share no value, unless the
        greatest of them does better.

    Raises
    ------
    ModelError
        If hiding values could give a wrong estimate, or a group names a value that no state has.
    LimitError
        If a group is too large for the memory.

    Examples
    --------
    >>> import stategraph as sg
    >>> from stategraph.puzzles import sliding
    >>> puzzle = sliding(start="867254301")
    >>> h = pattern_database(puzzle, [1, 2, 3, 4], [5, 6, 7, 8])
    >>> h(puzzle.start), len(sg.search(puzzle.replace(heuristic=h), "astar").solution)
    (29, 31)
    """
    if check_problem(problem).goal is None:
        raise ModelError("a pattern database needs a goal; give the Problem one")
    guard = Guard()
    try:
        puzzle = PermutationAnalysis(problem, guard, "pattern_database").puzzle
    except Unfit as unfit:
        raise ModelError(f"no value of this problem can be hidden: {unfit}") from None
    needs = "a pattern database needs the problem's goals, but"
    if puzzle.goals is None:
        raise ModelError(
            f"{needs} its goals are too many to list; give it a goal state, or a few with AnyOf"
        )
    if not puzzle.goals:
        raise ModelError(" ".join([needs, "none can be reached.", *puzzle.why_absent]))
    from stategraph.permutations import databases

    numbering = Numbering(puzzle)
    canonical = numbering.canonical
    patterns = [_pattern(group, puzzle, numbering) for group in groups]
    if any(databases.table_size(canonical, each) > databases.MOST_ENTRIES for each in patterns):
        raise LimitError(
            f"a table holds at most {databases.MOST_ENTRIES:,} entries; use smaller groups"
        )
    with guard.watching("filling tables", ("Use smaller groups",), progress=False):
        tick = partial(guard.tick, 0, slack=0)
        if patterns:
            filled = databases.for_patterns(canonical, patterns, tick)
        else:
            filled = databases.for_work(canonical, _WORK, tick)
    return PatternDatabase(puzzle, numbering, filled)


def _pattern(group: Iterable[Hashable], puzzle: Puzzle, numbering: Numbering) -> list[int]:
    """The numbers of the pieces that have the values in one of the user's groups."""
    if not isinstance(group, Iterable):
        raise OptionError(f"a group is a collection of values, such as [1, 2], not {brief(group)}")
    named = list(group)
    values = list(map(puzzle.value_of, numbering.pieces))
    for value in named:
        if value not in values and value not in puzzle.visible_values:
            raise OptionError(
                f"a group names {brief(value)}, but the values that move are {brief(values)}"
            )
    pieces = [piece for piece, value in enumerate(values) if value in named]
    if not pieces:
        raise OptionError(f"the group {brief(named)} has no value that could be hidden")
    return pieces
