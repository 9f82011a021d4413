"""Former names, until their users have moved."""

from stategraph.compiler.semantics.introspection import is_iterator
from stategraph.compiler.semantics.overloads import Intrinsic
from stategraph.compiler.semantics.protocols import branch_on as holds
from stategraph.compiler.semantics.protocols import length
from stategraph.compiler.semantics.scalars import less_than as below

__all__ = ["Intrinsic", "below", "holds", "is_iterator", "length"]
