"""Draws the assets of scenes/fly-through.yaml. Run it as `python tools/draw_arcade.py`."""

from itertools import pairwise

import numpy as np
from draw_assets import ASSETS, noise, picture
from PIL import Image

from render3d.numeric.arrays import Floats
from render3d.numeric.portable import sincos

HALF_WIDTH, HEIGHT, HALF_DEPTH, RADIUS = 2.5, 2.5, 0.3, 1.75
REBATE = 0.16  # the opening steps back by this much at each face
HAZE = (246, 184, 156)  # at the horizon


def arch() -> str:
    """The wall over a round opening, without its piers, as an OBJ file of bands between outlines."""
    sine, cosine = sincos(np.linspace(0, 180, 33))
    wide, narrow = (np.stack([cosine, sine], axis=1) * radius for radius in (RADIUS + REBATE, RADIUS))
    top = [(x, HEIGHT) for x in np.linspace(HALF_WIDTH, -HALF_WIDTH, len(wide) - 2)]
    outer, step = np.array([(HALF_WIDTH, 0), *top, (-HALF_WIDTH, 0)]), HALF_DEPTH - 0.1
    front = [(outer, HALF_DEPTH), (wide, HALF_DEPTH), (wide, step), (narrow, step)]
    rings = [*front, *((outline, -z) for outline, z in reversed(front))]
    lines = [f"v {x:.4f} {y:.4f} {z:g}" for outline, z in rings for x, y in outline]
    firsts = [1 + number * len(wide) for number in range(len(rings))]
    for near, far in pairwise([*firsts, 1]):
        lines += [f"f {near + i} {near + i + 1} {far + i + 1} {far + i}" for i in range(len(wide) - 1)]
    return "\n".join(lines) + "\n"


def paving() -> Image.Image:
    """Veined marble slabs, with a dark diamond where four meet. It tiles."""
    side = 512
    size = (side, side)
    y, x = np.indices(size) + 0.5
    clouds = sum(noise(f"marble {cells}", size, (cells, cells)) * 4 / cells for cells in (4, 9, 21, 47))
    veins = np.clip(1 - 7 * np.abs(np.sin((x + 0.6 * y) / 90 + 4 * clouds)), 0, 1)
    slab = (1 + 0.05 * clouds - 0.07 * veins)[..., None] * (236, 214, 194)
    across, down = np.minimum(x % 256, -x % 256), np.minimum(y % 256, -y % 256)
    slab *= 1 - 0.3 * np.clip(1.6 - np.minimum(across, down), 0, 1)[..., None]
    diamond = np.clip(34 - across - down, 0, 1)[..., None]
    return picture(slab + (np.array((32, 84, 96)) - slab) * diamond)


def sky() -> Image.Image:
    """A panorama of streaks of cloud over far hills."""
    size = (2048, 1024)
    up = 90 - (np.arange(size[1])[:, None] + 0.5) * 180 / size[1]  # degrees
    shades = [(226, 178, 160), HAZE, HAZE, (255, 200, 150), (226, 150, 160), (126, 116, 184), (60, 78, 158)]
    heights = (-30, -2, 0, 3, 11, 24, 50)
    image = np.stack([np.interp(up, heights, channel) for channel in np.array(shades).T], axis=-1)

    def around(name: str, rows: int, cells: tuple[int, int]) -> Floats:
        """Noise whose two ends meet."""
        values, share = noise(name, (2 * size[0], rows), cells), np.linspace(0, 1, size[0])
        return values[:, : size[0]] * share + values[:, size[0] :] * (1 - share)

    streaks = sum(around(f"cloud {n}", size[1], (20 * n, 70 * n)) / n for n in (1, 2, 4, 7))
    cover = np.clip(2.2 * streaks - 0.1, 0, 0.8) * np.interp(up, (3, 9, 25, 45), (0, 1, 0.8, 0))
    lit = np.stack([np.interp(up, (5, 35), ends) for ends in ((255, 240), (214, 160), (170, 170))], axis=-1)
    image = image + (lit - image) * cover[..., None]
    for ridge, color in enumerate([(222, 160, 158), (196, 138, 154)]):
        top = 2.6 - ridge + sum(around(f"hill {ridge} {n}", 1, (n, 1)) * 150 / n for n in (50, 130, 330))
        cover = np.clip((top - up) * 5, 0, 1) * np.clip(up / 1.8, 0, 1)
        image = image + (np.array(color) - image) * cover[..., None]
    return picture(image)


if __name__ == "__main__":
    (ASSETS / "arch.obj").write_text(arch(), encoding="utf-8", newline="\n")
    few = paving().quantize(64, Image.Quantize.MAXCOVERAGE, kmeans=1)
    few.save(ASSETS / "paving.png", optimize=True)
    sky().save(ASSETS / "sky.png", optimize=True)
