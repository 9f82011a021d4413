"""Frames round groups of nodes, and places that keep each group together."""

import math
from collections.abc import Sequence

import numpy as np

from stategraph.errors import RenderOptionError, option
from stategraph.model.text import brief
from stategraph.render.geometry import (
    PAGE,
    Bounds,
    Places,
    Sizes,
    bounds_of,
    inside,
    overlap,
    transposed,
)
from stategraph.render.layout.marks import Mark, Patch, Text
from stategraph.render.layout.stress import force
from stategraph.render.scenes.scene import Scene
from stategraph.render.style.text import one_row

MARGIN = 8
"""From a frame to what is in it."""
_SPREAD = 0.2


def title(scene: Scene, group: int, scale: float = 1) -> Text:
    """A group's name, as yet without a place."""
    assert scene.groups
    return Text(0, one_row(scene.groups.names[group], 40), 9 * scale, scene.theme.soft, bold=True)


def around(scene: Scene, places: Places, sizes: Sizes, scale: float = 1) -> list[Bounds]:
    """The least frame for each group, with room for its name on top."""
    if scene.groups is None:
        return []
    frames = []
    for group in range(len(scene.groups.names)):
        members = scene.groups.members(group)
        reach = sizes[members] / 2 + MARGIN * (1 + 1j)
        low, high = bounds_of(np.concatenate([places[members] - reach, places[members] + reach]))
        name = title(scene, group, scale).size
        wider = max(name.real + MARGIN - (high - low).real, 0) / 2
        frames.append((low - wider, high + wider + 1j * name.imag))
    return frames


def intruder(scene: Scene, frames: list[Bounds], places: Places) -> tuple[int, int] | None:
    """A node that is in the frame of a group that is not its own, and that group."""
    if scene.groups is None:
        return None
    lows, highs = np.array(frames).T
    is_inside = inside(places, (lows + highs) / 2, highs - lows)
    found = np.argwhere(is_inside & (scene.groups.of_node[:, None] != np.arange(len(frames))))
    return (int(found[0, 0]), int(found[0, 1])) if len(found) else None


def are_apart(frames: list[Bounds]) -> bool:
    lows, highs = np.array(frames, complex).reshape(-1, 2).T
    middles = (lows + highs) / 2
    return bool(overlap(middles, highs - lows, middles, highs - lows).sum() == len(frames))


def _least(scene: Scene, places: Places, share: float) -> list[Bounds]:
    """The frames around points, with this share of the whole to spare."""
    assert scene.groups
    low, high = bounds_of(places)
    spare = share * (abs(high - low) or 1) * (1 + 1j)
    members = map(scene.groups.members, range(len(scene.groups.names)))
    return [(low - spare, high + spare) for low, high in (bounds_of(places[x]) for x in members)]


def are_parted(scene: Scene, places: Places) -> bool:
    """Whether these places keep the groups, if there are any, apart as they stand."""
    if scene.groups is None:
        return True
    least = _least(scene, places, 0.004)
    return are_apart(least) and not intruder(scene, least, places)


def spread(scene: Scene, places: Places) -> Places:
    """The groups, each as it is, a little farther from one another, which makes room for frames."""
    if scene.groups is None:
        return places
    middles = places.copy()  # a node of no group is its own
    for group, (low, high) in enumerate(_least(scene, places, 0)):
        middles[scene.groups.members(group)] = (low + high) / 2
    return places + _SPREAD * middles


def around_points(scene: Scene, places: Places, diameter: float, scale: float) -> list[Bounds]:
    """With margins if there is room for them, which the user's own places may not leave."""
    roomy = around(scene, places, np.full(len(places), diameter * (1 + 1j)), scale)
    if not intruder(scene, roomy, places):
        return roomy
    reach = diameter / 2 * (1 + 1j)
    return [(low - reach, high + reach) for low, high in _least(scene, places, 0)]


def check_apart(scene: Scene, places: Places) -> None:
    """A user's own places may put one group's states among another's, where no frame parts them."""
    if scene.groups and (found := intruder(scene, _least(scene, places, 1e-9), places)):
        node, group = found
        raise RenderOptionError(
            f"this layout puts {brief(scene.state(node))} among the states of the group "
            f"{scene.groups.names[group]!r}, so that no frame can part them; drop ",
            option("layout"),
            ", or show the groups with ",
            option("color"),
        )


def marks(scene: Scene, frames: Sequence[Bounds], ink: Places, scale: float = 1) -> list[Mark]:
    """Each name is at the top of its frame, as far left as the `ink` of lines lets it be."""
    found: list[Mark] = []
    for group, (low, high) in enumerate(frames):
        name = title(scene, group, scale)
        spare = max((high - low - name.size).real - 8, 0)
        top_left = complex(low.real + 4, high.imag - 3)
        spots = top_left + name.size.conjugate() / 2 + np.linspace(0, spare, 7)
        crossed = inside(ink, spots, np.full(len(spots), name.size)).sum(axis=0)
        found.append(Patch((low + high) / 2, high - low, border=scene.theme.line, width=0.6))
        found.append(name._replace(middle=complex(spots[np.argmin(crossed)])))
    return found


def by_group(scene: Scene) -> Places:
    """A force layout of each group, in a cell of its own. The nodes of no group share the last."""
    assert scene.groups
    of_node = scene.groups.of_node
    tails, heads = scene.lines.ends
    groups = sorted(set(of_node.tolist()), key=lambda group: (group < 0, group))
    columns = math.ceil(math.sqrt(len(groups) * PAGE) - 0.5)
    largest = np.bincount(of_node + 1).max()
    pitch = 1 + max(0.35, 1.6 / math.sqrt(largest))  # in sides of the largest; few boxes are large
    places = np.zeros(len(scene), complex)
    for cell, group in enumerate(groups):
        members = scene.groups.members(group)
        is_within = (of_node[tails] == group) & (of_node[heads] == group)
        own_tails = np.searchsorted(members, tails[is_within])
        own_heads = np.searchsorted(members, heads[is_within])
        own = force(len(members), own_tails, own_heads, 0)
        if np.ptp(own.real) > 2 * np.ptp(own.imag):  # lines to the next cell would run along it
            own = transposed(own)
        low, high = bounds_of(own)
        side = max((high - low).real, (high - low).imag) or 1
        row, column = divmod(cell, columns)
        scaled = (own - (low + high) / 2) / side * math.sqrt(len(members) / largest)
        places[members] = scaled + pitch * complex(column, -row)
    return places
