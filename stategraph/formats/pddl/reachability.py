"""The facts and actions that can be reached if nothing is ever deleted."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from typing import NamedTuple

from stategraph.formats.pddl.formulas import Formula, Junction, Literal, Parameters, variables_in
from stategraph.formats.pddl.matching import (
    Atom,
    Bindings,
    Matcher,
    Query,
    Terms,
    check_instances,
    positive_atoms,
)
from stategraph.formats.pddl.schemas import Instance, Schema


class _Clause(NamedTuple):
    """Its head is possible wherever its query is."""

    head: Literal
    query: Query
    what: str


class Reachability:
    def __init__(self, instance: Instance) -> None:
        domain = instance.domain
        initial: dict[str, set[Terms]] = defaultdict(set)
        initial["="] = {(name, name) for name in instance.objects}
        for name, terms, _ in instance.facts:
            initial[name].add(terms)
        deleted = {literal.name for literal in domain.effects if not literal.positive}
        certain = {name: list(rows) for name, rows in initial.items() if name not in deleted}
        self._matcher = Matcher(instance, certain)
        self._known = initial
        self._matcher.possible.update((name, list(rows)) for name, rows in initial.items())
        self._places = {name: place for place, name in enumerate(instance.objects)}
        self._names = {schema: str(n) for n, schema in enumerate(domain.actions + domain.rules)}
        self._run([clause for schema in self._names for clause in self._clauses(schema)])

    def _clauses(self, schema: Schema) -> Iterator[_Clause]:
        applies = Literal(self._names[schema], tuple(dict(schema.parameters)))
        query = self._matcher.query
        yield _Clause(applies, query(schema.condition, schema.parameters), schema.name)
        for parameters, condition, result in schema.changes:
            if isinstance(result, Literal) and result.positive:
                both = Junction(True, (applies, condition))
                yield _Clause(result, query(both, parameters), f"an effect of {schema.name}")

    def _run(self, clauses: list[_Clause]) -> None:
        """After the first round a new result needs a new fact, so each query starts from those."""
        readers: dict[str, dict[Atom, list[_Clause]]] = defaultdict(lambda: defaultdict(list))
        for clause in clauses:
            for atom in dict.fromkeys(positive_atoms(clause.query)):
                readers[atom.name][atom].append(clause)
        seen = {atom: len(atom.rows()) for atoms in readers.values() for atom in atoms}
        work = [(x, Bindings()) for x in clauses]
        schemas = set(self._names.values())
        instances = 0
        while work:
            grown: dict[Atom, list[_Clause]] = {}
            for clause, start in work:
                name = clause.head.name
                if added := self._add(name, self._results(clause, start)):
                    grown |= readers[name]
                    instances += added * (name in schemas)
                    check_instances(instances, "the task")
            work = []
            for atom, waiting in grown.items():
                if rows := atom.rows()[seen[atom] :]:
                    seen[atom] += len(rows)
                    work += [(clause, Bindings(atom.variables, rows)) for clause in waiting]

    def _results(self, clause: _Clause, start: Bindings) -> Iterable[Terms]:
        terms = clause.head.terms
        variables = variables_in(terms)
        found = self._matcher.values(clause.query, start, variables, clause.what)
        if terms == variables:
            return found
        bindings = (dict(zip(variables, row, strict=True)) for row in found)
        return (tuple(map(binding.get, terms, terms)) for binding in bindings)

    def _add(self, name: str, rows: Iterable[Terms]) -> int:
        """Return how many of these facts are new."""
        new = set(rows) - self._known[name]
        self._known[name] |= new
        self._matcher.possible[name] += new
        return len(new)

    def instances(self, what: str | Schema) -> list[Terms]:
        """The arguments of a predicate or a schema, in the order of the objects."""
        return self._in_order(self._known[what if isinstance(what, str) else self._names[what]])

    def values(
        self, parameters: Parameters, condition: Formula, outer: Mapping[str, str]
    ) -> list[Terms]:
        """The values of a quantifier's variables for which a condition may hold, in order."""
        query = self._matcher.query(condition, parameters)
        start = Bindings(tuple(outer), [tuple(outer.values())])
        found = self._matcher.values(query, start, tuple(dict(parameters)), "a quantifier")
        return self._in_order(found)

    def _in_order(self, rows: Iterable[Terms]) -> list[Terms]:
        return sorted(rows, key=lambda row: tuple(map(self._places.__getitem__, row)))
