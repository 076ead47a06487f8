import io
import zipfile

import numpy as np
import pytest

from render3d import AssetError
from render3d.models.content import default_surface
from tests.models.imported.writing import amf, collada, fbx, three_ds, threemf, threemf_object
from tests.models.posing import posed
from tests.models.writing import corners, png, zipped

GREEN = png([[0, 255, 0]])
# Moved by (1, 0, 3), halved, and turned so that Z becomes Y.
PLACED = [[[0.5, 1.5, 0], [1, 1.5, 0], [0.5, 1.5, -1]]]
FLIPPED_UVS = [[[0, 1], [1, 1], [0, 0]]]


def color_map(model):
    return next(surface.material.color_map for surface in model.surfaces if surface.material.color_map)


def test_3mf_components_are_placed_in_millimetres(load):
    turn = "0 1 0 -1 0 0 0 0 1 5 0 0"  # a quarter about Z, and 5 along X
    pair = f'<components><component objectid="1"/><component objectid="1" transform="{turn}"/></components>'
    item = '<item objectid="2" transform="1 0 0 0 1 0 0 0 1 0 0 7"/>'
    model = load("a.3mf", threemf(f'{threemf_object(1)}<object id="2">{pair}</object>', item, "centimeter"))
    expected = [[[0, 0, 70], [10, 0, 70], [0, 20, 70]], [[50, 0, 70], [50, 10, 70], [30, 0, 70]]]
    assert np.allclose(corners(posed(model)), expected)
    assert (model.up, model.ignored) == ("z", ())


def test_3mf_has_materials_colours_and_textures(load):
    resources = """<basematerials id="1"><base name="a" displaycolor="#000000"/>
        <base name="blue" displaycolor="#0000BC80"/></basematerials>
        <m:colorgroup id="2"><m:color color="#FF0000"/><m:color color="#00BC00"/></m:colorgroup>
        <m:texture2d id="3" path="/3D/a.png" contenttype="image/png" tilestyleu="mirror" tilestylev="clamp"/>
        <m:texture2dgroup id="4" texid="3"><m:tex2coord u="0.25" v="1"/></m:texture2dgroup>"""
    resources += threemf_object(5, 'pid="1" pindex="1"')
    resources += threemf_object(6, 'pid="2" pindex="0"', 'pid="2" p1="0" p2="1" p3="0" paint_color="4"')
    resources += threemf_object(7, 'pid="4" pindex="0"')
    model = load(
        "a.3mf", threemf(resources, "".join(f'<item objectid="{n}"/>' for n in (5, 6, 7)), image=GREEN)
    )
    assert (model.surfaces[0].name, model.ignored) == ("blue", ("colours painted in a slicer",))
    assert model.surfaces[0].color == pytest.approx((0, 0, 0.5, 0.5), abs=0.005)
    colors = corners([each for each in posed(model) if each.meshes.colors is not None], "colors")[..., :3]
    assert any(np.allclose(each, [[1, 0, 0], [0, 0.5, 0], [1, 0, 0]], atol=0.005) for each in colors)
    assert color_map(model).wrap == ("mirror", "clamp")
    assert color_map(model).texture.pixels.tolist() == [[[0, 255, 0, 255]]]


def sliced(resources, item, settings, text):
    package = io.BytesIO(threemf(resources, f'<item objectid="{item}"/>'))
    with zipfile.ZipFile(package, "a") as archive:
        archive.writestr(
            f"Metadata/{settings}.config", f'<config><object id="{item}">{text}</object></config>'
        )
    return package.getvalue()


def test_3mf_leaves_out_the_ranges_that_prusaslicer_does_not_print(load):
    points = "".join(
        f'<vertex x="{x}" y="{y}" z="{z}"/>' for z in range(3) for x, y in ((0, 0), (1, 0), (0, 1))
    )
    faces = "".join(f'<triangle v1="{n}" v2="{n + 1}" v3="{n + 2}"/>' for n in (0, 3, 6))
    mesh = f'<object id="7"><mesh><vertices>{points}</vertices><triangles>{faces}</triangles></mesh></object>'
    volumes = "".join(
        f'<volume firstid="{n}" lastid="{n}"><metadata key="volume_type" value="{kind}"/><pe:text/></volume>'
        for n, kind in enumerate(("SupportBlocker", "ModelPart", "ParameterModifier"))
    )
    model = load("a.3mf", sliced(mesh, 7, "Slic3r_PE_model", volumes))
    assert (model.facts.triangles, model.facts.bounds) == (1, ((0, 0, 1), (1, 1, 1)))
    assert model.ignored == ("a slicer's modifiers",)


