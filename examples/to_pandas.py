"""States and moves as pandas tables, to ask questions that no report foresaw."""

import stategraph as sg
from stategraph.puzzles import jugs

states, moves = sg.explore(jugs()).to_pandas()
states = states.rename(columns={"cell_0": "big", "cell_1": "small"})

print("Moves to the goal, by the water in each jug:")
print(states.pivot(index="big", columns="small", values="goal_distance").to_string(na_rep="-"))

moves["helps"] = moves.target.map(states.goal_distance) < moves.source.map(states.goal_distance)
print("\nHow often each rule applies, and how often it leads nearer to the goal:")
print(moves.groupby("action", observed=True)["helps"].agg(applies="size", helps="sum").to_string())
