import os
import re
import signal
import subprocess
import sys
import time
import zlib

import psutil
import pydot
import pytest
from picture_tools import counting, svg_texts

import stategraph as sg
from stategraph.puzzles import farmer
from stategraph.render.writers.dot import graphviz

SLOW = (
    "digraph {" + " ".join(f"{n} -> {n * k % 3001}" for n in range(3000) for k in (2, 3, 7)) + "}"
)


@pytest.fixture(scope="module")
def diagram():
    return sg.draw(farmer())


@pytest.fixture
def old(tmp_path):
    """A file that must survive, alone in its folder."""
    path = tmp_path / "old.svg"
    path.write_text("old")
    yield path
    assert path.read_text() == "old"
    assert list(tmp_path.iterdir()) == [path]


@pytest.mark.parametrize(
    ("name", "head"),
    [("a.svg", b"<?xml"), ("a b.PNG", b"\x89PNG"), ("é.pdf", b"%PDF"), ("a.dot", b"digraph")],
)
def test_the_extension_picks_the_format(diagram, tmp_path, name, head):
    diagram.save(tmp_path / name)
    assert (tmp_path / name).read_bytes().startswith(head)


@pytest.mark.parametrize(("name", "message"), [("a.jpg", r"\.svg, \.png"), ("no/a.svg", "folder")])
def test_a_bad_path_is_refused_before_the_work(tmp_path, name, message):
    with pytest.raises(sg.RenderError, match=message):
        sg.draw(sg.Problem(0, {"fails": lambda n: 1 / 0}), tmp_path / name)


def test_a_notebook_shows_the_svg(diagram):
    assert len(svg_texts(diagram._repr_svg_(), "node")) == 10


def test_a_restyled_copy_can_be_saved(diagram, tmp_path):
    graph = diagram.to_pydot()
    graph.set("bgcolor", "#123456")
    sg.draw(graph, tmp_path / "x.svg")
    assert "#123456" in (tmp_path / "x.svg").read_text(encoding="utf-8")
    assert diagram.to_pydot().to_string() == diagram.dot


def test_a_layout_that_overruns_is_an_error_and_is_ended():
    before = set(psutil.Process().children())
    with pytest.raises(sg.RenderError, match=r"more than 0\.3 s"):
        graphviz.render(SLOW, "svg", 0.3)
    assert set(psutil.Process().children()) <= before


def test_a_timeout_leaves_the_old_file(diagram, old):
    with pytest.raises(sg.RenderError, match="timeout="):
        diagram.save(old, timeout=0.001)


@pytest.mark.parametrize("timeout", [0, "1", None, float("nan")])
def test_a_timeout_is_a_positive_number(diagram, old, timeout):
    with pytest.raises(ValueError, match="timeout must be above 0"):
        diagram.save(old, timeout=timeout)


def test_a_crash_is_an_error(diagram, old, monkeypatch, tmp_path_factory):
    worker = tmp_path_factory.mktemp("worker") / "crash.py"
    worker.write_text("import os, sys\nopen(sys.argv[3], 'w').write('half')\nos._exit(139)")
    monkeypatch.setattr(graphviz, "_WORKER", worker)
    with pytest.raises(sg.RenderError, match="crashed"):
        diagram.save(old)


def test_a_label_that_graphviz_drops_is_an_error(old):
    graph = pydot.Dot()
    graph.add_node(pydot.Node("a", label="<a & b>"))
    with pytest.raises(sg.RenderError, match="well-formed"):
        sg.draw(graph, old)


def test_a_strip_has_no_explorer(tmp_path):
    with pytest.raises(sg.RenderError, match="needs a graph or a search"):
        sg.draw(sg.bfs(counting(2)).solution, tmp_path / "x.html")


@pytest.mark.slow
def test_the_child_imports_nothing_of_the_users(tmp_path):
    (tmp_path / "pygraphviz.py").write_text("raise SystemExit('imported')")
    (tmp_path / "main.py").write_text(
        "print('ran', file=open('log', 'a'))\n"
        "import stategraph as sg\n"
        "sg.draw(sg.Problem(0, {'flip': lambda n: 1 - n}), 'x.svg')"
    )
    environment = os.environ | {"PYTHONPATH": "."}
    subprocess.run([sys.executable, "main.py"], cwd=tmp_path, env=environment, check=True)
    assert (tmp_path / "log").read_text() == "ran\n"
    assert (tmp_path / "x.svg").exists()


@pytest.mark.slow
@pytest.mark.skipif(os.name != "posix", reason="sends a signal")
def test_ctrl_c_ends_the_child():
    script = (
        "import signal, sys\n"
        "signal.signal(signal.SIGINT, signal.default_int_handler)\n"
        "from stategraph.render.writers.dot.graphviz import render\n"
        "render(sys.stdin.read(), 'svg')"
    )
    pipes = {"stdin": subprocess.PIPE, "stderr": subprocess.DEVNULL}
    with psutil.Popen([sys.executable, "-c", script], **pipes) as parent:
        parent.stdin.write(SLOW.encode())
        parent.stdin.close()
        busy = []
        while not busy and parent.poll() is None:
            time.sleep(0.05)
            busy = [child for child in parent.children() if child.cpu_times().user > 0.3]
        parent.send_signal(signal.SIGINT)
        assert parent.wait(20) != 0
    assert psutil.wait_procs(busy, timeout=20) == (busy, [])
    assert busy


@pytest.mark.skipif(sys.platform != "linux", reason="elsewhere the system always has fonts")
def test_text_is_drawn_where_the_system_has_no_fonts(diagram, tmp_path, monkeypatch):
    (tmp_path / "none.conf").write_text("<fontconfig/>")
    monkeypatch.setenv("FONTCONFIG_FILE", str(tmp_path / "none.conf"))
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    diagram.save(tmp_path / "x.pdf")
    pdf = (tmp_path / "x.pdf").read_bytes()
    streams = re.findall(rb"stream\n(x.*?)endstream", pdf, re.DOTALL)
    assert b"DejaVuSans" in pdf + b"".join(zlib.decompressobj().decompress(s) for s in streams)
