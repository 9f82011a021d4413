"""A named search in compiled code, which takes over from the Python loop when that pays."""
