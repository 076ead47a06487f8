"""Discs, lines and the edges of meshes."""

import numpy as np
import pytest

from tests.raster.drawing import (
    FLOOR,
    Eye,
    assert_near,
    at,
    centroid,
    discs,
    draw,
    line,
    pixel_centers,
    rectangle,
    unlit,
)


@pytest.mark.parametrize("radius", [0.3, 0.7, 1, 2.5, 12])
def test_a_disc_keeps_its_area_and_moves_smoothly(radius):
    for shift in np.linspace(0, 1, 6):
        center = (63.5 + shift, 31.8 + shift / 2)
        ink = draw([discs([at(*center)], radius)], (128, 64))[..., 0] / 255
        assert ink.sum() == pytest.approx(np.pi * radius**2, rel=0.1 if radius < 2 else 0.01)
        assert_near(centroid(ink), center, 0.12)


@pytest.mark.parametrize(("z", "factor"), [(100, 1.5), (-100, 0.75)])
def test_perspective_scales_a_discs_place_and_radius(z, factor):
    ink = Eye((0, 0, 300), focal_length=300).draw([discs([[8, 4, z]], 4)])[..., 0] / 255
    assert_near(centroid(ink), (24 + 8 * factor, 16 - 4 * factor), 0.02)
    assert ink.sum() == pytest.approx(np.pi * (4 * factor) ** 2, rel=0.01)


def test_discs_behind_the_eye_or_a_face_are_hidden():
    assert not Eye((0, 0, 3)).draw([discs([[0, 0, 4], [0, 0, 3]], 1)])[..., :3].any()
    frame = draw([discs([at(16, 16, -1)], 40), rectangle(0, 0, 16, 32, unlit("black"))])
    assert_near(frame[..., 0], 255 * (np.arange(32) >= 16), 0)


def test_a_disc_reaches_in_from_outside_the_frame():
    assert_near(draw([discs([at(-1000, 16)], 1010)])[16, :, 0], 255 * (np.arange(32) < 10))


@pytest.mark.parametrize("width", [0.4, 1, 2, 5.5])
@pytest.mark.parametrize("rise", [0, 9, 45])
def test_a_line_has_its_width(width, rise):
    ink = draw([line([at(-10, 8.3), at(140, 8.3 + rise)], width)], (130, 64))[..., 0] / 255
    assert ink.sum() / 130 == pytest.approx(width * np.hypot(150, rise) / 150, rel=0.02)
    assert_near(centroid(ink), (65, 8.3 + rise / 2), 0.2)


@pytest.mark.parametrize("y", [8, 8.3, 8.5])
@pytest.mark.parametrize("width", [1, 2, 3])
def test_without_antialiasing_a_line_is_whole_pixels_wide(y, width):
    ink = draw([line([at(-5, y), at(40, y)], width)], samples=1)[..., 0]
    assert_near(np.sort(ink, axis=0), 255 * (np.arange(32)[:, None] >= 32 - width), 0)


@pytest.mark.parametrize("closed", [False, True])
@pytest.mark.parametrize("corners", [3, 4, 12, 200])
def test_joints_blend_once_and_leave_no_gap(corners, closed):
    angles = np.linspace(0, 2 * np.pi, corners, endpoint=False)
    points = 32 + 24 * np.stack([np.cos(angles), np.sin(angles)], axis=1)
    if corners == 200 and not closed:
        points = points[:150]  # ends that overlap are two strokes, and may blend twice
    frame = draw([line([at(*each) for each in points], 6, "#ffffff80", closed=closed)], (64, 64))
    start, end = (points, np.roll(points, -1, axis=0)) if closed else (points[:-1], points[1:])
    offset = np.stack(pixel_centers((64, 64)), axis=-1)[:, :, None] - start
    along = np.clip((offset * (end - start)).sum(-1) / ((end - start) ** 2).sum(-1), 0, 1)
    distance = np.linalg.norm(offset - along[..., None] * (end - start), axis=-1).min(axis=-1)
    assert_near(frame[..., 0], 128 * np.clip(3.5 - distance, 0, 1), 1.5)


def test_a_repeated_point_does_not_blend_twice():
    frame = draw([line([at(4, 16), at(16, 16), at(16, 16), at(28, 16)], 6, "#ffffff80")])
    assert_near(frame[14:18, 4:28, 0], 128)


@pytest.mark.parametrize("height", [0.3, 1, 3])
def test_a_line_on_a_floor_keeps_its_width_and_one_below_is_hidden(height):
    eye, floor = (
        Eye((0, height, 3)),
        {"type": "plane", "size": 99, "rotation": FLOOR, "material": unlit("black")},
    )
    path = line([[-1, 0, 0.5], [1, 0, 0], [0.5, 0, -2]], 4)
    assert_near(eye.draw([path, floor]), eye.draw([path]))
    assert not eye.draw([path | {"position": [0, -0.4, 0]}, floor])[..., :3].any()


def test_a_line_that_passes_the_eye_is_cut():
    ink = Eye((0, 1, 0), (0, 1, -1)).draw([line([[0, 0, -10], [0, 0, 10]], 2)])[..., 0]
    assert_near(ink[21:], 255 * np.isin(np.arange(48), (23, 24)))
    assert not ink[:18].any()


EYE = Eye((2, 1.5, 3), focal_length=130, size=(72, 72))


def outlined(shape, mode="creases", material=(), **keys):
    edges = {"color": "white", "width": 3, "mode": mode}
    return {"type": shape, "material": unlit("black", edges=edges, **dict(material)), **keys}


@pytest.mark.parametrize("double_sided", [True, False])
@pytest.mark.parametrize("scale", [1, [-1, 1, 1]])
@pytest.mark.parametrize("mode", ["creases", "all"])
def test_a_box_shows_its_nine_near_edges(mode, scale, double_sided):
    ink = EYE.draw([outlined("box", mode, {"double_sided": double_sided}, scale=scale)])[..., 0]
    for axis in range(3):
        for signs in ((1, 1), (1, -1), (-1, 1), (-1, -1)):
            point = np.insert(np.array(signs) / 2, axis, -0.3)
            if signs != (-1, -1):
                assert ink[EYE.pixel(point)] == 255
            elif mode == "creases":
                assert ink[EYE.pixel(point)] == 0
    assert ink[EYE.pixel((0, 0, 0.5))] == (255 if mode == "all" else 0)


def test_a_sphere_has_an_unbroken_outline_and_nothing_inside():
    ink = EYE.draw([outlined("sphere", radius=0.8)])[..., 0]
    x, y = pixel_centers(EYE.size)
    outside = np.hypot(x - 36, y - 36) - 130 * np.tan(np.arcsin(0.8 / np.linalg.norm(EYE.position)))
    assert (ink[(outside > 0) & (outside < 0.8)] >= 250).all()
    assert not ink[np.abs(outside) > 2.5].any()


def test_edges_are_hidden_by_other_objects():
    screen = {"type": "plane", "size": 20, "position": [0, 0, 0.7], "material": unlit("black")}
    assert not EYE.draw([outlined("box"), screen])[..., :3].any()


def test_a_culled_face_has_no_edges():
    assert EYE.draw([outlined("plane", rotation=[0, 180, 0])])[..., :3].any()
    assert not EYE.draw([outlined("plane", "all", {"double_sided": False}, rotation=[0, 180, 0])])[
        ..., :3
    ].any()
