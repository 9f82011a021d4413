"""Following moves with the real rules: named ones, those through classes, and compiled ones."""

from collections.abc import Hashable, Iterable, Sequence
from typing import NamedTuple

from stategraph.errors import ModelError, option
from stategraph.model.costs import Cost
from stategraph.model.custody import Custody, with_least_care
from stategraph.model.definition import Definition
from stategraph.model.equality import blanked
from stategraph.model.freezing import State
from stategraph.model.rules import AFTER_TARGET, Child, Label, action_name
from stategraph.model.runner import Runner
from stategraph.model.solution import Move, Solution
from stategraph.model.text import brief, nearest


class _Way(NamedTuple):
    """The cheapest way to a state by the actions so far."""

    state: State
    cost: Cost
    last_move: Move | None = None
    before: "_Way | None" = None


def replay(runner: Runner, actions: Iterable[str]) -> Solution:
    """See `Problem.replay`."""
    if isinstance(actions, str) or not isinstance(actions, Iterable):
        raise ModelError(f"replay takes a list of actions, not {brief(actions)}")
    ways = {key: _Way(start, 0) for key, start in runner.begin().items()}
    for number, action in enumerate(map(action_name, actions), 1):
        onward = _follow(runner, ways, action)
        if not onward:
            key, way = ways.popitem()
            why = _why_not(runner, action, way.state, key)
            raise ModelError(f"action {number}, {action!r}, {why}")
        ways = onward
    at_goals = [way for key, way in ways.items() if runner.is_goal(way.state, key)]
    way = min(at_goals or ways.values(), key=lambda way: way.cost)
    moves = []
    while way.last_move and way.before:
        moves.append(way.last_move)
        way = way.before
    return runner.solution(way.state, moves[::-1], solved=bool(at_goals))


def _follow(runner: Runner, ways: dict[Hashable, _Way], action: str) -> dict[Hashable, _Way]:
    """The ways that are one move longer. Both are given by the keys of their last states."""
    onward: dict[Hashable, _Way] = {}
    for key, way in ways.items():
        for child in runner.expand(way.state, key):
            move = runner.as_move(way.state, child)
            cost = way.cost + move.cost
            known = onward.get(child[2])
            if move.action == action and (known is None or cost < known.cost):
                onward[child[2]] = _Way(move.target, cost, move, way)
    return onward


def _why_not(runner: Runner, action: str, state: State, key: Hashable) -> str:
    names = [rule.name for rule in runner.problem.rules or ()]
    if names and action not in names:
        return f"is not the name of a rule{nearest(action, names)}"
    for child in runner.candidates(state, key):
        move = runner.as_move(state, child)
        if move.action == action:
            return f"leads from {brief(state)} to {brief(move.target)}, which is forbidden"
    possible = [runner.as_move(state, child).action for child in runner.expand(state, key)]
    return f"does not apply to {brief(state)}; the moves there are {brief(possible)}"


def lift(
    problem: Definition, start: State, steps: Sequence[tuple[State, Cost, int]]
) -> tuple[list[State], list[Label]]:
    """The real states and moves that pass through the same classes as a path in a keyed graph.

    Each step is a member of the next class, the move's cost, and which of the parallel moves
    at that cost it is.
    """

    def follow(custody: Custody) -> tuple[list[State], list[Label]]:
        runner = Runner(problem, self_loops=True, custody=custody)
        state = runner.copy(start)
        runner.begin_with([state])
        states = [state]
        labels = []
        for member, cost, which in steps:
            wanted = runner.identity(member)
            children = runner.moves(state, runner.identity(state))
            found = [c for c in children if c[2] == wanted and runner.labels[c[0]].cost == cost]
            if not found:
                raise ModelError(
                    f"no move leads from {brief(state)} to the class of {brief(member)} at cost "
                    f"{cost}, although the graph has one: either key merges states that behave "
                    "differently, or the edge was edited"
                )
            label, state, _ = found[min(which, len(found) - 1)]
            states.append(state)
            labels.append(runner.labels[label].leading_to(state))
        return states, labels

    return with_least_care(follow)


def chosen_moves(runner: Runner, start: State, choices: Iterable[int]) -> Solution:
    """The solution that compiled code has found, made by the real rules.

    Each choice is a move's place among those from its state.
    """
    state = start
    key = runner.identity(start)
    moves = []
    for choice in choices:
        children = runner.moves(state, key)
        if choice >= len(children):
            break
        moves.append(runner.as_move(state, children[choice]))
        _, state, key = children[choice]
    if not runner.is_goal(state, key):
        raise Disagreement(state)
    return runner.solution(start, moves, solved=True)


class Disagreement(ModelError):
    """Compiled code has found a path, and the user's own functions do not bear it out."""

    def __init__(self, state: State) -> None:
        super().__init__(
            f"compiled code and your own functions differ at {brief(state)}; explore with ",
            option("engine", "python"),
        )


class Replay:
    """Checks paths that were found with compiled rules against the real rules and the real goal."""

    def __init__(self, runner: Runner, links: Sequence[str] = ()) -> None:
        """The `links` of a state are left out, or each call would copy all its ancestors."""
        self._runner = runner
        self._links = links
        self._moves: dict[Hashable, list[Child]] = {}
        """The real ones from each state so far, since a listing has many paths through it."""

    def __call__(self, path: Solution, is_dead_end: bool) -> None:
        """It raises a `Disagreement` unless the path is real, and ends as it is said to."""
        runner = self._runner
        state = path.start
        key = runner.identity(state)
        for move in path.moves:
            target = runner.identity(move.target)
            real = {
                tuple(runner.labels[label])
                for label, _, child_key in self._moves_from(state, key)
                if child_key in {target}
            }
            # A name that comes from the target may show its parent, which is left out here.
            if real.isdisjoint([(move.action, move.cost), (AFTER_TARGET, move.cost)]):
                raise Disagreement(state)
            state = move.target
            key = target
        if path.solved and not runner.is_goal(state, key):
            raise Disagreement(state)
        if is_dead_end and any(target != key for *_, target in self._moves_from(state, key)):
            raise Disagreement(state)

    def _moves_from(self, state: State, key: Hashable) -> list[Child]:
        if key not in self._moves:
            state = blanked(state, self._links) if self._links else state
            self._moves[key] = self._runner.moves(state, key, every=True)
        return self._moves[key]
