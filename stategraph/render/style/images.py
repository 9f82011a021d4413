"""Pictures within a picture, each kept as the bytes of an SVG or a PNG file."""

import base64
import io
import re
import sys
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Literal

from stategraph.caching import cached_property
from stategraph.dependencies import require
from stategraph.errors import RenderError
from stategraph.model import Board
from stategraph.model.shown import Illustration
from stategraph.model.text import brief
from stategraph.render.style.fonts import font_folder

if TYPE_CHECKING:
    from matplotlib.figure import Figure
    from PIL.Image import Image as Pixels

_MOST_PIXELS = 480  # along a side of a state's image, which is printed at most 120 points long
_POINTS_A_PIXEL = 72 / 96
_NAMESPACE = 'xmlns="http://www.w3.org/2000/svg"'


@dataclass(frozen=True)
class Image:
    kind: Literal["svg+xml", "png"]
    data: bytes
    text: str = ""
    """What stands for it where no picture can."""
    magnified: float = 1
    """How many of its pixels span one of the user's image."""

    def __str__(self) -> str:
        return self.text

    @classmethod
    def of_pixels(cls, pixels: "Pixels", text: str = "") -> "Image":
        file = io.BytesIO()
        pixels.save(file, "png")
        return cls("png", file.getvalue(), text)

    @classmethod
    def of_uri(cls, uri: str) -> "Image":
        head, _, data = uri.partition(",")
        return cls("png" if "png" in head else "svg+xml", base64.b64decode(data))

    @property
    def uri(self) -> str:
        """A browser runs no script in an SVG that it is given in this way, and fetches nothing."""
        return f"data:image/{self.kind};base64,{base64.b64encode(self.data).decode()}"

    @cached_property
    def size(self) -> complex:
        """Its own, in points."""
        return _POINTS_A_PIXEL * complex(*self.pixels().size) / self.magnified

    def png(self, width: int | None = None) -> bytes:
        """A PNG is as it is. An SVG is drawn so many pixels wide, by default at its own size."""
        if self.kind == "png":
            return self.data
        require("resvg_py", "drawing an SVG in a picture", RenderError)
        from resvg_py import svg_to_bytes

        try:
            return svg_to_bytes(
                self.data.decode(),
                width=width,
                dpi=96,
                font_dirs=[str(font_folder())],
                font_family="DejaVu Sans",
                sans_serif_family="DejaVu Sans",
                serif_family="DejaVu Serif",
                monospace_family="DejaVu Sans Mono",
            )
        except ValueError as error:
            raise RenderError(f"the SVG for {brief(self.text)} cannot be read: {error}") from error

    def pixels(self, width: int | None = None) -> "Pixels":
        from PIL import Image as pillow

        return pillow.open(io.BytesIO(self.png(width)))


def drawable(shown: str | Board | Illustration) -> str | Board | Image:
    """Call this at once on what `show` gave, since that may draw every state on one figure."""
    if not isinstance(shown, Illustration):
        return shown
    try:
        return _image(shown.source, shown.text) or shown.text
    except Exception as error:  # the user's own object has failed
        cause = f"{type(error).__name__}: {error}"
        fault = f"the picture that show gave for {brief(shown.text)} cannot be drawn"
        raise RenderError(f"{fault}: {cause}") from error


def _image(source: object, text: str) -> Image | None:
    """`None` if the object has no picture of itself after all, which its methods may say."""
    from matplotlib.figure import Figure
    from PIL import Image as pillow

    if isinstance(source, pillow.Image):
        pixels = _resized(source)
        return replace(Image.of_pixels(pixels, text), magnified=pixels.width / source.width)
    if isinstance(source, Figure):
        return Image("svg+xml", _svg_of(source), text)
    if svg := _representation(source, "_repr_svg_"):
        return Image("svg+xml", _standalone(svg), text)
    if png := _representation(source, "_repr_png_"):
        data = base64.b64decode(png) if isinstance(png, str) else png
        return _image(pillow.open(io.BytesIO(data)), text)
    return None


def _representation(source: object, method: str) -> str | bytes | None:
    """As IPython takes it: with or without metadata."""
    found = getattr(source, method, lambda: None)()
    return found[0] if isinstance(found, tuple) else found


def _standalone(svg: str | bytes) -> bytes:
    """A notebook puts SVG into HTML, where it needs no namespace. A file does."""
    text = svg if isinstance(svg, str) else svg.decode()
    return re.sub(
        r"<svg\b(?![^>]*\bxmlns\s*=)", f"<svg {_NAMESPACE}", text.strip(), count=1
    ).encode()


def _resized(pixels: "Pixels") -> "Pixels":
    """A few pixels are cells, and stay sharp. A photograph is shrunk, to keep the file small."""
    from PIL.Image import Resampling

    pixels = pixels.convert("RGBA" if pixels.has_transparency_data else "RGB")
    times = _MOST_PIXELS // max(pixels.size)
    if times > 1:
        return pixels.resize((times * pixels.width, times * pixels.height), Resampling.NEAREST)
    pixels.thumbnail((_MOST_PIXELS, _MOST_PIXELS), Resampling.LANCZOS)
    return pixels


def _svg_of(figure: "Figure") -> bytes:
    import matplotlib

    file = io.BytesIO()
    # Without the salt and with the date, one figure would give other bytes each time.
    with matplotlib.rc_context({"svg.hashsalt": "stategraph", "svg.fonttype": "path"}):
        figure.savefig(
            file, format="svg", bbox_inches="tight", pad_inches=0.03, metadata={"Date": None}
        )
    # pyplot would keep the figure of every state, and a notebook would show them all.
    if pyplot := sys.modules.get("matplotlib.pyplot"):
        pyplot.close(figure)
    return file.getvalue()
