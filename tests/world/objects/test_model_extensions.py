"""glTF's variants, visibility, pointers and lights in a scene, and what is said of the rest."""

import json
import math
from dataclasses import replace

import numpy as np
import pytest
from click.testing import CliRunner

import render3d
from render3d.cli.info import info
from render3d.errors import Render3dError
from render3d.numeric.scratch import Scratch
from render3d.pipeline.build import build_draw_list
from render3d.raster.depth.draw import rasterize
from tests.models.writing import Gltf, corners, png
from tests.raster.drawing import assert_near, decode, draw

RED, BLUE = [1, 0, 0, 1], [0, 0, 1, 1]
BASE_COLOR = "/materials/0/pbrMetallicRoughness/baseColorFactor"
QUARTER_TURN_ABOUT_Y = [0, math.sqrt(0.5), 0, math.sqrt(0.5)]


@pytest.fixture
def gltf():
    """One node with one red triangle."""
    document = Gltf()
    material = document.add("materials", pbrMetallicRoughness={"baseColorFactor": RED})
    document.add("nodes", mesh=document.mesh(material=material))
    return document


@pytest.fixture
def model(gltf, tmp_path):
    def node(**keys):
        (tmp_path / "a.glb").write_bytes(gltf.glb())
        return {"type": "model", "file": str(tmp_path / "a.glb"), **keys}

    return node


def snapshot(*objects, time=0.0, options=None, **keys):
    return render3d.load_scene({"duration": 2, "objects": objects, **keys}, **options or {}).snapshot(time)


def copies(count, child, **keys):
    return {"type": "group", "count": count, "children": [child], **keys}


def colors(snapshot):
    return np.concatenate([batch.color for batch in snapshot.primitives]).round(3).tolist()


def materials(snapshot):
    return [batch.materials[number] for batch in snapshot.primitives for number in batch.material]


def ramp(pointer, start, end):
    return None, pointer, "LINEAR", [0, 2], [start, end]


def visibility(visible):
    return {"KHR_node_visibility": {"visible": visible}}


def add_light(gltf, light, **node):
    lights = gltf.setdefault("extensions", {"KHR_lights_punctual": {"lights": []}})["KHR_lights_punctual"]
    lights["lights"].append(light)
    return gltf.add("nodes", extensions={"KHR_lights_punctual": {"light": len(lights["lights"]) - 1}}, **node)


def own_lights(snapshot):
    return [light for light in snapshot.lights if light.inverse_square]


def add_variants(gltf):
    gltf["extensions"] = {"KHR_materials_variants": {"variants": [{"name": "Ruby"}, {"name": "Navy"}]}}
    navy = gltf.add("materials", pbrMetallicRoughness={"baseColorFactor": BLUE})
    mappings = {"mappings": [{"material": navy, "variants": [1]}]}
    gltf["meshes"][0]["primitives"][0]["extensions"] = {"KHR_materials_variants": mappings}


def test_each_object_shows_its_variant_unless_the_option_names_one(gltf, model):
    add_variants(gltf)
    objects = model(), model(variant="Navy"), model(variant="Ruby"), model(variant=1)
    assert colors(snapshot(*objects)) == [RED, BLUE, RED, BLUE]
    assert colors(snapshot(*objects, options={"variant": "Navy"})) == [BLUE] * 4
    assert colors(render3d.load_scene(model()["file"], variant="Navy").snapshot()) == [BLUE]


def test_a_variant_is_found_in_any_letter_case(gltf, model):
    add_variants(gltf)
    assert colors(snapshot(model(variant="navy"))) == [BLUE]


def test_an_unknown_variant_is_an_error_that_lists_the_names(gltf, model):
    with pytest.raises(Render3dError, match="no variant 'Teal'; it has none"):
        render3d.load_scene(model()["file"], variant="Teal")
    add_variants(gltf)
    with pytest.raises(Render3dError, match=r"variant: .*no variant 'Teal'; it has 0 'Ruby', 1 'Navy'"):
        snapshot(model(variant="Teal"))


def test_a_hidden_node_hides_its_descendants_and_their_lights_from_picture_and_framing(gltf, model):
    alone = render3d.render_frame({"size": [32, 32], "objects": [model()]})
    child = gltf.add("nodes", mesh=0, translation=[9, 0, 0], extensions=visibility(True))
    middle = gltf.add("nodes", children=[child, add_light(gltf, {"type": "point"})])
    gltf.add("nodes", children=[middle], extensions=visibility(False))
    assert np.array_equal(render3d.render_frame({"size": [32, 32], "objects": [model()]}), alone)
    assert not own_lights(snapshot(model()))
    gltf["nodes"][0]["extensions"] = visibility(False)
    with pytest.raises(Render3dError, match="every node that has a mesh is hidden"):
        snapshot(model())


