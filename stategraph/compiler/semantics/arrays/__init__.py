"""Small numpy arrays of whole numbers or truth values, with a value for each cell.

``structure``  making arrays, indexing them, and moving their cells about
``computing``  arithmetic on each cell, and reductions
"""

from stategraph.compiler.semantics.arrays import computing
from stategraph.compiler.semantics.arrays.structure import (
    MOST_CELLS,
    Index,
    as_array,
    copy_of,
    get_item,
)

__all__ = ["MOST_CELLS", "Index", "as_array", "computing", "copy_of", "get_item"]
