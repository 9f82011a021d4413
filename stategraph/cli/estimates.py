"""What ``analyze`` prints about a heuristic."""

from collections.abc import Sequence

import stategraph as sg
from stategraph.analysis.heuristics import Drop, Overestimate
from stategraph.analysis.json_data import json_data

_MOST_LISTED = 20


def as_text(check: sg.HeuristicCheck) -> str:
    lines = [str(check)]
    kinds = {"Overestimates": check.overestimates, "Inconsistencies": check.inconsistencies}
    for name, faults in kinds.items():
        if len(faults) > 1:
            lines += ["", f"{name} ({len(faults):,}), the worst first:"]
            lines += [f"  {fault}" for fault in faults[:_MOST_LISTED]]
            lines += ["  ... --json lists them all"] * (len(faults) > _MOST_LISTED)
    return "\n".join(lines)


def as_data(check: sg.HeuristicCheck) -> dict[str, object]:
    return {
        "admissible": check.admissible,
        "consistent": check.consistent,
        "overestimates": _listed(check.overestimates),
        "inconsistencies": _listed(check.inconsistencies),
    }


def _listed(faults: Sequence[Drop | Overestimate]) -> list[object]:
    def facts(fault: Drop | Overestimate) -> dict[str, object]:
        if isinstance(fault, Overestimate):
            return fault._asdict()
        return {**fault.move._asdict(), "before": fault.before, "after": fault.after}

    return [json_data(facts(fault)) for fault in faults]
