"""Writes the vertices and faces of visible instances into the frame's arrays, in view space."""

from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import Literal, TypeAlias

import numpy as np

from render3d.frozen import frozen
from render3d.geometry.mesh import MeshSet
from render3d.numeric.arrays import Bools, Floats, Ints, joined_ranges
from render3d.pipeline.culling import Visible, combine_columns
from render3d.pipeline.drawlist import COLOR, NORMAL, TANGENT, UV

# From this many vertices, copies of one part are worth their own rounds of numpy calls. Fewer share a round.
_OWN_ROUND_VERTICES = 2048
_ROUND_VERTICES = 32768  # so that a round's temporary arrays stay in the cache
_TURNS = ((0, 1, 2), (1, 2, 0), (2, 0, 1))


@frozen()
class Layout:
    """Where the visible instances of a batch lie in the frame's arrays."""

    visible: Visible
    vertex_starts: Ints  # one more than the instances
    face_starts: Ints
    # The mesh set's, unless no material would read them.
    normals: Floats | None
    uvs: Floats | None
    tangents: Floats | None


def lay_out(batches: Sequence[Visible], lit: bool = True, unlit_normals: bool = False) -> list[Layout]:
    smooth = ("smooth", "unlit") if unlit_normals else ("smooth",)
    layouts, vertices, faces = [], 0, 0
    for visible in batches:
        meshes, part = visible.instances.meshes, visible.part
        if len(part):
            vertex_starts = _starts(vertices, np.diff(meshes.vertex_starts).take(part))
            face_starts = _starts(faces, np.diff(meshes.face_starts).take(part))
            materials = visible.instances.materials
            normals = meshes.normals if lit and any(each.shading in smooth for each in materials) else None
            uvs = meshes.uvs if any(each.textured for each in materials) else None
            tangents = None if normals is None else meshes.tangents
            if tangents is not None and not any(each.reads_tangents for each in materials):
                tangents = None
            layouts.append(Layout(visible, vertex_starts, face_starts, normals, uvs, tangents))
            vertices, faces = vertex_starts[-1], face_starts[-1]
    return layouts


def _starts(first: int, counts: Ints) -> Ints:
    return np.concatenate([[first], counts]).cumsum()


def unchanged_faces(layouts: Sequence[Layout]) -> Ints | None:
    """The mesh's own faces, if a frame has one instance and it is neither cut nor mirrored."""
    if len(layouts) != 1 or len((visible := layouts[0].visible).part) != 1:
        return None
    if visible.needs_clipping[0] or _mirrored(visible.matrix)[0]:
        return None
    meshes, part = visible.instances.meshes, visible.part[0]
    return np.ascontiguousarray(meshes.faces[slice(*meshes.face_starts[part : part + 2])], np.int32)


def expand(layout: Layout, points: Floats, attributes: Floats, faces: Ints | None) -> None:
    """Without `faces`, it writes only vertices."""
    visible, meshes = layout.visible, layout.visible.instances.meshes
    mirrored = _mirrored(visible.matrix)
    channels: list[tuple[Floats | None, Floats, Floats]] = [(visible.matrix, meshes.positions, points)]
    if layout.normals is not None:
        channels.append((_normal_matrices(visible.matrix, mirrored), layout.normals, attributes[NORMAL:UV]))
    signs = None
    if layout.tangents is not None:
        directions, signs = layout.tangents[:3], layout.tangents[3:]
        channels.append((_fitted(visible.matrix[:, :3]), directions, attributes[TANGENT : TANGENT + 3]))
    for row, values in ((UV, layout.uvs), (COLOR, meshes.colors), (TANGENT + 3, signs)):
        if values is not None:
            channels.append((None, values, attributes[row : row + len(values)]))

    for first, end in _rounds(layout):
        part, vertex_starts = visible.part[first:end], layout.vertex_starts[first : end + 1]
        own_channels = [
            (
                None if matrix is None else matrix[..., first:end],
                values,
                out[:, vertex_starts[0] : vertex_starts[-1]],
            )
            for matrix, values, out in channels
        ]
        are_copies = (part == part[0]).all()
        (_write_copies if are_copies else _write_mixed)(meshes, part, own_channels)
        if faces is None:
            continue
        own_faces = faces[layout.face_starts[first] : layout.face_starts[end]]
        offsets = vertex_starts[:-1].astype(np.int32)
        (_write_copied_faces if are_copies else _write_mixed_faces)(meshes, part, offsets, own_faces)
        if mirrored[first:end].any():
            flipped = np.repeat(mirrored[first:end], np.diff(layout.face_starts[first : end + 1]))
            own_faces[flipped] = own_faces[flipped, ::-1]
            if signs is not None:
                own_signs = attributes[TANGENT + 3, vertex_starts[0] : vertex_starts[-1]]
                own_signs[np.repeat(mirrored[first:end], np.diff(vertex_starts))] *= -1


