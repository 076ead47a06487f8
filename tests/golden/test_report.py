"""The report, used in a real browser."""

import base64
import io
import re
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from render3d.compare.diff import COUNTED, FORGIVEN, OUTLINE
from render3d.golden.check import Policy, check
from render3d.golden.outcome import Outcome, SuiteResult
from render3d.golden.report import report_html
from render3d.golden.subject import frames_subject
from tests.running import TRIANGLE

MARKUP = '</script><!--<img src=x onerror="document.title=1">&amp;$style'
PHONE = {"width": 390, "height": 844, "has_touch": True, "is_mobile": True}
SPECKS = [(40, 20), (250, 140)]
VANISHED = range(18, 24)


def film(specks=(), vanished=()):
    """Thirty frames of a white card on a dark ground. Frames 0, 14 and 29 are the stored ones."""
    frames = [np.full((180, 320, 3), (10, 20, 30 + number), np.uint8) for number in range(30)]
    for number, frame in enumerate(frames):
        if number not in vanished:
            frame[60:120, 100:220] = 255
    for x, y in specks:
        frames[14][y, x, 0] += 1
    return frames


def outcome(path, frames, name="film", **policy):
    return check(name, frames_subject(frames), path, Policy(full_size_frames=5, **policy))


@pytest.fixture(scope="module")
def baseline(tmp_path_factory):
    path = tmp_path_factory.mktemp("report") / "film.golden.json"
    outcome(path, film(), update=True)
    return path


@pytest.fixture(scope="module")
def report(baseline):
    outcomes = (
        outcome(baseline, film(), "fine"),
        outcome(baseline.with_name("none.golden.json"), film()[:1], "absent"),
        Outcome("broken" * 40, "error", ("line 1: " + "x" * 200,)),
        replace(outcome(baseline, film(SPECKS, VANISHED), MARKUP), accept=f"render3d test {MARKUP}"),
    )
    path = baseline.with_name("report.html")
    path.write_bytes(
        report_html(SuiteResult(outcomes, stale=(Path("gone.golden.json"),), skipped={".max": 2}))
    )
    return path


def first_card(page):
    return page.locator(".card").first


def go_to_frame(card, number):
    card.locator(".scrub").fill(str(number))
    card.page.wait_for_function("[...document.images].every((image) => image.complete)")


def readout(card):
    return " ".join(card.locator(".probe").inner_text().split())


def position(card):
    return tuple(map(int, re.match(r"x (\d+) y (\d+)", readout(card)).groups()))


