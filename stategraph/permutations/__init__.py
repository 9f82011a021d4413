"""Puzzles whose rules only move most of their values about.

Such values are *pieces*. A *skeleton* is what is left of a state when its pieces are hidden, such
as the place of the blank. `proving` finds the skeletons, and the permutation that each move makes.
From those alone, `groups` counts and refutes, `databases` estimates, and `deepening` solves.
"""
