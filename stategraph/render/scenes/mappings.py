"""A mapping from states where a picture takes a function, as in ``color=result.values``."""

from collections.abc import Iterable, Mapping

from stategraph.analysis.chance.distributions import Distribution
from stategraph.analysis.chance.expectation import Known
from stategraph.errors import RenderOptionError, option
from stategraph.model.freezing import State, T, node_in
from stategraph.model.text import brief


class Lookup:
    """The function that gives a mapping's value for a state, or `None` if it has none."""

    def __init__(self, mapping: Mapping[State, object]) -> None:
        self._mapping = mapping
        self._missing: int | None = None
        self.__name__ = "value"
        """As for any function, it is the legend's title."""
        if isinstance(mapping, Known):
            self.__name__ = mapping.question.removeprefix("the ")
        elif isinstance(mapping, Distribution):
            self.__name__ = "probability"
            self._missing = 0

    def __call__(self, state: State) -> object:
        key = node_in(self._mapping, state)
        return self._missing if key is None else self._mapping[key]

    def check_keys(self, name: str, states: Iterable[State]) -> None:
        """A mapping that has none of the states was made for something else."""
        if self._mapping and all(node_in(self._mapping, state) is None for state in states):
            key = brief(next(iter(self._mapping)))
            fault = f" is a mapping that has none of the graph's states; its first key is {key}"
            raise RenderOptionError(option(name), fault)


def as_function(given: Mapping[State, object] | T) -> Lookup | T:
    return Lookup(given) if isinstance(given, Mapping) else given
