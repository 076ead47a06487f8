"""Draws the direction in which each path goes on, and ends weak ones by Russian roulette."""

import numpy as np

from render3d.jit.lanes import LANES, Lanes, call, floats, ints, load, store
from render3d.raster.depth.records.materials import PackedMaterial
from render3d.raster.depth.shade.rows import TO_EYE, load_vector, store_vector
from render3d.shading.microfacet import SMALLEST_ALPHA, fresnel_weight, mirrored
from render3d.shading.refraction import refracted
from render3d.shading.sampling import (
    Pair,
    basis_of,
    cosine_direction,
    in_disc,
    into_basis,
    out_of_basis,
    visible_normal,
)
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
    unit_vector,
)
from render3d.trace.bvh.records import MIRRORED, SCATTERED
from render3d.trace.paths.guides import passes_image
from render3d.trace.paths.lobes import is_leaving, lobe_basis, sheet_blur
from render3d.trace.paths.rows import (
    ABSORPTION,
    ALPHA_ACROSS,
    ALPHA_ALONG,
    AMBIENT_LEFT,
    BOUNCES_SHIFT,
    CAMERA,
    CHANNEL_SHIFT,
    COAT,
    CONE_SPREAD,
    CONE_WIDTH,
    COVERAGE_PAIR,
    DENSITY,
    DIFFUSE_SHARE,
    DIRECTION,
    DISTANCE,
    DRAWN,
    DRAWN_ALPHA,
    ENTRY_NORMAL,
    FACE_NORMAL,
    FAR,
    GLASS,
    GLASS_CHANCE,
    IMAGE,
    INDEX,
    INSTANCE,
    KIND_BIAS,
    LEAF_CHANCE,
    LEAST_ALPHA,
    LIVE,
    LOBE_CHANCE,
    LOBE_DENSITY,
    LOBE_NORMAL,
    LOBE_PAIR,
    LOBE_TANGENT,
    MARGIN,
    MATTE_BOUNCE,
    MATTE_VALUE,
    MOST_STEPS,
    NEXT,
    ORIGIN,
    OTHER_VALUE,
    POSITION,
    RAY_KIND,
    REACH,
    ROUGH,
    ROULETTE,
    SKY_TABLE,
    SLOT,
    SPARE_CHOICE,
    STATE,
    STEPS,
    TABLE_SHIFT,
    THROUGH,
    THROUGHPUT,
    TOWARD,
    TRAVELLED,
    UNSAMPLED,
    append,
    finite,
    has_flag,
    load_ints,
    random_pair,
    store_ints,
)
from render3d.trace.paths.solids import packed_normal, straightness
from render3d.trace.records import Trace, Work

_MOST_BOUNCES = 24  # off anything but glass
_MATTE_ALPHA = 0.3  # the width that a matte bounce gives all later lobes
_SURVIVAL, _SHARP_SURVIVAL = 2.0, 16.0  # a path whose throughput times this is below 1 may end
_GLASS, _LEAF, _COAT, _SPECULAR, _MATTE = range(5)  # values of DRAWN


def scatter(trace: Trace, work: Work) -> None:
    queue = work.tile.queues[0]
    material = trace.shading[0].materials[queue.material]
    for at in range(0, queue.count, LANES):
        _draw_direction(work, at, material)
    work.round_lights = False
    call(trace.stages.evaluate_lobes, trace, work)
    for at in range(0, queue.count, LANES):
        _go_on(trace, work, at, material)


def _draw_direction(work: Work, at: int, material: PackedMaterial) -> None:
    rows = work.rows
    choice, turn = random_pair(work, at, LOBE_PAIR)
    # What is left of the choice is stratified still, and serves for the direction.
    drawn, low, high, start = ints(0), floats(0), floats(1), floats(0)
    for row in (GLASS_CHANCE, LEAF_CHANCE, COAT + LOBE_CHANCE, LOBE_CHANCE):
        start += load(rows, row + at)
        drawn += np.where(choice >= start, 1, 0)
        low, high = (
            np.where(choice >= start, start, low),
            np.where(choice < start, np.minimum(start, high), high),
        )
    disc = in_disc((saturate((choice - low) / (high - low)), turn))
    x, y, z = cosine_direction(disc)
    toward = out_of_basis(lobe_basis(rows, at), (x, y, np.where(drawn == _LEAF, 0 - z, z)))
    alpha = floats(_MATTE_ALPHA)
    store_ints(rows, NEXT + STATE + at, load_ints(rows, STATE + at))
    if material.physical:
        off_facet, own_alpha = _off_microfacet(work, at, material, drawn, disc, load(rows, SPARE_CHOICE + at))
        is_matte = (drawn == _MATTE) | (drawn == _LEAF)
        toward, alpha = chosen(is_matte, toward, off_facet), np.where(is_matte, alpha, 0.5 * own_alpha)
    store_vector(rows, TOWARD + at, toward)
    store_ints(rows, DRAWN + at, drawn)
    store(rows, DRAWN_ALPHA + at, alpha)


