"""The engine that runs what `stategraph.compiler` makes of the rules.

``engine``      goes back and forth between the kernel and the compiler, and checks their work
``kernel``      the breadth-first search, written for Numba
``table``       its hash table of packed states, which other kernels use too
``shared``      its arguments, as a structure of the kind in ``arguments``
``store``       its arrays, and their growth
``parallel``    large steps of the search on several threads, with ``parallel_kernel``
"""
