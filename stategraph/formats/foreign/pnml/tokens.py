"""Numbers of tokens and kinds of arcs, as each editor spells them."""

import re
from xml.etree.ElementTree import Element

from stategraph.errors import FormatError
from stategraph.formats.foreign.pnml import snakes
from stategraph.formats.foreign.pnml.firing import ArcKind
from stategraph.formats.foreign.pnml.labels import (
    AROUND_TEXT,
    NUMBER,
    called,
    content_of,
    label,
    text_of,
    unread,
)
from stategraph.model.text import brief

_ANY_AGE = re.compile(r"\[0, ?inf\)(:[0-9]+)?")  # TAPAAL numbers its pairs of transport arcs

_PLAIN = "", "normal", "regular", "arc", "inputarc", "outputarc", "timed", "transport"
"""TAPAAL calls a plain arc timed or transport even where no token's age matters."""
_SPECIAL: dict[str, ArcKind] = {
    "inhibitor": "inhibitor",
    "inhibitorarc": "inhibitor",
    "tapninhibitor": "inhibitor",
    "read": "read",
    "test": "read",
    "reset": "reset",
    "flush": "reset",
}


def special_kind(arc: Element) -> ArcKind | None:
    """`None` for an arc that simply moves tokens."""
    types = [arc.tag, arc.get("type", ""), arc.get("arctype", "")]
    for child in arc:
        if child.tag in ("type", "arctype"):
            types.append(content_of(child))
        elif child.tag == "inscription":
            types += [form.tag for form in child if form.tag in snakes.ARCS]
    special = [word for word in types if word.lower() not in _PLAIN]
    if not special:
        return None
    kinds = {_SPECIAL.get(word.lower()) for word in special}
    if None in kinds or len(kinds) > 1:
        raise unread(arc, f"the type {' and '.join(map(brief, special))}")
    return kinds.pop()


class Tokens:
    """Reads the numbers of tokens in one file, and sees that the tokens are all alike."""

    def __init__(self, root: Element) -> None:
        self._constants = {each.get("name"): text_of(each) for each in root.iterfind("constant")}
        self._colours: set[str] = set()

    def weight(self, arc: Element) -> int:
        # TAPAAL's inscription is a weight in old files, and else the ages that a token may have.
        inscription = arc.get("inscription", "").strip()
        is_interval = inscription.startswith(("[", "("))
        if is_interval and not _ANY_AGE.fullmatch(inscription):
            raise unread(arc, f"a timing (the interval {brief(inscription)})")
        if label(arc, "weight"):
            return self.count(arc, "weight", 1)
        if is_interval and arc.find("inscription") is None:
            return 1
        return self.count(arc, "inscription", 1)

    def count(self, part: Element, name: str, default: int) -> int:
        """The number of tokens under a part's label."""
        elements = part.findall(name)
        if not elements and name not in part.attrib:
            return default
        if len(elements) > 1:
            raise FormatError(f"{called(part)} has the label {brief(name)} more than once")
        forms = [form for element in elements for form in element if _is_structure(form)]
        if forms:
            return sum(snakes.black_tokens(part, form) for form in forms)
        text = content_of(elements[0]) if elements else part.get(name, "").strip()
        return self.number(text, part, name) if text else default

    def number(self, text: str, part: Element, name: str) -> int:
        """PIPE lists colours, each with its number: ``Default,2,Red,0``."""
        if NUMBER.fullmatch(text):
            return int(text)
        cells = [cell.strip() for cell in self._constants.get(text, text).split(",")]
        if len(cells) == 1:  # one of TAPAAL's constants
            colours = []
            numbers = cells
        else:
            colours = cells[0::2]
            numbers = cells[1::2]
        is_list = len(colours) <= len(numbers) and not any(map(str.isdecimal, colours))
        if not is_list or not all(map(NUMBER.fullmatch, numbers)):
            raise FormatError(
                f"the {name} of {called(part)} is {brief(text)}, not a whole number of tokens"
            )
        counts = zip(colours, numbers, strict=False)
        self._colours.update(colour for colour, count in counts if int(count))
        if len(self._colours) > 1:
            first, second, *_ = map(brief, sorted(self._colours))
            raise FormatError(f"it has coloured tokens, {first} and {second}, which are not read")
        return sum(map(int, numbers))


def _is_structure(form: Element) -> bool:
    """Whether something in a label is more than a number and the way that it is drawn."""
    return form.tag not in AROUND_TEXT or (form.tag == "value" and len(form) > 0)
