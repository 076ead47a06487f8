import numpy as np
import pytest

from render3d.geometry import shapes
from render3d.geometry.mesh import Mesh, MeshSet
from render3d.primitives import Discs, Instances
from render3d.shading.material import Material
from render3d.world.camera.support import SupportFunction


@pytest.mark.parametrize("seed", range(5))
def test_the_search_finds_the_outermost_vertex(seed):
    random = np.random.default_rng(seed)
    cloud = Mesh(random.normal(size=(20_000, 3)) * [1, 5, 0.01], np.array([[0, 1, 2]]))
    meshes = [shapes.box(), cloud, shapes.plane(), shapes.torus(0.3)]
    part, matrix = random.integers(0, 4, 12), random.normal(size=(12, 3, 4))
    directions = np.concatenate([random.normal(size=(30, 3)), np.eye(3)])
    batch = Instances(MeshSet.pack(meshes), [Material()], part, 0 * part, matrix, np.ones((12, 4)), part)
    points = np.concatenate(
        [meshes[p].positions @ m[:, :3].T + m[:, 3] for p, m in zip(part, matrix, strict=True)]
    )
    assert SupportFunction().evaluate([batch], directions) == pytest.approx(
        (points @ directions.T).max(axis=0)
    )


def test_discs_reach_as_far_as_their_rims():
    discs = Discs(np.array([[1.0, 0, 0], [-4, 0, 0]]), np.array([2, 0.5]), np.ones((2, 4)), np.arange(2))
    assert SupportFunction().evaluate([discs], np.array([[1.0, 0, 0], [-2, 0, 0]])).tolist() == [3, 9]
