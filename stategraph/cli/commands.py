"""The commands and their options."""

import dataclasses
import inspect
import json
import sys
from collections import Counter
from collections.abc import Iterable
from typing import Any, get_args

import click

import stategraph as sg
from stategraph import formats, puzzles
from stategraph.analysis.json_data import json_data
from stategraph.cli import checking, drawing, estimates, solving
from stategraph.cli.graphs import asked_graph
from stategraph.cli.models import Decorator, Invocation, given, refuse, stacked, with_model
from stategraph.cli.status import DONE, LIMIT
from stategraph.cli.streams import Say, printing
from stategraph.render.diagram import format_of
from stategraph.render.plots import PlotKind
from stategraph.render.scenes.options import ColorName, LayoutName, View
from stategraph.traversal.columns import ENTRIES, ColumnName, Entries
from stategraph.traversal.pruning import POLICIES
from stategraph.traversal.strategies import STRATEGIES, GoalTest
from stategraph.traversal.ties import TieName


class _Command(click.Command):
    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        used = self.make_parser(ctx).parse_args(list(args))[2]
        for option, times in Counter(used).items():  # click would keep the last value
            takes_one = isinstance(option, click.Option) and not (option.multiple or option.is_flag)
            if takes_one and times > 1:
                raise click.UsageError(f"{option.opts[-1]} is given more than once; keep one")
        with printing():  # for --help and --version
            return super().parse_args(ctx, args)


class _Commands(_Command, click.Group):
    command_class = _Command


def _choice(*names: str, of: Iterable[str], help: str, default: str | None = None) -> Decorator:
    choices = click.Choice(list(of), case_sensitive=False)
    return click.option(*names, type=choices, help=help, default=default, show_default=True)


def _flag(*names: str, help: str) -> Decorator:
    return click.option(*names, is_flag=True, help=help)


def _named(name: str, *, of: Iterable[str], help: str, default: str | None = None) -> Decorator:
    """An option that takes some words, or the name of something in a Python file."""
    metavar = f"[{'|'.join(of)}|NAME]"
    return click.option(name, metavar=metavar, help=help, default=default, show_default=True)


def _names(context: click.Context, option: click.Parameter, text: str | None) -> list[str] | None:
    return None if text is None else text.replace(",", " ").split()


_self_loops = _flag("--self-loops", help="Keep moves that leave a state as it is.")
_search_options = stacked(
    _choice("--prune", of=POLICIES, help="Which repeated states a search drops."),
    _choice("--goal-test", of=get_args(GoalTest), help="When it tests for the goal."),
    _named("--ties", of=get_args(TieName), help="Which of equals comes first."),
    click.option("--beam-width", type=click.IntRange(1), help="How many nodes beam keeps."),
    _flag("--backtrack", help="hill_climbing goes back when it is stuck."),
    _named("--backward", of=["same"], help="The rules that undo moves, for bidirectional."),
)
_final_goals = _flag("--final-goals", help="Make no moves from goals.")
_graph_options = stacked(_self_loops, _final_goals)
_json = _flag("--json", "as_json", help="Print JSON.")
_output = click.option(
    "-o", "--output", metavar="FILE", required=True, help="The extension picks the format."
)


@click.group(
    cls=_Commands,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)
@click.version_option(package_name="stategraph")
def program() -> None:
    """Generate, search, analyse and draw state spaces.

    MODEL is a built-in puzzle (hanoi --set discs=4), a Python file (model.py, or model.py:name), a
    data file (roads.csv --start Arad --goal Bucharest), a PDDL problem or a Petri net (net.pnml,
    PIPE's net.xml or TAPAAL's net.tapn).

    Exit status: 0 done, 1 there is no solution or a property fails, 2 bad input, 3 a limit left
    the answer open.
    """


@program.command()
@_json
@_graph_options
@with_model
def analyze(model: Invocation, say: Say, as_json: bool, self_loops: bool, final_goals: bool) -> int:
    """Report on the whole state space. With --heuristic, check that too."""
    graph = asked_graph(model, self_loops=self_loops, final_goals=final_goals)
    report = sg.analyze(graph)
    check = sg.check_heuristic(graph, model.estimates(graph)) if model.heuristic else None
    if as_json:
        say(
            json.dumps(
                report.to_dict() | ({"heuristic": estimates.as_data(check)} if check else {})
            )
        )
    else:
        say(f"{report}\n\nThe heuristic\n{estimates.as_text(check)}" if check else report)
    return LIMIT if report.truncated else DONE


