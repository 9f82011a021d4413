"""What Python's code means, for values that depend on the state. What is not here is refused.

``basics``       lengths, items, truth, whole numbers, and choosing between values
``wide``         whole numbers in several registers
``sets``         sets as bits
``comparing``    equality, order and identity
``arrays``       small numpy arrays
``containers``   reading and changing lists, dicts and strings
``iteration``    iterators
``operators``    which of those an operator means
``objects``      attributes, and copies
``library``      builtins, written in Python for the interpreter to follow
``bytecode``     all that differs between versions of Python
``calls``        which of those a call means
``frames``       binds a function's parameters
``control``      runs frames: calls, generators, exceptions and joins
``interpreter``  the other steps of the bytecode
"""
