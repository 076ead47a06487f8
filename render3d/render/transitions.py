"""The picture between two shots: a fade, a wipe or a slide. All of it is in whole numbers."""

import numpy as np

from render3d.numeric.arrays import Pixels
from render3d.scene.schema.editing import OverlapNode, SlideNode, WipeNode

_WHOLE = 4096  # the weight of a whole picture; times a colour and an alpha, it fits 32 bits
_ROWS_AT_ONCE = 32  # their intermediate values stay in the cache


def mix(transition: OverlapNode, share: float, outgoing: Pixels, incoming: Pixels) -> Pixels:
    """The picture when `share` of the transition, from 0 to 1, has passed."""
    result = np.empty_like(outgoing)
    if not isinstance(transition, WipeNode | SlideNode):
        for top in range(0, len(result), _ROWS_AT_ONCE):
            rows = slice(top, top + _ROWS_AT_ONCE)
            result[rows] = cross_fade(outgoing[rows], incoming[rows], share)
        return result

    # In these views the motion runs along the first axis, from its start.
    old, new, out = (_turned(each, transition.direction) for each in (outgoing, incoming, result))
    length = len(out)
    edge = share * share * (3 - 2 * share) * length  # it starts and stops gently
    if isinstance(transition, SlideNode):
        moved = round(edge)  # by whole pixels, so that text stays sharp
        out[:moved], out[moved:] = new[length - moved :], old[: length - moved]
    else:
        whole = int(edge)
        cut = slice(whole, whole + 1)
        out[:whole], out[whole:] = new[:whole], old[whole:]
        out[cut] = cross_fade(old[cut], new[cut], edge - whole)
    return result


def cross_fade(old: Pixels, new: Pixels, share: float) -> Pixels:
    """As a browser's: sRGB values are mixed, each weighted by its alpha, so a clear pixel adds no colour."""
    weight = round(share * _WHOLE)
    if not old.size or min(old[..., 3].min(), new[..., 3].min()) == 255:
        mixed = old.astype(np.uint32) * (_WHOLE - weight) + new.astype(np.uint32) * weight + _WHOLE // 2
        return (mixed // _WHOLE).astype(np.uint8)
    of_old, of_new = (
        old[..., 3:].astype(np.uint32) * (_WHOLE - weight),
        new[..., 3:].astype(np.uint32) * weight,
    )
    cover = of_old + of_new
    mixed = (old * of_old + new * of_new + cover // 2) // np.maximum(cover, 1)
    mixed[..., 3:] = (cover + _WHOLE // 2) // _WHOLE
    return np.asarray(mixed, np.uint8)


def _turned(picture: Pixels, direction: str) -> Pixels:
    along = picture.swapaxes(0, 1) if direction in ("left", "right") else picture
    return along[::-1] if direction in ("left", "up") else along
