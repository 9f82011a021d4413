"""A finished picture, and the files that it can be saved as."""

import copy
import os
from collections.abc import Callable, Sequence
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from stategraph.errors import Hint, RenderError
from stategraph.files import replacing
from stategraph.render.writers.dot import graphviz

if TYPE_CHECKING:
    import pydot

FORMATS = ("svg", "png", "pdf", "dot", "html")
_MOST_SLIDES = 500


def format_of(path: str | os.PathLike[str], formats: Sequence[str] = FORMATS) -> str:
    """The format that a file's extension picks. The file's folder must be there."""
    if not isinstance(path, (str, os.PathLike)):
        raise RenderError(f"a picture is saved to a path such as 'graph.svg', not to {path!r}")
    kind = Path(path).suffix.lower().removeprefix(".")
    if kind not in formats:
        endings = ", ".join(f".{ending}" for ending in formats)
        raise RenderError(f"cannot tell the format of {os.fspath(path)}; end it with {endings}")
    if not (folder := Path(path).expanduser().parent).is_dir():
        raise RenderError(f"cannot write {os.fspath(path)}: {folder} is not a folder")
    return kind


class Diagram:
    """A picture, as `draw` returns it. It shows itself in a notebook.

    Examples
    --------
    >>> import stategraph as sg
    >>> diagram = sg.draw(sg.Problem(0, {"add 1": lambda n: (n + 1) % 3}))
    >>> diagram.dot.count("->")
    3
    """

    def __init__(
        self,
        graph: Callable[[], "pydot.Dot"],
        page: Callable[[], str] | None = None,
        steps: Callable[[], Sequence["Diagram"]] | None = None,
    ) -> None:
        self._make_graph, self._page, self._steps = graph, page, steps

    @cached_property
    def _graph(self) -> "pydot.Dot":
        return self._make_graph()

    @cached_property
    def dot(self) -> str:
        """The picture in Graphviz's language. The same input gives the same text."""
        return self._graph.to_string()

    def to_pydot(self) -> "pydot.Dot":
        """A copy to restyle. Pass it to `draw` to save it."""
        return copy.deepcopy(self._graph)

    def save(self, path: str | os.PathLike[str], *, timeout: float = graphviz.TIME_LIMIT) -> None:
        """Write ``.svg``, ``.png``, ``.pdf``, ``.dot``, or the explorer as ``.html``.

        If Graphviz fails, or needs more than `timeout` seconds, that is a `RenderError`, and a
        file that was there stays as it was.
        """
        kind = format_of(path)
        if kind == "html":
            if self._page is None:
                raise RenderError("the explorer needs a graph or a search; save this as .svg")
            content = self._page().encode()
        else:
            content = (
                self.dot.encode() if kind == "dot" else graphviz.render(self.dot, kind, timeout)
            )
        with replacing(path, RenderError) as scratch:
            scratch.write_bytes(content)

    def steps(self) -> Sequence["Diagram"]:
        """For a search: the start, then the tree after each step, with every node in its place."""
        if self._steps is None:
            raise RenderError(
                "only a search has steps; ",
                Hint("draw sg.search(problem, trace=True)", "use --tree"),
            )
        return self._steps()

    def save_steps(self, path: str | os.PathLike[str]) -> list[Path]:
        """Save each of `steps` under its number: ``step.png`` gives ``step-00.png`` and so on."""
        format_of(path, FORMATS[:-1])
        steps, base = self.steps(), Path(path)
        if len(steps) > _MOST_SLIDES:
            raise RenderError(
                f"{len(steps):,} pictures are too many to save at once (the most is "
                f"{_MOST_SLIDES}); limit the search, or step through it in an .html file"
            )
        digits = max(2, len(str(len(steps) - 1)))
        paths = [base.with_stem(f"{base.stem}-{n:0{digits}}") for n in range(len(steps))]
        for step, numbered in zip(steps, paths, strict=True):
            step.save(numbered)
        return paths

    def _repr_svg_(self) -> str:
        svg = graphviz.render(self.dot, "svg").decode()
        return svg[svg.index("<svg") :]

    def __repr__(self) -> str:
        return "<Diagram: save(path) writes it, and .dot is its source>"
