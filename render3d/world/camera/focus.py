"""A camera's aperture, and the depth at which it is sharp."""

from collections.abc import Iterable
from dataclasses import replace

import numpy as np

from render3d.geometry.transforms import dot, length
from render3d.numeric.arrays import Floats
from render3d.primitives import Discs, Primitives, box_corners
from render3d.scene.hints import quoted, suggestion
from render3d.scene.schema.camera import CameraNode
from render3d.snapshot import Camera
from render3d.world.camera.animated_bounds import AnimatedBounds
from render3d.world.context import Context
from render3d.world.emitter import SceneState
from render3d.world.graph.scene_graph import SceneGraph
from render3d.world.shutter import values_at

_NEAREST = 1e-30


class Focus:
    """The bound keys `aperture` and `focus`."""

    def __init__(self, node: CameraNode, graph: SceneGraph, context: Context) -> None:
        self._timeline = context.timeline
        self._aperture = context.bind(node.aperture or 0.0, 1)
        self._distance = self._target = self._object = None
        self._middle: Floats = np.zeros(3)
        self._least = _NEAREST
        if isinstance(node.focus, str):
            self._object = graph.hierarchy.find(node.focus)
            if self._object is None:
                names = [each.name for each in graph.hierarchy.nodes if each.name]
                hint = suggestion(node.focus, names, "give a distance, or the name of an object")
                message = f"no object is named {quoted(node.focus)}; {hint}"
                context.problem(context.root.camera or node, "focus", message)
        elif node.focus is not None:
            self._distance = context.bind(node.focus, 1)
        elif node.look_at is not None:
            self._target = context.bind(node.look_at, 3)[0]
        self._open = node.aperture not in (None, 0)
        looks_at_origin = node.position is not None and node.direction is None
        self._on_middle = node.focus is None and node.look_at is None and not looks_at_origin

    def prepare(self, bounds: AnimatedBounds) -> None:
        if self._open and self._on_middle:
            # A camera among the objects may pass their middle.
            self._middle, self._least = bounds.middle, float(length(bounds.box[1] - bounds.box[0])) / 8

    def focused(self, camera: Camera, state: SceneState, drawn: Iterable[Primitives]) -> Camera:
        if not self._open:
            return camera
        values = values_at(self._timeline, state.time, state.shutter)
        if self._distance is not None:
            focus = values[self._distance].item()
        else:
            point = self._middle if self._target is None else values[self._target]
            if self._object is not None:
                row, orders = self._object
                point = _middle_of(drawn, orders, state.matrices[row, :, 3])
            focus = float(dot(point - camera.position, camera.axes[2]))
        aperture = max(values[self._aperture].item(), 0)
        return replace(camera, aperture=aperture, focus=max(focus, self._least, _NEAREST))


def _middle_of(drawn: Iterable[Primitives], orders: range, origin: Floats) -> Floats:
    """The centre of the box around an object's meshes and lines; its origin if it shows none."""
    corners = [
        box_corners(batch, (batch.order >= orders.start) & (batch.order < orders.stop))
        for batch in drawn
        if not isinstance(batch, Discs)
    ]
    points = np.concatenate([np.zeros((0, 3)), *corners])
    return (points.min(axis=0) + points.max(axis=0)) / 2 if len(points) else origin
