"""Which of the lines between a collection's levels are their titles, and which are notes."""

import re
from itertools import groupby
from typing import NamedTuple

_TITLE = re.compile(r"title\s*:\s*(.*)", re.I)
_FIELD = re.compile(
    r"(author|comment|date|copyright|e-?mail|url|solution|best)[\w /()-]*:|::|"
    r"(title|collection|set|description|notes?|homepage|website|difficulty|game|time|solver"
    r"|optimizer|moves|pushes|boxorder|goalorder)\s*:",
    re.I,
)
_MOVES = re.compile(r"(?=.*[lurd][LURD]|\S{12})[lurdLURD\d\s()\[\]*]+$")
_NUMBER = re.compile(r"(?:level|maze)? ?#?\d+\.?$", re.I)
_NUMBERED = re.compile(r"""^((?:level )?\d+)(?:[.:] +| +- +| +(?=['"]))""", re.I)

TextLines = list[str]


class LevelNames(NamedTuple):
    title: list[str]
    """The parts of the title, such as a number and a name."""
    hints: list[str]
    """Lines that are too doubtful to show, but by which the level may be asked for."""


def parts(*names: str) -> list[str]:
    """``2. Hall`` is ``2`` and ``Hall``."""
    found = (part.strip().strip("'\"") for name in names for part in _NUMBERED.split(name))
    return [part for part in dict.fromkeys(found) if part]


def names_between(gaps: list[TextLines]) -> list[LevelNames]:
    """The names of each level, from the lines before each and after the last.

    Some collections put a title above its level and some below. The two ends show which,
    unless there is a banner or saved moves: the ``.sok`` format puts its titles above.
    """
    gaps = [[line.strip().strip(";#").strip() for line in gap] for gap in gaps]
    paragraphs = [[list(run) for filled, run in groupby(gap, bool) if filled] for gap in gaps]
    hanging = [bool(gap and gap[0]) and (not gap[-1] or gap is gaps[-1]) for gap in gaps]
    standing = [bool(gap and gap[-1]) for gap in gaps[:-1]]

    fields = [_titles(gap) for gap in gaps]
    if fields[-1] or any(hanging[n] and _titles(paragraphs[n][0]) for n in range(1, len(gaps))):
        titles = [found[:1] for found in fields[1:]]
    else:
        titles = [found[-1:] for found in fields[:-1]]
        is_near = fields[0] and _titles(paragraphs[0][-1]) and (standing[0] or len(titles) == 1)
        if not (is_near or any(titles[1:])):
            titles[0] = []  # it is the collection's

    captions = [[lines for lines in found if _free(lines)] for found in paragraphs]
    all_hang = all(hanging[1:]) and all(len(found) == 1 for found in captions[1:])
    any_stands = any(up and "" in gap for up, gap in zip(standing[1:], gaps[1:], strict=False))
    is_sok = any(x.startswith("::") or _MOVES.match(x) for gap in gaps for x in gap)
    if captions[-1] and (all_hang or not (captions[0] or any_stands or is_sok)):
        found = [_caption(near, above=False) for near in paragraphs[1:]]
    else:
        pairs = zip(paragraphs, standing, strict=False)
        found = [_caption(near[::-1], above=touches) for near, touches in pairs]
    return [LevelNames(parts(*a, *b.title), b.hints) for a, b in zip(titles, found, strict=True)]


def _titles(lines: TextLines) -> TextLines:
    return [found[1] for line in lines if (found := _TITLE.match(line))]


def _free(lines: TextLines) -> TextLines:
    """Without saved moves, and fields such as ``Author: ...``."""
    return [line for line in lines if not (_FIELD.match(line) or _MOVES.match(line))]


def _caption(paragraphs: list[TextLines], *, above: bool) -> LevelNames:
    """A title is a line by itself, or a number. Several lines of text are notes.

    The level's nearest paragraph is first. It may stand right `above` the level.
    """
    paragraph = next(filter(_free, paragraphs), [])
    lines = _free(paragraph)
    hints = lines if len(lines) <= 2 else []
    numbers = [n for n, line in enumerate(lines) if _NUMBER.match(line) or _NUMBERED.match(line)]
    if len(numbers) == 1:
        number, *rest = lines[numbers[0] :]
        is_name = len(rest) == 1 and (rest[0][0] in "'\"" or len(rest[0].split()) <= 4)
        return LevelNames([number, *rest] if is_name else [number], hints)
    if len(lines) != 1 or paragraph is not paragraphs[0]:
        return LevelNames([], hints)
    # A line after a field may be the rest of that field, and one before moves is their title.
    leads = paragraph[0] == lines[0] and not any(map(_MOVES.match, paragraph))
    return LevelNames(lines if leads or (above and paragraph[-1] == lines[0]) else [], hints)
