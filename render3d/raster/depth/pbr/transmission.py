"""Light that passes through a surface: refracted, from a picture of what lies behind it, or scattered."""

import numpy as np

from render3d.image.color import to_linear, to_srgb
from render3d.jit.lanes import LANES, Lanes, call, floats, gather, load, mask_bits, store
from render3d.raster.depth.pbr.backdrop import backdrop_at, nearness_at, overexposure_at
from render3d.raster.depth.pbr.layers import AMOUNT, read_diffuse_transmission, read_transmission
from render3d.raster.depth.pbr.maps import GREEN_ROW, read_map
from render3d.raster.depth.records.job import Job
from render3d.raster.depth.records.materials import PackedLayers
from render3d.raster.depth.records.tile import SLOPES, STRIDE, Queue, Tile
from render3d.raster.depth.shade.interpolation import interpolate
from render3d.raster.depth.shade.rows import (
    BEHIND,
    BEHIND_ALPHA,
    BEHIND_EXCESS,
    COLOR,
    DIFFUSE,
    IRRADIANCE,
    NEARNESS,
    NORMAL,
    POSITION,
    REFLECTED,
    ROUGHNESS,
    SPARE,
    TO_EYE,
    TRANSMITTED,
    VISIBILITY,
    load_vector,
    store_vector,
)
from render3d.shading.ibl.octahedral import radiance
from render3d.shading.lens import fogged, pixel_of
from render3d.shading.refraction import refracted, share_out_of_picture, transmittance
from render3d.shading.tone import compress_highlights, in_range, toe
from render3d.shading.vectors import (
    Vector,
    added,
    dot,
    largest,
    multiplied,
    rotated,
    saturate,
    scaled,
    splat,
    subtracted,
)

_ROUNDING = 1e-4
_SOLID = 4.0  # a ball counts as solid from a thickness of about half its radius
_THICKNESS_SCALE = 7 * STRIDE  # a row of Tile.slopes


def transmit(job: Job, tile: Tile, queue: Queue) -> None:
    """Fills TRANSMITTED with the share of the backdrop that shows, and BEHIND with the backdrop."""
    layers, rows = job.materials[queue.material].layers[0], tile.shading
    backdrop = job.backdrops[job.materials[queue.material].backdrop]
    read_transmission(job, tile, queue)
    for at in range(0, queue.count, LANES):
        share, entering = load(rows, AMOUNT + at), load(rows, DIFFUSE + at)
        store(rows, DIFFUSE + at, entering * (1 - share))
        store_vector(rows, TRANSMITTED + at, scaled(load_vector(tile.main, COLOR + at), entering * share))
    _read_thickness(job, tile, queue, layers)
    for at in range(0, queue.count, LANES):
        kept = _left_after(job, layers, load(rows, SPARE + at))
        store_vector(rows, TRANSMITTED + at, multiplied(load_vector(rows, TRANSMITTED + at), kept))
        if job.reflects_environment and job.materials[queue.material].refracts:
            _see_surroundings(job, tile, queue, at, layers.ior)
        # With dispersion each channel is bent by its own index. The green one brings the alpha.
        for turn in range(3 if layers.ior_spread > 0 else 1):
            ior = max(layers.ior + (0, -1, 1)[turn] * layers.ior_spread, 1.0)
            x, y = _exit_pixel(job, tile, queue, at, ior)
            # A surface between two media alike scatters nothing, however rough it is.
            blur = load(rows, ROUGHNESS + at) * min(2 * ior - 2, 1.0)
            behind = backdrop_at(backdrop, x, y, blur)
            if turn == 0 and len(backdrop.overexposure):
                store_vector(rows, BEHIND_EXCESS + at, overexposure_at(job, backdrop, x, y, blur))
            for channel in range(4):
                if turn == 0 or channel == 2 * turn - 2:
                    value = behind[channel] * (1 / 255)
                    store(rows, BEHIND + channel * STRIDE + at, value if channel == 3 else to_linear(value))


