"""For the package's own rules, where what is quickest in Python would not compile well."""


def is_compiling() -> bool:
    """False, but for the compiler. Both ways must give the same result."""
    return False
