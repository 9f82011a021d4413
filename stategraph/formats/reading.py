"""What every reader shares: the limits, and errors that name the file."""

import json
import os
import stat
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from stategraph.errors import FormatError, ModelError, OptionError
from stategraph.files import FileName, decode
from stategraph.model.text import brief
from stategraph.resources import collector_paused, require_memory

MOST_BYTES = 1 << 30
"""The largest file of text that is read."""
MOST_NESTING = 100
"""How deep a state, an attribute or a formula may be."""
TOO_DEEP = f"it is nested more than {MOST_NESTING} levels deep"

_MEMORY_A_BYTE = 20  # Python's objects, for each byte of text


def as_path(name: FileName) -> Path:
    if not isinstance(name, (str, os.PathLike)):
        raise FormatError(f"expected the name of a file, not {brief(name)}")
    return Path(name).expanduser()


@contextmanager
def reading(name: FileName) -> Iterator[Path]:
    """Give the path of a file that has something in it. Errors inside come to name the file."""
    path = as_path(name)
    prefix = f"cannot read {os.fspath(name)}"
    try:
        status = path.stat()
        if not stat.S_ISREG(status.st_mode):
            raise FormatError("it is a folder" if path.is_dir() else "it is not a plain file")
        if not status.st_size:
            raise FormatError("the file is empty")
        with collector_paused():
            yield path
    except OptionError as error:
        raise OptionError(f"{prefix}: ", *error.parts) from None
    except (FormatError, ModelError) as error:
        raise FormatError(f"{prefix}: ", *error.parts) from error.__cause__
    except OSError as error:
        raise FormatError(f"{prefix}: {error.strerror or error}") from error
    except RecursionError:
        raise FormatError(f"{prefix}: {TOO_DEEP}") from None


def check_size(size: int) -> None:
    """Refuse a text file of too many bytes, whether it is being read or written."""
    if size > MOST_BYTES:
        raise FormatError(
            f"it takes {size:,} bytes, and the limit for text is {MOST_BYTES:,}; "
            "use .npz for large graphs"
        )


def read_bytes(path: Path) -> bytes:
    size = path.stat().st_size
    check_size(size)
    require_memory(_MEMORY_A_BYTE * size, f"reading {path}", "use .npz for large graphs")
    return path.read_bytes()


def read_text(path: Path) -> str:
    text = decode(read_bytes(path))
    if not text or text.isspace():
        raise FormatError("the file is empty")
    return text


def parse_json(text: str | bytes) -> Any:
    """Nothing is known of the result's shape, so take it apart within `damage`."""
    try:
        return json.loads(text)
    except json.JSONDecodeError as error:
        is_cut_off = error.pos >= len(error.doc.rstrip()) or error.msg.startswith("Unterminated")
        fault = "it is cut off" if is_cut_off else "it is not JSON"
        raise FormatError(f"{fault}: {error}") from None
    except ValueError as error:
        raise FormatError(f"it is not JSON: {error}") from None


@contextmanager
def damage(fault: str) -> Iterator[None]:
    """Turn what a parser raises on data that it did not expect into a `FormatError`."""
    try:
        yield
    except OptionError:  # it is a ValueError too
        raise
    except KeyError as error:
        raise FormatError(f"{fault}: {error} is missing or unknown") from error
    except (ArithmeticError, AttributeError, IndexError, TypeError, ValueError) as error:
        raise FormatError(f"{fault}: {error}") from error
