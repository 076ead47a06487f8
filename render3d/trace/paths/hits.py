"""What happens where a path meets a surface: it passes through or stops, takes its glow, and is lit."""

import numpy as np

from render3d.image.color import to_linear
from render3d.jit.lanes import LANES, Lanes, call, floats, gather, load, mask_bits, store
from render3d.raster.depth.records.materials import PackedMaterial
from render3d.raster.depth.shade.irradiance import catcher_alpha
from render3d.raster.depth.shade.rows import ALPHA, COLOR, load_vector, store_vector
from render3d.shading.ibl.equirect import luminance
from render3d.shading.lens import pixel_of
from render3d.shading.refraction import transmittance
from render3d.shading.sampling import basis_from, into_basis, power_heuristic
from render3d.shading.vectors import (
    added,
    chosen,
    dot,
    largest,
    multiplied,
    saturate,
    scaled,
    splat,
    subtracted,
    tinted,
)
from render3d.trace.bvh.records import TO_CATCHER, TO_TRANSLUCENT
from render3d.trace.lights.glow import glow_density
from render3d.trace.paths.camera import pixel_index
from render3d.trace.paths.escaping import background_share
from render3d.trace.paths.fog import clearness
from render3d.trace.paths.gathering import add_light, show_behind
from render3d.trace.paths.guides import ends_image, record_guides, record_unlit_guides, record_veil
from render3d.trace.paths.rows import (
    ABSORPTION,
    AMBIENT_LEFT,
    CAMERA,
    COVERAGE_PAIR,
    DENSITY,
    DIRECTION,
    DISTANCE,
    FACE_NORMAL,
    GLOW,
    IMAGE,
    LEAST_ALPHA,
    LIVE,
    MOST_STEPS,
    ORIGIN,
    POSITION,
    ROUGH,
    ROULETTE,
    ROULETTE_PAIR,
    SKIPPED,
    SPARE_CHOICE,
    STATE,
    STEPS,
    THROUGH,
    THROUGHPUT,
    TRAVELLED,
    append,
    has_flag,
    in_batch,
    lacks_flag,
    load_ints,
    random_pair,
    store_ints,
)
from render3d.trace.records import Trace, Work

_SOLID, _CLEAR = 0.99, 0.002  # alphas
_FADE = 5  # outside the frame, caught shadows fade away over a fifth of its height


def meet_surfaces(trace: Trace, work: Work) -> None:
    stages, queue = trace.stages, work.tile.queues[0]
    material = trace.shading[0].materials[queue.material]
    call(stages.read_surfaces, trace, work)
    if material.shadow_catcher and trace.layer != TO_CATCHER:
        for at in range(0, queue.count, LANES):
            _pass_catcher(trace, work, at)
        return
    stopped = 0
    for at in range(0, queue.count, LANES):
        stops = _pass_or_stop(trace, work, at, material)
        store(work.rows, LIVE + at, np.where(stops, 1.0, 0.0))
        stopped |= mask_bits(stops)
        _absorb(work.rows, at)
    if stopped and material.lit:
        call(stages.read_lobes, trace, work)
    if trace.lens.foggy:
        call(stages.add_fog, trace, work)
    for at in range(0, queue.count, LANES):
        if mask_bits(lacks_flag(work.rows, at, CAMERA)):
            _take_light(trace, work, at, material)
            if not material.lit:
                record_unlit_guides(trace, work, at)
    if not (stopped and material.lit):
        return
    for at in range(0, queue.count, LANES):
        record_guides(trace, work, at, material)
        roulette, spare = random_pair(work, at, ROULETTE_PAIR)
        store(work.rows, ROULETTE + at, roulette)
        store(work.rows, SPARE_CHOICE + at, spare)
    if len(trace.sky.samples):
        call(stages.sample_sky, trace, work)
    if len(trace.lights):
        call(stages.sample_punctual_lights, trace, work)
    if not material.shadow_catcher:
        if len(trace.glow_samples):
            call(stages.sample_glow, trace, work)
        call(stages.scatter, trace, work)


def _pass_or_stop(trace: Trace, work: Work, at: int, material: PackedMaterial) -> Lanes:
    """Rays from the camera stop at their layer's surface, and others by chance. Gives those that stop."""
    rows, present = work.rows, in_batch(work, at)
    alpha = floats(0) if material.additive else load(work.tile.main, ALPHA + at)
    if trace.layer == TO_CATCHER or (trace.layer != TO_TRANSLUCENT and not mask_bits(alpha < 1)):
        return present
    veils = present & ends_image(rows, at) & (alpha > _CLEAR) & (alpha < _SOLID)
    if mask_bits(veils):
        record_veil(trace, work, at, veils, alpha)
        store_ints(rows, STATE + at, load_ints(rows, STATE + at) & np.where(veils, ~IMAGE, -1))
    state, wanted = load_ints(rows, STATE + at), np.where(alpha >= _SOLID, 1, 0)
    if trace.layer == TO_TRANSLUCENT:
        wanted = np.where((alpha < _SOLID) & (load(work.tile.main, ALPHA + at) > _CLEAR), 1, 0)
        skips = np.where(lacks_flag(rows, at, SKIPPED), wanted, 0) * trace.skips_first
        wanted, state = wanted - skips, state | skips * SKIPPED
    by_chance = np.where(random_pair(work, at, COVERAGE_PAIR)[0] < alpha, 1, 0)
    stops = np.where(has_flag(rows, at, CAMERA), wanted, by_chance)
    own = load(rows, STATE + at)
    store_ints(rows, STATE + at, state + 1)
    append(work, work.waves[work.target], at, present & (stops == 0) & ((state & STEPS) < MOST_STEPS))
    store(rows, STATE + at, own)
    stopped: Lanes = present & (stops != 0)
    return stopped


