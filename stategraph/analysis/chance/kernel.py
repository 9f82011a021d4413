"""The functions in `loops`, for Numba."""

from numba.extending import register_jitable

from stategraph.analysis.chance.loops import (
    HELPERS,
    LOOPS,
    Job,
    attract,
    bound,
    is_raised,
    iterate,
    measure,
    precondition,
)
from stategraph.compiler.machine.intrinsics import bytes_at, floats_at, ints_at, words_at

for _function in (*HELPERS, *LOOPS):
    register_jitable(forceinline=True, _nrt=False, error_model="numpy")(_function)


def kernel(address: int) -> int:
    """The words at this address are those of a `Job`'s arrays, and then a place in `LOOPS`."""
    at = words_at(address)
    job = Job(
        settings=words_at(at[0]),
        offsets=ints_at(at[1]),
        firsts=ints_at(at[2]),
        blocks=ints_at(at[3]),
        targets=ints_at(at[4]),
        owners=ints_at(at[5]),
        needed=ints_at(at[6]),
        depths=ints_at(at[7]),
        queue=ints_at(at[8]),
        policy=ints_at(at[9]),
        untouched=bytes_at(at[10]),
        probabilities=floats_at(at[11]),
        rewards=floats_at(at[12]),
        values=floats_at(at[13]),
        changes=floats_at(at[14]),
        gaps=floats_at(at[15]),
        sizes=floats_at(at[16]),
    )
    loop = at[17]
    if loop == 0:
        return measure(job)
    if loop == 1:
        return iterate(job)
    if loop == 2:
        return bound(job)
    if loop == 3:
        return is_raised(job)
    if loop == 4:
        return attract(job)
    return precondition(job)
