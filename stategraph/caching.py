"""A `cached_property` that a forked process can use."""

import functools
import sys
from typing import TYPE_CHECKING

if TYPE_CHECKING or sys.version_info >= (3, 12):
    from functools import cached_property
else:

    class cached_property(functools.cached_property):
        """Python 3.11's own takes a lock, which a child inherits held if another thread has it."""

        def __get__(self, instance: object, owner: type | None = None) -> object:
            if instance is None:
                return self
            # An override that calls `super()` has stored the base class's value by now.
            value = vars(instance)[self.attrname] = self.func(instance)
            return value


__all__ = ["cached_property"]
