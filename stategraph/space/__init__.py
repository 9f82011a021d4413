"""State spaces: the engines that generate them, their arrays, and their networkx graphs."""

from stategraph.space.exploration import explore
from stategraph.space.graph import StateGraph

__all__ = ["StateGraph", "explore"]
