"""What comes of moving at random: an absorbing Markov chain, solved to a proved accuracy."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

import networkx as nx
import numpy as np

from stategraph.analysis.goals import in_play_mask
from stategraph.analysis.steps import changing, move_counts
from stategraph.analysis.structure import require_room
from stategraph.engines.sources import Source, to_arrays
from stategraph.errors import LimitError, ModelError
from stategraph.model.definition import Goal, Start
from stategraph.model.explicit import has_probabilities
from stategraph.model.freezing import S
from stategraph.space.links import Ints, Links

_ACCURACY = 1e-6
_AIM = 1e-12
_MOST_DENSE = 500  # states
_MOST_FACTORED = 1_000_000  # states
_MOST_MOVES = 20_000_000
_ROUNDS = 8

_Solve = Callable[[Ints], Ints | None]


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
    that leaves the state as it is counts like any other.

    Parameters
    ----------
    graph, start, goal
        As for `analyze`.

    Returns
    -------
    RandomPlay
        The probability is right to within 1e-6, and the moves to within one part in a million.
        Both are usually right to ten digits.

    Raises
    ------
    ModelError
        If there is no start or no goal, or the edges have ``probability``. Also for a graph from a
        file of version 0.2 or older, which lacks the moves that change nothing.
    LimitError
        If play can come to an unexpanded state, there are over 20 million moves, or that accuracy
        cannot be reached.

    Examples
    --------
    >>> import stategraph as sg
    >>> bets = {"win": lambda n: n + 1 if n else None, "lose": lambda n: n - 1 if n else None}
    >>> play = random_play(sg.Problem(1, bets, goal=4, forbid=lambda n: n > 4))
    >>> round(play.win_probability, 9), round(play.expected_moves, 9)
    (0.25, 3.0)
    """
    arrays = to_arrays(graph, start, goal)
    # A compact graph has no attributes of its own.
    has_attributes = isinstance(graph, nx.Graph) and getattr(graph, "_arrays", None) is None
    if arrays.provenance.has_probabilities or (has_attributes and has_probabilities(graph)):
        raise ModelError(
            "this graph's edges have a 'probability', but random_play takes the moves from a state "
            "to be equally likely; if that is what you want, delete the attribute"
        )
    question = "what random play comes to"
    in_play = in_play_mask(arrays, question)
    states = np.flatnonzero(in_play)
    moves = changing(arrays)
    won = float(arrays.goal[arrays.starts].mean())
    lasts = 0.0
    if not len(states):
        return RandomPlay(won, lasts)
    arrays.need_self_loops(question)
    degrees = np.diff(moves.offsets)[states]
    if degrees.sum() > _MOST_MOVES:
        raise LimitError(f"random_play takes at most {_MOST_MOVES:,} moves, not {degrees.sum():,}")
    require_room(arrays, 100, 700)
    from_play = moves.leaving(in_play)
    place = np.cumsum(in_play, dtype=np.int32) - 1
    inner = moves.where(from_play & in_play[moves.targets])
    links = Links(np.append(inner.offsets[states], len(inner)), place[inner.targets], inner.labels)
    wins = np.bincount(moves.sources[from_play & arrays.goal[moves.targets]], minlength=len(arrays))
    choices = move_counts(arrays)[states]
    first = arrays.marking(arrays.starts)[states] / len(arrays.starts)
    chain = _Chain(links, degrees - np.diff(links.offsets), choices, wins[states], first)
    lasts, later = chain.by_elimination() if len(states) <= _MOST_DENSE else chain.by_refinement()
    return RandomPlay(min(max(won + later, 0.0), 1.0), lasts)


