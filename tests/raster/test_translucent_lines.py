"""One object's translucent lines have one tone, in both rasterizers."""

import numpy as np
import pytest

import render3d

HALF_BLACK = "#00000080"  # 127 on white, and 63 if laid twice

pytestmark = pytest.mark.parametrize("raster", ["depth", "pillow"])


def draw(raster, *objects, **keys):
    scene = {"size": [120, 90], "background": "white", "raster": raster, "objects": list(objects), **keys}
    return render3d.render_frame(scene)[..., 0].astype(int)


def wireframe(kind, color=HALF_BLACK, mode="creases", **keys):
    material = {"opacity": 0, "edges": {"color": color, "width": 7, "mode": mode}}
    return {"type": kind, "material": material, **keys}


def line(points, color=HALF_BLACK):
    return {"type": "lines", "points": points, "width": 9, "material": {"color": color}}


@pytest.mark.parametrize("samples", [1, 4, 16])
@pytest.mark.parametrize(
    "make",
    [
        lambda color: wireframe("box", color),
        lambda color: wireframe("cylinder", color),
        lambda color: wireframe("sphere", color, "all", segments=8),
        lambda color: line(
            [[0, 0, 0], [1, 1, 0], [1.01, 1, 0], [1.02, 0.99, 0], [1, 0, 0], [0, 1, 0]], color
        ),
    ],
)
def test_they_cover_what_opaque_ones_do_at_one_tone(raster, samples, make):
    translucent, opaque = (draw(raster, make(color), samples=samples) for color in (HALF_BLACK, "black"))
    assert translucent.min() >= 126
    assert np.median(translucent[opaque == 0]) == pytest.approx(127, abs=1)
    assert np.mean(translucent[opaque == 0] > 160) < 0.01


def test_two_objects_still_darken_each_other(raster):
    assert draw(raster, line([[0, 0, 0], [1, 1, 0]]), line([[1, 0, 0], [0, 1, 0]])).min() == pytest.approx(
        63, abs=1
    )


def test_a_hidden_line_takes_nothing_from_one_in_front(raster):
    wall = {"type": "plane", "size": 9, "material": {"color": "white", "shading": "unlit"}}
    cross = line([[-1, 0, -1], [1, 0, -1], [0, 1, 1], [0, -1, 1]])
    assert draw(raster, wall, cross, camera={"position": [0, 0, 5]})[45, 60] == pytest.approx(127, abs=1)
