"""Finds how much of each light a fragment sees, by percentage-closer soft shadows (PCSS)."""

import numpy as np

from render3d.jit.lanes import LANES, Lanes, floats, load, mask_bits, store
from render3d.raster.depth.records.job import Job
from render3d.raster.depth.records.shadows import ShadowMap
from render3d.raster.depth.records.tile import STRIDE, Queue, Tile
from render3d.raster.depth.shade.rows import NORMAL, fragment_position, load_vector
from render3d.raster.depth.shadows.filtering import (
    Pair,
    Receivers,
    blocked_share,
    certain,
    penumbra_depth,
    penumbra_radius,
)
from render3d.shading.vectors import Vector, added, dot, rotated, saturate, scaled, tinted, unit_vector

_LIFT = 0.45  # of the least blur, along the normal, so that a surface never shades itself
_GRAZING = 0.06  # the cosine below which a filter moves off its surface rather than follow its slope
_PAST_TERMINATOR = 0.25  # a cosine
_NARROWEST = 0.6  # of the blur
# How fast a filter grows inward from a penumbra's rim. A jump there would tear any other shadow that crosses.
_WIDENING = 3.0
_ROUNDING = 2.0**-20  # of a nearness
_UNANSWERED = 16 * LANES  # where in Tile.extra each fragment's share that no map has spoken for yet lies


def sample_shadows(job: Job, tile: Tile, queue: Queue) -> None:
    """Fills a row of `tile.unshadowed` for each light. Its maps answer in turn, each for a share."""
    for light in range(job.shadow_count):
        for at in range(0, queue.count, LANES):
            store(tile.unshadowed, light * STRIDE + at, floats(1))
    light = -1
    for index in range(len(job.shadows)):
        shadow = job.shadows[index]
        for at in range(0, queue.count, LANES):
            if shadow.light != light:
                store(tile.extra, _UNANSWERED + at, floats(1))
            _look_up(job, tile, queue, shadow, at)
        light = shadow.light


def _look_up(job: Job, tile: Tile, queue: Queue, shadow: ShadowMap, at: int) -> None:
    unanswered = load(tile.extra, _UNANSWERED + at)
    if not mask_bits(unanswered > 0):
        return
    seen = fragment_position(job, tile, queue, at)
    position = added(rotated(shadow.rotation, seen), tinted(shadow.offset, floats(1)))
    (x, y), nearness, per_length = _projected(shadow, position)
    trusted = shadow.trusted
    inside = np.minimum(
        np.minimum(x - trusted[0], y - trusted[1]), np.minimum(trusted[2] - x, trusted[3] - y)
    )
    say = np.where(per_length > 0, saturate(inside * shadow.fade_rate), 0) * unanswered
    store(tile.extra, _UNANSWERED + at, unanswered - say)

    blur = (seen[2] if job.lens[0].perspective else floats(1)) * shadow.blur * per_length
    blur = np.minimum(np.maximum(blur, shadow.least_radius), shadow.most_radius)
    outside = np.maximum(np.maximum(0 - x, 0 - y), np.maximum(x - shadow.widths[0], y - shadow.heights[0]))
    stretch = _stretch(shadow, position)
    spread = np.maximum(stretch[0], stretch[1]) * shadow.spread
    widest = _radius(shadow, blur, np.maximum(shadow.nearest - nearness, 0) * spread)
    wanted = (say > 0) & (outside < 2 * widest)
    if not mask_bits(wanted):
        return

    normal = unit_vector(rotated(shadow.rotation, load_vector(tile.main, NORMAL + at)))
    facing = 0 - (dot(normal, position) / position[2] if shadow.perspective else normal[2])
    material = job.materials[queue.material]
    if material.has_diffuse_transmission:
        normal, facing = scaled(normal, np.where(facing < 0, -1.0, 1.0)), np.abs(facing)
    # A surface shades its own back. A physical one may still catch light just past its terminator.
    own = saturate(facing * (-1 / _PAST_TERMINATOR)) if material.physical else np.where(facing > 0, 0.0, 1.0)
    wanted &= own < 1
    receivers = _receivers(shadow, ((x, y), nearness), normal, facing, _LIFT * blur)
    blocked = _soft_shadow(tile, shadow, receivers, wanted, (blur, widest), stretch, queue.whole)
    if not material.shadow_catcher:
        blocked += own * (1 - blocked)
    row = shadow.light * STRIDE + at
    store(tile.unshadowed, row, saturate(load(tile.unshadowed, row) - say * blocked))


