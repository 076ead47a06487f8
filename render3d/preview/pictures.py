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
_SLOW_SECONDS = 0.2  # a resting picture that takes longer gets a quick one before it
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
    """Use it from one thread."""

    def __init__(self, jobs: int | None) -> None:
        self._jobs, self._sizes = jobs, SizeChoice()
        self._playback: Playback | None = None
        self._scene: Scene | None = None  # of the last request
        self._cameras, self._steered_at = Cameras(), 0.0
        self._last: tuple[Size, float] | None = None  # the last moving picture's size, and when it was begun
        self._resting_seconds, self._slow_in_a_row = 0.0, 0

    def pictures(self, subject: Subject, request: Request, progress: Progress) -> Iterator[Picture]:
        """Better and better ones, to be shown in turn. `progress` is told of traced light, and may raise."""
        # A scene that has just loaded is being edited, or a param slides: a second load would only delay it.
        is_new, self._scene = subject.scene is not self._scene, subject.scene
        if request.moving or subject.revision.is_draft:
            yield self._moving(subject, request, is_new)
            return
        self._stop_playing()
        shot = subject.scene.shots[subject.shot]
        is_traced = shot.quality == "photo" and shot.raster == "depth"
        if not self._last and (is_traced or (self._resting_seconds > _SLOW_SECONDS and _has_history(shot))):
            yield self._moving(subject, request, is_new)
        self._last, self._slow_in_a_row = None, 0
        scene, cameras = subject.exact()
        rough = [paths for paths in _ROUGH_PATHS if is_traced and 4 * paths <= shot.paths]
        for paths in rough:
            renderer = Renderer(_without_history(scene), jobs=self._jobs)
            frame = renderer.render(
                subject.time, list(cameras), paths=paths, progress=partial(progress, paths)
            )
            yield Picture(encode_png(frame.color), resting=True)
        started, renderer = time.perf_counter(), Renderer(scene, jobs=self._jobs)
        frame = renderer.render(subject.time, list(cameras), progress=partial(progress, shot.paths))
        self._resting_seconds = time.perf_counter() - started
        yield Picture(encode_png(frame.color), resting=True, exact=True)

    def _moving(self, subject: Subject, request: Request, is_new: bool) -> Picture:
        started = time.perf_counter()
        if self._last and request.waited and not is_new:  # so the browser's share of the time is known too
            self._sizes.note(self._last[0], started - self._last[1])
        size = self._sizes.best(subject.scene.size)
        scene, cameras = subject.approximate(None if is_new or size == subject.scene.size else size)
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
            renderer = Renderer(_without_history(scene), jobs=self._jobs)
            pixels = renderer.render(subject.time, list(cameras), quality="fast").color
        if self._last and not (request.waited or is_new):
            self._sizes.note(scene.size, time.perf_counter() - started)
        return Picture((encode_png if scene.transparent else encode_jpeg)(pixels))

    def _stop_playing(self) -> None:
        if self._playback:
            self._playback.close()
        self._playback = None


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
