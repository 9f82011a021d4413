"""Which labels a net may have: those that are read, and those that cannot change a firing.

Editors extend PNML without changing the net's type. So any other label is refused.
"""

import re
from xml.etree.ElementTree import Element

from stategraph.errors import FormatError
from stategraph.formats.foreign.pnml.labels import ARCS, NODES, content_of, text_of, unread
from stategraph.formats.foreign.pnml.timing import PROM
from stategraph.model.text import brief

_PLACE_TRANSITION = re.compile(
    r"((reset)?(inhibitor)?ptnetb?|pnmlcoremodel|basicpnml|epnml-1|p/?t[ -]?net|petrinet|)(\.\w+)?",
    re.IGNORECASE,
)
_OTHER_TYPES = {
    "symmetricnet": "a symmetric (coloured) net",
    "highlevelnet": "a high-level (coloured) net",
    "pt-hlpng": "a net in high-level notation",
}

_ANYWHERE = {
    *("id", "name", "label", "description", "documentation", "comment", "toolspecific"),
    *("graphics", "x", "y", "positionX", "positionY", "orientation", "angle", "arcpath"),
    *("nameOffsetX", "nameOffsetY", "markingOffsetX", "markingOffsetY", "displayName"),
}
_ON_A_PAGE = {"page", "labels", *NODES, *ARCS}
_ON_AN_ARC = {"source", "target", "type", "arctype", "inscription", "weight", "transportID"}
_KNOWN = {
    # Questions, and definitions. A definition counts only where a node or an arc uses it.
    "pnml": {"net", "query", "k-bound", "feature", "constant", "declaration"},
    "net": _ON_A_PAGE
    | {"type", "active", "finalmarkings", "token", "stategroup"}
    | {"definition", "variables", "declaration"},
    "page": _ON_A_PAGE | {"net"},
    "place": {"initialMarking", "finalMarking", "capacity"},
    # `timing` reads the first three. The rest say who fires it, or how soon.
    "transition": {"timed", "rate", "priority"}
    | {"infiniteServer", "urgent", "player", "invisible", "placeHolder"},
    "referencePlace": {"ref"},
    "referenceTransition": {"ref"},
    **dict.fromkeys(ARCS, _ON_AN_ARC),
}
_NEUTRAL = {
    "guard": {"", "true"},
    "invariant": {"< inf"},
    "tagged": {"", "false"},
    "type": {"universal"},  # SNAKES's place that may hold anything
}
"""The labels that mean nothing while they have one of these values."""

_MEANINGS = {
    **dict.fromkeys(["hlinitialMarking", "hlinscription", "colors"], "coloured tokens"),
    **dict.fromkeys(["guard", "condition"], "a guard"),
    **dict.fromkeys(["readVariable", "writeVariable"], "data"),
    **dict.fromkeys(["delay", "interval", "eft", "lft", "invariant", "distribution"], "a timing"),
}
_IN_A_TOOLS_OWN = {
    *map(str.lower, _MEANINGS),
    *("capacity", "priority", "timed", "inhibitor", "reset", "arctype", "externalclass"),
}
"""The standard lets a reader pass over <toolspecific>, but some editors hide these in it."""
_SPECIAL_ARCS = {"inhibitor", "reset", "read", "test"}

_SWITCHED_OFF = {
    "isColored": {"type", "hlinitialMarking", "hlinscription"},
    "isStochastic": {"distribution", "value", "weight", "firingMode"},
}
"""TAPAAL writes these labels even when the file's <feature> says that they are not in use."""


def check_type(net: Element) -> None:
    kind = net.get("type", "").strip()
    last = kind.rstrip("/").rpartition("/")[2] if "://" in kind else kind
    if not _PLACE_TRANSITION.fullmatch(last):
        named = _OTHER_TYPES.get(last.lower(), f"a net of the type {brief(kind)}")
        raise FormatError(f"it is {named}; only place/transition nets are read")


def labels_not_in_use(root: Element) -> set[str]:
    """Those of the features that a file from TAPAAL has switched off."""
    unused: set[str] = set()
    for feature in root.iterfind("feature"):
        for name, labels in _SWITCHED_OFF.items():
            if feature.get(name) == "false":
                unused |= labels
    return unused


def check_labels(part: Element, unused: set[str]) -> None:
    """Refuse a part that has a label which is not known, and not among the `unused`."""
    names = {*part.attrib, *[child.tag for child in part]}
    if unknown := names - _ANYWHERE - _KNOWN[part.tag] - unused:
        _check_are_neutral(part, unknown)
    for own in part.findall("toolspecific"):
        _check_toolspecific(part, own)


def _check_are_neutral(part: Element, names: set[str]) -> None:
    labels = [(name, value.strip()) for name, value in part.items() if name in names]
    labels += [(child.tag, content_of(child)) for child in part if child.tag in names]
    # A coloured place has a <type> too, but its marking tells the reader more.
    labels.sort(key=lambda label: label[0] not in _MEANINGS)
    for name, value in labels:
        is_xmls_own = name.startswith("{")  # such as xsi:schemaLocation
        if not is_xmls_own and value.lower() not in _NEUTRAL.get(name, ()):
            raise unread(part, _described(name, value))


def _check_toolspecific(part: Element, own: Element) -> None:
    if own.get("tool") == PROM:  # `timing` reads it
        return
    for element in own.iter():
        for name, value in [(element.get("key", element.tag), text_of(element)), *element.items()]:
            is_set = value.lower() not in _NEUTRAL.get(name, ("0", "false", "normal"))
            is_special_arc = part.tag in ARCS and value.lower() in _SPECIAL_ARCS
            if is_special_arc or (is_set and name.lower() in _IN_A_TOOLS_OWN):
                raise unread(part, f"{_described(name, value)} within <toolspecific>")


def _described(name: str, value: str) -> str:
    label = f"the label {brief(name)}"
    if value and len(value) <= 20:
        label += f" = {brief(value)}"
    return f"{_MEANINGS[name]} ({label})" if name in _MEANINGS else label
