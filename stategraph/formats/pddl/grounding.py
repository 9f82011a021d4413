"""From schemas to a task, with the facts that never change worked in."""

from collections.abc import Iterable, Iterator
from typing import TypeAlias

from stategraph.errors import FormatError
from stategraph.formats.pddl.formulas import Formula, Junction, Literal, Parameters, fact, negated
from stategraph.formats.pddl.matching import check_instances
from stategraph.formats.pddl.reachability import Reachability
from stategraph.formats.pddl.schemas import Increase, Instance, Schema
from stategraph.formats.pddl.task import Action, Condition, Effect, Facts, Stratum, Task, show
from stategraph.model import Problem
from stategraph.model.costs import Cost, check_cost

Binding: TypeAlias = dict[str, str]
_ALWAYS = Condition()


def ground(instance: Instance) -> Problem[Facts]:
    domain = instance.domain
    reachable = Reachability(instance)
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


class _Grounder:
    """A fact outside `varying` is for ever as it is in `initial`."""

    def __init__(
        self, instance: Instance, reachable: Reachability, initial: Facts, varying: Facts
    ) -> None:
        self.instance = instance
        self.reachable = reachable
        self.initial = initial
        self.varying = {name: name for name in varying}  # one string for each fact
        self.made = 0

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
        if parameters:  # only a value that may be a witness, or a counterexample, has a say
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
        return check_cost(amount, f"the cost of {action}")


def _objects(literal: Literal, binding: Binding) -> tuple[str, ...]:
    return tuple(map(binding.get, literal.terms, literal.terms))


def _all(parts: Iterable[Condition | None]) -> Condition | None:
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
    return (
        Condition(choices=(tuple(possible),)) if len(possible) > 1 else next(iter(possible), None)
    )
