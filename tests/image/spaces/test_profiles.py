import io
import struct
from itertools import product

import numpy as np
import pytest
from PIL import Image, ImageCms

import render3d
from render3d.image.reading import read_image
from render3d.models.reading import read_model
from render3d.output.formats.png import chunk

# From linear Display P3 to linear sRGB, as CSS Color 4 derives it.
P3_TO_SRGB = np.array([[1.22494, -0.22494, 0], [-0.04206, 1.04206, 0], [-0.01964, -0.07864, 1.09827]])
P3 = chunk(b"cICP", bytes([12, 13, 0, 1]))
LINEAR = chunk(b"gAMA", (100_000).to_bytes(4))
NOISE = np.random.default_rng(0).integers(0, 256, (40, 40, 4), np.uint8)


def decoded(levels):
    values = np.asarray(levels) / 255
    return np.where(values <= 0.04045, values / 12.92, ((values + 0.055) / 1.055) ** 2.4)


def encoded(linear):
    linear = np.clip(linear, 0, 1)
    return 255 * np.where(linear <= 0.0031308, 12.92 * linear, 1.055 * linear ** (1 / 2.4) - 0.055)


def icc(kind, **tags):
    table, offset = b"", 132 + 12 * len(tags)
    for name, body in tags.items():
        table += struct.pack(">4sII", name.encode(), offset, len(body))
        offset += len(body)
    header = struct.pack(">I4xB3x12s12x4s88x", offset, 2, kind, b"acsp")
    return header + len(tags).to_bytes(4) + table + b"".join(tags.values())


def xyz(*values):
    return b"XYZ " + struct.pack(">4x3i", *(round(value * 65536) for value in values))


STRAIGHT = b"curv" + bytes(8)
LINEAR_GREY = icc(b"mntrGRAYXYZ ", kTRC=STRAIGHT)
# Linear, with sRGB's red and green primaries exchanged.
SWAPPED = icc(
    b"mntrRGB XYZ ",
    gXYZ=xyz(0.43607, 0.22249, 0.01392),
    rXYZ=xyz(0.38515, 0.71687, 0.09708),
    bXYZ=xyz(0.14307, 0.06061, 0.7141),
    **dict.fromkeys(("rTRC", "gTRC", "bTRC"), STRAIGHT),
)


def saved(pixels, kind="PNG", chunks=b"", **options):
    buffer = io.BytesIO()
    image = pixels if isinstance(pixels, Image.Image) else Image.fromarray(np.asarray(pixels, np.uint8))
    image.save(buffer, kind, **options)
    return buffer.getvalue()[:33] + chunks + buffer.getvalue()[33:]


@pytest.mark.parametrize("kind", ["PNG", "TIFF", "WEBP"])
def test_an_rgb_profile_is_applied_and_alpha_kept(kind):
    data = saved(NOISE, kind, icc_profile=SWAPPED, lossless=True, exact=True)
    pixels = read_image(data)
    assert pixels[..., :3] == pytest.approx(encoded(NOISE[..., [1, 0, 2]] / 255), abs=1.5)
    assert np.array_equal(pixels[..., 3], NOISE[..., 3])
    assert np.array_equal(read_image(data, stored=True), NOISE)


def test_a_grey_profile_is_applied_and_alpha_kept():
    pixels = read_image(saved(NOISE[..., :2], icc_profile=LINEAR_GREY))
    assert pixels[..., :3] == pytest.approx(encoded(NOISE[..., [0, 0, 0]] / 255), abs=1)
    assert np.array_equal(pixels[..., 3], NOISE[..., 1])


def test_a_cmyk_profile_is_applied():
    # Cyan alone prints a neutral grey of L* 60, and black prints black.
    corners = [(0 if k else 153 if c else 255, 128, 128) for c, _, _, k in product((0, 1), repeat=4)]
    ramp, identity = bytes(range(256)), (65536 * np.eye(3)).astype(">i4").tobytes()
    table = (
        b"mft1" + bytes([0, 0, 0, 0, 4, 3, 2, 0]) + identity + 4 * ramp + bytes(np.ravel(corners).tolist())
    )
    inks = Image.frombytes("CMYK", (3, 1), bytes([0, 0, 0, 0, 255, 0, 0, 0, 0, 0, 0, 255]))
    pixels = read_image(saved(inks, "TIFF", icc_profile=icc(b"prtrCMYKLab ", A2B0=table + 3 * ramp)))
    grey = encoded((76 / 116) ** 3)
    assert pixels[0] == pytest.approx(np.array([[255] * 4, [grey, grey, grey, 255], [0, 0, 0, 255]]), abs=1)


