"""`census`."""

from contextlib import ExitStack, closing
from typing import TYPE_CHECKING

from stategraph.counting.count import Count
from stategraph.counting.counts import Census
from stategraph.counting.executors import check_client
from stategraph.engines.driver import ADVICE
from stategraph.engines.exploration import check_problem, forget_interrupted
from stategraph.engines.options import EngineChoice, RunOptions
from stategraph.errors import Hint, LimitError
from stategraph.files import FileName
from stategraph.guard import Guard
from stategraph.model import Problem
from stategraph.model.freezing import S
from stategraph.model.runner import Runner

if TYPE_CHECKING:
    from distributed import Client


def census(
    problem: Problem[S],
    *,
    max_states: int | None = None,
    max_depth: int | None = None,
    max_seconds: float | None = None,
    expand_goals: bool = True,
    engine: EngineChoice = "auto",
    threads: int | None = None,
    client: "Client | None" = None,
    checkpoint: FileName | None = None,
    progress: bool | None = None,
) -> Census[S]:
    """Count a problem's states at each depth, without keeping a graph.

    Parameters
    ----------
    problem
        With a ``key``, its classes are counted.
    max_states, max_depth, max_seconds
        Stop there, and give a truncated census of the layers that are whole.
    expand_goals, engine, threads, progress
        As for `explore`.
    client
        Share the states and the work among the workers of this Dask ``Client``.
    checkpoint
        A file in which each layer is saved. If it is there, the census goes on from it. If the
        rules cannot be shown to be the same, it counts again and checks the file's layers.

    Returns
    -------
    Census
        The counts, which are exact.

    Raises
    ------
    ModelError
        If one of your functions fails, the model has a slip, or the checkpoint is of other rules.
    LimitError
        If memory runs short.
    FormatError
        If the checkpoint cannot be read or written.
    StateGraphError
        If the cluster fails.

    Examples
    --------
    >>> from stategraph.puzzles import hanoi
    >>> census(hanoi(3)).layers
    [1, 2, 2, 4, 2, 4, 4, 8]
    """
    check_problem(problem)
    guard = Guard.of(max_states, max_depth, max_seconds).part(goals_final=not expand_goals)
    options = RunOptions(engine=engine, threads=threads, client=client, progress=progress)
    if client is not None:
        check_client(client)
    return take_census(problem, guard, options, checkpoint)


def take_census(
    problem: Problem, guard: Guard, options: RunOptions, checkpoint: FileName | None = None
) -> Census:
    forget_interrupted()
    elsewhere = Hint(", or a Dask client", ", or --workers or --scheduler")
    advice = ADVICE if options.client else (*ADVICE, elsewhere)
    guard = guard.part(states=max(guard.limits.states, len(problem.starts)))
    with guard.watching("counting", advice, options.progress), ExitStack() as end:
        runner = Runner(problem, checked=True)
        file = None
        if checkpoint is not None:
            from stategraph.counting.checkpoint import Checkpoint

            file = end.enter_context(closing(Checkpoint(checkpoint, runner, guard.limits)))
        count = Count(runner, guard, options, file)
        try:
            return count.run()
        except KeyboardInterrupt as interrupt:
            interrupt.add_note(count.so_far())
            raise
        except LimitError as error:
            raise LimitError(*error.parts, f". {count.so_far().removesuffix('.')}") from None
