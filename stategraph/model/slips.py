"""Recognising a function whose author forgot ``return``."""

import dis
from itertools import pairwise

_PURE = ("BINARY_OP", "BUILD_TUPLE", "BUILD_LIST", "COMPARE_OP", "CONTAINS_OP", "IS_OP")


def forgets_to_return(function: object, *, predicate: bool) -> bool:
    """Whether a function works something out, and yet can only return `None`.

    A rule that just makes calls is let be: it may be there to watch the states go by.
    """
    code = getattr(function, "__code__", None)
    returns = works = False
    for before, step in pairwise(dis.get_instructions(code) if code else ()):
        if step.opname.startswith("RETURN"):
            value = step if step.opname == "RETURN_CONST" else before
            joins = step.opname == "RETURN_VALUE" and step.is_jump_target
            if joins or not value.opname.endswith("_CONST") or value.argval is not None:
                return False
            returns = True
        discards = step.opname == "POP_TOP" and (predicate or before.opname in _PURE)
        works = works or discards or step.opname.startswith("STORE_FAST")
    return returns and works
