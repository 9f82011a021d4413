"""What the explorer says of each state under chance, and the move that its hint names."""

from typing import Literal, NamedTuple

import numpy as np

from stategraph.analysis.chance.questions import Question
from stategraph.errors import LimitError, ModelError
from stategraph.model.games import score_text
from stategraph.render.scenes.coloring import Coloring, by_number
from stategraph.render.style.formulas import in_unicode
from stategraph.space.arrays import Arrays
from stategraph.space.links import Floats
from stategraph.space.outcomes import outcomes_from

_LEAST = 1e-4  # values have four digits after the point, of the six that are proved


class Answer(NamedTuple):
    """For each state its value, and the policy's action if it has one."""

    values: Floats
    actions: list[str | None]


class Prospects(NamedTuple):
    words: list[str]
    """What the panel says of each state."""
    hints: list[tuple[str, str] | None]
    """For each state, an action and the words that a hint puts before it."""
    coloring: Coloring | None


def toward_goal(arrays: Arrays) -> Prospects | None:
    """The best probability of a goal and, where that is 1, the least expected cost."""
    if not arrays.goal.any() or arrays.truncated:
        return None
    chances = _answer("probability", arrays)
    if chances is None:
        return None
    is_sure = chances.values == 1
    costs = _answer("cost", arrays) if (is_sure & ~arrays.goal).any() else None

    is_race = arrays.provenance.chance == "rate"
    are_moves = not is_race and all(arrays.costs[label] == 1 for label in arrays.used_labels)
    cost_name = "expected moves to a goal" if are_moves else "expected cost to a goal"
    chance_name = "probability of a goal"
    if not is_race and any(len(outcomes_from(arrays, node)) > 1 for node in range(len(arrays))):
        cost_name = f"{'fewest' if are_moves else 'least'} {cost_name}"
        chance_name = f"best {chance_name}"

    words = []
    hints: list[tuple[str, str] | None] = []
    for node, probability in enumerate(chances.values.tolist()):
        if arrays.goal[node] or probability == 0:  # the page calls it a goal, or doomed
            words.append("")
            hints.append(None)
            continue
        name, answer = chance_name, chances
        text = _probability_text(probability)
        if costs and probability == 1:
            name, answer = cost_name, costs
            text = _value_text(costs.values[node])
        words.append(f"{name}: {text}")
        action = answer.actions[node]
        hints.append(None if action is None or is_race else (action, f"For the {name}"))
    if costs and is_sure.all():
        return Prospects(words, hints, by_number(cost_name, costs.values))
    return Prospects(words, hints, by_number(chance_name, chances.values))


def _answer(kind: Literal["probability", "cost"], arrays: Arrays) -> Answer | None:
    """`None` if the question has no answer, or none that can be proved."""
    try:  # a question needs a start, though it answers for every state
        found = Question(kind, "best").of(arrays.with_starts(arrays.starts or [0]))
    except (ModelError, LimitError):
        return None
    policy = dict(found.policy.items())
    values = np.fromiter(found.values.values(), float, len(arrays))
    return Answer(values, list(map(policy.get, arrays.states)))


def _probability_text(probability: float) -> str:
    """Only a probability that is truly 0 or 1 reads so."""
    if 0 < probability < _LEAST:
        return "nearly 0"
    if 1 - _LEAST < probability < 1:
        return "nearly 1"
    return _value_text(probability)


def _value_text(value: float) -> str:
    rounded = round(float(value), 4) + 0  # which turns -0.0 into 0.0
    return score_text(rounded, "{:,.6g}".format)


def prospects_data(prospects: Prospects, arrays: Arrays) -> dict[str, object]:
    """Many states share their words or their hint, so each is listed once."""
    texts: dict[str, int] = {}
    words_of = [texts.setdefault(words, len(texts)) for words in prospects.words]
    hints: dict[tuple[int, str, str] | None, int] = {None: 0}
    hint_of = []
    for node, hint in enumerate(prospects.hints):
        actions = list(outcomes_from(arrays, node)) if hint else []
        entry = None
        if hint and len(actions) > 1:
            action, words = hint
            entry = actions.index(action), in_unicode(action), words
        hint_of.append(hints.setdefault(entry, len(hints)))
    return {"words": list(texts), "wordsOf": words_of, "hints": list(hints), "hintOf": hint_of}
