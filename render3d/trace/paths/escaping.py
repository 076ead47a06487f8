"""Paths that hit nothing: they see the sky, ambient light or, through glass, the background."""

import numpy as np

from render3d.image.color import to_linear
from render3d.image.packing import unpacked
from render3d.jit.lanes import LANES, Lanes, floats, gather, load, mask_bits
from render3d.raster.depth.shade.rows import load_vector
from render3d.shading.refraction import share_out_of_picture
from render3d.shading.sampling import basis_from, into_basis, power_heuristic
from render3d.shading.vectors import Vector, added, chosen, dot, scaled, splat, tinted
from render3d.trace.lights.sky import sky_light
from render3d.trace.paths.camera import camera_ray, pixel_index
from render3d.trace.paths.fog import sky_in_fog
from render3d.trace.paths.gathering import add_light, show_behind
from render3d.trace.paths.guides import ends_image, record_image
from render3d.trace.paths.rows import (
    AMBIENT_LEFT,
    CAMERA,
    DENSITY,
    DIRECTION,
    MATTE_BOUNCE,
    SLOT,
    STATE,
    TABLE_SHIFT,
    THROUGH,
    has_flag,
    in_batch,
    lacks_flag,
    load_ints,
)
from render3d.trace.records import Trace, Work


def escape(trace: Trace, work: Work) -> None:
    rows = work.rows
    for at in range(0, work.tile.queues[0].count, LANES):
        wanted = in_batch(work, at) & lacks_flag(rows, at, CAMERA)
        if not mask_bits(wanted):
            continue
        left = load(rows, AMBIENT_LEFT + at)
        light = tinted(trace.ambient, left)
        if len(trace.sky.texels):
            table = load_ints(rows, STATE + at) >> TABLE_SHIFT & 7
            radiance, density = sky_light(trace.sky, load_vector(rows, DIRECTION + at), table)
            if len(trace.sky.samples):
                light = added(light, scaled(radiance, power_heuristic(load(rows, DENSITY + at), density)))
            else:  # it stands for the ambient light, in what shiny surfaces mirror
                light = chosen(has_flag(rows, at, MATTE_BOUNCE), light, scaled(radiance, left))
        if trace.lens.foggy:
            light = sky_in_fog(trace, work, at, light)
        zero = floats(0)
        record_image(trace, work, at, wanted & ends_image(rows, at), splat(zero), splat(floats(1)), zero)
        through = wanted & has_flag(rows, at, THROUGH)
        if mask_bits(through):
            light = scaled(light, 1 - np.where(through, _show_background(trace, work, at, through), 0))
        add_light(trace, work, at, wanted, light)


def background_share(trace: Trace, work: Work, at: int) -> Lanes:
    """Of what a ray through glass would escape to. Far to the side, the sky shows instead."""
    if not len(trace.sky.texels):
        return floats(1)
    x, y, direction = _in_view(trace, work, at)
    share: Lanes = 1 - share_out_of_picture(dot(direction, camera_ray(trace, x, y)[1]))
    return share


def _in_view(trace: Trace, work: Work, at: int) -> tuple[Lanes, Lanes, Vector]:
    """The middle of each path's pixel, and its direction."""
    slots = load_ints(work.rows, SLOT + at)
    x, y = floats(gather(work.pixel_x, slots)) + 0.5, floats(gather(work.pixel_y, slots)) + 0.5
    return x, y, into_basis(basis_from(trace.axes), load_vector(work.rows, DIRECTION + at))


def _show_background(trace: Trace, work: Work, at: int, wanted: Lanes) -> Lanes:
    """Where the ray points. Gives the share that it takes."""
    lens, share = trace.lens, background_share(trace, work, at)
    x, y, direction = _in_view(trace, work, at)
    ahead = 1 / np.maximum(direction[2], 0.05)
    if lens.perspective:
        x = direction[0] * ahead / lens.pixel_width + lens.center_x
        y = direction[1] * ahead / lens.pixel_size + lens.center_y
    else:
        x, y = x + direction[0] * ahead * trace.height, y + direction[1] * ahead * trace.height
    column, row = pixel_index(x, trace.width), pixel_index(y, trace.height)
    red, green, blue, alpha = unpacked(
        gather(trace.background, row * trace.background_step_y + column * trace.background_step_x)
    )
    color = to_linear(red * (1 / 255)), to_linear(green * (1 / 255)), to_linear(blue * (1 / 255))
    show_behind(work, at, wanted, scaled(color, share), share, 1 - alpha * (1 / 255))
    return share
