"""What other tools' attributes mean: names, costs, actions, the start and the goals."""

from collections.abc import Hashable, Iterable, Mapping
from typing import Any

from stategraph.errors import FormatError
from stategraph.formats.contents import Builder, Contents, Data, without
from stategraph.formats.tables import as_number, is_number
from stategraph.model.costs import Cost, check_cost
from stategraph.model.text import brief, describe

_TRUTH = {"true": True, "yes": True, "1": True, "false": False, "no": False, "0": False, "": None}
_COSTS = "cost", "weight", "distance", "length"


def from_networkx(graph: Any, *, by_label: bool = False) -> Contents:
    """The contents of a graph that networkx has read."""
    edges = [
        (source, target, data)
        for source, row in graph.adjacency()
        for target, held in row.items()
        for data in (held.values() if graph.is_multigraph() else [held])
    ]
    return interpret(graph.graph, dict(graph.nodes(data=True)), edges, by_label=by_label)


def interpret(
    graph: Data,
    nodes: Mapping[Hashable, Data],
    edges: list[tuple[Any, Any, Data]],
    *,
    by_label: bool,
) -> Contents:
    """With `by_label`, states are named by their labels if those tell them all apart."""
    names = {node: data.get("label", node) if by_label else node for node, data in nodes.items()}
    if len(set(names.values())) < len(names):
        names, by_label = {node: node for node in nodes}, False
    builder, starts = Builder(), []
    for node, data in nodes.items():
        number = builder.number(names[node])
        own = without(data, "initial", "goal", "expanded", *(["label"] if by_label else []))
        builder.nodes[number] = own | ({"id": node} if names[node] != node else {})
        for flag in ("goal", "expanded"):
            if (value := _truth(data, flag, node)) is not None:
                builder.nodes[number][flag] = value
        if _truth(data, "initial", node):
            starts.append(number)
    builder.start = starts[0] if len(starts) == 1 else None
    cost_name = _cost_name([data for _, _, data in edges])
    for source, target, data in edges:
        source, target = names[source], names[target]
        ends = builder.numbers[source], builder.numbers[target]
        label = None if cost_name == "label" else data.get("label") or None
        action = data.get("action", describe(target) if label is None else label)
        action = action if isinstance(action, str) else describe(action)
        builder.add_move(*ends, action, _cost(data.get(cost_name, 1), source, target))
        if own := without(
            data, "action", cost_name, *(["label"] if label in (action, None) else [])
        ):
            builder.edges.setdefault(ends, own)
    return builder.contents(graph)


def _truth(data: Data, name: str, node: Hashable) -> bool | None:
    text = str(data.get(name, "")).strip().lower()
    if text not in _TRUTH:
        raise FormatError(f"{name} is {brief(data[name])} at {brief(node)}, not true or false")
    return _TRUTH[text]


def _cost_name(edges: list[Data]) -> str:
    """The attribute that holds the costs. Labels do if they are all numbers, and nothing else."""
    present = {name for data in edges for name in data if isinstance(name, str)}
    if {"action", "weight"} <= present:  # as a state graph has them
        return "weight"
    for wanted in _COSTS:
        if found := sorted(name for name in present if name.lower() == wanted):
            return found[-1]
    return "label" if _all_numbers(data.get("label", "") for data in edges) else "weight"


def _all_numbers(labels: Iterable[Any]) -> bool:
    texts = {str(label).strip() for label in labels} - {""}
    return bool(texts) and all(is_number(text) and "," not in text for text in texts)


def _cost(value: Any, source: Hashable, target: Hashable) -> Cost:
    if isinstance(value, str) and "," not in value:
        number = as_number(value.strip() or "1", ".")
        value = value if number is None else number
    if type(value) in (int, float) and 0 <= value < float("inf"):
        return value  # type: ignore[no-any-return]
    return check_cost(value, f"the cost of the edge from {brief(source)} to {brief(target)}")
