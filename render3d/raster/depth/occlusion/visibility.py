"""How much of the environment's light reaches surface points, by testing them against the height maps."""

import numpy as np

from render3d.jit.lanes import LANES, Lanes, floats, gather_pairs, ints, load, mask_bits, store
from render3d.raster.depth.occlusion.height_maps import clamped, in_map
from render3d.raster.depth.records.job import Job
from render3d.raster.depth.records.occlusion import TEXEL, HeightMap, OccluderMaps
from render3d.raster.depth.records.tile import PROBES, Probes
from render3d.shading.lens import position_at, to_eye_at
from render3d.shading.microfacet import mirrored
from render3d.shading.vectors import Vector, added, dot, rotated, saturate, scaled, splat, tinted

_LIFT = 1.2 * TEXEL  # voxels along the normal, so that a surface's own points never shade it
_BIAS = 1.8 * TEXEL  # voxels along the direction, or the foot of a wall would shade itself from all sides
_GRAZING = 0.1  # lower directions bring a hundredth of the light, and the maps resolve them worst


def find_visibility(job: Job, probes: Probes) -> None:
    """For each probe, the unblocked share of its diffuse light in RGB, and of the light that it mirrors."""
    occlusion = job.occlusion
    for at in range(0, probes.count, LANES):
        x, y, nearness = (
            load(probes.place, at),
            load(probes.place, PROBES + at),
            load(probes.place, 2 * PROBES + at),
        )
        position = position_at(job.lens[0], x, y, nearness)
        own = load(probes.normal, at), load(probes.normal, PROBES + at), load(probes.normal, 2 * PROBES + at)
        normal = rotated(occlusion.to_world, own)
        reflection = rotated(occlusion.to_world, mirrored(to_eye_at(job.lens[0], position), own))
        for index in range(len(occlusion.sets)):
            point = _lifted(occlusion.sets[index], position, normal)
            for axis in range(4):
                store(probes.in_voxels, (4 * index + axis) * LANES, point[axis])

        diffuse, hidden_diffuse = splat(floats(1e-12)), splat(floats(0))
        specular, hidden_specular = floats(1e-12), floats(0)
        for number in range(probes.stride >> 1, len(occlusion.directions), probes.stride):
            direction = occlusion.directions[number]
            toward = direction.toward[0], direction.toward[1], direction.toward[2]
            cosine = np.maximum(dot(normal, toward) - _GRAZING, 0)
            if not mask_bits(cosine > 0):
                continue
            # A narrower lobe holds so few directions that each shows as a blotch. Its floor avoids denormals.
            lobe = np.maximum(dot(reflection, toward), 0.1)
            lobe *= lobe
            lobe *= lobe * np.minimum(cosine, 0.1) * direction.brightness
            diffuse, specular = added(diffuse, tinted(direction.weight, cosine)), specular + lobe
            hidden = _hidden(job, probes, number, cosine > 0)
            hidden_diffuse = added(hidden_diffuse, tinted(direction.weight, cosine * hidden))
            hidden_specular += lobe * hidden
        for channel in range(3):
            store(
                probes.visibility,
                channel * PROBES + at,
                saturate(1 - hidden_diffuse[channel] / diffuse[channel]),
            )
        store(probes.visibility, 3 * PROBES + at, saturate(1 - hidden_specular / specular))


def _lifted(occluders: OccluderMaps, position: Vector, normal: Vector) -> tuple[Lanes, Lanes, Lanes, Lanes]:
    """In voxels, and its bias in heights. The floor needs neither, and keeps tight contact shadows."""
    m, floor = occluders.transform, occluders.floor
    point = (
        dot(position, (m[0], m[1], m[2])) + m[3],
        dot(position, (m[4], m[5], m[6])) + m[7],
        dot(position, (m[8], m[9], m[10])) + m[11],
    )
    above_floor = np.abs(dot(point, (floor[0], floor[1], floor[2])) + floor[3])
    share = saturate(above_floor * 2)
    x, y, z = added(point, scaled(normal, share * _LIFT))
    return x, y, z, share * (_BIAS * occluders.height_scale) + 0.5


def _hidden(job: Job, probes: Probes, direction: int, wanted: Lanes) -> Lanes:
    clear, points = floats(1), probes.in_voxels
    for index in range(len(job.occlusion.sets)):
        occluders, at = job.occlusion.sets[index], 4 * index * LANES
        height_map = occluders.maps[direction]
        x, y, z = in_map(
            height_map, (load(points, at), load(points, at + LANES), load(points, at + 2 * LANES))
        )
        inside = (x > 1) & (x < height_map.width - 1) & (y > 1) & (y < height_map.height - 1)
        if mask_bits(wanted & inside):
            clear *= 1 - occluders.strength * _filtered(
                occluders, height_map, x, y, z + load(points, at + 3 * LANES)
            )
    return 1 - clear


def _filtered(occluders: OccluderMaps, height_map: HeightMap, x: Lanes, y: Lanes, z: Lanes) -> Lanes:
    """Percentage-closer filtering of the four nearest texels."""
    x, y = clamped(x - 0.5, 0, height_map.width - 1.001), clamped(y - 0.5, 0, height_map.height - 1.001)
    column, row, own = ints(x), ints(y), ints(clamped(z, 0, 256))
    index, right, lower = (
        row * height_map.width + column + height_map.start,
        x - floats(column),
        y - floats(row),
    )
    (a, b), (c, d) = (
        gather_pairs(occluders.heights, index),
        gather_pairs(occluders.heights, index + height_map.width),
    )
    above = np.where(a > own, 1 - right, 0) + np.where(b > own, right, 0)
    below = np.where(c > own, 1 - right, 0) + np.where(d > own, right, 0)
    return above + (below - above) * lower
