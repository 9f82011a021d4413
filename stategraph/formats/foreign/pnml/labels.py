"""The text of a label, which is an element in most editors and an attribute in TAPAAL."""

import re
from xml.etree.ElementTree import Element

from stategraph.errors import FormatError
from stategraph.model.text import brief

NODES = "place", "transition", "referencePlace", "referenceTransition"
ARCS = "arc", "inputArc", "outputArc", "inhibitorArc"
"""All but the first are from the files that TAPAAL exports for its engines."""
NUMBER = re.compile(r"\+?[0-9]{1,4000}")
AROUND_TEXT = "text", "value", "graphics", "toolspecific"
"""What a label may hold and still be no more than its text."""


def text_of(element: Element) -> str:
    texts = element.findtext("text"), element.findtext("value"), element.get("value"), element.text
    return next((text.strip() for text in texts if text and text.strip()), "")


def content_of(element: Element) -> str:
    """Like `text_of`, but a label that is all structure does not pass for an empty one."""
    structure = (text_of(child) or child.tag for child in element if child.tag not in AROUND_TEXT)
    return text_of(element) or " ".join([*structure, *filter(None, element.attrib.values())])


def label(part: Element, name: str) -> str:
    """The text of a part's label, or "" if it has none."""
    element = part.find(name)
    return part.get(name, "").strip() if element is None else text_of(element)


def called(part: Element) -> str:
    """A part as a message names it."""
    if part.tag in ARCS:
        return f"the arc from {brief(part.get('source'))} to {brief(part.get('target'))}"
    if part.tag == "pnml":
        return "it"
    if part.tag == "marking":
        return "a final marking"
    return f"the {part.tag} {brief(part.get('id'))}" if part.get("id") else f"a {part.tag}"


def unread(part: Element, what: str) -> FormatError:
    return FormatError(
        f"{called(part)} has {what}, which could change how the net behaves and is not read"
    )
