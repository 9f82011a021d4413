import subprocess
import sys
from pathlib import Path

import pytest

pytestmark = pytest.mark.slow

EXAMPLES = Path(__file__).parents[1] / "examples"
BENCHMARKS = [p for p in sorted(EXAMPLES.glob("benchmarks/*.py")) if "__main__" in p.read_text()]
SHORTER = {"hardest_of_many": ["200"]}


def run(script, folder, *arguments):
    command = [sys.executable, script, *arguments]
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return done.stdout


@pytest.mark.parametrize("script", sorted(EXAMPLES.glob("*.py")), ids=lambda path: path.name)
def test_an_example_prints_or_draws_something(script, tmp_path):
    assert run(script, tmp_path, *SHORTER.get(script.stem, ())) or list(tmp_path.iterdir())


@pytest.mark.parametrize("script", BENCHMARKS, ids=lambda path: path.name)
def test_a_benchmark_runs_on_tiny_inputs(script, tmp_path):
    assert run(script, tmp_path, "--quick")
