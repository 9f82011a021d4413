"""From a problem's Python functions to a program over packed states. It knows no search.

``compiled``     a problem's program: "the children of these rows", "this function's value on them"
``routines``     the Python that those routines are recorded from
``row``          where those meet the state's cells
``states``       rows as a graph's nodes
``guessing``     guesses a form from a sample of states
``forms``        how a state is laid out as cells
``semantics/``   follows Python's bytecode, on values that depend on the state
``recording/``   writes that down as a program
``machine/``     runs the program
``refusal``      the reasons why Python must run the rules
``switch``       lets the package's own rules know that they are being compiled
"""
