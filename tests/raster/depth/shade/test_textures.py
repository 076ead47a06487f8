import numpy as np
import pytest

from render3d.raster.depth.shade.footprints import MOST_PROBES, probe_place
from tests.models.writing import Gltf, png
from tests.raster.drawing import (
    HEAD_ON,
    Eye,
    assert_near,
    decode,
    draw,
    encode,
    mesh,
    rectangle,
    save_image,
    unlit,
)


@pytest.fixture
def textured(tmp_path):
    return lambda pixels, **keys: unlit(texture=save_image(tmp_path / "texture.png", pixels), **keys)


def noise(height, width, channels=3):
    return np.random.default_rng(1).integers(0, 256, (height, width, channels))


@pytest.mark.parametrize("samples", [1, 4, 16])
@pytest.mark.parametrize("keys", [{}, {"filter": "nearest"}, {"mapping": "affine"}, {"shading": "smooth"}])
def test_a_texture_at_its_own_size_is_copied_exactly(textured, samples, keys):
    pixels = noise(37, 75)
    sheet = rectangle(3, 2, 75, 37, textured(pixels) | keys)
    assert_near(draw([sheet], (80, 40), samples=samples, lights=[HEAD_ON])[2:39, 3:78, :3], pixels, 0)


def test_nearest_magnifies_into_blocks(textured):
    pixels = noise(4, 8)
    frame = draw([rectangle(0, 0, 32, 32, textured(pixels, filter="nearest"))])
    assert_near(frame[..., :3], pixels.repeat(8, axis=0).repeat(4, axis=1), 0)


@pytest.mark.parametrize("samples", [1, 4])
@pytest.mark.parametrize(
    ("wrap", "padding"), [("clamp", "edge"), ("repeat", "wrap"), ("mirror", "symmetric")]
)
def test_linear_filtering_and_wrapping(textured, wrap, padding, samples):
    pixels = noise(4, 4)
    uvs = [[-1, 2], [2, 2], [2, -1], [-1, -1]]
    corners = [(0, -48, 0), (48, -48, 0), (48, 0, 0), (0, 0, 0)]
    sheet = mesh(corners, [[0, 1, 2, 3]], textured(pixels, wrap=wrap), uvs=uvs)
    padded = np.pad(pixels, ((5, 5), (5, 5), (0, 0)), padding)
    weights = np.maximum(1 - np.abs((np.arange(48)[:, None] + 0.5) / 4 + 0.5 - np.arange(14)), 0)
    expected = encode(np.einsum("yr,xc,rck->yxk", weights, weights, decode(padded)))
    assert_near(draw([sheet], (48, 48), samples=samples)[..., :3], expected)


@pytest.mark.parametrize("mapping", ["perspective", "affine"])
def test_mapping_on_a_receding_quad(textured, mapping):
    eye = Eye((0, 1.5, 3), size=(64, 64), focal_length=64)
    corners, uvs = [(-1, 0, 1), (1, 0, 1), (1, 0, -4), (-1, 0, -4)], [[0, 1], [1, 1], [1, 0], [0, 0]]
    ramp = np.arange(256)[:, None, None].repeat(3, axis=2)
    material = textured(ramp, mapping=mapping, filter="nearest")
    frame = eye.draw([mesh(corners, [[0, 1, 2, 3]], material, uvs=uvs)], samples=1)
    bottom, top = eye.project((0, 0, 1))[1], eye.project((0, 0, -4))[1]
    rows = np.arange(int(top) + 1, int(bottom))
    along = {
        "affine": (rows + 0.5 - top) / (bottom - top),
        "perspective": (eye.hits((0, 1, 0))[0][rows, 32, 2] + 4) / 5,
    }
    assert_near(frame[rows, 32, 0], 256 * along[mapping] - 0.5)


@pytest.mark.parametrize("factor", [2, 4, 8])
def test_a_reduced_texture_shows_the_means_of_its_blocks(textured, factor):
    pixels = noise(16 * factor, 16 * factor)
    expected = encode(decode(pixels).reshape(16, factor, 16, factor, 3).mean(axis=(1, 3)))
    assert_near(draw([rectangle(0, 0, 16, 16, textured(pixels))], (16, 16))[..., :3], expected, 1.5)


