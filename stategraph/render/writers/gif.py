"""An animation from a series of pictures."""

import io
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import TYPE_CHECKING

from stategraph.render.writers.dot import graphviz

if TYPE_CHECKING:
    from PIL.Image import Image

_MOST_SIDE = 1600  # pixels


def animation(sources: Sequence[str], delay: float, timeout: float) -> bytes:
    """A GIF that shows each DOT source for `delay` seconds, the last for longer, and repeats."""
    from PIL import Image

    def frame(source: str) -> "Image.Image":
        with Image.open(io.BytesIO(graphviz.render(source, "png", timeout))) as picture:
            small = picture.convert("RGB")
        small.thumbnail((_MOST_SIDE, _MOST_SIDE), Image.Resampling.LANCZOS)
        return small.quantize(255, Image.Quantize.MAXCOVERAGE, dither=Image.Dither.NONE)

    pool = ThreadPoolExecutor(4)  # each thread waits for a process of its own
    try:
        frames = list(pool.map(frame, sources))
    finally:
        pool.shutdown(cancel_futures=True)
    size = max(each.width for each in frames), max(each.height for each in frames)
    first, *others = (_padded(each, size) for each in frames)
    delays = [round(1000 * delay)] * len(others) + [round(3000 * delay)]
    out = io.BytesIO()
    first.save(out, "GIF", save_all=True, append_images=others, duration=delays, loop=0)
    return out.getvalue()


def _padded(frame: "Image", size: tuple[int, int]) -> "Image":
    """A caption may make one frame wider or taller than another. The picture keeps its place."""
    from PIL import ImageOps

    width, height = size
    left = (width - frame.width) // 2
    right = width - frame.width - left
    paper = frame.tobytes()[0]  # the top left pixel
    return ImageOps.expand(frame, (left, 0, right, height - frame.height), paper)
