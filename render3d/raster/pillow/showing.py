"""Textures only what shows of opaque pieces.

Warping is by far the dearest step, and most of a piece's box is outside it or painted over. So these pieces
are first painted with their numbers for ink, and that picture is the mask for all their textures at once.
"""

import numpy as np

from render3d.numeric.arrays import Ints, joined_ranges
from render3d.raster.pillow.coverage import Runs
from render3d.raster.pillow.patches import Inks, enlarged, widened
from render3d.raster.pillow.plan import Plan
from render3d.raster.pillow.texturing import Textures

NO_PIECE = -1


class Colorist:
    def __init__(self, plan: Plan, textures: Textures) -> None:
        self.numbers = np.arange(len(plan.pieces), dtype=np.int32)
        self._textures, self._scale = textures, plan.shapes.scale
        # Each has one more entry, for NO_PIECE.
        self._inks, self._owner = np.append(plan.inks, np.int32(0)), np.append(plan.pieces.owner, NO_PIECE)
        self._textured = np.append(plan.textured, False)

    def samples(self, numbers: Ints, behind: Inks, left: int, top: int) -> Inks:
        """Inks for a picture of piece numbers. `behind` has its pixels, and `left` and `top` count those."""
        scale, width = self._scale, behind.shape[1]
        # The first sample of a pixel speaks for the others, except for strays, which another shape has.
        first = np.ascontiguousarray(numbers[::scale, ::scale])
        strays = np.flatnonzero(numbers.reshape(len(first), scale, -1) != widened(first, scale)[:, None])
        row = strays // (width * scale)
        pixel = row // scale * width + (strays - row * (width * scale)) // scale
        piece = numbers.take(strays)
        foreign = np.flatnonzero(self._owner.take(piece) != self._owner.take(first.take(pixel)))
        strays, pixel, piece = strays.take(foreign), pixel.take(foreign), piece.take(foreign)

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
            runs = Runs(piece.take(own), row + top, pixel.take(own) - row * width + left, length.take(own))
            inks[self._textured.take(piece).repeat(length)] = self._textures.along_runs(runs)

        samples = enlarged(inks[: first.size].reshape(first.shape), scale)
        samples.reshape(-1)[strays] = inks[first.size :]
        return samples
