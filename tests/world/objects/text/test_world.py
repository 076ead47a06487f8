import numpy as np
import pytest

import render3d
from render3d.errors import SceneError
from render3d.geometry.transforms import transform_points
from render3d.typography.font_stack import default_stack
from render3d.typography.layout import lay_out
from render3d.world.loading import load_scene
from tests.typography.fonts import SQUARE, builder, saved, variable

FRONT = {"position": [0, 0, 9], "look_at": [0, 0, 0]}


def scene_of(text, scene=None, **keys):
    objects = [{"type": "text", "text": text, **keys}]
    return {"objects": objects, "size": [160, 90], "camera": FRONT, "background": "black", **(scene or {})}


def triangles(scene, time=0):
    """(n, 3, 3), in the world."""
    found = []
    for batch in load_scene(scene).snapshot(time).primitives:
        meshes = batch.meshes
        for part, matrix in zip(batch.part, batch.matrix, strict=True):
            faces = meshes.faces[meshes.face_starts[part] : meshes.face_starts[part + 1]]
            found.append(transform_points(matrix, meshes.positions.T[faces + meshes.vertex_starts[part]]))
    return np.concatenate(found)


def area_and_volume(corners):
    a, b, c = corners.transpose(1, 0, 2)
    return np.linalg.norm(np.cross(b - a, c - a), axis=1).sum() / 2, (np.cross(a, b) * c).sum() / 6


def pixels(scene, frame=0):
    return np.asarray(render3d.render_frame(scene, frame))[..., :3].astype(int)


@pytest.fixture
def font(tmp_path):
    cross = [(400, 100, 600, 900), (100, 400, 900, 600)]
    return saved(builder({"+": cross, "#": [SQUARE]}), tmp_path / "font.ttf")


def test_overlapping_contours_make_one_solid(font):
    area, volume = area_and_volume(triangles(scene_of("+", font=font, size=2, depth=0.5)))
    assert (area, volume) == pytest.approx((2 * 1.12 + 6.4 * 0.5, 1.12 * 0.5), rel=1e-5)


def test_joined_letters_have_one_bevel_around_them(font):
    corners = triangles(scene_of("##", font=font, depth=0.4, bevel=0.1))
    front = corners[np.isclose(corners[..., 2], 0.2).all(axis=1)]
    assert area_and_volume(front)[0] == pytest.approx(1.8 * 0.8, rel=1e-5)
    assert np.ptp(corners, axis=(0, 1)) == pytest.approx((2, 1, 0.4), rel=1e-5)


def test_shrinking_to_fit_keeps_the_depth(font):
    corners = triangles(scene_of("# # # #", font=font, depth=0.3, max_width=1.5, max_lines=2, line_height=2))
    assert np.ptp(corners, axis=(0, 1)) == pytest.approx((1.5, 1.5, 0.3), rel=1e-5)


def test_weight_and_depth_are_animated(tmp_path):
    keys = {"weight": {"from": 100, "to": 900}, "depth": {"from": 0, "to": 2}}
    scene = scene_of("I", {"duration": 4}, font=saved(variable(), tmp_path / "font.ttf"), **keys)
    assert np.ptp(triangles(scene, 0), axis=(0, 1)) == pytest.approx((0.1, 1, 0), abs=1e-5)
    assert np.ptp(triangles(scene, 1), axis=(0, 1)) == pytest.approx((0.3, 1, 0.5), abs=1e-5)


@pytest.mark.parametrize("raster", ["depth", "pillow"])
@pytest.mark.parametrize("depth", [None, 0.2])
def test_an_emoji_in_the_world_has_its_own_colours(raster, depth):
    scene = scene_of("🟥", {"raster": raster}, size=3, depth=depth, material={"color": "blue"})
    assert pixels(scene)[45, 80].tolist() == [0xDD, 0x2E, 0x44]


