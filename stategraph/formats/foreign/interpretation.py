"""What other tools' attributes mean: names, actions, the start and the goals."""

from collections.abc import Collection, Hashable

from stategraph.errors import FormatError
from stategraph.formats.file_graph import Data, FileGraph, FileGraphBuilder, without
from stategraph.formats.foreign.edge_costs import Edge, Marks, edge_costs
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
    *,
    by_label: bool,
    drawing: Collection[str] = (),
) -> FileGraph:
    """With `by_label`, states are named by their labels if those tell them all apart.

    `drawing` names the attributes of edges that are never costs in this format.
    """
    if "" not in nodes and (loose := [edge[0] or edge[1] for edge in edges if "" in edge[:2]]):
        raise FormatError(f"an edge at {brief(loose[0])} has no other end; give it one")
    nodes = nodes | {end: {} for edge in edges for end in edge[:2] if end not in nodes}
    names = {node: _name(node, data) if by_label else node for node, data in nodes.items()}
    if len(set(names.values())) < len(names):
        names = {node: node for node in nodes}
        by_label = False
    builder = FileGraphBuilder()
    starts = []
    for node, data in nodes.items():
        number = builder.number(names[node])
        own = without(data, "initial", "goal", "expanded", *(["label"] if by_label else []))
        if "depth" in own and "expanded" not in data:  # not a state graph's, so the user's own
            own["depth_"] = own.pop("depth")
        builder.nodes[number] = own | ({"id": node} if names[node] != node else {})
        for flag in ("goal", "expanded"):
            if (value := _truth(data, flag, node)) is not None:
                builder.nodes[number][flag] = value
        if _truth(data, "initial", node):
            starts.append(number)
    edges = [(names[source], names[target], data) for source, target, data in edges]
    has_goal = any(data.get("goal") for data in builder.nodes.values())
    cost_name, costs = edge_costs(edges, Marks(bool(starts), has_goal), drawing)
    for (source, target, data), cost in zip(edges, costs, strict=True):
        ends = builder.numbers[source], builder.numbers[target]
        label = None if cost_name == "label" else data.get("label") or None
        action = data.get("action", describe(target) if label is None else label)
        action = action if isinstance(action, str) else describe(action)
        builder.add_move(*ends, action, cost)
        used = "action", cost_name, *(["label"] if label in (action, None) else [])
        if own := without(data, *used):
            builder.edges.setdefault(ends, own)
    return builder.build(starts, graph)


def _name(node: Hashable, data: Data) -> Hashable:
    given = (data.get(key) for key in ("label", "name"))
    shown = (name for name in given if isinstance(name, (str, int, float)) and str(name).strip())
    return next(shown, node)


def _truth(data: Data, name: str, node: Hashable) -> bool | None:
    text = str(data.get(name, "")).strip().lower()
    if text not in _TRUTH:
        raise FormatError(f"{name} is {brief(data[name])} at {brief(node)}, not true or false")
    return _TRUTH[text]
