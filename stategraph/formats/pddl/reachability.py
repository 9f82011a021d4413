"""The facts and actions that can be reached if nothing is ever deleted, by plado's Datalog.

plado's engine is trusted with plain joins only, because it fails on some recursive programs and
does not order clauses by their atoms without variables. So every atom here has variables, all
distinct; a clause's results go to a relation that no clause reads; and the program runs until
nothing is new.
"""

import math
from collections.abc import Hashable, Iterable
from itertools import count

from plado.datalog.evaluator import DatalogEngine
from plado.datalog.program import Atom, Clause, Constant, DatalogProgram

from stategraph.errors import LimitError
from stategraph.formats.pddl.formulas import TRUE, Formula, Literal, Parameters, required
from stategraph.formats.pddl.schemas import Instance, Schema

MOST_INSTANCES = 1_000_000
"""The most ground actions, rules and effects in a task, and values of one quantifier."""

_NOTHING = ""  # the one argument of an atom that has none


def check_instances(number: int, what: str) -> None:
    if number > MOST_INSTANCES:
        raise LimitError(
            f"{what} has more than {MOST_INSTANCES:,} ground instances; use fewer objects"
        )


class Reachability:
    def __init__(self, instance: Instance) -> None:
        self._instance, self._program = instance, DatalogProgram()
        self._program.equality_relation = self._program.add_relation(2)  # required, and unused
        self._tables: list[set[tuple[int, ...]]] = [set()]
        self._relations: dict[Hashable, int] = {}
        self._results: dict[int, int] = {}  # the relation that each head's results are added to
        self._actions: list[int] = []
        self._objects = [*instance.objects, _NOTHING]
        self._numbers = {name: number for number, name in enumerate(self._objects)}
        self._fill("=", 2, ((name, name) for name in instance.objects))
        for name, terms, _ in instance.facts:
            self._fill(name, len(terms), [terms])
        for schema in instance.domain.actions + instance.domain.rules:
            self._add(schema)
        self._run()

    def _run(self) -> None:
        engine, known = DatalogEngine(self._program, len(self._objects)), -1
        while known < (known := sum(map(len, self._tables))):
            check_instances(sum(len(self._tables[number]) for number in self._actions), "the task")
            results = engine(self._tables, [])
            for result, relation in self._results.items():
                self._tables[relation] |= results[result]

    def instances(self, what: str | Schema) -> list[tuple[str, ...]]:
        """The arguments of a predicate or a schema, in the order of the objects."""
        rows = sorted(self._tables[self._relations[what]]) if what in self._relations else []
        return [tuple(filter(None, map(self._objects.__getitem__, row))) for row in rows]

    def _relation(self, key: Hashable, arity: int) -> int:
        if key not in self._relations:
            self._relations[key] = self._program.add_relation(max(arity, 1))
            self._tables.append(set())
        return self._relations[key]

    def _fill(self, key: Hashable, arity: int, rows: Iterable[tuple[str, ...]]) -> None:
        relation = self._relation(key, arity)
        numbered = (tuple(map(self._numbers.__getitem__, row or [_NOTHING])) for row in rows)
        self._tables[relation].update(numbered)

    def _add(self, schema: Schema) -> None:
        applies = schema, tuple(name for name, _ in schema.parameters)
        self._actions.append(self._relation(schema, len(schema.parameters)))
        self._check_size(schema)
        self._clause(applies, self._body(schema.parameters, schema.condition))
        for parameters, condition, result in schema.changes:
            if isinstance(result, Literal) and result.positive:
                self._clause(result[:2], [applies, *self._body(parameters, condition)])

    def _check_size(self, schema: Schema) -> None:
        """Refuse at once a huge product of parameters that no atom ties to one another."""
        for own, condition, _ in [((), TRUE, None), *schema.changes]:
            atoms = [x for x in (*required(schema.condition), *required(condition)) if x.positive]
            tied = {term for atom in atoms if len(atom.terms) > 1 for term in atom.terms}
            free = [(name, kind) for name, kind in schema.parameters + own if name not in tied]
            sizes = (self._fewest_values(*parameter, atoms) for parameter in free)
            check_instances(math.prod(sizes), schema.name)

    def _fewest_values(self, variable: str, kind: str, atoms: list[Literal]) -> int:
        """How many objects fit a variable in the initial state, or 1."""
        tests = [self._relation(atom.name, 1) for atom in atoms if atom.terms == (variable,)]
        members = {(self._numbers[name],) for name in self._instance.members(kind)}
        return len(members.intersection(*(self._tables[test] for test in tests))) or 1

    def _body(
        self, parameters: Parameters, condition: Formula
    ) -> list[tuple[Hashable, tuple[str, ...]]]:
        for _, kind in parameters:
            self._fill(("type", kind), 1, ((name,) for name in self._instance.members(kind)))
        atoms = [literal[:2] for literal in required(condition) if literal.positive]
        return [*atoms, *((("type", kind), (name,)) for name, kind in parameters)]

    def _clause(
        self, head: tuple[Hashable, tuple[str, ...]], body: list[tuple[Hashable, tuple[str, ...]]]
    ) -> None:
        variables: dict[str, int] = {}
        fresh, extra = count(), []

        def atom(key: Hashable, terms: tuple[str, ...]) -> Atom:
            used: list[int] = []
            for term in terms or [_NOTHING]:
                if term not in variables:
                    variables[term] = next(fresh)
                    if not term.startswith("?"):
                        self._fill(("object", term), 1, [(term,)])
                        extra.append(self._atom(("object", term), [variables[term]]))
                used.append(next(fresh) if variables[term] in used else variables[term])
                if used[-1] != variables[term]:
                    extra.append(self._atom("=", [variables[term], used[-1]]))
            return self._atom(key, used)

        result = atom(("result", head[0]), head[1])
        self._results[result.relation_id] = self._relation(head[0], len(head[1]))
        atoms = [atom(*item) for item in dict.fromkeys(body)]
        self._program.add_clause(Clause(result, atoms + extra, [], []))

    def _atom(self, key: Hashable, variables: list[int]) -> Atom:
        return Atom(self._relation(key, len(variables)), [Constant(v, True) for v in variables])
