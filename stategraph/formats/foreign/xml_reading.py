"""What the readers of XML share: the document, and typed values."""

from collections.abc import Callable
from pathlib import Path
from xml.etree.ElementTree import Element, ParseError, fromstring

from stategraph.errors import FormatError
from stategraph.formats.reading import read_bytes
from stategraph.formats.state_names import unescape

_TRUTH = {"true": True, "1": True, "false": False, "0": False}
_TYPES: dict[str, Callable[[str], object]] = {
    "boolean": lambda text: _TRUTH[text.strip().lower()],
    **dict.fromkeys(["byte", "short", "int", "integer", "long", "biginteger"], int),
    **dict.fromkeys(["float", "double", "bigdecimal"], float),
}


def read_root(path: Path) -> Element:
    """Tags lose their namespaces, which vary by version."""
    try:
        root = fromstring(read_bytes(path).lstrip())
    except (ParseError, LookupError, ValueError) as error:  # the last two for an encoding
        raise FormatError(f"it is cut off, or is not XML: {error}") from None
    tags: dict[str, str] = {}  # so that all elements of a kind share one string
    for element in root.iter():
        tag = element.tag
        element.tag = tags.get(tag) or tags.setdefault(tag, tag.rpartition("}")[2])
    return root


def only_part(root: Element, kind: str, part: str) -> Element:
    """The one `part` in a document of this `kind`."""
    graphs = root.findall(part) if root.tag == kind.lower() else []
    if not graphs:
        raise FormatError(f"it is not {kind}, which has a <{part}> within <{kind.lower()}>")
    if len(graphs) > 1:
        raise FormatError(f"it holds {len(graphs)} {part}s; give each a file of its own")
    return graphs[0]


def ends_of(edge: Element) -> tuple[str, str]:
    return unescape(edge.attrib["source"]), unescape(edge.attrib["target"])


def typed(text: str, kind: str) -> object:
    """A value of its declared type. It stays text if it is none, or if Python has no such type.

    >>> typed("7", "short"), typed("n/a", "double"), typed("[1, 2]", "listinteger")
    (7, 'n/a', '[1, 2]')
    """
    try:
        return _TYPES.get(kind, unescape)(text)
    except (KeyError, ValueError):
        return text
