"""The networkx graph of a state space."""

import copyreg
import dataclasses
from collections.abc import Iterator, Sequence, Set
from copy import deepcopy
from typing import TYPE_CHECKING, Literal, SupportsIndex, cast, get_args, overload

import numpy as np

from stategraph.errors import OptionError, check_choice
from stategraph.model import Move
from stategraph.model.chance import Probability, is_one, probability_of
from stategraph.model.costs import Cost
from stategraph.model.display import Bundle, bundle
from stategraph.model.explicit import Explicit, not_in_graph
from stategraph.model.freezing import S, State
from stategraph.model.text import brief, counted
from stategraph.space import pickling, reports
from stategraph.space.arrays import Arrays
from stategraph.space.attributes import moves_from
from stategraph.space.backend import BackendName
from stategraph.space.conversion import read_graph, write_graph
from stategraph.space.inheritance import InheritingGraph
from stategraph.space.outcomes import outcomes_from, same_action_twice
from stategraph.space.provenance import EngineName
from stategraph.space.successors import GraphMoves
from stategraph.space.tables import tables
from stategraph.space.transitions import Decisions, decision_matrices, transition_matrix

if TYPE_CHECKING:
    from pandas import DataFrame
    from scipy.sparse import csr_array

Parallel = Literal["cheapest", "sum"]
Entries = Literal["costs", "transitions", "decisions"]


