"""A state space as data: its arrays, and the networkx graph over them. It runs no rules.

- `arrays` is what the engines make and the analyses read. Its pieces are in `states` (with
  `packing` and `shape`), `links`, `self_loops`, `provenance` and `decoder`.
- `distances` and `optimal` find least costs in the arrays, and `tables` gives them to pandas.
- `graph` has the public `StateGraph`. `conversion` fills one from arrays and reads one back, and
  `compact` serves one straight from them. `attributes`, `inheritance` and `pickling` keep what
  networkx does not know of through its copies, views and pickles.
- `successors` lets a graph stand in for the rules of a problem.
"""

from stategraph.space.graph import StateGraph

__all__ = ["StateGraph"]
