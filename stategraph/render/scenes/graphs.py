"""A graph to be drawn, and what its pictures say about each state and about the whole.

`DrawnGraph` knows the whole graph, and numbers its nodes as `Arrays` does. It works out only what
it is asked for, since a picture may show a few states of millions. `views` picks those states and
makes a `Scene` of them.
"""

from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import replace

import numpy as np

from stategraph.analysis.goals import dead_end_mask, distance_to_goal, doomed_mask
from stategraph.analysis.structure import find_components
from stategraph.caching import cached_property
from stategraph.engines.solutions import solution_of
from stategraph.errors import Hint, RenderOptionError, option
from stategraph.model import Solution
from stategraph.model.costs import Cost
from stategraph.model.definition import Heuristic
from stategraph.model.freezing import State, T, node_in
from stategraph.model.rules import Label
from stategraph.model.text import brief, counted, describe
from stategraph.render.scenes import game_notes, highlights
from stategraph.render.scenes.highlights import NO_HIGHLIGHT, Highlight
from stategraph.render.scenes.options import DrawOptions, blaming_the_option
from stategraph.render.scenes.plain import SAMPLE, PlainShow
from stategraph.render.scenes.scene import Scene, Shown, roles
from stategraph.render.style.images import drawable
from stategraph.render.style.text import short_cost
from stategraph.space.arrays import Arrays
from stategraph.space.links import Ints, Mask, Path, mask_of
from stategraph.space.optimal import Optimal

GOALS_ARE_FINAL = "Goals are final."
_MOST_MARKED_STARTS = 60  # the signs of more would hide the colours of points
_MOST_COMPARED_MOVES = 200_000


def without_goals(arrays: Arrays) -> Arrays:
    provenance = replace(arrays.provenance, has_goal=False, goals_final=False)
    return replace(arrays, provenance=provenance, goal=arrays.marking([]))


def _need_distances(arrays: Arrays, asked: Hint) -> None:
    if not arrays.has_distances:
        fault = "are left to chance" if arrays.provenance.chance else "have negative costs"
        raise RenderOptionError(
            asked,
            f" needs distances, and there are none where moves {fault}; ",
            Hint(
                "draw the result of reach_probability, expected_cost or expected_reward",
                "use --values",
            ),
        )


