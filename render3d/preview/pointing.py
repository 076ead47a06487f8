"""What lies at a place in the picture."""

from functools import cache
from typing import Any

import numpy as np

from render3d.numeric.arrays import Bools, Floats, Ints
from render3d.output.pixels import Box, bounding_box
from render3d.pipeline.view import View, view_axes
from render3d.preview.messages import Message
from render3d.preview.subject import Subject
from render3d.render.passes import draw_orders
from render3d.render.transitions import mix
from render3d.scene.schema.editing import OverlapNode, SlideNode
from render3d.world.camera.framing import to_world
from render3d.world.scene import Scene

_SOLID = 128  # the alpha from which an overlay, or a shot that comes in, is pointed at


class Pointer:
    """Tells what shows at each pixel of one resting picture."""

    def __init__(self, subject: Subject) -> None:
        self.subject = subject
        scene, cameras = subject.exact()
        self._layers = [
            _Layer(scene.shots[shot], subject.shot_time(shot), cameras[shot]) for shot in subject.showing
        ]
        self._sources = _sources(*subject.transition, scene.size) if subject.transition else None
        self._box = cache(self._box_of)

    def at(self, across: float, down: float) -> Message | None:
        """Both are shares of the picture's sides."""
        width, height = self.subject.scene.size
        if not (0 <= across < 1 and 0 <= down < 1):
            return None
        layer, y, x = 0, int(down * height), int(across * width)
        if self._sources is not None:
            layer, y, x = map(int, np.unravel_index(self._sources[y, x], (2, height, width)))
        if not (found := self._layers[layer].at(x, y)):
            return None
        box = self._box(layer, int(self._layers[layer].orders[y, x]))
        return found | {"shot": self.subject.showing[layer], "box": box}

    def _box_of(self, layer: int, order: int) -> Box:
        covered = np.zeros((len(self._layers), *self._layers[layer].orders.shape), bool)
        covered[layer] = self._layers[layer].orders == order
        return bounding_box(covered[0] if self._sources is None else covered.take(self._sources))


def _sources(transition: OverlapNode, share: float, size: tuple[int, int]) -> Ints:
    """Which pixel shows at each place, counted through the outgoing shot and on through the incoming one."""
    numbers = np.arange(2 * size[0] * size[1], dtype=np.int32).reshape(2, size[1], size[0], 1)
    old, new = numbers.view(np.uint8)
    if isinstance(transition, SlideNode):  # it moves pixels and blends none, so their numbers survive
        return mix(transition, share, old, new).view(np.int32)[..., 0]
    alpha = mix(transition, share, np.zeros_like(old), np.full_like(new, 255))[..., 3]
    return np.where(alpha >= _SOLID, numbers[1, ..., 0], numbers[0, ..., 0])


class _Layer:
    """The depth and the object at each pixel of one shot."""

    def __init__(self, shot: Scene, time: float, camera: dict[str, Any] | None) -> None:
        self._shot, (width, height) = shot, shot.size
        self._snapshot = shot.snapshot(time, shot.camera_rig(camera) if camera else None)
        self._depth, self.orders = draw_orders(shot, self._snapshot)
        for overlay in self._snapshot.overlays:
            rows, columns = np.nonzero(overlay.pixels[..., 3] >= _SOLID)
            rows, columns = rows + overlay.top, columns + overlay.left
            inside: Bools = (rows >= 0) & (rows < height) & (columns >= 0) & (columns < width)
            covered = rows[inside], columns[inside]
            self._depth[covered], self.orders[covered] = 0, overlay.order
        self._object = cache(self._describe_object)

    def at(self, x: int, y: int) -> Message | None:
        if not (found := self._object(int(self.orders[y, x]))):
            return None
        depth = float(self._depth[y, x])
        return found | {"point": self._in_world(x, y, depth).tolist() if depth else None}

    def _describe_object(self, order: int) -> Message | None:
        if not (lineage := self._shot.graph.hierarchy.lineage(order)):
            return None
        node, *groups = lineage
        place = self._shot.graph.context.document.place_of(node)
        return {
            "name": node.name,
            "kind": node.type,
            "groups": [group.name for group in reversed(groups) if group.name],
            "file": place.file,
            "line": place.line,
        }

    def _in_world(self, x: int, y: int, depth: float) -> Floats:
        camera = self._snapshot.camera
        offset = np.array([x, y]) + 0.5 - View(camera, self._snapshot.size, 1).center
        offset *= (1 if camera.orthographic else depth) / (camera.zoom * np.array([camera.stretch, 1]))
        return camera.position + to_world(view_axes(camera), np.append(offset, depth))
