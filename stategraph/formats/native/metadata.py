"""The version of a saved file, and what it keeps of the graph's provenance."""

from stategraph.errors import FormatError
from stategraph.formats.file_graph import Data
from stategraph.formats.native.codec import Codec, Json
from stategraph.model.costs import check_cost
from stategraph.model.text import brief
from stategraph.space.arrays import Arrays
from stategraph.space.decoder import Decoder
from stategraph.space.provenance import Provenance

VERSION = 2
"""Version 2 has a list as its ``start``. Other graphs are written in version 1."""
DAMAGED = "it is damaged"

_FLAGS = "has_goal", "goals_final", "universe_cut"


def expect(condition: object, fault: str) -> None:
    if not condition:
        raise FormatError(f"{DAMAGED}: {fault}")


def encode_metadata(arrays: Arrays, starts: list[str] | list[int]) -> dict[str, Json]:
    """`starts` are as the file names them."""
    provenance = arrays.provenance
    return {
        "version": VERSION if len(starts) > 1 else 1,
        "name": None if provenance.name is None else str(provenance.name),
        "engine": provenance.engine,
        "rules": provenance.rules,
        "least_cost": Codec().encode(provenance.least_cost),
        **{flag: bool(getattr(provenance, flag)) for flag in _FLAGS},
        "keyed": arrays.decoder.keyed,
        "start": starts if len(starts) > 1 else next(iter(starts), None),
    }


def named_starts(header: Data) -> Data:
    """Each once, as keys."""
    start = header["start"]
    return dict.fromkeys(start if type(start) is list else [] if start is None else [start])


def decode_metadata(header: Data) -> tuple[Provenance, Decoder]:
    """The decoder lacks the states, which come later in the file."""
    version = header["version"]
    expect(type(version) is int and version > 0, f"its format version is {brief(version)}")
    if version > VERSION:
        raise FormatError(
            f"it is in format version {version}, and this stategraph reads up to version "
            f"{VERSION}; upgrade stategraph"
        )
    name, engine, rules = header["name"], header["engine"], header["rules"]
    flags = {flag: header[flag] for flag in _FLAGS}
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
    return provenance, Decoder(keyed=header["keyed"], copies=engine is not None)
