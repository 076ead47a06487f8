import math
from collections import Counter

import numpy as np
import pytest

from render3d.geometry import shapes

SOLIDS = {
    "box": (shapes.box(), 1),
    "sphere": (shapes.sphere(), 4 / 3 * math.pi),
    "cylinder": (shapes.cylinder(), math.pi),
    "cone": (shapes.cone(), math.pi / 3),
    "torus": (shapes.torus(0.25), 2 * math.pi**2 * 0.25**2),
}
COARSE = [
    make(segments)
    for segments in (3, 4, 7, 50)
    for make in (shapes.sphere, shapes.cylinder, shapes.cone, lambda n: shapes.torus(0.3, n))
]


@pytest.mark.parametrize("name", SOLIDS)
def test_solids_enclose_their_volume_with_fronts_outward(name):
    mesh, volume = SOLIDS[name]
    assert np.linalg.det(mesh.positions[mesh.faces]).sum() / 6 == pytest.approx(volume, rel=0.01)


@pytest.mark.parametrize("mesh", [mesh for mesh, _ in SOLIDS.values()] + COARSE)
def test_every_edge_meets_its_reverse_bit_for_bit(mesh):
    places = [row.tobytes() for row in mesh.positions]
    edges = Counter((places[f[i]], places[f[i - 1]]) for f in mesh.faces for i in range(3))
    assert all(count == 1 and edges[end, start] == 1 for (start, end), count in edges.items())


@pytest.mark.parametrize("mesh", [mesh for mesh, _ in SOLIDS.values()] + [shapes.plane()])
def test_normals_follow_the_faces_and_textures_are_not_mirrored(mesh):
    a, b, c = np.moveaxis(mesh.positions[mesh.faces], 1, 0)
    facing = np.cross(b - a, c - a)
    facing /= np.linalg.norm(facing, axis=1, keepdims=True)
    assert np.einsum("fi,fki->fk", facing, mesh.normals[mesh.faces]).min() > 0.98
    uvs = mesh.uvs[mesh.faces]
    # v runs down, so a counter-clockwise face is clockwise in UV.
    assert (np.linalg.det(uvs[:, 1:] - uvs[:, :1]) < 0).all()


def test_the_top_left_of_a_texture_is_at_the_top_left_of_a_plane():
    mesh = shapes.plane()
    assert mesh.positions[(mesh.uvs == 0).all(axis=1)].tolist() == [[-0.5, 0.5, 0]]
