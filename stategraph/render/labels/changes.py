"""What a move changed, from one state of a path to the next."""

import re
from difflib import SequenceMatcher
from itertools import groupby

Run = tuple[str, bool]
"""Some text, and whether it is marked."""


def changed_runs(before: str, after: str, *, by_letter: bool) -> list[list[Run]]:
    """The lines of `after`. If nothing of `before` is left, nothing is marked."""
    old, new = (re.findall(r"\w+|\W", text) for text in (before, after))
    by_letter = len(before) == len(after) and (by_letter or len(new) == 1)
    if by_letter:
        old = list(before)
        new = list(after)
    if by_letter or re.sub(r"\w+", "x", before) == re.sub(r"\w+", "x", after):
        marks = [a != b for a, b in zip(old, new, strict=True)]
    else:
        marks = [True] * len(new)
        for _, first, size in SequenceMatcher(None, old, new, autojunk=False).get_matching_blocks():
            marks[first : first + size] = [False] * size
    if not by_letter:  # the brackets around a word may have shifted
        marks = [mark and token not in " ,()|" for mark, token in zip(marks, new, strict=True)]
    is_kept = not all(marks) and (by_letter or len(re.findall(r"\W", after)) > 1)
    lines: list[list[Run]] = [[]]
    for (mark, ends), run in groupby(zip(new, marks, strict=True), lambda x: (x[1], x[0] == "\n")):
        text = "".join(token for token, _ in run)
        if ends:
            lines += [[] for _ in text]
        else:
            lines[-1].append((text, mark and is_kept))
    return lines
