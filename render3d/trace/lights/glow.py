"""Samples glowing surfaces, from a table of points on them that is as dense as they are bright.

An entry is a position and a luminance, a normal, and then a colour of luminance 1. The points are found by
shading, so textures and cut-outs count.
"""

import math
from typing import Any
from weakref import WeakKeyDictionary

import numpy as np
from numpy.typing import NDArray

from render3d.geometry.transforms import cross, length
from render3d.jit.lanes import LANES, Lanes, call, floats, ints, load, store
from render3d.jit.loader import run
from render3d.numeric.arrays import Floats, Ints
from render3d.numeric.scratch import aligned
from render3d.raster.depth.records.tile import QUEUE_LENGTH, STRIDE
from render3d.raster.depth.shade.rows import ALPHA, load_vector, store_vector
from render3d.shading.ibl.equirect import luminance
from render3d.shading.vectors import Vector, dot, scaled, subtracted, unit_vector
from render3d.trace.bvh.instances import Hierarchy
from render3d.trace.bvh.records import SCATTERED
from render3d.trace.paths.rows import (
    FACE,
    FACE_AREA,
    FACE_NORMAL,
    GLOW,
    GLOW_PAIR,
    INSTANCE,
    LIGHT,
    LIGHT_DENSITY,
    LIGHT_DISTANCE,
    LIVE,
    LOBE_NORMAL,
    MARGIN,
    NEXT,
    POSITION,
    TOWARD,
    WEIGHTS,
    column_vector,
    gather_entries,
    random_pair,
)
from render3d.trace.records import Trace, Work

_CANDIDATES, _ENTRIES = 2**15, 2**13
_ENTRY_SIZE = 2 * LANES
_TRIES = 4  # entries of which one is taken, by how much light it would bring
_GOLDEN_RATIO = (math.sqrt(5) - 1) / 2


_tables: WeakKeyDictionary[Hierarchy, dict[str, Any]] = WeakKeyDictionary()


def glow_fields(hierarchy: Hierarchy, trace: NDArray[Any], work: NDArray[Any]) -> dict[str, Any]:
    """Those of a Trace, kept as long as the hierarchy. `trace` has its geometry and materials already."""
    if hierarchy not in _tables:
        _tables.setdefault(hierarchy, _table(hierarchy, trace, work))
    return _tables[hierarchy]


