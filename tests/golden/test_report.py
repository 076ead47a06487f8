import html
import json
import os
import re
import shutil
import subprocess
from dataclasses import replace

import numpy as np
import pytest

from render3d.golden.check import Policy, check
from render3d.golden.outcome import Run
from render3d.golden.report import report_html
from render3d.golden.subject import frames_subject

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser")
pytestmark = pytest.mark.skipif(not CHROMIUM, reason="chromium is not on PATH")

MARKUP = '</script><!--<img src=x onerror="document.title=1">&amp;$style'
FLAGS = [
    *("--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-sync"),
    *("--disable-background-networking", "--disable-component-update"),
    *("--window-size=1200,900", "--virtual-time-budget=5000", "--dump-dom"),
    *(["--no-sandbox"] if hasattr(os, "geteuid") and os.geteuid() == 0 else []),
]

# Uses the page as a reader would, and leaves what it saw in the document.
VISIT = """<script>
addEventListener("load", async () => {
  const card = document.querySelector(".card");
  const one = (selector) => card.querySelector(selector);
  const texts = (selector) => [...document.querySelectorAll(selector)].map((node) => node.textContent);
  const visible = () =>
    [...card.querySelectorAll("figure")].filter((f) => f.offsetWidth).map((f) => f.className);
  const seen = {names: texts(".name"), badges: texts(".badge"), commands: texts("code")};
  seen.lists = texts("details li");
  seen.strip = [...card.querySelectorAll(".strip > *")].map((cell) => cell.className);
  seen.strays = document.querySelectorAll("img:not([src^='data:image/png']), [href]").length;
  seen.side = visible();

  one(".find").click();
  const glass = one(".actual .glass"), room = glass.getBoundingClientRect();
  const middle = {clientX: room.left + room.width / 2, clientY: room.top + room.height / 2, pointerId: 1};
  glass.dispatchEvent(new PointerEvent("pointermove", middle));
  seen.probe = one(".probe").textContent;
  seen.zoomed = [...card.querySelectorAll("img")].map((i) => [i.width, getComputedStyle(i).imageRendering]);
  one(".fit").click();
  seen.fits = Math.abs(one(".actual img").width - room.width) < 2;

  one("[data-mode=wipe]").click();
  one(".wipe").value = 25;
  one(".wipe").dispatchEvent(new Event("input"));
  const wide = glass.getBoundingClientRect();
  const onTop = (share) =>
    document.elementFromPoint(wide.left + share * wide.width, wide.top + 9).closest("figure");
  seen.wipe = [0.2, 0.3].map((share) => onTop(share).className);

  one(".strip [data-frame='3']").click();
  seen.unstored = [visible(), one(".figures").textContent];
  document.body.appendChild(document.createElement("pre")).textContent = JSON.stringify(seen);
});
</script>"""


@pytest.fixture(scope="module")
def seen(tmp_path_factory):
    folder = tmp_path_factory.mktemp("report")
    frames = [np.full((90, 160, 3), (10, 20, 30), np.uint8) for _ in range(9)]

    def outcome(name, file, **policy):
        return check(
            name, frames_subject(frames), folder / f"{file}.golden.json", Policy(examples=4, **policy)
        )

    outcome("", "a", update=True)
    passed, missing = outcome("fine", "a"), outcome("absent", "b")
    for frame in frames[3:5]:
        frame[70, 123, 2] += 1
    failed = replace(outcome(MARKUP, "a"), accept=f"render3d test {MARKUP}")
    page = folder / "report.html"
    page.write_bytes(report_html(Run((passed, missing, failed))) + VISIT.encode())
    command = [CHROMIUM, *FLAGS, f"--user-data-dir={folder / 'profile'}", page.as_uri()]
    document = subprocess.run(command, capture_output=True, text=True, timeout=120, check=True).stdout
    return json.loads(html.unescape(re.search(r"<pre>(.*)</pre>", document)[1]))


def test_failures_come_first_and_names_stay_text(seen):
    assert (seen["badges"], seen["names"], seen["lists"]) == (
        ["failed", "missing"],
        [MARKUP, "absent"],
        ["fine"],
    )
    assert (seen["commands"], seen["strays"]) == ([f"render3d test {MARKUP}"], 0)


def test_the_strip_shows_which_frames_changed_and_opens_them(seen):
    assert seen["strip"] == ["same"] * 3 + ["changed"] * 2 + ["same"] * 4
    assert seen["unstored"] == [["actual"], "The baseline has no picture of this frame."]


def test_zoom_goes_to_the_changed_pixel_in_all_three_pictures(seen):
    assert seen["side"] == ["expected", "actual", "diff"]
    assert " ".join(seen["probe"].split()) == "x 123 y 70 expected 10 20 30 255 actual 10 20 31 255"
    assert seen["zoomed"] == [[160 * 16, "pixelated"]] * 3
    assert seen["fits"]


def test_the_wipe_shows_expected_to_its_left_and_actual_to_its_right(seen):
    assert seen["wipe"] == ["expected", "actual"]
