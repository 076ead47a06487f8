"""What casts shadows, how dark they are, and which of it the picture is about. All lights share this."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from render3d.frozen import frozen
from render3d.geometry.transforms import cross, dot, length, normalized, transform_directions
from render3d.numeric.arrays import Bools, Floats
from render3d.pipeline.culling import Placed, combine_columns
from render3d.pipeline.triangles import varies_in_alpha
from render3d.pipeline.view import View, to_view, view_axes
from render3d.primitives import Instances
from render3d.snapshot import Light

_BOX_FACES = 12
_NOTABLE = 0.3  # of the apparent size of whatever looks largest


@frozen()
class Floor:
    """A plane or box that no other caster shows beneath, so its own shadow falls on nothing in sight."""

    index: int
    normal: Floats  # in view space, toward the eye
    top: float  # along the normal

    def is_lit_by(self, light: Light, view: View) -> bool:
        vector = np.asarray(light.vector)
        if light.kind == "sun":
            return bool(dot(transform_directions(view_axes(view.camera), vector), self.normal) < 0)
        return bool(dot(to_view(view.camera, vector), self.normal) > self.top)


@frozen()
class Casters:
    """The instances that cast shadows, with the opacity of each one's shadow as its alpha.

    Arrays run over all batches in turn.
    """

    batches: Sequence[Instances]
    casts: Bools
    # All but the largest, if that cannot shade itself: it is often huge, and the rest say where maps go.
    bounded: Bools
    floor: Floor | None
    has_ground: bool
    subject: Floats  # (3,), in the world: where shadows must be sharpest
    subject_radius: float


def find_casters(placed: Sequence[Placed], view: View) -> Casters | None:
    """`placed` is in the camera's view."""
    placed = [replace(batch, instances=_with_shadow_opacity(batch.instances)) for batch in placed]
    casts = np.concatenate([batch.drawable & (batch.instances.color[:, 3] > 0) for batch in placed])
    if not casts.any():
        return None
    center = np.hstack([batch.center for batch in placed])
    radius = np.where(casts, np.concatenate([_radii(batch) for batch in placed]), 0)
    has_ground = any(each.shadow_catcher for batch in placed for each in batch.instances.materials)
    bounded, floor = casts.copy(), None
    if casts.sum() > 1 and not has_ground:  # on a ground, even a floor's own shadow shows
        largest = row = int(np.argmax(np.where(casts, radius, -1)))
        for batch in placed:
            if row < len(batch.drawable):
                break
            row -= len(batch.drawable)
        if not _may_shade_itself(batch, row):
            bounded[largest] = False
            floor = _as_floor(batch, row, largest, placed, center, radius, bounded)
    subject, subject_radius = _subject(center[:, bounded], radius[bounded])
    in_world = view.camera.position + transform_directions(view_axes(view.camera).T, subject)
    batches = [batch.instances for batch in placed]
    return Casters(batches, casts, bounded, floor, has_ground, in_world, subject_radius)


def _with_shadow_opacity(batch: Instances) -> Instances:
    absent, clearness = np.array([(not each.casts_shadows, each.clearness) for each in batch.materials]).T
    if not (absent.any() or clearness.any()):
        return batch
    color = batch.color.copy()
    brightness = np.clip((color[:, 0] + color[:, 1] + color[:, 2]) / 3, 0, 1)
    color[:, 3] *= (1 - absent[batch.material]) * (1 - clearness[batch.material] * brightness)
    return replace(batch, color=color)


def _half_sizes(batch: Placed) -> Floats:
    """(3, n): of each instance's box, along its own axes."""
    low, high = batch.instances.meshes.bounds
    return ((high - low) / 2)[batch.instances.part].T


def _radii(batch: Placed) -> Floats:
    """Of spheres around the instances. Unlike their boxes, these stay the same as they turn."""
    squares = combine_columns(batch.matrix * batch.matrix, np.square(_half_sizes(batch)))
    radii: Floats = np.maximum(np.sqrt(squares[0] + squares[1] + squares[2]), batch.half_size.max(axis=0))
    return radii


def _subject(center: Floats, radius: Floats) -> tuple[Floats, float]:
    """In view space, the nearest of the things that look large, and its radius. No room or sky counts."""
    distance = length(center.T)
    things = (radius < distance) & (center[2] > distance / 2)
    if not things.any():
        return np.array([0, 0, np.maximum(distance, radius).min() / 4]), 0.0
    apparent = np.where(things, radius / distance, -1)
    nearest = np.argmin(np.where(apparent >= _NOTABLE * apparent.max(), distance, np.inf))
    return center[:, nearest], float(radius[nearest])


def _half_edges(batch: Placed, row: int) -> tuple[Floats, Floats]:
    """Of an instance's box, one a row, and the unit normals of the faces that they lead to."""
    low, high = (corner[batch.instances.part[row]] for corner in batch.instances.meshes.bounds)
    edges = (batch.matrix[:, :3, row] * (high - low) / 2).T
    columns = batch.matrix[:, :3, row].T
    return edges, normalized(cross(columns[[1, 2, 0]], columns[[2, 0, 1]]))


def _fills_its_box(instances: Instances, row: int) -> bool:
    """It is an opaque rectangle or box."""
    meshes, part = instances.meshes, instances.part[row]
    low, high = (corner[part] for corner in meshes.bounds)
    if meshes.face_starts[part + 1] - meshes.face_starts[part] != (2 if (low == high).any() else _BOX_FACES):
        return False
    corners = meshes.positions[:, slice(*meshes.vertex_starts[part : part + 2])].T
    is_clear = instances.color[row, 3] < 1 or varies_in_alpha(instances, np.array([row]))[0]
    return not is_clear and bool(((corners == low) | (corners == high)).all())


def _may_shade_itself(batch: Placed, row: int) -> bool:
    """Anything may, but for a flat mesh and an opaque box that is seen from outside."""
    edges, normals = _half_edges(batch, row)
    if not edges.any(axis=1).all():
        return False
    eye_outside = (np.abs(dot(normals, batch.center[:, row])) > np.abs(dot(normals, edges))).any()
    return not (eye_outside and _fills_its_box(batch.instances, row))


def _as_floor(
    batch: Placed,
    row: int,
    index: int,
    placed: Sequence[Placed],
    center: Floats,
    radius: Floats,
    others: Bools,
) -> Floor | None:
    edges, normals = _half_edges(batch, row)
    extents, middle = np.abs(dot(normals, edges)), center[:, index]
    thinnest = int(np.argmin(extents))
    up = normals[thinnest] * -np.sign(dot(normals[thinnest], middle))
    top = float(dot(up, middle) + extents[thinnest])
    if not top < 0:
        return None
    below_middle = np.concatenate(
        [
            dot(np.abs(transform_directions(each.matrix[:, :3].transpose(2, 1, 0), up)), _half_sizes(each).T)
            for each in placed
        ]
    )
    heights = dot(center.T, up) - top
    sunk = others & (below_middle - heights > 1e-3 * radius)
    if sunk.any():
        # The floor hides what is sunk in it, unless the eye can look under its edge.
        if (heights[sunk] < 0).any() or not _fills_its_box(batch.instances, row):
            return None
        places, depths = center[:, sunk].T, (below_middle - heights)[sunk]
        reach = radius[sunk] + depths * (length(places) + radius[sunk]) / -top
        for axis in {0, 1, 2} - {thinnest}:
            if (np.abs(dot(places - middle, normals[axis])) + reach > extents[axis]).any():
                return None
    return Floor(index, up, top)
