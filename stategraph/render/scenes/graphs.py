"""A graph to be drawn, with all that its pictures say about it."""

from collections.abc import Callable, Iterable
from functools import cached_property
from typing import Any

import numpy as np

from stategraph.analysis.goals import dead_end_mask, distance_to_goal, doomed_mask
from stategraph.analysis.structure import component_labels, find_components
from stategraph.engines.solutions import solution_of
from stategraph.engines.sources import Source, to_arrays
from stategraph.errors import Hint, LimitError, ModelError, RenderError, option
from stategraph.model import Solution
from stategraph.model.costs import cost_text
from stategraph.model.definition import Goal
from stategraph.model.freezing import State
from stategraph.model.text import brief, counted
from stategraph.render.labels.states import Shown
from stategraph.render.scenes import coloring
from stategraph.render.scenes.coloring import Coloring
from stategraph.render.scenes.options import DrawOptions
from stategraph.render.scenes.scene import Role, only, roles
from stategraph.render.style import palette
from stategraph.space.arrays import Arrays
from stategraph.space.links import Ints, Mask
from stategraph.space.optimal import Optimal


def arrays_of(source: Source, start: State, goal: Goal | None) -> Arrays:
    """Like `to_arrays`, but a problem meets the guard that `explore` has."""
    try:
        return to_arrays(source, start, goal, compact=False)
    except LimitError as error:
        hint = Hint(". Those are options of sg.explore; draw its graph", "")
        raise LimitError(*error.parts, hint) from None


