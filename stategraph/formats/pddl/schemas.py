"""A domain and a problem, checked and flattened. plado's own checks miss most faults."""

from collections.abc import Iterable, Iterator, Mapping
from itertools import count
from typing import NamedTuple

import networkx as nx
from plado import pddl

from stategraph.errors import FormatError
from stategraph.formats.pddl.formulas import (
    TRUE,
    Formula,
    Junction,
    Literal,
    Parameters,
    fact,
    literals,
    negated,
)
from stategraph.formats.pddl.parsing import DENIED, unsupported
from stategraph.model.costs import Cost
from stategraph.model.text import counted, nearest

COST = "total-cost"


class Increase(NamedTuple):
    amount: Cost | Literal
    """A number, or the call of a function."""


class Change(NamedTuple):
    """One atomic effect, for all values of its own parameters that meet its condition."""

    parameters: Parameters
    condition: Formula
    result: Literal | Increase


class Schema(NamedTuple):
    """An action, or the rule for a derived predicate."""

    name: str
    parameters: Parameters
    condition: Formula
    changes: tuple[Change, ...]


def _number(text: str) -> Cost:
    return int(text) if text.lstrip("-").isdigit() else float(text)


def _undeclared(what: str, name: str, known: Iterable[str], where: str) -> FormatError:
    return FormatError(f"the {what} {name} in {where} is not declared{nearest(name, known)}")


class Domain:
    """The types, predicates, actions and rules that all problems of a domain share."""

    def __init__(self, tree: pddl.Domain) -> None:
        self.name: str = tree.name
        self.variables = count()
        """Numbers the variables, so that no two have the same name."""
        self.types = nx.DiGraph((kind.name, kind.parent_type_name) for kind in tree.types)
        self.types.add_edges_from([(kind, "object") for kind in [*self.types, "object"]])
        self.argument_types = {
            predicate.name: [parameter.type_name for parameter in predicate.parameters]
            for predicate in tree.predicates
        }
        # The number of arguments of each predicate, and of each function
        self.predicates = {each.name: len(each.parameters) for each in tree.predicates} | {"=": 2}
        self.functions = {each.name: len(each.parameters) for each in tree.functions} | {COST: 0}
        self.constants = self.typed(tree.constants, ":constants")
        self.terms = {name: name for name, _ in self.constants}
        self.derived = {rule.predicate.name for rule in tree.derived_predicates}
        self.actions = list(map(self._action, tree.actions))
        results = (change.result for action in self.actions for change in action.changes)
        self.effects = [result for result in results if isinstance(result, Literal)]
        self.rules = list(map(self._rule, tree.derived_predicates))
        self.strata = self._strata()

    def typed(self, definitions: Iterable[pddl.ArgumentDefinition], where: str) -> Parameters:
        """Names with their types, which must have been declared."""
        found = tuple((item.name, item.type_name) for item in definitions)
        for _, kinds in found:
            for kind in kinds.split("|"):
                if kind not in self.types:
                    raise _undeclared("type", kind, self.types, where)
        return found

    def _action(self, action: pddl.Action) -> Schema:
        scope = Scope(self, f"the action {action.name}", self.terms)
        scope, parameters = scope.within(action.parameters)
        condition = TRUE if action.precondition is None else scope.formula(action.precondition)
        return Schema(action.name, parameters, condition, tuple(scope.changes(action.effect)))

    def _rule(self, rule: pddl.DerivedPredicate) -> Schema:
        name = rule.predicate.name
        scope = Scope(self, f"the rule for {name}", self.terms)
        scope, parameters = scope.within(rule.predicate.parameters)
        head = scope.literal(name, rule.predicate.parameters)
        return Schema(name, parameters, scope.formula(rule.condition), (Change((), TRUE, head),))

    def _strata(self) -> dict[str, int]:
        """An order of the derived predicates in which each is complete before it is negated."""
        uses = [(used, rule.name) for rule in self.rules for used in literals(rule.condition)]
        graph = nx.DiGraph((used.name, name) for used, name in uses if used.name in self.derived)
        graph.add_nodes_from(rule.name for rule in self.rules)
        components = nx.condensation(graph)
        order = {part: place for place, part in enumerate(nx.topological_sort(components))}
        strata = {name: order[components.graph["mapping"][name]] for name in graph}
        for used, name in uses:
            if not used.positive and strata.get(used.name) == strata[name]:
                raise FormatError(f"the derived predicate {name} depends on its own negation")
        return strata


