"""Draws a tab's pictures: quick ones while something moves, and the exact one at rest."""

import copy
import time
from collections.abc import Callable, Iterator
from functools import lru_cache, partial
from statistics import median
from typing import NamedTuple

from render3d.numeric.arrays import Pixels
from render3d.output.formats.jpeg import encode_jpeg
from render3d.output.formats.png import encode_png
from render3d.post.passes import history_frames
from render3d.preview.messages import Request
from render3d.preview.subject import Cameras, Subject
from render3d.render.renderer import Renderer
from render3d.world.scene import Scene

Size = tuple[int, int]
Progress = Callable[[int, float], None]  # takes the paths a pixel, and the share of that picture that is done

_PICTURE_SECONDS = 0.029  # over 30 a second
_SLOW_SECONDS = 0.2  # a resting picture that takes longer, with its load, gets a quick one before it
_MOST_SLOW_IN_A_ROW = 3  # then playing goes on without trails, which need every frame to be drawn
_STEADY_SECONDS = 0.25  # for which a camera must stand still before trails are played
_ROUGH_PATHS = (1, 4, 16, 64, 256)  # of the traced pictures before the exact one
_DIVISORS = (2, 3, 6)
_SMALLEST_SIDE = 320  # of the longer one
_WORTH_SHRINKING = 0.8  # a smaller picture must take at most this share of the time
_TIMES_KEPT = 5
_REVIEW_SECONDS = 2.0  # of drawing, after which other sizes may be tried again


class Picture(NamedTuple):
    data: bytes  # a PNG or a JPEG
    resting: bool = False  # at full size, and in the scene's own quality
    exact: bool = False  # no better one follows


class SizeChoice:
    """The largest size at which moving pictures come quickly enough, by the times that they took."""

    def __init__(self) -> None:
        self._times: dict[Size, list[float]] = {}
        self._spent = 0.0

    def note(self, size: Size, seconds: float) -> None:
        self._spent += seconds
        self._times[size] = [*self._times.get(size, ()), seconds][-_TIMES_KEPT:]
        if self._spent > _REVIEW_SECONDS:  # the view may have changed, or the machine's other work
            self._spent, usual = 0.0, median(self._times[size])
            if usual > _PICTURE_SECONDS:
                self._times = {each: times for each, times in self._times.items() if each >= size}
            elif usual < _PICTURE_SECONDS / 2:
                self._times = {size: self._times[size]}

    def best(self, full: Size) -> Size:
        best, least = full, float("inf")
        for size in (full, *_smaller_sizes(full)):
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

    def __init__(self, scene: Scene, cameras: Cameras, first: int, jobs: int | None) -> None:
        self._shows, self._next = (scene, cameras), first
        self._history = max(map(history_frames, scene.shots))
        shots = [
            shot.seen_through(shot.camera_rig(keys)) if keys else copy.copy(shot)
            for shot, keys in zip(scene.shots, cameras, strict=True)
        ]
        for shot in shots:
            shot.quality = "fast"
        renderer = Renderer(scene.with_shots(shots), jobs=jobs)
        self._frames = renderer.draw(range(first, scene.frame_count), lambda _, pixels: pixels)

    def reaches(self, scene: Scene, cameras: Cameras, frame: int) -> bool:
        return (scene, cameras) == self._shows and -1 <= frame - self._next <= self._history

    def advance(self, frame: int) -> Pixels:
        for _ in range(self._next, frame + 1):
            self._pixels = next(self._frames)
        self._next = frame + 1
        return self._pixels

    def close(self) -> None:
        self._frames.close()


