"""A scene's theme, styles and groups, as the explorer's script takes them."""

from collections.abc import Sequence
from dataclasses import asdict

from stategraph.render.geometry import Places, bounds_of
from stategraph.render.scenes.scene import Scene
from stategraph.render.style.formulas import in_unicode
from stategraph.render.style.styles import NO_STYLE, Style
from stategraph.render.style.text import one_row


def are_ways_labelled(scene: Scene) -> bool:
    """Whether the two ways along a line may each have a label."""
    return scene.theme.is_automaton or bool(scene.move_styles) or scene.grouped is not None


def look_data(scene: Scene, places: Places) -> dict[str, object]:
    numbers = {NO_STYLE: 0}

    def numbered(styles: Sequence[Style]) -> list[int]:
        return [numbers.setdefault(style, len(numbers)) for style in styles]

    return {
        "theme": asdict(scene.theme),
        "isAutomaton": scene.theme.is_automaton,
        "isDark": scene.theme.is_dark,
        "waysApart": scene.directed and are_ways_labelled(scene),
        "nodeStyles": numbered(scene.node_styles),
        "moveStyles": numbered(scene.move_styles),
        "styles": list(map(_style, numbers)),
        "frames": _frames(scene, places),
    }


def _style(style: Style) -> dict[str, object]:
    said = {key: value for key, value in style._asdict().items() if value is not None}
    return said | {key: _words(said[key]) for key in ("label", "note") if key in said}


def _words(text: str) -> str:
    return one_row(in_unicode(text).replace("\n", " "), 40)


def _frames(scene: Scene, places: Places) -> list[list[str | float]]:
    """For each group its name, and the least and the greatest x and y of its nodes."""
    if scene.groups is None:
        return []
    frames: list[list[str | float]] = []
    for group, name in enumerate(scene.groups.names):
        low, high = bounds_of(places[scene.groups.members(group)].round())
        frames.append([_words(name), low.real, low.imag, high.real, high.imag])
    return frames
