"""Adds the light that paths find to their samples, at once or by way of a shadow ray."""

import numpy as np

from render3d.jit.lanes import LANES, Lanes, call, floats, ints, load, store
from render3d.raster.depth.records.materials import PackedMaterial
from render3d.raster.depth.shade.rows import ALPHA, load_vector, store_vector
from render3d.shading.refraction import transmittance
from render3d.shading.sampling import power_heuristic
from render3d.shading.vectors import (
    Vector,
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
from render3d.trace.bvh.records import SCATTERED
from render3d.trace.film import layout
from render3d.trace.paths.rows import (
    BOUNCES_SHIFT,
    CAMERA,
    CONE_SPREAD,
    CONE_WIDTH,
    DIFFUSE_LIGHT,
    DIFFUSE_SHARE,
    DIRECTION,
    DISTANCE,
    ENTERED,
    ENTRY_NORMAL,
    FACE_NORMAL,
    FACING,
    GLASS,
    INSTANCE,
    KIND_BIAS,
    LEAST_ALPHA,
    LIFT,
    LIGHT,
    LIGHT_DENSITY,
    LIGHT_DISTANCE,
    LIVE,
    LOBE_DENSITY,
    LOBE_NORMAL,
    MARGIN,
    MATTE_VALUE,
    NEXT,
    ORIGIN,
    OTHER_VALUE,
    POSITION,
    RAY_KIND,
    REACH,
    ROUGH,
    ROULETTE,
    SLOT,
    SPECULAR_LIGHT,
    SPREAD_SHARE,
    STATE,
    THROUGHPUT,
    TOWARD,
    append,
    deposit,
    finite,
    has_flag,
    in_batch,
    load_ints,
    store_ints,
)
from render3d.trace.paths.solids import packed_normal, straightness
from render3d.trace.records import Trace, Work

_BRIGHTEST_BOUNCE = 6.0  # times white: the most that a path adds at once, by way of a rough bounce
_FAINT, _FAINTEST = 0.04, 1e-3  # of white
_SPREAD = 0.35  # of the light that a lens bends, which then stands in for its caustic
_SMALL_SOURCE = 40  # a density
_GRAZING = 0.3  # the cosine below which a shadow ray starts from the smooth surface, not from the face


def add_light(trace: Trace, work: Work, at: int, wanted: Lanes, light: Vector) -> None:
    """Light that arrives along the paths' own rays."""
    rows, zero = work.rows, floats(0)
    light = finite(multiplied(light, load_vector(rows, THROUGHPUT + at)))
    light = scaled(light, _clamping(trace, light, (load_ints(rows, STATE + at) >> BOUNCES_SHIFT & 31) > 1))
    diffuse = multiplied(light, load_vector(rows, DIFFUSE_SHARE + at))
    deposit(work, at, wanted, layout.DIFFUSE, diffuse, zero, subtracted(light, diffuse), zero)


def show_behind(work: Work, at: int, wanted: Lanes, color: Vector, share: Lanes, clear: Lanes) -> None:
    """A designer's colour, seen through glass. It takes a share of the throughput, and is partly clear."""
    throughput, zero = load_vector(work.rows, THROUGHPUT + at), floats(0)
    shown = scaled(throughput, share)
    deposit(work, at, wanted, layout.BEHIND, finite(multiplied(throughput, color)), zero, shown, zero)
    deposit(work, at, wanted & (clear > 0), layout.CLEAR, scaled(shown, clear), zero, splat(zero), zero)


def _clamping(trace: Trace, light: Vector, bounced: Lanes) -> Lanes:
    most = np.where(bounced, _BRIGHTEST_BOUNCE, trace.brightest) / trace.lens.exposure
    return np.minimum(most / largest(light), 1)


def cast_shadow_rays(trace: Trace, work: Work) -> None:
    """Toward the LIGHT that was drawn for each path. Its density is 0 if no path could hit it by chance."""
    rows, queue, zero = work.rows, work.tile.queues[0], floats(0)
    catcher = trace.shading[0].materials[queue.material].shadow_catcher
    call(trace.stages.evaluate_lobes, trace, work)
    for at in range(0, queue.count, LANES):
        light, density = load_vector(rows, LIGHT + at), load(rows, LIGHT_DENSITY + at)
        if not catcher:
            weight = np.where(density > 0, power_heuristic(density, load(rows, LOBE_DENSITY + at)), 1.0)
            light = multiplied(scaled(light, weight), load_vector(rows, THROUGHPUT + at))
        diffuse = finite(multiplied(light, load_vector(rows, MATTE_VALUE + at)))
        total = added(diffuse, finite(multiplied(light, load_vector(rows, OTHER_VALUE + at))))
        diffuse = chosen(
            has_flag(rows, at, CAMERA), diffuse, multiplied(total, load_vector(rows, DIFFUSE_SHARE + at))
        )
        # Past the first surface, a faint light gets its shadow ray only by chance.
        strength = largest(total) * trace.lens.exposure
        chance = saturate(strength * np.where(has_flag(rows, at, CAMERA), 1 / _FAINTEST, 1 / _FAINT))
        wanted = (load(rows, LIVE + at) > 0) & (load(rows, ROULETTE + at) < chance)
        scale = _clamping(trace, total, load(rows, LEAST_ALPHA + at) >= ROUGH) / chance
        diffuse, other = scaled(diffuse, scale), scaled(subtracted(total, diffuse), scale)
        if catcher:
            deposit(work, at, wanted, layout.DIFFUSE_ALBEDO, diffuse, zero, splat(zero), zero)
        store_vector(rows, NEXT + DIFFUSE_LIGHT + at, diffuse)
        store_vector(rows, NEXT + SPECULAR_LIGHT + at, other)
        # No path will bring the bent light of a small source, or any to the catcher.
        unfound = (
            floats(1) if catcher else np.where(density > 0, saturate(density * (1 / _SMALL_SOURCE)), 1.0)
        )
        store(rows, NEXT + SPREAD_SHARE + at, unfound * _SPREAD)
        _aim(rows, at)
        append(work, work.waves[2], NEXT + at, wanted)


def _aim(rows: Lanes, at: int) -> None:
    out, toward, normal = NEXT + at, load_vector(rows, TOWARD + at), load_vector(rows, FACE_NORMAL + at)
    cosine, behind = dot(normal, toward), dot(load_vector(rows, LOBE_NORMAL + at), toward) < 0
    lift = scaled(load_vector(rows, LIFT + at), np.where(behind, 0, saturate(2 - cosine * (2 / _GRAZING))))
    margin = load(rows, MARGIN + at) * np.where(behind, -1.0, 1.0)
    store_vector(
        rows, ORIGIN + out, added(load_vector(rows, POSITION + at), added(lift, scaled(normal, margin)))
    )
    reach = load(rows, LIGHT_DISTANCE + at) * 0.999 - np.sqrt(dot(lift, lift))
    store(rows, REACH + out, np.maximum(reach, 0))
    store_vector(rows, DIRECTION + out, toward)
    store_ints(rows, RAY_KIND + out, ints(SCATTERED + KIND_BIAS))
    # A ray that heads into its own face must be free to hit it.
    store_ints(rows, INSTANCE + out, np.where(cosine * margin < 0, -1, load_ints(rows, INSTANCE + at)))
    store(rows, SLOT + out, load(rows, SLOT + at))
    store(
        rows,
        CONE_WIDTH + out,
        load(rows, CONE_WIDTH + at) + load(rows, CONE_SPREAD + at) * load(rows, DISTANCE + at),
    )
    for row in (DISTANCE, CONE_SPREAD, ENTERED, STATE, ENTRY_NORMAL, LEAST_ALPHA):
        store(rows, row + out, floats(0))


def dim_shadow_rays(trace: Trace, work: Work) -> None:
    """Shadow rays that have met glass, a cut-out or something translucent go straight on, tinted."""
    rows, queue = work.rows, work.tile.queues[0]
    material = trace.shading[0].materials[queue.material]
    call(trace.stages.read_surfaces, trace, work)
    if material.has_transmission:
        call(trace.stages.read_lobes, trace, work)
    for at in range(0, queue.count, LANES):
        alpha, passed = load(work.tile.main, ALPHA + at), splat(floats(0))
        if material.has_transmission:
            passed = load_vector(rows, GLASS + at)
        if material.refracts:
            passed = multiplied(passed, _through_solid(trace, rows, at, material))
        kept = added(splat(1 - alpha), scaled(passed, alpha))
        diffuse = finite(multiplied(load_vector(rows, DIFFUSE_LIGHT + at), kept))
        other = finite(multiplied(load_vector(rows, SPECULAR_LIGHT + at), kept))
        store_vector(rows, DIFFUSE_LIGHT + at, diffuse)
        store_vector(rows, SPECULAR_LIGHT + at, other)
        store(rows, ENTERED + at, load(rows, DISTANCE + at))
        bright = largest(added(diffuse, other)) * trace.lens.exposure > 0.01 * _FAINTEST
        append(work, work.waves[work.target], at, in_batch(work, at) & bright)


def _through_solid(trace: Trace, rows: Lanes, at: int, material: PackedMaterial) -> Vector:
    """What is left of a shadow ray's light where it leaves the glass; 1 where it enters."""
    layers, leaves = material.layers[0], load(rows, FACING + at) < 0
    depth = load(rows, DISTANCE + at) - load(rows, ENTERED + at)
    left = transmittance(tinted(layers.absorption, floats(trace.lens.unit)), depth)
    spread, straight = load(rows, SPREAD_SHARE + at), straightness(rows, at, layers.ior)
    store_ints(rows, ENTRY_NORMAL + at, np.where(leaves, 0, packed_normal(rows, at)))
    share = (straight + (1 - straight) * spread) * (1 - material.reflectance)
    return chosen(leaves, scaled(left, share), splat(floats(1)))
