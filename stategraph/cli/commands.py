"""The commands and their own options."""

import functools
import inspect
import json
import sys
from collections import Counter
from typing import Any, Literal, get_args

import click

import stategraph as sg
from stategraph import puzzles
from stategraph.cli import chance, checking, drawing, games, solving
from stategraph.cli.arguments import (
    Decorator,
    choice,
    choice_or_name,
    flag,
    given,
    refuse,
    stacked,
    with_model,
)
from stategraph.cli.messages import with_start
from stategraph.cli.running import Run
from stategraph.cli.status import DONE, LIMIT
from stategraph.cli.streams import Say, printing
from stategraph.options import (
    GRAPH_EXTENSIONS,
    PICTURE_EXTENSIONS,
    ColorName,
    ColumnName,
    Direction,
    Entries,
    GameColumnName,
    GoalTest,
    LayoutName,
    PlotKind,
    Prune,
    StrategyName,
    ThemeName,
    TieName,
    View,
)

_MOST_WITNESSES = 20  # of each kind, that are printed against a heuristic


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


def _split_names(
    context: click.Context, option: click.Parameter, text: str | None
) -> list[str] | None:
    return None if text is None else text.replace(",", " ").split()


def _column_options(names: object) -> Decorator:
    """For a table whose columns have the words of this `Literal` type."""
    listed = functools.partial(click.option, metavar="A,B", callback=_split_names)
    return stacked(
        listed("--columns", help=f"Of {', '.join(get_args(names))}."),
        flag("--blank", help="Leave out the answers, for a worksheet."),
        listed("--blank-columns", help="Leave only these empty."),
    )


_self_loops = flag("--self-loops", help="Keep moves that leave a state as it is.")
_search_options = stacked(
    choice("--prune", of=Prune, help="Which repeated states a search drops."),
    choice("--goal-test", of=GoalTest, help="When it tests for the goal."),
    choice_or_name("--ties", of=TieName, help="Which of equals comes first."),
    click.option("--beam-width", type=click.IntRange(1), help="How many nodes beam keeps."),
    flag("--backtrack", help="hill_climbing goes back when it is stuck."),
    choice_or_name(
        "--backward", of=Literal["same"], help="The rules that undo moves, for bidirectional."
    ),
)
_final_goals = flag("--final-goals", help="Make no moves from goals.")
_graph_options = stacked(_self_loops, _final_goals)
_game_options = stacked(
    click.option("--player", metavar="NAME", help="The function that says who moves: max or min."),
    click.option("--score", metavar="NAME", help="The function that gives a state's worth to max."),
)
_look_options = stacked(
    choice("--theme", of=ThemeName, help="The look of the whole picture."),
    choice("--direction", of=Direction, help="Put the states in rows that run this way."),
)
_print_options = stacked(
    click.option("--title", help="In place of the problem's name."),
    click.option("--caption", help="In place of the sentences under the picture."),
    flag("--no-caption", help="Leave out the name and those sentences."),
    flag("--no-legend", help="Leave out the legend."),
    flag("--no-labels", help="Leave out the names and costs of moves."),
    click.option("--width", metavar="LENGTH", help="Lay out for this printed width, such as 12cm."),
    click.option("--height", metavar="LENGTH", help="And at most this height."),
)
_play_options = stacked(
    click.option(
        "--discount", type=chance.discount, metavar="NUMBER", help="That of a cost or a reward."
    ),
    choice_or_name("--policy", of=chance.PolicyName, help="Who chooses where there is chance."),
)
_json = flag("--json", "as_json", help="Print JSON.")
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
@with_model()
def analyze(run: Run, say: Say, as_json: bool, self_loops: bool, final_goals: bool) -> int:
    """Report on the whole state space. With --heuristic, check that too."""
    graph = run.graph(self_loops=self_loops, final_goals=final_goals)
    report = sg.analyze(graph)
    check = None
    if run.model.heuristic:
        check = sg.check_heuristic(graph, run.model.estimates(graph))
    if as_json:
        data = report.to_dict()
        if check:
            data["heuristic"] = check.to_dict()
        say(json.dumps(data))
    else:
        say(report)
        if check:
            _say_heuristic(check, say)
    return LIMIT if report.truncated else DONE


def _say_heuristic(check: sg.HeuristicCheck, say: Say) -> None:
    say(f"\nThe heuristic\n{check}")
    kinds = {"Overestimates": check.overestimates, "Inconsistencies": check.inconsistencies}
    for kind, witnesses in kinds.items():
        if len(witnesses) > 1:  # the verdict has shown the worst one
            say(f"\n{kind} ({len(witnesses):,}), the worst first:")
            for witness in witnesses[:_MOST_WITNESSES]:
                say(f"  {witness}")
        if len(witnesses) > _MOST_WITNESSES:
            say("  ... --json lists them all")


