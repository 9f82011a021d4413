import math
import random
from decimal import Decimal

import pytest

from stategraph.model.costs import rounded


def test_sums_of_short_decimals_tie_at_every_scale():
    rng = random.Random(0)
    for exponent in range(-9, 7):
        for count in range(2, 30):
            parts = [Decimal(rng.randint(1, 999)).scaleb(exponent) for _ in range(count)]
            assert rounded(sum(map(float, parts))) == float(sum(parts))


@pytest.mark.parametrize("cost", [0.0, 1e-300, -0.3, 2.0**28, 1e300, math.inf])
def test_rounding_keeps_the_size_of_any_float(cost):
    assert rounded(cost) == pytest.approx(cost, rel=1e-12, abs=0)
