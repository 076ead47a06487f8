import numpy as np
import pytest

import render3d
from tests.post.lens_checks import DARK, assert_laid_over_matches, lamp
from tests.raster.drawing import (
    assert_near,
    at,
    decode,
    discs,
    draw,
    line,
    pixel_centers,
    rectangle,
    scene,
    unlit,
)


def glow(x=150.0, side=4, strength=21, size=(301, 240), bloom=0.5, color="white", **keys):
    source = rectangle(x - side / 2, size[1] / 2 - side / 2, side, side, lamp(strength, color))
    return draw([source], size, bloom=bloom, **DARK, **keys)


@pytest.mark.parametrize("background", ["#204060", "transparent"])
def test_what_is_no_brighter_than_white_stays_exact(background):
    things = [
        rectangle(2.3, 2, 20, 9, unlit()),
        rectangle(5, 8, 9, 20, unlit("red", opacity=0.4), 1),
        discs([at(50, 15), at(53, 16, 1), at(100, 15), at(102, 17, 1), at(101, 13, 2)], 6, "#40a0ff90"),
        line([at(0, 30), at(40, 20)], 2),
    ]
    with_bloom, without = (draw(things, (128, 32), bloom=bloom, background=background) for bloom in (1, 0))
    assert_near(with_bloom, without, 0)


@pytest.mark.parametrize("bloom", [0.5, 1])
def test_the_glow_holds_its_share_of_the_light_beyond_white(bloom):
    # Two pixels of source hide little of their own glow.
    frame = draw([rectangle(150, 256, 2, 1, lamp(61))], (301, 512), bloom=bloom, **DARK)
    around = decode(frame[..., 0]).sum() - 2
    assert 0.7 * 120 * bloom < around < 120 * bloom


def test_the_glow_is_round_and_falls_smoothly():
    frame = glow()[..., 0]
    x, y = pixel_centers((301, 240))
    distance = np.hypot(x - 150, y - 120)
    profile = frame[120, 150:]
    assert (np.diff(profile) <= 0).all() and profile[40] > 2
    assert_near(frame[distance > 12], np.interp(distance, distance[120, 150:], profile)[distance > 12], 2)


def test_the_glow_moves_with_its_source_unchanged():
    first = glow(140)[:, 70:210]
    for shift in (1, 2, 5, 11):
        assert_near(glow(140 + shift)[:, 70 + shift : 210 + shift], first, 2)


def test_the_glow_scales_with_the_height():
    small, large = (glow(150 * k, 4 * k, size=(300 * k, 300 * k))[..., 0] for k in (1, 2))
    assert_near(large.reshape(300, 2, 300, 2).mean(axis=(1, 3))[150, 160:], small[150, 160:], 3)


def test_a_strong_source_has_a_pale_core_and_a_coloured_glow():
    frame = glow(side=8, color="red")
    assert frame[120, 150, 1] > 200
    assert frame[120, 170, 0] > 40 and frame[120, 170, 1] == 0


def test_on_nothing_it_matches_a_render_on_a_colour():
    assert_laid_over_matches(lambda background: glow(150.4, color="#ff2080", background=background))


def test_bloom_can_be_animated():
    keys = scene([rectangle(14, 14, 4, 4, lamp(9))], duration=1, fps=2, bloom={"from": 0, "to": 1}, **DARK)
    start, middle = render3d.render_frames(keys)
    assert not start[16, 20, 0]
    assert_near(middle, render3d.render_frame(keys | {"bloom": 0.5}), 0)


def test_pillow_says_once_what_it_leaves_out(caplog):
    keys = scene([rectangle(14, 14, 4, 4, unlit())], duration=1, fps=3, bloom=1, raster="pillow")
    keys["camera"] |= {"aperture": 3, "focus": 20}
    assert all(frame[16, 16, 0] == 255 for frame in render3d.render_frames(keys))
    assert len(caplog.messages) == 1 and "bloom, depth of field" in caplog.messages[0]


VEILS = {
    "face": lambda opacity: rectangle(8, 8, 32, 32, unlit("black", opacity=opacity), 5),
    "disc": lambda opacity: discs([at(24, 24, 5)], 16, f"#000000{round(255 * opacity):02x}"),
    "line": lambda opacity: line([at(16, 24, 20), at(32, 24, 20)], 24, f"#000000{round(255 * opacity):02x}"),
}


def around(objects, **keys):
    """The glow, far from a source in the frame's middle."""
    return draw(objects, (48, 48), bloom=1, **DARK, **keys)[:18, :, :3]


@pytest.mark.parametrize("quality", ["fast", "photo"])
@pytest.mark.parametrize("veil", VEILS)
@pytest.mark.parametrize(("look", "shown"), [({"opacity": 0.5}, 0.5), ({"blend": "add"}, 1)])
def test_a_layer_blooms_by_what_nearer_ones_let_through(look, shown, veil, quality):
    source = rectangle(20, 20, 8, 8, lamp(21) | look)
    expected = around([rectangle(20, 20, 8, 8, lamp(1 + 20 * shown * 0.2))])
    assert expected.max() > 50
    assert_near(around([source, VEILS[veil](0.8)], quality=quality), expected)


def test_a_layer_behind_does_not_dim_the_bloom():
    source = rectangle(20, 20, 8, 8, lamp(9) | {"opacity": 0.5}, 9)
    assert_near(around([source, VEILS["face"](0.8)]), around([rectangle(20, 20, 8, 8, lamp(5))]))


def test_a_layer_blooms_by_its_own_order_on_each_side_of_one_that_it_crosses():
    source = rectangle(20, 20, 8, 8, lamp(21) | {"opacity": 0.5})
    veil = rectangle(8, 8, 32, 32, unlit("black", opacity=0.8), rotation=[0, 45, 0])
    halves = [rectangle(20, 20, 4, 8, lamp(3)), rectangle(24, 20, 4, 8, lamp(11))]
    assert_near(around([source, veil]), around(halves))


def test_added_light_that_piles_up_blooms_by_what_shows_of_it():
    pile = [rectangle(20, 20, 8, 8, unlit("white", blend="add"), z / 10) for z in range(10)]
    assert_near(around([*pile, VEILS["face"](0.7)]), around([rectangle(20, 20, 8, 8, lamp(3))]))


@pytest.mark.parametrize("look", [{}, {"opacity": 0.9}])
def test_no_bloom_leaks_through_a_deep_stack(look):
    stack = [rectangle(0, 0, 48, 48, unlit("black", opacity=0.5), 5 + z) for z in range(30)]
    assert not around([rectangle(4, 4, 40, 40, lamp(60) | look), *stack]).any()
