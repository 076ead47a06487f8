"""The records that Python hands to the kernels, and their working memory.

The frame is drawn a tile at a time, so that depths, face_ids and colours stay in the cache. A pixel's four
samples are adjacent, and two pixels make a *cell*: eight samples, one to a lane. Eight pixels in a row make a
*span*.
"""

from collections.abc import Sequence

import numpy as np

from render3d.jit.lanes import LANES, Lanes
from render3d.jit.records import Record, inline, pointer, single
from render3d.limits import MAX_SHADOW_LIGHTS
from render3d.pipeline.drawlist import Disc, FaceRun, Stroke
from render3d.raster.depth.occlusion.records import GRID_BITS, Occlusion
from render3d.raster.depth.shadows.records import ShadowMap
from render3d.shading.ibl.octahedral import EnvironmentMap
from render3d.shading.lens import Lens
from render3d.shading.lights import ViewLight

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

# Each tile has a bin for each of these.
FRONT_FACES, BACK_FACES, TRANSLUCENT, STROKES, DISCS, BINS_A_TILE = range(6)
REPEAT, MIRROR, CLAMP = range(3)
BLEND_ALPHA, MASK_ALPHA, IGNORE_ALPHA = range(3)

# A surface's values come in groups of eight, each linear across the screen:
MAIN = 0  # nearness, normal (3), colour (4)
FIRST_UV = 1  # one a UV set: weight, u, v, and the numerators of du/dx, dv/dx, du/dy, dv/dy
SLOPES = 3  # d(nearness)/dx and /dy, 1 for a front face or -1, tangent (4), and the scale of thickness
GROUP_SIZE = 3 * LANES  # values at the tile's corner, steps in x, steps in y

CLEAR = 4 * TILE_PIXELS  # where the front layer's last plane starts
BATCH = 80
SURFACES = TILE_SAMPLES
GROUP_STRIDE = (SURFACES + LANES) * GROUP_SIZE
QUEUES = 16
QUEUE_LENGTH = 128
STRIDE = QUEUE_LENGTH + 2 * LANES  # between the rows of an array with a column for each queued fragment
GRID_COLUMNS = (TILE_WIDTH >> GRID_BITS) + 1  # of the points at which occlusion is found
GRID_POINTS = GRID_COLUMNS * ((TILE_HEIGHT >> GRID_BITS) + 1)
PROBES = 176  # room for those, or for a queue's fragments, and for two lanes more


class PackedTexture(Record):
    """A mipmapped texture whose levels each have a border of one texel, filled in as it wraps."""

    used: bool
    form: int  # as in image/texels.py
    texels: Lanes = pointer(np.int32)
    level_starts: Lanes = inline(np.int32, 16)
    width: int
    height: int
    last_level: int
    wrap_u: int
    wrap_v: int
    nearest_enlarged: bool
    nearest_reduced: bool
    group: int  # that of its UV set
    transform: Lanes = inline(np.float32, 6)


class PackedLayers(Record):
    """A material's extensions. Fields are named for those of `shading/material.py`."""

    ior: float
    ior_spread: float  # from green to red and to blue
    specular_factor: float
    specular_color: Lanes = inline(np.float32, 3)
    glossiness: float  # -1 unless it takes the place of roughness
    clearcoat_factor: float
    clearcoat_roughness: float
    clearcoat_normal_scale: float
    sheen_color: Lanes = inline(np.float32, 3)
    sheen_roughness: float
    iridescence_factor: float
    iridescence_ior: float
    iridescence_thickness: Lanes = inline(np.float32, 2)
    anisotropy_strength: float
    anisotropy_cosine: float
    anisotropy_sine: float
    transmission_factor: float
    diffuse_transmission_factor: float
    diffuse_transmission_color: Lanes = inline(np.float32, 3)
    volume_thickness: float
    absorption: Lanes = inline(np.float32, 3)  # over a world unit
    specular_map: PackedTexture = single(PackedTexture)
    specular_color_map: PackedTexture = single(PackedTexture)
    clearcoat_map: PackedTexture = single(PackedTexture)
    clearcoat_roughness_map: PackedTexture = single(PackedTexture)
    clearcoat_normal_map: PackedTexture = single(PackedTexture)
    sheen_color_map: PackedTexture = single(PackedTexture)
    sheen_roughness_map: PackedTexture = single(PackedTexture)
    iridescence_map: PackedTexture = single(PackedTexture)
    iridescence_thickness_map: PackedTexture = single(PackedTexture)
    anisotropy_map: PackedTexture = single(PackedTexture)
    transmission_map: PackedTexture = single(PackedTexture)
    diffuse_transmission_map: PackedTexture = single(PackedTexture)
    diffuse_transmission_color_map: PackedTexture = single(PackedTexture)
    volume_thickness_map: PackedTexture = single(PackedTexture)


