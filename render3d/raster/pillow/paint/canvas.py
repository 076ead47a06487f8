"""A part of the supersampled frame, premultiplied, and the methods of painting on it.

Each method gives an iterator that paints one more item whenever it is advanced, so that a caller can
interleave them in painter's order while the loops stay in C.
"""

from collections.abc import Iterable, Iterator
from itertools import repeat

import numpy as np

from render3d.numeric.arrays import Floats, Ints
from render3d.raster.pillow.core import Brushes, Inks, Patch, as_image, as_inks, channels, rows_of
from render3d.raster.pillow.spans import Spans


class Canvas:
    def __init__(self, samples: Inks, left: int, top: int) -> None:
        """Paints on `samples` in place. `left` and `top` are their place in the frame."""
        self.samples, self._image = samples, as_image(channels(samples))
        self._brushes = Brushes.on(self._image)
        self._origin = np.array([[left], [top]])

    def pixels(self, scale: int) -> Inks:
        return as_inks(np.asarray(self._image.reduce(scale))) if scale > 1 else self.samples

    def within(self, boxes: Ints) -> Iterator[tuple[int, ...]]:
        """Boxes (4, n) in the samples' own coordinates."""
        return rows_of(boxes - self._origin[[0, 1, 0, 1]])

    def polygons(self, corners: Floats, inks: Inks) -> Iterator[object]:
        """Opaque triangles (2, 3, n) with corners at sample centres, outlines included."""
        x, y = (corners - (self._origin[..., None] + 0.5)).tolist()
        points = zip(x[0], y[0], x[1], y[1], x[2], y[2], strict=True)
        return map(self._brushes.polygon, points, inks.tolist(), repeat(1))

    def spans(self, spans: Spans, filled: Ints, inks: Inks) -> Iterator[object]:
        """The `filled` spans, opaque, one at a time."""
        (left, top), piece = self._origin, spans.piece.take(filled)
        first, last, rows = (
            (values.take(filled) - origin).tolist()
            for values, origin in ((spans.left, left), (spans.right, left + 1), (spans.row, top))
        )
        boxes = zip(first, rows, last, rows, strict=True)
        return map(self._brushes.rectangle, boxes, inks.take(piece).tolist(), repeat(1))

    def stamps(self, boxes: Ints, sources: Iterable[Patch], masks: Iterable[Patch]) -> Iterator[object]:
        """Opaque colours or patches, blended in through masks."""
        return map(self._brushes.paste, sources, self.within(boxes), masks)

    def lights(self, boxes: Ints, lights: Iterable[Inks]) -> Iterator[object]:
        """Adds each box's samples of light. Pillow's own addition takes ten times as long."""
        samples = self.samples.view(np.uint8)
        for (left, top, right, bottom), light in zip(self.within(boxes), lights, strict=True):
            under = samples[top:bottom, 4 * left : 4 * right]
            room = ~under
            under += np.minimum(room, light.view(np.uint8).reshape(room.shape), out=room)
            yield None
