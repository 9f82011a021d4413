"""Writing a program down while it runs. Nothing here knows of bytecode.

``values``      what stands for a value that depends on the state
``purity``      whether a function that is written in C would call any of the user's code
``codes``       the numbers that stand for strings, tuples and the members of sets
``snapshots``   takes values apart into a shape and leaves, and puts them together
``trace``       instructions and branches
``piles``       lists whose length varies
``recorder``    the memo
``joins``       where paths come together again
"""
