"""The version of a saved file, and what it keeps of the graph's provenance."""

from collections.abc import Iterable
from typing import Any

from stategraph.errors import FormatError
from stategraph.formats.file_graph import Data
from stategraph.formats.native.codec import Codec, Json
from stategraph.model.costs import check_cost
from stategraph.model.rules import Label
from stategraph.model.text import brief
from stategraph.space.arrays import Arrays
from stategraph.space.decoder import Decoder
from stategraph.space.provenance import Provenance

VERSION = 3
"""Version 2 may have a list as its ``start``, and version 3 has the self-loops that were left out.

A graph is written in the first version that holds all that is known about it.
"""
HAS_ITS_COSTS = (
    "a saved graph has its own costs. For others, load it and pass it to Problem.from_graph"
)
DAMAGED = "it is damaged"

_FLAGS = "has_goal", "goals_final", "universe_cut"
_FLAGS_OF_3 = ("self_loops_lost",)


def expect(condition: object, fault: str) -> None:
    """Refuse the file as damaged, unless the condition holds."""
    if not condition:
        raise FormatError(f"{DAMAGED}: {fault}")


def encode_labels(labels: Iterable[Label], codec: Codec) -> list[Json]:
    return [[action, codec.encode(cost)] for action, cost in labels]


def decode_labels(entries: list[tuple[str, Json]], codec: Codec) -> list[Label]:
    labels = [Label(action, check_cost(codec.decode(cost), "a cost")) for action, cost in entries]
    expect(all(type(label.action) is str for label in labels), "an action is not text")
    return labels


def encode_metadata(arrays: Arrays, starts: list[str] | list[int]) -> dict[str, Json]:
    """`starts` are as the file names them."""
    provenance = arrays.provenance
    version = 2 if len(starts) > 1 else 1
    flags: tuple[str, ...] = _FLAGS
    # An older version says of any explored graph that its self-loops are lost.
    implied = provenance.from_older_file()
    if arrays.left_out is not None or provenance != implied:
        version = 3
        flags = _FLAGS + _FLAGS_OF_3
    return {
        "version": version,
        "name": None if provenance.name is None else str(provenance.name),
        "engine": provenance.engine,
        "rules": provenance.rules,
        "least_cost": Codec().encode(provenance.least_cost),
        **{flag: bool(getattr(provenance, flag)) for flag in flags},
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
    names = _FLAGS if version < 3 else _FLAGS + _FLAGS_OF_3
    flags = {flag: header[flag] for flag in names}
    expect(
        engine in (None, "python", "compiled")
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
        **flags,
    )
    if version < 3:
        provenance = provenance.from_older_file()
    return provenance, Decoder(keyed=header["keyed"], copies=engine is not None)
