"""A glTF file's own lights: where they are in the scene, and how far they are dimmed."""

import numpy as np

from render3d.geometry.transforms import (
    axis_scales,
    compose,
    cross,
    dot,
    length,
    normalized,
    transform_points,
)
from render3d.limits import MAX_LIGHTS
from render3d.models.content import ModelLight
from render3d.models.model import Model
from render3d.models.posing.pose import ModelPose
from render3d.numeric.arrays import Floats
from render3d.primitives import Instances
from render3d.snapshot import Light

_PARTS, _FACES, _MOMENTS = 64, 32, 5  # that are metered
_LEAST_ALBEDO = 0.04  # what even black paint reflects


def overexposure(model: Model, clip: int | None) -> float:
    """How many times too bright the lights are, and at least 1.

    Exporters write real candelas and lux, hundreds of times what shows as white, and store no exposure.
    """
    times = [0.0] if clip is None else np.linspace(0, model.clips[clip].duration, _MOMENTS).tolist()
    return max(1.0, *(_median_light(model, model.pose(clip, time)) for time in times))


def _median_light(model: Model, pose: ModelPose) -> float:
    """What a sample of faces show of the lights, on either side, where white is 1."""
    samples = [
        _faces(batch, copy)
        for batch in pose.instances
        if batch.meshes.faces.shape[1] == 3
        for copy in range(0, len(batch.part), len(batch.part) // _PARTS + 1)
    ]
    if not samples:
        return 0.0
    centers, normals = map(np.concatenate, zip(*samples, strict=True))
    total = np.zeros(len(centers))
    for light in shining(model, pose)[:MAX_LIGHTS]:
        node = pose.world[light.node]
        if light.kind == "sun":
            arriving = normalized(node[:, 2])
        else:
            offsets = node[:, 3] - centers
            distances = np.maximum(length(offsets), 1e-15)[:, None]
            arriving = offsets / (distances * distances * distances) * (distances < (light.range or np.inf))
        total += max(light.color) * np.abs(dot(normals, arriving))
    return float(np.median(total))


def _faces(batch: Instances, copy: int) -> tuple[Floats, Floats]:
    """The centres of some of a part's faces, and their normals, which are as long as the part is pale."""
    meshes, part, material = batch.meshes, batch.part[copy], batch.materials[batch.material[copy]]
    start, end = meshes.face_starts[part : part + 2]
    faces = meshes.faces[start + np.arange(_FACES) * (end - start) // _FACES] + meshes.vertex_starts[part]
    a, b, c = transform_points(batch.matrix[copy], meshes.positions.T[faces.T].astype(np.float64))
    color = batch.color[copy] * (material.color_map.texture.mean_color if material.color_map else 1)
    albedo = color[:3].max()
    if pbr := material.pbr:  # polished metal shows a light only as a highlight
        maps = pbr.metallic_roughness_map
        _, rough, metal, _ = maps.texture.mean_values if maps else np.ones(4)
        albedo *= 1 - pbr.metallic * metal * (1 - pbr.roughness * rough)
    return (a + b + c) / 3, normalized(cross(b - a, c - a)) * max(albedo, _LEAST_ALBEDO)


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