class DrawnGraph:
    """`DrawnTree` overrides what differs for a search tree."""

    search = False
    open_name = "not expanded"
    keys: tuple[tuple[str, str], ...] = ()

    def __init__(self, arrays: Arrays, options: DrawOptions, *, directed: bool = True) -> None:
        self.arrays, self.options, self.directed = arrays, options, directed
        self.title = options.heading(arrays.provenance.name)
        self.noun = "class of states" if arrays.decoder.keyed else "state"
        self.path: list[int] = []
        """The highlighted moves, in order."""
        self.marked: Mask = only(len(arrays), None)
        self.path_name = "highlighted"
        self.verdict = ""
        """A sentence about the solution."""
        self._highlight(options.highlight)
        if options.color == "depth":
            arrays.need_start()
        if options.color == "goal_distance":
            arrays.need_goals()

    def count(self, number: int) -> str:
        if self.arrays.decoder.keyed:
            return f"{number:,} class{'es' * (number != 1)} of states"
        return counted(number, "state")

    def node(self, number: int) -> Any:
        return self.arrays.states[number]

    def number(self, state: Any, what: str) -> int:
        return self.arrays.number(state, what)

    def state(self, number: int) -> Any:
        """A copy to hand to a user's function."""
        return self.arrays.decoder.state(self.node(number))

    def show(self, number: int) -> Shown:
        return self.arrays.decoder.shown(self.node(number), self.options.show)

    def shown_on_path(self) -> Callable[[int], Shown]:
        """The face after so many highlighted moves. Among classes, that of the state reached."""
        arrays, decoder = self.arrays, self.arrays.decoder
        numbers = [arrays.moves.sources[self.path[0]], *arrays.moves.targets[self.path]]
        if not (decoder.keyed and decoder.problem and numbers[0] == arrays.start):
            return lambda moves: self.show(numbers[moves])
        states, show = solution_of(arrays, self.path).states, self.options.show
        return lambda moves: decoder.caller.shown(show, states[moves])

    def depth(self, number: int) -> int:
        return int(self.depths[number])

    def head(self, number: int) -> str:
        return ""

    def notes(self, number: int) -> list[str]:
        arrays = self.arrays
        lost = arrays.start is not None and arrays.depth[number] < 0 and not arrays.truncated
        return ["unreachable"] if lost else []

    @cached_property
    def depths(self) -> Ints:
        """What the start does not lead to is counted from the first state of each source."""
        arrays, moves = self.arrays, self.arrays.moves
        if not len(arrays) or arrays.depth.min() >= 0:
            return arrays.depth
        count, labels = find_components(arrays)
        entered = only(count, labels[moves.targets][labels[moves.sources] != labels[moves.targets]])
        roots = np.unique(labels, return_index=True)[1][~entered]
        return np.where(arrays.depth < 0, moves.steps(roots), arrays.depth)

    def solutions(self) -> tuple[Mask, str]:
        """Marks the states on optimal solutions, and says what those are."""
        optimal = self.optimal
        if not optimal.found:
            cause = "has none" if optimal.certain else "was truncated before one was found"
            raise RenderError(
                option("view", "solutions"), f" needs a solution, and this graph {cause}"
            )
        on, count = only(len(self.arrays), optimal.links.targets), optimal.count()
        on[self.arrays.need_start()] = True
        if not optimal.complete:
            return on, "the best solutions found"
        amount = f" {count:,}" if 1 < count < 10**15 else ""
        return on, f"the{amount} optimal solution{'s' * (count > 1)}"

    def telling_color(self) -> str | None:
        """The colouring that says most about the graph."""
        if self.arrays.goal.any() and not (self.arrays.truncated or self.search):
            return "goal_distance"
        return None if self.arrays.start is None else "depth"

    @cached_property
    def optimal(self) -> Optimal:
        self.arrays.need_goals()
        return Optimal(self.arrays, self.arrays.goal)

    @cached_property
    def goal_distances(self) -> Ints:
        return distance_to_goal(self.arrays)

    @cached_property
    def doomed(self) -> Mask:
        return doomed_mask(self.arrays)

    @cached_property
    def roles(self) -> Ints:
        arrays = self.arrays
        start, dead = only(len(arrays), arrays.start), dead_end_mask(arrays)
        if arrays.start is None and not arrays.has_goal:  # just a graph, in which nothing is lost
            dead = only(len(arrays), None)
        return roles(START=start, GOAL=arrays.goal, OPEN=arrays.open, DEAD=dead, MARKED=self.marked)

    def summary(self) -> list[str]:
        """The sentences that every picture of the graph begins with."""
        arrays = self.arrays
        moves = counted(len(arrays.moves), "move")
        if not self.directed:
            moves = counted(int((arrays.moves.sources <= arrays.moves.targets).sum()), "edge")
        sentences = [f"{self.count(len(arrays))} and {moves}."]
        if arrays.truncated:
            left = np.count_nonzero(self.roles & Role.OPEN.value)
            sentences.append(f"Truncated: {left:,} not expanded, so there may be more.")
        if arrays.provenance.goals_final:
            sentences.append("Goals are final.")
        return [*sentences, self.verdict] if self.verdict else sentences

    def _highlight(self, highlight: Any) -> None:
        if isinstance(highlight, str) and highlight == "solution":
            self._best()
        elif isinstance(highlight, Solution):
            self._follow(highlight)
        elif isinstance(highlight, Iterable) and not isinstance(highlight, str):
            self._mark(highlight)
        elif highlight is not None:
            raise RenderError(
                "highlight must be 'solution', a Solution, a collection of states or None, "
                f"not {brief(highlight)}"
            )

    def _mark(self, states: Iterable[Any]) -> None:
        try:
            self.marked[[self.number(state, "highlighted state") for state in states]] = True
        except ModelError as error:
            raise RenderError(f"{error}. To highlight one state, put it in a list") from error

    def _follow(self, solution: Solution) -> None:
        arrays, at = self.arrays, self.number(solution.start, "highlighted state")
        self.marked[at] = True
        for _, action, target, _ in solution.moves:
            moves = self._moves_to(at, target)
            if not moves:
                raise RenderError(
                    f"the highlighted move {action!r} from {brief(self.node(at))} is not in the "
                    "graph; highlight only the states that are"
                )
            names = [arrays.table[label].action for label in arrays.moves.labels[moves]]
            self.path.append(moves[names.index(action) if action in names else 0])
            at = arrays.moves.targets[self.path[-1]]
            self.marked[at] = True
        self.path_name = "solution" if arrays.goal[at] else "path"
        self.verdict = f"The {self.path_name} shown has {self.length()}."

    def _moves_to(self, source: int, state: Any) -> list[int]:
        moves, target = self.arrays.moves, self.arrays.find(state)
        return [move for move in moves.row(source) if moves.targets[move] == target]

    def _best(self) -> None:
        if not self.arrays.has_goal or self.arrays.start is None:
            return
        arrays, optimal, self.path_name = self.arrays, self.optimal, "solution"
        if not optimal.found:
            self.verdict = f"No goal {'can be' if optimal.certain else 'has been'} reached."
            return
        self.path = next(optimal.paths())
        self.marked[[arrays.need_start(), *arrays.moves.targets[self.path]]] = True
        best = "An optimal solution" if optimal.certain else "The best solution found"
        self.verdict = f"{best} has {self.length()}."

    def length(self) -> str:
        costs = [self.arrays.table[label].cost for label in self.arrays.moves.labels[self.path]]
        priced = f" and costs {cost_text(sum(costs))}" if set(costs) - {1} else ""
        return counted(len(costs), "move") + priced

    def coloring(self, numbers: Ints, color: Any) -> Coloring | None:
        """The colours of some states."""
        arrays = self.arrays
        if callable(color):
            name = getattr(color, "__name__", "<lambda>").replace("<lambda>", "value")
            states = (arrays.decoder.thaw(self.node(number)) for number in numbers)
            values = [arrays.decoder.caller.call(color, state, "color") for state in states]
            return coloring.by_value(name.replace("_", " "), values)
        if color == "depth":
            depths = np.where(arrays.depth[numbers] < 0, np.inf, arrays.depth[numbers])
            return coloring.by_number("depth", depths, "not reached from the start")
        if color == "goal_distance":
            distances = self.goal_distances[numbers]
            if not arrays.truncated:
                return coloring.by_number("distance to a goal", distances, "doomed")
            lost = self.doomed[numbers][np.isinf(distances)].all()
            missing = "doomed" if lost else "none found"
            return coloring.by_number("distance to a goal, by the moves found", distances, missing)
        if color == "component":
            labels = component_labels(arrays)
            sizes = np.bincount(labels)
            shown = sizes if len(sizes) <= len(palette.CATEGORIES) else sizes[sizes > 1]
            names = [self.count(size) for size in shown[: len(palette.CATEGORIES)].tolist()]
            rest = "smaller ones" if len(shown) > len(names) else "single states"
            return coloring.by_kind("strong component", labels[numbers], names, rest)
        return None
