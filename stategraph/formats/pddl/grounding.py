"""Grounding: from schemas with variables to a task without any.

`_Reachability` finds the facts and the actions that can be reached if nothing is ever deleted (the
delete relaxation), by semi-naive evaluation of Datalog clauses. `_Grounder` then instantiates only
those actions. Static facts, which never change, are evaluated on the way, and are in no state.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from typing import NamedTuple, TypeAlias

from stategraph.errors import FormatError
from stategraph.formats.pddl.formulas import (
    Formula,
    Junction,
    Literal,
    Parameters,
    fact,
    negated,
    variables_in,
)
from stategraph.formats.pddl.matching import (
    Atom,
    Bindings,
    Matcher,
    Query,
    Terms,
    check_instances,
    positive_atoms,
)
from stategraph.formats.pddl.schemas import Increase, Instance, Schema
from stategraph.formats.pddl.task import Action, Condition, Effect, Facts, Stratum, Task, show
from stategraph.model import Problem
from stategraph.model.costs import Cost, check_cost

Binding: TypeAlias = dict[str, str]
_ALWAYS = Condition()


def ground(instance: Instance) -> Problem[Facts]:
    domain = instance.domain
    reachable = _Reachability(instance)
    initial = frozenset(fact(name, terms) for name, terms, _ in instance.facts)

    def facts_of(names: Iterable[str]) -> Facts:
        return frozenset(fact(name, terms) for name in names for terms in reachable.instances(name))

    changed = facts_of({literal.name for literal in domain.effects})
    derived = facts_of(domain.derived)
    grounder = _Grounder(instance, reachable, initial, changed | derived)
    actions = grounder.actions()
    # Only the ground actions tell which facts of those predicates are really added or deleted.
    effects = [effect for action in actions for effect in action.effects]
    changing = frozenset().union(*(effect.add - initial for effect in effects))
    changing = changing.union(*((effect.delete - effect.add) & initial for effect in effects))
    if changing != changed:
        grounder = _Grounder(instance, reachable, initial, changing | derived)
        actions = grounder.actions()
    task = Task(grounder.condition(instance.goal, {}), actions, grounder.strata())
    start = initial & changing
    name = instance.name
    return Problem(start, goal=task.is_goal, successors=task.successors, show=show, name=name)


class _Clause(NamedTuple):
    """Its head is possible wherever its query is."""

    head: Literal
    query: Query
    what: str


class _Reachability:
    """Each schema has a predicate of its own, which holds of the objects that it can apply to."""

    def __init__(self, instance: Instance) -> None:
        domain = instance.domain
        initial: dict[str, set[Terms]] = defaultdict(set)
        initial["="] = {(name, name) for name in instance.objects}
        for name, terms, _ in instance.facts:
            initial[name].add(terms)
        deleted = {literal.name for literal in domain.effects if not literal.positive}
        # A fact is certain if it holds at first, and no action deletes any of its predicate.
        certain = {name: list(rows) for name, rows in initial.items() if name not in deleted}
        self._matcher = Matcher(instance, certain)
        self._known = initial
        self._matcher.possible.update((name, list(rows)) for name, rows in initial.items())
        self._places = {name: place for place, name in enumerate(instance.objects)}
        # A name in PDDL cannot be a number, so these clash with no predicate.
        schemas = domain.actions + domain.rules
        self._names = {schema: str(number) for number, schema in enumerate(schemas)}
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
        # By predicate and then by atom, the clauses whose queries read it
        readers: dict[str, dict[Atom, list[_Clause]]] = defaultdict(lambda: defaultdict(list))
        for clause in clauses:
            for atom in dict.fromkeys(positive_atoms(clause.query)):
                readers[atom.name][atom].append(clause)
        seen = {atom: len(atom.rows()) for atoms in readers.values() for atom in atoms}
        work = [(clause, Bindings()) for clause in clauses]
        schemas = set(self._names.values())
        instances = 0
        while work:
            grown: dict[Atom, list[_Clause]] = {}
            for clause, start in work:
                name = clause.head.name
                if added := self._add(name, self._results(clause, start)):
                    grown |= readers[name]
                    if name in schemas:
                        instances += added
                        check_instances(instances, "the task")
            work = []
            for atom, waiting in grown.items():
                if rows := atom.rows()[seen[atom] :]:
                    seen[atom] += len(rows)
                    work += [(clause, Bindings(atom.variables, rows)) for clause in waiting]

    def _results(self, clause: _Clause, start: Bindings) -> Iterable[Terms]:
        """The arguments of the clause's head, for each way in which its query extends `start`."""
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
        name = what if isinstance(what, str) else self._names[what]
        return self._in_order(self._known[name])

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


