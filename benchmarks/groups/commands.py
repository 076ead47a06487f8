"""Whole commands on the scanned bust, beside the fastest of PyVista, pyrender and F3D."""

from collections.abc import Iterator, Sequence
from functools import cache, partial

from benchmarks.bench import Bench, Row, scan
from benchmarks.contest import Race, output_sizes, race, same_outputs
from benchmarks.handover import camera_path
from benchmarks.processes import RENDER3D, run
from benchmarks.results import Result
from render3d.api import load_scene

SIZE, FPS = (1280, 720), 30


@cache
def _race(bench: Bench) -> Race:
    cameras = camera_path(load_scene(scan(), turntable=1))[::2]
    return race(bench, lambda frames: [(str(scan()), cameras[:frames])], SIZE, bench.count(15, 3))


def _against_fastest(
    bench: Bench, result: Result, suffix: str, options: Sequence[str] = (), turntable: float | None = None
) -> Result:
    def ours(*extra: str) -> float:
        name = "%04d.png" if turntable and suffix == "png" else f"bust.{suffix}"
        turning = ("--turntable", turntable) if turntable else ()
        output = bench.empty_folder("ours") / name
        return run([*RENDER3D, "render", scan(), "-o", output, *turning, *options, *extra]).seconds

    cameras = camera_path(load_scene(scan(), turntable=turntable))
    peer, result.note = _race(bench).winner(len(cameras))
    theirs = partial(peer.seconds, bench, [(str(scan()), cameras)], SIZE, suffix) if peer else None
    ours("--frames", "0:1")  # compiles the kernels
    result.ours, result.theirs = bench.interleave(ours, theirs, repeats=3 if turntable else 5)
    result.sizes = output_sizes(bench, bool(peer))
    if peer:
        result.against, result.check = str(peer), same_outputs(bench, len(cameras))
    return result


def _turntable(suffix: str, bench: Bench) -> Iterator[Result]:
    result = Result(f"turntable-{suffix}", f"120-frame turntable to {suffix.upper()}", target=5)
    yield _against_fastest(bench, result, suffix, turntable=bench.count(120, 9) / FPS)


def _still(raster: str, target: float, bench: Bench) -> Iterator[Result]:
    result = Result(f"still-{raster}", f"One still, {raster} rasterizer", target=target)
    yield _against_fastest(bench, result, "png", ("--raster", raster))


ROWS = [
    *(Row(f"turntable-{suffix}", partial(_turntable, suffix)) for suffix in ("png", "mp4", "gif")),
    Row("still-depth", partial(_still, "depth", 2.5)),
    Row("still-pillow", partial(_still, "pillow", 1.5)),
]
