import subprocess
import sys

import numpy as np
import pytest

import render3d
from render3d.geometry import shapes
from render3d.geometry.mesh import Mesh
from render3d.raster.pillow.draw import left_out
from render3d.shading.material import Material, Pbr
from render3d.snapshot import Fog, Light

RED, GREEN, BLUE = (1, 0, 0, 1), (0, 1, 0, 1), (0, 0, 1, 1)


def srgb(linear):
    return 255 * (1.055 * linear ** (1 / 2.4) - 0.055)


def jittered_sheet(cells, side):
    """A square about the origin, of irregular triangles that lie in no one plane."""
    y, x = np.mgrid[: cells + 1, : cells + 1].astype(float)
    points = np.stack([x, y, 0 * x], axis=-1)
    points[1:-1, 1:-1] += np.random.default_rng(1).uniform(-0.2, 0.2, (cells - 1, cells - 1, 3))
    corner = (np.arange(cells)[:, None] * (cells + 1) + np.arange(cells)).reshape(-1, 1)
    faces = corner + np.array([0, 1, cells + 2, 0, cells + 2, cells + 1])
    return Mesh((points.reshape(-1, 3) / cells - (0.5, 0.5, 0)) * side, faces.reshape(-1, 3))


@pytest.mark.parametrize("samples", [1, 4, 16])
@pytest.mark.parametrize("alpha, level", [(1, 255), (0.5, 128)])
def test_a_quad_covers_exactly_its_pixels_once(stage, samples, alpha, level):
    stage.add("plane", (1, 1, 1, alpha), scale=40, position=(2, 5, 0))
    expected = np.zeros((64, 64))
    expected[7:47, 14:54] = level
    assert (stage.draw(samples)[..., 0] == expected).all()


@pytest.mark.parametrize("cells", [7, 50])
def test_a_translucent_sheet_has_no_seams(stage, cells):
    stage.add(jittered_sheet(cells, 60), (1, 1, 1, 0.5))
    assert (stage.draw()[2:62, 2:62, 0] == 128).all()


def test_a_dense_mesh_has_no_gaps_even_where_it_is_cut_and_little_outline(stage):
    stage.add(jittered_sheet(60, 50))
    stage.add("plane", (1, 1, 1, 0.5), scale=30, rotation=(20, 50, 10))
    frame = stage.draw()[..., 0]
    assert (frame[7:57, 7:57] == 255).all()
    frame[7:57, 7:57] = 0
    assert frame.max() <= 128
    assert frame.sum() <= 128 * 2 * 51


def test_strips_join(stage):
    stage.size = (1500, 400)
    stage.add("plane", (1, 1, 1, 0.5), scale=5000, rotation=(0, 0, 33))
    assert (stage.draw() == (128, 128, 128, 255)).all()


def test_a_half_covered_pixel_is_half_bright(stage):
    stage.add("plane", scale=41)
    assert stage.draw()[32, 10:14, 0].tolist() == [0, 128, 255, 255]


def test_both_sides_of_a_translucent_box_show(stage):
    stage.add("box", (1, 1, 1, 0.5), scale=30, rotation=(20, 30, 0))
    assert (stage.draw()[22:42, 22:42, 0] == 192).all()


def test_degenerate_culled_and_catching_faces_draw_nothing(stage):
    stage.add(Mesh(np.array([[-9.0, -9, 0], [0, 0, 0], [9, 9, 0]]), np.array([[0, 1, 2]])))
    stage.add("plane", material=Material("unlit", double_sided=False), scale=30, rotation=(0, 180, 0))
    stage.add("plane", material=Material("unlit", shadow_catcher=True), scale=30)
    assert not stage.draw()[..., :3].any()


@pytest.mark.parametrize("turn", [60, 240])
@pytest.mark.parametrize("mesh", [shapes.plane(), Mesh(shapes.plane().positions, shapes.plane().faces)])
def test_lambert_on_either_side(stage, turn, mesh):
    stage.lights = [Light("ambient", np.full(3, 0.1)), Light("sun", np.full(3, 0.8), np.array([0.0, 0, -1]))]
    stage.add(mesh, material=Material(emissive=(0.2, 0, 0)), scale=60, rotation=(0, turn, 0))
    assert np.abs(stage.draw()[4:60, 20:44, :3] - srgb(np.array([0.7, 0.5, 0.5]))).max() < 0.6


def test_vertex_colours_are_averaged_in_linear_light(stage):
    positions = np.array([[-30.0, -30, 0], [30, -30, 0], [0, 30, 0]])
    stage.add(Mesh(positions, np.array([[0, 1, 2]]), colors=np.array([RED, GREEN, BLUE], float)))
    assert stage.draw()[32, 32, :3] == pytest.approx([srgb(1 / 3)] * 3, abs=0.6)


