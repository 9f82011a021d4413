"""What Python's code means, for values that depend on the state. What is not here is refused.

Most functions take the `Recorder`, as `r`, and some values. They write the instructions for one
operation and return its result, which is static where it can be. A branch on a value is a guard,
which the next state may fail, so they avoid branches where arithmetic will do.

The operations that all others build on:

``introspection``   a value's class, and the special methods that the user wrote for it
``scalars``         arithmetic, logic, and choosing between values without a branch
``protocols``       truth, length and items
``wide``            whole numbers in several registers
``argument_types``  the types by which calls are told apart
``overloads``       the table of all the builtins that compile

The modules that fill that table:

``special``         the special methods that users write
``floats``          arithmetic on floats
``sets``            sets as bits
``comparing``       equality and identity
``searching``       finding an item or a substring
``ordering``        order, and sorting
``arrays/``         small numpy arrays
``containers``      reading, copying and building lists, dicts and strings
``changing``        changing them in place
``tables``          reading large tables that have been copied into the machine
``membership``      ``in``
``iteration``       iterators
``operators``       arithmetic, on numbers and on sequences
``objects``         attributes
``copying``         shallow and deep copies
``functions``       `len`, `range`, `isinstance` and the like
``library/``        builtins, written in Python for the interpreter to follow

The interpreter:

``bytecode``        CPython's opcodes as steps: all that differs between versions of Python
``flow``            control flow and liveness over those steps
``calls``           what calling a value means
``frames``          binds a function's parameters
``control``         runs frames: calls, generators, exceptions and joins
``interpreter``     the other steps
"""
