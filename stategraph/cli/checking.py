"""What ``check`` prints."""

import json
from collections.abc import Callable, Hashable, Iterator
from functools import partial
from typing import NamedTuple

import click

import stategraph as sg
from stategraph.cli.messages import length_of, with_start
from stategraph.cli.models import Model
from stategraph.cli.running import Run
from stategraph.cli.status import BROKEN, DONE, LIMIT
from stategraph.cli.streams import Say
from stategraph.options import command_line_message

EACH_ACTION = "actions"
"""The value of ``--fair`` when it is given none."""


class Properties(NamedTuple):
    """As they were typed."""

    always: tuple[str, ...]
    eventually: tuple[str, ...]
    leads_to: tuple[tuple[str, str], ...]
    no_dead_ends: bool
    no_deadlocks: bool


class _Property(NamedTuple):
    name: str
    find_counterexample: Callable[[], sg.Solution | None]
    ending: str
    """What to say of a counterexample that has no loop."""


class _Verdict(NamedTuple):
    property: str
    holds: bool | None
    """`None` if a limit left it unknown."""
    counterexample: sg.Solution | None = None
    why_unknown: str = ""


def check(
    run: Run, say: Say, typed: Properties, fair: str | None, as_json: bool, output: str | None
) -> int:
    if not any(typed):
        raise click.UsageError(
            "name a property with --always, --eventually, --leads-to, --no-deadlocks or "
            "--no-dead-ends"
        )
    if fair and not (typed.eventually or typed.leads_to):
        raise click.UsageError("--fair needs --eventually or --leads-to")
    verdicts = []
    with run.checker() as checker:
        # As a list, so that a mistyped property is refused before any is checked.
        for asked in list(_properties(run.model, checker, typed, fair)):
            verdicts.append(_verdict(asked))
            if not as_json:
                say(_as_text(verdicts[-1], asked.ending))
    if as_json:
        say(json.dumps({"properties": list(map(_as_data, verdicts))}))
    for verdict in verdicts:
        if verdict.counterexample:
            if output:
                sg.draw(verdict.counterexample, output, title=f"Fails: {verdict.property}")
            return BROKEN
    return DONE if all(verdict.holds for verdict in verdicts) else LIMIT


def _properties(
    model: Model, checker: sg.Checker, typed: Properties, typed_fair: str | None
) -> Iterator[_Property]:
    fair: bool | Callable[[str], Hashable] = bool(typed_fair)
    if typed_fair and typed_fair.lower() != EACH_ACTION:
        fair = model.function("--fair", typed_fair)
    in_runs = ", in fair runs" if fair else ""
    for text in typed.always:
        find = partial(checker.always, model.condition("--always", text))
        yield _Property(f"always {text}", find, "It is false there.")
    for text in typed.eventually:
        find = partial(checker.eventually, model.condition("--eventually", text), fair=fair)
        yield _Property(f"eventually {text}{in_runs}", find, "The run ends there.")
    for texts in typed.leads_to:
        cause, effect = (model.condition("--leads-to", text) for text in texts)
        find = partial(checker.leads_to, cause, effect, fair=fair)
        yield _Property(" leads to ".join(texts) + in_runs, find, "The run ends there.")
    if typed.no_dead_ends:
        yield _Property("no dead ends", checker.no_dead_ends, "That is a dead end.")
    if typed.no_deadlocks:
        yield _Property("no deadlocks", checker.no_deadlocks, "That is a deadlock.")


def _verdict(asked: _Property) -> _Verdict:
    try:
        counterexample = asked.find_counterexample()
    except sg.LimitError as error:
        if not error.path:
            return _Verdict(asked.name, None, why_unknown=command_line_message(error))
        counterexample = error.path  # it may not be the best, but it breaks the property
    return _Verdict(asked.name, counterexample is None, counterexample)


def _as_text(verdict: _Verdict, ending: str) -> str:
    name, holds, path, why_unknown = verdict
    if path is None:
        return f"holds    {name}" if holds else f"unknown  {name}: {why_unknown}"
    text = f"FAILS    {name} ({length_of(path)})\n{with_start(path)}"
    return f"{text}\n{ending}" if path.loop is None else text


def _as_data(verdict: _Verdict) -> dict[str, object]:
    path = sg.json_data(verdict.counterexample)
    return {"property": verdict.property, "holds": verdict.holds, "counterexample": path}
