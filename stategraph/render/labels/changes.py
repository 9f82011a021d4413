"""What a move changed, from one state of a path to the next."""

import re
from difflib import SequenceMatcher
from itertools import groupby
from operator import itemgetter

Run = tuple[str, bool]
"""Some text, and whether it is marked."""


def changed_runs(before: str, after: str, *, by_letter: bool) -> list[list[Run]]:
    """The lines of `after`, with what differs from `before` marked.

    Texts of one length are compared letter by letter if `by_letter` says so, or if they are one
    word. Others are compared word by word. If nothing of `before` is left, nothing is marked.
    """
    tokens = re.findall(r"\w+|\W", after)
    if len(before) == len(after) and (by_letter or len(tokens) == 1):
        tokens = list(after)
        marks = [old != new for old, new in zip(before, after, strict=True)]
        is_telling = not all(marks)
    else:
        marks = _changed_words(before, after, tokens)
        # A name of one or two words changes as a whole.
        is_telling = not all(marks) and len(re.findall(r"\W", after)) > 1
    lines: list[list[Run]] = [[]]
    for mark, run in groupby(zip(tokens, marks, strict=True), itemgetter(1)):
        for number, text in enumerate("".join(token for token, _ in run).split("\n")):
            if number:
                lines.append([])
            if text:
                lines[-1].append((text, mark and is_telling))
    return lines


def _changed_words(before: str, after: str, new: list[str]) -> list[bool]:
    """Marks each of the words and signs of `after`, which are `new`."""
    old = re.findall(r"\w+|\W", before)
    if re.sub(r"\w+", "x", before) == re.sub(r"\w+", "x", after):  # the same signs
        marks = [a != b for a, b in zip(old, new, strict=True)]
    else:
        marks = [True] * len(new)
        for _, first, size in SequenceMatcher(None, old, new, autojunk=False).get_matching_blocks():
            marks[first : first + size] = [False] * size
    # The brackets around a word may have shifted, which is no change.
    return [mark and token not in " ,()|" for mark, token in zip(marks, new, strict=True)]
