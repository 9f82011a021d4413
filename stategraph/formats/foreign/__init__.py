"""Other tools' graphs: DOT, GraphML, GEXF, ``.aut``, and the JSON of networkx and D3.

Each reader but `aut` only gathers nodes and edges with their attributes. `interpretation` then
finds the names, actions, start and goals among those, and `edge_costs` finds the costs.
"""
