"""The grid view: a graph, or some searches side by side, as maps with a cell for each place."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from fractions import Fraction
from itertools import compress
from typing import NamedTuple

import numpy as np

from stategraph.caching import cached_property
from stategraph.errors import RenderOptionError, option
from stategraph.model import Problem
from stategraph.model.costs import as_number
from stategraph.model.freezing import State
from stategraph.model.text import brief, counted
from stategraph.render.scenes.aims import Aims
from stategraph.render.scenes.chance import DrawnChance
from stategraph.render.scenes.coloring import Coloring, by_number
from stategraph.render.scenes.graph_colors import by_function, coloring_of, default_color
from stategraph.render.scenes.graphs import DrawnGraph
from stategraph.render.scenes.highlights import describe_length
from stategraph.render.scenes.mappings import Lookup
from stategraph.render.scenes.scene import Role
from stategraph.render.scenes.styling import edge_styles, fresh_states, moves_between, node_styles
from stategraph.render.scenes.terrain import Extent, Terrain, cells_of, with_cells
from stategraph.render.scenes.trees import DrawnTree
from stategraph.render.style import palette
from stategraph.render.style.styles import NO_STYLE, Style
from stategraph.render.style.text import short_cost, short_value
from stategraph.space.links import Ints, Mask

MOST_MARKED = 2500
"""The most cells of a picture that have words or an outline, and the most arrows."""
_LONGEST_FRACTION = 7  # letters; with a longer one, all the cells have decimals
_PALER = 0.4  # a scale is this much nearer to white, so that walls and words stand out


class Panel(NamedTuple):
    """One map. Cells are numbered as `Extent` does."""

    title: str
    subtitle: str
    shades: Ints
    """For each cell, a place in `colors`."""
    colors: list[str]
    walls: tuple[Mask, Mask] | None
    path: list[int]
    starts: list[int]
    goals: list[int]
    marked: list[int]
    words: dict[int, str]
    styles: dict[int, Style]
    arrows: list[tuple[list[int], Style]]
    """The two cells of each move that has a style."""
    branches: Ints
    """The edges of a search tree, a row for each."""
    exits: list[int]
    """The cells from which no move leads to another."""


class _Map:
    """A graph or a search tree, with the cell of each node."""

    def __init__(self, title: str, drawn: DrawnGraph) -> None:
        self.title = title
        self.drawn = drawn
        self.everything = np.arange(len(drawn.arrays))
        self._states = list(drawn.own_states(self.everything))
        arrays = drawn.arrays
        self.is_placed = arrays.everything()
        if isinstance(drawn, DrawnChance) or not arrays.has_distances:
            self.is_placed = with_cells(self._states, arrays, drawn.options)
        self.stand_ins = self.everything.copy()
        """Each node, or for one that has no cell, another. So it adds no place and no colour."""
        self.stand_ins[~self.is_placed] = self.everything[self.is_placed][:1]
        states = list(map(self._states.__getitem__, self.stand_ins.tolist()))
        self.cells = cells_of(states, drawn.options, arrays.decoder.caller)
        self.is_on_map = self.is_placed[arrays.moves.targets] & arrays.moves.leaving(self.is_placed)
        """For each move."""
        self.order = self.born = np.zeros(len(self.cells), int)
        if isinstance(drawn, DrawnTree):
            self.order = drawn.column("order")
            self.born = drawn.column("born")
        self.goal = self.having(Role.GOAL)
        self.bound = drawn.tree.bound if isinstance(drawn, DrawnTree) else None
        """If there is one, this is one round of several."""
        self.terrain: Terrain | None = None
        """All of the state space, if that is known."""
        if not (drawn.is_search or drawn.arrays.truncated):
            self.terrain = Terrain(self.cells, arrays.moves.where(self.is_on_map), self.goal)

    def having(self, role: Role) -> Mask:
        return np.asarray((self.drawn.roles & role.value > 0) & self.is_placed)

    @cached_property
    def is_exit(self) -> Mask:
        """Only a map of values or of a policy marks these."""
        arrays = self.drawn.arrays
        moves = arrays.moves
        goes_on = arrays.marking(moves.sources[self.is_on_map & (moves.sources != moves.targets)])
        is_marked = self.drawn.options.is_about_values
        return np.asarray(~goes_on & ~arrays.open & self.is_placed & is_marked)

    @cached_property
    def node_styles(self) -> dict[int, Style]:
        options = self.drawn.options
        if not options.node_style:
            return {}
        styles = node_styles(options, map(self._state, range(len(self._states))))
        return {node: style for node, style in enumerate(styles) if style != NO_STYLE}

    @cached_property
    def move_styles(self) -> dict[int, Style]:
        drawn = self.drawn
        if not drawn.options.edge_style:
            return {}
        moves = moves_between(self._state, drawn.arrays.moves, drawn.arrays.table, drawn.roles)
        styles = compress(enumerate(edge_styles(drawn.options, moves)), self.is_on_map)
        found = {move: style for move, style in styles if style != NO_STYLE}
        if len(found) > MOST_MARKED:
            fault = f" asks for {len(found):,} arrows, and a grid holds {MOST_MARKED:,}"
            raise RenderOptionError(option("edge_style"), fault, "; give None for the others")
        return found

    @cached_property
    def _state(self) -> Callable[[int], State]:
        copy = self.drawn.arrays.decoder.caller.copy
        return fresh_states(lambda node: copy(self._states[node]), len(self._states))


class GridScene:
    """One graph, or some searches, each with a title. They share a scale and an extent."""

    def __init__(self, drawn: Sequence[tuple[str, DrawnGraph]]) -> None:
        self._maps = maps = [_Map(*each) for each in drawn]
        self.first = maps[0].drawn
        self.options = self.first.options
        if self.first.is_search:
            self._find_terrains()
        known = [(each.terrain or each).cells for each in maps] + [each.cells for each in maps]
        self.extent = Extent.around(np.concatenate(known))
        self._coloring = self._colors(maps)
        self.last_step = max(int(each.order.max(initial=0)) for each in maps)

    def _find_terrains(self) -> None:
        """A search has seen only some of its problem. Several searches may share one."""
        by_problem: dict[int, Terrain | None] = {}
        for each in self._maps:
            problem = each.drawn.arrays.decoder.problem
            if isinstance(problem, Problem) and id(problem) not in by_problem:
                by_problem[id(problem)] = Terrain.of_problem(problem, self.options)
            each.terrain = by_problem.get(id(problem))

    def _colors(self, maps: Sequence[_Map]) -> Coloring:
        """For the nodes of all the maps in turn."""
        color = self.options.color
        first = self.first
        theme = self.options.look
        if not first.is_search:
            if color is None and not self.options.policy:  # under arrows, depths would seem values
                color = default_color(first)
            coloring = coloring_of(first, maps[0].stand_ins, color)
        elif callable(color):
            values = (each.drawn.values(color, each.everything, "color") for each in maps)
            coloring = by_function(color, [value for part in values for value in part], theme)
        elif color:
            coloring = by_number("depth", np.concatenate([each.drawn.depths for each in maps]))
        else:
            order = np.concatenate([each.order for each in maps])
            order = np.where(order > 0, order, np.nan)
            coloring = by_number("order of expansion", order, "on the frontier")
        if coloring is None:
            return Coloring("", np.zeros(len(first.arrays), int), (self._floor_color,), {})
        if not coloring.is_literal:
            paler = (palette.mixed(each, palette.WHITE, _PALER) for each in coloring.colors[:-1])
            coloring = replace(coloring, colors=(*paler, coloring.colors[-1]))
        return coloring.in_theme(theme)

    @property
    def _floor_color(self) -> str:
        theme = self.options.look
        return theme.faint if theme.is_dark else theme.paper

    @property
    def wall_color(self) -> str:
        return "#000000" if self.options.look.is_dark else "#333333"

    @property
    def coloring(self) -> Coloring:
        """For the legend, which names the frontier in every step."""
        coloring = self._coloring
        if not self._shows_order:
            return coloring
        return replace(coloring, shades=np.arange(len(coloring.colors)))

    @property
    def _shows_order(self) -> bool:
        return self.first.is_search and self.options.color is None

    @cached_property
    def panels(self) -> list[Panel]:
        return self.panels_after(self.last_step)

    def panels_after(self, step: int) -> list[Panel]:
        counts = [len(each.cells) for each in self._maps]
        parts = np.split(np.arange(sum(counts)), np.cumsum(counts)[:-1])
        return [self._panel(each, x, step) for each, x in zip(self._maps, parts, strict=True)]

    def _panel(self, each: _Map, part: Ints, step: int) -> Panel:
        """`part` is where its nodes are in the colouring."""
        drawn = each.drawn
        cells = self.extent.numbers(each.cells)
        is_there = (each.born <= step) & each.is_placed
        is_waiting = each.order > step
        shown = self._one_for_each_cell(cells, np.flatnonzero(is_there), part)
        shades = self._coloring.shades[part]
        if self._shows_order:
            shades = np.where(is_waiting, len(self._coloring.colors) - 1, shades)
        styled = reversed(each.node_styles.items())  # so that a cell's first style stays
        styles = {int(cells[node]): style for node, style in styled if is_there[node]}
        painted, colors = self._painted(each, cells[shown], shades[shown], styles)
        whole = each.terrain or each
        has_path = bool(drawn.highlight.path)
        moves = drawn.arrays.moves

        def ends(numbers: Ints | int) -> Ints:
            return np.stack([cells[moves.sources[numbers]], cells[moves.targets[numbers]]], -1)

        branches = np.flatnonzero(is_there[moves.targets] if drawn.is_search else [])
        path = [node for node in drawn.highlight.nodes if each.is_placed[node]]
        return Panel(
            title=each.title,
            subtitle=self._subtitle(each, step) if each.title else "",
            shades=painted,
            colors=colors,
            walls=each.terrain.walls(self.extent) if each.terrain else None,
            path=cells[path].tolist() if has_path and not is_waiting.any() else [],
            starts=np.unique(cells[each.having(Role.START)]).tolist(),
            goals=np.unique(self.extent.numbers(whole.cells[whole.goal])).tolist(),
            marked=[] if has_path else np.unique(cells[drawn.marked & each.is_placed]).tolist(),
            words={int(cells[node]): x for node, x in self._words(each, shown, part, step)},
            styles=styles,
            arrows=[(ends(move).tolist(), style) for move, style in each.move_styles.items()],
            branches=ends(branches),
            exits=cells[shown[each.is_exit[shown]]].tolist(),
        )

    @property
    def has_policy(self) -> bool:
        first = self.first
        return isinstance(first, DrawnChance) and bool(self.options.policy) and first.has_decisions

    @cached_property
    def aims(self) -> dict[int, complex]:
        """The way that the policy points in each cell, with y upwards."""
        each = self._maps[0]
        if not (isinstance(each.drawn, DrawnChance) and self.has_policy):
            return {}
        aims = Aims(each.drawn, each.cells.conjugate(), each.is_placed)
        cells = self.extent.numbers(each.cells)
        nodes = np.flatnonzero(each.is_placed)
        shown = self._one_for_each_cell(cells, nodes, each.everything)
        found = {int(cells[node]): aims.of(node) for node in shown[~each.is_exit[shown]].tolist()}
        return {cell: aim for cell, aim in found.items() if aim is not None}

    def _one_for_each_cell(self, numbers: Ints, nodes: Ints, part: Ints) -> Ints:
        """Of the nodes in a cell, that with the least value on a scale, or else the first."""
        values = self._coloring.values
        if values is not None:
            nodes = nodes[np.argsort(values[part][nodes], kind="stable")]
        chosen = np.full(len(self.extent), -1)
        chosen[numbers[nodes[::-1]]] = nodes[::-1]  # the last to be written stays
        return chosen[chosen >= 0]

    def _is_crowded(self, each: _Map) -> bool:
        cells = (each.terrain or each).cells if each.is_placed.all() else each.cells[each.is_placed]
        return bool(np.bincount(self.extent.numbers(cells)).max() > 1)

    def _painted(
        self, each: _Map, cells: Ints, shades: Ints, styles: Mapping[int, Style]
    ) -> tuple[Ints, list[str]]:
        """The shade of every cell, and the colours of the shades."""
        colors = [*self._coloring.colors, self._floor_color, self.wall_color]
        floor, wall = len(colors) - 2, len(colors) - 1
        painted = np.full(len(self.extent), floor)
        if each.terrain:
            painted[~each.terrain.floor(self.extent)] = wall
        painted[cells] = shades
        fills: dict[str, int] = {}
        for cell, style in styles.items():
            if style.fill:
                painted[cell] = fills.setdefault(style.fill, len(colors) + len(fills))
        return painted, [*colors, *fills]

    def _words(self, each: _Map, nodes: Ints, part: Ints, step: int) -> Iterator[tuple[int, str]]:
        """What `show` gives if that was asked for; else a node's order, or its value on a scale."""
        values = self._coloring.values
        if len(self.extent) > MOST_MARKED or not self.options.labels:
            return
        numbers = self._numbers(each, nodes)
        for node in nodes.tolist():
            if self.options.show:
                shown = each.drawn.show(node)
                if not isinstance(shown, str):
                    raise RenderOptionError(
                        "a cell of a grid holds only text, so ", option("show"), " must give that"
                    )
                yield node, shown
            elif each.drawn.is_search:
                if 0 < each.order[node] <= step:
                    yield node, str(each.order[node])
            elif node in numbers:
                yield node, numbers[node]
            elif values is not None and np.isfinite(value := values[part[node]]):
                yield node, short_cost(float(value))

    def _numbers(self, each: _Map, nodes: Ints) -> dict[int, str]:
        """The values of a result or a mapping, which may be fractions or infinite."""
        given = self.options.values or self.options.color
        if not isinstance(given, Lookup):
            return {}
        values = map(as_number, each.drawn.values(given, nodes, "color"))
        numbers = {n: x for n, x in zip(nodes.tolist(), values, strict=True) if x is not None}
        if any(len(str(x)) > _LONGEST_FRACTION for x in numbers.values() if type(x) is Fraction):
            numbers = {node: float(x) for node, x in numbers.items()}
        texts = {node: short_value(x) for node, x in numbers.items()}
        if min(numbers.values(), default=0) < 0:  # then a good exit has its sign too
            for node in np.flatnonzero(each.is_exit).tolist():
                if numbers.get(node, 0) > 0:
                    texts[node] = f"+{texts[node]}"
        return texts

    def _subtitle(self, each: _Map, step: int) -> str:
        drawn = each.drawn
        last = int(each.order.max(initial=0))
        if step < last:
            return f"step {step:,}"
        steps = counted(last, "step")
        if each.bound is not None:
            steps = f"bound {short_cost(each.bound)}: {steps}"
        if not drawn.highlight.path:
            return steps
        return f"{steps}; {describe_length(drawn.arrays, drawn.highlight.path)}"

    def summary(self) -> list[str]:
        first = self.first
        sentences = []
        if not isinstance(first, DrawnTree):
            sentences = first.summary()
        elif len(self._maps) == 1:
            steps = counted(self.last_step, "step")
            tree = first.tree
            what = f"The search ({tree.strategy})"
            if tree.bound is not None:
                what = f"The round of {tree.strategy} with bound {short_cost(tree.bound)}"
            sentences = [f"{what} took {steps}.", *first.outcome()]
        elif any(each.bound is not None for each in self._maps):
            sentences = ["A map with a bound shows only that round of its search."]
        # A search may come to one state many times, so its problem is the better judge.
        if any(map(self._is_crowded, self._maps)):
            which = "the first" if self._coloring.values is None else "the least value"
            sentences.append(f"A cell with several states shows {which}.")
        if not all(each.terrain for each in self._maps):
            sentences.append("A blank cell was not reached, and may have no state.")
        if len(unplaced := np.flatnonzero(~self._maps[0].is_placed)):
            others = f" and {len(unplaced) - 1:,} more" if len(unplaced) > 1 else ""
            sentences.append(f"Not on the map: {brief(first.node(unplaced[0]))}{others}.")
        return sentences
