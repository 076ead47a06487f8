"""The records that Python hands to the kernels, and their working memory.

The frame is drawn a tile at a time, so that depths, owners and colours stay in the cache. A pixel's four
samples are adjacent, and two pixels make a *cell*: eight samples, one to a lane.
"""

from collections.abc import Sequence

import numpy as np

from render3d.pipeline.drawlist import MOST_SHADOWS, Disc, Run, Stroke
from render3d.pipeline.lighting import Lens, ViewLight
from render3d.pipeline.records import Record, inline, pointer, single
from render3d.raster.depth.lanes import LANES, Lanes

TILE_WIDTH, TILE_HEIGHT = 64, 32
TILE_PIXELS = TILE_WIDTH * TILE_HEIGHT
TILE_SAMPLES = 4 * TILE_PIXELS
ROW_SAMPLES = 4 * TILE_WIDTH
SUBPIXELS = 256  # vertices snap to this many steps a pixel
SAMPLE_GRID = 16  # samples lie on this many steps a pixel

# Nearness is compared by its float32 bits. Values this close are equal, and scene order decides.
DEPTH_TIE = 4

# Each tile has a bin for each of these.
OPAQUE, TRANSLUCENT, STROKES, DISCS, BINS_A_TILE = range(5)
REPEAT, MIRROR, CLAMP = range(3)
BLEND_ALPHA, MASK_ALPHA, IGNORE_ALPHA = range(3)

# A surface's values come in groups of eight, each linear across the screen:
MAIN = 0  # nearness, normal (3), colour (4)
FIRST_UV, SECOND_UV = 1, 2  # weight, u, v, and the numerators of du/dx, dv/dx, du/dy, dv/dy
SLOPES = 3  # d(nearness)/dx, d(nearness)/dy, and 1 for a front face or -1
GROUP_SIZE = 3 * LANES  # values at the tile's corner, steps in x, steps in y

SURFACES = 512
QUEUES = 8
QUEUE_LENGTH = 128
STRIDE = QUEUE_LENGTH + 2 * LANES  # between the rows of an array with a column for each queued fragment


class Map(Record):
    """A mipmapped texture whose levels each have a border of one texel, filled in as it wraps."""

    used: bool
    texels: Lanes = pointer(np.int32)
    level_starts: Lanes = inline(np.int32, 16)
    width: int
    height: int
    last_level: int
    wrap_u: int
    wrap_v: int
    nearest: bool
    weigh_by_alpha: bool
    group: int  # FIRST_UV or SECOND_UV
    transform: Lanes = inline(np.float32, 6)


class Paint(Record):
    """A material."""

    lit: bool
    flat: bool
    affine: bool
    additive: bool
    alpha_mode: int
    alpha_cutoff: float
    shadow_catcher: bool
    uv_sets: int
    glows: bool
    emissive: Lanes = inline(np.float32, 3)
    physical: bool
    metallic: float
    roughness: float
    normal_scale: float
    occlusion_strength: float
    color_map: Map = single(Map)
    emissive_map: Map = single(Map)
    metallic_roughness_map: Map = single(Map)
    normal_map: Map = single(Map)
    occlusion_map: Map = single(Map)


class ShadowMap(Record):
    nearness: Lanes = pointer(np.float32)
    size: int
    nearness_step: float
    transform: Lanes = inline(np.float32, 12)


class Pattern(Record):
    """Where four samples lie in a pixel."""

    grid_x: Lanes = inline(np.int32, LANES)  # for a cell, in steps of the sample grid
    grid_y: Lanes = inline(np.int32, LANES)
    centroid_x: Lanes = inline(np.float32, 16)  # of each subset of them, in pixels
    centroid_y: Lanes = inline(np.float32, 16)


class Mark(Record):
    """A face, stroke or disc that may touch a tile."""

    bin: int
    item: int
    run: int


class Entry(Record):
    """A mark in its bin."""

    item: int
    run: int
    slope_x: float  # of an opaque face's nearness
    slope_y: float


class Surface(Record):
    """A visible face, set up for shading."""

    planes: Lanes = inline(np.float32, 4 * GROUP_SIZE)
    entry: int
    material: int
    opacity: float
    small: bool  # too small to extrapolate to the centre of a pixel that it only partly covers


class Queue(Record):
    """Fragments of one material that wait to be shaded together. A fragment is a face's part of a pixel."""

    surface: Lanes = inline(np.int32, STRIDE)
    x: Lanes = inline(np.float32, STRIDE)  # from the tile's corner
    y: Lanes = inline(np.float32, STRIDE)
    target: Lanes = inline(
        np.int32, STRIDE
    )  # opaque: the pixel's first sample; translucent: 2 * layer + pixel
    mask: Lanes = inline(np.int32, STRIDE)
    count: int
    material: int
    padding: Lanes = inline(np.int32, 14)  # to whole cache lines