def test_a_clip_shows_and_hides_nodes(gltf, model):
    blue = gltf.add("materials", pbrMetallicRoughness={"baseColorFactor": BLUE})
    gltf.add("nodes", mesh=gltf.mesh(material=blue), extensions=visibility(False))
    gltf["nodes"][0]["extensions"] = visibility(True)
    pointer, times = "/nodes/{}/extensions/KHR_node_visibility/visible", [0, 0.5, 1, 2]
    gltf.animate(
        (None, pointer.format(0), "STEP", times, [1, 0, 0, 0]),
        (None, pointer.format(1), "STEP", times, [0, 0, 1, 1]),
    )
    assert colors(snapshot(model())) == colors(snapshot(model(animation=0))) == [RED]
    assert not snapshot(model(animation=0), time=0.7).primitives
    assert colors(snapshot(copies(2, model(animation=0)), time=1)) == [BLUE] * 2


@pytest.mark.parametrize("weights", ["weights", "weights/0"])
def test_pointers_move_and_morph_nodes(gltf, model, weights):
    gltf["meshes"][0]["primitives"][0]["targets"] = [{"POSITION": gltf.accessor([[0, 4, 0]] * 3)}]
    gltf.animate(ramp("/nodes/0/translation", [0, 0, 0], [8, 0, 0]), ramp(f"/nodes/0/{weights}", 0, 1))
    assert_near(corners(snapshot(model(animation=0), time=0.5).primitives)[0, 0], [2, 1, 0], 1e-6)


def test_a_pointer_colours_only_its_own_material_and_yields_to_the_scene(gltf, model):
    gltf["materials"][0]["alphaMode"] = "BLEND"
    gltf.add("nodes", mesh=gltf.mesh(material=gltf.add("materials", **gltf["materials"][0])))
    gltf.animate(
        ramp(BASE_COLOR, RED, [0, 0, 1, 0]), ramp("/materials/0/pbrMetallicRoughness/roughnessFactor", 1, 0)
    )
    restyled = model(animation=0, material={"color": "lime", "roughness": 1})
    drawn = snapshot(model(animation=0), restyled, time=0.5)
    assert colors(drawn) == [[0.75, 0, 0.25, 0.75], RED, [0, 1, 0, 0.75], [0, 1, 0, 1]]
    assert [each.pbr.roughness for each in materials(drawn)] == [0.75, 1, 1, 1]


def test_a_pointer_turns_on_a_layer_and_slides_its_map(gltf, model):
    placed = {"index": gltf.texture(png([7])), "texCoord": 1, "extensions": {"KHR_texture_transform": {}}}
    gltf["materials"][0]["extensions"] = {"KHR_materials_clearcoat": {"clearcoatTexture": placed}}
    coat = "/materials/0/extensions/KHR_materials_clearcoat"
    slide = ramp(f"{coat}/clearcoatTexture/extensions/KHR_texture_transform/offset", [0, 0], [1, 2])
    gltf.animate(ramp(f"{coat}/clearcoatFactor", 0, 1), slide)
    assert materials(snapshot(model(animation=0)))[0].pbr.clearcoat is None
    drawn = snapshot(model(animation=0), time=1)
    clearcoat = materials(drawn)[0].pbr.clearcoat
    assert (clearcoat.factor, clearcoat.map.transform) == (0.5, (1, 0, 0.5, 0, 1, 1))
    assert len(drawn.primitives[0].meshes.uvs) == 4


def test_a_pointer_of_the_wrong_width_is_refused_on_loading(gltf, model):
    gltf.animate(ramp(BASE_COLOR, 0, 1))
    with pytest.raises(Render3dError, match="baseColorFactor: expected a list"):
        snapshot(model())


def test_pointers_zoom_a_camera_and_dim_a_light(gltf, model):
    gltf.add("nodes", camera=gltf.add("cameras", type="perspective", perspective={"yfov": 1}))
    add_light(gltf, {"type": "point"}, translation=[0, 0, 9])
    dimming = ramp("/extensions/KHR_lights_punctual/lights/0/intensity", 4 * math.pi, 0)
    gltf.animate(ramp("/cameras/0/perspective/yfov", 0.25 * math.pi, 0.75 * math.pi), dimming)
    drawn = snapshot(model(animation=0), time=1, camera={"model": 0}, size=[100, 100])
    assert_near([drawn.camera.zoom, *own_lights(drawn)[0].color], [50, 2, 2, 2], 1e-4)


def test_lights_follow_their_node_and_each_copy_unless_the_scene_has_its_own(gltf, model):
    cone = {"innerConeAngle": math.pi / 6, "outerConeAngle": math.pi / 3}
    spot = {"type": "spot", "color": [1, 0.5, 0], "intensity": math.pi, "range": 5, "spot": cone}
    gltf["nodes"][0]["translation"] = [99, 0, 0]
    node = add_light(gltf, spot, rotation=QUARTER_TURN_ABOUT_Y, scale=[7, 7, 7])
    gltf.animate((node, "translation", "LINEAR", [0, 2], [[0, 0, 0], [0, 2, 0]]))
    both = copies(2, model(animation=0, scale=3), position=[{"expr": "10 * i"}, 0, 0])
    for x, light in zip((0, 10), own_lights(snapshot(both, time=1)), strict=True):
        assert_near([light.vector, light.axis, light.color], [[x, 3, 0], [-1, 0, 0], [9, 4.5, 0]], 1e-6)
        assert_near([light.range, *light.cone], [15, 30, 60], 1e-6)
    assert not snapshot(both, lights=[]).lights


