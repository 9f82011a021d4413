"""What ``chance`` prints."""

import json
from collections.abc import Iterable, Mapping
from fractions import Fraction
from itertools import islice
from typing import Literal, get_args

import click

import stategraph as sg
from stategraph.cli.arguments import only, refuse
from stategraph.cli.messages import number_text
from stategraph.cli.models import Given, Model
from stategraph.cli.running import Run
from stategraph.cli.streams import Say

Values = Literal["probability", "cost", "reward"]
QuestionName = Literal[Values, "distribution", "long-run"]
PolicyName = Literal["best", "worst", "random"]

_MOST_ROWS = 20
_HEADINGS = {
    "probability": "Probability of a goal",
    "cost": "Expected cost",
    "reward": "Expected reward",
}
_OPTIONS = {
    "probability": ("steps",),
    "cost": ("steps", "discount"),
    "reward": ("steps", "discount"),
    "distribution": ("steps", "time"),
    "long-run": (),
}
"""Those that only some questions take."""


def discount(text: str) -> Fraction:
    """It is read exactly, so that 0.9 and 9/10 both go with ``--exact``."""
    try:
        return Fraction(text)
    except (ValueError, ZeroDivisionError):
        raise click.BadParameter(f"{text!r} is no number such as 0.9 or 9/10") from None


def policy_of(model: Model, options: Given) -> Given:
    if "policy" not in options:
        return {}
    return {"policy": model.named("--policy", options["policy"], get_args(PolicyName))}


def expectation(run: Run, question: Values, options: Given) -> sg.Expectation:
    keywords = only(options, "steps", "discount", "exact") | policy_of(run.model, options)
    if question == "probability":
        return sg.reach_probability(run.played(), **keywords)
    ask = sg.expected_cost if question == "cost" else sg.expected_reward
    return ask(run.played(), **keywords)


def answer(run: Run, say: Say, question: QuestionName, options: Given) -> None:
    """`options` are those that were used."""
    misplaced = {"steps", "discount", "time"}.difference(_OPTIONS[question])
    refuse(only(options, *sorted(misplaced)), f"does not go with {question}")
    if run.model.heuristic:
        raise click.UsageError("chance uses no heuristic; drop --heuristic")
    keywords = only(options, "steps", "time", "exact") | policy_of(run.model, options)
    if question == "distribution":
        _say_shares(sg.distribution(run.played(), **keywords), say, options)
    elif question == "long-run":
        _say_shares(sg.long_run(run.played(), **keywords), say, options)
    else:
        _say_expectation(_HEADINGS[question], expectation(run, question, options), say, options)


def _say_expectation(heading: str, found: sg.Expectation, say: Say, options: Given) -> None:
    def action(state: object) -> str | None:
        return found.policy.get((state, options["steps"]) if "steps" in options else state)

    rows = ((state, value, action(state)) for state, value in found.values.items())
    if "as_json" in options:
        states = [dict(zip(("state", "value", "action"), row, strict=True)) for row in rows]
        say(
            json.dumps(sg.json_data({"value": found.value, "error": found.error, "states": states}))
        )
        return
    within = f" (to within {found.error:.1g})" if found.error else ""
    say(f"{heading}: {number_text(found.value)}{within}\n")
    cells = ((str(state), number_text(value), name or "") for state, value, name in rows)
    _say_table(("state", "value", "action"), cells, len(found.values), say, options)


def _say_shares(shares: Mapping[object, Fraction | float], say: Say, options: Given) -> None:
    rows = sorted(shares.items(), key=lambda row: -row[1])
    if "as_json" in options:
        states = [{"state": state, "probability": share} for state, share in rows]
        say(json.dumps(sg.json_data({"states": states})))
        return
    cells = ((str(state), number_text(share)) for state, share in rows)
    _say_table(("state", "probability"), cells, len(rows), say, options)


def _say_table(
    headings: tuple[str, ...], rows: Iterable[tuple[str, ...]], count: int, say: Say, options: Given
) -> None:
    shown = [headings, *islice(rows, None if "every" in options else _MOST_ROWS)]
    widths = [max(map(len, column)) for column in zip(*shown, strict=True)]
    for row in shown:
        say("  ".join(map(str.ljust, row, widths)).rstrip())
    if count >= len(shown):
        say(f"... and {count - len(shown) + 1:,} more, which --all lists")
