"""The post pass for a group's `opacity`: a weighted mean of the frame drawn with and without the group.

That is how a browser fades a group, and it holds for shadows, reflections and either rasterizer.
"""

import math
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from itertools import product

import numpy as np

from render3d.image.frame import Frame
from render3d.image.packing import packed_bytes, straightened
from render3d.numeric.arrays import Bools, Floats, Ints, Pixels
from render3d.post.request import Draw, FrameRequest
from render3d.primitives import Primitives, is_shadow_catcher
from render3d.snapshot import Fades, Snapshot
from render3d.world.subsets import subset

MOST_DRAWINGS = 16
# Any number of opacities, each in 255 steps, are sums of these weights: seven equal ones, then bits.
_COARSE, _BITS = 32, np.array([16, 8, 4, 2, 1])
_STEPS = np.array([*[_COARSE] * 7, *_BITS])

Plan = tuple[Floats, Bools]  # each drawing's weight, and (drawings, groups): which groups it shows


def fade_groups(request: FrameRequest, draw: Draw) -> Frame:
    snapshot, fades = request.snapshot, request.snapshot.fades
    if fades is None:
        return draw(request)
    # Only what is drawn counts, and drawings that show the same things are one.
    used = np.zeros(len(fades.opacity) + 1, bool)
    for batch in snapshot.primitives:
        used[_groups_of(batch, fades)] = True
    drawings: dict[bytes, tuple[float, Bools]] = {}
    for weight, shown in zip(*_plan(fades), strict=True):
        shown = np.append(shown, True)  # for -1, which is in no group
        key = shown[used].tobytes()
        drawings[key] = drawings.get(key, (0.0,))[0] + weight, shown

    frames = (
        (weight, draw(request.part(number, len(drawings)).changed(partial(_showing, shown, fades))))
        for number, (weight, shown) in enumerate(sorted(drawings.values(), key=lambda drawing: -drawing[0]))
    )
    return _weighted_mean(frames, request.straight)


def _groups_of(batch: Primitives, fades: Fades) -> Ints:
    return np.full(len(batch.order), -1) if is_shadow_catcher(batch) else fades.innermost(batch.order)


def _showing(shown: Bools, fades: Fades, snapshot: Snapshot) -> Snapshot:
    """Without what is in the groups that are not shown."""
    batches = ((batch, shown[_groups_of(batch, fades)]) for batch in snapshot.primitives)
    kept = [batch if rows.all() else subset(batch, rows) for batch, rows in batches if rows.any()]
    return replace(snapshot, primitives=kept)


def _plan(fades: Fades) -> Plan:
    """Groups come and go independently while that takes few drawings, and else all together.

    The copies of one group always go together: the less opaque shows only in drawings with the more opaque.
    """
    families = [
        np.flatnonzero(fades.family == each)
        for each in list(dict.fromkeys(fades.family.tolist()))[:MOST_DRAWINGS]
    ]
    plans = [_together(fades.opacity[members]) for members in families]
    if math.prod(len(weights) for weights, _ in plans) > MOST_DRAWINGS:
        return _together(fades.nested_opacity)
    choices = list(product(*(range(len(weights)) for weights, _ in plans)))
    weights, shown = np.ones(len(choices)), np.ones((len(choices), len(fades.opacity)), bool)
    for members, (own_weights, own_shown), chosen in zip(families, plans, np.array(choices).T, strict=True):
        weights *= own_weights[chosen]
        shown[:, members] = own_shown[chosen]
    for group in np.flatnonzero(fades.outer >= 0).tolist():
        shown[:, group] &= shown[:, fades.outer[group]]
    return weights, shown


def _together(opacity: Floats) -> Plan:
    levels = np.array([*sorted(set(opacity.tolist())), 1.0])
    if len(levels) <= len(_STEPS):
        return np.diff(levels, prepend=0), opacity >= levels[:, None]
    steps = np.rint(opacity * _STEPS.sum()).astype(np.intp)
    coarse = steps // _COARSE > np.arange(len(_STEPS) - len(_BITS))[:, None]
    return _STEPS / _STEPS.sum(), np.vstack([coarse, steps & _BITS[:, None] > 0])


def _weighted_mean(frames: Iterator[tuple[float, Frame]], straight: bool) -> Frame:
    """The first frame, which also gives the depth, plus a share of how each other differs from it."""
    _, first = next(frames)
    words = first.color.view(np.int32)[..., 0]
    change, changed = np.zeros((*words.shape, 4), np.float32), np.zeros(words.shape, bool)
    light = None if first.overexposure is None else first.overexposure.copy()
    for weight, frame in frames:
        differs = frame.color.view(np.int32)[..., 0] != words
        at = np.nonzero(differs)
        change[at] += (_levels(frame.color[at], straight) - _levels(first.color[at], straight)) * np.float32(
            weight
        )
        changed |= differs
        if light is not None and first.overexposure is not None and frame.overexposure is not None:
            light += (frame.overexposure - first.overexposure) * np.float32(weight)
    at = np.nonzero(changed)
    red, green, blue, alpha = np.clip(_levels(first.color[at], straight) + change[at], 0, 255).T
    with np.errstate(all="ignore"):
        words[at] = packed_bytes(
            straightened((red, green, blue, alpha)) if straight else (red, green, blue, alpha)
        )
    return replace(first, overexposure=None if light is None else np.maximum(light, 0))


def _levels(pixels: Pixels, straight: bool) -> Floats:
    """Premultiplied, from 0 to 255."""
    levels = pixels.astype(np.float32)
    if straight:
        levels[:, :3] *= levels[:, 3:] / np.float32(255)
    return levels
