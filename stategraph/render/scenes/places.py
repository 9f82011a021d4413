"""The places that a user's function or mapping gives to states."""

from collections.abc import Callable, Mapping, Sequence
from itertools import chain

import numpy as np

from stategraph.errors import RenderOptionError
from stategraph.model.caller import Caller
from stategraph.model.costs import as_number
from stategraph.model.freezing import State, node_in
from stategraph.model.text import brief, nearest
from stategraph.render.geometry import Places
from stategraph.render.scenes.options import Place


def given_places(
    layout: Callable[[State], Place] | Mapping[State, Place],
    states: Sequence[State],
    caller: Caller,
) -> Places:
    if callable(layout):
        places = list(caller.each(layout, states, "layout"))
    else:
        places = [_looked_up(layout, state) for state in states]
    if not _are_plain(places):
        places = [_checked(place, state) for place, state in zip(places, states, strict=True)]
    return np.fromiter(chain.from_iterable(places), float).view(complex)


def _looked_up(layout: Mapping[State, Place], state: State) -> Place:
    if (node := node_in(layout, state)) is None:
        raise RenderOptionError(f"layout has no place for {brief(state)}{nearest(state, layout)}")
    return layout[node]


def _are_plain(places: Sequence[Place]) -> bool:
    """Whether all are pairs of small whole numbers, which takes no loop in Python to tell."""
    if set(map(type, places)) != {tuple} or set(map(len, places)) != {2}:
        return False
    numbers = list(chain.from_iterable(places))
    return set(map(type, numbers)) == {int} and max(map(abs, numbers)) < 2**53  # type: ignore[arg-type]


def _checked(place: Place, state: State) -> Place:
    listed = isinstance(place, (tuple, list, np.ndarray))
    pair = list(map(as_number, place)) if listed else []
    if len(pair) != 2 or not all(x is not None and -1e300 < x < 1e300 for x in pair):
        raise RenderOptionError(
            f"layout gave {brief(place)} for {brief(state)}; a place is two numbers, (x, y)"
        )
    return place
