"""`particles`: a swarm of discs. Arrays of one swarm end in the axes (copies, discs)."""

from collections.abc import Iterator
from functools import cached_property

import numpy as np

from render3d.geometry.transforms import axis_scales, transform_points
from render3d.limits import MAX_PARTICLES
from render3d.numeric.arrays import Floats
from render3d.numeric.portable import uniform
from render3d.primitives import Discs
from render3d.scene.schema.camera import CameraNode, OrbitNode
from render3d.scene.schema.objects.effects import ParticlesNode
from render3d.snapshot import Camera
from render3d.world.billboards import depth_of
from render3d.world.context import Context
from render3d.world.emitter import EPSILON, Emitter, Hints, SceneState
from render3d.world.environment.resting import airborne
from render3d.world.materials.colors import bind_colors, from_hex
from render3d.world.materials.table import WHITE, MaterialTable
from render3d.world.node_set import NodeSet
from render3d.world.objects.particles import swarm
from render3d.world.rates import IntegratedRate, whole_turn_factor

DEFAULT_COUNT = 300
DEFAULT_RADIUS = (0.006, 0.02)  # of the extent
DEFAULT_COLORS = from_hex(0x4CC9F0, 0x4D7CFE, 0x9D6BFF, 0xFF5DA2, 0xFF9F5A, 0xFFE27A)
FRAMED = 4000  # discs of a scattered swarm that stand for all of it when the camera is fitted


class Swarm:
    """The particles of one node, with all its copies."""

    def __init__(self, node_set: NodeSet[ParticlesNode], number: int) -> None:
        context, node, copies, key = (
            node_set.context,
            node_set.nodes[number],
            node_set.copies[number],
            node_set.keys[number],
        )
        self._context, self._node, self._count = context, node, _count(node)
        self._period = context.duration if context.loop else None
        shape = (self._count, len(copies.i))

        def scattered(name: str, volume: swarm.Volume) -> Floats:
            points = swarm.scatter((*key, name), shape[0] * shape[1], volume)
            return np.ascontiguousarray(points.reshape(3, *shape).swapaxes(1, 2))

        if node.points is None:
            self._places = scattered("place", node.volume)
        else:
            self._points = context.bind_each(node.points, 3, [copies] * self._count).reshape(*shape, 3).T
        self._headings = None if node.drift == 0 else 2 * scattered("drift", "shell")
        self._draws = np.ascontiguousarray(uniform((*key, "shares"), *shape, 4).T)
        self._extent = context.bind(node.extent, 3, copies).T
        self._radius = None if node.radius is None else context.bind(node.radius, 2, copies)
        self._fade = None if node.fade is None else context.bind(node.fade, 1, copies)
        self._colors = bind_colors(context, node.colors, DEFAULT_COLORS, node_set.styles[number], copies)
        self._spin = IntegratedRate(context, context.bind(node.spin, 2, copies))
        self._drift = IntegratedRate(context, context.bind(node.drift, 2, copies))
        self._velocity = IntegratedRate(context, context.bind(node.velocity, 3, copies).T)

    @cached_property
    def _span(self) -> Floats:
        """The width of each copy's given points, or 0 if there are none or they move."""
        if self._node.points is None or self._context.varies(self._points):
            return np.zeros(1)
        span: Floats = np.ptp(self._context.timeline.at(0)[self._points], axis=2).max(axis=0)
        return span

    def discs(
        self, state: SceneState, matrices: Floats, some: slice
    ) -> tuple[Floats, Floats, Floats | float]:
        """Centres of shape (copies, discs, 3), radii and opacities."""
        size, spin = self._draws[:2, :, some]
        extent = np.abs(state.values[self._extent])
        if self._node.points is None:
            points, opacity = self._moved(self._places[..., some] * extent[..., None], state.time, some)
        else:
            points, opacity = self._moved(state.values[self._points], state.time, some)
        angle = _lerp(self._spin.at(state.time), spin)
        if self._period:
            angle *= whole_turn_factor(_lerp(self._spin.at(self._period), spin))
        centers = transform_points(matrices[:, None], np.moveaxis(swarm.circled(points, angle), 0, 2))
        if self._radius is None:
            bounds = np.where(self._span > 0, self._span, extent.max(axis=0))[:, None] * DEFAULT_RADIUS
        else:
            bounds = np.maximum(state.values[self._radius], 0)
        return centers, _lerp(bounds * axis_scales(matrices).max(axis=1)[:, None], size), opacity

    def colors(self, state: SceneState, tints: Floats) -> Floats:
        return _cycled(np.clip(state.values[self._colors], 0, 1) * tints, self._count)

    def fade(self, state: SceneState, matrices: Floats, centers: Floats, camera: Camera) -> Floats | float:
        if self._node.fade == 0:
            return 1.0
        if self._fade is None:
            width = (np.abs(state.values[self._extent].T) * axis_scales(matrices)).max(axis=1)
            nearer = width / 4 if self._node.points is None else 0
            distance = np.maximum(depth_of(matrices[..., 3], camera) - nearer, width / 2)[:, None]
        else:
            distance = state.values[self._fade]
        opacity = swarm.distance_fade(depth_of(centers, camera), np.maximum(distance, EPSILON))
        return np.where(distance > 0, opacity, 1.0)

    def _moved(self, points: Floats, time: float, some: slice) -> tuple[Floats, Floats | float]:
        """The points after velocity and drift, and their opacities.

        In a loop, scattered discs that move each live for one loop, and start it at times of their own.
        """
        if self._headings is None and self._node.velocity == (0, 0, 0):
            return points, 1.0
        speed, phase = self._draws[2:, :, some]
        period = self._period if self._node.points is None else None
        travel = self._velocity.at(period or time)[..., None]
        if self._headings is not None:
            travel = travel + self._headings[..., some] * _lerp(self._drift.at(period or time), speed)
        if not period:
            return points + travel, 1.0
        age, opacity = swarm.recycled(phase, time / period)
        return points + travel * age, opacity


