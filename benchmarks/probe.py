"""Times render3d's Python API. As a program, it does so in a fresh process and prints JSON."""

import json
import sys
import time
from collections.abc import Callable
from pathlib import Path

from benchmarks.processes import run
from render3d.api import load_scene, render_frame, render_frames
from render3d.models.reading import read_model
from render3d.world.scene import Scene


def frame_milliseconds(scene: Scene, frames: range) -> float:
    """Wall time a frame on all cores, from evaluating the scene to the pixels in the caller's hands."""
    start = time.perf_counter()
    for _ in render_frames(scene, frames):
        pass
    return 1000 * (time.perf_counter() - start) / len(frames)


def probe(path: Path, frames: int) -> dict[str, float]:
    """`load` and `draw` in milliseconds, and the process's peak `memory` in megabytes."""
    finished = run([sys.executable, "-m", "benchmarks.probe", "time", path, frames], watch_memory=True)
    figures: dict[str, float] = json.loads(finished.output)
    return figures | {"memory": finished.megabytes}


def _time(path: str, frames: str) -> None:
    load_scene({"objects": [{"type": "box"}]})  # imports would hide how loading grows
    start = time.perf_counter()
    scene = load_scene(path)
    load = 1000 * (time.perf_counter() - start)
    frame_milliseconds(scene, range(2))
    print(json.dumps({"load": load, "draw": frame_milliseconds(scene, range(int(frames)))}))


def _draw_until_stopped(path: str) -> None:
    scene = load_scene(path)
    render_frame(scene, jobs=1)
    print("warm", flush=True)
    while True:
        for _ in render_frames(scene, jobs=1):
            pass


def _read(warm_up: str, path: str) -> None:
    """Prints seconds and triangles, as `peers/load.py` does."""
    read_model(warm_up)
    start = time.perf_counter()
    batches = read_model(path).instances()
    print(time.perf_counter() - start, sum(len(batch.meshes.faces) for batch in batches))


if __name__ == "__main__":
    programs: dict[str, Callable[..., None]] = {"time": _time, "draw": _draw_until_stopped, "read": _read}
    programs[sys.argv[1]](*sys.argv[2:])
