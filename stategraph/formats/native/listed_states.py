"""States one by one, each as its node and, where that differs, as the user's own value."""

from collections.abc import Hashable, Iterator
from contextlib import suppress

from stategraph.errors import FormatError, ModelError
from stategraph.formats.native.codec import Codec, Json
from stategraph.formats.native.metadata import expect
from stategraph.formats.native.stand_ins import ClassResolver
from stategraph.model.freezing import State, freeze, is_immutable
from stategraph.space.arrays import Arrays
from stategraph.space.decoder import Decoder, Originals
from stategraph.space.states import ListedStates


def encoded_states(arrays: Arrays) -> Iterator[dict[str, Json]]:
    """Each node as ``state`` and, where the user's own state differs from it, ``original``."""
    frozen = Codec(frozen=True)
    mutable = Codec()
    for node in arrays.states:
        entry = {"state": frozen.encode(node)}
        own = arrays.decoder.thaw(node)
        if own is not node and not (type(own) is type(node) and is_immutable(own) and own == node):
            with suppress(FormatError):  # such as a defaultdict: its node holds all the data
                entry["original"] = mutable.encode(own)
        yield entry


def decode_states(
    entries: list[dict[str, Json]], classes: ClassResolver, decoder: Decoder
) -> tuple[ListedStates, Originals]:
    """The reverse of `encoded_states`."""
    frozen = Codec(classes, frozen=True)
    mutable = Codec(classes)
    nodes = [frozen.decode(entry["state"]) for entry in entries]
    own = {
        number: mutable.decode(entry["original"])
        for number, entry in enumerate(entries)
        if "original" in entry
    }
    return listed_states(nodes, own, real=not classes.stood_in, keyed=decoder.keyed)


def listed_states(
    nodes: list[Hashable], own: dict[int, State], *, real: bool = True, keyed: bool = False
) -> tuple[ListedStates, Originals]:
    """The nodes of a file, and by number the user's own states, which are `real` or stand-ins.

    A class's equality is not in the file, and may have changed since. So a real state is frozen
    anew, unless that would merge nodes that the file tells apart.
    """
    if not keyed and own:
        refrozen = nodes.copy()
        for number, state in own.items():
            with suppress(ModelError):
                refrozen[number] = freeze(state)
        if not real:  # a stand-in is kept only if it still leads to its node
            own = {number: own[number] for number in own if refrozen[number] == nodes[number]}
        elif len(set(refrozen)) == len(refrozen):
            nodes = refrozen
    numbers = dict(zip(nodes, range(len(nodes)), strict=True))
    expect(len(numbers) == len(nodes) and None not in numbers, "a state is null, or there twice")
    originals = Originals((nodes[number], state) for number, state in own.items())
    return ListedStates(nodes, numbers), originals
