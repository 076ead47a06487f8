"""The peak memory of whole commands, encoders included."""

from collections.abc import Iterator
from functools import partial

from benchmarks.bench import Bench, Row
from benchmarks.meshes import knot_file
from benchmarks.processes import RENDER3D, run
from benchmarks.results import Result

CLIP_FORMATS = ("png", "mp4", "gif", "webm", "mov", "webp", "apng")
MOST_MEGABYTES = 2000

# As much moves in each frame, however long the clip is, and no frame repeats.
_BUSY = {
    "size": [320, 180],
    "fps": 25,
    "background": {"gradient": ["navy", "teal"]},
    "camera": {"position": [0, 1, 5]},
    "objects": [{"type": "box", "rotation": {"expr": "[31 * t, 47 * t, 0]"}}, {"type": "particles"}],
}


def peak_megabytes(bench: Bench, source: object, name: str, *options: object) -> float:
    output = bench.empty_folder("ours") / name
    return run([*RENDER3D, "render", source, "-o", output, *options], watch_memory=True).megabytes


def _long_clip(suffix: str, bench: Bench) -> Iterator[Result]:
    def peak(frames: int) -> float:
        scene = bench.json_file("clip", _BUSY | {"duration": frames / 25})
        return peak_megabytes(bench, scene, "%04d.png" if suffix == "png" else f"clip.{suffix}")

    work = f"Peak memory, 3,000 frames of {suffix.upper()}"
    result = Result(f"memory-{suffix}", work, "MB", "growth", 1.1, against="300 frames")
    peak(2)  # compiling would raise the peak of whichever came first
    usual = bench.count(300, 3)
    result.ours, result.theirs = bench.interleave(partial(peak, 10 * usual), partial(peak, usual), repeats=1)
    yield result


def _particles(bench: Bench) -> Iterator[Result]:
    def peak(count: int) -> float:
        swarm = {"type": "particles", "count": count, "radius": [0.004, 0.012]}
        scene = bench.json_file("swarm", {"duration": 0.2, "objects": [swarm]})
        return peak_megabytes(bench, scene, "clip.mp4")

    result = Result("memory-particles", "Peak memory, a million particles", "MB", "amount", MOST_MEGABYTES)
    peak(100)
    (result.ours,) = bench.interleave(partial(peak, bench.count(1_000_000, 10_000)), repeats=1)
    yield result


def _large_stl(bench: Bench) -> Iterator[Result]:
    def peak(triangles: int) -> float:
        return peak_megabytes(bench, knot_file(bench.folder, triangles, "stl"), "still.png")

    result = Result("memory-stl", "Peak memory, a 5M-triangle STL", "MB", "amount", MOST_MEGABYTES)
    peak(1000)
    (result.ours,) = bench.interleave(partial(peak, bench.count(5_000_000, 10_000)), repeats=1)
    yield result


ROWS = [
    *(Row(f"memory-{suffix}", partial(_long_clip, suffix)) for suffix in CLIP_FORMATS),
    Row("memory-particles", _particles),
    Row("memory-stl", _large_stl),
]
