"""Whole jobs for PyVista, pyrender and F3D, and the race that finds the fastest of them."""

import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path
from typing import Any

import imageio_ffmpeg
import numpy as np
from PIL import Image, ImageSequence

from benchmarks.bench import Bench
from benchmarks.pictures import same_outlines
from benchmarks.processes import MESA, CommandFailed, run
from benchmarks.results import Check
from render3d.numeric.arrays import Pixels
from render3d.workers import in_parallel
from render3d.world.environment.background import DEFAULT_BACKGROUND

PEERS = {"pyvista": "PyVista", "pyrender": "pyrender", "f3d": "F3D"}
_CHECKED_EVERY = 7  # frames

Models = Sequence[tuple[str, Sequence[dict[str, Any]]]]  # each file, with a camera for each of its frames


@dataclass(frozen=True)
class Entrant:
    peer: str
    backend: str
    processes: int = 1  # several share out models of one frame each
    threaded: bool = True  # whether llvmpipe has threads of its own

    def __str__(self) -> str:
        shared = f", {self.processes} processes" * (self.processes > 1) + " without threads" * (
            not self.threaded
        )
        return f"{PEERS[self.peer]} on {self.backend}{shared}"

    def seconds(self, bench: Bench, models: Models, size: tuple[int, int], suffix: str = "png") -> float:
        """Leaves its output in the folder `theirs`."""
        output = bench.empty_folder("theirs") / ("%04d.png" if suffix == "png" else f"clip.{suffix}")
        job = {"peer": self.peer, "backend": self.backend, "size": size, "output": str(output)}
        job |= {"background": DEFAULT_BACKGROUND[:3]}
        bounds = sorted({len(models) * share // self.processes for share in range(self.processes + 1)})
        files = [
            bench.json_file(f"job-{first}", job | {"models": models[first:end], "first": first})
            for first, end in pairwise(bounds)
        ]
        settings = MESA | ({} if self.threaded else {"LP_NUM_THREADS": "0"})
        start = time.perf_counter()
        in_parallel(
            lambda file: run([bench.peers_python, "-m", "benchmarks.peers.job", file], settings), files
        )
        return time.perf_counter() - start


ENTRANTS = [Entrant(peer, "EGL") for peer in PEERS] + [Entrant(peer, "OSMesa") for peer in ("pyvista", "f3d")]


@dataclass(frozen=True)
class Race:
    """Each entrant's seconds for the first frame and for each further one."""

    times: dict[Entrant, tuple[float, float]]
    absent: list[str]

    def winner(self, frames: int) -> tuple[Entrant | None, str]:
        expected = {entrant: first + (frames - 1) * each for entrant, (first, each) in self.times.items()}
        listed = [f"{entrant} about {seconds:.1f} s" for entrant, seconds in expected.items()]
        return min(expected, key=lambda each: expected[each], default=None), "; ".join(listed + self.absent)


def race(
    bench: Bench,
    job: Callable[[int], Models],
    size: tuple[int, int],
    frames: int,
    entrants: Sequence[Entrant] = ENTRANTS,
) -> Race:
    """Time every entrant on the first frame of a job, and on its first `frames`."""
    times, absent = {}, []
    if missing := [name for peer, name in PEERS.items() if not bench.peer(peer)]:
        absent.append(bench.absent(*missing))
    for entrant in (each for each in entrants if bench.peer(each.peer)):
        try:
            # The first run fills the caches of files and shaders.
            first = min(entrant.seconds(bench, job(1), size) for _ in range(bench.count(2, 1)))
            times[entrant] = first, max(entrant.seconds(bench, job(frames), size) - first, 0) / (frames - 1)
        except CommandFailed as error:
            absent.append(f"{entrant} FAILED: {str(error).strip().splitlines()[-1]}")
    return Race(times, absent)


def same_outputs(bench: Bench, frames: int) -> Check:
    """Whether the folders `ours` and `theirs` each hold that many frames, framed alike."""
    (our_count, ours), (their_count, theirs) = (_sampled(bench.folder / side) for side in ("ours", "theirs"))
    if not our_count == their_count == frames:
        return Check(False, f"{our_count} and {their_count} frames, not {frames}")
    return same_outlines(zip(ours, theirs, strict=True))


def output_sizes(bench: Bench, with_peer: bool) -> list[int]:
    """The bytes of the pictures and videos in the folders `ours` and `theirs`."""
    sides = ("ours", "theirs")[: 1 + with_peer]
    return [sum(path.stat().st_size for path in _outputs(bench.folder / side)) for side in sides]


def _outputs(folder: Path) -> list[Path]:
    return sorted(path for path in folder.iterdir() if path.suffix in (".png", ".gif", ".mp4"))


def _sampled(folder: Path) -> tuple[int, list[Pixels]]:
    """The number of frames in a folder's files, and some of them."""
    count, kept = 0, []
    for path in _outputs(folder):
        for image in _images(path):
            if count % _CHECKED_EVERY == 0:
                kept.append(np.asarray(image.convert("RGB")))
            count += 1
    return count, kept


def _images(path: Path) -> Iterator[Image.Image]:
    if path.suffix == ".mp4":
        frames = imageio_ffmpeg.read_frames(path)
        size = next(frames)["size"]
        yield from (Image.frombytes("RGB", size, frame) for frame in frames)
    else:
        with Image.open(path) as image:
            yield from ImageSequence.Iterator(image)