def _off_microfacet(
    work: Work, at: int, material: PackedMaterial, drawn: Lanes, disc: Pair, spare: Lanes
) -> tuple[Vector, Lanes]:
    """The direction, and the alpha of its lobe."""
    rows, to_eye = work.rows, load_vector(work.tile.shading, TO_EYE + at)
    normal, tangent = load_vector(rows, LOBE_NORMAL + at), load_vector(rows, LOBE_TANGENT + at)
    along, across = load(rows, ALPHA_ALONG + at), load(rows, ALPHA_ACROSS + at)
    if material.has_clearcoat:
        coat = drawn == _COAT
        normal = chosen(coat, load_vector(rows, COAT + LOBE_NORMAL + at), normal)
        tangent = chosen(coat, load_vector(rows, COAT + LOBE_TANGENT + at), tangent)
        along = np.where(coat, load(rows, COAT + ALPHA_ALONG + at), along)
        across = np.where(coat, load(rows, COAT + ALPHA_ACROSS + at), across)
    # The least alpha only keeps highlights visible: a polished surface shows a sharp image.
    blur = np.where(along <= SMALLEST_ALPHA, 0.0, 1.0)
    if material.has_transmission and not material.refracts:
        blur *= np.where(drawn == _GLASS, sheet_blur(material), 1.0)
    along, across = along * blur + 1e-9, across * blur + 1e-9
    basis = basis_of(normal, tangent)
    eye = into_basis(basis, to_eye)
    facet = visible_normal(eye, along, across, disc)
    toward = mirrored(eye, facet)
    if material.refracts:
        toward = chosen(drawn == _GLASS, _through_solid(work, at, material, eye, facet, spare), toward)
    elif material.has_transmission:
        toward = toward[0], toward[1], np.where(drawn == _GLASS, 0 - np.abs(toward[2]), toward[2])
    return unit_vector(out_of_basis(basis, toward)), across


def _through_solid(
    work: Work, at: int, material: PackedMaterial, eye: Vector, facet: Vector, spare: Lanes
) -> Vector:
    """By Snell's law. A path that is leaving may be reflected instead, by Fresnel's or totally."""
    rows, layers, leaving = work.rows, material.layers[0], is_leaving(work.rows, at)
    ior = floats(layers.ior)
    if layers.ior_spread > 0:  # the path takes one channel, and keeps it
        state = load_ints(rows, STATE + at)
        channel = state >> CHANNEL_SHIFT & 3
        channel = np.where(channel > 0, channel, ints(spare * 3) + 1)
        store_ints(rows, NEXT + STATE + at, state | channel << CHANNEL_SHIFT)
        ior, spare = (
            np.maximum(ior + floats(channel - 2) * layers.ior_spread, 1),
            spare * 3 - np.floor(spare * 3),
        )
    cosine = dot(eye, facet)
    outer_cosine = np.sqrt(saturate(1 - (1 - cosine * cosine) * ior * ior))
    reflectance = material.reflectance + (1 - material.reflectance) * fresnel_weight(outer_cosine)
    reflected, passed = mirrored(eye, facet), refracted(eye, facet, np.where(leaving, 1 / ior, ior))
    returns = leaving & (spare < reflectance)
    strays = np.where(returns, reflectance, 1 - np.where(leaving, reflectance, 0)) < 0.5
    store_ints(rows, NEXT + STATE + at, load_ints(rows, NEXT + STATE + at) & np.where(strays, ~IMAGE, -1))
    x, y, z = chosen(returns, reflected, passed)
    return x, y, np.where(returns, np.abs(z), 0 - np.abs(z))