def _projected(shadow: ShadowMap, position: Vector) -> tuple[Pair, Lanes, Lanes]:
    """Of a position in the light's view: its place in the map, its nearness, and the texels a length."""
    per_length, nearness = floats(1 / shadow.texel), 2 - position[2] * shadow.depth_scale
    if shadow.perspective:
        inverse = 1 / position[2]
        per_length, nearness = per_length * inverse, shadow.depth_scale * inverse
    place = position[0] * per_length + shadow.center_x, position[1] * per_length + shadow.center_y
    return place, nearness, per_length


def _stretch(shadow: ShadowMap, position: Vector) -> Pair:
    """How much wider a round light is in a map's x and y than it is on the axis."""
    if not shadow.perspective:
        return floats(1), floats(1)
    across, down = position[0] / position[2], position[1] / position[2]
    return np.sqrt(1 + across * across), np.sqrt(1 + down * down)


def _radius(shadow: ShadowMap, blur: Lanes, penumbra: Lanes) -> Lanes:
    return np.minimum(np.sqrt(blur * blur + penumbra * penumbra), shadow.most_radius)


def _receivers(
    shadow: ShadowMap, point: tuple[Pair, Lanes], normal: Vector, facing: Lanes, lift: Lanes
) -> Receivers:
    """Each one's plane is lifted off its surface by some texels."""
    (x, y), nearness = point
    step = (nearness if shadow.perspective else floats(shadow.depth_scale)) * shadow.texel
    steepness = step / np.maximum(facing, _GRAZING)
    # A lift toward the light leaves shadows in place. Near a terminator, facets need one along the normal.
    sideways = lift * saturate(1.5 - 3 * facing)
    nearness += (lift - sideways) * steepness + sideways * facing * step + np.abs(nearness) * _ROUNDING
    slope_x, slope_y, _ = scaled(normal, 0 - steepness)
    off_x, off_y, _ = scaled(normal, saturate(1 - facing * (1 / _GRAZING)))
    place = x + normal[0] * sideways, y + normal[1] * sideways
    return place, nearness, (slope_x, slope_y), step, (off_x, off_y)


def _soft_shadow(
    tile: Tile,
    shadow: ShadowMap,
    receivers: Receivers,
    wanted: Lanes,
    radii: Pair,
    stretch: Pair,
    in_row: bool,
) -> Lanes:
    """The share of the light that is hidden. `radii` are the least and the most that a filter may have."""
    blur, widest = radii
    lanes, radii = mask_bits(wanted), (blur, blur)
    if shadow.spread > 0:
        # A penumbra that is much narrower than the blur would not show, and is not searched for.
        limit = np.maximum(penumbra_depth(shadow, receivers) - _NARROWEST * blur, 0) * _WIDENING
        searching = lanes & mask_bits(limit > 0)
        if searching:
            lit, dark = certain(shadow, receivers, widest)
            limit, searching = np.where(lit | dark, 0, limit), searching & ~mask_bits(lit | dark)
        if searching:
            most = np.maximum(stretch[0], stretch[1])
            penumbra = penumbra_radius(
                tile, shadow, receivers, most * shadow.spread, widest, searching, in_row
            )
            penumbra = np.minimum(penumbra, limit) / most
            radii = _radius(shadow, blur, penumbra * stretch[0]), _radius(shadow, blur, penumbra * stretch[1])
    lit, dark = certain(shadow, receivers, np.maximum(radii[0], radii[1]))
    lanes &= ~mask_bits(lit | dark)
    blocked = blocked_share(tile, shadow, receivers, radii, lanes, in_row) if lanes else floats(0)
    return np.where(wanted, np.where(dark, 1.0, np.where(lit, 0.0, blocked)), 0.0)
