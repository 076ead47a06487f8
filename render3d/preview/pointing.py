"""What lies at a place in the picture."""

from functools import cache

import numpy as np

from render3d.numeric.arrays import Bools, Floats
from render3d.output.pixels import bounding_box
from render3d.pipeline.view import View, view_axes
from render3d.preview.messages import Message
from render3d.preview.subject import Subject
from render3d.render.passes import draw_orders
from render3d.world.camera.framing import to_world

_SOLID = 128  # the alpha from which an overlay is pointed at


class Pointer:
    """The depth and the object at each pixel of one resting picture."""

    def __init__(self, subject: Subject) -> None:
        self.subject = subject
        scene, cameras = subject.exact()
        self._shot, keys = scene.shots[subject.shot], cameras[subject.shot]
        rig = self._shot.camera_rig(keys) if keys else None
        self._snapshot = self._shot.snapshot(subject.shot_time(subject.shot), rig)
        self._depth, self._orders = draw_orders(self._shot, self._snapshot)
        for overlay in self._snapshot.overlays:
            rows, columns = np.nonzero(overlay.pixels[..., 3] >= _SOLID)
            rows, columns = rows + overlay.top, columns + overlay.left
            inside: Bools = (rows >= 0) & (rows < scene.size[1]) & (columns >= 0) & (columns < scene.size[0])
            covered = rows[inside], columns[inside]
            self._depth[covered], self._orders[covered] = 0, overlay.order
        self._object = cache(self._describe_object)

    def at(self, across: float, down: float) -> Message | None:
        """Both are shares of the picture's sides."""
        width, height = self._snapshot.size
        if not (0 <= across < 1 and 0 <= down < 1):
            return None
        x, y = int(across * width), int(down * height)
        if not (found := self._object(int(self._orders[y, x]))):
            return None
        depth = float(self._depth[y, x])
        return found | {"point": self._in_world(x, y, depth).tolist() if depth else None}

    def _describe_object(self, order: int) -> Message | None:
        if not (lineage := self._shot.graph.hierarchy.lineage(order)):
            return None
        node, *groups = lineage
        place = self._shot.graph.context.document.place_of(node)
        box = bounding_box(self._orders == order)
        return {
            "name": node.name,
            "kind": node.type,
            "groups": [group.name for group in reversed(groups) if group.name],
            "file": place.file,
            "line": place.line,
            "box": box,
        }

    def _in_world(self, x: int, y: int, depth: float) -> Floats:
        camera = self._snapshot.camera
        offset = np.array([x, y]) + 0.5 - View(camera, self._snapshot.size, 1).center
        offset *= (1 if camera.orthographic else depth) / (camera.zoom * np.array([camera.stretch, 1]))
        return camera.position + to_world(view_axes(camera), np.append(offset, depth))
