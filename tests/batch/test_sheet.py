"""The contact sheet, in a real browser."""

import io
import subprocess
from pathlib import Path
from urllib.parse import unquote

import pytest
from PIL import Image

from tests.running import RENDER3D, fading, save, wall

ODD = "a #1 & 50% 'b'"
FORMATS = ("gif", "frames", "mov", "mp4", "png")


@pytest.fixture(scope="module")
def sheet(tmp_path_factory):
    """One run for each format, of a scene named for it; and last, a run that only fails."""
    folder = tmp_path_factory.mktemp("sheet")

    def batch(name, scene, kind):
        save(folder / f"{name}.json", scene)
        command = (*RENDER3D, "batch", f"{name}.json", "--out-dir", "out", "--format", kind, "--jobs", "1")
        subprocess.run(command, cwd=folder, capture_output=True)

    for kind in FORMATS:
        batch(
            kind,
            wall({"color": {"keys": [[0, "red"], [0.1, "blue"]], "ease": "step"}}, fps=10, duration=1),
            kind,
        )
    batch(ODD, fading(1), "jpg")
    batch("w" * 120, {"objects": [{"type": "<img src=x>"}]}, "png")
    return folder / "out/index.html"


def card(page, name):
    return page.locator("article").filter(has=page.get_by_role("heading", name=name, exact=True))


def test_earlier_outputs_stay_and_a_click_opens_one(sheet, open_page):
    page = open_page(sheet)
    assert page.locator("h2").all_text_contents() == ["w" * 120, *sorted([ODD, *FORMATS])]
    assert "1 failed; 6 from earlier runs" in page.locator("h1").text_content()
    assert "<img src=x>" in page.locator("pre").text_content()
    card(page, ODD).locator("img").click()
    page.wait_for_url(lambda url: unquote(url).endswith(f"/out/{ODD}.jpg"))


def test_everything_in_view_plays_a_mov_too(sheet, open_page):
    page = open_page(sheet, height=1200)
    page.wait_for_function("[...document.querySelectorAll('video')].every(each => each.currentTime > 0)")
    assert card(page, "mov").locator("video").evaluate("video => video.videoWidth") == 32
    assert card(page, "mov").locator(".preview").get_attribute("href") == "mov.mov"
    page.wait_for_function("!document.querySelector('[data-frames]').src.endsWith('0000.png')")
    assert card(page, "gif").locator("img").is_visible()

    page.emulate_media(reduced_motion="reduce")
    page.wait_for_function("[...document.querySelectorAll('video')].every(each => each.paused)")


def test_with_reduced_motion_each_shows_its_first_frame(sheet, open_page):
    page = open_page(sheet, height=1200, reduced_motion="reduce")
    page.wait_for_function("[...document.querySelectorAll('video')].every(each => each.readyState >= 2)")
    page.wait_for_timeout(300)  # past the first frame, if anything played
    for kind in FORMATS:
        with Image.open(io.BytesIO(card(page, kind).locator(".preview").screenshot())) as shot:
            middle = shot.convert("RGB").getpixel((shot.width // 2, shot.height // 2))
        assert middle == pytest.approx((255, 0, 0), abs=30), kind


@pytest.mark.parametrize("width", [280, 390])
def test_it_fits_a_phone(sheet, open_page, width):
    page = open_page(sheet, width=width, has_touch=True, is_mobile=True)
    assert page.evaluate("document.documentElement.scrollWidth") == width
    assert card(page, "png").locator("nav a").bounding_box()["height"] >= 40


def test_deleted_outputs_go_and_formats_of_earlier_runs_stay(run):
    for name in "ab":
        save(f"in/{name}.json", fading(2))
    run("batch", "in", "--out-dir", "out", "--format", "mov")
    Path("out/b.mov").unlink()
    run("batch", "in/a.json", "--out-dir", "out", "--format", "gif", "--size", "8x8")
    page = Path("out/index.html").read_text()
    assert page.count("<article") == 1
    assert '<a href="a.gif">gif</a> <a href="a.mov">mov</a>' in page
    assert not list(Path("out/.render3d").glob("*.webm"))
