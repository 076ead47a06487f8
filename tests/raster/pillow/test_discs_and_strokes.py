import numpy as np
import pytest

from render3d.geometry import shapes
from render3d.shading.material import Edges, Material

OUTLINED = Material("unlit", edges=Edges((0, 1, 0, 1), 4))


@pytest.mark.parametrize("radius", [0.5, 1.5, 9])
def test_a_disc_keeps_its_area_and_centre_between_pixels(stage, radius):
    for shift in np.linspace(0, 1, 6):
        stage.primitives.clear()
        stage.discs([(shift, 0, 0)], radius)
        light = stage.draw()[..., 0] / 255
        assert light.sum() == pytest.approx(np.pi * radius**2, rel=0.08)
        assert np.average(np.arange(64) + 0.5, weights=light.sum(axis=0)) == pytest.approx(
            32 + shift, abs=0.08
        )


def test_discs_and_faces_hide_one_another(stage):
    stage.discs([(-15, 0, 5), (15, 0, -5)], 8, (1, 0, 0, 0.5))
    stage.add("plane", (0, 0, 1, 1), scale=60)
    frame = stage.draw()
    assert frame[32, 17].tolist() == [128, 0, 127, 255]
    assert frame[32, 47].tolist() == [0, 0, 255, 255]


def test_added_light_exceeds_alpha_only_when_premultiplied(stage):
    stage.background[:] = 0
    stage.discs([(0, 0, 0), (0, 0, 1)], 8, (1, 0, 0, 0.4), additive=True)
    assert stage.draw(premultiplied=True)[32, 32].tolist() == [204, 0, 0, 0]
    assert stage.draw()[32, 32].tolist() == [255, 0, 0, 204]


@pytest.mark.parametrize("end", [(20, 0), (0, 20), (17, -11), (-3, -21), (0, 0)])
def test_a_stroke_covers_what_is_within_its_radius(stage, end):
    stage.line([(0, 0, 0), (*end, 0)], 9.3)
    y, x = np.mgrid[:64, :64] - 31.5
    along = np.clip((x * end[0] - y * end[1]) / max(np.dot(end, end), 1), 0, 1)
    assert ((stage.draw(1)[..., 0] > 0) == (np.hypot(x - along * end[0], y + along * end[1]) < 4.65)).all()


def test_joints_blend_once_and_leave_no_gap(stage):
    points = [(-25, -20, 0), (-5, -20, 1), (-5, 0, 2), (-5, 15, 0), (15, 22, 3), (22, -20, 0)]
    stage.line(points, 8)
    opaque = stage.draw(1)[..., 0] > 0
    stage.primitives.clear()
    stage.line(points, 8, (1, 1, 1, 0.5))
    assert (stage.draw(1)[..., 0] == 128 * opaque).all()


def test_a_line_on_a_floor_keeps_its_width(stage):
    stage.look((0, 1, 6))
    stage.line([(-2, 0, 0), (2, 0, 0)], 6, (1, 0, 0, 1))
    stage.add("plane", (0, 0, 1, 1), scale=50, rotation=(-90, 0, 0))
    assert stage.draw()[:, 32, 0].sum() == 6 * 255


def test_edges_lie_over_their_faces_and_under_nearer_ones(stage):
    stage.look((3, 2, 4), zoom=160)
    stage.add("box", (1, 0, 0, 1), OUTLINED)
    frame = stage.draw()
    assert frame[stage.pixel_of((0.5, 0, 0.5))].tolist() == [0, 255, 0, 255]
    assert frame[stage.pixel_of((-0.5, -0.2, -0.5))].tolist() == [255, 0, 0, 255]
    stage.add("plane", (0, 0, 1, 1), scale=9, position=(0, 0, 0.7))
    assert not stage.draw()[..., 1].any()


def test_edges_of_a_fine_mesh_are_unbroken(stage):
    stage.size = (400, 400)
    stage.add(
        shapes.sphere(48), (1, 0, 0, 1), Material("unlit", edges=Edges((0, 1, 0, 1), 2, "all")), scale=99
    )
    assert stage.draw()[199:201, 110:290, 1].mean() > 250  # the equator
