"""Which code a fingerprint may know by its name alone, and which may read data from outside.

Any part of Python's library that is not listed here is taken to read from outside.
"""

import hashlib
import os
import re
import sys
import sysconfig
from functools import cache
from pathlib import Path

PACKAGE = __name__.partition(".")[0]

_LARGE = {"networkx", "numba", "numpy", "pandas", "scipy", "sympy"}
"""Packages that are known by their versions. Any other is read as the user's own code is."""
# Python's modules that only compute. The names lack leading underscores, so that each also covers
# the module's part in C.
_COMPUTING = {
    *("abc", "annotationlib", "argparse", "array", "ast", "base64", "binascii", "bisect"),
    *("builtins", "cmath", "collections", "collections_abc", "contextlib", "copy", "copyreg"),
    *("dataclasses", "datetime", "decimal", "enum", "fractions", "functools", "future__"),
    *("graphlib", "hashlib", "heapq", "itertools", "json", "keyword", "logging", "marshal"),
    *("math", "numbers", "operator", "pickle", "pprint", "queue", "re", "reprlib"),
    *("sitebuiltins", "sre", "statistics", "string", "struct", "textwrap", "thread"),
    *("threading", "types", "typing", "unicodedata", "warnings", "weakref", "weakrefset"),
    *("blake2", "md5", "sha1", "sha2", "sha3", "zlib"),
}
# Names that are safe, in modules that are not.
_HARMLESS = {
    "io": {"BytesIO", "StringIO"},
    "os": {"getpid"},
    "random": {"Random"},
    "sys": {"argv", "exit", "float_info", "intern", "maxsize", "stderr", "stdout"},
    "time": {"monotonic", "perf_counter", "process_time", "sleep"},
}
_READING = re.compile("load.*|read.*|open.*|fromfile|fromregex|genfromtxt|memmap|mmread")


def package_of(module: str | None) -> str | None:
    """The library that a module is part of, or `None` if it counts as the user's own."""
    package = (module or "").partition(".")[0]
    if package not in sys.modules:
        return None
    if package in sys.stdlib_module_names:  # a user's file may have such a name too
        file = getattr(sys.modules[package], "__file__", None)
        return package if file is None or file.startswith(_folders_of_python()) else None
    return package if package in _LARGE or package == PACKAGE else None


@cache
def _folders_of_python() -> tuple[str, ...]:
    extensions_on_windows = os.path.join(sys.base_exec_prefix, "DLLs")
    return sysconfig.get_path("stdlib"), extensions_on_windows


def reads_outside(module: str, name: str = "") -> bool:
    """Whether a library's module, or this name in it, may give data that is not in the program.

    >>> reads_outside("math"), reads_outside("sqlite3"), reads_outside("numpy", "loadtxt")
    (False, True, True)
    """
    package = module.partition(".")[0].lstrip("_")
    if module == "numpy.random" and name.islower():  # these draw from a hidden generator
        return name != "default_rng"
    if package in _LARGE or package == PACKAGE:
        return bool(_READING.fullmatch(name))
    if package == "builtins":
        return name in ("input", "__import__")
    return package not in _COMPUTING and name not in _HARMLESS.get(package, ())


def versions(packages: set[str]) -> dict[str, str]:
    """Those of Python and these libraries. Fingerprints made with others cannot be compared."""
    found = {"Python": sys.implementation.cache_tag}
    for package in packages & _LARGE:
        found[package] = sys.modules[package].__version__
    if PACKAGE in packages:
        found["this package"] = _own_source()
    return found


@cache
def _own_source() -> str:
    """A hash, since the code also changes between releases."""
    [folder] = sys.modules[PACKAGE].__path__
    source = hashlib.sha256()
    for file in sorted(Path(folder).rglob("*.py")):
        source.update(file.read_bytes())
    return source.hexdigest()
