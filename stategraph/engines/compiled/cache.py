"""Numba's cache on disk, made so that a fault in it costs only a compilation.

Numba's own raises what it meets on a full disk, and runs whatever machine code it finds. It also
writes its index first, so after a failed write the index may lead to another function's code.
"""

import pickle
import zlib
from collections.abc import Callable, Hashable
from contextlib import suppress

from numba.core.caching import FunctionCache, IndexDataCacheFile


class _CheckedFiles(IndexDataCacheFile):  # type: ignore[misc]
    """Each entry carries a checksum, and says what it was compiled for."""

    def save(self, key: Hashable, data: object) -> None:
        entry = self._dump(((self._version, self._source_stamp, key), data))
        super().save(key, (zlib.crc32(entry), entry))

    def load(self, key: Hashable) -> object:
        checksum, entry = super().load(key) or (None, b"")
        if checksum != zlib.crc32(entry):
            return None
        made_for, data = pickle.loads(entry)
        return data if made_for == (self._version, self._source_stamp, key) else None

    def _load_index(self) -> dict[Hashable, str]:
        with suppress(Exception):  # a damaged index is an empty one, which the next save replaces
            return dict(super()._load_index())
        return {}


class CheckedCache(FunctionCache):  # type: ignore[misc]
    def __init__(self, function: Callable[..., object]) -> None:
        super().__init__(function)
        stamp = self._impl.locator.get_source_stamp()
        self._cache_file = _CheckedFiles(self.cache_path, self._impl.filename_base, stamp)

    def load_overload(self, signature: object, context: object) -> object:
        with suppress(Exception):  # a damaged pickle may raise anything
            return super().load_overload(signature, context)
        return None

    def save_overload(self, signature: object, compiled: object) -> None:
        with suppress(OSError):
            super().save_overload(signature, compiled)
