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


def case_file(name: str) -> Path:
    if not (case := FOLDER / f"{name}.json").exists():
        raise NotRun(f"{case.name} is not in ../shared/fidelity")
    return case


def flip_errors(bench: Bench, reference: Path, picture: Path) -> list[float]:
    """The picture's mean FLIP error, or none if it was not drawn."""
    if not picture.exists():
        return []
    return [float(run([bench.peers_python, "-c", _FLIP, reference, picture]).output)]


def over_all_cases(bench: Bench, mean: Result, average: Callable[[list[float]], float]) -> Result:
    """Fills in a result from those that are named like it, with a case in place of "mean"."""
    names = [mean.name.replace("mean", case) for case in CASES]
    rows = [row for name in names if (row := bench.record.results.get(name)) and row.value]
    if len(rows) < len(CASES):
        mean.note = "needs all six cases"
        return mean
    mean.ours, mean.quick = [average([median(row.ours) for row in rows])], any(row.quick for row in rows)
    if all(row.theirs for row in rows):
        mean.theirs, mean.against = [average([median(row.theirs) for row in rows])], rows[0].against
    return mean


def _case(name: str, bench: Bench) -> Iterator[Result]:
    case, three = case_file(name), _three(bench)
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
        error.ours, error.theirs = (
            flip_errors(bench, case.with_suffix(".png"), each) for each in (ours, theirs)
        )
        yield error


def _means(bench: Bench) -> Iterator[Result]:
    for mean, average in (
        (Result("error-mean", "FLIP error against Cycles: mean", "", "amount", MOST_ERROR), fmean),
        (Result("frame-mean", "A frame, turning: geometric mean", "ms", target=FRAME_TARGET), geometric_mean),
        (Result("still-mean", "A whole still: geometric mean", target=STILL_TARGET), geometric_mean),
    ):
        yield over_all_cases(bench, mean, average)


ROWS = [*(Row(f"fidelity-{name}", partial(_case, name)) for name in CASES), Row("fidelity-means", _means)]
