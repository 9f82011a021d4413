"""Which picture ``draw``'s options ask for."""

from itertools import islice
from typing import get_args

import click

import stategraph as sg
from stategraph.cli.arguments import only, refuse
from stategraph.cli.chance import PolicyName, expectation, policy_of
from stategraph.cli.models import Given, Model
from stategraph.cli.running import Run
from stategraph.cli.solving import at_limit
from stategraph.options import ColorName, LayoutName

_Searched = sg.SearchResult | sg.SearchTree | list[sg.SearchTree] | sg.Solution
_Drawable = sg.StateGraph | sg.Expectation | _Searched | sg.AnyOf

# Groups of options, by what they are for.
_KINDS = "tree", "solution", "board", "plot", "quotient", "values"
_FUNCTIONS = "outcome", "player", "score", "show", "node_style", "edge_style", "group"
_GRAPH = "self_loops", "final_goals"
_SEARCH = "prune", "goal_test", "ties", "beam_width", "backtrack", "backward"
_PLOT = "plot", "until", "policy"
_SAVING = "timeout", "delay"
_SWITCHES = "caption", "legend", "labels", "estimates"  # each has a --no-...
_LOOKS = "view", "theme", "direction", "width", "height"
_AS_TYPED = *_LOOKS, "radius", "pruned", "title", "caption", "estimates"


def draw(run: Run, output: str, options: Given) -> None:
    """`options` are those that were used."""
    _refuse_misplaced(options, output)
    if "plot" in options:
        _plot(run, output, options)
        return
    keywords = keywords_of(run.model, options)
    thing, implied = _thing(run, options, keywords)
    keywords |= implied | _about_states(run.model, thing, options)
    if "steps" in options:
        sg.draw(thing, **keywords).save_steps(output)
    elif saving := only(options, *_SAVING):
        sg.draw(thing, **keywords).save(output, **saving)
    else:  # knowing the format, `draw` can give the explorer a graph that no picture could hold
        sg.draw(thing, output, **keywords)


def _plot(run: Run, output: str, options: Given) -> None:
    if options["plot"] != "distribution":
        sg.save_plot(run.graph(**only(options, *_GRAPH)), options["plot"], output)
        return
    if "until" not in options:
        raise click.UsageError("--plot distribution needs --until, a number of steps or a time")
    graph = run.played_graph()
    until = options["until"]
    keywords = policy_of(run.model, options)
    if any(rate is not None for _, _, rate in islice(graph.edges(data="rate"), 1)):
        keywords["time"] = until
    elif until.is_integer():
        keywords["steps"] = int(until)
    else:
        raise click.UsageError("--until must be whole, since these moves come in steps")
    sg.save_plot(graph, "distribution", output, **keywords)


def _refuse_misplaced_chance(options: Given, kind: str) -> None:
    is_distribution = options.get("plot") == "distribution"
    if not is_distribution:
        refuse(only(options, "until"), "needs --plot distribution")
    if options.get("values") not in ("cost", "reward"):
        refuse(only(options, "discount"), "needs --values cost or --values reward")
    if is_distribution or kind == "values":
        refuse(only(options, *_GRAPH), f"does not go with --{kind} {options[kind]}")
    elif kind != "graph" or options.get("policy", "").lower() in get_args(PolicyName):
        refuse(only(options, "policy"), "needs --values or --plot distribution")


def _refuse_misplaced(options: Given, output: str) -> None:
    kinds = only(options, *_KINDS)
    kind = next(iter(kinds), "graph")
    kinds.pop(kind, None)
    refuse(kinds, f"does not go with --{kind}")
    _refuse_misplaced_chance(options, kind)
    if "around" not in options:
        refuse(only(options, "radius"), "needs --around")
    if kind != "tree":
        refuse(only(options, "whole", "round", "pruned", *_SEARCH), "needs --tree")
    if kind not in ("tree", "solution"):
        refuse(only(options, "steps"), "needs --tree or --solution")
    if kind == "tree":  # a search takes --self-loops too
        refuse(only(options, "final_goals"), "applies only to a graph")
    if kind in ("solution", "board"):
        refuse(only(options, *_GRAPH), "applies only to a graph")
    if kind == "plot":
        others = {name: options[name] for name in options if name not in (*_PLOT, *_GRAPH)}
        refuse(others, "does not apply to a plot")
    if "whole" in options:
        refuse(only(options, "round", "backward"), "does not go with --whole")
    if "steps" in options:
        refuse(only(options, *_SAVING), "does not go with --steps")
    if not output.lower().endswith(".gif"):
        refuse(only(options, "delay"), "applies only to a .gif")


