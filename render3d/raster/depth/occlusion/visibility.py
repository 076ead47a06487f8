"""How much of the environment's light reaches surface points, by testing them against the height maps.

Eight probes go through a few short loops over the directions. Each lists what the next must do, since a
branch for each direction would be mispredicted, and would keep the CPU from reading many maps at once.
"""

import numpy as np

from render3d.jit.lanes import LANES, Lanes, floats, gather_squares, ints, load, mask_bits, prefetch, store
from render3d.raster.depth.occlusion.height_maps import clamped, in_map
from render3d.raster.depth.records.job import Job
from render3d.raster.depth.records.occlusion import CELLS, TEXEL, Lookup, OccluderMaps, Occlusion
from render3d.raster.depth.records.tile import PROBES, Probes
from render3d.shading.lens import position_at, to_eye_at
from render3d.shading.microfacet import mirrored
from render3d.shading.vectors import Vector, added, dot, rotated, saturate, scaled, splat, subtracted, tinted

_LIFT = 1.2 * TEXEL  # voxels along the normal, so that a surface's own points never shade it
# Voxels toward the eye, or the foot of a wall would shade itself from all sides. A bias toward the light
# would carry the probe through a thin wall, and make the corners of a room glow.
_RETREAT, _FLOOR_RETREAT = 2.5 * TEXEL, 0.9 * TEXEL
_ROUNDING = 0.25  # of a height, by which a top that is just above a probe still counts
_CORNERS = (0, 2, 5, 7)  # lanes whose cache lines hold most of the others' texels too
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
        to_eye = to_eye_at(job.lens[0], position)
        reflection = rotated(occlusion.to_world, mirrored(to_eye, own))
        eye = rotated(occlusion.to_world, to_eye)
        facing = _list_facing(occlusion, probes, normal)
        diffuse, specular = _weigh(occlusion, probes, facing, reflection)
        hidden_diffuse, hidden_specular = splat(floats(0)), floats(0)
        for index in range(len(occlusion.sets)):
            occluders = occlusion.silhouettes[index] if probes.on_floor else occlusion.sets[index]
            point = added(rotated(occluders.from_view, position), tinted(occluders.eye, floats(1)))
            if probes.on_floor:
                point = added(
                    point, scaled(subtracted(eye, scaled(normal, dot(normal, eye))), _FLOOR_RETREAT)
                )
            else:
                point = _lifted(job, occluders, point, normal, eye)
            crossing = _list_crossing(occluders, probes, facing, point)
            for entry in range(_keep_blocked(occluders, probes, crossing)):
                lookup = probes.lookups[probes.blocked[entry]]
                ray = probes.rays[lookup.ray]
                clear = load(ray.clear, 0)
                hidden = (
                    clear * occluders.strength * (_covered(lookup) if probes.on_floor else _filtered(lookup))
                )
                store(ray.clear, 0, clear - hidden)
                weight = occlusion.directions[ray.direction].weight
                hidden_diffuse = added(hidden_diffuse, tinted(weight, load(ray.cosine, 0) * hidden))
                hidden_specular += load(ray.lobe, 0) * hidden
        for channel in range(3):
            store(
                probes.visibility,
                channel * PROBES + at,
                saturate(1 - hidden_diffuse[channel] / diffuse[channel]),
            )
        store(probes.visibility, 3 * PROBES + at, saturate(1 - hidden_specular / specular))


def _list_facing(occlusion: Occlusion, probes: Probes, normal: Vector) -> int:
    """Lists a ray for each direction that some probe faces."""
    count = 0
    for number in range(probes.stride >> 1, len(occlusion.directions), probes.stride):
        toward, ray = occlusion.directions[number].toward, probes.rays[count]
        cosine = np.maximum(dot(normal, (toward[0], toward[1], toward[2])) - _GRAZING, 0)
        store(ray.cosine, 0, cosine)
        ray.direction = number
        count += mask_bits(cosine > 0) != 0
    return count


