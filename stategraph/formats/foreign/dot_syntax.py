"""The DOT language: from text to nodes and edges, in the order of the file.

The order of edges decides a search's ties. Graphviz's own parser forgets it, and reports faults
only on the process's stderr; pydot's takes minutes for 100,000 edges.
"""

import itertools
import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass, field
from typing import NamedTuple, TypeAlias

from stategraph.errors import FormatError
from stategraph.formats.reading import MOST_NESTING, TOO_DEEP
from stategraph.model.text import brief
from stategraph.resources import DEFAULT_LIMIT

_TOKEN = re.compile(
    r"""(?: \s+ | //[^\r\n]* | \#[^\r\n]* | /\*.*?\*/ )*+
    (?: (?P<mark> -> | -- | [{}\[\];,=:+] )
      | (?P<word> -[\d.]+ | (?: [\w.]+ | [^\x00-\x7f] )++ )
      | " (?P<quoted> (?: [^"\\]++ | \\. )*+ ) "
      | (?P<html> < )
      | (?P<end> \Z )
      | (?P<stray> . ) )""",
    re.VERBOSE | re.DOTALL,
)
_KEYWORDS = {"strict", "graph", "digraph", "subgraph", "node", "edge"}
_UNQUOTE = re.compile(r'\\(?:(")|\r?\n)|(\\\\)')
_BRACKET = re.compile("[<>]")
_NAMES = "word", "quoted", "html"

_Defaults: TypeAlias = dict[str, dict[str, str]]
"""The attributes that a new graph, node and edge begin with."""


class Markup(str):
    """A string that stood in angle brackets."""


class DotEdge(NamedTuple):
    tail: str
    head: str
    attributes: dict[str, str]
    written: dict[str, str]
    """Those of its attributes that its own statement gives, and not a default."""


@dataclass
class _Subgraph:
    """A graph or a subgraph. One that is opened again by its name still has all this."""

    defaults: _Defaults = field(default_factory=dict)
    members: dict[str, None] = field(default_factory=dict)
    named: dict[str, "_Subgraph"] = field(default_factory=dict)


class DotGraph(NamedTuple):
    name: str
    strict: bool
    directed: bool
    attributes: dict[str, str]
    nodes: dict[str, dict[str, str]]
    edges: list[DotEdge]
    subgraphs: dict[str, dict[str, None]]
    """The nodes of each subgraph that has a name."""

    @property
    def arrow(self) -> str:
        return "->" if self.directed else "--"

    def distinct_edges(self) -> list[DotEdge]:
        """An edge written again, with its key or in a strict graph, only gains attributes."""
        edges: dict[object, DotEdge] = {}
        for place, edge in enumerate(self.edges):
            key = edge.written.get("key")
            if key is None and not self.strict:
                edges[place] = edge
                continue
            ends = edge[:2] if self.directed else frozenset(edge[:2])
            identity = ends if self.strict else (ends, key)
            first = edges.setdefault(identity, edge)
            if key in (None, first.written.get("key")):
                edges[identity] = first._replace(attributes=first.attributes | edge.written)
        return list(edges.values())


def parse_dot(text: str) -> DotGraph:
    """The one graph in a text; a `FormatError` names the line of a fault.

    >>> parse_dot('digraph { a -> {b c} [label="go"] }').edges[1][:3]
    ('a', 'c', {'label': 'go'})
    """
    return _Parser(text).graph()


def _tokens(text: str) -> Iterator[tuple[str, str, int]]:
    """The kind, the value and the place of each token. Marks and keywords are their own kind."""
    place = 0
    while match := _TOKEN.match(text, place):
        kind = str(match.lastgroup)
        place = match.end()
        value = match[kind]
        start = match.start(kind)
        if kind == "mark" or (kind == "word" and value.lower() in _KEYWORDS):
            kind = value.lower()
        elif kind == "quoted" and "\\" in value:
            value = _UNQUOTE.sub(r"\1\2", value)
        elif kind == "html":
            place = _end_of_markup(text, start)
            if place:
                value = Markup(text[start + 1 : place - 1])
            else:
                kind = "stray"
        yield kind, value, start


def _end_of_markup(text: str, start: int) -> int:
    """The place after the bracket that closes the one at `start`, or 0 if none does."""
    depth = 0
    for bracket in _BRACKET.finditer(text, start):
        depth += 1 if bracket[0] == "<" else -1
        if not depth:
            return bracket.end()
    return 0