def test_sixteen_linear_bits_keep_their_shadows():
    levels = np.arange(0, 65536, 16, dtype=np.uint16)[None]
    pixels = read_image(saved(Image.fromarray(levels), chunks=LINEAR))
    assert pixels[..., 1] == pytest.approx(encoded(levels / 65535), abs=1.5)


def test_cicp_is_applied_before_a_profile():
    pixels = read_image(saved(NOISE, chunks=P3, icc_profile=SWAPPED))
    assert pixels[..., :3] == pytest.approx(encoded(decoded(NOISE[..., :3]) @ P3_TO_SRGB.T), abs=1.5)


def pq(nits):
    power = (np.asarray(nits) / 10_000) ** 0.1593017578125
    return ((0.8359375 + 18.8515625 * power) / (1 + 18.6875 * power)) ** 78.84375


def avif(color, primaries, curve, **options):
    data = saved([[color] * 8] * 8, "AVIF", quality=100, **options)
    start = data.index(b"colrnclx") + 8
    return data[:start] + struct.pack(">2H", primaries, curve) + data[start + 4 :]


def test_an_hdr_png_is_tone_mapped_with_white_at_203_nits():
    levels = np.rint(65535 * pq([[0, 20.3, 101.5, 10_000]])).astype(np.uint16)
    pixels = read_image(saved(Image.fromarray(levels), chunks=chunk(b"cICP", bytes([9, 16, 0, 1]))))
    assert pixels[0, :, 1] == pytest.approx(encoded(np.array([0, 0.1, 0.5, 1])), abs=1)


def test_a_narrow_range_is_widened_and_alpha_kept():
    data = saved([[[16, 126, 235, 9]]], chunks=chunk(b"cICP", bytes([1, 13, 0, 0])))
    assert read_image(data).tolist() == [[[0, 128, 255, 9]]]


@pytest.mark.parametrize("alpha", [(), (200,)])
def test_an_avifs_tags_are_applied(alpha):
    color, light = (200, 120, 60), np.array([0.5, 0.2, 0.1])
    in_pq = np.rint(255 * pq(203 * light)).astype(int).tolist()
    for data, expected in [
        (avif((*color, *alpha), 12, 13), encoded(P3_TO_SRGB @ decoded(color))),
        (avif((*in_pq, *alpha), 12, 16), encoded(P3_TO_SRGB @ light)),
        (avif((*color, *alpha), 2, 2), color),
        (avif((*color, *alpha), 1, 1), color),
    ]:
        assert read_image(data)[4, 4, :3] == pytest.approx(expected, abs=4)


def test_compare_sees_the_stored_values_of_hdr_pictures(tmp_path):
    hdr = chunk(b"cICP", bytes([9, 16, 0, 1]))
    bright, brighter = (saved([[[level] * 3]], chunks=hdr) for level in (254, 255))
    assert np.array_equal(read_image(bright), read_image(brighter))
    assert not compared(tmp_path, bright, brighter)
    assert not compared(tmp_path, saved([[[99] * 3]], chunks=hdr), saved([[[99] * 3]]))


def test_gamma_and_chromaticities_are_applied():
    p3 = chunk(b"cHRM", struct.pack(">8I", 31270, 32900, 68000, 32000, 26500, 69000, 15000, 6000))
    pixels = read_image(saved(NOISE, chunks=LINEAR + p3))
    assert pixels[..., :3] == pytest.approx(encoded(NOISE[..., :3] / 255 @ P3_TO_SRGB.T), abs=1.5)


@pytest.mark.parametrize(
    "options",
    [
        {"icc_profile": ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()},
        {"chunks": chunk(b"gAMA", (45455).to_bytes(4))},
        {"chunks": chunk(b"sRGB", b"\0") + LINEAR},
        {"chunks": chunk(b"cICP", bytes([1, 13, 0, 1]))},
    ],
    ids=["icc", "gAMA", "sRGB", "cICP"],
)
def test_srgb_by_any_name_changes_nothing(options, caplog):
    assert np.array_equal(read_image(saved(NOISE, **options)), NOISE)
    assert not caplog.text


