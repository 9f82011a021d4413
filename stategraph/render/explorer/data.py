"""What the explorer's script is told: columns with one entry for each node or move."""

from collections.abc import Hashable, Iterable
from typing import Any

import numpy as np

from stategraph.analysis.goals import distance_to_goal, doomed_mask
from stategraph.model.costs import cost_text
from stategraph.model.text import describe
from stategraph.render import coloring, palette
from stategraph.render.arranging import Arranger
from stategraph.render.coloring import Coloring
from stategraph.render.faces import cells_of
from stategraph.render.scene import Role, Scene
from stategraph.render.subject import Subject
from stategraph.render.trees import TreeSubject
from stategraph.space.distances import Measure
from stategraph.traversal import Trace

_SIDE = 30_000  # places are whole numbers up to this
_FIRST_LETTER = 0x23
_MOST_STEPS, _MOST_WAITING = 10_000, 40


def graph_data(subject: Subject, scene: Scene) -> dict[str, Any]:
    arrays, size = subject.arrays, len(scene)
    places = Arranger(scene, subject.options.layout).spread() if size else np.zeros(0, complex)
    if size:
        places = places - complex(places.real.min(), places.imag.max())
        places *= _SIDE / (max(np.ptp(places.real), np.ptp(places.imag)) or 1)
    data = {
        "caption": " ".join(scene.caption),
        "noun": scene.noun,
        "pathName": scene.path_name,
        "openName": scene.open_name,
        "directed": scene.directed,
        "truncated": arrays.truncated,
        "roleBits": {str(role.name): role.value for role in Role},
        "roles": scene.roles.tolist(),
        "x": np.rint(places.real).astype(int).tolist(),
        "y": np.rint(-places.imag).astype(int).tolist(),
        "depth": arrays.depth.tolist(),
        "degrees": np.diff(scene.moves.offsets).tolist(),
        "targets": scene.moves.targets.tolist(),
        "labels": scene.moves.labels.tolist(),
        "actions": [[action, float(cost), cost_text(cost)] for action, cost in arrays.table],
        "path": [int(move) for move in subject.path],
        "colorings": [_colors(each) for each in _colorings(subject, scene)],
    }
    if arrays.has_goal and not scene.search:
        data |= _goal_data(subject)
    return data | _faces(subject, size)


def _goal_data(subject: Subject) -> dict[str, Any]:
    """Each state's distance, or -1 if it is doomed and -2 if unknown; and its best move, or -1."""
    arrays, moves, measure = subject.arrays, subject.arrays.moves, Measure(subject.arrays)
    goals = np.flatnonzero(arrays.goal)
    exact = measure.distances(moves.reversed, goals)
    tight = measure.same(exact[moves.sources], exact[moves.targets] + measure.weights[moves.labels])
    # Fewest moves among the cheapest, or hints could go round a cycle that costs nothing.
    steps = moves.where(tight).reversed.steps(goals)
    onward = np.flatnonzero(tight & (steps[moves.sources] == steps[moves.targets] + 1))
    sources, first = np.unique(moves.sources[onward], return_index=True)
    best = np.full(len(arrays), -1)
    best[sources] = np.where(steps[sources] > 0, onward[first] - moves.offsets[sources], -1)
    distances = distance_to_goal(arrays)
    distances = np.where(np.isfinite(distances), distances, np.where(doomed_mask(arrays), -1, -2))
    return {
        "distance": [int(d) if d % 1 == 0 else d for d in distances.tolist()],
        "best": best.tolist(),
    }


def _colorings(subject: Subject, scene: Scene) -> Iterable[Coloring]:
    """The one to begin with comes first."""
    arrays, numbers, asked = subject.arrays, np.arange(len(scene)), subject.options.color
    judged = arrays.has_goal and not scene.search
    usual = [
        subject.telling_color(),
        "depth" * (arrays.start is not None),
        "goal_distance" * judged,
    ]
    if scene.coloring:
        yield scene.coloring
    for name in dict.fromkeys(usual):
        if name and name != asked and (found := subject.coloring(numbers, name)):
            yield found
    if judged:
        winnable = np.isfinite(distance_to_goal(arrays))
        kinds = np.where(winnable, 0, np.where(doomed_mask(arrays), 1, 2))
        names = {0: "can reach a goal", 1: "doomed", 2: "unknown"}
        yield Coloring("doomed", kinds, ("#004488", "#ee99aa", palette.NONE), names)
    yield coloring.by_kind("nothing", np.zeros(len(scene), int), [""])


def _colors(colors: Coloring) -> dict[str, Any]:
    used = np.unique(colors.shades)
    return {
        "title": colors.title,
        "colors": colors.colors,
        "scale": colors.scale,
        "names": [[shade, name] for shade, name in colors.names.items() if name and shade in used],
        "shades": "".join(map(chr, (colors.shades + _FIRST_LETTER).tolist())),
    }


def _faces(subject: Subject, size: int) -> dict[str, Any]:
    """A board is a list of rows, and a row has a letter for each cell's place in ``cells``."""
    cells: dict[Hashable, str] = {}

    def letter(cell: Hashable) -> str:
        code = len(cells) + _FIRST_LETTER
        return cells.get(cell) or cells.setdefault(cell, chr(code + 0x800 * (code >= 0xD800)))

    faces: list[Any] = []
    for face in map(subject.face, range(size)):
        rows = None if isinstance(face, str) else cells_of(face)
        faces.append(face if rows is None else ["".join(map(letter, row)) for row in rows])
    # A state can also be found by the way that it prints, unless that would swell the file.
    texts = [describe(subject.state(node))[:2000] for node in range(size)] if size <= 30_000 else []
    return {
        "faces": faces,
        "cells": {code: cell for cell, code in cells.items()},
        "texts": [] if texts == faces else texts,
    }


def search_data(subject: TreeSubject, trace: Trace | None) -> dict[str, Any]:
    """For each step of the last round, the length and the head of the frontier before it."""
    entries = subject.entries
    places = {entry.name: place for place, entry in enumerate(entries)}
    steps = trace[len(trace) - trace[-1].number :] if trace else []
    frontiers = []
    for step in steps[:_MOST_STEPS]:
        waiting = step.frontier
        first = (places[node.number] for node in waiting[:_MOST_WAITING] if node.number in places)
        frontiers.append([len(waiting), *first])
    return {
        "names": [entry.name for entry in entries],
        "born": [entry.born for entry in entries],
        "order": [entry.order or 0 for entry in entries],
        "dropped": [entry.dropped for entry in entries],
        "reasons": [entry.reason for entry in entries],
        "sums": [" ".join(subject.notes(node, -1)).strip() for node in range(len(entries))],
        "frontiers": frontiers,
        "steps": subject.last_step,
    }
