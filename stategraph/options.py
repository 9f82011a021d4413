"""The values that options take, for type annotations and for programs that offer them as choices.

Each type is a `typing.Literal`, so ``typing.get_args(View)`` lists the views.
"""

from typing import get_args

from stategraph.dependencies import missing
from stategraph.engines.options import EngineChoice
from stategraph.errors import LIMITS, Hint, StateGraphError
from stategraph.formats.foreign import pnml
from stategraph.formats.saving import WRITABLE
from stategraph.render.diagram import Format
from stategraph.render.plots import PlotKind
from stategraph.render.scenes.options import ColorName, Direction, LayoutName, View
from stategraph.render.style.themes import ThemeName
from stategraph.traversal.adversarial.trace import GameColumnName
from stategraph.traversal.columns import ColumnName, Entries
from stategraph.traversal.pruning import Prune
from stategraph.traversal.strategies import GoalTest, StrategyName
from stategraph.traversal.ties import TieName

__all__ = [
    "GRAPH_EXTENSIONS",
    "NET_EXTENSIONS",
    "PICTURE_EXTENSIONS",
    "ColorName",
    "ColumnName",
    "Direction",
    "EngineChoice",
    "Entries",
    "GameColumnName",
    "GoalTest",
    "LayoutName",
    "PlotKind",
    "Prune",
    "StrategyName",
    "ThemeName",
    "TieName",
    "View",
    "command_line_message",
]

GRAPH_EXTENSIONS = WRITABLE
"""The files that `save` writes."""
NET_EXTENSIONS = pnml.EXTENSIONS
"""The files that `load_pnml` reads."""
PICTURE_EXTENSIONS = tuple(f".{name}" for name in get_args(Format))
"""The files that `draw` writes."""


def command_line_message(error: BaseException) -> str:
    """What went wrong, with options spelt as the ``stategraph`` command spells them.

    Parameters
    ----------
    error
        A `StateGraphError`, or another exception that can end a run: Ctrl-C, a `MemoryError`, or
        the `ModuleNotFoundError` of an optional library.

    Returns
    -------
    str
        The message, without advice that only a Python program could follow.

    Examples
    --------
    >>> import networkx as nx, stategraph as sg
    >>> try:
    ...     sg.reachable(nx.DiGraph())
    ... except sg.StateGraphError as error:
    ...     print(error, command_line_message(error), sep="\\n")
    this graph has no start; pass start=
    this graph has no start; pass --start
    """
    if isinstance(error, StateGraphError):
        return "".join(map(_spelt, error.parts))
    if isinstance(error, KeyboardInterrupt):
        notes = map(_spelt, getattr(error, "__notes__", ()))
        return ". ".join(["interrupted", *filter(None, notes)])
    if isinstance(error, MemoryError):
        return f"memory ran out; pass {LIMITS.command}"
    if isinstance(error, ModuleNotFoundError) and error.name:
        return missing(error.name.partition(".")[0], "this command")
    return f"{type(error).__name__}: {error}"


def _spelt(part: str) -> str:
    return part.command if isinstance(part, Hint) else part
