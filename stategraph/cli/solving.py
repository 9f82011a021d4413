"""What ``solve`` prints."""

import json
import textwrap
from collections.abc import Iterable

import stategraph as sg
from stategraph.analysis.explanation import Explanation
from stategraph.analysis.json_data import json_data
from stategraph.cli.models import Given, Invocation
from stategraph.cli.status import DONE, OF_SEARCH
from stategraph.cli.streams import Say
from stategraph.model.costs import cost_text
from stategraph.model.text import counted
from stategraph.traversal.result import Status

_VERDICTS = {"unsolvable": "There is no solution.", "limit": "No solution was found."}


def by_strategy(model: Invocation, say: Say, strategy: str, as_json: bool, options: Given) -> int:
    chosen = model.strategy("strategy", strategy)
    result = sg.search(model.to_search(), chosen, **model.search_options(options))
    why = sg.explain(model.problem) if result.status == "unsolvable" else None
    if as_json:
        work = {name: getattr(result, name) for name in ("expanded", "generated", "max_frontier")}
        say(json.dumps(_facts(result.status, result.solution, why) | work))
    else:
        say(result)
        if result.solution or why:
            say(with_start(result.solution) if result.solution else why)
    return OF_SEARCH[result.status]


def optimally(model: Invocation, say: Say, as_json: bool) -> int:
    result = model.solved()
    why = None
    is_late = result.status == "limit" and model.max_seconds  # conjectures would take longer still
    if result.graph is not None and not (result.solution or is_late):
        why = sg.explain(result.graph)
    elif result.status == "unsolvable":
        why = sg.explain(model.problem, model.max_states)
    if as_json:
        bound = {} if result.lower_bound is None else {"lower_bound": json_data(result.lower_bound)}
        say(json.dumps(_facts(result.status, result.solution, why) | bound))
    elif result.solution:
        say(f"{'Optimal solution' if result else 'Solution'}: {_size(result.solution)}.")
        say(with_start(result.solution))
    else:
        say(f"{_VERDICTS[result.status]} {why or ''}".rstrip())
    if result.status == "limit" and (result.solution or not as_json):
        raise at_limit(model, result)
    return OF_SEARCH[result.status]


def at_limit(model: Invocation, result: sg.SearchResult) -> sg.LimitError:
    question = "a better solution" if result.solution else "a solution"
    ways = "Raise or drop the limit"
    if model.problem.heuristic is not None:
        ways += ", trust the heuristic with --heuristic, or take any solution by --strategy greedy"
    elif callable(model.problem.goal):
        ways += ", or name the goal state with --goal, which may allow pattern databases"
    return sg.LimitError(
        f"whether there is {question} cannot be known within the limits. None costs less than "
        f"{cost_text(result.lower_bound or 0)}. {ways}"
    )


def every_optimal(model: Invocation, say: Say, as_json: bool, distinct: bool) -> int:
    result = model.solved()
    if result.solution is None:
        if result.status == "limit" and model.max_seconds:  # conjectures would take longer still
            raise at_limit(model, result)
        if result.graph is None:
            return _none(sg.explain(model.problem, model.max_states), say, as_json)
        return _none(sg.explain(result.graph), say, as_json)
    if result.status == "limit":
        _list(say, [result.solution], as_json, "limit")
        raise at_limit(model, result)
    if result.graph is not None:
        _list(say, sg.solutions(result.graph, optimal=True, distinct=distinct), as_json, "solved")
        return DONE
    with model.run_options() as options:
        found = sg.solutions(model.problem, optimal=True, distinct=distinct, **options)
        _list(say, found, as_json, "solved")
    return DONE


def _none(why: Explanation, say: Say, as_json: bool) -> int:
    status: Status = "unsolvable" if why.proved else "limit"
    facts = _facts(status, None, why) | {"solutions": []}
    say(json.dumps(facts) if as_json else f"{_VERDICTS[status]} {why}")
    return OF_SEARCH[status]


def loop_free(model: Invocation, say: Say, as_json: bool, distinct: bool) -> int:
    graph = model.graph(final_goals=True)
    if not graph.goals:  # then only the reasons are printed
        return _none(sg.explain(graph), say, as_json)
    _list(say, sg.solutions(graph, distinct=distinct), as_json, "solved")
    return DONE


def _list(say: Say, solutions: Iterable[sg.Solution], as_json: bool, status: Status) -> None:
    """Print solutions as they come, since there may be too many to keep."""
    if not as_json:
        for number, solution in enumerate(solutions, 1):
            say("\n" * (number > 1) + f"Solution {number:,}: {_size(solution)}.")
            say(with_start(solution))
        return
    say('{"solutions": [', end="")
    outcome = "limit"
    try:
        for number, solution in enumerate(solutions):
            say(", " * (number > 0) + json.dumps(json_data(solution)), end="")
        outcome = status
    finally:
        say(f'], "status": "{outcome}"}}')


def _size(solution: sg.Solution) -> str:
    return f"{counted(len(solution), 'move')}, cost {cost_text(solution.cost)}"


def with_start(solution: sg.Solution) -> str:
    start = str(solution.show(solution.start))
    indent = " " * (len(str(len(solution))) + 4)  # as the boards under it have
    gap, start = ("\n", textwrap.indent(start, indent)) if "\n" in start else (" ", start)
    return f"Start:{gap}{start}\n{solution}"


def _facts(
    status: Status, solution: sg.Solution | None, why: Explanation | None
) -> dict[str, object]:
    facts: dict[str, object] = {"status": status, "solution": json_data(solution)}
    return facts | ({"reasons": why.reasons, "proved": why.proved} if why else {})
