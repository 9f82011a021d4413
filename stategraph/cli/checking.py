"""What ``check`` prints."""

import json
from collections.abc import Callable, Iterator
from functools import partial
from typing import NamedTuple

import click

import stategraph as sg
from stategraph.analysis.checking import Checker
from stategraph.analysis.json_data import json_data
from stategraph.analysis.liveness import Fair
from stategraph.cli.messages import for_command_line
from stategraph.cli.models import Invocation
from stategraph.cli.solving import with_start
from stategraph.cli.status import BROKEN, DONE, LIMIT
from stategraph.cli.streams import Say
from stategraph.model.text import counted

EACH_ACTION = "actions"
"""The value of ``--fair`` when it is given none."""


class Properties(NamedTuple):
    """As they were typed."""

    always: tuple[str, ...]
    eventually: tuple[str, ...]
    leads_to: tuple[tuple[str, str], ...]
    no_dead_ends: bool
    no_deadlocks: bool
    fair: str | None


class _Property(NamedTuple):
    name: str
    refute: Callable[[], sg.Solution | None]
    ending: str
    """What to say of a counterexample that has no loop."""


class _Verdict(NamedTuple):
    holds: bool | None
    run: sg.Solution | None = None
    why_unknown: str | None = None


def check(model: Invocation, say: Say, typed: Properties, as_json: bool, output: str | None) -> int:
    if not any(typed[:-1]):
        raise click.UsageError(
            "name a property with --always, --eventually, --leads-to, --no-deadlocks or "
            "--no-dead-ends"
        )
    if typed.fair and not (typed.eventually or typed.leads_to):
        raise click.UsageError("--fair needs --eventually or --leads-to")
    verdicts: list[tuple[str, _Verdict]] = []
    with model.checker() as checker:
        for name, refute, ending in list(_properties(model, checker, typed)):
            verdicts.append((name, verdict := _verdict(refute)))
            if not as_json:
                say(_text(name, verdict, ending))
    if as_json:
        say(json.dumps({"properties": [_data(*each) for each in verdicts]}))
    broken = [(name, verdict.run) for name, verdict in verdicts if verdict.run]
    if broken and output:
        sg.draw(broken[0][1], output, title=f"Fails: {broken[0][0]}")
    return BROKEN if broken else DONE if all(v.holds for _, v in verdicts) else LIMIT


def _properties(model: Invocation, checker: Checker, typed: Properties) -> Iterator[_Property]:
    fair: Fair = bool(typed.fair)
    if typed.fair and (process := model.named("fair", typed.fair, [EACH_ACTION])) != EACH_ACTION:
        if not callable(process):
            raise click.UsageError(
                f"--fair {typed.fair} is no function from an action to its process"
            )
        fair = process
    fairly = ", in fair runs" * bool(fair)
    ends = "The run ends there."
    for text in typed.always:
        refute = partial(checker.always, model.condition("--always", text))
        yield _Property(f"always {text}", refute, "It is false there.")
    for text in typed.eventually:
        refute = partial(checker.eventually, model.condition("--eventually", text), fair=fair)
        yield _Property(f"eventually {text}{fairly}", refute, ends)
    for texts in typed.leads_to:
        cause, effect = (model.condition("--leads-to", text) for text in texts)
        refute = partial(checker.leads_to, cause, effect, fair=fair)
        yield _Property(" leads to ".join(texts) + fairly, refute, ends)
    if typed.no_dead_ends:
        yield _Property("no dead ends", checker.no_dead_ends, "That is a dead end.")
    if typed.no_deadlocks:
        yield _Property("no deadlocks", checker.no_deadlocks, "That is a deadlock.")


def _verdict(refute: Callable[[], sg.Solution | None]) -> _Verdict:
    try:
        run = refute()
    except sg.LimitError as error:  # a path that may not be the best still breaks the property
        return (
            _Verdict(False, error.path)
            if error.path
            else _Verdict(None, None, for_command_line(error))
        )
    return _Verdict(run is None, run)


def _text(name: str, verdict: _Verdict, ending: str) -> str:
    if verdict.run is None:
        return f"holds    {name}" if verdict.holds else f"unknown  {name}: {verdict.why_unknown}"
    lines = [f"FAILS    {name} ({counted(len(verdict.run), 'move')})", with_start(verdict.run)]
    return "\n".join(lines + [ending] * (verdict.run.loop is None))


def _data(name: str, verdict: _Verdict) -> dict[str, object]:
    return {"property": name, "holds": verdict.holds, "counterexample": json_data(verdict.run)}
