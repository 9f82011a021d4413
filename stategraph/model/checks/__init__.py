"""The checks on a model, which keep a mistake in it from passing for an answer.

A rule that returns `False` for `None`, or a `successors` that puts the state first, still runs. It
runs on states that its author never meant, and so a puzzle comes out as unsolvable. The checks
judge the values that a run has seen, and call a user's function only on real states.

`monitor`         decides which states of a run the three checks see
`signs`           looks for common mistakes, unless the problem has ``check=False``. It uses:
  `goals`           a goal that is not written as the states are
  `numbered_pairs`  pairs that begin with a cost or a state, where the action belongs
  `returns`         a function that lacks its ``return``
`merges`          looks for states that count as one, but behave differently. It uses:
  `differences`     where two such states differ
  `behaviour`       what one does and the other does not
  `sweep`           a second pass over a space with no goal in it
`repeats`         looks for rules that give other moves when they are asked again
"""

from stategraph.errors import Hint, ModelError

SAMPLED_STATES = 32
"""Every engine expands so many states in Python first, so all come to the same verdict."""


def mistake(message: str) -> ModelError:
    """The error for a sign, which a correct model may show too."""
    switch = Hint("Problem(check=False)", "--no-check")
    return ModelError(f"{message}. If the model is right as it is, use ", switch)
