"""Flat glyphs in the world: a textured quad for each, as fine as it shows."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from render3d.caching import MEGABYTE, bounded_cache
from render3d.geometry.transforms import axis_scales
from render3d.image.texture import TextureMap
from render3d.numeric.arrays import Floats, Ints
from render3d.primitives import Instances
from render3d.shading.material import Material
from render3d.snapshot import Camera
from render3d.typography import glyph_images
from render3d.typography.font import Font
from render3d.world.billboards import CARD, depth_of
from render3d.world.emitter import EPSILON
from render3d.world.objects.text.placement import shift
from render3d.world.objects.text.typesetting import Glyphs

_FRAMING_RESOLUTION = 6  # fine enough that a glyph's card hugs it


def glyph_cards(
    glyphs: Glyphs,
    matrix: Floats,
    camera: Camera | None,
    bases: tuple[Sequence[Material], Ints],
    colors: Floats,
    order: Ints,
) -> Instances:
    """`matrix` is each glyph's, and is changed. The materials, colours and order are those of the rows."""
    (materials, base), row = bases, glyphs.row
    limits = (len(materials), len(glyphs.stacks), int(glyphs.glyph.max()) + 1, len(glyph_images.RESOLUTIONS))
    variants = np.ravel_multi_index(
        (base[row], glyphs.stack, glyphs.glyph, _resolutions(matrix, camera)), limits
    )
    variants, which = np.unique(variants, return_inverse=True)
    cards = [
        _card(materials[material], resolution, *glyphs.stacks[stack].source(glyph))
        for material, stack, glyph, resolution in np.column_stack(np.unravel_index(variants, limits)).tolist()
    ]
    box = np.array([box for _, box, _ in cards])[which]
    shift(matrix, box[:, :2])
    matrix[..., :2] *= box[:, None, 2:]
    color = colors[row]
    color[np.array([colored for *_, colored in cards])[which], :3] = 1
    return Instances(CARD, [card for card, *_ in cards], np.zeros_like(row), which, matrix, color, order[row])


def _resolutions(matrix: Floats, camera: Camera | None) -> Ints:
    """The texture resolution for each glyph, given its transform from ems to the world."""
    if camera is None:
        return np.full(len(matrix), _FRAMING_RESOLUTION)
    em = axis_scales(matrix)[:, :2].max(axis=1)
    if camera.orthographic:
        return glyph_images.resolution_for(em * camera.zoom)
    depth = depth_of(matrix[..., 3], camera)
    return glyph_images.resolution_for(
        np.where(depth < -2 * em, 0, em * camera.zoom / np.maximum(depth, EPSILON))
    )


@bounded_cache(2048, 256 * MEGABYTE, lambda card: card[0].color_map.texture.pixels.nbytes)
def _card(
    base: Material, resolution: int, font: Font, glyph: int
) -> tuple[Material, tuple[float, ...], bool]:
    """A glyph's material, its card's centre and size, and whether it has colours of its own."""
    texture, box = glyph_images.glyph_card(font, glyph, resolution)
    return replace(base, color_map=TextureMap(texture), edges=None), box, font.color_glyph(glyph) is not None
