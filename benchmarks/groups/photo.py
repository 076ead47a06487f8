"""Photo quality: its time, error and noise beside Cycles on the fidelity scenes, and its memory."""

import hashlib
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from statistics import fmean, geometric_mean

from benchmarks.bench import Bench, Row
from benchmarks.groups.fidelity import CASES, FOLDER, case_file, flip_errors, over_all_cases
from benchmarks.groups.memory import MOST_MEGABYTES, peak_megabytes
from benchmarks.meshes import knot_file
from benchmarks.processes import RENDER3D, ROOT, run
from benchmarks.results import Result

MOST_ERROR, MOST_NOISE, STILL_TARGET = 0.07, 0.035, 2
CYCLES_SAMPLES, CONVERGED_PATHS = 16, 512

_PHOTO = ("--quality", "photo")
_TRACER = ("trace", "shading", "raster/depth")  # the folders whose code decides a traced picture


def _converged(case: Path, bench: Bench) -> Path:
    """Drawn once for each state of the tracer's source."""
    sources = sorted(path for folder in _TRACER for path in (ROOT / "render3d" / folder).rglob("*.py"))
    key = hashlib.sha256(b"".join(path.read_bytes() for path in (case, *sources))).hexdigest()[:12]
    paths = bench.count(CONVERGED_PATHS, 8)
    picture = bench.converged / f"{case.stem}-{paths}-{key}.png"
    if not picture.exists():
        run([*RENDER3D, "render", case, "-o", picture, *_PHOTO, "--paths", paths])
    return picture


def _case(name: str, bench: Bench) -> Iterator[Result]:
    case, has_cycles = case_file(name), bench.peer("bpy", bench.cycles_python)
    ours, theirs = (bench.folder / f"photo-{name}-{side}.png" for side in ("ours", "theirs"))
    peer = {"against": "Cycles"} if has_cycles else {"note": bench.absent("bpy")}

    def our_still() -> float:
        return run([*RENDER3D, "render", case, "-o", ours, *_PHOTO]).seconds

    def their_still() -> float:
        script = FOLDER / "peers/with_cycles.py"
        return run([bench.cycles_python, script, case, theirs, bench.count(CYCLES_SAMPLES, 1)]).seconds

    our_still()  # compiles the kernels
    still = Result(f"photo-still-{name}", f"A whole photo: {name}", target=STILL_TARGET, **peer)
    still.ours, still.theirs = bench.interleave(our_still, their_still if has_cycles else None, repeats=3)
    yield still

    if bench.peer("flip-evaluator"):
        reference = case.with_suffix(".png")
        error = Result(f"photo-error-{name}", f"A photo's FLIP error: {name}", "", "amount")
        error.ours = flip_errors(bench, reference, ours)
        yield error
        # The reference is Cycles's own converged picture.
        noise = Result(f"photo-noise-{name}", f"A photo's noise: {name}", "", "amount", **peer)
        noise.ours = flip_errors(bench, _converged(case, bench), ours)
        noise.theirs = flip_errors(bench, reference, theirs)
        yield noise


def _means(bench: Bench) -> Iterator[Result]:
    for mean, average in (
        (Result("photo-error-mean", "A photo's FLIP error: mean", "", "amount", MOST_ERROR), fmean),
        (Result("photo-noise-mean", "A photo's noise: mean", "", "amount", MOST_NOISE), fmean),
        (Result("photo-still-mean", "A whole photo: geometric mean", target=STILL_TARGET), geometric_mean),
    ):
        yield over_all_cases(bench, mean, average)


def _large_stl(bench: Bench) -> Iterator[Result]:
    def peak(triangles: int) -> float:
        return peak_megabytes(bench, knot_file(bench.folder, triangles, "stl"), "still.png", *_PHOTO)

    result = Result(
        "photo-memory-stl", "Peak memory, a photo of 5M triangles", "MB", "amount", MOST_MEGABYTES
    )
    peak(1000)  # compiling would raise the peak
    (result.ours,) = bench.interleave(partial(peak, bench.count(5_000_000, 10_000)), repeats=1)
    yield result


def _copies(bench: Bench) -> Iterator[Result]:
    model = {"type": "model", "file": str(knot_file(bench.folder, 1000, "stl"))}

    def peak(count: int) -> float:
        grid = {
            "type": "group",
            "count": count,
            "position": {"expr": "[4 * (i % 100), 0, -4 * floor(i / 100)]"},
        }
        scene = bench.json_file("copies", {"objects": [grid | {"children": [model]}]})
        return peak_megabytes(bench, scene, "still.png", *_PHOTO)

    work = "Peak memory, a photo of 10,000 copies of a model"
    result = Result("photo-memory-copies", work, "MB", "growth", 1.2, against="one copy")
    peak(1)
    result.ours, result.theirs = bench.interleave(
        partial(peak, bench.count(10_000, 100)), partial(peak, 1), repeats=1
    )
    yield result


ROWS = [
    *(Row(f"photo-{name}", partial(_case, name)) for name in CASES),
    Row("photo-means", _means),
    Row("photo-memory-stl", _large_stl),
    Row("photo-memory-copies", _copies),
]
