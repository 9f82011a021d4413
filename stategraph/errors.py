"""The errors that stategraph raises. Each message names the cause and the fix."""

from collections.abc import Collection


class StateGraphError(Exception):
    """The base of every error that stategraph raises."""


class ModelError(StateGraphError):
    """The problem, or a question about it, is wrong. A user's exception is its ``__cause__``."""


class LimitError(StateGraphError):
    """A limit on states, depth or memory left the answer unknown."""


class FormatError(StateGraphError):
    """A file cannot be read or written."""


class RenderError(StateGraphError):
    """A picture cannot be made."""


def check_choice(
    option: str, value: object, choices: Collection[str], error: type[StateGraphError] = ModelError
) -> None:
    """Raise `error` unless `value` is one of `choices`."""
    if not isinstance(value, str) or value not in choices:
        raise error(f"{option} must be one of {', '.join(choices)}, not {value!r}")
