"""Scenes large or crowded enough to take the rasterizer's shortcuts, which must not show."""

import numpy as np
import pytest

from render3d.geometry import shapes
from render3d.image.texture import Texture, TextureMap
from render3d.shading.material import Edges, Material


def textured(rows, **options):
    return Material("unlit", TextureMap(Texture(np.array(rows, np.uint8)), **options))


def test_a_heap_of_opaque_squares_shows_the_nearest_at_each_pixel(stage):
    stage.size, expected, random = (256, 256), np.zeros((256, 256), int), np.random.default_rng(2)
    for level in range(1, 256):
        side = random.integers(2, 90)
        left, top = random.integers(0, 257 - side, 2)
        position = (left + side / 2 - 128, 128 - top - side / 2, level / 10)
        stage.add("plane", (level / 255, 0, 0, 1), scale=float(side), position=position)
        expected[top : top + side, left : left + side] = level
    assert (stage.draw()[..., 0] == expected).all()


@pytest.mark.parametrize("blend", ["normal", "add"])
def test_a_large_slanted_translucent_square_is_painted_once(stage, blend):
    stage.size = (300, 300)
    stage.add("plane", (1, 1, 1, 0.4), Material("unlit", blend=blend), scale=200, rotation=(0, 0, 45))
    red, from_center = stage.draw()[..., 0], np.abs(np.indices((300, 300)) - 149.5).sum(axis=0)
    assert (red[from_center <= 140] == 102).all()
    assert not red[from_center >= 143].any()


def test_glass_shows_before_an_opaque_texture_and_not_behind_it(stage):
    stage.add("plane", (1, 0, 0, 0.4), scale=64, position=(0, 0, -1))
    stage.add("plane", material=textured([[(0, 100, 0, 255)] * 2]), scale=32)
    stage.add("plane", (0, 0, 1, 0.4), scale=16, position=(0, 0, 1))
    assert stage.draw()[32, [8, 20, 32], :3].tolist() == [[102, 0, 0], [0, 100, 0], [0, 60, 102]]


def test_a_pixel_shared_by_two_textures_and_the_background(stage):
    stage.add("plane", material=textured([[(200, 0, 0, 255)] * 2]), scale=20, position=(10.5, 10.5, 0))
    stage.add("plane", material=textured([[(0, 200, 0, 255)] * 2]), scale=20, position=(-9.5, 0, 0))
    assert stage.draw()[31, 32].tolist() == [50, 100, 0, 255]


@pytest.mark.parametrize("turn", [0, 90])
def test_an_enlarged_texture_is_interpolated_whether_or_not_it_is_turned(stage, turn):
    ramp = textured([[(0, 0, 0, 255), (240, 0, 0, 255)]] * 2, wrap=("clamp", "clamp"))
    stage.add("plane", material=ramp, scale=64, rotation=(0, 0, turn))
    expected = np.interp(np.arange(64) + 0.5, [16, 48], [0, 240])
    assert np.abs(np.rot90(stage.draw()[..., 0], -turn // 90) - expected).max() <= 1


def test_edges_on_a_curved_surface_of_large_faces_are_unbroken(stage):
    stage.size, material = (800, 800), Material("unlit", edges=Edges((0, 1, 0, 1), 3, "all"))
    stage.look((1, 1, 2), zoom=1400)
    stage.add(mesh := shapes.sphere(32), (1, 0, 0, 1), material, scale=0.5)
    middles = (mesh.positions[mesh.faces] + mesh.positions[np.roll(mesh.faces, 1, axis=1)]).reshape(-1, 3) / 4
    facing = middles[middles @ stage.camera.position > 0.9]
    green = stage.draw()[..., 1]
    assert min(green[stage.pixel_of(point)] for point in facing) > 200


def test_a_disc_meets_a_curved_surface_along_a_clean_line(stage):
    stage.size = (240, 240)
    stage.add(shapes.sphere(24), (1, 0, 0, 1), scale=100)
    stage.discs([(0, 0, 60)], 110, (0, 1, 0, 1))
    red, from_center = stage.draw()[..., 0], np.hypot(*(np.indices((240, 240)) - 119.5))
    assert (red[from_center < 77.5] == 255).all()
    assert not red[from_center > 81].any()
