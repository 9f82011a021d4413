"""Programs over packed states, and what runs them. Nothing here knows of Python's values.

A program is code for a register machine on 64-bit words. It runs in two tiers: a virtual machine
(VM) interprets it at first, and a routine that has run for long enough becomes machine code.

``instructions``    the instruction set
``libm``            the functions of the C library that a program may call
``layout``          where a state's cells lie in its words
``program``         holds a program, and runs it on rows
``influence``       whether some cells can change what a program does
``vm``              the virtual machine, in Numba
``native``          turns a routine into machine code, through LLVM
``tuning``          decides when that pays
``intrinsics``      what the kernels need beyond Numba
``loading``         loads machine code, and keeps that of the kernels on disk
``builder``         builds the kernels in a child process
"""
