"""Whole jobs for PyVista, pyrender and F3D, and the race that finds the fastest of them."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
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
from render3d.world.environment.background import DEFAULT_BACKGROUND

PEERS = {"pyvista": "PyVista", "pyrender": "pyrender", "f3d": "F3D"}
_CHECKED_EVERY = 7  # frames

Models = Sequence[tuple[str, Sequence[dict[str, Any]]]]  # each file, with a camera for each of its frames


@dataclass(frozen=True)
class Entrant:
    peer: str
    backend: str

    def __str__(self) -> str:
        return f"{PEERS[self.peer]} on {self.backend}"

    def seconds(self, bench: Bench, models: Models, size: tuple[int, int], suffix: str = "png") -> float:
        """Leaves its output in the folder `theirs`."""
        output = bench.empty_folder("theirs") / ("%04d.png" if suffix == "png" else f"clip.{suffix}")
        job = {"peer": self.peer, "backend": self.backend, "models": models, "size": size}
        file = bench.json_file("job", job | {"background": DEFAULT_BACKGROUND[:3], "output": str(output)})
        return run([bench.peers_python, "-m", "benchmarks.peers.job", file], MESA).seconds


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


def race(bench: Bench, job: Callable[[int], Models], size: tuple[int, int], frames: int) -> Race:
    """Time every entrant on the first frame of a job, and on its first `frames`."""
    times, absent = {}, []
    if missing := [name for peer, name in PEERS.items() if not bench.peer(peer)]:
        absent.append(bench.absent(*missing))
    for entrant in (each for each in ENTRANTS if bench.peer(each.peer)):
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


def _sampled(folder: Path) -> tuple[int, list[Pixels]]:
    """The number of frames in a folder's files, and some of them."""
    count, kept = 0, []
    for path in sorted(path for path in folder.iterdir() if path.suffix in (".png", ".gif", ".mp4")):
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
