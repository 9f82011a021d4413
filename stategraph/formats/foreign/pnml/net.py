"""A file's places, transitions and arcs, joined up and named."""

from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from xml.etree.ElementTree import Element

from stategraph.errors import FormatError
from stategraph.formats.foreign.pnml import snakes
from stategraph.formats.foreign.pnml.firing import Arc, Marking, firing_rule
from stategraph.formats.foreign.pnml.labels import ARCS, NODES, called, label, text_of, unread
from stategraph.formats.foreign.pnml.pages import parts_of
from stategraph.formats.foreign.pnml.timing import check_timed_alike
from stategraph.formats.foreign.pnml.tokens import Tokens, special_kind
from stategraph.formats.foreign.pnml.vocabulary import check_labels, check_type, labels_not_in_use
from stategraph.formats.foreign.xml_reading import only_part, read_root
from stategraph.model import Rule
from stategraph.model.text import brief


class Net:
    """The one net in a file. Making it checks the file's labels."""

    def __init__(self, path: Path) -> None:
        root = read_root(path)
        if any(child.tag in ("shared-place", "shared-transition") for child in root):
            raise FormatError(
                "it has components that share places or transitions; "
                "export it from TAPAAL as PNML, which joins them and drops any timing"
            )
        self._net = only_part(root, "PNML", "net")
        self.name = label(self._net, "name") or self._net.get("id")
        check_type(self._net)
        check_labels(root, set())
        self._parts = parts_of(self._net, labels_not_in_use(root))
        self._tokens = Tokens(root)

        self._nodes: dict[str, Element] = {}
        for part in self._parts:
            if part.tag in NODES and self._nodes.setdefault(_id(part), part) is not part:
                raise FormatError(f"two nodes have the id {brief(_id(part))}")
        self._places = self._named("place")
        self._transitions = self._named("transition")
        if not self._places:
            raise FormatError("the net has no places")
        check_timed_alike(self._net, self._transitions)
        self.start = self._of_places("initialMarking")

    def _named(self, tag: str) -> dict[Element, str]:
        """The places or the transitions, each with its name or else its id."""
        nodes = [part for part in self._parts if part.tag == tag]
        names = {node: " ".join((label(node, "name") or _id(node)).split()) for node in nodes}
        if tag == "transition":  # a problem numbers the rules that share a name
            return names
        uses = Counter(names.values())
        names |= {node: _id(node) for node in nodes if uses[names[node]] > 1}
        if len(set(names.values())) < len(nodes):  # one's name is another's id
            return {node: _id(node) for node in nodes}
        return names

    def _node(self, name: str | None, user: Element) -> Element:
        """The place or transition with an id, or the one that a reference stands for."""
        for _ in range(len(self._nodes)):
            if (node := self._nodes.get(name or "")) is None:
                raise FormatError(
                    f"{called(user)} names {brief(name)}, which is no place or transition"
                )
            if node.tag in ("place", "transition"):
                return node
            name = node.get("ref")
        raise FormatError(f"the reference {brief(name)} leads back to itself")

    def _of_places(self, label_name: str) -> dict[str, int]:
        """Each place's number under a label, or 0."""
        count = self._tokens.count
        return {name: count(place, label_name, 0) for place, name in self._places.items()}

    def rules(self) -> list[Rule[Marking]]:
        arcs: dict[Element, dict[Element, Arc]] = {each: {} for each in self._transitions}
        for part in self._parts:
            if part.tag in ARCS:
                transition, arc = self._arc(part)
                arcs[transition][part] = arc
        capacities = self._capacities()
        rules = []
        for transition, name in self._transitions.items():
            snakes.check_variables(arcs[transition])
            rules.append(firing_rule(name, list(arcs[transition].values()), capacities))
        return rules

    def _arc(self, arc: Element) -> tuple[Element, Arc]:
        """An arc's transition, and what the arc does there."""
        source = self._node(arc.get("source"), arc)
        target = self._node(arc.get("target"), arc)
        if source.tag == target.tag:
            raise FormatError(f"{called(arc)} joins two {source.tag}s")
        kind = special_kind(arc)
        weight = self._tokens.weight(arc)
        if kind == "inhibitor" and not weight:  # to some editors it always blocks, to some never
            raise unread(arc, "the type 'inhibitor' with the weight 0")
        if source.tag == "place":
            return target, Arc(kind or "input", self._places[source], weight)
        # Editors draw a reset arc either way round, but SNAKES's flush gives tokens this way.
        if kind not in (None, "reset") or arc.find("inscription/flush") is not None:
            raise unread(arc, f"the type {brief(kind)} with a transition as its source")
        return source, Arc(kind or "output", self._places[target], weight)

    def _capacities(self) -> dict[str, int]:
        """A capacity of 0 is none, as in PIPE."""
        capacities = {place: most for place, most in self._of_places("capacity").items() if most}
        for place, most in capacities.items():
            if self.start[place] > most:
                raise FormatError(
                    f"the place {brief(place)} starts with {self.start[place]:,} tokens, "
                    f"which is more than its capacity of {most:,}"
                )
        return capacities

    def final_markings(self) -> Iterator[Marking]:
        """As ProM and pm4py write them. An empty one means that none was set."""
        markings = list(map(self._final_marking, self._net.iterfind("finalmarkings/marking")))
        markings.append(self._of_places("finalMarking"))
        return (marking for marking in markings if any(marking.values()))

    def _final_marking(self, listed: Element) -> Marking:
        marking = dict.fromkeys(self._places.values(), 0)
        for entry in listed.iterfind("place"):
            place = self._node(entry.get("idref"), listed)
            if place not in self._places:
                raise FormatError(f"a final marking has tokens on {called(place)}")
            marking[self._places[place]] = self._tokens.number(
                text_of(entry), place, "final marking"
            )
        return marking


def _id(node: Element) -> str:
    if not (name := node.get("id")):
        raise FormatError(f"a {node.tag} has no id")
    return name
