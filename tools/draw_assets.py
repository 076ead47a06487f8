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


def noise(name: str, size: tuple[int, int], cells: tuple[int, int]) -> Floats:
    """Smooth values from about -0.5 to 0.5."""
    coarse = Image.fromarray(uniform((name,), cells[1], cells[0]).astype(np.float32) - 0.5)
    return np.asarray(coarse.resize(size, Image.Resampling.BICUBIC))


def picture(values: Floats) -> Image.Image:
    return Image.fromarray(np.clip(np.rint(values), 0, 255).astype(np.uint8))


def plank(name: str, length: int, width: int, color: tuple[int, int, int]) -> Image.Image:
    size = (length, width)
    rings = np.sin(np.arange(width)[:, None] * 0.55 + 11 * noise(name, size, (4, 3)))
    shade = (
        0.92 + 0.16 * uniform((name, "tone"), 1) + 0.035 * rings + 0.12 * noise(name, size, (10, width // 2))
    )
    shade[:3] *= 1.14
    shade[-4:] *= 0.72
    shade[-2:] *= 0.6
    return picture(shade[..., None] ** (0.9, 1.1, 1.35) * color)


def crate() -> Image.Image:
    side, beam = 512, 62
    image = Image.new("RGBA", (side, side))
    for row in range(4):
        image.paste(plank(f"board {row}", side, 97, (218, 160, 96)), (0, beam + 97 * row))
    font = default_stack()
    text = lay_out(font, "3D", "center")
    (stencil,) = lettering.overlays(
        font, text.glyphs, text.origins(1) * 215 + 256, 215, (0.17, 0.1, 0.08, 1), image.size
    )
    paint = stencil.pixels.copy()
    paint[..., 3] = paint[..., 3] * np.clip(0.84 + 0.3 * noise("wear", paint.shape[1::-1], (14, 70)), 0, 1)
    image.alpha_composite(Image.fromarray(paint), (stencil.left, stencil.top))

    frame = Image.new("RGBA", image.size)
    for turn in range(4):
        frame.paste(plank(f"beam {turn}", side, beam, (176, 112, 62)))
        frame = frame.transpose(Image.Transpose.ROTATE_90)
    shadow = Image.new("RGBA", image.size, (40, 18, 6))
    shadow.putalpha(frame.getchannel("A").filter(ImageFilter.GaussianBlur(11)))
    corners = Canvas(side, side, zoom=1)
    corners.box((-20, -20, 112, beam - 8), "#3f4656", 10)
    corners.box((-20, -20, beam - 8, 112), "#3f4656", 10)
    for x, y in ((27, 27), (86, 27), (27, 86)):
        corners.oval(x + 1, y + 2, 9, 9, "#232733")
        corners.oval(x, y, 8, 8, "#aab3c5")
    for layer in (shadow, frame, *(corners.finished().rotate(90 * turn) for turn in range(4))):
        image.alpha_composite(layer)
    return image.convert("RGB")


def floorboards() -> Image.Image:
    image = Image.new("RGB", (512, 512))
    for row in range(8):
        board = plank(f"floor {row}", 512, 64, (224, 172, 120))
        ImageDraw.Draw(board).rectangle((0, 0, 1, 64), (140, 96, 60))
        image.paste(Image.fromarray(np.roll(board, row * 197, axis=1)), (0, 64 * row))
    return image


def stone() -> Image.Image:
    """Pale blocks, for a colour to tint."""
    y, x = np.mgrid[:512, :512] + 0.5
    course, down = np.divmod(y, 128)
    block, across = np.divmod(x + course % 2 * 128, 256)
    rough = noise("rough", (512, 512), (24, 24)) + 0.6 * noise("grit", (512, 512), (110, 110))
    inset = np.minimum(np.minimum(across, 256 - across), np.minimum(down, 128 - down)) + 2.5 * rough
    relief = np.clip((inset - 3) / 9, 0, 1) ** 0.6
    tone = 0.8 + 0.17 * uniform(("blocks",), 4, 2)[course.astype(int), block.astype(int) % 2] + 0.07 * rough
    return picture(255 * (tone * (0.35 + 0.65 * relief) + 0.9 * np.gradient(relief, axis=0)))


def maze() -> Image.Image:
    """90 x 90 pixels, with walls whose colour runs in diagonal bands."""
    walls = maze_map.generate((7,), 90, 90).walls
    stops = np.array([(255, 196, 120), (255, 130, 120), (190, 130, 240), (110, 170, 255), (110, 225, 215)])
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


def atlas() -> Image.Image:
    """Two 256-pixel tiles: a checker, and rings of colour that fade toward the corners."""
    x, y, radius = polar(256)
    squares = (np.floor(x * 4) + np.floor(y * 4)) % 2
    checker = np.where(squares[..., None], (36, 48, 86, 255), (250, 240, 222, 255))
    stops = np.array([(255, 240, 170), (255, 170, 60), (255, 70, 120), (150, 90, 255), (60, 200, 255)])
    colors = [np.interp(radius, np.linspace(0, 1.2, len(stops)), channel) for channel in stops.T]
    rings = np.clip(0.5 + 3 * np.cos(radius * 26), 0, 1)
    alpha = 255 * np.clip(1.25 - 0.6 * radius, 0, 1) * (0.4 + 0.6 * rings)
    return picture(np.hstack([checker, np.stack([*colors, alpha], axis=-1)]))


def dusk() -> Image.Image:
    """Ridges of hills under an evening sky."""
    size = (1280, 720)
    y = np.arange(size[1])[:, None]
    sky = np.array([(14, 16, 48), (44, 36, 96), (132, 66, 122), (240, 140, 110)])
    image = np.stack([np.interp(y, (0, 220, 400, 540), channel) for channel in sky.T], axis=-1)
    for ridge, color in enumerate([(112, 62, 118), (70, 46, 102), (40, 32, 78), (20, 20, 50)]):
        outline = sum(noise(f"ridge {ridge}", (size[0], 1), (n, 1)) * 800 / n for n in (7, 19, 61))
        cover = np.clip(y - (490 + 55 * ridge + outline), 0, 1)[..., None]
        image = image + (np.array(color) - image) * cover
    return picture(image)


def main() -> None:
    sprites = (getattr(draw_sprites, name) for name in ("hero", "sofa", "plant", "lamp", "table", "window"))
    for draw in (maze, glow, star, atlas, dusk, *sprites):
        draw().save(ASSETS / f"{draw.__name__}.png", optimize=True)
    # Few colours keep these small, and unlike JPEG they decode to the same pixels everywhere.
    for draw in (crate, floorboards, stone):
        few = draw().convert("RGB").quantize(128, Image.Quantize.MAXCOVERAGE, kmeans=1)
        few.save(ASSETS / f"{draw.__name__}.png", optimize=True)


if __name__ == "__main__":
    main()
