"""A net's nodes and arcs, gathered from its pages and from WoPeD's subprocesses."""

from xml.etree.ElementTree import Element

from stategraph.errors import FormatError
from stategraph.formats.foreign.pnml.labels import ARCS, NODES, called, label, unread
from stategraph.formats.foreign.pnml.tokens import special_kind
from stategraph.formats.foreign.pnml.vocabulary import check_labels


def parts_of(holder: Element, unused: set[str]) -> list[Element]:
    """The nodes and arcs of a net or a page, with their labels checked by `check_labels`."""
    check_labels(holder, unused)
    parts = []
    for child in holder:
        if child.tag == "page":
            parts += parts_of(child, unused)
        elif child.tag in NODES or child.tag in ARCS:
            check_labels(child, unused)
            parts.append(child)
    for page in holder.iterfind("page"):
        for subprocess in page.iterfind("net"):
            parts = _refined(parts, page, parts_of(subprocess, unused))
    return parts


def _refined(parts: list[Element], page: Element, inner: list[Element]) -> list[Element]:
    """The parts with a subprocess's `inner` ones in place of the transition that stands for it.

    The page has the id of that transition, and its own copy of each place next to it.
    """
    name = page.get("id")
    own = [part for part in parts if part.tag == "transition" and part.get("id") == name]
    if not own:
        raise unread(page, "a <net> that is no transition's subprocess")
    if not any(part.tag == "transition" for part in inner):
        return parts  # nobody has drawn the subprocess yet

    arcs = [part for part in parts if name in (part.get("source"), part.get("target"))]
    for arc in arcs:
        if label(arc, "inscription") not in ("", "1") or special_kind(arc):
            raise unread(arc, "a weight or a type, and a subprocess at one end")
    neighbours = {arc.get(end) for arc in arcs for end in ("source", "target")} - {name}
    copies = [part for part in inner if part.tag == "place" and part.get("id") in neighbours]
    if len(copies) != len(neighbours):
        raise FormatError(f"the subprocess of {called(own[0])} lacks a place that is next to it")
    replaced = {*own, *arcs, *copies}
    return [part for part in parts + inner if part not in replaced]
