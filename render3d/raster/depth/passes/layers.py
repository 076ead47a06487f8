"""Finds cut-outs and translucent faces, whose alpha takes the tiles' texturing to know."""

from render3d.jit.lanes import LANES, call, ints
from render3d.raster.depth.passes.faces import face_label
from render3d.raster.depth.passes.planes import SOLID, Hits, keep_nearest
from render3d.raster.depth.records.job import Job
from render3d.raster.depth.records.tile import TILE_PIXELS, TILE_WIDTH, TRANSLUCENT, Tile
from render3d.raster.depth.samples import lanes_of_mask
from render3d.raster.depth.tiles import begin_layers, enter_next_tile, has_any


def find_layers(job: Job, tile: Tile, hits: Hits) -> None:
    """The job has only the translucent runs, and a pattern whose samples are all at the centre."""
    while enter_next_tile(job, tile):
        if has_any(job, tile, TRANSLUCENT):
            call(job.stages.cover_opaque, job, tile)  # clears it
            begin_layers(tile)
            call(job.stages.cover_translucent, job, tile)
            if tile.layer_count > len(job.layers):
                return
            for pixel in range(TILE_PIXELS):
                if pixel % TILE_WIDTH < tile.width and pixel // TILE_WIDTH < tile.height:
                    _keep_solid_layers(job, tile, hits, pixel)
        job.next_tile += 1


def _keep_solid_layers(job: Job, tile: Tile, hits: Hits, pixel: int) -> None:
    span = (tile.top + pixel // TILE_WIDTH) * hits.stride + tile.left + (pixel % TILE_WIDTH & -LANES)
    index, sample, lane = tile.top_layer[pixel >> 1], 4 * (pixel & 1), lanes_of_mask(1 << pixel % LANES)
    while index >= 0:
        layer = job.layers[index]
        if layer.mask >> sample & 1 and layer.color[sample + 3] >= SOLID:
            entry = layer.rank & 0xFFFFFFFF
            run = job.runs[job.item_runs[entry]]
            label = face_label(job, run, job.items[entry])
            keep_nearest(hits, span, lane, ints(layer.depth[sample]), run.order, label)
        index = layer.below
