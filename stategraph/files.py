"""Decoding a file's text, and writing a file whole or not at all."""

import math
import os
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from stategraph.errors import FormatError, StateGraphError

_ENCODINGS = ["utf_8", "utf_16", "cp1252"]


def decode(data: bytes) -> str:
    """The text of a file in UTF-8, UTF-16 or Windows-1252.

    >>> decode("Köln".encode("cp1252")), decode("½".encode("utf-8-sig"))
    ('Köln', '½')
    """
    from charset_normalizer import from_bytes

    # Its own ranking prefers what looks like prose, and so takes a short table's "½" for "Â½".
    found = from_bytes(
        data, cp_isolation=_ENCODINGS, threshold=math.inf, preemptive_behaviour=False
    )
    best = min(found, key=lambda match: _ENCODINGS.index(match.encoding), default=None)
    if best is None or "\0" in str(best):
        raise FormatError("it is not text in UTF-8, UTF-16 or Windows-1252; save it as UTF-8")
    return str(best)


@contextmanager
def replacing(path: str | os.PathLike[str], error: type[StateGraphError]) -> Iterator[Path]:
    """Give a scratch path to write, which takes the place of `path` only if all goes well.

    A failure of the file system is raised as `error`.
    """
    target = Path(path).expanduser().resolve()  # write through a link, not over it
    try:
        with tempfile.TemporaryDirectory(dir=target.parent, prefix=".stategraph-") as folder:
            scratch = Path(folder, target.name)
            yield scratch
            if target.exists():
                shutil.copymode(target, scratch)
            scratch.replace(target)
    except OSError as cause:
        reason = cause.strerror if target.parent.is_dir() else f"{target.parent} is not a folder"
        raise error(f"cannot write {os.fspath(path)}: {reason or cause}") from cause
