"""Exploring or searching a model, within the limits and on the workers that were asked for."""

import dataclasses
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from typing import Literal, get_args

import click

import stategraph as sg
from stategraph.cli.executors import connected_to, process_pool
from stategraph.cli.models import Given, Model
from stategraph.options import EngineChoice, StrategyName, TieName


@dataclasses.dataclass
class Run:
    model: Model
    max_states: int | None
    max_depth: int | None
    max_seconds: float | None
    engine: EngineChoice
    threads: int | None
    workers: int | None
    scheduler: str | None

    def __post_init__(self) -> None:
        if self.workers and self.scheduler is not None:
            raise click.UsageError("give --workers or --scheduler, not both")

    @property
    def _limits(self) -> Given:
        return {
            "max_states": self.max_states,
            "max_depth": self.max_depth,
            "max_seconds": self.max_seconds,
        }

    @property
    def _takes_whole_file(self) -> bool:
        """With a limit on its size, a data file is explored from its start like any problem."""
        return self.model.is_data_file and self.max_states is None and self.max_depth is None

    def graph(
        self,
        *,
        self_loops: bool = False,
        final_goals: bool = False,
        outcome: Callable[[object], object] | None = None,
    ) -> sg.StateGraph:
        """With an `outcome`, finished games are not played on."""
        if self._takes_whole_file and not final_goals:
            return self.model.whole_graph(self_loops=self_loops)
        problem = self.model.problem
        if outcome:
            problem = problem.replace(goal=_is_finished(outcome))
            final_goals = True
        with self._options() as options:
            return sg.explore(
                problem,
                expand_goals=not final_goals,
                self_loops=self_loops,
                compact=True,
                **options,
            )

    def played_graph(self) -> sg.StateGraph:
        """Play stops at a goal, so nothing beyond one is explored."""
        return self.graph(final_goals=not self.model.is_data_file)

    def played(self) -> sg.StateGraph | sg.Problem:
        """The same, or else the problem: a question about some steps need not explore all of it."""
        how = self.threads, self.workers, self.scheduler, *self._limits.values()
        is_plain = self.engine == "auto" and all(option is None for option in how)
        return (
            self.model.problem if is_plain and not self.model.is_data_file else self.played_graph()
        )

    def solve(self, keep_graph: Literal["unsolved", "always"] = "unsolved") -> sg.SearchResult:
        """Its ``graph`` is what was explored, if that was kept."""
        if self._takes_whole_file:
            graph = self.model.whole_graph()
            return dataclasses.replace(sg.solve(graph), graph=graph)
        trusted = bool(self.model.heuristic)
        with self._options() as options:
            return sg.solve(
                self.model.problem, trust_heuristic=trusted, keep_graph=keep_graph, **options
            )

    @contextmanager
    def checker(self) -> Iterator[sg.Checker]:
        if self._takes_whole_file:
            yield sg.Checker(self.model.whole_graph())
            return
        with self._options() as options:
            yield sg.Checker(self.model.problem, **options)

    @contextmanager
    def _options(self) -> Iterator[Given]:
        """The limits and the way to run the rules, as `explore` takes them."""
        _ = self.model.problem  # first, so that an error in it starts no workers
        with ExitStack() as stack:
            executor = None
            if self.workers:
                if self.model.script:
                    self.model.script.share_with_workers()
                executor = stack.enter_context(process_pool(self.workers))
            elif self.scheduler is not None:
                client = stack.enter_context(connected_to(self.scheduler))
                executor = client.get_executor(pure=False)
            yield dict(self._limits, engine=self.engine, threads=self.threads, executor=executor)

    def census(self, *, final_goals: bool, checkpoint: str | None) -> sg.Census:
        problem = self.model.problem  # first, so that an error in it starts no workers
        with ExitStack() as stack:
            client = None
            if self.workers:
                client = stack.enter_context(sg.local_cluster(self.workers))
            elif self.scheduler is not None:
                client = stack.enter_context(connected_to(self.scheduler))
            return sg.census(
                problem,
                **self._limits,
                expand_goals=not final_goals,
                engine=self.engine,
                threads=self.threads,
                client=client,
                checkpoint=checkpoint,
            )

    def search_arguments(self, option: str, strategy: str, options: Given) -> Given:
        """The strategy that `option` names, the search options and the limits, for `search`."""
        if self.workers or self.scheduler or self.threads or self.engine == "compiled":
            raise click.UsageError(
                "a named search takes one node at a time, and compiles by itself; "
                "drop --workers, --scheduler, --threads and --engine"
            )
        arguments = self._limits | options
        arguments["strategy"] = self.model.named(option, strategy, get_args(StrategyName))
        if "ties" in options:
            arguments["ties"] = self.model.named("--ties", options["ties"], get_args(TieName))
        if "backward" in options:
            arguments["backward"] = self.model.named("--backward", options["backward"], ["same"])
        if "beam_width" in options:
            arguments["width"] = arguments.pop("beam_width")
        return arguments

    def traced(self, option: str, strategy: str, options: Given) -> sg.SearchResult:
        """A search with its trace. With no goal, it visits all that it can reach."""
        arguments = self.search_arguments(option, strategy, options)
        problem = self.model.problem
        if problem.goal is None:
            problem = problem.replace(goal=lambda _: False)
        return sg.search(problem, trace=True, **arguments)


def _is_finished(outcome: Callable[[object], object]) -> Callable[[object], bool]:
    def is_finished(state: object) -> bool:
        try:
            return outcome(state) is not None
        except Exception:  # `draw` asks again, and then blames the outcome and not a goal
            return True

    return is_finished
