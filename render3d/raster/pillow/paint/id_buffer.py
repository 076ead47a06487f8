"""Deferred texturing of opaque pieces, through an id buffer.

Warping is by far the costliest step, and most of a piece's box is outside it or painted over. So opaque
pieces are first painted with their ids for ink, and then only the pixels that still show are textured.
"""

import numpy as np

from render3d.numeric.arrays import Ints, joined_ranges
from render3d.raster.pillow.core import Inks, enlarged, widened
from render3d.raster.pillow.plan import Plan
from render3d.raster.pillow.spans import PixelRuns
from render3d.raster.pillow.texture.colors import Textures

NO_PIECE = -1


class IdResolver:
    """Turns an id buffer into colours."""

    def __init__(self, plan: Plan, textures: Textures) -> None:
        self.ids = np.arange(len(plan.pieces), dtype=np.int32)
        self._textures, self._scale = textures, plan.shapes.scale
        # Each has one more entry, for NO_PIECE.
        self._inks, self._shape_id = (
            np.append(plan.inks, np.int32(0)),
            np.append(plan.pieces.shape_id, NO_PIECE),
        )
        self._textured = np.append(plan.textured, False)

    def samples(self, ids: Ints, behind: Inks, left: int, top: int) -> Inks:
        """The inks for an id buffer. `behind` has the pixels under it, and `left` and `top` count pixels."""
        scale, width = self._scale, behind.shape[1]
        # As in MSAA, a pixel is shaded once, at its first sample, and again for samples of another shape.
        first = np.ascontiguousarray(ids[::scale, ::scale])
        edge_samples = np.flatnonzero(ids.reshape(len(first), scale, -1) != widened(first, scale)[:, None])
        row = edge_samples // (width * scale)
        pixel = row // scale * width + (edge_samples - row * (width * scale)) // scale
        piece = ids.take(edge_samples)
        foreign = np.flatnonzero(self._shape_id.take(piece) != self._shape_id.take(first.take(pixel)))
        edge_samples, pixel, piece = edge_samples.take(foreign), pixel.take(foreign), piece.take(foreign)

        changes = np.ones(first.shape, bool)
        np.not_equal(first[:, 1:], first[:, :-1], out=changes[:, 1:])
        starts = np.flatnonzero(changes)
        length = np.concatenate([np.diff(starts, append=first.size), np.ones_like(pixel)])
        piece, pixel = (
            np.concatenate([first.take(starts), piece]).astype(np.intp),
            np.concatenate([starts, pixel]),
        )

        inks = self._inks.take(piece).repeat(length)
        places = np.cumsum(length) - length
        bare = np.flatnonzero(piece == NO_PIECE)
        inks[joined_ranges(places[bare], length[bare])] = behind.take(
            joined_ranges(pixel[bare], length[bare])
        )
        if len(own := np.flatnonzero(self._textured.take(piece))):
            row = pixel.take(own) // width
            runs = PixelRuns(
                piece.take(own), row + top, pixel.take(own) - row * width + left, length.take(own)
            )
            inks[self._textured.take(piece).repeat(length)] = self._textures.along_runs(runs)

        samples = enlarged(inks[: first.size].reshape(first.shape), scale)
        samples.reshape(-1)[edge_samples] = inks[first.size :]
        return samples