@program.command()
@click.option("--checkpoint", metavar="FILE", help="Save each layer here, and go on from it.")
@_final_goals
@_json
@with_model()
def census(run: Run, say: Say, checkpoint: str | None, final_goals: bool, as_json: bool) -> int:
    """Count the states at each depth, without keeping a graph."""
    if run.model.heuristic:
        raise click.UsageError("a census uses no heuristic; drop --heuristic")
    checkpoint = checkpoint and run.model.output(checkpoint)
    counted = run.census(final_goals=final_goals, checkpoint=checkpoint)
    say(json.dumps(sg.json_data(counted)) if as_json else counted)
    return LIMIT if counted.truncated else DONE


@program.command()
@choice_or_name("--strategy", of=StrategyName, help="Run this search, which need not be optimal.")
@_search_options
@_self_loops
@flag("--all", "every", help="List every optimal solution.")
@flag("--loop-free", help="List every solution that repeats no state, shortest first.")
@flag("--distinct", help="List only one order of the same actions.")
@_json
@with_model()
def solve(
    run: Run,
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
        return solving.by_strategy(run, say, strategy, as_json, given(**search))
    refuse(given(**search), "needs --strategy")
    if loop_free:
        return solving.loop_free(run, say, as_json, distinct)
    if every:
        return solving.every_optimal(run, say, as_json, distinct)
    return solving.optimally(run, say, as_json)


@program.command()
@click.option("--always", metavar="P", multiple=True, help="P holds in every state.")
@click.option("--eventually", metavar="P", multiple=True, help="Every run comes to P.")
@click.option("--leads-to", metavar="P Q", nargs=2, multiple=True, help="After P, Q comes.")
@flag("--no-deadlocks", help="Every state but a goal has a move, even if it changes nothing.")
@flag("--no-dead-ends", help="Every state but a goal has a move to another state.")
@click.option(
    "--fair",
    metavar="[NAME]",
    is_flag=False,
    flag_value=checking.EACH_ACTION,
    help="Only runs that are fair to each action, or to each process that a function names.",
)
@click.option("-o", "--output", metavar="FILE", help="Draw the first counterexample.")
@_json
@with_model()
def check(
    run: Run, say: Say, fair: str | None, as_json: bool, output: str | None, **typed: Any
) -> int:
    """Check properties, and print a run that breaks each one that fails.

    P and Q are functions in the Python file, or expressions such as "state[0] < 3". The fields or
    keys of a state go by their own names. Each property can be repeated.
    """
    if output:
        strips = [name for name in PICTURE_EXTENSIONS if name != ".html"]  # a run has no explorer
        output = run.model.output(output, strips)
    return checking.check(run, say, checking.Properties(**typed), fair, as_json, output)


@program.command()
@choice_or_name("--strategy", of=StrategyName, default="bfs", help="The search.")
@_search_options
@_self_loops
@choice(
    "--format",
    "form",
    of=Literal["text", "markdown", "latex", "csv", "line"],
    default="text",
    help="The table's form. line gives only the order of expansion.",
)
@choice("--entries", of=Entries, default="states", help="How nodes are written.")
@click.option("--max-entries", type=click.IntRange(0), help="Shorten open and closed lists.")
@_column_options(ColumnName)
@with_model(has_own_columns=True)
def trace(
    run: Run,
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
    if run.model.is_data_file and not set(columns or ()) <= set(get_args(ColumnName)):
        raise click.UsageError(
            f"in trace, --columns picks among {', '.join(get_args(ColumnName))}; "
            "name the ends of an edge list with --file-columns"
        )
    options = given(max_entries=max_entries, columns=columns, blank=blank_columns or blank)
    if form == "line":
        refuse(options, "does not go with --format line")
    result = run.traced("--strategy", strategy, given(**search))
    table = getattr(result.trace, f"to_{form}")(entries=entries, **options)
    say(table.rstrip("\n"))
    # A worksheet must not give the answer away, and other forms are read by programs.
    tells_answer = form == "text" and "blank" not in options
    if run.model.problem.goal is not None or result.status == "limit":
        if tells_answer:
            say(f"\n{result}")
        else:
            say(f"\n{result}", file=sys.stderr)
    if result.solution and tells_answer:
        say(with_start(result.solution))
    return LIMIT if result.status == "limit" else DONE


@program.command()
@_game_options
@click.option("--depth", type=click.IntRange(0), help="Look only so many single moves ahead.")
@flag("--no-prune", help="Plain minimax, without alpha-beta.")
@flag("--no-prune-ties", help="Cut off only when alpha > beta.")
@flag("--trace", help="Print the table of alpha and beta.")
@choice("--format", of=Literal["text", "markdown", "latex", "csv"], help="The table's form.")
@choice("--entries", of=Literal["states", "paths"], help="How nodes are written.")
@_column_options(GameColumnName)
@click.option("-o", "--output", metavar="FILE", help="Draw the tree.")
@flag("--steps", help="One numbered file for each step.")
@choice("--view", of=Literal["auto", "solutions", "points"], help="What to show.")
@_look_options
@_print_options
@flag("--json", help="Print JSON.")
@with_model(has_own_columns=True)
def minimax(run: Run, say: Say, **options: object) -> int:
    """Search a game's tree, and print its value and the best play.

    MODEL may also be nested lists, such as "[[3, 12, 8], [2, 4, 6]]", or name some in a Python
    file (exam.py:tree).
    """
    games.minimax(run, say, given(**options))
    return DONE


@program.command("chance")
@click.argument("question", type=click.Choice(get_args(chance.QuestionName)), metavar="QUESTION")
@click.option("--steps", type=click.IntRange(0), help="Within, or after, so many moves.")
@click.option("--time", type=click.FloatRange(0), help="That of a distribution, for rates.")
@_play_options
@flag("--exact", help="Work in fractions.")
@flag("--all", "every", help="List every state.")
@_json
@with_model()
def ask_of_chance(run: Run, say: Say, question: chance.QuestionName, **options: object) -> int:
    """Solve a Markov chain, or find the best decisions.

    QUESTION is probability (of a goal), cost (until a goal), reward, distribution (after --steps,
    or at a --time) or long-run.
    """
    chance.answer(run, say, question, given(**options))
    return DONE


@program.command()
@_output
@choice("--view", of=View, help="What to show.")
@choice_or_name(
    "--layout", of=Literal[LayoutName, "FILE"], help="Where states go. A FILE has state,x,y."
)
@choice_or_name("--color", of=ColorName, help="What colours mean.")
@_look_options
@click.option("--show", metavar="NAME", help="The function that gives a state's look.")
@click.option("--node-style", metavar="NAME", help="The function that styles a state.")
@click.option("--edge-style", metavar="NAME", help="The function that styles a move.")
@click.option(
    "--group", metavar="NAME", help="Frame the states that this function gives one value."
)
@click.option("--quotient", metavar="NAME", help="Draw one node for each value of this function.")
@click.option("--outcome", metavar="NAME", help="The function that ends a game, for --color game.")
@_game_options
@click.option("--highlight", metavar="STATE|solution|none", multiple=True, help="Can be repeated.")
@click.option("--around", metavar="STATE", help="Only the states near this one.")
@click.option("--radius", type=click.IntRange(0), help="How near, in moves.  [default: 2]")
@_print_options
@flag("--estimates", help="Write h under each state.")
@flag("--no-estimates", help="Leave out h, and in a tree g and f.")
@choice_or_name("--tree", of=StrategyName, help="Draw the tree of this search.")
@_search_options
@flag("--whole", help="The tree goes on past goals.")
@flag("--pruned", help="The tree shows pruned children, struck out.")
@click.option("--round", metavar="N|all", help="That round of iddfs or idastar, from 1.")
@flag("--steps", help="One numbered file for each step of the search or the solution.")
@flag("--solution", help="Draw an optimal solution as a strip of boards.")
@click.option("--board", metavar="STATE|start|goal", multiple=True, help="Draw just these states.")
@choice("--values", of=chance.Values, help="Draw these expected values, and their policy.")
@_play_options
@choice("--plot", of=PlotKind, help="Draw this chart.")
@click.option(
    "--until", type=click.FloatRange(0), help="The steps or the time of --plot distribution."
)
@click.option("--delay", type=float, help="Seconds for each step of a .gif.  [default: 0.8]")
@click.option("--timeout", type=click.FloatRange(0, min_open=True), help="Seconds for Graphviz.")
@_graph_options
@with_model()
def draw(run: Run, say: Say, output: str, **options: Any) -> int:
    """Draw a picture: .svg, .png, .pdf, .dot, .tex, .mmd, .gif or .html."""
    path = run.model.output(output, PICTURE_EXTENSIONS, other_input=options["layout"] or "")
    drawing.draw(run, path, given(**options))
    return DONE


@program.command()
@_output
@_graph_options
@with_model()
def export(run: Run, say: Say, output: str, self_loops: bool, final_goals: bool) -> int:
    """Save the graph: .json, .npz, .graphml, .gexf, .csv, .tsv, .dot or .aut."""
    if output.lower().endswith((".svg", ".png", ".pdf", ".html")):
        raise click.UsageError("export saves the graph as data; for a picture, use draw")
    path = run.model.output(output, GRAPH_EXTENSIONS)
    graph = run.graph(self_loops=self_loops, final_goals=final_goals)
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
        summary = str(inspect.getdoc(puzzle)).splitlines()[0]
        click.echo(f"{name:<14}{summary}")
        arguments = inspect.signature(puzzle).parameters.values()
        if arguments:
            click.echo(f"{'':<14}--set {'  '.join(map(_with_default, arguments))}")


def _with_default(argument: inspect.Parameter) -> str:
    default = argument.default
    text = ",".join(map(str, default)) if isinstance(default, tuple) else str(default)
    if default is None or len(text) >= 12:
        text = "..."
    return f"{argument.name}={text}"