class Layer(Record):
    """Something translucent over a cell."""

    depth: Lanes = inline(np.int32, LANES)
    color: Lanes = inline(np.float32, LANES)  # premultiplied RGBA of each pixel, from 0 to 1
    mask: int
    order: int
    below: int  # the layer that the cell got before this one, or -1


class Tile(Record):
    depth: Lanes = inline(np.int32, TILE_SAMPLES)
    owner: Lanes = inline(np.int32, TILE_SAMPLES)  # the entry of the nearest opaque face, or -1
    packed: Lanes = inline(np.int32, TILE_SAMPLES)  # premultiplied RGBA8
    blended: Lanes = inline(
        np.float32, 4 * TILE_SAMPLES
    )  # from 0 to 255; a cell's four channels are adjacent
    totals: Lanes = inline(np.float32, 4 * TILE_PIXELS)  # over the patterns drawn so far
    top_layer: Lanes = inline(np.int32, TILE_SAMPLES // LANES)
    # Rows of STRIDE, for the queue being shaded.
    main: Lanes = inline(np.float32, LANES * STRIDE)
    extra: Lanes = inline(np.float32, LANES * STRIDE)
    slopes: Lanes = inline(np.float32, LANES * STRIDE)
    texel: Lanes = inline(np.float32, 4 * STRIDE)
    finish: Lanes = inline(np.float32, 3 * STRIDE)
    sunlit: Lanes = inline(np.float32, MOST_SHADOWS * STRIDE)
    square: Lanes = inline(np.float32, LANES * LANES)
    masks: Lanes = inline(np.int32, 4 * LANES)
    colors: Lanes = inline(np.int32, 2 * LANES)
    queues: Sequence[Queue] = inline(Queue, QUEUES)
    surfaces: Sequence[Surface] = inline(Surface, SURFACES)
    surface_of: Lanes = inline(np.int32, 2 * SURFACES)  # a guess, by the low bits of an entry
    surface_count: int
    layer_count: int
    layered: bool  # translucent things become layers, to be sorted; otherwise they come in order
    left: int
    top: int
    width: int  # less than a whole tile at the frame's sides
    height: int
    first_bin: int
    pattern: int


class Stages(Record):
    """The addresses of kernels that other kernels call. Only those that a frame needs are ever compiled."""

    cover_opaque: int = single(np.int64)
    cover_translucent: int = single(np.int64)
    cover_strokes: int = single(np.int64)
    cover_discs: int = single(np.int64)
    blend_layers: int = single(np.int64)
    set_up_surface: int = single(np.int64)
    shade_queue: int = single(np.int64)
    sample_map: int = single(np.int64)
    light_physically: int = single(np.int64)
    find_sunlight: int = single(np.int64)


class Job(Record):
    """Some rows of tiles of one frame."""

    width: int
    height: int
    columns: int
    first_row: int
    end_row: int
    next_tile: int  # drawing stops here when it runs out of layers, and goes on once there are more
    x: Lanes = pointer(np.float64)
    y: Lanes = pointer(np.float64)
    nearness: Lanes = pointer(np.float64)
    snapped: Lanes = pointer(np.int32)  # x and y of each vertex, in subpixels
    attributes: Lanes = pointer(np.float32)  # rows as long as `x`
    faces: Lanes = pointer(np.int32)
    runs: Sequence[Run] = pointer(Run)
    paints: Sequence[Paint] = pointer(Paint)
    strokes: Sequence[Stroke] = pointer(Stroke)
    discs: Sequence[Disc] = pointer(Disc)
    lens: Sequence[Lens] = pointer(Lens)
    lights: Sequence[ViewLight] = pointer(ViewLight)
    shadows: Sequence[ShadowMap] = pointer(ShadowMap)
    patterns: Sequence[Pattern] = pointer(Pattern)
    sample_margin: int  # subpixels along a pixel's sides that hold no sample
    hard_strokes: bool
    background: Lanes = pointer(np.int32)  # premultiplied
    background_step_x: int
    background_step_y: int
    straighten: bool  # divide colours by alpha
    pixels: Lanes = pointer(np.int32)
    stages: Stages = single(Stages)
    marks: Sequence[Mark] = pointer(Mark)
    mark_count: int = single(np.int64)  # goes on counting when `marks` is full
    entries: Sequence[Entry] = pointer(Entry)
    bin_starts: Lanes = pointer(np.int32)
    layers: Sequence[Layer] = pointer(Layer)
    sort_keys: Lanes = pointer(np.int64)  # one for each layer
    stack: Lanes = pointer(np.int32)  # two lanes for each layer
