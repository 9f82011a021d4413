"""A designer's work: keep a Rush Hour board's cars, and find the start that is hardest to solve.

Every move can be undone, so each state that the board leads to is a possible start, and one
exploration rates them all.
"""

import stategraph as sg
from stategraph.puzzles import rush_hour

draft = rush_hour("""
    . . . B C C
    D E . B . F
    D E A A G F
    H H H I G F
    . . J I K K
    L L J . . .
""")
report = sg.analyze(sg.explore(draft))
print(f"The draft takes {len(report.solution or ())} moves.")
print(f"The hardest of its {report.states:,} positions takes {report.hardest_cost}:")

final = sg.analyze(sg.explore(rush_hour(report.hardest)))
print(sg.Board([report.hardest[at : at + 6] for at in range(0, 36, 6)]))
print(f"It has {final.optimal_solutions:,} optimal solutions.")

sg.draw(final.solution, "hardest_rush_hour.svg", title="The hardest start, and its solution")
print("Wrote hardest_rush_hour.svg")