class Painter:
    """One thread may call `quick`, while another takes `resting` pictures."""

    def __init__(self, jobs: int | None) -> None:
        self._jobs, self._sizes = jobs, SizeChoice()
        self._playback: Playback | None = None
        self._scene: Scene | None = None  # of the last request
        self._cameras, self._steered_at = Cameras(), 0.0
        self._last: tuple[Size, float] | None = None  # the last moving picture's size, and when it was begun
        self._resting_seconds, self._slow_in_a_row = 0.0, 0

    def quick(self, subject: Subject, request: Request) -> Picture | None:
        """What shows while something moves, or until a slow resting picture is drawn."""
        is_new, self._scene = subject.scene is not self._scene, subject.scene
        if request.moving:
            return self._moving(subject, request, is_new)
        self._stop_playing()
        has_moved, self._last, self._slow_in_a_row = self._last is not None, None, 0
        shot, full = subject.scene.shots[subject.shot], subject.scene.size
        loading = subject.revision.seconds if is_new else 0.0
        is_slow, smaller = loading + self._resting_seconds > _SLOW_SECONDS, _smaller_sizes(full)
        shrinks = bool(is_slow and smaller and subject.revision.seconds < self._resting_seconds / 2)
        is_worthwhile = shrinks or _is_traced(shot) or (is_slow and _has_history(shot))
        if not subject.revision.is_draft and (has_moved or not is_worthwhile):
            return None
        scene, cameras = subject.approximate(smaller[0] if shrinks else full, wait=True)
        return _encoded(scene, self._instant(scene, subject.time, cameras))

    def resting(self, subject: Subject, progress: Progress) -> Iterator[Picture]:
        """Better and better ones, of which the last is exact. `progress` may raise, to stop."""
        (scene, cameras), shot = subject.exact(), subject.scene.shots[subject.shot]
        for paths in [each for each in _ROUGH_PATHS if _is_traced(shot) and 4 * each <= shot.paths]:
            renderer, report = Renderer(_without_history(scene), jobs=self._jobs), partial(progress, paths)
            frame = renderer.render(subject.time, list(cameras), paths=paths, progress=report)
            yield Picture(encode_png(frame.color), resting=True)
        started, renderer = time.perf_counter(), Renderer(scene, jobs=self._jobs)
        renderer.checkpoint = subject.stop_if_superseded  # trails take many drawings
        frame = renderer.render(subject.time, list(cameras), progress=partial(progress, shot.paths))
        self._resting_seconds = time.perf_counter() - started
        yield Picture(encode_png(frame.color), resting=True, exact=True)

    def _moving(self, subject: Subject, request: Request, is_new: bool) -> Picture:
        started = time.perf_counter()
        if self._last and request.waited and not is_new:  # so the browser's share of the time is known too
            self._sizes.note(self._last[0], started - self._last[1])
        size = self._sizes.best(subject.scene.size)
        if is_new and subject.revision.seconds > _PICTURE_SECONDS:
            size = subject.scene.size  # a param slides, and a second load for each picture would delay it
        scene, cameras = subject.approximate(size, wait=is_new)
        self._last = scene.size, started
        if cameras != self._cameras:
            self._cameras, self._steered_at = cameras, started
        is_steady = not any(cameras) or started - self._steered_at > _STEADY_SECONDS
        keeps_up = self._slow_in_a_row < _MOST_SLOW_IN_A_ROW
        if request.playing and is_steady and keeps_up and not is_new and scene.shots[subject.shot].trails:
            if not (self._playback and self._playback.reaches(scene, cameras, subject.frame)):
                self._stop_playing()
                self._playback, self._last = Playback(scene, cameras, subject.frame, self._jobs), None
            pixels = self._playback.advance(subject.frame)
            self._slow_in_a_row = (self._slow_in_a_row + 1) * (time.perf_counter() - started > _SLOW_SECONDS)
        else:
            self._stop_playing()
            pixels = self._instant(scene, subject.time, cameras)
        if self._last and not (request.waited or is_new):
            self._sizes.note(scene.size, time.perf_counter() - started)
        return _encoded(scene, pixels)

    def _instant(self, scene: Scene, seconds: float, cameras: Cameras) -> Pixels:
        renderer = Renderer(_without_history(scene), jobs=self._jobs)
        return renderer.render(seconds, list(cameras), quality="fast").color

    def _stop_playing(self) -> None:
        if self._playback:
            self._playback.close()
        self._playback = None


def _encoded(scene: Scene, pixels: Pixels) -> Picture:
    return Picture((encode_png if scene.transparent else encode_jpeg)(pixels))


def _smaller_sizes(full: Size) -> list[Size]:
    sizes = [(-(-full[0] // each), -(-full[1] // each)) for each in _DIVISORS]
    return [size for size in sizes if max(size) >= _SMALLEST_SIDE]


def _is_traced(shot: Scene) -> bool:
    return shot.quality == "photo" and shot.raster == "depth"


def _has_history(shot: Scene) -> bool:
    return bool(shot.trails) or shot.motion_blurred


@lru_cache(maxsize=2)
def _without_history(scene: Scene) -> Scene:
    """Trails and motion blur draw many moments for one picture."""
    if not any(map(_has_history, scene.shots)):
        return scene
    shots = list(map(copy.copy, scene.shots))
    for shot in shots:
        shot.trails, shot.motion_blurred = None, False
    return scene.with_shots(shots)
