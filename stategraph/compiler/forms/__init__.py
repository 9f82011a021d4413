"""x"""

from stategraph.compiler.forms.base import Form, FormMismatch, is_literal
from stategraph.compiler.forms.containers import BitSet, Fixed, Growing
from stategraph.compiler.forms.leaves import Leaf, Limbs

__all__ = ["BitSet", "Fixed", "Form", "FormMismatch", "Growing", "Leaf", "Limbs", "is_literal"]
