"""How Python calls a kernel: with the address of one structure, whose fields are all words.

A kernel keeps its progress in that structure too. So it can return whenever it needs Python or has
run for long enough, and the next call goes on from there.
"""

import ctypes

from stategraph.space.links import Ints


def word_fields(*names: str) -> list[tuple[str, type[ctypes.c_int64]]]:
    return [(name, ctypes.c_int64) for name in names]


class Arguments(ctypes.Structure):
    """A subclass sets its ``_fields_`` with `word_fields`."""

    def point_to(self, **arrays: Ints) -> None:
        """Set fields to the addresses of arrays. The caller must keep those alive, and in place."""
        for name, array in arrays.items():
            setattr(self, name, array.ctypes.data)
