import numpy as np
import pytest

from render3d.errors import AssetError
from render3d.models import stl
from tests.models.posing import posed
from tests.models.writing import TRIANGLE, ascii_stl, binary_stl, corners

SQUARE = [TRIANGLE, [[1, 0, 0], [1, 1, 0], [-0.0, 1, 0]]]
TEXT, BINARY = ascii_stl(SQUARE), binary_stl(SQUARE)
FORMS = {
    "binary": BINARY,
    "binary that starts with solid": binary_stl(SQUARE, b"solid facet"),
    "binary with no count": BINARY[:80] + bytes(4) + BINARY[84:],
    "binary with padding": binary_stl(SQUARE, b"solid") + bytes(70),
    "text": TEXT,
    "upper case": TEXT.upper(),
    "CR": TEXT.replace("\n", "\r"),
    "one line": TEXT.replace("\n", " "),
    "BOM, CRLF and tabs": "\ufeff" + TEXT.replace("\n", " \r\n\r\n").replace(" ", "\t"),
    "UTF-16": TEXT.encode("utf-16"),
    "keywords in the name": ascii_stl(SQUARE, "vertex 1 2 3 é endfacet"),
    "two solids": ascii_stl(SQUARE[:1]) + ascii_stl(SQUARE[1:]),
}


@pytest.mark.parametrize("form", FORMS)
def test_every_form_gives_the_same_welded_square(load, form):
    model = load("part.STL", FORMS[form])
    assert np.array_equal(corners(posed(model)), SQUARE)
    assert np.allclose(corners(posed(model), "normals"), [0, 0, 1])
    assert (model.up, model.facts.vertices, model.facts.bounds) == ("z", 4, ((0, 0, 0), (1, 1, 0)))


def test_text_is_read_in_blocks(load, monkeypatch):
    monkeypatch.setattr(stl, "_BLOCK_BYTES", 10)
    assert np.array_equal(corners(posed(load("a.stl", TEXT))), SQUARE)
    with pytest.raises(AssetError, match=r"a\.stl:12: 'one' is not a number"):
        load("a.stl", TEXT.replace("1 1 0", "1 one 0"))


@pytest.mark.parametrize(
    ("header", "codes", "expected"),
    [
        (b"COLOR=\x00\xff\x00\xff", [31, 0x8000], [[1, 0, 0], [0, 1, 0]]),
        (b"", [0x801F, 0xFC00], [[0, 0, 1], [1, 0, 0]]),
    ],
)
def test_facet_colors(load, header, codes, expected):
    pose = posed(load("a.stl", binary_stl(SQUARE, header, codes)))
    assert np.allclose(corners(pose, "colors")[:, 0, :3], expected, atol=1e-3)


@pytest.mark.parametrize("codes", [0x2020, 0xCCCC, [1, 2]])
def test_junk_is_not_a_color(load, codes):
    assert posed(load("a.stl", binary_stl(SQUARE, codes=codes)))[0].meshes.colors is None


FAULTS = {
    "truncated.*claims 2 triangles, but there is data for 1": BINARY[:-1],
    "claims 4,294,967,295 triangles": BINARY[:80] + b"\xff" * 4 + BINARY[84:],
    "inconsistent.*claims 1 triangles": BINARY[:80] + b"\1\0\0\0" + BINARY[84:],
    "only 0 bytes": b"",
    "truncated.*endsolid": TEXT[:150],
    "nothing to draw: it has no facets": ascii_stl([]),
    "nothing to draw: none of its triangles": binary_stl([[[0, 0, 0], [1, 1, 1], [2, 2, 2]]]),
    "no position is a finite": binary_stl(np.full((1, 3, 3), np.nan)),
    ":12: a facet needs three": TEXT.replace("1 1 0", "1 1"),
    "'1,000,5' is not a number; put spaces": TEXT.replace("1 1 0", "1 1,000,5 0"),
}


@pytest.mark.parametrize("message", FAULTS)
def test_faults_are_named(load, message):
    with pytest.raises(AssetError, match=message):
        load("a.stl", FAULTS[message])