class Scope:
    """Translates plado's trees where certain objects and variables are known."""

    def __init__(self, domain: Domain, where: str, terms: Mapping[str, str]) -> None:
        self.domain = domain
        self.where = where
        self.terms = terms

    def within(self, definitions: Iterable[pddl.ArgumentDefinition]) -> tuple["Scope", Parameters]:
        """The scope inside a quantifier. Its variables are renamed, so that each is unique."""
        typed = self.domain.typed(definitions, self.where)
        renamed = {name: f"{name}/{next(self.domain.variables)}" for name, _ in typed}
        if len(renamed) < len(typed):
            raise FormatError(f"two parameters in {self.where} have the same name")
        inner = Scope(self.domain, self.where, {**self.terms, **renamed})
        return inner, tuple((renamed[name], kind) for name, kind in typed)

    def literal(
        self, name: str, arguments: list[pddl.Argument], what: str = "predicate"
    ) -> Literal:
        known = self.domain.predicates if what == "predicate" else self.domain.functions
        names = [argument.name for argument in arguments]
        if name not in known:
            raise _undeclared(what, name, known, self.where)
        if len(names) != known[name]:
            raise FormatError(
                f"{fact(name, tuple(names))} in {self.where} should have "
                f"{counted(known[name], 'argument')}"
            )
        for term in names:
            if term not in self.terms:
                kind = "variable" if term[0] == "?" else "object"
                raise _undeclared(kind, term, self.terms, self.where)
        return Literal(name, tuple(map(self.terms.__getitem__, names)))

    def basic(self, atom: pddl.Atom) -> Literal:
        """An atom that is set or cleared, and so may not be derived."""
        if atom.name in self.domain.derived:
            raise FormatError(f"{self.where} sets {atom.name}, which is a derived predicate")
        return self.literal(atom.name, atom.arguments)

    def formula(self, tree: pddl.BooleanExpression) -> Formula:
        match tree:
            case pddl.Atom():
                return self.literal(tree.name, tree.arguments)
            case pddl.Negation():
                return negated(self.formula(tree.sub_formula))
            case pddl.Truth():
                return TRUE
            case pddl.Conjunction() | pddl.Disjunction():
                parts = tuple(map(self.formula, tree.sub_formulas))
                return Junction(isinstance(tree, pddl.Conjunction), parts)
            case pddl.Forall() | pddl.Exists():
                inner, parameters = self.within(tree.parameters)
                parts = (inner.formula(tree.sub_formula),)
                return Junction(isinstance(tree, pddl.Forall), parts, parameters)
        raise unsupported("numeric fluents", f"a comparison in {self.where}")

    def changes(
        self, tree: pddl.ActionEffect, parameters: Parameters = (), condition: Formula = TRUE
    ) -> Iterator[Change]:
        match tree:
            case pddl.AtomEffect():
                yield Change(parameters, condition, self.basic(tree))
            case pddl.NegativeEffect():
                yield Change(parameters, condition, self.basic(tree.atom)._replace(positive=False))
            case pddl.ConjunctiveEffect():
                for part in tree.effects:
                    yield from self.changes(part, parameters, condition)
            case pddl.ConditionalEffect():
                both = Junction(True, (condition, self.formula(tree.condition)))
                yield from self.changes(tree.effect, parameters, both)
            case pddl.UniversalEffect():
                inner, more = self.within(tree.parameters)
                yield from inner.changes(tree.effect, parameters + more, condition)
            case pddl.ProbabilisticEffect():
                raise unsupported("probabilistic effects", self.where)
            case pddl.IncreaseEffect() if tree.variable.name == COST:
                yield Change(parameters, condition, self._increase(tree.expression))
            case _:
                raise unsupported("numeric fluents", f"{self.where} changes {tree.variable.name}")

    def _increase(self, tree: pddl.NumericExpression) -> Increase:
        if isinstance(tree, pddl.NumericConstant):
            return Increase(_number(tree.value_str))
        if isinstance(tree, pddl.FunctionCall) and tree.name != COST:
            return Increase(self.literal(tree.name, tree.arguments, "function"))
        raise unsupported("costs that are arithmetic expressions", self.where)


