"""What a CI cache of the compiled kernels is for."""

import os
import shutil
import subprocess
from pathlib import Path

import render3d
from render3d.jit.cache import cache_folder
from tests.running import RENDER3D, TRIANGLE, save


def test_a_restored_cache_spares_a_fresh_install_the_compile(run):
    save("a.obj", TRIANGLE)
    assert run("render", "a.obj", "--size", "32x24")[0] == 0

    # Other paths and other times, as on another runner.
    anew = {"copy_function": shutil.copyfile, "ignore": shutil.ignore_patterns("__pycache__", "scenes")}
    shutil.copytree(Path(render3d.__file__).parent, "install/render3d", **anew)
    shutil.copytree(
        cache_folder(), "restored" / cache_folder().relative_to(cache_folder().parents[1]), **anew
    )
    kernels = sorted(Path("restored").rglob("*"))
    environment = os.environ | {"PYTHONPATH": "install", "RENDER3D_CACHE_DIR": "restored"}
    command = (*RENDER3D, "batch", "a.obj", "--out-dir", "out", "--size", "32x24")
    result = subprocess.run(command, env=environment, capture_output=True, text=True)

    assert result.returncode == 0
    assert "compiling" not in result.stderr
    assert sorted(Path("restored").rglob("*")) == kernels
