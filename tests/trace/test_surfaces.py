"""The tracer reads a surface's textures, normals and shape as the rasterizer does."""

from pathlib import Path

import numpy as np
import pytest

import render3d
from tests.raster.drawing import save_image
from tests.trace.photos import MIRROR, draw, from_front, linear, scene, unlit

CORPUS = Path(__file__).parents[3] / "shared/corpus/gltf"
QUARTERS = np.kron(
    np.uint8([[[255, 0, 0], [0, 255, 0]], [[0, 0, 255], [255, 255, 255]]]), np.ones((16, 16, 1), np.uint8)
)
PLANE = {"type": "plane", "size": 2}


@pytest.mark.parametrize("scale", [[1, 1, 1], [-1, 1, 1], [1, -1, 1], [1, 1, -1], [3, 1, 0.1]], ids=str)
@pytest.mark.parametrize("turn", [0, 180])
def test_a_normal_map_leans_as_in_fast(tmp_path, scale, turn):
    normal_map = save_image(tmp_path / "leaning.png", [[[180, 165, 237]]])
    plane = PLANE | {
        "scale": scale,
        "rotation": [0, turn, 0],
        "material": {"color": "white", "normal_map": normal_map},
    }
    source = scene(
        plane, size=[8, 8], camera=from_front(1), lights=[{"type": "sun", "direction": [-2, -1, -2]}]
    )
    assert np.abs(draw(source) - draw(source, quality="fast")).max() <= 4


@pytest.mark.parametrize("scale", [[1, 1, 1], [-1, 1, 1], [2, 1, 0.4]], ids=str)
def test_a_stretched_or_mirrored_one_sided_ball_is_lit_as_in_fast(scale):
    ball = {"type": "sphere", "scale": scale, "material": {"color": "white", "double_sided": False}}
    source = scene(ball, camera=from_front(0.6), lights=[{"type": "sun", "direction": [-1, -1, -3]}])
    assert np.abs(draw(source) - draw(source, quality="fast")).max() <= 4


@pytest.mark.parametrize("keys", [{}, {"uv_scale": 2}, {"region": [16, 0, 16, 32]}], ids=str)
def test_a_mirror_shows_a_picture_the_other_way_round(tmp_path, keys):
    material = unlit("white", texture=save_image(tmp_path / "quarters.png", QUARTERS), **keys)
    picture = PLANE | {"position": [0, 0, 6], "rotation": [0, 180, 0], "material": material}
    mirrored = draw(scene(PLANE | {"material": MIRROR}, picture, camera=from_front(2), lights=[]))
    direct = draw(scene(PLANE | {"material": material}, camera=from_front(2)))
    assert np.abs(linear(mirrored[:, ::-1]) - linear(direct))[3::8, 3::8].max() < 0.03


def test_a_cut_out_casts_the_shadow_of_its_picture(tmp_path):
    holed = save_image(tmp_path / "holed.png", np.concatenate([0 * QUARTERS, QUARTERS[..., :1]], axis=2))
    stencil = PLANE | {"position": [0, 0, 6], "material": unlit("white", texture=holed)}
    wall = PLANE | {"material": {"color": "white"}}
    light = linear(
        draw(scene(wall, stencil, camera=from_front(2), lights=[{"type": "sun", "direction": [0, 0, -1]}]))
    )
    np.testing.assert_allclose(light[8::16, 8::16, 1], [[0, 1], [1, 0]], atol=0.01)


@pytest.mark.skipif(not CORPUS.exists(), reason="needs the corpus")
@pytest.mark.parametrize("name", ["RiggedSimple", "SimpleSkin", "SimpleMorph", "AnimatedMorphCube"])
def test_a_bending_model_is_traced_in_each_frames_shape(name):
    model = {"type": "model", "file": str(min((CORPUS / name).glob("*/*.gl*"))), "animation": 0}
    source = scene(model, duration=2, samples=16, lights=[{"type": "headlight"}])
    renderer = render3d.Renderer(source, jobs=1)
    for time in (0.1, 1):
        fast, photo = (renderer.render(time, quality=each).color.astype(int) for each in ("fast", "photo"))
        assert np.abs(photo - fast)[fast[..., 1] > 40].mean() < 4
