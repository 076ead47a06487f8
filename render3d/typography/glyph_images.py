"""Text as pixels: an overlay for the screen, or a texture for each glyph in the world.

Both are put together from glyphs that are drawn once, so text may change every frame at little cost.
"""

import math

import numpy as np
from numpy.typing import NDArray

from render3d.caching import MEGABYTE, bounded_cache
from render3d.image.texture import Texture
from render3d.numeric.arrays import Floats, Ints, Pixels
from render3d.snapshot import Overlay
from render3d.typography.font import Font
from render3d.typography.outlines import GlyphBitmap, fill

PHASES = 4  # subpixel positions of a glyph, on each axis

# Pixels to the em of a glyph's textures. Close steps keep sampling near the sharpest mipmap.
RESOLUTIONS = np.array([size for octave in range(8) for size in (8 << octave, 11 << octave)])


def resolution_for(pixels_per_em: Floats) -> Ints:
    """The index of the coarsest resolution that is not magnified on the screen."""
    return np.minimum(np.searchsorted(RESOLUTIONS, pixels_per_em), len(RESOLUTIONS) - 1)


@bounded_cache(2048, 128 * MEGABYTE, lambda card: card[0].pixels.nbytes)
def glyph_card(font: Font, glyph: int, resolution: int) -> tuple[Texture, tuple[float, float, float, float]]:
    """A white texture of a glyph, and its centre and size in ems from the glyph's origin, with Y down."""
    em = int(RESOLUTIONS[resolution])
    # The margin leaves room for the blur of the coarser mipmaps that a slanted view reads.
    bitmap = fill(font.outline(glyph) * em, margin=2 + em // 32)
    height, width = bitmap.coverage.shape
    box = ((bitmap.left + width / 2) / em, (bitmap.top + height / 2) / em, width / em, height / em)
    return Texture(_colored(bitmap.coverage, (1, 1, 1, 1))), box


def overlay(
    font: Font, glyphs: Ints, origins: Floats, em: float, color: tuple[float, ...], frame: tuple[int, int]
) -> Overlay | None:
    """The part of a text that falls in the frame, for `origins` and `em` in pixels and an sRGB colour."""
    placed = []
    for glyph, (x, y) in zip(glyphs.tolist(), origins.tolist(), strict=True):
        reach = _reach(font, glyph) * em + 1
        if -reach < x < frame[0] + reach and -reach < y < frame[1] + reach:
            (left, across), (top, down) = (divmod(math.floor(at * PHASES + 0.5), PHASES) for at in (x, y))
            bitmap = _bitmap(font, glyph, em, across, down)
            placed.append(_cropped(GlyphBitmap(bitmap.coverage, bitmap.left + left, bitmap.top + top), frame))
    placed = [bitmap for bitmap in placed if bitmap.coverage.size]
    if not placed:
        return None
    whole = _merged(placed)
    return Overlay(_colored(whole.coverage, color), whole.left, whole.top)


@bounded_cache(4096)
def _reach(font: Font, glyph: int) -> float:
    return float(np.abs(font.outline(glyph)).max())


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
