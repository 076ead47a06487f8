"""A strip of the supersampled frame, premultiplied, and the ways to paint on it.

Each way gives an iterator that paints one more item whenever it is advanced, so that a caller can interleave
them in painter's order while the loops stay in C. They call the drawing object under ImageDraw, whose own
methods spend longer on parsing a colour than on filling a small triangle.
"""

from collections.abc import Iterable, Iterator
from itertools import repeat

import numpy as np
from PIL import Image, ImageDraw

from render3d.geometry.arrays import Bools, Floats, Ints, Pixels
from render3d.raster.painter.coverage import Spans
from render3d.raster.painter.patches import MODE, Patch, as_image, blank


class Canvas:
    def __init__(self, background: Pixels, size: tuple[int, int], top: int) -> None:
        """`background` is stretched to `size`. Rows are counted from `top`."""
        if background.shape[:2] == (1, 1):
            self._image = Image.new(MODE, size, tuple(background[0, 0].tolist()))
        else:
            self._image = as_image(background).resize(size, Image.Resampling.NEAREST)
        self._draw = ImageDraw.Draw(self._image).draw
        self.top, self.bottom = top, top + size[1]

    def pixels(self, scale: int) -> Pixels:
        return np.asarray(self._image.reduce(scale) if scale > 1 else self._image)

    def polygons(self, corners: Floats, inks: Pixels) -> Iterator[object]:
        """Opaque triangles (2, 3, n) with corners at sample centres, outlines included."""
        x, y = (corners - [[[0.5]], [[0.5 + self.top]]]).tolist()
        points = zip(x[0], y[0], x[1], y[1], x[2], y[2], strict=True)
        return map(self._draw.draw_polygon, points, _packed(inks).tolist(), repeat(1))

    def spans(self, spans: Spans, filled: Bools, inks: Pixels) -> Iterator[object]:
        """The `filled` spans, opaque, one at a time."""
        rows = (spans.row[filled] - self.top).tolist()
        boxes = zip(spans.left[filled].tolist(), rows, (spans.right[filled] - 1).tolist(), rows, strict=True)
        return map(self._draw.draw_rectangle, boxes, _packed(inks)[spans.piece[filled]].tolist(), repeat(1))

    def stamps(
        self, boxes: Ints, sources: Iterable[Patch], masks: Iterable[Patch], additive: Bools
    ) -> Iterator[object]:
        """Colours or patches through masks. Their fourth channel is 255 to cover, and 0 to add light."""
        own_boxes = zip(*(boxes - np.array([[0], [self.top]] * 2)).tolist(), strict=True)
        if additive.any():
            return map(self._stamp, sources, own_boxes, masks, additive.tolist())
        return map(self._image.im.paste, sources, own_boxes, masks)

    def _stamp(self, source: Patch, box: tuple[int, ...], mask: Patch, additive: bool) -> None:
        image = self._image.im
        if additive:
            light = blank(mask.size)
            light.paste(source, (0, 0, *mask.size), mask)
            image.paste(image.crop(box).chop_add(light), box)
        else:
            image.paste(source, box, mask)


def _packed(inks: Pixels) -> Ints:
    return inks.view(np.int32)[:, 0]