@program.command()
@click.option("--checkpoint", metavar="FILE", help="Save each layer here, and go on from it.")
@_final_goals
@_json
@with_model
def census(
    model: Invocation, say: Say, checkpoint: str | None, final_goals: bool, as_json: bool
) -> int:
    """Count the states at each depth, without keeping a graph."""
    if model.heuristic:
        raise click.UsageError("a census uses no heuristic; drop --heuristic")
    counted = model.census(
        final_goals=final_goals, checkpoint=checkpoint and model.output(checkpoint)
    )
    names = (field.name for field in dataclasses.fields(counted) if field.compare)
    say(
        json.dumps(json_data({name: getattr(counted, name) for name in names}))
        if as_json
        else counted
    )
    return LIMIT if counted.truncated else DONE


@program.command()
@_named("--strategy", of=STRATEGIES, help="Run this search, which need not be optimal.")
@_search_options
@_self_loops
@_flag("--all", "every", help="List every optimal solution.")
@_flag("--loop-free", help="List every solution that repeats no state, shortest first.")
@_flag("--distinct", help="List only one order of the same actions.")
@_json
@with_model
def solve(
    model: Invocation,
    say: Say,
    strategy: str | None,
    every: bool,
    loop_free: bool,
    distinct: bool,
    as_json: bool,
    **search: object,
) -> int:
    """Print an optimal solution, or why there is none.

    It needs no heuristic. With --heuristic, it may rely on the model's for a large space.
    """
    if not (every or loop_free):
        refuse(given(distinct=distinct), "needs --all or --loop-free")
    if strategy:
        refuse(given(all=every, loop_free=loop_free), "lists solutions itself; drop --strategy")
        return solving.by_strategy(model, say, strategy, as_json, given(**search))
    refuse(given(**search), "needs --strategy")
    if loop_free:
        return solving.loop_free(model, say, as_json, distinct)
    if every:
        return solving.every_optimal(model, say, as_json, distinct)
    return solving.optimally(model, say, as_json)


@program.command()
@click.option("--always", metavar="P", multiple=True, help="P holds in every state.")
@click.option("--eventually", metavar="P", multiple=True, help="Every run comes to P.")
@click.option("--leads-to", metavar="P Q", nargs=2, multiple=True, help="After P, Q comes.")
@_flag("--no-deadlocks", help="Every state but a goal has a move, even if it changes nothing.")
@_flag("--no-dead-ends", help="Every state but a goal has a move to another state.")
@click.option(
    "--fair",
    metavar="[NAME]",
    is_flag=False,
    flag_value=checking.EACH_ACTION,
    help="Only runs that are fair to each action, or to each process that a function names.",
)
@click.option("-o", "--output", metavar="FILE", help="Draw the first counterexample.")
@_json
@with_model
def check(model: Invocation, say: Say, as_json: bool, output: str | None, **typed: Any) -> int:
    """Check properties, and print a run that breaks each one that fails.

    P and Q are functions in the Python file, or expressions such as "state[0] < 3". The fields or
    keys of a state go by their own names. Each property can be repeated.
    """
    if output and format_of(output) == "html":
        raise click.UsageError("-o draws a run as a strip, which cannot be an .html page")
    return checking.check(
        model, say, checking.Properties(**typed), as_json, output and model.output(output)
    )


@program.command()
@_named("--strategy", of=STRATEGIES, default="bfs", help="The search.")
@_search_options
@_self_loops
@_choice(
    "--format",
    "form",
    of=["text", "markdown", "latex", "csv", "line"],
    default="text",
    help="The table's form. line gives only the order of expansion.",
)
@_choice("--entries", of=ENTRIES, default="states", help="How nodes are written.")
@click.option("--max-entries", type=click.IntRange(0), help="Shorten open and closed lists.")
@click.option(
    "--columns", metavar="A,B", callback=_names, help=f"Of {', '.join(get_args(ColumnName))}."
)
@_flag("--blank", help="Leave the cells empty, for a worksheet.")
@click.option("--blank-columns", metavar="A,B", callback=_names, help="Leave only these empty.")
@with_model
def trace(
    model: Invocation,
    say: Say,
    strategy: str,
    form: str,
    entries: Entries,
    max_entries: int | None,
    columns: list[str] | None,
    blank: bool,
    blank_columns: list[str] | None,
    **search: object,
) -> int:
    """Print a search's table of steps."""
    options = given(max_entries=max_entries, columns=columns, blank=blank_columns or blank)
    if form == "line":
        refuse(options, "does not go with --format line")
    result = model.traced(model.strategy("strategy", strategy), given(**search))
    say(getattr(result.trace, f"to_{form}")(entries=entries, **options).rstrip("\n"))
    tells_answer = form == "text" and "blank" not in options  # which a worksheet must not
    if model.problem.goal is not None or result.status == "limit":
        say(f"\n{result}", **{} if tells_answer else {"file": sys.stderr})
    if result.solution and tells_answer:
        say(solving.with_start(result.solution))
    return LIMIT if result.status == "limit" else DONE


