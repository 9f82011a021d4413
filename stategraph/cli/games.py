"""What ``minimax`` prints and draws."""

import json
import sys

import click

import stategraph as sg
from stategraph.cli.arguments import given, only, refuse
from stategraph.cli.drawing import keywords_of
from stategraph.cli.messages import with_start
from stategraph.cli.models import Given
from stategraph.cli.running import Run
from stategraph.cli.streams import Say
from stategraph.options import PICTURE_EXTENSIONS

_TABLE = "format", "entries", "columns", "blank_columns"
_LOOKS = "view", "theme", "direction", "title", "caption", "width", "height"
_PICTURE = "steps", *_LOOKS, "no_caption", "no_legend", "no_labels"


def minimax(run: Run, say: Say, options: Given) -> None:
    """`options` are those that were used."""
    _refuse_misplaced(run, options)
    model = run.model
    output = options.get("output")
    if output:
        pictures = [name for name in PICTURE_EXTENSIONS if name != ".html"]
        output = model.output(output, pictures)
    game = model.game
    functions = only(options, "score", "player")
    result = sg.minimax(
        game,
        **{name: model.function(f"--{name}", text) for name, text in functions.items()},
        depth=options.get("depth"),
        prune="no_prune" not in options,
        prune_ties="no_prune_ties" not in options,
        trace=bool(output) or "trace" in options,
        max_states=run.max_states,
        max_seconds=run.max_seconds,
    )
    if output:
        looks = keywords_of(model, only(options, *_PICTURE))
        diagram = sg.draw(result, blank="blank" in options, **looks)
        save = diagram.save_steps if "steps" in options else diagram.save
        save(output)
    if "trace" in options:
        blank = options.get("blank_columns") or "blank" in options
        write = getattr(result.trace, f"to_{options.get('format', 'text')}")
        say(write(**only(options, "entries", "columns"), blank=blank).rstrip("\n"))
    _say_answer(result, say, options)


def _say_answer(result: sg.MinimaxResult, say: Say, options: Given) -> None:
    if "json" in options:
        facts = {name: getattr(result, name) for name in ("value", "action", "line", "visited")}
        say(json.dumps(sg.json_data(facts)))
    elif only(options, "blank", "blank_columns") or options.get("format", "text") != "text":
        # A worksheet must not give the answer away, and other forms are read by programs.
        say(result, file=sys.stderr)
    else:
        gap = "\n" if "trace" in options else ""
        say(f"{gap}{result}\n{with_start(result.line)}")


def _refuse_misplaced(run: Run, options: Given) -> None:
    refuse(given(max_depth=run.max_depth), "is not for minimax; look less far with --depth")
    refuse(given(heuristic=run.model.heuristic), "is not for minimax; name a function with --score")
    refuse(given(goal=run.model.goal), "plays no part in a game; drop it")
    if run.workers or run.scheduler or run.threads or run.engine == "compiled":
        raise click.UsageError(
            "minimax takes one node at a time, in Python; "
            "drop --workers, --scheduler, --threads and --engine"
        )
    if "no_prune" in options:
        refuse(only(options, "no_prune_ties"), "does not go with --no-prune")
    if "trace" in options:
        refuse(only(options, "json"), "does not go with --trace")
    else:
        refuse(only(options, *_TABLE), "needs --trace")
    if "output" not in options:
        refuse(only(options, *_PICTURE), "needs -o")
    if not only(options, "trace", "output"):
        refuse(only(options, "blank"), "needs --trace or -o")