def shows_the_card(card, pane):
    data = card.locator(f".{pane} img").get_attribute("src").partition(",")[2]
    image = Image.open(io.BytesIO(base64.b64decode(data))).convert("L")
    return image.getpixel((image.width // 2, image.height // 2)) > 200


def middle_of(card, pane="actual"):
    card.locator(f".{pane} .pane").scroll_into_view_if_needed()
    box = card.locator(f".{pane} .pane").bounding_box()
    return box["x"] + box["width"] / 2, box["y"] + box["height"] / 2


def test_a_further_change_to_unstored_frames_changes_the_report(baseline):
    def tinted(frames):
        return [frame ^ np.uint8(1) for frame in frames]

    plain, worse = (outcome(baseline, tinted(film(vanished=frames))) for frames in ((), [20]))
    assert report_html(SuiteResult((plain,))) != report_html(SuiteResult((worse,)))
    assert worse.messages == (*plain.messages, "by the previews, frame 20 changed most")


def test_problems_are_listed_with_links_and_names_stay_text(open_page, report):
    page = open_page(report)
    assert page.locator("nav .badge").all_inner_texts() == ["failed", "missing", "error", "stale"]
    assert page.locator(".name").all_text_contents() == [MARKUP, "absent", "broken" * 40]
    assert page.locator("code").all_text_contents() == [f"render3d test {MARKUP}"]
    assert page.locator("details li").all_text_contents() == ["gone.golden.json", "fine", "2 .max"]
    page.get_by_role("link", name="absent").click()
    assert page.locator(":target .name").inner_text() == "absent"
    assert 0 <= page.locator(":target").bounding_box()["y"] < 400


@pytest.mark.parametrize(("screen", "count"), [({}, 100), (PHONE, 60)])
def test_many_problems_fit_the_first_screen(open_page, tmp_path, screen, count):
    outcomes = tuple(Outcome(f"scenes/{number}.yaml", "failed", ("changed",)) for number in range(count))
    (tmp_path / "many.html").write_bytes(report_html(SuiteResult(outcomes)))
    page = open_page(tmp_path / "many.html", **screen)
    bottoms = page.locator("nav a").evaluate_all(
        "(links) => links.map((a) => a.getBoundingClientRect().bottom)"
    )
    assert len(bottoms) == count and max(bottoms) < page.viewport_size["height"]


def test_scrubbing_shows_before_and_after_for_every_frame(open_page, report):
    card = first_card(open_page(report))
    states = card.locator(".strip > *").evaluate_all("(bars) => bars.map((bar) => bar.className)")
    assert [number for number, state in enumerate(states) if state == "changed"] == [14, *VANISHED]
    for number in range(13, 26):
        go_to_frame(card, number)
        assert (shows_the_card(card, "expected"), shows_the_card(card, "actual")) == (
            True,
            number not in VANISHED,
        )
    bar = card.locator(".strip > *").nth(21).bounding_box()
    card.page.mouse.click(bar["x"] + bar["width"] / 2, bar["y"] + 5)
    assert card.locator(".position").inner_text() == "Frame 21"
    assert bar["height"] > 2 * card.locator(".strip > *").nth(14).bounding_box()["height"]


def test_play_runs_through_the_frames_until_paused(open_page, report):
    page = open_page(report)
    card = first_card(page)
    page.clock.install(time=0)
    page.clock.pause_at(3600)
    go_to_frame(card, 10)
    card.get_by_role("button", name="Play").click()
    page.clock.run_for(1050)
    assert (card.locator(".position").inner_text(), shows_the_card(card, "actual")) == ("Frame 20", False)
    card.get_by_role("button", name="Pause").click()
    page.clock.run_for(1000)
    assert card.locator(".position").inner_text() == "Frame 20"


def test_go_to_change_steps_through_places_and_then_runs_of_frames(open_page, report):
    card = first_card(open_page(report))
    go_to_frame(card, 14)
    visited = []
    for _ in range(4):
        card.get_by_role("button", name="Go to change").click()
        visited.append((int(card.locator(".scrub").input_value()), position(card)))
    first, second, (frame, (x, y)), again = visited
    assert [first, second, again] == [(14, SPECKS[0]), (14, SPECKS[1]), (14, SPECKS[0])]
    assert frame in VANISHED and abs(x - 160) < 4 and abs(y - 90) < 4


def test_the_mouse_reads_pixels_and_the_zoom_is_shared(open_page, report):
    card = first_card(open_page(report))
    go_to_frame(card, 14)
    card.get_by_role("button", name="Go to change").click()
    x, y = middle_of(card)
    card.page.mouse.move(x, y)
    assert readout(card) == "x 40 y 20 expected 10 20 44 255 actual 11 20 44 255"
    assert (
        card.locator("img").evaluate_all("(images) => images.map((image) => image.width)") == [320 * 16] * 3
    )
    card.page.mouse.down()
    card.page.mouse.move(x - 32, y)
    card.page.mouse.up()
    card.page.mouse.move(x, y)
    assert position(card) == (42, 20)


def test_the_keyboard_reads_pixels_pans_and_zooms(open_page, report):
    card = first_card(open_page(report))
    go_to_frame(card, 14)
    card.get_by_role("button", name="Go to change").press("Enter")
    keyboard, image = card.page.keyboard, card.locator(".actual img")
    keyboard.press("Tab")
    keyboard.press("ArrowDown")
    assert readout(card) == "x 40 y 21 expected 10 20 44 255 actual 10 20 44 255"
    left = image.bounding_box()["x"]
    for _ in range(5):
        keyboard.press("Shift+ArrowRight")
    pane, cursor = (card.locator(f".actual .{name}").bounding_box() for name in ("pane", "cursor"))
    assert position(card) == (90, 21) and image.bounding_box()["x"] < left
    assert pane["x"] < cursor["x"] < pane["x"] + pane["width"]
    keyboard.press("+")
    assert card.locator(".scale").inner_text() == "3200%"
    keyboard.press("0")
    assert abs(image.bounding_box()["width"] - pane["width"]) < 2


def test_fingers_read_pixels_pinch_and_pan(open_page, report):
    page = open_page(report, **PHONE)
    card, session = first_card(page), page.context.new_cdp_session(page)
    go_to_frame(card, 14)
    x, y = middle_of(card)

    def gesture(*steps):
        """Each step gives the fingers' distances to the right of the pane's middle."""
        for kind, offsets in zip(
            ("touchStart", "touchMove", "touchMove", "touchEnd"), (*steps, ()), strict=True
        ):
            points = [{"x": x + offset, "y": y, "id": finger} for finger, offset in enumerate(offsets)]
            session.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": points})

    page.touchscreen.tap(x, y)
    assert readout(card).endswith("expected 255 255 255 255 actual 255 255 255 255")
    fitted = card.locator(".actual img").bounding_box()
    gesture((-15, 15), (-40, 40), (-60, 60))
    zoomed = card.locator(".actual img").bounding_box()
    assert zoomed["width"] == pytest.approx(4 * fitted["width"], rel=0.02)
    gesture((0,), (30,), (50,))
    assert card.locator(".actual img").bounding_box()["x"] == pytest.approx(zoomed["x"] + 50, abs=2)


def test_every_view_fits_a_phone(open_page, report):
    page = open_page(report, **PHONE, color_scheme="dark")
    for view in ("Side by side", "Wipe", "Diff"):
        first_card(page).get_by_role("button", name=view, exact=True).click()
        assert page.evaluate("[document.documentElement.scrollWidth, innerWidth]") == [390, 390]


def test_the_wipe_shows_expected_to_its_left_and_actual_to_its_right(open_page, report):
    card = first_card(open_page(report))
    card.get_by_role("button", name="Wipe").click()
    card.locator(".wipe").fill("40")
    picture = Image.open(io.BytesIO(card.locator(".actual .pane").screenshot())).convert("L")
    assert [
        picture.getpixel((share * picture.width, 0.6 * picture.height)) > 200 for share in (0.37, 0.45)
    ] == [True, False]


def test_the_key_has_the_diffs_colours(open_page, report):
    key = first_card(open_page(report)).locator(".key")
    for label, color in (("differs", COUNTED), ("outline", OUTLINE), ("tolerance", FORGIVEN)):
        swatch = key.get_by_text(label).evaluate(
            "(span) => getComputedStyle(span, '::before').backgroundColor"
        )
        assert swatch == f"rgb{color}"


def test_copied_goes_back_to_copy(open_page, report):
    page = open_page(report, permissions=["clipboard-read", "clipboard-write"])
    page.clock.install(time=0)
    page.clock.pause_at(3600)
    page.get_by_role("button", name="Copy").click()
    page.get_by_role("button", name="Copied").wait_for()
    assert page.evaluate("navigator.clipboard.readText()") == f"render3d test {MARKUP}"
    page.clock.run_for(2000)
    assert page.locator(".command button").inner_text() == "Copy"


def test_a_models_sides_can_be_opened(open_page, run):
    Path("a.obj").write_text(TRIANGLE)
    run("test", "a.obj", "--size", "32x24", "--raster", "pillow", "--update")
    Path("a.obj").write_text(TRIANGLE.replace("v 1 0 0", "v 0.5 0 0"))
    run("test", "a.obj", "--report", "a.html")
    page = open_page("a.html")
    labels = ["Default view", "Front", "Back", "Left", "Right", "Top", "Bottom"]
    assert page.locator(".shortcuts button").all_inner_texts() == labels
    page.get_by_role("button", name="Back").click()
    data = page.locator(".expected img").get_attribute("src").partition(",")[2]
    assert base64.b64decode(data) == Path("golden/a.obj.back.png").read_bytes()
