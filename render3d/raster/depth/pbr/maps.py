"""Reads a layer's texture, which it may not have."""

from render3d.jit.lanes import LANES, call, floats, store
from render3d.raster.depth.records.job import Job
from render3d.raster.depth.records.materials import PackedTexture
from render3d.raster.depth.records.tile import STRIDE, Queue, Tile

GREEN_ROW, ALPHA_ROW = STRIDE, 3 * STRIDE  # of Tile.texel


def read_map(job: Job, tile: Tile, queue: Queue, image: PackedTexture) -> None:
    """Like `sample_map`, but a map that is not there reads as 1."""
    if image.used:
        call(job.stages.sample_map, tile, queue, image)
    else:
        for at in range(0, len(tile.texel), LANES):
            store(tile.texel, at, floats(1))
