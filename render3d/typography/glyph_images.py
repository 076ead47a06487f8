"""Text as pixels: an overlay for the screen, or a texture for each glyph in the world.

Both are put together from glyphs that are drawn once, so text may change every frame at little cost.
"""

import math
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from render3d.caching import MEGABYTE, bounded_cache
from render3d.image.texture import Texture
from render3d.numeric.arrays import Floats, Ints, Pixels
from render3d.snapshot import Overlay
from render3d.typography.font import Font
from render3d.typography.font_stack import FontStack
from render3d.typography.outlines import GlyphBitmap, fill

PHASES = 4  # subpixel positions of a glyph, on each axis

# Pixels to the em of a glyph's textures. Close steps keep sampling near the sharpest mipmap.
RESOLUTIONS = np.array([size for octave in range(8) for size in (8 << octave, 11 << octave)])


def resolution_for(pixels_per_em: Floats) -> Ints:
    """The index of the coarsest resolution that is not magnified on the screen."""
    return np.minimum(np.searchsorted(RESOLUTIONS, pixels_per_em), len(RESOLUTIONS) - 1)


@bounded_cache(2048, 128 * MEGABYTE, lambda card: card[0].pixels.nbytes)
def glyph_card(font: Font, glyph: int, resolution: int) -> tuple[Texture, tuple[float, float, float, float]]:
    """A glyph's texture, white unless it has colours, and its centre and size in ems from its origin."""
    em = int(RESOLUTIONS[resolution])
    margin = 2 + em // 32  # room for the blur of the coarser mipmaps that a slanted view reads
    if colored := font.color_glyph(glyph):
        pixels, left, top = colored.image(em, margin=margin)
    else:
        bitmap = fill(font.outline(glyph) * em, margin)
        pixels, left, top = _colored(bitmap.coverage, (1, 1, 1, 1)), bitmap.left, bitmap.top
    height, width = pixels.shape[:2]
    return Texture(pixels), ((left + width / 2) / em, (top + height / 2) / em, width / em, height / em)


def overlays(
    fonts: FontStack,
    glyphs: Ints,
    origins: Floats,
    em: float,
    color: tuple[float, ...],
    frame: tuple[int, int],
) -> list[Overlay]:
    """What falls in the frame of a text, for `origins` and `em` in pixels and an sRGB colour.

    Its letters are one overlay, and each colour glyph is another.
    """
    letters, pictures = [], []
    for number, (x, y) in zip(glyphs.tolist(), origins.tolist(), strict=True):
        font, glyph = fonts.source(number)
        reach = max(map(abs, font.box(glyph) or (0,))) * em + 1
        if -reach < x < frame[0] + reach and -reach < y < frame[1] + reach:
            (left, across), (top, down) = (divmod(math.floor(at * PHASES + 0.5), PHASES) for at in (x, y))
            if font.color_glyph(glyph):
                picture = _picture(font, glyph, em, across, down, color[3])
                pictures.append(replace(picture, left=picture.left + left, top=picture.top + top))
            else:
                bitmap = _bitmap(font, glyph, em, across, down)
                letters.append(
                    _cropped(GlyphBitmap(bitmap.coverage, bitmap.left + left, bitmap.top + top), frame)
                )
    if not (letters := [bitmap for bitmap in letters if bitmap.coverage.size]):
        return pictures
    whole = _merged(letters)
    return [Overlay(_colored(whole.coverage, color), whole.left, whole.top), *pictures]


@bounded_cache(256, 64 * MEGABYTE, lambda picture: picture.pixels.nbytes)
def _picture(font: Font, glyph: int, em: float, across: int, down: int, opacity: float) -> Overlay:
    if opacity < 1:
        opaque = _picture(font, glyph, em, across, down, 1.0)
        return replace(opaque, pixels=np.rint(opaque.pixels * (1, 1, 1, opacity)).astype(np.uint8))
    colored = font.color_glyph(glyph)
    assert colored is not None
    return Overlay(*colored.image(em, (across / PHASES, down / PHASES)))


@bounded_cache(1024, 32 * MEGABYTE, lambda bitmap: bitmap.coverage.nbytes)
def _bitmap(font: Font, glyph: int, em: float, across: int, down: int) -> GlyphBitmap:
    return fill(font.outline(glyph) * em + (across / PHASES, down / PHASES))


def _cropped(bitmap: GlyphBitmap, frame: tuple[int, int]) -> GlyphBitmap:
    left, top = max(bitmap.left, 0), max(bitmap.top, 0)
    inside = bitmap.coverage[top - bitmap.top :, left - bitmap.left :]
    return GlyphBitmap(inside[: max(frame[1] - top, 0), : max(frame[0] - left, 0)], left, top)


def _merged(bitmaps: list[GlyphBitmap]) -> GlyphBitmap:
    left, top = min(bitmap.left for bitmap in bitmaps), min(bitmap.top for bitmap in bitmaps)
    right = max(bitmap.left + bitmap.coverage.shape[1] for bitmap in bitmaps)
    bottom = max(bitmap.top + bitmap.coverage.shape[0] for bitmap in bitmaps)
    coverage = np.zeros((bottom - top, right - left), np.uint8)
    for bitmap in bitmaps:
        height, width = bitmap.coverage.shape
        area = coverage[bitmap.top - top :, bitmap.left - left :][:height, :width]
        area += np.minimum(bitmap.coverage, 255 - area)
    return GlyphBitmap(coverage, left, top)


def _colored(coverage: NDArray[np.uint8], color: tuple[float, ...]) -> Pixels:
    """RGBA from coverage. Uncovered pixels have the colour too, so filtering leaves no dark fringe."""
    shades = np.empty((256, 4))
    shades[:] = color
    shades[:, 3] *= np.arange(256) / 255
    palette = np.rint(shades * 255).astype(np.uint8).view(np.uint32)[:, 0]
    pixels: Pixels = palette.take(coverage)[..., None].view(np.uint8)
    return pixels
