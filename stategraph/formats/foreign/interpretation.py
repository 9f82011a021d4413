"""What other tools' attributes mean: names, actions, the start and the goals."""

from collections.abc import Collection, Hashable, Sequence

from stategraph.errors import FormatError
from stategraph.formats.file_graph import Data, FileGraph, FileGraphBuilder, move_label, without
from stategraph.formats.foreign.edge_costs import Edge, Marks, cost_name, edge_costs
from stategraph.formats.numerals import are_probabilities, read_probabilities
from stategraph.formats.options import Column
from stategraph.model.chance import Probability
from stategraph.model.explicit import edge_text, probability_name
from stategraph.model.text import brief, describe

_TRUTH = {"true": True, "yes": True, "1": True, "false": False, "no": False, "0": False, "": None}


def as_drawn(edge: Edge, arrow_at_source: bool, arrow_at_target: bool) -> list[Edge]:
    """The moves that an edge allows. With two arrowheads or none, it goes both ways."""
    source, target, data = edge
    if source == target or (arrow_at_target and not arrow_at_source):
        return [edge]
    back = target, source, data
    return [edge, back] if arrow_at_source == arrow_at_target else [back]


def interpret(
    graph: Data,
    nodes: dict[Hashable, Data],
    edges: list[Edge],
    weight: Column | None,
    *,
    by_label: bool,
    drawing: Collection[str] = (),
) -> FileGraph:
    """The graph that has these attributes, nodes and edges.

    With `by_label`, states are named by their labels if those tell them all apart. `drawing` names
    the attributes of edges that are never costs in this format.
    """
    for source, target, _ in edges:
        if "" in (source, target) and "" not in nodes:
            raise FormatError(f"an edge at {brief(source or target)} has no other end; give it one")
    nodes = nodes | {end: {} for edge in edges for end in edge[:2] if end not in nodes}
    names = {node: _name(node, data) for node, data in nodes.items()}
    by_label = by_label and len(set(names.values())) == len(names)
    if not by_label:
        names = {node: node for node in nodes}
    builder = FileGraphBuilder(names.values())
    starts = []
    for number, (node, data) in enumerate(nodes.items()):
        builder.nodes[number] = _node_data(node, data, names[node], by_label)
        if _truth(data, "initial", node):
            starts.append(number)
    edges = [(names[source], names[target], data) for source, target, data in edges]
    is_state_graph = any("expanded" in data for data in nodes.values())
    if weight is None and is_state_graph and any("weight" in data for _, _, data in edges):
        weight = "weight"  # a state graph's own weight stands, whatever else its edges have
    has_goal = any(data.get("goal") for data in builder.nodes.values())
    marks = Marks(start=bool(starts), goal=has_goal)
    edges, probabilities = _split_probabilities(edges, weight)
    _add_moves(builder, edges, cost_name(edges, marks, drawing, weight), probabilities)
    return builder.build(starts, graph)


def _node_data(node: Hashable, data: Data, name: Hashable, by_label: bool) -> Data:
    kept = without(data, "initial", "goal", "expanded")
    if by_label:
        kept.pop("label", None)
    if "depth" in kept and "expanded" not in data:  # not a state graph's, so the user's own
        kept["depth_"] = kept.pop("depth")
    if name != node:
        kept["id"] = node
    for flag in ("goal", "expanded"):
        value = _truth(data, flag, node)
        if value is not None:
            kept[flag] = value
    return kept


def _split_probabilities(
    edges: list[Edge], weight: Column | None
) -> tuple[list[Edge], Sequence[Probability | None]]:
    """The edges without their probabilities, and those. All are `None` in a plain graph."""
    name = probability_name(data for _, _, data in edges)
    texts = [str(data.get(name, "")).strip() for _, _, data in edges] if name else []
    if name is None or name == weight or not are_probabilities(texts):
        return edges, [None] * len(edges)
    examples = dict(zip(texts, edges, strict=True))
    places = {text: edge_text(source, target) for text, (source, target, _) in examples.items()}
    values = read_probabilities(places, name, "")
    rest = []
    for (source, target, data), text in zip(edges, texts, strict=True):
        # A label that only shows the probability would pass for the cost.
        is_shown = weight != "label" and str(data.get("label")).strip() == text
        rest.append((source, target, without(data, name, "label" if is_shown else name)))
    return rest, [values[text] for text in texts]


def _add_moves(
    builder: FileGraphBuilder,
    edges: list[Edge],
    weight: str | None,
    probabilities: Sequence[Probability | None],
) -> None:
    costs = edge_costs(edges, weight)
    for (source, target, data), cost, odds in zip(edges, costs, probabilities, strict=True):
        others = without(data, "action", weight)
        label = others.pop("label", None)
        action = data.get("action", label or describe(target))
        if not isinstance(action, str):
            action = describe(action)
        if label and label != action:
            others["label"] = label
        ends = builder.numbers[source], builder.numbers[target]
        builder.add_move(*ends, move_label(action, cost, odds))
        if others:
            builder.edges.setdefault(ends, others)


def _name(node: Hashable, data: Data) -> Hashable:
    """A node's label, else its name, else its id."""
    for name in data.get("label"), data.get("name"):
        if isinstance(name, (str, int, float)) and str(name).strip():
            return name
    return node


def _truth(data: Data, name: str, node: Hashable) -> bool | None:
    text = str(data.get(name, "")).strip().lower()
    if text not in _TRUTH:
        raise FormatError(f"{name} is {brief(data[name])} at {brief(node)}, not true or false")
    return _TRUTH[text]
