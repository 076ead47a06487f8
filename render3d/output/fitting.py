"""The best GIF, WebP, MP4 or WebM that fits a number of bytes.

The frames are drawn once, and wait on disk. They are then encoded with one compromise after another, from a
list that runs from the best to the smallest, and that is searched by bisection.
"""

import logging
import math
from collections.abc import Generator, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing, contextmanager
from dataclasses import replace
from fractions import Fraction
from typing import Any, BinaryIO, NamedTuple

import numpy as np
from isal import isal_zlib
from PIL import Image

from render3d.errors import OutputError, log
from render3d.numeric.arrays import Pixels
from render3d.output.staging import as_write_error
from render3d.output.targets import Target
from render3d.output.writer import MAX_LOSS, ClipSpec
from render3d.output.writing import Convert, Draw, Progress, staged, write_clip
from render3d.workers import core_count, map_ahead

_SEAL_BYTES = 128
_SHRINK = 0.95  # from one size to the next
_SMALLEST_SIDE = 64  # the longer one
_UNSEEN_LOSS = 10  # up to here, coarser encoding shows less than a smaller picture does
# A GIF or WebP drops frames once it is this small, but keeps this many a second.
_RATES = ((1.0, 24), (0.7, 15), (0.45, 10))


class Compromise(NamedTuple):
    size: tuple[int, int]
    step: int = 1  # every so many frames are kept
    loss: int = 0  # see `ClipSpec`


def write_fitted(
    clip: ClipSpec, target: Target, draw: Draw, most_bytes: int, progress: Progress | None = None
) -> int:
    """Write `clip` in at most `most_bytes`, and say what that cost. Returns the number of frames kept."""
    room = most_bytes - (_SEAL_BYTES if target.owner else 0)
    ladder = list(dict.fromkeys(_compromises(clip, target.format)))
    with staged(clip, [target]) as (draft,), as_write_error(target.path), ExitStack() as cleanup:
        frames = _Spool(cleanup.enter_context(draft.with_suffix(".frames").open("w+b")), clip, draw, progress)
        trial = Target(draft.with_suffix(".trial"), target.format, label=target.name)
        best: tuple[Compromise, int, list[logging.LogRecord]] | None = None
        low, high, rung, sizes = 0, len(ladder), 0, []
        while low < high:
            with _held_notices() as notices:
                kept = write_clip(_compromised(clip, ladder[rung]), [trial], frames.reader(ladder[rung].size))
            sizes.append(trial.path.stat().st_size)
            if sizes[-1] <= room:
                trial.path.replace(draft)
                best, high = (ladder[rung], kept, notices), rung
            else:
                low = rung + 1
            rung = (low + high) // 2
        if best is None:
            raise OutputError(
                f"{target.path}: it cannot fit in {byte_text(most_bytes)}: even at "
                f"{_size_text(ladder[-1].size)} it takes {byte_text(sizes[-1] + most_bytes - room)}; "
                "allow more, or take fewer frames with --frames"
            )
        chosen, kept, notices = best
        outcome = f"{byte_text(draft.stat().st_size)} of {byte_text(most_bytes)}"
    for notice in notices:
        log.handle(notice)
    log.info("%s: %s, %s", target.name, outcome, _given_up(clip, chosen, sizes[0]))
    return kept


def byte_text(count: int) -> str:
    """Rounded up, so that a file fits in the size that a message gives for it."""
    unit, name = (10**6, "MB") if count >= 10**6 else (1000, "kB")
    return f"{math.ceil(100 * count / unit) / 100:g} {name}"


