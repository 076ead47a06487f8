"""`type: svg`. Its flat shapes are held to resvg's picture of the same file, which shares no geometry code."""
# ruff: noqa: E501

import io

import numpy as np
import pytest
import resvg_py
from PIL import Image

import render3d
from render3d.render.renderer import Renderer

SIDE = 200
STOPS = '<stop stop-color="red"/><stop offset="1" class="end"/>'
ZIGZAG = 'd="M15 30 40 15 35 50Q60 90 85 20" fill="none" stroke="teal" stroke-width="9"'
DRAWINGS = {
    "cascade": """<style>#b{fill:blue} .a,.c{fill:#f80} rect{fill:green} g>.c{fill:red!important}
        @media (prefers-color-scheme:dark){rect{fill:pink}}</style>
        <rect class="a" fill="gray" width="40" height="40"/><rect id="b" class="a" x="50" width="40" height="40" rx="9"/>
        <g color="purple"><circle class="c" style="fill:blue" cx="20" cy="70" r="15"/>
        <ellipse fill="currentColor" cx="70%" cy="70" rx="20" ry="10"/><circle r="60" display="none"/></g>""",
    "transforms": """<g transform="translate(50,10)rotate(30) scale(1.5 .5)"><path d="m0 0h20v60H0z" transform="skewX(-20)"/></g>
        <polygon points="0,0 30,0 0,30" fill="red" transform="rotate(180 40 45) matrix(1 0 .2 1 0 0)"/>""",
    "holes": """<path fill-rule="evenodd" d="M5 5h40v40H5zM15 15h20v20H15z"/><path d="M55 5h40v40H55zM65 15h20v20H65z"/>
        <path fill="red" d="M20 70a20 20 0 1040 0 20 20 0 00-40 0zm10 0a5 5 0 0120 0z"/>""",
    "miter": f'<path {ZIGZAG} stroke-linecap="square" stroke-miterlimit="9"/>',
    "bevel": f'<path {ZIGZAG} stroke-linejoin="bevel" transform="scale(1 1.4)"/>',
    "round": f'<path {ZIGZAG} stroke-linecap="round" stroke-linejoin="round"/>',
    "dashes": f"""<path {ZIGZAG} stroke-dasharray="12 5 3" stroke-dashoffset="4"/>
        <line x1="10" x2="90" y1="85" y2="85" stroke="red" stroke-width="8" stroke-linecap="round" stroke-dasharray="0 15"/>""",
    "tight": '<circle cx="50" cy="50" r="15" fill="red" stroke="blue" stroke-width="20" paint-order="stroke"/>',
    "gradients": f"""<style>.end{{stop-color:blue}}</style><linearGradient id="a">{STOPS}</linearGradient>
        <radialGradient id="b" href="#a" gradientUnits="userSpaceOnUse" cx="50%" cy="70" r="15" spreadMethod="reflect"/>
        <rect x="20" y="10" width="60" height="25" fill="url(#a)" stroke="url('#a')" stroke-width="6" transform="rotate(9)"/>
        <circle cx="50" cy="68" r="30" fill="url(#b)" opacity=".7"/>""",
    "opacity": """<rect width="60" height="60" fill="gold"/><g opacity=".5"><circle cx="50" cy="50" r="30" fill="red"/>
        <circle cx="70" cy="70" r="25" fill="blue"/></g><rect y="45" width="100" height="15" fill="#0f08"/>""",
    "clips": """<clipPath id="c" transform="translate(5)"><circle cx="30" cy="30" r="25"/></clipPath>
        <clipPath id="d" clipPathUnits="objectBoundingBox"><path d="M0 0 1 1H0z"/></clipPath>
        <g clip-path="url(#c)"><rect width="40" height="90"/></g><rect x="50" y="50" width="90" height="40" clip-path="url(#d)"/>""",
    "masks": """<mask id="m"><rect width="100" height="100" fill="#fff"/><circle cx="40" cy="40" r="20"/>
        <rect y="70" width="100" height="9" fill="gray"/></mask><circle cx="50" cy="50" r="45" fill="red" mask="url(#m)"/>""",
    "use": """<defs><path id="p" d="M0 0h20L9 30z"/></defs><symbol id="s" viewBox="0 0 10 20"><circle cx="5" cy="5" r="8"/></symbol>
        <use href="#p" x="9" y="9" fill="red"/><use href="#s" x="40" y="30" width="50" height="60" fill="navy"/>""",
}


