"""The road map of Romania, with the figures of Russell and Norvig's textbook."""

from stategraph import Problem
from stategraph.errors import OptionError
from stategraph.model.explicit import not_in_graph

_ROADS = {
    "Arad": {"Sibiu": 140, "Timisoara": 118, "Zerind": 75},
    "Bucharest": {"Fagaras": 211, "Giurgiu": 90, "Pitesti": 101, "Urziceni": 85},
    "Craiova": {"Drobeta": 120, "Pitesti": 138, "Rimnicu Vilcea": 146},
    "Drobeta": {"Mehadia": 75},
    "Eforie": {"Hirsova": 86},
    "Fagaras": {"Sibiu": 99},
    "Hirsova": {"Urziceni": 98},
    "Iasi": {"Neamt": 87, "Vaslui": 92},
    "Lugoj": {"Mehadia": 70, "Timisoara": 111},
    "Oradea": {"Sibiu": 151, "Zerind": 71},
    "Pitesti": {"Rimnicu Vilcea": 97},
    "Rimnicu Vilcea": {"Sibiu": 80},
    "Urziceni": {"Vaslui": 142},
}
_TO_BUCHAREST = {
    "Arad": 366, "Bucharest": 0, "Craiova": 160, "Drobeta": 242, "Eforie": 161,
    "Fagaras": 176, "Giurgiu": 77, "Hirsova": 151, "Iasi": 226, "Lugoj": 244,
    "Mehadia": 241, "Neamt": 234, "Oradea": 380, "Pitesti": 100, "Rimnicu Vilcea": 193,
    "Sibiu": 253, "Timisoara": 329, "Urziceni": 80, "Vaslui": 199, "Zerind": 374,
}  # fmt: skip


def romania(start: str = "Arad", goal: str = "Bucharest") -> Problem[str]:
    """Drive between two cities of Romania. A move costs its road's length in kilometres.

    Parameters
    ----------
    start, goal
        Two of the twenty cities on the textbook's map.

    Returns
    -------
    Problem
        A state is a city, and its neighbours come in alphabetical order. The heuristic is the
        straight-line distance to Bucharest; for another goal, it is the difference between the two
        cities' distances.

    Raises
    ------
    ModelError
        If a city is not on the map. It is also a `ValueError`.

    Examples
    --------
    >>> romania().replay(["Sibiu", "Fagaras", "Bucharest"]).cost
    450
    """
    for what, city in ("start", start), ("goal", goal):
        if not isinstance(city, str) or city not in _TO_BUCHAREST:
            raise OptionError(*not_in_graph(city, what, _TO_BUCHAREST).parts)
    roads: dict[str, dict[str, int]] = {city: {} for city in _TO_BUCHAREST}
    for city, onward in _ROADS.items():  # in alphabetical order, and so are the rows made here
        for other, length in onward.items():
            roads[city][other] = roads[other][city] = length
    problem = Problem.from_graph(roads, start, goal)
    heuristic = {city: abs(far - _TO_BUCHAREST[goal]) for city, far in _TO_BUCHAREST.items()}
    return problem.replace(heuristic=heuristic, name="Romania")
