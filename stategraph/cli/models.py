"""MODEL and the options that go with it, which every command shares."""

import functools
from collections.abc import Callable, Collection, Iterator
from concurrent.futures import Executor
from contextlib import AbstractContextManager, contextmanager, suppress
from dataclasses import dataclass, fields, replace
from pathlib import Path
from typing import Any, TypedDict, cast, get_args

import click

import stategraph as sg
from stategraph import puzzles
from stategraph.analysis.games import Outcome, until_finished
from stategraph.caching import cached_property
from stategraph.cli import python_models
from stategraph.cli.conditions import condition
from stategraph.cli.executors import client_for, executor_for
from stategraph.cli.messages import line_of
from stategraph.cli.script import Script
from stategraph.cli.streams import results_apart
from stategraph.cli.values import typed_markings
from stategraph.engines.options import EngineChoice
from stategraph.formats.foreign import pnml
from stategraph.model.any_of import Predicate, any_of
from stategraph.model.costs import Cost
from stategraph.model.freezing import State
from stategraph.model.text import nearest
from stategraph.traversal.strategies import STRATEGIES, StrategyName
from stategraph.traversal.ties import TieName

Command = Callable[..., int]
Decorator = Callable[[Command], Command]
Given = dict[str, Any]
"""The options that were used, by name. click has checked their values, but cannot type them."""


class LimitOptions(TypedDict):
    max_states: int | None
    max_depth: int | None
    max_seconds: float | None


OWN = "own"
"""The value of ``--heuristic`` when it is given none."""

_OPTIONS = [
    click.argument("model"),
    click.option(
        "--set",
        "settings",
        metavar="NAME=VALUE",
        multiple=True,
        help="An argument of the puzzle, or of your function.",
    ),
    click.option("--start", metavar="STATE", multiple=True, help="Start here. Can be repeated."),
    click.option("--goal", metavar="STATE", multiple=True, help="Look for this. Can be repeated."),
    click.option("--max-states", type=click.IntRange(1), help="Stop after so many states."),
    click.option("--max-depth", type=click.IntRange(0), help="Go at most so many moves deep."),
    click.option("--max-seconds", type=float, help="Stop after about so long."),
    click.option("--undirected", is_flag=True, help="A data file's edges go both ways."),
    click.option(
        "--heuristic",
        metavar="[FILE|NAME]",
        is_flag=False,
        flag_value=OWN,
        help="A table of estimates for a data file, a name in a Python file, or the model's own.",
    ),
    click.option("--domain", metavar="FILE", help="The domain of a PDDL problem."),
    click.option(
        "--engine",
        type=click.Choice(get_args(EngineChoice)),
        default="auto",
        help="What runs the rules.",
    ),
    click.option("--threads", type=click.IntRange(1), help="The most for compiled rules."),
    click.option("--workers", type=click.IntRange(1), help="Share the work among processes."),
    click.option("--scheduler", metavar="ADDRESS", help="Share the work on this Dask cluster."),
]
_ONLY_FOR = {
    "settings": ("--set", "a puzzle", "a Python file"),
    "start": ("--start", "a puzzle", "a Python file", "a data file", "a Petri net"),
    "goal": ("--goal", "a puzzle", "a Python file", "a data file", "a Petri net"),
    "undirected": ("--undirected", "a data file"),
    "domain": ("--domain", "a PDDL problem"),
}