def _weigh(occlusion: Occlusion, probes: Probes, count: int, reflection: Vector) -> tuple[Vector, Lanes]:
    """The diffuse and the mirrored light of all the rays."""
    diffuse, specular = splat(floats(1e-12)), floats(1e-12)
    for index in range(count):
        ray = probes.rays[index]
        direction, cosine = occlusion.directions[ray.direction], load(ray.cosine, 0)
        toward = direction.toward[0], direction.toward[1], direction.toward[2]
        # A narrower lobe holds so few directions that each shows as a blotch. Its floor avoids denormals.
        lobe = np.maximum(dot(reflection, toward), 0.1)
        lobe *= lobe
        lobe *= lobe * np.minimum(cosine, 0.1) * direction.brightness
        store(ray.lobe, 0, lobe)
        store(ray.clear, 0, floats(1))
        diffuse, specular = added(diffuse, tinted(direction.weight, cosine)), specular + lobe
    return diffuse, specular


def _lifted(job: Job, occluders: OccluderMaps, point: Vector, normal: Vector, to_eye: Vector) -> Vector:
    """Off its own surface, and out of a crease."""
    retreat = floats(_RETREAT)
    if job.lens[0].perspective:
        away = subtracted(point, tinted(occluders.eye, floats(1)))
        retreat = np.minimum(retreat, 0.5 * np.sqrt(dot(away, away)))
    lift = np.maximum(_LIFT - retreat * dot(normal, to_eye), 0)
    return added(point, added(scaled(normal, lift), scaled(to_eye, retreat)))


def _list_crossing(occluders: OccluderMaps, probes: Probes, facing: int, point: Vector) -> int:
    """Lists a lookup for each ray that passes through its map."""
    count = 0
    for index in range(facing):
        ray, lookup = probes.rays[index], probes.lookups[count]
        height_map = occluders.maps[ray.direction]
        x, y, z = in_map(height_map, point)
        column, row = (
            clamped(x - 0.5, 0, height_map.width - 1.001),
            clamped(y - 0.5, 0, height_map.height - 1.001),
        )
        wanted = (column == x - 0.5) & (row == y - 0.5) & (load(ray.cosine, 0) > 0)
        store(lookup.x, 0, column)
        store(lookup.y, 0, row)
        texel = ints(row) * height_map.width + ints(column)
        store(lookup.texel, 0, texel)
        for lane in _CORNERS:
            prefetch(occluders.heights, height_map.start + lookup.texel[lane])
            prefetch(occluders.heights, height_map.start + height_map.width + lookup.texel[lane])
        store(lookup.own, 0, np.where(wanted, ints(clamped(z - _ROUNDING, 0, 256)), 256))
        lookup.ray, lookup.start, lookup.width = index, height_map.start, height_map.width
        count += mask_bits(wanted) != 0
    return count


def _keep_blocked(occluders: OccluderMaps, probes: Probes, crossing: int) -> int:
    """Reads the four nearest texels of each lookup, and lists those in which any is above a probe."""
    count = 0
    for index in range(crossing):
        lookup = probes.lookups[index]
        tops = gather_squares(occluders.heights, lookup.start, lookup.width, lookup.texel, 0)
        store(lookup.texel, 0, tops)
        highest = np.maximum(
            np.maximum(tops & 255, tops >> 8 & 255), np.maximum(tops >> 16 & 255, tops >> 24 & 255)
        )
        probes.blocked[count] = index
        count += mask_bits(highest > load(lookup.own, 0)) != 0
    return count


def _covered(lookup: Lookup) -> Lanes:
    """Bilinear filtering of a silhouette."""
    x, y, counts = load(lookup.x, 0), load(lookup.y, 0), load(lookup.texel, 0)
    right, lower = x - np.floor(x), y - np.floor(y)
    above = floats(counts & 255) * (1 - right) + floats(counts >> 8 & 255) * right
    below = floats(counts >> 16 & 255) * (1 - right) + floats(counts >> 24) * right
    return (above + (below - above) * lower) * (1 / CELLS**2)


def _filtered(lookup: Lookup) -> Lanes:
    """Percentage-closer filtering."""
    x, y, tops, own = load(lookup.x, 0), load(lookup.y, 0), load(lookup.texel, 0), load(lookup.own, 0)
    right, lower = x - np.floor(x), y - np.floor(y)
    above = np.where(tops & 255 > own, 1 - right, 0) + np.where(tops >> 8 & 255 > own, right, 0)
    below = np.where(tops >> 16 & 255 > own, 1 - right, 0) + np.where(tops >> 24 & 255 > own, right, 0)
    return above + (below - above) * lower
