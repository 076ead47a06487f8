"""How cost grows with the work: ten times as much of each thing, trails, and a larger maze."""

from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

from benchmarks import workloads
from benchmarks.bench import GALLERY, Bench, Row
from benchmarks.meshes import knot_file
from benchmarks.probe import frame_milliseconds, probe
from benchmarks.results import Result
from benchmarks.workloads import Document
from render3d.api import load_scene
from render3d.world.scene import Scene

_FIGURES = {"draw": ("a frame", "ms"), "load": ("loading", "ms"), "memory": ("peak memory", "MB")}


def _pixels(folder: Path, count: int) -> Document:
    scale = (count / (1280 * 720)) ** 0.5
    return workloads.textured_ground(folder) | {"size": [round(1280 * scale), round(720 * scale)]}


# The usual amount of each thing, and a scene with any amount of it.
_AXES: dict[str, tuple[int, Callable[[Path, int], Document]]] = {
    "triangles": (100_000, lambda folder, count: workloads.turning_model(knot_file(folder, count, "ply"))),
    "pieces": (20_000, lambda _, count: workloads.confetti(count)),
    "objects": (2_000, lambda _, count: workloads.many_objects(count)),
    "rows": (2_000, workloads.labelled_bars),
    "pixels": (1280 * 720, _pixels),
}


def _tenfold(axis: str, bench: Bench) -> Iterator[Result]:
    usual, build = _AXES[axis]
    usual = bench.count(usual, usual // 20)
    scenes = [bench.json_file(f"{axis}-{count}", build(bench.folder, count)) for count in (10 * usual, usual)]
    probe(scenes[1], 1)  # compiles the kernels
    sides = bench.interleave(*(partial(probe, path, bench.count(12, 2)) for path in scenes), repeats=3)
    for figure, (label, unit) in _FIGURES.items():
        large, small = ([found[figure] for found in side] for side in sides)
        work = f"10x the {axis}: {label}"
        yield Result(f"tenfold-{axis}-{figure}", work, unit, "growth", 11, large, small, f"{usual:,} {axis}")


def frame_cost(bench: Bench, result: Result, scene: Scene, usual: Scene) -> Result:
    sides = [partial(frame_milliseconds, each, range(bench.count(120, 4))) for each in (scene, usual)]
    for each in (scene, usual):
        frame_milliseconds(each, range(2))
    result.ours, result.theirs = bench.interleave(*sides, repeats=3)
    return result


def _trails(bench: Bench) -> Iterator[Result]:
    result = Result("trails", "A frame with trails", "ms", "growth", 2, against="no trails")
    one_frame = float(1 / load_scene(GALLERY["swarm"]).fps)
    scenes = (load_scene(GALLERY["swarm"], overrides=[f"trails={life}"]) for life in (one_frame, "null"))
    yield frame_cost(bench, result, *scenes)


def _maze(bench: Bench) -> Iterator[Result]:
    def walk(side: int) -> Scene:
        maze = {"type": "maze", "name": "maze", "generate": [side, side]}
        camera = {"walk": "maze", "fov": 68, "far": 14}
        lights = [{"type": "headlight", "range": 10}]
        return load_scene({"duration": 4, "camera": camera, "lights": lights, "objects": [maze]})

    result = Result("maze", "A frame of a 900x900 maze", "ms", "growth", 2, against="90x90")
    yield frame_cost(bench, result, walk(bench.count(900, 120)), walk(90))


def _surface(look: str, bench: Bench) -> Iterator[Result]:
    def waves(time: str) -> Scene:
        height = f"sin(720 * u + 90 * {time}) * cos(540 * v - 45 * {time})"
        surface = {
            "type": "surface",
            "point": {"expr": f"[4 * u - 2, 0.4 * {height}, 2 - 4 * v]"},
            "material": {"color": {"expr": f"viridis(0.5 + 0.5 * {height})"}},
        }
        # The camera turns, so that no frame of the still surface can be reused.
        camera = {"orbit": {"azimuth": {"from": 0, "to": 90}, "elevation": 30}}
        lights = {"lights": [{"type": "ambient"}, {"type": "sun"}]} if look == "lights" else {}
        return load_scene({"duration": 4, "camera": camera, "objects": [surface], **lights})

    work = f"A frame of a moving 100x100 surface ({look})"
    result = Result(f"surface-{look}", work, "ms", "growth", 2, against="standing still")
    yield frame_cost(bench, result, waves("t"), waves("0"))


def _bars(bench: Bench) -> Iterator[Result]:
    result = Result(
        "bars", "A frame of 200 growing, labelled bars", "ms", "growth", 2, against="standing still"
    )
    count = bench.count(200, 10)
    scenes = (load_scene(workloads.labelled_bars(bench.folder, count, growing)) for growing in (True, False))
    yield frame_cost(bench, result, *scenes)


ROWS = [
    *(Row(f"tenfold-{axis}", partial(_tenfold, axis)) for axis in _AXES),
    Row("trails", _trails),
    Row("bars", _bars),
    Row("maze", _maze),
    *(Row(f"surface-{look}", partial(_surface, look)) for look in ("lights", "studio")),
]
