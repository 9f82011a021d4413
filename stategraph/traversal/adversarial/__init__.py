"""Minimax search of a game's tree.

`rules` gives a problem and nested lists one form, on which `loop` runs. With a trace, it tells a
`tree` of each step, and `trace` makes the table. Without one, it keeps `transpositions`.
`searching` has the public function.
"""
