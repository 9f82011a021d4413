"""The engine that runs what `stategraph.compiler` makes of the rules.

``kernel``      the breadth-first search in Numba
``cache``       keeps the compiled kernel on disk, and survives a full or damaged cache
``store``       the kernel's arrays, and their growth
``engine``      goes back and forth between the kernel and the recorder
``choice``      when to switch from Python
"""