def _go_on(trace: Trace, work: Work, at: int, material: PackedMaterial) -> None:
    rows, state, drawn = work.rows, load_ints(work.rows, STATE + at), load_ints(work.rows, DRAWN + at)
    first, glass, toward = has_flag(rows, at, CAMERA), drawn == _GLASS, load_vector(rows, TOWARD + at)
    matte, density = load_vector(rows, MATTE_VALUE + at), load(rows, LOBE_DENSITY + at)
    value = added(matte, load_vector(rows, OTHER_VALUE + at))
    share = saturate(matte[0] / value[0]), saturate(matte[1] / value[1]), saturate(matte[2] / value[2])
    weight, absorption = scaled(value, 1 / density), load_vector(rows, ABSORPTION + at)
    crosses = (dot(toward, load_vector(rows, LOBE_NORMAL + at)) < 0) & (drawn <= _LEAF)
    # Shadow rays go straight through glass, so a path that does is weighed as the one that came to it.
    passes, next_state = glass & crosses, state
    entry = np.where(glass, load_ints(rows, ENTRY_NORMAL + at), 0)
    if material.has_transmission:
        tint = scaled(load_vector(rows, GLASS + at), 1 / load(rows, GLASS_CHANCE + at))
        next_state = np.where(glass, load_ints(rows, NEXT + STATE + at), state)
        weight = chosen(glass, multiplied(tint, _channel_weights(state, next_state)), weight)
        share = chosen(glass, splat(floats(0)), share)
        density = np.where(passes, load(rows, DENSITY + at), np.where(glass, UNSAMPLED, density))
    if material.refracts:
        own = tinted(material.layers[0].absorption, np.where(is_leaving(rows, at), 0.0, trace.lens.unit))
        absorption, leaves = chosen(passes, own, absorption), passes & is_leaving(rows, at)
        is_bent = random_pair(work, at, COVERAGE_PAIR)[1] > straightness(rows, at, material.layers[0].ior)
        density = np.where(leaves & is_bent, UNSAMPLED, density)
        entry = np.where(leaves, 0, np.where(passes, packed_normal(rows, at), entry))

    least_alpha = np.maximum(load(rows, LEAST_ALPHA + at), load(rows, DRAWN_ALPHA + at))
    throughput = finite(multiplied(load_vector(rows, THROUGHPUT + at), weight))
    boost = np.where(first, 1e9, np.where(least_alpha < ROUGH, _SHARP_SURVIVAL, _SURVIVAL))
    survival = saturate(largest(throughput) * boost)
    next_state = (next_state & ~(CAMERA | THROUGH | MATTE_BOUNCE | 7 << TABLE_SHIFT)) + 1
    onward = np.where(has_flag(rows, at, CAMERA | THROUGH), THROUGH, 0) | state & (
        MATTE_BOUNCE | 7 << TABLE_SHIFT
    )
    bounced = np.where(drawn == _MATTE, MATTE_BOUNCE, 0) + (load_ints(rows, SKY_TABLE + at) << TABLE_SHIFT)
    next_state += np.where(glass, onward, bounced + (1 << BOUNCES_SHIFT))
    is_main = glass | (load(rows, GLASS_CHANCE + at) == 0)
    next_state &= np.where(is_main & (passes_image(rows, at) != 0), -1, ~IMAGE)

    normal = load_vector(rows, FACE_NORMAL + at)
    normal = scaled(normal, np.where(crosses, -1.0, 1.0))
    toward = subtracted(toward, scaled(normal, 2 * np.minimum(dot(toward, normal), 0)))  # never into the face
    distance = load(rows, DISTANCE + at)
    width = load(rows, CONE_WIDTH + at) + load(rows, CONE_SPREAD + at) * distance
    out = NEXT + at
    store_vector(
        rows, ORIGIN + out, added(load_vector(rows, POSITION + at), scaled(normal, load(rows, MARGIN + at)))
    )
    store(rows, REACH + out, floats(FAR))
    store_vector(rows, DIRECTION + out, toward)
    store_ints(
        rows,
        RAY_KIND + out,
        np.where((least_alpha < ROUGH) | ((next_state & THROUGH) != 0), MIRRORED, SCATTERED) + KIND_BIAS,
    )
    for row in (INSTANCE, SLOT, INDEX, AMBIENT_LEFT):
        store(rows, row + out, load(rows, row + at))
    store(rows, DISTANCE + out, floats(0))
    store(rows, CONE_WIDTH + out, width)
    store(
        rows,
        CONE_SPREAD + out,
        load(rows, CONE_SPREAD + at) + 0.5 * np.maximum(least_alpha - SMALLEST_ALPHA, 0),
    )
    store_vector(rows, THROUGHPUT + out, scaled(throughput, 1 / survival))
    store(rows, DENSITY + out, density)
    store_vector(rows, DIFFUSE_SHARE + out, chosen(first, share, load_vector(rows, DIFFUSE_SHARE + at)))
    store_ints(rows, STATE + out, next_state)
    store_vector(rows, ABSORPTION + out, absorption)
    store_ints(rows, ENTRY_NORMAL + out, entry)
    store(rows, LEAST_ALPHA + out, least_alpha)
    store(rows, TRAVELLED + out, np.where(passes, load(rows, TRAVELLED + at) + distance, 0))
    lives = (load(rows, LIVE + at) > 0) & (load(rows, ROULETTE + at) < survival) & (dot(toward, toward) > 0.5)
    lives &= ((next_state & STEPS) < MOST_STEPS) & ((next_state >> BOUNCES_SHIFT & 31) <= _MOST_BOUNCES)
    append(work, work.waves[work.target], out, lives)


def _channel_weights(state: Lanes, next_state: Lanes) -> Vector:
    """Three times one channel, where dispersion has just chosen it."""
    channel = (next_state ^ state) >> CHANNEL_SHIFT & 3
    other = np.where(channel > 0, 0.0, 1.0)
    return (
        np.where(channel == 1, 3.0, other),
        np.where(channel == 2, 3.0, other),
        np.where(channel == 3, 3.0, other),
    )
