import os
import subprocess
import sys
from pathlib import Path


def test_extreme_input_keeps_the_kernels_in_bounds():
    """In a process of its own, as the kernels are compiled anew with checks."""
    result = subprocess.run(
        [sys.executable, "-m", "tests.raster.depth.extremes", "80"],
        cwd=Path(__file__).parents[3],
        env=os.environ | {"NUMBA_BOUNDSCHECK": "1"},
        capture_output=True,
        text=True,
    )
    assert result.returncode == 0, result.stderr
