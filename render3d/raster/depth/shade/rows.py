"""Reads and writes the rows in which shading keeps a value for each queued fragment."""

from render3d.jit.lanes import Lanes, load, store
from render3d.raster.depth.records.job import Job
from render3d.raster.depth.records.tile import STRIDE, Queue, Tile
from render3d.shading.lens import position_at
from render3d.shading.vectors import Vector

# Rows of Tile.main.
NEARNESS, NORMAL, COLOR, ALPHA = 0, STRIDE, 4 * STRIDE, 7 * STRIDE

# Rows of Tile.shading. A vector or a colour takes three.
VISIBILITY, SPECULAR_VISIBILITY = 0, 3 * STRIDE  # the unblocked shares of the environment's light
IRRADIANCE = 4 * STRIDE
# The rest are those of physical materials.
POSITION, TO_EYE, SMOOTH_NORMAL, TANGENT = (row * STRIDE for row in (7, 10, 13, 16))
METAL, DIELECTRIC = 19 * STRIDE, 22 * STRIDE  # reflectances head on
GRAZING = 25 * STRIDE  # the dielectric's reflectance at a grazing angle
METALLIC, ROUGHNESS, ANISOTROPY, BAKED_OCCLUSION = (row * STRIDE for row in range(26, 30))
VARIANCE = 30 * STRIDE  # of the normal within the pixel
REFLECTED, DIFFUSE = 31 * STRIDE, 34 * STRIDE
TRANSMITTED, BEHIND = 35 * STRIDE, 38 * STRIDE  # the share of the backdrop that shows, and its RGBA
BEHIND_ALPHA = BEHIND + 3 * STRIDE
BEHIND_EXCESS = 42 * STRIDE  # its light beyond white, if the frame collects that
SPARE = 45 * STRIDE  # to the end, for any stage's own use


def load_vector(rows: Lanes, at: int) -> Vector:
    return load(rows, at), load(rows, at + STRIDE), load(rows, at + 2 * STRIDE)


def store_vector(rows: Lanes, at: int, vector: Vector) -> None:
    store(rows, at, vector[0])
    store(rows, at + STRIDE, vector[1])
    store(rows, at + 2 * STRIDE, vector[2])


def fragment_position(job: Job, tile: Tile, queue: Queue, at: int) -> Vector:
    x, y = load(queue.x, at) + tile.left, load(queue.y, at) + tile.top
    return position_at(job.lens[0], x, y, load(tile.main, NEARNESS + at))
