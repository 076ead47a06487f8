"""Gathers the visible instances into one set of triangles, in view space, and clips them."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from render3d.geometry.transforms import length
from render3d.numeric.arrays import Bools, Ints, joined_ranges
from render3d.numeric.scratch import Scratch
from render3d.pipeline.clipping import clip_triangles, outside_codes
from render3d.pipeline.drawlist import ATTRIBUTE_ROWS, FaceRun, Triangles
from render3d.pipeline.expansion import Layout, expand, unchanged_faces
from render3d.pipeline.view import View
from render3d.primitives import Instances
from render3d.shading.material import Material

_UNUSED = 1e30  # a coordinate far outside the guard band
_SPARE_FACES = 256  # room for the pieces of clipped faces, which seldom needs to grow


def assemble(layouts: Sequence[Layout], view: View, scratch: Scratch) -> Triangles:
    """Triangles whose points are still in view space."""
    vertex_count = int(layouts[-1].vertex_starts[-1]) if layouts else 0
    face_count = int(layouts[-1].face_starts[-1]) if layouts else 0
    room = vertex_count + 3 * _SPARE_FACES
    points = scratch.array("points", (3, room), np.float64)
    points[:, vertex_count:] = _UNUSED
    attributes = scratch.array("attributes", (ATTRIBUTE_ROWS, room), np.float32)
    shared = unchanged_faces(layouts)
    faces = scratch.array("faces", (face_count + _SPARE_FACES, 3), np.int32) if shared is None else shared
    materials: list[Material] = []
    runs = []
    for layout in layouts:
        expand(layout, points, attributes, faces if shared is None else None)
        runs.append(_describe_runs(layout, len(materials), view))
        materials += layout.visible.instances.materials
    triangles = Triangles(points, attributes, faces, _joined(runs), materials)
    return _clipped(triangles, layouts, view, vertex_count, face_count)


def _joined(runs: Sequence[NDArray[Any]]) -> NDArray[Any]:
    # As plain bytes: numpy copies records field by field, many times slower.
    if len(runs) < 2:
        return runs[0] if runs else FaceRun.zeros(0)
    return np.concatenate([part.view(np.uint8) for part in runs]).view(FaceRun.dtype)


def _describe_runs(layout: Layout, first_material: int, view: View) -> NDArray[Any]:
    instances, index = layout.visible.instances, layout.visible.index
    meshes, material, color = instances.meshes, instances.material[index], instances.color.take(index, axis=0)
    runs = FaceRun.zeros(len(index))
    runs["first"], runs["count"] = layout.face_starts[:-1], np.diff(layout.face_starts)
    runs["material"], runs["order"] = material + first_material, instances.order[index]
    np.positive(color.T, out=runs["color"].T, order="C")  # an assignment would copy four values at a time
    runs["translucent"] = (color[:, 3] < 1) | varies_in_alpha(instances, index)
    runs["double_sided"] = np.array([each.double_sided for each in instances.materials]).take(material)
    if layout.normals is not None:
        runs["has_normals"] = True
    if meshes.colors is not None:
        runs["has_colors"] = True
    if layout.uvs is not None:
        runs["uv_sets"] = len(layout.uvs) // 2
    if layout.tangents is not None:
        runs["has_tangents"] = layout.tangents[3, meshes.vertex_starts[layout.visible.part]] != 0
    if any(each.pbr and each.pbr.volume for each in instances.materials):
        x, y, z = length(layout.visible.matrix[:, :3].transpose(1, 2, 0))
        own_size = 1 if instances.mesh_scale is None else np.maximum(instances.mesh_scale[index], 1e-100)
        runs["thickness_scale"] = np.minimum((x + y + z) / 3 / own_size / view.unit, 1e30)
    return runs


def varies_in_alpha(instances: Instances, index: Ints) -> Bools:
    """Whether the material or the vertex colours of some instances let anything show through them."""
    traits = np.array([_traits(each) for each in instances.materials])
    if not traits[:, 0].any() and not instances.meshes.see_through.any():
        return np.zeros(len(index), bool)
    always_blends, follows_vertex_alpha = traits.take(instances.material[index], axis=0).T
    varies: Bools = always_blends | (
        follows_vertex_alpha & instances.meshes.see_through[instances.part[index]]
    )
    return varies


def _traits(material: Material) -> tuple[bool, bool]:
    uses_alpha = material.alpha_mode != "opaque"
    cut_away = material.alpha_mode == "mask" and material.alpha_cutoff > 1
    blends = material.blend == "add" or material.shadow_catcher or cut_away or material.has_holes
    return blends, uses_alpha


def _clipped(
    triangles: Triangles, layouts: Sequence[Layout], view: View, vertex_count: int, face_count: int
) -> Triangles:
    """Replace the faces that leave the guard band by their pieces, and put the runs in scene order."""
    points, attributes, faces, runs = triangles.points, triangles.attributes, triangles.faces, triangles.runs
    crossing, original = _drop_outside_faces(triangles, layouts, view)
    sequence = np.arange(len(runs))
    if len(crossing):
        values = np.concatenate([points[:, original], attributes[:, original]])
        pieces, source = clip_triangles(values, view.guard_planes)
        new = pieces.reshape(len(pieces), -1)
        if (extra := len(source) - _SPARE_FACES) > 0:
            points, attributes = (np.pad(rows, ((0, 0), (0, 3 * extra))) for rows in (points, attributes))
            faces = np.pad(faces, ((0, extra), (0, 0)))
        added = slice(vertex_count, vertex_count + new.shape[1])
        points[:, added], attributes[:, added] = new[:3], new[3:]
        faces[face_count : face_count + len(source)] = np.arange(added.start, added.stop).reshape(-1, 3)

        owner = np.searchsorted(runs["first"], crossing[source], side="right") - 1
        owners, firsts, counts = np.unique(owner, return_index=True, return_counts=True)
        cut_runs = runs.take(owners)
        cut_runs["first"], cut_runs["count"] = face_count + firsts, counts
        # Pieces go before their instance's other faces: a face that needs cutting lies under its decals.
        runs, sequence = _joined([cut_runs, runs]), np.concatenate([owners, sequence])
    if len(crossing) or (np.diff(runs["order"]) < 0).any():
        runs = runs.take(np.lexsort((sequence, runs["order"])))
    return Triangles(points, attributes, faces, runs, triangles.materials)


def _drop_outside_faces(triangles: Triangles, layouts: Sequence[Layout], view: View) -> tuple[Ints, Ints]:
    """Drop each face with a corner outside the guard band. Gives those partly inside, and their corners."""
    crossing, original = [np.zeros(0, np.intp)], [np.zeros((0, 3), np.int32)]
    for layout in layouts:
        suspects = np.flatnonzero(layout.visible.needs_clipping)
        if not len(suspects):
            continue
        low, high = layout.vertex_starts[[suspects[0], suspects[-1] + 1]]
        codes = outside_codes(triangles.points[:, low:high], view.guard_planes)
        if not codes.any():
            continue
        index = joined_ranges(layout.face_starts[suspects], np.diff(layout.face_starts)[suspects])
        corners = triangles.faces.take(index, axis=0)
        a, b, c = codes.take(corners - low).T
        outside = (a | b | c) > 0
        partly = np.flatnonzero(outside & ((a & b & c) == 0))
        # Most of those lie wholly beside the frame, and need not be cut either.
        a, b, c = outside_codes(
            triangles.points.take(corners[partly].T, axis=1), view.planes(*np.add(view.size, 2))
        )
        partly = partly[(a & b & c) == 0]
        crossing.append(index[partly])
        original.append(corners[partly])
        triangles.faces[index[outside]] = 0
    return np.concatenate(crossing), np.concatenate(original)
