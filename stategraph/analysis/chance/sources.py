"""The arrays that a question about chance is asked of."""

import dataclasses
from collections.abc import Callable, Iterator
from typing import TypeVar

import networkx as nx
import numpy as np

from stategraph.analysis.moves import without_key
from stategraph.engines.exploration import check_problem, explore_arrays
from stategraph.engines.sources import Source, to_arrays, with_ends
from stategraph.errors import LimitError, ModelError
from stategraph.guard import Guard, Limits
from stategraph.model.any_of import members_of
from stategraph.model.costs import TOLERANCE, plain_name
from stategraph.model.definition import Goal
from stategraph.model.explicit import LIKE_PROBABILITY, Explicit, attribute_names
from stategraph.model.freezing import State, as_node
from stategraph.space.arrays import Arrays

_Answer = TypeVar("_Answer")

_FIRST_LOOK = Limits(states=100_000, depth=1000, goals_final=True)
"""A question about some steps has an answer even in an endless space. So much is tried first."""
_LIKE_ODDS = {*LIKE_PROBABILITY, "rate"}
_TO_RENAME = "If they are probabilities, name that attribute 'probability'"


class Beyond(LimitError):
    """Play may come to a state that was not expanded."""


@dataclasses.dataclass(frozen=True)
class Subject:
    """A user's arguments that say what is played."""

    source: Source
    start: State
    goal: Goal | None
    policy: object

    def answer(self, ask: Callable[[Arrays], _Answer], depth: float | None = None) -> _Answer:
        """Ask of ever more of the space, until play does not go `Beyond` it.

        A `depth` says that only so many steps count or, as a float, so much time.
        """
        for arrays in self._explorations(depth):
            self._check_nothing_is_unread(arrays)
            try:
                return ask(with_each_start(arrays, self.start))
            except Beyond as error:
                message = error.parts
        raise LimitError(*message)

    def _explorations(self, depth: float | None) -> Iterator[Arrays]:
        source = self.source
        if callable(self.policy):  # it may treat the states of one class differently
            source = without_key(source, "a policy that is a function")
        if isinstance(source, nx.Graph):
            yield to_arrays(source, self.start, self.goal, needs_costs=True)
            return
        problem = check_problem(source, "a networkx graph or a Problem")
        problem = with_ends(problem, self.start, self.goal)
        if depth is not None:
            yield explore_arrays(problem, Guard(_FIRST_LOOK))
        limits = Limits(goals_final=True)
        if type(depth) is int:
            limits = dataclasses.replace(limits, depth=depth)
        yield explore_arrays(problem, Guard(limits))

    @property
    def _written(self) -> nx.Graph | None:
        """The graph, if it is one whose edges may have attributes of the user's."""
        successors = getattr(self.source, "successors", None)
        graph = successors.nodes if isinstance(successors, Explicit) else self.source
        return (
            graph if isinstance(graph, nx.Graph) and not getattr(graph, "_arrays", None) else None
        )

    def _check_nothing_is_unread(self, arrays: Arrays) -> None:
        """Probabilities under another name would pass for choices."""
        graph = self._written
        if graph is None or arrays.provenance.chance or arrays.provenance.chance_fault:
            return
        for name in attribute_names(graph):
            if plain_name(name) in _LIKE_ODDS:
                raise ModelError(
                    f"the edges have numbers under {name!r}, which would be ignored. {_TO_RENAME}; "
                    "if rates, write a Problem whose moves give Rates; if neither, delete it"
                )
        moves = arrays.moves
        totals = np.bincount(moves.sources, np.array(arrays.costs, float)[moves.labels])
        totals = totals[np.flatnonzero(moves.degrees())]
        if moves.degrees().max(initial=0) > 1 and (np.abs(totals - 1) < TOLERANCE).all():
            raise ModelError(
                f"the costs of each state's edges add up to 1. {_TO_RENAME}; if they are costs, "
                "give each edge its own action, and the probability 1"
            )

    def check_rewards_are_read(self) -> None:
        if (graph := self._written) is None:
            return
        chosen = getattr(getattr(self.source, "successors", None), "weight", None)
        for name in attribute_names(graph):
            if plain_name(name) != "reward" or name == chosen:
                continue
            if any(data.get(name) != data.get("weight") for *_, data in graph.edges(data=True)):
                raise ModelError(
                    f"the edges have {name!r}, but a move's reward is its weight; "
                    f"pass Problem.from_graph(graph, start, weight={name!r})"
                )


def with_each_start(arrays: Arrays, start: State) -> Arrays:
    """Starts are equally likely, so a class of states is listed once for each that it holds."""
    problem = arrays.decoder.problem
    if not arrays.decoder.keyed or problem is None:
        return arrays
    given = problem.starts if start is None else members_of(start)
    starts = [arrays.find(state) for state in {as_node(each): each for each in given}.values()]
    found = [number for number in starts if number is not None]
    is_same = set(found) == set(arrays.starts)
    return dataclasses.replace(arrays, starts=found) if is_same else arrays
