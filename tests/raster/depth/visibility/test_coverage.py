"""Which samples a face covers."""

import numpy as np
import pytest

from tests.raster.drawing import Eye, assert_near, at, draw, mesh, pixel_centers, rectangle, unlit

every_sample_count = pytest.mark.parametrize("samples", [1, 4, 16])
HALF_WHITE = unlit(opacity=0.5)


def jittered_sheet(seed, cells, step=None):
    """A square from -1 to 1 in triangles of both windings. Inner vertices move by multiples of `step`."""
    random = np.random.default_rng(seed)
    points = np.stack(np.meshgrid(*[np.linspace(-1, 1, cells + 1)] * 2, [0.0]), axis=-1)[:, :, 0]
    shift = random.uniform(-0.45, 0.45, (cells - 1, cells - 1, 2)) / cells
    points[1:-1, 1:-1, :2] += np.round(shift / step) * step if step else shift
    index = np.arange((cells + 1) ** 2).reshape(cells + 1, -1)
    a, b, c, d = (each.ravel() for each in (index[:-1, :-1], index[:-1, 1:], index[1:, 1:], index[1:, :-1]))
    faces = np.concatenate([np.stack([a, b, c], 1), np.stack([a, c, d], 1)])
    return points.reshape(-1, 3), random.permuted(faces, axis=1)


@every_sample_count
def test_a_rectangle_covers_exactly_its_pixels(samples):
    expected = np.zeros((70, 150))
    expected[3:67, 5:140] = 255
    assert_near(draw([rectangle(5, 3, 135, 64, unlit())], (150, 70), samples=samples)[..., 0], expected, 0)


def test_a_sample_on_the_outline_belongs_to_the_top_and_left_sides():
    expected = np.zeros((32, 32))
    expected[2:6, 4:9] = 255
    assert_near(draw([rectangle(4.5, 2.5, 5, 4, unlit())], samples=1)[..., 0], expected, 0)


@pytest.mark.parametrize("samples", [4, 16])
def test_each_sample_has_a_row_and_a_column_of_its_own(samples):
    shares = np.arange(samples + 1) / samples
    columns = draw([rectangle(0, k, 2 + s, 1, unlit()) for k, s in enumerate(shares)], samples=samples)
    rows = draw([rectangle(k, 0, 1, 2 + s, unlit()) for k, s in enumerate(shares)], samples=samples)
    assert_near(columns[: samples + 1, 2, 0], 255 * shares)
    assert_near(rows[2, : samples + 1, 0], 255 * shares)


@pytest.mark.parametrize("seed", range(8))
def test_a_triangle_covers_the_pixel_centres_inside_it(seed):
    size = (150, 70)
    corners = np.random.default_rng(seed).integers(-400, 2400, (3, 2)) / 16 * [1, 0.5]
    x, y = pixel_centers(size)
    ends = zip(corners, np.roll(corners, 1, axis=0), strict=True)
    sides = np.array([(b[0] - a[0]) * (y - a[1]) - (b[1] - a[1]) * (x - a[0]) for a, b in ends])
    frame = draw([mesh([at(*each) for each in corners], [[0, 1, 2]], unlit())], size, samples=1)
    decided = (sides != 0).all(axis=0)
    assert_near(frame[decided, 0], 255 * ((sides > 0).all(axis=0) | (sides < 0).all(axis=0))[decided], 0)


@every_sample_count
@pytest.mark.parametrize(("seed", "cells", "step"), [(1, 4, None), (2, 16, 1 / 128), (3, 60, None)])
def test_shared_edges_leave_no_gap_and_never_blend_twice(samples, seed, cells, step):
    for material, level in ((unlit(), 255), (HALF_WHITE, 128)):
        sheet = mesh(*jittered_sheet(seed, cells, step), material, scale=64, position=at(50, 30))
        assert_near(draw([sheet], (100, 60), samples=samples)[..., :3], level, 1 if level == 128 else 0)


@every_sample_count
@pytest.mark.parametrize("seed", range(4))
def test_clipped_faces_stay_watertight(samples, seed):
    floor = mesh(*jittered_sheet(seed, 12), HALF_WHITE, scale=30 * 10**seed, rotation=[-90, 17 * seed, 0])
    frame = Eye((0.3, 1, 0.2), (0.5, 0, -1), size=(96, 48)).draw([floor], samples=samples)
    assert_near(frame[..., :3], 128)


def test_more_clipped_faces_than_there_is_spare_room_for():
    angles = np.linspace(0, 2 * np.pi, 900, endpoint=False)
    rim = 1e4 * np.stack([np.cos(angles), np.sin(angles), 0 * angles], axis=1)
    fan = mesh([*rim, (0, 0, 0)], [[900, k, (k + 1) % 900] for k in range(900)], HALF_WHITE)
    assert_near(Eye((0.1, 0.2, 3)).draw([fan])[..., :3], 128)


@pytest.mark.parametrize("shape", ["box", "sphere", "cylinder", "cone"])
def test_a_closed_shape_covers_every_sample_once_from_inside(shape):
    solid = {"type": shape, "rotation": [20, 30, 40], "material": HALF_WHITE}
    assert_near(Eye((0.02, -0.05, 0.03), (1, 1, 1), focal_length=9).draw([solid])[..., :3], 128)


def test_a_face_without_area_draws_nothing():
    flat = mesh([at(1, 1), at(9.5, 9.5), at(30, 30)], [[0, 1, 2], [0, 0, 1], [2, 2, 2]], unlit())
    assert not draw([flat], samples=16)[..., :3].any()


@pytest.mark.parametrize("size", [(1, 1), (1, 67), (67, 1), (7, 3), (65, 33), (16384, 3), (3, 16384)])
def test_frames_of_any_shape(size):
    width, height = size
    expected = np.zeros((height, width, 4)) + np.array([0, 0, 255, 255])
    expected[height // 2 :, width // 2 :] = (255, 0, 0, 255)
    corner = rectangle(width // 2, height // 2, 1e6, 1e6, unlit("red"))
    assert_near(draw([corner], size, background="blue"), expected, 0)


def test_a_diagonal_across_the_widest_frame_is_watertight():
    sheet = rectangle(-9000, -20000, 34000, 40000, HALF_WHITE, rotation=[0, 0, 31])
    assert_near(draw([sheet], (16384, 8))[..., :3], 128)
