"""The decision trees as one array of numbers, for the kernel.

The first numbers point to the trees' roots. A pointer is the address of a question, minus the
address of a leaf, or 0 for a branch that has not been recorded.

question  kind, word, shift, mask, a, b; then one pointer for each answer. The cell is
          ``row[word] >> shift & mask``. A test compares it with the code `a`, or with the cell in
          word `a` at shift `b`. A wide cell is pinned a few bits at a time.
answer    1 or 0: the leaf of `goal` or `forbid`.
moves     the next tree, the number of children; then for each child its label, and for each of
          its words: constant bits, a number of copies, and each copy's word, rotation and mask.
          Cells that move by the same distance share one copy.
"""

from collections import defaultdict
from collections.abc import Hashable
from typing import Any

import numpy as np

from stategraph.compiler.cells import Question
from stategraph.compiler.recording import FIRST_RULE, Branch, Copy, Leaf
from stategraph.space.packing import Packing

PIN, EQUALS, SAME = range(3)
HEAD = 6
"""How many numbers of a question come before its pointers."""

_DIGIT = 4
_ALL_BITS = 2**64 - 1


class Program:
    def __init__(self, trees: list[Branch], packing: Packing) -> None:
        self._packing = packing
        self.code = np.zeros(1024 + len(trees), np.int64)
        self._size = len(trees)
        self._widest = [0] * len(trees)
        self.absent: set[Hashable] = set()
        """Values that are tested for but have no code. If one gets a code, build anew."""
        for tree, top in enumerate(trees):
            top.address = tree
            for answer in top.next:
                self.add(tree, top, answer)

    @property
    def most_children(self) -> int:
        """No state has more."""
        return sum(self._widest)

    def add(self, tree: int, parent: Branch, answer: Hashable) -> None:
        """Write all that hangs from a branch under one answer."""
        waiting = [(parent, answer)]
        while waiting:
            parent, answer = waiting.pop()
            slot, node = self._slot(parent, answer), parent.next[answer]
            if isinstance(node, Leaf):
                pointer = -self._append(self._moves(node) if tree >= FIRST_RULE else [node.holds])
                self._widest[tree] = max(self._widest[tree], len(node.children))
            else:
                assert node.question
                pointer = node.address = self._question(node.question)
                waiting += [(node, answer) for answer in node.next]
            self.code[slot] = pointer

    def _append(self, numbers: list[int]) -> int:
        address, self._size = self._size, self._size + len(numbers)
        if self._size > len(self.code):
            self.code = np.concatenate([self.code, np.zeros(self._size, np.int64)])
        self.code.view(np.uint64)[address : self._size] = np.array(numbers, np.uint64)
        return address

    def _question(self, question: Question) -> int:
        packing = self._packing
        if question.kind == "pin":
            return self._digit(question.cell, 0)
        if question.kind == "same":
            kind, (a, b) = SAME, packing.place(question.other)
        elif packing.has_equal(question.other):
            kind, a, b = EQUALS, packing.code(question.other) & packing.compared, 0
        else:
            kind, a, b = EQUALS, _ALL_BITS, 0
            self.absent.add(question.other)
        return self._append([kind, *packing.place(question.cell), packing.compared, a, b, 0, 0])

    def _digit(self, cell: int, low: int) -> int:
        word, shift = self._packing.place(cell)
        answers = 1 << min(_DIGIT, self._packing.width - low)
        return self._append([PIN, word, shift + low, answers - 1, 0, 0, *[0] * answers])

    def _slot(self, parent: Branch, answer: Any) -> int:
        """The address of the pointer for an answer."""
        if parent.question is None:
            return parent.address
        if parent.question.kind != "pin":
            return parent.address + HEAD + int(answer)
        code = self._packing.code(answer[1])
        slot = parent.address + HEAD + code % (1 << _DIGIT)
        for low in range(_DIGIT, self._packing.width, _DIGIT):
            address = int(self.code[slot]) or self._digit(parent.question.cell, low)
            self.code[slot] = address
            slot = address + HEAD + (code >> low) % (1 << _DIGIT)
        return slot

    def _moves(self, leaf: Leaf) -> list[int]:
        packing, numbers = self._packing, [leaf.then, len(leaf.children)]
        for label, cells in leaf.children:
            constants = [0] * packing.words
            copies: list[dict[tuple[int, int], int]] = [defaultdict(int) for _ in constants]
            for cell, value in enumerate(cells):
                word, shift = packing.place(cell)
                if type(value) is Copy:
                    source, source_shift = packing.place(value.cell)
                    copies[word][source, (shift - source_shift) % 64] |= packing.full << shift
                else:
                    constants[word] |= packing.code(value) << shift
            numbers.append(label)
            for constant, masks in zip(constants, copies, strict=True):
                numbers += [constant, len(masks)]
                numbers += [number for move, mask in masks.items() for number in (*move, mask)]
        return numbers
