"""The images that labels carry, as the files that Graphviz wants, and back into its SVG."""

import html
import re
from pathlib import Path

from stategraph.render.labels.markup import EMBEDDED
from stategraph.render.style.images import Image

_WHOLE = b'<image xlink:href="%b"%bxMidYMid meet'
_PIXELS_A_POINT = 6  # which is 432 to the inch


class EmbeddedImages:
    def __init__(self, dot: str, kind: str, folder: Path) -> None:
        """`kind` is the format that Graphviz is to write. The files go into `folder`."""
        self._kind = kind
        self._folder = folder
        self._numbers: dict[tuple[int, str], int] = {}
        self.dot = EMBEDDED.sub(self._as_file, dot)

    def _as_file(self, found: re.Match[str]) -> str:
        key = width, uri = int(found[1]), found[2].replace("\n", "")
        if key not in self._numbers:
            self._numbers[key] = len(self._numbers)
            self._file(key).write_bytes(self._png(uri, width))
        return f'<img scale="both" src="{html.escape(self._file(key).as_posix())}"/>'

    def _file(self, key: tuple[int, str]) -> Path:
        return self._folder / f"embedded{self._numbers[key]}.png"

    def _png(self, uri: str, width: int) -> bytes:
        if self._kind in ("png", "pdf"):
            return Image.of_uri(uri).png(_PIXELS_A_POINT * width)
        from PIL import Image as pillow

        # For other formats Graphviz only leaves room, and an SVG then gets the original.
        return Image.of_pixels(pillow.new("1", (1, 1))).data

    def into(self, svg: bytes) -> bytes:
        """Graphviz's SVG, with each image in place of the name of its file."""
        uris = [uri.encode() for _, uri in self._numbers]
        named = rb'<image xlink:href="[^"]*embedded(\d+).png"([^>]*)xMinYMin meet'
        return re.sub(named, lambda x: _WHOLE % (uris[int(x[1])], x[2]), svg) if uris else svg
