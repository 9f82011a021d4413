"""How many states a problem has."""

from stategraph.counting.census import take_census
from stategraph.engines.exploration import check_problem
from stategraph.engines.options import DEFAULT_OPTIONS
from stategraph.errors import LimitError
from stategraph.guard import Guard
from stategraph.model import Problem
from stategraph.model.freezing import S
from stategraph.permutations.glance import Glance


def count_states(
    problem: Problem[S], *, max_states: int | None = None, max_seconds: float | None = None
) -> int:
    """The exact number of states that the starts lead to.

    If the rules only move most values about, as in a sliding puzzle, the number comes from the
    group of the moves, and no more than a few states are visited. Otherwise `census` counts them.

    Parameters
    ----------
    problem
        With a ``key``, its classes are counted.
    max_states, max_seconds
        Limits on visiting states. A count that needs none may be larger than `max_states`.

    Returns
    -------
    int
        As many as `explore` would find.

    Raises
    ------
    ModelError
        If one of your functions fails, or the model has a mistake.
    LimitError
        If the space must be visited, and a limit or the memory ends that.

    Examples
    --------
    >>> from stategraph.puzzles import sliding
    >>> count_states(sliding(4, 4))
    10461394944000
    """
    problem = check_problem(problem).replace(goal=None)
    guard = Guard.of(max_states, None, max_seconds)
    glance = Glance(problem, guard, DEFAULT_OPTIONS)
    arrays = glance.arrays
    if not arrays.truncated:
        return len(arrays)
    if glance.analysis and (count := glance.analysis.group.count()):
        return count
    counted = take_census(problem, guard, DEFAULT_OPTIONS)
    if counted.truncated:
        raise LimitError(
            f"the number of states cannot be known: a limit ended the count at "
            f"{max(counted.states, len(arrays)):,} or more. Raise or drop the limits"
        )
    return counted.states
