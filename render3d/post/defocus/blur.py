"""The post pass for depth of field: each pixel spreads over its blur circle, in layers from near to far."""

import functools
import math
from dataclasses import replace
from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray

from render3d.image.frame import Frame
from render3d.image.packing import premultiplied_words
from render3d.jit.lanes import LANES
from render3d.jit.loader import load_kernels, run
from render3d.numeric.arrays import Floats
from render3d.post.defocus.foreground import without_foreground
from render3d.post.defocus.hidden import find_hidden
from render3d.post.defocus.layers import finish_layers, spread_layer
from render3d.post.defocus.state import BACKDROP, LARGEST, MARGIN, RING, STEPS, STRONG, Defocus
from render3d.post.glow import add_glow, padded, unpadded, with_glow
from render3d.post.request import Draw, FrameRequest
from render3d.snapshot import Camera, Snapshot

_BAND = 256  # rows at a time, to bound the memory
_WIDEST = 1 / 3  # a radius, in the frame's shorter side
_SEE_THROUGH = 3.0  # a foreground with this radius is worth a second drawing
_RADII = [1.5, 3.0, *(first * 2.0**doubling for doubling in range(12) for first in (5.6, 8))]
_LAYERS = list(pairwise([*(-radius for radius in reversed(_RADII)), *_RADII]))


def defocus(request: FrameRequest, draw: Draw, far_background: bool) -> Frame:
    """A background that is not infinitely far away is no part of the world, and stays sharp."""
    frame = draw(replace(request, planes=request.planes | {"nearest", "overexposure"}))
    if frame.nearest is None or frame.overexposure is None:
        return frame
    snapshot, shape = request.snapshot, frame.nearest.shape
    radii = _blur_radii(snapshot, frame.nearest, far_background)
    low, high = float(radii.min()), _largest(radii)
    if max(-low, high) <= 0.5:
        return frame

    load_kernels([spread_layer, find_hidden, finish_layers, add_glow])
    fields = _fields(request, frame, frame.overexposure, radii)
    if low < -_SEE_THROUGH:
        fields |= _behind_foreground(request, draw, fields["pixels"], far_background)
    job = Defocus.row(fields)
    run(find_hidden, job)
    high = max(high, _largest(fields["hidden_radii"]))
    _spread_all(job, shape, low, high)
    color = unpadded(fields["blurred"], shape)[..., None].view(np.uint8)
    color = with_glow(color, fields["spread_light"], request.straight, snapshot.tone)
    # Weak light is left out of the picture's blur, but it blooms, and must not do so with sharp outlines.
    if snapshot.bloom and "overexposure" in request.planes and _has_weak_light(frame.overexposure, radii):
        Defocus.assign(job, {"spreads_weak_light": True})
        _spread_all(job, shape, low, high)
    return replace(frame, color=color, overexposure=unpadded(fields["all_light"], shape))


def _has_weak_light(light: Floats, radii: Floats) -> bool:
    peak = light.max(axis=0)
    return bool(((peak > 0) & (peak < STRONG) & (np.abs(radii) > 0.5)).any())


def _spread_all(job: NDArray[Any], shape: tuple[int, ...], low: float, high: float) -> None:
    """The layers that have radii from `low` to `high`."""
    for top in range(0, shape[0], _BAND):
        Defocus.assign(job, {"top": top, "bottom": min(top + _BAND, shape[0])})
        for layer in _LAYERS:
            if layer[0] <= high and low < layer[1]:
                _spread(job, shape[1], *layer)
        run(finish_layers, job)


def _largest(radii: Floats) -> float:
    return float(np.where(radii < BACKDROP, radii, -BACKDROP).max())


def _behind_foreground(
    request: FrameRequest, draw: Draw, pixels: NDArray[Any], far_background: bool
) -> dict[str, Any]:
    camera = request.snapshot.camera
    blur = _SEE_THROUGH / _scale(camera)
    depth = camera.focus * (1 - blur) if camera.orthographic else camera.focus / (1 + blur)
    if (snapshot := without_foreground(request.snapshot, depth)) is None:
        return {}
    frame = draw(replace(request, snapshot=snapshot, planes=frozenset({"nearest"})))
    assert frame.nearest is not None
    both = np.concatenate([pixels, padded(frame.color.view(np.int32)[..., 0])])
    return {"pixels": both, "revealed_radii": padded(_blur_radii(snapshot, frame.nearest, far_background))}


