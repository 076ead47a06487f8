"""Reads and writes the rows in which shading keeps a value for each queued fragment."""

from render3d.jit.lanes import Lanes, load, store
from render3d.raster.depth.state import STRIDE, Job, Queue, Tile
from render3d.shading.lens import position_at
from render3d.shading.vectors import Vector

# Rows of Tile.main.
NEARNESS, NORMAL, COLOR, ALPHA = 0, STRIDE, 4 * STRIDE, 7 * STRIDE


def load_vector(rows: Lanes, at: int) -> Vector:
    return load(rows, at), load(rows, at + STRIDE), load(rows, at + 2 * STRIDE)


def store_vector(rows: Lanes, at: int, vector: Vector) -> None:
    store(rows, at, vector[0])
    store(rows, at + STRIDE, vector[1])
    store(rows, at + 2 * STRIDE, vector[2])


def fragment_position(job: Job, tile: Tile, queue: Queue, at: int) -> Vector:
    x, y = load(queue.x, at) + tile.left, load(queue.y, at) + tile.top
    return position_at(job.lens[0], x, y, load(tile.main, NEARNESS + at))
