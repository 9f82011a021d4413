"""`minimax`, and what it returns."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Generic, TypeAlias

import numpy as np

from stategraph.engines.exploration import check_problem, forget_interrupted
from stategraph.errors import ModelError, OptionError, check_limit, option
from stategraph.guard import Guard
from stategraph.model import Chance, Problem, Solution
from stategraph.model.chance import Outcomes
from stategraph.model.costs import Cost
from stategraph.model.custody import Custody, with_least_care
from stategraph.model.display import Bundle, bundle
from stategraph.model.explicit import Explicit
from stategraph.model.freezing import S
from stategraph.model.games import GameProblem, Player, Score, score_text
from stategraph.model.rules import check_function
from stategraph.model.text import brief, counted
from stategraph.resources import collector_paused
from stategraph.traversal.adversarial.loop import AlphaBeta, Pruning
from stategraph.traversal.adversarial.rules import ListRules, ProblemRules, Rules
from stategraph.traversal.adversarial.trace import MinimaxTrace
from stategraph.traversal.adversarial.tree import GameTree

Nested: TypeAlias = "Sequence[object] | Chance[object]"


@dataclass(frozen=True)
class MinimaxResult(Generic[S]):
    """What `minimax` found, and how much work that took.

    Attributes
    ----------
    value
        The start's value for the maximiser.
    action
        The first best move. It is `None` if the start is a leaf or is left to chance.
    line
        The best play of both sides, as a `Solution`. It ends at the first `Chance`, if any.
    visited
        The number of nodes that were searched, with the root, the leaves and the chance nodes.
    trace, tree
        With ``trace=True``, the table of alpha and beta, and the tree.

    Examples
    --------
    >>> print(minimax([[3, 12, 8], [2, 4, 6], [14, 5, 2]]))
    The value is 3, by the move 0 (visited 11 nodes).
    """

    value: Cost
    action: str | None
    line: Solution[S]
    visited: int
    trace: MinimaxTrace[S] | None = field(default=None, repr=False, compare=False)
    tree: GameTree[S] | None = field(default=None, repr=False, compare=False)

    def _repr_mimebundle_(self, **_: object) -> Bundle:
        return bundle(self)

    def __str__(self) -> str:
        by = "" if self.action is None else f", by the move {self.action}"
        work = counted(self.visited, "node")
        return f"The value is {score_text(self.value)}{by} (visited {work})."


def minimax(
    game: "Problem[S] | Nested",
    score: Score[S] | None = None,
    *,
    depth: int | None = None,
    player: Player[S] | None = None,
    prune: bool = True,
    prune_ties: bool = True,
    trace: bool = False,
    max_states: int | None = None,
    max_seconds: float | None = None,
) -> MinimaxResult[S]:
    """Search a game's tree depth first, for the score that best play of both sides comes to.

    Moves are tried in the order of the rules, and one that changes nothing counts as no move. A
    `Chance` is a chance node, which is worth the expected value of its outcomes. It takes no turn
    and adds no depth, and each outcome is searched with a full window.

    Parameters
    ----------
    game
        A `Problem` with one start, whose goal plays no part. Or nested lists with numbers as
        leaves, in which a state is a list or a leaf, and a move is named by its index.
    score
        Gives a state's worth to the maximiser. It is asked where no move is left, and at `depth`.
        Nested lists and the built-in games need none.
    depth
        Look only so many single moves ahead.
    player
        Gives ``"max"`` or ``"min"`` for the side that moves in a state, which allows extra turns.
        By default the maximiser starts, and they take turns. A built-in game has its own.
    prune
        Use alpha-beta pruning. The value, the action and the line are the same without it.
    prune_ties
        Cut off when alpha >= beta, as Russell and Norvig do. If false, only when alpha > beta, as
        in Berkeley's course.
    trace
        Keep the table of alpha and beta, and the tree for `draw`.
    max_states, max_seconds
        Give up after so many nodes, or about so long. With neither of these and no `depth`, the
        search gives up after 10 million nodes.

    Returns
    -------
    MinimaxResult
        The value, the first best move and the best line.

    Raises
    ------
    ModelError
        If one of your functions fails or gives something else, or there is no `depth` and the
        search comes back to a state on one line of play. A bad option is also a `ValueError`.
    LimitError
        If the search gives up, or memory runs short.

    Examples
    --------
    >>> result = minimax([[3, 12, 8], [2, 4, 6], [14, 5, 2]], trace=True)
    >>> result.value, result.line.actions, result.tree.pruned
    (3, ['0', '0'], [4, 6])
    >>> from stategraph.puzzles import tic_tac_toe
    >>> minimax(tic_tac_toe()).visited
    18297
    """
    guard = Guard.of(max_states, None, max_seconds).part(depth=check_limit("depth", depth, 0))
    for name, switch in {"prune": prune, "prune_ties": prune_ties, "trace": trace}.items():
        if not isinstance(switch, bool):
            raise OptionError(option(name), f" must be True or False, not {brief(switch)}")
    check_function(score, "score")
    check_function(player, "player")
    forget_interrupted()

    def search(rules: Rules) -> MinimaxResult[S]:
        tree = GameTree[S](rules, guard.limits.depth, prunes=prune) if trace else None
        with collector_paused():
            value, line, visited = AlphaBeta(rules, guard, Pruning(prune, prune_ties), tree).run()
        action = line[0].action if line.moves else None
        table = None if tree is None else MinimaxTrace(tree, tree._steps)
        return MinimaxResult(value, action, line, visited, table, tree)

    if isinstance(game, (list, tuple, np.ndarray, Outcomes)):
        return search(ListRules(game, score, player))
    problem = _checked_game(game)
    if isinstance(problem, GameProblem):
        score = score or problem.score
        player = player or problem.player
    if score is None:
        fault = ": a function that gives a state's worth to the maximiser"
        raise ModelError("minimax on a problem needs a ", option("score"), fault)
    careful = ProblemRules(problem, score, player)
    if not careful.can_wait(guard.limits.depth):
        return search(ProblemRules(problem, score, player, is_eager=True))
    if trace:  # the tree keeps its states, so they must be copies
        return search(careful)

    def search_in(custody: Custody) -> MinimaxResult[S]:
        custody.prefers_notes = True
        return search(ProblemRules(problem, score, player, custody))

    return with_least_care(search_in)


def _checked_game(game: object) -> Problem:
    problem = check_problem(game, "a Problem or nested lists")
    if len(problem.starts) > 1:
        raise ModelError(
            f"minimax needs one start, and this problem has {len(problem.starts):,}; choose one"
        )
    if isinstance(problem.successors, Explicit):  # its outcomes would pass for choices
        problem.successors.need_plain_moves("minimax on a written-out graph")
    return problem if problem.goal is None else problem.replace(goal=None)
