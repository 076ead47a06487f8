"""The Job: all that the kernels need to draw some rows of tiles."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from render3d.jit.lanes import LANES, Lanes
from render3d.jit.records import Record, inline, pointer, single
from render3d.pipeline.drawlist import Disc, FaceRun, Stroke, Triangles
from render3d.raster.depth.records.materials import PackedMaterial
from render3d.raster.depth.records.occlusion import Occlusion
from render3d.raster.depth.records.shadows import ShadowMap
from render3d.raster.depth.records.traced import TracedLayer
from render3d.shading.ibl.octahedral import EnvironmentMap
from render3d.shading.lens import Lens
from render3d.shading.lights import ViewLight


class Backdrop(Record):
    """What lies behind glass: premultiplied RGBA8, in levels that each halve the one before."""

    texels: Lanes = pointer(np.int32)
    level_starts: Lanes = inline(np.int32, 16)
    width: int
    height: int
    levels: int
    blur_levels: float  # the level that a roughness of 1 would read
    nearness: Lanes = pointer(np.int32)  # as the plane of that name; empty unless some glass refracts
    overexposure: Lanes = pointer(np.float32)  # as the plane of that name


class Pattern(Record):
    """Where four samples lie in a pixel."""

    grid_x: Lanes = inline(np.int32, LANES)  # for a cell, in steps of the sample grid
    grid_y: Lanes = inline(np.int32, LANES)
    centroid_x: Lanes = inline(np.float32, 16)  # of each subset of them, in pixels
    centroid_y: Lanes = inline(np.float32, 16)


class Layer(Record):
    """Something translucent over a cell."""

    depth: Lanes = inline(np.int32, LANES)
    color: Lanes = inline(np.float32, LANES)  # premultiplied RGBA of each pixel, from 0 to 1
    rank: int = single(np.int64)
    mask: int
    below: int  # the next in the cell's list, or -1


class Stages(Record):
    """The addresses of kernels that other kernels call. Only those that a frame needs are ever compiled."""

    set_up_batch: int = single(np.int64)
    cover_behind_glass: int = single(np.int64)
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
    read_traced_light: int = single(np.int64)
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
    traced: Sequence[TracedLayer] = pointer(TracedLayer)  # if there are any, they stand for all light
    ggx_albedo: Lanes = pointer(np.int32)
    sheen_albedo: Lanes = pointer(np.int32)
    backdrops: Sequence[Backdrop] = pointer(Backdrop)  # one for each pass with glass
    has_later_glass: bool
    only_new_glass: bool  # the frame is drawn already, but for the tiles that have such runs
    patterns: Sequence[Pattern] = pointer(Pattern)
    sample_margin: int  # subpixels along a pixel's sides that hold no sample
    hard_edges: bool  # with one sample, lines and cutouts are not antialiased either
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
    # The faces, strokes and discs that may touch each tile, before they are sorted, and room for lanes more.
    unsorted_bins: Lanes = pointer(np.int32)
    unsorted_items: Lanes = pointer(np.int32)
    unsorted_runs: Lanes = pointer(np.int32)
    entry_count: int = single(np.int64)  # goes on counting when those are full
    # For each entry: its face, stroke or disc; a face's run; an opaque face's surface and slopes of nearness.
    items: Lanes = pointer(np.int32)
    item_runs: Lanes = pointer(np.int32)
    entry_surfaces: Lanes = pointer(np.int32)
    slopes_x: Lanes = pointer(np.float32)
    slopes_y: Lanes = pointer(np.float32)
    bin_starts: Lanes = pointer(np.int32)
    layers: Sequence[Layer] = pointer(Layer)
    # Like a layer's colour, the light beyond white of each that is of a face. Only with `overexposure_plane`.
    layer_light: Lanes = pointer(np.float32)
    sort_keys: Lanes = pointer(np.int64)  # one for each layer or entry
    stack: Lanes = pointer(np.int32)  # two lanes for each layer


def geometry_fields(triangles: Triangles) -> dict[str, Any]:
    """Those of a Job."""
    x, y, nearness = triangles.points
    places = {"x": x, "y": y, "nearness": nearness}
    return places | {"attributes": triangles.attributes, "faces": triangles.faces, "runs": triangles.runs}