class _Parser:
    """Recursive descent. `kind`, `value` and `place` are those of the next token."""

    def __init__(self, text: str) -> None:
        self.text = text
        self._tokens = _tokens(text)
        self.kind, self.value, self.place = next(self._tokens)
        strict = self.take("strict")
        directed = self.kind == "digraph"
        if not self.take("graph", "digraph"):
            raise self.fault("'digraph' or 'graph', with which DOT begins")
        name = self.name() if self.kind in _NAMES else ""
        self.dot = DotGraph(name, strict, directed, attributes={}, nodes={}, edges=[], subgraphs={})

    def take(self, *kinds: str) -> bool:
        """Move on if the next token is of one of these kinds."""
        if self.kind not in kinds:
            return False
        self.kind, self.value, self.place = next(self._tokens)
        return True

    def fault(self, expected: str) -> FormatError:
        line = self.text.count("\n", 0, self.place) + 1
        if self.kind == "end" or (self.kind == "stray" and self.value in '"<'):
            return FormatError(f"line {line}: it is cut off, or a quote or a bracket is not closed")
        return FormatError(f"line {line}: expected {expected}, not {brief(self.value)}")

    def need(self, kind: str) -> None:
        if not self.take(kind):
            raise self.fault(repr(kind))

    def name(self) -> str:
        parts = [self.value]
        if not self.take(*_NAMES):
            raise self.fault("a name (put an unusual one in quotes)")
        while self.take("+"):
            parts.append(self.value)
            self.need("quoted")
        return parts[0] if len(parts) == 1 else "".join(parts)  # joining would lose a Markup

    def graph(self) -> DotGraph:
        self.block(_Subgraph(), {"graph": {}, "node": {}, "edge": {}}, 0)
        self.take(";")
        if self.kind != "end":
            raise self.fault("the end of the file after one graph")
        return self.dot

    def block(self, scope: _Subgraph, outer: _Defaults, depth: int) -> None:
        """Read statements in braces."""
        if depth > MOST_NESTING:
            raise FormatError(TOO_DEEP)
        self.need("{")
        defaults = {kind: outer[kind] | scope.defaults.get(kind, {}) for kind in outer}
        while not self.take("}"):
            kind = self.kind
            if self.take(*defaults):
                scope.defaults.setdefault(kind, {}).update(self.attributes())
                defaults[kind] = outer[kind] | scope.defaults[kind]
            elif not self.take(";"):
                self.statement(scope, defaults, depth)

    def statement(self, scope: _Subgraph, defaults: _Defaults, depth: int) -> None:
        """Read ``name = value``, or one or more groups with arrows between them."""
        is_subgraph = self.kind in ("subgraph", "{")
        first = None if is_subgraph else self.name()
        if first is not None and self.take("="):
            value = self.name()
            if depth == 0:
                self.dot.attributes[first] = value
            return
        groups = [self.group(scope, defaults, depth, first)]
        arrow = self.dot.arrow
        while self.take(arrow):
            groups.append(self.group(scope, defaults, depth))
        if self.kind in ("->", "--"):
            raise self.fault(f"{arrow!r} in a {'digraph' if self.dot.directed else 'graph'}")
        attributes = self.attributes()
        scope.members.update(dict.fromkeys(itertools.chain(*groups)))
        if len(groups) == 1 and not is_subgraph:
            for node in groups[0]:
                self.dot.nodes[node] |= attributes
        for tails, heads in itertools.pairwise(groups):
            if len(self.dot.edges) + len(tails) * len(heads) > DEFAULT_LIMIT:
                raise FormatError(f"it has more than {DEFAULT_LIMIT:,} edges, the limit for DOT")
            shared = defaults["edge"] | attributes
            self.dot.edges.extend(
                DotEdge(tail, head, shared, attributes) for tail in tails for head in heads
            )

    def group(
        self, scope: _Subgraph, defaults: _Defaults, depth: int, first: str | None = None
    ) -> Collection[str]:
        """One end of an edge: a subgraph, or nodes with commas between them.

        `first` is the first node, if that has been read already.
        """
        if first is None and self.kind in ("subgraph", "{"):
            name = self.name() if self.take("subgraph") and self.kind in _NAMES else None
            inner = _Subgraph() if name is None else scope.named.setdefault(name, _Subgraph())
            self.block(inner, defaults, depth + 1)
            if name is not None:
                self.dot.subgraphs[name] = inner.members
            return inner.members
        nodes = [self.name() if first is None else first]
        while self.kind in (":", ","):
            if self.take(":"):
                self.name()  # a port
            elif self.take(","):
                nodes.append(self.name())
        for node in nodes:
            if node not in self.dot.nodes:
                self.dot.nodes[node] = dict(defaults["node"])
        return nodes

    def attributes(self) -> dict[str, str]:
        found = {}
        while self.take("["):
            while not self.take("]"):
                name = self.name()
                self.need("=")
                found[name] = self.name()
                self.take(",", ";")
        return found
