"""Remakes docs/gallery.md and its pictures from scenes/. Run it as `python tools/make_gallery.py`."""

from pathlib import Path

from PIL import Image

import render3d

ROOT = Path(__file__).parent.parent
DOCS = ROOT / "docs"
FIRST = ("crate", "showcase", "swarm", "starfield", "sprite-room", "maze", "confetti", "title-card")

# Small and lossy, since they are committed.
SIZE, FPS = (640, 360), 20
QUALITIES = (80, 65, 50, 35, 20)
BYTES_EACH = 600_000

INTRODUCTION = f"""\
# Gallery

Each scene is in [scenes/](../scenes). `render3d init NAME` copies one here with its images, and
`render3d render NAME.yaml` makes a 720p video of it. The previews are {SIZE[0]} x {SIZE[1]} at {FPS} fps, heavily
compressed. `python tools/make_gallery.py` remakes them and this page, and `python tools/draw_assets.py` draws
the images that the scenes use.
"""


def write_preview(scene: Path, picture: Path) -> None:
    """At the best quality that fits."""
    loaded = render3d.load_scene(scene, size=SIZE, fps=FPS)
    first, *rest = map(Image.fromarray, render3d.render_frames(loaded))
    for quality in QUALITIES:
        first.save(
            picture, save_all=True, append_images=rest, duration=1000 // FPS, quality=quality, method=4
        )
        if picture.stat().st_size <= BYTES_EACH:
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
        write_preview(scene, DOCS / "pictures" / f"{scene.stem}.webp")
    page = "\n".join([INTRODUCTION, *map(section, scenes)])
    (DOCS / "gallery.md").write_text(page, encoding="utf-8", newline="\n")


if __name__ == "__main__":
    main()
