"""Files in and out: saved graphs, other tools' graphs, and PDDL."""

from stategraph.formats.foreign.pnml import load_pnml
from stategraph.formats.loading import READABLE, load, load_heuristic, load_problem
from stategraph.formats.pddl import load_pddl
from stategraph.formats.saving import WRITABLE, check_writable, save

__all__ = [
    "READABLE",
    "WRITABLE",
    "check_writable",
    "load",
    "load_heuristic",
    "load_pddl",
    "load_pnml",
    "load_problem",
    "save",
]
