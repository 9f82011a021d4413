"""The words on the arrows of chance, and the dots at which a decided move parts into its outcomes.

Both make a scene whose labels are plain text, so no layout or writer needs to know of chance.
"""

from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np

from stategraph.model import Math
from stategraph.model.chance import Probability
from stategraph.model.freezing import T
from stategraph.model.rules import Label
from stategraph.render.labels.moves import with_cost
from stategraph.render.scenes.scene import Choice, Groups, Scene
from stategraph.render.style.styles import NO_STYLE, Style
from stategraph.render.style.text import NEARLY_ONE, short_value
from stategraph.space.links import Ints, Links

_MOST_WRITTEN = 500  # states; no writer puts words on the lines of more


def with_probabilities(scene: Scene) -> Scene:
    """One arrow for each outcome, which says all of it."""
    if len(scene) > _MOST_WRITTEN:
        return scene
    words = _Words(scene)
    texts = [""] * len(scene.moves)
    for choice in words.choices:
        for move, probability in zip(choice.moves, choice.probabilities, strict=True):
            texts[move] = words.whole(move, probability)
    return _with_moves(scene, scene.moves.sources, scene.moves.targets, texts)


def with_dots(scene: Scene) -> Scene | None:
    """From a state, an action's arrow leads to a dot, and its outcomes' arrows go on from there.

    `None` if there is no decision, or if every move is certain.
    """
    if len(scene) > _MOST_WRITTEN:
        return None
    words = _Words(scene)
    if not words.has_decisions:
        return None
    owners: list[int] = []  # the state of each dot
    arrows: list[tuple[int, int, str, int]] = []  # with the move that each stands for
    styles: list[Style] = []
    for choice in words.choices:
        first = choice.moves[0]
        source = int(scene.moves.sources[first])
        if not choice.is_certain:
            dot = len(scene) + len(owners)
            owners.append(source)
            arrows.append((source, dot, words.before_dot(choice), first))
            styles.append(_shared_style(scene, choice))
            source = dot
        for move, probability in zip(choice.moves, choice.probabilities, strict=True):
            write = words.whole if choice.is_certain else words.after_dot
            arrows.append((source, int(scene.moves.targets[move]), write(move, probability), move))
            styles.append(scene.move_style(move))
    if not owners:
        return None
    # Links are in the order of their sources, and all that goes with them must be too.
    order = sorted(range(len(arrows)), key=lambda place: arrows[place][0])
    sources, targets, texts, moves = zip(*map(arrows.__getitem__, order), strict=True)
    dotted = replace(
        _with_nodes(scene, owners),
        path=scene.path[list(moves)],
        move_styles=[styles[place] for place in order],
    )
    return _with_moves(dotted, np.array(sources), np.array(targets), texts)


class _Words:
    """Names and costs are written only where they tell one arrow from another."""

    def __init__(self, scene: Scene) -> None:
        self.choices = scene.choices()
        self.has_decisions = any(choice.is_decided for choice in self.choices)
        self._is_rate = scene.chance == "rate"
        self._labels = labels = [scene.table[label] for label in scene.moves.labels]
        self._choice_of = {move: choice for choice in self.choices for move in choice.moves}
        is_bare = scene.theme.is_markov and not self.has_decisions
        costs = {label.cost for label in labels}
        self._is_priced = len(costs) > 1 if is_bare else costs != {1}
        # Two arrows with the same ends and the same words would be drawn as one.
        has_parallels = len(scene.moves.distinct) < len(scene.moves)
        names_differ = len({label.action for label in labels}) > 1
        self._is_named = self.has_decisions or (names_differ and (has_parallels or not is_bare))

    def whole(self, move: int, probability: Probability) -> str:
        action, cost = self._labels[move]
        name = action if self._is_named else ""
        if self._choice_of[move].is_certain:
            text = name or "1"
        else:
            text = _named(name, self._number(probability))
        return with_cost(text, cost) if self._is_priced else text

    def before_dot(self, choice: Choice) -> str:
        name = self._name(choice)
        if self._is_priced and choice.cost is not None:
            return with_cost(name, choice.cost)
        return name

    def after_dot(self, move: int, probability: Probability) -> str:
        action, cost = self._labels[move]
        choice = self._choice_of[move]
        text = _named("" if self._name(choice) else action, self._number(probability))
        return with_cost(text, cost) if choice.cost is None else text

    def _number(self, probability: Probability) -> str:
        """That of an outcome that is not certain, though rounding may have made it 1."""
        return short_value(probability) if self._is_rate or probability < 1 else NEARLY_ONE

    def _name(self, choice: Choice) -> str:
        """It has none if each outcome has its own, as "heads" and "tails" do."""
        names = {self._labels[move].action for move in choice.moves}
        return names.pop() if len(names) == 1 else ""


def _named(name: str, number: str) -> str:
    if isinstance(name, Math):
        return Math(rf"{name}\colon\ \mathrm{{{number}}}".replace("≈", r"\approx "))
    return f"{name}: {number}" if name else number


def _shared_style(scene: Scene, choice: Choice) -> Style:
    """The arrow to a dot looks like its outcomes, if those all look alike."""
    styles = {scene.move_style(move)._replace(label=None) for move in choice.moves}
    return styles.pop() if len(styles) == 1 else NO_STYLE


def _with_moves(scene: Scene, sources: Ints, targets: Ints, texts: Sequence[str]) -> Scene:
    moves = Links.between(len(scene), sources, targets, np.arange(len(texts)))
    return replace(scene, moves=moves, table=[Label(text, 1) for text in texts])


def _with_nodes(scene: Scene, owners: list[int]) -> Scene:
    """The scene with a dot after each of these states, in its group and in the row below it."""
    states = len(scene)
    like = np.append(np.arange(states), owners)
    is_dot = np.arange(len(like)) >= states

    def blank_for_dots(words: Callable[[int], T]) -> Callable[[int], T | str]:
        return lambda node: words(node) if node < states else ""

    coloring = scene.coloring
    groups = scene.groups
    dot = Style(fill=scene.theme.ink, color=scene.theme.ink, shape="dot")
    return replace(
        scene,
        rows=np.unique(2 * scene.rows[like] + is_dot, return_inverse=True)[1],
        roles=scene.roles[like] * ~is_dot,
        show=blank_for_dots(scene.show),
        header=blank_for_dots(scene.header),
        footer=blank_for_dots(scene.footer),
        coloring=coloring and replace(coloring, shades=coloring.shades[like]),
        row_names=(),
        node_styles=[*map(scene.node_style, range(states)), *[dot] * len(owners)],
        groups=groups and Groups(groups.of_node[like], groups.names),
        dots=len(owners),
    )
