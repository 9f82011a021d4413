"""What comes of moving at random: an absorbing Markov chain, solved to a proved accuracy.

Both answers come from a system of linear equations, with one for each state in play; see `_Chain`.
A small system is solved by elimination. A large one is solved roughly by scipy's iteration, and
the result is improved by iterative refinement until its residual proves it accurate.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np

from stategraph.analysis.goals import in_play_mask
from stategraph.analysis.moves import changing, move_counts
from stategraph.analysis.structure import require_room
from stategraph.engines.sources import Source, to_arrays
from stategraph.errors import LimitError, ModelError
from stategraph.model.definition import Goal, Start
from stategraph.model.freezing import S
from stategraph.space.arrays import Arrays
from stategraph.space.links import Ints, Links, Mask

_ACCURACY = 1e-6  # what is promised
_AIM = 1e-12  # what refinement tries for
_MOST_DENSE = 500  # states
_MOST_FACTORED = 1_000_000  # states
_MOST_MOVES = 20_000_000
_ROUNDS = 8

_Solve = Callable[[Ints], Ints | None]
"""Gives a rough solution for a right-hand side, or `None` if it does not converge."""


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
    if arrays.provenance.chance or arrays.provenance.chance_fault:
        raise ModelError(
            "this graph's edges have a 'probability', but random_play takes the moves from a state "
            "to be equally likely; if that is what you want, delete the attribute"
        )
    question = "what random play comes to"
    in_play = in_play_mask(arrays, question)
    won_at_once = float(arrays.goal[arrays.starts].mean())
    if not in_play.any():
        return RandomPlay(won_at_once, 0.0)
    arrays.need_self_loops(question)
    chain = _chain_of(arrays, in_play)
    is_small = chain.links.size <= _MOST_DENSE
    mean_moves, won_later = chain.by_elimination() if is_small else chain.by_refinement()
    return RandomPlay(min(max(won_at_once + won_later, 0.0), 1.0), mean_moves)


def _chain_of(arrays: Arrays, in_play: Mask) -> "_Chain":
    states = np.flatnonzero(in_play)
    moves = changing(arrays)
    degrees = moves.degrees()[states]
    if degrees.sum() > _MOST_MOVES:
        raise LimitError(f"random_play takes at most {_MOST_MOVES:,} moves, not {degrees.sum():,}")
    require_room(arrays, 100, 700)
    from_play = moves.leaving(in_play)
    inner = moves.where(from_play & in_play[moves.targets])
    place = np.cumsum(in_play, dtype=np.int32) - 1  # of each state, among those in play
    links = Links(np.append(inner.offsets[states], len(inner)), place[inner.targets], inner.labels)
    wins = np.bincount(moves.sources[from_play & arrays.goal[moves.targets]], minlength=len(arrays))
    return _Chain(
        links=links,
        exits=degrees - links.degrees(),
        choices=move_counts(arrays)[states],
        wins=wins[states],
        initial=arrays.marking(arrays.starts)[states] / len(arrays.starts),
    )


@dataclass
class _Chain:
    """The states in play.

    Let M be the matrix of their degrees less their links. The mean number of moves from each solves
    ``M x = choices``, and the chance of a win solves ``M x = wins``. Both methods give these two
    for the start.
    """

    links: Links
    exits: Ints
    """For each state, its moves that end the play."""
    choices: Ints
    """All its moves. A self-loop would add to both parts of M, so it shows only here."""
    wins: Ints
    """Its moves to a goal."""
    initial: Ints
    """The chance of beginning in each."""

    def by_elimination(self) -> tuple[float, float]:
        """Grassmann, Taksar and Heyman's method. It never subtracts, so it loses no digits."""
        # Row 0 is the start, and row s + 1 is state s. The columns are the choices, the wins and
        # the exits, and then the links to each state.
        size = self.links.size
        table = np.zeros((size + 1, size + 3))
        np.add.at(table, (self.links.sources + 1, self.links.targets + 3), 1)
        table[1:, :3] = np.transpose([self.choices, self.wins, self.exits])
        table[0, 3:] = self.initial
        with np.errstate(all="ignore"):
            for row in range(size, 0, -1):
                # Remove the last state, and share out what enters it as its own moves are shared.
                column = row + 2
                shares = table[row, :column] / table[row, 2:column].sum()
                entering = np.flatnonzero(table[:row, column])
                table[entering, :column] += np.outer(table[entering, column], shares)
        if not np.isfinite(table[0, :2]).all():
            raise self._refusal()
        return float(table[0, 0]), float(table[0, 1])

    def by_refinement(self) -> tuple[float, float]:
        for solve in self._solvers():
            mean_moves = self._refined(solve, self.choices, 1.0)
            if mean_moves is None:
                continue
            if np.array_equal(self.wins, self.exits):  # every play is won
                return mean_moves, float(self.initial.sum())
            won = self._refined(solve, self.wins, mean_moves)
            if won is not None:
                return mean_moves, won
        raise self._refusal()

    def _refusal(self) -> LimitError:
        return LimitError(
            f"random play on these {self.links.size:,} states lasts too long, or they are too "
            "many, for its equations to be solved to six digits; try a smaller problem, or a key"
        )

    def _refined(self, solve: _Solve, wanted: Ints, scale: float) -> float | None:
        """The solution of ``M x = wanted`` at the start; `None` unless its error is proved small.

        The inverse of M has no negative entry. So if the residual is at most e times `choices`, the
        error is at most e times the mean number of moves. Pass that mean as `scale` to bound the
        absolute error, or 1 to bound the error as a share of it.
        """
        links = self.links
        answer = 0.0
        residual = wanted.astype(float)
        rounding = 0.0  # a bound on the rounding errors in the residual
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
            magnitude = np.abs(ends) + np.bincount(links.sources, np.abs(gaps), links.size)
            rounding += 2.0**-51 * magnitude
            answer += float(self.initial @ step)
            last_error = error
            error = scale * (np.abs(residual) / self.choices).max()
            is_converging = error < last_error / 10
            if not is_converging or error <= _AIM * min(abs(answer), 1):
                break
        bound = scale * ((np.abs(residual) + rounding) / self.choices).max()
        return answer if bound <= _ACCURACY else None

    def _solvers(self) -> Iterator[_Solve]:
        """The iteration with each of two preconditioners, the cheaper first.

        The upper triangle of M suits a space in which all states are near each other. Its factors
        suit a long or a flat one.
        """
        from scipy.sparse import diags_array, triu
        from scipy.sparse.linalg import spilu, splu

        links = self.links
        # With the components in order, the triangle is the whole matrix where there is no cycle.
        order = np.argsort(-links.components()[1], kind="stable")
        degrees = (self.exits + links.degrees()).astype(float)
        matrix = (diags_array(degrees) - links.matrix(np.ones(len(links))).copy()).tocsr()
        matrix = matrix[order][:, order]
        no_pivoting = {"diag_pivot_thresh": 0, "options": {"SymmetricMode": True}}
        triangle = splu(triu(matrix, format="csc"), permc_spec="NATURAL", **no_pivoting)
        yield _iteration(matrix, order, triangle.solve)
        if links.size <= _MOST_FACTORED:
            try:
                factors = spilu(
                    matrix.tocsc(), 1e-12, 30, permc_spec="MMD_AT_PLUS_A", **no_pivoting
                )
            except RuntimeError:  # to floats, it is singular
                return
            yield _iteration(matrix, order, factors.solve)


def _iteration(matrix: object, order: Ints, precondition: Callable[[Ints], Ints]) -> _Solve:
    """A solver for a matrix whose rows and columns have been put in this order."""
    from scipy.sparse.linalg import LinearOperator, gcrotmk

    def solve(wanted: Ints) -> Ints | None:
        preconditioner = LinearOperator((len(order),) * 2, precondition, dtype=float)
        with np.errstate(all="ignore"):
            found, failed = gcrotmk(
                matrix, wanted[order], M=preconditioner, rtol=1e-4, maxiter=10, m=20
            )
        step = np.empty_like(found)
        step[order] = found
        return None if failed else step

    return solve
