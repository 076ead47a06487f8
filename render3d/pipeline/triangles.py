"""Expands visible instances into one set of vertex and face arrays, in view space, and clips them."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from render3d.geometry.arrays import Floats, Ints, joined_ranges
from render3d.geometry.material import Material
from render3d.pipeline.clipping import clip_triangles, outside_codes
from render3d.pipeline.culling import Visible, combine_columns
from render3d.pipeline.drawlist import ATTRIBUTE_ROWS, COLOR, NORMAL, UV, Run, Triangles
from render3d.pipeline.scratch import Scratch
from render3d.pipeline.view import View

# From this many vertices, an instance is worth its own round of numpy calls. Smaller ones share a round.
_OWN_ROUND_VERTICES = 2048
# Vertices a round: its temporary arrays stay in the cache, and below the size that malloc takes from the OS.
_ROUND_VERTICES = 16384
_UNUSED = 1e30  # a coordinate far outside the guard band
_SPARE_FACES = 256  # room for the pieces of clipped faces, which seldom needs to grow


@dataclass(frozen=True)
class Layout:
    """Where the visible instances of a batch lie in the frame's arrays. Each has one entry more than them."""

    visible: Visible
    vertex_starts: Ints
    face_starts: Ints


def lay_out(batches: Sequence[Visible]) -> list[Layout]:
    layouts, vertices, faces = [], 0, 0
    for visible in batches:
        meshes, part = visible.instances.meshes, visible.part
        if not len(part):
            continue
        vertex_starts = _starts(vertices, meshes.vertex_starts[part + 1] - meshes.vertex_starts[part])
        face_starts = _starts(faces, meshes.face_starts[part + 1] - meshes.face_starts[part])
        layouts.append(Layout(visible, vertex_starts, face_starts))
        vertices, faces = vertex_starts[-1], face_starts[-1]
    return layouts


def assemble(layouts: Sequence[Layout], view: View, scratch: Scratch) -> Triangles:
    """Triangles whose points are still in view space."""
    vertex_count = int(layouts[-1].vertex_starts[-1]) if layouts else 0
    face_count = int(layouts[-1].face_starts[-1]) if layouts else 0
    room = vertex_count + 3 * _SPARE_FACES
    points = scratch.array("points", (3, room), np.float64)
    points[:, vertex_count:] = _UNUSED
    attributes = scratch.array("attributes", (ATTRIBUTE_ROWS, room), np.float32)
    faces = scratch.array("faces", (face_count + _SPARE_FACES, 3), np.int32)
    materials: list[Material] = []
    runs = [Run.zeros(0)]
    for layout in layouts:
        _expand(layout, points, attributes, faces)
        runs.append(_describe_runs(layout, len(materials)))
        materials += layout.visible.instances.materials
    triangles = Triangles(points, attributes, faces, _joined(runs), materials)
    return _clipped(triangles, layouts, view, vertex_count, face_count)


def _starts(first: int, counts: Ints) -> Ints:
    return np.cumsum(np.concatenate([[first], counts]))


def _joined(runs: Sequence[NDArray[Any]]) -> NDArray[Any]:
    # As plain bytes: numpy copies records field by field, many times slower.
    return np.concatenate([part.view(np.uint8) for part in runs]).view(Run.dtype)


