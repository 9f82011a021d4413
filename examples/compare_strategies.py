"""Every strategy on one problem, side by side."""

from tabulate import tabulate

import stategraph as sg
from stategraph.puzzles import romania

rows = []
for strategy in ["bfs", "dfs", "iddfs", "ucs", "greedy", "astar", "idastar"]:
    result = sg.search(romania(start="Timisoara"), strategy)
    solution = result.solution
    rows.append([strategy, len(solution), solution.cost, result.expanded, result.max_frontier])

print(tabulate(rows, ["strategy", "moves", "cost", "expanded", "largest frontier"]))
