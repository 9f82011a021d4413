import os
import stat
import struct
import sys

import pytest

import stategraph as sg
from stategraph.files import replacing
from stategraph.puzzles import farmer
from stategraph.render import save_plot

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="it uses Linux's permissions")
as_root = pytest.mark.skipif(sys.platform != "linux" or os.geteuid() != 0, reason="it needs root")
WRITERS = {
    "graph.json": sg.save,
    "graph.npz": sg.save,
    "picture.dot": sg.draw,
    "explorer.html": sg.draw,
    "plot.svg": lambda graph, path: save_plot(graph, "layers", path),
}
every_writer = pytest.mark.parametrize("name", WRITERS)


def write(path):
    WRITERS[path.name](sg.explore(farmer()), path)


def permissions(path):
    status, names = path.stat(), os.listxattr(path)
    return status.st_mode, status.st_uid, status.st_gid, {x: os.getxattr(path, x) for x in names}


def share(path, attribute):
    """Let user 1234 read and write, as ``setfacl`` would."""
    entries = [(0x01, 6, -1), (0x02, 6, 1234), (0x04, 4, -1), (0x10, 6, -1), (0x20, 0, -1)]
    packed = b"".join(struct.pack("<HHi", *entry) for entry in entries)
    try:
        os.setxattr(path, f"system.posix_acl_{attribute}", struct.pack("<I", 2) + packed)
    except OSError:
        pytest.skip("this file system has no access control lists")


@every_writer
def test_a_write_protected_file_is_not_replaced(name, tmp_path):
    path = tmp_path / name
    path.write_text("old")
    path.chmod(0o444)
    with pytest.raises(sg.StateGraphError, match=f"{name}: it is write-protected"):
        write(path)
    assert (path.read_text(), list(tmp_path.iterdir())) == ("old", [path])


@every_writer
@pytest.mark.parametrize("folder", ["umask", "acl", pytest.param("setgid", marks=as_root)])
def test_a_new_file_is_like_any_other_in_its_folder(name, folder, tmp_path, request):
    before = os.umask(0o027)
    request.addfinalizer(lambda: os.umask(before))
    if folder == "acl":
        share(tmp_path, "default")
    elif folder == "setgid":
        os.chown(tmp_path, -1, 1234)
        tmp_path.chmod(0o2770)
    (tmp_path / "other").touch()
    write(tmp_path / name)
    assert permissions(tmp_path / name) == permissions(tmp_path / "other")


@as_root
def test_a_replaced_file_keeps_its_permissions_but_not_its_date(tmp_path):
    path = tmp_path / "graph.json"
    path.touch()
    os.chown(path, 12, 34)
    os.utime(path, (0, 0))
    share(path, "access")
    before = permissions(path)
    write(path)
    assert (permissions(path), len(sg.load(path))) == (before, 10)
    assert path.stat().st_mtime > 0


def test_the_scratch_file_lies_beside_its_target_and_is_as_private(tmp_path):
    path = tmp_path / ("long" * 63)
    path.touch(0o600)
    with replacing(path, sg.FormatError) as scratch:
        assert (scratch.parent, stat.S_IMODE(scratch.stat().st_mode)) == (tmp_path, 0o600)


@pytest.mark.parametrize(
    ("make", "cause"),
    [(os.mkfifo, "not a plain file"), (os.mkdir, "a folder"), (lambda p: p.symlink_to(p), "links")],
)
def test_what_is_no_file_is_not_replaced(make, cause, tmp_path):
    make(path := tmp_path / "graph.json")
    with pytest.raises(sg.FormatError, match=cause):
        write(path)
    assert (path.is_file(), list(tmp_path.iterdir())) == (False, [path])
