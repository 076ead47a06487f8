import numpy as np
import pytest
from PIL import Image

from tests.raster.drawing import (
    assert_near,
    at,
    both_rasterizers,
    discs,
    draw,
    line,
    rectangle,
    save_image,
    unlit,
)

FOG = {"start": 1000, "end": 1100}  # the camera is at z = 100, and so far off that distance is depth
THINGS = [
    rectangle(0, 0, 16, 32, unlit("red"), z=-925),
    rectangle(16, 0, 16, 16, unlit("lime"), z=-1050),
    rectangle(0, 16, 32, 8, unlit("blue", opacity=0.5), z=-910),
    discs([at(24, 28, -950)], 3),
]


@both_rasterizers
def test_fog_makes_far_things_transparent(raster):
    frame = draw(THINGS, fog=FOG, background="transparent", raster=raster)
    assert_near(frame[8, 8], (255, 0, 0, 0.75 * 255))
    assert_near(frame[8, 24, 3], 0)
    assert_near(frame[20, 24], (0, 0, 255, 0.5 * 0.9 * 255), 2)


@both_rasterizers
@pytest.mark.parametrize(
    ("background", "under", "both"), [("transparent", "#fc8", "#fc8"), ("#ff000080", "blue", "#80007f")]
)
def test_laid_over_a_colour_it_matches_a_render_on_it(raster, background, under, both):
    above = Image.fromarray(draw(THINGS, fog=FOG, background=background, raster=raster).astype(np.uint8))
    laid = Image.alpha_composite(Image.new("RGBA", above.size, under), above)
    assert_near(np.asarray(laid, int), draw(THINGS, fog=FOG, background=both, raster=raster), 2)


def test_fog_with_a_colour_stays_opaque():
    frame = draw(THINGS, fog=FOG | {"color": "white"}, background="transparent")
    assert_near(frame[8, 24], (255, 255, 255, 255))


@both_rasterizers
def test_what_is_lost_in_fog_shows_the_image_behind(raster, tmp_path):
    picture = np.random.default_rng(0).integers(0, 256, (32, 32, 3))
    frame = draw(
        THINGS, fog=FOG, background={"image": save_image(tmp_path / "a.png", picture)}, raster=raster
    )
    assert_near(frame[2:14, 18:30, :3], picture[2:14, 18:30])
    assert_near(frame[8, 8, :3], 0.25 * picture[8, 8] + (0.75 * 255, 0, 0))


@pytest.mark.parametrize(("raster", "levels"), [("depth", 2), ("pillow", 8)])
@pytest.mark.parametrize("lens", [{}, {"ortho": 3}])
def test_what_is_lost_in_fog_shows_the_gradient_behind(raster, levels, lens):
    keys = {"background": {"gradient": ["navy", "orange"]}, "fog": {"end": 1}, "raster": raster}
    camera = {"position": [0, 0, 5], "look_at": [0, 0, 0], **lens}
    frame = draw([{"type": "box", "size": 2}], (64, 200), camera=camera, **keys)
    down = ((np.arange(200) + 0.5) / 200)[:, None]
    assert_near(frame[:, 32, :3], (1 - down) * (0, 0, 128) + down * (255, 165, 0), levels)


@both_rasterizers
def test_lines_and_discs_take_the_fog(raster):
    marks = [line([at(0, 8, -900), at(256, 8, -1000)], 4), discs([at(128, 24, -975)], 4)]
    frame = draw(marks, (256, 32), fog=FOG | {"color": "blue"}, raster=raster)
    assert_near(frame[24, 128, :3], (64, 64, 255), 2)
    x = np.array([32, 128, 200])
    distance = np.hypot(1000 + x / 2.56, x - 128)
    assert_near(frame[8, x, 0], 255 * (1100 - distance) / 100, 16)


@both_rasterizers
def test_added_light_is_still_added_to_the_image(raster, tmp_path):
    background = {"image": save_image(tmp_path / "a.png", np.full((32, 32, 3), (200, 100, 0)))}
    glow = rectangle(0, 0, 32, 32, unlit("#404040", blend="add"))
    assert_near(draw([glow], fog=FOG, background=background, raster=raster)[8, 8], (255, 164, 64, 255))
