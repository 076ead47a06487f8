"""The gallery's baselines hold whatever the workers and the CPU. tools/check_aarch64.sh covers aarch64."""

import ctypes
import os
import platform
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

import render3d
from render3d.golden.baseline import SUFFIX
from render3d.golden.check import Policy, check
from render3d.golden.subject import scene_subject
from render3d.world.options import Options
from tests.test_gallery import SCENES, reduced

TESTS = Path(__file__).parent


@pytest.mark.parametrize("jobs", [1, 7])
@pytest.mark.parametrize("path", SCENES, ids=lambda path: path.stem)
def test_any_number_of_workers(path, jobs):
    subject = scene_subject(render3d.load_scene(path, **reduced(path)), Options(), jobs=jobs)
    outcome = check(path.stem, subject, TESTS / "golden" / "test_gallery" / (path.stem + SUFFIX), Policy())
    assert outcome.status == "passed", outcome.messages


def plain_cpu():
    """The environment in which a process uses no extension of the CPU."""
    return {
        "NUMBA_CPU_NAME": "generic",
        "NUMBA_CPU_FEATURES": "",
        "NPY_DISABLE_CPU_FEATURES": " ".join(numpy_extensions()),
        "GLIBC_TUNABLES": "glibc.cpu.hwcaps=-AVX,-AVX2,-FMA,-FMA4",
    }


def test_plain_cpu():
    command = [sys.executable, "-m", "tests.test_determinism"]
    run = subprocess.run(
        command, cwd=TESTS.parent, env=os.environ | plain_cpu(), capture_output=True, text=True
    )
    assert run.returncode == 0, run.stdout + run.stderr
    assert f"{len(SCENES)} passed" in run.stdout


def numpy_extensions():
    """Those beyond numpy's baseline that it dispatches to in this process."""
    return np.show_config("dicts")["SIMD Extensions"].get("found", [])


def glibc_uses_fma():
    """As <sys/platform/x86.h> has it: a leaf is four registers as the CPU gives them, and four as used."""
    leaf = ctypes.CDLL(None)["__x86_get_cpuid_feature_leaf"]
    leaf.restype = ctypes.POINTER(ctypes.c_uint * 8)
    *_, active_ecx, _ = leaf(0).contents
    return bool(active_ecx >> 12 & 1)


def gallery_on_a_plain_cpu():
    """A misspelt setting is ignored, so see that each has taken effect."""
    from render3d.jit.machine import host_target

    assert host_target()[1:] == ("generic", "")
    assert numpy_extensions() == []
    libc, version = platform.libc_ver()
    if (platform.machine(), libc) == ("x86_64", "glibc") and int(version.split(".")[1]) >= 33:
        assert not glibc_uses_fma()
    return pytest.main(["-q", "-n0", "-p", "no:cacheprovider", str(TESTS / "test_gallery.py")])


if __name__ == "__main__":
    sys.exit(gallery_on_a_plain_cpu())
