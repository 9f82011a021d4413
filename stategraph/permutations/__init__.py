"""Permutation puzzles: those whose rules only move most of their values about.

Such values are *pieces*, and a cell that can hold one is a *place*. An *abstract state* is what is
left of a state when its pieces are hidden, such as the position of the blank. Each move from an
abstract state is then a fixed permutation of the places.

``glance``        explores a few states, and turns to ``analysis`` if they leave the question open
``arrangements``  bounds the size of a puzzle, before any proof is tried
``proving``       finds the abstract states and the permutations, as a ``puzzle``
``groups``        counts its states and refutes its goals, by group theory
``canonical``     renumbers a puzzle from its goal, so that tables can be reused
``databases``     pattern databases, with ``filling_kernel`` and ``ranking``
``patterns``      offers those to users as a heuristic
``deepening``     solves by IDA*, with ``deepening_kernel`` and the automaton of ``pruning``

Only ``glance`` and ``proving`` run the rules.
"""
