"""The compiler and its cache. Each test has a cache of its own, and so a process of its own."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import render3d
from render3d.jit.kernels import KERNELS
from render3d.jit.machine import host_target
from tests.running import posix_only

DOUBLE = """
import logging, sys
import numpy as np
from render3d.jit.loader import run
from tests.jit.probes import Probe, double
logging.basicConfig(level="INFO")
values = np.arange(8, dtype=np.int32)
run(double, Probe.row({"whole": values}))
assert values.tolist() == [0, 2, 4, 6, 8, 10, 12, 14]
assert "numba" not in sys.modules
"""
PRIMITIVES = """
import numpy as np
from render3d.jit.loader import run
from tests.jit.probes import Probe, elementary_functions, every_primitive
from types import SimpleNamespace
for seed in range(50):
    random = np.random.default_rng(seed)
    given = {"reals": random.normal(0, 50, 64).astype("f4"), "whole": random.integers(-999, 999, 64, "i4")}
    given["octets"] = random.integers(0, 256, 64, "u1")
    given["reals"][10], given["whole"][11] = given["reals"][1], given["whole"][2]
    compiled, plain = (
        {"real_results": np.zeros(256, "f4"), "whole_results": np.zeros(256, "i4")} for _ in range(2)
    )
    for kernel in (every_primitive, elementary_functions):
        run(kernel, Probe.row(given | compiled))
        kernel(SimpleNamespace(**given, **plain))
        np.testing.assert_equal(compiled, plain)
"""
OVERRUN = """
import numpy as np, pytest
from render3d.jit.loader import run
from tests.jit.probes import Probe, double
values = np.arange(8, dtype=np.int32)
with pytest.raises(IndexError):
    run(double, Probe.row({"whole": values[:7]}))
"""
NO_HOME = """
import os, pwd
for name in ("HOME", "XDG_CACHE_HOME", "RENDER3D_CACHE_DIR"):
    os.environ.pop(name, None)
pwd.getpwuid = {}.__getitem__
"""
FORK = """
import faulthandler, os, sys, threading
from render3d.jit import loader
from tests.jit.probes import double
wanted, reached = os.environ["FORK_AT"], threading.Event()
sys.addaudithook(lambda event, details: f"{event} {details[:1]}".startswith(wanted) and reached.set())
thread = threading.Thread(target=loader.load_kernels, args=[[double]])
thread.start()
assert reached.wait(60)
child = os.fork()
faulthandler.dump_traceback_later(120, exit=True)
assert loader.address_of(double)
if not child:
    os._exit(0)
