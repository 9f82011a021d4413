"""One picture for each step of a search, for slides: slides/astar-00.png and so on."""

from pathlib import Path

import stategraph as sg
from stategraph.puzzles import romania

result = sg.search(romania(), "astar", trace=True)
print(result.trace.to_text(entries="numbers"))

Path("slides").mkdir(exist_ok=True)
diagram = sg.draw(result, pruned=True, title="A* from Arad to Bucharest")
for path in diagram.save_steps("slides/astar.png"):
    print(path)
diagram.save("slides/astar.html")  # the same steps, to click through
