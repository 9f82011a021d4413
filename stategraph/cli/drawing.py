"""Which picture ``draw``'s options ask for."""

from collections.abc import Sequence

import networkx as nx

import stategraph as sg
from stategraph import render
from stategraph.cli.models import Given, Invocation, refuse
from stategraph.cli.status import DONE
from stategraph.engines.sources import to_arrays
from stategraph.formats.state_names import Finder
from stategraph.model.freezing import State, as_node
from stategraph.traversal.listing import optimal_solutions

_Drawable = sg.StateGraph | sg.SearchResult | sg.SearchTree
_SEARCH = "prune", "goal_test", "ties"


def draw(model: Invocation, output: str, options: Given) -> int:
    """`options` are those that were used. Each is taken out as it is dealt with."""

    def take(*names: str) -> Given:
        return {name: options.pop(name) for name in names if name in options}

    kinds = take("tree", "solution", "plot")
    refuse(dict(list(kinds.items())[1:]), f"does not go with --{next(iter(kinds), '')}")
    if "around" not in options:
        refuse(take("radius"), "needs --around")
    if "tree" not in kinds:
        refuse(take("whole", "steps", "pruned", *_SEARCH), "needs --tree")
    if "tree" in kinds or "solution" in kinds:
        refuse(take("self_loops", "final_goals"), "applies only to a graph")

    thing: _Drawable
    if "tree" in kinds and take("whole"):
        thing = sg.search_tree(model.to_search(), kinds["tree"], **model.limits, **take(*_SEARCH))
    elif "tree" in kinds:
        thing = model.traced(kinds["tree"], take(*_SEARCH))
    elif "solution" in kinds:
        arrays = model.enough_to_solve()
        arrays.need_goals()
        if (solution := next(optimal_solutions(arrays), None)) is None:
            raise sg.ModelError("there is no solution to draw; 'stategraph solve' says why")
        thing = sg.SearchResult("solved", solution, 0, 0, 0)  # so its end is marked as a goal
        options.setdefault("title", arrays.provenance.name)
    else:
        thing = graph = model.graph(**take("self_loops", "final_goals"))

    if "plot" in kinds:
        refuse(options, "does not apply to a plot")
        render.save_plot(graph, kinds["plot"], output)
    elif take("steps"):
        refuse(take("timeout"), "does not go with --steps")
        sg.draw(thing, **_with_states(thing, options)).save_steps(output)
    elif timeout := take("timeout"):
        sg.draw(thing, **_with_states(thing, options)).save(output, **timeout)
    else:
        sg.draw(thing, output, **_with_states(thing, options))
    return DONE


def _with_states(thing: _Drawable, options: Given) -> Given:
    """The options, with the states that were typed as the nodes that they name."""
    if "around" in options:
        options["around"] = _typed(thing, [options["around"]])[0]
    if texts := options.get("highlight"):
        keywords = {("solution",): "solution", ("none",): None}
        options["highlight"] = keywords[texts] if texts in keywords else _typed(thing, texts)
    return options


def _typed(thing: _Drawable, texts: Sequence[str]) -> list[State]:
    source = (thing.tree or thing.solution) if isinstance(thing, sg.SearchResult) else thing
    graph: nx.Graph = source
    if isinstance(source, sg.SearchTree):
        graph = nx.empty_graph([as_node(state) for _, state in source.nodes(data="state")])
    elif isinstance(source, sg.Solution):
        graph = nx.empty_graph(list(map(as_node, source.states)))
    arrays = to_arrays(graph)
    finder = Finder(arrays, {})
    return [arrays.states[finder.number(text, "state")] for text in texts]
