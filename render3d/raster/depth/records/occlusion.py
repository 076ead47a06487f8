"""What the kernels of occlusion read."""

from collections.abc import Sequence

import numpy as np

from render3d.jit.lanes import LANES, Lanes
from render3d.jit.records import Record, inline, pointer, single

TEXEL = 1.35  # in voxels: nearly every texel that a surface covers then gets one of its points
CELLS = 4  # along a side of a silhouette's texel
MOST_DIRECTIONS = 192
GRID_BITS = 2  # visibility is found for one pixel in each square of this many bits a side


class HeightMap(Record):
    """The top of the voxels as seen from one direction: 1 to 255, or 0 where there are none."""

    transform: Lanes = inline(np.float32, 12)  # (3, 4), from voxels to a texel's column, row and height
    start: int
    width: int
    height: int
    threshold: float  # a voxel that is less solid is left out; over all directions, that gives its share


class OccluderMaps(Record):
    """The height maps of one set of occluders."""

    maps: Sequence[HeightMap] = pointer(HeightMap)
    heights: Lanes = pointer(np.uint8)
    from_view: Lanes = inline(np.float32, 9)  # turns and scales view space to voxels
    eye: Lanes = inline(np.float32, 3)  # in voxels
    strength: float


class LightDirection(Record):
    toward: Lanes = inline(np.float32, 3)  # in the world
    weight: Lanes = inline(np.float32, 3)  # its share of the light, in each channel
    brightness: float


class Ray(Record):
    """Eight probes' view in one direction."""

    cosine: Lanes = inline(np.float32, LANES)
    lobe: Lanes = inline(np.float32, LANES)  # its part in the light that they mirror
    clear: Lanes = inline(np.float32, LANES)  # the share that no set has blocked yet
    direction: int
    padding: Lanes = inline(np.int32, LANES - 1)


class Lookup(Record):
    """A Ray in the height map of one set."""

    x: Lanes = inline(np.float32, LANES)
    y: Lanes = inline(np.float32, LANES)
    texel: Lanes = inline(np.int32, LANES)  # the first of the four nearest; later, their four heights
    own: Lanes = inline(np.int32, LANES)  # the probes' heights
    ray: int
    start: int  # as in the HeightMap
    width: int
    padding: Lanes = inline(np.int32, LANES - 3)


class FloorGrid(Record):
    # (6, rows, columns): four visibilities, their steepness, and what smoothing took. Empty without a floor.
    visibility: Lanes = pointer(np.float32)
    rows: int
    columns: int  # whole lanes
    spacing: float  # in pixels
    nearness: Lanes = inline(np.float32, 3)  # of the floor: the factors of pixel x and y, and a constant
    normal: Lanes = inline(np.float32, 3)  # in view space


class FlatGrid(Record):
    planes: Lanes = pointer(np.float32)  # see flats.py; empty if nothing has large faces
    rows: int
    columns: int  # whole lanes


class Occlusion(Record):
    flats: FlatGrid = single(FlatGrid)
    floor: FloorGrid = single(FloorGrid)
    sets: Sequence[OccluderMaps] = pointer(OccluderMaps)
    silhouettes: Sequence[OccluderMaps] = pointer(OccluderMaps)  # the same sets, with coverage for heights
    directions: Sequence[LightDirection] = pointer(LightDirection)
    to_world: Lanes = inline(np.float32, 9)  # from the view's axes