class _Grounder:
    """A fact outside `varying` is for ever as it is in `initial`."""

    def __init__(
        self, instance: Instance, reachable: _Reachability, initial: Facts, varying: Facts
    ) -> None:
        self.instance = instance
        self.reachable = reachable
        self.initial = initial
        self.varying = {name: name for name in varying}  # one string for each fact
        self.made = 0
        """The number of ground actions, rules and conditional effects so far."""

    def actions(self) -> list[Action]:
        return [
            Action(name, condition, self._effects(schema, binding, name))
            for schema in self.instance.domain.actions
            for name, binding, condition in self._instances(schema)
        ]

    def strata(self) -> list[Stratum]:
        domain = self.instance.domain
        strata: dict[int, Stratum] = {}
        for rule in sorted(domain.rules, key=lambda rule: domain.strata[rule.name]):
            found = [(name, condition) for name, _, condition in self._instances(rule)]
            strata.setdefault(domain.strata[rule.name], []).extend(found)
        return list(strata.values())

    def _instances(self, schema: Schema) -> Iterator[tuple[str, Binding, Condition]]:
        instances = self.reachable.instances(schema)
        self.made += len(instances)
        check_instances(self.made, "the task")
        for objects in instances:
            binding = dict(zip(dict(schema.parameters), objects, strict=True))
            if (condition := self.condition(schema.condition, binding)) is not None:
                yield fact(schema.name, objects), binding, condition

    def _bindings(
        self, parameters: Parameters, condition: Formula, outer: Binding
    ) -> Iterable[Binding]:
        """Each way to bind more variables, but for those in which `condition` never holds."""
        if not parameters:
            return [outer]
        values = self.reachable.values(parameters, condition, outer)
        return (outer | dict(zip(dict(parameters), row, strict=True)) for row in values)

    def condition(self, formula: Formula, binding: Binding) -> Condition | None:
        """`None` if it can never hold."""
        if isinstance(formula, Literal):
            return self._literal(formula, binding)
        every, parts, parameters = formula
        bindings: Iterable[Binding] = [binding]
        if parameters:  # only values that may be witnesses or counterexamples matter
            body = Junction(every, parts)
            bindings = self._bindings(parameters, negated(body) if every else body, binding)
        found = (self.condition(part, inner) for inner in bindings for part in parts)
        return _all(found) if every else _any(found)

    def _literal(self, literal: Literal, binding: Binding) -> Condition | None:
        objects = _objects(literal, binding)
        name = fact(literal.name, objects)
        if name in self.varying:
            facts = frozenset([self.varying[name]])
            return Condition(true=facts) if literal.positive else Condition(false=facts)
        holds = objects[0] == objects[1] if literal.name == "=" else name in self.initial
        return _ALWAYS if holds == literal.positive else None

    def _effects(self, schema: Schema, outer: Binding, action: str) -> tuple[Effect, ...]:
        """One effect for each distinct condition."""
        literals: dict[Condition, list[tuple[str, bool]]] = {_ALWAYS: []}
        costs: dict[Condition, Cost] = {_ALWAYS: 0 if self.instance.priced else 1}
        for parameters, formula, result in schema.changes:
            for binding in self._bindings(parameters, formula, outer):
                if (condition := self.condition(formula, binding)) is None:
                    continue
                found = literals.setdefault(condition, [])
                if isinstance(result, Literal):
                    if name := self.varying.get(fact(result.name, _objects(result, binding))):
                        found.append((name, result.positive))
                elif self.instance.priced:
                    costs[condition] = costs.get(condition, 0) + self._cost(result, binding, action)
        self.made += len(literals) - 1
        check_instances(self.made, "the task")
        return tuple(
            Effect(
                condition,
                frozenset(name for name, positive in found if positive),
                frozenset(name for name, positive in found if not positive),
                costs.get(condition, 0),
            )
            for condition, found in literals.items()
        )

    def _cost(self, increase: Increase, binding: Binding, action: str) -> Cost:
        amount = increase.amount
        if isinstance(amount, Literal):
            call = Literal(amount.name, _objects(amount, binding))
            if call not in self.instance.values:
                raise FormatError(f"{action} costs {fact(*call[:2])}, which has no value in :init")
            amount = self.instance.values[call]
        cost = check_cost(amount, f"the cost of {action}")
        if cost < 0:
            raise FormatError(f"the cost of {action} is {cost}; in PDDL, a cost is 0 or more")
        return cost


def _objects(literal: Literal, binding: Binding) -> tuple[str, ...]:
    return tuple(map(binding.get, literal.terms, literal.terms))


def _all(parts: Iterable[Condition | None]) -> Condition | None:
    """The conjunction. Here and in `_any`, `None` is a condition that never holds."""
    true = set[str]()
    false = set[str]()
    choices = list[tuple[Condition, ...]]()
    for part in parts:
        if part is None:
            return None
        true |= part.true
        false |= part.false
        choices += part.choices
    if not true.isdisjoint(false):
        return None
    return Condition(frozenset(true), frozenset(false), tuple(choices))


def _any(parts: Iterable[Condition | None]) -> Condition | None:
    possible = []
    for part in parts:
        if part == _ALWAYS:
            return _ALWAYS
        if part is not None:
            possible.append(part)
    if len(possible) > 1:
        return Condition(choices=(tuple(possible),))
    return possible[0] if possible else None
