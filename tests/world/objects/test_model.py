import base64
import json
import subprocess
import sys

import numpy as np
import pytest
from PIL import Image
from pytest import approx

from render3d.errors import AssetError
from render3d.world.loading import load_scene
from render3d.world.options import Options
from tests.world.helpers import materials, on_screen, origins, placed, problems_of, scene_of, vertices


@pytest.fixture
def glider(tmp_path):
    """A half-clear green triangle whose clip moves it 4 along X in 2 s, and a camera at z = 7."""
    numbers = np.array([0, 0, 0, 1, 0, 0, 0, 1, 0, 0, 2, 0, 0, 0, 4, 0, 0], "<f4").tobytes()
    floats = {"bufferView": 0, "componentType": 5126}
    paint = {"baseColorFactor": [0, 0.5, 0, 0.5], "metallicFactor": 0.25, "roughnessFactor": 0.5}
    slide = {"sampler": 0, "target": {"node": 0, "path": "translation"}}
    content = {
        "asset": {"version": "2.0"},
        "buffers": [
            {
                "byteLength": 68,
                "uri": "data:application/gltf-buffer;base64," + base64.b64encode(numbers).decode(),
            }
        ],
        "bufferViews": [{"buffer": 0, "byteLength": 68}],
        "accessors": [
            {**floats, "type": "VEC3", "count": 3},
            {**floats, "type": "SCALAR", "count": 2, "byteOffset": 36},
            {**floats, "type": "VEC3", "count": 2, "byteOffset": 44},
        ],
        "materials": [{"pbrMetallicRoughness": paint, "alphaMode": "BLEND"}],
        "meshes": [{"primitives": [{"attributes": {"POSITION": 0}, "material": 0}]}],
        "cameras": [{"name": "eye", "type": "perspective", "perspective": {"yfov": np.pi / 2, "znear": 0.5}}],
        "nodes": [{"mesh": 0}, {"camera": 0, "translation": [0, 0, 7]}],
        "scenes": [{"nodes": [0, 1]}],
        "animations": [{"name": "slide", "samplers": [{"input": 1, "output": 2}], "channels": [slide]}],
    }
    (tmp_path / "glider.gltf").write_text(json.dumps(content))
    return tmp_path / "glider.gltf"


@pytest.fixture
def spike(tmp_path):
    corners = "".join(f"vertex {corner}\n" for corner in ("0 0 0", "1 2 0", "0 0 5"))
    path = tmp_path / "spike ${x}.STL"
    path.write_text(f"solid s\nfacet normal 0 0 0\nouter loop\n{corners}endloop\nendfacet\nendsolid s\n")
    return path


def model(path, **keys):
    return {"type": "model", "file": str(path), **keys}


def test_stl_stands_on_z_unless_told_otherwise(spike):
    assert np.ptp(vertices(load_scene(spike).snapshot()), axis=0).tolist() == [1, 5, 2]
    assert np.ptp(vertices(load_scene(spike, Options(up="y")).snapshot()), axis=0).tolist() == [1, 2, 5]


def test_a_bare_model_loads_without_the_scene_readers(spike):
    code = (
        "import sys; from render3d.world.loading import load_scene; load_scene(sys.argv[1]).snapshot(); "
        "print(sorted({'pydantic', 'pydantic_core', 'yaml', 'numba', 'PIL'} & set(sys.modules)))"
    )
    assert subprocess.check_output([sys.executable, "-c", code, spike], text=True).strip() == "[]"


def test_overrides_reach_a_bare_model(spike):
    options = Options(overrides=("ground=true", "objects.0.material.color=red"))
    ground, body = load_scene(spike, options).snapshot().primitives
    assert ground.materials[0].shadow_catcher and body.color == approx(np.array([[1, 0, 0, 1]]))


def test_a_clip_left_unplayed_is_pointed_out(glider, caplog):
    caplog.set_level("INFO", "render3d")
    assert load_scene(glider, Options(overrides=("objects.0.animation=slide",))).frame_count == 60
    assert not caplog.messages
    load_scene(glider)
    assert "--animation plays a clip" in caplog.text


def test_a_bare_model_is_a_still_until_it_plays_or_turns(glider):
    assert not load_scene(glider).animated
    assert load_scene(glider, Options(animation="slide")).frame_count == 60
    assert load_scene(glider, Options(animation="0", turntable=3)).frame_count == 90
    with pytest.raises(AssetError, match="no animation 'walk'"):
        load_scene(glider, Options(animation="walk"))


def test_the_whole_clip_is_in_view(glider):
    scene = load_scene(glider, Options(animation="slide"))
    assert max(np.abs(on_screen(scene.snapshot(scene.time_of(n)))).max() for n in range(60)) == approx(0.9)


def test_a_clip_loops_in_each_copy(glider):
    copies = {"type": "group", "count": 2, "position": [0, {"expr": "i"}, 0]}
    scene = scene_of({**copies, "children": [model(glider, animation="slide")]}, duration=5, fps=2)
    assert origins(scene.snapshot(scene.time_of(7))) == approx(np.array([[3, 0, 0], [3, 1, 0]]))


def test_material_keys_replace_only_their_own(glider):
    snapshot = scene_of(model(glider), model(glider, material={"color": "red", "roughness": 1})).snapshot()
    colors = np.array([batch.color[row] for batch, row in placed(snapshot)])
    assert colors == approx(np.array([[0, 0.5, 0, 0.5], [1, 0, 0, 0.5]]), abs=5e-4)
    assert [(each.pbr.metallic, each.pbr.roughness) for each in materials(snapshot)] == [
        (0.25, 0.5),
        (0.25, 1),
    ]


def test_a_camera_of_the_file_moves_with_the_model(glider):
    camera = scene_of(model(glider, rotation=[0, 90, 0], scale=2), camera={"model": 0}).snapshot().camera
    assert camera.position == approx([14, 0, 0]) and camera.axes[2] == approx([-1, 0, 0])
    assert (camera.zoom, camera.near) == approx((360, 1))


def test_problems_with_models_are_located(glider, tmp_path):
    (tmp_path / "empty.obj").write_text("")
    clip, empty = problems_of(model(glider, animation=3), model(tmp_path / "empty.obj"))
    assert clip.startswith("objects[0].animation:") and empty.startswith("objects[1].file:")


def test_the_animation_option_passes_over_a_model_with_no_clips(glider, tmp_path):
    (tmp_path / "plinth.obj").write_text("v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n")
    models = [{"type": "model", "file": str(file)} for file in (glider, tmp_path / "plinth.obj")]
    scene = scene_of(*models, duration=2, options=Options(animation="slide"))
    assert (origins(scene.snapshot(scene.time_of(30))) - origins(scene.snapshot()))[:, 0] == approx([2, 0])


@pytest.mark.parametrize("key", ["texture", "normal_map"])
def test_an_image_needs_texture_coordinates(tmp_path, key):
    (tmp_path / "bare.obj").write_text("v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n")
    Image.new("RGB", (1, 1)).save(tmp_path / "map.png")
    (problem,) = problems_of(model(tmp_path / "bare.obj", material={key: str(tmp_path / "map.png")}))
    assert problem.startswith(f"objects[0].material.{key}:") and "no texture coordinates" in problem
