"""A *form* is a state's schema: how it is laid out as cells, each of which is a whole number.

It is a tree like the state. That of ``((2, 0), {"key"})`` is a `Fixed` tuple, whose parts are a
`Fixed` tuple of two `Leaf` cells, and a `BitSet`.

A form is guessed from a sample. A state that does not fit joins the sample, and the guess is made
again. A state is stored exactly, so that it can be built again. A key, a goal or a state to look up
is stored `as_key`: all values that are equal once frozen then give the same cells.

``base``        what every form can do
``leaves``      numbers, values that are interned whole, links to parents, and constants
``containers``  sequences, dicts, objects, sets and unions
"""

from stategraph.compiler.forms.base import Form, FormMismatch, is_literal
from stategraph.compiler.forms.containers import BitSet, Delimited, Either, Fixed, Growing, Implied
from stategraph.compiler.forms.leaves import Constant, Leaf, Limbs, Link, spelt_out

__all__ = [
    "BitSet",
    "Constant",
    "Delimited",
    "Either",
    "Fixed",
    "Form",
    "FormMismatch",
    "Growing",
    "Implied",
    "Leaf",
    "Limbs",
    "Link",
    "is_literal",
    "spelt_out",
]
