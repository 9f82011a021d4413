"""How long does the Tower of Hanoi take if every move is chosen at random?"""

import stategraph as sg
from stategraph.puzzles import hanoi

print("discs  fewest moves  at random")
for discs in range(1, 7):
    graph = sg.explore(hanoi(discs=discs))
    fewest, at_random = sg.goal_distances(graph)[graph.start], sg.random_play(graph).expected_moves
    print(f"{discs:5}  {fewest:12}  {at_random:9,.1f}")
