"""What comes of moving at random."""

from dataclasses import dataclass

from stategraph.analysis.chance.questions import Question
from stategraph.analysis.chance.sources import with_each_start
from stategraph.analysis.goals import in_play_mask
from stategraph.engines.sources import Source, to_arrays
from stategraph.model.definition import Goal, Start
from stategraph.model.freezing import S


@dataclass(frozen=True)
class RandomPlay:
    """What `random_play` found.

    Attributes
    ----------
    win_probability
        The chance of reaching a goal.
    expected_moves
        The mean number of moves until a goal or a doomed state is reached.

    Examples
    --------
    >>> import networkx as nx
    >>> random_play(nx.DiGraph(["sg", "sx"]), start="s", goal="g")
    RandomPlay(win_probability=0.5, expected_moves=1.0)
    """

    win_probability: float
    expected_moves: float


def random_play(
    graph: Source[S], *, start: Start[S] | None = None, goal: Goal[S] | None = None
) -> RandomPlay:
    """How a player fares who picks each move at random. It is computed, not simulated.

    The moves from a state are equally likely, parallel ones too, and so are several starts. A move
    that leaves the state as it is counts like any other. The outcomes of a `Chance` have their own
    probabilities.

    Parameters
    ----------
    graph, start, goal
        As for `analyze`.

    Returns
    -------
    RandomPlay
        The probability is right to within 1e-6, and the moves to within one part in a million.
        Both are usually right to nine digits or more.

    Raises
    ------
    ModelError
        If there is no start or no goal, or as for `reach_probability`. Also for a graph from a
        file of version 0.2 or older, which lacks the moves that change nothing.
    LimitError
        If play can come to an unexpanded state, or that accuracy cannot be proved.

    Examples
    --------
    >>> import stategraph as sg
    >>> bets = {"win": lambda n: n + 1 if n else None, "lose": lambda n: n - 1 if n else None}
    >>> play = random_play(sg.Problem(1, bets, goal=4, forbid=lambda n: n > 4))
    >>> round(play.win_probability, 9), round(play.expected_moves, 9)
    (0.25, 3.0)
    """
    arrays = with_each_start(to_arrays(graph, start, goal), start)
    in_play = in_play_mask(arrays, "what random play comes to")
    if not in_play.any() and not arrays.provenance.chance_fault:
        return RandomPlay(float(arrays.goal[arrays.starts].mean()), 0.0)
    won = Question("probability", "random").of(arrays)
    moves = Question("moves", "random").of(arrays.with_goals(~in_play))
    return RandomPlay(float(won), float(moves))
