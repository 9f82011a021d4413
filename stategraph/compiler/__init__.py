"""From plain Python rules to a program over packed states. It knows no search.

Most rules look at a few cells of a state and move a few others. So a rule is run on stand-in cells
that note what it asks, and the answers and the result become one branch of a decision tree. The
compiled engine walks those trees over packed states, and comes back for each missing branch.

In reading order:

``cells``       the stand-ins, and the tape of questions
``allowed``     the operations and callables through which a stand-in is safe
``vetting``     checks a function, and all that it reaches, against those
``watching``    notices, and undoes, a change to anything outside the state
``vetted``      a problem whose functions and states have passed
``recording``   runs a function on stand-ins, and grows its tree
``program``     the trees as one array of numbers

Any doubt raises `Refusal`, and Python carries on from the same state with the work so far.
"""
