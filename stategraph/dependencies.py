"""The error for a dependency that is not installed."""

from importlib.machinery import ModuleSpec
from importlib.util import find_spec

from stategraph.errors import StateGraphError

_PIP_NAMES = {
    "PIL": "pillow",
    "charset_normalizer": "charset-normalizer",
    "cryptography": "cryptography --prefer-binary",  # the newest has no wheel for Intel Macs
    "distributed": '"dask[distributed]"',
}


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
