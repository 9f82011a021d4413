"""Files in and out: saved graphs, other tools' graphs, and PDDL."""

from stategraph.formats.foreign.pnml import load_pnml
from stategraph.formats.loading import READABLE, load, load_heuristic, load_positions, load_problem
from stategraph.formats.pddl import load_pddl
from stategraph.formats.saving import WRITABLE, save
from stategraph.formats.typed_states import parse_state

__all__ = [
    "READABLE",
    "WRITABLE",
    "load",
    "load_heuristic",
    "load_pddl",
    "load_pnml",
    "load_positions",
    "load_problem",
    "parse_state",
    "save",
]
