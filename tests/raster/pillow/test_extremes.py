import numpy as np
import pytest

from render3d.geometry.mesh import Mesh
from render3d.image.texture import Texture, TextureMap
from render3d.shading.material import Edges, Material
from render3d.snapshot import Fog, Light


@pytest.mark.parametrize("seed", range(40))
def test_wild_white_geometry_on_white_stays_white(stage, seed):
    random = np.random.default_rng(seed)

    def wild(*shape):
        return random.normal(size=shape) * 10.0 ** random.choice([-30, -6, 0, 0, 0, 1, 6, 30], shape)

    stage.background[:] = 255
    if seed % 4:
        stage.look(random.normal(size=3), zoom=10 ** random.uniform(0, 4))
    stage.lights = [Light("ambient", np.ones(3)), Light("point", np.ones(3), wild(3))]
    stage.fog = Fog(np.ones(3), 0, 5)
    for wrap in ("repeat", "clamp", "mirror"):
        white = TextureMap(Texture(np.full((5, 300, 4), 255, np.uint8)), (wrap, wrap))
        material = Material(
            "smooth", white, random.choice(["affine", "perspective"]), edges=Edges((1,) * 4, 2)
        )
        stage.add(Mesh(wild(9, 3), random.integers(0, 9, (6, 3)), uvs=wild(9, 2)), material=material)
    stage.discs(wild(5, 3), abs(wild(1)[0]))
    stage.line(wild(5, 3), abs(wild(1)[0]), (1, 1, 1, 0.5))
    assert stage.draw().min() == 255


@pytest.mark.parametrize("unit", [1e-20, 1e20])
def test_a_world_of_any_size_looks_the_same(stage, unit):
    stage.lights = [Light("sun", np.ones(3), np.array([0, -0.6, -0.8]))]
    frames = []
    for size in (1, unit):
        stage.primitives.clear()
        stage.look(np.array([1.1, 1.3, 2.9]) * size)
        stage.add("box", material=Material("flat"), scale=size)
        stage.add("plane", (1, 0, 0, 1), Material("flat"), scale=90 * size, rotation=(-90, 0, 0))
        frames.append(stage.draw())
    assert (frames[0] == frames[1]).all()
