"""Writing a file whole or not at all."""

import os
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from stategraph.errors import StateGraphError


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
