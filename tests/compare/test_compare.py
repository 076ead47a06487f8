import math
import struct
import zlib
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from render3d import Render3dError, compare_images
from render3d.compare.diff import COUNTED, FORGIVEN, OUTLINE

CORPUS = Path(__file__).parents[3] / "shared" / "corpus" / "compare"
needs_corpus = pytest.mark.skipif(not CORPUS.is_dir(), reason="the public test images are not here")


def flat(color=(100, 100, 100, 255), width=10, height=8, dtype=np.uint8):
    return np.full((height, width, len(color)), color, dtype)


def save(path, pixels):
    path.parent.mkdir(parents=True, exist_ok=True)
    Image.fromarray(pixels).save(path)
    return path


def save_deep(path, pixels):
    def chunk(kind, body):
        return struct.pack(">I", len(body)) + kind + body + struct.pack(">I", zlib.crc32(kind + body))

    rows = b"".join(b"\0" + row.astype(">u2").tobytes() for row in pixels)
    header = struct.pack(">IIBBBBB", pixels.shape[1], len(pixels), 16, 6, 0, 0, 0)
    chunks = chunk(b"IHDR", header) + chunk(b"IDAT", zlib.compress(rows)) + chunk(b"IEND", b"")
    path.write_bytes(b"\x89PNG\r\n\x1a\n" + chunks)
    return path


@pytest.mark.parametrize("channel", range(4))
def test_one_level_of_one_channel_is_a_difference(channel):
    actual = flat()
    actual[5, 7, channel] -= 1
    result = compare_images(flat(), actual)
    assert not result
    assert (result.differing_pixels, result.max_difference, result.bounding_box) == (1, 1, (7, 5, 1, 1))


@pytest.mark.parametrize("channels", [3, 4])
def test_the_figures(channels):
    expected = flat()[..., :channels]
    actual = expected.copy()
    actual[1, 2, 0], actual[4, 8, 2] = 130, 60
    result = compare_images(expected, actual)
    assert (result.differing_pixels, result.max_difference, result.bounding_box) == (2, 40, (2, 1, 7, 4))
    assert result.psnr == pytest.approx(10 * math.log10(255**2 / ((30**2 + 40**2) / (80 * 3))))


def test_only_the_colour_under_full_transparency_is_ignored():
    assert compare_images(flat((1, 2, 3, 0)), flat((200, 9, 9, 0))).psnr == math.inf
    assert not compare_images(flat((1, 2, 3, 1)), flat((1, 2, 4, 1)))
    assert not compare_images(flat((255, 255, 255, 255)), flat((255, 255, 255, 0)), perceptual=0.1)
    assert compare_images(flat((0, 0, 0, 0)), flat((255, 255, 255, 1)), tolerance=1)


def test_tolerances_are_inclusive_and_combine():
    actual = flat()
    actual[0, 0, 0], actual[2, 3, 1], actual[7, 9, 2] = 103, 104, 200
    assert compare_images(flat(), actual, tolerance=3).differing_pixels == 2
    assert compare_images(flat(), actual, tolerance=3, max_pixels=2)
    assert not compare_images(flat(), actual, tolerance=3, max_pixels=1)
    assert compare_images(flat(), actual, tolerance=1000)
    result = compare_images(flat(), actual, ignore=[(9, 7, 50, 50), (0, 0, 3, 3)])
    assert (result.bounding_box, result.max_difference, result.total_pixels) == ((3, 2, 1, 1), 4, 70)
    assert str(compare_images(flat(), actual, ignore=[(0, 0, 99, 99)])) == "no pixel was compared"


def test_another_size_never_matches():
    result = compare_images(flat(), flat(width=12), max_pixels=1000)
    assert (result.match, result.differing_pixels) == (False, 16)
    assert result.reasons == ("the size is 12x8, not 10x8",)


def test_a_row_against_a_column_is_refused_before_it_fills_the_memory():
    with pytest.raises(Render3dError, match="together they span"):
        compare_images(flat(width=100_000, height=1), flat(width=1, height=100_000))


def test_paths_arrays_and_pillow_images_of_any_layout_agree(tmp_path):
    grey = np.arange(80, dtype=np.uint8).reshape(8, 10)
    forms = [grey, np.dstack([grey] * 3), Image.fromarray(grey).convert("LA"), grey * np.uint16(257)]
    forms += [save(tmp_path / "grey.png", grey), str(save(tmp_path / "grey.bmp", grey))]
    assert all(compare_images(first, second) for first in forms for second in forms)
    assert not any(compare_images(form, grey[::-1]) for form in forms)


def test_sixteen_bits_count_in_full(tmp_path):
    expected = flat((1000, 2000, 3000, 65535), dtype=np.uint16)
    actual = expected.copy()
    actual[3, 3, 1] += 1
    result = compare_images(save_deep(tmp_path / "a.png", expected), save_deep(tmp_path / "b.png", actual))
    assert (result.differing_pixels, result.max_difference, result.bits) == (1, 1, 16)
    assert not compare_images(Image.fromarray(expected[..., 1]), Image.fromarray(actual[..., 1]))


