"""stategraph's own formats, which keep all of a graph but its rules.

`json_file` and `npz_file` lay out the two files. Both begin with `metadata`, and hold their states
as `listed_states`, unless ``.npz`` can pack them. `codec` turns any value into JSON and back,
with `stand_ins` for the classes that the reader does not have.
"""
