"""The cells that a graph's states stand on, and the walls between them."""

from dataclasses import dataclass

import numpy as np

from stategraph.engines.exploration import explore_arrays
from stategraph.errors import ModelError, RenderOptionError, option
from stategraph.guard import Guard, Limits
from stategraph.model import Problem
from stategraph.model.caller import Caller
from stategraph.model.freezing import State
from stategraph.model.text import brief
from stategraph.render.geometry import Places
from stategraph.render.scenes.options import NEEDS_CELLS, DrawOptions, OwnLayout, Place
from stategraph.render.scenes.places import given_places
from stategraph.space.arrays import Arrays
from stategraph.space.links import Ints, Links, Mask, mask_of

MOST_SIDE = 2000
"""The most cells along a side."""
_MOST_STATES = 1_100_000  # explored only to find the walls around a search


def _layout(options: DrawOptions, states: list[State]) -> OwnLayout:
    if not isinstance(options.layout, str):
        return options.layout
    if not all(hasattr(state, "x") and hasattr(state, "y") for state in states):
        raise RenderOptionError(*NEEDS_CELLS)
    return _own_cell


def _own_cell(state: State) -> Place:
    """Rows count from the top, and y from the bottom."""
    return state.x, -state.y


def with_cells(states: list[State], arrays: Arrays, options: DrawOptions) -> Mask:
    """Marks the states that are on the map. One where play is over, such as "end", may be off."""
    layout = _layout(options, states)
    has_cell = arrays.everything()
    for number in np.flatnonzero(~_has_way_out(arrays.moves) | arrays.goal).tolist():
        try:
            given_places(layout, [states[number]], arrays.decoder.caller)
        except (ModelError, RenderOptionError):
            has_cell[number] = False
    # If none has a cell, the layout is at fault, and `cells_of` will say how.
    return has_cell if has_cell.any() else arrays.everything()


def _has_way_out(moves: Links) -> Mask:
    return mask_of(moves.sources[moves.sources != moves.targets], moves.size)


def cells_of(states: list[State], options: DrawOptions, caller: Caller) -> Places:
    """Each state's column + row * 1j."""
    cells = given_places(_layout(options, states), states, caller)
    if len(broken := np.flatnonzero(cells != cells.round())):
        cell = cells[broken[0]]
        raise RenderOptionError(
            f"layout gave ({cell.real:g}, {cell.imag:g}) for {brief(states[broken[0]])}; with ",
            option("view", "grid"),
            " a place is two whole numbers, (column, row)",
        )
    return cells


@dataclass(frozen=True)
class Extent:
    """The rectangle of cells that a picture shows. It numbers them in reading order."""

    corner: complex
    columns: int
    rows: int

    @classmethod
    def around(cls, cells: Places) -> "Extent":
        if not len(cells):
            raise RenderOptionError(option("view", "grid"), " needs at least one state")
        columns = int(np.ptp(cells.real)) + 1
        rows = int(np.ptp(cells.imag)) + 1
        if max(columns, rows) > MOST_SIDE:
            raise RenderOptionError(
                f"these places span {columns:,} columns and {rows:,} rows, and a grid has at most "
                f"{MOST_SIDE:,} of each; divide them in ",
                option("layout"),
            )
        return cls(complex(cells.real.min(), cells.imag.min()), columns, rows)

    def __len__(self) -> int:
        return self.columns * self.rows

    def numbers(self, cells: Places) -> Ints:
        inside = cells - self.corner
        return np.asarray(inside.imag * self.columns + inside.real, np.int64)


@dataclass(frozen=True, eq=False)
class Terrain:
    """A whole state space on its cells."""

    cells: Places
    moves: Links
    goal: Mask

    @classmethod
    def of_problem(cls, problem: Problem, options: DrawOptions) -> "Terrain | None":
        """`None` if it has too many states to tell a wall from a cell that is far away."""
        arrays = explore_arrays(problem, Guard(Limits(states=_MOST_STATES)))
        if arrays.truncated:
            return None
        states = list(arrays.own_states(np.arange(len(arrays))))
        return cls(cells_of(states, options, arrays.decoder.caller), arrays.moves, arrays.goal)

    def floor(self, extent: Extent) -> Mask:
        """Marks the cells that have a state."""
        return mask_of(extent.numbers(self.cells), len(extent))

    def walls(self, extent: Extent) -> tuple[Mask, Mask]:
        """Marks the cells with a wall on their right, and those with one below, row by row.

        A wall parts two cells of the floor that no move joins. Where moves may jump, there is none.
        Nor is there one between two cells that no move leaves, such as two exits.
        """
        shape = extent.rows, extent.columns
        right, below = np.zeros((2, *shape), np.bool_)
        steps = self.cells[self.moves.targets] - self.moves.leaving(self.cells)
        if (np.abs(steps) > 1).any():
            return right, below
        floor = self.floor(extent).reshape(shape)
        numbers = extent.numbers(self.cells)
        is_left = mask_of(numbers[_has_way_out(self.moves)], len(extent)).reshape(shape)
        right[:, :-1] = floor[:, :-1] & floor[:, 1:] & (is_left[:, :-1] | is_left[:, 1:])
        below[:-1] = floor[:-1] & floor[1:] & (is_left[:-1] | is_left[1:])
        earlier = np.minimum(self.moves.leaving(numbers), numbers[self.moves.targets])
        right.flat[earlier[steps.real != 0]] = False
        below.flat[earlier[steps.imag != 0]] = False
        return right, below
