"""Under a `key`, what the page needs to show the state that a player has really reached.

A node stands for a class, and a move may lead to another member than the one that the node shows.
The page cannot run the rules. Where members differ only in the names of their pieces, it is told
how each move renames them, which takes no room however many members there are. Otherwise it gets
the real states themselves, as many as fit.
"""

import random
import re
from collections.abc import Hashable, Iterator
from itertools import chain

from stategraph.engines.solutions import solution_of
from stategraph.model.costs import cost_text
from stategraph.model.freezing import State, freeze
from stategraph.model.runner import Runner
from stategraph.render.scenes.graphs import DrawnGraph
from stategraph.render.writers.explorer.spelling import Spelled, Speller
from stategraph.space.links import Path

MOST = 30_000
"""The most real states that are listed."""
_WALKS = 20
_STEPS = 60

_Renaming = dict[str, str]
_Move = tuple[int, State, int]
"""A label of the runner's, the real state that the move leads to, and the node of its class."""


class RealStates:
    """`shown` is what each node shows."""

    def __init__(self, drawn: DrawnGraph, spell: Speller, shown: list[Spelled]) -> None:
        self._drawn = drawn
        self._spell = spell
        self._shown = shown
        self._arrays = arrays = drawn.arrays
        self._runner = Runner(arrays.decoder.need_problem("a real state"), self_loops=True)
        self._firsts = list(map(drawn.state, range(len(arrays))))
        self._keys = list(map(self._runner.identity, self._firsts))

    def data(self) -> dict[str, object]:
        if (children := self._children()) is None:
            return {}
        renamings = self._renamings(children)
        if renamings is None or not self._hold(renamings):
            return {"real": self._listed()}
        symbols = sorted({symbol for renaming in renamings for symbol in renaming})
        kinds: dict[frozenset[tuple[str, str]], int] = {}
        of_move = [kinds.setdefault(frozenset(each.items()), len(kinds)) for each in renamings]
        orders = [[symbols.index(each.get(s, s)) for s in symbols] for each in map(dict, kinds)]
        return {"renamings": {"symbols": symbols, "orders": orders, "ofMove": of_move}}

    def _moves(self, state: State, node: int) -> list[_Move]:
        """Those to the classes that the node has moves to, and those within its own."""
        links = self._arrays.moves
        targets = links.targets[links.offsets[node] : links.offsets[node + 1]].tolist()
        targets += [node] * bool(self._arrays.expanded[node])
        nodes = {self._keys[target]: target for target in targets}
        moves = self._runner.moves(state, self._keys[node]) if nodes else []
        return [(label, child, nodes[key]) for label, child, key in moves if key in nodes]

    def _children(self) -> list[State] | None:
        """The real result of each of the graph's moves; `None` if one was added by hand."""
        arrays = self._arrays
        labels = self._runner.labels
        found = []
        targets = arrays.moves.targets.tolist()
        names = arrays.moves.labels.tolist()
        for node, state in enumerate(self._firsts):
            real = {(labels[x], to): child for x, child, to in self._moves(state, node)}
            found += [
                real.get((arrays.table[names[m]], targets[m])) for m in arrays.moves.row(node)
            ]
        return None if any(child is None for child in found) else found

    def _letters(self, state: State) -> str:
        return _joined(self._spell(self._drawn.shown(state)))

    def _renamings(self, children: list[State]) -> list[_Renaming] | None:
        """For each move, from what its target shows to what it really leads to."""
        found = []
        for child, target in zip(children, self._arrays.moves.targets.tolist(), strict=True):
            is_first = freeze(child) == freeze(self._firsts[target])
            each = {} if is_first else _renaming(_joined(self._shown[target]), self._letters(child))
            if each is None:
                return None
            found.append(each)
        return found

    def _hold(self, renamings: list[_Renaming]) -> bool:
        """Whether, along random games, they give just the moves and boards that the rules give."""
        arrays = self._arrays
        labels = self._runner.labels
        rng = random.Random(0)
        is_text = isinstance(self._shown[0], str)
        words = {letter: cell[2] for cell, letter in self._spell.letters.items()}
        for _ in range(_WALKS):
            node = rng.randrange(len(arrays))
            now = _Renaming()
            state = self._firsts[node]
            for _ in range(_STEPS):
                names = now if is_text else {words[old]: words[new] for old, new in now.items()}
                told = {}
                for move in arrays.moves.row(node):
                    target = int(arrays.moves.targets[move])
                    after = now | {old: now.get(new, new) for old, new in renamings[move].items()}
                    action = _renamed(arrays.table[arrays.moves.labels[move]].action, names)
                    letters = "".join(after.get(x, x) for x in _joined(self._shown[target]))
                    told[action, letters] = target, after
                moves = self._moves(state, node)
                real = {(labels[x].action, self._letters(child)): child for x, child, _ in moves}
                here = self._letters(state)
                stay = {move for move in real if move[1] == here}  # self-loops
                if told.keys() - stay != real.keys() - stay:
                    return False
                if not told:
                    break
                chosen = rng.choice(list(told))
                state = real.get(chosen, state)
                (node, now) = told[chosen]
        return True

    def _listed(self) -> dict[str, object]:
        """The real states: those of the best solution, those nearest the start, and the nodes'."""
        numbers: dict[Hashable, int] = {}
        states: list[tuple[State, int]] = []
        rows: list[list[_Move]] = []

        def add(state: State, node: int) -> None:
            if len(states) < MOST and numbers.setdefault(freeze(state), len(states)) == len(states):
                states.append((state, node))

        for roots in chain([self._on_best_path()], ([(s, n)] for n, s in enumerate(self._firsts))):
            for root in roots:
                add(*root)
            while len(rows) < len(states):
                rows.append(self._moves(*states[len(rows)]))
                for _, child, node in rows[-1]:
                    add(child, node)
        moves = [
            [
                [label, node, known]
                for label, child, node in row
                if (known := numbers.get(freeze(child), -1)) != here
            ]
            for here, row in enumerate(rows)
        ]
        return {
            "states": [self._spell(self._drawn.shown(state)) for state, _ in states],
            "nodes": [node for _, node in states],
            "moves": [list(chain.from_iterable(row)) for row in moves],
            "actions": [[name, float(cost), cost_text(cost)] for name, cost in self._runner.labels],
            "ofNode": [numbers.get(freeze(state), -1) for state in self._firsts],
        }

    def _on_best_path(self) -> Iterator[tuple[State, int]]:
        arrays = self._arrays
        path = self._drawn.highlight.path
        if path and (first := int(arrays.moves.sources[path[0]])) in arrays.starts:
            best = Path(first, path)
            nodes = arrays.moves.along(best).tolist()
            yield from zip(solution_of(arrays, best).states, nodes, strict=True)
        yield from ((self._firsts[start], start) for start in arrays.starts)


def real_data(drawn: DrawnGraph, spell: Speller, shown: list[Spelled]) -> dict[str, object]:
    decoder = drawn.arrays.decoder
    if not (decoder.keyed and decoder.problem and shown):
        return {}
    return RealStates(drawn, spell, shown).data()


def _joined(spelled: Spelled) -> str:
    return spelled if isinstance(spelled, str) else "\n".join(spelled)


def _renaming(old: str, new: str) -> _Renaming | None:
    """How the letters of one text change places to give another, if they do."""
    pairs = set(zip(old, new, strict=False))
    if len(old) != len(new) or set(old) != set(new) or len(pairs) != len(set(old)):
        return None
    return {before: after for before, after in pairs if before != after}


def _renamed(action: str, names: _Renaming) -> str:
    """As in positions.js."""
    return re.sub(r"[A-Za-z0-9]+|\S", lambda word: names.get(word[0], word[0]), action)
