"""A `Packing` as plain data, for files that must outlast the compiler's classes.

The keys and tags here are part of the format of checkpoints. They stay when a class is renamed.
"""

from typing import Any, TypeAlias

import numpy as np

from stategraph.compiler.forms import (
    BitSet,
    Delimited,
    Either,
    Fixed,
    Form,
    Growing,
    Implied,
    Leaf,
    Limbs,
)
from stategraph.compiler.implied_key import implied_key
from stategraph.compiler.machine.layout import Layout
from stategraph.compiler.packing import Packing
from stategraph.compiler.recording.codes import Codes, is_internable
from stategraph.compiler.recording.values import Char, Foreign

Data: TypeAlias = dict[str, Any]
"""It holds builtin values, and the user's own values and classes."""

_NAMES = {Char: "character", float: "bits of a float"}
_KINDS: dict[object, type] = {name: kind for kind, name in _NAMES.items()} | {float: object}
"""In a file, the kind `float` stands for the code of one."""


class Incompatible(Exception):
    """This compiler would give rows another meaning than the one that described them."""


def describe(packing: Packing) -> Data:
    """The plain data for a packing."""
    return {
        "state": _describe_form(packing.form),
        "key": packing.key_form and _describe_form(packing.key_form),
        "exact": packing.exact,
        "codes": _describe_codes(packing.codes),
        "layout": describe_layout(packing.layout),
        "goals": packing.goals.tolist(),
    }


def rebuild(data: Data) -> Packing:
    """The packing that `describe` was given. It may raise `Incompatible`."""
    codes = _rebuild_codes(data["codes"])
    form = _rebuild_form(data["state"], codes)
    key_form = data["key"] and _rebuild_form(data["key"], codes)
    layout = rebuild_layout(data["layout"])
    goals = np.array(data["goals"], np.int64).reshape(len(data["goals"]), len(layout.places))
    return Packing(form, key_form, data["exact"], codes, layout, goals)


def describe_layout(layout: Layout) -> Data:
    return {
        "ranges": layout.ranges.tolist(),
        "compared": layout.compared,
        "families": layout.families,
        "places": layout.places.tolist(),
    }


def rebuild_layout(data: Data) -> Layout:
    layout = Layout(np.array(data["ranges"], np.int64), data["compared"], data["families"])
    if layout.places.tolist() != data["places"]:
        raise Incompatible("cells lie in other bits")
    return layout


def _describe_form(form: Form) -> Data:
    common = {"path": form.path, "class": form.cls}
    match form:
        case Leaf():
            kind = _NAMES.get(form.kind, form.kind)
            return common | {"form": "cell", "kind": kind, "boxed": form.boxed}
        case Fixed():
            parts = list(map(_describe_form, form.parts))
            return common | {
                "form": "fixed",
                "parts": parts,
                "names": form.names,
                "extra": form.extra,
            }
        case Growing():
            part = _describe_form(form.part)
            return common | {"form": "growing", "part": part, "room": form.room}
        case Delimited():
            part = _describe_form(form.part)
            return common | {"form": "delimited", "delimiter": form.delimiter, "part": part}
        case Implied():
            return common | {"form": "implied", "part": _describe_form(form.part)}
        case Either():
            return common | {"form": "either", "options": list(map(_describe_form, form.options))}
        case Limbs():
            return common | {"form": "large number"}
        case BitSet():
            return common | {"form": "set"}
    raise NotImplementedError(type(form))


def _rebuild_form(data: Data, codes: Codes) -> Form:
    common = data["path"], data["class"]
    match data["form"]:
        case "cell":
            kind: type = _KINDS.get(data["kind"]) or data["kind"]
            return Leaf(*common, kind, data["boxed"])
        case "fixed":
            parts = [_rebuild_form(part, codes) for part in data["parts"]]
            return Fixed(*common, parts, data["names"], data["extra"])
        case "growing":
            return Growing(*common, _rebuild_form(data["part"], codes), data["room"])
        case "delimited":
            return Delimited(*common, data["delimiter"], _rebuild_form(data["part"], codes))
        case "implied" if key := implied_key(data["class"]):
            return Implied(*common, key, _rebuild_form(data["part"], codes))
        case "either":
            return Either(*common, [_rebuild_form(option, codes) for option in data["options"]])
        case "large number":
            return Limbs(*common, codes)
        case "set":
            return BitSet(*common, codes)
    raise Incompatible(f"the form {data['form']!r} is unknown")


def _describe_codes(codes: Codes) -> Data:
    """The objects that are known by their identity are left behind. No row holds one."""
    values = {code: value for code, value in enumerate(codes.values) if not codes.is_foreign(code)}
    return {
        "count": len(codes.values),
        "values": values,
        "ambiguous": codes.ambiguous,
        "limbs": codes.limbs,
        "set words": codes.set_words,
        "members": codes.universe,
        "held": set(codes.stored_members),
    }


def _rebuild_codes(data: Data) -> Codes:
    """Codes are given in order, so giving them again in that order gives the same ones."""
    codes = Codes()
    codes.ambiguous = data["ambiguous"]
    codes.limbs = data["limbs"]
    codes.set_words = data["set words"]
    values = data["values"]
    for code in range(data["count"]):
        if code not in values:
            # Any object will do to use up the code.
            given = codes.encode(object(), Foreign)
        elif is_internable(values[code]):
            given = codes.encode(values[code], object)
        else:
            given = codes.classify(values[code])
        if given != code:
            raise Incompatible("two values have become one")
    for bit, member in enumerate(data["members"]):
        given = codes.bit_to_hold(member) if bit in data["held"] else codes.bit(member)
        if given != bit:
            raise Incompatible("two members of sets have become one")
    return codes
