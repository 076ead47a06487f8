"""The kernels of a release wheel, with one small kernel standing for all."""

import shutil
import struct
import sys
from pathlib import Path

import pytest

import render3d
from render3d.jit.cache import read_object
from render3d.jit.machine import Target, host_target
from render3d.jit.prebuilt import best_target
from tests.jit.probes import double
from tests.jit.test_jit import DOUBLE, OVERRUN, messages, start
from tools.build_wheel import add_kernels

NEHALEM = "+cx16,+popcnt,+sahf,+sse3,+ssse3,+sse4.1,+sse4.2"
HASWELL = f"{NEHALEM},+avx,+avx2,+bmi,+bmi2,+f16c,+fma,+lzcnt,+movbe,+xsave"
KNIGHTS_LANDING = f"{HASWELL},+avx512f,+avx512cd,-avx512bw,-avx512dq,-avx512vl"
SKYLAKE_SERVER = f"{HASWELL},+avx512f,+avx512cd,+avx512bw,+avx512dq,+avx512vl"

served = pytest.mark.skipif(not best_target(sys.platform, host_target()), reason="no wheel serves this CPU")


@pytest.fixture(scope="module")
def install(tmp_path_factory):
    tree = tmp_path_factory.mktemp("install")
    shutil.copytree(Path(render3d.__file__).parent, tree / "render3d")
    add_kernels(tree, [double])
    return tree


def run_from(install, program, cache, **environment):
    program = f"import sys; sys.path.insert(0, {str(install)!r})\n{program}"
    return messages(start(program, RENDER3D_CACHE_DIR=cache, **environment))


@served
def test_a_first_run_compiles_and_stores_nothing_whatever_the_compilers_version(install, tmp_path):
    assert run_from(install, f"import llvmlite; llvmlite.__version__ = '9'\n{DOUBLE}", tmp_path) == ""
    assert not any(tmp_path.iterdir())


@served
def test_bounds_checks_pass_over_the_wheels_kernels(install, tmp_path):
    run_from(install, OVERRUN, tmp_path, NUMBA_BOUNDSCHECK=1)


@served
def test_a_kernel_that_was_edited_after_the_install_is_compiled(install, tmp_path):
    edited = shutil.copytree(install, tmp_path / "install")
    with (edited / "render3d/jit/lanes.py").open("a") as file:
        file.write("# changed\n")
    assert "compiling" in run_from(edited, DOUBLE, tmp_path / "cache")


def test_each_platform_gets_its_own_object_format_and_calling_convention(install):
    codes = {path.parent.name: read_object(path) for path in install.glob("render3d/jit/machine_code/*/*")}
    assert len(set(codes.values())) >= 5
    for name, code in codes.items():
        arm = name.startswith(("aarch64", "arm64"))
        if "macosx" in name:
            assert struct.unpack_from("<II", code) == (0xFEEDFACF, 0x0100000C if arm else 0x01000007)
        else:
            assert (code[:4], code[18]) == (b"\x7fELF", 183 if arm else 62)
    # The record is the third argument: mov rax, [rdx + ...] or [r8 + ...].
    assert b"\x48\x8b\x42" in codes["x86_64-unknown-linux-gnu-x86-64-v3"]
    assert b"\x49\x8b\x40" in codes["x86_64-pc-windows-msvc-x86-64-v3"]


@pytest.mark.parametrize(
    ("system", "host", "cpu"),
    [
        ("linux", Target("x86_64-conda-linux-gnu", "skylake-avx512", SKYLAKE_SERVER), "x86-64-v4"),
        ("linux", Target("x86_64-unknown-linux-gnu", "knl", KNIGHTS_LANDING), "x86-64-v3"),
        ("win32", Target("x86_64-pc-windows-msvc", "haswell", HASWELL), "x86-64-v3"),
        ("darwin", Target("x86_64-apple-darwin23.1.0", "skylake-avx512", SKYLAKE_SERVER), "x86-64-v3"),
        ("darwin", Target("arm64-apple-darwin24.0.0", "apple-m3"), "apple-m1"),
        ("linux", Target("aarch64-unknown-linux-gnu", "neoverse-n1"), "generic"),
        ("linux", Target("x86_64-unknown-linux-gnu", "x86-64-v3"), "x86-64-v3"),
        ("linux", Target("x86_64-unknown-linux-gnu", "nehalem", NEHALEM), None),
        ("linux", Target("x86_64-unknown-linux-gnu", "generic"), None),
        ("linux", Target("powerpc64le-unknown-linux-gnu", "pwr9"), None),
        ("freebsd14", Target("x86_64-unknown-freebsd14", "haswell", HASWELL), None),
    ],
)
def test_a_machine_gets_the_best_code_that_it_can_run(system, host, cpu):
    chosen = best_target(system, host)
    assert (chosen and chosen.cpu) == cpu
