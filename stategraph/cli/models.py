"""From MODEL and the options that describe it to a problem, or to a data file's graph."""

from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import click

import stategraph as sg
from stategraph import puzzles
from stategraph.cli import python_models
from stategraph.cli.messages import did_you_mean
from stategraph.cli.script import Script
from stategraph.cli.values import Condition, typed_condition, typed_marking, typed_tree
from stategraph.options import NET_EXTENSIONS, command_line_message

Given = dict[str, Any]
"""Options by name. click has checked their values, but cannot type them."""

OWN = "own"
"""The value of ``--heuristic`` when it is given none."""

# The kinds of model, as messages name them.
_PUZZLE = "a puzzle"
_PYTHON = "a Python file"
_DATA = "a data file"
_PDDL = "a PDDL problem"
_NET = "a Petri net"
_LISTS = "nested lists"
_KINDS = {"": _PUZZLE, ".py": _PYTHON, ".pddl": _PDDL, **dict.fromkeys(NET_EXTENSIONS, _NET)}

# For each field of `Model` that only some kinds take: its option, and those kinds.
_ONLY_FOR = {
    "settings": ("--set", _PUZZLE, _PYTHON),
    "start": ("--start", _PUZZLE, _PYTHON, _DATA, _NET),
    "goal": ("--goal", _PUZZLE, _PYTHON, _DATA, _NET),
    "no_check": ("--no-check", _PUZZLE, _PYTHON, _PDDL, _NET),
    "undirected": ("--undirected", _DATA),
    "weight": ("--weight", _DATA),
    "no_weight": ("--no-weight", _DATA),
    "file_columns": ("--columns", _DATA),
    "header": ("--header", _DATA),
    "no_header": ("--no-header", _DATA),
    "domain": ("--domain", _PDDL),
}


