import numpy as np
import pytest

import render3d
from tests.post.lens_checks import assert_laid_over_matches, lamp

LEVEL = {"position": [0, 0, 5], "direction": [0, 0, -1], "ortho": 4}  # 20 pixels a unit; the ground is row 40
ABOVE = {"position": [0, 2, 5], "look_at": [0, 0, 0], "fov": 50}


def card(y, color="red", z=0, size=(1, 1)):
    material = {"color": color, "shading": "unlit"}
    return {"type": "plane", "size": list(size), "position": [0.5, y, z], "material": material}


def draw(*objects, camera=LEVEL, background="black", ground=None, **keys):
    ground = {"reflection": 0.8, "height": 0, "opacity": 0} | (ground or {})
    scene = {"size": [61, 80], "camera": camera, "background": background, "ground": ground, **keys}
    return render3d.render_frame(scene | {"objects": list(objects), "lights": [{"type": "sun"}]}).astype(int)


def strength(height):
    """Under objects one unit high."""
    return 0.8 * np.maximum(1 - height / 0.7, 0) ** 2


def test_the_mirror_image_fades_with_height():
    frame = draw(card(0.5))
    assert frame[40:, 40, 0] == pytest.approx(255 * strength((np.arange(40) + 0.5) / 20), abs=1)
    assert not frame[:, :30, :3].any()


def test_in_perspective_each_pixel_shows_the_point_that_its_ray_meets():
    camera = render3d.load_scene({"size": [61, 80], "camera": ABOVE}).snapshot().camera
    rays = camera.axes[2] + (40 - 0.5 - np.arange(42, 60)[:, None]) / camera.zoom * camera.axes[1]
    below = -(2 + rays[:, 1] * 5 / -rays[:, 2])
    assert draw(card(0.5), camera=ABOVE)[42:60, 38, 0] == pytest.approx(255 * strength(below), abs=6)


def test_on_a_transparent_background_it_is_alpha():
    frame = draw(card(0.5), background="transparent")
    assert frame[40:52, 40, 3] == pytest.approx(255 * strength((np.arange(12) + 0.5) / 20), abs=1)
    assert (frame[40:52, 40, :3] == (255, 0, 0)).all()


@pytest.mark.parametrize(
    "sunken",
    [
        card(-1, "lime", z=2, size=(1, 0.4)),
        card(-0.5, "lime", z=2, size=(1, 1.02)),
        {
            "type": "lines",
            "points": [[0.5, -1, 2], [0.5, 0.01, 2]],
            "width": 9,
            "material": {"color": "lime"},
        },
        {"type": "particles", "points": [[0.5, -1, 2]], "colors": ["lime"]},
    ],
)
def test_what_is_below_the_ground_neither_shows_in_it_nor_hides_anything(sunken):
    rows = np.s_[:53]  # above the sunken thing itself
    assert (draw(card(0.5), sunken, camera=ABOVE)[rows] == draw(card(0.5), camera=ABOVE)[rows]).all()


def test_what_stands_in_the_ground_is_mirrored_from_there_up():
    front = card(0, z=2, size=(1, 2)) | {"rotation": [60, 0, 0]}  # its lower half runs away, under the ground
    frame, plain = draw(front, camera=ABOVE), draw(front, camera=ABOVE, ground={"reflection": 0})
    assert (frame != plain).any()
    assert (frame[:55] == plain[:55]).all()


def test_it_lies_under_the_shadow():
    roof = card(1, size=(9, 9)) | {"rotation": [90, 0, 0]}
    lit, shaded = (
        draw(card(0.5), roof, camera=ABOVE | {"position": [0, 0.9, 5]}, ground={"opacity": share})
        for share in (0, 0.5)
    )
    assert lit[42, 38, 0] > 50
    assert shaded[42, 38, 0] == pytest.approx(lit[42, 38, 0] / 2, abs=2)


def test_there_is_none_from_below():
    camera = ABOVE | {"position": [0, -2, 5]}
    assert (draw(card(0.5), camera=camera) == draw(card(0.5), camera=camera, ground={"reflection": 0})).all()


def test_pillow_says_that_it_leaves_it_out(caplog):
    assert not draw(card(0.5), raster="pillow")[41:, :, :3].any()
    assert "the ground's reflection" in caplog.text


def test_a_lamps_mirror_image_on_nothing_matches_a_render_on_a_colour():
    glowing = card(0.5) | {"material": lamp(10, "deeppink")}
    assert_laid_over_matches(lambda background: draw(glowing, background=background))


def test_a_lamp_too_high_to_be_mirrored_leaves_no_rim_on_what_is_in_front_of_it():
    low = card(0.5, "black", z=1) | {"position": [0.51, 0.5, 1]}
    high = card(1.3, z=-1.5, size=(1, 0.4)) | {"position": [0, 1.3, -1.5], "material": lamp(30)}
    camera = {"position": [0, 3, 6], "look_at": [0, 0, 0], "ortho": 4}
    assert draw(high, low, camera=camera)[45:, :, :3].max() == 0
