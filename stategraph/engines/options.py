"""How the rules are run. No answer depends on it."""

import dataclasses
from collections.abc import Callable
from typing import TYPE_CHECKING, Literal, TypeVar, get_args

from stategraph.errors import OptionError, check_choice, check_limit, option
from stategraph.model.replay import Disagreement
from stategraph.model.text import brief
from stategraph.resources import cores

if TYPE_CHECKING:
    from concurrent.futures import Executor

    from distributed import Client

EngineChoice = Literal["auto", "python", "compiled"]
_ENGINES = get_args(EngineChoice)

_Answer = TypeVar("_Answer")


@dataclasses.dataclass(frozen=True, kw_only=True)
class RunOptions:
    """The arguments of `explore`, `solve` and `census` with these names. They are checked here."""

    engine: EngineChoice = "auto"
    threads: int | None = None
    executor: "Executor | None" = None
    client: "Client | None" = None
    progress: bool | None = None
    keep_graph: bool = False
    asker: str | None = None
    """As for `Expander`."""

    def __post_init__(self) -> None:
        check_choice("engine", self.engine, _ENGINES)
        check_limit("threads", self.threads, 1)
        if self.executor is None:
            return
        if self.engine == "compiled":
            raise OptionError(
                "an executor runs the rules in Python; drop ", option("engine", "compiled")
            )
        if not hasattr(self.executor, "submit") or isinstance(self.executor, type):
            raise OptionError(
                "executor must be a concurrent.futures.Executor, such as ProcessPoolExecutor(4), "
                f"not {brief(self.executor)}"
            )

    @property
    def may_compile(self) -> bool:
        return self.engine != "python" and self.executor is None

    @property
    def thread_count(self) -> int:
        return int(self.threads or cores())

    def with_fallback(self, ask: Callable[["RunOptions"], _Answer]) -> _Answer:
        """Ask with these options, and again in Python if the real rules contradict the answer."""
        try:
            return ask(self)
        except Disagreement:
            if self.engine == "compiled":
                raise
        return ask(dataclasses.replace(self, engine="python"))


DEFAULT_OPTIONS = RunOptions()
