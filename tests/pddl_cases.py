"""Random planning tasks, and a naive reading of PDDL to compare with."""

import itertools

OBJECTS = {"k": "small", "a": "small", "b": "big", "c": "thing"}
TYPES = {
    "object": "kabc",
    "thing": "kabc",
    "small": "ka",
    "big": "b",
    "none": "",
    ("either", "small", "big"): "kab",
}
ARITY = {"p": 0, "q": 1, "r": 2, "s": 1, "t": 2}
CHANGING = ["p", "q", "r"]


def text(tree):
    return tree if isinstance(tree, str) else f"({' '.join(map(text, tree))})"


def typed(parameters):
    return tuple(word for name, kind in parameters for word in (name, "-", kind))


class RandomTask:
    def __init__(self, rng, depth=2, density=0.35):
        self.rng, self.arity, self.depth = rng, dict(ARITY), depth
        self.rules = []
        for name in ["d", "e"][: rng.randint(0, 2)]:
            body = self.formula(["?x"], 2)
            again = ("exists", (("?y", "thing"),), ("and", ("r", "?x", "?y"), (name, "?y")))
            self.rules.append((name, ("or", body, again) if rng.random() < 0.5 else body))
            self.arity[name] = 1
        self.actions = [self.action(f"act{n}") for n in range(3)]
        atoms = [(p, *o) for p, n in ARITY.items() for o in itertools.product(OBJECTS, repeat=n)]
        self.initial = frozenset(atom for atom in atoms if rng.random() < density)
        self.denied = [("not", x) for x in atoms if x not in self.initial and rng.random() < 0.2]
        self.goal = self.formula([], depth)

    def parameters(self, least):
        names = self.rng.sample(["?x", "?y", "?z"], self.rng.randint(least, 2))
        return tuple((name, self.rng.choice(list(TYPES))) for name in names)

    def atom(self, scope, names):
        name = self.rng.choice(names)
        return name, *self.rng.choices([*scope, *scope, "k"], k=self.arity.get(name, 2))

    def formula(self, scope, depth):
        kinds = ["atom", "atom", "and", "and", "or", "not", "imply", "exists", "forall"]
        kind = self.rng.choice(kinds) if depth else "atom"
        if kind == "atom":
            return self.atom(scope, [*self.arity, "="])
        if kind in ("exists", "forall"):
            parameters = self.parameters(1)
            return kind, parameters, self.formula([*scope, *dict(parameters)], depth - 1)
        count = {"not": 1, "imply": 2}.get(kind, self.rng.randint(0, 3))
        return kind, *(self.formula(scope, depth - 1) for _ in range(count))

    def effect(self, scope, depth):
        kind = self.rng.choice(["add", "add", "not", "cost", "when", "forall"][: 6 if depth else 4])
        if kind == "cost":
            return "increase", ("total-cost",), self.rng.choice("123")
        if kind == "when":
            return kind, self.formula(scope, 1), self.effect(scope, depth - 1)
        if kind == "forall":
            parameters = self.parameters(1)
            return kind, parameters, self.effect([*scope, *dict(parameters)], depth - 1)
        return self.atom(scope, CHANGING) if kind == "add" else (kind, self.atom(scope, CHANGING))

    def action(self, name):
        parameters = self.parameters(0)
        scope = list(dict(parameters))
        effect = ("and", *(self.effect(scope, 2) for _ in range(3)))
        return name, parameters, self.formula(scope, self.depth), effect

    def files(self):
        predicates = [(name, *["?a", "?b"][:arity]) for name, arity in self.arity.items()]
        domain = [
            *("define", ("domain", "random"), "(:types small big none - thing)"),
            *("(:constants k - small)", (":predicates", *predicates)),
            *((":derived", (name, "?x"), written(body)) for name, body in self.rules),
            *(
                (":action", n, ":parameters", typed(p), ":precondition", written(c), ":effect", e)
                for n, p, c, effect in self.actions
                for e in [written(effect)]
            ),
        ]
        problem = [
            *("define", ("problem", "one"), (":domain", "random")),
            (":objects", *typed(list(OBJECTS.items())[1:])),
            (":init", *self.denied[::2], *sorted(self.initial), *self.denied[1::2]),
            *((":goal", written(self.goal)), "(:metric minimize (total-cost))"),
        ]
        return text(domain), text(problem)

    def derived(self, state):
        for name, body in self.rules:
            for _ in OBJECTS:
                state = state | {(name, o) for o in OBJECTS if holds(body, state, {"?x": o})}
        return state

    def is_goal(self, state):
        return holds(self.goal, self.derived(state), {})

    def successors(self, state):
        facts = self.derived(state)
        for name, parameters, condition, effect in self.actions:
            for binding in bindings(parameters, {}):
                if holds(condition, facts, binding):
                    results = list(outcomes(effect, facts, binding))
                    deleted, added, costs = (
                        [value for kind, value in results if kind == wanted] for wanted in "-+$"
                    )
                    child = state.difference(deleted).union(added)
                    yield text((name, *binding.values())), child, sum(costs)


def written(tree):
    if isinstance(tree, str):
        return tree
    if tree[0] in ("exists", "forall"):
        return tree[0], typed(tree[1]), written(tree[2])
    return tuple(map(written, tree))


def bindings(parameters, outer):
    for objects in itertools.product(*(TYPES[kind] for _, kind in parameters)):
        yield outer | dict(zip(dict(parameters), objects, strict=True))


def ground(atom, binding):
    return tuple(binding.get(word, word) for word in atom)


def holds(formula, facts, binding):
    kind, *parts = formula
    if kind in ("exists", "forall"):
        values = [holds(parts[1], facts, inner) for inner in bindings(parts[0], binding)]
        return any(values) if kind == "exists" else all(values)
    if kind in ("and", "or", "not", "imply"):
        values = [holds(part, facts, binding) for part in parts]
        if kind in ("not", "imply"):
            values[0] = not values[0]
        return all(values) if kind == "and" else any(values)
    atom = ground(formula, binding)
    return atom[1] == atom[2] if kind == "=" else atom in facts


def outcomes(effect, facts, binding):
    kind, *parts = effect
    if kind == "and":
        for part in parts:
            yield from outcomes(part, facts, binding)
    elif kind == "forall":
        for inner in bindings(parts[0], binding):
            yield from outcomes(parts[1], facts, inner)
    elif kind == "when":
        if holds(parts[0], facts, binding):
            yield from outcomes(parts[1], facts, binding)
    elif kind == "increase":
        yield "$", int(parts[1])
    else:
        yield ("-", ground(parts[0], binding)) if kind == "not" else ("+", ground(effect, binding))
