"""Which picture ``draw``'s options ask for."""

from typing import Any

import networkx as nx

import stategraph as sg
from stategraph import render
from stategraph.cli.models import Invocation, refuse
from stategraph.cli.status import DONE
from stategraph.engines.sources import to_arrays
from stategraph.formats.state_names import Finder
from stategraph.model.freezing import as_node
from stategraph.traversal.listing import optimal_solutions

_SEARCH = "prune", "goal_test", "ties"


def draw(model: Invocation, output: str, options: dict[str, Any]) -> int:
    """`options` are those that were used. Each is taken out as it is dealt with."""

    def take(*names: str) -> dict[str, Any]:
        return {name: options.pop(name) for name in names if name in options}

    kinds = take("tree", "solution", "plot")
    refuse(dict(list(kinds.items())[1:]), f"does not go with --{next(iter(kinds), '')}")
    if "around" not in options:
        refuse(take("radius"), "needs --around")
    if "tree" not in kinds:
        refuse(take("whole", "steps", "pruned", *_SEARCH), "needs --tree")
    if "tree" in kinds or "solution" in kinds:
        refuse(take("self_loops", "final_goals"), "applies only to a graph")

    thing: Any
    if "tree" in kinds and take("whole"):
        search = model.limits | take(*_SEARCH)
        thing = sg.search_tree(model.to_search(), kinds["tree"], **search)
    elif "tree" in kinds:
        thing = model.traced(kinds["tree"], **take(*_SEARCH))
    elif "solution" in kinds:
        arrays = model.enough_to_solve()
        arrays.need_goals()
        if (solution := next(optimal_solutions(arrays), None)) is None:
            raise sg.ModelError("there is no solution to draw; 'stategraph solve' says why")
        thing = sg.SearchResult("solved", solution, 0, 0, 0)  # so its end is marked as a goal
        options.setdefault("title", arrays.provenance.name)
    else:
        thing = model.graph(
            self_loops=bool(take("self_loops")), expand_goals=not take("final_goals")
        )

    if "plot" in kinds:
        refuse(options, "does not apply to a plot")
        render.save_plot(thing, kinds["plot"], output)
    elif take("steps"):
        refuse(take("timeout"), "does not go with --steps")
        sg.draw(thing, **_with_states(thing, options)).save_steps(output)
    elif timeout := take("timeout"):
        sg.draw(thing, **_with_states(thing, options)).save(output, **timeout)
    else:
        sg.draw(thing, output, **_with_states(thing, options))
    return DONE


def _with_states(thing: Any, options: dict[str, Any]) -> dict[str, Any]:
    """The options, with the states that were typed as the nodes that they name."""
    if "around" in options:
        options["around"] = _typed(thing, [options["around"]])[0]
    if texts := options.get("highlight"):
        words = {("solution",): "solution", ("none",): None}
        options["highlight"] = words[texts] if texts in words else _typed(thing, texts)
    return options


def _typed(thing: Any, texts: list[str]) -> list[Any]:
    if isinstance(thing, sg.SearchResult):
        thing = thing.tree or thing.solution
    if isinstance(thing, sg.SearchTree):
        thing = nx.empty_graph([as_node(state) for _, state in thing.nodes(data="state")])
    elif isinstance(thing, sg.Solution):
        thing = nx.empty_graph(list(map(as_node, thing.states)))
    arrays = to_arrays(thing)
    finder = Finder(arrays, {})
    return [arrays.states[finder.number(text, "state")] for text in texts]
