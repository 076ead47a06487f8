"""What a model holds that must not decide its framing: clear helpers, a baked shadow and stray geometry."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from render3d.geometry.mesh import Mesh, MeshSet
from render3d.geometry.transforms import dot, transform_directions, transform_points
from render3d.models.content import SurfaceMaterial
from render3d.models.model import Model
from render3d.numeric.arrays import Bools, Floats, Ints, joined_ranges
from render3d.primitives import Instances
from render3d.world.subsets import subset

_CLEAR = 0.01  # an opacity that nobody can see
_DARK = 0.03  # in linear light
_FLAT = 0.02  # of a plane's width
_SUNKEN = 0.1  # of the model's height: its shadow may lie this far above its lowest point
_SAMPLE = 4096  # vertices that tell where the bulk of a model is
_STRAY_SHARE = 0.01  # the most that may be stray: of the vertices on each side, and of the surface
_STRAY_DISTANCE = 1.0  # from the bulk, in its longest sides
_MOST_VERTICES = 20_000_000


class Subject(NamedTuple):
    """The part of a model that a camera is fitted to."""

    parts: Sequence[Bools]  # for each batch, which of its unposed instances count
    points: MeshSet | None  # if some vertices are stray, all the others, in the model's own axes
    left_out: Sequence[str]  # in words


def find_subject(model: Model, up: Floats, *, restyled: bool, posed: bool) -> Subject:
    """`restyled` parts may no longer be clear, and a `posed` model's vertices may go anywhere."""
    parts = [np.ones(len(batch.surface), bool) for batch in model.batches]
    left_out = []

    def kept() -> list[Instances]:
        batches = (subset(each, own[each.order]) for each, own in zip(model.instances(), parts, strict=True))
        return [each for each in batches if len(each.part)]

    if not restyled and len(model.surfaces) > 1:
        animated = {each for clip in model.clips for each in clip.variations} if posed else set()
        clear = [
            np.array([each not in animated and _is_clear(each) for each in batch.surfaces])[batch.surface]
            for batch in model.batches
        ]
        if any(not own[each.order].all() for each, own in zip(model.instances(), clear, strict=True)):
            parts = [~each for each in clear]
            left_out += _counted(sum(int(each.sum()) for each in clear), "invisible part", "invisible parts")
        shadows = _baked_shadows(model, parts, up)
        parts = [own & ~shadow for own, shadow in zip(parts, shadows, strict=True)]
        left_out += _counted(sum(int(each.sum()) for each in shadows), "baked shadow", "baked shadows")
    points, strays = (None, 0) if posed else _without_strays(kept())
    cloud = None if points is None else MeshSet.pack([Mesh(points, np.zeros((0, 1), np.int32))])
    return Subject(parts, cloud, left_out + _counted(strays, "stray point", "stray points"))


def _counted(count: int, one: str, many: str) -> list[str]:
    return [f"{count:,} {one if count == 1 else many}"] if count else []


def _is_clear(surface: SurfaceMaterial) -> bool:
    material, highest = surface.material, 1.0
    if material.has_holes and material.color_map:
        highest = int(material.color_map.texture.pixels[..., 3].max()) / 255
    if material.alpha_mode == "mask":
        return highest < material.alpha_cutoff
    return surface.color[3] * highest <= _CLEAR


