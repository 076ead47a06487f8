"""The context in which a scene is built: its settings, timeline, assets and problems.

To *bind* a value of the scene file, constant or animated, is to register it with the timeline. That gives its
*slots*: the indices of its numbers in the one array that the timeline evaluates for each time.
"""

import copy
import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from fractions import Fraction
from pathlib import Path
from typing import Any

import numpy as np

from render3d.errors import AssetError, Render3dError
from render3d.image.panorama import Panorama
from render3d.image.texture import Texture
from render3d.limits import MAX_FRAMES, MAX_OWN_VERTICES, MAX_TRIANGLES
from render3d.numeric.arrays import Ints
from render3d.numeric.portable import uniform
from render3d.scene.animation.timeline import Timeline
from render3d.scene.copies import SINGLE, Copies
from render3d.scene.document import Document
from render3d.scene.schema.camera import PLACING_KEYS, CameraNode
from render3d.scene.schema.kinds import KeyPath, Node
from render3d.scene.schema.values import Value
from render3d.world.assets import Assets
from render3d.world.options import Options

_SHORTEST_SECONDS = 1e-30  # so that speeds stay finite
_DRAFT_STEPS = 4
_SETS_LENS = re.compile(
    r"\s*camera\s*(?:\.|=.*\b)(?:fov|focal_length|intrinsics)\b(?!\s*=\s*null)", re.DOTALL
)


def check_length(duration: float, fps: Fraction) -> None:
    if (frames := round(duration * fps)) > MAX_FRAMES:
        length = f"{duration:g} s at {float(fps):g} fps"
        raise Render3dError(f"{length} makes {frames:,} frames; the limit is {MAX_FRAMES:,}")


