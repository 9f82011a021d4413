"""The version of a saved file, and what it keeps of the graph's provenance."""

import json
from collections.abc import Hashable, Iterator
from contextlib import suppress
from typing import Any

from stategraph.errors import FormatError, ModelError
from stategraph.formats.classes import Classes
from stategraph.formats.values import Codec
from stategraph.model.costs import check_cost
from stategraph.model.freezing import State, freeze, is_plain
from stategraph.model.text import brief
from stategraph.space.arrays import Arrays
from stategraph.space.decoder import Decoder, Originals
from stategraph.space.provenance import Provenance
from stategraph.space.states import ListedStates

VERSION = 1
DAMAGED = "it is damaged"

_FLAGS = "has_goal", "goals_final", "universe_cut"


def expect(condition: object, fault: str) -> None:
    if not condition:
        raise FormatError(f"{DAMAGED}: {fault}")


def parse_json(text: str | bytes) -> Any:
    try:
        return json.loads(text)
    except json.JSONDecodeError as error:
        cut = error.pos >= len(error.doc.rstrip()) or error.msg.startswith("Unterminated")
        fault = "it is cut off" if cut else "it is not JSON"
        raise FormatError(f"{fault}: {error}") from None
    except ValueError as error:
        raise FormatError(f"it is not JSON: {error}") from None


def write_header(arrays: Arrays) -> dict[str, Any]:
    provenance = arrays.provenance
    return (
        {
            "version": VERSION,
            "name": None if provenance.name is None else str(provenance.name),
            "engine": provenance.engine,
            "rules": provenance.rules,
            "least_cost": Codec().encode(provenance.least_cost),
        }
        | {flag: bool(getattr(provenance, flag)) for flag in _FLAGS}
        | {"keyed": arrays.decoder.keyed}
    )


def read_header(header: Any) -> tuple[Provenance, Decoder]:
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


def encoded_states(arrays: Arrays) -> Iterator[dict[str, Any]]:
    """Each node as ``state`` and, where the user's own state differs from it, ``original``."""
    frozen, mutable = Codec(frozen=True), Codec()
    for node in arrays.states:
        entry = {"state": frozen.encode(node)}
        own = arrays.decoder.thaw(node)
        if own is not node and not (type(own) is type(node) and is_plain(own) and own == node):
            with suppress(FormatError):  # such as a defaultdict: its twin holds all the data
                entry["original"] = mutable.encode(own)
        yield entry


def decode_states(
    entries: list[dict[str, Any]], classes: Classes, decoder: Decoder
) -> tuple[ListedStates, Originals]:
    """The reverse of `encoded_states`."""
    frozen, mutable = Codec(classes, frozen=True), Codec(classes)
    nodes = [frozen.decode(entry["state"]) for entry in entries]
    own = {n: mutable.decode(e["original"]) for n, e in enumerate(entries) if "original" in e}
    return listed_states(nodes, own, real=not classes.stood_in, keyed=decoder.keyed)


def listed_states(
    nodes: list[Hashable], own: dict[int, State], *, real: bool = True, keyed: bool = False
) -> tuple[ListedStates, Originals]:
    """The nodes of a file, and by number the user's own states, which are `real` or stand-ins.

    A class's equality is not in the file, and may have changed since. So a real state's twin is
    made anew, unless that would merge nodes that the file tells apart.
    """
    if not keyed and own:
        twins = nodes.copy()
        for number, state in own.items():
            with suppress(ModelError):
                twins[number] = freeze(state)
        if not real:  # a stand-in is no twin of another stand-in
            own = {n: state for n, state in own.items() if twins[n] == nodes[n]}
        elif len(set(twins)) == len(twins):
            nodes = twins
    numbers = dict(zip(nodes, range(len(nodes)), strict=True))
    expect(len(numbers) == len(nodes) and None not in numbers, "a state is null, or there twice")
    return ListedStates(nodes, numbers), Originals((nodes[n], state) for n, state in own.items())