def _looks_like_shadow(surface: SurfaceMaterial) -> bool:
    """Named as one, or see-through and nearly black."""
    material = surface.material
    if "shadow" in surface.name.lower():
        return True
    if not (material.has_holes and material.color_map):
        return False
    pixels = material.color_map.texture.pixels
    pixels = pixels[:: len(pixels) // 64 + 1, :: pixels.shape[1] // 64 + 1].astype(np.int64)
    level = (pixels[..., :3].max(axis=2) * pixels[..., 3]).sum() / max(255 * pixels[..., 3].sum(), 1)
    return material.alpha_mode == "blend" and bool(level * level * max(surface.color[:3]) <= _DARK)


def _baked_shadows(model: Model, parts: Sequence[Bools], up: Floats) -> list[Bools]:
    """For each batch, the level planes that look like shadows and lie under all the rest."""
    looks = [np.array(list(map(_looks_like_shadow, each.surfaces)))[each.surface] for each in model.batches]
    shadows = [np.zeros(len(each), bool) for each in parts]
    if not any(each.any() for each in looks):
        return shadows
    planes, bottom, top = [], np.inf, -np.inf
    for batch, look, own in zip(model.instances(), looks, parts, strict=True):
        middle, half = _boxes(batch)
        height, rise = dot(middle, up), dot(half, np.abs(up))
        is_plane = look[batch.order] & own[batch.order] & (rise <= _FLAT * half.max(axis=1))
        rest = own[batch.order] & ~is_plane
        bottom, top = (height - rise)[rest].min(initial=bottom), (height + rise)[rest].max(initial=top)
        planes.append((batch.order[is_plane], height[is_plane]))
    for shadow, (order, height) in zip(shadows, planes if top > bottom else (), strict=False):
        shadow[order[height <= bottom + _SUNKEN * (top - bottom)]] = True
    return shadows


def _boxes(batch: Instances) -> tuple[Floats, Floats]:
    """The middle and half the size of a box round each instance."""
    low, high = (corner[batch.part] for corner in batch.meshes.bounds)
    middle = transform_points(batch.matrix, (low + high) / 2)
    return middle, transform_directions(np.abs(batch.matrix), (high - low) / 2)


def _without_strays(batches: Sequence[Instances]) -> tuple[Floats | None, int]:
    """The vertices but for a few far ones, and how many those are. None if there are no such.

    Whatever is joined to the bulk, as an aerial is, or has much surface, as a floor has, is no stray.
    """
    total = sum(int(_vertex_counts(each).sum()) for each in batches)
    if not 1 / _STRAY_SHARE <= total <= _MOST_VERTICES:
        return None, 0
    sample = np.sort(np.concatenate([_vertices(each, total // _SAMPLE | 1) for each in batches]), axis=0)
    skipped = int(len(sample) * _STRAY_SHARE)
    low, high = sample[skipped], sample[-1 - skipped]
    middle, reach = (low + high) / 2, (high - low) / 2 + _STRAY_DISTANCE * (high - low).max()
    boxes = map(_boxes, batches)
    if (low == high).all() or all((np.abs(at - middle) + half <= reach).all() for at, half in boxes):
        return None, 0
    near, surface, far_surface = [], 0, 0
    for batch in batches:
        offsets = (points := _vertices(batch)) - middle
        is_far, faces = (np.abs(offsets) > reach).any(axis=1), _faces(batch)
        far_corners = is_far.take(faces).sum(axis=1)
        if (far_corners % faces.shape[1]).any():
            return None, 0
        for corner in range(1, faces.shape[1]):  # squared edges measure lines and triangles alike
            edges = (offsets[faces[:, corner]] - offsets[faces[:, 0]]) / reach.max()
            sizes = np.minimum(dot(edges, edges) * 2**36, 2**38).astype(np.int64)
            surface, far_surface = surface + int(sizes.sum()), far_surface + int(sizes[far_corners > 0].sum())
        near.append(points[~is_far])
    strays = total - sum(map(len, near))
    return (np.concatenate(near), strays) if strays and far_surface <= _STRAY_SHARE * surface else (None, 0)


def _vertex_counts(batch: Instances) -> Ints:
    return np.diff(batch.meshes.vertex_starts).take(batch.part)


def _vertices(batch: Instances, step: int = 1) -> Floats:
    """The placed vertices of one instance after another."""
    ends = np.cumsum(_vertex_counts(batch))
    numbers = np.arange(0, ends[-1], step)
    owner = np.searchsorted(ends, numbers, side="right")
    own = batch.meshes.vertex_starts.take(batch.part + 1).take(owner) - ends.take(owner) + numbers
    matrix = batch.matrix if len(ends) == 1 else batch.matrix[owner]
    return transform_points(matrix, batch.meshes.positions.take(own, axis=1).T)


def _faces(batch: Instances) -> Ints:
    """Every instance's faces, as indices into `_vertices`."""
    meshes, sizes = batch.meshes, _vertex_counts(batch)
    counts = np.diff(meshes.face_starts).take(batch.part)
    faces = meshes.faces[joined_ranges(meshes.face_starts.take(batch.part), counts)]
    return faces + np.repeat(np.cumsum(sizes) - sizes, counts)[:, None]
