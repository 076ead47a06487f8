"""The hierarchy, as the kernels read it."""

from collections.abc import Sequence

import numpy as np

from render3d.jit.lanes import LANES, Lanes
from render3d.jit.records import Record, inline, pointer

# Kinds of ray. An instance has a bit for each kind that can hit it.
TO_SOLID, TO_TRANSLUCENT, TO_CATCHER = 1, 2, 4  # from the camera, for each layer of the picture
SCATTERED = 8  # toward a light, or on from a rough surface
MIRRORED = 16  # on from a polished surface
FROM_CAMERA = TO_SOLID | TO_TRANSLUCENT | TO_CATCHER


class Node(Record):
    bounds: Lanes = inline(np.float32, 6 * LANES)  # of each child: low x, high x, low y and so on
    children: Lanes = inline(np.int32, LANES)  # a node, or the complement of a leaf
    rays: Lanes = inline(np.int32, LANES)  # the kinds that can hit something in each; 0 for no child


class Packet(Record):
    """The eight triangles of a leaf. If it has fewer, the last is repeated."""

    corners: Lanes = inline(np.float32, 9 * LANES)  # x, y and z of each corner
    faces: Lanes = inline(np.int32, LANES)


class Geometry(Record):
    """A mesh set. Each part is moved and scaled into the cube from -1 to 1, to fit float32."""

    nodes: Sequence[Node] = pointer(Node)
    packets: Sequence[Packet] = pointer(Packet)
    faces: Lanes = pointer(np.int32)  # counted from the part's first vertex
    # Eight values a vertex. The last two are empty in a mesh that has nothing for them.
    vertices: Lanes = pointer(np.float32)  # position, normal, UV
    extras: Lanes = pointer(np.float32)  # colour, tangent
    second_uvs: Lanes = pointer(np.float32)  # two values a vertex


class Instance(Record):
    # The columns of the matrix from the world to the part, each laid out for a ray's origin and direction.
    to_part: Lanes = inline(np.float32, 4 * LANES)
    placing: Lanes = inline(np.float32, 2 * LANES)  # the rows of the matrix to the world, then its colour
    geometry: int
    root: int
    first_vertex: int
    material: int
    culls: int  # the kinds of ray that pass its back faces
    opaque: bool  # it stops all the light that meets it
    planar: bool  # so a ray that leaves it cannot hit it again
    padding: Lanes = inline(np.int32, 9)  # to whole cache lines
