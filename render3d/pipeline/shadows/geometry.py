"""The triangles of one shadow map: solid casters as they are, and the rest through the usual pipeline."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from render3d.caching import bounded_cache
from render3d.frozen import frozen
from render3d.geometry.mesh import MeshSet
from render3d.jit.records import Record, inline
from render3d.numeric.arrays import Bools, Floats
from render3d.numeric.scratch import Scratch
from render3d.pipeline.culling import Placed, cull, place
from render3d.pipeline.drawlist import ShadowPass, Triangles
from render3d.pipeline.expansion import lay_out
from render3d.pipeline.shadows.cascades import footprints
from render3d.pipeline.triangles import assemble, varies_in_alpha
from render3d.pipeline.view import View
from render3d.primitives import Instances
from render3d.shading.material import Material

_FARTHEST_UNCLIPPED = 4096  # texels from the map, within which float32 places an edge well
# Marks glass among the triangles. Its opacity is that of a whole body, so its surfaces must not add up.
GLASS_ORDER = -1


class SolidCaster(Record):
    """An instance that is opaque or evenly clear glass, and needs no clipping."""

    # From its mesh to a texel's x and y and its nearness, each times w, and to w.
    matrix: Floats = inline(np.float64, 16)
    first_vertex: int
    vertex_count: int
    first_face: int
    face_count: int
    opacity: float


@frozen()
class ShadowGeometry:
    view: View  # whose nearness the map holds
    solids: Sequence[tuple[MeshSet, NDArray[Any]]]  # with their SolidCasters
    triangles: Triangles | None  # the others; a pixel is 2 x 2 texels


@np.errstate(all="ignore")
def assemble_casters(shadow: ShadowPass, scratch: Scratch) -> ShadowGeometry:
    """The triangles live in `scratch`."""
    camera, corner, size = shadow.camera, np.array(shadow.corner), np.array(shadow.size)
    placed = [place(batch, camera) for batch in shadow.casters]
    # A view is centred on its axis, and the map is a window in it.
    width, height = np.maximum(-corner, corner + size).tolist()
    view = View.around(camera, (width, height), [batch.reach for batch in placed])
    solid = [_is_solid(batch, shadow, view) for batch in placed]
    pairs = list(zip(placed, solid, strict=True))
    others = [
        cull(_plain(batch, batch.drawable & ~some), view)
        for batch, some in pairs
        if (batch.drawable & ~some).any()
    ]
    layouts = lay_out(others, lit=False)
    triangles = assemble(layouts, view, scratch) if layouts else None
    ends = [
        batch.center[:, some] + sign * batch.half_size[:, some] for batch, some in pairs for sign in (-1, 1)
    ]
    view = view.narrowed(np.zeros((3, 0)) if triangles is None else triangles.points, ends)
    if triangles is not None:
        triangles.runs["double_sided"] = True
        view.project(triangles.points)
        triangles.points[:2] -= ((corner + view.size) / 2)[:, None]
    solids = [
        (batch.instances.meshes, _solids(batch, some, view, corner)) for batch, some in pairs if some.any()
    ]
    return ShadowGeometry(view, solids, triangles)


def _is_solid(batch: Placed, shadow: ShadowPass, view: View) -> Bools:
    texels = footprints(batch, shadow.camera) * (2 * shadow.camera.zoom) - np.array(shadow.corner)[:, None]
    near_map = (np.abs(texels) < _FARTHEST_UNCLIPPED).all(axis=(0, 1))
    ahead = batch.center[2] - batch.half_size[2] >= view.near
    opacity = batch.instances.color[:, 3]
    solid: Bools = batch.drawable & (opacity > 0) & near_map & ahead
    if (solid & (opacity < 1)).any():  # translucent surfaces add up, which takes the tiles' layers
        solid &= (opacity >= 1) | _is_glass(batch.instances)
    return solid & ~varies_in_alpha(batch.instances, np.arange(len(solid)))


def _is_glass(instances: Instances) -> Bools:
    return np.array([each.clearness > 0 for each in instances.materials]).take(instances.material)


def _plain(batch: Placed, drawable: Bools) -> Placed:
    materials = [_alpha_only(each) for each in batch.instances.materials]
    drawable = drawable & (batch.instances.color[:, 3] > 0)
    order = np.where(_is_glass(batch.instances), GLASS_ORDER, batch.instances.order)
    instances = replace(batch.instances, materials=materials, order=order)
    return replace(batch, instances=instances, drawable=drawable)


@bounded_cache(1)
def _alpha_only(material: Material) -> Material:
    """With no more than decides where it has holes, so that a map shades nothing else."""
    return Material(
        "unlit",
        material.color_map if material.has_holes else None,
        material.mapping,
        alpha_mode=material.alpha_mode,
        alpha_cutoff=material.alpha_cutoff,
    )


def _solids(batch: Placed, chosen: Bools, view: View, corner: Floats) -> NDArray[Any]:
    meshes, part = batch.instances.meshes, batch.instances.part[chosen]
    x, y, depth = batch.matrix[..., chosen]
    one = np.zeros_like(depth)
    one[3] = 1
    if view.camera.orthographic:
        w, nearness = one, 2 * one - (depth - view.first_depth * one) / view.unit
    else:
        w, nearness = depth, view.unit * one
    zoom = 2 * view.camera.zoom
    rows = SolidCaster.zeros(len(part))
    rows["matrix"] = np.concatenate([x * zoom - corner[0] * w, y * zoom - corner[1] * w, nearness, w]).T
    rows["first_vertex"], rows["first_face"] = meshes.vertex_starts[part], meshes.face_starts[part]
    rows["vertex_count"] = meshes.vertex_starts[part + 1] - meshes.vertex_starts[part]
    rows["face_count"] = meshes.face_starts[part + 1] - meshes.face_starts[part]
    rows["opacity"] = batch.instances.color[chosen, 3]
    return rows
