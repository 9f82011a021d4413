"""What a state may be shown as, besides text and a `Board`: mathematics, or a picture."""

from dataclasses import dataclass
from typing import Protocol, TypeAlias

from stategraph.model.board import Board
from stategraph.model.freezing import State
from stategraph.model.text import describe


class Math(str):
    r"""A label in mathematics, written as in LaTeX, without the dollar signs.

    It may be what `show` gives, a state, an action, the name of a group, or a style's ``label`` or
    ``note``. TikZ gets the source itself. Images set it with matplotlib's mathtext, and Mermaid and
    the explorer write it in Unicode. Elsewhere it is a string, and `save` keeps only its text.

    Examples
    --------
    >>> import stategraph as sg
    >>> flip = sg.Problem(0, {"flip": lambda n: 1 - n}, show=lambda n: sg.Math(f"q_{n}"))
    >>> diagram = sg.draw(flip)
    >>> "$q_1$" in diagram.tikz, "q₁" in diagram.mermaid
    (True, True)
    """

    __slots__ = ()


class _HasSvg(Protocol):
    def _repr_svg_(self) -> object: ...


class _HasPng(Protocol):
    def _repr_png_(self) -> object: ...


class _OfMatplotlib(Protocol):
    @property
    def figure(self) -> object: ...


Showable: TypeAlias = str | Board | _HasSvg | _HasPng | _OfMatplotlib
"""What a `show` function may give."""


@dataclass(frozen=True)
class Illustration:
    """A picture that `show` gave, and the text that stands for it where no picture can."""

    source: object
    text: str

    def __str__(self) -> str:
        return self.text


def shown_as(result: object, state: State) -> str | Board | Illustration:
    """What `show` gave for a state, as one of the forms that are printed and drawn."""
    if type(result) is str or isinstance(result, (Board, Illustration)):
        return result
    kind = type(result)
    figure = getattr(result, "figure", None)  # a matplotlib figure is its own, and its axes'
    if hasattr(figure, "savefig"):
        return Illustration(figure, describe(state))
    if hasattr(kind, "_repr_svg_") or hasattr(kind, "_repr_png_"):
        # A chess board prints itself well. An image, or a string of SVG, does not.
        written: object = kind.__str__
        prints_itself = written is not object.__str__ and not isinstance(result, str)
        return Illustration(result, describe(result if prints_itself else state))
    return result if isinstance(result, str) else describe(result)
