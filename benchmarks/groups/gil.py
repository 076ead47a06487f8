"""The share of a frame's time that holds the GIL, which caps the gain from more cores at its inverse."""

import os
import shutil
import sys
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from benchmarks.bench import GALLERY, Bench, NotRun, Row
from benchmarks.processes import run, serving
from benchmarks.results import Result
from benchmarks.workloads import DRAWING

_SAMPLES_A_SECOND = 200


def _share(name: str, bench: Bench) -> Iterator[Result]:
    """With one worker, nothing waits for the GIL, so the share of samples that find it held is the answer."""
    spy = shutil.which(
        "py-spy", path=os.pathsep.join([str(Path(bench.peers_python).parent), *os.get_exec_path()])
    )
    if not spy:
        raise NotRun("not installed: py-spy")
    scene = GALLERY[name] if name == "showcase" else bench.json_file(name, DRAWING[name][1](bench.folder))
    seconds, stacks = bench.count(12, 1), bench.folder / "stacks.txt"
    with serving([sys.executable, "-m", "benchmarks.probe", "draw", scene]) as drawing:
        drawing.receive()
        sampling = ("--gil", "--idle", "--rate", _SAMPLES_A_SECOND, "--duration", seconds)
        run([spy, "record", "--pid", drawing.pid, *sampling, "--format", "raw", "--output", stacks])
    held = sum(int(line.split()[-1]) for line in stacks.read_text().splitlines())
    share = 100 * held / (_SAMPLES_A_SECOND * seconds)
    target = 15 if name == "showcase" else None
    yield Result(f"gil-{name}", f"A frame's time under the GIL: {name}", "%", "amount", target, [share])


ROWS = [Row(f"gil-{name}", partial(_share, name)) for name in (*DRAWING, "showcase")]
