"""Opens the graphs that version 0.1.0 pickled, by serving the names in them that have moved.

Those pickles also name these, which must stay where they are: ``FrozenDict`` and ``Record`` in
``model.freezing``; ``Move`` and ``Solution`` in ``model.solution``;
``Arrays``, ``Links``, ``ListedStates``, ``PackedStates``, ``Packing`` and ``Shape`` in ``space``;
and ``SearchTree`` and ``Pruned`` in ``traversal.tree``. They hold the attributes of these classes
by name, and the method ``Shape.thaw``.
"""

import dataclasses
import sys
from types import ModuleType
from typing import Any

from stategraph.formats.native.stand_ins import Member, _stand_in
from stategraph.model import runner
from stategraph.model.any_of import members_of
from stategraph.model.rules import Label
from stategraph.space import StateGraph, graph
from stategraph.space.arrays import Arrays
from stategraph.space.decoder import Decoder, Originals
from stategraph.space.provenance import Provenance


def _origin(*fields: Any) -> tuple[Provenance, Decoder]:
    """Stands in for the class ``Origin``, whose fields are now in these two."""
    _, name, engine, rules, has_goal, goals_final, universe_cut, keyed, least, thaw, _ = fields
    provenance = Provenance(name, engine, rules, has_goal, goals_final, universe_cut, least)
    return provenance.from_older_file(), Decoder(None, thaw, keyed, copies=engine is not None)


def _compact(arrays: Arrays, attributes: dict[str, object]) -> StateGraph:
    """Rebuilds a compact graph, whose arrays were unpickled with their old attributes."""
    provenance, decoder = vars(arrays)["provenance"]  # what `_origin` gave
    starts = list(members_of(vars(arrays)["starts"]))  # one number, or None
    arrays = dataclasses.replace(arrays, starts=starts, provenance=provenance, decoder=decoder)
    compact = StateGraph._from_arrays(arrays, compact=True)
    compact.graph.update(attributes)
    return compact


def serve_old_names() -> None:
    """Put the old names where pickle looks for them, in stand-ins for modules that are gone."""
    moved: dict[str, dict[str, object]] = {
        "stategraph.space.origin": {"Origin": _origin, "Originals": Originals},
        "stategraph.traversal.subjects": {"_itself": Originals()},
        "stategraph.formats.classes": {"Member": Member, "_stand_in": _stand_in},
        runner.__name__: {"Label": Label},
        graph.__name__: {"_compact": _compact},
    }
    for module, names in moved.items():
        vars(sys.modules.setdefault(module, ModuleType(module))).update(names)
