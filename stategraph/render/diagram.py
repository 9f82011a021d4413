"""A finished picture, and the files that it can be saved as."""

import copy
import os
from collections.abc import Callable, Sequence
from functools import cache
from numbers import Real
from pathlib import Path
from typing import TYPE_CHECKING, Literal, get_args

from stategraph.caching import cached_property
from stategraph.errors import Hint, RenderError, RenderOptionError, option
from stategraph.files import FileName, replacing
from stategraph.render.layout.picture import Picture
from stategraph.render.writers import gif
from stategraph.render.writers.dot import graphviz
from stategraph.render.writers.dot.picture import to_pydot, with_places
from stategraph.render.writers.explorer.page import InlinePage
from stategraph.render.writers.mermaid import to_mermaid
from stategraph.render.writers.tikz.picture import to_tikz
from stategraph.space.states import LazyList

if TYPE_CHECKING:
    import pydot

StaticFormat = Literal[graphviz.ImageFormat, "dot", "tex", "mmd"]
Format = Literal[StaticFormat, "gif", "html"]

_MOST_SLIDES = 500


def format_of(path: FileName, formats: Sequence[Format] = get_args(Format)) -> Format:
    """The format that a file's extension picks. The file's folder must be there."""
    if not isinstance(path, (str, os.PathLike)):
        raise RenderOptionError(
            f"a picture is saved to a path such as 'graph.svg', not to {path!r}"
        )
    endings = {f".{kind}": kind for kind in formats}
    kind = endings.get(Path(path).suffix.lower())
    if kind is None:
        advice = f"end it with {', '.join(endings)}"
        raise RenderOptionError(f"cannot tell the format of {os.fspath(path)}; {advice}")
    folder = Path(path).expanduser().parent
    if not folder.is_dir():
        raise RenderError(f"cannot write {os.fspath(path)}: {folder} is not a folder")
    return kind


