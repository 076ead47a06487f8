"""Samples suns, point lights and spots. Of several, one is drawn by how much light it would bring."""

import numpy as np

from render3d.jit.lanes import LANES, Lanes, call, floats, mask_bits, store
from render3d.raster.depth.shade.rows import load_vector, store_vector
from render3d.shading.ibl.equirect import luminance
from render3d.shading.lights import POINT, ViewLight, angular_radius, incidence
from render3d.shading.sampling import any_tangent, basis_of, in_disc, out_of_basis
from render3d.shading.vectors import Vector, chosen, dot, scaled, splat, subtracted, tinted, unit_vector
from render3d.trace.bvh.records import TO_CATCHER
from render3d.trace.paths.rows import (
    CAMERA,
    CHOICE_PAIR,
    FAR,
    LIGHT,
    LIGHT_CENTER,
    LIGHT_DENSITY,
    LIGHT_DISTANCE,
    LIGHT_PAIR,
    LIGHT_RADIUS,
    LOBE_NORMAL,
    POSITION,
    TOWARD,
    has_flag,
    random_pair,
)
from render3d.trace.records import LIGHT_GROUPS, Trace, Work

_LEAST_RADIUS = 0.01  # in a highlight, as a tangent; a smaller one would fall between a pixel's paths


def sample_punctual_lights(trace: Trace, work: Work) -> None:
    """What the camera sees gets a shadow ray for each of a few lights, so those shadows have no noise."""
    count, first = work.tile.queues[0].count, 0
    for at in range(0, count, LANES):
        first |= mask_bits(has_flag(work.rows, at, CAMERA))
    groups = min(len(trace.lights), LIGHT_GROUPS) if first else 1
    work.round_lights = True
    for group in range(groups):
        for at in range(0, count, LANES):
            _draw(trace, work, at, group, groups)
        call(trace.stages.cast_shadow_rays, trace, work)


def _draw(trace: Trace, work: Work, at: int, first: int, step: int) -> None:
    rows = work.rows
    position, normal = load_vector(rows, POSITION + at), load_vector(rows, LOBE_NORMAL + at)
    choice = random_pair(work, at, CHOICE_PAIR)[0] if first + step < len(trace.lights) else floats(0)
    center, color, radius, distance, total = normal, splat(floats(0)), floats(0), floats(0), floats(0)
    for index in range(first, len(trace.lights), step):
        light = trace.lights[index]
        if trace.layer == TO_CATCHER and light.shadow < 0:
            continue
        toward, falloff = incidence(light, position)
        own = tinted(light.color, falloff)
        # Never 0 behind the surface: the light may be wide, or the surface a leaf.
        weight = luminance(own) * (np.maximum(dot(normal, toward), 0) + 0.05)
        total += weight
        share = weight / total
        takes = choice < share  # a reservoir of one, with what is left of the choice kept for the next
        choice = np.where(weight > 0, np.where(takes, choice / share, (choice - share) / (1 - share)), choice)
        center, color = chosen(takes, toward, center), chosen(takes, scaled(own, 1 / weight), color)
        radius = np.where(takes, angular_radius(light, position), radius)
        distance = np.where(takes, _distance(light, position) - trace.clearances[index], distance)
    toward = center
    if mask_bits(radius > 0):
        x, y = in_disc(random_pair(work, at, LIGHT_PAIR))
        toward = unit_vector(
            out_of_basis(basis_of(center, any_tangent(center)), (x * radius, y * radius, floats(1)))
        )
    store_vector(rows, TOWARD + at, toward)
    store_vector(rows, LIGHT + at, scaled(color, total))
    store(rows, LIGHT_DENSITY + at, floats(0))
    store(rows, LIGHT_DISTANCE + at, distance)
    store_vector(rows, LIGHT_CENTER + at, center)
    store(rows, LIGHT_RADIUS + at, np.maximum(radius, _LEAST_RADIUS))


def _distance(light: ViewLight, position: Vector) -> Lanes:
    if light.kind != POINT:
        return floats(FAR)
    toward = subtracted(tinted(light.vector, floats(1)), position)
    distance: Lanes = np.sqrt(dot(toward, toward)) - light.radius
    return distance
