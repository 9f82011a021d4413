"""What ``solve`` prints."""

import json
import textwrap
from collections.abc import Iterable
from functools import partial

import stategraph as sg
from stategraph.analysis.explanation import Explanation, explain_arrays
from stategraph.analysis.json_data import json_data
from stategraph.cli.models import Given, Invocation
from stategraph.cli.status import DONE, LIMIT, OF_SEARCH, UNSOLVABLE
from stategraph.cli.streams import Say
from stategraph.engines.solutions import solution_of
from stategraph.engines.sources import to_arrays
from stategraph.model.costs import cost_text
from stategraph.model.text import counted
from stategraph.space.arrays import Arrays
from stategraph.space.optimal import Optimal
from stategraph.traversal.listing import first_orders
from stategraph.traversal.result import Status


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


def optimally(arrays: Arrays, say: Say, as_json: bool, every: bool, distinct: bool = False) -> int:
    arrays.need_goals()
    best = Optimal(arrays, arrays.goal)
    if not best.found:
        why = explain_arrays(arrays)
        status: Status = "unsolvable" if why.proved else "limit"
        facts = _facts(status, None, why) | ({"solutions": []} if every else {})
        verdict = "There is no solution." if why.proved else "No solution was found."
        say(json.dumps(facts) if as_json else f"{verdict} {why}")
        return UNSOLVABLE if why.proved else LIMIT
    sure = best.complete if every else best.certain
    found = map(partial(solution_of, arrays), best.paths(distinct=distinct))
    if every:
        _list(
            say, first_orders(found) if distinct else found, as_json, "solved" if sure else "limit"
        )
    elif as_json:
        say(json.dumps(_facts("solved" if sure else "limit", next(found), None)))
    else:
        solution = next(found)
        say(f"{'Optimal solution' if sure else 'Solution'}: {_size(solution)}.")
        say(with_start(solution))
    if not sure:
        rival = "more optimal solutions" if best.certain else "a better solution"
        raise arrays.unknown(f"whether there {'are' if best.certain else 'is'} {rival}")
    return DONE


def loop_free(model: Invocation, say: Say, as_json: bool, distinct: bool) -> int:
    graph = model.graph(final_goals=True)
    if not graph.goals:  # then only the reasons are printed
        return optimally(to_arrays(graph), say, as_json, every=True)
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