def _see_surroundings(job: Job, tile: Tile, queue: Queue, at: int, ior: float) -> None:
    """Near its outline a round solid bends rays out of the picture, and there it shows the environment."""
    rows, environment = tile.shading, job.environment
    to_eye = load_vector(rows, TO_EYE + at)
    inside = refracted(to_eye, load_vector(tile.main, NORMAL + at), ior)
    # As in a sphere, the ray is bent as much on its way out as on its way in.
    leaving = added(scaled(inside, -2 * dot(inside, to_eye)), to_eye)
    share = share_out_of_picture(0 - dot(leaving, to_eye)) * _solidity(job, tile, queue, at)
    light = radiance(environment, rotated(environment.rotation, leaving), load(rows, ROUGHNESS + at))
    through = load_vector(rows, TRANSMITTED + at)
    shown = scaled(multiplied(through, light), share)
    store_vector(rows, REFLECTED + at, added(load_vector(rows, REFLECTED + at), shown))
    store_vector(rows, TRANSMITTED + at, scaled(through, 1 - share))


def _solidity(job: Job, tile: Tile, queue: Queue, at: int) -> Lanes:
    """From 0 for a flat pane or a thin shell to 1 where the normal turns far over the glass's thickness."""
    lens = job.lens[0]
    pixels = load(tile.shading, SPARE + at) * (1 / lens.pixel_size)
    if lens.perspective:
        pixels *= load(tile.main, NEARNESS + at)
    return saturate(np.sqrt(gather(tile.surfaces.normal_variance, load(queue.surface, at))) * pixels * _SOLID)


def _read_thickness(job: Job, tile: Tile, queue: Queue, layers: PackedLayers) -> None:
    """Into SPARE, in the view's unit."""
    read_map(job, tile, queue, layers.volume_thickness_map)
    interpolate(tile, queue, SLOPES, tile.slopes)
    for at in range(0, queue.count, LANES):
        thickness = load(tile.texel, GREEN_ROW + at) * layers.volume_thickness
        store(tile.shading, SPARE + at, thickness * load(tile.slopes, _THICKNESS_SCALE + at))


def _left_after(job: Job, layers: PackedLayers, distance: Lanes) -> Vector:
    return transmittance(layers.absorption, distance * job.lens[0].unit)


def _exit_pixel(job: Job, tile: Tile, queue: Queue, at: int, ior: float) -> tuple[Lanes, Lanes]:
    rows, material = tile.shading, job.materials[queue.material]
    backdrop = job.backdrops[material.backdrop]
    x, y = load(queue.x, at) + tile.left, load(queue.y, at) + tile.top
    if material.refracts and len(backdrop.nearness):
        ray = refracted(load_vector(rows, TO_EYE + at), load_vector(tile.main, NORMAL + at), ior)
        exit_x, exit_y = pixel_of(
            job.lens[0], added(load_vector(rows, POSITION + at), scaled(ray, load(rows, SPARE + at)))
        )
        # What is in front of the glass cannot show in it.
        behind = nearness_at(job, backdrop, exit_x, exit_y) <= load(tile.main, NEARNESS + at)
        x, y = np.where(behind, exit_x, x), np.where(behind, exit_y, y)
    return x, y


def show_backdrop(job: Job, tile: Tile, queue: Queue) -> None:
    """Tone-map a surface's own light and add the backdrop, which is tone-mapped already, or a designer's.

    Over a clear backdrop the glass is itself clear, so BEHIND's alpha becomes the fragment's.
    """
    rows = tile.shading
    for at in range(0, queue.count, LANES):
        own, share = in_range(load_vector(tile.main, COLOR + at)), load_vector(rows, TRANSMITTED + at)
        if job.lens[0].neutral_tone:
            # The toe takes the first grey away, and it has done so from the backdrop.
            own = compress_highlights(subtracted(own, splat(toe(own) * saturate(1 - 2 * largest(share)))))
        behind, clear = load_vector(rows, BEHIND + at), saturate(1 - load(rows, BEHIND_ALPHA + at))
        if job.lens[0].foggy:
            behind = _without_fog(job, behind, load_vector(rows, POSITION + at))
        store_vector(tile.main, COLOR + at, added(own, multiplied(share, behind)))
        if mask_bits(clear > _ROUNDING):
            _let_page_through(tile, at, own, clear)


