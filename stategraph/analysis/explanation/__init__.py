"""Why a goal is out of reach: something that all reachable states share, and the goal lacks.

`verdict` explores, and says what came of it. For the reasons, the states are cut into a table of
`cells`. Each finder (`values`, `groups`, `sums`, `parity`) looks there for one kind of invariant,
and states none that it has not checked on every row. `reasons` chooses among their findings.
"""

from stategraph.analysis.explanation.verdict import Explanation, explain

__all__ = ["Explanation", "explain"]
