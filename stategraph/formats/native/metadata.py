"""The version of a saved file, and what it keeps of the graph's provenance."""

from collections.abc import Iterable
from typing import Any, get_args

from stategraph.errors import FormatError
from stategraph.formats.file_graph import Data
from stategraph.formats.native.codec import Codec, Json
from stategraph.model.chance import Field, Outcome, Probability, as_probability, probability_of
from stategraph.model.costs import as_number, check_cost
from stategraph.model.rules import Label
from stategraph.model.text import brief
from stategraph.space.arrays import Arrays
from stategraph.space.decoder import Decoder
from stategraph.space.outcomes import adds_up
from stategraph.space.provenance import Provenance

VERSION = 3
"""Version 2 may have a list as its ``start``, and version 3 has the self-loops that were left out,
chance and negative costs.

A graph is written in the first version that holds all that is known about it.
"""
HAS_ITS_COSTS = (
    "a saved graph has its own costs. For others, load it and pass it to Problem.from_graph"
)
DAMAGED = "it is damaged"

_FLAGS = "has_goal", "goals_final", "universe_cut"
_FLAGS_OF_3 = ("self_loops_lost",)
_CHANCE = "chance", "chance_from_rules", "chance_fault"


def expect(condition: object, fault: str) -> None:
    """Refuse the file as damaged, unless the condition holds."""
    if not condition:
        raise FormatError(f"{DAMAGED}: {fault}")


def encode_labels(labels: Iterable[Label], codec: Codec) -> list[Json]:
    return [encode_label(label, codec) for label in labels]


def encode_label(label: Label, codec: Codec) -> list[Json]:
    """Its action, its cost, and any probability or rate."""
    odds = [codec.encode(label.probability)] if type(label) is Outcome else []
    return [label.action, codec.encode(label.cost), *odds]


def decode_labels(
    entries: list[list[Json]], codec: Codec, chance: Field | None = None
) -> list[Label]:
    return [decode_label(entry, codec, chance) for entry in entries]


def decode_label(entry: list[Json], codec: Codec, chance: Field | None) -> Label:
    expect(len(entry) == (3 if chance else 2), f"{brief(entry)} is not the label of a move")
    action, cost, *odds = map(codec.decode, entry)
    expect(type(action) is str, "an action is not text")
    label = Label(str(action), check_cost(cost, "a cost"))
    return Outcome(*label, checked_odds(odds[0], chance), chance) if chance else label


def checked_odds(value: object, chance: Field) -> Probability:
    """Whether they make a chain is another matter, since a file keeps those that do not."""
    number = as_number(value)
    if number is None:
        raise FormatError(f"{DAMAGED}: a {chance} is {brief(value)}")
    return number


def check_chance(arrays: Arrays) -> None:
    """Unless the file says that its probabilities make no chain, they must."""
    chance = arrays.provenance.chance
    if chance is None or arrays.provenance.chance_fault:
        return
    for place in arrays.used_labels:
        odds = probability_of(arrays.table[place])
        expect(as_probability(odds), f"a {chance} is {brief(odds)}")
    expect(chance == "rate" or adds_up(arrays), "the probabilities of a move do not add up to 1")


def encode_metadata(arrays: Arrays, starts: list[str] | list[int]) -> dict[str, Json]:
    """`starts` are as the file names them."""
    provenance = arrays.provenance
    version = 2 if len(starts) > 1 else 1
    flags: tuple[str, ...] = _FLAGS
    chance: dict[str, Json] = {}
    if provenance.chance or provenance.chance_fault:
        chance = {name: getattr(provenance, name) for name in _CHANCE}
    # An older version says of any explored graph that its self-loops are lost.
    implied = provenance.from_older_file()
    is_negative = arrays.has_negative_costs or provenance.least_cost < 0
    if arrays.left_out is not None or provenance != implied or chance or is_negative:
        version = 3
        flags = _FLAGS + _FLAGS_OF_3
    return {
        "version": version,
        "name": None if provenance.name is None else str(provenance.name),
        "engine": provenance.engine,
        "rules": provenance.rules,
        "least_cost": Codec().encode(provenance.least_cost),
        **{flag: bool(getattr(provenance, flag)) for flag in flags},
        **chance,
        "keyed": arrays.decoder.keyed,
        "start": starts if len(starts) > 1 else next(iter(starts), None),
    }


def named_starts(header: Data) -> list[Any]:
    """The starts as the file names them, each once. Their types are not yet checked."""
    start = header["start"]
    if start is None:
        return []
    return list(dict.fromkeys(start)) if type(start) is list else [start]


def decode_metadata(header: Data) -> tuple[Provenance, Decoder]:
    """The decoder lacks the states, which come later in the file."""
    version = header["version"]
    expect(type(version) is int and version > 0, f"its format version is {brief(version)}")
    if version > VERSION:
        raise FormatError(
            f"it is in format version {version}, and this stategraph reads up to version "
            f"{VERSION}; upgrade stategraph"
        )
    name = header["name"]
    engine = header["engine"]
    rules = header["rules"]
    chance = header.get("chance")
    chance_fault = header.get("chance_fault")
    names = _FLAGS if version < 3 else _FLAGS + _FLAGS_OF_3
    flags = {flag: header[flag] for flag in names}
    flags["chance_from_rules"] = header.get("chance_from_rules", False)
    expect(
        engine in (None, "python", "compiled")
        and chance in (None, *get_args(Field))
        and (chance_fault is None or type(chance_fault) is str)
        and (name is None or type(name) is str)
        and (rules is None or (type(rules) is list and all(type(rule) is str for rule in rules)))
        and all(type(value) is bool for value in [*flags.values(), header["keyed"]]),
        "its header holds a value of the wrong kind",
    )
    provenance = Provenance(
        name=name,
        engine=engine,
        rules=None if rules is None else tuple(rules),
        least_cost=check_cost(Codec().decode(header["least_cost"]), "its least cost"),
        chance=chance,
        chance_fault=chance_fault,
        **flags,
    )
    if version < 3:
        provenance = provenance.from_older_file()
    return provenance, Decoder(keyed=header["keyed"], copies=engine is not None)
