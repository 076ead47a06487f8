"""Mesh assembly: from attributes of vertices, corners or faces to indexed meshes, one for each material."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from render3d.geometry.mesh import Mesh
from render3d.geometry.normals import corner_normals
from render3d.geometry.welding import distinct, split_vertices, used_vertices, value_keys
from render3d.geometry.winding import ALONE, BACK
from render3d.image.color import to_linear
from render3d.models.content import Placement, Shape, SurfaceMaterial
from render3d.numeric.arrays import Floats, Ints


class Attribute(NamedTuple):
    """Normals, UVs or colours, and which of them each corner has."""

    values: Floats
    choices: Ints | None = None  # (faces, corners) or (faces, 1), into values; None: one value a vertex

    @staticmethod
    def merging_equal(values: Floats, index: Ints) -> "Attribute":
        """An attribute without duplicate values, so that corners with equal ones can share a vertex."""
        firsts, numbers = distinct(value_keys(values))
        return Attribute(values.take(firsts, axis=0), numbers.take(index))


def smooth_normals(positions: Floats, triangles: Ints, sides: Ints | None = None) -> Attribute:
    """`sides` are those of `paired_sides`, one a triangle."""
    groups = None if sides is None else (sides == BACK).astype(np.int32)
    return Attribute(*corner_normals(positions, triangles, groups=groups))


def linear_colors(srgb: Floats) -> Floats:
    """RGBA in linear light from rows of sRGB values from 0 to 1, with or without alpha."""
    colors = np.ones((4, len(srgb)), np.float32)
    colors[: srgb.shape[1]] = np.clip(np.nan_to_num(srgb.T), 0, 1)
    colors[:3] = np.minimum(to_linear(colors[:3]), 1)
    return colors.T


def flipped_uvs(uvs: Floats) -> Floats:
    """UVs with their origin moved from bottom left to top left. NaN, which exporters write, becomes 0."""
    uvs = np.where(np.isfinite(uvs), uvs, 0)
    uvs[:, 1] = 1 - uvs[:, 1]
    return uvs


def tiles(uvs: Floats) -> bool:
    """Whether a texture must repeat. If it need not, clamping keeps its opposite edge from bleeding in."""
    return bool(uvs.min(initial=0) < -1e-4 or uvs.max(initial=0) > 1 + 1e-4)


def assemble(
    positions: Floats,
    faces: Ints,
    attributes: dict[str, Attribute],
    surfaces: Sequence[SurfaceMaterial],
    surface_of_face: Ints | None = None,
    sides: Ints | None = None,
) -> list[Placement]:
    """One shape for each surface in use. `attributes` go by the names of Mesh's fields.

    Faces that lie back to back, by the `sides` of `paired_sides`, show only their fronts.
    """
    if not len(faces):
        return []
    if sides is not None:
        surface_of_face = (0 if surface_of_face is None else surface_of_face) + len(surfaces) * (
            sides != ALONE
        )
        surfaces = [*surfaces, *map(_one_sided, surfaces)]
    arrays = {"positions": positions}
    arrays |= {name: values for name, (values, index) in attributes.items() if index is None}
    for name, (values, index) in attributes.items():
        if index is None:
            continue
        if len(values) == len(arrays["positions"]) and np.array_equal(index, faces):
            arrays[name] = values
        else:
            wanted = np.broadcast_to(index, faces.shape).ravel()
            corners, sources, chosen = split_vertices(faces.ravel(), wanted, len(arrays["positions"]))
            faces = corners.reshape(faces.shape)
            arrays = {key: _rows(array, sources) for key, array in arrays.items()}
            arrays[name] = _rows(values, chosen)
    groups = [(surfaces[0], faces)]
    if surface_of_face is not None and len(surfaces) > 1:
        ordered = faces.take(np.argsort(surface_of_face, kind="stable"), axis=0)
        ends = np.cumsum(np.bincount(surface_of_face, minlength=len(surfaces)))
        groups = list(zip(surfaces, np.split(ordered, ends[:-1]), strict=False))
    placements = []
    for surface, own_faces in groups:
        if len(own_faces):
            own_faces, kept = used_vertices(own_faces, len(arrays["positions"]))
            mesh = Mesh(faces=own_faces, **{name: array[kept] for name, array in arrays.items()})
            placements.append(Placement(Shape(mesh, surface)))
    return placements


def _one_sided(surface: SurfaceMaterial) -> SurfaceMaterial:
    return replace(surface, material=replace(surface.material, double_sided=False))


def _rows(array: Floats, rows: Ints) -> Floats:
    """`array[rows]`, by the fastest way for how it is laid out."""
    return array.T.take(rows, axis=1).T if array.flags.f_contiguous else array.take(rows, axis=0)
