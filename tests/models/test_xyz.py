import pytest

from render3d import AssetError

RED_AND_BLUE = [[1, 0, 0], [0, 0, 1]]


@pytest.mark.parametrize(
    "text",
    [
        "0.5 0 0\n1 2 -3\n",
        "\ufeff//X,Y,Z\r\n2\r\n0.5,0,0\r\n\r\n1, 2, -3",
        "x\ty\tz\n# a\n0,5\t0\t0 # b\n1\t2\t-3\nnan nan nan\n",
        "0,5;0;0\n1;2;-3\n",
        "0.5, 0, 0,\n1, 2, -3,\n",
    ],
)
def test_tables_as_people_save_them(load, text):
    facts = load("a.xyz", text).facts
    assert (facts.points, facts.bounds) == (2, ((0.5, 0, -3), (1, 2, 0)))


@pytest.mark.parametrize(
    ("first", "second", "colors"),
    [
        ("255 0 0", "0 0 255", RED_AND_BLUE),
        ("65535 0 0", "0 0 65535", RED_AND_BLUE),
        ("1 0 0", "0 0 0", [[1, 0, 0], [0, 0, 0]]),
        ("255 0 0 255", "0 0 255 255", RED_AND_BLUE),
        ("17 255 0 0", "90 0 0 255", RED_AND_BLUE),
        ("255 0 0 0 -1 0", "0 0 255 1 0 0", RED_AND_BLUE),
        ("0 -1 0 255 0 0", "1 0 0 0 0 255", RED_AND_BLUE),
        ("0 0.6 0.8", "1 0 0", None),
        ("17", "90", None),
    ],
)
def test_colours_are_told_from_normals_and_intensity(load, first, second, colors):
    found = load("a.xyz", f"0 0 0 {first}\n1 1 1 {second}\n").instances()[0].meshes.colors
    assert (found if found is None else found.T[:, :3].tolist()) == colors


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("x y z\n0 0 0\n\n1 one 1\n2 2 2\n", "a.xyz:4: .*'one'"),
        ("0 0 0\n1 1", "a.xyz:2: .*columns"),
        ("0 0\n", "three numbers"),
        ("0 0 1e30\n", "not a finite number"),
        ("", "nothing to draw"),
        ("1\nhelium\nHe 0 0 0\n", "molecule"),
    ],
)
def test_bad_tables_are_refused(load, text, message):
    with pytest.raises(AssetError, match=message):
        load("a.xyz", text)
