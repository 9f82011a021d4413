"""States and moves as pandas tables, to ask questions that no report foresaw."""

import pandas as pd

import stategraph as sg
from stategraph.puzzles import jugs

graph = sg.explore(jugs())
distances = sg.goal_distances(graph)

states = pd.DataFrame(
    {"state": state, "big": state[0], "small": state[1], **data, "to_goal": distances[state]}
    for state, data in graph.nodes(data=True)
)
moves = pd.DataFrame(move for state in graph for move in graph.moves(state))

print("Moves to the goal, by the water in each jug:")
print(states.pivot(index="big", columns="small", values="to_goal").to_string(na_rep="-"))

moves["helps"] = [distances[move.target] < distances[move.source] for move in moves.itertuples()]
print("\nHow often each rule applies, and how often it leads nearer to the goal:")
print(moves.groupby("action")["helps"].agg(applies="size", helps="sum").to_string())
