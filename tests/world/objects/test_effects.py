"""The effects as a scene gives them, read from its snapshots."""

from dataclasses import replace

import numpy as np
import pytest
from PIL import Image

from render3d.errors import SceneError
from render3d.world.loading import load_scene
from tests.world.helpers import on_screen, snapshot_of

FRONT = {"position": [0, 0, 300], "look_at": [0, 0, 0], "focal_length": 300}
EFFECTS = ["particles", "starfield", "confetti", "maze"]


def drawn(objects, frame=0, **keys):
    scene = load_scene({"objects": objects, **keys})
    return scene.snapshot(scene.time_of(frame)).primitives


def places(batch):
    return batch.center if hasattr(batch, "center") else batch.matrix[..., 3]


@pytest.fixture
def image(tmp_path):
    """Four pictures of 8 x 4 pixels, whose red is 0, 1, 2 and 3."""
    pixels = np.zeros((8, 16, 3), np.uint8)
    pixels[..., 0] = np.kron([[0, 1], [2, 3]], np.ones((4, 8)))
    Image.fromarray(pixels).save(tmp_path / "sheet.png")
    return str(tmp_path / "sheet.png")


@pytest.mark.parametrize("kind", EFFECTS)
def test_positions_do_not_depend_on_fps(kind):
    extra = {"spin": {"from": 0, "to": 200, "ease": "in"}} if kind == "particles" else {}
    slow, fast = (drawn([{"type": kind, **extra}], fps * 3 // 2, fps=fps, duration=4) for fps in (24, 60))
    assert len(places(slow[0]))
    assert np.array_equal(places(slow[0]), places(fast[0]))


@pytest.mark.parametrize(
    "node",
    [
        {"type": "particles", "drift": [0, 1]},
        {"type": "confetti", "bursts": [0.25, 1]},
        {"type": "starfield"},
    ],
)
def test_a_loop_ends_where_it_began(node):
    scene = load_scene({"objects": [node], "duration": 2, "loop": True})
    first, after_last = (scene.snapshot(scene.time_of(frame)) for frame in (0, scene.frame_count))
    seen = [places(each.primitives[0]) - each.camera.position for each in (first, after_last)]
    assert len(seen[0]) > 100
    assert seen[0] == pytest.approx(seen[1], abs=1e-9)


def test_discs_fade_with_depth_and_take_colours_in_turn():
    swarm = {
        "type": "particles",
        "points": [[0, 0, 100], [0, 0, -100]],
        "fade": 200,
        "colors": ["red", "blue"],
    }
    (discs,) = drawn([swarm], camera=FRONT)
    assert discs.color.tolist() == [[1, 0, 0, 1], [0, 0, 1, 0.5]]


def test_a_changing_spin_is_summed():
    swarm = {"type": "particles", "points": [[1, 0, 0]], "spin": {"from": 0, "to": 90}, "velocity": [0, 2, 0]}
    # Half of the way through 8 s, the spin has averaged 22.5 degrees a second.
    assert drawn([swarm], 120, duration=8)[0].center[0] == pytest.approx([0, 8, -1], abs=1e-6)


def test_copies_of_a_swarm_have_their_own_values_and_can_hide():
    swarm = {"type": "particles", "count": 5, "radius": {"expr": "i + 1"}, "visible": {"expr": "i != 1"}}
    (discs,) = drawn([{"type": "group", "count": 3, "children": [swarm]}])
    assert discs.radius.tolist() == [1] * 5 + [3] * 5


def test_confetti_peaks_and_is_removed_below_its_floor():
    piece = {"type": "confetti", "count": 1, "height": 5, "rise": 1, "spread": 0, "variation": 0, "fall": 2}
    piece["position"] = [1, 10, 0]
    assert places(drawn([piece], 30, duration=9)[0])[0] == pytest.approx([1, 15, 0])
    # It falls at 2 a second from t = 1.2 and y = 14.8, so it passes y = 10 at t = 3.6.
    assert [len(drawn([piece], frame, duration=9)) for frame in (107, 109)] == [1, 0]
    assert places(drawn([{**piece, "floor": 0}], 156, duration=9)[0])[0] == pytest.approx([1, 6.8, 0])
    assert places(drawn([{**piece, "direction": [0, -1, 0]}], 30, duration=9)[0])[0, 1] == pytest.approx(8)


def test_each_burst_reads_the_keys_when_it_is_shot():
    node = {
        "type": "confetti",
        "count": 1,
        "bursts": [0, 2],
        "rise": 1,
        "spread": 0,
        "variation": 0,
        "fall": 9,
    }
    node["height"] = {"keys": [[0, 1], [4, 5]]}
    assert [places(drawn([node], frame, duration=4)[0])[0, 1] for frame in (30, 90)] == pytest.approx([1, 3])


def test_sprites_face_the_camera_or_stand_upright(image):
    sprites = [
        {"type": "sprite", "image": image, "size": 2, "anchor": anchor} for anchor in ("center", "bottom")
    ]
    (cards,) = drawn(sprites, camera={"position": [3, 4, 0], "look_at": [0, 0, 0]})
    floating, standing = cards.matrix
    assert pytest.approx(np.array([[0, 0, -4], [-1.6, 1.2, 0]])) == floating[:, :2].T
    assert pytest.approx(np.array([[0, 0, -4], [0, 2, 0], [0, 1, 0]])) == standing[:, [0, 1, 3]].T


def test_a_sheet_plays_in_reading_order_and_near_fade_is_linear(image):
    sprite = {
        "type": "sprite",
        "image": image,
        "sheet": {"columns": 2, "rows": 2, "fps": 10},
        "near_fade": 1200,
    }
    scene = load_scene({"objects": [sprite], "duration": 1, "camera": FRONT})
    cards = [scene.snapshot(scene.time_of(frame)).primitives[0] for frame in (0, 2, 3, 6, 9, 12)]
    pictures = [each.materials[each.material[0]].color_map.texture.pixels for each in cards]
    assert [np.unique(picture[..., 0]).tolist() for picture in pictures] == [[0], [0], [1], [2], [3], [0]]
    assert cards[0].color[0, 3] == 0.25


def test_the_walk_goes_from_start_to_end():
    maze = {"type": "maze", "name": "m", "map": ["#####", "#S..#", "###.#", "#E..#"], "cell": 2, "height": 3}
    scene = load_scene({"objects": [maze], "duration": 2, "camera": {"walk": "m"}})
    first, last = scene.snapshot().camera, scene.snapshot(scene.time_of(60)).camera
    assert np.array([first.position, first.axes[2]]) == pytest.approx(
        np.array([[3, 1.5, 3], [1, 0, 0]]), abs=0.02
    )
    assert np.array([last.position, last.axes[2]]) == pytest.approx(np.array([[3, 1.5, 7], [-1, 0, 0]]))


@pytest.mark.parametrize("camera", [{"position": [41.5, 0.5, 41.5]}, {"position": [41, 3, 41], "far": 15}])
def test_a_large_maze_draws_about_as_many_blocks_as_a_small_one(camera):
    camera = {**camera, "direction": [1, 0, 0]}
    batches = [drawn([{"type": "maze", "generate": [side, side]}], camera=camera) for side in (90, 900)]
    small, large = (sum(len(batch.part) for batch in each) for each in batches)
    assert 0 < large <= 2 * small < 150


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_text_map_as_editors_save_it(tmp_path, encoding):
    (tmp_path / "map.TXT").write_bytes("\r\n####  \r\n#SE#\t\r\n\r\n####\r\n\r\n".encode(encoding))
    saved, clean = (
        drawn([{"type": "maze", "map": m}]) for m in (str(tmp_path / "map.TXT"), ["####", "#SE#", "####"])
    )
    assert np.array_equal(saved[0].meshes.positions, clean[0].meshes.positions)


def test_glyph_textures_follow_their_size_on_the_screen():
    for size in (20, 400):
        (cards,) = drawn([{"type": "text", "text": "H", "size": size}], camera=FRONT)
        texels, pixels = len(cards.materials[0].color_map.texture.pixels), cards.matrix[0, 1, 1]
        assert pixels <= texels < 1.5 * pixels


def test_a_value_is_shown_in_place_of_the_braces():
    def overlay(**keys):
        node = {"type": "text", "overlay": [0.5, 0.5], **keys}
        return (
            load_scene({"objects": [node], "duration": 2, "params": {"unit": "s"}}).snapshot(1.5).overlays[0]
        )

    counted = overlay(text="{} ${unit}", value={"expr": "t"}, decimals=2)
    assert np.array_equal(counted.pixels, overlay(text="1.{} s", value=50).pixels)
    assert np.array_equal(overlay(text="{}", value=2.5).pixels, overlay(text="{}", value=3).pixels)


@pytest.mark.parametrize(
    ("node", "message"),
    [
        ({"type": "text", "text": "a漢"}, r"objects\[0\].text: the default font has no '漢'"),
        ({"type": "text", "text": "a", "font": __file__}, r"objects\[0\].font: .* not a TrueType"),
        ({"type": "maze", "map": ["S#E"]}, r"camera.walk: no path .* \[2, 0\] is unreachable"),
        ({"type": "maze", "map": ["##"]}, "no open cell"),
        ({"type": "maze", "map": [".#"], "end": [1, 0]}, r"objects\[0\].end: \[1, 0\] is a wall"),
        ({"type": "maze", "start": [50, 1]}, "outside the map"),
        ({"type": "maze", "generate": [5, 99999]}, r"objects\[0\].generate: .* limit"),
        ({"type": "confetti", "count": 1500000, "bursts": [0, 1]}, "3,000,000 pieces of confetti"),
        ({"type": "confetti", "shapes": ["image"]}, 'needs the key "image"'),
    ],
)
def test_faults_are_located(node, message):
    with pytest.raises(SceneError, match=message):
        drawn([{**node, "name": "m"}], camera={"walk": "m"} if node["type"] == "maze" else FRONT)


@pytest.mark.parametrize("span", [0.1, 100])
def test_the_default_radius_follows_the_span_of_given_points(span):
    (discs,) = drawn([{"type": "particles", "points": [[0, 0, 0], [span, 0, 0], [0, span / 2, 0]]}])
    assert ((discs.radius >= 0.006 * span) & (discs.radius <= 0.02 * span)).all()


def test_a_wide_sprite_stands_on_the_ground_and_fits_the_frame(image):
    sprite = {"type": "sprite", "image": image, "anchor": "bottom", "size": [6, 1]}
    snapshot = snapshot_of(sprite, ground=True, camera={"orbit": {"azimuth": 20, "elevation": 10}})
    ground, card = snapshot.primitives
    assert ground.matrix[0, 1, 3] == pytest.approx(0, abs=1e-3)
    assert 0.6 < np.abs(on_screen(replace(snapshot, primitives=[card]))).max() < 1


def test_a_ground_asks_for_no_sun_among_the_lights_that_a_maze_brings():
    assert drawn([{"type": "maze"}], ground=True)[0].materials[0].shadow_catcher
