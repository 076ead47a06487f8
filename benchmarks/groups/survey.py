"""A rough time for everything, to find whatever is far slower than its work warrants."""

import logging
import time
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Literal

from benchmarks.bench import GALLERY, Bench, Row
from benchmarks.groups.memory import CLIP_FORMATS
from benchmarks.probe import frame_milliseconds
from benchmarks.processes import RENDER3D, run
from benchmarks.results import Result
from benchmarks.survey_cases import cases
from render3d.api import load_scene, render_to
from render3d.errors import log
from render3d.workers import core_count
from render3d.world.scene import Scene

RASTERS: tuple[Literal["depth", "pillow"], ...] = ("depth", "pillow")
SIZES = {"thumb": (256, 144), "1080p": (1920, 1080), "4K": (3840, 2160)}
_TOO_SLOW = 1.5  # seconds for one figure, after which the next larger size is left out


def _by_size(bench: Bench, source: Path, measure: Callable[[Scene], float]) -> dict[str, float]:
    figures = {}
    for raster in RASTERS:
        for label, size in list(SIZES.items())[: bench.count(len(SIZES), 1)]:
            scene = load_scene(source, size=size, raster=raster)
            if label == "thumb":
                measure(scene)  # compiles and imports
            start = time.perf_counter()
            figures[f"{raster} {label}"] = measure(scene)
            if time.perf_counter() - start > _TOO_SLOW:
                break
    return figures


def _middle_frames(scene: Scene) -> float:
    """A few frames, after one a core has filled the scene's caches. With trails, their history is in it."""
    middle, cores = scene.frame_count // 2, core_count()
    frames = range(scene.frame_count)[middle : middle + cores]
    if scene.shots[0].raster == "depth" and not any(shot.trails for shot in scene.shots):
        frame_milliseconds(scene, frames)
    return frame_milliseconds(scene, frames)


def _command(source: Path, output: Path, *options: object) -> float:
    return 1000 * run([*RENDER3D, "render", source, "-o", output, *options]).seconds


def _scenes(part: str, bench: Bench) -> Iterator[Result]:
    log.setLevel(logging.ERROR)  # the Pillow rasterizer says what it leaves out of each scene
    for name, source in cases(bench):
        if name.startswith(part):
            figures = _by_size(bench, source, _middle_frames)
            start = time.perf_counter()
            load_scene(source)
            load = 1000 * (time.perf_counter() - start)
            command = _command(source, bench.folder / "still.png", "--frame", 0)
            bench.record.survey[name] = {"load": load, **figures, "command": command}
    yield from ()


def _outputs(bench: Bench) -> Iterator[Result]:
    for suffix in ("jpg", *CLIP_FORMATS):
        frames = range(1 if suffix == "jpg" else 4)
        output = bench.empty_folder("ours") / ("%04d.png" if suffix == "png" else f"clip.{suffix}")
        figures = _by_size(bench, GALLERY["confetti"], partial(_written, output, frames))
        command = _command(GALLERY["confetti"], output, "--frames", f"0:{len(frames)}")
        bench.record.survey[f"output-{suffix}"] = {**figures, "command": command}
    yield from ()


def _written(output: Path, frames: range, scene: Scene) -> float:
    start = time.perf_counter()
    render_to(scene, output, frames)
    return 1000 * (time.perf_counter() - start) / len(frames)


ROWS = [
    *(
        Row(f"survey-{part}", partial(_scenes, part))
        for part in ("gallery", "object", "material", "model", "hard")
    ),
    Row("survey-output", _outputs),
]