def write(folder, content):
    """The white page makes the shapes' bounds those of the picture."""
    page = '<path d="M0 0H100V100H0z" style="fill:#fff"/>'
    path = folder / "a.svg"
    path.write_text(f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 100 100">{page}{content}</svg>')
    return path


def load(path, **keys):
    camera = {"position": [0, 0, 5], "look_at": [0, 0, 0], "ortho": 1}
    objects = [{"type": "svg", "file": str(path), **keys}]
    return render3d.load_scene({"size": [SIDE, SIDE], "camera": camera, "objects": objects})


def draw(scene):
    return next(iter(Renderer(scene).draw([0], lambda number, frame: frame.astype(int))))


@pytest.mark.parametrize("name", DRAWINGS)
def test_shapes_match_the_picture(tmp_path, name):
    path = write(tmp_path, DRAWINGS[name])
    png = resvg_py.svg_to_bytes(svg_path=str(path), width=SIDE, skip_system_fonts=True)
    expected = np.asarray(Image.open(io.BytesIO(bytes(png))).convert("RGBA")).astype(int)
    error = np.abs(draw(load(path)) - expected).max(axis=2)
    around = np.lib.stride_tricks.sliding_window_view(expected, (3, 3), (0, 1))
    inside = np.ptp(around, axis=(3, 4)).max(axis=2) < 30  # the two antialias differently
    assert (error[1:-1, 1:-1][inside] > 6).sum() <= 3
    assert error.max() < 140


def test_flat_colours_are_exact_and_a_material_replaces_them(tmp_path):
    path = write(tmp_path, '<rect width="50" height="50" fill="#123456"/>')
    assert draw(load(path))[50, 50].tolist() == [0x12, 0x34, 0x56, 255]
    assert draw(load(path, material={"color": "red"}))[50, 50].tolist() == [255, 0, 0, 255]


@pytest.mark.parametrize("bevel", [0, 0.05])
def test_a_solid_is_centred_and_has_its_size(tmp_path, bevel):
    (tmp_path / "a.svg").write_text('<svg viewBox="0 0 99 99"><rect x="7" width="30" height="20"/></svg>')
    (batch,) = load(tmp_path / "a.svg", size=2, depth=0.3, bevel=bevel).snapshot().primitives
    low, high = (batch.matrix[0] @ [*corner[0], 1] for corner in batch.meshes.bounds)
    assert np.allclose([-low, high], [1.5, 1, 0.15])


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ('<text id="name">Hi</text>', '<text id="name">: it cannot be made into shapes; convert it'),
        ('<path d="M0 0 L5"/>', "<path>: its path data is damaged"),
        ('<path d="M0 0H9V9" transform="spin(3)"/>', r"spin\(\) is not understood"),
        ('<path d="M0 0H9V9" fill="gren"/>', "not a colour"),
        ('<path d="M0 0H99" stroke="red" stroke-dasharray="1e-6"/>', "500,000 points"),
        ('<path d="M0 0C1e300 0 0 1e300 5 5"/>', "damaged|too large"),
    ],
)
def test_what_cannot_be_shapes_is_a_located_error(tmp_path, content, message):
    with pytest.raises(render3d.Render3dError, match=rf"objects\[0\].file: .*a.svg: .*({message})"):
        load(write(tmp_path, content))


@pytest.mark.parametrize(("opacity", "parts"), [(1, 1), (0.5, 2)])
def test_what_an_opaque_gradient_hides_leaves_no_groove(tmp_path, opacity, parts):
    gradient = f'<radialGradient id="a"><stop/><stop offset="1" stop-opacity="{opacity}"/></radialGradient>'
    path = write(tmp_path, gradient + '<circle r="9"/><rect width="100" height="100" fill="url(#a)"/>')
    assert len(load(path).snapshot().primitives[0].part) == parts


def test_a_scribble_is_refused_before_it_is_untangled(tmp_path):
    points = " ".join(map(str, np.random.default_rng(0).integers(0, 100, 4000)))
    with pytest.raises(render3d.Render3dError, match="500,000 points"):
        load(write(tmp_path, f'<polygon points="{points}"/>'))


def test_effects_that_are_left_out_are_named(tmp_path, caplog):
    scene = load(write(tmp_path, '<filter id="f"/><circle id="sun" r="9" filter="url(#f)"/>'))
    assert 'without the filter of <circle id="sun">' in caplog.text
    assert tmp_path / "a.svg" in scene.files