def _absorb(rows: Lanes, at: int) -> None:
    absorption = load_vector(rows, ABSORPTION + at)
    if mask_bits(largest(absorption) > 0):
        left = transmittance(absorption, load(rows, DISTANCE + at))
        store_vector(rows, THROUGHPUT + at, multiplied(load_vector(rows, THROUGHPUT + at), left))


def _take_light(trace: Trace, work: Work, at: int, material: PackedMaterial) -> None:
    """What a surface gives off itself. The camera's own view of that is the rasterizer's to draw."""
    rows, distance, lit = work.rows, load(work.rows, DISTANCE + at), material.lit
    ambient = trace.ambient[0] + trace.ambient[1] + trace.ambient[2] > 0
    if not (material.glows or ambient or not lit):
        return
    amount = load(work.tile.main, ALPHA + at) if material.additive else load(rows, LIVE + at)
    wanted = in_batch(work, at) & lacks_flag(rows, at, CAMERA) & (amount > 0)
    light = load_vector(rows, GLOW + at)
    if material.glows and lit and not material.additive:
        cosine = dot(load_vector(rows, FACE_NORMAL + at), load_vector(rows, DIRECTION + at))
        density = glow_density(trace, luminance(light), load(rows, TRAVELLED + at) + distance, cosine)
        light = scaled(light, power_heuristic(load(rows, DENSITY + at), density))
    if not lit:
        color, through = load_vector(work.tile.main, COLOR + at), has_flag(rows, at, THROUGH)
        light = scaled(chosen(through, light, added(light, color)), 1 / trace.lens.exposure)
        hidden = floats(0) if material.additive else floats(1)
        show_behind(work, at, wanted & through, scaled(color, amount), hidden, floats(0))
    if ambient and not material.additive:
        # It comes from open space nearby, so that it lights a closed room too.
        reach = saturate(distance / _nearby(trace, rows, at))
        share = np.where(load(rows, LEAST_ALPHA + at) < ROUGH, 0, reach * load(rows, AMBIENT_LEFT + at))
        light = added(light, tinted(trace.ambient, share))
        store(rows, AMBIENT_LEFT + at, load(rows, AMBIENT_LEFT + at) - share)
    add_light(trace, work, at, wanted, scaled(light, amount))


def _nearby(trace: Trace, rows: Lanes, at: int) -> Lanes:
    """A quarter of the frame's height, at the ray's origin."""
    offset = subtracted(load_vector(rows, ORIGIN + at), tinted(trace.eye, floats(1)))
    depth = np.sqrt(dot(offset, offset)) if trace.lens.perspective else floats(1)
    nearby: Lanes = depth * (0.25 * trace.height * trace.lens.pixel_size)
    return nearby


def _pass_catcher(trace: Trace, work: Work, at: int) -> None:
    """In a mirror or through glass, the ground shows the shadows that its own layer has for that point."""
    offset = subtracted(load_vector(work.rows, POSITION + at), tinted(trace.eye, floats(1)))
    position, alpha = into_basis(basis_from(trace.axes), offset), floats(0)
    if len(trace.caught):
        x, y = pixel_of(trace.lens, position)
        inside = np.minimum(np.minimum(x, trace.width - x), np.minimum(y, trace.height - y))
        blocked = gather(
            trace.caught, pixel_index(y, trace.height) * trace.width + pixel_index(x, trace.width)
        )
        alpha = catcher_alpha(trace.shading[0], blocked) * saturate(inside * (_FADE / trace.height) + 1)
    rows, state = work.rows, load_ints(work.rows, STATE + at)
    alpha *= load(work.tile.main, ALPHA + at)
    if trace.lens.foggy:
        alpha *= clearness(trace, work, at, load(rows, DISTANCE + at))
    # Every path goes on, dimmed: stopping some by chance would be noise.
    left, present = np.where(alpha > 0, to_linear(saturate(1 - alpha)), 1), in_batch(work, at)
    black = (1 - left) * background_share(trace, work, at)
    show_behind(work, at, present & has_flag(rows, at, THROUGH), splat(floats(0)), black, floats(0))
    store_vector(rows, THROUGHPUT + at, scaled(load_vector(rows, THROUGHPUT + at), left))
    store_ints(rows, STATE + at, state + 1)
    append(work, work.waves[work.target], at, present & ((state & STEPS) < MOST_STEPS))
