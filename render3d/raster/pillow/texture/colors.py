"""The colours of textured pieces: their maps, read and lit. A pixel's samples share one texel."""

from collections.abc import Callable
from itertools import pairwise

import numpy as np

from render3d.image.color import to_linear, to_srgb
from render3d.numeric.arrays import Bools, Floats, Ints, Pixels
from render3d.raster.pillow.core import Inks, channels, widened
from render3d.raster.pillow.pieces import Pieces
from render3d.raster.pillow.shading import Shade, opacity
from render3d.raster.pillow.shapes import Shapes
from render3d.raster.pillow.spans import PixelRuns
from render3d.raster.pillow.texture import warping
from render3d.raster.pillow.texture.mapping import TexelMapping, plan_mapping

_STEPS = 2**14 - 1  # of linear light: a fifth of a level at most
_LINEAR = to_linear(np.arange(256) / 255).astype(np.float32)
_LEVELS = (255 * to_srgb(np.minimum((np.arange(_STEPS + 1) + 0.5) / _STEPS, 1))).astype(np.float32)
_BRIGHTEST = 2**14  # enough to saturate the darkest texel, and within int32 when counted in steps
_PIXELS_IN_CACHE = 2**14


class Textures:
    """The lit texels of pieces, by their numbers, in sRGB with straight alpha."""

    def __init__(self, shapes: Shapes, pieces: Pieces, textured: Ints, shade: Shade) -> None:
        """`shade` is that of the pieces that are `textured`."""
        self._scale, self._shape_id = shapes.scale, pieces.shape_id
        self._number = np.zeros(len(pieces), np.intp)
        self._number[textured] = np.arange(len(textured))
        own, materials = pieces.take(textured), shapes.draw_list.triangles.materials
        holes = np.array([each.has_holes for each in materials])
        self.holes: Bools = holes[shapes.faces.material[own.shape_id]]  # of the textured pieces
        self._mappings = [plan_mapping(shapes, own, [each.color_map for each in materials], holes)]
        if any(emissive_maps := [each.emissive_map for each in materials]):
            self._mappings.append(plan_mapping(shapes, own, emissive_maps, np.zeros_like(holes)))
        self._shade = shade
        self._reflected, self._emission = (
            _by_pixel(np.clip(light, 0, _BRIGHTEST) * _STEPS) for light in (shade.reflected, shade.emission)
        )
        self._transmittance, self._inscatter = (
            _by_pixel(shade.transmittance),
            _by_pixel(255 * shade.inscatter + 0.5),
        )
        self._emits, self._foggy = bool(shade.emission.any()), bool((shade.transmittance < 1).any())

    def at_centers(self, piece: Ints) -> Inks:
        index = self._number[piece]
        return self._lit(index, np.ones_like(index), lambda mapping: warping.at_centers(mapping, index))

    def in_boxes(self, piece: Ints, boxes: Ints) -> Inks:
        """The pixels of each box in turn."""
        index, counts = self._number[piece], (boxes[2] - boxes[0]) * (boxes[3] - boxes[1])
        return self._lit(index, counts, lambda mapping: warping.in_boxes(mapping, index, boxes, self._scale))

    def along_runs(self, runs: PixelRuns) -> Inks:
        """The pixels of each run in turn."""
        index, face = self._number.take(runs.piece), self._shape_id.take(runs.piece)
        return self._lit(
            index, runs.length, lambda mapping: warping.along_runs(mapping, index, face, runs, self._scale)
        )

    def _lit(self, index: Ints, counts: Ints, read: Callable[[TexelMapping], Inks]) -> Inks:
        maps = [read(mapping) for mapping in self._mappings]
        starts = np.append(0, np.cumsum(counts))
        cuts = np.flatnonzero(np.diff(starts[:-1] // _PIXELS_IN_CACHE, prepend=-1)).tolist()
        for first, last in pairwise([*cuts, len(index)]):
            pixels = slice(starts[first], starts[last])
            self._light(index[first:last], counts[first:last], *(channels(texels[pixels]) for texels in maps))
        return maps[0]

    def _light(
        self, index: Ints, counts: Ints, texels: Pixels, emissive_texels: Pixels | None = None
    ) -> None:
        """`Shade.color` and `Shade.alpha`, by tables and in place."""

        def spread(values: Floats) -> Floats:
            return values.take(index, axis=0).repeat(counts, axis=0)

        shade = self._shade
        if self.holes.take(index).any():
            alpha = texels[:, 3].astype(np.float32)
            straight = (texels * widened((255 / np.maximum(alpha, 1))[:, None], 4) + 0.5).astype(np.int32)
            levels = opacity(
                alpha / 255 * spread(shade.coverage), spread(shade.cutoff), spread(shade.opacity)
            )
            levels = 255 * levels + 0.5
        else:
            straight = texels
            levels = (
                255 * opacity(shade.coverage[index], shade.cutoff[index], shade.opacity[index]) + 0.5
            ).repeat(counts)
        linear = _LINEAR.take(straight, mode="clip")
        linear *= spread(self._reflected)
        if self._emits:
            linear += spread(self._emission) * (
                1 if emissive_texels is None else _LINEAR.take(emissive_texels)
            )
        color = _LEVELS.take(linear.astype(np.int32), mode="clip")
        if self._foggy:
            color *= spread(self._transmittance)
        color += spread(self._inscatter)
        color[:, 3] = levels
        texels[:] = color


def _by_pixel(values: Floats) -> Floats:
    """(n, 4), from (3, n) or (n,)."""
    rows = np.zeros((values.shape[-1], 4), np.float32)
    rows.T[:3] = values
    return rows
