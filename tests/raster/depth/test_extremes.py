import os
import subprocess
import sys
from pathlib import Path

import pytest


@pytest.mark.parametrize(("package", "examples"), [("raster.depth", 80), ("trace", 32)])
def test_extreme_input_keeps_the_kernels_in_bounds(package, examples):
    """In a process of its own, as the kernels are compiled anew with checks."""
    result = subprocess.run(
        [sys.executable, "-m", f"tests.{package}.extremes", str(examples)],
        cwd=Path(__file__).parents[3],
        env=os.environ | {"NUMBA_BOUNDSCHECK": "1"},
        capture_output=True,
        text=True,
    )
    assert result.returncode == 0, result.stderr
