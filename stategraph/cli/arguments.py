"""The options that every command with a MODEL takes, and helpers to declare and check options."""

import dataclasses
import functools
import os
from collections.abc import Callable
from typing import Any, get_args

import click

from stategraph.cli.models import OWN, Given, Model
from stategraph.cli.running import Run
from stategraph.cli.streams import results_apart
from stategraph.options import EngineChoice

Command = Callable[..., int]
Decorator = Callable[[Command], Command]

# ProcessPoolExecutor takes no more than 61 on Windows.
_MOST_WORKERS = 61 if os.name == "nt" else max(64, 4 * (os.cpu_count() or 1))


def flag(*names: str, help: str) -> Decorator:
    return click.option(*names, is_flag=True, help=help)


def choice(*names: str, of: object, help: str, default: str | None = None) -> Decorator:
    """An option that takes one of the words of a `Literal` type."""
    choices = click.Choice(get_args(of), case_sensitive=False)
    return click.option(*names, type=choices, help=help, default=default, show_default=True)


def choice_or_name(name: str, *, of: object, help: str, default: str | None = None) -> Decorator:
    """Like `choice`, but it also takes the name of something in the Python file."""
    metavar = f"[{'|'.join(get_args(of))}|NAME]"
    return click.option(name, metavar=metavar, help=help, default=default, show_default=True)


def stacked(*options: Decorator) -> Decorator:
    """Several of click's options as one. The help lists them in this order."""

    def add_all(command: Command) -> Command:
        for add in reversed(options):
            command = add(command)
        return command

    return add_all


def _model_options(*names_of_columns: str) -> Decorator:
    """The fields of `Model`."""
    return stacked(
        click.argument("model"),
        click.option(
            "--set",
            "settings",
            metavar="NAME=VALUE",
            multiple=True,
            help="An argument of the puzzle, or of your function.",
        ),
        click.option(
            "--start", metavar="STATE", multiple=True, help="Start here. Can be repeated."
        ),
        click.option("--goal", metavar="STATE", multiple=True, help="Seek this. Can be repeated."),
        click.option(
            "--heuristic",
            metavar="[FILE|NAME]",
            is_flag=False,
            flag_value=OWN,
            help="A table for a data file, a name in a Python file, or the model's own.",
        ),
        flag("--no-check", help="Do not look for the usual mistakes in the model."),
        flag("--undirected", help="A data file's edges go both ways."),
        click.option("--weight", metavar="NAME", help="What holds a data file's costs."),
        flag("--no-weight", help="Each edge of a data file costs 1."),
        click.option(
            *names_of_columns,
            "file_columns",
            metavar="SOURCE,TARGET",
            help="An edge list's ends, as headings or as positions from 0.",
        ),
        flag("--header", help="An edge list's first row is a header."),
        flag("--no-header", help="An edge list's first row is an edge."),
        click.option("--domain", metavar="FILE", help="The domain of a PDDL problem."),
    )


_run_options = stacked(
    click.option("--max-states", type=click.IntRange(1), help="Stop after so many states."),
    click.option("--max-depth", type=click.IntRange(0), help="Go at most so many moves deep."),
    click.option("--max-seconds", type=float, help="Stop after about so long."),
    choice("--engine", of=EngineChoice, default="auto", help="What runs the rules."),
    click.option("--threads", type=click.IntRange(1), help="The most for compiled rules."),
    click.option(
        "--workers", type=click.IntRange(1, _MOST_WORKERS), help="Share the work among processes."
    ),
    click.option("--scheduler", metavar="ADDRESS", help="Share the work on this Dask cluster."),
)


def with_model(*, has_own_columns: bool = False) -> Decorator:
    """Add MODEL and its options. The command gets them as a `Run`, and `say` to print results.

    Where ``--columns`` has another meaning, an edge list's are only ``--file-columns``.
    """
    columns = ["--file-columns"] if has_own_columns else ["--file-columns", "--columns"]

    def decorate(command: Command) -> Command:
        @functools.wraps(command)
        def invoke(**options: Any) -> int:
            options["model"] = model = Model(**_take_fields(Model, options))
            run = Run(**_take_fields(Run, options))
            with results_apart() as say, model.in_use():
                return command(run, say, **options)

        return stacked(_model_options(*columns), _run_options)(invoke)

    return decorate


def _take_fields(cls: type[Model | Run], options: Given) -> Given:
    return {field.name: options.pop(field.name) for field in dataclasses.fields(cls)}


def given(**options: object) -> Given:
    """The options that were used. A 0 counts as used, though it is equal to `False`."""
    return {
        name: value
        for name, value in options.items()
        if value is not None and value is not False and value != ()
    }


def only(options: Given, *names: str) -> Given:
    return {name: options[name] for name in names if name in options}


def refuse(options: Given, reason: str) -> None:
    """An option that would do nothing is an error."""
    if options:
        name = next(iter(options))
        raise click.UsageError(f"--{name.replace('_', '-')} {reason}")
