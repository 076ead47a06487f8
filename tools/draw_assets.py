"""Draws the PNG images in scenes/assets. Run it as `python tools/draw_assets.py`."""

from pathlib import Path

import draw_sprites
import numpy as np
from draw_sprites import Canvas
from PIL import Image, ImageDraw, ImageFilter

from render3d.numeric.arrays import Floats
from render3d.numeric.portable import uniform
from render3d.typography import glyph_images as lettering
from render3d.typography.font_stack import default_stack
from render3d.typography.layout import lay_out
from render3d.world.objects.maze import grid as maze_map

ASSETS = Path(__file__).parent.parent / "scenes" / "assets"
CRATE, BEAM, BOARD = 512, 56, 100  # pixels


def noise(name: str, size: tuple[int, int], cells: tuple[int, int]) -> Floats:
    """Smooth values from about -0.5 to 0.5."""
    coarse = Image.fromarray(uniform((name,), cells[1], cells[0]).astype(np.float32) - 0.5)
    return np.asarray(coarse.resize(size, Image.Resampling.BICUBIC))


def picture(values: Floats) -> Image.Image:
    return Image.fromarray(np.clip(np.rint(values), 0, 255).astype(np.uint8))


def plank(name: str, length: int, width: int, color: tuple[int, int, int]) -> Image.Image:
    size = (length, width)
    rings = np.sin(np.arange(width)[:, None] * 0.55 + 11 * noise(name, size, (4, 3)))
    tone = 0.95 + 0.09 * uniform((name, "tone"), 1)
    shade = tone + 0.02 * rings + 0.07 * noise(name, size, (10, width // 2))
    shade[-2:] *= 0.72
    return picture(shade[..., None] ** (0.9, 1.1, 1.35) * color)


def normals(across: Floats, up: Floats) -> Image.Image:
    """A normal map, from how far the surface leans to the right and upward."""
    vectors = np.stack([across, up, np.ones_like(up)], axis=-1)
    return picture(127.5 + 127.5 * vectors / np.linalg.norm(vectors, axis=-1, keepdims=True))


def crate() -> Image.Image:
    """Birch boards in a frame, with a stencilled mark."""
    size = (CRATE, CRATE)
    image = Image.new("RGBA", size)
    for row in range(4):
        image.paste(plank(f"board {row}", CRATE, BOARD, (240, 208, 166)), (0, BEAM + BOARD * row))
    disc = Canvas(*size, zoom=1)
    disc.oval(256, 256, 132, 132, "#f4512c")
    font = default_stack()
    text = lay_out(font, "3D", "center")
    (letters,) = lettering.overlays(font, text.glyphs, text.origins(1) * 132 + 256, 132, (1, 1, 1, 1), size)
    mark = disc.finished()
    mark.alpha_composite(Image.fromarray(letters.pixels), (letters.left, letters.top))
    worn = np.asarray(mark.getchannel("A")) * np.clip(0.92 + 0.2 * noise("wear", size, (14, 170)), 0, 1)
    mark.putalpha(picture(worn))

    frame, screws = Image.new("RGBA", size), Canvas(*size, zoom=1)
    screws.oval(BEAM / 2, BEAM / 2, 10, 10, "#4b4038")
    screws.oval(BEAM / 2, BEAM / 2, 4, 4, "#17120f")
    for turn in range(4):
        frame.paste(plank(f"beam {turn}", CRATE - BEAM, BEAM, (226, 186, 138)))
        frame.alpha_composite(screws.finished())
        frame = frame.transpose(Image.Transpose.ROTATE_90)
    shadow = Image.new("RGBA", size, (96, 56, 24))
    shadow.putalpha(frame.getchannel("A").filter(ImageFilter.GaussianBlur(8)))
    for layer in (mark, shadow, frame):
        image.alpha_composite(layer)
    return image


def crate_normals() -> Image.Image:
    heights = np.full((CRATE, CRATE), 255, np.uint8)
    heights[BEAM:-BEAM, BEAM:-BEAM] = 80
    for row in range(1, 4):
        heights[BEAM + BOARD * row - 3 : BEAM + BOARD * row + 1, BEAM:-BEAM] = 0
    down, right = np.gradient(np.asarray(Image.fromarray(heights).filter(ImageFilter.GaussianBlur(2))) / 28)
    return normals(-right, down)


def reeds() -> Image.Image:
    """A normal map of twelve upright half-rounds."""
    across = np.tile(np.linspace(-1, 1, 64), (4, 12))
    return normals(across, 0 * across)


def floorboards() -> Image.Image:
    image = Image.new("RGB", (512, 512))
    for row in range(8):
        board = plank(f"floor {row}", 512, 64, (232, 196, 156))
        ImageDraw.Draw(board).rectangle((0, 0, 0, 64), (176, 140, 104))
        image.paste(Image.fromarray(np.roll(board, row * 197, axis=1)), (0, 64 * row))
    return image


def maze() -> Image.Image:
    """90 x 90 pixels, with walls whose colour runs in diagonal bands."""
    walls = maze_map.generate((7,), 90, 90).walls
    stops = np.array([(255, 200, 160), (255, 150, 120), (236, 120, 130), (196, 130, 190), (255, 170, 160)])
    along = np.add.outer(np.arange(90), np.arange(90))
    colors = [np.interp(along, 2 + 4 * np.arange(5), channel, period=20) for channel in stops.T]
    return picture(np.stack(colors, axis=-1) * walls[..., None])


def polar(side: int) -> tuple[Floats, Floats, Floats]:
    y, x = (np.mgrid[:side, :side] + 0.5) / side * 2 - 1
    return x, y, np.hypot(x, y)


def white(alpha: Floats) -> Image.Image:
    return picture(255 * np.stack([np.ones_like(alpha), alpha], axis=-1))


def glow() -> Image.Image:
    return white(np.clip(1 - polar(128)[2] ** 2, 0, 1) ** 3)


def star() -> Image.Image:
    x, y, radius = polar(128)
    rays = np.exp(-260 * np.abs(x * y) - 2 * radius)
    return white(
        (np.exp(-60 * radius**2) + 0.45 * np.exp(-5 * radius) + rays) * np.clip(3 - 3 * radius, 0, 1)
    )


def cloud() -> Image.Image:
    wisps = sum(noise(f"cloud {n}", (256, 256), (n, n)) * (4 / n) ** 0.8 for n in (4, 8, 16, 32, 64))
    return white(np.clip(1 - polar(256)[2] ** 2, 0, 1) ** 2 * np.clip(0.5 + 0.7 * wisps, 0, 1) ** 2)


def atlas() -> Image.Image:
    """Two 512-pixel tiles: a checker, and a translucent pattern of quarter circles."""
    x, y, _ = polar(512)
    squares = (np.floor(x * 4) + np.floor(y * 4)) % 2
    checker = np.where(squares[..., None], (20, 40, 70, 255), (255, 250, 242, 255))
    stripes = np.hypot(np.abs(x) - 1, np.abs(y) - 1) * 6
    inks = np.array(
        [(255, 194, 74, 235), (244, 81, 44, 235), (255, 246, 234, 235)] * 2 + [(255, 246, 234, 70)] * 4
    )
    band, blend = stripes.astype(int), np.clip((stripes % 1 - 1) * 40 + 1, 0, 1)[..., None]
    return picture(np.hstack([checker, inks[band] * (1 - blend) + inks[band + 1] * blend]))


def dusk() -> Image.Image:
    """Ridges of hills under an evening sky."""
    size = (1280, 720)
    y = np.arange(size[1])[:, None]
    sky = np.array([(6, 30, 42), (12, 62, 76), (48, 116, 120), (226, 196, 160)])
    image = np.stack([np.interp(y, (0, 220, 400, 540), channel) for channel in sky.T], axis=-1)
    for ridge, color in enumerate([(84, 130, 130), (40, 92, 100), (18, 60, 72), (8, 34, 46)]):
        outline = sum(noise(f"ridge {ridge}", (size[0], 1), (n, 1)) * 800 / n for n in (7, 19, 61))
        cover = np.clip(y - (490 + 55 * ridge + outline), 0, 1)[..., None]
        image = image + (np.array(color) - image) * cover
    return picture(image)


def main() -> None:
    sprites = (getattr(draw_sprites, name) for name in ("hero", "sofa", "plant", "lamp", "table", "window"))
    for draw in (maze, glow, star, cloud, atlas, dusk, crate_normals, reeds, *sprites):
        draw().save(ASSETS / f"{draw.__name__.replace('_', '-')}.png", optimize=True)
    # Few colours keep these small, and unlike JPEG they decode to the same pixels everywhere.
    for draw in (crate, floorboards):
        few = draw().convert("RGB").quantize(128, Image.Quantize.MAXCOVERAGE, kmeans=1)
        few.save(ASSETS / f"{draw.__name__}.png", optimize=True)


if __name__ == "__main__":
    main()