@pytest.mark.parametrize(
    "options",
    [
        {"icc_profile": SWAPPED[:150]},
        {"icc_profile": LINEAR_GREY},
        {"chunks": LINEAR + chunk(b"cHRM", bytes(32))},
        {"chunks": chunk(b"cICP", bytes([99, 13, 0, 1]))},
    ],
    ids=["truncated", "grey", "cHRM", "unknown"],
)
def test_an_unusable_profile_is_ignored_with_a_warning(options, caplog):
    assert np.array_equal(read_image(saved(NOISE, **options), "a.png"), NOISE)
    assert "a.png: its " in caplog.text


def test_pictures_are_converted_and_data_is_not(tmp_path):
    for name in ("a.png", "b.png"):
        (tmp_path / name).write_bytes(saved([[[255, 0, 55]]], icc_profile=SWAPPED))
    scene = {"size": [2, 2], "background": {"image": str(tmp_path / "a.png")}}
    assert render3d.render_frame(scene)[0, 0].tolist() == [0, 255, 128, 255]

    (tmp_path / "a.mtl").write_text("newmtl m\nmap_Kd a.png\nnorm b.png\n")
    (tmp_path / "a.obj").write_text(
        "mtllib a.mtl\nv 0 0 0\nv 1 0 0\nv 0 1 0\nvt 0 0\nusemtl m\nf 1/1 2/1 3/1"
    )
    material = read_model(tmp_path / "a.obj").surfaces[0].material
    assert material.color_map.texture.pixels[0, 0].tolist() == [0, 255, 128, 255]
    assert material.pbr.normal_map.texture.pixels[0, 0].tolist() == [255, 0, 55, 255]


def test_gltf_ignores_profiles(tmp_path):
    (tmp_path / "a.png").write_bytes(saved([[[255, 0, 55]]], icc_profile=SWAPPED))
    (tmp_path / "a.bin").write_bytes(np.eye(3, dtype="<f4").tobytes())
    (tmp_path / "a.gltf").write_text("""{
        "asset": {"version": "2.0"}, "nodes": [{"mesh": 0}],
        "meshes": [{"primitives": [{"attributes": {"POSITION": 0, "TEXCOORD_0": 1}, "material": 0}]}],
        "materials": [{"pbrMetallicRoughness": {"baseColorTexture": {"index": 0}}}],
        "textures": [{"source": 0}], "images": [{"uri": "a.png"}],
        "accessors": [{"bufferView": 0, "componentType": 5126, "count": 3, "type": "VEC3"},
                      {"bufferView": 0, "componentType": 5126, "count": 3, "type": "VEC2"}],
        "bufferViews": [{"buffer": 0, "byteLength": 36}], "buffers": [{"uri": "a.bin", "byteLength": 36}]
    }""")
    material = read_model(tmp_path / "a.gltf").surfaces[0].material
    assert material.color_map.texture.pixels[0, 0].tolist() == [255, 0, 55, 255]


def compared(folder, first, second, **options):
    (folder / "a.png").write_bytes(first)
    (folder / "b.png").write_bytes(second)
    return render3d.compare_images(folder / "a.png", folder / "b.png", **options)


@pytest.mark.parametrize("color", [(108, 189, 81), (255, 0, 0)], ids=["within sRGB", "beyond it"])
def test_compare_fails_equal_values_that_look_different(tmp_path, color):
    result = compared(tmp_path, saved([[color]]), saved([[color]], chunks=P3), diff=tmp_path / "diff.png")
    assert not result.match
    assert "the colour profile is cICP 12/13, not sRGB; 1 of 1 pixels differs" in str(result)
    assert read_image(tmp_path / "diff.png")[0, 0].tolist() == [230, 0, 40, 255]


def test_compare_passes_other_values_that_look_the_same(tmp_path):
    assert compared(tmp_path, saved([[(255, 0, 0)]]), saved([[(0, 255, 0)]], icc_profile=SWAPPED))


def test_compare_takes_stored_values_within_one_profile(tmp_path):
    result = compared(tmp_path, saved([[(255, 0, 0)]], chunks=P3), saved([[(255, 1, 0)]], chunks=P3))
    assert (result.max_difference, result.reasons) == (1, ())
    assert render3d.compare_images(tmp_path / "a.png", np.array([[(255, 0, 0)]], np.uint8))