def test_3mf_leaves_out_the_components_that_bambu_studio_does_not_print(load):
    parts = [(5, "negative_part"), (3, "negative_part"), (3, "normal_part")]
    components = "".join(
        f'<component objectid="{part}" transform="1 0 0 0 1 0 0 0 1 0 0 {z}"/>'
        for z, (part, _) in enumerate(parts)
    )
    resources = (
        f'{threemf_object(3)}{threemf_object(5)}<object id="9"><components>{components}</components></object>'
    )
    kinds = "".join(f'<part id="{part}" subtype="{kind}"/>' for part, kind in parts)
    model = load("a.3mf", sliced(resources, 9, "model_settings", kinds))
    assert corners(posed(model))[..., 2].tolist() == [[2, 2, 2]]
    assert model.ignored == ("a slicer's negative parts and the holes that they cut",)


def doubling(outer, inner):
    return "".join(outer.format(n + 1, 2 * inner.format(n)) for n in range(1, 60))


COMPONENTS = doubling('<object id="{}"><components>{}</components></object>', '<component objectid="{}"/>')
NODES = doubling('<node id="n{}">{}</node>', '<instance_node url="#n{}"/>')
NESTED = {
    "a.3mf": threemf(threemf_object(1) + COMPONENTS, '<item objectid="60"/>'),
    "a.amf": amf(others=doubling('<constellation id="{}">{}</constellation>', '<instance objectid="{}"/>')),
    "a.dae": collada(
        in_node='<instance_node url="#n60"/>', libraries=f"<library_nodes>{NODES}</library_nodes>"
    ),
}


@pytest.mark.parametrize("name", NESTED)
def test_parts_that_each_double_the_last_are_counted_before_they_are_made(load, name):
    with pytest.raises(AssetError, match="1,048,575 placed parts"):
        load(name, NESTED[name])


def test_collada_is_placed_and_textured_and_says_what_it_leaves_out(load, tmp_path):
    text = collada(
        "maps/é%20a.png",
        in_mesh='<lines count="1"><input semantic="VERTEX" source="#v" offset="0"/><p>0 1</p></lines>',
        in_node='<instance_node url="other.dae#part"/>',
        libraries='<library_animations><animation><channel source="#x" target="parent/t"/></animation>'
        "</library_animations>",
    )
    model = load("a.DAE", text.encode("utf-16"), {"maps/é a.png": GREEN})
    assert np.allclose(corners(posed(model)), PLACED)
    assert np.array_equal(corners(posed(model), "uvs"), FLIPPED_UVS)
    assert model.files == (tmp_path / "a.DAE", tmp_path / "maps/é a.png")
    assert model.surfaces[0].material.pbr is None  # Lambert's has no highlight
    assert model.ignored == ("animation", "lines", "parts in other files")


def test_a_collada_face_with_its_own_back_shows_only_its_front(load):
    back = '<triangles count="1"><input semantic="VERTEX" source="#v" offset="0"/><p>0 2 1</p></triangles>'
    model = load("a.dae", collada(in_mesh=back), {"a.png": GREEN})
    assert model.facts.triangles == 2
    assert not any(surface.material.double_sided for surface in model.surfaces)


def test_a_text_fbx_may_start_with_a_byte_order_mark(load):
    assert np.allclose(corners(posed(load("a.fbx", "\ufeff" + fbx(), {"a.png": GREEN}))), PLACED)


def test_fbx_is_placed_and_has_its_embedded_texture(load):
    hidden = 'Model: 7, "Model::", "Mesh" { Properties70: { P: "Visibility", "Visibility", "", "A", 0 } }'
    objects = f'{hidden}\nAnimationCurve: 8, "AnimCurve::", "" {{ KeyTime: *1 {{ a: 0 }}\n'
    objects += "KeyValueFloat: *1 { a: 0 }\nKeyAttrFlags: *1 { a: 0 }\nKeyAttrDataFloat: *4 { a: 0,0,0,0 }\n"
    objects += "KeyAttrRefCount: *1 { a: 1 } }"
    model = load("a.fbx", fbx(embedded=GREEN, objects=objects, connections='C: "OO",7,0\nC: "OO",1,7'))
    assert np.allclose(corners(posed(model)), PLACED)
    assert np.array_equal(corners(posed(model), "uvs"), FLIPPED_UVS)
    assert (model.surfaces[0].color, model.ignored) == ((1, 1, 1, 0.75), ("animation",))
    assert color_map(model).texture.pixels.tolist() == [[[0, 255, 0, 255]]]
    assert color_map(model).transform == (2, 0, 0, 0, 4, -3)  # the bottom left corner stays


@pytest.mark.parametrize(("name", "write"), [("a.fbx", fbx), ("a.dae", collada)])
def test_a_texture_outside_the_folder_is_not_read(load, name, write):
    with pytest.raises(AssetError, match="lies outside"):
        load(f"in/{name}", write("../a.png"), {"a.png": GREEN}, strict=True)


