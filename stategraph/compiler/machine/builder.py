"""Building the kernels in a child process, while the run goes on in Python.

Numba takes several seconds over them, once after an install. The child may outlast the run, so that
the next one finds them in the cache folder. It has the lowest priority, and prints nothing.
"""

import os
import subprocess
import sys
import threading
import time
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from stategraph.compiler.machine import loading

_LONGEST = 120
"""The seconds after which a claim on a kernel is taken for that of a child which has died."""
_SCRIPT = """
import sys
sys.path[:] = {path!r}
from stategraph.compiler.machine.builder import build
build({kernels!r})
"""


def start_building(kernels: Sequence[Sequence[str]]) -> None:
    """Start a child for some kernels, unless one has been started, or none can be."""
    # In a frozen or an embedding program, the executable is that program.
    is_python = Path(sys.executable or "").name.lower().startswith("python")
    if not is_python or getattr(sys, "frozen", False):
        return
    with suppress(OSError, RuntimeError):  # the second if the user has no home folder
        if claimed := [tuple(kernel) for kernel in kernels if _claims(kernel)]:
            _start(claimed)


def _claim_file(kernel: Sequence[str]) -> Path:
    return loading.place_of(*kernel).with_suffix(".building")


def _claims(kernel: Sequence[str]) -> bool:
    """Whether this process is the one to have a kernel built, of all that share the folder."""
    if loading.is_stored(*kernel):
        return False
    claim = _claim_file(kernel)
    claim.parent.mkdir(parents=True, exist_ok=True)
    try:
        claim.touch(exist_ok=False)
    except FileExistsError:
        if time.time() - claim.stat().st_mtime < _LONGEST:
            return False
        claim.touch()
    return True


def _start(kernels: list[tuple[str, ...]]) -> None:
    script = _SCRIPT.format(path=list(map(str, sys.path)), kernels=kernels)
    nothing = subprocess.DEVNULL
    command = [sys.executable, "-c", script]
    child = subprocess.Popen(
        command, stdin=nothing, stdout=nothing, stderr=nothing, start_new_session=True
    )
    threading.Thread(target=child.wait, name="stategraph builder", daemon=True).start()


def build(kernels: list[tuple[str, ...]]) -> None:
    """What the child does. If it fails, its claims stay, so that no other is started soon."""
    if hasattr(os, "nice"):
        os.nice(19)
    for kernel in kernels:
        loading.kernel(*kernel)
        if loading.is_stored(*kernel):
            _claim_file(kernel).unlink(missing_ok=True)
