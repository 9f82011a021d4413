"""Tables that people type or export: edge lists, and heuristic values.

`spreadsheet` splits a file into rows, and `numerals` reads the numbers in them. `edge_columns` and
`cost_columns` work out what each column means. `edge_list` and `heuristic_table` are the formats.
"""
