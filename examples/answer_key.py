"""An exercise's answer key: the table in LaTeX, and the tree with the same numbers."""

from pathlib import Path

import stategraph as sg

exercise = {"S": ["A", "B"], "A": ["C", "D"], "B": ["D", "G"], "D": ["C", "G"]}
result = sg.dfs(sg.Problem.from_graph(exercise, "S", "G"), prune="seen", trace=True)

print(result.trace.to_text(entries="reversed"))
Path("table.tex").write_text(result.trace.to_latex(entries="numbers"), encoding="utf-8")
sg.draw(result, "tree.pdf", pruned=True)
