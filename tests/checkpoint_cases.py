"""The models of the sample checkpoints. A change in their code makes those files other rules'."""

from dataclasses import dataclass

import stategraph as sg

LAYERS = [1, 2, 3, 4, 5, 4, 3, 2, 1]


@dataclass
class Walker:
    place: dict
    bag: frozenset = frozenset()


def walk(size=5):
    """States whose frozen forms are of the package's own classes."""

    def moves(walker):
        for axis in "xy":
            if walker.place[axis] + 1 < size:
                yield axis, Walker(walker.place | {axis: walker.place[axis] + 1}, frozenset("k"))

    return sg.Problem(Walker({"x": 0, "y": 0}), successors=moves)


def corner(size=5):
    """The same layers, from nothing that varies between releases of Python 3.11."""

    def moves(state):
        for axis in "xy":
            if state[axis] + 1 < size:
                yield axis, state | {axis: state[axis] + 1, "bag": {"key"}, "mark": "*"}

    return sg.Problem({"x": 0, "y": 0, "bag": set(), "mark": "."}, successors=moves)
