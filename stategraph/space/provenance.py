"""How a graph was made."""

from dataclasses import dataclass, replace
from typing import Literal

from stategraph.model.chance import Field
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
    self_loops_lost: bool = False
    """It comes from an older file, which did not keep the self-loops that were left out."""
    chance: Field | None = None
    """Set if the model has chance. Then every label in the table is an `Outcome` of this field."""
    chance_from_rules: bool = False
    """The rules gave a `Chance`. So each action is a whole move, and never names one outcome."""
    chance_fault: str | None = None
    """Why the probabilities on the edges that it was read from make no chain. They are ignored,
    except by a question about chance, which is refused."""

    def from_older_file(self) -> "Provenance":
        """Only an engine leaves self-loops out, so a graph that none made has lost nothing."""
        return replace(self, self_loops_lost=self.engine is not None)
