"""Drawing alone, beside Mesa's llvmpipe."""

import json
import time
from collections.abc import Iterator, Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from statistics import geometric_mean, median

import numpy as np
from PIL import Image

from benchmarks.bench import Bench, NotRun, Row
from benchmarks.handover import for_opengl
from benchmarks.pictures import same_picture
from benchmarks.probe import frame_milliseconds
from benchmarks.processes import MESA, Server, serving
from benchmarks.results import Check, Result
from benchmarks.workloads import BACKGROUND, DRAWING
from render3d.api import load_scene, render_frame
from render3d.workers import core_count
from render3d.world.scene import Scene

TARGET, MEAN_TARGET = 3.0, 5.0


@dataclass(frozen=True)
class Setup:
    """One way of using llvmpipe."""

    sharing: str
    way: str
    servers: Sequence[Server]

    def milliseconds(self, frames: range) -> float:
        start = time.perf_counter()
        for number, server in enumerate(self.servers):
            server.send(json.dumps([self.way, list(frames[number :: len(self.servers)]), None]))
        for server in self.servers:
            server.receive()
        return 1000 * (time.perf_counter() - start) / len(frames)

    def check(self, scene: Scene, stem: Path) -> Check:
        """On a late frame, so that the motion must agree too. Both pictures are left beside `stem`."""
        frame, file = scene.frame_count * 2 // 3, f"{stem}.npy"
        self.servers[0].send(json.dumps([self.way, [frame], file]))
        self.servers[0].receive()
        ours, theirs = render_frame(scene, frame), np.load(file)
        Image.fromarray(np.hstack([ours, theirs])[..., :3]).save(f"{stem}.png", compress_level=1)
        return same_picture(ours, theirs, BACKGROUND)


def _setups(bench: Bench, scene: Scene, stack: ExitStack) -> Iterator[Setup]:
    np.savez(arrays := bench.folder / "arrays.npz", **for_opengl(scene))
    command = [bench.peers_python, "-m", "benchmarks.peers.llvmpipe", arrays]
    cores = core_count()
    for sharing, processes, threads in (("a process a core", cores, 0), ("threaded", 1, cores)):
        env = MESA | {"LP_NUM_THREADS": str(threads)}
        servers = [stack.enter_context(serving(command, env)) for _ in range(processes)]
        renderer, ways = [json.loads(server.receive()) for server in servers][-1]
        if "llvmpipe" not in renderer:
            raise NotRun(f"OpenGL here is {renderer}, not llvmpipe")
        bench.record.machine["OpenGL"] = renderer
        yield from (Setup(sharing, way, servers) for way in ways)


def _fastest(bench: Bench, setups: Sequence[Setup]) -> tuple[Setup, str]:
    trial = range(core_count() * bench.count(3, 1))
    # The best of several tries, of which the first compiles the shaders.
    tries = [[setup.milliseconds(trial) for setup in setups] for _ in range(bench.count(4, 2))]
    best = np.min(tries, axis=0)
    listed = "; ".join(f"{s.sharing}, {s.way}: {ms:.1f}" for s, ms in zip(setups, best, strict=True))
    return setups[int(best.argmin())], f"ms in the trial: {listed}"


def _draw(name: str, bench: Bench) -> Iterator[Result]:
    work, build = DRAWING[name]
    scene = load_scene(build(bench.folder))
    frames = range(0, scene.frame_count, bench.count(3 if name == "mesh-1m" else 1, 15))
    frames = frames[: len(frames) - len(frames) % core_count()] or frames  # the same share for each process
    result = Result(f"draw-{name}", f"Drawing: {work}", "ms", target=TARGET, against="llvmpipe")
    ours, theirs = partial(frame_milliseconds, scene, frames), None
    ours()
    with ExitStack() as stack:
        if bench.peer("moderngl"):
            setup, result.note = _fastest(bench, list(_setups(bench, scene, stack)))
            result.check = setup.check(scene, bench.folder / result.name)
            result.against = f"llvmpipe, {setup.sharing}"
            theirs = partial(setup.milliseconds, frames)
        else:
            result.note = bench.absent("moderngl")
        result.ours, result.theirs = bench.interleave(ours, theirs)
    yield result
    yield _mean(bench.record.results | {result.name: result})


def _mean(results: dict[str, Result]) -> Result:
    mean = Result("draw-mean", "Drawing: geometric mean", "ms", target=MEAN_TARGET, against="llvmpipe")
    rows = [row for name in DRAWING if (row := results.get(f"draw-{name}")) and row.value]
    if len(rows) == len(DRAWING):
        mean.ours = [geometric_mean(median(row.ours) for row in rows)]
        mean.theirs = [geometric_mean(median(row.theirs) for row in rows)]
        mean.quick = any(row.quick for row in rows)
    else:
        mean.note = "needs all five drawing rows"
    return mean


ROWS = [Row(f"draw-{name}", partial(_draw, name)) for name in DRAWING]