def _rounds(layout: Layout) -> Iterator[tuple[int, int]]:
    """Consecutive instances to write together."""
    starts, part = layout.vertex_starts, layout.visible.part
    changes = np.concatenate([[0], (part[1:] != part[:-1]).nonzero()[0] + 1, [len(part)]])
    large = starts[changes[1:]] - starts[changes[:-1]] >= _OWN_ROUND_VERTICES
    full = starts[:-1].searchsorted(np.arange(starts[0], starts[-1], _ROUND_VERTICES))
    cuts = {0, len(part), *changes[:-1][large].tolist(), *changes[1:][large].tolist(), *full.tolist()}
    return pairwise(sorted(cuts))


# A transform for each instance, or None; the mesh set's values; and where the instances' go.
_Channels: TypeAlias = Sequence[tuple[Floats | None, Floats, Floats]]


def _write_copies(meshes: MeshSet, part: Ints, channels: _Channels) -> None:
    """Instances of one part, by broadcasting."""
    source = slice(*meshes.vertex_starts[part[0] : part[0] + 2])
    for matrix, all_values, out in channels:
        values, grid = all_values[:, None, source], out.reshape(len(out), len(part), -1)
        if matrix is None:
            grid[:] = values
        elif len(part) > values.shape[2]:  # numpy is fast only along a long last axis
            placed = _transformed(matrix[:, :, None], values.transpose(0, 2, 1))
            np.positive(
                placed, out=grid.transpose(0, 2, 1), order="C"
            )  # an assignment runs along the short one
        else:
            for start in range(0, values.shape[2], _ROUND_VERTICES):
                some = slice(start, start + _ROUND_VERTICES)
                _transformed(matrix[..., None], values[..., some], grid[..., some])


def _write_copied_faces(meshes: MeshSet, part: Ints, offsets: Ints, faces: Ints) -> None:
    corners = meshes.faces[slice(*meshes.face_starts[part[0] : part[0] + 2])].reshape(-1)
    order: Literal["F", "C"] = "F" if len(part) > len(corners) else "C"  # along the longer axis
    np.add(corners, offsets[:, None], out=faces.reshape(len(part), len(corners)), order=order)


def _write_mixed(meshes: MeshSet, part: Ints, channels: _Channels) -> None:
    """Instances of several parts, by repeating each one's transform for each of its vertices."""
    counts = meshes.vertex_starts[part + 1] - meshes.vertex_starts[part]
    source = joined_ranges(meshes.vertex_starts[part], counts)
    for matrix, values, out in channels:
        if matrix is None:
            out[:] = values.take(source, axis=1)
        else:
            _transformed(matrix.repeat(counts, axis=-1), values.take(source, axis=1), out)


def _write_mixed_faces(meshes: MeshSet, part: Ints, offsets: Ints, faces: Ints) -> None:
    counts = meshes.face_starts[part + 1] - meshes.face_starts[part]
    corners = meshes.faces.take(joined_ranges(meshes.face_starts[part], counts), axis=0)
    np.add(corners.reshape(-1), offsets.repeat(3 * counts), out=faces.reshape(-1))


def _transformed(matrix: Floats, vectors: Floats, out: Floats | None = None) -> Floats:
    result = combine_columns(matrix, vectors, out)
    if matrix.shape[1] == 4:
        result += matrix[:, 3]
    return result


def _cofactor(matrix: Floats, row: int, column: int) -> Floats:
    (_, a, b), (_, c, d) = _TURNS[row], _TURNS[column]
    cofactor: Floats = matrix[a, c] * matrix[b, d] - matrix[a, d] * matrix[b, c]
    return cofactor


def _mirrored(matrix: Floats) -> Bools:
    a, b, c = (matrix[0, column] * _cofactor(matrix, 0, column) for column in range(3))
    mirrored: Bools = a + b + c < 0
    return mirrored


def _normal_matrices(matrix: Floats, mirrored: Bools) -> Floats:
    """The cofactors, which turn normals."""
    cofactors = np.array([[_cofactor(matrix, row, column) for column in range(3)] for row in range(3)])
    cofactors *= np.where(mirrored, -1, 1)
    return _fitted(cofactors)


def _fitted(matrices: Floats) -> Floats:
    """Matrices that turn directions, scaled to fit float32."""
    fitted: Floats = matrices / np.maximum(np.abs(matrices).max(axis=(0, 1)), 1e-300)
    return fitted.astype(np.float32)