def test_3ds_is_turned_upright(load):
    model = load("a.3ds", three_ds())
    assert np.allclose(corners(posed(model)), [[[0, 0, 0], [1, 0, 0], [0, 0, -2]]])
    assert (model.surfaces[0].color, model.ignored) == ((1, 0, 0, 1), ())


def test_3ds_says_that_it_leaves_animation_out(load):
    assert load("a.3ds", three_ds(keys=2)).ignored == ("animation",)


def test_3ds_says_that_it_leaves_lights_and_cameras_out(load):
    assert load("a.3ds", three_ds(others=[0x4600])).ignored == ("lights",)
    assert load("a.3ds", three_ds(others=[0x4700])).ignored == ("cameras",)


def test_fbx_and_collada_say_that_they_leave_cameras_out(load):
    text = fbx(embedded=GREEN, objects='NodeAttribute: 7, "NodeAttribute::", "Camera" { }')
    assert load("a.fbx", text).ignored == ("cameras",)
    cameras = '<library_cameras><camera id="c"/></library_cameras>'
    text = collada(in_node='<node><instance_camera url="#c"/></node>', libraries=cameras)
    assert load("a.dae", text, {"a.png": GREEN}).ignored == ("cameras",)


@pytest.mark.parametrize(("used", "ignored"), [(0, ()), (1, ("UV sets after the first",))])
def test_a_second_uv_set_is_named_if_a_texture_follows_it(load, used, ignored):
    binding = f'<bind_vertex_input semantic="uv" input_semantic="TEXCOORD" input_set="{used}"/>'
    text = collada().replace("<p>", '<input semantic="TEXCOORD" source="#u" offset="0" set="1"/><p>')
    text = text.replace('target="#m"/>', f'target="#m">{binding}</instance_material>')
    assert load("a.dae", text, {"a.png": GREEN}).ignored == ignored
    second = """LayerElementUV: 1 { Name: "set1"
      MappingInformationType: "ByPolygonVertex"
      ReferenceInformationType: "Direct"
      UV: *6 { a: 1,1,1,0,0,1 } }"""
    text = fbx(embedded=GREEN).replace("LayerElementUV: 0 {", f'{second}\nLayerElementUV: 0 {{ Name: "set0"')
    text = text.replace('P: "Scaling"', f'P: "UVSet", "KString", "", "", "set{used}"\nP: "Scaling"')
    assert load("a.fbx", text).ignored == ignored


def test_an_amf_constellation_is_placed_in_millimetres(load):
    instance = '<instance objectid="1"><deltax>5</deltax><rx>90</rx><rz>90</rz></instance>'
    model = load("a.amf", amf(others=f'<constellation id="2">{instance}</constellation>'))
    assert np.allclose(corners(posed(model)) / 25.4, [[[5, 0, 0], [5, 1, 0], [5, 0, 2]]])
    assert model.surfaces == (default_surface(False),)


def test_each_volume_of_a_zipped_amf_has_its_colour(load):
    red, blue = (f"<color><r>{r}</r><g>0</g><b>{1 - r}</b></color>" for r in (1, 0))
    text = amf([f'materialid="7">{red}', 'materialid="7">', ">"], f'<material id="7">{blue}</material>')
    colors = corners(posed(load("a.amf", zipped({"a.amf": text}))), "colors")[:, 0]
    assert np.allclose(colors, [[1, 0, 0, 1], [0, 0, 1, 1], default_surface(False).color], atol=0.01)


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.3mf", b"solid", "cannot unpack it"),
        (
            "a.3mf",
            threemf(threemf_object(1), '<item objectid="9"/>'),
            "cannot read it as 3MF|nothing to draw",
        ),
        ("a.fbx", fbx()[:500], "cannot read it as FBX"),
        ("a.dae", collada()[:-20], "cannot read it as Collada: .* line"),
        ("a.3ds", three_ds()[:-9], "truncated"),
    ],
    ids=lambda value: value if len(value) == 5 else "",
)
def test_a_damaged_file_is_an_error_and_nothing_is_printed(load, capfd, name, content, message):
    with pytest.raises(AssetError, match=message):
        load(name, content)
    assert capfd.readouterr() == ("", "")


def test_copies_count_toward_the_limit(load, monkeypatch):
    monkeypatch.setattr("render3d.models.imported.conversion.MAX_MODEL_ELEMENTS", 2)
    with pytest.raises(AssetError, match="3 triangles, lines and points are past the limit"):
        load("a.3mf", threemf(threemf_object(1), '<item objectid="1"/>' * 3))
