"""Writing a program down while it runs, as a tracing JIT does. Nothing here knows of bytecode.

``values``      what stands for a value that depends on the state
``purity``      whether a function that is written in C would call any of the user's code
``codes``       interns strings, tuples and the members of sets as numbers
``snapshots``   flattens values into a shape and its leaves, and rebuilds them
``trace``       writes instructions and guards
``heap_lists``  lists whose length varies
``shelves``     those of their entries that are containers or objects
``tables``      copies of large tables outside the state
``recorder``    the memo, which caches Python's results for all that is not arithmetic
``joins``       where paths come together again
"""
