"""Motion blur in photo quality: the moments share the paths, yet what stands still gets all of them.

Few paths, denoised, are soft and blotchy, and no mean of such drawings is sharp again. So the frame's own
time is traced in full, and also as a *draft*, with a moment's few paths and its random numbers. Where the
moment looks like the draft, it gains what the draft lacks: a control variate, kept to where it holds.
"""

from dataclasses import replace

import numpy as np

from render3d.image.frame import Frame
from render3d.numeric.arrays import Floats, Pixels
from render3d.post.request import Draw, FrameRequest, Sampling

_FEWEST_PATHS = 4  # with fewer, the denoiser cannot tell a firefly from a glint
_MOST_SEEDS = 12  # each costs a draft
_ALIKE, _UNLIKE = 6, 24  # levels


def sharing_paths(request: FrameRequest, draw: Draw, count: int, paths: int) -> Draw:
    """What draws the `count` moments of a request, in order. A few are quicker to trace in full."""
    shared = _SharedPaths(request, draw, count, paths)
    return shared if shared.cost < count * paths else draw


class _SharedPaths:
    def __init__(self, request: FrameRequest, draw: Draw, count: int, paths: int) -> None:
        self._request, self._draw, self._count, self._paths = request, draw, count, paths
        self._few = max(paths // min(count, _MOST_SEEDS), _FEWEST_PATHS)
        self._seeds = min(-(-paths // self._few), count)
        self.cost = paths + (self._seeds + count) * self._few  # in paths
        self._spent = self._drawn = 0

    def __call__(self, moment: FrameRequest) -> Frame:
        seed, since = divmod(self._drawn * self._seeds, self._count)
        if not self._drawn:
            self._full = self._traced(self._request, Sampling(self._paths, 0))
        if since < self._seeds:  # the seed's first moment
            self._draft = self._traced(self._request, Sampling(self._few, seed))
        self._drawn += 1
        return _refined(self._traced(moment, Sampling(self._few, seed)), self._draft, self._full)

    def _traced(self, request: FrameRequest, sampling: Sampling) -> Frame:
        start, share = self._request.span
        span = start + share * self._spent / self.cost, share * sampling.paths / self.cost
        self._spent += sampling.paths
        return self._draw(replace(request, sampling=sampling, span=span))


def _refined(moment: Frame, draft: Frame, full: Frame) -> Frame:
    likeness = _likeness(moment.color, draft.color)
    levels = moment.color + likeness[..., None] * (full.color - draft.color.astype(np.float32))
    color = np.clip(levels + 0.5, 0, 255).astype(np.uint8)
    if moment.overexposure is None or draft.overexposure is None or full.overexposure is None:
        return replace(moment, color=color)
    light = moment.overexposure - likeness * draft.overexposure + likeness * full.overexposure
    return replace(moment, color=color, overexposure=np.maximum(light, 0))


def _likeness(one: Pixels, other: Pixels) -> Floats:
    """From 0 to 1. Neighbours count too, since a pixel of something that moves may match by chance."""
    apart = np.pad((np.maximum(one, other) - np.minimum(one, other)).max(axis=2), 1, "edge")
    apart = np.maximum(np.maximum(apart[:-2], apart[2:]), apart[1:-1])
    apart = np.maximum(np.maximum(apart[:, :-2], apart[:, 2:]), apart[:, 1:-1])
    likeness: Floats = np.clip((_UNLIKE - apart.astype(np.float32)) / (_UNLIKE - _ALIKE), 0, 1)
    return likeness