class Particles(Emitter):
    def __init__(self, node_set: NodeSet[ParticlesNode]) -> None:
        node_set.check_total([_count(node) for node in node_set.nodes], "particles", MAX_PARTICLES)
        self._node_set = node_set
        self._swarms = [Swarm(node_set, number) for number in range(len(node_set.nodes))]
        self._material_table = MaterialTable.of(node_set, WHITE)

    def draw(self, state: SceneState, camera: Camera) -> Iterator[Discs]:
        node_set = self._node_set
        matrices, visible, tints = (
            node_set.matrices(state),
            node_set.visible(state),
            self._material_table.srgb(state.values),
        )
        for each, rows, style in zip(self._swarms, node_set.spans, node_set.styles, strict=True):
            if not visible[rows].any():
                continue
            centers, radii, opacity = each.discs(state, matrices[rows], slice(None))
            colors = each.colors(state, tints[rows])
            colors[3] *= opacity * each.fade(state, matrices[rows], centers, camera)
            shown = slice(None) if visible[rows].all() else visible[rows]
            yield Discs(
                np.moveaxis(centers, 2, 0)[:, shown].reshape(3, -1).T,
                radii[shown].ravel(),
                colors[:, shown].reshape(4, -1).T,
                np.repeat(node_set.order[rows][shown], radii.shape[1]),
                additive="blend" in style and style["blend"].value == "add",
            )

    def extent(self, state: SceneState) -> Iterator[Discs]:
        node_set = self._node_set
        matrices, visible = node_set.matrices(state), node_set.visible(state)
        for each, rows, node in zip(self._swarms, node_set.spans, node_set.nodes, strict=True):
            centers, radii, _ = each.discs(state, matrices[rows], slice(None if node.points else FRAMED))
            yield airborne(centers[visible[rows]].reshape(-1, 3), radii[visible[rows]].ravel())

    def hints(self) -> Hints:
        if not self._node_set.is_alone():
            return Hints()
        return Hints(camera=CameraNode(orbit=OrbitNode(azimuth=0.0, elevation=15.0)))


def build(node_set: NodeSet[ParticlesNode], context: Context) -> Emitter:
    return Particles(node_set)


def _count(node: ParticlesNode) -> int:
    if node.points is not None:
        return len(node.points)
    return DEFAULT_COUNT if node.count is None else node.count


def _cycled(colors: Floats, count: int) -> Floats:
    """A fresh (4, copies, count) array that repeats (colours, copies, 4)."""
    return np.tile(colors.T, -(-count // len(colors)))[..., :count]


def _lerp(bounds: Floats, share: Floats) -> Floats:
    """Linear interpolation within (copies, 2) ranges, by (copies, n) shares."""
    return bounds[:, :1] + (bounds[:, 1:] - bounds[:, :1]) * share
