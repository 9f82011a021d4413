"""Markov chains and decisions, solved to a proved accuracy.

`questions`       probabilities and expected totals: the public functions, and their `expectation`
`distributions`   where play is after some time, and in the long run
`limits`          the method for the long run
`at_random`       `random_play`
`sources`         from a user's problem or graph to arrays
`play`            from those to a process
`policies`        that process under a user's policy
`process`         states, their choices, and the outcomes of those
`horizon`         values within so many steps
`totals`          values with no limit on the steps: all that the graph alone decides of them
`qualitative`     the searches that this takes
`equations`       the rest, as equations with one solution
`blocks`          their solution in floats
`bounds`          its proof
`elimination`     their solution in fractions, also for where floats fail
`linear`          rough solutions of sparse linear equations
`loops`           the inner loops, which `running` runs in Python or as the `kernel`
"""
