"""Fog in the image in a mirror or in glass. The rasterizer adds what lies before the first surface.

Fog is a mix in sRGB, but a path can only add light and scale what it finds later. So it adds what the fog
makes of black, and scales so that the surface that it ends on comes out right if nothing shadows it.
"""

import numpy as np

from render3d.image.color import to_linear, to_srgb
from render3d.jit.lanes import LANES, Lanes, floats, gather, load, lowest_bit, mask_bits
from render3d.raster.depth.records.materials import PackedMaterial
from render3d.raster.depth.shade.rows import COLOR, load_vector, store_vector
from render3d.shading.lens import fogged
from render3d.shading.tone import restored_toe, toe
from render3d.shading.vectors import (
    Vector,
    added,
    chosen,
    dot,
    largest,
    mixed,
    multiplied,
    saturate,
    scaled,
    splat,
    subtracted,
    tinted,
)
from render3d.trace.lights.relief import unshadowed_light
from render3d.trace.paths.gathering import add_light, show_behind
from render3d.trace.paths.lobes import is_specular
from render3d.trace.paths.rows import (
    ALBEDO,
    CAMERA,
    DISTANCE,
    GLOW,
    LEAST_ALPHA,
    LIVE,
    LOBE_NORMAL,
    MATTE,
    POSITION,
    ROUGH,
    SLOT,
    THROUGH,
    THROUGHPUT,
    has_flag,
    lacks_flag,
    load_ints,
)
from render3d.trace.records import Trace, Work

_LEAST = 1e-4
_DIMMEST = 0.25  # the light to expect where no lamp or sky gives more, as something may glow


def add_fog(trace: Trace, work: Work) -> None:
    rows, queue = work.rows, work.tile.queues[0]
    material = trace.shading[0].materials[queue.material]
    for at in range(0, queue.count, LANES):
        stops, distance = load(rows, LIVE + at) > 0, load(rows, DISTANCE + at)
        if material.additive:
            fading = to_linear(clearness(trace, work, at, distance))
            store_vector(work.tile.main, COLOR + at, scaled(load_vector(work.tile.main, COLOR + at), fading))
            store_vector(rows, GLOW + at, scaled(load_vector(rows, GLOW + at), fading))
        elif mask_bits(stops & _in_image(rows, at)):
            _veil(trace, work, at, material, stops & _in_image(rows, at))
        _lengthen(trace, work, at, stops)


def sky_in_fog(trace: Trace, work: Work, at: int, light: Vector) -> Vector:
    """As the fog before the last mirror or glass leaves it."""
    color, clear = _color(trace, work, at), clearness(trace, work, at, floats(0))
    gain = _gain(trace, scaled(light, trace.lens.exposure), color, clear, floats(1))
    gain = scaled(gain, 1 / np.maximum(1 - _hidden(color, clear), _LEAST))
    return chosen(_in_image(work.rows, at) & (clear < 1), multiplied(light, gain), light)


def clearness(trace: Trace, work: Work, at: int, distance: Lanes) -> Lanes:
    """The share that shows, from the first surface to a distance along the ray."""
    slots = load_ints(work.rows, SLOT + at)
    before = np.maximum(_clear_at(trace, gather(work.first_lengths, slots)), _LEAST)
    return saturate(_clear_at(trace, gather(work.lengths, slots) + distance) / before)


def _clear_at(trace: Trace, length: Lanes) -> Lanes:
    return fogged(trace.lens, splat(floats(1)), (floats(0), floats(0), length), True)[0]


def _in_image(rows: Lanes, at: int) -> Lanes:
    sharp = (load(rows, LEAST_ALPHA + at) < ROUGH) | has_flag(rows, at, THROUGH)
    shown: Lanes = sharp & lacks_flag(rows, at, CAMERA)
    return shown


def _lengthen(trace: Trace, work: Work, at: int, stops: Lanes) -> None:
    rows, slots = work.rows, load_ints(work.rows, SLOT + at)
    offset = subtracted(load_vector(rows, POSITION + at), tinted(trace.eye, floats(1)))
    first, direct = has_flag(rows, at, CAMERA), np.sqrt(dot(offset, offset))
    firsts = np.where(first, direct, gather(work.first_lengths, slots))
    lengths = np.where(first, direct, gather(work.lengths, slots) + load(rows, DISTANCE + at))
    bits = mask_bits(stops)
    while bits:
        lane = lowest_bit(bits)
        work.first_lengths[slots[lane]], work.lengths[slots[lane]] = firsts[lane], lengths[lane]
        bits &= bits - 1


