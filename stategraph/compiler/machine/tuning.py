"""When to turn a routine into machine code, and with how much effort: the policy for tiering up.

Work is counted in steps of the VM, so the decision does not depend on a clock. A routine is
translated once it has done as much work as that would take. So at worst half of the time goes to
translating.
"""

import math
from dataclasses import dataclass

PRICES = {0: (6_000_000, 10_000), 1: (15_000_000, 130_000)}
"""For each of LLVM's levels: the work that repays it, in all and for each instruction. Level 0
makes code that is 3 to 5 times as fast as the VM. Level 1 may treble that, at a price."""
_LARGEST = {0: 60_000, 1: 5_000}
"""Instructions. LLVM cannot be interrupted, and at level 1 its time grows faster than this."""


@dataclass
class Tuning:
    """What is known of one routine's size, work and translations."""

    size: float = 0
    """Its instructions when they were last counted. Those with long lists count for more."""
    translations: int = 0
    level: int = -1
    steps_a_row: float = 0

    def due(self, steps: int, rows: int) -> int | None:
        """The level to translate at, given the VM's steps and all rows since the last time."""
        # Machine code counts no steps, so its work is judged by what the VM took for a row.
        if not self.translations:
            self.steps_a_row = steps / max(rows, 1)
        if self.level < 1 and rows * self.steps_a_row > self._price(1):
            return 1
        # After a translation, the VM's steps are those of rows that took a side exit.
        return 0 if steps > self._price(0) else None

    def _price(self, level: int) -> float:
        if self.size > _LARGEST[level]:
            return math.inf
        fixed, each = PRICES[level]
        # A routine that keeps growing is translated ever less eagerly.
        return (fixed + each * self.size) * (1 + self.translations / 4)
