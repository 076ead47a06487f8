"""Which files may be replaced. `released/` holds what render3d 0.1.0 wrote for its box.yaml."""

import json
import shutil
import subprocess
from pathlib import Path
from xml.etree import ElementTree

import imageio_ffmpeg
import pytest
from PIL import Image, PngImagePlugin

from render3d.errors import OutputError
from render3d.output.ownership import Owner, is_ours, write_owned

RELEASED = Path(__file__).with_name("released")
SAMPLES = {
    "report.html": "report",
    "junit.xml": "junit",
    "site/index.html": "sheet",
    "site/manifest.json": "manifest",
    "site/box/0001.png": "frame",
    "jpegs/1.jpg": "frame",
    "outputs/box.mp4": "render",
}
TEXTS = list(SAMPLES)[:4]


def sealed(name, folder):
    path = folder / Path(name).name
    write_owned(path, (RELEASED / name).read_bytes(), Owner(SAMPLES[name], "a"))
    return path


@pytest.mark.parametrize("name", SAMPLES)
def test_a_sealed_file_belongs_to_its_job_until_any_byte_changes(name, tmp_path):
    path, role = sealed(name, tmp_path), SAMPLES[name]
    assert is_ours(path, Owner(role, "a"))
    assert is_ours(path, Owner(role))
    assert not is_ours(path, Owner(role, "b"))
    assert not is_ours(path, Owner("diff", "a"))
    content = path.read_bytes()
    middle = len(content) // 2
    for changed in (content + b"x", content[:middle] + bytes([content[middle] ^ 1]) + content[middle + 1 :]):
        path.write_bytes(changed)
        with pytest.raises(OutputError, match="--force"):
            write_owned(path, content, Owner(role, "a"))
        assert path.read_bytes() == changed


def test_readers_ignore_the_seal(tmp_path):
    assert json.loads(sealed("site/manifest.json", tmp_path).read_text())["jobs"][0]["name"] == "box"
    assert ElementTree.parse(sealed("junit.xml", tmp_path)).getroot().tag == "testsuites"
    for name in ("site/box/0001.png", "jpegs/1.jpg"):
        with Image.open(sealed(name, tmp_path)) as after, Image.open(RELEASED / name) as before:
            assert after.tobytes() == before.tobytes()
    assert imageio_ffmpeg.count_frames_and_secs(sealed("outputs/box.mp4", tmp_path))[0] == 3


@pytest.mark.parametrize("name", TEXTS)
def test_a_checkout_with_crlf_is_unchanged(name, tmp_path):
    path = sealed(name, tmp_path)
    for content in (path.read_bytes(), (RELEASED / name).read_bytes()):
        path.write_bytes(content.replace(b"\n", b"\r\n"))
        assert is_ours(path, Owner(SAMPLES[name]))


@pytest.mark.parametrize("name", SAMPLES)
def test_what_the_first_release_wrote_is_ours(name):
    assert is_ours(RELEASED / name, Owner(SAMPLES[name], "a"))
    assert not is_ours(RELEASED / name, Owner("report" if name == "junit.xml" else "junit"))


@pytest.mark.parametrize(
    ("name", "old", "new"),
    [
        ("report.html", b"<main>", b"<p>Approved</p><main>"),
        ("site/index.html", b"render3d batch", b"My render3d gallery"),
        ("site/index.html", b"<main>", b"<main><p>Mine</p>"),
        ("site/manifest.json", b' "jobs"', b' "note": "mine",\n "jobs"'),
        ("junit.xml", b'<testsuites name="render3d"', b'<testsuites name="render3d-site"'),
    ],
)
def test_an_edited_page_of_the_first_release_is_not(name, old, new, tmp_path):
    path = tmp_path / "edited"
    path.write_bytes((RELEASED / name).read_bytes().replace(old, new))
    assert not is_ours(path, Owner(SAMPLES[name]))


def test_a_retouched_picture_or_video_of_the_first_release_is_not(tmp_path):
    notes = PngImagePlugin.PngInfo()
    notes.add_text("Software", "render3d")
    for name, options in (("site/box/0001.png", {"pnginfo": notes}), ("jpegs/1.jpg", {})):
        with Image.open(RELEASED / name) as picture:
            picture.putpixel((0, 0), (255, 0, 0))
            picture.save(tmp_path / Path(name).name, **options)
        assert not is_ours(tmp_path / Path(name).name, Owner("frame"))
    cut = tmp_path / "cut.mp4"
    command = [imageio_ffmpeg.get_ffmpeg_exe(), "-v", "error", "-i", RELEASED / "outputs/box.mp4", cut]
    subprocess.run(command, check=True)
    assert not is_ours(cut, Owner("render"))


def test_a_frame_copied_to_another_number_is_the_users(tmp_path):
    copy = shutil.copy(sealed("site/box/0001.png", tmp_path), tmp_path / "0900.png")
    assert not is_ours(copy, Owner("frame"))


def test_an_empty_file_is_replaced_and_another_takes_force(tmp_path):
    path = tmp_path / "report.html"
    path.touch()
    write_owned(path, b"<p>1</p>\n", Owner("report"))
    write_owned(path, b"<p>2</p>\n", Owner("report"))
    path.write_text("<title>render3d test</title>")
    with pytest.raises(OutputError, match=r"report\.html: .* --force"):
        write_owned(path, b"<p>3</p>\n", Owner("report"))
    write_owned(path, b"<p>3</p>\n", Owner("report"), force=True)
    assert path.read_bytes().startswith(b"<p>3</p>\n<!--")
