"""Lines in which several features meet, against CPython: laziness, aliases, and users' operators.

In the files, ``;;`` parts statements, and the last one is an expression.
"""

import os
import random
import sys
from pathlib import Path

import idiom_names
import pytest
from differential import compare_lines

from stategraph.compiler.refusal import Refusal

pytestmark = pytest.mark.filterwarnings("ignore")

SHARE = min(int(os.environ.get("STATEGRAPH_FUZZ", "10")) / 10, 1)
VARIABLES = """
c = n - 2
t = (*t, n - 1, a % 2)
s = ''.join([*word, *'ab ,A'][:5])
l = list(t)
d = {'x': a, 'y': b, 'z': c}
e = {a % 3, b % 4, c % 2}
"""


def lines_of(name):
    lines = (Path(__file__).parent / "idioms" / name).read_text("utf-8").splitlines()
    return random.Random(sys.version_info.minor).sample(lines, int(len(lines) * SHARE))


def outcome(line):
    return compare_lines(VARIABLES + line.replace(";;", "\n"), vars(idiom_names))


@pytest.mark.parametrize("line", lines_of("compiled.txt"))
def test_it_compiles_to_what_cpython_does(line):
    found = outcome(line)
    assert not isinstance(found, Refusal), found


@pytest.mark.parametrize("line", lines_of("doubtful.txt"))
def test_it_is_refused_or_does_what_cpython_does(line):
    """Each of these is easy to get wrong. `outcome` asserts that what compiles is right."""
    found = outcome(line)
    assert not isinstance(found, Refusal) or "cannot be compiled" in str(found)