@dataclass
class Model:
    """MODEL and its options, as they were typed. Nothing is loaded until it is asked for."""

    model: str
    settings: tuple[str, ...]
    start: tuple[str, ...]
    goal: tuple[str, ...]
    heuristic: str | None
    no_check: bool
    undirected: bool
    weight: str | None
    no_weight: bool
    file_columns: str | None
    header: bool
    no_header: bool
    domain: str | None

    def __post_init__(self) -> None:
        file, _, name = self.model.rpartition(":")
        has_name = file.lower().endswith(".py")  # any other colon is part of the path
        self._file = Path(file if has_name else self.model)
        self._name = name if has_name else None
        self._kind = _KINDS.get(self._file.suffix.lower(), _DATA)
        if self.model.lstrip().startswith("[") and self.model.rstrip().endswith("]"):
            self._kind = _LISTS
        self.is_data_file = self._kind == _DATA
        self.script = Script(self._file) if self._kind == _PYTHON else None
        self._puzzle = self.model.lower().replace("-", "_")
        if self._kind == _PUZZLE and self._puzzle not in puzzles.__all__:
            hint = did_you_mean(self.model, puzzles.__all__) or "; 'stategraph list' shows them"
            raise click.UsageError(f"{self.model!r} is no puzzle, and has no file extension{hint}")
        if self.script and not self._file.is_file():
            raise click.UsageError(f"there is no file {self._file}")
        self._check_options()

    def _check_options(self) -> None:
        for field, (option, *kinds) in _ONLY_FOR.items():
            if getattr(self, field) and self._kind not in kinds:
                raise click.UsageError(f"{option} is for {' or '.join(kinds)}, not {self._kind}")
        if self.weight and self.no_weight:
            raise click.UsageError("--weight does not go with --no-weight")
        if self.header and self.no_header:
            raise click.UsageError("--header does not go with --no-header")
        if self.heuristic == OWN and self.is_data_file:
            raise click.UsageError("a data file has no heuristic of its own; give --heuristic FILE")
        if self.heuristic in (None, OWN) or self.is_data_file:
            return
        if not self.script or "." in str(self.heuristic):  # so it is no name in a Python file
            raise click.UsageError(
                f"--heuristic FILE is for a data file, not {self._kind}; "
                "give --heuristic alone, and after MODEL, for the model's own"
            )

    @cached_property
    def game(self) -> sg.Problem | python_models.Tree:
        """What ``minimax`` searches."""
        if self._kind == _LISTS:
            return typed_tree(self.model)
        if self.script and isinstance(self._in_script, python_models.Tree):
            if self.settings or self.start:
                raise click.UsageError(f"--set and --start are not for {_LISTS}")
            return self._in_script
        return self.problem

    @cached_property
    def _in_script(self) -> sg.Problem | python_models.Factory | python_models.Tree:
        assert self.script
        return python_models.from_file(self.script, self._name)

    @cached_property
    def problem(self) -> sg.Problem:
        if self._kind == _LISTS:
            raise click.UsageError(f"{_LISTS} are a game's tree, which only minimax takes")
        if self.is_data_file:
            return sg.load_problem(self.model, heuristic=self.heuristic, **self._reading())
        if self._kind == _PDDL:
            if self.domain is None:
                raise click.UsageError("a PDDL problem needs its domain: add --domain FILE")
            problem: sg.Problem = sg.load_pddl(self.domain, self.model)
        elif self._kind == _NET:
            net = sg.load_pnml(self.model)
            ends = self._ends()
            markings: Given = {end: self.states(f"--{end}", ends[end], net) for end in ends}
            problem = net.replace(**markings)
        else:
            problem = self._from_python()
        return problem.replace(check=False) if self.no_check else problem

    def _from_python(self) -> sg.Problem:
        settings = self._settings()
        if self.script is None:
            return python_models.build(getattr(puzzles, self._puzzle), settings, self._ends())
        model = self._in_script
        if isinstance(model, python_models.Tree):
            raise python_models.no_model(self._name, model)
        problem = python_models.build(model, settings, self._ends())
        if self.heuristic in (None, OWN):
            return problem
        return problem.replace(heuristic=self._in_file("--heuristic", self.heuristic))

    def _ends(self) -> python_models.Ends:
        ends = {"start": self.start, "goal": self.goal}
        return {end: texts for end, texts in ends.items() if texts}

    def _settings(self) -> dict[str, str]:
        settings: dict[str, str] = {}
        for setting in self.settings:
            name, equals, value = setting.partition("=")
            name = name.strip().replace("-", "_")
            if not equals:
                raise click.UsageError(f"--set takes NAME=VALUE, not {setting!r}")
            if name in settings:
                raise click.UsageError(f"--set {name} is given more than once; keep one")
            if name in self._ends():
                raise click.UsageError(f"--set {name} and --{name} are both given; keep one")
            settings[name] = value
        return settings

    def whole_graph(self, *, self_loops: bool = False) -> sg.StateGraph:
        """A data file's own graph, with what the start cannot reach."""
        return sg.load(self.model, self_loops=self_loops, **self._reading())

    def _reading(self) -> Given:
        """The arguments that `load` and `load_problem` share."""
        arguments: Given = {end: sg.AnyOf(*texts) for end, texts in self._ends().items()}
        arguments["undirected"] = self.undirected
        if self.weight is not None:
            arguments["weight"] = _column(self.weight)
        if self.no_weight:
            arguments["weight"] = False
        if self.file_columns is not None:
            arguments["columns"] = list(map(_column, self.file_columns.split(",")))
        if self.header or self.no_header:
            arguments["header"] = self.header
        return arguments

    def estimates(self, graph: sg.StateGraph) -> dict[object, Any] | None:
        """The table of ``--heuristic``, which the graph of a whole file does not hold."""
        if self.heuristic and self.is_data_file:
            return sg.load_heuristic(self.heuristic, graph)
        return None

    def states(self, option: str, texts: Sequence[str], problem: sg.Problem) -> sg.AnyOf:
        """The states of the problem that were typed for an option."""
        if self._kind == _NET:
            return sg.AnyOf(*(typed_marking(option, text, problem.start) for text in texts))
        return sg.parse_state(sg.AnyOf(*texts), problem)

    def condition(self, option: str, text: str) -> Condition:
        return typed_condition(option, text, self.problem.start, self._names)

    def named(self, option: str, name: str, words: Collection[str]) -> Any:
        """One of an option's own words, or else what has that name in the Python file."""
        if name.lower() in words:
            return name.lower()
        _ = self.game  # so that the file has run
        return self._in_file(option, name, words)

    def function(self, option: str, name: str) -> Callable[..., Any]:
        """The function of that name in the Python file."""
        function: object = self.named(option, name, ())
        if not callable(function):
            raise click.UsageError(f"{option} {name} is no function")
        return function

    @property
    def _names(self) -> dict[str, object]:
        return self.script.names if self.script else {}

    def _in_file(self, option: str, name: str, words: Collection[str] = ()) -> Any:
        if name not in self._names:
            choices = " or ".join(filter(None, [", ".join(words), "a name in a Python model file"]))
            hint = did_you_mean(name, [*words, *self._names])
            raise click.UsageError(f"{option} takes {choices}, not {name!r}{hint}")
        return self._names[name]

    def output(self, path: str, extensions: Sequence[str] = (), other_input: str = "") -> str:
        """Where to write. A bad name is refused now, and not after the work."""
        file = Path(path).expanduser()
        if extensions and file.suffix.lower() not in extensions:
            advice = f"end its name with one of {', '.join(extensions)}"
            raise click.UsageError(f"cannot write {path}: {advice}")
        if not file.parent.is_dir():
            raise click.UsageError(f"cannot write {path}: {file.parent} is not a folder")
        for source in filter(None, [self._file, self.heuristic, self.domain, other_input]):
            with suppress(OSError):  # one of them is not there
                if file.samefile(Path(source).expanduser()):
                    raise click.UsageError(
                        f"writing {path} would destroy the input; use another name"
                    )
        return str(file.absolute()) if self.script else path  # a script may call os.chdir

    @contextmanager
    def in_use(self) -> Iterator[None]:
        """Let a Python file be the main program, and give each error in it its line."""
        if self.script is None:
            yield
            return
        try:
            with self.script.as_main():
                yield
        except (Exception, SystemExit) as error:
            line = self.script.line_of(error, vars(self).get("problem"))  # if it is loaded yet
            is_from_script = line and not isinstance(error, sg.StateGraphError)
            if not (is_from_script or isinstance(error, sg.ModelError)):
                raise
            message = f"{line or self._file}: {command_line_message(error)}"
            raise click.ClickException(message) from error


def _column(text: str) -> str | int:
    """A heading, or a position if it is all digits."""
    text = text.strip()
    return int(text) if text.isdecimal() else text
