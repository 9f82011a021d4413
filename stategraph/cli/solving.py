"""What ``solve`` prints."""

import json
from collections.abc import Iterable
from typing import Literal

import stategraph as sg
from stategraph.cli.messages import length_of, number_text, with_start
from stategraph.cli.models import Given
from stategraph.cli.running import Run
from stategraph.cli.status import DONE, OF_SEARCH
from stategraph.cli.streams import Say

_VERDICTS = {"unsolvable": "There is no solution.", "limit": "No solution was found."}


def by_strategy(run: Run, say: Say, strategy: str, as_json: bool, options: Given) -> int:
    arguments = run.search_arguments("--strategy", strategy, options)
    engine: Literal["auto", "python"] = "python" if run.engine == "python" else "auto"
    result = sg.search(run.model.problem, engine=engine, **arguments)
    why = sg.explain(run.model.problem) if result.status == "unsolvable" else None
    if as_json:
        work = {name: getattr(result, name) for name in ("expanded", "generated", "max_frontier")}
        say(json.dumps(_facts(result.status, result.solution, why) | work))
    else:
        say(result)
        if result.solution:
            say(with_start(result.solution))
        elif why:
            say(why)
    return OF_SEARCH[result.status]


def optimally(run: Run, say: Say, as_json: bool) -> int:
    result = run.solve()
    why = _why_none(run, result)
    if as_json:
        facts = _facts(result.status, result.solution, why)
        if result.lower_bound is not None:
            facts["lower_bound"] = sg.json_data(result.lower_bound)
        say(json.dumps(facts))
    elif result.solution:
        heading = "Optimal solution" if result.status == "solved" else "Solution"
        say(_listing(heading, result.solution))
    else:
        say(f"{_VERDICTS[result.status]} {why or ''}".rstrip())
    if result.status == "limit" and (result.solution or not as_json):
        raise at_limit(run.model.problem, result)
    return OF_SEARCH[result.status]


def _why_none(run: Run, result: sg.SearchResult) -> sg.Explanation | None:
    """Why no solution was found, unless finding that out would overrun a limit."""
    is_out_of_time = result.status == "limit" and run.max_seconds
    if result.solution or is_out_of_time:
        return None
    if result.graph is not None:
        return sg.explain(result.graph)
    if result.status == "unsolvable":  # proved without exploring
        return sg.explain(run.model.problem, run.max_states)
    return None


def at_limit(problem: sg.Problem, result: sg.SearchResult) -> sg.LimitError:
    question = "a better solution" if result.solution else "a solution"
    ways = "Raise or drop the limit"
    if problem.heuristic is not None:
        ways += ", trust the heuristic with --heuristic, or take any solution by --strategy greedy"
    elif callable(problem.goal):
        ways += ", or name the goal state with --goal, which may allow pattern databases"
    return sg.LimitError(
        f"whether there is {question} cannot be known within the limits. None costs less than "
        f"{number_text(result.lower_bound or 0)}. {ways}"
    )


def every_optimal(run: Run, say: Say, as_json: bool, distinct: bool) -> int:
    result = run.solve(keep_graph="always")
    if why := _why_none(run, result):
        return _say_none(why, say, as_json)
    if result.status == "limit":
        _say_all([result.solution] if result.solution else [], say, as_json, "limit")
        raise at_limit(run.model.problem, result)
    assert result.graph is not None
    _say_all(sg.solutions(result.graph, optimal=True, distinct=distinct), say, as_json)
    return DONE


def loop_free(run: Run, say: Say, as_json: bool, distinct: bool) -> int:
    graph = run.graph(final_goals=True)
    if not graph.goals:
        return _say_none(sg.explain(graph), say, as_json)
    _say_all(sg.solutions(graph, distinct=distinct), say, as_json)
    return DONE


def _say_none(why: sg.Explanation, say: Say, as_json: bool) -> int:
    status = "unsolvable" if why.proved else "limit"
    if as_json:
        say(json.dumps(_facts(status, None, why) | {"solutions": []}))
    else:
        say(f"{_VERDICTS[status]} {why}")
    return OF_SEARCH[status]


def _say_all(
    solutions: Iterable[sg.Solution], say: Say, as_json: bool, status: str = "solved"
) -> None:
    """Print solutions as they come, since there may be too many to keep."""
    gap = ""
    if not as_json:
        for number, solution in enumerate(solutions, 1):
            say(gap + _listing(f"Solution {number:,}", solution))
            gap = "\n"
        return
    say('{"solutions": [', end="")
    outcome = "limit"  # if the listing is cut short, the JSON is still closed, and says so
    try:
        for solution in solutions:
            say(gap + json.dumps(sg.json_data(solution)), end="")
            gap = ", "
        outcome = status
    finally:
        say(f'], "status": "{outcome}"}}')


def _listing(heading: str, solution: sg.Solution) -> str:
    size = f"{length_of(solution)}, cost {number_text(solution.cost)}"
    return f"{heading}: {size}.\n{with_start(solution)}"


def _facts(
    status: str, solution: sg.Solution | None, why: sg.Explanation | None
) -> dict[str, object]:
    facts = {"status": status, "solution": sg.json_data(solution)}
    if why:
        facts.update(reasons=why.reasons, proved=why.proved)
    return facts
