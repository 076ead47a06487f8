"""An eye adapts to a room: where it sees little of the sky, occlusion is weaker."""

import numpy as np

from render3d.geometry.transforms import dot
from render3d.numeric.arrays import Bools, Floats, Ints
from render3d.raster.depth.occlusion.height_maps import HeightMaps

# Seeing this little of the sky, or this much, it takes occlusion at these strengths.
_OPENNESS, _STRENGTHS = (0.05, 0.4), (0.3, 1.0)
_BLUR = 4  # texels; unfiltered, the light would jerk whenever the eye crossed one direction's shadow


def occlusion_strength(maps: HeightMaps, eye: Floats, upward: Bools) -> float:
    """From the share of the upward directions that are open at the eye, which is in voxels."""
    some = maps.maps[upward]
    transform = some["transform"].reshape(-1, 3, 4)
    x, y, z = (dot(transform[..., :3], np.clip(eye, -1e15, 1e15)) + transform[..., 3]).T
    (columns, across), (rows, down) = _tent(x, some["width"]), _tent(y, some["height"])
    starts = some["start"][:, None] + rows * some["width"][:, None]
    blocked = maps.heights[starts[..., None] + columns[:, None]] > np.maximum(z, 0)[:, None, None]
    openness = 1 - (blocked * down[..., None] * across[:, None]).sum() / max(len(some), 1)
    share = min(max((openness - _OPENNESS[0]) / (_OPENNESS[1] - _OPENNESS[0]), 0), 1)
    return float(_STRENGTHS[0] + share * share * (3 - 2 * share) * (_STRENGTHS[1] - _STRENGTHS[0]))


def _tent(places: Floats, sizes: Ints) -> tuple[Ints, Floats]:
    """The texels of a tent filter around each place, and their weights."""
    texels = np.floor(places - 0.5)[:, None] + np.arange(1 - _BLUR, 1 + _BLUR)
    weights = (_BLUR - np.abs(texels + 0.5 - places[:, None])) / _BLUR**2
    return np.clip(texels, 0, sizes[:, None] - 1).astype(np.intp), weights
