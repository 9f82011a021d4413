"""Text as LaTeX that prints it, with no package."""

import re
import unicodedata

_MATH = {
    "→": "rightarrow", "←": "leftarrow", "↑": "uparrow", "↓": "downarrow", "●": "bullet",
    "○": "circ", "∅": "emptyset", "∞": "infty", "≤": "leq", "≥": "geq", "≠": "neq", "∧": "wedge",
    "∨": "vee", "★": "star", "−": "mathord-", "ε": "varepsilon", "△": "bigtriangleup",
    "▽": "bigtriangledown", "≈": "approx",
}  # fmt: skip
_MATH |= {
    letter: (name if letter.islower() else name.title())
    for letter in "αβγδζηθικλμνξπρστυφχψωΓΔΘΛΞΠΣΦΨΩ"
    for name in [unicodedata.name(letter).split()[-1].lower().replace("lamda", "lambda")]
}
_SPELLINGS = {
    **{sign: "\\" + sign for sign in "#$%&_{}"},
    **{sign: "{" + sign + "}" for sign in "[]*"},  # which could be options of the \\ before them
    **{sign: f"$\\{name}$" for sign, name in _MATH.items()},
    "□": r"\fbox{\rule{0pt}{1pt}\rule{1pt}{0pt}}",
    "\\": r"\textbackslash{}",
    "^": r"\textasciicircum{}",
    "~": r"\textasciitilde{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    '"': r"\texttt{\char34}",
    "`": r"\`{}",
    "'": "'{}",  # no ligatures
    "-": "-{}",
    "…": r"\ldots{}",
    "–": "--{}",
    "\xa0": "~",
}
# pdfLaTeX stops at a character that it has no font for, so there its code stands in.
_LETTER_MACRO = (
    r"\providecommand{\sgletter}[2]{\ifdefined\Umathchar#1\else"
    r"\ifcsname u8:\detokenize{#1}\endcsname{\fontencoding{T1}\selectfont#1}"
    r"\else[U+#2]\fi\fi}"
)


def escaped(text: str) -> str:
    r"""One printable line. Pass what it becomes part of through `with_macros`.

    >>> print(escaped("50% of {ε}"))
    50\% of \{$\varepsilon$\}
    """
    return "".join(
        _SPELLINGS.get(c) or (c if c.isascii() else rf"\sgletter{{{c}}}{{{ord(c):04X}}}")
        for c in text
    )


def formula(source: str) -> str:
    r"""Mathematics that mathtext has accepted, which is more lenient than LaTeX.

    >>> print(formula("ε_1 & x"))
    $\varepsilon _1 \& x$
    """

    def spelt(found: re.Match[str]) -> str:
        sign = found[0]
        if sign == "&":
            return r"\&"
        return f"\\{_MATH[sign]} " if sign in _MATH else rf"\mbox{{{escaped(sign)}}}"

    return "$" + re.sub(r"(?<!\\)&|[^\x00-\x7f]", spelt, source) + "$"


def with_macros(source: str) -> str:
    """LaTeX, after the definitions that its escaped text needs."""
    return f"{_LETTER_MACRO}%\n{source}" if r"\sgletter{" in source else source
