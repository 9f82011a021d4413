"""The TikZ that all pictures share: named colours and styles, and the file around them."""

import re

from stategraph import latex
from stategraph.errors import RenderError
from stategraph.model import Math
from stategraph.render.style import palette
from stategraph.render.style.styles import Style
from stategraph.render.style.themes import Theme

_NAMED = "ink", "soft", "line", "faint", "path", "start", "goal", "paper"  # the theme's colours
_MOST_IMAGE_BYTES = 1_000_000  # pdfLaTeX holds a page's images in its fixed memory
_HEADER = r"""% \input this file after \usepackage{tikz}, or compile it alone.
% To restyle it: \tikzset{every stategraph/.style={move/.append style={thick}}}
"""
# In a document, LaTeX has made \@nodocument mean \relax.
_ALONE = r"""\expandafter\ifx\csname @nodocument\endcsname\relax\else
  \documentclass{article}\usepackage{PACKAGES}\usepackage[papersize={PAPER},margin=8pt]{geometry}
  \def\sgend{\end{document}}\pagestyle{empty}\begin{document}\centering
\fi
"""


class TikzBuilder:
    """A picture in the making. One unit is a point."""

    def __init__(self, theme: Theme) -> None:
        self.styles: dict[str, str] = {}
        """Those that are used end up in the file, in this order."""
        self.lines: list[str] = []
        self._colors: dict[str, str] = {f"sg{name}": getattr(theme, name) for name in _NAMED}
        self._names = {code: name for name, code in reversed(self._colors.items())}
        self._image_bytes = 0

    def color(self, code: str) -> str:
        """The name of a colour."""
        if code == palette.WHITE:
            return "white"
        name = self._names.setdefault(code, f"sg{code[1:]}")
        self._colors[name] = code
        return name

    def count_image(self, size: int) -> None:
        self._image_bytes += size
        if self._image_bytes > _MOST_IMAGE_BYTES:
            raise RenderError("this picture's images are too large for pdfLaTeX; save it as .pdf")

    def node(self, options: list[str], place: complex, text: str = "", name: str = "") -> None:
        """`text` is LaTeX already."""
        named = f" ({name})" if name else ""
        self.lines.append(rf"\node[{listed(options)}]{named} at {at(place)} {{{text}}};")

    def source(self, scale: float, size: complex) -> str:
        """The file. `size` is that of the picture once it is scaled."""
        body = "\n".join(f"  {line}" for line in self.lines)
        styles = [
            f"{name}/.style={{{look}}}"
            for name, look in self.styles.items()
            if re.search(rf"[\[ ]{name}[,\]]", body)
        ]
        scaling = [] if scale == 1 else [f"scale={scale:.3f}, transform shape"]
        options = ["x=1pt, y=1pt, >=stealth", *scaling, *styles, "every stategraph/.try"]
        used = set(re.findall(r"sg\w+", " ".join([body, *styles])))
        colors = [
            rf"\providecolor{{{name}}}{{HTML}}{{{code[1:].upper()}}}"
            for name, code in self._colors.items()
            if name in used
        ]
        lines = [r"\noindent\begin{tikzpicture}[", *(f"    {option}," for option in options), "  ]"]
        lines += [*(f"  {color}" for color in colors), body, r"\end{tikzpicture}%"]
        paper = f"{size.real + 30:.0f}pt,{size.imag + 30:.0f}pt"
        picture = latex.with_macros("\n".join(lines))
        packages = "tikz,amsmath,amssymb" if "$" in body else "tikz"
        preamble = _ALONE.replace("PAPER", paper).replace("PACKAGES", packages)
        return f"{_HEADER}{preamble}{picture}\n\\csname sgend\\endcsname\n"


def own_stroke(tikz: TikzBuilder, style: Style) -> list[str]:
    """The options for what a style says of a line."""
    options = [f"draw={tikz.color(style.color)}"] if style.color else []
    if style.width is not None:
        options.append(f"line width={number(style.width)}pt")
    return [*options, style.line] if style.line else options


def words(text: str) -> str:
    """Printable lines, or a formula, for a node that has ``align``."""
    if isinstance(text, Math) and text.strip():
        return latex.formula(text)
    return r"\\".join(map(latex.escaped, text.split("\n")))


def listed(options: list[str]) -> str:
    """Options as TikZ takes them. Empty ones are left out."""
    return ", ".join(filter(None, options))


def number(value: float) -> str:
    return f"{round(value, 1) + 0:g}"  # adding 0 turns -0.0 into 0.0


def at(place: complex) -> str:
    return f"({number(place.real)},{number(place.imag)})"


def sized(size: complex) -> str:
    return f"minimum width={number(size.real)}pt, minimum height={number(size.imag)}pt"


def font(size: float) -> str:
    return rf"\fontsize{{{number(size)}}}{{{number(1.2 * size)}}}\selectfont"
