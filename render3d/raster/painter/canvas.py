"""A strip of the supersampled frame, premultiplied, and the ways to paint on it.

Each way gives an iterator that paints one more item whenever it is advanced, so that a caller can interleave
them in painter's order while the loops stay in C. They call the drawing object under ImageDraw: its own methods
spend longer on parsing a colour than on filling a small triangle.
"""

from collections.abc import Iterable, Iterator
from itertools import repeat

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageChops, ImageDraw

from render3d.geometry.arrays import Bools, Floats, Ints, Pixels
from render3d.raster.painter.coverage import Spans
from render3d.raster.painter.reductions import MODE, as_image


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
        self,
        boxes: Ints,
        sources: Iterable[Image.Image | tuple[int, ...]],
        masks: Iterable[Image.Image],
        additive: Bools,
    ) -> Iterator[object]:
        """Colours or images through masks. The fourth channel is 255 to cover, and 0 to add light."""
        own_boxes = zip(*(boxes - np.array([[0], [self.top]] * 2)).tolist(), strict=True)
        paste = self._image.im.paste
        for box, source, mask, adds in zip(own_boxes, sources, masks, additive.tolist(), strict=True):
            if adds:
                light = Image.new(MODE, mask.size, 0)
                light.paste(source, None, mask)
                paste(ImageChops.add(self._image.crop(box), light).im, box)
            else:
                paste(source if isinstance(source, tuple) else source.im, box, mask.im)
            yield None


def unpack_images(mode: str, values: NDArray[np.uint8], sizes: Ints) -> Iterator[Image.Image]:
    """Views of the images of sizes (2, n) that lie one after another in `values`."""
    start = 0
    for width, height in zip(*sizes.tolist(), strict=True):
        yield Image.frombuffer(
            mode, (width, height), values[start : start + width * height], "raw", mode, 0, 1
        )
        start += width * height


def _packed(inks: Pixels) -> Ints:
    return inks.view(np.int32)[:, 0]