def _rounds(layout: Layout) -> Iterator[slice]:
    """Consecutive instances to transform together: a large one alone, small ones in groups."""
    starts = layout.vertex_starts
    large = np.diff(starts) >= _OWN_ROUND_VERTICES
    cuts = np.flatnonzero(large[1:] | large[:-1] | (np.diff(starts[:-1] // _ROUND_VERTICES) > 0)) + 1
    bounds = [0, *cuts.tolist(), len(large)]
    return map(slice, bounds[:-1], bounds[1:])


def _expand(layout: Layout, points: Floats, attributes: Floats, faces: Ints) -> None:
    visible, meshes = layout.visible, layout.visible.instances.meshes
    normal_matrix, mirrored = _normal_matrices(visible.matrix, 1 if meshes.normals is None else 3)
    for group in _rounds(layout):
        part = visible.part[group]
        vertex_starts = layout.vertex_starts[group.start : group.stop + 1]
        face_starts = layout.face_starts[group.start : group.stop + 1]
        vertex_counts, face_counts = np.diff(vertex_starts), np.diff(face_starts)
        vertex_source = _source(meshes.vertex_starts[part], vertex_counts)
        target = slice(vertex_starts[0], vertex_starts[-1])

        matrix = _for_each(visible.matrix[..., group], vertex_counts)
        _transform(matrix, _pick(meshes.positions, vertex_source, 1), points[:, target])
        if meshes.normals is not None:
            matrix = _for_each(normal_matrix[..., group], vertex_counts)
            _transform(matrix, _pick(meshes.normals, vertex_source, 1), attributes[NORMAL:UV, target])
        for row, values in ((UV, meshes.uvs), (COLOR, meshes.colors)):
            if values is not None:
                attributes[row : row + len(values), target] = _pick(values, vertex_source, 1)

        own_faces = faces[face_starts[0] : face_starts[-1]]
        corners = _pick(meshes.faces, _source(meshes.face_starts[part], face_counts), 0)
        offsets = _for_each(vertex_starts[:-1].astype(np.int32), 3 * face_counts)
        np.add(corners.reshape(-1), offsets, out=own_faces.reshape(-1))
        if mirrored[group].any():
            flipped = np.repeat(mirrored[group], face_counts)
            own_faces[flipped] = own_faces[flipped, ::-1]


def _source(starts: Ints, counts: Ints) -> slice | Ints:
    return slice(starts[0], starts[0] + counts[0]) if len(starts) == 1 else joined_ranges(starts, counts)


def _pick(values: NDArray[Any], source: slice | Ints, axis: int) -> NDArray[Any]:
    if isinstance(source, slice):
        return values[:, source] if axis else values[source]
    return values.take(source, axis=axis)


def _for_each(values: NDArray[Any], counts: Ints) -> NDArray[Any]:
    """One value an instance, spread along the last axis over the instance's vertices or corners."""
    return values if len(counts) == 1 else np.repeat(values, counts, axis=-1)


def _transform(matrix: Floats, vectors: Floats, out: Floats) -> None:
    step = 2 * _ROUND_VERTICES  # more than any shared round, whose matrix has a value a vertex
    for start in range(0, vectors.shape[1], step):
        piece = combine_columns(matrix, vectors[:, start : start + step], out[:, start : start + step])
        if matrix.shape[1] == 4:
            piece += matrix[:, 3]


def _normal_matrices(matrix: Floats, rows: int) -> tuple[Floats, NDArray[np.bool_]]:
    """The cofactors, which turn normals, scaled to fit float32; and which transforms mirror.

    The first row is enough for the latter.
    """
    linear = matrix[:, :3] / np.maximum(np.abs(matrix[:, :3]).max(axis=(0, 1)), 1e-300)
    cofactors = np.empty_like(linear[:rows])
    turns = ((0, 1, 2), (1, 2, 0), (2, 0, 1))
    for row, a, b in turns[:rows]:
        for column, c, d in turns:
            np.subtract(linear[a, c] * linear[b, d], linear[a, d] * linear[b, c], out=cofactors[row, column])
    mirrored = combine_columns(linear[None, 0], cofactors[0])[0] < 0
    cofactors /= np.where(mirrored, -1, 1) * np.maximum(np.abs(cofactors).max(axis=(0, 1)), 1e-300)
    return cofactors.astype(np.float32), mirrored


def _describe_runs(layout: Layout, first_material: int) -> NDArray[Any]:
    instances, index = layout.visible.instances, layout.visible.index
    meshes, material, color = instances.meshes, instances.material[index], instances.color.take(index, axis=0)
    traits = np.array([_traits(each) for each in instances.materials]).take(material, axis=0)
    double_sided, always_blends, follows_vertex_alpha = traits.T
    runs = Run.zeros(len(index))
    runs["first"], runs["count"] = layout.face_starts[:-1], np.diff(layout.face_starts)
    runs["material"], runs["order"], runs["color"] = material + first_material, instances.order[index], color
    see_through = follows_vertex_alpha & meshes.see_through[layout.visible.part]
    runs["translucent"] = (color[:, 3] < 1) | always_blends | see_through
    runs["double_sided"] = double_sided
    runs["has_normals"], runs["has_colors"] = meshes.normals is not None, meshes.colors is not None
    runs["uv_sets"] = 0 if meshes.uvs is None else len(meshes.uvs) // 2
    return runs


def _traits(material: Material) -> tuple[bool, bool, bool]:
    uses_alpha = material.alpha_mode != "opaque"
    holes = material.color_map is not None and not material.color_map.texture.opaque
    cut_away = material.alpha_mode == "mask" and material.alpha_cutoff > 1
    blends = material.blend == "add" or material.shadow_catcher or cut_away or (uses_alpha and holes)
    return material.double_sided, blends, uses_alpha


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
        partly = outside & ((a & b & c) == 0)
        crossing.append(index[partly])
        original.append(corners[partly])
        triangles.faces[index[outside]] = 0
    return np.concatenate(crossing), np.concatenate(original)