def _without_fog(job: Job, behind: Vector, position: Vector) -> Vector:
    """The backdrop without the fog that lies before the glass, which the glass's own colour will get."""
    haze = fogged(job.lens[0], splat(floats(0)), position, False)
    clear = fogged(job.lens[0], splat(floats(1)), position, True)[0]
    shown = to_srgb(saturate(behind[0])), to_srgb(saturate(behind[1])), to_srgb(saturate(behind[2]))
    red, green, blue = scaled(subtracted(shown, haze), 1 / np.maximum(clear, _ROUNDING))
    return to_linear(saturate(red)), to_linear(saturate(green)), to_linear(saturate(blue))


def _let_page_through(tile: Tile, at: int, own: Vector, clear: Lanes) -> None:
    """Choose the colour and alpha that, laid over white, give the glass as it is drawn on white.

    They do so over black too, but for the tint, which one alpha cannot apply to a page.
    """
    rows, passed, shows = tile.shading, floats(1), clear > _ROUNDING
    for channel in range(3):
        row = channel * STRIDE + at
        light = own[0] if channel == 0 else own[1] if channel == 1 else own[2]
        page = to_linear(saturate(to_srgb(load(rows, BEHIND + row)) + clear))
        on_white = to_srgb(saturate(light + load(rows, TRANSMITTED + row) * page))
        passed = np.minimum(passed, on_white - to_srgb(saturate(load(tile.main, COLOR + row))))
        store(rows, SPARE + row, on_white)
    for row in range(at, 3 * STRIDE, STRIDE):
        color = to_linear(saturate(load(rows, SPARE + row) - passed))
        store(tile.main, COLOR + row, np.where(shows, color, load(tile.main, COLOR + row)))
    store(rows, BEHIND_ALPHA + at, np.where(shows, 1 - saturate(passed), load(rows, BEHIND_ALPHA + at)))


def transmit_diffusely(job: Job, tile: Tile, queue: Queue) -> None:
    """Adds to REFLECTED the light that falls on the far side."""
    layers, rows = job.materials[queue.material].layers[0], tile.shading
    _swap_sides(tile, queue, False)
    if len(job.occlusion.sets) and layers.volume_thickness == 0:
        call(job.stages.sample_visibility, job, tile, queue)
    call(job.stages.gather_irradiance, job, tile, queue)
    _swap_sides(tile, queue, True)

    read_diffuse_transmission(job, tile, queue)
    for at in range(0, queue.count, LANES):
        share, entering = load(rows, AMOUNT + at), load(rows, DIFFUSE + at)
        light = multiplied(load_vector(rows, SPARE + STRIDE + at), load_vector(tile.texel, at))
        store_vector(rows, SPARE + STRIDE + at, scaled(light, entering * share))
        store(rows, DIFFUSE + at, entering * (1 - share))
    _read_thickness(job, tile, queue, layers)
    for at in range(0, queue.count, LANES):
        kept = _left_after(job, layers, load(rows, SPARE + at))
        light = multiplied(load_vector(rows, SPARE + STRIDE + at), kept)
        store_vector(rows, REFLECTED + at, added(load_vector(rows, REFLECTED + at), light))


def _swap_sides(tile: Tile, queue: Queue, back: bool) -> None:
    """Turn the normals round, and trade IRRADIANCE and VISIBILITY for copies in the spare rows."""
    rows = tile.shading
    for at in range(0, queue.count, LANES):
        store_vector(tile.main, NORMAL + at, scaled(load_vector(tile.main, NORMAL + at), -1))
        light = load_vector(rows, IRRADIANCE + at)
        store_vector(rows, IRRADIANCE + at, load_vector(rows, SPARE + STRIDE + at))
        store_vector(rows, SPARE + STRIDE + at, light)
        for row in range(at, 4 * STRIDE, STRIDE):
            own = load(rows, VISIBILITY + row)
            store(rows, VISIBILITY + row, load(rows, SPARE + 4 * STRIDE + row) if back else own)
            store(rows, SPARE + 4 * STRIDE + row, own)
