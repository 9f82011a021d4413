"""A state space as data: its arrays, and the networkx graph over them. It runs no rules.

- `arrays` is what the engines make and the analyses read. Its pieces are in `states` (with
  `packing` and `shape`), `links`, `self_loops`, `provenance` and `decoder`.
- `distances` and `optimal` find least costs in the arrays, and `tables` gives them to pandas.
- `outcomes` groups the outcomes of chance into moves, and `transitions` makes matrices of them.
- `graph` has the public `StateGraph`. `conversion` makes one from arrays and reads one back.
  `attributes`, `inheritance` and `pickling` keep what networkx does not know of through its copies,
  views and pickles.
- `compact` serves networkx's dicts from the arrays. `unfilled` does so until they are needed, and
  `filling` then makes them. `reports` and `backend` answer for networkx without any, through an
  `adjacency`.
- `successors` lets a graph stand in for the rules of a problem.
"""

from stategraph.space.graph import StateGraph

__all__ = ["StateGraph"]