@pytest.mark.parametrize(
    ("picture", "options", "cause"),
    [
        (np.zeros((8, 10)), {}, "uint8 or uint16"),
        (np.zeros((2, 8, 10, 3), np.uint8), {}, "height, width"),
        (None, {}, "not NoneType"),
        ("absent.png", {}, "absent.png: no such file"),
        (".", {}, "only with another folder"),
        (flat(), {"perceptual": math.nan}, "from 0 to 1"),
        (flat(), {"tolerance": -1}, "negative"),
        (flat(), {"ignore": [(0, 0, 0, 5)]}, "X,Y,W,H"),
    ],
)
def test_bad_input_is_named(picture, options, cause):
    with pytest.raises(Render3dError, match=cause):
        compare_images(flat(), picture, **options)


def test_a_truncated_file_is_an_error_even_against_itself(tmp_path):
    path = save(tmp_path / "cut.png", np.random.default_rng(1).integers(0, 256, (30, 30, 3), np.uint8))
    path.write_bytes(path.read_bytes()[:900])
    with pytest.raises(Render3dError, match=r"cut\.png"):
        compare_images(path, path)


@pytest.fixture
def folders(tmp_path):
    for side, shade in (("old", 100), ("new", 101)):
        save(tmp_path / side / "same.png", flat())
        save(tmp_path / side / "deep" / "changed.PNG", flat((shade, 0, 0)))
        save(tmp_path / side / f"{side}.png", flat())
        (tmp_path / side / "notes.txt").write_text(side)
    return tmp_path / "old", tmp_path / "new"


def test_folders_pair_by_name_and_a_lone_file_differs(folders):
    result = compare_images(*folders)
    verdicts = {part.name: part.match for part in result.files}
    assert verdicts == {"same.png": True, "deep/changed.PNG": False, "old.png": False, "new.png": False}
    assert result.differing_pixels == 80
    assert not compare_images(*folders, tolerance=1)


def test_two_folders_without_pictures_are_no_match(tmp_path):
    with pytest.raises(Render3dError, match="neither"):
        compare_images(tmp_path, tmp_path)


def test_a_folder_of_diffs_has_one_for_each_differing_pair(folders, tmp_path):
    compare_images(*folders, diff=tmp_path / "diffs")
    assert [path.name for path in (tmp_path / "diffs").rglob("*.png")] == ["changed.PNG.diff.png"]


def test_a_diff_never_lands_on_an_input(folders):
    old, new = folders
    for sides in (folders, (old / "same.png", new / "same.png")):
        with pytest.raises(Render3dError, match="being compared"):
            compare_images(*sides, diff=old / "same.png")
    assert compare_images(old / "same.png", flat())


def test_the_diff_rings_a_lone_pixel_so_that_a_thumbnail_shows_it(tmp_path):
    expected = flat(width=1280, height=720)
    actual = expected.copy()
    actual[300, 900, 0], actual[600, 100, 0] = 103, 101
    compare_images(expected, actual, tolerance=1, diff=tmp_path / "diff.png")
    diff = np.asarray(Image.open(tmp_path / "diff.png").convert("RGB"))
    assert (tuple(diff[300, 900]), tuple(diff[600, 100])) == (COUNTED, FORGIVEN)
    rows, columns = np.nonzero((diff[::4, ::4] == OUTLINE).all(axis=2))
    assert 60 < rows.min() < 75 < rows.max() < 90
    assert 210 < columns.min() < 225 < columns.max() < 240


@needs_corpus
@pytest.mark.parametrize(
    ("first", "second", "threshold", "count"),
    [
        ("1a", "1b", 0.05, 143),
        ("1a", "1b", 0.1, 106),
        ("1a", "1a", 0, 0),
        ("3a", "3b", 0.05, 212),
        ("5a", "5b", 0.05, 6),
        ("6a", "6b", 0.05, 51),
        ("8a", "5b", 0.05, 32_896),
    ],
)
def test_perceptual_counts_are_those_that_pixelmatch_publishes(first, second, threshold, count):
    paths = (CORPUS / "pixelmatch" / f"{name}.png" for name in (first, second))
    assert compare_images(*paths, perceptual=threshold).differing_pixels == count


def test_perceptual_forgives_an_antialiased_edge_but_not_a_speck():
    expected = flat((0, 0, 0))
    expected[:, 5:] = 255
    actual = expected.copy()
    actual[:, 4], actual[3, 8] = 128, 128
    assert compare_images(expected, actual).differing_pixels == 9
    assert compare_images(expected, actual, perceptual=0.1).bounding_box == (8, 3, 1, 1)


def test_perceptual_counts_the_smallest_change_that_can_pass_the_threshold():
    # Red against cyan is the greatest distance, so a tenth of it, 25.5 levels, is the threshold of 0.1.
    grey = flat((100, 100, 100, 255))
    assert compare_images(grey, flat((125, 75, 75, 255)), perceptual=0.1)
    assert not compare_images(grey, flat((126, 74, 74, 255)), perceptual=0.1)


@pytest.mark.parametrize("scale", [np.uint8(1), np.uint16(257)])
def test_a_diff_shows_what_is_unchanged_in_pale_greys(tmp_path, scale):
    picture = (
        np.array([[(0, 0, 0, 255), (255, 255, 255, 255), (0, 0, 0, 0), (0, 0, 0, 128)]], np.uint8) * scale
    )
    compare_images(picture, picture, diff=tmp_path / "diff.png")
    greys = np.asarray(Image.open(tmp_path / "diff.png").convert("L"))
    assert greys.tolist() == [[192, 255, 255, 224]]
