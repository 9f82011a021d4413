"""Whether a net's timing and priorities leave its firings as they would be without them.

They do if every transition that is enabled may be the next to fire. That holds if all are
immediate and of one priority, or if all wait for a random time that may be as short as you like.
"""

import re
from collections.abc import Iterable
from xml.etree.ElementTree import Element

from stategraph.errors import FormatError
from stategraph.formats.foreign.pnml.labels import called, label, text_of, unread
from stategraph.model.text import brief

PROM = "StochasticPetriNet"
"""The tool under whose name ProM and pm4py write a transition's timing."""

_POSITIVE = re.compile(r"(?=[0.]*[1-9])[0-9.]+([eE][+-]?[0-9]+)?")
_FROM_ZERO = re.compile(r"0(\.0*)?;")


def check_timed_alike(net: Element, transitions: Iterable[Element]) -> None:
    rates = {rate.get("id"): rate.get("expression") for rate in net.iterfind("definition")}
    timings = {_timing(transition, rates): transition for transition in transitions}
    if len(timings) > 1:
        first, second, *_ = (f"{called(each)} is {timing}" for timing, each in timings.items())
        raise FormatError(
            f"{first} and {second}, so one can keep the other from firing; priorities are not "
            "read, and timings only if all transitions are timed alike"
        )


def _timing(transition: Element, rates: dict[str | None, str | None]) -> str:
    """PIPE gives a transition labels, and ProM and pm4py give it properties."""
    proms = [own for own in transition.findall("toolspecific") if own.get("tool") == PROM]
    properties = {each.get("key"): text_of(each) for own in proms for each in own}
    # At a rate of 0 it never fires, and a formula may come to 0 in some marking.
    rate = label(transition, "rate") or properties.get("weight") or "1"
    if not _POSITIVE.fullmatch(rates.get(rate) or rate):
        raise unread(transition, f"the rate {brief(rate)} in place of a positive number")

    distribution = properties.get("distributionType", "IMMEDIATE")
    parameters = properties.get("distributionParameters", "")
    is_timed = label(transition, "timed").lower() not in ("", "false", "0")
    if is_timed or distribution == "EXPONENTIAL":
        return "timed"  # priorities are only among immediate transitions
    if distribution == "UNIFORM" and _FROM_ZERO.match(parameters):
        return "timed"
    if distribution != "IMMEDIATE":
        raise unread(transition, f"a timing (the distribution {brief(distribution)})")
    priority = label(transition, "priority") or properties.get("priority") or "1"
    return "immediate" if priority == "1" else f"immediate with the priority {brief(priority)}"
