"""Programs over packed states, and what runs them. Nothing here knows of Python's values.

``instructions``    what a program consists of
``layout``          where a state's cells lie in its words
``program``         holds a program, and runs it on rows
``vm``              the virtual machine, in Numba
``native``          turns a program into machine code, through LLVM
``tuning``          when that pays
``intrinsics``      what the kernels need beyond Numba
``loading``         loads machine code, and keeps that of the kernels on disk
"""
