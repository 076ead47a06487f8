"""Packs a snapshot's lens, fog and lights as the records that shading reads, in view space."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from render3d.geometry.transforms import transform_directions
from render3d.numeric.portable import sincos
from render3d.pipeline.view import View, to_view, view_axes
from render3d.shading.lens import Lens
from render3d.shading.lights import AMBIENT, POINT, SUN, ViewLight
from render3d.snapshot import Fog, Light

_KINDS = {"ambient": AMBIENT, "sun": SUN, "point": POINT, "spot": POINT}
_LARGE = 1e15  # its square still fits float32


def describe_lens(view: View, fog: Fog | None, exposure: float = 1.0, tone: str = "none") -> NDArray[Any]:
    zoom = view.camera.zoom * (view.unit if view.camera.orthographic else 1)
    values: dict[str, Any] = {
        "perspective": not view.camera.orthographic,
        "exposure": exposure,
        "neutral_tone": tone == "neutral",
        "unit": min(max(view.unit, 1 / _LARGE**2), _LARGE**2),
        "center_x": view.center[0],
        "center_y": view.center[1],
        "pixel_size": 1 / max(zoom, 1 / _LARGE),
        "pixel_width": 1 / max(zoom * view.camera.stretch, 1 / _LARGE),
        "first_depth": min(view.first_depth / view.unit, _LARGE),
    }
    if fog is not None:
        assert fog.color is not None
        values |= {
            "foggy": True,
            "fog_color": fog.color,
            "fog_change": 0 if fog.bottom_color is None else fog.bottom_color - fog.color,
            "row_share": 1 / view.size[1],
            "fog_start": min(max(fog.start / view.unit, -_LARGE), _LARGE),
            "fog_density": 1 / max((fog.end - fog.start) / view.unit, 1 / _LARGE),
        }
    return Lens.row(values)


def describe_lights(view: View, lights: Sequence[Light], shadowed: Sequence[Light]) -> NDArray[Any]:
    """A ViewLight for each light. `shadowed` are those of them that get shadow maps."""
    rows = ViewLight.zeros(len(lights))
    if not lights:
        return rows
    kinds = np.array([_KINDS[light.kind] for light in lights])
    vectors = np.array([(0.0, -1.0, 0.0) if light.vector is None else light.vector for light in lights])
    places = np.clip(to_view(view.camera, vectors).T / view.unit, -_LARGE, _LARGE)
    directions = transform_directions(view_axes(view.camera), -vectors)
    rows["kind"] = kinds
    rows["color"] = np.minimum([light.color for light in lights], _LARGE)
    rows["vector"] = np.where(kinds[:, None] == POINT, places, directions)
    rows["inverse_range"] = [
        0 if light.range is None else 1 / max(light.range / view.unit, 1 / _LARGE) for light in lights
    ]
    rows["shadow"] = [shadowed.index(light) if light in shadowed else -1 for light in lights]
    rows["inverse_square"] = [light.inverse_square for light in lights]
    rows["world_unit"] = min(1 / view.unit, _LARGE)
    for row, light in zip(rows, lights, strict=True):
        if light.size:
            row["radius"] = half_size(light) if light.kind == "sun" else min(light.size / view.unit, _LARGE)
        if light.axis is not None:
            inner, outer = 2 * np.square(sincos(np.array(light.cone) / 2)[0])
            narrowest = 0.001 if light.inverse_square else 1 / _LARGE  # the first is KHR_lights_punctual's
            row["axis"] = transform_directions(view_axes(view.camera), light.axis)
            row["cone_edge"], row["cone_scale"] = outer, 1 / max(outer - inner, narrowest)
    return rows


def half_size(light: Light) -> float:
    """The tangent of a sun's angular radius, or another light's radius."""
    if light.kind != "sun" or not light.size:
        return light.size
    sine, cosine = sincos(light.size / 2)
    return float(sine / cosine)
