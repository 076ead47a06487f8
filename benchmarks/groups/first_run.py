"""What compiling the kernels adds to a gallery scene's first run."""

from collections.abc import Iterator
from functools import partial

from benchmarks.bench import GALLERY, Bench, Row
from benchmarks.processes import RENDER3D, run
from benchmarks.results import Result
from render3d.api import load_scene

MOST_KERNELS = ("showcase", "crate", "swarm")


def _first_run(name: str, bench: Bench) -> Iterator[Result]:
    # All of the scene's time, since a late frame may need a kernel of its own, but few and small frames.
    scene = load_scene(GALLERY[name])
    fps = bench.count(16, 2) * scene.fps / scene.frame_count
    command = [*RENDER3D, "render", GALLERY[name], "-o", bench.folder / "first.mp4", "--size", "640x360"]

    def cold_then_warm() -> tuple[float, float]:
        cache = {"RENDER3D_CACHE_DIR": str(bench.empty_folder("kernels"))}
        cold, warm = (run([*command, "--fps", fps], cache).seconds for _ in range(2))
        return cold, warm

    result = Result(
        f"first-run-{name}", f"First run of {name}", kind="extra", target=15, against="a warm run"
    )
    (pairs,) = bench.interleave(cold_then_warm, repeats=1)
    result.ours, result.theirs = map(list, zip(*pairs, strict=True))
    result.note = f"{len(list((bench.folder / 'kernels').rglob('*.bin')))} kernels"
    yield result


ROWS = [Row(f"first-run-{name}", partial(_first_run, name), name in MOST_KERNELS) for name in GALLERY]
