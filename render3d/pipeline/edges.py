"""Finds the lines that `material.edges` asks for: creases, borders and the outline, or every edge."""

from weakref import WeakKeyDictionary

import numpy as np

from render3d.frozen import frozen
from render3d.geometry.mesh import MeshSet
from render3d.geometry.normals import CREASE_ANGLE
from render3d.geometry.transforms import cross, dot, length, normalized
from render3d.numeric.arrays import Bools, Floats, Ints, joined_ranges
from render3d.numeric.portable import sincos
from render3d.pipeline.expansion import Layout
from render3d.pipeline.screen_shapes import Segments
from render3d.pipeline.view import View

_CREASE_COSINE = sincos(CREASE_ANGLE)[1]  # lines go where shading is crisp


@frozen()
class _Topology:
    # (edges, 4), counted from the part's first vertex: both ends, then the far corner of the face on each
    # side. The first face runs from the first end to the second. A border has its one face twice.
    corners: Ints
    crease: Bools
    flat: Bools  # never on the outline
    radius: Floats  # of the surface's curve across the edge
    starts: Ints  # (parts + 1,)


_topologies: WeakKeyDictionary[MeshSet, _Topology] = WeakKeyDictionary()


def find_edges(layout: Layout, points: Floats, view: View) -> Segments | None:
    """`points` are the frame's vertices, in view space."""
    visible, instances = layout.visible, layout.visible.instances
    if not any(material.edges for material in instances.materials):
        return None
    styles = np.array(
        [
            (*edges.color, edges.width, edges.mode == "all", material.double_sided)
            if (edges := material.edges)
            else (0,) * 7
            for material in instances.materials
        ]
    )
    material = instances.material[visible.index]
    outlined = np.flatnonzero(styles[material, 4] > 0)
    if instances.meshes not in _topologies:
        _topologies[instances.meshes] = _connect(instances.meshes)
    topology, part = _topologies[instances.meshes], visible.part[outlined]
    counts = topology.starts[part + 1] - topology.starts[part]
    edge, owner = joined_ranges(topology.starts[part], counts), np.repeat(outlined, counts)
    every_edge = (styles[:, 5] > 0)[material[owner]]
    wanted = every_edge | ~topology.flat[edge]
    edge, owner, every_edge = edge[wanted], owner[wanted], every_edge[wanted]

    corners = topology.corners.take(edge, axis=0).T + layout.vertex_starts[owner]
    start, end, left, right = (points.take(index, axis=1).T for index in corners)
    sight = np.array([0.0, 0.0, 1.0]) if view.camera.orthographic else start
    # The plane through the eye and the edge: on the outline, both faces lie on one side of it.
    across = cross((end - start) / view.unit, sight / view.unit)
    left_side, right_side = dot(across, left - start), dot(across, right - start)
    shown = every_edge | topology.crease[edge] | ((left_side > 0) == (right_side > 0))
    axes = np.moveaxis(visible.matrix[:, :3], -1, 0) / view.unit
    handedness = np.sign(dot(axes[:, 0], cross(axes[:, 1], axes[:, 2])) + 1e-300)[owner]
    has_front = (left_side * handedness > 0) | ((right_side * handedness < 0) & (corners[2] != corners[3]))
    shown = np.flatnonzero(shown & (has_front | (styles[:, 6] > 0)[material[owner]]))

    style = styles[material[owner[shown]]]
    # Just inside its outline a round surface rises steeply toward the eye, and would hide half of the line.
    radius = topology.radius[edge[shown]] * (length(axes).max(axis=1) * view.unit)[owner[shown]]
    radius *= (left_side[shown] > 0) == (right_side[shown] > 0)
    start, end = (_lifted(ends[shown], radius, style[:, 4] / 2 + 0.5, view) for ends in (start, end))
    order = instances.order[visible.index[owner[shown]]]
    return Segments(start.T, end.T, style[:, 4], style[:, :4], order, np.full(len(shown), -1))


def _lifted(points: Floats, radius: Floats, pixels: Floats, view: View) -> Floats:
    """Nearer along the line of sight, by a circle's height that many pixels inside its outline."""
    depth = np.abs(points[:, 2:])
    inset = pixels[:, None] / view.camera.zoom * (1 if view.camera.orthographic else depth)
    lift = np.fmin(np.sqrt(2 * radius[:, None] * inset), depth / 4)
    lifted: Floats = points - lift * (
        (0, 0, 1) if view.camera.orthographic else points / np.maximum(depth, 1e-300)
    )
    return lifted


def _connect(meshes: MeshSet) -> _Topology:
    """Pair up the faces that meet at each edge, also where a seam or a crease has split its vertices."""
    parts = np.arange(len(meshes.vertex_starts) - 1)
    vertex_part = np.repeat(parts, np.diff(meshes.vertex_starts))
    in_order = np.lexsort((*meshes.positions, vertex_part))
    moved = np.diff(meshes.positions[:, in_order]).any(axis=0) | (np.diff(vertex_part[in_order]) > 0)
    place = np.empty(len(in_order), np.int64)
    place[in_order] = np.concatenate([[0], np.cumsum(moved)])

    faces = meshes.faces + np.repeat(meshes.vertex_starts[:-1], np.diff(meshes.face_starts))[:, None]
    faces = faces[(place[faces] != place[np.roll(faces, 1, axis=1)]).all(axis=1)]
    start, end, far = (np.roll(faces, -turn, axis=1).reshape(-1) for turn in range(3))
    keys = np.minimum(place[start], place[end]) * len(place) + np.maximum(place[start], place[end])
    by_edge = np.argsort(keys, kind="stable")
    firsts = np.flatnonzero(np.diff(keys[by_edge], prepend=-1))
    sharing = np.diff(firsts, append=len(keys))
    one, other = by_edge[firsts], by_edge[firsts + (sharing > 1)]
    corners = np.stack([start[one], end[one], far[one], far[other]], axis=1)

    a, b, left, right = (meshes.positions[:, index].T for index in corners.T)
    along = normalized(b - a)
    bend = dot(normalized(cross(along, left - a)), normalized(cross(right - a, along)))
    crease = (sharing != 2) | (bend < _CREASE_COSINE)
    part = vertex_part[corners[:, 0]]
    across = (length(cross(along, left - a)) + length(cross(along, right - a))) / 2
    low, high = meshes.bounds
    radius = np.fmin(across / np.sqrt(2 - 2 * bend), (high - low).max(axis=1)[part] / 2)
    return _Topology(
        corners - meshes.vertex_starts[part, None],
        crease,
        ~crease & (bend > 1 - 1e-9),
        np.where(crease, 0, radius),
        np.searchsorted(part, np.arange(len(parts) + 1)),
    )