def keywords_of(model: Model, options: Given) -> Given:
    """The arguments of `sg.draw` that are known before there is anything to draw."""
    keywords = only(options, *_AS_TYPED)
    for name in _SWITCHES:
        if f"no_{name}" in options:
            refuse(only(options, name), f"does not go with --no-{name}")
            keywords[name] = False
    for name, function in only(options, *_FUNCTIONS).items():
        keywords[name] = model.function("--" + name.replace("_", "-"), function)
    if "color" in options:
        keywords["color"] = model.named("--color", options["color"], get_args(ColorName))
    return keywords


def _thing(run: Run, options: Given, keywords: Given) -> tuple[_Drawable, Given]:
    """What to draw, and the further arguments of `sg.draw` that come with it."""
    model = run.model
    if "tree" in options:
        return _tree(run, options), {}
    if "board" in options:
        boards = [_boards(model, text) for text in options["board"]]
        return sg.AnyOf(*boards), {"show": keywords.get("show", model.problem.show)}
    if "solution" in options:
        solution, name = _solution(run)
        return solution, {} if only(keywords, "title", "caption") else {"title": name}
    if "values" in options:
        return expectation(run, options["values"], only(options, "policy", "discount")), {}
    graph = run.graph(**only(options, *_GRAPH), outcome=keywords.get("outcome"))
    if "quotient" in options:
        return sg.quotient(graph, model.function("--quotient", options["quotient"])), {}
    implied = policy_of(model, options)
    if model.heuristic and "no_estimates" not in options and options.get("view") != "grid":
        implied["estimates"] = model.estimates(graph) or True
    return graph, implied


def _tree(run: Run, options: Given) -> _Drawable:
    search = only(options, *_SEARCH, "self_loops")
    if "whole" in options:
        arguments = run.search_arguments("--tree", options["tree"], search)
        return sg.search_tree(run.model.problem, **arguments)
    result = run.traced("--tree", options["tree"], search)
    if "round" not in options:
        return result
    which = options["round"]
    rounds = result.rounds
    if which.lower() == "all":
        return rounds
    if which.isdecimal() and 1 <= int(which) <= len(rounds):
        return rounds[int(which) - 1]
    raise click.UsageError(f"--round is all, or a number from 1 to {len(rounds)} for this search")


def _solution(run: Run) -> tuple[sg.Solution, str | None]:
    """An optimal solution, and the name of its problem."""
    result = run.solve()
    if result.status == "limit":
        raise at_limit(run.model.problem, result)
    if result.solution is None:
        raise click.UsageError("there is no solution to draw; 'stategraph solve' says why")
    named = run.model.problem if result.graph is None else result.graph
    return result.solution, named.name or None


def _boards(model: Model, text: str) -> sg.AnyOf:
    problem = model.problem
    if text == "start":
        return sg.AnyOf(*problem.starts)
    if text != "goal":
        states = model.states("--board", [text], problem)
    elif problem.goal is None or any(map(callable, states := sg.AnyOf(problem.goal))):
        raise click.UsageError("--board goal needs a goal that is one state; name it with --goal")
    # As starts, they get the types that the problem's `show` expects.
    return sg.AnyOf(*problem.replace(start=states).starts)


def _about_states(model: Model, thing: _Drawable, options: Given) -> Given:
    """The arguments of `sg.draw` that may name states, which are looked up in what is drawn."""
    keywords: Given = {}
    if "around" in options:
        keywords["around"] = sg.parse_state(options["around"], _states(thing))
    highlight = options.get("highlight")
    if highlight == ("none",):
        keywords["highlight"] = None
    elif highlight == ("solution",):
        keywords["highlight"] = "solution"
    elif highlight:
        keywords["highlight"] = list(sg.parse_state(sg.AnyOf(*highlight), _states(thing)))
    layout = options.get("layout", "auto")
    if "." in layout:
        keywords["layout"] = sg.load_positions(layout, _states(thing))
    else:
        keywords["layout"] = model.named("--layout", layout, get_args(LayoutName))
    return keywords


def _states(thing: _Drawable | None) -> sg.StateGraph | list[object]:
    if isinstance(thing, sg.StateGraph):
        return thing
    if isinstance(thing, sg.Expectation):
        return list(thing.values)
    if isinstance(thing, sg.SearchResult):
        return _states(thing.tree)
    if isinstance(thing, sg.SearchTree):
        pruned = [child.state for child in thing.pruned]
        return [state for _, state in thing.nodes(data="state")] + pruned
    if isinstance(thing, list):
        return [state for tree in thing for state in _states(tree)]
    return thing.states if isinstance(thing, sg.Solution) else list(thing or ())