class Diagram:
    """A picture, as `draw` returns it. It shows itself in a notebook.

    Get one from `draw`, and not by calling this class. Unless it has a `width`, groups, notes or an
    automaton's start, Graphviz runs only when the diagram is saved or shown.

    Examples
    --------
    >>> import stategraph as sg
    >>> diagram = sg.draw(sg.Problem(0, {"add 1": lambda n: (n + 1) % 3}))
    >>> diagram.dot.count("->")
    3
    """

    def __init__(
        self,
        picture: Callable[[], "Picture | pydot.Dot"],
        page: Callable[[], str] | None = None,
        steps: Callable[[], Sequence[Picture]] | None = None,
    ) -> None:
        # These make the static picture, the explorer's HTML and the steps. Each may take long or
        # fail, so it is called only for a format that needs it.
        self._picture = cache(picture)
        self._page = page
        self._steps = steps and cache(steps)

    @cached_property
    def _graph(self) -> "pydot.Dot":
        picture = self._picture()
        return to_pydot(picture) if isinstance(picture, Picture) else picture

    def _own_picture(self, language: str) -> Picture:
        picture = self._picture()
        if not isinstance(picture, Picture):
            raise RenderError(
                f"a pydot graph cannot be written as {language}; save the diagram that it came "
                "from, and restyle that file"
            )
        return picture

    @cached_property
    def dot(self) -> str:
        """The picture in DOT, Graphviz's language. The same input gives the same text.

        Returns
        -------
        str
            What `save` writes to a ``.dot`` file.

        Raises
        ------
        RenderError
            If the diagram was drawn to an ``.html`` file, and is too large for a static picture.

        Examples
        --------
        >>> import stategraph as sg
        >>> sg.draw(sg.Problem(0, {"flip": lambda n: 1 - n})).dot.splitlines()[0]
        'digraph stategraph {'
        """
        return self._graph.to_string()

    @property
    def tikz(self) -> str:
        r"""The picture in TikZ, for ``\input`` in a LaTeX document that loads that package.

        Returns
        -------
        str
            What `save` writes to a ``.tex`` file. It also compiles alone.

        Raises
        ------
        RenderError
            If the picture is too large for pdfLaTeX, or was drawn from a pydot graph.

        Examples
        --------
        >>> import stategraph as sg
        >>> r"\draw[move, ->] (S) -- (G);" in sg.draw(sg.Problem.from_graph({"S": ["G"]}, "S")).tikz
        True
        """
        return to_tikz(with_places(self._own_picture("TikZ")))

    @property
    def mermaid(self) -> str:
        """The picture as a Mermaid flowchart, for a ``mermaid`` code block in Markdown.

        Returns
        -------
        str
            What `save` writes to a ``.mmd`` file.

        Raises
        ------
        RenderError
            If the picture is too large for Mermaid, or was drawn from a pydot graph.

        Examples
        --------
        >>> import stategraph as sg
        >>> "n0 --> n1" in sg.draw(sg.Problem.from_graph({"S": ["G"]}, "S")).mermaid
        True
        """
        return to_mermaid(self._own_picture("Mermaid"))

    def to_pydot(self) -> "pydot.Dot":
        """A copy of the picture that you can restyle. Pass it to `draw` to save it.

        Returns
        -------
        pydot.Dot
            A new graph at each call. Changing it leaves this diagram as it is.

        Raises
        ------
        RenderError
            If the diagram was drawn to an ``.html`` file, and is too large for a static picture.

        Examples
        --------
        >>> import stategraph as sg
        >>> styled = sg.draw(sg.Problem(0, {"flip": lambda n: 1 - n})).to_pydot()
        >>> styled.set("bgcolor", "ivory")
        >>> "bgcolor=ivory" in sg.draw(styled).dot
        True
        """
        return copy.deepcopy(self._graph)

    def save(
        self, path: FileName, *, timeout: float = graphviz.TIME_LIMIT, delay: float = 0.8
    ) -> None:
        """Write the picture to a file. If that fails, a file that was there stays as it was.

        Parameters
        ----------
        path
            Its extension picks the format: ``.svg``, ``.png``, ``.pdf``, ``.dot``, ``.tex`` for
            TikZ, ``.mmd`` for Mermaid, ``.gif`` for an animation of the `steps`, or ``.html`` for
            the explorer, a page in which you can walk through a graph or a search.
        timeout
            The most seconds that Graphviz may take.
        delay
            The seconds for which a GIF shows each step. The last stays three times as long.

        Raises
        ------
        RenderError
            If Graphviz fails or runs out of time, the file cannot be written, or the picture has
            no explorer, as that of a solution has none. An unknown extension or a bad number of
            seconds is also a `ValueError`.

        Examples
        --------
        >>> import pathlib, tempfile
        >>> import stategraph as sg
        >>> diagram = sg.draw(sg.Problem(0, {"flip": lambda n: 1 - n}))
        >>> with tempfile.TemporaryDirectory() as folder:
        ...     file = pathlib.Path(folder, "flip.pdf")
        ...     diagram.save(file)
        ...     file.read_bytes()[:4]
        b'%PDF'
        """
        kind = format_of(path)
        if not (isinstance(timeout, Real) and timeout > 0):
            raise RenderOptionError(option("timeout"), f" must be above 0 seconds, not {timeout!r}")
        if not (isinstance(delay, Real) and 0.02 <= float(delay) <= 60):
            raise RenderOptionError(option("delay"), f" must be 0.02 to 60 seconds, not {delay!r}")
        if kind == "gif":
            content = gif.animation([step.dot for step in self._steps_to_save()], delay, timeout)
        elif kind == "svg" or kind == "png" or kind == "pdf":
            content = graphviz.render(self.dot, kind, timeout)
        else:
            content = self._text(kind).encode()
        with replacing(path, RenderError) as scratch:
            scratch.write_bytes(content)

    def _text(self, kind: Literal["dot", "tex", "mmd", "html"]) -> str:
        if kind == "dot":
            return self.dot
        if kind == "tex":
            return self.tikz
        if kind == "mmd":
            return self.mermaid
        if self._page is None:
            raise RenderError("the explorer needs a graph or a search; save this as .svg")
        return self._page()

    def explorer(self, height: int = 600) -> InlinePage:
        """The explorer, to play with inside a notebook. Make it the last line of a cell.

        Parameters
        ----------
        height
            In pixels. It takes the width of the cell.

        Returns
        -------
        object
            It shows itself as a frame that holds the whole page, so the saved notebook does too.

        Raises
        ------
        RenderError
            If the picture has no explorer, or the page is too large for a notebook.

        Examples
        --------
        >>> import stategraph as sg
        >>> sg.draw(sg.Problem(0, {"flip": lambda n: 1 - n})).explorer()._repr_html_()[:7]
        '<iframe'
        """
        return InlinePage(self._text("html"), height)

    def steps(self) -> Sequence["Diagram"]:
        """The pictures of a search or a solution, step by step. They all have one size.

        Returns
        -------
        Sequence of Diagram
            The start, and then the tree after each step or the state after each move. A node has
            the same place in all of them. Each is drawn when it is first used.

        Raises
        ------
        RenderError
            If this is not the picture of a solution, or of the whole of a search tree.

        Examples
        --------
        >>> import stategraph as sg
        >>> counting = sg.Problem(0, {"next": lambda n: n + 1}, goal=2)
        >>> steps = sg.draw(sg.bfs(counting, trace=True)).steps()
        >>> len(steps), "Step 3 of 3" in steps[-1].dot
        (4, True)
        """
        if self._steps is None:
            raise RenderError(
                "only a search or a solution has steps; ",
                Hint(
                    "draw sg.search(problem), with trace=True for the search itself",
                    "use --tree or --solution",
                ),
            )
        pictures = self._steps()
        return LazyList(len(pictures), lambda number: Diagram(lambda: pictures[number]))

    def _steps_to_save(self) -> Sequence["Diagram"]:
        steps = self.steps()
        if len(steps) > _MOST_SLIDES:
            raise RenderError(
                f"{len(steps):,} pictures are too many to save at once (the most is "
                f"{_MOST_SLIDES}); limit the search, or step through it in an .html file"
            )
        return steps

    def save_steps(self, path: FileName) -> list[Path]:
        """Save each of `steps` to a file of its own.

        Parameters
        ----------
        path
            The name to number: ``step.png`` gives ``step-00.png``, ``step-01.png`` and so on.
            It ends with ``.svg``, ``.png``, ``.pdf``, ``.dot``, ``.tex`` or ``.mmd``.

        Returns
        -------
        list of pathlib.Path
            The files, in order.

        Raises
        ------
        RenderError
            If there are more than 500 pictures, and wherever `steps` or `save` raises it.

        Examples
        --------
        >>> import pathlib, tempfile
        >>> import stategraph as sg
        >>> counting = sg.Problem(0, {"next": lambda n: n + 1}, goal=1)
        >>> diagram = sg.draw(sg.bfs(counting, trace=True))
        >>> with tempfile.TemporaryDirectory() as folder:
        ...     [file.name for file in diagram.save_steps(pathlib.Path(folder, "step.dot"))]
        ['step-00.dot', 'step-01.dot', 'step-02.dot']
        """
        format_of(path, get_args(StaticFormat))
        steps = self._steps_to_save()
        base = Path(path)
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
