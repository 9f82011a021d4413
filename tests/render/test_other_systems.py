"""What Graphviz is given on Windows and macOS, as far as Linux can show it."""

import ctypes
import subprocess
import sys
from pathlib import Path
from types import SimpleNamespace
from unittest import mock
from xml.etree import ElementTree

import pytest

import stategraph as sg
from stategraph.render.style.fonts import MONO, SANS, font_folder
from stategraph.render.writers.dot import graphviz, worker


def pretend(platform, monkeypatch):
    monkeypatch.setattr(
        graphviz, "sys", SimpleNamespace(platform=platform, executable=sys.executable)
    )


def test_on_windows_pango_is_sent_to_fontconfig(tmp_path, monkeypatch):
    pretend("win32", monkeypatch)
    variables = graphviz._configure_fonts(tmp_path / "fonts.conf")
    assert variables["PANGOCAIRO_BACKEND"] == "fontconfig"
    folders = [each.text for each in ElementTree.parse(variables["FONTCONFIG_FILE"]).iter("dir")]
    assert folders == ["WINDOWSFONTDIR", "WINDOWSUSERFONTDIR", str(font_folder())]


def test_on_macos_graphviz_gets_one_font_name_and_an_svg_keeps_the_list(monkeypatch):
    diagram = sg.draw(sg.Problem(0, {"flip": lambda n: 1 - n}, show=lambda n: f"{n} .\n. {n}"))
    assert SANS in diagram.dot and MONO in diagram.dot
    usual = graphviz.render(diagram.dot, "svg")
    pretend("darwin", monkeypatch)
    with mock.patch.object(subprocess, "run", wraps=subprocess.run) as run:
        assert graphviz.render(diagram.dot, "svg") == usual
    given = run.call_args.kwargs["input"].decode()
    assert '"DejaVu Sans"' in given and '"DejaVu Sans Mono"' in given
    assert "Verdana" not in given and "Menlo" not in given


def test_on_macos_the_fonts_are_registered_for_the_process():
    library = mock.Mock()
    library.CFURLCreateFromFileSystemRepresentation.side_effect = lambda _, path, *more: path
    with mock.patch.object(ctypes, "CDLL", return_value=library):
        worker.register_fonts(str(font_folder()))
    calls = [call.args for call in library.CTFontManagerRegisterFontsForURL.call_args_list]
    registered = {(Path(path.decode()).stem, scope) for path, scope, _ in calls}
    assert registered >= {("DejaVuSans", 1), ("DejaVuSansMono", 1)}


@pytest.mark.parametrize("module", ["pygraphviz", "matplotlib"])
def test_a_missing_dependency_is_named(module, tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, module, None)
    with pytest.raises(sg.RenderError, match=f"pip install {module}$"):
        sg.draw(sg.Problem(0, {"flip": lambda n: 1 - n}), tmp_path / "flip.svg")
    assert not list(tmp_path.iterdir())
