"""The default number of jobs, on made-up machines of 64 cores."""

import os

import pytest

from render3d import workers
from tests.running import save

GIGABYTE = 2**30
VERSION_1 = "4:memory:/docker/abc\n3:cpu,cpuacct:/docker/abc\n2:cpuset:/other\n0::/\n"
NO_MEMORY_LIMIT = 9223372036854771712


def cpu(quota, group="cpu"):
    return {f"{group}/cpu.cfs_quota_us": quota, f"{group}/cpu.cfs_period_us": 100000}


@pytest.mark.parametrize(
    ("groups", "files", "cores"),
    [
        ("", {}, 64),
        ("0::/\n", {"cpu.max": "max 100000", "memory.max": "max", "memory.high": "max"}, 64),
        ("0::/\n", {"cpu.max": "200000 100000"}, 2),
        ("0::/\n", {"cpu.max": "250000 100000"}, 3),
        ("0::/\n", {"cpu.max": "10000 100000"}, 1),
        ("0::/\n", {"cpu.max": "9900000 100000"}, 64),
        ("0::/\n", {"cpu.max": "800000 100000", "memory.max": GIGABYTE}, 2),
        ("0::/\n", {"memory.max": 4 * GIGABYTE, "memory.high": 2 * GIGABYTE}, 5),
        ("0::/\n", {"memory.max": GIGABYTE // 10}, 1),
        ("0::/pod/job\n", {"pod/cpu.max": "300000 100000", "pod/job/cpu.max": "max 100000"}, 3),
        ("0::/pod/job\n", {"pod/other/cpu.max": "100000 100000"}, 64),
        (VERSION_1, cpu(-1) | {"memory/memory.limit_in_bytes": NO_MEMORY_LIMIT}, 64),
        (VERSION_1, cpu(200000), 2),
        (VERSION_1, cpu(-1) | cpu(500000, "cpu/docker/abc") | cpu(100000, "cpu/other"), 5),
        (VERSION_1, {"memory/memory.limit_in_bytes": 3 * GIGABYTE}, 8),
    ],
)
def test_quotas(tmp_path, monkeypatch, groups, files, cores):
    save(tmp_path / "proc/self/cgroup", groups)
    for name, content in files.items():
        save(tmp_path / "sys/fs/cgroup" / name, f"{content}\n")
    monkeypatch.setattr(os, "sched_getaffinity", lambda process: range(64), raising=False)
    monkeypatch.setattr(workers, "Path", lambda root: tmp_path)
    assert workers.core_count() == cores