class PackedMaterial(Record):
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
    reflectance: float  # of the dielectric, head on
    grazing: float
    normal_scale: float
    occlusion_strength: float
    has_specular: bool
    has_clearcoat: bool
    has_sheen: bool
    has_iridescence: bool
    has_anisotropy: bool
    has_transmission: bool
    has_diffuse_transmission: bool
    refracts: bool
    has_slopes: bool  # its stages read the group of that name
    layers: Sequence[PackedLayers] = pointer(PackedLayers)  # one, if it has any of those
    color_map: PackedTexture = single(PackedTexture)
    emissive_map: PackedTexture = single(PackedTexture)
    metallic_roughness_map: PackedTexture = single(PackedTexture)
    normal_map: PackedTexture = single(PackedTexture)
    occlusion_map: PackedTexture = single(PackedTexture)


class Backdrop(Record):
    """What lies behind glass: premultiplied RGBA8, in levels that each halve the one before."""

    texels: Lanes = pointer(np.int32)
    level_starts: Lanes = inline(np.int32, 16)
    width: int
    height: int
    levels: int
    blur_levels: float  # the level that a roughness of 1 would read
    nearness: Lanes = pointer(np.int32)  # as the plane of that name; empty unless some glass refracts


class Probes(Record):
    """Points at which the environment's visibility is found. Arrays have rows of PROBES."""

    place: Lanes = inline(np.float32, 3 * PROBES)  # pixel x, pixel y, nearness
    normal: Lanes = inline(np.float32, 3 * PROBES)
    visibility: Lanes = inline(np.float32, 4 * PROBES)
    target: Lanes = inline(np.int32, PROBES)  # a point of the grid, or a fragment of the queue
    in_voxels: Lanes = inline(np.float32, 12 * LANES)  # the eight being tested and their bias, a set
    count: int
    stride: int  # between the directions that are used
    padding: Lanes = inline(np.int32, 14)  # to whole cache lines


class Pattern(Record):
    """Where four samples lie in a pixel."""

    grid_x: Lanes = inline(np.int32, LANES)  # for a cell, in steps of the sample grid
    grid_y: Lanes = inline(np.int32, LANES)
    centroid_x: Lanes = inline(np.float32, 16)  # of each subset of them, in pixels
    centroid_y: Lanes = inline(np.float32, 16)


class BinEntry(Record):
    """A face, stroke or disc that may touch a tile."""

    bin: int
    item: int
    run: int


class Waiting(Record):
    """Faces about to be binned."""

    face: Lanes = inline(np.int32, BATCH)
    run: Lanes = inline(np.int32, BATCH)
    front_kind: Lanes = inline(np.int32, BATCH)  # of bin, for each way that it may turn out to face
    back_kind: Lanes = inline(np.int32, BATCH)
    bin: Lanes = inline(np.int32, 2 * LANES)


class TriangleBatch(Record):
    """Faces set up for coverage. An *entry* is a bin_entry's place in the sorted bins."""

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


class Layer(Record):
    """Something translucent over a cell."""

    depth: Lanes = inline(np.int32, LANES)
    color: Lanes = inline(np.float32, LANES)  # premultiplied RGBA of each pixel, from 0 to 1
    rank: int = single(np.int64)
    mask: int
    below: int  # the layer that the cell got before this one, or -1


