"""Which picture ``draw``'s options ask for."""

from collections.abc import Hashable, Sequence
from typing import get_args

import click
import networkx as nx

import stategraph as sg
from stategraph import render
from stategraph.cli.graphs import asked_graph
from stategraph.cli.models import Given, Invocation, refuse
from stategraph.cli.solving import at_limit
from stategraph.cli.status import DONE
from stategraph.cli.values import typed_state
from stategraph.engines.sources import to_arrays
from stategraph.formats.loading import _read_positions
from stategraph.formats.state_names import Finder
from stategraph.model.any_of import Goals
from stategraph.model.freezing import State, as_node
from stategraph.render.scenes.options import LayoutName
from stategraph.render.scenes.plain import Plain

_Drawable = sg.StateGraph | sg.SearchResult | sg.SearchTree | sg.Solution | list[State]
_SEARCH = "prune", "goal_test", "ties", "beam_width", "backtrack", "backward"


def draw(model: Invocation, output: str, options: Given) -> int:
    """`options` are those that were used. Each is taken out as it is dealt with."""

    def take(*names: str) -> Given:
        return {name: options.pop(name) for name in names if name in options}

    kinds = take("tree", "solution", "board", "plot")
    refuse(dict(list(kinds.items())[1:]), f"does not go with --{next(iter(kinds), '')}")
    if "around" not in options:
        refuse(take("radius"), "needs --around")
    if "tree" not in kinds:
        refuse(take("whole", "round", "pruned", *_SEARCH), "needs --tree")
    if kinds.keys().isdisjoint({"tree", "solution"}):
        refuse(take("steps"), "needs --tree or --solution")
    if kinds.keys() & {"tree", "solution", "board"}:
        refuse(
            take("final_goals", *["self_loops"] * ("tree" not in kinds)), "applies only to a graph"
        )
    if not output.lower().endswith(".gif"):
        refuse(take("delay"), "applies only to a .gif")

    if "outcome" in options:
        options["outcome"] = model.named("outcome", options["outcome"], [])

    thing: _Drawable
    if "tree" in kinds and take("whole"):
        refuse(take("round", "backward"), "does not go with --whole")
        search = model.search_options(take(*_SEARCH, "self_loops"))
        thing = sg.search_tree(model.to_search(), model.strategy("tree", kinds["tree"]), **search)
    elif "tree" in kinds:
        thing = model.traced(model.strategy("tree", kinds["tree"]), take(*_SEARCH, "self_loops"))
        thing = _rounds(thing, options.pop("round")) if "round" in options else thing
    elif "solution" in kinds:
        result = model.solved()
        if result.status == "limit":
            raise at_limit(model, result)
        if result.solution is None:
            raise sg.ModelError("there is no solution to draw; 'stategraph solve' says why")
        thing = result.solution
        if options.keys().isdisjoint({"caption", "no_caption"}):
            options.setdefault("title", model.name)
    elif "board" in kinds:
        thing = [state for text in kinds["board"] for state in _boards(model.problem, text)]
        options["show"] = model.problem.show or Plain(thing)
    else:
        thing = graph = asked_graph(
            model, **take("self_loops", "final_goals"), outcome=options.get("outcome")
        )
        if model.heuristic and not ("plot" in kinds or "no_estimates" in options):
            options["estimates"] = model.estimates(graph) or True

    if "plot" in kinds:
        refuse(options, "does not apply to a plot")
        render.save_plot(graph, kinds["plot"], output)
    elif take("steps"):
        refuse(take("timeout"), "does not go with --steps")
        sg.draw(thing, **_for_draw(model, thing, options)).save_steps(output)
    elif seconds := take("timeout", "delay"):
        sg.draw(thing, **_for_draw(model, thing, options)).save(output, **seconds)
    else:
        sg.draw(thing, output, **_for_draw(model, thing, options))
    return DONE


def _rounds(result: sg.SearchResult, which: str) -> list[sg.SearchTree]:
    rounds = result.rounds
    if which.lower() == "all":
        return rounds
    if not (which.isdecimal() and 1 <= int(which) <= len(rounds)):
        raise click.UsageError(
            f"--round is all, or a number from 1 to {len(rounds)} for this search"
        )
    return [rounds[int(which) - 1]]


def _boards(problem: sg.Problem, text: str) -> Sequence[State]:
    if text == "start":
        return problem.starts
    if text != "goal":
        return problem.replace(start=typed_state(problem.start, text, "board")).starts
    if problem.goal is None or Goals.of(problem.goal).test:
        raise click.UsageError("--board goal needs a goal that is one state; name it with --goal")
    return problem.replace(start=problem.goal).starts


def _for_draw(model: Invocation, thing: _Drawable, options: Given) -> Given:
    """The options as `draw` takes them. States that were typed become the nodes that they name."""
    for name in ("caption", "legend", "labels", "estimates"):
        if options.pop(f"no_{name}", False):
            refuse({name: True} if name in options else {}, f"does not go with --no-{name}")
            options[name] = False
    if "around" in options:
        options["around"] = _typed(thing, [options["around"]])[0]
    if texts := options.get("highlight"):
        keywords = {("solution",): "solution", ("none",): None}
        options["highlight"] = keywords[texts] if texts in keywords else _typed(thing, texts)
    if layout := options.get("layout"):
        is_file = "." in layout
        names = get_args(LayoutName)
        options["layout"] = (
            _places(thing, layout) if is_file else model.named("layout", layout, names)
        )
    return options


def _finder(thing: _Drawable) -> tuple[Finder, Sequence[Hashable]]:
    source = (thing.tree or thing.solution) if isinstance(thing, sg.SearchResult) else thing
    graph: nx.Graph = source
    if isinstance(source, (sg.SearchTree, sg.Solution, list)):
        parts = source if isinstance(source, list) else [source]
        graph = nx.empty_graph([as_node(state) for part in parts for state in _states(part)])
    arrays = to_arrays(graph)
    return Finder(arrays, {}), arrays.states


def _states(part: object) -> list[State]:
    if isinstance(part, sg.SearchTree):
        return [state for _, state in part.nodes(data="state")] + [x.state for x in part.pruned]
    return part.states if isinstance(part, sg.Solution) else [part]


def _typed(thing: _Drawable, texts: Sequence[str]) -> list[State]:
    finder, states = _finder(thing)
    return [states[finder.number(text, "state")] for text in texts]


def _places(thing: _Drawable, file: str) -> dict[Hashable, tuple[float, float]]:
    """A file may have places for more states than are drawn. One that it misspells is missed."""
    finder, states = _finder(thing)
    found = ((name, finder.find(name), place) for name, place in _read_positions(file).items())
    return {name if number is None else states[number]: place for name, number, place in found}
