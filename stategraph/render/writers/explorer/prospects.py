"""The value that the explorer gives for each state, and the move that its hint names.

They are those of a result or a policy that is drawn. Otherwise, under chance, they are the best
probability of a goal and, where that is 1, the least expected cost.
"""

from collections.abc import Hashable, Iterable
from typing import Literal, NamedTuple, TypeVar

import numpy as np

from stategraph.analysis.chance.questions import Question
from stategraph.errors import LimitError, ModelError
from stategraph.model.costs import as_number
from stategraph.model.text import counted
from stategraph.render.scenes.chance import DrawnChance
from stategraph.render.scenes.coloring import Coloring, by_number
from stategraph.render.scenes.graphs import DrawnGraph
from stategraph.render.style.text import short_value
from stategraph.space.arrays import Arrays
from stategraph.space.links import Floats

_Item = TypeVar("_Item", bound=Hashable)
_Hint = tuple[int, str] | None
"""One of the graph's moves from a state, by its place among them, and the words before its name."""


class Prospects(NamedTuple):
    words: list[str]
    """What the panel says of each state."""
    hints: list[_Hint]
    coloring: Coloring | None = None

    def data(self) -> dict[str, object]:
        """Many states share their words or their hint, so each is listed once."""
        words, words_of = _listed(self.words)
        hints, hint_of = _listed(self.hints)
        return {"words": words, "wordsOf": words_of, "hints": hints, "hintOf": hint_of}


def _listed(items: Iterable[_Item]) -> tuple[list[_Item], list[int]]:
    places: dict[_Item, int] = {}
    of_item = [places.setdefault(item, len(places)) for item in items]
    return list(places), of_item


def prospects_of(drawn: DrawnGraph) -> Prospects | None:
    if not isinstance(drawn, DrawnChance) or drawn.game:
        return None
    options = drawn.options
    nodes = range(len(drawn.arrays))
    # The page does not count steps down, so it says for how many a value or a move is meant.
    when = "" if drawn.steps is None else f" with {counted(drawn.steps, 'step')} left"
    found = None if options.values else _toward_goal(drawn)
    if not (options.policy or options.values):
        return found
    found = found or Prospects([""] * len(nodes), [])
    if options.values:
        name = options.values.__name__ + when
        values = map(as_number, drawn.values(options.values, np.array(nodes), "values"))
        words = ["" if value is None else f"{name}: {short_value(value)}" for value in values]
        found = found._replace(words=words)
    hints = [_hint(drawn, node, drawn.chosen(node), f"The policy's move{when}") for node in nodes]
    return found._replace(hints=hints)


def _hint(drawn: DrawnChance, node: int, outcomes: list[int], words: str) -> _Hint:
    if not (outcomes and drawn.has_decisions):
        return None
    return outcomes[0] - drawn.arrays.moves.offsets.item(node), words


class _Answer(NamedTuple):
    """For each state its value, and the policy's action if it has one."""

    values: Floats
    actions: list[str | None]


def _toward_goal(drawn: DrawnChance) -> Prospects | None:
    arrays = drawn.arrays
    if not (arrays.provenance.chance and arrays.goal.any()) or arrays.truncated:
        return None
    chances = _answer("probability", arrays)
    if chances is None:
        return None
    is_sure = chances.values == 1
    costs = _answer("cost", arrays) if (is_sure & ~arrays.goal).any() else None
    chance_name, cost_name = _names(drawn)

    words = [""] * len(arrays)
    hints: list[_Hint] = [None] * len(arrays)
    # The page calls each of the other states a goal, or doomed.
    for node in np.flatnonzero((chances.values > 0) & ~arrays.goal).tolist():
        name, answer = (cost_name, costs) if costs and is_sure[node] else (chance_name, chances)
        words[node] = f"{name}: {short_value(answer.values.item(node))}"
        if drawn.has_decisions and (action := answer.actions[node]) is not None:
            hints[node] = _hint(drawn, node, drawn.choices_at(node)[action], f"For the {name}")
    if costs and is_sure.all():
        return Prospects(words, hints, by_number(cost_name, costs.values))
    return Prospects(words, hints, by_number(chance_name, chances.values))


def _names(drawn: DrawnChance) -> tuple[str, str]:
    """What the page calls the probability and the cost."""
    arrays = drawn.arrays
    is_race = arrays.provenance.chance == "rate"
    are_moves = not is_race and all(arrays.costs[label] == 1 for label in arrays.used_labels)
    least, cost = ("fewest", "moves") if are_moves else ("least", "cost")
    if drawn.has_decisions:
        return "best probability of a goal", f"{least} expected {cost} to a goal"
    return "probability of a goal", f"expected {cost} to a goal"


def _answer(kind: Literal["probability", "cost"], arrays: Arrays) -> _Answer | None:
    """`None` if the question has no answer, or none that can be proved."""
    try:  # a question needs a start, though it answers for every state
        found = Question(kind, "best").of(arrays.with_starts(arrays.starts or [0]))
    except (ModelError, LimitError):
        return None
    policy = dict(found.policy.items())
    values = np.fromiter(found.values.values(), float, len(arrays))
    return _Answer(values, list(map(policy.get, arrays.states)))
