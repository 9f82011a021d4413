"""The farmer, fox, goose and grain, from rules to a picture."""

from dataclasses import dataclass

import stategraph as sg

Crossed = dict[str, bool]


@dataclass
class Cross:
    """The farmer rows over, taking one thing or nothing."""

    name: str

    def can_apply(self, crossed: Crossed) -> bool:
        return self.name == "alone" or crossed[self.name] == crossed["farmer"]

    def apply(self, crossed: Crossed) -> Crossed:
        for who in {"farmer", self.name} - {"alone"}:
            crossed[who] = not crossed[who]  # a rule gets a copy, which it may change
        return crossed


def eaten(crossed: Crossed) -> bool:
    goose = crossed["goose"]
    return goose != crossed["farmer"] and goose in (crossed["fox"], crossed["grain"])


def show(crossed: Crossed) -> sg.Board:
    near, far = (" ".join(who for who in crossed if crossed[who] == end) for end in (False, True))
    return sg.Board([[near, "~", far]], colors={"~": "lightblue"})


everyone = ["farmer", "fox", "goose", "grain"]
problem = sg.Problem(
    start=dict.fromkeys(everyone, False),
    rules=[Cross("fox"), Cross("goose"), Cross("grain"), Cross("alone")],
    goal=dict.fromkeys(everyone, True),
    forbid=eaten,
    show=show,
)

if __name__ == "__main__":
    graph = sg.explore(problem)
    print(sg.analyze(graph))
    print(sg.bfs(problem).solution)
    sg.draw(graph, "farmer.svg")