@dataclass
class _Chain:
    """The states in play. With M the matrix of their degrees less their links, the mean number of
    moves from each solves ``M x = choices``, and the chance of a win solves ``M x = wins``."""

    links: Links
    exits: Ints
    """For each state, its moves that end the play."""
    choices: Ints
    """All its moves. A self-loop would add to both parts of M, so it shows only here."""
    wins: Ints
    first: Ints
    """The chance of beginning in each."""

    def by_elimination(self) -> tuple[float, float]:
        """Grassmann, Taksar and Heyman's never subtracts, so no play is too long for it."""
        size = self.links.size
        table = np.zeros((size + 1, size + 3))
        np.add.at(table, (self.links.sources + 1, self.links.targets + 3), 1)
        table[1:, :3] = np.transpose([self.choices, self.wins, self.exits])
        table[0, 3:] = self.first
        with np.errstate(all="ignore"):
            for row in range(size, 0, -1):
                onward = table[row, : row + 2]
                entering = np.flatnonzero(table[:row, row + 2])
                table[entering, : row + 2] += np.outer(
                    table[entering, row + 2], onward / onward[2:].sum()
                )
        if not np.isfinite(table[0, :2]).all():
            raise self._refusal()
        return float(table[0, 0]), float(table[0, 1])

    def by_refinement(self) -> tuple[float, float]:
        for solve in self._solvers():
            if (lasts := self._refined(solve, self.choices, 1.0)) is None:
                continue
            if np.array_equal(self.wins, self.exits):
                return lasts, float(self.first.sum())
            if (won := self._refined(solve, self.wins, lasts)) is not None:
                return lasts, won
        raise self._refusal()

    def _refusal(self) -> LimitError:
        return LimitError(
            f"random play on these {self.links.size:,} states lasts too long, or they are too "
            "many, for its equations to be solved to six digits; try a smaller problem, or a key"
        )

    def _refined(self, solve: _Solve, wanted: Ints, scale: float) -> float | None:
        """The answer at the start, once its error is proved small. `scale` makes that absolute.

        The inverse of M has no negative entry. So if the residual is at most e times `choices`, the
        error is at most e times the mean number of moves.
        """
        links = self.links
        answer = 0.0
        residual = wanted.astype(float)
        noise = 0.0
        error = np.inf
        for _ in range(_ROUNDS):
            size = np.abs(residual).max()
            if (step := solve(residual / size)) is None:
                break
            step *= size
            # Differences of neighbours are small, and so round far less than the values do.
            gaps = links.leaving(step) - step[links.targets]
            ends = self.exits * step
            residual -= ends + np.bincount(links.sources, gaps, links.size)
            noise += 2.0**-51 * (
                np.abs(ends) + np.bincount(links.sources, np.abs(gaps), links.size)
            )
            answer += float(self.first @ step)
            before = error
            error = scale * (np.abs(residual) / self.choices).max()
            if not error < before / 10 or error <= _AIM * min(abs(answer), 1):
                break
        bound = scale * ((np.abs(residual) + noise) / self.choices).max()
        return answer if bound <= _ACCURACY else None

    def _solvers(self) -> Iterator[_Solve]:
        """Iteration suits a space in which all is near; factoring suits a long or a flat one."""
        from scipy.sparse import diags_array, triu
        from scipy.sparse.linalg import spilu, splu

        links = self.links
        # With the components in order, the triangle is the whole matrix where there is no cycle.
        order = np.argsort(-links.components()[1], kind="stable")
        degrees = (self.exits + np.diff(links.offsets)).astype(float)
        matrix = (diags_array(degrees) - links.matrix(np.ones(len(links))).copy()).tocsr()
        matrix = matrix[order][:, order]
        in_place = {"diag_pivot_thresh": 0, "options": {"SymmetricMode": True}}
        triangle = splu(triu(matrix, format="csc"), permc_spec="NATURAL", **in_place)
        yield _iteration(matrix, order, triangle.solve)
        if links.size <= _MOST_FACTORED:
            try:
                factors = spilu(matrix.tocsc(), 1e-12, 30, permc_spec="MMD_AT_PLUS_A", **in_place)
            except RuntimeError:  # to floats, it is singular
                return
            yield _iteration(matrix, order, factors.solve)


def _iteration(matrix: object, order: Ints, nearly: Callable[[Ints], Ints]) -> _Solve:
    from scipy.sparse.linalg import LinearOperator, gcrotmk

    def solve(wanted: Ints) -> Ints | None:
        helper = LinearOperator((len(order),) * 2, nearly, dtype=float)
        with np.errstate(all="ignore"):
            found, failed = gcrotmk(matrix, wanted[order], M=helper, rtol=1e-4, maxiter=10, m=20)
        step = np.empty_like(found)
        step[order] = found
        return None if failed else step

    return solve
