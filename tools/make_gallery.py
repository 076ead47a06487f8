"""Remakes docs/gallery.md and its pictures from scenes/. Run it as `python tools/make_gallery.py`."""

from pathlib import Path
from typing import NamedTuple

import numpy as np
from PIL import Image

import render3d

ROOT = Path(__file__).parent.parent
DOCS = ROOT / "docs"
FIRST = ("product", "release", "phone", "data-story", "cards", "fly-through", "glass", "neon", "crate")


class Preview(NamedTuple):
    longer_side: int
    fps: int
    most_bytes: int


# Small and lossy, since they are committed. The first scene also opens the README.
OPENER, USUAL = Preview(768, 30, 900_000), Preview(480, 15, 280_000)
QUALITIES = (75, 50, 25)

INTRODUCTION = """\
# Gallery

Each scene is in [scenes/](../scenes). `render3d init NAME` copies one here with its files, and
`render3d render NAME.yaml` makes a video of it.

The previews are small and heavily compressed, and a checkerboard stands for transparency.
`python tools/make_gallery.py` remakes them and this page, and the `tools/draw_*.py` scripts make the files
that the scenes use.
"""


def checkerboard(size: tuple[int, int]) -> Image.Image:
    rows, columns = np.indices(size[::-1]) // 16
    return Image.fromarray((56 + 14 * ((rows + columns) % 2)).astype(np.uint8)).convert("RGBA")


def write_preview(scene: Path, picture: Path, preview: Preview) -> None:
    """At the best quality that fits. Frames are skipped, since a lower fps would thin out trails."""
    own = render3d.load_scene(scene).size
    width, height = (round(side * preview.longer_side / max(own)) for side in own)
    loaded, behind = render3d.load_scene(scene, size=(width, height)), checkerboard((width, height))
    step = round(loaded.fps / preview.fps)
    frames = render3d.render_frames(loaded, slice(None, None, step))
    first, *rest = (Image.alpha_composite(behind, Image.fromarray(frame)).convert("RGB") for frame in frames)
    for quality in QUALITIES:
        delay = round(1000 * step / loaded.fps)
        first.save(picture, save_all=True, append_images=rest, duration=delay, quality=quality, method=4)
        if picture.stat().st_size <= preview.most_bytes:
            return


def section(scene: Path) -> str:
    lines = scene.read_text(encoding="utf-8").splitlines()
    summary = lines[0].removeprefix("# ")
    source = "\n".join(lines)
    return f"## {scene.stem}\n\n![{summary}](pictures/{scene.stem}.webp)\n\n```yaml\n{source}\n```\n"


def main() -> None:
    scenes = [ROOT / "scenes" / f"{name}.yaml" for name in FIRST]
    scenes += sorted(set((ROOT / "scenes").glob("*.yaml")) - set(scenes))
    (DOCS / "pictures").mkdir(exist_ok=True)
    for scene in scenes:
        print(scene.stem)
        write_preview(
            scene, DOCS / "pictures" / f"{scene.stem}.webp", OPENER if scene == scenes[0] else USUAL
        )
    page = "\n".join([INTRODUCTION, *map(section, scenes)])
    (DOCS / "gallery.md").write_text(page, encoding="utf-8", newline="\n")


if __name__ == "__main__":
    main()
