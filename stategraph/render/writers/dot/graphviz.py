"""Runs Graphviz in a child process, because it can crash and cannot be interrupted."""

import html
import math
import os
import re
import subprocess
import sys
import tempfile
from importlib.metadata import distribution
from pathlib import Path
from typing import Literal

from stategraph.errors import Hint, RenderError
from stategraph.render.style.fonts import font_folder

ImageFormat = Literal["svg", "png", "pdf"]

TIME_LIMIT = 60.0
_WORKER = Path(__file__).with_name("worker.py")
_WAYS_ON = Hint(
    "Try layout='force', view='layers', or around= a state",
    "Try --layout force, --view layers, or --around a state",
)


def render(dot: str, kind: Literal[ImageFormat, "json0"], seconds: float = TIME_LIMIT) -> bytes:
    """The picture of some DOT, or with ``"json0"`` the places in it."""
    seconds = min(seconds, 1e6)
    libraries = str(distribution("pygraphviz").locate_file(""))
    with tempfile.TemporaryDirectory(prefix="stategraph-") as folder:
        picture, fonts = Path(folder, f"picture.{kind}"), Path(folder, "fonts.conf")
        fonts.write_text(_font_settings(), encoding="utf-8")
        arguments = [libraries, kind, str(picture), str(math.ceil(seconds) + 5)]
        try:  # on Ctrl-C too, `run` kills the child
            child = subprocess.run(
                [sys.executable, "-I", str(_WORKER), *arguments],
                input=dot.encode(),
                capture_output=True,
                timeout=seconds,
                env=os.environ | {"FONTCONFIG_FILE": str(fonts)},
            )
        except subprocess.TimeoutExpired:
            raise RenderError(
                f"the layout took more than {seconds:g} s. ",
                _WAYS_ON,
                "; or give it longer with ",
                Hint("diagram.save(path, timeout=...)", "--timeout"),
            ) from None
        except OSError as error:
            raise RenderError(f"cannot start Python to run Graphviz: {error}") from error
        said = child.stderr.decode(errors="replace").strip()
        # Graphviz reports a bad label only here, and leaves the label out.
        errors = re.findall(r"\bError: (.*)", said)
        if child.returncode or errors or not picture.exists():
            cause = (errors or said.splitlines()[-1:] or ["it crashed"])[0]
            raise RenderError(f"Graphviz failed (status {child.returncode}): {cause}. ", _WAYS_ON)
        return picture.read_bytes()


def _font_settings() -> str:
    """The system's fonts, which may be none, and those that come with matplotlib."""
    system = os.environ.get("FONTCONFIG_FILE") or "/etc/fonts/fonts.conf"
    return (
        f'<fontconfig><include ignore_missing="yes">{html.escape(system)}</include>'
        f"<dir>{html.escape(str(font_folder()))}</dir>"
        '<cachedir prefix="xdg">fontconfig</cachedir></fontconfig>'
    )
