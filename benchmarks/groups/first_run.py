"""What an empty kernel cache adds to a first run, from the source and from the release wheel."""

import compileall
import zipfile
from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import Path

from benchmarks.bench import GALLERY, ROOT, Bench, NotRun, Row, scan
from benchmarks.processes import RENDER3D, run
from benchmarks.results import Check, Result
from render3d.api import load_scene

MOST_KERNELS = ("showcase", "product", "fly-through")


def _cold_and_warm(
    bench: Bench, result: Result, arguments: Sequence[object], install: Path = ROOT, repeats: int = 1
) -> int:
    """Gives the number of kernels that were compiled."""

    def both() -> tuple[float, float]:
        places = {"RENDER3D_CACHE_DIR": str(bench.empty_folder("kernels")), "PYTHONPATH": str(install)}
        cold, warm = (
            run([*RENDER3D, "render", *arguments], places, folder=install).seconds for _ in range(2)
        )
        return cold, warm

    (pairs,) = bench.interleave(both, repeats=repeats)
    result.ours, result.theirs = map(list, zip(*pairs, strict=True))
    count = len(list((bench.folder / "kernels").rglob("*.bin")))
    result.against, result.note = "a warm run", f"{count} kernels"
    return count


def _from_wheel(bench: Bench) -> Iterator[Result]:
    if not (wheels := list((ROOT / "dist").glob("render3d-*.whl"))):
        raise NotRun("dist/ holds no wheel: run python -m tools.build_wheel")
    install = bench.empty_folder("install")
    with zipfile.ZipFile(max(wheels, key=lambda path: path.stat().st_mtime)) as wheel:
        wheel.extractall(install)
    compileall.compile_dir(install, quiet=1)  # as pip does
    result = Result("first-run-wheel", "First still from the release wheel", kind="growth", target=1.2)
    count = _cold_and_warm(bench, result, [scan(), "-o", bench.folder / "first.png"], install, repeats=5)
    result.check = Check(not count, "it compiled kernels" if count else "it compiled nothing")
    yield result


def _model(bench: Bench) -> Iterator[Result]:
    result = Result("first-run-model", "First still of a model", kind="extra", target=6)
    _cold_and_warm(bench, result, [scan(), "-o", bench.folder / "first.png"])
    yield result


def _photo(bench: Bench) -> Iterator[Result]:
    result = Result("first-run-photo", "First still of product at photo quality", kind="extra", target=25)
    options = ["--quality", "photo", "--size", "320x180", "--frame", 0]
    _cold_and_warm(bench, result, [GALLERY["product"], "-o", bench.folder / "first.png", *options])
    yield result


def _scene(name: str, bench: Bench) -> Iterator[Result]:
    # All of the scene's time, since a late frame may need a kernel of its own, but few and small frames.
    scene = load_scene(GALLERY[name])
    fps = bench.count(16, 2) * scene.fps / scene.frame_count
    result = Result(f"first-run-{name}", f"First run of {name}", kind="extra", target=15)
    _cold_and_warm(
        bench, result, [GALLERY[name], "-o", bench.folder / "first.mp4", "--size", "640x360", "--fps", fps]
    )
    yield result


ROWS = [
    Row("first-run-wheel", _from_wheel),
    Row("first-run-model", _model),
    Row("first-run-photo", _photo),
    *(Row(f"first-run-{name}", partial(_scene, name), name in MOST_KERNELS) for name in GALLERY),
]