def test_a_label_reads_forwards_from_behind_and_when_mirrored():
    behind = {"camera": FRONT | {"position": [0, 0, -9]}}
    label = scene_of("R2", behind, facing="camera", rotation=[20, 70, 0], scale=[-2, 2, 2])
    assert np.abs(pixels(label) - pixels(scene_of("R2", size=2))).max() <= 1


@pytest.mark.parametrize("azimuth", [0, 90, 200])
def test_a_fitted_camera_shows_all_of_a_label(azimuth):
    camera = {"camera": {"orbit": {"azimuth": azimuth, "elevation": 50}}}
    lit = pixels(scene_of("A rather long label", camera, facing="camera", align="left")).any(axis=2)
    assert lit.sum() == lit[1:-1, 1:-1].sum() > 20


@pytest.mark.parametrize("text", ["Zone 4: {:,.1f} é\n44 of 47", "1️⃣ {:,.1f}", "\u200f{:,.1f} \u200f12"])
def test_a_counter_has_the_layout_of_its_own_digits(text):
    scene = load_scene(scene_of(text, {"duration": 2}, value={"from": 0, "to": 2 * 98765432.1}))
    (emitter,) = scene.graph.emitters
    ((glyphs, _),) = emitter._placement.glyphs(scene.graph.state_at(1.0), None)
    expected = lay_out(default_stack(), text.format(98765432.1), "center", True)
    assert np.array_equal(glyphs.glyph, expected.glyphs)
    assert glyphs.places == pytest.approx(expected.places, abs=1e-12)


def test_counters_are_not_shaped_anew_for_each_frame(monkeypatch):
    scene = load_scene(scene_of("{:,.1f} km", {"duration": 2}, value={"from": 1000, "to": 9999}))
    scene.snapshot(0)
    monkeypatch.setattr("uharfbuzz.shape", lambda *_: pytest.fail("shaped"))
    assert len(scene.snapshot(1.234).primitives[0].part) == len("6,552.4km")


def test_a_tables_text_stays_text():
    label = {"type": "text", "text": "${name}: ${:,.0f}", "value": {"expr": "total"}}
    rows = {"type": "group", "rows": [{"name": "{} {:d} ${total}", "total": 1234.5}], "children": [label]}
    written = scene_of("${name}{}", {"params": {"name": "{} {:d} ${total}: $1,23"}}, value=5)
    assert np.array_equal(pixels(scene_of("", {"objects": [rows]})), pixels(written))


def test_fonts_count_as_inputs_and_a_weight_that_cannot_be_had_is_reported(font, caplog):
    scene = load_scene(scene_of("+", font=[font, "default"], weight=700))
    assert font in map(str, scene.files)
    assert "font.ttf has only the weight 400" in caplog.text


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"font": ["default", __file__]}, r"font\[1\]: .* not a TrueType"),
        ({"bevel": 0.1}, "bevel: .* add a depth"),
        ({"depth": 1, "overlay": [0, 0]}, "depth: an overlay is flat"),
        ({"weight": 1000}, "weight: "),
        ({"text": "a" * 20_001, "depth": 1}, "20,001 characters of solid text"),
        ({"text": "{:漢>9}", "value": 1}, "has no '漢'"),
    ],
)
def test_faults_are_located(keys, message):
    with pytest.raises(SceneError, match=message):
        load_scene(scene_of(**{"text": "a", **keys}))


@pytest.mark.parametrize("text", ["", " ", "\n", "a {} 🚀"])
@pytest.mark.parametrize("keys", [{}, {"depth": 0.1, "bevel": 1}, {"overlay": [1, 1]}, {"facing": "camera"}])
def test_nothing_to_draw_and_no_room_give_finite_numbers(text, keys):
    vanishing = {"expr": "1 - t"}
    for key in ("size", "max_width"):
        scene = load_scene(
            scene_of(text, {"duration": 3, "camera": None}, **{"max_width": 1, key: vanishing, **keys})
        )
        assert all(
            np.isfinite(batch.matrix).all() for time in (1, 2) for batch in scene.snapshot(time).primitives
        )
