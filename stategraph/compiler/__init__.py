"""A just-in-time compiler from a problem's Python functions to a program over packed states.

It knows no search. A state is laid out as whole numbers, its *cells*, which are packed into a *row*
of 64-bit words. An interpreter follows the rules' bytecode on one real state, and records the
instructions and guards of that path. A virtual machine runs them on all other rows, and calls on
the interpreter again where a guard fails. What it cannot follow exactly is a `Refusal`, and the run
then stays in Python.

Each of these imports only from those below it:

``states``       rows as a graph's nodes
``merged_rows``  shows the merge check what a run has merged
``abstract``     abstract interpretation of a program, on a state with unknown cells
``portable``     a packing as plain data, for checkpoints
``compilation``  decides whether and when to compile, and keeps the account of time
``history``      what compiling has lost on each set of rules in earlier runs
``compiled``     a problem's program: "the children of these rows", "this function's value on them"
``packing``      what a row means: the forms and the layout that fit a sample of states
``equivalence``  proves which attributes a state's own ``__eq__`` compares
``hashing``      whether a state's own hash tells equal states apart
``implied_key``  the key that an ``__eq__`` of the kind ``f(self) == f(other)`` implies
``lineage``      states that hold their parent: a row leaves it out, and a graph puts it back
``routines``     the Python that the program's routines are recorded from
``row``          where those routines meet the state's cells
``guessing``     infers a form from a sample of states
``forms/``       a state's schema: how it is laid out as cells
``semantics/``   follows Python's bytecode, on values that depend on the state
``recording/``   writes that down as a program
``machine/``     runs the program
``refusal``      the reasons why Python must run the rules
``budgets``      how long compiling may take, and the clock that measures it
``switch``       lets the package's own rules know that they are being compiled
"""
