"""What runs rules in bulk: the Python engine, the compiled one, and the one that uses workers."""

from stategraph.engines.counting import count_states
from stategraph.engines.exploration import explore, interrupted
from stategraph.engines.layers.counts import Census
from stategraph.engines.layers.taking import census
from stategraph.engines.patterns import PatternDatabase, pattern_database

__all__ = [
    "Census",
    "PatternDatabase",
    "census",
    "count_states",
    "explore",
    "interrupted",
    "pattern_database",
]