class Context:
    """What an object type may ask for while its emitter is built."""

    def __init__(self, document: Document, options: Options, assets: Assets, frame_count: int = 0) -> None:
        """A shot is told its `frame_count`, since its ends are rounded to the video's frames."""
        self.document = document
        self.root = root = document.root
        self.options = options
        self.assets = assets
        assets.compiled = root.raster == "depth"

        self.size = options.size or root.size  # of the output
        # Pixels of the output for each pixel that the scene speaks of. All of its own frame stays in view.
        self.pixel_scale = min(self.size[0] / root.size[0], self.size[1] / root.size[1])
        # The height of that frame in the output, whose whole height it is unless the output is narrower.
        self.view_height = min(self.size[1], self.size[0] * root.size[1] / root.size[0])
        self.fps: Fraction = options.fps or root.fps
        duration = options.turntable or root.duration
        self.duration = duration and max(duration, _SHORTEST_SECONDS)  # None in a still
        if document.camera_is_given:
            self.options = replace(options, view=None, turntable=None)
        self.still = self.duration is None
        self.loop = root.loop
        self.frame_count = frame_count or max(1, round((self.duration or 0) * self.fps))
        self.types: frozenset[str] = frozenset()  # of all the scene's objects but groups

        self.intrinsics_at_output_size = False  # as those of a camera given after loading are
        # By an override or by `with_camera`, and so it holds even in a view that would be orthographic.
        self.lens_is_given = any(map(_SETS_LENS.match, options.overrides))

        self.timeline = self.new_timeline()
        self.bound: list[Ints] = []  # what each call of `bind_each` gave
        self.triangles = self._vertices = 0

    def with_camera(self, keys: Mapping[str, Any]) -> "Context":
        """A copy with some keys of the camera changed. This context, which may be drawing, is untouched."""
        from render3d.scene.loading import load_document

        other = copy.copy(self)
        other.document = load_document({"camera": keys, "params": self.root.params or {}})
        given = other.document.root.camera or CameraNode()
        camera = (self.root.camera or CameraNode()).overlaid(given, keys)
        other.document.root = other.root = replace(self.root, camera=camera)
        other.lens_is_given |= any((given.fov, given.focal_length, given.intrinsics))
        other.intrinsics_at_output_size = given.intrinsics is not None
        if any(getattr(given, name) is not None for name in PLACING_KEYS):
            other.options = replace(self.options, view=None, turntable=None)
        other.timeline, other.bound = self.new_timeline(), []
        return other

    def with_view(self, view: str) -> "Context":
        """A copy for binding the camera of a named view."""
        other = copy.copy(self)
        other.options = replace(self.options, view=view)
        other.timeline, other.bound = self.new_timeline(), []
        return other

    def new_timeline(self) -> Timeline:
        """An empty timeline, on which a few values can be evaluated without all the others."""
        return Timeline(self.duration, self.root.seed, self.loop)

    def time_of(self, frame: float) -> float:
        if self.frame_count == 1:
            return 0.0
        return frame * self.fps.denominator / self.fps.numerator

    def sample_frames(self, most: int, timeline: Timeline) -> list[int]:
        """Every frame or, if there are more than `most`, about that many.

        Those next to keyframes are added, those where a value is at its lowest or highest, and those of
        brief movements that fall between the others.
        """
        count = self.frame_count
        if self.document.is_draft:
            return sorted({(count - 1) * each // _DRAFT_STEPS for each in range(_DRAFT_STEPS + 1)})
        if count <= most:
            return list(range(count))
        # Uneven steps cannot fall in time with a repeating motion.
        spread = (np.arange(most) + uniform(("frames",), most)) * (count / most)
        keys = timeline.key_times() * float(self.fps)
        keys = keys[:: len(keys) // most + 1]
        frames = np.concatenate([[0, count - 1], spread, keys, np.ceil(keys)])
        chosen = set(np.clip(frames, 0, count - 1).astype(np.intp).tolist())
        times = np.arange(count) / float(self.fps)
        peaks, brief = timeline.notable(times, times[sorted(chosen)])
        return sorted(chosen.union(peaks[:: len(peaks) // most + 1].tolist(), brief[:most].tolist()))

    def bind(self, value: Value, width: int, copies: Copies = SINGLE) -> Ints:
        """Slots of shape (copies, width) into `SceneState.values`. Bind here, not on the timeline itself."""
        return self.bind_each([value], width, [copies])

    def bind_each(self, values: Sequence[Value], width: int, copies: Sequence[Copies] | None = None) -> Ints:
        """`bind` for many values, each with its own copies, stacked as (rows, width)."""
        self.bound.append(self.timeline.bind_each(values, width, copies))
        if self.timeline.past_limit:
            self.timeline.check(self.document, ())
            self.document.raise_problems()
        return self.bound[-1]

    def bind_vertices(self, lists: Sequence[Sequence[Value]], width: int, copies: Sequence[Copies]) -> Ints:
        """Slots of shape (width, vertices): for each list in turn, the whole list for each of its copies."""
        values = [value for each in lists for value in each]
        if all(len(some.i) == 1 for some in copies):
            return np.ascontiguousarray(self.bind_each(values, width).T)
        pairs = list(zip(lists, copies, strict=True))
        slots = self.bind_each(values, width, [some for each, some in pairs for _ in each])
        blocks = np.split(slots, np.cumsum([len(each) * len(some.i) for each, some in pairs])[:-1])
        by_copy = [
            block.reshape(len(each), -1, width).T.reshape(width, -1)
            for block, each in zip(blocks, lists, strict=True)
        ]
        return np.concatenate(by_copy, axis=1)

    def varies(self, *slots: Ints) -> bool:
        """Whether any of these slots changes from frame to frame. Ask only once everything is bound."""
        return self.frame_count > 1 and any(self.timeline.varies(each).any() for each in slots)

    def problem(self, node: Node, key: str | KeyPath, message: str) -> None:
        """Note a fault in a key of any node, and carry on: all are raised together, before any drawing."""
        self.document.problem(node, key, message)

    def texture(self, node: Node, key: str | KeyPath, path: Path, stored: bool = False) -> Texture | None:
        """The image that a key names, by `Assets.texture`. If it is unreadable, notes a problem."""
        try:
            return self.assets.texture(path, stored)
        except AssetError as error:
            self.problem(node, key, str(error))
            return None

    def panorama(self, node: Node, key: str | KeyPath, path: Path) -> Panorama | None:
        """The panorama that a key names. If it is unreadable, notes a problem."""
        try:
            return self.assets.panorama(path)
        except AssetError as error:
            self.problem(node, key, str(error))
            return None

    def add_triangles(self, nodes: Sequence[Node], triangles: Ints | Sequence[int]) -> None:
        """Count each node's triangles, copies included, before making them. Raises if there are too many."""
        self.triangles += int(np.sum(triangles))
        if self.triangles > MAX_TRIANGLES:
            made = f"brings the scene to {self.triangles:,} triangles once groups are copied"
            self.refuse(nodes[int(np.argmax(triangles))], f"{made}; the limit is {MAX_TRIANGLES:,}")

    def add_vertices(self, node: Node, vertices: int) -> None:
        """Count vertices that are held for each copy, before making them. Raises if there are too many."""
        self._vertices += vertices
        if self._vertices > MAX_OWN_VERTICES:
            made = f"brings the scene to {self._vertices:,} vertices that copies cannot share"
            self.refuse(node, f"{made}; the limit is {MAX_OWN_VERTICES:,}")

    def refuse(self, node: Node, message: str) -> None:
        """Raise at once, with the problems so far, where carrying on would take too much time or memory."""
        self.problem(node, (), message)
        self.document.raise_problems()
