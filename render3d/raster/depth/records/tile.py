"""The Tile: the working memory in which a frame is drawn, a part at a time, so that it stays in the cache.

A pixel's four samples are adjacent, and two pixels make a *cell*: eight samples, one to a lane. Eight pixels
in a row make a *span*.
"""

from collections.abc import Sequence

import numpy as np

from render3d.jit.lanes import LANES, Lanes
from render3d.jit.records import Record, inline, single
from render3d.limits import MAX_SHADOW_LIGHTS
from render3d.raster.depth.records.occlusion import GRID_BITS, MOST_DIRECTIONS, Lookup, Ray

TILE_WIDTH_BITS, TILE_HEIGHT_BITS = 6, 5
TILE_WIDTH, TILE_HEIGHT = 1 << TILE_WIDTH_BITS, 1 << TILE_HEIGHT_BITS
TILE_PIXELS = TILE_WIDTH * TILE_HEIGHT
TILE_SAMPLES = 4 * TILE_PIXELS
ROW_SAMPLES = 4 * TILE_WIDTH
BLOCK_BITS = 2  # occlusion is tested on square blocks of pixels
BLOCKS_A_ROW = TILE_WIDTH >> BLOCK_BITS
SUBPIXEL_BITS = 8
SUBPIXELS = 1 << SUBPIXEL_BITS  # vertices snap to this many steps a pixel
SAMPLE_GRID = 16  # samples lie on this many steps a pixel

# Nearness is compared by its float32 bits. Values this close are equal, and scene order decides.
DEPTH_TIE = 4
NEAREST_DEPTH = 0x7F800000  # the bits of infinity

# Each tile has a bin for each of these.
FRONT_FACES, BACK_FACES, TRANSLUCENT, STROKES, DISCS, BINS_A_TILE = range(6)

# A surface's values come in groups of eight, each linear across the screen:
MAIN = 0  # nearness, normal (3), colour (4)
FIRST_UV = 1  # one a UV set: weight, u, v, and the numerators of du/dx, dv/dx, du/dy, dv/dy
SLOPES = 3  # d(nearness)/dx and /dy, 1 for a front face or -1, tangent (4), and the scale of thickness
GROUP_SIZE = 3 * LANES  # values at the tile's corner, steps in x, steps in y

FRONT_STRIDE = TILE_PIXELS + 2 * LANES  # between the front layer's planes, so that they share no cache set
CLEAR = 4 * FRONT_STRIDE  # where the front layer's last plane starts
BATCH = 80
SURFACES = TILE_SAMPLES
GROUP_STRIDE = (SURFACES + LANES) * GROUP_SIZE
QUEUES = 16
QUEUE_LENGTH = 128
STRIDE = QUEUE_LENGTH + 2 * LANES  # between the rows of an array with a column for each queued fragment
GRID_COLUMNS = (TILE_WIDTH >> GRID_BITS) + 1  # of the points at which occlusion is found
GRID_POINTS = GRID_COLUMNS * ((TILE_HEIGHT >> GRID_BITS) + 1)
PROBES = 176  # room for those, or for a queue's fragments, and for two lanes more


class Probes(Record):
    """Points at which the environment's visibility is found. Arrays have rows of PROBES."""

    place: Lanes = inline(np.float32, 3 * PROBES)  # pixel x, pixel y, nearness
    normal: Lanes = inline(np.float32, 3 * PROBES)
    visibility: Lanes = inline(np.float32, 4 * PROBES)
    target: Lanes = inline(np.int32, PROBES)  # a point of the grid, or a fragment of the queue
    # For the eight being tested.
    rays: Sequence[Ray] = inline(Ray, MOST_DIRECTIONS)
    lookups: Sequence[Lookup] = inline(Lookup, MOST_DIRECTIONS)
    blocked: Lanes = inline(np.int32, MOST_DIRECTIONS)  # among the lookups
    count: int
    on_floor: bool  # if so, they read silhouettes
    stride: int  # between the directions that are used
    padding: Lanes = inline(np.int32, 13)  # to whole cache lines


