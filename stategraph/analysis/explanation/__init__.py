"""Why a goal is out of reach: something that all reachable states share, and the goal lacks.

States are cut into a table of `cells`. Each finder (`values`, `groups`, `sums`, `parity`) looks
there for one kind of shared fact, and states none that it has not checked on every row. `choice`
picks among their findings, and `rules` holds what must run the problem's own functions again.
"""

from stategraph.analysis.explanation.reasons import Explanation, explain, explain_arrays

__all__ = ["Explanation", "explain", "explain_arrays"]
