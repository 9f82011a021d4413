"""What Python's code means, for values that depend on the state. What is not here is refused.

``basics``          lengths, items, truth, whole numbers, and choosing between values
``argument_types``  the types by which calls are told apart
``overloads``       the table of all the builtins that compile, which the next modules fill
``special``         the special methods that users write
``wide``            whole numbers in several registers
``sets``            sets as bits
``comparing``       equality and identity
``ordering``        order, and sorting
``arrays``          small numpy arrays
``containers``      reading, copying and building lists, dicts and strings
``changing``        changing them in place
``membership``      ``in``
``iteration``       iterators
``operators``       arithmetic, on numbers and on sequences
``objects``         attributes, and copies
``functions``       `len`, `range`, `isinstance` and the like
``library/``        builtins, written in Python for the interpreter to follow
``bytecode``        all that differs between versions of Python
``calls``           which of those a call means
``frames``          binds a function's parameters
``control``         runs frames: calls, generators, exceptions and joins
``interpreter``     the other steps of the bytecode
"""
