"""`census`: a breadth-first search that counts the states at each depth, and keeps no moves.

``census``        the function, and the choice of who counts the next layer
``counts``        the tally of each layer, and the result
``snapshot``      the states up to a layer, as they pass between the counters and the checkpoint
``by_engine``     counts with an ordinary engine: small spaces, narrow layers, rules in Python
``partitioned``   counts wide layers, with the states partitioned by their hashes
``executors``     what runs its tasks: threads, or a Dask cluster
``rows``          its backend for packed states, with ``rows_kernel`` and ``shared``
``objects``       its backend for the user's own states
``checkpoint``    decides whether to go on from the snapshot in a ``checkpoint_file``
``fingerprint/``  tells whether that file was made by the same rules
``size``          `count_states`, which tries group theory before a census
``local_cluster`` starts Dask workers on this machine
"""
