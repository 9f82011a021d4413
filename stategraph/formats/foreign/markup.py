"""A label as it reads in the picture: without HTML, a record's markup or DOT's escapes."""

import html
import re
from collections.abc import Mapping

from stategraph.formats.foreign.dot_syntax import Markup

_UNSEEN = re.compile(r"<!--.*?(-->|\Z)|<head>.*?(</head>|\Z)", re.DOTALL | re.IGNORECASE)
_TAG = re.compile(r"<[^<>]*>")
_LINE_BREAK = re.compile(r"<br[^<>]*>|</(tr|p|div|li|h[1-6])\s*>", re.IGNORECASE)
_CELL_END = re.compile(r"</t[dh]\s*>", re.IGNORECASE)

_ESCAPE = re.compile(r"\\(.)|&#?\w{1,8};", re.DOTALL)
_LINE_ENDS = dict.fromkeys("nlr", "\n")
_OTHER_BACKSLASH = re.compile(r"\\(?![nlr])")
_PORT = re.compile(r"(\\.)|<(?:\\.|[^\\<>])*+>", re.DOTALL)
_FIELD = re.compile(r"(?:\\.|[^{|}])+", re.DOTALL)


def html_text(markup: str) -> str:
    r"""A line for each line, paragraph or row.

    >>> html_text("<table><tr><td>a</td><td>b &amp; c</td></tr><tr><td>d</td></tr></table>")
    'a b & c\nd'
    """
    spaced = _CELL_END.sub(" ", _LINE_BREAK.sub("\0", _UNSEEN.sub("", markup)))
    lines = (" ".join(line.split()) for line in _TAG.sub("", spaced).split("\0"))
    return html.unescape("\n".join(lines)).strip()


def label_text(label: str, names: Mapping[str, str]) -> str:
    r"""A label in DOT. `names` says what \N and the like stand for."""
    if isinstance(label, Markup):
        return html_text(label)

    def meaning(escape: re.Match[str]) -> str:
        if letter := escape[1]:
            return _LINE_ENDS.get(letter) or names.get(letter, letter)
        return html.unescape(escape[0])

    return _ESCAPE.sub(meaning, label).strip()


def record_text(label: str, names: Mapping[str, str]) -> str:
    """The label of a node with ``shape=record``, with a line for each field that is not blank.

    >>> record_text("{<top> Idle|{x = 0| |y = 1}}", {}).splitlines()
    ['Idle', 'x = 0', 'y = 1']
    """
    if isinstance(label, Markup):
        texts = [html_text(field) for field in _FIELD.findall(label)]
    else:
        fields = _FIELD.findall(_PORT.sub(r"\1", label))
        texts = [label_text(field, names) for field in fields]
    return "\n".join(filter(None, texts))


def shown_name(node: str) -> str:
    r"""A node's id as its label. One with a backslash that breaks no line, as in C:\bin, stays."""
    if _ESCAPE.search(node) and not _OTHER_BACKSLASH.search(node):
        return label_text(str(node), {})
    return node
