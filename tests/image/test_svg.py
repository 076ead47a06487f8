import gzip

import numpy as np
import pytest

import render3d
from render3d.errors import AssetError
from render3d.image.svg.document import read_drawing
from render3d.render.renderer import Renderer

OPEN = '<svg xmlns="http://www.w3.org/2000/svg" xmlns:xlink="http://www.w3.org/1999/xlink" viewBox="0 0 4 2">'
HALVES = OPEN + '<path d="M0 0H2V2H0z" fill="#f00"/><path d="M2 0H4V2H2z" fill="#00f"/></svg>'
RED, BLUE = [255, 0, 0, 255], [0, 0, 255, 255]
CAMERA = {"position": [0, 0, 5], "look_at": [0, 0, 0], "ortho": 1}


def draw(**scene):
    scene = render3d.load_scene({"size": [80, 40], "camera": CAMERA, "background": "black", **scene})
    return next(iter(Renderer(scene).draw([0], lambda number, frame: frame.copy())))


@pytest.fixture
def halves(tmp_path):
    (tmp_path / "a.svg").write_text(HALVES)
    return str(tmp_path / "a.svg")


@pytest.mark.parametrize("raster", ["depth", "pillow"])
def test_a_tiny_drawing_stays_sharp_however_large_it_is_shown(halves, raster):
    material = {"texture": halves, "shading": "unlit"}
    for scene in (
        {"background": {"image": halves}, "objects": []},
        {"objects": [{"type": "sprite", "image": halves, "size": 12}]},
        {"objects": [{"type": "plane", "size": [24, 12], "material": material}]},
    ):
        row = draw(raster=raster, **scene)[20]
        assert (row[38].tolist(), row[41].tolist()) == (RED, BLUE)


def test_a_region_counts_the_drawings_own_units(halves):
    material = {"texture": halves, "shading": "unlit", "region": [2, 0, 2, 2]}
    assert (draw(objects=[{"type": "plane", "size": 2, "material": material}]) == BLUE).all()


def test_a_sprite_overlay_is_placed_in_pixels_and_stays_in_the_frame(halves):
    expected = np.full((40, 80, 4), (0, 0, 0, 255))
    expected[:10, 60:70], expected[:10, 70:] = RED, BLUE
    sprite = {"type": "sprite", "image": halves, "size": 10, "overlay": [1, 0]}
    assert (draw(objects=[sprite]) == expected).all()


def test_a_sprite_overlay_turns_and_fades(halves):
    sprite = {"type": "sprite", "image": halves, "size": 10, "overlay": [0.5, 0.5], "rotation": [0, 0, 90]}
    column = draw(objects=[sprite | {"material": {"opacity": 0.5}}])[:, 40, :3].tolist()
    assert column == [[0, 0, 0]] * 10 + [[0, 0, 128]] * 10 + [[128, 0, 0]] * 10 + [[0, 0, 0]] * 10


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("bom.svg", HALVES.encode("utf-8-sig")),
        ("wide.svg", HALVES.encode("utf-16")),
        ("blank.SVG", b'\r\n<?xml version="1.0"?>\r\n' + HALVES.encode()),
        ("packed.svgz", gzip.compress(HALVES.encode())),
        ("entity.svg", b'<!DOCTYPE svg [<!ENTITY c "#f00">]>' + HALVES.replace("#f00", "&c;").encode()),
        (
            "page.svg",
            HALVES.replace("#f00", "none").replace(">", ' style="background-color:red">', 1).encode(),
        ),
        ("bare.svg", HALVES.replace(OPEN, '<svg viewBox="0 0 4 2">').encode()),
    ],
)
def test_files_as_they_are_saved(tmp_path, name, content):
    (tmp_path / name).write_bytes(content)
    row = draw(background={"image": str(tmp_path / name)}, objects=[])[20]
    assert row.tolist() == [RED] * 40 + [BLUE] * 40


@pytest.mark.parametrize(
    "content",
    [
        OPEN + '<image href="b.png"/></svg>',
        OPEN + '<image href="#b.png"/></svg>',
        OPEN + '<use xlink:href="b.svg#a"/></svg>',
        OPEN + '<filter><feImage href="file:b.png"/></filter></svg>',
        OPEN + '<filter><feImage href="#b.png"/></filter></svg>',
        OPEN + '<path fill="URL( b.svg#a )"/></svg>',
        OPEN + '<style>@import "b.css";</style></svg>',
        OPEN + "<style>@font-face{src:url('b.woff')}</style></svg>",
        '<?xml-stylesheet href="b.css"?>' + HALVES,
        '<!DOCTYPE svg [<!ENTITY b SYSTEM "b.txt">]>' + HALVES,
    ],
)
def test_a_drawing_reaches_nothing_else(tmp_path, content):
    (tmp_path / "a.svg").write_text(content)
    with pytest.raises(AssetError, match=r"a\.svg: .* names .*b\..* may reach no other file or URL"):
        read_drawing(tmp_path / "a.svg")


DOUBLING = "".join(f'<g id="g{n + 1}"><use href="#g{n}"/><use href="#g{n}"/></g>' for n in range(30))


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ('<!DOCTYPE svg [<!ENTITY a "x"><!ENTITY b "&a;&a;">]>' + HALVES, "holds other entities"),
        (OPEN + DOUBLING + "</svg>", "100,000 elements"),
        (OPEN + '<g id="a"><use href="#a"/></g></svg>', '<g id="a"> uses itself'),
        (OPEN + "<g>" * 2000 + "</g>" * 2000 + "</svg>", "nested deeper"),
        (OPEN + "\n<g></svg>", "mismatched tag: line 2"),
        ("<html/>", "not SVG"),
    ],
    ids=range(6),
)
def test_bombs_and_damage_are_refused(tmp_path, content, message):
    (tmp_path / "a.svg").write_text(content)
    with pytest.raises(AssetError, match=message):
        read_drawing(tmp_path / "a.svg")
