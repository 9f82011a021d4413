"""The levels of a Sokoban collection, told apart from its titles and comments."""

import difflib
import os
import re
from dataclasses import dataclass, field
from itertools import groupby
from pathlib import Path

from stategraph import FormatError, ModelError

MOST_CHARACTERS = 20_000_000
_WORD = re.compile(r"[^\W\d_pPbB]\w*[^\W\d_]|^\W*\d+[.:)]?\s*$")
_NOTE = re.compile(r"(author|comment|date|copyright|e-?mail|url|solution|best)[\w /-]*:", re.I)
_TITLE = re.compile(r"title\s*:\s*(.*)", re.I)
_NUMBERED = re.compile(r"""^((?:level )?\d+)(?:[.:] +| +- +| +(?=['"]))""", re.I)

Line = tuple[int, str]


@dataclass
class Entry:
    """A level as it stands in a collection."""

    source: str
    number: int
    lines: list[Line]
    names: list[str] = field(default_factory=list)

    @property
    def title(self) -> str:
        return " ".join(self.names)

    def fault(self, line: int, what: str) -> FormatError:
        return FormatError(f"{self.source}, line {line} (level {self.number}): {what}")


def find_entry(levels: str | os.PathLike[str], level: int | str | None) -> Entry:
    """The level with this title, else with this place in the collection."""
    if isinstance(level, bool) or not isinstance(level, (int, float, str, type(None))):
        raise ModelError(f"level must be a number or a title, not {level!r}")
    entries = _entries(*_read(levels))
    if level is None:
        return entries[0]
    wanted = _folded(str(level))
    titled = [entry for entry in entries if wanted in map(_folded, [*entry.names, entry.title])]
    if len(titled) == 1:
        return titled[0]
    if wanted.isdecimal() and 1 <= int(wanted) <= len(entries):
        return entries[int(wanted) - 1]
    if titled:
        places = ", ".join(str(entry.number) for entry in titled[:10])
        raise ModelError(f"levels {places} of {entries[0].source} are all {level!r}; give a number")
    names = {_folded(name): name for entry in entries for name in entry.names}
    close = [] if wanted.isdecimal() else difflib.get_close_matches(wanted, names, n=1)
    hint = f"did you mean {names[close[0]]!r}?" if close else f"they run from 1 to {len(entries)}"
    raise ModelError(f"{level!r} is not among the levels of {entries[0].source}; {hint}")


def _folded(name: str) -> str:
    """The same for all ways to write a title: ``Level 07`` is ``7``."""
    name = " ".join(re.sub(r"['\"]", "", name.casefold()).split())
    return re.sub(r"^(?:level|maze)? ?#?0*(\d+)\.?$", r"\1", name)


def _read(levels: object) -> tuple[str, str]:
    """What to call the collection in a message, and its text."""
    if not isinstance(levels, (str, os.PathLike)):
        raise ModelError(f"levels must be XSB text or a file's path, not {levels!r}")
    if isinstance(levels, str) and re.search(r"[\r\n]|##|#.*\|", levels):
        return "the text", levels
    source = os.fspath(levels)
    try:
        # Old collections are in Latin-1, but only in their titles and comments.
        with Path(source).expanduser().open(encoding="utf-8-sig", errors="replace") as file:
            text = file.read(MOST_CHARACTERS + 1)
    except OSError as error:
        raise FormatError(f"cannot read {source!r}: {error.strerror}") from error
    if len(text) > MOST_CHARACTERS:
        raise FormatError(f"{source} has more than {MOST_CHARACTERS:,} characters; split it")
    if "\0" in text or text.lstrip().startswith("<?xml"):
        raise FormatError(f"{source} is not plain text in UTF-8; save it as that, in XSB notation")
    return source, text


def _entries(source: str, text: str) -> list[Entry]:
    entries: list[Entry] = []
    gaps: list[list[str]] = [[]]  # the lines before each level, and after the last
    for drawn, run in groupby(_lines(text), lambda line: _may_be_row(line[1])):
        lines = list(run)
        rows = [n for n, (_, line) in enumerate(lines) if drawn and not _is_prose(line)]
        if any(re.search(r"[@+$*.pPbB]", lines[n][1]) for n in rows):
            gaps[-1] += [line for _, line in lines[: rows[0]]]
            gaps.append([line for _, line in lines[rows[-1] + 1 :]])
            board = [(number, line.split(";")[0]) for number, line in lines[rows[0] : rows[-1] + 1]]
            entries.append(Entry(source, len(entries) + 1, board))
        else:
            gaps[-1] += [line for _, line in lines]
    if not entries:
        raise FormatError(f"{source} holds no Sokoban level; a level has rows such as #@$.#")
    _name(entries, [[line.strip().strip(";#").strip() for line in gap] for gap in gaps])
    return entries


def _lines(text: str) -> list[Line]:
    """The numbered lines, without those from ``Comment:`` to ``Comment-End:``."""
    lines: list[Line] = []
    opened = None
    for number, line in enumerate(re.split(r"\r\n?|\n", text.lstrip("\ufeff")), 1):
        if re.match(r"\s*comment\s*:", line, re.I):
            opened = len(lines) + 1
        elif opened and re.match(r"\s*comment[-_ ]end", line, re.I):
            del lines[opened:]
            opened = None
            continue
        lines.append((number, line))
    return lines


def _is_prose(line: str) -> bool:
    return bool(_WORD.search(line.split(";")[0]))


def _may_be_row(line: str) -> bool:
    """Generous, so that a slip in a row is reported and does not cut its level in two."""
    line = line.split(";")[0].strip()
    walled = len(line) > 1 and line[0] == line[-1] == "#"
    return walled or ("#" in line and not _is_prose(line))


def _name(entries: list[Entry], gaps: list[list[str]]) -> None:
    """Some collections put a title above its level and some below. The two ends show which."""
    titles = [[found[1] for line in gap if (found := _TITLE.match(line))] for gap in gaps]
    captions = list(map(_captions, gaps))
    hanging = [bool(gap and gap[0]) and (not gap[-1] or gap is gaps[-1]) for gap in gaps]
    hung = [
        bool(found) and hanging[n] and found[0] in _first(gaps[n]) for n, found in enumerate(titles)
    ]
    titles_follow = bool(titles[-1]) or any(hung[1:])
    captions_follow = bool(captions[-1]) and (
        not captions[0] or (all(hanging[1:]) and all(len(found) == 1 for found in captions[1:]))
    )
    for n, entry in enumerate(entries):
        title = titles[n + 1][:1] if titles_follow else titles[n][-1:]
        caption = captions[n + 1][:1] if captions_follow else captions[n][-1:]
        names = [*title, *(caption[0][-2:] if caption else [])]
        parts = (part.strip("'\"") for name in names for part in _NUMBERED.split(name))
        entry.names = [part for part in dict.fromkeys(parts) if part]


def _first(gap: list[str]) -> str:
    return "\n".join(gap).split("\n\n")[0]


def _captions(gap: list[str]) -> list[list[str]]:
    """The paragraphs of a gap, without lines such as ``Author: ...``."""
    paragraphs = (list(lines) for filled, lines in groupby(gap, bool) if filled)
    kept = (
        [x for x in lines if not _TITLE.match(x) and not _NOTE.match(x)] for lines in paragraphs
    )
    return [lines for lines in kept if lines]
