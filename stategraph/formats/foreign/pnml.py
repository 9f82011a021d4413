"""``.pnml``: a place/transition net, as the problem of firing its transitions."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import TypeAlias
from xml.etree.ElementTree import Element

from stategraph.errors import FormatError
from stategraph.files import FileName
from stategraph.formats.foreign.xml_reading import read_document
from stategraph.formats.reading import reading
from stategraph.model import Problem, Rule
from stategraph.model.any_of import any_of
from stategraph.model.text import brief

Marking: TypeAlias = dict[str, int]

_ONLY = "only place/transition nets are read"
_PLAIN = re.compile(r"(ptnetb?|pnmlcoremodel|p/?t[ -]?net|petrinet|)(\.\w+)?", re.IGNORECASE)
_KINDS = {
    "symmetricnet": "a symmetric (coloured) net",
    "highlevelnet": "a high-level (coloured) net",
    "pt-hlpng": "a net in high-level notation",
}
_COLOURED = "hlinitialMarking", "hlinscription", "condition"
_BEYOND = {
    "capacity": "a capacity",
    "timed": "a timing",
    "delay": "a timing",
    "guard": "a guard",
    "readVariable": "data",
    "writeVariable": "data",
}
_NODES = "place", "transition", "referencePlace", "referenceTransition"
_NUMBER = re.compile(r"(?:Default\s*,\s*)?\+?([0-9]{1,4000})")  # PIPE names the colour


def load_pnml(path: FileName) -> Problem[dict[str, int]]:
    """Read a Petri net in PNML. It must be a place/transition net.

    A state is a dict from each place to its tokens, and each transition is a rule. They go by
    their names, or else their ids. So do places that share a name; such transitions are numbered.

    Parameters
    ----------
    path
        The file.

    Returns
    -------
    Problem
        It starts from the initial marking. Its goals are the final markings, if the file has any.

    Raises
    ------
    FormatError
        If the file cannot be read, has a fault, or holds another kind of net, such as one with
        colours, inhibitor arcs, capacities or priorities. The message names the kind.

    Examples
    --------
    >>> import stategraph as sg, pathlib, tempfile
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     net = pathlib.Path(folder, "net.pnml")
    ...     _ = net.write_text('''<pnml><net id="mill">
    ...         <place id="grain"><initialMarking><text>2</text></initialMarking></place>
    ...         <place id="flour"/> <transition id="grind"/>
    ...         <arc source="grain" target="grind"/> <arc source="grind" target="flour"/>
    ...         </net></pnml>''')
    ...     mill = sg.load_pnml(net)
    >>> mill.replay(["grind"]).states
    [{'grain': 2, 'flour': 0}, {'grain': 1, 'flour': 1}]
    """
    with reading(path) as file:
        return _Net(file).problem()


class _Net:
    def __init__(self, path: Path) -> None:
        self._net = net = read_document(path, "PNML", "net")[1]
        kind = net.get("type", "").strip()
        if not _PLAIN.fullmatch(
            last := kind.rstrip("/").rpartition("/")[2] if "://" in kind else kind
        ):
            named = _KINDS.get(last.lower(), f"a net of the type {brief(kind)}")
            raise FormatError(f"it is {named}; {_ONLY}")
        self._parts = list(_parts(net))
        self._nodes: dict[str, Element] = {}
        for part in self._parts:
            _check_is_plain(part)
            if part.tag in _NODES and self._nodes.setdefault(_id(part), part) is not part:
                raise FormatError(f"two nodes have the id {brief(_id(part))}")
        self._places, self._transitions = (self._named(tag) for tag in _NODES[:2])
        if not self._places:
            raise FormatError("the net has no places")
        if len({_label(each, "priority") or "1" for each in self._transitions}) > 1:
            raise FormatError(f"its transitions have priorities; {_ONLY}")

    def _named(self, tag: str) -> dict[Element, str]:
        nodes = [part for part in self._parts if part.tag == tag]
        names = [" ".join((_label(node, "name") or _id(node)).split()) for node in nodes]
        if tag == "transition":  # a problem numbers the rules that share a name
            return dict(zip(nodes, names, strict=True))
        uses, ids = Counter(names), set(map(_id, nodes))
        names = [name if uses[name] == 1 else _id(n) for n, name in zip(nodes, names, strict=True)]
        if len(set(names)) < len(ids):  # one's name is another's id
            names = list(map(_id, nodes))
        return dict(zip(nodes, names, strict=True))

    def _node(self, name: str | None, user: str) -> Element:
        """The place or transition with an id, or the one that a reference stands for."""
        for _ in range(len(self._nodes)):
            if (node := self._nodes.get(name or "")) is None:
                raise FormatError(f"{user} names {brief(name)}, which is no place or transition")
            if node.tag in _NODES[:2]:
                return node
            name = node.get("ref")
        raise FormatError(f"the reference {brief(name)} leads back to itself")

    def problem(self) -> Problem[Marking]:
        start = {name: _count(place, "initialMarking", 0) for place, name in self._places.items()}
        takes: dict[Element, Counter[str]] = {each: Counter() for each in self._transitions}
        gives: dict[Element, Counter[str]] = {each: Counter() for each in self._transitions}
        for arc in (part for part in self._parts if part.tag == "arc"):
            source, target = (
                self._node(arc.get(end), _called(arc)) for end in ("source", "target")
            )
            if source.tag == target.tag:
                raise FormatError(f"{_called(arc)} joins two {source.tag}s")
            side, place = (
                (takes[target], source) if source in self._places else (gives[source], target)
            )
            side[self._places[place]] += _count(arc, "inscription", 1)
        rules = [_rule(name, takes[each], gives[each]) for each, name in self._transitions.items()]
        name = _label(self._net, "name") or self._net.get("id")
        return Problem(start, rules, any_of(self._final_markings()), show=_show, name=name)

    def _final_markings(self) -> Iterator[Marking]:
        """As ProM and pm4py write them. An empty one means that none was set."""
        for final in self._net.iterfind("finalmarkings/marking"):
            marking = dict.fromkeys(self._places.values(), 0)
            for entry in final.iterfind("place"):
                place = self._node(entry.get("idref"), "a final marking")
                if place not in self._places:
                    raise FormatError(f"a final marking has tokens on {_called(place)}")
                marking[self._places[place]] = _number(_text(entry), "a final marking")
            if any(marking.values()):
                yield marking


def _rule(name: str, takes: Counter[str], gives: Counter[str]) -> Rule[Marking]:
    needs = tuple(takes.items())
    changes = tuple((p, gives[p] - takes[p]) for p in takes | gives if gives[p] != takes[p])

    def fire(marking: Marking) -> Marking | None:
        for place, tokens in needs:
            if marking[place] < tokens:
                return None
        for place, tokens in changes:
            marking[place] += tokens
        return marking

    return Rule(name, fire)


def _show(marking: Mapping[str, int]) -> str:
    held = [place if n == 1 else f"{place}×{n}" for place, n in marking.items() if n]
    return ", ".join(held) or "(no tokens)"


def _parts(holder: Element) -> Iterator[Element]:
    """The nodes and arcs on all the pages."""
    for child in holder:
        if child.tag == "page":
            yield from _parts(child)
        elif child.tag in _NODES or child.tag == "arc":
            yield child
        elif child.tag.lower().endswith("arc") or child.tag == "instance":
            raise FormatError(f"it has an element <{child.tag}>; {_ONLY}")


def _check_is_plain(part: Element) -> None:
    """Editors extend plain nets without changing the net's type."""
    kind = part.get("type") or _label(part, "type") or _label(part, "arctype") or "normal"
    if part.tag == "arc" and kind.lower() not in ("normal", "regular"):
        raise FormatError(f"{_called(part)} is of the kind {brief(kind)}; {_ONLY}")
    if any(part.find(tag) is not None for tag in _COLOURED):
        raise FormatError(f"{_called(part)} is of a coloured net; {_ONLY}")
    for tag, what in _BEYOND.items():
        value = part.get(tag) or _label(part, tag) or ""
        is_set = value.lower() not in ("", "0", "true" if tag == "guard" else "false")
        if is_set or (tag == "delay" and part.find(tag) is not None):
            raise FormatError(f"{_called(part)} has {what}; {_ONLY}")


def _id(node: Element) -> str:
    if not (name := node.get("id")):
        raise FormatError(f"a {node.tag} has no id")
    return name


def _called(part: Element) -> str:
    if part.tag == "arc":
        return f"the arc from {brief(part.get('source'))} to {brief(part.get('target'))}"
    return f"the {part.tag} {brief(part.get('id'))}"


def _text(label: Element) -> str:
    texts = label.findtext("text"), label.findtext("value"), label.get("value"), label.text
    return next((text.strip() for text in texts if text and text.strip()), "")


def _label(part: Element, tag: str) -> str:
    label = part.find(tag)
    return part.get(tag, "").strip() if label is None else _text(label)


def _count(part: Element, tag: str, default: int) -> int:
    text = _label(part, tag)
    return _number(text, f"the {tag} of {_called(part)}") if text else default


def _number(text: str, what: str) -> int:
    if not (match := _NUMBER.fullmatch(text)):
        raise FormatError(f"{what} is {brief(text)}, not a whole number of tokens")
    return int(match[1])
