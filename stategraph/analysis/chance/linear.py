"""Rough solutions of the linear equations of a chain. Nothing here is trusted."""

from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING

import numpy as np

from stategraph.analysis.chance import loops
from stategraph.analysis.chance.running import Loops
from stategraph.resources import memory_left
from stategraph.space.links import Floats, Ints

if TYPE_CHECKING:
    from scipy.sparse import csr_array

_MOST_DENSE = 500  # states
_NARROW = 200  # states
_MOST_ITERATIONS = 250
_REDUCTION = 1e-6  # of the residual, in one solution
_FILL = 30
"""The factors of a matrix may have so many times its entries."""
_BYTES_AN_ENTRY = 16  # of the factors
_NO_PIVOTING = {
    "permc_spec": "MMD_AT_PLUS_A",
    "diag_pivot_thresh": 0,
    "options": {"SymmetricMode": True},
}

_Solve = Callable[[Floats], Floats | None]


def width(rows: Ints, targets: Ints, first: int = 0) -> int:
    """How far apart the targets of one state can be, among the states from `first` on.

    `rows` has where the targets of each begin. In breadth-first order, it is about two layers.
    """
    has_moves = np.flatnonzero(np.diff(rows))
    if not len(has_moves):
        return 0
    own = targets[rows[0] : rows[-1]]
    rows = rows - rows[0]
    highest = np.maximum.reduceat(own, rows[has_moves])
    lowest = np.minimum.reduceat(np.where(own < first, len(rows) + first, own), rows[has_moves])
    states = first + has_moves
    return int((np.maximum(highest, states) - np.minimum(lowest, states)).max())


def is_flat(states: int, width: int) -> bool:
    """Whether a chain is like a line or a plane, so that its matrix has sparse factors."""
    return states <= _MOST_DENSE or width**2 <= 64 * states


class Linear:
    """Solves ``(diagonal - between) x = b``. `between` has the moves between different states."""

    def __init__(
        self, diagonal: Floats, between: "csr_array", runner: Loops, *, is_slow: bool
    ) -> None:
        """`is_slow` says that sweeps have been tried, so iteration is unlikely to do well."""
        from scipy.sparse import diags_array

        self._diagonal = diagonal
        self._between = between
        self._runner = runner
        self._matrix = (diags_array(diagonal) - between).tocsr()
        self._methods = self._each_method(is_slow)
        self._solve = next(self._methods, None)

    def solve(self, wanted: Floats) -> Floats | None:
        """`None` if no method succeeds."""
        scale = np.abs(wanted).max()
        if scale == 0:
            return wanted
        while self._solve and np.isfinite(scale):
            found = self._solve(wanted / scale)
            if found is not None and np.isfinite(found).all():
                return np.asarray(found * scale)
            self._solve = next(self._methods, None)
        return None

    def _each_method(self, is_slow: bool) -> Iterator[_Solve]:
        """Iteration suits a chain whose states are all near each other, and factors any other."""
        from scipy.sparse.linalg import spilu, splu

        if not (self._diagonal > 0).all():
            return
        has_room = _BYTES_AN_ENTRY * _FILL * self._matrix.nnz < memory_left()
        breadth = width(self._between.indptr, self._between.indices)
        has_factors = has_room and is_flat(len(self._diagonal), breadth)
        is_cheap = breadth <= _NARROW or len(self._diagonal) <= _MOST_DENSE
        if not (has_factors and (is_slow or is_cheap)):
            yield self._iteration(self._sweeps())
        try:
            if has_factors:
                yield splu(self._matrix.tocsc(), **_NO_PIVOTING).solve
            elif has_room:
                factors = spilu(self._matrix.tocsc(), 1e-12, _FILL, **_NO_PIVOTING)
                yield self._iteration(factors.solve)
        except RuntimeError:  # to floats, it is singular
            return

    def _sweeps(self) -> _Solve:
        between = self._between
        firsts = between.indptr.astype(np.int32, copy=False)
        targets = between.indices.astype(np.int32, copy=False)

        def solve(wanted: Floats) -> Floats:
            values = np.zeros(len(wanted))
            self._runner.run(
                loops.precondition,
                {loops.COUNT: len(wanted)},
                firsts=firsts,
                targets=targets,
                probabilities=between.data,
                sizes=self._diagonal,
                rewards=wanted,
                values=values,
            )
            return values

        return solve

    def _iteration(self, precondition: _Solve) -> _Solve:
        from scipy.sparse.linalg import LinearOperator, bicgstab

        operator = LinearOperator(self._matrix.shape, precondition, dtype=float)

        def solve(wanted: Floats) -> Floats | None:
            # From 0 it would break down where only one state has a right-hand side.
            guess = precondition(wanted)
            found, _ = bicgstab(
                self._matrix, wanted, guess, M=operator, rtol=_REDUCTION, maxiter=_MOST_ITERATIONS
            )
            # Its own residual can drift far from the true one.
            residual = np.linalg.norm(wanted - self._matrix @ found)
            return found if residual < np.linalg.norm(wanted) / 100 else None

        return solve
