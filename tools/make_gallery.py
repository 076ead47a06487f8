"""Remakes docs/gallery.md and its pictures from scenes/.

Run it as `python tools/make_gallery.py [SCENE...]`. Given names, it remakes only their pictures.
"""

import sys
from pathlib import Path
from typing import NamedTuple

import numpy as np
from PIL import Image

import render3d

ROOT = Path(__file__).parent.parent
DOCS = ROOT / "docs"
GROUPS = {
    "Products and light": ("product", "still-life", "glass", "crate", "neon", "fly-through", "wave"),
    "Videos from text and data": ("release", "phone", "data-story", "cards", "title-card"),
    "Effects": ("maze", "swarm", "starfield", "confetti", "sprite-room", "showcase"),
    "Affine mapping": ("affine-vs-perspective", "affine-quad"),
}
OPENING = "product"  # opens the README


class Preview(NamedTuple):
    longer_side: int
    fps: int
    most_bytes: int


# Small and lossy, since they are committed.
OPENER, USUAL = Preview(960, 25, 1_500_000), Preview(480, 15, 400_000)
QUALITIES = (80, 65, 45, 25)

INTRODUCTION = """\
# Gallery

Each scene is in [scenes/](../scenes). `render3d init NAME` copies one here with its files, and
`render3d render NAME.yaml` makes a video or a picture of it.

The previews are small and compressed, and a checkerboard stands for transparency.
`python tools/make_gallery.py [SCENE...]` remakes them and this page, and the `tools/draw_*.py` scripts make
the files that the scenes use.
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


def write_both_qualities(scene: Path, picture: Path) -> None:
    """Of a still in photo quality, side by side."""
    both = [render3d.render_frame(render3d.load_scene(scene, quality=each)) for each in ("fast", "photo")]
    Image.fromarray(np.hstack(both)).convert("RGB").save(picture, quality=88)


def section(scene: Path) -> str:
    source = scene.read_text(encoding="utf-8")
    summary = source.splitlines()[0].removeprefix("# ")
    return (
        f"### {scene.stem}\n\n{summary}\n\n![{scene.stem}](pictures/{scene.stem}.webp)\n\n"
        f"<details><summary>{scene.name}</summary>\n\n```yaml\n{source}```\n\n</details>\n"
    )


def page(scenes: dict[str, Path]) -> str:
    others = tuple(sorted(set(scenes).difference(*GROUPS.values())))
    groups = GROUPS | ({"More": others} if others else {})
    parts = [INTRODUCTION]
    for title, names in groups.items():
        parts += [f"## {title}\n", *(section(scenes[name]) for name in names)]
    return "\n".join(parts)


def main() -> None:
    scenes = {path.stem: path for path in sorted((ROOT / "scenes").glob("*.yaml"))}
    if unknown := set(sys.argv[1:]) - set(scenes):
        sys.exit(f"no such scene: {', '.join(sorted(unknown))}")
    for name in sys.argv[1:] or scenes:
        print(name)
        scene, picture = scenes[name], DOCS / "pictures" / f"{name}.webp"
        if render3d.load_scene(scene).quality == "photo":
            write_both_qualities(scene, picture)
        else:
            write_preview(scene, picture, OPENER if name == OPENING else USUAL)
    (DOCS / "gallery.md").write_text(page(scenes), encoding="utf-8", newline="\n")


if __name__ == "__main__":
    main()
