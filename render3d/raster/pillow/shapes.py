"""Gathers what can show of a draw list, and covers every face, disc and stroke with triangles."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from render3d.numeric.arrays import Bools, Floats, Ints, joined_ranges
from render3d.pipeline.drawlist import DrawList
from render3d.raster.pillow.pieces import PAINTED_X, Pieces, X, Y, extent, on_canvas, signed_area
from render3d.shading.lens import Lens

LEAST_AREA = 1e-9  # square samples; below it a triangle is degenerate
LEAST_DISC_RADIUS = 1.0  # samples; a smaller disc fades instead, so that it moves without flicker
LEAST_STROKE_RADIUS = 0.5
_TINY_PIXELS = 3  # a textured face of this size takes one colour from its texture
_SMALL_SAMPLES = 24
_MANY_FACES = 4096
# A triangle around the circle of radius 1: x, then y.
_AROUND_CIRCLE = np.array([[-1, 2.42, -1], [-1, -1, 2.42]])


@dataclass(frozen=True)
class Faces:
    """The triangles that face the camera and touch the canvas."""

    corners: Floats  # (5, 3, n), as in Pieces
    vertices: Ints  # (3, n)
    run: Ints
    material: Ints
    area: Floats  # square samples, negative for a front face
    textured: Bools
    tiny: Bools
    # Drawn by ImageDraw.polygon, which is the quickest way but adds up to a sample of outline.
    snapped: Bools

    def __len__(self) -> int:
        return len(self.run)


@dataclass(frozen=True)
class Shapes:
    """The faces, discs and strokes of a frame, numbered in that order."""

    draw_list: DrawList
    scale: int  # samples along a pixel's side
    faces: Faces

    @property
    def size(self) -> tuple[int, int]:
        return self.draw_list.size[0] * self.scale, self.draw_list.size[1] * self.scale

    @property
    def first_disc(self) -> int:
        return len(self.faces)

    @property
    def first_stroke(self) -> int:
        return len(self.faces) + len(self.draw_list.discs)

    def per_shape(self, field: str) -> NDArray[Any]:
        """A field that runs, discs and strokes all have."""
        of_faces = self.draw_list.triangles.runs[field][self.faces.run]
        return np.concatenate([of_faces, self.draw_list.discs[field], self.draw_list.strokes[field]])

    def stroke_ends(self, shape_id: Ints) -> Floats:
        """(3, 2, n): x and y in samples, and nearness, at the start and the end."""
        strokes, index = self.draw_list.strokes, shape_id - self.first_stroke
        ends = np.stack([strokes["start"][index].T, strokes["end"][index].T], axis=1).astype(np.float64)
        ends[:2] *= self.scale
        return ends

    def stroke_radius(self, shape_id: Ints) -> Floats:
        radius: Floats = self.draw_list.strokes["radius"][shape_id - self.first_stroke].astype(np.float64)
        return np.maximum(radius * self.scale, LEAST_STROKE_RADIUS)

    def circles(self, shape_id: Ints) -> tuple[Floats, Floats]:
        """Centres (2, n) and radii, in samples, out to where the soft rim ends."""
        discs, index = self.draw_list.discs, shape_id - self.first_disc
        place = np.array([discs[field][index] for field in ("x", "y", "radius")], np.float64) * self.scale
        return place[:2], np.maximum(place[2], LEAST_DISC_RADIUS) + 0.5

    def pieces(self) -> Pieces:
        faces = Pieces.uncut(self.faces.corners, np.arange(len(self.faces)))
        return Pieces.joined([faces, self._around_discs(), *self._around_strokes()])

    def _around_discs(self) -> Pieces:
        shape_id = np.arange(self.first_disc, self.first_stroke)
        center, radius = self.circles(shape_id)
        place = center[:, None] + _AROUND_CIRCLE[..., None] * radius
        nearness = np.broadcast_to(self.draw_list.discs["nearness"], (1, 3, len(shape_id)))
        return Pieces.uncut(np.concatenate([place, nearness, place]), shape_id)

    def _around_strokes(self) -> list[Pieces]:
        shape_id = self.first_stroke + np.arange(len(self.draw_list.strokes))
        ends, radius = self.stroke_ends(shape_id), self.stroke_radius(shape_id)
        along = direction(ends) * radius
        across = np.stack([-along[1], along[0]])
        start, end = ends[:2, 0] - along, ends[:2, 1] + along
        place = np.stack([start - across, start + across, end + across, end - across], axis=1)
        # A stroke stands out toward the eye by its radius, as a tube would.
        lens = Lens.read(self.draw_list.lens)
        nearness = ends[2] + radius / self.scale * lens.pixel_size * (ends[2] if lens.perspective else 1)
        quads = np.concatenate([place, nearness[None, [0, 0, 1, 1]], place])
        halves = [Pieces.uncut(quads[:, half], shape_id) for half in ([0, 1, 2], [0, 2, 3])]
        return [half.where(on_canvas(half.corners, self.size)) for half in halves]


def direction(ends: Floats) -> Floats:
    """The unit vectors (2, n) along strokes. One without length points to the right."""
    x, y = ends[:2, 1] - ends[:2, 0]
    length = np.sqrt(x * x + y * y)
    return np.where(length > 0, np.stack([x, y]) / length, [[1.0], [0.0]])


def gather(draw_list: DrawList, scale: int) -> Shapes:
    triangles = draw_list.triangles
    runs, materials = triangles.runs, triangles.materials
    catches = np.array([material.shadow_catcher for material in materials], bool)
    mapped = np.array([bool(material.color_map or material.emissive_map) for material in materials], bool)
    counts = np.where(catches[runs["material"]], 0, runs["count"])
    run = np.repeat(np.arange(len(runs)), counts)
    vertices = triangles.faces.take(joined_ranges(runs["first"], counts), axis=0).T.astype(np.intp, order="C")

    place = (triangles.points[:2] * scale).take(vertices, axis=1)
    area = signed_area(place)
    size = (draw_list.size[0] * scale, draw_list.size[1] * scale)
    shown = (area < -LEAST_AREA) | ((area > LEAST_AREA) & (runs["double_sided"] > 0)[run])
    kept = np.flatnonzero(shown & on_canvas(place, size))
    vertices, run = vertices.take(kept, axis=1), run[kept]
    corners = np.empty((5, 3, len(kept)))
    place.take(kept, axis=2, out=corners[:2], mode="clip")
    triangles.points[2].take(vertices, out=corners[2], mode="clip")
    corners[PAINTED_X:] = corners[:2]

    material, side = runs["material"][run], extent(corners)
    textured, tiny = mapped[material], side <= _TINY_PIXELS * scale
    opaque = (runs["translucent"] == 0)[run]
    snapped = opaque & (side <= _SMALL_SAMPLES) & (tiny | ~textured)
    if scale > 1 and np.count_nonzero(snapped) >= _MANY_FACES:
        _snap(corners, snapped, opaque)
    else:
        snapped[:] = False
    return Shapes(
        draw_list, scale, Faces(corners, vertices, run, material, area[kept], textured, tiny, snapped)
    )


def _snap(corners: Floats, snapped: Bools, opaque: Bools) -> None:
    """Move `snapped` faces' corners to sample centres, as Pillow would, and their neighbours' too."""
    centers = np.floor(corners[:2])
    centers += 0.5
    moved = np.broadcast_to(snapped, corners.shape[1:]).copy()
    if (others := opaque & ~snapped).any():
        cell = (centers[Y] * 2.0**21 + centers[X]).astype(np.int64)
        taken, asked = np.sort(cell[:, snapped], axis=None), cell[:, others]
        moved[:, others] = taken.take(np.searchsorted(taken, asked), mode="clip") == asked
    np.copyto(corners[PAINTED_X:], centers, where=moved)
