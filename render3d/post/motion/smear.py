"""Smears a drawing along the camera's motion, to fill the gap to the next moment.

Each pixel's motion follows from its depth. A cell of 8 x 8 pixels is filtered along the fastest motion near
it, and a neighbour counts as far as the nearer of the two pixels travels. So what stands still stays sharp.
"""

import math
from dataclasses import replace

import numpy as np

from render3d.geometry.transforms import compose, transform_directions
from render3d.image.frame import Frame
from render3d.image.packing import packed_bytes, unpacked
from render3d.jit.lanes import (
    LANE_NUMBERS,
    LANES,
    Lanes,
    floats,
    gather,
    ints,
    load,
    mask_bits,
    store,
)
from render3d.jit.loader import run
from render3d.jit.records import Record, inline, pointer
from render3d.numeric.arrays import Floats
from render3d.pipeline.view import view_axes
from render3d.shading.vectors import Vector, added, rotated, saturate, scaled, splat, subtracted, tinted
from render3d.snapshot import Camera, Snapshot

_LONGEST = 64.0  # pixels
_FAR = 1e30


class SmearJob(Record):
    """Planes have the frame's shape, which is at least a lane wide."""

    pixels: Lanes = pointer(np.int32)  # premultiplied
    depths: Lanes = pointer(np.float32)  # 0 for the background
    light: Lanes = pointer(np.float32)  # three planes of overexposure, or none
    smeared_pixels: Lanes = pointer(np.int32)
    smeared_light: Lanes = pointer(np.float32)
    speeds: Lanes = pointer(np.float32)  # pixels to the other moment
    cells: Lanes = pointer(np.float32)  # for each: the highest speed, and its x and y
    # From a pixel to its homogeneous place at the other moment: add `parallax` over the depth to `turn`.
    turn: Lanes = inline(np.float32, 9)
    parallax: Lanes = inline(np.float32, 3)
    background_turn: Lanes = inline(np.float32, 9)
    width: int
    height: int


@np.errstate(all="ignore")
def smeared(frame: Frame, own: Snapshot, other: Snapshot, far_background: bool) -> Frame:
    """`other` is the moment before or after. A background that is not infinitely far away stays sharp."""
    assert frame.nearest is not None
    height, width = frame.nearest.shape
    to_world = compose(_affine(view_axes(own.camera).T), _from_pixels(own))
    to_pixels = compose(_to_pixels(other), _affine(view_axes(other.camera)))
    background_turn: Floats = np.eye(3)
    if far_background and own.environment and other.environment:
        spin = compose(_affine(other.environment.axes.T), _affine(own.environment.axes))
        background_turn = compose(to_pixels, compose(spin, to_world))[:, :3]
    light = (
        np.zeros(0, np.float32) if frame.overexposure is None else np.ascontiguousarray(frame.overexposure)
    )
    color, smeared_light = np.empty_like(frame.color), np.empty_like(light)
    fields = {
        "pixels": np.ascontiguousarray(frame.color).view(np.int32),
        "depths": np.ascontiguousarray(frame.nearest, np.float32),
        "light": light,
        "smeared_pixels": color.view(np.int32),
        "smeared_light": smeared_light,
        "speeds": np.empty(height * width, np.float32),
        "cells": np.zeros((_cell_count(height), _cell_count(width), 3), np.float32),
        "turn": compose(to_pixels, to_world)[:, :3].reshape(-1),
        "parallax": transform_directions(to_pixels[:, :3], own.camera.position - other.camera.position),
        "background_turn": background_turn.reshape(-1),
    }
    run(smear_frame, SmearJob.row({**fields, "width": width, "height": height}))
    return replace(frame, color=color, overexposure=smeared_light if light.size else None)


def _affine(linear: Floats) -> Floats:
    return np.pad(linear, ((0, 0), (0, 1)))


def _focal_lengths_and_center(camera: Camera, size: tuple[int, int]) -> tuple[float, float, float, float]:
    x, y = (size[axis] / 2 - 0.5 + camera.shift[axis] for axis in range(2))
    return camera.zoom * camera.stretch, camera.zoom, x, y


def _to_pixels(snapshot: Snapshot) -> Floats:
    across, down, x, y = _focal_lengths_and_center(snapshot.camera, snapshot.size)
    return np.array([[across, 0, x, 0], [0, down, y, 0], [0, 0, 1, 0]])


def _from_pixels(snapshot: Snapshot) -> Floats:
    across, down, x, y = _focal_lengths_and_center(snapshot.camera, snapshot.size)
    return np.array([[1 / across, 0, -x / across, 0], [0, 1 / down, -y / down, 0], [0, 0, 1, 0]])


def _cell_count(pixels: int) -> int:
    return (pixels + LANES - 1) // LANES


