"""The kernel that fills a pattern database, by Dijkstra's algorithm backward from the goals.

The table is its own priority queue: it is scanned for the entries of one distance after another. A
move that costs nothing may give that distance to an entry which the scan has passed. Only such
entries go on a stack.
"""

from stategraph.compiler.machine.intrinsics import (
    Record,
    bytes_at,
    inlined,
    ints_at,
    record_at,
    words_at,
)
from stategraph.permutations import ranking, shared

filling_at = record_at(shared.Filling)
rank = inlined(ranking.rank)
unrank = inlined(ranking.unrank)

_LOW_BITS = 0x0101010101010101
_HIGH_BITS = (_LOW_BITS << 7) - (1 << 64)  # as a signed word


@inlined
def _next_entry(job: Record) -> int:
    """The next entry that has the present distance; or a number past the end."""
    table = bytes_at(job.table)
    words = words_at(job.table)
    entry: int = job.cursor
    distance = job.distance
    size = job.size
    while entry < size and table[entry] != distance:
        entry += 1
        while entry & 7 == 0 and entry < size:  # skip whole words
            differences = words[entry >> 3] ^ (distance * _LOW_BITS)
            has_zero_byte = (differences - _LOW_BITS) & ~differences & _HIGH_BITS
            if has_zero_byte:
                break
            entry += 8
    return entry


def kernel(address: int) -> int:
    """Go on with the `Filling` at this address, for as many moves as its fuel."""
    job = filling_at(address)
    table = bytes_at(job.table)
    offsets = words_at(job.offsets)
    moves = words_at(job.moves)
    stack = ints_at(job.stack)
    where = bytes_at(job.scratch)
    before = bytes_at(job.scratch + 256)
    pieces = job.pieces
    places = job.places
    abstract_states = job.abstract_states
    where_rank = -1
    fuel = job.fuel
    while fuel > 0:
        if job.top:
            job.top -= 1
            entry = stack[job.top]
        else:
            entry = _next_entry(job)
            job.cursor = entry + 1
            if entry >= job.size:
                if job.distance >= job.farthest:
                    return shared.FINISHED
                job.distance += 1
                job.cursor = 0
                fuel -= job.size // 64  # for the scan
                continue
        # Neighbouring entries have the same rank, so `where` often serves again.
        if not 0 <= entry - where_rank * abstract_states < abstract_states:
            where_rank = entry // abstract_states
            unrank(where_rank, where, pieces, places)
        abstract_state = entry - where_rank * abstract_states
        distance = job.distance
        for move in range(offsets[abstract_state], offsets[abstract_state + 1]):
            inverse = bytes_at(job.inverses + 256 * move)
            paying_place = moves[3 * move + 2]
            has_moved = False
            pays = paying_place == shared.ANYONE
            for piece in range(pieces):
                before[piece] = inverse[where[piece]]
                has_moved |= before[piece] != where[piece]
                pays |= where[piece] == paying_place
            source_rank = rank(before, pieces, places) if has_moved else where_rank
            source = source_rank * abstract_states + moves[3 * move]
            source_distance = min(distance + moves[3 * move + 1] * pays, shared.FAR)
            if source_distance < table[source]:
                table[source] = source_distance
                job.farthest = max(job.farthest, source_distance)
                if source_distance == distance and source < job.cursor:
                    stack[job.top] = source
                    job.top += 1
            fuel -= 1
    return shared.PAUSED
