"""Draws a tab's pictures: quick ones while something moves, and the exact one at rest."""

import time
from collections.abc import Generator
from statistics import median
from typing import NamedTuple

from render3d.numeric.arrays import Pixels
from render3d.output.formats.jpeg import encode_jpeg
from render3d.output.formats.png import encode_png
from render3d.post.passes import history_frames
from render3d.preview.subject import Subject
from render3d.render.renderer import Renderer
from render3d.world.scene import Scene

Size = tuple[int, int]

_PICTURE_SECONDS = 0.022  # with encoding and showing, that makes over 30 a second
_DIVISORS = (2, 3, 6)
_SMALLEST_SIDE = 320  # of the longer one
_WORTH_SHRINKING = 0.8  # a smaller picture must take at most this share of the time
_TIMES_KEPT = 5
_FORGOTTEN_AFTER = 90  # pictures; a larger size is then tried again


class Picture(NamedTuple):
    data: bytes  # a PNG or a JPEG
    size: Size


class SizeChoice:
    """The largest size at which moving pictures come quickly enough, by the times that they took."""

    def __init__(self) -> None:
        self._times: dict[Size, list[float]] = {}
        self._count = 0

    def note(self, size: Size, seconds: float) -> None:
        self._count += 1
        self._times[size] = [*self._times.get(size, ()), seconds][-_TIMES_KEPT:]
        if self._count % _FORGOTTEN_AFTER == 0 and median(self._times[size]) < _PICTURE_SECONDS / 3:
            self._times = {size: self._times[size]}

    def best(self, full: Size) -> Size:
        smaller = [(-(-full[0] // each), -(-full[1] // each)) for each in _DIVISORS]
        best, least = full, float("inf")
        for size in (full, *(each for each in smaller if max(each) >= _SMALLEST_SIDE)):
            times = self._times.get(size, [])
            # A first picture fills caches, so it alone counts only if it is far too slow.
            if not times or (len(times) == 1 and times[0] < 4 * _PICTURE_SECONDS):
                return size
            if (seconds := median(times[1:] or times)) < least * _WORTH_SHRINKING:
                best, least = size, seconds
            if least <= _PICTURE_SECONDS:
                break
        return best


class Playback:
    """Frames that follow each other. With trails, one such frame costs a fraction of a lone one."""

    def __init__(self, renderer: Renderer, first: int) -> None:
        self._scene, self._next = renderer.scene, first
        self._history = max(map(history_frames, self._scene.shots))
        self._frames: Generator[Pixels, None, None] = renderer.draw(
            range(first, renderer.frame_count), lambda _, pixels: pixels
        )

    def reaches(self, scene: Scene, frame: int) -> bool:
        return scene is self._scene and 0 <= frame - self._next <= self._history

    def advance(self, frame: int) -> Pixels:
        for _ in range(self._next, frame + 1):
            pixels = next(self._frames)
        self._next = frame + 1
        return pixels

    def close(self) -> None:
        self._frames.close()


class Painter:
    """Use it from one thread."""

    def __init__(self, jobs: int | None) -> None:
        self._jobs, self._sizes = jobs, SizeChoice()
        self._playback: Playback | None = None
        self._overrides: tuple[str, ...] = ()

    def moving(self, subject: Subject, playing: bool) -> Picture:
        size = self._sizes.best(subject.scene.size)
        # While a param slides, each picture needs a load, and a second one would only delay it.
        is_sliding, self._overrides = (
            subject.variation.overrides != self._overrides,
            subject.variation.overrides,
        )
        scene, cameras = subject.approximate(None if is_sliding or size == subject.scene.size else size)
        renderer, started = Renderer(scene, jobs=self._jobs), time.perf_counter()
        if playing and not any(cameras) and scene.shots[subject.shot].trails:
            pixels = self._played(renderer, subject.frame)
        else:
            pixels = renderer.render(subject.time, list(cameras)).color
        if not is_sliding:
            self._sizes.note(scene.size, time.perf_counter() - started)
        return Picture((encode_png if scene.transparent else encode_jpeg)(pixels), scene.size)

    def resting(self, subject: Subject) -> Picture:
        self.stop_playing()
        scene, cameras = subject.exact()
        pixels = Renderer(scene, jobs=self._jobs).render(subject.time, list(cameras)).color
        return Picture(encode_png(pixels), scene.size)

    def stop_playing(self) -> None:
        if self._playback:
            self._playback.close()
        self._playback = None

    def _played(self, renderer: Renderer, frame: int) -> Pixels:
        if not (self._playback and self._playback.reaches(renderer.scene, frame)):
            self.stop_playing()
            self._playback = Playback(renderer, frame)
        return self._playback.advance(frame)
