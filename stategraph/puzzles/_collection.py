"""The levels of a Sokoban collection, in XSB text or in the XML of ``.slc`` files."""

import difflib
import os
import re
from dataclasses import dataclass, field
from itertools import groupby
from pathlib import Path
from xml.parsers import expat

from stategraph import FormatError
from stategraph.errors import OptionError
from stategraph.files import decode
from stategraph.puzzles._titles import names_between, parts

MOST_BYTES = 20_000_000
_WORD = re.compile(r"[^\W\d_pPbB]\w*[^\W\d_]|^\W*\d+[.:)]?\s*$")
_XML = re.compile(r"[\s\ufeff]*(?=<(\?xml|!--|!DOCTYPE|SokobanLevels))")

Line = tuple[int, str]


@dataclass(frozen=True)
class LevelText:
    """A level as it stands in a collection."""

    source: str
    number: int
    lines: list[Line]
    names: list[str]
    hints: list[str] = field(default_factory=list)

    @property
    def title(self) -> str:
        return " ".join(self.names)

    def fault(self, line: int, what: str) -> FormatError:
        return FormatError(f"{self.source}, line {line} (level {self.number}): {what}")


def find_level(levels: str | os.PathLike[str], level: int | str | None) -> LevelText:
    """The level with this title, else with this place in the collection."""
    if isinstance(level, bool) or not isinstance(level, (int, float, str, type(None))):
        raise OptionError(f"level must be a number or a title, not {level!r}")
    source, text = _read(levels)
    entries = (_xml_entries if _XML.match(text) else _entries)(source, text)
    if not entries:
        raise FormatError(f"{source} holds no Sokoban level; a level has rows such as #@$.#")
    if level is None:
        return entries[0]
    wanted = _folded(str(level))
    titled = [entry for entry in entries if wanted in map(_folded, [*entry.names, entry.title])]
    if not (titled or wanted.isdecimal()):
        titled = [entry for entry in entries if wanted in map(_folded, entry.hints)]
    if len(titled) == 1:
        return titled[0]
    if wanted.isdecimal() and 1 <= int(wanted) <= len(entries):
        return entries[int(wanted) - 1]
    if titled:
        places = ", ".join(str(entry.number) for entry in titled[:10])
        raise OptionError(f"levels {places} of {source} are all {level!r}; give a number")
    names = {_folded(name): name for entry in entries for name in entry.names}
    close = [] if wanted.isdecimal() else difflib.get_close_matches(wanted, names, n=1)
    hint = f"did you mean {names[close[0]]!r}?" if close else f"they run from 1 to {len(entries)}"
    raise OptionError(f"{level!r} is not among the levels of {source}; {hint}")


def _folded(name: str) -> str:
    """The same for all ways to write a title: ``Level 07`` is ``7``."""
    name = " ".join(re.sub(r"['\"]", "", name.casefold()).split())
    return re.sub(r"^(?:level|maze)? ?#?0*(\d+)\.?$", r"\1", name)


def _read(levels: object) -> tuple[str, str]:
    """What to call the collection in a message, and its text."""
    if not isinstance(levels, (str, os.PathLike)):
        raise OptionError(f"levels must be XSB text or a file's path, not {levels!r}")
    if isinstance(levels, str) and re.search(r"[\r\n]|##|#.*\|", levels):
        return "the text", levels
    source = os.fspath(levels)
    try:
        with Path(source).expanduser().open("rb") as file:
            data = file.read(MOST_BYTES + 1)
        if len(data) > MOST_BYTES:
            raise FormatError(f"it has more than {MOST_BYTES:,} bytes; split it")
        return source, decode(data)
    except OSError as error:
        raise FormatError(f"cannot read {source!r}: {error.strerror}") from error
    except FormatError as error:
        raise FormatError(f"cannot read {source!r}: {error}") from None


def _xml_entries(source: str, text: str) -> list[LevelText]:
    """Each ``<Level Id="title">`` holds an ``<L>`` for each row."""
    entries: list[LevelText] = []
    pieces: list[str] = []
    parser = expat.ParserCreate()
    skipped = text[: text.index("<")].count("\n")

    def begin(tag: str, attributes: dict[str, str]) -> None:
        pieces.clear()
        if tag == "Level":
            entries.append(LevelText(source, len(entries) + 1, [], parts(attributes.get("Id", ""))))

    def end(tag: str) -> None:
        line = skipped + parser.CurrentLineNumber
        if tag == "L" and entries:
            entries[-1].lines.append((line, "".join(pieces)))
        elif tag == "Level":
            rows = entries[-1].lines
            drawn = [n for n, (_, row) in enumerate(rows) if row.strip()]
            rows[:] = rows[drawn[0] : drawn[-1] + 1] if drawn else [(line, "")]

    parser.StartElementHandler = begin
    parser.EndElementHandler = end
    parser.CharacterDataHandler = pieces.append
    try:
        parser.Parse(text[text.index("<") :], True)
    except expat.ExpatError as error:
        what = f"it is cut off, or is not XML: {expat.ErrorString(error.code)}"
        raise FormatError(f"{source}, line {skipped + error.lineno}: {what}") from None
    return entries


def _entries(source: str, text: str) -> list[LevelText]:
    boards: list[list[Line]] = []
    gaps: list[list[str]] = [[]]  # the lines before each level, and after the last
    for drawn, run in groupby(_lines(text), lambda line: _may_be_row(line[1])):
        lines = list(run)
        rows = [n for n, (_, line) in enumerate(lines) if drawn and not _is_prose(line)]
        if any(re.search(r"[@+$*.pPbB]", lines[n][1]) for n in rows):
            gaps[-1] += [line for _, line in lines[: rows[0]]]
            gaps.append([line for _, line in lines[rows[-1] + 1 :]])
            board = [(number, line.split(";")[0]) for number, line in lines[rows[0] : rows[-1] + 1]]
            boards.append(board)
        else:
            gaps[-1] += [line for _, line in lines]
    named = zip(boards, names_between(gaps) if boards else [], strict=True)
    return [LevelText(source, n, board, *names) for n, (board, names) in enumerate(named, 1)]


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
    """Generous, so that a typo in a row is reported and does not cut its level in two."""
    line = re.split(";|::", line)[0].strip()
    walled = len(line) > 1 and line[0] == line[-1] == "#"
    return walled or ("#" in line and not _is_prose(line))
