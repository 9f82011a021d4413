"""Builtins and methods in plain Python, which the interpreter follows like the user's own code.

So a builtin may be given generators and functions, and paths can join inside it. Each must do what
the real one does, in the same order, and as lazily. None is ever called by Python itself.

``support``     what the others need from the compiler, and what the interpreter needs from them
``aggregates``  `sum`, `min`, `sorted` and the like, which take all the items
``sorting``     sequences that are interned whole, by their ranks
``iterators``   `zip`, `map`, `itertools` and the like, which take them one by one
``containers``  making and changing lists, sets and dicts
``strings``     the methods of strings that are taken apart
``writing``     `str`, `repr` and `format`; and logs that are turned off
"""

from stategraph.compiler.semantics.library import (
    aggregates,
    containers,
    iterators,
    strings,
    writing,
)

__all__ = ["aggregates", "containers", "iterators", "strings", "writing"]
