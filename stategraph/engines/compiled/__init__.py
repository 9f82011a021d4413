"""The engine that runs what `stategraph.compiler` makes of the rules.

``kernel``      the breadth-first search in Numba
``shared``      what Python and the kernel share
``store``       the kernel's arrays, and their growth
``lanes``       its large steps, on several threads, with ``lanes_kernel``
``engine``      goes back and forth between the kernel and the compiler, and checks their work
``choice``      runs the Python engine or this one, whichever pays
"""
