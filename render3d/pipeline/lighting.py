"""The lighting and fog formulas of both rasterizers.

They take numpy arrays (a value a face) or the lanes of a kernel (a value a pixel), so they keep to what
`raster/depth/lanes.py` can compile. Positions are in view space, in the view's unit.
"""

from collections.abc import Sequence
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from render3d.geometry.transforms import transform_directions
from render3d.jit.records import Record, inline
from render3d.numeric.arrays import Floats
from render3d.pipeline.view import View, to_view, view_axes
from render3d.snapshot import Fog, Light

Vector: TypeAlias = tuple[Floats, Floats, Floats]

AMBIENT, ENVIRONMENT, SUN, POINT = range(4)
_KINDS = {"ambient": AMBIENT, "environment": ENVIRONMENT, "sun": SUN, "point": POINT}
_LARGE = 1e15  # its square still fits float32


class Lens(Record):
    """What turns a pixel and its nearness back into a position, and the fog there."""

    perspective: bool
    center_x: float
    center_y: float
    pixel_size: float  # at depth 1
    first_depth: float  # of an orthographic view, at nearness 2
    foggy: bool
    fog_color: Floats = inline(np.float32, 3)  # at the frame's top
    fog_change: Floats = inline(np.float32, 3)  # from there to its bottom
    fog_start: float
    fog_density: float


class ViewLight(Record):
    kind: int
    color: Floats = inline(np.float32, 3)
    vector: Floats = inline(np.float32, 3)  # toward a sun, up for the environment, or a point's position
    inverse_range: float
    shadow: int  # its place among the suns that cast shadows, or -1


def dot(a: Vector, b: Vector | tuple[float, float, float]) -> Floats:
    product: Floats = a[0] * b[0] + a[1] * b[1] + a[2] * b[2]
    return product


def scaled(vector: Vector, factor: Any) -> Vector:
    return vector[0] * factor, vector[1] * factor, vector[2] * factor


def added(a: Vector, b: Vector) -> Vector:
    return a[0] + b[0], a[1] + b[1], a[2] + b[2]


def unit_vector(vector: Vector) -> Vector:
    return scaled(vector, 1 / np.sqrt(np.maximum(dot(vector, vector), 1e-36)))


def saturate(values: Floats) -> Floats:
    """Clamp to [0, 1]. In a kernel, NaN becomes 0."""
    return np.minimum(np.maximum(values, 0), 1)


def position_at(lens: Lens, x: Floats, y: Floats, nearness: Floats) -> Vector:
    across, down = (x - lens.center_x) * lens.pixel_size, (y - lens.center_y) * lens.pixel_size
    if lens.perspective:
        depth = 1 / nearness
        return across * depth, down * depth, depth
    return across, down, 2 - nearness + lens.first_depth


def incidence(light: ViewLight, position: Vector) -> tuple[Vector, Floats]:
    """The unit direction toward a light, and its falloff."""
    like = position[0]
    toward = (
        np.full_like(like, light.vector[0]),
        np.full_like(like, light.vector[1]),
        np.full_like(like, light.vector[2]),
    )
    if light.kind != POINT:
        return toward, np.full_like(like, 1)
    toward = (toward[0] - position[0], toward[1] - position[1], toward[2] - position[2])
    left = np.maximum(1 - dot(toward, toward) * light.inverse_range * light.inverse_range, 0)
    return unit_vector(toward), left * left


def matte_strength(light: ViewLight, normal: Vector, position: Vector) -> Floats:
    """How much of a light's colour a matte surface shows."""
    if light.kind == AMBIENT:
        return np.full_like(position[0], 1)
    toward, falloff = incidence(light, position)
    facing = dot(normal, toward)
    if light.kind == ENVIRONMENT:
        return 0.75 + 0.25 * facing
    return np.maximum(facing, 0) * falloff


def fogged(lens: Lens, color: Vector, position: Vector, additive: bool) -> Vector:
    """An sRGB colour seen through the fog. Added light fades away instead of taking the fog's colour."""
    amount = saturate((np.sqrt(dot(position, position)) - lens.fog_start) * lens.fog_density)
    clear = scaled(color, 1 - amount)
    if additive:
        return clear
    down = position[1] / position[2] if lens.perspective else position[1]
    down = saturate(down * (0.5 / (lens.pixel_size * lens.center_y)) + 0.5)
    top, change = lens.fog_color, lens.fog_change
    haze = down * change[0] + top[0], down * change[1] + top[1], down * change[2] + top[2]
    return added(clear, scaled(haze, amount))


def describe_lens(view: View, fog: Fog | None) -> NDArray[Any]:
    zoom = view.camera.zoom * (view.unit if view.camera.orthographic else 1)
    values: dict[str, Any] = {
        "perspective": not view.camera.orthographic,
        "center_x": view.size[0] / 2,
        "center_y": view.size[1] / 2,
        "pixel_size": 1 / max(zoom, 1 / _LARGE),
        "first_depth": min(view.first_depth / view.unit, _LARGE),
    }
    if fog is not None:
        assert fog.color is not None
        values |= {
            "foggy": True,
            "fog_color": fog.color,
            "fog_change": 0 if fog.bottom_color is None else fog.bottom_color - fog.color,
            "fog_start": min(max(fog.start / view.unit, -_LARGE), _LARGE),
            "fog_density": 1 / max((fog.end - fog.start) / view.unit, 1 / _LARGE),
        }
    return Lens.row(values)


def describe_lights(view: View, lights: Sequence[Light], shadowed: Sequence[Light]) -> NDArray[Any]:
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
    return rows
