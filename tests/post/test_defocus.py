import numpy as np
import pytest

import render3d
from tests.post.lens_checks import DARK, assert_laid_over_matches, lamp
from tests.raster.drawing import (
    Eye,
    assert_near,
    at,
    centroid,
    decode,
    discs,
    draw,
    line,
    pixel_centers,
    rectangle,
    save_image,
    scene,
    unlit,
)


def blurred(objects, size=(97, 64), aperture=200, **keys):
    """z = 0 is sharp, and by default the radius of a blur circle is |z| pixels."""
    keys = scene(objects, size, **keys)
    keys["camera"] |= {"aperture": aperture, "focus": 100}
    return render3d.render_frame(keys, jobs=1).astype(int)


def share_past(distance, radius):
    """Of a circle, beyond a straight edge at this distance from its centre."""
    u = np.clip(distance / radius, -1, 1)
    return (np.arccos(u) - u * np.sqrt(1 - u * u)) / np.pi


@pytest.mark.parametrize("depth", [2.5, 3.5, 8, 40])
def test_a_highlight_becomes_an_even_circle_of_the_thin_lens_width(depth):
    eye, aperture, focus = Eye((0, 0, 5), focal_length=200, size=(128, 96)), 1.0, 5
    point = {"type": "plane", "size": depth / 100, "position": [0, 0, 5 - depth], "material": lamp(21)}
    frame = eye.draw([point], {"aperture": aperture}, **DARK)[..., 0]
    radius = aperture / 2 * 200 * abs(1 / focus - 1 / depth)
    x, y = pixel_centers(eye.size)
    distance, light = np.hypot(x - 64, y - 48), decode(frame)
    assert np.sqrt(2 * (light * distance**2).sum() / light.sum()) == pytest.approx(radius, abs=0.5)
    assert light.sum() == pytest.approx(4 * 21, rel=0.15)
    assert np.ptp(frame[distance < radius - 4]) <= 1 and not frame[distance > radius + 5].any()


@pytest.mark.parametrize("z", [-19, -7, 2, 7, 19])
def test_an_edge_blurs_as_a_circle_crosses_it(z):
    frame = blurred([rectangle(-50, -50, 98, 200, unlit(), z)])
    assert_near(frame[..., 0], 255 * share_past(np.arange(97) + 0.5 - 48, abs(z)), 5)


def test_a_blurred_foreground_spreads_over_what_is_sharp_and_shows_what_it_hides():
    stripes = [rectangle(x, 0, 2, 64, unlit("lime")) for x in range(0, 97, 5)]
    frame = blurred([*stripes, rectangle(-50, -50, 98, 200, unlit("red"), 12)])
    cover = share_past(np.arange(97) + 0.5 - 48, 12)
    assert_near(frame[32, :, 0], 255 * cover, 3)
    assert_near(frame[32, :, 1], 255 * (1 - cover) * (np.arange(97) % 5 < 2), 3)


def test_what_is_sharp_neither_takes_nor_gives_a_halo():
    things = [rectangle(-50, -50, 200, 200, unlit("blue"), -14), rectangle(30, 20, 30, 20, unlit("yellow"))]
    assert_near(blurred(things), draw(things, (97, 64)), 0)


def test_a_wall_a_little_beyond_white_keeps_its_colour():
    wall = [rectangle(-50, -50, 200, 200, lamp(1.3), -8)]
    assert_near(blurred(wall, lights=[], tone="neutral"), draw(wall, (97, 64), lights=[], tone="neutral"), 0)


def test_a_sloping_surface_shows_no_seams_between_its_layers():
    slope = rectangle(-200, -200, 500, 800, unlit("#c08040"), rotation=[-15, 0, 0])
    assert_near(blurred([slope], (90, 300), background="blue")[..., :3], (0xC0, 0x80, 0x40), 0)


@pytest.mark.parametrize("wall", [[], [rectangle(0, 0, 97, 64, unlit("black"))]])
@pytest.mark.parametrize(
    "mark",
    [
        discs([at(48, 32, 90)], 4),
        discs([at(48, 32, 90)], 4, material={"blend": "add"}),
        line([at(44, 32, 90), at(52, 32, 90)], 4),
    ],
)
def test_discs_and_lines_blur_and_keep_their_light(mark, wall):
    frame, sharp = blurred([mark, *wall], aperture=20)[..., 0], draw([mark], (97, 64))[..., 0]
    assert frame.max() == pytest.approx(sharp.sum() / (np.pi * 81), abs=3)
    assert frame.sum() == pytest.approx(sharp.sum(), rel=0.03)
    assert_near(centroid(frame), (48, 32), 0.1)


def test_backgrounds_and_overlays_stay_exact(tmp_path):
    picture = np.random.default_rng(0).integers(0, 256, (64, 97, 3))
    label = {"type": "text", "text": "ab", "overlay": [0.8, 0.5], "size": 20}
    things = [rectangle(10, 20, 20, 20, unlit(), -8), label]
    for background in ("#123456", {"image": save_image(tmp_path / "a.png", picture)}):
        frame = blurred(things, background=background)
        assert_near(frame[:, 39:], draw(things, (97, 64), background=background)[:, 39:], 0)


