"""A scene of shots, which are played in turn."""

import copy
from bisect import bisect_right
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from fractions import Fraction
from typing import Any, NamedTuple

from render3d.errors import Problem, Render3dError, SceneError
from render3d.numeric.arrays import Floats
from render3d.scene.document import Document
from render3d.scene.schema.editing import OverlapNode
from render3d.snapshot import Snapshot
from render3d.world.assets import Assets
from render3d.world.camera.rig import CameraRig
from render3d.world.context import Context, check_length
from render3d.world.options import Options
from render3d.world.scene import Scene
from render3d.world.shutter import Shutter


class Playing(NamedTuple):
    """A shot that shows at some moment."""

    shot: Scene
    position: float  # in its own frames
    transition: tuple[OverlapNode, float] | None  # and the share of it that has passed, if it is coming in


class Montage(Scene):
    """A Scene to its users. It has no objects of its own: each of its `shots` is a Scene that has."""

    def __init__(self, name: str, document: Document, options: Options, assets: Assets) -> None:
        self.name, self.animated, self.loop, self.params = name, True, False, document.params
        self.size, self.fps = options.size or document.root.size, options.fps or document.root.fps
        times = list(_times(document.shots, options.turntable))
        self.duration = float(times[-1][1])
        check_length(self.duration, self.fps)
        # Each end is rounded by itself, so that many shots do not drift from their sound.
        self.spans = [range(round(start * self.fps), round(end * self.fps)) for start, end in times]
        self.frame_count = max(self.spans[-1].stop, 1)
        self._transitions = [_overlap(each) for each in document.shots]

        options = replace(options, size=self.size, fps=self.fps)
        shots: list[Scene] = []
        problems: list[Problem] = []
        for each, span in zip(document.shots, self.spans, strict=True):
            try:
                shots.append(Scene(name, Context(each, options, assets, max(len(span), 1))))
            except SceneError as error:
                problems += error.problems
        if problems:
            raise SceneError(dict.fromkeys(problems))
        self._shots = tuple(shots)
        self.samples, self.raster = shots[0].samples, shots[0].raster
        self.quality = "photo" if any(shot.quality == "photo" for shot in shots) else "fast"
        self.paths = max(shot.paths for shot in shots)
        self.triangles = max(shot.triangles for shot in shots)
        self.transparent = any(shot.transparent for shot in shots)
        self.files, self.missing = assets.files, tuple(assets.missing)

    @property
    def shots(self) -> tuple[Scene, ...]:
        return self._shots

    def time_of(self, frame: float) -> float:
        return frame * self.fps.denominator / self.fps.numerator

    def playing(self, position: float) -> list[Playing]:
        """The shot at a position in frames or, in a transition, the outgoing and the incoming one."""
        number = bisect_right(self.spans, position, key=lambda span: span.start) - 1
        shot, start, transition = self._shots[number], self.spans[number].start, self._transitions[number]
        before = self.spans[number - 1]
        if transition is None or position >= before.stop:
            return [Playing(shot, position - start, None)]
        return [
            Playing(self._shots[number - 1], position - before.start, None),
            Playing(shot, position - start, (transition, (position - start) / (before.stop - start))),
        ]

    def seen_from(self, view: str) -> Scene:
        return self.with_shots(shot.seen_from(view) for shot in self._shots)

    def with_shots(self, shots: Iterable[Scene]) -> Scene:
        other = copy.copy(self)
        other._shots = tuple(shots)
        return other

    def camera_rig(self, keys: Mapping[str, Any]) -> CameraRig:
        raise Render3dError(f"{self.name}: a camera belongs to one of the scene's shots")

    def snapshot(
        self,
        time: float = 0.0,
        rig: CameraRig | None = None,
        shutter: Shutter | None = None,
        poses: Mapping[str, Floats] | None = None,
        quality: str | None = None,
    ) -> Snapshot:
        """Of the shot that began last."""
        shot, position, _ = self.playing(round(time * float(self.fps), 6))[-1]
        return shot.snapshot(shot.time_of(position), rig, shutter, poses, quality)


def _overlap(shot: Document) -> OverlapNode | None:
    return shot.root.transition if isinstance(shot.root.transition, OverlapNode) else None


def _times(shots: Sequence[Document], turntable: float | None) -> Iterator[tuple[Fraction, Fraction]]:
    """The start and the end of each shot, in seconds, by the digits that were written."""
    end = alone = Fraction(0)
    for shot in shots:
        transition, duration = _overlap(shot), Fraction(str(turntable or shot.root.duration))
        overlap = Fraction(str(transition.duration)) if transition else Fraction(0)
        if overlap > min(duration, alone):
            room = (
                f"the shot lasts only {float(duration):g} s"
                if duration < alone
                else f"the shot before has only {float(alone):g} s left for it"
            )
            cure = "shorten the transition, or lengthen that shot"
            shot.problem(shot.root, "transition", f"it takes {float(overlap):g} s, but {room}; {cure}")
            shot.raise_problems()
        yield end - overlap, end - overlap + duration
        end, alone = end - overlap + duration, duration - overlap
