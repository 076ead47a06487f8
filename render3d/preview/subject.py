"""A request, resolved against one revision: which scene, frame and cameras it means."""

from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import replace
from functools import lru_cache
from typing import Any, TypeAlias

from render3d.errors import Render3dError
from render3d.preview.cameras import OwnCamera, replacing, with_lighting
from render3d.preview.messages import Message, Request, spans_of
from render3d.preview.project import Revision, Variation
from render3d.preview.settings import flow_yaml, param_overrides, set_options
from render3d.preview.worker import Superseded
from render3d.world.montage import Montage
from render3d.world.scene import Scene

Cameras: TypeAlias = list[dict[str, Any] | None]  # for each shot; None is its own

_own_camera = lru_cache(maxsize=2)(OwnCamera)


class Subject:
    """What is to be drawn. Making one waits until the scene with the changed params has loaded."""

    def __init__(self, revision: Revision, request: Request, is_superseded: Callable[[], bool]) -> None:
        self.revision, self._views, self._is_superseded = revision, request.views, is_superseded
        self.variation = Variation(param_overrides(revision.scene.params, request.params))
        self.scene = scene = revision.loaded(self.variation, is_superseded)
        self.frame = request.frame_of(scene)
        self.time = scene.time_of(self.frame)
        self.showing, self.shot = [0], 0  # in a transition, `shot` is the one that shows more
        self.transition = None
        if isinstance(scene, Montage):
            playing = scene.playing(self.frame)
            self.showing = [scene.shots.index(each.shot) for each in playing]
            self.transition = transition = playing[-1].transition
            self.shot = self.showing[0 if transition and transition[1] < 0.5 else -1]
        self._cameras = self._cameras_of(self.showing)

    def stop_if_superseded(self) -> None:
        if self._is_superseded():
            raise Superseded

    def exact(self) -> tuple[Scene, Cameras]:
        """A scene, and cameras to draw it through, that give the pixels of a file with those cameras."""
        if self._needs_own_load():
            return self._loaded_with(self._cameras), [None] * len(self._cameras)
        return self.scene, _replacing(self._cameras)

    def approximate(self, size: tuple[int, int], wait: bool) -> tuple[Scene, Cameras]:
        """Like `exact`, at any size. Unless it is to `wait`, another scene stands in while that one loads."""
        variation = self.variation
        if self._needs_own_load():
            steered = tuple(keys is None for keys in self._cameras)
            variation = replace(variation, pasted=self._pasted(self._cameras), pasted_key=steered)
        sized = variation if size == self.scene.size else replace(variation, size=size)
        if wait:
            with suppress(Render3dError):  # the file has been broken since
                self.revision.loaded(sized, self._is_superseded)
        scene = self.revision.ready(sized) or self.revision.ready(variation) or self.scene
        return scene, _replacing(self._cameras)

    def clip(self) -> Scene:
        """The scene in which each steered view is its shot's camera."""
        cameras = self._cameras_of(range(len(self.scene.shots)))
        return self._loaded_with(cameras) if any(cameras) else self.scene

    def shot_time(self, shot: int) -> float:
        """A shot's own time, or that of its nearer end."""
        span = spans_of(self.scene)[shot]
        return self.scene.shots[shot].time_of(max(min(self.frame - span.start, len(span) - 1), 0))

    def describe(self, resting: bool) -> Message:
        own, steered = self._own_camera(self.shot), self._views.get(self.shot)
        keys = self._cameras[self.shot] or own.keys(None)
        pasted = with_lighting(self.scene.shots[self.shot], keys)
        return {
            "frame": self.frame,
            "shot": self.shot,
            "ownView": own.view.as_data(),
            "isOwnView": resting and steered is not None and own.has_view(steered),
            "focalLength": own.camera.zoom,
            "viewHeight": self.scene.shots[self.shot].graph.context.view_height,
            "camera": keys,
            "cameraYaml": "\n".join(f"{name}: {flow_yaml(value)}" for name, value in pasted.items()),
            "cameraOption": set_options(f"{name}={flow_yaml(value)}" for name, value in pasted.items()),
            "paramOptions": set_options(self.variation.overrides),
        }

    def _own_camera(self, shot: int) -> OwnCamera:
        return _own_camera(self.scene.shots[shot], self.shot_time(shot))

    def _cameras_of(self, shots: Iterable[int]) -> Cameras:
        cameras: Cameras = [None] * len(self.scene.shots)
        for shot in self._views.keys() & shots:
            cameras[shot] = self._own_camera(shot).keys(self._views[shot])
        return cameras

    def _needs_own_load(self) -> bool:
        return any(
            keys and ("intrinsics" in keys or not shot.is_built_alike(replacing(keys)))
            for shot, keys in zip(self.scene.shots, self._cameras, strict=True)
        )

    def _pasted(self, cameras: Cameras) -> list[dict[str, Any] | None]:
        pairs = zip(self.scene.shots, cameras, strict=True)
        return [keys and with_lighting(shot, keys) for shot, keys in pairs]

    def _loaded_with(self, cameras: Cameras) -> Scene:
        variation = replace(self.variation, pasted=self._pasted(cameras), pasted_key=repr(cameras))
        return self.revision.loaded(variation, self._is_superseded)


def _replacing(cameras: Cameras) -> Cameras:
    return [keys and replacing(keys) for keys in cameras]
