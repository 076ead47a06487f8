"""A glTF file's own lights: where they are in the scene, and how far they are dimmed."""

import numpy as np

from render3d.geometry.transforms import axis_scales, compose, dot, normalized, transform_points
from render3d.limits import MAX_LIGHTS
from render3d.models.content import ModelLight
from render3d.models.model import Model
from render3d.models.posing.pose import ModelPose
from render3d.numeric.arrays import Floats
from render3d.snapshot import Light

_PARTS, _VERTICES, _MOMENTS = 64, 32, 5  # that are metered


def overexposure(model: Model, clip: int | None) -> float:
    """How many times too bright the lights are, and at least 1.

    Exporters write real candelas and lux, hundreds of times what shows as white, and store no exposure.
    """
    times = [0.0] if clip is None else np.linspace(0, model.clips[clip].duration, _MOMENTS).tolist()
    return max(1.0, *(_median_light(model, model.pose(clip, time)) for time in times))


def _median_light(model: Model, pose: ModelPose) -> float:
    """Over a sample of vertices, as if each faced every light."""
    samples = []
    for batch in pose.instances:
        for copy in range(0, len(batch.part), len(batch.part) // _PARTS + 1):
            start, end = batch.meshes.vertex_starts[batch.part[copy] :][:2]
            chosen = start + np.arange(_VERTICES) * (end - start) // _VERTICES
            samples.append(transform_points(batch.matrix[copy], batch.meshes.positions.T[chosen]))
    if not samples:
        return 0.0
    points = np.concatenate(samples)
    total = np.zeros(len(points))
    for light in shining(model, pose)[:MAX_LIGHTS]:
        offsets = points - pose.world[light.node][:, 3]
        squares = np.maximum(dot(offsets, offsets), 1e-30)
        falloff = 1 if light.kind == "sun" else (np.sqrt(squares) < (light.range or np.inf)) / squares
        total += max(light.color) * falloff
    return float(np.median(total))


def shining(model: Model, pose: ModelPose) -> list[ModelLight]:
    return [pose.varied(light) for light in model.lights if pose.visible_nodes[light.node]]


def placed_light(light: ModelLight, world: Floats, node: Floats, dimming: float) -> Light:
    """Its reach grows with the scale in `world`, so that a model looks the same at any size."""
    matrix, scale = compose(world, node), float(sum(axis_scales(world))) / 3
    direction, color = normalized(-matrix[:, 2]), np.array(light.color) / dimming
    if light.kind != "point" and not direction.any():  # scaled to nothing
        direction, color = np.array([0.0, 0.0, -1.0]), 0 * color
    if light.kind == "sun":
        return Light("sun", color, direction)
    scale = min(scale, 1e100)
    return Light(
        light.kind,
        color * (scale * scale),
        matrix[:, 3],
        light.range and light.range * scale,
        axis=direction if light.kind == "spot" else None,
        cone=light.cone,
        inverse_square=True,
    )
