"""A scene that is ready to draw."""

import copy
from collections.abc import Iterable, Mapping
from dataclasses import replace
from fractions import Fraction
from functools import cached_property
from pathlib import Path
from typing import Any, Literal

import numpy as np

from render3d.errors import log
from render3d.numeric.arrays import Floats
from render3d.snapshot import Camera, Overlay, Snapshot
from render3d.sound.track import Track
from render3d.world.camera.animated_bounds import AnimatedBounds
from render3d.world.camera.choice import choose_camera
from render3d.world.camera.rig import CameraRig
from render3d.world.context import Context
from render3d.world.environment.background import DEFAULT_BACKGROUND, BackgroundRig
from render3d.world.environment.fog import FogRig
from render3d.world.environment.ground import GroundRig
from render3d.world.environment.lighting import EnvironmentRig
from render3d.world.environment.lights import LightRig
from render3d.world.graph.scene_graph import SceneGraph
from render3d.world.materials.pictures import with_pictures
from render3d.world.shutter import Shutter


class Scene:
    """Comes from `load_scene`. All is checked, but for videos and some frames of costly expressions."""

    audio: tuple[Track, ...] = ()

    def __init__(self, name: str, context: Context) -> None:
        root = context.root
        self.name = name
        self.params = context.document.params
        self.size: tuple[int, int] = context.size
        self.fps: Fraction = context.fps
        self.frame_count: int = context.frame_count  # 1 for a still
        self.duration: float = context.duration or 0.0  # seconds
        self.animated: bool = not context.still
        self.samples: int = root.samples
        self.raster: Literal["depth", "pillow"] = root.raster
        self.quality: Literal["fast", "photo"] = root.quality
        self.paths: int = root.paths
        self.loop: bool = root.loop
        self.trails: float | None = root.trails if self.frame_count > 1 else None  # half-life in seconds
        self.motion_blurred: bool = root.motion_blur != 0 and self.frame_count > 1
        self.shows_picture: bool = getattr(root.background, "image", None) is not None
        self.shows_environment: bool = getattr(root.background, "environment", None) is not None
        self.foggy: bool = root.fog is not None

        self.graph = graph = SceneGraph(context)
        self.hints = hints = graph.hints()
        self._camera = choose_camera(graph, hints, context)
        lights = hints.lights if root.lights is None else root.lights
        self._lights = LightRig(lights or (), context)
        self._environment = EnvironmentRig(context, has_lights=lights is not None)
        self._background = BackgroundRig(root.background or hints.background or DEFAULT_BACKGROUND, context)
        self._fog = root.fog and FogRig(root.fog, self._background.undithered, context)
        self._bloom_and_blur = context.bind((root.bloom, root.motion_blur), 2)[0]
        self.ground = None if root.ground is None else GroundRig(root.ground, context)
        context.timeline.check(context.document, np.arange(self.frame_count) / float(self.fps))
        context.document.raise_problems()

        graph.prepare()
        context.document.raise_problems()
        bounds = AnimatedBounds(graph)
        self._camera.prepare(bounds)
        if self.ground:
            self.ground.prepare(bounds, self._camera)
        self.triangles: int = context.triangles  # at most, in one frame
        self.transparent: bool = not self._background.opaque  # some frame may have alpha below 255
        self.files: tuple[Path, ...] = context.assets.files  # all that were read, the scene's own first
        self.missing: tuple[Path, ...] = tuple(context.assets.missing)  # sought by models, in vain
        for path, texture in context.assets.varying.items():
            if texture.moves and context.still:
                log.info("%s shows only its first picture, since the scene has no duration", path.name)

    @property
    def shots(self) -> tuple["Scene", ...]:
        """The scenes that are played in turn: without `shots`, only this one."""
        return (self,)

    def verify_videos(self) -> None:
        """Decode as much of each moving image as plays, which loading leaves to the frames that show it."""
        seconds = max(shot.time_of(shot.frame_count - 1) for shot in self.shots)
        for texture in self.shots[0].graph.context.assets.varying.values():
            texture.verify(seconds)

    def __repr__(self) -> str:
        length = f"{self.frame_count} frames" if self.frame_count > 1 else "a still"
        return f"<Scene {self.name!r}: {self.size[0]}x{self.size[1]}, {length}>"

    def _repr_png_(self) -> bytes:
        """What Jupyter shows: the middle frame, since many animations start empty."""
        import render3d  # the renderer is a layer above this one

        return render3d.Renderer(self).render(self.time_of(self.frame_count // 2))._repr_png_()

    def time_of(self, frame: float) -> float:
        """The time in seconds of a frame, which need not be a whole one."""
        return self.graph.context.time_of(frame)

    def camera_rig(self, keys: Mapping[str, Any]) -> CameraRig:
        """Another camera for `snapshot`: the scene's own, with these keys in place of their like."""
        context = self.graph.context.with_camera(keys)
        rig = choose_camera(self.graph, self.hints, context)
        context.timeline.check(context.document, np.arange(self.frame_count) / float(self.fps))
        context.document.raise_problems()
        rig.prepare(self.bounds)
        return rig

    def camera_at(self, time: float) -> tuple[Camera, Floats]:
        """The scene's own camera, not yet focused, and the world axis that is up for it."""
        return self._camera.at(self.graph.state_at(time)), self._camera.up

    def is_built_alike(self, keys: Mapping[str, Any]) -> bool:
        """Whether all else would be as it is, in a scene loaded with this camera and with these lights."""
        if (ground := self.graph.context.root.ground) is None:
            return True
        if self.hints.lights:
            return False  # these cast no shadow, so a scene with a ground may not name them
        rests_alike = ground.height is not None or not self.graph.changes
        return rests_alike and bool((self.camera_rig(keys).up == self._camera.up).all())

    def seen_from(self, view: str) -> "Scene":
        """The scene as if it had been loaded with this view in place of another. They share all else."""
        rig = choose_camera(self.graph, self.hints, self.graph.context.with_view(view))
        rig.prepare(self.bounds)
        return self.seen_through(rig)

    def seen_through(self, rig: CameraRig) -> "Scene":
        """A shot with another camera. They share all else."""
        other = copy.copy(self)
        other._camera = rig
        return other

    def with_shots(self, shots: Iterable["Scene"]) -> "Scene":
        """With a changed copy in place of each of its `shots`."""
        (only,) = shots
        return only

    @cached_property
    def bounds(self) -> AnimatedBounds:
        """Kept only once it is asked for after loading, since it holds copies of the meshes."""
        return AnimatedBounds(self.graph)

    def snapshot(
        self,
        time: float = 0.0,
        rig: CameraRig | None = None,
        shutter: Shutter | None = None,
        poses: Mapping[str, Floats] | None = None,
        quality: str | None = None,
    ) -> Snapshot:
        """All that is needed to draw the scene at a time, by default through its own camera.

        Pure, and safe to call from many threads. A still is the same at every time. With a frame's
        `shutter`, whatever jumps stays on that frame's side of the jump. `poses` are from `checked_poses`.
        """
        state = self.graph.state_at(time if self.frame_count > 1 else 0.0, shutter, poses)
        if (quality or self.quality) == "photo":
            state = replace(state, traced=True)
        rig = rig or self._camera
        camera = rig.at(state)
        lights = self._lights.at(state.values, camera)
        if self.graph.context.root.lights is None:
            lights = [*lights, *(light for emitter in self.graph.emitters for light in emitter.lights(state))]
        drawn = list(self.graph.draw(state, camera))
        objects = [item for item in drawn if not isinstance(item, Overlay)]
        if self.graph.context.assets.varying:
            objects = [with_pictures(batch, state.frame_time, camera) for batch in objects]
        bloom, blur = (min(max(each, 0.0), 1.0) for each in state.values[self._bloom_and_blur].tolist())
        ground, *catcher = self.ground.at(state.values, objects if poses else ()) if self.ground else (None,)
        environment = self._environment.at(state.values, camera, rig.up, lights)
        exposure = self._environment.exposure(state.values)
        return Snapshot(
            self.size,
            rig.focus.focused(camera, state, objects),
            self._background.at(
                state.values, state.frame_time, camera, environment, exposure, self._environment.tone
            ),
            [*catcher, *objects],
            lights,
            self._fog.at(state.values) if self._fog else None,
            [item for item in drawn if isinstance(item, Overlay)],
            environment=environment,
            ground=ground,
            exposure=exposure,
            tone=self._environment.tone,
            bloom=bloom,
            motion_blur=blur * self.time_of(1),
            fades=self.graph.hierarchy.fades(state.values, state.visible),
            changing=self.graph.changing_orders if self.frame_count > 1 else np.zeros(0, np.intp),
        )
