from types import SimpleNamespace

import pytest

from stategraph import resources


def v2(limit, used, stat="", high="max"):
    return {"memory.max": limit, "memory.high": high, "memory.current": used, "memory.stat": stat}


def v1(limit, used, stat=""):
    return {"memory.limit_in_bytes": limit, "memory.usage_in_bytes": used, "memory.stat": stat}


ENDLESS = 2**63 - 4096
CACHE = "anon 20\nfile 75\nshmem 10\nactive_file 40\ninactive_file 25\nslab_reclaimable 5"
OLD_CACHE = "active_file 1\ninactive_file 2\ntotal_active_file 40\ntotal_inactive_file 25"
MACHINES = {
    "no control groups": (None, {}, 1000),
    "a container": ("0::/", {"": v2(100, 30)}, 70),
    "a limit above what is free": ("0::/", {"": v2(5000, 30)}, 1000),
    "a job's step": ("0::/job/step", {"job": v2(100, 30), "job/step": v2("max", 10)}, 70),
    "a full parent": ("0::/a/b", {"a": v2(500, 480), "a/b": v2(100, 10)}, 20),
    "another job": ("0::/a:1", {"a:1": v2(100, 10), "b": v2(10, 10)}, 90),
    "a limit that stalls": ("0::/a", {"a": v2("max", 10, high=50)}, 40),
    "cache": ("0::/a", {"a": v2(100, 100, CACHE)}, 70),
    "version 1, in a job": (
        "5:cpu,cpuacct:/other\n4:memory:/slurm/job/step\n0::/",
        {"memory/slurm/job": v1(100, 95, OLD_CACHE), "memory/slurm/job/step": v1(ENDLESS, 10)},
        70,
    ),
    "version 1, in a container": ("4:memory:/docker/f00", {"memory": v1(100, 30)}, 70),
}


@pytest.mark.parametrize("machine", MACHINES)
def test_the_tightest_control_group_says_what_is_left(machine, tmp_path, monkeypatch):
    own, groups, left = MACHINES[machine]
    if own:
        (tmp_path / "own").write_text(f"{own}\n")
    for group, files in groups.items():
        (tmp_path / group).mkdir(parents=True, exist_ok=True)
        for name, content in files.items():
            (tmp_path / group / name).write_text(f"{content}\n")
    monkeypatch.setattr(resources, "_OWN_GROUPS", tmp_path / "own")
    monkeypatch.setattr(resources, "_GROUPS", tmp_path)
    monkeypatch.setattr("psutil.virtual_memory", lambda: SimpleNamespace(available=1000))
    assert resources.memory_left() == left
