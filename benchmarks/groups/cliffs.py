"""Work that can cost far more than its plain kind: shared files, edges, atlases, and deep translucency."""

import compileall
import os
import shutil
from collections.abc import Callable, Iterator
from functools import partial
from itertools import chain
from pathlib import Path

import numpy as np
from PIL import Image

from benchmarks.bench import Bench, NotRun, Row
from benchmarks.meshes import knot_file
from benchmarks.processes import RENDER3D, ROOT, CommandFailed, Finished, run
from benchmarks.results import Result
from benchmarks.workloads import Document, staged

_FRONT = {"position": [0, 0, 6], "look_at": [0, 0, 0]}
_ATLAS_SIDE = 8192
_FIRST_RELEASE = "e30bad2"


def _photo(bench: Bench, name: str, size: tuple[int, int], seed: int = 0) -> str:
    """A picture with smooth colours and a grain, which compresses about as a photograph does."""
    path, random = bench.folder / name, np.random.default_rng(seed)
    width, height = (bench.count(side, side // 8) for side in size)
    if not path.exists():
        colors = Image.fromarray(random.integers(0, 240, (32, 32, 3), np.uint8)).resize((width, height))
        Image.fromarray(np.asarray(colors) + random.integers(0, 12, (height, width, 1), np.uint8)).save(path)
    return str(path)


def _still(bench: Bench, scene: Document, install: Path = ROOT) -> Finished:
    command = [
        *RENDER3D,
        "render",
        bench.json_file("cliff", scene),
        "-o",
        bench.empty_folder("ours") / "a.png",
    ]
    return run(command, watch_memory=True, folder=install)


def _beside(
    bench: Bench, result: Result, *sides: Callable[[], Finished], memory: Result | None = None
) -> Iterator[Result]:
    """The hard side and perhaps the plain one, after a run that compiles their kernels."""
    for side in sides:
        side()
    hard, *plain = bench.interleave(*sides, repeats=2)
    for each in filter(None, (result, memory)):
        figure = "megabytes" if each.unit == "MB" else "seconds"
        each.ours, each.theirs = ([getattr(one, figure) for one in side] for side in (hard, chain(*plain)))
        yield each


def _shared_background(bench: Bench) -> Iterator[Result]:
    def batch(background: object) -> Finished:
        card = {"type": "text", "text": "${name}", "overlay": [0.5, 0.5]}
        scene = bench.json_file("card", {"params": {"name": ""}, "background": background, "objects": [card]})
        return run([*RENDER3D, "batch", scene, "--params", table, "--out-dir", bench.empty_folder("ours")])

    table = bench.folder / "names.csv"
    table.write_text("name\n" + "".join(f"Row {number}\n" for number in range(bench.count(40, 4))))
    photo = {"image": _photo(bench, "background.jpg", (4000, 3000))}
    work = "40 table rows that share a 12-megapixel background"
    result = Result("cliff-background", work, kind="growth", target=3, against="a plain colour")
    yield from _beside(bench, result, partial(batch, photo), partial(batch, "navy"))


def _knot(folder: Path, triangles: int, edges: bool) -> Document:
    material = {"edges": {"color": "black"}} if edges else {}
    return {
        "objects": [{"type": "model", "file": str(knot_file(folder, triangles, "ply")), "material": material}]
    }


def _edges(bench: Bench) -> Iterator[Result]:
    scenes = (_knot(bench.folder, bench.count(1_000_000, 10_000), edges) for edges in (True, False))
    time, memory = (
        Result(
            f"cliff-edges-{figure}", f"`edges` on 1M triangles: {figure}", unit, "growth", 2, against="none"
        )
        for figure, unit in (("time", "s"), ("memory", "MB"))
    )
    yield from _beside(bench, time, *(partial(_still, bench, scene) for scene in scenes), memory=memory)


def _peak(bench: Bench, result: Result, scene: Document) -> Iterator[Result]:
    (result.ours,) = bench.interleave(lambda: _still(bench, scene).megabytes, repeats=1)
    yield result


def _many_edges(bench: Bench) -> Iterator[Result]:
    _still(bench, _knot(bench.folder, 1000, True))
    result = Result("cliff-edges-10m", "Peak memory, `edges` on 10M triangles", "MB", "amount", 4000)
    yield from _peak(bench, result, _knot(bench.folder, bench.count(10_000_000, 10_000), True))


def _boxes(materials: list[Document]) -> Document:
    places = ([number % 10 - 4.5, number // 10 - 2, -4] for number in range(len(materials)))
    boxes = [
        {"type": "box", "size": 0.8, "position": place, "material": material}
        for place, material in zip(places, materials, strict=True)
    ]
    return staged(_FRONT, *boxes) | {"duration": 0.01}


def _atlas(bench: Bench) -> Iterator[Result]:
    texture = {"texture": _photo(bench, "atlas-0.jpg", (_ATLAS_SIDE, _ATLAS_SIDE))}
    side = bench.count(_ATLAS_SIDE, _ATLAS_SIDE // 8) // 8
    regions = [texture | {"region": [n % 8 * side, n // 8 * side, side, side]} for n in range(50)]
    work = "Peak memory, 50 regions of one 8k atlas"
    result = Result("cliff-atlas", work, "MB", "growth", 1.5, against="the whole atlas as one texture")
    yield from _beside(
        bench, result, *(partial(_still, bench, _boxes(each)) for each in (regions, [texture]))
    )


def _textures(bench: Bench) -> Iterator[Result]:
    def model(*pictures: str) -> Document:
        """A triangle for each."""
        statements, materials = ["mtllib eight.mtl", "vt 0 0", "vt 1 0", "vt 0 1"], []
        for x, picture in enumerate(pictures):
            statements += [f"v {x} 0 0", f"v {x + 1} 0 0", f"v {x} 1 0", f"usemtl m{x}", "f -3/1 -2/2 -1/3"]
            materials += [f"newmtl m{x}", f"map_Kd {Path(picture).name}"]
        (bench.folder / "eight.mtl").write_text("\n".join(materials))
        (bench.folder / "eight.obj").write_text("\n".join(statements))
        return {"objects": [{"type": "model", "file": "eight.obj"}]}

    _still(bench, model(_photo(bench, "small.jpg", (64, 64))))
    pictures = (_photo(bench, f"atlas-{n}.jpg", (_ATLAS_SIDE, _ATLAS_SIDE), n) for n in range(8))
    result = Result("cliff-textures", "Peak memory, a model with eight 8k textures", "MB", "amount", 3000)
    yield from _peak(bench, result, model(*pictures))


def _planes(bench: Bench) -> Iterator[Result]:
    def crossing(count: int) -> Document:
        turns = np.random.default_rng(0).uniform(0, 360, (count, 3)).round(1).tolist()
        plane = {"type": "plane", "size": [4, 4], "material": {"color": "teal", "opacity": 0.3}}
        return staged(_FRONT, *(plane | {"rotation": turn} for turn in turns))

    result = Result("cliff-planes", "300 crossing translucent planes", kind="growth", target=11, against="30")
    usual = bench.count(30, 3)
    yield from _beside(bench, result, *(partial(_still, bench, crossing(n)) for n in (10 * usual, usual)))


def _sprites(bench: Bench) -> Iterator[Result]:
    x, y = np.meshgrid(*[np.linspace(-1, 1, 256)] * 2)
    puff = np.stack(
        [200 + 0 * x, 180 + 40 * y, 160 + 40 * x, 120 * np.clip(1 - x * x - y * y, 0, 1)], axis=-1
    )
    Image.fromarray(puff.astype(np.uint8)).save(image := bench.folder / "puff.png")
    places = np.random.default_rng(0).uniform(-2, 2, (bench.count(300, 10), 3)).tolist()
    scene = staged(
        _FRONT, *({"type": "sprite", "image": str(image), "size": 4, "position": at} for at in places)
    )
    result = Result("cliff-sprites", "300 large translucent sprites", target=2, against="render3d 0.1.0")
    installs = ROOT, _first_release(bench)
    yield from _beside(bench, result, *(partial(_still, bench, scene, install) for install in installs))


def _first_release(bench: Bench) -> Path:
    folder = bench.empty_folder("release")
    try:
        run(["git", "archive", "--output", folder / "source.tar", _FIRST_RELEASE, "render3d"])
    except (CommandFailed, FileNotFoundError):
        raise NotRun("release 0.1.0 is not in git's history here") from None
    shutil.unpack_archive(folder / "source.tar", folder, filter="data")
    compileall.compile_dir(folder, quiet=1)
    return folder


def _many_jobs(bench: Bench) -> Iterator[Result]:
    def batch(*options: object) -> Finished:
        command = [*RENDER3D, "batch", models, "--out-dir", bench.empty_folder("ours"), "--size", "256x256"]
        return run([*command, *options], watch_memory=True)

    models = bench.empty_folder("many")
    for seed in range(bench.count(64, 4)):
        knot_file(models, 1000, "stl", seed)
    work = "Peak memory, a 64-job batch by default"
    result = Result("cliff-jobs", work, "MB", "growth", 1.1, against="a process a core")
    yield from _beside(bench, result, batch, partial(batch, "--jobs", len(os.sched_getaffinity(0))))


ROWS = [
    Row("cliff-background", _shared_background),
    Row("cliff-edges", _edges),
    Row("cliff-edges-10m", _many_edges),
    Row("cliff-atlas", _atlas),
    Row("cliff-textures", _textures),
    Row("cliff-planes", _planes),
    Row("cliff-sprites", _sprites),
    Row("cliff-jobs", _many_jobs),
]
