"""Minimax search of a game's tree.

`rules` gives a problem and nested lists one form, on which `loop` runs. With a trace, it tells a
`tree` of each step, and `trace` makes the table. `searching` has the public function.
"""