@dataclass
class Invocation:
    model: str
    settings: tuple[str, ...]
    start: tuple[str, ...]
    goal: tuple[str, ...]
    max_states: int | None
    max_depth: int | None
    max_seconds: float | None
    undirected: bool
    heuristic: str | None
    domain: str | None
    engine: EngineChoice
    threads: int | None
    workers: int | None
    scheduler: str | None

    def __post_init__(self) -> None:
        file, colon, name = self.model.rpartition(":")
        named = bool(colon) and file.lower().endswith(".py")
        self._file = Path(file if named else self.model)
        self._name = name if named else None
        kinds = {
            ".py": "a Python file",
            ".pddl": "a PDDL problem",
            **dict.fromkeys(pnml.EXTENSIONS, "a Petri net"),
            "": "a puzzle",
        }
        self._kind = kinds.get(self._file.suffix.lower(), "a data file")
        self._puzzle = self.model.lower().replace("-", "_")
        if self._kind == "a puzzle" and self._puzzle not in puzzles.__all__:
            hint = nearest(self.model, puzzles.__all__) or "; 'stategraph list' shows the puzzles"
            raise click.UsageError(f"{self.model!r} is no puzzle, and has no file extension{hint}")
        if self._kind == "a Python file" and not self._file.is_file():
            raise click.UsageError(f"there is no file {self._file}")
        self._script = Script(self._file) if self._kind == "a Python file" else None
        for field, (option, *takers) in _ONLY_FOR.items():
            if getattr(self, field) and self._kind not in takers:
                raise click.UsageError(f"{option} is for {' or '.join(takers)}, not {self._kind}")
        if self.heuristic == OWN and self._kind == "a data file":
            raise click.UsageError("a data file has no heuristic of its own; give --heuristic FILE")
        which = self.heuristic or OWN
        is_table = which != OWN and (not self._script or "." in which)
        if is_table and self._kind != "a data file":
            raise click.UsageError(
                f"--heuristic FILE is for a data file, not {self._kind}; "
                "give --heuristic alone, and after MODEL, for the model's own"
            )

    @property
    def limits(self) -> LimitOptions:
        return {
            "max_states": self.max_states,
            "max_depth": self.max_depth,
            "max_seconds": self.max_seconds,
        }

    @property
    def _is_whole_file(self) -> bool:
        """Whether the graph is a data file's own, with what the start cannot reach."""
        return self._kind == "a data file" and self.max_states is None and self.max_depth is None

    @cached_property
    def problem(self) -> sg.Problem:
        if self._kind == "a data file":
            return sg.load_problem(self.model, heuristic=self.heuristic, **self._reading)
        if self._kind == "a PDDL problem":
            if self.domain is None:
                raise click.UsageError("a PDDL problem needs its domain: add --domain FILE")
            return sg.load_pddl(self.domain, self.model)
        typed = {"start": self.start, "goal": self.goal}.items()
        ends = {end: texts for end, texts in typed if texts}
        if self._kind == "a Petri net":
            net = sg.load_pnml(self.model)
            return net.replace(**{end: typed_markings(net.start, ends[end], end) for end in ends})
        settings: dict[str, str] = {}
        for setting in self.settings:
            name, equals, value = setting.partition("=")
            name = name.strip().replace("-", "_")
            if not equals:
                raise click.UsageError(f"--set takes NAME=VALUE, not {setting!r}")
            if name in settings:
                raise click.UsageError(f"--set {name} is given more than once; keep one")
            if name in ends:
                raise click.UsageError(f"--set {name} and --{name} are both given; keep one")
            settings[name] = value
        if self._script is None:
            return python_models.made(getattr(puzzles, self._puzzle), settings, ends)
        made = python_models.made(python_models.from_file(self._script, self._name), settings, ends)
        if self.heuristic in (None, OWN):
            return made
        return made.replace(heuristic=self._in_file("heuristic", self.heuristic, []))

    def named(self, option: str, name: str, choices: Collection[str]) -> object:
        """One of an option's own words, or else what has that name in the Python file."""
        if name.lower() in choices:
            return name.lower()
        _ = self.problem  # so that the file has run
        return self._in_file(option, name, choices)

    def strategy(self, option: str, name: str) -> StrategyName | sg.Frontier:
        """A strategy's name, or else a frontier in the Python file, which `search` checks."""
        return cast("StrategyName | sg.Frontier", self.named(option, name, STRATEGIES))

    def condition(self, option: str, text: str) -> Predicate:
        return condition(option, text, self.problem.start, self._names)

    @property
    def _names(self) -> dict[str, State]:
        return vars(self._script.module) if self._script else {}

    def _in_file(self, option: str, name: str, choices: Collection[str]) -> State:
        names = self._names
        if name not in names:
            kinds = " or ".join(filter(None, [", ".join(choices), "a name in a Python model file"]))
            hint = nearest(name, [*choices, *names])
            raise click.UsageError(f"--{option} takes {kinds}, not {name!r}{hint}")
        return names[name]

    def estimates(self, graph: sg.StateGraph) -> dict[State, Cost] | None:
        """The table of ``--heuristic``, which the graph of a whole file does not hold."""
        if self.heuristic and self._kind == "a data file":
            return sg.load_heuristic(self.heuristic, graph)
        return None

    def search_options(self, options: Given) -> Given:
        """The search options that were used, as `search` takes them, with the limits."""
        words = {"ties": get_args(TieName), "backward": ["same"]}
        found = {k: self.named(k, v, words[k]) if k in words else v for k, v in options.items()}
        return {name.removeprefix("beam_"): value for name, value in found.items()} | {
            **self.limits
        }

    @property
    def _reading(self) -> Given:
        return {
            "start": any_of(self.start),
            "goal": any_of(self.goal),
            "undirected": self.undirected,
        }

    def to_search(self) -> sg.Problem:
        """The problem, for a search that takes one node at a time."""
        if self.workers or self.scheduler or self.threads or self.engine == "compiled":
            raise click.UsageError(
                "a named search takes one node at a time, and compiles by itself; "
                "drop --workers, --scheduler, --threads and --engine"
            )
        return self.problem

    def traced(self, strategy: StrategyName | sg.Frontier, options: Given) -> sg.SearchResult:
        """A search with its trace. With no goal, it visits all that it can reach."""
        problem = self.to_search()
        problem = problem.replace(goal=lambda _: False) if problem.goal is None else problem
        return sg.search(problem, strategy, trace=True, **self.search_options(options))

    def graph(
        self, *, self_loops: bool = False, final_goals: bool = False, outcome: Outcome | None = None
    ) -> sg.StateGraph:
        """With an `outcome`, finished games are not played on."""
        if self._is_whole_file and not final_goals:
            return sg.load(self.model, **self._reading)
        with self._executor() as executor:
            return sg.explore(
                until_finished(self.problem, outcome) if outcome else self.problem,
                **self.limits,
                expand_goals=not (final_goals or outcome),
                self_loops=self_loops,
                compact=True,
                engine=self.engine,
                threads=self.threads,
                executor=executor,
            )

    def census(self, *, final_goals: bool, checkpoint: str | None) -> sg.Census:
        problem = self.problem  # first, so that a fault in it starts no workers
        with client_for(self.workers, self.scheduler) as client:
            return sg.census(
                problem,
                **self.limits,
                expand_goals=not final_goals,
                engine=self.engine,
                threads=self.threads,
                client=client,
                checkpoint=checkpoint,
            )

    @property
    def name(self) -> str | None:
        return self.graph().name or None if self._is_whole_file else self.problem.name

    def solved(self) -> sg.SearchResult:
        """Its ``graph`` is what was explored, unless the answer came in another way."""
        if self._is_whole_file:
            graph = self.graph()
            return replace(sg.solve(graph), graph=graph)
        with self.run_options() as options:
            trusted = bool(self.heuristic)
            return sg.solve(self.problem, trust_heuristic=trusted, keep_graph=True, **options)

    @contextmanager
    def checker(self) -> Iterator[sg.Checker]:
        if self._is_whole_file:
            yield sg.Checker(self.graph())
            return
        with self.run_options() as options:
            yield sg.Checker(self.problem, **options)

    @contextmanager
    def run_options(self) -> Iterator[Given]:
        """The limits and the way to run the rules, as `solve` takes them."""
        with self._executor() as executor:
            how = {"engine": self.engine, "threads": self.threads, "executor": executor}
            yield {**self.limits, **how}

    def _executor(self) -> AbstractContextManager[Executor | None]:
        _ = self.problem  # first, so that a fault in it starts no workers
        if self._script and self.workers:
            self._script.share_with_workers()
        return executor_for(self.workers, self.scheduler)

    def output(self, path: str, *inputs: str) -> str:
        """Where to write: never over an input, nor where a model file goes with `os.chdir`."""
        file = Path(path).expanduser()
        for source in filter(None, [self._file, self.heuristic, self.domain, *inputs]):
            with suppress(OSError):  # one of them is not there
                if file.samefile(Path(source).expanduser()):
                    raise click.UsageError(
                        f"writing {path} would destroy the input; use another name"
                    )
        return str(file.absolute()) if self._script else path

    @contextmanager
    def in_use(self) -> Iterator[None]:
        """Let a Python file be the main program, and give each fault in it its line."""
        if self._script is None:
            yield
            return
        try:
            with self._script.as_main():
                yield
        except (Exception, SystemExit) as error:
            is_ours = isinstance(error, sg.StateGraphError)
            if is_ours and not isinstance(error, sg.ModelError):
                raise
            line = line_of(error, self._script, vars(self).get("problem"))
            if not (is_ours or line):
                raise
            other = [f"{type(error).__name__}: {error}"]
            what = error.parts if isinstance(error, sg.ModelError) else other
            raise sg.ModelError(f"{line or self._file}: ", *what) from error


def given(**options: object) -> Given:
    """The options that were used."""
    return {k: v for k, v in options.items() if v is not None and v is not False and v != ()}


def refuse(options: Given, reason: str) -> None:
    """An option that would do nothing is an error."""
    if options:
        raise click.UsageError(f"--{next(iter(options)).replace('_', '-')} {reason}")


def stacked(*options: Decorator) -> Decorator:
    """Several of click's options as one. The help lists them in this order."""
    return lambda command: functools.reduce(lambda done, add: add(done), options[::-1], command)


def with_model(command: Command) -> Command:
    """Give a command its `Invocation`, and `say` for results. What a model prints is no result."""

    @functools.wraps(command)
    def run(**options: Any) -> int:
        model = Invocation(**{field.name: options.pop(field.name) for field in fields(Invocation)})
        with results_apart() as say, model.in_use():
            return command(model, say, **options)

    return stacked(*_OPTIONS)(run)