@pytest.mark.parametrize("shape", [(3, 3), (5, 9), (1, 31), (31, 1), (37, 75), (301, 701)])
def test_the_smallest_mipmap_counts_every_texel_of_an_odd_size(textured, shape):
    pixels = np.zeros((*shape, 3))
    pixels[-(shape[0] // 3 + 1) :, :, 0] = pixels[:, -(shape[1] // 3 + 1) :, 1] = 255
    frame = draw([rectangle(0, 0, 32, 32, textured(pixels, uv_scale=1000))])
    assert_near(frame[..., :3], encode(decode(pixels).mean(axis=(0, 1))), 1)


def test_a_checked_floor_fades_to_grey_without_moire(textured):
    checks = (np.indices((64, 64)).sum(axis=0) % 2 * 255)[..., None].repeat(3, axis=2)
    floor = {
        "type": "plane",
        "size": 400,
        "rotation": [-90, 20, 0],
        "material": textured(checks, uv_scale=400),
    }
    assert_near(Eye((0, 2, 2)).draw([floor])[..., :3], encode(0.5), 1)


@pytest.mark.parametrize("side", [3, 11, 32])
@pytest.mark.parametrize(
    "keys", [{}, {"filter": "nearest"}, {"uv_scale": 3}, {"wrap": "mirror", "uv_scale": 2}]
)
def test_a_region_never_bleeds(textured, side, keys):
    atlas = np.zeros((32, 32, 3)) + np.array([255, 0, 0])
    atlas[5:18, 7:16] = (0, 255, 0)
    sheet = rectangle(0, 0, side, side, textured(atlas, region=[7, 5, 9, 13], **keys), rotation=[20, 30, 40])
    assert_near(draw([sheet])[..., :3].max(axis=(0, 1)), (0, 255, 0), 0)


@pytest.mark.parametrize("side", [5, 32])
def test_the_colour_of_invisible_texels_never_shows(textured, side):
    pixels = np.where(noise(16, 16, 1) < 128, (255, 0, 0, 0), (0, 255, 0, 255))
    frame = draw([rectangle(0, 0, side, side, textured(pixels))], background="transparent")
    assert_near(frame[frame[..., 3] > 0][:, :3], (0, 255, 0))
    assert_near(frame[:side, :side, 3].mean(), pixels[..., 3].mean(), 4)


def test_texture_alpha_blends_and_colour_multiplies(textured):
    pixels = noise(32, 32, 4)
    frame = draw(
        [rectangle(0, 0, 32, 32, textured(pixels, color="#ff8040", opacity=0.8))], background="white"
    )
    alpha = pixels[..., 3:] / 255 * 0.8
    assert_near(
        frame[..., :3],
        encode(decode(pixels[..., :3]) * decode([255, 128, 64])) * alpha + 255 * (1 - alpha),
        1.2,
    )


def test_every_byte_survives_at_its_own_size(textured):
    pixels = np.arange(256).reshape(16, 16, 1).repeat(3, axis=2)
    assert_near(draw([rectangle(0, 0, 16, 16, textured(pixels))], (16, 16))[..., :3], pixels, 0)


def test_a_texture_with_alpha_is_reduced_in_linear_light(textured):
    pixels = noise(32, 32, 4)
    blocks = (decode(pixels[..., :3]) * pixels[..., 3:]).reshape(8, 4, 8, 4, 3).mean(axis=(1, 3))
    alpha = pixels[..., 3:].reshape(8, 4, 8, 4, 1).mean(axis=(1, 3))
    frame = draw([rectangle(0, 0, 8, 8, textured(pixels))], (8, 8), background="transparent")
    assert_near(frame, np.concatenate([encode(blocks / alpha), alpha], axis=2), 2.5)


@pytest.mark.parametrize("squeeze", [4, 8, 16])
@pytest.mark.parametrize("turned", [False, True])
def test_a_squeezed_texture_stays_sharp_along_its_other_axis(textured, squeeze, turned):
    pixels = np.zeros((8 * squeeze, 32, 3))
    pixels[:, ::2, 0] = pixels[::2, :, 1] = 255
    expected = np.stack([pixels[:8, :, 0], np.full((8, 32), encode(0.5)), np.zeros((8, 32))], axis=2)
    if turned:
        pixels, expected = pixels.swapaxes(0, 1), expected.swapaxes(0, 1)
    size = expected.shape[1::-1]
    frame = draw([rectangle(0, 0, *size, textured(pixels, wrap="repeat"))], size)
    assert_near(decode(frame[..., 0]), decode(expected[..., 0]), 0.12)
    assert_near(decode(frame[..., 1]), 0.5, 0.1)


def test_probes_cover_the_footprint_evenly_and_move_continuously():
    probes = np.linspace(1, MOST_PROBES, 2201)
    distance, weight = np.array(
        [probe_place(probes, n) * np.ones((2, 1)) for n in range(MOST_PROBES)]
    ).swapaxes(0, 1)
    assert_near(weight.sum(axis=0), 1, 1e-6)
    assert_near((weight * distance).sum(axis=0), 0, 1e-6)
    # With each probe's own width, they have the variance of a box as long as their number.
    assert_near((weight * distance**2).sum(axis=0) + 1 / 12, probes**2 / 12, 0.1)
    assert np.abs(np.diff((weight * np.cos(3 * distance + 1)).sum(axis=0))).max() < 0.01


@pytest.mark.parametrize(
    ("sampler", "reduced", "enlarged"),
    [
        ({}, 0.25, 0.25),
        ({"magFilter": 9728, "minFilter": 9987}, 0.25, 0),
        ({"magFilter": 9729, "minFilter": 9986}, 0.25, 0.25),
        ({"magFilter": 9728, "minFilter": 9729}, 0.75, 0),
        ({"magFilter": 9729, "minFilter": 9728}, 1, 0.25),
        ({"magFilter": 9728, "minFilter": 9728}, 1, 0),
    ],
)
def test_the_filters_of_a_gltf_sampler(tmp_path, sampler, reduced, enlarged):
    def light_at(texel, texels_a_pixel):
        """What shows at this place in a row of four texels, of which the second is white."""
        gltf = Gltf()
        texture = gltf.texture(png([0, 255, 0, 0]), **sampler)
        surface = {"pbrMetallicRoughness": {"baseColorTexture": {"index": texture}}}
        material = gltf.add("materials", extensions={"KHR_materials_unlit": {}}, **surface)
        corners = np.array([[0, 0, 0], [0, -9, 0], [9, 0, 0]])
        uvs = gltf.accessor((texel + (corners[:, :2] * (1, -1) - 0.5) * texels_a_pixel) / (4, 1))
        gltf.add("nodes", mesh=gltf.mesh(corners, {"TEXCOORD_0": uvs}, material=material))
        (tmp_path / "a.glb").write_bytes(gltf.glb())
        return decode(draw([{"type": "model", "file": str(tmp_path / "a.glb")}])[0, 0, 0])

    assert_near([light_at(1.25, 8), light_at(0.75, 0.5)], [reduced, enlarged], 0.01)


@pytest.mark.parametrize("channels", [3, 4])
@pytest.mark.parametrize("keys", [{"wrap": "repeat"}, {"wrap": "mirror"}, {}, {"filter": "nearest"}])
def test_a_very_large_texture_is_read_from_its_own_pixels_alike(textured, monkeypatch, channels, keys):
    corners, uvs = [(-2, 0, 2), (2, 0, 2), (2, 0, -9), (-2, 0, -9)], [[-1, 4], [2, 4], [2, -4], [-1, -4]]
    floor = mesh(corners, [[0, 1, 2, 3]], textured(noise(15, 31, channels), **keys), uvs=uvs)
    eye = Eye((0, 0.5, 2), size=(128, 128), focal_length=128)
    usual = eye.draw([floor])
    monkeypatch.setattr("render3d.image.mipmaps._LEAST_BARE_PIXELS", 1)
    assert_near(eye.draw([floor]), usual, 1)
    assert usual[..., :3].std() > 20