def test_on_nothing_it_matches_a_render_on_a_colour():
    things = [
        rectangle(10.3, 10, 30, 30, unlit("orange"), 6),
        rectangle(30, 20.5, 30, 20, unlit("teal")),
        rectangle(50, 30, 30, 25.2, unlit("#ff00ff90"), -10),
        rectangle(80, 10, 2, 2, lamp(20, "cyan"), -7),
    ]
    assert_laid_over_matches(lambda background: blurred(things, background=background, **DARK))


def test_a_mirror_image_is_blurred_too():
    box = {"type": "box", "material": unlit()}
    eye = Eye((0, 0.2, 5), focal_length=150, size=(96, 96))
    frame = eye.draw([box], {"aperture": 0.5, "focus": 2}, ground={"reflection": 1, "opacity": 0})
    assert frame[70, 48, 0] > 50 and np.abs(np.diff(frame[70, :, 0])).max() < 20


def test_the_environment_is_blurred_as_infinitely_far(tmp_path):
    halves = np.broadcast_to((np.arange(2048) >= 1024)[:, None] * 255, (1024, 2048, 3))
    keys = {
        "environment": save_image(tmp_path / "a.png", halves),
        "background": "environment",
        "tone": "none",
    }
    frame = Eye((-5, 0, 0), focal_length=100, size=(64, 48)).draw([], {"aperture": 1}, **keys)
    assert_near(frame[24, :, 0], 255 * share_past(32 - (np.arange(64) + 0.5), 10), 6)


BALLS = [
    {"type": "sphere", "name": "near", "position": [1, 0, 2]},
    {
        "type": "group",
        "name": "pair",
        "children": [{"type": "box", "position": [0, 0, z]} for z in (-2, {"from": -4, "to": -8})],
    },
]


@pytest.mark.parametrize(
    ("camera", "depth"),
    [
        ({}, 10),
        ({"look_at": [0, 0, 3]}, 7),
        ({"focus": 4}, 4),
        ({"focus": {"from": 2, "to": 8}}, 5),
        ({"focus": "near"}, 8),
        ({"focus": "pair"}, 14),
        ({"position": None, "orbit": {"distance": 12}}, 12),
    ],
)
def test_the_focus(camera, depth):
    camera = {"position": [0, 0, 10], "aperture": {"from": 0, "to": 1}} | camera
    camera = {name: value for name, value in camera.items() if value is not None}
    seen = render3d.load_scene({"duration": 2, "camera": camera, "objects": BALLS}).snapshot(1).camera
    assert (seen.aperture, seen.focus) == pytest.approx((0.5, depth))


def test_a_camera_given_to_the_renderer_has_its_own_lens():
    keys = {"size": [48, 32], "objects": BALLS}
    camera = {"position": [0, 0, 10], "aperture": 3, "focus": "near"}
    frame = render3d.Renderer(keys).render(camera=camera).color
    assert_near(frame, render3d.render_frame(keys | {"camera": camera}), 0)
    assert (frame != render3d.render_frame(keys | {"camera": camera | {"aperture": 0}})).any()


@pytest.mark.parametrize(
    ("camera", "message"),
    [
        ({"focus": "neer"}, r'camera.focus.*no object is named "neer"; did you mean "near"'),
        ({"focus": 0}, "camera.focus"),
        ({"aperture": -1}, "camera.aperture"),
    ],
)
def test_a_bad_lens_is_located(camera, message):
    with pytest.raises(render3d.Render3dError, match=message):
        render3d.load_scene({"camera": camera, "objects": BALLS})


@pytest.mark.parametrize("size", [(1, 1), (3, 50), (41, 9)])
@pytest.mark.parametrize(
    "lens", [{"aperture": 1e9}, {"aperture": 1, "focus": 1e-9}, {"aperture": 50, "focus": 1e9}]
)
def test_any_lens_leaves_a_plain_wall_plain(size, lens):
    wall = {"type": "plane", "size": 500, "position": [0, 0, -1], "material": unlit("#336699")}
    assert_near(Eye((0, 0, 5), size=size).draw([wall], lens), (0x33, 0x66, 0x99, 255), 0)


def test_weak_light_blooms_from_its_blur_circle_and_not_from_its_outline():
    frame = blurred([rectangle(46, 30, 4, 4, lamp(1.45), -16)], bloom=1, **DARK)[..., 0]
    plain = blurred([rectangle(46, 30, 4, 4, lamp(1.45), -16)], **DARK)[..., 0]
    assert np.ptp(frame[28:36, 44:52]) <= 2
    # 16 pixels of 0.45 beyond white, over a circle of 16 pixels in radius. Bloom takes some of it further.
    glow = decode(255 * (frame - plain)[32, 48] / (255 - plain[32, 48]))
    assert 0.8 < glow / (16 * 0.45 / (np.pi * 16**2)) < 1.05


def test_weak_light_that_moves_leaves_no_sharp_streak():
    mover = rectangle(0, 0, 4, 4, lamp(1.45)) | {"position": [{"from": 48, "to": 128}, -32, -16]}
    frame = blurred([mover], duration=1, fps=10, motion_blur=1, **DARK)[..., 0]
    assert_near(frame[26:38, 46:54], 255 * 16 / (np.pi * 16**2), 2)
