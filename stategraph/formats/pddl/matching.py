"""The values of a condition's variables for which it may hold, found without trying them all.

A condition is a query over tables of facts. Its parts are joined to a batch of partial bindings one
at a time, always the part that promises the fewest results. Each branch of an ``or`` or ``exists``
is a query of its own, which starts from the batch so far.

The answer may hold too much, never too little: ``forall`` is taken to be true, and so is the
negation of any fact that is not certain.
"""

import math
from collections import defaultdict
from collections.abc import Callable, Collection, Hashable, Iterator, Sequence, Set
from operator import contains, itemgetter
from typing import NamedTuple, TypeAlias

from stategraph.errors import LimitError
from stategraph.formats.pddl.formulas import Formula, Junction, Literal, Parameters, variables_in
from stategraph.formats.pddl.schemas import Instance

Terms: TypeAlias = tuple[str, ...]

MOST_INSTANCES = 1_000_000
"""The most ground actions, rules and effects in a task, and values of one quantifier."""
MOST_CANDIDATES = 4_000_000
"""The most partial bindings in a batch."""


def check_instances(number: int, what: str) -> None:
    if number > MOST_INSTANCES:
        raise LimitError(
            f"{what} has more than {MOST_INSTANCES:,} ground instances; use fewer objects"
        )


class Bindings(NamedTuple):
    """Distinct bindings of some variables."""

    variables: Terms = ()
    rows: Collection[Terms] = ((),)

    def only(self, wanted: Collection[str]) -> "Bindings":
        """The projection onto these variables."""
        kept = tuple(name for name in self.variables if name in wanted)
        return self if kept == self.variables else Bindings(kept, set(self.values(kept)))

    def values(self, variables: Terms) -> Iterator[Terms]:
        return map(_picker(self.variables, variables), self.rows)


def _union(batches: list[Bindings]) -> Bindings:
    if len(batches) == 1:
        return batches[0]
    variables = batches[0].variables
    rows = set[Terms]()
    for batch in batches:
        rows.update(batch.values(variables))
        if len(rows) > MOST_CANDIDATES:
            raise _TooMany
    return Bindings(variables, rows)


def _picker(names: Terms, wanted: Sequence[str]) -> Callable[[Terms], Terms]:
    """A function from a row whose columns are `names` to the tuple of the `wanted` ones."""
    places = list(map(names.index, wanted))
    if len(places) > 1:
        return itemgetter(*places)
    # With fewer places, itemgetter gives a tuple only for a slice.
    return itemgetter(slice(places[0], places[0] + 1) if places else slice(0))


class Atom:
    """The values of a literal's variables in a list of facts, which may grow."""

    def __init__(self, literal: Literal, facts: Sequence[Terms], allowed: list[Set[str]]) -> None:
        self.name = literal.name
        self.positive = literal.positive
        self._facts = facts
        self._allowed = allowed
        """For each argument, the objects that may stand there."""
        self.variables = variables_in(literal.terms)
        self._values = _picker(literal.terms, self.variables)
        self._repeated = _picker(literal.terms, literal.terms)  # (p ?x ?x) gives the first twice
        self._rows: list[Terms] = []
        self._read = 0
        """How many of the facts `_rows` covers."""
        self._indexes: dict[Terms, tuple[int, dict[Terms, list[Terms]]]] = {}
        """For each choice of bound variables, how many rows are indexed, and the index."""

    def rows(self) -> list[Terms]:
        for fact in self._facts[self._read :]:
            if all(map(contains, self._allowed, fact)) and self._repeated(fact) == fact:
                self._rows.append(self._values(fact))
        self._read = len(self._facts)
        return self._rows

    def _index(self, bound: Collection[str]) -> tuple[Terms, Terms, dict[Terms, list[Terms]]]:
        """Its variables that are bound, the others, and the values of those for each of these."""
        known = tuple(name for name in self.variables if name in bound)
        new = tuple(name for name in self.variables if name not in bound)
        done, index = self._indexes.get(known) or (0, {})
        if rows := self.rows()[done:]:
            key = _picker(self.variables, known)
            rest = _picker(self.variables, new)
            for row in rows:
                index.setdefault(key(row), []).append(rest(row))
            self._indexes[known] = done + len(rows), index
        return known, new, index

    def matches(self, bound: Collection[str]) -> float:
        """How many facts fit one binding, on average."""
        index = self._index(bound)[2]
        return len(self._rows) / max(len(index), 1)

    def join(self, batch: Bindings) -> Bindings:
        """A hash join or, for a negated atom, an anti-join."""
        known, new, index = self._index(batch.variables)
        found = [index.get(key, ()) for key in batch.values(known)]
        pairs = zip(batch.rows, found, strict=True)
        if not self.positive:
            return Bindings(batch.variables, [row for row, facts in pairs if not facts])
        if sum(map(len, found)) > MOST_CANDIDATES:
            raise _TooMany
        return Bindings(
            batch.variables + new, [row + rest for row, rests in pairs for rest in rests]
        )


class _Choice(NamedTuple):
    """An ``or`` or an ``exists``."""

    branches: list["Query"]
    variables: Terms
    """Those that it shares with the rest of the condition."""


Query: TypeAlias = list[Atom | _Choice]
"""Parts that must all hold."""


class _TooMany(Exception):
    """A batch has more than `MOST_CANDIDATES` bindings."""


