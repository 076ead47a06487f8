"""Changes to a model that its default picture does not show."""

import json
from dataclasses import dataclass, field, replace
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest
from PIL import Image

from render3d.frozen import frozen
from render3d.golden.model_facts import model_facts
from render3d.models.reading import read_model

CORNERS = np.array([(x, y, z) for x in (0, 4) for y in (0, 3) for z in (0, 2)], float)
QUADS = [
    (0, 1, 3, 2),
    (4, 6, 7, 5),
    (0, 4, 5, 1),
    (2, 3, 7, 6),
    (1, 5, 7, 3),
    (0, 2, 6, 4),
]  # the last is z = 0
BOX = np.array([CORNERS[[a, *pair]] for a, b, c, d in QUADS for pair in ((b, c), (c, d))])
SMALL = ("--size", "48x36", "--raster", "pillow")
# A second triangle, too small to cover a pixel, has a material of its own.
OBJ = """mtllib part.mtl
v 0 0 0\nv 1 0 0\nv 0 1 0\nv 0.9 0.9 0\nv 0.9001 0.9 0\nv 0.9 0.9001 0\nvt 0 0
usemtl paint\nf 1 2 3\nusemtl label\nf 4/1 5/1 6/1
"""
MTL = "newmtl paint\nKd 1 0 0\nnewmtl label\nKd 1 1 1\nmap_Kd label.png\n"


def save_stl(triangles):
    records = np.zeros(len(triangles), [("normal", "<f4", 3), ("corners", "<f4", (3, 3)), ("spare", "<u2")])
    records["corners"] = triangles
    Path("part.stl").write_bytes(bytes(80) + len(records).to_bytes(4, "little") + records.tobytes())


@pytest.fixture
def check_stl(run):
    def check(triangles, *flags):
        save_stl(triangles)
        return json.loads(run("test", "part.stl", "--json", *flags)[1])["results"][0]

    assert check(BOX, *SMALL, "--update")["status"] == "created"
    return check


@pytest.mark.parametrize(
    ("triangles", "message"),
    [
        (BOX * 25.4, "the model is 25.4 times its recorded size"),
        (BOX / 1000, "the model is 0.001 times its recorded size"),
        (BOX + np.array([10, 0, -0.5]), "the model moved by [10, 0, -0.5]"),
        (BOX * [1, 1, 1.001], "the bounds are [0, 0, 0] to [4, 3, 2.002], not [0, 0, 0] to [4, 3, 2]"),
        (np.concatenate([BOX, BOX[:1] / 2 + 0.5]), "the count of triangles is 13, not 12"),
    ],
)
def test_a_change_of_geometry_fails_under_any_tolerance(check_stl, triangles, message):
    result = check_stl(triangles, "--tolerance", 255)
    assert result["status"] == "failed" and message in result["messages"]


def test_a_hole_in_the_underside_shows_from_below(check_stl):
    result = check_stl(BOX[:-1])
    assert "the count of triangles is 11, not 12" in result["messages"]
    assert (result["changed_frames"], result["changed_sides"]) == ([], ["bottom"])


def test_a_dent_that_changes_no_count_shows_from_its_side(check_stl):
    def with_floor_at(height):
        ring = CORNERS[list(QUADS[-1])]
        return np.concatenate([BOX[:-2], [(ring[i - 1], ring[i], (2, 1.5, height)) for i in range(4)]])

    check_stl(with_floor_at(1.4), "--update")
    assert check_stl(with_floor_at(1.9))["messages"][0] == "changed sides: bottom"


def test_a_chosen_view_drops_the_other_sides_but_not_the_facts(check_stl):
    assert len(list(Path("golden").glob("*.png"))) == 7
    check_stl(BOX, *SMALL, "--view", "top", "--update")
    assert len(list(Path("golden").glob("*.png"))) == 1
    assert [check_stl(each)["status"] for each in (BOX, BOX * 2)] == ["passed", "failed"]


def test_a_model_within_a_scene_is_checked_by_its_facts(run):
    def check(*files, flags=()):
        objects = [{"type": "model", "file": file} for file in files]
        Path("scene.json").write_text(json.dumps({"objects": objects}))
        return json.loads(run("test", "scene.json", "--json", *SMALL, *flags)[1])["results"][0]["messages"]

    save_stl(BOX)
    check("part.stl", flags=["--update"])
    Path("part.stl").rename("renamed.stl")
    assert check("renamed.stl") == []
    save_stl(BOX * 25.4)
    assert check("part.stl")[0] == "part.stl: the model is 25.4 times its recorded size"
    save_stl(BOX[:-1])
    assert check("part.stl")[-1] == "part.stl: the count of triangles is 11, not 12"
    assert "the baseline has no record of renamed.stl" in check("part.stl", "renamed.stl")
    check("part.stl", "renamed.stl", flags=["--update"])
    assert check("renamed.stl", "part.stl") == []
    assert "part.stl is no longer in the scene" in check("renamed.stl")


def test_the_fixture_checks_a_models_facts(golden, run):
    save_stl(BOX)
    golden = replace(golden, folder=Path("golden"), update=True)
    golden("part.stl", "part", size=(16, 16), raster="pillow")
    save_stl(BOX * 2)
    with pytest.raises(AssertionError, match="2 times its recorded size"):
        replace(golden, update=False, _named=set())("part.stl", "part", size=(16, 16), raster="pillow")


@pytest.fixture
def painted(run):
    Path("part.obj").write_text(OBJ)
    Path("part.mtl").write_text(MTL)
    Image.new("RGB", (4, 2), "white").save("label.png")
    assert run("test", "part.obj", *SMALL, "--update")[0] == 0


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (
            lambda: Path("part.mtl").write_text(MTL + "d 0.5\n"),
            "the color is [1, 1, 1, 0.5], not [1, 1, 1, 1]",
        ),
        (
            lambda: Path("part.mtl").write_text(MTL + "Ke 1 0 0\n"),
            "the emissive color is [1, 0, 0], not [0, 0, 0]",
        ),
        (lambda: Path("part.mtl").write_text(MTL.replace("map_Kd", "#")), "the color texture is gone"),
        (lambda: Image.new("RGB", (4, 2), "snow").save("label.png"), "the color texture has other pixels"),
        (
            lambda: Image.new("RGB", (2, 2), "white").save("label.png"),
            "the color texture is 2x2 pixels, not 4x2",
        ),
    ],
)
def test_a_changed_material_value_fails_though_no_pixel_shows_it(run, painted, change, message):
    change()
    status, output, _ = run("test", "part.obj")
    assert status == 1 and f'material "label": {message}' in output and "pixels differ" not in output


def test_a_field_that_a_later_release_adds_counts_only_away_from_its_default(painted):
    @dataclass
    class Coat:
        weight: float = 0.0

    model = read_model("part.obj")
    recorded = json.loads(json.dumps(model_facts(model).recorded))
    surface = model.surfaces[0]

    @frozen()
    class Later(type(surface.material)):
        thickness: float = np.inf
        later_coat: Coat = field(default_factory=Coat)

    def changes(**values):
        own = {name: getattr(surface.material, name) for name in surface.material.__dataclass_fields__}
        surfaces = (replace(surface, material=Later(**own, **values)), *model.surfaces[1:])
        later = SimpleNamespace(surfaces=surfaces, facts=model.facts, up=model.up, clips=())
        return model_facts(later).changes_from(recorded)

    assert changes() == []
    assert changes(thickness=2.0, later_coat=Coat(0.25)) == [
        'material "paint": the thickness is 2, not inf',
        'material "paint": the later coat weight is 0.25, not 0',
    ]