class DrawnGraph:
    """A graph with the options of its picture. `DrawnTree` overrides what differs for a search."""

    is_search = False
    is_bidirectional = False
    is_merged = False
    """Each node stands for several states."""
    open_name = "not expanded"
    """What the legend calls a node whose moves are not known."""
    move_noun = "move"
    brevity = 0
    """How much of the small print is left out, to save room."""

    def __init__(
        self,
        arrays: Arrays,
        options: DrawOptions,
        *,
        directed: bool | None = None,
        has_actions: bool = True,
    ) -> None:
        """If `directed` is `None`, the moves decide. Without actions, they name their targets."""
        # In an automaton, the symbol 0 may well lead to the state 0 each time.
        self._keeps_actions = has_actions and options.look.is_automaton
        self.game = None
        if options.color == "game":
            self.game = options.referee.solve(arrays)
            # The ends of a game are no goals, and a path to one is no solution.
            arrays = replace(
                without_goals(arrays), expanded=arrays.expanded | (self.game.length == 0)
            )
        self.arrays = arrays
        self.options = options
        if directed is None:
            directed = options.look.is_automaton or self._looks_directed()
        self.directed = directed
        self.title = arrays.provenance.name or ""
        self._heuristic = self._heuristic_to_write()
        self.highlight = self._highlight()
        self.marked = mask_of(self.highlight.nodes, len(arrays))
        if options.color == "depth":
            arrays.need_starts()
        if options.color in ("goal_distance", "doomed"):
            arrays.need_goals()
        if options.color == "goal_distance":
            _need_distances(arrays, option("color", "goal_distance"))

    def briefer(self) -> "DrawnGraph | None":
        """The same with less small print, if any can go."""
        return None

    # States and moves

    def node(self, number: int) -> State:
        """A state as the graph stores it."""
        return self.arrays.states[number]

    def state(self, number: int) -> State:
        """A copy to hand to a user's function."""
        return self.arrays.decoder.state(self.node(number))

    def thawed(self, number: int) -> State:
        """A state in the user's own type, for `Caller`, which makes the copy."""
        return self.arrays.decoder.thaw(self.node(number))

    def values(self, function: Callable[[State], T], numbers: Ints, what: str) -> list[T]:
        """What a user's function gives for each of some states."""
        return list(self.arrays.decoder.caller.each(function, self.own_states(numbers), what))

    def own_states(self, numbers: Ints) -> Iterator[State]:
        return self.arrays.own_states(numbers)

    def number(self, state: State, what: str) -> int:
        return self.arrays.number(state, what)

    def target(self, move: int) -> int:
        return int(self.arrays.moves.targets[move])

    def table(self, moves: Ints) -> list[Label]:
        """The labels, without actions if each of these moves only names its target, as on a map."""
        table = self.arrays.table
        labels = self.arrays.moves.labels
        if self._keeps_actions:
            return list(table)
        for move in moves.tolist():
            if table[labels[move]].action != describe(self.node(self.target(move))):
                return list(table)
        return [Label("", label.cost) for label in table]

    def _looks_directed(self) -> bool:
        """False only for a written-out graph in which each move has a reverse with its label."""
        moves = self.arrays.moves
        decoder = self.arrays.decoder
        if decoder.from_rules and not decoder.caller.explicit:
            return True
        if len(moves) > _MOST_COMPARED_MOVES or (moves.sources == moves.targets).all():
            return True
        # Labels that differed only in their actions may now be equal, so number them again.
        numbers = dict[Label, int]()
        table = self.table(np.arange(len(moves)))
        labels = np.array([numbers.setdefault(x, len(numbers)) for x in table])[moves.labels]
        there = np.array([moves.sources, moves.targets, labels])
        back = there[[1, 0, 2]]
        return not np.array_equal(there[:, np.lexsort(there)], back[:, np.lexsort(back)])

    # What is written in a node

    def show(self, number: int) -> Shown:
        return self.show_state(self.thawed(number))

    @cached_property
    def show_state(self) -> Callable[[State], Shown]:
        return self.show_among(np.arange(min(len(self.arrays), SAMPLE)))

    def show_among(self, numbers: Ints) -> Callable[[State], Shown]:
        """The `show` of the options, else the problem's, else the default for these nodes."""
        decoder = self.arrays.decoder
        show = self.options.show
        if show or (decoder.problem and decoder.problem.show):
            return lambda state: drawable(decoder.caller.shown(show, state))
        return PlainShow(list(self.own_states(numbers[:SAMPLE])))

    def show_on_path(self) -> Callable[[int], Shown]:
        """Shows the state after so many highlighted moves; under a key, the one really reached."""
        arrays = self.arrays
        nodes = self.highlight.nodes
        if not (arrays.decoder.keyed and arrays.decoder.problem and nodes[0] in arrays.starts):
            return lambda moves: self.show(nodes[moves])
        states = solution_of(arrays, Path(nodes[0], self.highlight.path)).states
        return lambda moves: self.show_state(states[moves])

    def header(self, number: int) -> str:
        """The line above a state."""
        return ""

    def notes(self, number: int) -> list[str]:
        """The lines below a state."""
        arrays = self.arrays
        notes = [self.scores(number)]
        if self.options.legend:
            is_unreachable = arrays.starts and arrays.depth[number] < 0 and not arrays.truncated
            if is_unreachable and not self.options.look.is_automaton:
                notes.append("unreachable")
            if self.game:
                notes.append(game_notes.verdict(self.game, number))
        return list(filter(None, notes))

    def dressed(self, scene: Scene, numbers: Ints) -> Scene:
        """The scene of some nodes, with any look of their own. The user's styles come after it."""
        return scene

    def row_name(self, number: int) -> str:
        """What to write beside the row of a node."""
        return ""

    @property
    def measures(self) -> str:
        """Which of g, h and f are written."""
        return "" if self._heuristic is None else "h"

    def scores(self, number: int) -> str:
        """A node's `measures`, as they are written."""
        estimate = self.estimate(number)
        return "" if estimate is None else f"h={short_cost(estimate)}"

    def estimate(self, number: int) -> Cost | None:
        """`None` where none is to be written, or a table has none."""
        heuristic = self._heuristic
        if heuristic is None:
            return None
        state = self.thawed(number)
        if isinstance(heuristic, Mapping) and node_in(heuristic, state) is None:
            return None
        return self.arrays.decoder.caller.estimate(heuristic, state)

    def _heuristic_to_write(self) -> Heuristic | None:
        asked = self.options.estimates
        decoder = self.arrays.decoder
        own = decoder.problem.heuristic if decoder.problem else None
        if asked is None:
            return own if decoder.caller.explicit else None
        if asked is not True:
            return asked or None
        if own is None:
            how = Hint("give the Problem one, or pass it as estimates=", "add --heuristic FILE")
            raise RenderOptionError(option("estimates"), " needs a heuristic; ", how)
        return own

    # Facts about all the nodes

    @property
    def all_are_starts(self) -> bool:
        """If so, the caption says it, and the graph is drawn as one with no start."""
        return 1 < len(self.arrays.starts) == len(self.arrays) and not self.is_search

    @property
    def _marks_starts(self) -> bool:
        return not self.all_are_starts and len(self.arrays.starts) <= _MOST_MARKED_STARTS

    @cached_property
    def depths(self) -> Ints:
        """A state that no start leads to is counted from a component that no move enters."""
        arrays = self.arrays
        moves = arrays.moves
        depth = np.full(len(arrays), -1) if self.all_are_starts else arrays.depth
        if depth.min(initial=0) >= 0:
            return depth
        count, component = find_components(arrays)
        targets = component[moves.targets]
        is_entered = mask_of(targets[component[moves.sources] != targets], count)
        first_states = np.unique(component, return_index=True)[1]
        return np.where(depth < 0, moves.steps(first_states[~is_entered]), depth)

    @cached_property
    def roles(self) -> Ints:
        arrays = self.arrays
        start = arrays.marking(arrays.starts if self._marks_starts else [])
        dead = dead_end_mask(arrays)
        # Without a start or a goal, a state with no moves is no loss. These colours name it anyway.
        is_named = self.options.color in ("game", "attractor")
        is_unwanted = not self.options.legend or self.options.look.is_automaton
        if not (arrays.starts or arrays.has_goal) or is_named or is_unwanted:
            dead = arrays.marking([])
        return roles(START=start, GOAL=arrays.goal, OPEN=arrays.open, DEAD=dead, MARKED=self.marked)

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

    def solutions(self) -> tuple[Mask, str]:
        """Marks the states on optimal solutions, and says what the caption calls those."""
        _need_distances(self.arrays, option("view", "solutions"))
        optimal = self.optimal
        if not optimal.found:
            cause = "has none" if optimal.certain else "was truncated before one was found"
            raise RenderOptionError(
                option("view", "solutions"), f" needs a solution, and this graph {cause}"
            )
        on_solution = mask_of(optimal.links.targets, len(self.arrays))
        on_solution[optimal.starts] = True
        count = optimal.count()
        if not optimal.complete:
            name = "the best solutions found"
        elif count == 1:
            name = "the optimal solution"
        elif count < 10**15:
            name = f"the {count:,} optimal solutions"
        else:
            name = "the optimal solutions"
        return on_solution, name

    # The caption

    @property
    def noun(self) -> str:
        return "class of states" if self.arrays.decoder.keyed else "state"

    def count(self, number: int) -> str:
        """So many states, in words."""
        if self.arrays.decoder.keyed and number != 1:
            return f"{number:,} classes of states"
        return counted(number, "class of states" if self.arrays.decoder.keyed else "state")

    @property
    def signs(self) -> dict[str, str]:
        """The signs that the boxes use, each with its meaning."""
        return {}

    def summary(self) -> list[str]:
        """The sentences that every picture of the graph begins with."""
        arrays = self.arrays
        moves = counted(len(arrays.moves), self.move_noun)
        if not self.directed:
            moves = counted(int((arrays.moves.sources <= arrays.moves.targets).sum()), "edge")
        sentences = [f"{self.count(len(arrays))} and {moves}."]
        if self.options.look.is_automaton:  # a textbook's figure says nothing of its size
            sentences = []
        if arrays.left_out is not None:
            total = arrays.left_out.total
            what = "that changes nothing" if total == 1 else "that change nothing"
            if arrays.decoder.keyed:
                what = "within a class"
            sentences.append(f"Left out: {counted(total, 'move')} {what}.")
        if arrays.truncated:
            left = np.count_nonzero(arrays.open)
            sentences.append(f"Truncated: {left:,} not expanded, so there may be more.")
        if self.all_are_starts:
            sentences.append("Every state is a start.")
        elif not self._marks_starts:
            sentences.append(f"{len(arrays.starts):,} are starts, which are too many to mark.")
        if arrays.provenance.goals_final:
            sentences.append(GOALS_ARE_FINAL)
        if self.highlight.sentence:
            sentences.append(self.highlight.sentence)
        return sentences

    # The highlight

    def _highlight(self) -> Highlight:
        asked = self.options.highlight
        if asked is None:
            return NO_HIGHLIGHT
        if isinstance(asked, str) and asked == "auto":
            return self._default_highlight() if self._marks_solution_unasked else NO_HIGHLIGHT
        if isinstance(asked, str) and asked == "solution":
            if self.game is None:
                _need_distances(self.arrays, option("highlight", "solution"))
            return self._default_highlight()
        if isinstance(asked, Solution):
            with blaming_the_option():
                start = self.number(asked.start, "highlighted state")
            return highlights.given_solution(self.arrays, asked, start, self._moves_to)
        if isinstance(asked, Iterable) and not isinstance(asked, str):
            return Highlight(self._nodes_with(asked), [])
        kinds = "'auto', 'solution', a Solution, a collection of states or None"
        raise RenderOptionError(option("highlight"), f" must be {kinds}, not {brief(asked)}")

    @property
    def _marks_solution_unasked(self) -> bool:
        is_plain = self.options.look.is_automaton and not self.is_search
        return not is_plain and (self.arrays.has_distances or self.game is not None)

    def _default_highlight(self) -> Highlight:
        arrays = self.arrays
        if self.game and len(arrays.starts) == 1:
            return highlights.best_play(arrays, self.game)
        if arrays.has_goal and arrays.starts:
            return highlights.optimal_solution(arrays, self.optimal)
        return NO_HIGHLIGHT

    def _nodes_with(self, states: Iterable[State]) -> list[int]:
        with blaming_the_option(". To highlight one state, put it in a list"):
            return [self.number(state, "highlighted state") for state in states]

    def _moves_to(self, source: int, state: State) -> list[int]:
        moves = self.arrays.moves
        target = self.arrays.find(state)
        return [move for move in moves.row(source) if moves.targets[move] == target]
