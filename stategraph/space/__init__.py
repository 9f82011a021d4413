"""A state space as data: its arrays, and the networkx graph over them. It runs no rules."""

from stategraph.space.graph import StateGraph

__all__ = ["StateGraph"]
