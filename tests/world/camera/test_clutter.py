import logging

import numpy as np
import pytest
from pytest import approx

from render3d import load_scene
from render3d.geometry import shapes
from tests.models.writing import Gltf, png

BALL = shapes.sphere(16)
BALL_FACES = BALL.positions[BALL.faces].reshape(-1, 3)
FLOOR = np.array([[-19, -1, -19], [0, -1, 19], [19, -1, -19]])
CLOUD = np.random.default_rng(0).uniform(-1, 1, (500, 3))
FAR = np.array([[900, 0, 0], [900, 0.01, 0], [900, 0, 0.01]])


@pytest.fixture
def scene_with(tmp_path, caplog):
    """A scene of one model: a ball or a cloud, and perhaps another part."""
    caplog.set_level(logging.INFO, "render3d")

    def build(other=None, *, cloud=False, texel=None, color=(1, 1, 1, 1), style=None, **material):
        gltf, mode = Gltf(), 0 if cloud else 4
        gltf.add("nodes", mesh=gltf.mesh(CLOUD if cloud else BALL_FACES, mode=mode))
        if other is not None:
            pbr = {"baseColorFactor": color}
            if texel:
                pbr["baseColorTexture"] = {"index": gltf.texture(png([texel, [255, 255, 255, 0]]))}
            number = gltf.add("materials", pbrMetallicRoughness=pbr, **material)
            gltf.add("nodes", mesh=gltf.mesh(other, material=number, mode=mode))
        gltf.add("scenes", nodes=list(range(len(gltf["nodes"]))))
        (tmp_path / "m.glb").write_bytes(gltf.glb())
        node = {"type": "model", "file": str(tmp_path / "m.glb"), "material": style or {}}
        return load_scene({"objects": [node]}).snapshot()

    return build


@pytest.mark.parametrize(
    ("other", "keys", "notice"),
    [
        (FAR, {"cloud": True}, "3 stray points"),
        (FAR, {}, "3 stray points"),
        (FLOOR, {"color": (1, 1, 1, 0), "alphaMode": "BLEND"}, "1 invisible part"),
        (FLOOR, {"color": (1, 1, 1, 0), "alphaMode": "MASK"}, "1 invisible part"),
        (FLOOR, {"texel": [9, 9, 9, 0], "alphaMode": "BLEND"}, "1 invisible part"),
        (FLOOR, {"texel": [9, 9, 9, 200], "alphaMode": "BLEND"}, "1 baked shadow"),
        (FLOOR, {"name": "Ground_Shadow"}, "1 baked shadow"),
    ],
)
def test_clutter_is_drawn_and_counted_but_not_framed(scene_with, caplog, other, keys, notice):
    clean, cluttered = scene_with(cloud="cloud" in keys), scene_with(other, **keys)
    assert cluttered.camera.position == approx(clean.camera.position)
    assert caplog.messages == [f"m.glb: drawn, but left out of the framing: {notice}"]
    assert len(cluttered.primitives[0].order) == (503 if "cloud" in keys else 2)


@pytest.mark.parametrize(
    ("other", "keys"),
    [
        (FLOOR, {}),
        (FLOOR, {"texel": [200, 30, 30, 200], "alphaMode": "BLEND"}),  # a decal
        (FLOOR * [1, -1, 1], {"name": "shadow"}),  # not underneath
        (FLOOR, {"color": (1, 1, 1, 0), "alphaMode": "BLEND", "style": {"opacity": 1}}),
        ([[0, 0, 0], [0.001, 0, 0], [0, 20, 0]], {}),  # an aerial
        (CLOUD[:50] + 30, {"cloud": True}),  # a second object
    ],
)
def test_what_belongs_to_the_model_is_framed(scene_with, caplog, other, keys):
    clean, whole = scene_with(cloud="cloud" in keys), scene_with(other, **keys)
    assert np.linalg.norm(whole.camera.position) > 3 * np.linalg.norm(clean.camera.position)
    assert not caplog.messages
