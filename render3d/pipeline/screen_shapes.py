"""Projects discs and lines, which keep their shape on the screen."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from render3d.frozen import frozen
from render3d.numeric.arrays import Bools, Floats, Ints
from render3d.pipeline.clipping import clip_segments
from render3d.pipeline.drawlist import Disc, Stroke
from render3d.pipeline.ordering import far_to_near
from render3d.pipeline.view import GUARD_BAND_PIXELS, LARGEST_DISTANCE, View
from render3d.primitives import Discs

_LARGEST_RADIUS = 1e6  # pixels; float32 still places the rim of such a disc


@frozen()
class Segments:
    """Lines in view space; see `Lines`."""

    start: Floats  # (3, n)
    end: Floats
    width: Floats
    color: Floats
    order: Ints
    previous: Ints
    additive: bool = False


def project_discs(batches: Sequence[tuple[Discs, Floats]], view: View) -> NDArray[Any]:
    """Takes each batch with its centres in view space (3, n), which are overwritten."""
    rows = Disc.zeros(sum(len(discs.radius) for discs, _ in batches))
    if not len(rows):
        return rows
    shown, start = [], 0
    for discs, points in batches:
        inside = (points[2] >= view.near) & (points[2] <= (view.camera.far or LARGEST_DISTANCE))
        radius = discs.radius
        if not discs.in_pixels:
            radius = radius * view.camera.zoom / (1 if view.camera.orthographic else points[2])
        radius = np.minimum(radius, _LARGEST_RADIUS)
        view.project(points)
        for axis, side in enumerate(view.size):
            inside &= np.abs(points[axis] - side / 2) < radius + (side / 2 + 2)
        shown.append(start + np.flatnonzero(inside & (radius > 0) & (discs.color[:, 3] > 0)))
        own = rows[start : start + len(radius)]
        own["x"], own["y"], own["nearness"] = points
        own["radius"], own["order"], own["additive"] = radius, discs.order, discs.additive
        for channel in range(4):
            own["color"][:, channel] = discs.color[:, channel]
        start += len(radius)
    index = np.concatenate(shown)
    return rows.take(index[far_to_near(rows["nearness"][index], rows["order"][index])])


def project_segments(batches: Sequence[Segments], view: View) -> NDArray[Any]:
    """Overwrites the segments' ends."""
    strokes, count = [Stroke.zeros(0)], 0
    for segments in batches:
        inside = clip_segments(segments.start, segments.end, view.guard_planes)
        view.project(segments.start)
        view.project(segments.end)
        inside &= np.isfinite(segments.start + segments.end).all(axis=0)
        links, repeats = _links_past_repeats(segments)
        kept = np.flatnonzero(inside & ~repeats & (segments.width > 0) & (segments.color[:, 3] > 0))
        rows = Stroke.zeros(len(kept))
        rows["start"], rows["end"] = segments.start[:, kept].T, segments.end[:, kept].T
        rows["radius"] = np.minimum(segments.width[kept] / 2, GUARD_BAND_PIXELS)
        rows["color"], rows["order"] = segments.color[kept], segments.order[kept]
        rows["additive"] = segments.additive

        new_index = np.full(len(inside) + 1, -1)  # the last entry maps "none" to itself
        new_index[kept] = np.arange(len(kept))
        previous = new_index[links[kept]]
        joined = np.flatnonzero((previous >= 0) & (previous != np.arange(len(kept))))
        rows["previous"] = rows["next"] = -1
        rows["previous"][joined], rows["next"][previous[joined]] = count + previous[joined], count + joined
        strokes.append(rows)
        count += len(kept)
    return strokes[-1] if len(strokes) <= 2 else np.concatenate(strokes)


def _links_past_repeats(segments: Segments) -> tuple[Ints, Bools]:
    """A point given twice makes a segment of no length, which would part its neighbours' joint."""
    links = np.array(segments.previous)
    repeats = (segments.start == segments.end).all(axis=0) & (links >= 0) & (links < np.arange(len(links)))
    while (skips := (links >= 0) & repeats[links]).any():
        links[skips] = links[links[skips]]
    return links, repeats