@pytest.mark.parametrize(("kind", "intensity"), [("directional", 1), ("point", 4), ("spot", 4)])
@pytest.mark.parametrize("scale", [1, 50])
def test_pi_lux_show_a_colour_as_written_at_any_scale(gltf, model, kind, intensity, scale):
    add_light(gltf, {"type": kind, "intensity": 0.5 * math.pi * intensity}, translation=[0, 0, 2])
    wall = {"type": "plane", "size": 99, "position": [0, 0, 0], "material": {"color": "white"}}
    gltf["nodes"][0]["translation"] = [999, 0, 0]
    camera = {"position": [0, 0, 1], "direction": [0, 0, -1], "ortho": 0.01}
    scene = {"size": [8, 8], "camera": camera}
    lit = snapshot(wall, model(scale=scale), **scene)
    only_its_light = replace(lit, lights=lit.lights[-1:], environment=None, tone="none")
    frame = rasterize(build_draw_list(only_its_light, Scratch()), 1, Scratch()).color
    assert_near(decode(frame[4, 4, :3]), 0.5, 0.01)


@pytest.mark.parametrize("animated", [False, True])
def test_lights_that_would_blow_the_model_out_are_dimmed_alike(gltf, model, animated):
    add_light(gltf, {"type": "directional", "intensity": 0 if animated else 3000})
    add_light(gltf, {"type": "point", "intensity": 1000 * 1e8}, translation=[0, 0, 1e4])
    gltf.animate(ramp("/extensions/KHR_lights_punctual/lights/0/intensity", 3000, 3000))
    sun, point = snapshot(model(animation=0) if animated else model()).lights
    assert_near([sun.color, point.color / 1e8], [[0.75] * 3, [0.25] * 3], 1e-4)


def test_each_model_may_keep_its_lights_as_bright_as_they_are_written(gltf, model):
    add_light(gltf, {"type": "directional", "intensity": 3000})
    dimmed, kept = snapshot(model(), model(dim_lights=False)).lights
    assert_near([dimmed.color, kept.color], [[1] * 3, [3000 / math.pi] * 3], 1e-3)


@pytest.mark.parametrize(
    "surface",
    [{"baseColorFactor": [0.1, 0.1, 0.1, 1]}, {"metallicFactor": 1, "roughnessFactor": 0.1}],
    ids=["dark", "polished"],
)
def test_bright_lights_are_left_alone_on_a_model_that_bears_them(gltf, model, surface):
    gltf["materials"][0]["pbrMetallicRoughness"] = surface
    add_light(gltf, {"type": "directional", "intensity": 8 * math.pi})
    assert_near(snapshot(model()).lights[0].color, 8, 1e-5)


def test_lights_past_the_limit_are_named(gltf, model, caplog):
    add_light(gltf, {"type": "point"})
    assert len(own_lights(snapshot(copies(65, model())))) == 64
    assert "only the first 64 of its 65 lights shine" in caplog.text


def test_all_that_is_ignored_is_in_one_warning_in_info_and_an_error_if_strict(gltf, model, caplog):
    add_variants(gltf)
    gltf["extensionsUsed"] = ["ACME_fur", "KHR_materials_variants", "KHR_xmp_json_ld"]
    gltf["materials"][0]["normalTexture"] = {"index": gltf.texture(png([0])), "texCoord": 2}
    gltf.animate(ramp("/materials/0/normalTexture/texCoord", 0, 1))
    ignored = [
        "extension 'ACME_fur'",
        "the animation of '/materials/0/normalTexture/texCoord'",
        "materials[0].normalTexture (on a UV set past the second)",
    ]
    snapshot(model())
    (warning,) = [record.getMessage() for record in caplog.records if record.levelname == "WARNING"]
    assert warning.endswith(", ".join(ignored))
    facts = json.loads(CliRunner().invoke(info, [model()["file"], "--json"]).stdout)
    assert (facts["ignored"], facts["variants"]) == (ignored, ["Ruby", "Navy"])
    with pytest.raises(Render3dError, match="left out: extension 'ACME_fur'"):
        snapshot(model(), options={"strict": True})
    assert colors(snapshot(model(), options={"strict": "files"})) == [RED]


def test_the_pillow_rasterizer_names_the_layers_that_it_leaves_out(gltf, model, caplog):
    gltf["materials"][0]["extensions"] = {
        "KHR_materials_sheen": {"sheenColorFactor": [1, 1, 1]},
        "KHR_materials_transmission": {"transmissionFactor": 1},
    }
    with caplog.at_level("INFO", "render3d"):
        draw([model()], raster="pillow")
    assert "sheen" in caplog.text and "transmission" in caplog.text and "clearcoat" not in caplog.text
