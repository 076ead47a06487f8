"""Reads and writes the rows in which shading keeps a value for each queued fragment."""

from render3d.jit.lanes import Lanes, load, store
from render3d.pipeline.lighting import Vector, position_at
from render3d.raster.depth.state import STRIDE, Job, Queue, Tile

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


def multiplied(a: Vector, b: Vector) -> Vector:
    return a[0] * b[0], a[1] * b[1], a[2] * b[2]


def tinted(color: Lanes, strength: Lanes) -> Vector:
    """One colour, of a light or a material, at a strength for each fragment."""
    return strength * color[0], strength * color[1], strength * color[2]
