"""A graph to be drawn, with all that its pictures say about it."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from stategraph.analysis.games import DRAW, LOSS, VALUES, WIN, Game
from stategraph.analysis.goals import dead_end_mask, distance_to_goal, doomed_mask
from stategraph.analysis.settling import attractor_labels, fates
from stategraph.analysis.structure import component_labels, find_components
from stategraph.caching import cached_property
from stategraph.engines.solutions import solution_of
from stategraph.errors import Hint, RenderOptionError, option
from stategraph.model import Solution
from stategraph.model.costs import Cost, cost_text
from stategraph.model.definition import Heuristic
from stategraph.model.freezing import State, node_in
from stategraph.model.rules import Label
from stategraph.model.text import brief, counted, describe
from stategraph.render.scenes import coloring
from stategraph.render.scenes.coloring import Coloring
from stategraph.render.scenes.options import (
    Color,
    ColorName,
    DrawOptions,
    Highlighted,
    blaming_the_option,
)
from stategraph.render.scenes.paths import looping
from stategraph.render.scenes.plain import SAMPLE, Plain
from stategraph.render.scenes.scene import Role, Shown, only, roles
from stategraph.render.style import palette
from stategraph.space.arrays import Arrays
from stategraph.space.links import Ints, Mask, Path
from stategraph.space.optimal import Optimal

_MOVE_VERDICTS = {WIN: "loses", LOSS: "wins", DRAW: "draws"}
_MOST_STARTS = 60  # whose signs would hide the colours of points
_MOST_COMPARED = 200_000  # moves


class Highlight(NamedTuple):
    nodes: list[int]
    path: list[int]
    """The moves, in order."""
    name: str = "highlighted"
    verdict: str = ""
    """A sentence about the solution."""


class DrawnGraph:
    """`DrawnTree` overrides what differs for a search tree."""

    search = two_sided = False
    open_name = "not expanded"
    terse = 0
    """How much of the small print is left out, to save room."""

    def __init__(
        self, arrays: Arrays, options: DrawOptions, *, directed: bool | None = None
    ) -> None:
        """Unless `directed` says, a written-out graph is not if all its moves go both ways."""
        self._game = Game(arrays, options.outcome) if options.color == "game" else None
        if self._game:  # its ends are no goals, and a path to one is no solution
            provenance = replace(arrays.provenance, has_goal=False, goals_final=False)
            ended = self._game.length == 0
            arrays = replace(
                arrays,
                provenance=provenance,
                goal=arrays.marking([]),
                expanded=arrays.expanded | ended,
            )
        self.arrays = arrays
        self.options = options
        self._directed = directed
        self.title = arrays.provenance.name or ""
        self._heuristic = self._heuristic_to_write()
        self.highlight = self._highlight(options.highlight)
        self.marked = only(len(arrays), self.highlight.nodes)
        if options.color == "depth":
            arrays.need_starts()
        if options.color in ("goal_distance", "doomed"):
            arrays.need_goals()

    def _heuristic_to_write(self) -> Heuristic | None:
        asked = self.options.estimates
        decoder = self.arrays.decoder
        own = decoder.problem.heuristic if decoder.problem else None
        if asked is None:
            return own if decoder.caller.explicit else None
        if asked is True and own is None:
            how = Hint("give the Problem one, or pass it as estimates=", "add --heuristic FILE")
            raise RenderOptionError(option("estimates"), " needs a heuristic; ", how)
        return own if asked is True else asked or None

    @cached_property
    def directed(self) -> bool:
        if self._directed is not None:
            return self._directed
        moves = self.arrays.moves
        decoder = self.arrays.decoder
        is_written = decoder.caller.explicit or not decoder.from_rules
        if not is_written or len(moves) > _MOST_COMPARED or (moves.sources == moves.targets).all():
            return True
        table = self.table(np.arange(len(moves)))
        kinds = dict[Label, int]()
        labels = np.array([kinds.setdefault(label, len(kinds)) for label in table])[moves.labels]
        ways = (moves.sources, moves.targets, labels), (moves.targets, moves.sources, labels)
        there, back = (np.array(way)[:, np.lexsort(way)] for way in ways)
        return not np.array_equal(there, back)

    @property
    def keys(self) -> tuple[tuple[str, str], ...]:
        """Signs that the boxes use, each with its meaning."""
        return ()

    def terser(self) -> "DrawnGraph | None":
        """The same with less small print, if any can go."""
        return None

    def entered(self, move: int) -> int:
        """The state that a move leads to."""
        return int(self.arrays.moves.targets[move])

    def table(self, moves: Ints) -> list[Label]:
        """The labels, without actions if each of these moves only names its target, as on a map."""
        table = self.arrays.table
        labels = self.arrays.moves.labels
        for move in moves.tolist():
            if table[labels[move]].action != describe(self.node(self.entered(move))):
                return list(table)
        return [Label("", label.cost) for label in table]

    @property
    def noun(self) -> str:
        return "class of states" if self.arrays.decoder.keyed else "state"

    def count(self, number: int) -> str:
        if self.arrays.decoder.keyed:
            return f"{number:,} class{'es' * (number != 1)} of states"
        return counted(number, "state")

    def node(self, number: int) -> State:
        return self.arrays.states[number]

    def number(self, state: State, what: str) -> int:
        return self.arrays.number(state, what)

    def state(self, number: int) -> State:
        """A copy to hand to a user's function."""
        return self.arrays.decoder.state(self.node(number))

    def show(self, number: int) -> Shown:
        return self.shown(self.arrays.decoder.thaw(self.node(number)))

    @cached_property
    def shown(self) -> Callable[[State], Shown]:
        """How any state is shown."""
        decoder = self.arrays.decoder
        show = self.options.show
        if show or (decoder.problem and decoder.problem.show):
            return lambda state: decoder.caller.shown(show, state)
        return Plain([decoder.thaw(self.node(n)) for n in range(min(len(self.arrays), SAMPLE))])

    def shown_on_path(self) -> Callable[[int], Shown]:
        """The state after so many highlighted moves. Among classes, the one really reached."""
        arrays = self.arrays
        decoder = self.arrays.decoder
        path = self.highlight.path
        numbers = [arrays.moves.sources[path[0]], *arrays.moves.targets[path]]
        if not (decoder.keyed and decoder.problem and numbers[0] in arrays.starts):
            return lambda moves: self.show(numbers[moves])
        states = solution_of(arrays, Path(numbers[0], path)).states
        return lambda moves: self.shown(states[moves])

    def row_name(self, number: int) -> str:
        """What to write beside the row of a node."""
        return ""

    def estimate(self, number: int) -> Cost | None:
        """`None` where none is to be written, or a table has none."""
        heuristic = self._heuristic
        decoder = self.arrays.decoder
        if heuristic is None:
            return None
        state = decoder.thaw(self.node(number))
        if isinstance(heuristic, Mapping) and node_in(heuristic, state) is None:
            return None
        return decoder.caller.estimate(heuristic, state)

    @property
    def measures(self) -> str:
        """Which of g, h and f are written."""
        return "" if self._heuristic is None else "h"

    def sums(self, number: int) -> str:
        estimate = self.estimate(number)
        return "" if estimate is None else f"h={cost_text(estimate)}"

    def head(self, number: int) -> str:
        return ""

    def notes(self, number: int) -> list[str]:
        arrays = self.arrays
        lost = arrays.starts and arrays.depth[number] < 0 and not arrays.truncated
        notes = [self.sums(number), "unreachable" if lost and self.options.legend else ""]
        if self._game and self.options.legend:
            value, moves = self._game.value_of(number)
            notes.append(f"{value} in {moves:,}" if moves and value != "draw" else value)
        return list(filter(None, notes))

    @property
    def _all_are_starts(self) -> bool:
        """Then the caption says so, and the graph is drawn as one with no start."""
        return 1 < len(self.arrays.starts) == len(self.arrays) and not self.search

    @property
    def _marks_starts(self) -> bool:
        return not self._all_are_starts and len(self.arrays.starts) <= _MOST_STARTS

    @cached_property
    def depths(self) -> Ints:
        """What the start does not lead to is counted from the first state of each source."""
        arrays = self.arrays
        moves = self.arrays.moves
        depth = np.full(len(arrays), -1) if self._all_are_starts else arrays.depth
        if not len(arrays) or depth.min() >= 0:
            return depth
        count, labels = find_components(arrays)
        entered = only(count, labels[moves.targets][labels[moves.sources] != labels[moves.targets]])
        roots = np.unique(labels, return_index=True)[1][~entered]
        return np.where(depth < 0, moves.steps(roots), depth)

    def solutions(self) -> tuple[Mask, str]:
        """Marks the states on optimal solutions, and says what those are."""
        optimal = self.optimal
        if not optimal.found:
            cause = "has none" if optimal.certain else "was truncated before one was found"
            raise RenderOptionError(
                option("view", "solutions"), f" needs a solution, and this graph {cause}"
            )
        on = only(len(self.arrays), optimal.links.targets)
        count = optimal.count()
        on[optimal.starts] = True
        if not optimal.complete:
            return on, "the best solutions found"
        amount = f" {count:,}" if 1 < count < 10**15 else ""
        return on, f"the{amount} optimal solution{'s' * (count > 1)}"

    def telling_color(self) -> ColorName | None:
        """The colouring that says most about the graph."""
        if self.arrays.goal.any() and not (self.arrays.truncated or self.search):
            return "goal_distance"
        return "depth" if self.arrays.starts and not self._all_are_starts else None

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
        start = arrays.marking(arrays.starts if self._marks_starts else [])
        dead = dead_end_mask(arrays)
        is_bare = not (arrays.starts or arrays.has_goal)  # a graph in which nothing is lost
        if is_bare or not self.options.legend or self.options.color in ("game", "attractor"):
            dead = only(len(arrays), None)
        return roles(START=start, GOAL=arrays.goal, OPEN=arrays.open, DEAD=dead, MARKED=self.marked)

    def summary(self) -> list[str]:
        """The sentences that every picture of the graph begins with."""
        arrays = self.arrays
        moves = counted(len(arrays.moves), "move")
        if not self.directed:
            moves = counted(int((arrays.moves.sources <= arrays.moves.targets).sum()), "edge")
        sentences = [f"{self.count(len(arrays))} and {moves}."]
        if arrays.left_out is not None:
            sentences.append(self._about_left_out(arrays.left_out.total))
        if arrays.truncated:
            left = np.count_nonzero(self.roles & Role.OPEN.value)
            sentences.append(f"Truncated: {left:,} not expanded, so there may be more.")
        if self._all_are_starts:
            sentences.append("Every state is a start.")
        elif not self._marks_starts:
            sentences.append(f"{len(arrays.starts):,} are starts, which are too many to mark.")
        if arrays.provenance.goals_final:
            sentences.append("Goals are final.")
        return sentences + [self.highlight.verdict] * bool(self.highlight.verdict)

    def _about_left_out(self, count: int) -> str:
        what = "that changes nothing" if count == 1 else "that change nothing"
        if self.arrays.decoder.keyed:
            what = "within a class"
        return f"Left out: {counted(count, 'move')} {what}."

    def _highlight(self, asked: Highlighted | None) -> Highlight:
        if isinstance(asked, str) and asked == "solution":
            return self._best()
        if isinstance(asked, Solution):
            return self._follow(asked)
        if isinstance(asked, Iterable) and not isinstance(asked, str):
            return Highlight(self._having(asked), [])
        if asked is None:
            return Highlight([], [])
        kinds = "'solution', a Solution, a collection of states or None"
        raise RenderOptionError(option("highlight"), f" must be {kinds}, not {brief(asked)}")

    def _having(self, states: Iterable[State]) -> list[int]:
        with blaming_the_option(". To highlight one state, put it in a list"):
            return [self.number(state, "highlighted state") for state in states]

    def _follow(self, solution: Solution) -> Highlight:
        with blaming_the_option():
            nodes = [self.number(solution.start, "highlighted state")]
        arrays = self.arrays
        path = []
        for _, action, target, _ in solution.moves:
            if not (moves := self._moves_to(nodes[-1], target)):
                raise RenderOptionError(
                    f"the highlighted move {action!r} from {brief(self.node(nodes[-1]))} is not in "
                    "the graph; highlight only the states that are"
                )
            names = [arrays.table[label].action for label in arrays.moves.labels[moves]]
            path.append(moves[names.index(action) if action in names else 0])
            nodes.append(arrays.moves.targets[path[-1]])
        if solution.loop is not None:
            return Highlight(nodes, path, "run", f"The run shown has {looping(solution)}")
        name = "solution" if arrays.goal[nodes[-1]] else "path"
        return Highlight(nodes, path, name, f"The {name} shown has {self._length(path)}.")

    def _moves_to(self, source: int, state: State) -> list[int]:
        moves = self.arrays.moves
        target = self.arrays.find(state)
        return [move for move in moves.row(source) if moves.targets[move] == target]

    def _best(self) -> Highlight:
        arrays = self.arrays
        if self._game and len(arrays.starts) == 1:
            return self._best_play(self._game, arrays.starts[0])
        if not (arrays.has_goal and arrays.starts):
            return Highlight([], [])
        if not self.optimal.found:
            verdict = f"No goal {'can be' if self.optimal.certain else 'has been'} reached."
            return Highlight([], [], "solution", verdict)
        path = next(self.optimal.paths())
        best = "An optimal solution" if self.optimal.certain else "The best solution found"
        nodes = arrays.moves.along(path).tolist()
        verdict = f"{best} has {self._length(path.moves)}."
        return Highlight(nodes, path.moves, "solution", verdict)

    def _best_play(self, game: Game, start: int) -> Highlight:
        path = game.best_play(start)
        (value, moves) = game.value_of(start)
        result = {"win": "the first player wins", "loss": "the first player loses"}
        length = f" in {counted(moves, 'move')}" if moves and value in result else ""
        verdict = f"With best play, {result.get(value, 'it is a draw')}{length}."
        nodes = self.arrays.moves.along(path).tolist() if path.moves else []
        return Highlight(nodes, path.moves, "best play", verdict)

    def _length(self, path: list[int]) -> str:
        costs = [self.arrays.table[label].cost for label in self.arrays.moves.labels[path]]
        priced = f" and costs {cost_text(sum(costs))}" if set(costs) - {1} else ""
        return counted(len(costs), "move") + priced

    def coloring(self, numbers: Ints, color: Color | None) -> Coloring | None:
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
        if color == "doomed":
            return coloring.by_doom(np.isfinite(self.goal_distances[numbers]), self.doomed[numbers])
        if color == "game" and self._game:
            words: dict[int, str] = dict(enumerate(VALUES))
            return Coloring(
                "for the player to move",
                self._game.value[numbers],
                palette.GAME,
                words,
                of_moves=_MOVE_VERDICTS,
            )
        if color == "attractor":
            return self._by_attractor(numbers)
        if color == "component":
            labels = component_labels(arrays)
            sizes = np.bincount(labels)
            shown = sizes if len(sizes) <= len(palette.CATEGORIES) else sizes[sizes > 1]
            names = [self.count(size) for size in shown[: len(palette.CATEGORIES)].tolist()]
            rest = "smaller ones" if len(shown) > len(names) else "single states"
            return coloring.by_kind("strong component", labels[numbers], names, rest)
        return None

    def _by_attractor(self, numbers: Ints) -> Coloring:
        labels = attractor_labels(self.arrays)
        sizes = np.bincount(labels[labels >= 0])[: len(palette.ATTRACTORS)].tolist()
        names = [self.count(size) if size > 1 else "steady state" for size in sizes]
        return coloring.by_attractor(labels[numbers], fates(self.arrays, labels)[numbers], names)
