"""Finds the lines that `material.edges` asks for: creases, borders and the outline, or every edge."""

from weakref import WeakKeyDictionary

import numpy as np

from render3d.geometry.adjacency import Adjacency, adjacency_of, edge_blocks
from render3d.geometry.mesh import MeshSet
from render3d.geometry.transforms import cross, dot, length
from render3d.numeric.arrays import Bools, Floats, Ints, joined_ranges
from render3d.pipeline.expansion import Layout
from render3d.pipeline.screen_shapes import Segments
from render3d.pipeline.view import View

_adjacencies: WeakKeyDictionary[MeshSet, Adjacency] = WeakKeyDictionary()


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
    if instances.meshes not in _adjacencies:
        _adjacencies[instances.meshes] = adjacency_of(instances.meshes)
    adjacency, part = _adjacencies[instances.meshes], visible.part[outlined]
    counts = adjacency.starts[part + 1] - adjacency.starts[part]
    indices, owners = joined_ranges(adjacency.starts[part], counts), np.repeat(outlined, counts)
    every_edge, double_sided = (styles[material, 5:] > 0).T
    axes = np.moveaxis(visible.matrix[:, :3], -1, 0) / view.unit
    handedness = np.sign(dot(axes[:, 0], cross(axes[:, 1], axes[:, 2])) + 1e-300)

    def shown_of(block: slice) -> tuple[Ints, Ints, Ints, Bools]:
        wanted = every_edge.take(owners[block]) | ~adjacency.flat.take(indices[block])
        edge, owner = indices[block][wanted], owners[block][wanted]
        corners = adjacency.corners.take(edge, axis=1) + layout.vertex_starts.take(owner)
        left, right = _sides(points, corners, view)
        outline, hand = (left > 0) == (right > 0), handedness.take(owner)
        has_front = (left * hand > 0) | ((right * hand < 0) & (corners[2] != corners[3]))
        shown = every_edge.take(owner) | adjacency.crease.take(edge) | outline
        shown = np.flatnonzero(shown & (has_front | double_sided.take(owner)))
        return edge[shown], owner[shown], corners[:2, shown], outline[shown]

    found = zip(*map(shown_of, edge_blocks(max(len(indices), 1))), strict=True)
    edge, owner, ends, outline = (np.concatenate(each, axis=-1) for each in found)
    style = styles[material[owner]]
    # Just inside its outline a round surface rises steeply toward the eye, and would hide half of the line.
    radius = adjacency.radius[edge] * (length(axes).max(axis=1) * view.unit)[owner] * outline
    start, end = (_lifted(each, radius, style[:, 4] / 2 + 0.5, view) for each in points.T[ends])
    order = instances.order[visible.index[owner]]
    return Segments(start.T, end.T, style[:, 4], style[:, :4], order, np.full(len(edge), -1))


def _sides(points: Floats, corners: Ints, view: View) -> tuple[Floats, Floats]:
    """Where each face lies from the plane through the eye and the edge. On the outline, their signs agree."""
    start, end, left, right = (points.take(index, axis=1).T for index in corners)
    sight = np.array([0.0, 0.0, 1.0]) if view.camera.orthographic else start
    across = cross((end - start) / view.unit, sight / view.unit)
    return dot(across, left - start), dot(across, right - start)


def _lifted(points: Floats, radius: Floats, pixels: Floats, view: View) -> Floats:
    """Nearer along the line of sight, by a circle's height that many pixels inside its outline."""
    depth = np.abs(points[:, 2:])
    inset = pixels[:, None] / view.camera.zoom * (1 if view.camera.orthographic else depth)
    lift = np.fmin(np.sqrt(2 * radius[:, None] * inset), depth / 4)
    lifted: Floats = points - lift * (
        (0, 0, 1) if view.camera.orthographic else points / np.maximum(depth, 1e-300)
    )
    return lifted
