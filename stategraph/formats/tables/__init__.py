"""Tables that people type or export: edge lists, heuristic values and positions.

`spreadsheet` splits a file into rows, and `cell_text` escapes what is in a cell. For an edge list,
`edge_header` finds where the table begins, `edge_columns` works out what each column means, and
`edge_list` makes the graph. `state_tables` reads the tables that have a row for each state.
"""
