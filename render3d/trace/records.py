"""The Trace, which is all that the kernels know of a frame, and the Work of one thread."""

from collections.abc import Sequence

import numpy as np

from render3d.jit.lanes import LANES, Lanes
from render3d.jit.records import Record, inline, pointer, single
from render3d.raster.depth.records.job import Job
from render3d.raster.depth.records.tile import STRIDE, Tile
from render3d.shading.lens import Lens
from render3d.shading.lights import ViewLight
from render3d.trace.bvh.building import DEEPEST
from render3d.trace.bvh.records import Geometry, Instance, Node

TILE_BITS, BLOCK_BITS = 5, 2  # a thread takes a square tile; the pixels of a block get equally many paths
WAVE = 1024  # paths under way at once, so that they stay in the cache
PATH_SIZE = 4 * LANES  # see paths/rows.py
LIGHT_GROUPS = 4  # shadow rays toward punctual lights from what the camera sees
SAMPLE_SIZE = 6 * LANES  # see film/layout.py
ROWS = 153


class Sky(Record):
    """A panorama, for lookups and for sampling."""

    texels: Lanes = pointer(np.int32)  # RGB9E5, with a border of one texel
    samples: Lanes = pointer(np.float32)  # see lights/sky.py; empty if it is only mirrored
    axes: Lanes = inline(np.float32, 9)
    color: Lanes = inline(np.float32, 3)
    inverse_totals: Lanes = inline(np.float32, LANES)  # of each table's density
    height: int


class Stages(Record):
    """The addresses of kernels that other kernels call."""

    follow_paths: int = single(np.int64)
    find_hits: int = single(np.int64)
    read_surfaces: int = single(np.int64)
    meet_surfaces: int = single(np.int64)
    add_fog: int = single(np.int64)
    read_lobes: int = single(np.int64)
    read_layers: int = single(np.int64)
    evaluate_lobes: int = single(np.int64)
    cast_shadow_rays: int = single(np.int64)
    sample_sky: int = single(np.int64)
    sample_punctual_lights: int = single(np.int64)
    sample_glow: int = single(np.int64)
    scatter: int = single(np.int64)
    escape: int = single(np.int64)
    dim_shadow_rays: int = single(np.int64)


class Trace(Record):
    """One layer of a band of one frame, in the space of `bvh/instances.py`."""

    nodes: Sequence[Node] = pointer(Node)
    instances: Sequence[Instance] = pointer(Instance)
    geometries: Sequence[Geometry] = pointer(Geometry)
    shading: Sequence[Job] = pointer(Job)  # one, with what the rasterizer's stages need to read materials
    stages: Stages = single(Stages)

    lens: Lens = single(Lens)
    eye: Lanes = inline(np.float32, 3)
    axes: Lanes = inline(np.float32, 9)  # right, down and forward
    near: float
    jitter: float  # 0 puts every path at its pixel's centre
    width: int
    height: int
    background: Lanes = pointer(np.int32)  # premultiplied
    background_step_x: int
    background_step_y: int

    sky: Sky = single(Sky)
    ambient: Lanes = inline(np.float32, 3)
    lights: Sequence[ViewLight] = pointer(ViewLight)  # but for ambient ones
    clearances: Lanes = pointer(np.float32)  # around each light, within which nothing blocks it
    glow_samples: Lanes = pointer(np.float32)  # see lights/glow.py
    glow_power: float
    brightest: float  # times white: the most that a path adds at once
    caught: Lanes = pointer(np.float32)  # for each pixel, the share of light that the shadow catcher lacks

    layer: int  # the kind of ray that leaves the camera
    skips_first: bool  # the layer is the second translucent surface, not the first
    top: int  # the band's first row
    end_row: int
    seed: int
    counts: Lanes = pointer(np.int32)  # for each block, 1 plus the base-2 logarithm of its paths, or 0
    film: Lanes = pointer(np.float32)
    pixel_size: int  # of the film: the first values of a sample


class Wave(Record):
    paths: Lanes = inline(np.float32, ((LIGHT_GROUPS + 2) * WAVE + LANES) * PATH_SIZE)
    count: int
    shadows: bool
    padding: Lanes = inline(np.int32, 14)  # to whole cache lines


class Square(Record):
    """Eight values of each of eight paths, on their way between records and rows."""

    values: Lanes = inline(np.float32, LANES * LANES)


class Work(Record):
    waves: Sequence[Wave] = inline(Wave, 4)  # paths and their successors; shadow rays and theirs
    samples: Lanes = inline(np.float32, WAVE * SAMPLE_SIZE)  # what each path of a wave has found
    pixel_x: Lanes = inline(np.int32, WAVE)
    pixel_y: Lanes = inline(np.int32, WAVE)
    first_lengths: Lanes = inline(np.float32, WAVE)  # in fog: from the eye to each path's first surface
    lengths: Lanes = inline(np.float32, WAVE)  # and on to its last
    rows: Lanes = inline(np.float32, ROWS * STRIDE)  # for the batch being shaded
    squares: Sequence[Square] = inline(Square, 6)
    columns: Lanes = inline(np.float32, 6 * LANES * LANES)
    stack: Lanes = inline(np.int64, 2 * LANES * DEEPEST)
    distances: Lanes = inline(np.int32, LANES)
    hit: Lanes = inline(np.float32, LANES)
    batch: Lanes = inline(np.int32, STRIDE)  # the places of its paths in their wave
    links: Lanes = inline(np.int32, (LIGHT_GROUPS + 2) * WAVE)  # to the next path that hit the same material
    materials: Lanes = inline(np.int32, (LIGHT_GROUPS + 2) * WAVE)  # those that were hit
    tile: Tile = single(Tile)  # in whose first queue the rasterizer's stages read a batch's material
    heads: Lanes = pointer(np.int32)  # for each material, and then for misses: the first path, or -1
    target: int  # the wave that takes the successors of the batch
    seed: int
    lobes: int  # how many specular ones the batch has
    round_lights: bool  # the lobes are being evaluated for punctual lights
