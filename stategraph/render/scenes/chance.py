"""Graphs whose moves are left to chance, and any graph that is drawn with values or a policy."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

import numpy as np

from stategraph.analysis.chance.expectation import Expectation, TimedActions
from stategraph.caching import cached_property
from stategraph.errors import RenderError, RenderOptionError, option
from stategraph.model.chance import choices_among, is_one, probability_of
from stategraph.model.costs import TOLERANCE, as_number
from stategraph.model.freezing import State
from stategraph.model.rules import Label, action_name
from stategraph.model.text import brief, counted
from stategraph.render.scenes.graphs import GOALS_ARE_FINAL, DrawnGraph
from stategraph.render.scenes.mappings import Lookup
from stategraph.render.scenes.options import MOVELESS_VIEWS, DrawOptions
from stategraph.render.scenes.scene import Choice, Scene
from stategraph.render.style.styles import NO_STYLE, Style
from stategraph.render.style.text import short_value
from stategraph.space.arrays import Arrays
from stategraph.space.links import Ints
from stategraph.space.outcomes import probabilities

_MOST_BOLD = 300  # moves; among more, the bold lines of a policy would hide the states


class DrawnChance(DrawnGraph):
    """Each outcome is one of the graph's moves. A state's *choices* are its moves as a user knows
    them, each with all its outcomes."""

    steps: int | None = None
    """How many are left for the values and the policy of a result, if they depend on that."""

    def __init__(
        self, arrays: Arrays, options: DrawOptions, *, has_actions: bool = True, remark: str = ""
    ) -> None:
        """The `remark` is a sentence for the caption."""
        # To stay where one is may be an outcome, or the policy's choice.
        super().__init__(arrays.with_self_loops(), options, directed=True, has_actions=has_actions)
        self._remark = remark
        if arrays.provenance.chance:
            self.move_noun = "transition"
        if options.policy and self.highlight.path:
            fault = " each mark moves; drop one"
            raise RenderOptionError(option("policy"), " and ", option("highlight"), fault)

    @property
    def _marks_solution_unasked(self) -> bool:
        return super()._marks_solution_unasked and not self.options.is_about_values

    def choices_at(self, number: int) -> dict[str, list[int]]:
        """For each action of a state, the numbers of its outcomes."""
        row = self.arrays.moves.row(number)
        choices = choices_among(list(map(self.label, row)))
        return {action: [row[place] for place in places] for action, places in choices.items()}

    def label(self, move: int) -> Label:
        return self.arrays.table[int(self.arrays.moves.labels[move])]

    def chosen(self, number: int) -> list[int]:
        """The outcomes of the policy's move from a state. Play stops at a goal."""
        arrays = self.arrays
        if self.options.policy is None or arrays.goal[number] or arrays.open[number]:
            return []
        choices = self.choices_at(number)
        given = self._asked(self.options.policy, number, "policy") if choices else None
        if given is None:
            return []
        if action_name(given) not in choices:
            raise RenderOptionError(
                option("policy"),
                f" gives the action {brief(given)} for {brief(self.node(number))}, whose actions "
                f"are {brief(list(choices))}",
            )
        return choices[action_name(given)]

    def _asked(self, function: Callable[[State], object], number: int, what: str) -> object:
        return self.arrays.decoder.caller.call(function, self.thawed(number), what)

    def scores(self, number: int) -> str:
        values = self.options.values
        value = as_number(self._asked(values, number, "values")) if values else None
        texts = super().scores(number), "" if value is None else short_value(value)
        return "\n".join(filter(None, texts))

    def summary(self) -> list[str]:
        sentences = super().summary()
        if self.options.values:  # for any result, play stops at a goal
            sentences = [each for each in sentences if each != GOALS_ARE_FINAL]
        if self.arrays.provenance.chance == "rate" and self.options.view != "grid":
            sentences.append("Each transition has a rate.")
        return [*sentences, self._remark] if self._remark else sentences

    def dressed(self, scene: Scene, numbers: Ints) -> Scene:
        moves = self.arrays.moves
        leaving = moves.rows(numbers)
        drawn = leaving[np.isin(moves.targets[leaving], numbers)]
        if field := self.arrays.provenance.chance:
            scene = replace(scene, chance=field, choices=partial(self._choices, numbers, drawn))
        if self.options.policy is None:
            return scene
        chosen = {move for number in numbers.tolist() for move in self.chosen(number)}
        if not self.has_decisions:  # to mark the policy would be to mark everything
            return scene
        theme = self.options.look
        width = 2 if len(drawn) <= _MOST_BOLD else None
        marked = Style(color=theme.path, text_color=theme.path_ink, width=width)
        styles = [marked if move in chosen else NO_STYLE for move in drawn.tolist()]
        return replace(scene, move_styles=styles, has_policy=True) if marked in styles else scene

    @cached_property
    def has_decisions(self) -> bool:
        arrays = self.arrays
        if arrays.provenance.chance == "rate":  # all the moves race
            return False
        # The probabilities of each choice add up to 1.
        totals = np.bincount(arrays.moves.sources, probabilities(arrays))
        return bool((totals > 1 + 2 * TOLERANCE).any())

    def _choices(self, numbers: Ints, drawn: Ints) -> list[Choice]:
        """Those of some states, whose `drawn` outcomes are the moves of a scene."""
        places = {move: place for place, move in enumerate(drawn.tolist())}
        is_race = self.arrays.provenance.chance == "rate"
        found = []
        for number in numbers.tolist():
            choices = self.choices_at(number)
            for outcomes in choices.values():
                shown = [move for move in outcomes if move in places]
                if not shown:
                    continue
                odds = [probability_of(self.label(move)) for move in shown]
                costs = {self.label(move).cost for move in outcomes}
                choice = Choice(
                    moves=[places[move] for move in shown],
                    probabilities=odds,
                    cost=costs.pop() if len(costs) == 1 else None,
                    is_decided=len(choices) > 1 and self.has_decisions,
                    is_certain=not is_race and len(outcomes) == 1 and is_one(odds[0]),
                )
                found.append(choice)
        return found


def drawn_result(result: Expectation, options: DrawOptions) -> DrawnChance:
    """The graph of an answer, with its values and its policy."""
    if result._arrays is None:
        raise RenderError(
            "a result that was pickled has lost its graph; "
            "use draw(problem, color=result.values, policy=result.policy)"
        )
    if options.policy is not None:
        raise RenderOptionError("a result is drawn with its own policy; drop ", option("policy"))
    values = Lookup(result.values)
    where = "at the start" if len(result._arrays.starts) == 1 else "on average over the starts"
    remark = f"The {values.__name__} is {short_value(result.value)} {where}"
    policy = result.policy
    if isinstance(policy, TimedActions):
        remark += f", with {counted(policy.steps, 'step')} left"
        policy = policy.with_steps_left(policy.steps) if policy.steps else {}
    options = replace(options, color=options.color or values, values=values)
    if options.view not in MOVELESS_VIEWS:
        options = replace(options, policy=Lookup(policy))
    drawn = DrawnChance(result._arrays, options, remark=f"{remark}.")
    if isinstance(result.policy, TimedActions):
        drawn.steps = result.policy.steps
    return drawn
