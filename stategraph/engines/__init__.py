"""What runs rules in bulk: the Python engine, the compiled one, and the one that uses workers."""

from stategraph.engines.exploration import explore, interrupted

__all__ = ["explore", "interrupted"]
