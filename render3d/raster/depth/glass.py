"""Draws glass in passes: first all else, then the glass over that backdrop, from far to near."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from render3d.jit.lanes import LANES
from render3d.jit.loader import run
from render3d.numeric.arrays import Ints, joined_ranges
from render3d.numeric.scratch import Scratch
from render3d.pipeline.drawlist import Triangles
from render3d.raster.depth.pbr.backdrop import blur_backdrop
from render3d.raster.depth.records.job import Backdrop

_MOST_PASSES = 3  # with glass in them; what is behind more glass than that is seen through one piece less
_MOST_COMPARED = 256  # of more pieces, those at a like depth share a pass


def draw_with_glass(
    triangles: Triangles,
    fields: dict[str, Any],
    scratch: Scratch,
    draw: Callable[[Triangles, dict[str, Any]], None],
) -> None:
    """`fields` are those of the Job, with which `draw` draws some triangles."""
    materials, (height, width) = fields["materials"], (fields["height"], fields["width"])
    passes = np.zeros(len(triangles.runs), np.int32)
    glass = np.flatnonzero(
        materials["has_transmission"][triangles.runs["material"]] & (triangles.runs["count"] > 0)
    )
    if len(glass):
        passes[glass] = _passes(triangles, triangles.runs[glass])
    glass_materials = materials[materials["has_transmission"] > 0]
    levels = (
        max(width, height).bit_length() - 3
        if (glass_materials["roughness"] + glass_materials["has_specular"]).any()
        else 1
    )
    sizes = [(((width - 1) >> level) + 1) * (((height - 1) >> level) + 1) for level in range(max(levels, 1))]
    shape = {"width": width, "height": height, "levels": len(sizes), "blur_levels": _log2(min(width, height))}
    starts = np.pad(np.cumsum([0, *sizes[:-1]]), (0, 16 - len(sizes)))
    last = int(passes.max(initial=0))
    texels = scratch.array("backdrops", (last, sum(sizes) + LANES), np.int32)
    planes = {"overexposure": fields["overexposure_plane"]}
    if glass_materials["refracts"].any():
        planes["nearness"] = fields["nearness_plane"]
    # A tile with new glass is drawn afresh, and its older glass must then show its own backdrop, and not
    # itself. So each pass has a copy of the materials that names its backdrop.
    backdrops, copies = Backdrop.zeros(last), np.tile(materials, max(last, 1))
    copies["backdrop"] = np.arange(len(copies)) // len(materials)
    for number in range(last + 1):
        if number:
            backdrop = backdrops[number - 1 : number]
            texels[number - 1, : sizes[0]] = fields["pixels"].reshape(-1)
            Backdrop.assign(backdrop, {"texels": texels[number - 1], "level_starts": starts, **shape})
            for name, plane in planes.items():
                kept = scratch.array(f"backdrop {number} {name}", plane.shape, plane.dtype)
                kept[...] = plane
                Backdrop.assign(backdrop, {name: kept})
            run(blur_backdrop, backdrop)
        runs = triangles.runs.copy()
        runs["material"] += np.maximum(passes - 1, 0) * len(materials)
        runs["new_glass"], runs["later_glass"] = passes == number, passes > number
        runs["count"][(passes > number) & (runs["translucent"] > 0)] = 0
        straighten = fields["straighten"] and number == last
        own = {
            "backdrops": backdrops,
            "materials": copies,
            "has_later_glass": number < last,
            "straighten": straighten,
            "only_new_glass": number > 0 and not straighten,
        }
        draw(replace(triangles, runs=runs), fields | own)


def _log2(size: int) -> float:
    """Piecewise linear, which is the same on every CPU."""
    return size.bit_length() - 2 + size / (1 << size.bit_length() - 1)


def _passes(triangles: Triangles, runs: NDArray[Any]) -> Ints:
    """For each run of glass, a pass after those of the runs that show through it."""
    corners = triangles.faces.take(joined_ranges(runs["first"], runs["count"]), axis=0)
    dropped = corners[:, 0] == corners[:, 1]
    points = np.where(dropped, np.nan, triangles.points.take(corners[:, 0], axis=1))
    more = [np.where(dropped, np.nan, triangles.points.take(corners[:, at], axis=1)) for at in (1, 2)]
    starts = np.cumsum(runs["count"]) - runs["count"]
    low = np.fmin.reduceat(np.fmin(points, np.fmin(*more)), starts, axis=1)
    high = np.fmax.reduceat(np.fmax(points, np.fmax(*more)), starts, axis=1)
    far_to_near = np.argsort(high[2], kind="stable")
    passes = np.ones(len(runs), np.int32)
    if len(runs) > _MOST_COMPARED:
        passes[far_to_near] += np.arange(len(runs)) * _MOST_PASSES // len(runs)
        return passes
    overlap: Any = ((low[:2, :, None] < high[:2, None]) & (low[:2, None] < high[:2, :, None])).all(axis=0)
    for place, index in enumerate(far_to_near.tolist()):
        farther = far_to_near[:place]
        passes[index] += passes[farther][overlap[index, farther]].max(initial=0)
    # Those in front keep passes of their own.
    return np.maximum(passes - max(passes.max() - _MOST_PASSES, 0), 1)
