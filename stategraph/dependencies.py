"""What the package needs around it: its dependencies, and a Python whose bytecode it knows."""

import sys
from importlib.machinery import ModuleSpec
from importlib.util import find_spec

from stategraph.errors import StateGraphError

_KNOWN_PYTHONS = (3, 11), (3, 12), (3, 13), (3, 14), (3, 15)
_PIP_NAMES = {
    "PIL": "pillow",
    "charset_normalizer": "charset-normalizer",
    "cryptography": "cryptography --prefer-binary",  # the newest has no wheel for Intel Macs
    "resvg_py": "resvg-py",
    "distributed": '"dask[distributed]"',
}


def is_known_python() -> bool:
    """Whether we can read its bytecode. Any version may change what an opcode means."""
    is_settled = not {"alpha", "beta"} & set(sys.version_info)  # the bytecode changes until then
    is_cpython = sys.implementation.name == "cpython"
    return is_cpython and sys.version_info[:2] in _KNOWN_PYTHONS and is_settled


def require(module: str, purpose: str, error: type[StateGraphError]) -> ModuleSpec:
    """Find a top-level module without importing it, or else raise `error`."""
    spec = find_spec(module)
    if spec is None:
        raise error(missing(module, purpose))
    return spec


def missing(module: str, purpose: str) -> str:
    """
    >>> missing("PIL", "an animation")
    'an animation needs PIL, which is not installed: pip install pillow'
    """
    name = _PIP_NAMES.get(module, module)
    return f"{purpose} needs {module}, which is not installed: pip install {name}"