def _table(hierarchy: Hierarchy, trace: NDArray[Any], work: NDArray[Any]) -> dict[str, Any]:
    instances = hierarchy.fields["instances"]
    strength = np.array(
        [(each.shading != "unlit") * min(max(each.emissive), 1e15) for each in hierarchy.materials]
    )
    strength = strength[instances["material"]] * (hierarchy.rays & SCATTERED > 0)
    if not len(glowing := np.flatnonzero(strength)):
        return {}
    number, face, chance = _choose_faces(hierarchy, glowing, strength[glowing])
    entries = np.empty((_CANDIDATES, 11), np.float32)
    materials, rows = instances["material"][number], work["rows"][0].reshape(-1, STRIDE)
    first, second = np.arange(_CANDIDATES) * _GOLDEN_RATIO % 1, np.arange(_CANDIDATES) * math.sqrt(2) % 1
    outside = first + second > 1
    weights = np.where(outside, 1 - np.array([first, second]), [first, second])
    for material in np.unique(materials).tolist():
        own = np.flatnonzero(materials == material)
        for start in range(0, len(own), QUEUE_LENGTH):
            batch = own[start : start + QUEUE_LENGTH]
            lanes = np.resize(batch, STRIDE)
            rows[: NEXT // STRIDE] = 0
            rows[WEIGHTS // STRIDE : FACE // STRIDE] = weights[:, lanes]
            rows.view(np.int32)[[FACE // STRIDE, INSTANCE // STRIDE]] = face[lanes], number[lanes]
            run(measure_glow, trace, work, material, len(batch))
            entries[batch] = rows[_MEASURED, : len(batch)].T
    brightness = luminance(entries[:, 6:9].T)
    power = np.cumsum(
        np.nan_to_num(brightness * entries[:, 9] * entries[:, 10] / chance, posinf=0), dtype=np.float64
    )
    if not power[-1] > 0:
        return {}
    taken = np.searchsorted(power, (np.arange(_ENTRIES) + 0.5) * (power[-1] / _ENTRIES))
    table = aligned((_ENTRIES, _ENTRY_SIZE), np.float32)
    table[:] = 0
    table[:, :3], table[:, 3], table[:, 4:7] = entries[taken, :3], brightness[taken], entries[taken, 3:6]
    table[:, 8:11] = entries[taken, 6:9] / brightness[taken, None]
    return {"glow_samples": table, "glow_power": min(power[-1] / _CANDIDATES, 1e30)}


_MEASURED = [
    *(row // STRIDE + axis for row in (POSITION, FACE_NORMAL, GLOW) for axis in range(3)),
    FACE_AREA // STRIDE,
    LIVE // STRIDE,
]


def _choose_faces(hierarchy: Hierarchy, glowing: Ints, strength: Floats) -> tuple[Ints, Ints, Floats]:
    """Candidates, by area and emissive factor: their instances, their faces, and the chance of each face."""
    instances = hierarchy.fields["instances"][glowing]
    keys = np.stack([instances["geometry"], *hierarchy.faces[glowing].T, instances["first_vertex"]], axis=1)
    parts, part_of = np.unique(keys, axis=0, return_inverse=True)
    areas = []
    for geometry, first, count, first_vertex in parts.tolist():
        arrays = hierarchy.meshes[geometry].arrays
        a, b, c = arrays["vertices"][arrays["faces"][first : first + count].T + first_vertex, :3]
        areas.append(length(cross(b - a, c - a).astype(np.float64)) + 1e-30)
    sums = np.concatenate([[0], np.cumsum(np.concatenate(areas))])
    starts = np.concatenate([[0], np.cumsum(parts[:, 2])])
    part_areas, part_of = np.diff(sums[starts]), part_of.reshape(-1)
    sides = np.sort(np.diff(hierarchy.bounds[glowing], axis=1)[:, 0], axis=1)
    weights = (
        strength * np.maximum(part_areas[part_of], 1e-12) * sides[:, 2] * (sides[:, 1] + 1e-3 * sides[:, 2])
    )
    ends = np.cumsum(weights)
    wanted = (np.arange(_CANDIDATES) + 0.5) * (ends[-1] / _CANDIDATES)
    which = np.minimum(np.searchsorted(ends, wanted), len(ends) - 1)
    part, along = part_of[which], 1 - (ends[which] - wanted) / weights[which]
    at = np.searchsorted(sums, sums[starts[part]] + along * part_areas[part], side="right") - 1
    at = np.clip(at, starts[part], starts[part + 1] - 1)
    chance = weights[which] / ends[-1] * (sums[at + 1] - sums[at]) / np.maximum(part_areas[part], 1e-300)
    return glowing[which], (at - starts[part] + parts[part, 1]).astype(np.int32), np.maximum(chance, 1e-300)


def measure_glow(trace: Trace, work: Work, material: int, count: int) -> None:
    """Shade the points that are in the rows. Their alpha goes to LIVE."""
    queue = work.tile.queues[0]
    queue.material, queue.count = material, count
    call(trace.stages.read_surfaces, trace, work)
    for at in range(0, count, LANES):
        store(work.rows, LIVE + at, load(work.tile.main, ALPHA + at))


def glow_density(trace: Trace, brightness: Lanes, distance: Lanes, cosine: Lanes) -> Lanes:
    """With which the direction to a glowing point is drawn."""
    if not len(trace.glow_samples):
        return floats(0)
    density: Lanes = (
        brightness * (math.pi / trace.glow_power) * distance * distance / np.maximum(np.abs(cosine), 1e-6)
    )
    return density


def sample_glow(trace: Trace, work: Work) -> None:
    rows, columns = work.rows, work.columns
    for at in range(0, work.tile.queues[0].count, LANES):
        position, normal = load_vector(rows, POSITION + at), load_vector(rows, LOBE_NORMAL + at)
        place, choice = random_pair(work, at, GLOW_PAIR)
        taken, total, own = ints(0), floats(0), floats(1)
        for attempt in range(_TRIES):
            entries = (ints(place * (_ENTRIES // _TRIES)) + attempt * (_ENTRIES // _TRIES)) * _ENTRY_SIZE
            toward, distance, cosine = _read_entries(trace, work, entries, position)
            facing = np.maximum(0 - cosine, 0.1 * cosine)  # a back is mostly hidden by its own front
            weight = (np.maximum(dot(normal, toward), 0) + 0.1) * facing / (distance * distance) + 1e-30
            total += weight
            share = weight / total
            takes = choice < share
            choice = np.where(takes, choice / share, (choice - share) / (1 - share))
            taken, own = np.where(takes, entries, taken), np.where(takes, weight, own)
        toward, distance, cosine = _read_entries(trace, work, taken, position)
        brightness = load(columns, 3 * LANES)
        density = glow_density(trace, brightness, distance, cosine)
        gather_entries(work, trace.glow_samples, taken + LANES)
        color = column_vector(columns, 0)
        store_vector(rows, LIGHT + at, scaled(color, brightness / density * total / (own * _TRIES)))
        store_vector(rows, TOWARD + at, toward)
        store(rows, LIGHT_DENSITY + at, np.maximum(density, 1e-30))
        store(
            rows,
            LIGHT_DISTANCE + at,
            distance - 4 * load(rows, MARGIN + at) / np.maximum(np.abs(cosine), 0.01),
        )
    work.round_lights = False
    call(trace.stages.cast_shadow_rays, trace, work)


def _read_entries(trace: Trace, work: Work, entries: Lanes, position: Vector) -> tuple[Vector, Lanes, Lanes]:
    """The direction and distance to each, and its cosine. The entries are left in `work.columns`."""
    gather_entries(work, trace.glow_samples, entries)
    toward = subtracted(column_vector(work.columns, 0), position)
    distance, toward = np.sqrt(dot(toward, toward) + 1e-30), unit_vector(toward)
    return toward, distance, dot(toward, column_vector(work.columns, 4 * LANES))
