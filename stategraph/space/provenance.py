"""How a graph was made."""

from dataclasses import dataclass
from typing import Literal

from stategraph.model.costs import Cost

EngineName = Literal["python", "compiled"]


@dataclass(frozen=True)
class Provenance:
    """Plain facts, which hold whatever the nodes are called, and which files keep."""

    name: str | None = None
    engine: EngineName | None = None
    rules: tuple[str, ...] | None = None
    """The rules' names, unless the moves came from `successors` or a written-out graph."""
    has_goal: bool = False
    goals_final: bool = False
    """Goals were left unexpanded on purpose."""
    universe_cut: bool = False
    """A limit kept out some of the universe."""
    least_cost: Cost = 0
    """No move costs less, not even one from a state that was never expanded."""
    why_python: str | None = None
    """Why the compiled engine did not make the graph. Files do not keep this."""