@program.command()
@_output
@_choice("--view", of=get_args(View), help="What to show.")
@_named(
    "--layout", of=[*get_args(LayoutName), "FILE"], help="Where states go. A FILE has state,x,y."
)
@_choice("--color", of=get_args(ColorName), help="What colours mean.")
@click.option("--outcome", metavar="NAME", help="The function that ends a game, for --color game.")
@click.option("--highlight", metavar="STATE|solution|none", multiple=True, help="Can be repeated.")
@click.option("--around", metavar="STATE", help="Only the states near this one.")
@click.option("--radius", type=click.IntRange(0), help="How near, in moves.  [default: 2]")
@click.option("--title", help="In place of the problem's name.")
@click.option("--caption", help="In place of the sentences under the picture.")
@_flag("--no-caption", help="Leave out the name and those sentences.")
@_flag("--no-legend", help="Leave out the legend.")
@_flag("--no-labels", help="Leave out the names and costs of moves.")
@_flag("--estimates", help="Write h under each state.")
@_flag("--no-estimates", help="Leave out h, and in a tree g and f.")
@click.option("--width", metavar="LENGTH", help="Lay out for this printed width, such as 12cm.")
@click.option("--height", metavar="LENGTH", help="And at most this height.")
@_named("--tree", of=STRATEGIES, help="Draw the tree of this search.")
@_search_options
@_flag("--whole", help="The tree goes on past goals.")
@_flag("--pruned", help="The tree shows pruned children, struck out.")
@click.option("--round", metavar="N|all", help="That round of iddfs or idastar, from 1.")
@_flag("--steps", help="One numbered file for each step of the search or the solution.")
@_flag("--solution", help="Draw an optimal solution as a strip of boards.")
@click.option("--board", metavar="STATE|start|goal", multiple=True, help="Draw just these states.")
@_choice("--plot", of=get_args(PlotKind), help="Draw this chart.")
@click.option("--delay", type=float, help="Seconds for each step of a .gif.  [default: 0.8]")
@click.option("--timeout", type=click.FloatRange(0, min_open=True), help="Seconds for Graphviz.")
@_graph_options
@with_model
def draw(model: Invocation, say: Say, output: str, **options: object) -> int:
    """Draw a picture: .svg, .png, .pdf, .dot, .tex, .mmd, .gif or .html."""
    format_of(output)
    return drawing.draw(model, model.output(output, str(options["layout"] or "")), given(**options))


@program.command()
@_output
@_graph_options
@with_model
def export(model: Invocation, say: Say, output: str, self_loops: bool, final_goals: bool) -> int:
    """Save the graph: .json, .npz, .graphml, .gexf, .csv or .aut."""
    formats.saving.check_writable(output)
    path = model.output(output)
    graph = asked_graph(model, self_loops=self_loops, final_goals=final_goals)
    sg.save(graph, path)
    if graph.truncated:
        click.echo(f"stategraph: {output} holds only the part within the limits", err=True)
    return DONE


@program.command("list")
@printing()
def list_puzzles() -> None:
    """List the built-in puzzles, and what --set can change."""
    for name in puzzles.__all__:
        puzzle = getattr(puzzles, name)
        click.echo(f"{name:<14}{(inspect.getdoc(puzzle) or '').partition(chr(10))[0]}")
        arguments = inspect.signature(puzzle).parameters.values()
        if arguments:
            click.echo(f"{'':<14}--set {'  '.join(map(_with_default, arguments))}")


def _with_default(argument: inspect.Parameter) -> str:
    default = argument.default
    text = ",".join(map(str, default)) if isinstance(default, tuple) else str(default)
    return f"{argument.name}={text if default is not None and len(text) < 12 else '...'}"
