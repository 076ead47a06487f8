"""What discs and strokes share. Their coverage comes from the distance to a pixel's centre."""

from render3d.image.packing import Color
from render3d.jit.lanes import Lanes, floats, store
from render3d.raster.depth.composite.layers import add_layer
from render3d.raster.depth.records.job import Job
from render3d.raster.depth.records.tile import Tile
from render3d.raster.depth.samples import paired
from render3d.shading.lens import fogged, position_at


def span(low: float, high: float, first: int, end: int) -> tuple[int, int]:
    """The pixels, among those from `first` to before `end`, whose centres may lie between two values."""
    return _clamped(low + 0.5, first, end), _clamped(high + 0.5, first, end)


def _clamped(value: float, low: int, high: int) -> int:
    """NaN becomes `low`."""
    value = value if value > low else low
    return int(value if value < high else high)


def premultiplied(job: Job, rgba: Lanes, additive: bool, x: Lanes, y: Lanes, nearness: Lanes) -> Color:
    color = floats(rgba[0]), floats(rgba[1]), floats(rgba[2])
    if job.lens[0].foggy:
        color = fogged(job.lens[0], color, position_at(job.lens[0], x, y, nearness), additive)
    alpha = floats(rgba[3])
    return color[0] * alpha, color[1] * alpha, color[2] * alpha, floats(0) if additive else alpha


def add_colored_layer(
    job: Job, tile: Tile, cell: int, depth: Lanes, mask: int, rank: int, color: Color
) -> None:
    """`color` has a value for each sample."""
    if mask:
        store(job.layers[add_layer(job, tile, cell, depth, mask, rank)].color, 0, paired(color, 0))
