"""What a problem consists of. `Problem` adds the methods that build or run one."""

import dataclasses
from collections import Counter
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, ClassVar, Generic, Self, TypeAlias, TypedDict, Unpack

from stategraph.errors import ModelError, OptionError
from stategraph.model.any_of import AnyOf, Predicate, any_of, members_of
from stategraph.model.chance import Outcomes
from stategraph.model.copying import TooDeep, copy_start
from stategraph.model.costs import Cost
from stategraph.model.explicit import Explicit
from stategraph.model.freezing import S, State
from stategraph.model.kinds import in_types_of
from stategraph.model.rules import Rule, Rules, as_rules, check_function
from stategraph.model.shown import Showable
from stategraph.model.text import LINKED_CLASSES

Start: TypeAlias = S | AnyOf[S]
Goal: TypeAlias = S | Predicate[S] | AnyOf[S]
Heuristic: TypeAlias = Callable[[S], Cost] | Mapping[Any, Cost]
Show: TypeAlias = Callable[[S], Showable]
_Next: TypeAlias = S | Outcomes[S] | None
Successors: TypeAlias = Callable[
    [S], Iterable[tuple[object, _Next[S]] | tuple[object, _Next[S], Cost]] | Mapping[Any, S]
]


class Options(TypedDict, Generic[S], total=False):
    """The arguments of `Problem`, but for its start, its goal and its moves."""

    forbid: Predicate[S] | None
    heuristic: Heuristic[S] | None
    key: Callable[[S], object] | None
    show: Show[S] | None
    name: str | None
    check: bool


class Changes(Options[S], total=False):
    """All the arguments of `Problem`."""

    start: Start[S]
    rules: Rules[S] | None
    goal: Goal[S] | None
    successors: Successors[S] | None


def check_argument_names(names: Iterable[str]) -> None:
    known = Changes.__annotations__
    for name in names:
        if name not in known:
            raise OptionError(f"a Problem has no {name!r}; it has {', '.join(sorted(known))}")


@dataclass(frozen=True, init=False, eq=False, repr=False)
class Definition(Generic[S]):
    """See `Problem`."""

    start: S
    """The first of `starts`."""
    starts: tuple[S, ...]
    rules: tuple[Rule[S], ...] | None
    goal: Goal[S] | None
    successors: Successors[S] | None
    forbid: Predicate[S] | None
    heuristic: Heuristic[S] | None
    key: Callable[[S], object] | None
    show: Show[S] | None
    name: str | None
    check: bool = True

    _keeps_self_loops: ClassVar[bool] = False
    _linked: ClassVar[type | None] = None
    """A problem sets its own, to the class of any objects that are too deeply linked to copy."""

    if TYPE_CHECKING:

        @property
        def _any_state(self) -> S: ...  # see `ProblemOrStateGraph`

    def __init__(
        self,
        start: Start[S],
        rules: Rules[S] | None = None,
        goal: Goal[S] | None = None,
        *,
        successors: Successors[S] | None = None,
        forbid: Predicate[S] | None = None,
        heuristic: Heuristic[S] | None = None,
        key: Callable[[S], object] | None = None,
        show: Show[S] | None = None,
        name: str | None = None,
        check: bool = True,
    ) -> None:
        if (rules is None) == (successors is None):
            message = "a Problem needs either rules or successors, and not both"
            if hasattr(start, "actions"):
                message += "; for such an object, use Problem.from_object"
            raise ModelError(message)
        if start is None:
            raise ModelError("None cannot be a state: a rule returns it where it does not apply")
        if successors is not None and not callable(successors):
            raise ModelError("successors must be a function; for a table, use Problem.from_graph")
        for what, function in {"forbid": forbid, "key": key, "show": show}.items():
            check_function(function, what)
        for test in filter(callable, members_of(goal)):
            check_function(test, "goal")
        if not isinstance(heuristic, Mapping):
            check_function(heuristic, "heuristic")

        def own(state: State, what: str) -> State:
            """The graph's node, or else a copy that the caller cannot change later."""
            if isinstance(successors, Explicit):
                return successors.node(state, what)
            return self._copied(state, keyed=key is not None)

        starts = tuple(own(state, "start") for state in members_of(start))

        def own_goal(member: State) -> State:
            if isinstance(starts[0], Counter) and type(member) is dict:
                member = Counter(member)  # so that a count of 0 matches
            return member if callable(member) else own(member, "goal")

        vars(self).update(  # the class is frozen
            start=starts[0],
            starts=starts,
            rules=None if rules is None else as_rules(rules),
            goal=any_of(map(own_goal, members_of(goal))),
            successors=successors,
            forbid=forbid,
            heuristic=heuristic,
            key=key,
            show=show,
            name=None if name is None else str(name),
            check=bool(check),
        )

    def _copied(self, state: State, *, keyed: bool) -> State:
        """A start or a goal that is `_linked` stays the user's own object."""
        try:
            return copy_start(state)
        except TooDeep as fault:
            # An edit to a linked object that is only a part of a state shows in its key alone.
            if fault.linked is None or not (keyed or fault.linked is type(state)):
                raise
            vars(self)["_linked"] = fault.linked
            LINKED_CLASSES.add(fault.linked)
            return state

    def replace(self, **changes: Unpack[Changes[S]]) -> Self:
        """The same problem with other arguments, such as another `start` or `goal`.

        Parameters
        ----------
        **changes
            Any of `Problem`'s arguments. New `rules` take the place of `successors`, and the
            reverse. A new `start` may also be a frozen state.

        Returns
        -------
        Problem
            A new problem. This one stays as it is.

        Raises
        ------
        ModelError
            If a name is not one of `Problem`'s arguments, or the new problem is not valid.

        Examples
        --------
        >>> import stategraph as sg
        >>> counting = sg.Problem(0, {"next": lambda n: n + 1}, goal=5)
        >>> sg.bfs(counting.replace(start=3)).solution.states
        [3, 4, 5]
        """
        arguments = {field.name: getattr(self, field.name) for field in dataclasses.fields(self)}
        arguments["start"] = any_of(arguments.pop("starts"))
        check_argument_names(changes)
        if changes.get("rules") is not None or changes.get("successors") is not None:
            arguments.update(rules=None, successors=None)
        elif "start" in changes and not isinstance(self.successors, Explicit):
            starts = members_of(changes["start"])
            changes["start"] = any_of(in_types_of(self.start, start) for start in starts)
        return type(self)(**{**arguments, **changes})
