"""The scenes of `../shared/fidelity`: the error against Cycles and the speed, beside three.js in Chromium."""

import json
import shutil
import time
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from statistics import fmean, geometric_mean, median

from benchmarks.bench import Bench, NotRun, Row
from benchmarks.processes import RENDER3D, ROOT, run
from benchmarks.results import Result
from render3d.api import load_scene, render_frames

FOLDER = ROOT.parent / "shared/fidelity"
CASES = ("chair", "toy-car", "vases", "spheres", "wicker", "lamp")
MOST_ERROR, FRAME_TARGET, STILL_TARGET = 0.13, 6, 4

_DEGREES_A_SECOND = 86  # 0.05 radians a frame, as the peer turns the model
_FLIP = (
    "import sys, numpy, flip_evaluator; from PIL import Image;"
    "a, b = (numpy.asarray(Image.open(each).convert('RGB'), 'f4') / 255 for each in sys.argv[1:]);"
    "print(flip_evaluator.evaluate(a, b, 'LDR', applyMagma=False)[1])"
)


def _three(bench: Bench) -> Callable[[Path, Path, int], tuple[float, float]] | None:
    """Gives the seconds of its whole process and of each further frame. It lies in the peers' environment."""
    home = Path(bench.peers_python).parents[1]
    package = home / "node_modules/three/package.json"
    if bench.ours_only or not (package.exists() and (chromium := shutil.which("chromium"))):
        return None
    bench.record.machine["three.js"] = json.loads(package.read_text())["version"]

    def draw(case: Path, output: Path, frames: int) -> tuple[float, float]:
        command = ["node", FOLDER / "peers/with_three.mjs", case, output, frames]
        finished = run(command, {"CHROMIUM": chromium}, folder=home)
        return finished.seconds, float(finished.output.split()[-1])

    return draw


def _case(name: str, bench: Bench) -> Iterator[Result]:
    case, three = FOLDER / f"{name}.json", _three(bench)
    if not case.exists():
        raise NotRun(f"{case.name} is not in ../shared/fidelity")
    ours, theirs = (bench.folder / f"{name}-{side}.png" for side in ("ours", "theirs"))
    peer = {"against": "three.js"} if three else {"note": bench.absent("three.js")}

    def our_still() -> float:
        return run([*RENDER3D, "render", case, "-o", ours]).seconds

    our_still()  # compiles the kernels
    still = Result(f"still-{name}", f"A whole still: {name}", **peer)
    still.ours, still.theirs = bench.interleave(
        our_still, three and (lambda: three(case, theirs, 1)[0]), repeats=3
    )
    yield still

    turning = f"objects.0.rotation=[0, {{expr: {_DEGREES_A_SECOND} * t}}, 0]"
    scene, count = load_scene(case, overrides=["duration=1", turning]), bench.count(12, 2)

    def our_frame() -> float:
        start = time.perf_counter()
        frames = sum(1 for _ in render_frames(scene, range(1, 1 + count)))
        return (time.perf_counter() - start) / frames * 1000

    our_frame()
    frame = Result(f"frame-{name}", f"A frame, turning: {name}", "ms", **peer)
    frame.ours, frame.theirs = bench.interleave(
        our_frame, three and (lambda: three(case, theirs, 1 + count)[1] * 1000), repeats=2
    )
    yield frame

    if bench.peer("flip-evaluator"):
        error = Result(f"error-{name}", f"FLIP error: {name}", "", "growth", 1, **peer)
        for figures, picture in ((error.ours, ours), (error.theirs, theirs)):
            if picture.exists():
                figures.append(
                    float(run([bench.peers_python, "-c", _FLIP, FOLDER / f"{name}.png", picture]).output)
                )
        yield error


def _means(bench: Bench) -> Iterator[Result]:
    for mean, average in (
        (Result("error-mean", "FLIP error against Cycles: mean", "", "amount", MOST_ERROR), fmean),
        (Result("frame-mean", "A frame, turning: geometric mean", "ms", target=FRAME_TARGET), geometric_mean),
        (Result("still-mean", "A whole still: geometric mean", target=STILL_TARGET), geometric_mean),
    ):
        names = [mean.name.replace("mean", case) for case in CASES]
        rows = [row for name in names if (row := bench.record.results.get(name)) and row.value]
        if len(rows) == len(CASES):
            mean.ours = [average([median(row.ours) for row in rows])]
            mean.theirs = [average([median(row.theirs) for row in rows])]
            mean.against, mean.quick = "three.js", any(row.quick for row in rows)
        else:
            mean.note = "needs all six cases"
        yield mean


ROWS = [*(Row(f"fidelity-{name}", partial(_case, name)) for name in CASES), Row("fidelity-means", _means)]
