"""The moves of a model with chance, as the explorer's script takes them.

To the script, each outcome is one of the graph's moves. A state's *menu* gathers them into the
*choices* that the reader has. States whose moves have the same labels share a menu.
"""

from collections.abc import Sequence
from fractions import Fraction
from itertools import pairwise

from stategraph.model.chance import Probability, choices_among, is_one, probability_of
from stategraph.model.freezing import State
from stategraph.model.rules import Label
from stategraph.render.scenes.graphs import DrawnGraph
from stategraph.render.style.formulas import in_unicode
from stategraph.render.style.text import short_cost, short_value
from stategraph.space.outcomes import same_action_twice

_STEP_ON = "Step on"  # the name of a choice whose outcomes each have an action of their own

_Entry = dict[str, object]


def chance_data(drawn: DrawnGraph) -> dict[str, object]:
    arrays = drawn.arrays
    values = drawn.options.values
    cost_name = "reward" if values and values.__name__ == "expected reward" else "cost"
    is_race = arrays.provenance.chance == "rate"
    labels = arrays.moves.labels.tolist()
    # Play stops at a goal, and a limit may have cut off some outcomes of an open state.
    is_played = ~(arrays.goal | arrays.open)
    rows: dict[tuple[int, ...], int] = {(): 0}
    menus: list[list[_Entry]] = [[]]
    of_state = []
    for node, (first, end) in enumerate(pairwise(arrays.moves.offsets.tolist())):
        row = tuple(labels[first:end]) if is_played[node] else ()
        if row not in rows:
            rows[row] = len(menus)
            own = [arrays.table[label] for label in row]
            menus.append(_race(own) if is_race else _choices(own, drawn.node(node), cost_name))
        of_state.append(rows[row])
    return {"isRace": is_race, "costName": cost_name, "menus": menus, "ofState": of_state}


def _choices(labels: Sequence[Label], state: State, cost_name: str) -> list[_Entry]:
    menu: list[_Entry] = []
    for action, places in choices_among(labels).items():
        # A plain move that changes nothing has not been compared with the others.
        if not is_one(sum(probability_of(labels[place]) for place in places)):
            raise same_action_twice(state, action)
        first = labels[places[0]]
        has_events = action != first.action
        has_one_cost = all(labels[place].cost == first.cost for place in places)
        outcomes = []
        for place in places:
            label = labels[place]
            # The floats of outcomes that were merged may fall just short of 1.
            outcome = _outcome(place, probability_of(label) if len(places) > 1 else 1)
            if has_events:
                outcome["event"] = in_unicode(label.action)
            if not has_one_cost:
                outcome["note"] = f"{cost_name} {short_cost(label.cost)}"
            outcomes.append(outcome)
        name = _STEP_ON if has_events else in_unicode(action)
        if has_one_cost and first.cost != 1:
            name += f" ({short_cost(first.cost)})"
        menu.append({"action": name, "outcomes": outcomes})
    return menu


def _race(labels: Sequence[Label]) -> list[_Entry]:
    """All the moves race, so there is one choice. An outcome comes first as often as its share."""
    rates = list(map(probability_of, labels))
    total = sum(rates)
    outcomes = []
    for place, (label, rate) in enumerate(zip(labels, rates, strict=True)):
        share = rate / total if isinstance(total, float) else Fraction(rate) / total
        words = {"event": in_unicode(label.action), "note": f"rate {short_cost(rate)}"}
        outcomes.append(_outcome(place, share) | words)
    return [{"action": _STEP_ON, "outcomes": outcomes, "rate": float(total)}]


def _outcome(place: int, probability: Probability) -> _Entry:
    """`place` is that of the outcome among its state's moves."""
    return {"place": place, "probability": float(probability), "odds": short_value(probability)}