def _scale(camera: Camera) -> float:
    """The lens's radius in pixels, as seen at the focus."""
    return min(camera.aperture / 2 * camera.zoom / (1 if camera.orthographic else camera.focus), 1e30)


@np.errstate(all="ignore")
def _blur_radii(snapshot: Snapshot, depth: Floats, far_background: bool) -> Floats:
    """By the thin lens: in pixels, and negative in front of the focus."""
    camera, widest = snapshot.camera, min(snapshot.size) * _WIDEST
    focus = np.float32(min(camera.focus, 1e30))
    radii = (depth - focus) / (focus if camera.orthographic else depth) * np.float32(_scale(camera))
    beyond = np.float32(min(_scale(camera), widest) if far_background else BACKDROP)
    return np.where(depth > 0, np.fmin(np.fmax(radii, -widest), widest), beyond)


def _fields(request: FrameRequest, frame: Frame, light: Floats, radii: Floats) -> dict[str, Any]:
    height, width = radii.shape
    plane, stride = height * width + LANES, width + 2 * MARGIN + 2
    background, (inverse_areas, spans) = premultiplied_words(request.snapshot.background), _circles()
    return {
        "width": width,
        "height": height,
        "straight": request.straight,
        "pixels": padded(frame.color.view(np.int32)[..., 0]),
        "light": padded(light),
        "radii": padded(radii),
        "hidden": np.full(plane, -1, np.int32),
        "hidden_radii": np.zeros(plane, np.float32),
        "shares": np.empty(plane, np.float32),
        "blurred": np.empty(plane, np.int32),
        "spread_light": np.zeros((3, plane), np.float32),
        "all_light": np.empty((3, plane), np.float32),
        "background": background,
        "background_step_x": background.shape[1] > 1,
        "background_step_y": background.shape[1] * (len(background) > 1),
        "totals": np.zeros((min(_BAND, height) * width + LANES, LANES), np.float32),
        "cells": np.zeros((stride, LANES), np.float32),
        "cell_radii": np.zeros(stride, np.float32),
        "sums": np.zeros((RING, stride, LANES), np.float32),
        "starts": np.full(RING, stride, np.int32),
        "ends": np.zeros(RING, np.int32),
        "inverse_areas": inverse_areas,
        "spans": spans,
    }


def _spread(job: NDArray[Any], width: int, low: float, high: float) -> None:
    """What is seen of a layer, then what is hidden of it."""
    radius, cell = max(-low, high), 1
    while radius > LARGEST * cell:
        cell *= 2
    grid = {"cell": cell, "reach": math.ceil(radius / cell), "stride": width // cell + 2 * MARGIN + 1 | 1}
    for of_hidden in (False, True):
        Defocus.assign(job, {"low": low, "high": high, "of_hidden": of_hidden, **grid})
        run(spread_layer, job)


@functools.cache
def _circles() -> tuple[Floats, Floats]:
    """The tables of `Defocus`. A row's width is its mean over the height that the circle has in it."""
    radii = np.maximum(np.arange(LARGEST * STEPS + 1) / STEPS, 0.5)[:, None, None]
    heights = np.arange(LARGEST + 1)[:, None] + (np.arange(2 * STEPS) + 0.5) / (2 * STEPS) - 0.5
    halves = np.sqrt(np.maximum(radii * radii - heights * heights, 0)).mean(axis=2)
    filled = np.clip(radii[..., 0] + 0.5 - np.arange(LARGEST + 1), 1e-9, 1)
    spans = (halves / filled + 0.5).astype(np.float32)
    widths = (2 * spans.astype(np.float64) - 1) * filled
    return (1 / (2 * widths.sum(axis=1) - widths[:, 0])).astype(np.float32), spans
