"""What runs rules in bulk: the Python engine, the compiled one, and the one that uses workers."""

from stategraph.engines.exploration import explore

__all__ = ["explore"]
