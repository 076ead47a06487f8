"""A new pose from Python, with depth, beside pyrender."""

import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from benchmarks.bench import ROOT, Bench, NotRun, Row
from benchmarks.meshes import knot_file
from benchmarks.processes import MESA, serving
from benchmarks.results import Check, Result
from render3d import Renderer
from render3d.geometry.transforms import placement
from render3d.numeric.arrays import Floats

TARGET = 4.0
SIZE, AMBIENT = (512, 512), 0.2
_TEXTURED = ROOT.parent / "shared/corpus/gltf/Suzanne/glTF/Suzanne.gltf"
_INTRINSICS = [[600, 0, 255.5], [0, 600, 255.5], [0, 0, 1]]
_CAMERA = [[1, 0, 0, 0], [0, -1, 0, 0], [0, 0, -1, 3.4], [0, 0, 0, 1]]
_LIGHTS = [
    {"type": "ambient", "intensity": AMBIENT},
    {"type": "sun", "direction": [0, 0, -1], "intensity": 0.8},
]


def _textured(_folder: Path) -> Path:
    if not _TEXTURED.exists():
        raise NotRun(f"{_TEXTURED.name} is not in ../{_TEXTURED.parent.relative_to(ROOT.parent)}")
    return _TEXTURED


MODELS: dict[str, tuple[str, Callable[[Path], Path]]] = {
    **{
        f"{count}k": (f"{count},000 triangles", partial(knot_file, triangles=1000 * count, suffix="ply"))
        for count in (16, 65, 260)
    },
    "gltf": ("a textured glTF", _textured),
}


def scene_of(model: Path, studio: bool) -> dict[str, Any]:
    """Like pyrender, it culls back faces."""
    shown = {"type": "model", "name": "model", "file": model, "material": {"double_sided": False}}
    camera = {"pose": _CAMERA, "intrinsics": _INTRINSICS}
    return {"size": SIZE, "camera": camera, "objects": [shown]} | ({} if studio else {"lights": _LIGHTS})


def turns(count: int) -> list[Floats]:
    return [np.vstack([placement(rotation=(23 * n, 37 * n, 0)), [0, 0, 0, 1]]) for n in range(count)]


def _same_depth(ours: Floats, theirs: Floats) -> Check:
    """Its depth is that of one of four samples, and so lies beside the pixel's centre."""
    both = (ours > 0) & (theirs > 0)
    overlap = both.sum() / max(((ours > 0) | (theirs > 0)).sum(), 1)
    error = float(np.median(np.abs(ours[both] / theirs[both] - 1))) if both.any() else 1.0
    detail = f"outlines overlap by {overlap:.1%}; depths differ by a median of {error:.3%}"
    return Check(bool(overlap > 0.97 and error < 2e-3), detail)


def _pose(name: str, bench: Bench) -> Iterator[Result]:
    work, build = MODELS[name]
    model, poses, depths = build(bench.folder), turns(bench.count(30, 2)), {}

    def ours(renderer: Renderer) -> float:
        start = time.perf_counter()
        for pose in poses:
            depths["ours"] = renderer.render(poses={"model": pose}, passes=["depth"]).depth
        return 1000 * (time.perf_counter() - start) / len(poses)

    sides: list[Any] = [partial(ours, Renderer(scene_of(model, studio))) for studio in (False, True)]
    check, saved = None, bench.folder / "depth.npy"
    with ExitStack() as stack:
        if bench.peer("pyrender"):
            job = {"model": str(model), "size": SIZE, "ambient": AMBIENT, "clip": [1, 6]}
            job |= {"intrinsics": _INTRINSICS, "camera": _CAMERA, "poses": np.array(poses).tolist()}
            command = [bench.peers_python, "-m", "benchmarks.peers.posing", bench.json_file("poses", job)]
            server = stack.enter_context(serving(command, MESA))

            def theirs() -> float:
                server.send(str(saved))
                return float(server.receive())

            sides.append(theirs)
        for side in sides:  # compiles kernels and shaders
            side()
        alike, studio, *peer = bench.interleave(*sides)
    if peer and depths["ours"] is not None:
        check = _same_depth(depths["ours"], np.load(saved))
    for row, label, figures, target in (
        ("", "", alike, TARGET),
        ("-studio", ", in the studio", studio, None),
    ):
        result = Result(f"pose-{name}{row}", f"A new pose with depth: {work}{label}", "ms", target=target)
        result.ours, result.theirs, result.check = figures, peer[0] if peer else [], check
        result.against, result.note = "pyrender", "" if peer else bench.absent("pyrender")
        yield result


ROWS = [Row(f"pose-{name}", partial(_pose, name)) for name in MODELS]
