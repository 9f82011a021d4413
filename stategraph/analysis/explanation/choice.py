"""Which of the facts that a table's rows share to tell, and in what order.

`early` is `None` for a whole space. For a truncated one, see `values.missing_values`.
"""

from collections.abc import Iterable
from itertools import chain, islice

from stategraph.analysis.explanation import groups, values
from stategraph.analysis.explanation.cells import Column, bits_of
from stategraph.analysis.explanation.parity import parities
from stategraph.analysis.explanation.sums import MODULI, weighted_sums


def against_goal(cells: list[Column], early: int | None) -> list[str]:
    """The best reason of each kind, the simplest kind first."""
    if early is not None and any(len(c.seen) == 1 and c.wanted != c.seen[0] for c in cells):
        return []  # the run has not come near enough to the goal to tell chance from law
    parts, tallies, conserved = _survey(cells)
    constant = [cell for cell in tallies if len(cell.seen) == 1]
    reasons = _first(values.missing_values(parts + constant, early))
    if changed := _first(groups.conserved_values(conserved)):
        return reasons + changed
    remainder = _first(values.remainders(parts + tallies))
    parity = _first(parities(conserved, parts))
    # A permutation's values are labels. If their order gives a reason, their sums are chance.
    moduli = (0,) if parity else (0, *MODULI)
    sums = (weighted_sums(some, (modulus,)) for modulus in moduli for some in (tallies, parts))
    deeper = remainder + _first(chain.from_iterable(sums)) + parity
    reasons += deeper or _first(weighted_sums(_bits(parts), (0, 2)))
    # That a count is never the goal's often says no more than that the goal is never reached.
    return reasons or _first(values.missing_values(tallies, early))


def in_common(cells: list[Column], early: int | None) -> list[str]:
    """With no goal state to tell which facts matter: a few of each kind."""
    parts, tallies, conserved = _survey(cells)
    outer = groups.outermost(conserved)
    permuted = {cell for group in outer for cell in group.cells}
    free = [cell for cell in parts if cell not in permuted]
    sizes = [cell for cell in tallies if cell.within]
    # The items of a collection of constant size add up to it. Leave one out, not to say so twice.
    last = {cell.within: cell for cell in free if len(cell.seen) > 1}
    implied = {last.get(size.within) for size in sizes if len(size.seen) == 1}
    summed = [cell for cell in free if cell not in implied]
    sums = chain(*(weighted_sums(some, (0, *MODULI)) for some in (sizes, summed)))
    return [
        *values.shared_values(free + tallies, complete=early is None),
        *_first(groups.confined_values(outer if early is None else []), 4),
        *_first(groups.conserved_values(outer), 3),
        *_first(values.remainders(free + tallies), 4),
        *(_first(sums, 4) or _first(weighted_sums(_bits(free), (0, 2)), 4)),
        *_first(parities(outer, parts), 2),
    ]


def _first(reasons: Iterable[str], count: int = 1) -> list[str]:
    return list(islice(reasons, count))


def _bits(cells: list[Column]) -> list[Column]:
    return [bit for cell in cells[:8] for bit in bits_of(cell)]


def _survey(cells: list[Column]) -> tuple[list[Column], list[Column], list[groups.Group]]:
    """The cells that are parts of the state, those that count, and the conserved groups."""
    found = groups.groups_of(cells)
    tallies = [*(cell for cell in cells if cell.tally), *groups.tallies(found)]
    return [c for c in cells if not c.tally], tallies, [g for g in found if g.conserved]
