"""Reading a million triangles in each format, beside trimesh. Each read has a fresh process."""

import sys
from collections.abc import Iterator
from functools import partial

from benchmarks.bench import Bench, Row
from benchmarks.meshes import WRITERS, knot_file
from benchmarks.processes import run
from benchmarks.results import Check, Result


def _read(*command: object) -> tuple[float, int]:
    seconds, triangles = run(command).output.split()
    return float(seconds), int(triangles)


def _load(suffix: str, mode: str, bench: Bench) -> Iterator[Result]:
    against = "trimesh" if mode == "default" else "trimesh, process=False"
    result = Result(
        f"load-{suffix}-{mode}", f"Load 1M triangles, {suffix.upper()}", target=1, against=against
    )
    path = knot_file(bench.folder, bench.count(1_000_000, 10_000), suffix)
    small = knot_file(bench.folder, 100, suffix)  # read first, so that neither side's imports are timed
    ours, theirs = partial(_read, sys.executable, "-m", "benchmarks.probe", "read", small, path), None
    if bench.peer("trimesh"):
        theirs = partial(_read, bench.peers_python, "-m", "benchmarks.peers.load", small, path, mode)
    sides = bench.interleave(ours, theirs, repeats=3)
    result.ours, result.theirs = ([seconds for seconds, _ in side] for side in sides)
    counts = {triangles for side in sides for _, triangles in side}
    result.check = Check(len(counts) == 1, f"{' and '.join(map(str, counts))} triangles")
    result.note = "" if theirs else bench.absent("trimesh")
    yield result


ROWS = [
    Row(f"load-{suffix}-{mode}", partial(_load, suffix, mode))
    for suffix in WRITERS
    for mode in ("default", "raw")
]