class Waiting(Record):
    """A queue of faces that are about to be binned."""

    face: Lanes = inline(np.int32, BATCH)
    run: Lanes = inline(np.int32, BATCH)
    front_kind: Lanes = inline(np.int32, BATCH)  # of bin, for each way that it may turn out to face
    back_kind: Lanes = inline(np.int32, BATCH)


class TriangleBatch(Record):
    """Faces set up for coverage. An *entry* is a face's index in the sorted bins, and serves as its id."""

    entry: Lanes = inline(np.int32, BATCH)
    # The box of pixels, from the tile's corner. It starts at a whole cell.
    left: Lanes = inline(np.int32, BATCH)
    top: Lanes = inline(np.int32, BATCH)
    width: Lanes = inline(np.int32, BATCH)
    height: Lanes = inline(np.int32, BATCH)
    # A row for each edge: its function at the box's corner, in sixteenths beyond `whole`, and steps a pixel.
    whole: Lanes = inline(np.int32, 3 * BATCH)
    fraction: Lanes = inline(np.int32, 3 * BATCH)
    step_x: Lanes = inline(np.int32, 3 * BATCH)
    step_y: Lanes = inline(np.int32, 3 * BATCH)
    nearness: Lanes = inline(np.float64, BATCH)  # at the box's corner
    slope_x: Lanes = inline(np.float64, BATCH)
    slope_y: Lanes = inline(np.float64, BATCH)
    farthest: Lanes = inline(np.float32, BATCH)
    nearest: Lanes = inline(np.float32, BATCH)
    count: int  # at most BATCH - LANES
    padding: Lanes = inline(np.int32, 15)  # to whole cache lines


class Surfaces(Record):
    """Visible faces, set up for shading. At worst, each sample of a tile shows another."""

    entry: Lanes = inline(np.int32, SURFACES + 2 * LANES)
    # Twice the material, plus 1 if the face is too small to extrapolate to the centre of a pixel that it only
    # partly covers.
    traits: Lanes = inline(np.int32, SURFACES + 2 * LANES)
    opacity: Lanes = inline(np.float32, SURFACES + 2 * LANES)
    dither: Lanes = inline(np.float32, SURFACES + 2 * LANES)  # 1 once a span of it has been dithered
    normal_variance: Lanes = inline(
        np.float32, SURFACES + 2 * LANES
    )  # within a pixel; only if it is physical
    planes: Lanes = inline(np.float32, 4 * GROUP_STRIDE)
    # Rows for the eight faces being set up.
    corners: Lanes = inline(np.int32, 3 * LANES)
    normal: Lanes = inline(np.float32, 3 * LANES)
    weights: Lanes = inline(np.float64, 6 * LANES)  # of the second and third corners, as planes
    slopes: Lanes = inline(np.float32, 3 * LANES)  # as in the group of that name
    count: int
    padding: Lanes = inline(np.int32, 7)  # to whole cache lines


class Fragments(Record):
    """What waits to be queued, and where in the tile it lies."""

    face_id: Lanes = inline(np.int32, TILE_SAMPLES + 2 * LANES)  # opaque: an entry; translucent: a surface
    place: Lanes = inline(np.int32, TILE_SAMPLES + 2 * LANES)


class Queue(Record):
    """Fragments of one material that wait to be shaded together. A fragment is a face's part of a pixel."""

    surface: Lanes = inline(np.int32, STRIDE)
    x: Lanes = inline(np.float32, STRIDE)  # from the tile's corner
    y: Lanes = inline(np.float32, STRIDE)
    target: Lanes = inline(np.int32, STRIDE)  # opaque: the pixel's first sample; translucent: the layer
    mask: Lanes = inline(np.int32, STRIDE)
    count: int
    material: int
    whole: bool  # wholly covered spans, each with one target and no masks
    padding: Lanes = inline(np.int32, 13)  # to whole cache lines


