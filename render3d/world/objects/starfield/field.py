"""A box of stars that repeats around the eye. Points are (3, n): one row a coordinate."""

import numpy as np

from render3d.numeric.arrays import Floats

FADING_SHARE = 0.4  # of the way from the eye to the side of the box


def around(stars: Floats, extent: Floats, eye: Floats) -> tuple[Floats, Floats]:
    """The copy of each star nearest to the eye, and its opacity.

    `stars` lie in a box that is 1 wide. Opacity reaches 0 at the box's sides, so a star wraps unseen.
    """
    offset = stars - (eye / extent)[:, None]
    wraps = np.rint(offset)
    offset -= wraps
    x, y, z = offset
    opacity = np.clip((1 - 2 * np.sqrt(x * x + y * y + z * z)) / FADING_SHARE, 0, 1)
    return (stars - wraps) * extent[:, None], opacity
