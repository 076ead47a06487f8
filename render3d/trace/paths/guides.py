"""Records what steers the denoiser: the surface that the camera sees, and the one that it shows sharply."""

import numpy as np

from render3d.jit.lanes import Lanes, floats, load, mask_bits
from render3d.raster.depth.records.materials import PackedMaterial
from render3d.raster.depth.shade.rows import COLOR, load_vector
from render3d.shading.ibl.equirect import luminance
from render3d.shading.sampling import basis_from
from render3d.shading.vectors import Vector, added, chosen, dot, largest, mixed, scaled, splat
from render3d.trace.film import layout
from render3d.trace.lights.relief import relief
from render3d.trace.paths.lobes import is_specular
from render3d.trace.paths.rows import (
    ALBEDO,
    ALPHA_ACROSS,
    CAMERA,
    DIRECTION,
    DISTANCE,
    FACE_NORMAL,
    GLASS_CHANCE,
    GLOW,
    IMAGE,
    LIVE,
    LOBE_NORMAL,
    MATTE,
    POSITION,
    THROUGH,
    THROUGHPUT,
    deposit,
    finite,
    has_flag,
    lacks_flag,
)
from render3d.trace.records import Trace, Work

_LEAST_ALBEDO = 0.01
_GLASS_TINT = 0.15  # stands for what glass mirrors, on top of what shows through it
_SHARP = 0.004  # up to this alpha, a mirror or glass does not blur an image
_CLEAR = 0.55  # the chance of going through glass
_TRACE = 1e-7  # of weight, which says that there is an image even if no path gets to its end
_TURN = 0.5  # of the ray's direction, which is added to the normal so that each facet has its own image


def record_guides(trace: Trace, work: Work, at: int, material: PackedMaterial) -> None:
    """Of a lit surface, whose lobes have been read."""
    rows, one = work.rows, floats(1)
    live, sharp = load(rows, LIVE + at) > 0, passes_image(rows, at)
    first, imaged = live & has_flag(rows, at, CAMERA), live & ends_image(rows, at) & (sharp == 0)
    if not mask_bits(first | imaged):
        return
    direction, normal = load_vector(rows, DIRECTION + at), load_vector(rows, LOBE_NORMAL + at)
    depth = load(rows, DISTANCE + at) * dot(direction, basis_from(trace.axes)[2])
    slant = 1 / np.maximum(np.abs(dot(direction, load_vector(rows, FACE_NORMAL + at))), 0.02)
    signed = (np.maximum(normal[0], -1), np.maximum(normal[1], -1), np.maximum(normal[2], -1))  # never NaN
    # A mirror has no diffuse light, so where it shares a pixel the other surface's normal counts.
    weighed = scaled(signed, np.where((sharp != 0) & (load(rows, GLASS_CHANCE + at) == 0), 0.01, 1.0))
    deposit(work, at, first, layout.NORMAL, weighed, depth, splat(one), slant)
    if material.shadow_catcher:  # whose weight is the light that it would get with nothing in the way
        return
    albedo = finite(added(load_vector(rows, ALBEDO + at), splat(floats(_LEAST_ALBEDO))))
    roughness = np.minimum(load(rows, ALPHA_ACROSS + at), 1) if material.physical else one
    base = luminance(load_vector(work.tile.main, COLOR + at))
    shading = relief(trace, load_vector(rows, POSITION + at), normal)
    matte = finite(scaled(load_vector(rows, MATTE + at), shading))
    deposit(work, at, first, layout.DIFFUSE_ALBEDO, matte, roughness, albedo, base)
    zero = floats(0)
    has_image = first & has_flag(rows, at, IMAGE) & (sharp != 0)
    deposit(work, at, has_image, layout.IMAGE_NORMAL, splat(zero), floats(_TRACE), splat(zero), zero)
    if mask_bits(imaged):
        tint = added(added(matte, albedo), load_vector(rows, GLOW + at))
        roughness = np.maximum(roughness, largest(matte) / largest(tint))
        record_image(trace, work, at, imaged, signed, tint, roughness)


def record_unlit_guides(trace: Trace, work: Work, at: int) -> None:
    rows = work.rows
    tint = added(load_vector(work.tile.main, COLOR + at), splat(floats(_LEAST_ALBEDO)))
    tint = chosen(has_flag(rows, at, THROUGH), splat(floats(1)), tint)  # there it is not light
    wanted = (load(rows, LIVE + at) > 0) & ends_image(rows, at)
    record_image(trace, work, at, wanted, load_vector(rows, FACE_NORMAL + at), tint, floats(0))


def record_veil(trace: Trace, work: Work, at: int, wanted: Lanes, alpha: Lanes) -> None:
    """A translucent surface ends the image of all paths: those that stop by chance would make it grainy."""
    tint = mixed(splat(floats(1)), load_vector(work.tile.main, COLOR + at), alpha)
    normal = scaled(load_vector(work.rows, FACE_NORMAL + at), alpha)  # so that its own outlines stay
    record_image(trace, work, at, wanted, normal, tint, floats(1))


def passes_image(rows: Lanes, at: int) -> Lanes:
    """1 for a sharp mirror, and for sharp glass whose own reflection is faint beside what shows through."""
    glass = load(rows, GLASS_CHANCE + at)
    return np.where((glass == 0) | (glass > _CLEAR), is_specular(rows, at, _SHARP), 0)


def ends_image(rows: Lanes, at: int) -> Lanes:
    ends: Lanes = has_flag(rows, at, IMAGE) & lacks_flag(rows, at, CAMERA)
    return ends


def record_image(
    trace: Trace, work: Work, at: int, wanted: Lanes, normal: Vector, tint: Vector, roughness: Lanes
) -> None:
    if not mask_bits(wanted):
        return
    rows, through = work.rows, has_flag(work.rows, at, THROUGH)
    weight = largest(finite(load_vector(rows, THROUGHPUT + at)))
    normal = added(normal, scaled(load_vector(rows, DIRECTION + at), _TURN))
    # Fog flattens a texture, and dividing by it would put it back.
    plain = floats(1) if trace.lens.foggy else np.where(through, _GLASS_TINT, 0.0)
    tint = finite(scaled(mixed(tint, splat(floats(1)), plain), weight))
    deposit(work, at, wanted, layout.IMAGE_NORMAL, scaled(normal, weight), weight, tint, roughness * weight)
