"""SNAKES's markings and inscriptions, for nets whose tokens are all black: they carry no data."""

from collections.abc import Iterable, Mapping
from xml.etree.ElementTree import Element

from stategraph.formats.foreign.pnml.firing import Arc
from stategraph.formats.foreign.pnml.labels import NUMBER, label, text_of, unread
from stategraph.model.text import brief

ARCS = "inhibitor", "test", "flush"
"""The inscriptions that make an arc special."""


def black_tokens(part: Element, form: Element) -> int:
    """The number of tokens in the whole of a marking or an inscription."""
    if form.tag == "flush":
        return 1
    if form.tag == "test":
        return _count(part, form)
    if form.tag == "inhibitor":
        if form.findtext("condition/expression", "True").strip() != "True":
            raise unread(part, "an inhibitor with a condition")
        return _count(part, form.iterfind("annotation/*")) if len(form) else 1
    return _count(part, [form])


def _count(part: Element, forms: Iterable[Element]) -> int:
    total = 0
    for form in forms:
        if form.tag in ("multiset", "multiarc"):
            total += _count(part, form)
        elif form.tag == "item" and NUMBER.fullmatch(times := label(form, "multiplicity")):
            total += int(times) * _count(part, form.iterfind("value"))
        elif _is_one_token(part, form):
            total += 1
        else:
            raise unread(part, f"coloured tokens or a formula ({_outline(form)})")
    return total


def _is_one_token(part: Element, form: Element) -> bool:
    if form.tag == "variable":
        return part.tag == "arc"
    return form.tag == "value" and [child.tag for child in form] == ["token"]


def _outline(form: Element) -> str:
    return "".join(f"<{element.tag}>" for element in [form, *form[:1]])


def check_variables(arcs: Mapping[Element, Arc]) -> None:
    """Among a transition's arcs, an output's variable is one token only if an input binds it."""
    uses = [(part, text_of(variable)) for part in arcs for variable in part.iter("variable")]
    bound = {name for part, name in uses if arcs[part].kind in ("input", "read")}
    for part, name in uses:
        if arcs[part].kind == "output" and name not in bound:
            raise unread(part, f"the variable {brief(name)} in place of a token")
