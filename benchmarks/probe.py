"""Times render3d's Python API. As a program, it does so in a fresh process and prints JSON."""

import json
import sys
import time
from pathlib import Path

from benchmarks.processes import run
from render3d.api import load_scene, render_frame, render_frames
from render3d.objects.world import Scene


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


if __name__ == "__main__":
    if sys.argv[1] == "time":
        _time(*sys.argv[2:])
    else:
        _draw_until_stopped(sys.argv[2])
