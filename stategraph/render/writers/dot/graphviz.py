"""Runs Graphviz in a child process, because it can crash and cannot be interrupted."""

import html
import math
import os
import re
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Literal

from stategraph.dependencies import require
from stategraph.errors import Hint, RenderError
from stategraph.render.style.fonts import MONO, SANS, font_folder
from stategraph.render.writers.dot.embedding import EmbeddedImages

ImageFormat = Literal["svg", "png", "pdf"]

TIME_LIMIT = 60.0
_WORKER = Path(__file__).with_name("worker.py")
_ADVICE = Hint(
    "Try layout='force', view='layers', or around= a state",
    "Try --layout force, --view layers, or --around a state",
)


def render(dot: str, kind: Literal[ImageFormat, "json0"], seconds: float = TIME_LIMIT) -> bytes:
    """The picture of some DOT, or with ``"json0"`` the places in it."""
    seconds = min(seconds, 1e6)  # neither `subprocess` nor the worker's alarm takes infinity
    pygraphviz = require("pygraphviz", "drawing with Graphviz", RenderError)
    # The worker is isolated from this process's path, so it is told where pygraphviz is.
    libraries = str(Path(pygraphviz.origin or "").parent.parent)
    # On macOS, Graphviz asks Core Text for a font by one name. A list would give Helvetica.
    font_lists = (SANS, MONO) if sys.platform == "darwin" else ()
    for names in font_lists:
        dot = dot.replace(f'="{names}"', f'="{_first(names)}"')
    with tempfile.TemporaryDirectory(prefix="stategraph-") as folder:
        picture = Path(folder, f"picture.{kind}")
        images = EmbeddedImages(dot, kind, Path(folder))
        variables = os.environ | _configure_fonts(Path(folder, "fonts.conf"))
        arguments = [libraries, kind, str(picture), str(math.ceil(seconds) + 5), str(font_folder())]
        try:  # on Ctrl-C too, `run` kills the child
            child = subprocess.run(
                [sys.executable, "-I", str(_WORKER), *arguments],
                input=images.dot.encode(),
                capture_output=True,
                timeout=seconds,
                env=variables,
            )
        except subprocess.TimeoutExpired:
            raise RenderError(
                f"the layout took more than {seconds:g} s. ",
                _ADVICE,
                "; or give it longer with ",
                Hint("diagram.save(path, timeout=...)", "--timeout"),
            ) from None
        except OSError as error:
            raise RenderError(f"cannot start Python to run Graphviz: {error}") from error
        messages = child.stderr.decode(errors="replace").strip()
        # Graphviz reports a bad label only here, and leaves the label out.
        errors = re.findall(r"\bError: (.*)", messages)
        if child.returncode or errors or not picture.exists():
            cause = (errors or messages.splitlines()[-1:] or ["it crashed"])[0]
            raise RenderError(f"Graphviz failed (status {child.returncode}): {cause}. ", _ADVICE)
        content = picture.read_bytes()
    if kind == "svg":
        content = images.into(content)
        for names in font_lists:  # its reader may lack the first font
            content = content.replace(f'="{_first(names)}"'.encode(), f'="{names}"'.encode())
    return content


def _first(font_names: str) -> str:
    return font_names.partition(",")[0]


def _configure_fonts(file: Path) -> dict[str, str]:
    """Give Fontconfig the system's fonts, which may be none, and those that come with matplotlib.

    Return the environment variables that make Graphviz read this file. macOS has no Fontconfig,
    so there the worker registers the fonts.
    """
    variables = {"FONTCONFIG_FILE": str(file)}
    if sys.platform == "win32":
        variables["PANGOCAIRO_BACKEND"] = "fontconfig"  # or else Pango sees only installed fonts
        system = (
            "<dir>WINDOWSFONTDIR</dir><dir>WINDOWSUSERFONTDIR</dir>"
            "<cachedir>LOCAL_APPDATA_FONTCONFIG_CACHE</cachedir>"
        )
    else:
        settings = os.environ.get("FONTCONFIG_FILE") or "/etc/fonts/fonts.conf"
        system = (
            f'<include ignore_missing="yes">{html.escape(settings)}</include>'
            '<cachedir prefix="xdg">fontconfig</cachedir>'
        )
    own = f"<dir>{html.escape(str(font_folder()))}</dir>"
    file.write_text(f"<fontconfig>{system}{own}</fontconfig>", encoding="utf-8")
    return variables