class Tile(Record):
    depth: Lanes = inline(np.int32, TILE_SAMPLES)
    stagger: Lanes = inline(
        np.int32, ROW_SAMPLES // 2
    )  # or a cell's depth and face_id share a set of the cache
    face_id: Lanes = inline(np.int32, TILE_SAMPLES)  # the entry of the nearest opaque face, or -1
    packed: Lanes = inline(np.int32, TILE_SAMPLES)  # premultiplied RGBA8
    # What translucent things do to each pixel: planes of premultiplied RGBA in levels, to be added to its
    # opaque colour, and the share of that colour that shows.
    front_layer: Lanes = inline(np.float32, 5 * TILE_PIXELS)
    totals: Lanes = inline(np.float32, 4 * TILE_PIXELS)  # over the patterns drawn so far
    # Planes of linear RGB beyond white: those of opaque fragments, then those of translucent ones.
    overexposure: Lanes = inline(np.float32, 6 * TILE_PIXELS)
    top_layer: Lanes = inline(np.int32, TILE_SAMPLES // LANES + 2 * LANES)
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
    shading: Lanes = inline(np.float32, 50 * STRIDE)
    grid: Lanes = inline(np.int32, 4 * PROBES)  # see occlusion/grid.py
    probes: Probes = single(Probes)
    unshadowed: Lanes = inline(np.float32, MAX_SHADOW_LIGHTS * STRIDE)
    square: Lanes = inline(np.float32, LANES * LANES)
    on_floor: Lanes = inline(np.int32, 4 * LANES)  # a mask for each eight queued fragments
    masks: Lanes = inline(np.int32, 4 * LANES)
    colors: Lanes = inline(np.int32, 2 * LANES)
    queues: Sequence[Queue] = inline(Queue, QUEUES)
    fragments: Fragments = single(Fragments)
    surfaces: Surfaces = single(Surfaces)
    mixed_spans: Lanes = inline(np.int32, TILE_PIXELS // LANES)  # those with several face_ids, by first pixel
    mixed_count: int
    plain: bool  # a pixel is the mean of its packed samples, so one wholly covered goes straight to the frame
    only_discs: bool  # so it has no samples: no depth, face_id or packed colour
    has_grid: bool
    anisotropic: bool  # the lobe being shaded
    blocks_measured: bool
    cells_walked: int  # since then
    layer_count: int
    queued_layers: int
    layered: bool  # the opaque faces are done, and shaded fragments go to layers
    left: int
    top: int
    width: int  # less than a whole tile at the frame's sides
    height: int
    first_bin: int
    pattern: int


class Stages(Record):
    """The addresses of kernels that other kernels call. Only those that a frame needs are ever compiled."""

    set_up_batch: int = single(np.int64)
    cover_opaque: int = single(np.int64)
    cover_translucent: int = single(np.int64)
    cover_strokes: int = single(np.int64)
    cover_discs: int = single(np.int64)
    blend_layers: int = single(np.int64)
    set_up_surfaces: int = single(np.int64)
    shade_queue: int = single(np.int64)
    sample_map: int = single(np.int64)
    gather_irradiance: int = single(np.int64)
    add_environment_irradiance: int = single(np.int64)
    catch_shadows: int = single(np.int64)
    sample_visibility: int = single(np.int64)
    fill_visibility_grid: int = single(np.int64)
    find_visibility: int = single(np.int64)
    shade_physical: int = single(np.int64)
    reflect_light: int = single(np.int64)
    read_specular: int = single(np.int64)
    read_tangent_space: int = single(np.int64)
    read_anisotropy: int = single(np.int64)
    apply_iridescence: int = single(np.int64)
    add_sheen: int = single(np.int64)
    add_clearcoat: int = single(np.int64)
    show_backdrop: int = single(np.int64)
    transmit: int = single(np.int64)
    transmit_diffusely: int = single(np.int64)
    sample_shadows: int = single(np.int64)
    collect_overexposure: int = single(np.int64)
    write_planes: int = single(np.int64)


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
    attributes: Lanes = pointer(np.float32)  # rows as long as `x`
    faces: Lanes = pointer(np.int32)
    runs: Sequence[FaceRun] = pointer(FaceRun)
    materials: Sequence[PackedMaterial] = pointer(PackedMaterial)
    strokes: Sequence[Stroke] = pointer(Stroke)
    discs: Sequence[Disc] = pointer(Disc)
    lens: Sequence[Lens] = pointer(Lens)
    lights: Sequence[ViewLight] = pointer(ViewLight)
    shadows: Sequence[ShadowMap] = pointer(ShadowMap)  # each light's in turn, finest first
    shadow_count: int
    shades_light: bool  # else it is a shadow map, for which only alpha counts
    environment: EnvironmentMap = single(EnvironmentMap)
    reflects_environment: bool
    lit_by_environment: bool
    occlusion: Occlusion = single(Occlusion)
    ggx_albedo: Lanes = pointer(np.int32)
    sheen_albedo: Lanes = pointer(np.int32)
    backdrop: Backdrop = single(Backdrop)
    only_new_glass: bool  # the frame is drawn already, but for the tiles that have such runs
    patterns: Sequence[Pattern] = pointer(Pattern)
    sample_margin: int  # subpixels along a pixel's sides that hold no sample
    hard_strokes: bool
    background: Lanes = pointer(np.int32)  # premultiplied
    background_step_x: int
    background_step_y: int
    straighten: bool  # divide colours by alpha
    pixels: Lanes = pointer(np.int32)
    # The frame's optional planes, with rows of whole tiles. Each is empty unless it is wanted.
    has_planes: bool
    nearness_plane: Lanes = pointer(np.int32)
    overexposure_plane: Lanes = pointer(np.float32)
    stages: Stages = single(Stages)
    bin_entries: Sequence[BinEntry] = pointer(BinEntry)
    entry_count: int = single(np.int64)  # goes on counting when `bin_entries` is full
    # For each entry: its face, stroke or disc; a face's run; an opaque face's surface and slopes of nearness.
    items: Lanes = pointer(np.int32)
    item_runs: Lanes = pointer(np.int32)
    entry_surfaces: Lanes = pointer(np.int32)
    slopes_x: Lanes = pointer(np.float32)
    slopes_y: Lanes = pointer(np.float32)
    bin_starts: Lanes = pointer(np.int32)
    layers: Sequence[Layer] = pointer(Layer)
    sort_keys: Lanes = pointer(np.int64)  # one for each layer or entry
    stack: Lanes = pointer(np.int32)  # two lanes for each layer