class Tile(Record):
    depth: Lanes = inline(np.int32, TILE_SAMPLES)
    stagger: Lanes = inline(
        np.int32, ROW_SAMPLES // 2
    )  # or a cell's depth and face id share a set of the cache
    face_id: Lanes = inline(np.int32, TILE_SAMPLES)  # the entry of the nearest opaque face, or -1
    packed: Lanes = inline(np.int32, TILE_SAMPLES)  # premultiplied RGBA8
    # What translucent things do to each pixel: planes of premultiplied RGB in levels, to be added to its
    # opaque colour; the alpha that its blended layers lack; and the share of that colour that shows.
    front_layer: Lanes = inline(np.float32, 5 * FRONT_STRIDE)
    totals: Lanes = inline(np.float32, 4 * TILE_PIXELS)  # over the patterns drawn so far
    overexposure: Lanes = inline(np.float32, 3 * TILE_PIXELS)  # planes of opaque faces' light beyond white
    top_layer: Lanes = inline(np.int32, TILE_SAMPLES // LANES + 2 * LANES)
    bottom_layer: Lanes = inline(np.int32, TILE_SAMPLES // LANES)
    # Of a sample's layers since its depth last moved: what they let through, and the farthest.
    transmittance: Lanes = inline(np.float32, TILE_SAMPLES)
    farthest_layer: Lanes = inline(np.int32, TILE_SAMPLES)
    # Rows of STRIDE, for the queue being shaded.
    main: Lanes = inline(np.float32, LANES * STRIDE)
    extra: Lanes = inline(np.float32, LANES * STRIDE)
    waiting: Waiting = single(Waiting)
    batch: TriangleBatch = single(TriangleBatch)
    block_depth: Lanes = inline(np.int32, (TILE_PIXELS >> 2 * BLOCK_BITS) + 2 * LANES)
    row_starts: Lanes = inline(np.int32, TILE_HEIGHT)
    row_ends: Lanes = inline(np.int32, TILE_HEIGHT)
    nearest: Lanes = inline(np.int32, TILE_PIXELS)
    farthest: Lanes = inline(np.int32, TILE_PIXELS)
    slopes: Lanes = inline(np.float32, LANES * STRIDE)
    texel: Lanes = inline(np.float32, 4 * STRIDE)
    footprints: Lanes = inline(np.float32, 7 * STRIDE)
    taps: Lanes = inline(np.int32, 3 * STRIDE)
    tap_weights: Lanes = inline(np.float32, 4 * STRIDE)
    shading: Lanes = inline(np.float32, 53 * STRIDE)
    grid: Lanes = inline(np.int32, 4 * PROBES)  # see occlusion/grid.py
    probes: Probes = single(Probes)
    unshadowed: Lanes = inline(np.float32, MAX_SHADOW_LIGHTS * STRIDE)
    square: Lanes = inline(np.float32, LANES * LANES)
    on_floor: Lanes = inline(np.int32, 4 * LANES)  # a mask for each eight queued fragments
    masks: Lanes = inline(np.int32, 4 * LANES)
    colors: Lanes = inline(np.int32, 2 * LANES)
    glass_depth: Lanes = inline(np.int32, TILE_SAMPLES)
    queues: Sequence[Queue] = inline(Queue, QUEUES)
    fragments: Fragments = single(Fragments)
    surfaces: Surfaces = single(Surfaces)
    mixed_spans: Lanes = inline(np.int32, TILE_PIXELS // LANES)  # those with several faces, by first pixel
    mixed_count: int
    plain: bool  # a pixel is the mean of its packed samples, so one wholly covered goes straight to the frame
    only_discs: bool  # so it has no samples: no depth, face id or packed colour
    peeled: bool  # it is the backdrop of glass, and has nothing in front of `glass_depth`
    finding_glass: bool
    has_grid: bool
    anisotropic: bool  # the lobe being shaded
    blocks_measured: bool
    cells_walked: int  # since the blocks' farthest depths were measured
    layer_count: int
    queued_layers: int
    layers_hide: bool  # see composite/hiding.py
    layered: bool  # the opaque faces are done, and shaded fragments go to layers
    left: int
    top: int
    width: int  # less than a whole tile at the frame's sides
    height: int
    first_bin: int
    pattern: int
