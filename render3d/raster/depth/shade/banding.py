"""Finds the opaque fragments whose gradients would show bands. Even colours and small faces have none."""

from render3d.image.dithering import is_gentle
from render3d.jit.lanes import LANES, Lanes, floats, gather, load
from render3d.raster.depth.records.job import Job
from render3d.raster.depth.records.tile import TILE_WIDTH, Queue, Tile
from render3d.raster.depth.shade.rows import COLOR, load_vector
from render3d.shading.vectors import dot


def dither_strength(job: Job, tile: Tile, queue: Queue, at: int) -> Lanes:
    """1 or 0, for eight fragments in sRGB. Whole spans are measured, and the rest of their face follows."""
    if not queue.whole:
        return gather(tile.surfaces.dither, load(queue.surface, at))
    may_vary = job.materials[queue.material].lit or job.lens[0].foggy
    if may_vary and is_gentle(_levels(tile, at), _levels(tile, _span_in_column(queue, at))[0]):
        tile.surfaces.dither[queue.surface[at]] = 1
        return floats(1)
    return floats(0)


def _span_in_column(queue: Queue, at: int) -> int:
    """Another of the same face, above or below, or else the span itself."""
    for step in range(TILE_WIDTH, 0, -LANES):
        for other in (at + step, at - step):
            if 0 <= other < queue.count and queue.x[other] == queue.x[at]:
                return other if queue.surface[other] == queue.surface[at] else at
    return at


def _levels(tile: Tile, at: int) -> Lanes:
    return dot(load_vector(tile.main, COLOR + at), (255.0, 255.0, 255.0))