def test_a_point_light_and_fog_vary_across_a_large_face(stage):
    stage.size = (400, 400)
    stage.look((0, 0, 2), zoom=200)
    stage.lights = [Light("point", np.ones(3), np.array([0.0, 0, 1]))]
    stage.fog = Fog(np.array([0.0, 0, 1]), 2, 6)
    stage.add("plane", material=Material(), scale=1000)
    square = np.square((np.mgrid[:400, :400] - 199.5) / 100).sum(axis=0)
    fog = (np.sqrt(square + 4) - 2) / 4
    lit = srgb(1 / np.sqrt(square + 1)) * (1 - fog)
    assert np.abs(stage.draw()[..., :3] - np.dstack([lit, lit, lit + 255 * fog])).max() < 5


def test_a_box_stands_on_a_floor_that_runs_behind_the_camera(stage):
    for x in (-20, 0, 20):
        stage.primitives.clear()
        stage.look((x, 2, 4), (x, 0.5, 0), zoom=100)
        stage.add("box", RED, position=(x, 0.5, 0))
        alone = stage.draw()[..., 0]
        stage.add("plane", GREEN, scale=500, rotation=(-90, 0, 0))
        frame = stage.draw()
        assert (frame[..., 0] == alone).all()
        assert (frame[-1] == (0, 255, 0, 255)).all()


@pytest.mark.parametrize("x", [-1, 1])
def test_coplanar_faces_follow_scene_order(stage, x):
    stage.look((3, 1, 4))
    stage.add("plane", BLUE, position=(-x, 0, 0))
    stage.add("plane", RED, scale=4)
    stage.add("plane", GREEN, position=(x, 0, 0))
    frame = stage.draw()
    assert frame[stage.pixel_of((x, 0, 0))].tolist() == [0, 255, 0, 255]
    assert not frame[..., 2].any()


def test_crossing_faces_each_show_their_nearer_half(stage):
    stage.add("plane", RED, scale=60, rotation=(0, 30, 0))
    stage.add("plane", GREEN, scale=60, rotation=(0, -30, 0))
    frame = stage.draw()
    assert (frame[4:60, 8:32, 0] == 255).all() and (frame[4:60, 32:56, 1] == 255).all()


def test_light_adds_and_saturates(stage):
    stage.background[0, 0] = (100, 200, 0, 255)
    stage.add("plane", (1, 1, 0, 0.4), Material("unlit", blend="add"), scale=64)
    assert (stage.draw() == (202, 255, 0, 255)).all()


def test_a_transparent_background_leaves_no_dark_fringe(stage):
    stage.background[:] = 0
    stage.add("plane", (1, 1, 0, 0.5), scale=33, rotation=(0, 0, 20))
    frame = stage.draw()
    assert frame.flags.writeable and frame.flags.c_contiguous
    assert np.unique(frame[..., 3]).tolist() == [0, 32, 64, 96, 128]
    assert (frame[frame[..., 3] > 0][:, :3] == (255, 255, 0)).all()
    assert stage.draw(premultiplied=True)[32, 32].tolist() == [128, 128, 0, 128]


@pytest.mark.parametrize("width", [1, 64])
def test_a_background_shows_as_it_is(stage, width):
    stage.background = np.random.default_rng(1).integers(0, 256, (64, width, 4), np.uint8)
    stage.background[..., 3] = 255
    assert (stage.draw() == stage.background).all()
    stage.add("plane", scale=2, position=(0, 31, 0))
    assert (stage.draw()[2:] == stage.background[2:]).all()


def test_only_requested_features_are_reported(stage):
    stage.add("box", material=Material())
    assert left_out(stage.snapshot()) == set()
    stage.add("box", material=Material(pbr=Pbr(metallic=1)))
    stage.lights = [Light("sun", np.ones(3), np.array([0.0, -1, 0]), shadows=True)]
    assert left_out(stage.snapshot()) == {"shadows", "metallic and roughness"}


@pytest.mark.parametrize(
    ("keys", "notice"),
    [({}, ""), ({"ground": True}, "shadows"), ({"environment": "overcast"}, "the environment's shadows")],
)
def test_a_ground_and_a_chosen_environment_are_reported(keys, notice, caplog):
    scene = {"size": [16, 16], "raster": "pillow", "objects": [{"type": "box"}], **keys}
    render3d.Renderer(scene).render()
    assert notice in caplog.text
    assert bool(caplog.text) == bool(notice)


def test_numba_is_not_imported():
    code = "import sys, render3d.raster.pillow.draw; sys.exit('numba' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0
