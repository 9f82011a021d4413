"""Tables that people type or export: edge lists, and heuristic values.

`spreadsheet` splits a file into rows; `cell_text` and `numerals` read what is in a cell.
`edge_columns` and `cost_columns` work out what each column means. `edge_list` and `heuristic_table`
are the two formats.
"""
