"""The compiled engine: plain Python rules at the speed of machine code.

Most rules look at a few cells of a state and move a few others. So a rule is run on stand-in cells
that note what it asks, and the answers and the result become one branch of a decision tree. One
fixed kernel walks those trees over packed states, and comes back for each branch that is missing.

In reading order:

``cells``       the stand-ins, and the tape of questions
``allowed``     the operations and callables through which a stand-in is safe
``vetting``     checks a function, and all that it reaches, against those
``watching``    notices, and undoes, a change to anything outside the state
``model``       a problem whose functions and states have passed
``recording``   runs a function on stand-ins, and grows its tree
``program``     the trees as one array of numbers
``kernel``      the breadth-first search in Numba
``cache``       keeps the compiled kernel on disk, and survives a full or damaged cache
``store``       the kernel's arrays, and their growth
``engine``      goes back and forth between the kernel and the recorder
``choice``      when to switch from Python

Any doubt raises `Refusal`, and Python carries on from the same state with the work so far.
"""

from stategraph.space.compiled.choice import AutoEngine, compile_or_raise

__all__ = ["AutoEngine", "compile_or_raise"]
