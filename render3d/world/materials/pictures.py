"""Chooses the picture that each varying texture shows: a video's by the time, a drawing's by its size."""

import math
from dataclasses import replace

import numpy as np

from render3d.caching import bounded_cache
from render3d.geometry.mesh import MeshSet
from render3d.geometry.transforms import axis_scales, length, transform_points
from render3d.image.texture import TextureMap, VaryingTexture
from render3d.numeric.arrays import Floats
from render3d.primitives import Instances, Primitives
from render3d.shading.material import Material
from render3d.snapshot import Camera
from render3d.world.billboards import depth_of

_LEAST_WIDTH = 64
_MARGIN = 1.4  # a picture about as fine as the screen is blurred by filtering
_SAMPLED_FACES = 256


def with_pictures(batch: Primitives, time: float, camera: Camera) -> Primitives:
    """The batch with a plain texture in place of each varying one."""
    if not isinstance(batch, Instances):
        return batch
    materials = list(batch.materials)
    for number in np.unique(batch.material).tolist():
        material = materials[number]
        if color_map := _shown(material.color_map, batch, number, time, camera):
            material = replace(material, color_map=color_map)
        if material.pbr and (normal_map := _shown(material.pbr.normal_map, batch, number, time, camera)):
            material = replace(material, pbr=replace(material.pbr, normal_map=normal_map))
        materials[number] = material
    return batch if _same(materials, batch) else replace(batch, materials=materials)


def _same(materials: list[Material], batch: Instances) -> bool:
    return all(new is old for new, old in zip(materials, batch.materials, strict=True))


def _shown(
    image: TextureMap | None, batch: Instances, material: int, time: float, camera: Camera
) -> TextureMap | None:
    if image is None or not isinstance(texture := image.texture, VaryingTexture):
        return None
    width = 0.0
    if not texture.moves:
        across, down = _screen_size(batch, material, camera)
        a, b, _, d, e, _ = image.transform
        across, down = across / max(abs(a) + abs(d), 1e-6), down / max(abs(b) + abs(e), 1e-6)
        needed = _MARGIN * max(across, down * texture.size[0] / texture.size[1])
        # Powers of two, so that a drawing is rasterized only a few times as it comes nearer.
        width = math.ldexp(1, math.frexp(min(max(needed, _LEAST_WIDTH), 1e9))[1])
    return replace(image, texture=texture.pick(time, width))


def _screen_size(batch: Instances, material: int, camera: Camera) -> tuple[float, float]:
    """The most pixels that a unit of u, and of v, covers on any instance with this material."""
    rows = np.flatnonzero(batch.material == material)
    matrix, part = batch.matrix[rows], batch.part[rows]
    scales = axis_scales(matrix)
    zoom = np.full(len(rows), camera.zoom)
    if not camera.orthographic:
        low, high = (corner[part] for corner in batch.meshes.bounds)
        depth = depth_of(transform_points(matrix, (low + high) / 2), camera)
        radius = length((high - low) / 2 * scales)
        zoom = np.where(
            depth > -radius, zoom / np.maximum(np.maximum(depth - radius / 2, radius / 8), 1e-30), 0
        )
    parts, which = np.unique(part, return_inverse=True)
    spans = np.array([_uv_spans(batch.meshes, each) for each in parts.tolist()])[which]
    across, down = (length(spans * scales[:, None]) * zoom[:, None]).max(axis=0).tolist()
    return across, down


@bounded_cache(4096)
def _uv_spans(meshes: MeshSet, part: int) -> Floats:
    """(2, 3): how far a unit of u, and of v, reaches along each of the part's axes."""
    faces = meshes.faces[meshes.face_starts[part] : meshes.face_starts[part + 1]]
    if meshes.uvs is None or not len(faces):
        return np.zeros((2, 3))
    corners = faces[:: len(faces) // _SAMPLED_FACES + 1].T + meshes.vertex_starts[part]
    first, second = (meshes.positions[:, corners[k]] - meshes.positions[:, corners[0]] for k in (1, 2))
    (u1, v1), (u2, v2) = (meshes.uvs[:2, corners[k]] - meshes.uvs[:2, corners[0]] for k in (1, 2))
    area = np.abs(u1 * v2 - u2 * v1)
    spans = np.abs([first * v2 - second * v1, second * u1 - first * u2]) / np.where(area > 0, area, np.inf)
    typical: Floats = np.sort(spans)[..., spans.shape[-1] * 9 // 10]  # a few faces may be stretched wildly
    return typical