def _compromises(clip: ClipSpec, kind: str) -> Iterator[Compromise]:
    """Each gives up a little more than the one before."""
    (width, height), scale, step, loss = clip.size, 1.0, 1, 0
    is_video, size = kind in ("mp4", "webm"), clip.size
    yield Compromise(size)
    while kind != "gif" and loss < _UNSEEN_LOSS:
        loss += 1
        yield Compromise(size, step, loss)
    while max(size) > _SMALLEST_SIDE:
        slowest = min(rate for at_most, rate in _RATES if scale <= at_most)
        if not is_video and clip.fps / (step + 1) >= slowest and step + 1 < len(clip.numbers):
            # Fewer frames leave room for larger ones.
            step, scale = step + 1, min(scale * _SHRINK * math.sqrt((step + 1) / step), 1)
        else:
            scale *= _SHRINK
        unit = 2 if is_video else 1
        size = max(round(width * scale / unit), 1) * unit, max(round(height * scale / unit), 1) * unit
        if kind != "gif":
            loss = max(loss, min(round(_UNSEEN_LOSS + (1 - scale) * 8), MAX_LOSS))
        yield Compromise(size, step, loss)
    if kind != "gif":
        yield Compromise(size, step, MAX_LOSS)


def _compromised(clip: ClipSpec, compromise: Compromise) -> ClipSpec:
    numbers = clip.numbers[:: compromise.step]
    fps = clip.fps * Fraction(len(numbers), len(clip.numbers))  # the duration stays
    return replace(clip, size=compromise.size, numbers=numbers, fps=fps, loss=compromise.loss, inputs=())


def _given_up(clip: ClipSpec, chosen: Compromise, full_bytes: int) -> str:
    changes = []
    if chosen.size != clip.size:
        changes.append(f"size ({_size_text(clip.size)} to {_size_text(chosen.size)})")
    if chosen.step > 1:
        changes.append(f"frame rate ({float(clip.fps):.3g} to {float(_compromised(clip, chosen).fps):.3g})")
    if chosen.loss:
        changes.append(f"detail ({chosen.loss} of {MAX_LOSS} steps coarser)")
    if not changes:
        return "with nothing given up"
    return f"down from {byte_text(full_bytes)} by giving up {', '.join(changes)}"


def _size_text(size: tuple[int, int]) -> str:
    return f"{size[0]}x{size[1]}"


@contextmanager
def _held_notices() -> Iterator[list[logging.LogRecord]]:
    """Only the encoding that is chosen has its say."""
    held: list[logging.LogRecord] = []

    def hold(record: logging.LogRecord) -> bool:
        held.append(record)
        return False

    log.addFilter(hold)
    try:
        yield held
    finally:
        log.removeFilter(hold)


class _Spool:
    """A clip's frames, compressed in one file."""

    def __init__(self, file: BinaryIO, clip: ClipSpec, draw: Draw, progress: Progress | None) -> None:
        self._file, self._clip = file, clip
        self._places: dict[int, tuple[int, int]] = {}
        with closing(draw(clip.numbers, lambda _, pixels: isal_zlib.compress(pixels.tobytes(), 1))) as drawn:
            for number, packed in zip(clip.numbers, drawn, strict=True):
                self._places[number] = file.tell(), file.write(packed)
                if progress:
                    progress(len(self._places), len(clip.numbers))

    def reader(self, size: tuple[int, int]) -> Draw:
        """Stands in for a renderer whose frames have this size."""

        def draw(numbers: Sequence[int], convert: Convert) -> Generator[Any, None, None]:
            def unpack(item: tuple[int, bytes]) -> Any:
                return convert(item[0], self._unpacked(item[1], size))

            jobs = self._clip.jobs or core_count()
            with ThreadPoolExecutor(jobs) as pool:
                yield from map_ahead(pool, unpack, map(self._read, numbers), 2 * jobs)

        return draw

    def _read(self, number: int) -> tuple[int, bytes]:
        offset, length = self._places[number]
        self._file.seek(offset)
        return number, self._file.read(length)

    def _unpacked(self, packed: bytes, size: tuple[int, int]) -> Pixels:
        image = Image.frombytes("RGBA", self._clip.size, isal_zlib.decompress(packed))
        return np.array(image.resize(size, Image.Resampling.BICUBIC))  # weighted by alpha
