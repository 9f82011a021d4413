"""For the package's own rules, where what is quickest in Python would not compile well."""


def is_compiling() -> bool:
    """False in Python, and true in compiled code. Both branches must give the same result."""
    return False