def _veil(trace: Trace, work: Work, at: int, material: PackedMaterial, wanted: Lanes) -> None:
    """Mirrors and glass on the way get only haze, which adds up. The last surface gets the rest."""
    rows, color, through = work.rows, _color(trace, work, at), has_flag(work.rows, at, THROUGH)
    distance, base = load(rows, DISTANCE + at), load_vector(work.tile.main, COLOR + at)
    clear = clearness(trace, work, at, distance)
    hidden, already = _hidden(color, clear), _hidden(color, clearness(trace, work, at, floats(0)))
    haze, per_left = _linear(color), 1 / np.maximum(1 - already, _LEAST)
    share, light, is_last = saturate((hidden - already) * per_left), base, wanted
    if material.lit:
        light, is_last = _expected(trace, rows, at), wanted & (is_specular(rows, at, 2 * ROUGH) == 0)
    else:  # through glass, the rasterizer takes off the fog before the glass, as from any backdrop
        length = gather(work.lengths, load_ints(rows, SLOT + at)) + distance
        own = subtracted(_mixed_in(base, color, _clear_at(trace, length)), scaled(haze, hidden))
        own = scaled(own, 1 / np.maximum(1 - hidden, _LEAST))
        store_vector(work.tile.main, COLOR + at, chosen(wanted & through, own, base))
        is_last = wanted & lacks_flag(rows, at, THROUGH)

    of_black = _linear(scaled(color, 1 - clear))
    of_black = chosen(through, of_black, _before_tone(trace, of_black))
    veil = chosen(is_last, scaled(subtracted(of_black, scaled(haze, already)), per_left), scaled(haze, share))
    show_behind(work, at, wanted & through, veil, share, floats(0))
    add_light(trace, work, at, wanted & lacks_flag(rows, at, THROUGH), scaled(veil, 1 / trace.lens.exposure))
    gain = _gain(trace, light, color, clear, np.where(through, saturate(1 - 2 * hidden), 1.0))
    left = chosen(is_last, scaled(gain, per_left), splat(np.where(wanted, 1 - share, 1.0)))
    store_vector(rows, THROUGHPUT + at, multiplied(load_vector(rows, THROUGHPUT + at), left))


def _expected(trace: Trace, rows: Lanes, at: int) -> Vector:
    """The exposed light of a lit surface."""
    light = unshadowed_light(trace, load_vector(rows, POSITION + at), load_vector(rows, LOBE_NORMAL + at))
    albedo = added(load_vector(rows, MATTE + at), load_vector(rows, ALBEDO + at))
    lit = scaled(albedo, np.maximum(light * trace.lens.exposure, _DIMMEST))
    return added(lit, scaled(load_vector(rows, GLOW + at), trace.lens.exposure))


def _gain(trace: Trace, light: Vector, color: Vector, clear: Lanes, toned: Lanes) -> Vector:
    """How much more than black a light shows in the fog, over that light. The toe will act by `toned`."""
    light = shown = _bounded(light[0]), _bounded(light[1]), _bounded(light[2])
    if trace.lens.neutral_tone:
        shown = subtracted(light, splat(toe(light)))
    shown, of_black = _mixed_in(shown, color, clear), _linear(scaled(color, 1 - clear))
    restored = subtracted(_before_tone(trace, shown), _before_tone(trace, of_black))
    red, green, blue = mixed(subtracted(shown, of_black), restored, toned)
    return np.maximum(red, 0) / light[0], np.maximum(green, 0) / light[1], np.maximum(blue, 0) / light[2]


def _bounded(light: Lanes) -> Lanes:
    return np.minimum(np.maximum(light, _LEAST), 1)


def _before_tone(trace: Trace, shown: Vector) -> Vector:
    return added(shown, splat(restored_toe(shown))) if trace.lens.neutral_tone else shown


def _color(trace: Trace, work: Work, at: int) -> Vector:
    """In sRGB, at the path's row of the frame."""
    down = floats(gather(work.pixel_y, load_ints(work.rows, SLOT + at))) * trace.lens.row_share
    return added(tinted(trace.lens.fog_color, floats(1)), tinted(trace.lens.fog_change, down))


def _hidden(color: Vector, clear: Lanes) -> Lanes:
    """The share of linear light in the fog's colour that makes of black what the fog does."""
    peak = np.maximum(largest(color), _LEAST)
    hidden: Lanes = to_linear(peak * (1 - clear)) / to_linear(peak)
    return hidden


def _mixed_in(light: Vector, color: Vector, clear: Lanes) -> Vector:
    shown = to_srgb(saturate(light[0])), to_srgb(saturate(light[1])), to_srgb(saturate(light[2]))
    return _linear(mixed(color, shown, clear))


def _linear(color: Vector) -> Vector:
    return to_linear(color[0]), to_linear(color[1]), to_linear(color[2])
