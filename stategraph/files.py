"""Decoding a file's text, and writing a file whole or not at all."""

import math
import os
import shutil
import stat
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TypeAlias

from stategraph.errors import FormatError, StateGraphError

FileName: TypeAlias = str | os.PathLike[str]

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
def replacing(path: FileName, error: type[StateGraphError]) -> Iterator[Path]:
    """Give a scratch path to write, which takes the place of `path` only if all goes well.

    A new file gets the usual permissions of its folder, and one that is replaced keeps its own.
    A write-protected file is not replaced. That, or a failure of the file system, raises `error`.
    """
    target = Path(os.path.realpath(Path(path).expanduser()))  # write through a link, not over it
    # Not from `tempfile`, whose files and folders are private, and stay so when they are moved.
    scratch = target.parent / f".stategraph-{os.urandom(8).hex()}"
    try:
        scratch.touch(exist_ok=False)
        try:
            if os.path.lexists(target):
                _take_permissions(target, scratch)
            yield scratch
            scratch.replace(target)
        finally:
            scratch.unlink(missing_ok=True)
    except OSError as cause:
        reason = cause.strerror or cause
        # Without permission to look, a folder that is there would seem to be missing.
        if not isinstance(cause, PermissionError) and not os.path.isdir(target.parent):
            reason = f"{target.parent} is not a folder"
        raise error(f"cannot write {os.fspath(path)}: {reason}") from cause


def _take_permissions(target: Path, scratch: Path) -> None:
    """A rename needs only the folder's permission, so the file's own is checked here."""
    status = target.stat()
    if not stat.S_ISREG(status.st_mode):
        raise OSError("it is a folder" if target.is_dir() else "it is not a plain file")
    if not (status.st_mode & 0o222 and os.access(target, os.W_OK)):  # root has access to all
        raise OSError("it is write-protected")
    shutil.copystat(target, scratch)
    if sys.platform != "win32":
        with suppress(OSError):  # a member may set the group, and only root the owner
            os.chown(scratch, -1, status.st_gid)
            os.chown(scratch, status.st_uid, -1)
