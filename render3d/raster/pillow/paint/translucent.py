"""Paints translucent pieces, each through a mask as large as its box."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from render3d.numeric.arrays import Ints
from render3d.raster.pillow.core import (
    Inks,
    Levels,
    Patch,
    as_inks,
    channels,
    magnified,
    parts,
    patches,
    rows_of,
    widened,
)
from render3d.raster.pillow.masks import filled, soft_discs
from render3d.raster.pillow.paint.canvas import Canvas
from render3d.raster.pillow.paint.overlaps import Overlaps
from render3d.raster.pillow.plan import DISC, TEXTURED, Plan, levels
from render3d.raster.pillow.spans import Spans


def stamps(
    plan: Plan, canvas: Canvas, index: Ints, spans: Spans, painted: Ints | None, overlaps: Overlaps | None
) -> Iterator[object]:
    """An iterator that paints pieces which share one method.

    `painted` is the id buffer, if opaque pieces have been painted ahead of their turn.
    """
    boxes, scale, inks, alpha = spans.boxes, plan.shapes.scale, plan.inks[index], plan.alpha[index]
    method, additive, sizes = plan.method[index[0]], plan.additive[index[0]], boxes[2:] - boxes[:2]

    def shown(samples: NDArray[Any]) -> NDArray[Any]:
        if painted is not None:
            _hide(parts(samples, sizes), index, canvas.within(boxes), painted)
        return samples

    if method == TEXTURED and plan.textures:
        covered = shown(filled(spans, np.ones(len(index), bool)))
        texels = plan.textures.in_boxes(index, boxes // scale)
        alphas = channels(texels)[:, 3].copy()
        if additive:
            return canvas.lights(boxes, _enlarged_where(covered, _light(texels, alphas), sizes, scale))
        channels(texels)[:, 3] = 255
        masks = np.concatenate(list(_enlarged_where(covered, alphas, sizes, scale)), axis=None)
        return canvas.stamps(boxes, _enlarged(texels, sizes, scale), patches(masks, sizes))
    if method == DISC:
        masks = shown(soft_discs(plan.shapes, plan.pieces.shape_id[index], spans, alpha))
        if additive:
            return canvas.lights(boxes, parts(_light(inks.repeat(sizes[0] * sizes[1]), masks), sizes))
    elif additive:
        return canvas.lights(boxes, parts(shown(filled(spans, _light(inks, levels(alpha)))), sizes))
    else:
        masks = shown(filled(spans, levels(alpha)))
        if overlaps:
            overlaps.clear(parts(masks, sizes), index, canvas.within(boxes))
    return canvas.stamps(boxes, rows_of(channels(inks).T), patches(masks, sizes))


def _hide(
    parts: Iterator[NDArray[Any]], index: Ints, boxes: Iterator[tuple[int, ...]], painted: Ints
) -> None:
    """Clear the samples that a later piece has been painted on."""
    earlier = index[index < painted.max()].tolist()
    for number, samples, (left, top, right, bottom) in zip(earlier, parts, boxes, strict=False):
        samples *= (painted[top:bottom, left:right] < number).reshape(-1)


def _light(colors: Inks, alphas: Levels) -> Inks:
    """Inks to add: premultiplied, with an alpha of 0. This overwrites `colors`."""
    pixels = channels(colors)
    pixels[:, 3] = alphas
    light = np.asarray(Image.fromarray(pixels[None]).convert("RGBa"))[0]
    return as_inks(light) & _COLOR_BITS


_COLOR_BITS = as_inks(np.array([255, 255, 255, 0], np.uint8))


def _enlarged_where(
    covered: NDArray[Any], values: NDArray[Any], sizes: Ints, scale: int
) -> Iterator[NDArray[Any]]:
    """Each box's samples, from a value for each of its pixels; 0 for those not `covered`."""
    rows = parts(widened(values, scale), sizes // np.array([[1], [scale]]))
    for row, samples, width in zip(rows, parts(covered, sizes), sizes[0].tolist(), strict=True):
        yield row.reshape(-1, 1, width) * samples.reshape(-1, scale, width)


def _enlarged(colors: Inks, sizes: Ints, scale: int) -> Iterator[Patch]:
    return map(magnified, patches(colors, sizes // scale), rows_of(sizes))
