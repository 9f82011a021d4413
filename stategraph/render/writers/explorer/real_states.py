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
from stategraph.model.freezing import State, freeze
from stategraph.model.runner import Runner
from stategraph.render.scenes.graphs import DrawnGraph
from stategraph.render.writers.explorer.encoding import Encoded, StateEncoder, encoded_labels
from stategraph.space.links import Path

MOST_REAL_STATES = 30_000
"""The most real states that are listed."""
_WALKS = 20
_STEPS = 60

_Renaming = dict[str, str]
_Move = tuple[int, State, int]
"""A label of the runner's, the real state that the move leads to, and the node of its class."""


class RealStates:
    """`shown` is what each node shows."""

    def __init__(self, drawn: DrawnGraph, encode: StateEncoder, shown: list[Encoded]) -> None:
        self._drawn = drawn
        self._encode = encode
        self._shown = shown
        self._arrays = arrays = drawn.arrays
        self._runner = Runner(arrays.decoder.need_problem("a real state"), self_loops=True)
        self._firsts = list(map(drawn.state, range(len(arrays))))
        """The member of its class that each node shows."""
        self._keys = list(map(self._runner.identity, self._firsts))

    def data(self) -> dict[str, object]:
        children = self._children()
        if children is None:
            return {}
        renamings = self._renamings(children)
        if renamings is None or not self._hold(renamings):
            return {"real": self._listed()}
        # Many moves rename alike, so each renaming is listed once, as an order of the symbols.
        symbols = sorted({symbol for renaming in renamings for symbol in renaming})
        kinds: dict[frozenset[tuple[str, str]], int] = {}
        of_move = [kinds.setdefault(frozenset(each.items()), len(kinds)) for each in renamings]
        orders = [[symbols.index(each.get(s, s)) for s in symbols] for each in map(dict, kinds)]
        return {"renamings": {"symbols": symbols, "orders": orders, "ofMove": of_move}}

    def _moves(self, state: State, node: int) -> list[_Move]:
        """Those to the classes that the node has moves to, and those within its own."""
        links = self._arrays.moves
        targets = links.targets[links.offsets[node] : links.offsets[node + 1]].tolist()
        if self._arrays.expanded[node]:
            targets.append(node)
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
            real = {
                (labels[x].leading_to(self._firsts[to]), to): child
                for x, child, to in self._moves(state, node)
            }
            found += [
                real.get((arrays.table[names[m]], targets[m])) for m in arrays.moves.row(node)
            ]
        return None if any(child is None for child in found) else found

    def _letters(self, state: State) -> str:
        return _joined(self._encode(self._drawn.show_state(state)))

    def _renamings(self, children: list[State]) -> list[_Renaming] | None:
        """For each move, from what its target shows to what it really leads to."""
        found = []
        for child, target in zip(children, self._arrays.moves.targets.tolist(), strict=True):
            each: _Renaming | None = {}
            if freeze(child) != freeze(self._firsts[target]):
                each = _renaming(_joined(self._shown[target]), self._letters(child))
            if each is None:
                return None
            found.append(each)
        return found

    def _hold(self, renamings: list[_Renaming]) -> bool:
        """Whether, along random games, they give just the moves and boards that the rules give."""
        labels = self._runner.labels
        rng = random.Random(0)
        for _ in range(_WALKS):
            node = rng.randrange(len(self._arrays))
            so_far = _Renaming()
            state = self._firsts[node]
            for _ in range(_STEPS):
                predicted = self._predicted(node, so_far, renamings)
                moves = self._moves(state, node)
                real = {
                    (labels[x].leading_to(child).action, self._letters(child)): child
                    for x, child, _ in moves
                }
                here = self._letters(state)
                self_loops = {(action, letters) for action, letters in real if letters == here}
                if predicted.keys() - self_loops != real.keys() - self_loops:
                    return False
                if not predicted:
                    break
                chosen = rng.choice(list(predicted))
                state = real.get(chosen, state)
                node, so_far = predicted[chosen]
        return True

    def _predicted(
        self, node: int, so_far: _Renaming, renamings: list[_Renaming]
    ) -> dict[tuple[str, str], tuple[int, _Renaming]]:
        """What the page would offer: for each action and board, the next node and renaming."""
        moves = self._arrays.moves
        names = so_far
        if not isinstance(self._shown[0], str):  # actions name a cell by its text, not its letter
            words = {letter: typed for (_, _, typed), letter in self._encode.letters.items()}
            names = {words[old]: words[new] for old, new in so_far.items()}
        predicted = {}
        for move in moves.row(node):
            target = int(moves.targets[move])
            after = so_far | {old: so_far.get(new, new) for old, new in renamings[move].items()}
            action = _renamed(self._arrays.table[moves.labels[move]].action, names)
            letters = "".join(after.get(x, x) for x in _joined(self._shown[target]))
            predicted[action, letters] = target, after
        return predicted

    def _listed(self) -> dict[str, object]:
        """The real states: those of the best solution, those nearest the start, and the nodes'."""
        numbers: dict[Hashable, int] = {}
        states: list[tuple[State, int]] = []
        rows: list[list[_Move]] = []

        def add(state: State, node: int) -> None:
            count = len(states)
            if count < MOST_REAL_STATES and numbers.setdefault(freeze(state), count) == count:
                states.append((state, node))

        # A breadth-first search from the best path, and then from each node that it has not met.
        for roots in chain([self._on_best_path()], ([(s, n)] for n, s in enumerate(self._firsts))):
            for root in roots:
                add(*root)
            while len(rows) < len(states):
                rows.append(self._moves(*states[len(rows)]))
                for _, child, node in rows[-1]:
                    add(child, node)
        # For each state, three numbers a move: its label, its node, and its real state or -1.
        moves: list[list[int]] = [[] for _ in rows]
        for here, row in enumerate(rows):
            for label, child, node in row:
                known = numbers.get(freeze(child), -1)
                if known != here:
                    moves[here] += label, node, known
        return {
            "states": [self._encode(self._drawn.show_state(state)) for state, _ in states],
            "nodes": [node for _, node in states],
            "moves": moves,
            "actions": encoded_labels(self._runner.labels),
            "ofNode": [numbers.get(freeze(state), -1) for state in self._firsts],
        }

    def _on_best_path(self) -> Iterator[tuple[State, int]]:
        arrays = self._arrays
        nodes, path, *_ = self._drawn.highlight
        if path and nodes[0] in arrays.starts:
            states = solution_of(arrays, Path(nodes[0], path)).states
            yield from zip(states, nodes, strict=True)
        yield from ((self._firsts[start], start) for start in arrays.starts)


def real_data(drawn: DrawnGraph, encode: StateEncoder, shown: list[Encoded]) -> dict[str, object]:
    decoder = drawn.arrays.decoder
    # A picture for each real state would take too long, and too much room.
    if not (decoder.keyed and decoder.problem and shown) or encode.pictures:
        return {}
    # Outcomes are merged by their classes, so one may stand for several real states.
    if drawn.arrays.provenance.chance:
        return {}
    return RealStates(drawn, encode, shown).data()


def _joined(encoded: Encoded) -> str:
    return encoded if isinstance(encoded, str) else "\n".join(encoded)


def _renaming(old: str, new: str) -> _Renaming | None:
    """How the letters of one text change places to give another, if they do."""
    pairs = set(zip(old, new, strict=False))
    if len(old) != len(new) or set(old) != set(new) or len(pairs) != len(set(old)):
        return None
    return {before: after for before, after in pairs if before != after}


def _renamed(action: str, names: _Renaming) -> str:
    """As in positions.js."""
    return re.sub(r"[A-Za-z0-9]+|\S", lambda word: names.get(word[0], word[0]), action)
