"""The tour runs from top to bottom in a real kernel."""

from pathlib import Path

import nbformat
import pytest
from nbclient import NotebookClient

pytestmark = pytest.mark.slow

TOUR = Path(__file__).parents[1] / "examples" / "tour.ipynb"


def test_the_tour_runs_and_shows_pictures_and_tables(tmp_path):
    notebook = nbformat.read(TOUR, as_version=4)
    nbformat.validate(notebook)
    NotebookClient(notebook, timeout=120, resources={"metadata": {"path": tmp_path}}).execute()
    outputs = [output for cell in notebook.cells for output in cell.get("outputs", [])]
    shown = [(kind, data) for output in outputs for kind, data in output.get("data", {}).items()]
    assert sum("<svg" in data for _, data in shown) >= 2
    assert sum(kind == "text/html" and "<table" in data for kind, data in shown) >= 3
    assert any(kind == "image/png" for kind, _ in shown)
