"""Rules that are no functions of the state alone."""

import pytest
from both_engines import outcome

import stategraph as sg

pytestmark = pytest.mark.usefixtures("eager")


class Box:
    calls = 0


def asking(question):
    rules = {"turn": lambda s: (*s[1:-1], s[0], s[-1]), "ask": lambda s: (*s[:-1], question(s[0]))}
    return sg.Problem((0, 0, None, "a", 1, False), rules)


def impure_problems():
    log, memo, box = [], {}, Box()
    box.calls = count = 0

    def appends(cell):
        if cell == "a":
            log.append(cell)
        return len(log)

    def remembers(cell):
        return memo.setdefault(cell, len(memo))

    def counts(cell):
        box.calls += cell == 1
        return box.calls % 3

    def rebinds(cell):
        nonlocal count
        count += 1
        return count % 3

    def by_mutable_default(cell, seen=[]):  # noqa: B006
        seen.append(cell)
        return len(seen) % 3

    def toggles(cell):
        box.calls = 1 - box.calls
        return box.calls

    questions = appends, remembers, counts, rebinds, by_mutable_default, toggles
    return list(map(asking, questions)), log, memo


@pytest.mark.parametrize("which", range(6))
def test_a_rule_with_a_memory_is_called_just_as_python_would_call_it(which):
    runs = []
    for engine in ("auto", "python"):
        problems, log, memo = impure_problems()
        runs.append((outcome(problems[which], engine=engine, max_states=50), repr(log), repr(memo)))
    assert runs[0] == runs[1]
    assert "cannot be compiled" in outcome(impure_problems()[0][which], engine="compiled")


@pytest.mark.slow
def test_a_goal_may_change_what_the_rules_read_late_in_a_run():
    def problem():
        order = [0, 1]

        def goal(state):
            if sum(state) > 60:
                order.reverse()
            return False

        rules = [lambda s: (s[1], s[2], s[0]), lambda s: ((s[0] + 1 + order[0]) % 23, *s[1:])]
        return sg.Problem((0, 0, 0), rules, goal)

    assert outcome(problem()) == outcome(problem(), engine="python")
    assert "changes a list, which is not its own" in outcome(problem(), engine="compiled")


def test_a_universe_may_change_what_the_rules_read():
    def graph(engine):
        turn = 1

        def universe():
            nonlocal turn
            turn = 2
            yield (3, 4, 5)

        problem = sg.Problem((0, 1, 2), [lambda s: s[turn:] + s[:turn]])
        return outcome(problem, universe=universe(), engine=engine)

    assert graph("compiled") == graph("python")