def smear_frame(job: SmearJob) -> None:
    rows, columns, fastest = _cell_count(job.height), _cell_count(job.width), 0.0
    for y in range(job.height):
        for column in range(columns):
            fastest = max(fastest, _measure_span(job, column, y))
    reach = math.ceil((fastest / 2 + 1) / LANES)
    for row in range(rows):
        for column in range(columns):
            best = 3 * (row * columns + column)
            for near_row in range(max(row - reach, 0), min(row + reach + 1, rows)):
                for near_column in range(max(column - reach, 0), min(column + reach + 1, columns)):
                    cell = 3 * (near_row * columns + near_column)
                    best = cell if job.cells[cell] > job.cells[best] else best
            for y in range(row * LANES, min((row + 1) * LANES, job.height)):
                _smear_span(job, min(column * LANES, job.width - LANES), y, best)


def _measure_span(job: SmearJob, column: int, y: int) -> float:
    """Stores the speeds of eight pixels, and gives the highest in their cell so far."""
    x = min(column * LANES, job.width - LANES)
    pixel, depth = (floats(LANE_NUMBERS) + x, floats(y), floats(1)), load(job.depths, y * job.width + x)
    near = added(rotated(job.turn, pixel), tinted(job.parallax, 1 / depth))
    far = rotated(job.background_turn, pixel)
    scale = 1 / np.maximum(np.where(depth > 0, near[2], far[2]), 1e-3)
    across = np.where(depth > 0, near[0], far[0]) * scale - pixel[0]
    down = np.where(depth > 0, near[1], far[1]) * scale - pixel[1]
    speed = np.sqrt(across * across + down * down)
    speed = np.where(speed < _FAR, np.minimum(speed, _LONGEST), 0)
    store(job.speeds, y * job.width + x, speed)
    cell = 3 * (y // LANES * _cell_count(job.width) + column)
    if mask_bits(speed > job.cells[cell]):
        for lane in range(LANES):
            if speed[lane] > job.cells[cell]:
                job.cells[cell], job.cells[cell + 1], job.cells[cell + 2] = (
                    speed[lane],
                    across[lane],
                    down[lane],
                )
    highest: float = job.cells[cell]
    return highest


def _smear_span(job: SmearJob, x: int, y: int, cell: int) -> None:
    """A box filter, in whole steps along the motion's main axis. The pixel keeps the weight left over."""
    speed, across, down = job.cells[cell], job.cells[cell + 1], job.cells[cell + 2]
    longer = max(abs(across), abs(down), 1e-9)
    across, down = across / longer, down / longer
    per_pixel = 1 / max(math.sqrt(across * across + down * down), 1.0)
    own_speed, own_depth = _span(job, job.speeds, 0, x, y), _depth(job, x, y)
    (own, own_alpha), own_light = _color(job, x, y), _light(job, x, y)
    color, alpha, light, total = splat(floats(0)), floats(0), splat(floats(0)), floats(0)
    for step in range(1, int(speed * per_pixel / 2 + (2 if speed > 2 else 1.5))):
        right, lower = math.floor(step * across + 0.5), math.floor(step * down + 0.5)
        for side in (-1, 1):
            tap_x, tap_y = x + side * right, min(max(y + side * lower, 0), job.height - 1)
            in_front = _depth(job, tap_x, tap_y) < own_depth
            length = np.where(in_front, _span(job, job.speeds, 0, tap_x, tap_y), own_speed) * per_pixel
            ramp = 1 + saturate(length - 2)  # pixels; soft ends hide the seams between moments
            weight = saturate((length * 0.5 - step) / ramp + 0.5) / np.maximum(length, 1)
            tap, tap_alpha = _color(job, tap_x, tap_y)
            color = added(color, scaled(subtracted(tap, own), weight))
            light = added(light, scaled(subtracted(_light(job, tap_x, tap_y), own_light), weight))
            alpha, total = alpha + (tap_alpha - own_alpha) * weight, total + weight
    share, at = 1 / np.maximum(total, 1), y * job.width + x
    red, green, blue = added(own, scaled(color, share))
    store(job.smeared_pixels, at, packed_bytes((red, green, blue, own_alpha + alpha * share)))
    for channel in range(3 if len(job.light) else 0):
        value = np.maximum(own_light[channel] + light[channel] * share, 0)
        store(job.smeared_light, channel * len(job.pixels) + at, value)


def _span(job: SmearJob, planes: Lanes, plane: int, x: int, y: int) -> Lanes:
    """Past the frame's sides, its outermost pixels repeat."""
    row = (plane * job.height + y) * job.width
    if 0 <= x <= job.width - LANES:
        return load(planes, row + x)
    return gather(planes, np.minimum(np.maximum(ints(LANE_NUMBERS) + x, 0), job.width - 1) + row)


def _color(job: SmearJob, x: int, y: int) -> tuple[Vector, Lanes]:
    red, green, blue, alpha = unpacked(_span(job, job.pixels, 0, x, y))
    return (red, green, blue), alpha


def _depth(job: SmearJob, x: int, y: int) -> Lanes:
    depth = _span(job, job.depths, 0, x, y)
    return np.where(depth > 0, depth, _FAR)


def _light(job: SmearJob, x: int, y: int) -> Vector:
    if not len(job.light):
        return splat(floats(0))
    return _span(job, job.light, 0, x, y), _span(job, job.light, 1, x, y), _span(job, job.light, 2, x, y)
