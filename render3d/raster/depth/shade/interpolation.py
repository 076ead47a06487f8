"""Evaluates the planes of surfaces at queued fragments."""

from render3d.jit.lanes import ALL, LANES, Lanes, load, mask_bits, store, store_columns
from render3d.raster.depth.records.tile import GROUP_SIZE, GROUP_STRIDE, STRIDE, Queue, Tile


def interpolate(tile: Tile, queue: Queue, group: int, rows: Lanes) -> None:
    """Write a group's eight values at each fragment into `rows`. Both ways give the same bits."""
    planes = tile.surfaces.planes
    for at in range(0, queue.count, LANES):
        if mask_bits(load(queue.surface, at) == queue.surface[at]) == ALL:
            corner, x, y = planes_of(queue.surface[at], group), load(queue.x, at), load(queue.y, at)
            for row in range(LANES):
                steps = x * planes[corner + LANES + row] + y * planes[corner + 2 * LANES + row]
                store(rows, row * STRIDE + at, steps + planes[corner + row])
        else:
            for lane in range(LANES):
                corner = planes_of(queue.surface[at + lane], group)
                steps = load(planes, corner + LANES) * queue.x[at + lane]
                steps += load(planes, corner + 2 * LANES) * queue.y[at + lane]
                store(tile.square, lane * LANES, steps + load(planes, corner))
            store_columns(rows, at, STRIDE, tile.square)


def planes_of(surface: int, group: int) -> int:
    return group * GROUP_STRIDE + surface * GROUP_SIZE