assert os.waitpid(child, 0)[1] == 0
"""


def start(program, **environment):
    return subprocess.Popen(
        [sys.executable, "-c", program],
        cwd=Path(__file__).parents[2],
        env=os.environ | {name: str(value) for name, value in environment.items()},
        stderr=subprocess.PIPE,
        text=True,
    )


def messages(process):
    _, text = process.communicate()
    assert process.returncode == 0, text
    return text


def test_each_primitive_compiles_to_its_numpy_meaning(tmp_path):
    messages(start(PRIMITIVES, RENDER3D_CACHE_DIR=tmp_path))


def test_bounds_checks_catch_an_overrun(tmp_path):
    messages(start(OVERRUN, RENDER3D_CACHE_DIR=tmp_path, NUMBA_BOUNDSCHECK=1))


def test_the_cache_survives_two_first_runs_at_once_and_damage(tmp_path):
    racers = [start(DOUBLE, RENDER3D_CACHE_DIR=tmp_path) for _ in range(2)]
    assert max(messages(each).count("compiling") for each in racers) == 1
    (kept,) = tmp_path.glob("kernels/*/*.bin")
    assert messages(start(DOUBLE, RENDER3D_CACHE_DIR=tmp_path)) == ""

    whole = kept.read_bytes()
    kept.write_bytes(whole[: len(whole) // 2])
    assert "compiling" in messages(start(DOUBLE, RENDER3D_CACHE_DIR=tmp_path))
    assert messages(start(DOUBLE, RENDER3D_CACHE_DIR=tmp_path)) == ""


def test_a_cache_that_cannot_be_written_costs_only_a_warning(tmp_path):
    (tmp_path / "file").touch()
    places = {"RENDER3D_CACHE_DIR": tmp_path / "file" / "cache", "TMPDIR": tmp_path}
    assert "set RENDER3D_CACHE_DIR" in messages(start(DOUBLE, **places))
    assert messages(start(DOUBLE, **places)) == ""


@posix_only
def test_without_a_home_kernels_are_kept_in_a_folder_that_no_other_user_can_write(tmp_path):
    assert "no home folder" in messages(start(NO_HOME + DOUBLE, TMPDIR=tmp_path))
    assert messages(start(NO_HOME + DOUBLE, TMPDIR=tmp_path)) == ""
    (folder,) = tmp_path.iterdir()
    folder.chmod(0o777)
    assert "compiling" in messages(start(NO_HOME + DOUBLE, TMPDIR=tmp_path))
    assert list(tmp_path.iterdir()) == [folder]


@posix_only
@pytest.mark.parametrize("moment", ["import ('filelock", "subprocess.Popen"])
def test_a_child_forked_during_a_compile_gets_its_kernels(tmp_path, moment):
    messages(start(FORK, RENDER3D_CACHE_DIR=tmp_path, FORK_AT=moment))


def test_the_compiler_ends_with_its_parent(tmp_path):
    kernel = "render3d.raster.depth.tiles:draw_tiles"
    request = json.dumps([kernel, {str(tmp_path / "kernel.bin"): host_target()}]) + "\n"
    ended = subprocess.run(
        [sys.executable, "-m", "render3d.jit.compiler"], input=request.encode(), capture_output=True
    )
    assert (ended.returncode, ended.stderr) == (1, b"")
    assert not any(tmp_path.iterdir())


@pytest.mark.parametrize(("raster", "unwanted"), [("depth", {"numba"}), ("pillow", {"numba", "llvmlite"})])
def test_a_warm_run_imports_no_compiler(raster, unwanted):
    scene = {"size": [8, 8], "duration": 1, "trails": 0.1, "raster": raster, "objects": [{"type": "box"}]}
    render3d.render_frame(scene)
    program = (
        f"import sys, render3d; render3d.render_frame({scene}); assert not {unwanted} & set(sys.modules)"
    )
    assert messages(start(program)) == ""


def test_a_simple_scene_loads_no_kernel_for_features_that_it_lacks():
    program = """
import json, sys, render3d
from render3d.jit import loader
render3d.render_frame({"size": [8, 8], "objects": [{"type": "box"}]})
json.dump([kernel.__name__ for kernel in loader._addresses], sys.stderr)
"""
    loaded = set(json.loads(messages(start(program))))
    assert "draw_tiles" in loaded
    unwanted = {"sample_map", "draw_shadow_tiles", "cover_translucent", "cover_discs", "cover_strokes"}
    assert unwanted <= KERNELS.keys() - loaded


def test_a_kernel_is_keyed_on_all_that_it_imports_and_on_nothing_else(tmp_path):
    shutil.copytree(Path(render3d.__file__).parent, tmp_path / "render3d")
    program = (
        f"import sys; sys.path.insert(0, {str(tmp_path)!r}); from render3d.jit import cache, kernels\n"
        "print(cache.source_key(kernels.kernel_named('shade_queue')), file=sys.stderr)"
    )
    keys = [messages(start(program))]
    for changed in ("world/scene.py", "image/color.py"):
        with (tmp_path / "render3d" / changed).open("a") as file:
            file.write("# changed\n")
        keys.append(messages(start(program)))
    assert keys[0] == keys[1] != keys[2]
