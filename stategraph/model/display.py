"""How things show themselves as the last line of a notebook's cell.

Drawing comes in a later folder, so `render/notebooks.py` registers what each class shows.
"""

from functools import singledispatch

Bundle = dict[str, str]
"""Some forms of one thing, by their MIME types. A notebook takes the richest that it can show."""


@singledispatch
def bundle(thing: object) -> Bundle:
    return {}
