"""`census`: a breadth-first search that keeps no moves.

``taking``        the function
``count``         one run, and the choice of who counts the next layer
``counts``        the tally of each layer, and the result
``stock``         the states up to a layer, as they pass between the ways of counting
``by_engine``     counts with an ordinary engine: small spaces, narrow layers, rules in Python
``partitioned``   counts wide layers, with the states shared out by their hashes
``crews``         what runs its tasks: threads, or a Dask cluster
``rows``          its tasks on packed states, with ``rows_kernel`` and ``shared``
``objects``       its tasks on the user's own states
``checkpoint``    decides whether to go on from the stock in a ``checkpoint_file``
``fingerprint/``  tells whether that file was made by the same rules
"""