class Instance:
    """A problem in its domain."""

    def __init__(self, domain: Domain, tree: pddl.Problem) -> None:
        if tree.domain_name != domain.name:
            raise FormatError(f"it is for the domain {tree.domain_name}, not {domain.name}")
        self.domain = domain
        self.name = str(tree.name)
        typed = domain.constants + domain.typed(tree.objects, ":objects")
        self.objects = list(dict(typed))
        self._kinds: dict[str, set[str]] = {name: set() for name in self.objects}
        above = {kind: nx.descendants(domain.types, kind) | {kind} for kind in domain.types}
        for name, kinds in typed:
            self._kinds[name].update(*(above[kind] for kind in kinds.split("|")))
        terms = {name: name for name in self.objects}
        self.goal = Scope(domain, ":goal", terms).formula(tree.goal)
        self.facts: list[Literal] = []
        self.values: Mapping[Literal, Cost] = self._initial(tree, Scope(domain, ":init", terms))
        self.priced = _minimizes_cost(tree.metric)
        for literal in [*self.facts, *literals(self.goal)]:
            self._check_typed(literal)

    def _check_typed(self, literal: Literal) -> None:
        """No action takes an object whose type was left out, so the task would seem unsolvable."""
        kinds = self.domain.argument_types.get(literal.name, [])
        for term, kind in zip(literal.terms, kinds, strict=False):
            if self._kinds.get(term) == {"object"} and "object" not in kind.split("|"):
                raise FormatError(
                    f"{term} has no type, but {literal.name} takes a {kind} in its place; "
                    f"declare it as {term} - {kind.split('|')[0]}"
                )

    def _initial(self, tree: pddl.Problem, scope: Scope) -> dict[Literal, Cost]:
        """Put the facts of ``:init`` in `facts`, and return its values of functions."""
        values: dict[Literal, Cost] = {}
        denied: list[Literal] = []
        for item in tree.initial:
            if isinstance(item, pddl.Atom):
                literal = scope.basic(pddl.Atom(item.name.removeprefix(DENIED), item.arguments))
                facts = denied if item.name.startswith(DENIED) else self.facts
                facts.append(literal)
                continue
            call = scope.literal(item.variable.name, item.variable.arguments, "function")
            value = _number(item.expression.value_str)
            if values.setdefault(call, value) != value:
                raise FormatError(f"{fact(*call[:2])} has two values in :init")
        # What :init leaves out is false, so denying a fact can only contradict it.
        true = {*self.facts, *(Literal("=", (name, name)) for name in self.objects)}
        for literal in denied:
            if literal in true:
                raise FormatError(f"{fact(*literal[:2])} is both true and false in :init")
        return values

    def members(self, kinds: str) -> list[str]:
        """The objects of a type, in the order of their declaration."""
        wanted = kinds.split("|")
        return [name for name in self.objects if self._kinds[name].intersection(wanted)]


def _minimizes_cost(metric: pddl.Metric | None) -> bool:
    if metric is None:
        return False
    if metric.direction != pddl.Metric.MINIMIZE or getattr(metric.expression, "name", "") != COST:
        raise unsupported("metrics other than minimize (total-cost)", ":metric")
    return True