def positive_atoms(query: Query) -> Iterator[Atom]:
    for part in query:
        if isinstance(part, _Choice):
            for branch in part.branches:
                yield from positive_atoms(branch)
        elif part.positive:
            yield part


class Matcher:
    """Turns formulas into queries, and answers those."""

    def __init__(self, instance: Instance, certain: dict[str, list[Terms]]) -> None:
        self._instance = instance
        self.possible: dict[str, list[Terms]] = defaultdict(list)
        """By predicate, the facts that may hold. A list may grow between queries."""
        self._certain = certain
        """By predicate, the facts that always hold."""
        self._kinds: dict[str, str] = {}
        """The type of each variable."""
        self._members: dict[str, frozenset[str]] = {}
        """The objects of each type. They are also the facts of a predicate named "- type"."""
        self._atoms: dict[Literal, Atom] = {}

    def query(self, formula: Formula, parameters: Parameters = ()) -> Query:
        """`parameters` gives the types of the free variables that no earlier query has given."""
        for name, kind in parameters:
            self._kinds[name] = kind
            if kind not in self._members:
                self._members[kind] = frozenset(members := self._instance.members(kind))
                self.possible[f"- {kind}"] = [(member,) for member in members]
        # An empty query holds for every binding.
        match formula:
            case Literal(name, _, positive):
                return [self._atom(formula)] if positive or self._certain.get(name) else []
            case Junction(True, parts, ()):
                return [piece for part in parts for piece in self.query(part)]
            case Junction(True):  # forall
                return []
            case Junction(False, (part,), ()):
                return self.query(part)
        branches = [self.query(part, formula.parameters) for part in formula.parts]
        used = {name for branch in branches for part in branch for name in part.variables}
        shared = tuple(sorted(used.difference(dict(formula.parameters))))
        return [_Choice(branches, shared)] if all(branches) else []

    def _objects(self, variable: str) -> frozenset[str]:
        return self._members[self._kinds[variable]]

    def _atom(self, literal: Literal) -> Atom:
        if literal not in self._atoms:
            facts = (self.possible if literal.positive else self._certain)[literal.name]
            allowed: list[Set[str]] = [
                self._objects(term) if term[0] == "?" else {term} for term in literal.terms
            ]
            self._atoms[literal] = Atom(literal, facts, allowed)
        return self._atoms[literal]

    def values(self, query: Query, start: Bindings, wanted: Terms, what: str) -> set[Terms]:
        """The values of `wanted` in every way to extend `start`. `what` is for the error."""
        found: set[Terms] = set()
        try:
            for batch in self._extended(query, start):
                batch = batch.only(wanted)
                free = (len(self._objects(name)) for name in wanted if name not in batch.variables)
                check_instances(len(batch.rows) * math.prod(free), what)
                found.update(self._with_all(batch, wanted).values(wanted))
                check_instances(len(found), what)
        except _TooMany:
            raise LimitError(
                f"{what} has more than {MOST_CANDIDATES:,} combinations of objects to try; "
                "use fewer objects"
            ) from None
        return found

    def _with_all(self, batch: Bindings, variables: Terms) -> Bindings:
        """Give each variable that no fact has bound every object of its type."""
        for name in variables:
            if name not in batch.variables:
                batch = self._atom(Literal(f"- {self._kinds[name]}", (name,))).join(batch)
        return batch

    def _extended(self, query: Query, start: Bindings) -> list[Bindings]:
        """Several batches, since the branches of a choice may bind different variables."""
        level = [(query, start)]
        for _ in query:  # each round joins one more part to every batch
            # Batches with the same variables and the same parts left to join are merged.
            alike: dict[Hashable, tuple[Query, list[Bindings]]] = {}
            for parts, batch in level:
                part, *rest = self._in_order(parts, batch.variables)
                for result in self._joined(part, batch):
                    if result.rows:
                        key = frozenset(map(id, rest)), frozenset(result.variables)
                        alike.setdefault(key, (rest, []))[1].append(result)
            level = [(rest, _union(batches)) for rest, batches in alike.values()]
        return [batch for _, batch in level]

    def _joined(self, part: Atom | _Choice, batch: Bindings) -> list[Bindings]:
        if isinstance(part, Atom):
            return [part.join(batch if part.positive else self._with_all(batch, part.variables))]
        results = (result for branch in part.branches for result in self._extended(branch, batch))
        return [result.only(batch.variables + part.variables) for result in results]

    def _in_order(self, parts: Query, bound: Terms) -> Query:
        """The best part to join next, and then the others."""

        def cost(part: Atom | _Choice) -> tuple[bool, float]:
            is_test = all(name in bound for name in part.variables)
            # A negated atom binds nothing, so its free variables would take every object.
            must_guess = isinstance(part, Atom) and not (part.positive or is_test)
            return must_guess, 0 if is_test else self._growth(part, {*bound})

        return sorted(parts, key=cost) if len(parts) > 1 else parts

    def _growth(self, part: Atom | _Choice, bound: set[str]) -> float:
        """About how many bindings a part makes of one."""
        if isinstance(part, Atom):
            if part.positive:
                return part.matches(bound)
            free = (name for name in part.variables if name not in bound)
            return math.prod(float(len(self._objects(name))) for name in free)
        total = 0.0
        for branch in part.branches:
            known = bound.copy()
            product = 1.0
            for inner in sorted(branch, key=lambda each: bound.isdisjoint(each.variables)):
                product *= self._growth(inner, known)
                known.update(inner.variables)
            total += product
        return total
