"""The live preview in headless Chromium: dragging a model, and the time from saving a scene to seeing it."""

import importlib.util
import shutil
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from statistics import median
from typing import Any

from benchmarks.bench import GALLERY, Bench, NotRun, Row, scan
from benchmarks.processes import serving
from benchmarks.results import Result

PICTURES_A_SECOND, EDIT_SECONDS = 30, 0.3
MOST_AFTER_A_DRAG = 3  # one being decoded, one being drawn, and that of the last move

_FLAGS = ["--disable-gpu", "--disable-background-networking", "--disable-component-update", "--disable-sync"]
_PATIENCE_MS = 180_000  # a first picture may compile kernels

# The mouse's button is down. Moves come with each refresh of the screen, as a real mouse's do.
# Of two pictures between two refreshes, only one is seen, and counts.
_DRAG = """async (milliseconds) => {
  const { on } = await import("./session.js"), start = performance.now();
  const [viewport, picture] = ["viewport", "picture"].map((id) => document.getElementById(id));
  let during = 0, after = 0, isDragging = true, isFresh = false, width = Infinity;
  const rested = new Promise((done) => on("picture", (shown) => {
    if (shown.resting) return isDragging || done();
    if (isDragging) [isFresh, width] = [true, Math.min(width, picture.width)];
    else after += 1;
  }));
  for (let now = start; now < start + milliseconds; now = await new Promise(requestAnimationFrame)) {
    [during, isFresh] = [during + isFresh, false];
    const [clientX, clientY] = [600 + 300 * Math.sin(now / 500), 400 + 60 * Math.sin(now / 310)];
    viewport.dispatchEvent(new PointerEvent("pointermove", { pointerId: 1, buttons: 1, clientX, clientY }));
  }
  isDragging = false;
  const each = (performance.now() - start) / Math.max(during, 1);
  await rested;
  return { each, after, width };
}"""
# When the first picture, which may be a smaller one or a draft, and the final one reach the screen.
_AWAIT_PICTURES = """async () => {
  const { on } = await import("./session.js");
  const when = (fits) => new Promise((done) =>
    on("picture", (shown) => fits(shown) && requestAnimationFrame(() => done(Date.now() / 1000))));
  window.shownAt = Promise.all([when(() => true), when((shown) => shown.exact)]);
}"""


@contextmanager
def _previewed(source: Path) -> Iterator[Any]:
    """Playwright's Page, at rest."""
    if not (program := shutil.which("chromium")) or not importlib.util.find_spec("playwright"):
        raise NotRun("needs chromium on PATH, and the playwright package")
    from playwright.sync_api import sync_playwright

    command = [sys.executable, "-m", "render3d", "preview", source, "--port", "0", "--no-open"]
    with serving(command) as server, sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=program, args=_FLAGS)
        page = browser.new_page(viewport={"width": 1640, "height": 960})  # the picture is shown at full size
        page.set_default_timeout(_PATIENCE_MS)
        page.goto(server.receive())
        _rest(page)
        yield page
        browser.close()


def _rest(page: Any) -> None:
    page.wait_for_selector("#status.exact")
    time.sleep(0.3)


def _drag(bench: Bench) -> Iterator[Result]:
    with _previewed(scan()) as page:

        def drag() -> Any:
            page.mouse.move(600, 400)
            page.mouse.down()
            found = page.evaluate(_DRAG, bench.count(3000, 300))
            page.mouse.up()
            _rest(page)
            return found

        (drags,) = bench.interleave(drag)
    work = "Dragging 70,000 triangles at 720p in the preview"
    each = Result("preview-drag", f"{work}: a picture", "ms", "amount", round(1000 / PICTURES_A_SECOND, 1))
    each.ours = [drag["each"] for drag in drags]
    each.note = f"at least {min(drag['width'] for drag in drags)} pixels wide while moving"
    yield each
    late = [max(drag["after"] for drag in drags)]
    yield Result(
        "preview-stale", f"{work}: after the last move", "pictures", "amount", MOST_AFTER_A_DRAG, late
    )


def _edit(name: str, bench: Bench) -> Iterator[Result]:
    """At the middle frame. Any edit loads the whole scene again, so a comment stands for all."""
    file = (
        shutil.copytree(GALLERY[name].parent, bench.empty_folder("preview") / "scenes") / GALLERY[name].name
    )
    with _previewed(file) as page:
        if page.is_visible("#ruler"):
            page.click("#ruler")
        page.mouse.move(0, 0)
        _rest(page)

        def edit() -> list[float]:
            page.evaluate(_AWAIT_PICTURES)
            text, saved = file.read_text(encoding="utf-8"), time.time()
            file.write_text(f"{text}# edited\n", encoding="utf-8")
            seconds = [shown - saved for shown in page.evaluate("shownAt")]
            _rest(page)
            return seconds

        (edits,) = bench.interleave(edit)
    result = Result(f"preview-edit-{name}", f"An edit of {name} shows", "s", "amount", EDIT_SECONDS)
    result.ours = [first for first, _ in edits]
    result.note = f"final pixels after {median(final for _, final in edits):.2f} s"
    yield result


ROWS = [Row("preview-drag", _drag), *(Row(f"preview-edit-{name}", partial(_edit, name)) for name in GALLERY)]