class StateGraph(InheritingGraph[S]):
    """A state space: a `networkx.DiGraph` that knows its start, its goals and its moves.

    Nodes come in breadth-first order, with ``depth``, ``goal`` and ``expanded``. An edge has the
    ``action`` and, as ``weight``, the cost of its cheapest move. Where there is chance, it also has
    a ``probability`` or a ``rate``. An edited graph is analysed as it now stands.

    A large one is kept in arrays, on which stategraph's functions and many of networkx's run
    directly. It fills networkx's dicts when something needs them, such as an edit. If they do not
    fit in memory, that is a `LimitError`, and the graph stays as it was.

    `explore` and `load` make one. Its nodes are frozen states, which can be hashed; see `freeze`.
    The type parameter is that of the states, which is also the nodes' if states can be hashed.

    Parameters
    ----------
    incoming_graph_data, **attr
        As for `networkx.DiGraph`.

    Examples
    --------
    >>> import stategraph as sg
    >>> rules = [sg.Rule("add 2", lambda n: n + 2), sg.Rule("double", lambda n: 2 * n, cost=5)]
    >>> graph = sg.explore(sg.Problem(2, rules), max_depth=1)
    >>> graph.edges[2, 4], graph.truncated
    ({'action': 'add 2', 'weight': 1}, True)
    >>> [move.action for move in graph.moves(2)]
    ['add 2', 'double']
    """

    __networkx_backend__ = BackendName()

    if not TYPE_CHECKING:  # to a type checker, they are networkx's own
        nodes = reports.ServedView(reports.NodeView)
        edges = reports.ServedView(reports.OutEdgeView)
        out_edges = reports.ServedView(reports.OutEdgeView)
        degree = reports.ServedView(reports.DiDegreeView)
        in_degree = reports.ServedView(reports.InDegreeView)
        out_degree = reports.ServedView(reports.OutDegreeView)

    if TYPE_CHECKING:

        def __iter__(self) -> Iterator[S]: ...

        @property
        def _any_state(self) -> S: ...  # see `ProblemOrStateGraph`

    @classmethod
    def _from_arrays(
        cls, arrays: Arrays, *, compact: bool = False, fill: bool = False
    ) -> "StateGraph":
        graph = cls()
        write_graph(graph, arrays, compact=compact, fill=fill)
        return graph

    @property
    def starts(self) -> list[S]:
        """The starts' nodes, less those that have been removed."""
        starts = self._source._starts
        if not starts:  # networkx made this graph anew, as relabel_nodes does
            return [node for node, depth in self.nodes(data="depth") if depth == 0]
        return [start for start in starts if self._arrays is not None or start in self]

    @property
    def start(self) -> S | None:
        """The first of `starts`; `None` if there is none."""
        return next(iter(self.starts), None)

    @property
    def goals(self) -> Set[S]:
        """The nodes that are goals."""
        arrays = self._as_arrays()
        return arrays.subset(arrays.goal)

    @property
    def truncated(self) -> bool:
        """Whether a limit left some states unexpanded."""
        if self._arrays is not None:
            return self._arrays.truncated
        cut = self._source._provenance.universe_cut or self._all_open
        return cut or any(map(self._is_open, self._node.values()))

    @property
    def engine(self) -> EngineName | None:
        """``"python"`` or ``"compiled"``; `None` if the graph was not explored from rules."""
        return self._source._provenance.engine

    @property
    def why_python(self) -> str | None:
        """Why `explore` ran the rules in Python, in a sentence; `None` if it did not.

        A graph that was loaded from a file does not know.
        """
        return self._source._provenance.why_python

    def node(self, state: S) -> S:
        """The node that stands for a state.

        Parameters
        ----------
        state
            A state in your own type, or frozen. Under a `key`, any state of its class.

        Returns
        -------
        node
            What networkx's functions know it by.

        Raises
        ------
        ModelError
            If the state is not in the graph.

        Examples
        --------
        >>> import stategraph as sg
        >>> sg.explore(sg.Problem([0, 1], [lambda s: s[::-1]])).node([1, 0])
        (1, 0)
        """
        node = self._find(state)
        if node is None:
            raise not_in_graph(state, "state", self)
        return cast(S, node)

    def moves(self, state: S) -> list[Move[S]]:
        """Every move from a state, parallel ones too.

        Parameters
        ----------
        state
            As for `node`.

        Returns
        -------
        list of Move
            In rule order. Their ends are nodes.

        Raises
        ------
        ModelError
            If the state is not in the graph.

        Examples
        --------
        >>> import stategraph as sg
        >>> sg.explore(sg.Problem(0, {"flip": lambda n: 1 - n})).moves(0)
        [Move(source=0, action='flip', target=1, cost=1)]
        """
        if self._arrays is not None:
            return self._arrays.moves_from(self._arrays.number(state))
        node: State = self.node(state)
        return [
            Move(node, str(action), target, cost) for action, target, cost in moves_from(self, node)
        ]

    def outcomes(self, state: S) -> dict[str, list[tuple[Probability, S, Cost]]]:
        """What may come of each move from a state, also of those that change nothing.

        Parameters
        ----------
        state
            As for `node`.

        Returns
        -------
        dict
            From each action to its outcomes, each ``(probability, target, cost)``, or the same with
            rates. A plain move has one, of probability 1. The targets are nodes.

        Raises
        ------
        ModelError
            If the state is not in the graph, or the probabilities of its moves do not add up to 1.
        LimitError
            If a limit left the state unexpanded.

        Examples
        --------
        >>> import stategraph as sg
        >>> toss = sg.Problem(0, {"toss": lambda n: sg.Chance({1: 0.4, 2: 0.6})})
        >>> sg.explore(toss).outcomes(0)
        {'toss': [(0.4, 1, 1), (0.6, 2, 1)]}
        """
        arrays = self._around(state)
        number = arrays.number(state)
        arrays.need_sound_probabilities()
        if arrays.open[number]:
            raise self._as_arrays().unknown(f"the outcomes from {brief(state)}")
        found = {}
        for action, outcomes in outcomes_from(arrays, number).items():
            total = sum(probability_of(label) for _, label in outcomes)
            if arrays.provenance.chance != "rate" and not is_one(total):
                raise same_action_twice(state, action)
            found[action] = [
                (probability_of(label), cast(S, arrays.states[target]), label.cost)
                for target, label in outcomes
            ]
        return found

    def _around(self, state: S) -> Arrays:
        """Arrays that have a state's moves. To read all of a filled graph would take too long."""
        if self._arrays is not None:
            return self._arrays
        node = self.node(state)
        part = StateGraph[S]()
        part.add_nodes_from((each, self._node[each]) for each in (node, *self._adj[node]))
        part.add_edges_from((node, target, data) for target, data in self._adj[node].items())
        return self._pass_on_to(part)._as_arrays()

    @overload
    def to_scipy(
        self, entries: Literal["costs", "transitions"] = ..., *, parallel: Parallel = ...
    ) -> tuple["csr_array", Sequence[S]]: ...
    @overload
    def to_scipy(self, entries: Literal["decisions"]) -> tuple[Decisions, Sequence[S]]: ...
    def to_scipy(
        self, entries: Entries = "costs", *, parallel: Parallel = "cheapest"
    ) -> tuple["csr_array | Decisions", Sequence[S]]:
        """The graph as a sparse matrix of floats.

        Parameters
        ----------
        entries
            ``"costs"`` gives the edges' costs. One of 0 is a stored zero, which
            `scipy.sparse.csgraph` respects. ``"transitions"`` gives a Markov chain's transition
            matrix or, for `Rates`, its generator. ``"decisions"`` gives a transition matrix and
            expected costs for each action. In those two, play stays at a goal and at a state with
            no move, for free. Any other state that lacks an action stays at an infinite cost.
        parallel
            A cost is that of the ``"cheapest"`` move between two states, or the ``"sum"`` of them
            all.

        Returns
        -------
        matrix : scipy.sparse.csr_array or dict
            For ``"decisions"``, a dict from each action to ``(matrix, costs)``.
        states : sequence
            The nodes, in the order of the rows.

        Raises
        ------
        ModelError
            If the probabilities make no chain, or ``"transitions"`` meets a decision.
        LimitError
            If the graph is truncated, except for ``"costs"``.

        Examples
        --------
        >>> import stategraph as sg
        >>> matrix, states = sg.explore(sg.Problem("a", [lambda s: "b"])).to_scipy()
        >>> matrix.toarray().tolist(), list(states)
        ([[0.0, 1.0], [0.0, 0.0]], ['a', 'b'])
        >>> toss = sg.Problem(0, {"toss": lambda n: sg.Chance({0: 0.4, 1: 0.6})}, goal=1)
        >>> sg.explore(toss).to_scipy("transitions")[0].toarray().tolist()
        [[0.4, 0.6], [0.0, 1.0]]
        """
        arrays = self._as_arrays()
        check_choice("parallel", parallel, get_args(Parallel))
        check_choice("entries", entries, get_args(Entries))
        if entries != "costs" and parallel != "cheapest":
            raise OptionError(f"parallel applies to costs, not to {entries}")
        states = arrays.states if self._is_compact else list(arrays.states)
        if entries == "transitions":
            return transition_matrix(arrays), states
        if entries == "decisions":
            return decision_matrices(arrays), states
        costs = np.array(arrays.costs, np.float64)
        moves = arrays.edges if parallel == "cheapest" else arrays.moves
        matrix = moves.matrix(costs[moves.labels]).copy()
        matrix.sum_duplicates()
        return matrix, states

    def to_pandas(self) -> tuple["DataFrame", "DataFrame"]:
        """The states and the moves as tables. It needs pandas (``pip install pandas``).

        Returns
        -------
        states : pandas.DataFrame
            A row for each node, numbered in order from 0. It has a column for each cell of the
            states, or else the one column ``state``; then ``depth``, ``goal``, ``expanded`` and
            ``goal_distance``, which is infinite if the state is doomed and NaN if it is unknown.
            With chance or negative costs there are no distances, so it is NaN throughout.
        moves : pandas.DataFrame
            A row for each move, parallel ones too, with ``source``, ``action``, ``target`` and
            ``cost``. The ends are row numbers in `states`. Where there is chance, each outcome has
            a row with its ``probability`` or ``rate``, and so has each move that changes nothing.

        Examples
        --------
        >>> import stategraph as sg
        >>> swapping = sg.Problem((0, 1), {"swap": lambda s: s[::-1]}, goal=(1, 0))
        >>> states, moves = sg.explore(swapping).to_pandas()
        >>> states
           cell_0  cell_1  depth   goal  expanded  goal_distance
        0       0       1      0  False      True            1.0
        1       1       0      1   True      True            0.0
        >>> moves
           source action  target  cost
        0       0   swap       1     1
        1       1   swap       0     1
        """
        return tables(self._as_arrays())

    def _as_arrays(self) -> Arrays:
        """The graph as it now stands."""
        if self._arrays is not None:
            return self._arrays
        source = self._source
        arrays = read_graph(self, source._provenance, source._decoder, self.starts)
        if not self._all_open:
            return arrays
        provenance = dataclasses.replace(arrays.provenance, goals_final=False)
        nothing = np.zeros_like(arrays.expanded)
        return dataclasses.replace(arrays, expanded=nothing, provenance=provenance)

    def _successors(self) -> Explicit:
        return GraphMoves(self)

    def copy(self, as_view: bool = False) -> "StateGraph[S]":
        """An independent graph, which can be edited even if this one is compact.

        Parameters
        ----------
        as_view
            Give one of networkx's read-only views instead.

        Returns
        -------
        StateGraph
            With the same start, goals and parallel moves.

        Examples
        --------
        >>> import stategraph as sg
        >>> graph = sg.explore(sg.Problem(0, {"up": lambda n: 1}))
        >>> graph.copy().remove_node(1)
        >>> list(graph)
        [0, 1]
        """
        if as_view:
            return super().copy(as_view=True)  # type: ignore[no-any-return]
        if self._arrays is not None:
            graph = StateGraph._from_arrays(self._arrays)
            graph.graph.update(self.graph)
            return graph
        return self._pass_on_to(cast("StateGraph[S]", super().copy()))

    def to_directed_class(self) -> type["StateGraph"]:
        return StateGraph

    def to_directed(self, as_view: bool = False) -> "StateGraph[S]":
        """Like `copy`, but the attributes are copied deeply.

        Parameters
        ----------
        as_view
            Give one of networkx's read-only views instead.

        Returns
        -------
        StateGraph
            With the same start, goals and parallel moves.

        Examples
        --------
        >>> import stategraph as sg
        >>> graph = sg.explore(sg.Problem(0, {"up": lambda n: 1}))
        >>> graph.to_directed().start
        0
        """
        if as_view:
            return self.copy(as_view=True)
        if self._arrays is None:
            return self._pass_on_to(cast("StateGraph[S]", super().to_directed()))
        graph = self.copy()
        graph.graph.update(deepcopy(self.graph))
        return graph

    def reverse(self, copy: bool = True) -> "StateGraph[S]":
        """The graph with every move turned round.

        Parameters
        ----------
        copy
            If false, give one of networkx's read-only views.

        Returns
        -------
        StateGraph
            With the same start, goals and parallel moves.

        Examples
        --------
        >>> import stategraph as sg
        >>> graph = sg.explore(sg.Problem(0, {"up": lambda n: 1}))
        >>> graph.reverse().moves(1)
        [Move(source=1, action='up', target=0, cost=1)]
        """
        view: StateGraph = super().reverse(copy=False)
        return view.to_directed() if copy else view

    def size(self, weight: str | None = None) -> float:
        if self._arrays is not None and weight is None:
            return len(self.edges)
        return cast(float, super().size(weight))

    def __repr__(self) -> str:
        name = f" {self.name!r}" if self.name else ""
        size = f"{counted(len(self), 'state')} and {counted(self.number_of_edges(), 'edge')}"
        return f"<StateGraph{name} with {size}{', truncated' if self.truncated else ''}>"

    def _repr_mimebundle_(self, **_: object) -> Bundle:
        return bundle(self)

    def __reduce_ex__(self, protocol: SupportsIndex) -> tuple[object, ...]:
        if "_graph" in vars(self):  # a view, whose filters may be lambdas
            return self.copy().__reduce_ex__(protocol)
        return copyreg.__newobj__, (type(self),), pickling.to_pickled(self)  # type: ignore[attr-defined]

    def __setstate__(self, state: pickling.Pickled) -> None:
        pickling.from_pickled(state).restore(self)

    # Without the next two, `copy` would go through the pickle, which leaves the problem behind.

    def __copy__(self) -> "StateGraph[S]":
        graph = object.__new__(type(self))
        graph.__dict__.update(vars(self))
        return graph

    def __deepcopy__(self, memo: dict[int, object]) -> "StateGraph[S]":
        graph = memo[id(self)] = object.__new__(type(self))
        contents = pickling.Contents.of(self.copy() if "_graph" in vars(self) else self)
        contents._replace(members=deepcopy(contents.members, memo)).restore(graph)
        return graph
