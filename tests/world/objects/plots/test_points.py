import numpy as np
import pytest
from pytest import approx

from tests.world.helpers import problems_of, scene_of, snapshot_of

THREE = [[0, 0, 0], [1, 1.5, 0], [2, 6, -1]]
PLY = "ply\nformat ascii 1.0\nelement vertex 2\nproperty float x\nproperty float y\nproperty float z\n"


def dots_of(frame=0, scene=None, **keys):
    (dots,) = snapshot_of({"type": "points", **keys}, frame=frame, **(scene or {})).primitives
    return dots


def levels(dots):
    return np.rint(dots.color[:, :3] * 255).tolist()


def saved(folder, name, text):
    (folder / name).write_bytes(text.encode())
    return str(folder / name)


def test_listed_points_are_placed_sized_and_tinted():
    colors, material = ["red", "lime", "blue"], {"opacity": 0.5}
    dots = dots_of(positions=THREE, colors=colors, size=10, position=[1, 0, 0], scale=2, material=material)
    assert dots.center.tolist() == [[1, 0, 0], [3, 3, 0], [5, 12, -2]]
    assert dots.in_pixels and dots.radius.tolist() == [5] * 3
    assert dots.color.tolist() == [[1, 0, 0, 0.5], [0, 1, 0, 0.5], [0, 0, 1, 0.5]]


@pytest.mark.parametrize(
    ("keys", "expected"),
    [
        ({"values": [3, 4, 5]}, [[68, 1, 84], [33, 144, 140], [253, 231, 37]]),
        ({"values": "y", "colormap": "grey"}, [[0] * 3, [64] * 3, [255] * 3]),
        ({"values": [7, 7, 7], "colormap": "grey"}, [[128] * 3] * 3),
        ({"values": [-1, 0, 5], "colormap": "diverging"}, [[209, 229, 240], [247] * 3, [103, 0, 31]]),
        (
            {"values": "x", "range": [1.25, 0], "colormap": ["red", "blue"]},
            [[0, 0, 255], [204, 0, 51], [255, 0, 0]],
        ),
    ],
)
def test_values_run_through_the_colormap(keys, expected):
    assert np.abs(np.array(levels(dots_of(positions=THREE, **keys))) - expected).max() <= 1


def test_the_range_holds_through_an_animation():
    dots = dots_of(
        15, {"duration": 2}, positions=THREE, values=[0, 1, {"from": 2, "to": 10, "over": 1}], colormap="grey"
    )
    assert dots.color[:, 0] == approx([0, 0.1, 0.6])


def test_copies_may_differ():
    colormap = ["black", {"expr": "grey(i)"}]
    points = {
        "type": "points",
        "positions": [[0, 0, 0], [{"expr": "i"}, 1, 0]],
        "values": "y",
        "colormap": colormap,
    }
    (dots,) = snapshot_of({"type": "group", "count": 2, "children": [points]}).primitives
    assert dots.center[:, 0].tolist() == dots.color[:, 0].tolist() == [0, 0, 0, 1]


@pytest.mark.parametrize(
    "text",
    [
        "x,y,z,heat\n0,0,0,0\n1,1.5,0,1\n2,6,-1,4\n",
        "\ufeffMy scan\r\n\r\nHeat;X;Y;Z\r\n0;0;0;0\r\n1;1;1,5;0\r\n\r\n4;2;6;-1\r\n",
    ],
)
def test_a_table_gives_positions_and_values(tmp_path, text):
    points = {"file": saved(tmp_path, "a.CSV", text), "values": "heat", "colormap": "grey"}
    dots = dots_of(**points)
    assert dots.center.tolist() == THREE and dots.color[:, 0].tolist() == [0, 0.25, 1]
    assert tmp_path / "a.CSV" in scene_of({"type": "points", **points}).files


def test_columns_choose_the_axes_and_the_colours(tmp_path):
    file = saved(tmp_path, "a.json", '[{"lat": 1, "lon": 2.50, "paint": "#0080ff"}]')
    dots = dots_of(file=file, columns=["lon", "lat"], colors="paint")
    assert dots.center.tolist() == [[2.5, 1, 0]] and levels(dots) == [[0, 128, 255]]


def test_a_point_cloud_keeps_its_colours_or_takes_the_materials(tmp_path):
    channels = "".join(f"property uchar {name}\n" for name in ("red", "green", "blue"))
    painted = saved(tmp_path, "a.ply", f"{PLY}{channels}end_header\n0 0 0 10 128 200\n1 2 3 255 0 0\n")
    dots = dots_of(file=painted)
    assert dots.center.tolist() == [[0, 0, 0], [1, 2, 3]] and levels(dots) == [[10, 128, 200], [255, 0, 0]]
    plain = saved(tmp_path, "b.ply", f"{PLY}end_header\n0 0 0\n1 2 3\n")
    assert levels(dots_of(file=plain, material={"color": "gold"})) == [[255, 215, 0]] * 2


@pytest.mark.parametrize(
    ("name", "text", "keys", "words"),
    [
        ("a.csv", "x,y,z\n1,2,3\n1,,3\n", {}, 'row 2 of a.csv (line 3), column "y"'),
        ("a.csv", "x,y,z\n1,2,3\n1,nan,3\n", {}, 'row 2 of a.csv (line 3), column "y"'),
        ("a.csv", "x;y;z\n1.234;2,5;3\n", {}, "thousands"),
        ("a.csv", "1,2,3\n4,5,6\n", {}, "must name the columns"),
        ("a.csv", "x,y,z,heat\n1,2,3,4\n", {"values": "haet"}, 'did you mean "heat"'),
        ("a.csv", "x,y,z\n1,2,3\n", {"colors": "z"}, "expected a colour"),
        ("a.csv", "x,y,z\n1,2,3\n", {"values": [1, 2]}, "each of the 1 points, not 2"),
        ("a.csv", "x,y,z\n1,2,3\n", {"colormap": "magma"}, 'needs "values"'),
        ("a.csv", "x,y,z\n1,2,3\n", {"positions": THREE}, "either"),
        ("a.obj", "v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n", {}, "type: model"),
        ("a.las", "", {}, ".ply"),
    ],
)
def test_mistakes_are_named(tmp_path, name, text, keys, words):
    (problem,) = problems_of({"type": "points", "file": saved(tmp_path, name, text), **keys})
    assert words in problem
